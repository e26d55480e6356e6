//! Choosing the matches on which two agents are compared.
//!
//! A line through a short match says nothing of later times, so a test covers only the times that all of its
//! matches share. One short match would therefore cut every other match down to its own length, and could
//! reverse the result. Such matches are left out, and recorded so that the verdict can name them.

use serde::Serialize;

use super::series::{AgentSeries, MatchSeries, TimeRange};

/// A match is too short if it covers less than this share of the pair's usual times.
const MIN_COVERAGE: f64 = 0.5;
/// A t-test takes at least this many matches of each agent.
pub(super) const MIN_MATCHES: usize = 2;
/// A list of left-out matches names at most this many, and counts the rest.
const MAX_NAMED_MATCHES: usize = 10;

/// Why matches were left out of a test.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Reason {
    Short,
    /// The test is paired, and the other agent has no usable match of the same id.
    Unpaired,
}

/// The matches of one agent that were left out for one reason.
#[derive(Serialize)]
pub(super) struct LeftOut {
    pub(super) agent: String,
    pub(super) reason: Reason,
    pub(super) count: usize,
    /// The names of the first few.
    pub(super) matches: Vec<String>,
}

/// The matches that a test of two agents uses, and those that it does not.
pub(super) struct Selection<'a> {
    pub(super) agents: [&'a AgentSeries<'a>; 2],
    /// Each agent's chosen matches, in order of id.
    pub(super) matches: [Vec<MatchSeries<'a>>; 2],
    pub(super) left_out: Vec<LeftOut>,
}

impl<'a> Selection<'a> {
    /// Leaves out the short matches, and then keeps to those that both agents played, if there are enough.
    pub(super) fn new(agents: [&'a AgentSeries<'a>; 2]) -> Self {
        let matches = agents.map(|agent| agent.matches.clone());
        let mut selection = Self { agents, matches, left_out: Vec::new() };
        selection.leave_out_short(MIN_COVERAGE);
        if selection.leave_out_unpaired() {
            // The paired matches may usually be longer than the others were.
            selection.leave_out_short(MIN_COVERAGE);
            selection.leave_out_unpaired();
        }
        selection
    }

    /// Those of the chosen matches that cover all of the usual times.
    pub(super) fn full_length_only(&self) -> Self {
        let mut selection = Self { agents: self.agents, matches: self.matches.clone(), left_out: Vec::new() };
        selection.leave_out_short(1.0);
        selection.leave_out_unpaired();
        selection
    }

    /// The times that all the chosen matches cover.
    pub(super) fn shared_times(&self) -> Option<TimeRange> {
        if self.matches.iter().any(Vec::is_empty) {
            return None;
        }
        overlap(self.matches.iter().flatten().map(|series| [series.first_time(), series.last_time()]))
    }

    /// The times that a median match of each agent covers.
    fn usual_times(&self) -> Option<TimeRange> {
        let [first, second] = &self.matches;
        overlap([median_times(first)?, median_times(second)?])
    }

    /// Leaves out each match that covers less than the share `min_coverage` of the usual times.
    fn leave_out_short(&mut self, min_coverage: f64) {
        let Some([from, to]) = self.usual_times() else { return };
        let is_long_enough = |series: &MatchSeries| {
            let covered = series.last_time().min(to) - series.first_time().max(from);
            covered >= min_coverage * (to - from)
        };
        for agent_index in 0..self.agents.len() {
            self.retain(agent_index, Reason::Short, is_long_enough);
        }
    }

    /// Keeps only the matches that both agents played, if those are enough for a test. Returns whether any
    /// match was left out.
    fn leave_out_unpaired(&mut self) -> bool {
        let [first, second] = &self.matches;
        let paired: Vec<MatchSeries> =
            first.iter().filter(|series| series.has_line() && includes(second, series)).copied().collect();
        let are_all_paired = paired.len() == first.len() && paired.len() == second.len();
        if paired.len() < MIN_MATCHES || are_all_paired {
            return false;
        }
        for agent_index in 0..self.agents.len() {
            self.retain(agent_index, Reason::Unpaired, |series| includes(&paired, series));
        }
        true
    }

    /// Leaves out, and records, each of an agent's matches that fails `keep`.
    fn retain(&mut self, agent_index: usize, reason: Reason, keep: impl Fn(&MatchSeries) -> bool) {
        for series in std::mem::take(&mut self.matches[agent_index]) {
            if keep(&series) {
                self.matches[agent_index].push(series);
            } else {
                self.record_left_out(self.agents[agent_index].agent, reason, &series);
            }
        }
    }

    fn record_left_out(&mut self, agent: &str, reason: Reason, series: &MatchSeries) {
        let Some(list) = self.left_out.iter_mut().find(|list| list.agent == agent && list.reason == reason)
        else {
            let matches = vec![series.id.to_string()];
            self.left_out.push(LeftOut { agent: agent.to_owned(), reason, count: 1, matches });
            return;
        };
        list.count += 1;
        if list.matches.len() < MAX_NAMED_MATCHES {
            list.matches.push(series.id.to_string());
        }
    }
}

/// Whether `matches`, which are in order of id, have one with the id of `wanted`.
fn includes(matches: &[MatchSeries], wanted: &MatchSeries) -> bool {
    matches.binary_search_by(|series| series.id.cmp(wanted.id)).is_ok()
}

/// The median first time and the median last time. Of two middle values, the one that widens the range is taken.
fn median_times(matches: &[MatchSeries]) -> Option<TimeRange> {
    let with_lines = matches.iter().filter(|series| series.has_line());
    let mut first_times: Vec<f64> = with_lines.clone().map(MatchSeries::first_time).collect();
    let mut last_times: Vec<f64> = with_lines.map(MatchSeries::last_time).collect();
    if first_times.is_empty() {
        return None;
    }
    first_times.sort_by(f64::total_cmp);
    last_times.sort_by(f64::total_cmp);
    Some([first_times[(first_times.len() - 1) / 2], last_times[last_times.len() / 2]])
}

/// The times that all the ranges cover, if that is more than an instant.
fn overlap(ranges: impl IntoIterator<Item = TimeRange>) -> Option<TimeRange> {
    let [from, to] = ranges.into_iter().reduce(|one, other| [one[0].max(other[0]), one[1].min(other[1])])?;
    (from < to).then_some([from, to])
}
