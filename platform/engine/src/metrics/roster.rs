//! The groups and agents that took part in a run. A study needs them to tell a count that is 0 from one that does not apply.

use std::collections::{BTreeMap, BTreeSet};

/// A roster is stored among a run's lists of the groups that added to each count, under these keys.
/// No count has them, since `agents` is a word of the platform's own.
const LAST_AGENT_KEY: &str = "agents.last_of.";
const REFUSED_KEY: &str = "agents.with_refused_counts";

/// The groups that added to each count, by the count's name.
type GroupsByCount = BTreeMap<String, Vec<String>>;

/// The groups of a run and their agents.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Roster {
    /// The highest agent number in each group. An agent is named `GROUP`, or `GROUP-NUMBER` with numbers from 1.
    groups: BTreeMap<String, u64>,
    /// The groups that tried to count something and were refused, so that a missing count may not be 0.
    refused: BTreeSet<String>,
}

/// Splits an agent's name into its group and number: `red-3` gives `("red", 3)`.
fn split_number(agent: &str) -> Option<(&str, u64)> {
    let (group, number) = agent.rsplit_once('-')?;
    if number.starts_with(['0', '+']) {
        return None;
    }
    Some((group, number.parse().ok()?))
}

impl Roster {
    /// Adds a group, which may have nobody in it yet.
    pub(crate) fn add_group(&mut self, group: &str) {
        if !self.has_group(group) {
            self.groups.insert(group.to_owned(), 0);
        }
    }

    /// Adds a group, and also the agent if its name is `GROUP-NUMBER`.
    pub fn add_agent(&mut self, group: &str, agent: &str) {
        self.add_group(group);
        if let Some((stem, number)) = split_number(agent)
            && stem == group
            && let Some(last) = self.groups.get_mut(group)
        {
            *last = number.max(*last);
        }
    }

    /// Adds all the groups and agents of another run.
    pub fn absorb(&mut self, other: &Self) {
        for (group, other_last) in &other.groups {
            let last = self.groups.entry(group.clone()).or_default();
            *last = (*last).max(*other_last);
        }
    }

    pub(crate) fn note_refused_count(&mut self, group: &str) {
        if !self.had_count_refused(group) {
            self.refused.insert(group.to_owned());
        }
    }

    /// Whether the group tried to add to a count and was refused.
    pub fn had_count_refused(&self, group: &str) -> bool {
        self.refused.contains(group)
    }

    /// Whether a group has this name.
    pub fn has_group(&self, group: &str) -> bool {
        self.groups.contains_key(group)
    }

    /// Whether a group or an agent has this name.
    pub fn has(&self, name: &str) -> bool {
        if self.has_group(name) {
            return true;
        }
        let Some((group, number)) = split_number(name) else { return false };
        self.groups.get(group).is_some_and(|&last| number <= last)
    }

    pub(crate) fn store_in(&self, lists: &mut GroupsByCount) {
        for (group, &last) in &self.groups {
            let last_agent = if last == 0 { group.clone() } else { format!("{group}-{last}") };
            lists.insert(format!("{LAST_AGENT_KEY}{group}"), vec![last_agent]);
        }
        if !self.refused.is_empty() {
            lists.insert(REFUSED_KEY.to_owned(), self.refused.iter().cloned().collect());
        }
    }

    /// Reads the roster back from a run's `Metrics::counts`. `None` if an earlier version stored the run without one.
    pub fn stored_in(lists: &GroupsByCount) -> Option<Self> {
        let mut roster = Self::default();
        for (key, names) in lists {
            if let Some(group) = key.strip_prefix(LAST_AGENT_KEY) {
                for agent in names {
                    roster.add_agent(group, agent);
                }
            } else if key == REFUSED_KEY {
                roster.refused.extend(names.iter().cloned());
            }
        }
        if roster.groups.is_empty() { None } else { Some(roster) }
    }

    /// Whether a key of the lists is part of the roster, and so names no count.
    pub fn owns_key(key: &str) -> bool {
        key.starts_with(LAST_AGENT_KEY) || key == REFUSED_KEY
    }
}
