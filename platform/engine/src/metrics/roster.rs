//! Who took part in a run. A study needs it to tell a count that is 0 from one that does not apply.

use std::collections::{BTreeMap, BTreeSet};

/// A roster is stored among a run's lists of the groups that added to each count, under these keys.
/// No count has them, since `agents` is a word of the platform's own.
const LAST_AGENT_KEY: &str = "agents.last_of.";
const REFUSED_KEY: &str = "agents.with_refused_counts";

type Lists = BTreeMap<String, Vec<String>>;

/// The groups of a run and their agents.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Roster {
    /// Each with the highest number among its agents, who have its name alone or with a number from 1 up.
    groups: BTreeMap<String, u64>,
    /// The groups that tried to count something and were refused, so that a missing count may not be 0.
    refused: BTreeSet<String>,
}

/// `red-3` is number 3 of `red`.
fn numbered(agent: &str) -> Option<(&str, u64)> {
    let (group, number) = agent.rsplit_once('-')?;
    if number.starts_with(['0', '+']) { None } else { Some((group, number.parse().ok()?)) }
}

impl Roster {
    /// Adds a group, which may have nobody in it yet.
    pub(crate) fn add_group(&mut self, group: &str) {
        if !self.has_group(group) {
            self.groups.insert(group.to_owned(), 0);
        }
    }

    /// Adds a group, and the agent if it is named as that group's are.
    pub fn add_agent(&mut self, group: &str, agent: &str) {
        self.add_group(group);
        if let Some((stem, number)) = numbered(agent)
            && stem == group
            && let Some(last) = self.groups.get_mut(group)
        {
            *last = number.max(*last);
        }
    }

    /// Adds all the groups and agents of another run.
    pub fn absorb(&mut self, other: &Self) {
        for (group, theirs) in &other.groups {
            let last = self.groups.entry(group.clone()).or_default();
            *last = (*last).max(*theirs);
        }
    }

    pub(crate) fn note_refused_count(&mut self, group: &str) {
        if !self.had_count_refused(group) {
            self.refused.insert(group.to_owned());
        }
    }

    pub fn had_count_refused(&self, group: &str) -> bool {
        self.refused.contains(group)
    }

    pub fn has_group(&self, group: &str) -> bool {
        self.groups.contains_key(group)
    }

    /// Whether a group or an agent has this name.
    pub fn has(&self, name: &str) -> bool {
        let is_a_member =
            |(group, number): (&str, u64)| self.groups.get(group).is_some_and(|&last| number <= last);
        self.has_group(name) || numbered(name).is_some_and(is_a_member)
    }

    pub(crate) fn store_in(&self, lists: &mut Lists) {
        for (group, &last) in &self.groups {
            let last_agent = if last == 0 { group.clone() } else { format!("{group}-{last}") };
            lists.insert(format!("{LAST_AGENT_KEY}{group}"), vec![last_agent]);
        }
        if !self.refused.is_empty() {
            lists.insert(REFUSED_KEY.to_owned(), self.refused.iter().cloned().collect());
        }
    }

    /// `None` for a run that an earlier version stored without its roster.
    pub fn stored_in(lists: &Lists) -> Option<Self> {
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
