//! A team as an AND/OR tree in text, with the reason for each member: what it takes from whom, and gives to whom.

use std::collections::BTreeMap;

use greenroom_ontology::scoring::{Candidate, Slot};
use greenroom_ontology::{ConceptId, Matching, Need, Ontology, RoleDescription};

use super::Appraisal;
use super::wording::short_list;

const REQUEST: &str = "the request";

/// The lines of a team's tree.
pub fn lines(ontology: &Ontology, need: &Need, team: &Appraisal) -> Vec<String> {
    let flow = DataFlow::new(ontology, need, &team.slots);
    let mut slots = Vec::new();
    for (slot_index, slot) in team.slots.iter().enumerate() {
        let members = slot.iter().map(|member| member_lines(&flow, slot_index, member));
        slots.push(branch("OR", members.collect()));
    }
    branch("AND", slots)
}

/// A member's heading, and under it the reason for having the member.
fn member_lines(flow: &DataFlow, slot_index: usize, member: &Candidate) -> Vec<String> {
    let mut heading = format!("{} as {}: cost {}", member.name, member.role, member.advert.cost);
    for (name, rate) in [("reliability", member.reliability), ("quality", member.quality)] {
        // A rate with no evidence behind it is only the prior, and is left out.
        if rate.weight > 0.0 {
            heading += &format!(", {name} {:.2}", rate.estimate);
        }
    }
    let Some(role) = flow.ontology.role_id(member.role) else { return vec![heading] };
    let reason = flow.reason(flow.ontology.role(role), slot_index);
    if reason.is_empty() { vec![heading] } else { vec![heading, format!("  {reason}")] }
}

/// Puts subtrees, each given as its lines, under an operator. A single subtree needs no operator.
fn branch(operator: &str, mut children: Vec<Vec<String>>) -> Vec<String> {
    if children.len() <= 1 {
        return children.pop().unwrap_or_else(|| vec!["The request brings all that it asks for.".to_owned()]);
    }
    let mut lines = vec![operator.to_owned()];
    for (index, child) in children.iter().enumerate() {
        let is_last_child = index + 1 == children.len();
        for (row, line) in child.iter().enumerate() {
            let prefix = match (row, is_last_child) {
                (0, false) => "├─ ",
                (0, true) => "└─ ",
                (_, false) => "│  ",
                (_, true) => "   ",
            };
            lines.push(format!("{prefix}{line}"));
        }
    }
    lines
}

/// Who supplies and who wants each concept in a team, going by the first provider of each slot.
struct DataFlow<'a> {
    ontology: &'a Ontology,
    need: &'a Need,
    /// The first to supply each concept.
    suppliers: BTreeMap<ConceptId, Supplier<'a>>,
    consumers: BTreeMap<ConceptId, Vec<Consumer<'a>>>,
    consumer_count: usize,
}

struct Supplier<'a> {
    name: &'a str,
    /// The first slot that can have the concept.
    from_slot: usize,
}

struct Consumer<'a> {
    name: &'a str,
    /// The slot before which the concept must be supplied.
    slot_index: usize,
    /// Where the consumer comes in a reason: the request first, and then each slot.
    order: usize,
}

impl<'a> DataFlow<'a> {
    fn new(ontology: &'a Ontology, need: &'a Need, slots: &[Slot<'a>]) -> Self {
        let mut flow = Self {
            ontology,
            need,
            suppliers: BTreeMap::new(),
            consumers: BTreeMap::new(),
            consumer_count: 0,
        };
        flow.add_consumer(REQUEST, &need.outputs, slots.len());
        flow.add_supplier(REQUEST, &need.inputs, 0);
        for (slot_index, slot) in slots.iter().enumerate() {
            let first = &slot[0];
            let Some(role) = ontology.role_id(first.role) else { continue };
            flow.add_consumer(first.name, &ontology.role(role).inputs, slot_index);
            flow.add_supplier(first.name, &ontology.role(role).outputs, slot_index + 1);
        }
        flow
    }

    fn add_consumer(&mut self, name: &'a str, concepts: &[ConceptId], slot_index: usize) {
        for &concept in concepts {
            let consumer = Consumer { name, slot_index, order: self.consumer_count };
            self.consumers.entry(concept).or_default().push(consumer);
            self.consumer_count += 1;
        }
    }

    fn add_supplier(&mut self, name: &'a str, concepts: &[ConceptId], from_slot: usize) {
        for &concept in concepts {
            for satisfied in self.ontology.concepts().lineage(concept) {
                self.suppliers.entry(satisfied).or_insert(Supplier { name, from_slot });
            }
        }
    }

    /// Who supplies a concept in time for a slot.
    fn supplier(&self, concept: ConceptId, slot_index: usize) -> Option<&'a str> {
        let supplier = self.suppliers.get(&concept)?;
        (supplier.from_slot <= slot_index).then_some(supplier.name)
    }

