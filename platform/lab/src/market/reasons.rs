//! A team as a tree, with the reason for each member, and a market's relations and shortages in words.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_ontology::scoring::{Candidate, Rate, Slot};
use greenroom_ontology::{ConceptId, Matching, Need, Ontology, Recommendation, Relation};

use super::{Appraisal, Market};

const MAX_NAMED: usize = 5;

fn listed(items: Vec<String>) -> String {
    let more = (items.len() > MAX_NAMED).then(|| format!(" and {} more", items.len() - MAX_NAMED));
    format!("{}{}", items[..items.len().min(MAX_NAMED)].join(", "), more.unwrap_or_default())
}

/// Who supplies and who wants each concept in a team, going by the first provider of each slot.
#[derive(Default)]
struct Flows<'a> {
    /// The first to supply each concept, with the first slot that can then have it.
    sources: BTreeMap<ConceptId, (&'a str, usize)>,
    wants: BTreeMap<ConceptId, Vec<Want<'a>>>,
}

struct Want<'a> {
    by: &'a str,
    /// The slot before which it must be supplied.
    slot: usize,
    /// Its place in a reason: the request's wants come first, and then each slot's.
    order: usize,
}

impl<'a> Flows<'a> {
    fn of(ontology: &Ontology, need: &Need, slots: &[Slot<'a>]) -> Self {
        let mut flows = Self::default();
        let mut order = 0;
        let mut add = |name: &'a str, takes: &[ConceptId], slot: usize, gives: &[ConceptId], from: usize| {
            for &concept in takes {
                flows.wants.entry(concept).or_default().push(Want { by: name, slot, order });
                order += 1;
            }
            for concept in gives.iter().flat_map(|&given| ontology.concepts().lineage(given)) {
                flows.sources.entry(concept).or_insert((name, from));
            }
        };
        add("the request", &need.outputs, slots.len(), &need.inputs, 0);
        for (index, slot) in slots.iter().enumerate() {
            if let Some(role) = ontology.role_id(slot[0].role).map(|role| ontology.role(role)) {
                add(slot[0].name, &role.inputs, index, &role.outputs, index + 1);
            }
        }
        flows
    }

    /// Who supplies a concept in time for this slot.
    fn source(&self, concept: ConceptId, slot: usize) -> Option<&'a str> {
        self.sources.get(&concept).filter(|(_, from)| *from <= slot).map(|(name, _)| *name)
    }
}

/// What a member has to do with the request and with the others.
fn of_member(ontology: &Ontology, need: &Need, flows: &Flows, place: usize, member: &Candidate) -> String {
    let concepts = ontology.concepts();
    let Some(own) = ontology.role_id(member.role).map(|role| ontology.role(role)) else {
        return String::new();
    };
    let takes = own.inputs.iter().map(|&input| {
        format!("{} from {}", concepts.name(input), flows.source(input, place).unwrap_or("nobody"))
    });
    let mut gives = BTreeMap::new();
    for &output in &own.outputs {
        for needed in concepts.lineage(output).filter(|&needed| flows.source(needed, place).is_none()) {
            for want in flows.wants.get(&needed).into_iter().flatten().filter(|want| want.slot > place) {
                let mut what = concepts.name(output).to_owned();
                if output != needed {
                    what += &format!(" (a kind of {})", concepts.name(needed));
                }
                gives.entry(want.order).or_insert((want.by, what));
            }
        }
    }
    let gives: Vec<_> = gives.into_values().collect();
    let gives = gives
        .chunk_by(|one, other| one.0 == other.0)
        .map(|run| format!("{} to {}", listed(run.iter().map(|(_, what)| what.clone()).collect()), run[0].0));
    let asked_of_it = if need.strategy == Matching::Cooperative { &[][..] } else { &need.outputs };
    let lacks = asked_of_it.iter().filter(|&&output| !concepts.any_satisfies(&own.outputs, output));
    let constraints = |is_met: bool| {
        let judged = need
            .constraints
            .iter()
            .filter_map(|(name, wanted)| Some((name, own.constraints.get(name)?, wanted)));
        judged
            .filter(|(_, own, wanted)| own.meets(wanted) == is_met)
            .map(|(name, own, wanted)| format!("{name} {wanted} with {own}"))
            .collect()
    };
    let clauses: [(&str, Vec<String>); 5] = [
        ("takes", takes.collect()),
        ("gives", gives.collect()),
        ("lacks", lacks.map(|&output| concepts.name(output).to_owned()).collect()),
        ("meets", constraints(true)),
        ("misses", constraints(false)),
    ];
    let clauses = clauses
        .into_iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(verb, items)| format!("{verb} {}", listed(items)));
    clauses.collect::<Vec<_>>().join("; ")
}

