//! From plans to ranked teams: who leads each slot, and who stands by.

use std::collections::BTreeMap;

use crate::scoring::{Luck, Scorer};
use crate::{Need, Ontology, RoleId, Slot, Team, search};

const MAX_TEAMS: usize = 5;
const MAX_STEPS_PER_PLAN: usize = 500;
const MAX_PROVIDERS_PER_SLOT: usize = 3;

/// Somebody's offer of one role. One name may offer several roles, but fills one slot of a team.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Provider<'a> {
    /// Who offers.
    pub name: &'a str,
    /// What is offered.
    pub role: RoleId,
}

impl<'a> Provider<'a> {
    /// `name` offers `role`.
    pub fn new(name: &'a str, role: RoleId) -> Self {
        Self { name, role }
    }
}

/// The answer to a request.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Recommendation {
    /// The best few teams, best first.
    pub teams: Vec<Team>,
    /// The concepts that nobody can supply. Empty with no teams means too few providers to go round.
    pub missing: Vec<String>,
}

/// Composes teams that meet the need of the request named `request`, and ranks them by `scorer`.
pub fn recommend(
    ontology: &Ontology,
    providers: &[Provider],
    request: &str,
    need: &Need,
    scorer: &dyn Scorer,
    luck: &mut Luck,
) -> Recommendation {
    let queues = queues(ontology, providers, scorer, luck);
    let offered: Vec<RoleId> = queues.keys().copied().collect();
    let mut teams = Vec::new();
    for plan in search::plans(ontology, &offered, need).iter().filter(|plan| !plan.is_empty()) {
        let queues: Vec<&[&str]> = plan.iter().map(|role| queues[role].as_slice()).collect();
        for leads in line_ups(&queues) {
            let slots: Vec<Slot> = (plan.iter().zip(with_alternates(&leads, &queues)))
                .map(|(&role, names)| Slot::new(&ontology.role(role).name, &names))
                .collect();
            let accept = scorer.accept(request, &slots);
            teams.push(Team::new(slots, accept));
        }
    }
    teams.sort_by(|a, b| b.accept.total_cmp(&a.accept).then(a.slots.len().cmp(&b.slots.len())));
    teams.truncate(MAX_TEAMS);
    let missing = ontology.missing(&offered, need);
    Recommendation {
        teams,
        missing: missing.into_iter().map(|concept| ontology.concepts().name(concept).to_owned()).collect(),
    }
}

/// Each role's providers, in the order in which the scorer would try them.
fn queues<'a>(
    ontology: &Ontology,
    providers: &[Provider<'a>],
    scorer: &dyn Scorer,
    luck: &mut Luck,
) -> BTreeMap<RoleId, Vec<&'a str>> {
    let mut ranked: Vec<(f64, &Provider)> = (providers.iter())
        .map(|provider| (scorer.merit(&ontology.role(provider.role).name, provider.name, luck), provider))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut queues: BTreeMap<RoleId, Vec<&str>> = BTreeMap::new();
    for (_, provider) in ranked {
        queues.entry(provider.role).or_default().push(provider.name);
    }
    queues
}

/// Ways to give each slot a different lead, those from the front of the queues first.
fn line_ups<'a>(queues: &[&[&'a str]]) -> Vec<Vec<&'a str>> {
    // One more than there are slots is enough to leave a choice whoever leads the others.
    let depth = queues.len() + 1;
    let mut complete = Vec::new();
    let mut open: Vec<Vec<&str>> = vec![Vec::new()];
    for _ in 0..MAX_STEPS_PER_PLAN {
        let Some(leads) = open.pop() else { break };
        let Some(queue) = queues.get(leads.len()) else {
            complete.push(leads);
            continue;
        };
        let free = queue.iter().take(depth).filter(|name| !leads.contains(name));
        open.extend(free.rev().map(|&name| [leads.as_slice(), &[name]].concat()));
    }
    complete
}

