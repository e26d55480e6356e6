//! Teams that a market file gives to be ranked, in place of matchmaking.

use std::collections::BTreeSet;

use greenroom_config::tree::{Node, Reader, Value};
use greenroom_ontology::scoring::{Candidate, Inquiry, Slot};
use greenroom_ontology::{Matching, Need, RoleId};
use greenroom_world::Problem;
use serde::Deserialize;

use super::{Appraisal, Market};

#[derive(Deserialize)]
struct Listed {
    slots: Vec<Vec<String>>,
    roles: Option<Vec<Vec<String>>>,
    frequency: Option<f64>,
}

impl Market {
    pub(super) fn rank_listed<'a>(
        &'a self,
        listed: &Node,
        need: &Need,
        inquiry: &Inquiry,
        candidates: &[Candidate<'a>],
    ) -> Result<Vec<Appraisal<'a>>, Problem> {
        let tables = match &listed.value {
            Value::List(tables) if !tables.is_empty() => tables,
            _ => return Err(listed.is_not("a [[teams]] table, with two brackets, for each team")),
        };
        if self.settings.scorer != "lu" && tables.iter().any(|table| table.get("frequency").is_some()) {
            tracing::warn!("of the built-in scorers, only `lu` uses a team's `frequency`");
        }
        let appraise = |table: &Node| {
            let Listed { slots, roles, frequency } = Reader::new(table).read()?;
            Problem::check_range("frequency", frequency.unwrap_or(1.0), 0.0..=1.0)?;
            let find = |slot: usize, (place, name): (usize, &String)| {
                let role = roles.as_ref().and_then(|roles| roles.get(slot)?.get(place));
                let mut offers = candidates.iter().filter(|candidate| {
                    candidate.name == name && role.is_none_or(|role| candidate.role == role)
                });
                match (offers.next(), offers.next(), role) {
                    (Some(only), None, _) => Ok(*only),
                    (None, _, None) => Err(Problem::unknown(
                        "provider",
                        name,
                        candidates.iter().map(|candidate| candidate.name),
                    )),
                    _ => Err(Problem::new(format!("it is not clear what role `{name}` plays"))
                        .help("give `roles`, shaped like `slots`, with a role that each offers")),
                }
            };
            let slots = slots
                .iter()
                .enumerate()
                .map(|(slot, names)| names.iter().enumerate().map(|named| find(slot, named)).collect());
            let slots: Vec<Slot> = slots.collect::<Result<_, _>>()?;
            self.check_valid(&slots, need)?;
            let mut inquiry = *inquiry;
            inquiry.frequency = frequency;
            let team = self.broker().appraise(&inquiry, &slots);
            if team.accept > 1.0 || frequency == Some(0.0) {
                let problem = Problem::new("this frequency would make the team's probability more than 1");
                return Err(problem.help("raise it, or leave it out").at_key("frequency"));
            }
            Ok(Appraisal { reason: self.scorer.explain(&inquiry, &slots), team, slots })
        };
        let located = |table: &Node| {
            appraise(table).map_err(|problem: Problem| {
                let place = problem.key().and_then(|key| table.get(key)).unwrap_or(table).location();
                problem.at(place)
            })
        };
        let mut teams: Vec<Appraisal> = tables.iter().map(located).collect::<Result<_, _>>()?;
        teams.sort_by(|one, other| {
            other.team.accept.total_cmp(&one.team.accept).then(one.team.cost.total_cmp(&other.team.cost))
        });
        Ok(teams)
    }

    /// Checks that any choice of one provider from each slot, in this order, meets the need.
    fn check_valid(&self, slots: &[Slot], need: &Need) -> Result<(), Problem> {
        let (concepts, mut names) = (self.ontology.concepts(), BTreeSet::new());
        let wrong = |message: String| {
            Err(Problem::new(message)
                .help("list slots of different providers that meet the request in that order"))
        };
        if need.strategy != Matching::Cooperative || slots.iter().any(Vec::is_empty) {
            return wrong("a listed team needs a cooperative request, and a provider in each slot".into());
        }
        let mut sure = need.inputs.clone();
        for slot in slots {
            let roles: Vec<RoleId> =
                slot.iter().filter_map(|candidate| self.ontology.role_id(candidate.role)).collect();
            for (candidate, &role) in slot.iter().zip(&roles) {
                let (name, inputs) = (candidate.name, &self.ontology.role(role).inputs);
                if !names.insert(name) {
                    return wrong(format!("`{name}` comes twice"));
                }
                if self.ontology.degree(role, need).is_none() {
                    return wrong(format!("`{name}` goes against a constraint of the request"));
                }
                if let Some(&input) = inputs.iter().find(|&&input| !concepts.any_satisfies(&sure, input)) {
                    return wrong(format!("`{name}` lacks the input `{}`", concepts.name(input)));
                }
            }
            let given =
                self.ontology.role(roles[0]).outputs.iter().flat_map(|&output| concepts.lineage(output));
            sure.extend(
                given.filter(|&concept| roles.iter().all(|&role| self.ontology.supplies(role, concept))),
            );
        }
        match need.outputs.iter().find(|&&output| !concepts.any_satisfies(&sure, output)) {
            Some(&output) => wrong(format!("this team is not sure to supply `{}`", concepts.name(output))),
            None => Ok(()),
        }
    }
}