pub fn tree(ontology: &Ontology, need: &Need, team: &Appraisal) -> Vec<String> {
    let flows = Flows::of(ontology, need, &team.slots);
    let member = |place: usize, candidate: &Candidate| {
        let rate = |name: &str, rate: Rate| {
            if rate.weight > 0.0 { format!(", {name} {:.2}", rate.estimate) } else { String::new() }
        };
        let rates = [rate("reliability", candidate.reliability), rate("quality", candidate.quality)].concat();
        let reason = of_member(ontology, need, &flows, place, candidate);
        let heading =
            format!("{} as {}: cost {}{rates}", candidate.name, candidate.role, candidate.advert.cost);
        [heading].into_iter().chain((!reason.is_empty()).then(|| format!("  {reason}"))).collect()
    };
    let slot = |(place, slot): (usize, &Vec<Candidate>)| {
        branch("OR", slot.iter().map(|candidate| member(place, candidate)).collect())
    };
    branch("AND", team.slots.iter().enumerate().map(slot).collect())
}

fn branch(operator: &str, mut children: Vec<Vec<String>>) -> Vec<String> {
    if children.len() <= 1 {
        return children.pop().unwrap_or_else(|| vec!["The request brings all that it asks for.".to_owned()]);
    }
    let mut lines = vec![operator.to_owned()];
    for (number, child) in children.iter().enumerate() {
        let (first, rest) =
            if number + 1 == children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        lines.extend(
            child
                .iter()
                .enumerate()
                .map(|(row, line)| format!("{}{line}", if row == 0 { first } else { rest })),
        );
    }
    lines
}

/// Why there is no team.
pub fn of_shortage(market: &Market, need: &Need, found: &Recommendation) -> Vec<String> {
    if found.gave_up {
        return vec!["No team was found. More `search_steps` may find one.".to_owned()];
    }
    let (ontology, missing) = (&market.ontology, &found.missing);
    let is_wanted =
        |name: &String| ontology.concepts().id(name).is_some_and(|concept| need.outputs.contains(&concept));
    let (wanted, on_the_way): (Vec<String>, Vec<String>) = missing.iter().cloned().partition(is_wanted);
    let mut lines = vec!["No team can meet the request.".to_owned()];
    lines.extend((!wanted.is_empty()).then(|| format!("  Wanted, and not to be had: {}", wanted.join(", "))));
    lines.extend(
        (!on_the_way.is_empty())
            .then(|| format!("  Needed on the way, and supplied by nobody: {}", on_the_way.join(", "))),
    );
    lines.extend(ruled_out(market, need, missing));
    lines.extend(missing.is_empty().then(|| match need.strategy {
        Matching::Cooperative => {
            "  Every concept has a supplier, but one provider would have to fill two slots.".to_owned()
        }
        _ => "  No one provider matches. Try strategy = \"cooperative\" or \"partial\".".to_owned(),
    }));
    lines
}

/// A line for each constraint that bars a role which is on offer and could have helped.
fn ruled_out(market: &Market, need: &Need, missing: &[String]) -> Vec<String> {
    let ontology = &market.ontology;
    let wanted: Vec<ConceptId> = match missing {
        [] => need.outputs.clone(),
        _ => missing.iter().filter_map(|name| ontology.concepts().id(name)).collect(),
    };
    let helpful: BTreeSet<_> = (market.offers.iter().map(|&(_, role, _)| role))
        .filter(|&role| {
            need.strategy == Matching::Constraint
                || wanted.iter().any(|&concept| ontology.supplies(role, concept))
        })
        .collect();
    let is_binding = !matches!(need.strategy, Matching::Io | Matching::Partial);
    let must_be_stated = need.strategy != Matching::Cooperative;
    let lines = need.constraints.iter().filter(|_| is_binding).filter_map(|(name, wanted)| {
        let barred = (helpful.iter().map(|&role| ontology.role(role)))
            .filter(|role| role.constraints.get(name).map_or(must_be_stated, |own| !own.meets(wanted)));
        let barred: Vec<String> = barred.map(|role| role.name.clone()).collect();
        (!barred.is_empty()).then(|| format!("  Ruled out by {name} {wanted}: {}", listed(barred)))
    });
    lines.collect()
}

pub fn of_relation(relation: &Relation) -> Option<[String; 2]> {
    let (kind, sentence) = match relation {
        Relation::Identical { roles: [one, other] } => {
            ("identical", format!("{one} and {other} can each stand in for the other"))
        }
        Relation::Sub { role, of } => ("sub", format!("{role} is a sub-role of {of}")),
        Relation::Substitute { role, of } => ("substitute", format!("{role} can stand in for {of}")),
        Relation::PartialSubstitute { roles: [one, other] } => {
            ("partial substitute", format!("{one} and {other} have some work in common"))
        }
        Relation::Reciprocal { roles: [one, other], with } => {
            ("reciprocal", format!("{one} and {other} together do the work of {with}"))
        }
        _ => return None,
    };
    Some([kind.to_owned(), sentence])
}
