//! Finding the event that a claim is about, by greedy matching: a binary search on time, and then a walk back over
//! the events already matched, which is kept short by path compression as in a union-find.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::{AgentId, Name, Span, Time};

use super::Entry;

/// Finds each claim's event among those that its source has not matched yet.
pub(super) struct Matcher<'a> {
    events: &'a [Entry],
    window: Span,
    /// When each event stopped being how things stood. That is `None` for a state that lasted to the end.
    ends: Vec<Option<Time>>,
    /// The events of each kind and subject.
    by_subject: BTreeMap<(Name, Name), Candidates>,
    /// The events of each kind, subject and player.
    by_player: BTreeMap<(Name, Name, Option<AgentId>), Candidates>,
    matched: Matched,
}

/// Each source with the index of each event that it has matched.
type Matched = BTreeSet<(Option<Name>, usize)>;

/// Events that a claim may choose between.
#[derive(Default)]
struct Candidates {
    /// The events' indices, in order of time.
    events: Vec<usize>,
    /// For a source and a position in `events`, an earlier position to skip to, since the source has matched all
    /// the events between. Without these, many claims about one subject would take quadratic time.
    shortcuts: BTreeMap<(Option<Name>, usize), usize>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(events: &'a [Entry], window: Span) -> Self {
        let mut in_order: Vec<usize> = (0..events.len()).collect();
        in_order.sort_by_key(|&index| events[index].time);
        let mut by_subject: BTreeMap<_, Candidates> = BTreeMap::new();
        let mut by_player: BTreeMap<_, Candidates> = BTreeMap::new();
        let mut ends: Vec<Option<Time>> = events.iter().map(|event| Some(event.time)).collect();
        let mut latest_lasting: BTreeMap<Name, usize> = BTreeMap::new();
        for index in in_order {
            let Entry { time, kind, subject, player, ref players, lasts, .. } = events[index];
            by_subject.entry((kind, subject)).or_default().events.push(index);
            let names: BTreeSet<_> = players.iter().copied().map(Some).chain([player]).collect();
            for name in names {
                by_player.entry((kind, subject, name)).or_default().events.push(index);
            }
            if lasts {
                ends[index] = None;
                if let Some(previous) = latest_lasting.insert(subject, index) {
                    ends[previous] = Some(time);
                }
            }
        }
        Self { events, window, ends, by_subject, by_player, matched: Matched::new() }
    }

    /// Notes that a claim has already been matched with an event.
    pub(super) fn mark_matched(&mut self, claim: &Entry, event: usize) {
        self.matched.insert((claim.source, event));
    }

    /// Matches a claim, and gives its event's index: the latest event in the claim's window with the same player,
    /// or else the latest with any.
    pub(super) fn take(&mut self, claim: &Entry) -> Option<usize> {
        let same_player = self.by_player.get_mut(&(claim.kind, claim.subject, claim.player));
        let any_player = self.by_subject.get_mut(&(claim.kind, claim.subject));
        for candidates in [same_player, any_player].into_iter().flatten() {
            if let Some(event) = candidates.latest_unmatched(claim, self.events, &self.matched)
                && self.ends[event].is_none_or(|end| claim.noticed() - end <= self.window)
            {
                self.matched.insert((claim.source, event));
                return Some(event);
            }
        }
        None
    }
}

impl Candidates {
    /// The latest event that is no later than the claim, and that the claim's source has not matched.
    fn latest_unmatched(&mut self, claim: &Entry, events: &[Entry], matched: &Matched) -> Option<usize> {
        // The events before `end` are those that remain to be tried.
        let mut end = self.events.partition_point(|&index| events[index].time <= claim.noticed());
        let mut passed = Vec::new();
        while end > 0 && matched.contains(&(claim.source, self.events[end - 1])) {
            passed.push(end);
            end = self.shortcuts.get(&(claim.source, end)).copied().unwrap_or(end - 1);
        }
        for position in passed {
            self.shortcuts.insert((claim.source, position), end);
        }
        self.events[..end].last().copied()
    }
}
