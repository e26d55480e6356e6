//! The `[[teams]]` that a market file gives to be ranked, in place of matchmaking.

use std::collections::BTreeSet;

use greenroom_agents::mediator::ScorerChoice;
use greenroom_config::tree::{Node, Reader, Value};
use greenroom_ontology::scoring::{Candidate, Inquiry, Slot};
use greenroom_ontology::{Matching, Need, RoleId};
use greenroom_world::Problem;
use serde::Deserialize;

use super::providers::locate_in;
use super::{Appraisal, Market};

/// One `[[teams]]` table.
#[derive(Deserialize)]
struct Listed {
    slots: Vec<Vec<String>>,
    /// The role of each provider in `slots`. It is needed only for a provider that offers several.
    roles: Option<Vec<Vec<String>>>,
    /// How common such a team is: Lu's P(CT).
    frequency: Option<f64>,
}

impl Listed {
    /// Looks up the providers that the table names.
    fn find_slots<'a>(&self, candidates: &[Candidate<'a>]) -> Result<Vec<Slot<'a>>, Problem> {
        let mut slots = Vec::new();
        for (slot_index, names) in self.slots.iter().enumerate() {
            let roles = self.roles.as_ref().and_then(|roles| roles.get(slot_index));
            let mut slot = Vec::new();
            for (index, name) in names.iter().enumerate() {
                let role = roles.and_then(|roles| roles.get(index));
                slot.push(find_candidate(candidates, name, role.map(String::as_str))?);
            }
            slots.push(slot);
        }
        Ok(slots)
    }
}

/// The one offer by the provider `name`, of `role` if that is given.
fn find_candidate<'a>(
    candidates: &[Candidate<'a>],
    name: &str,
    role: Option<&str>,
) -> Result<Candidate<'a>, Problem> {
    let mut offers = candidates
        .iter()
        .filter(|candidate| candidate.name == name && role.is_none_or(|role| candidate.role == role));
    match (offers.next(), offers.next()) {
        (Some(only), None) => Ok(*only),
        (None, _) if role.is_none() => {
            Err(Problem::unknown("provider", name, candidates.iter().map(|candidate| candidate.name)))
        }
        _ => Err(Problem::new(format!("it is not clear what role `{name}` plays"))
            .help("give `roles`, shaped like `slots`, with a role that each offers")),
    }
}

impl Market {
    /// Scores the listed teams, and sorts them by probability and then by cost.
    pub(super) fn rank_listed(&self, listed: &Node, need: &Need) -> Result<Vec<Appraisal<'_>>, Problem> {
        let (inquiry, candidates) = self.candidates();
        let tables = match &listed.value {
            Value::List(tables) if !tables.is_empty() => tables,
            _ => return Err(listed.wrong_type("a [[teams]] table, with two brackets, for each team")),
        };
        if self.settings.scorer != ScorerChoice::Name("lu".into())
            && tables.iter().any(|table| table.get("frequency").is_some())
        {
            tracing::warn!("of the built-in scorers, only `lu` uses a team's `frequency`");
        }
        let mut teams = Vec::new();
        for table in tables {
            let appraisal = self.appraise_listed(table, need, inquiry, &candidates);
            teams.push(appraisal.map_err(|problem| locate_in(table, problem))?);
        }
        teams.sort_by(|one, other| {
            other.team.accept.total_cmp(&one.team.accept).then(one.team.cost.total_cmp(&other.team.cost))
        });
        Ok(teams)
    }

    fn appraise_listed<'a>(
        &self,
        table: &Node,
        need: &Need,
        mut inquiry: Inquiry,
        candidates: &[Candidate<'a>],
    ) -> Result<Appraisal<'a>, Problem> {
        let listed: Listed = Reader::new(table).read()?;
        if let Some(frequency) = listed.frequency {
            Problem::check_range("frequency", frequency, 0.0..=1.0)?;
        }
        let slots = listed.find_slots(candidates)?;
        self.check_meets_need(&slots, need).map_err(|message| {
            Problem::new(message)
                .help("list slots of different providers that meet the request in that order")
        })?;
        inquiry.frequency = listed.frequency;
        let team = self.broker().appraise(&inquiry, &slots);
        if team.accept > 1.0 || listed.frequency == Some(0.0) {
            let problem = Problem::new("this frequency would make the team's probability more than 1");
            return Err(problem.help("raise it, or leave it out").at_key("frequency"));
        }
        let reason = self.scorer.explain(&inquiry, &slots);
        Ok(Appraisal { team, slots, reason })
    }

    /// Checks that any choice of one provider from each slot, in this order, meets the need.
    fn check_meets_need(&self, slots: &[Slot], need: &Need) -> Result<(), String> {
        if need.strategy != Matching::Cooperative || slots.iter().any(Vec::is_empty) {
            return Err("a listed team needs a cooperative request, and a provider in each slot".into());
        }
        let concepts = self.ontology.concepts();
        let mut names = BTreeSet::new();
        // The concepts that the team has so far, whichever providers are chosen.
        let mut guaranteed = need.inputs.clone();
        for slot in slots {
            let roles: Vec<RoleId> =
                slot.iter().filter_map(|candidate| self.ontology.role_id(candidate.role)).collect();
            for (candidate, &role) in slot.iter().zip(&roles) {
                let name = candidate.name;
                if !names.insert(name) {
                    return Err(format!("`{name}` comes twice"));
                }
                if self.ontology.degree(role, need).is_none() {
                    return Err(format!("`{name}` goes against a constraint of the request"));
                }
                for &input in &self.ontology.role(role).inputs {
                    if !concepts.any_satisfies(&guaranteed, input) {
                        return Err(format!("`{name}` lacks the input `{}`", concepts.name(input)));
                    }
                }
            }
            let outputs_of_first = &self.ontology.role(roles[0]).outputs;
            for concept in outputs_of_first.iter().flat_map(|&output| concepts.lineage(output)) {
                if roles.iter().all(|&role| self.ontology.supplies(role, concept)) {
                    guaranteed.push(concept);
                }
            }
        }
        match need.outputs.iter().find(|&&output| !concepts.any_satisfies(&guaranteed, output)) {
            Some(&output) => Err(format!("this team is not sure to supply `{}`", concepts.name(output))),
            None => Ok(()),
        }
    }
}