    /// What a role in a slot has to do with the request and with the other members.
    fn reason(&self, role: &RoleDescription, slot_index: usize) -> String {
        let (met, missed) = self.constraints(role);
        let lists = [
            ("takes", self.takes(role, slot_index)),
            ("gives", self.gives(role, slot_index)),
            ("lacks", self.lacks(role)),
            ("meets", met),
            ("misses", missed),
        ];
        let mut clauses = Vec::new();
        for (verb, items) in lists {
            if !items.is_empty() {
                clauses.push(format!("{verb} {}", short_list(&items)));
            }
        }
        clauses.join("; ")
    }

    /// `CONCEPT from SUPPLIER`, for each of the role's inputs.
    fn takes(&self, role: &RoleDescription, slot_index: usize) -> Vec<String> {
        let describe = |&input: &ConceptId| {
            let supplier = self.supplier(input, slot_index).unwrap_or("nobody");
            format!("{} from {supplier}", self.ontology.concepts().name(input))
        };
        role.inputs.iter().map(describe).collect()
    }

    /// `CONCEPTS to CONSUMER`, for each later consumer of a concept that the role is the first to supply.
    fn gives(&self, role: &RoleDescription, slot_index: usize) -> Vec<String> {
        let concepts = self.ontology.concepts();
        let mut deliveries_by_order = BTreeMap::new();
        for &output in &role.outputs {
            for wanted in concepts.lineage(output) {
                if self.supplier(wanted, slot_index).is_some() {
                    continue;
                }
                let Some(consumers) = self.consumers.get(&wanted) else { continue };
                let mut what = concepts.name(output).to_owned();
                if output != wanted {
                    what += &format!(" (a kind of {})", concepts.name(wanted));
                }
                for consumer in consumers.iter().filter(|consumer| consumer.slot_index > slot_index) {
                    deliveries_by_order.entry(consumer.order).or_insert((consumer.name, what.clone()));
                }
            }
        }
        let deliveries: Vec<(&str, String)> = deliveries_by_order.into_values().collect();
        let mut phrases = Vec::new();
        for to_one_consumer in deliveries.chunk_by(|(one, _), (other, _)| one == other) {
            let (consumer, _) = to_one_consumer[0];
            let given: Vec<String> = to_one_consumer.iter().map(|(_, what)| what.clone()).collect();
            phrases.push(format!("{} to {consumer}", short_list(&given)));
        }
        phrases
    }

    /// The request's outputs that the role does not supply, where one provider is to meet the whole request.
    fn lacks(&self, role: &RoleDescription) -> Vec<String> {
        if self.need.strategy == Matching::Cooperative {
            return Vec::new();
        }
        let concepts = self.ontology.concepts();
        let lacking =
            self.need.outputs.iter().filter(|&&output| !concepts.any_satisfies(&role.outputs, output));
        lacking.map(|&output| concepts.name(output).to_owned()).collect()
    }

    /// The request's constraints that the role states: those that it meets, and those that it misses.
    fn constraints(&self, role: &RoleDescription) -> (Vec<String>, Vec<String>) {
        let mut met = Vec::new();
        let mut missed = Vec::new();
        for (name, wanted) in &self.need.constraints {
            let Some(own) = role.constraints.get(name) else { continue };
            let list = if own.meets(wanted) { &mut met } else { &mut missed };
            list.push(format!("{name} {wanted} with {own}"));
        }
        (met, missed)
    }
}
