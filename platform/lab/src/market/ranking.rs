//! Forming and ranking the teams that meet a market's request.

use std::collections::BTreeMap;

use greenroom_ontology::scoring::Slot;
use greenroom_ontology::{Need, Recommendation, Team};
use greenroom_world::{Problem, Rng};

use super::Market;

/// A team with all that its scorer knew.
pub struct Appraisal<'a> {
    /// The team, with its cost and its probability of acceptance.
    pub team: Team,
    /// What is known of each provider in each of the team's slots.
    pub slots: Vec<Slot<'a>>,
    /// The scorer's explanation of the probability.
    pub reason: String,
}

impl Market {
    /// Forms and ranks teams, or ranks those that the file lists. The best team comes first.
    pub fn solve(&self) -> Result<(Recommendation, Vec<Appraisal<'_>>), Problem> {
        let Some(need) = &self.need else {
            let mut problem = Problem::new("the market has no request")
                .help("add a [request] with the `outputs` that it wants");
            if !self.tasks.is_empty() {
                problem = problem.also("or plan its tasks with `greenroom plan`");
            }
            return Err(self.tree.locate(problem));
        };
        let Some(listed) = self.tree.get("teams") else {
            let formed = self.form_teams(need);
            return match self.scorer.take_fault() {
                Some(cause) => Err(self.tree.locate(Problem::new(cause).at_key("scorer"))),
                None => Ok(formed),
            };
        };
        let teams = self.rank_listed(listed, need).map_err(|problem| problem.at_key("teams"))?;
        Ok((Recommendation::default(), teams))
    }

    fn form_teams(&self, need: &Need) -> (Recommendation, Vec<Appraisal<'_>>) {
        let mut rng = Rng::stream(self.settings.seed, "market", "");
        let mut providers = self.providers();
        let found = self.broker().recommend(need, &providers, &mut || rng.unit());
        // An estimate depends on the other providers, so the reasons must use those that the search considered.
        providers.retain(|provider| found.considered.binary_search(&provider.role).is_ok());
        let (inquiry, candidates) = self.broker().size_up(&providers);
        let by_name_and_role: BTreeMap<_, _> =
            candidates.iter().map(|candidate| ((candidate.name, candidate.role), *candidate)).collect();
        let mut appraisals = Vec::new();
        for team in &found.teams {
            let mut slots: Vec<Slot> = Vec::new();
            for (names, roles) in team.slots.iter().zip(&team.roles) {
                let offers = names.iter().zip(roles);
                slots.push(
                    offers.map(|(name, role)| by_name_and_role[&(name.as_str(), role.as_str())]).collect(),
                );
            }
            let reason = self.scorer.explain(&inquiry, &slots);
            appraisals.push(Appraisal { team: team.clone(), slots, reason });
        }
        (found, appraisals)
    }
}
