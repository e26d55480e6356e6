//! Accumulating a run's metrics while it plays, and giving each a unique name when it ends.

use std::collections::BTreeMap;

use greenroom_agents::runtime::{Cast, MAX_LISTED_AGENTS, Profile};
use greenroom_world::{AgentId, Name};

use super::roster::Roster;
use super::{Figure, Metrics, Owner, is_platforms_metric, is_task_ticks};

/// The values that observers have set, and the counts that groups have added to.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tally {
    /// The metrics that observers have set by their full names.
    metrics: Metrics,
    /// The metrics that observers have set for one agent, group or kind of event.
    figures: BTreeMap<Figure, Option<f64>>,
    /// What each group has added to each count.
    sums: BTreeMap<Name, BTreeMap<Name, f64>>,
    /// What each agent has added to each `ticks.TASK`. `None` once there are too many agents to list.
    task_ticks: Option<BTreeMap<AgentId, BTreeMap<Name, f64>>>,
    pub(crate) roster: Roster,
}

impl Tally {
    pub(crate) fn new(cast: &Cast) -> Self {
        let mut tally = Self::default();
        for agent in cast.agents.iter().map(|agent| &agent.profile) {
            tally.roster.add_agent(agent.group.as_str(), agent.id.as_str());
        }
        for spawn_group in &cast.spawn_groups {
            tally.roster.add_group(spawn_group.group.as_str());
        }
        if cast.agents.len() <= MAX_LISTED_AGENTS {
            tally.task_ticks = Some(BTreeMap::new());
        }
        tally
    }

    pub(crate) fn set(&mut self, name: &str, value: Option<f64>) {
        self.metrics.set(name.to_owned(), value);
    }

    pub(crate) fn set_for(&mut self, owner: Owner, metric: &str, name: &str, value: Option<f64>) {
        self.figures.insert(Figure::new(owner, metric, name), value);
    }

    pub(crate) fn declare(&mut self, name: Name) {
        self.sums.entry(name).or_default();
    }

    pub(crate) fn add(&mut self, name: Name, group: Name, amount: f64) {
        *self.sums.entry(name).or_default().entry(group).or_default() += amount;
    }

    /// Called after an agent has tried to add to a count. Notes a refusal in the roster, or else keeps the agent's
    /// own share of a `ticks.TASK`.
    pub(crate) fn note_attempt(&mut self, agent: &Profile, count: Name, amount: f64) {
        let was_added = self.sums.get(&count).is_some_and(|groups| groups.contains_key(&agent.group));
        if !was_added {
            // A platform metric's name is refused in every run, so that refusal leaves no count too low.
            if !is_platforms_metric(count.as_str()) {
                self.roster.note_refused_count(agent.group.as_str());
            }
            return;
        }
        if is_task_ticks(count.as_str())
            && let Some(agents) = &mut self.task_ticks
        {
            *agents.entry(agent.id).or_default().entry(count).or_default() += amount;
            if agents.len() > MAX_LISTED_AGENTS {
                self.task_ticks = None;
            }
        }
    }

    /// The final metrics. A count that several groups added to also has each group's share.
    pub(crate) fn total(self) -> Metrics {
        let Self { mut metrics, mut figures, sums, task_ticks, roster } = self;
        for (agent, tasks) in task_ticks.unwrap_or_default() {
            for (count, ticks) in tasks {
                figures.insert(Figure::new(Owner::Agent, count.as_str(), agent.as_str()), Some(ticks));
            }
        }
        for (count, groups) in &sums {
            let name = free_count_name(*count, &metrics, &sums);
            if groups.len() > 1 {
                for (group, &share) in groups {
                    figures.insert(Figure::new(Owner::Group, &name, group.as_str()), Some(share));
                }
            }
            metrics.counts.insert(name.clone(), groups.keys().map(Name::to_string).collect());
            metrics.set(name, Some(groups.values().fold(0.0, |sum, amount| sum + amount)));
        }
        metrics.add_figures(figures);
        roster.store_in(&mut metrics.counts);
        metrics
    }
}

/// A count's name, with `counted.` in front as often as it takes to be unique. A count never replaces a value
/// that an observer set, so no role can write its own score.
fn free_count_name(count: Name, metrics: &Metrics, sums: &BTreeMap<Name, BTreeMap<Name, f64>>) -> String {
    let is_another_count = |name: &str| name != count.as_str() && sums.contains_key(&Name::new(name));
    let mut name = count.to_string();
    while metrics.has(&name) || is_another_count(&name) {
        name.insert_str(0, "counted.");
    }
    name
}

#[cfg(test)]
mod tests {
    use greenroom_world::Side;
    use serde_json::{Value, json};

    use super::*;

    fn tally_of(counts: &[(&str, &str, f64)]) -> Tally {
        let mut tally = Tally::default();
        for &(name, group, amount) in counts {
            tally.add(name.into(), group.into(), amount);
        }
        tally
    }

    fn metrics_json(tally: Tally) -> Value {
        json!(tally.total())
    }

    #[test]
    fn a_count_has_shares_only_where_several_groups_add_to_it() {
        let tally = tally_of(&[("heals", "red", 2.0), ("heals", "blue", 0.5), ("songs", "red", 1.0)]);
        assert_eq!(
            metrics_json(tally),
            json!({ "heals": 2.5, "heals.blue": 0.5, "heals.red": 2, "songs": 1 })
        );
    }

    #[test]
    fn a_count_stands_beside_a_value_that_an_observer_set() {
        let mut tally = tally_of(&[("mood", "red", 9.0), ("counted.mood", "red", 4.0)]);
        tally.set("mood", Some(3.0));
        tally.set("coverage", None);
        assert_eq!(
            metrics_json(tally),
            json!({ "counted.counted.mood": 9, "counted.mood": 4, "coverage": null, "mood": 3 })
        );
    }

    #[test]
    fn a_share_gives_way_to_as_many_counts_as_have_its_names() {
        let tally =
            tally_of(&[("a", "b", 1.0), ("a", "c", 2.0), ("a.b", "c", 10.0), ("a.group.b", "c", 20.0)]);
        assert_eq!(
            metrics_json(tally),
            json!({ "a": 3, "a.b": 10, "a.c": 2, "a.group.b": 20, "a.group.group.b": 1 })
        );
    }

    #[test]
    fn a_count_that_was_turned_away_is_noted_unless_its_name_is_the_platforms() {
        let agent =
            |name: &str| Profile::new(1, AgentId::new(name), name.into(), "script".into(), Side::Green);
        let mut tally = tally_of(&[("heals", "allowed", 1.0)]);
        for (group, count) in [("allowed", "heals"), ("capped", "songs"), ("cheat", "score.red")] {
            tally.note_attempt(&agent(group), count.into(), 1.0);
        }
        let refused = ["allowed", "capped", "cheat"].map(|group| tally.roster.had_count_refused(group));
        assert_eq!(refused, [false, true, false]);
    }

    #[test]
    fn each_owner_finds_its_own_figure() {
        let owners = [(Owner::Group, 3.0), (Owner::Agent, 2.0), (Owner::Kind, 1.0)];
        let mut tally = Tally::default();
        for (owner, value) in owners {
            tally.set_for(owner, "x", "red", Some(value));
        }
        let metrics = tally.total();
        assert_eq!(json!(metrics), json!({ "x.agent.red": 2, "x.group.red": 3, "x.red": 1 }));
        for (owner, value) in owners {
            assert_eq!(metrics.of(owner, "x", "red"), Some(value));
        }
    }
}