/// Deals spare providers to the slots in turn. Nobody is in two slots, so any choice is a valid team.
fn with_alternates<'a>(leads: &[&'a str], queues: &[&[&'a str]]) -> Vec<Vec<&'a str>> {
    let mut slots: Vec<Vec<&str>> = leads.iter().map(|&lead| vec![lead]).collect();
    for _ in 1..MAX_PROVIDERS_PER_SLOT {
        for (slot, queue) in queues.iter().enumerate() {
            let spare = queue.iter().find(|name| !slots.iter().any(|taken| taken.contains(name)));
            slots[slot].extend(spare);
        }
    }
    slots
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RoleSpec;
    use crate::concepts::tests::{hierarchy, words};
    use crate::scoring::{FirstFit, NaiveBayes, Random};

    /// Asks for a covered carrier. Each offer is a name and the roles that it plays.
    fn ask(offers: &[(&str, &str)], scorer: &dyn Scorer, luck: &mut Luck) -> Recommendation {
        let concepts = hierarchy(&[("carried", ""), ("covered", ""), ("armoured", "covered")]);
        let roles = [
            ("runner", RoleSpec::new(&[], &["carried"])),
            ("escort", RoleSpec::new(&["carried"], &["covered"])),
            ("tank", RoleSpec::new(&[], &["carried", "armoured"])),
        ];
        let ontology =
            Ontology::new(&concepts, &roles.map(|(name, spec)| (name.into(), spec)).into()).unwrap();
        let providers: Vec<Provider> = (offers.iter())
            .flat_map(|(name, roles)| roles.split(' ').map(move |role| (name, role)))
            .map(|(name, role)| Provider::new(name, ontology.role_id(role).unwrap()))
            .collect();
        let need = ontology.need("raid", &[], &words("covered")).unwrap();
        recommend(&ontology, &providers, "raid", &need, scorer, luck)
    }

    fn expressions(offers: &[(&str, &str)], scorer: &dyn Scorer) -> Vec<String> {
        ask(offers, scorer, &mut || 0.5).teams.into_iter().map(|team| team.expression).collect()
    }

    #[test]
    fn outputs_feed_inputs_and_spare_providers_become_alternates() {
        let offers = [("bo", "escort"), ("cy", "escort"), ("ada", "runner")];
        assert_eq!(expressions(&offers, &FirstFit), ["AND(ada, OR(bo, cy))", "AND(ada, OR(cy, bo))"]);
    }

    #[test]
    fn a_finer_concept_serves_and_the_smaller_team_wins_a_tie() {
        let offers = [("ada", "runner"), ("bo", "escort"), ("cy", "tank")];
        assert_eq!(expressions(&offers, &NaiveBayes::default()), ["cy", "AND(ada, bo)"]);
    }

    #[test]
    fn nobody_fills_two_slots() {
        assert_eq!(ask(&[("ada", "runner escort")], &FirstFit, &mut || 0.5), Recommendation::default());
        assert_eq!(expressions(&[("ada", "runner escort"), ("bo", "runner")], &FirstFit), ["AND(bo, ada)"]);
    }

    #[test]
    fn the_root_of_a_shortage_is_named() {
        assert_eq!(ask(&[("bo", "escort")], &FirstFit, &mut || 0.5).missing, ["carried"]);
    }

    #[test]
    fn what_was_learned_changes_the_ranking() {
        let offers = [("ada", "runner escort"), ("bo", "runner escort")];
        let mut bayes = NaiveBayes::default();
        assert_eq!(expressions(&offers, &bayes)[0], "AND(ada, bo)");
        bayes.finished("raid", &[("runner", "ada"), ("escort", "bo")], false);
        assert_eq!(expressions(&offers, &bayes)[0], "AND(bo, ada)");
    }

    #[test]
    fn the_random_baseline_follows_its_luck() {
        let mut draws = [0.1, 0.9, 0.5].into_iter();
        let offers = [("ada", "tank"), ("bo", "tank"), ("cy", "tank")];
        let recommendation = ask(&offers, &Random, &mut || draws.next().unwrap());
        assert_eq!(recommendation.teams[0].expression, "OR(bo, cy, ada)");
    }
}
