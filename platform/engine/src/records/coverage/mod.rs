//! Scoring claims against events, after Fielding et al., section 5.4. `docs/records.md` gives the rules.

mod matcher;

use std::collections::BTreeMap;

use greenroom_agents::messages::Claim;
use greenroom_world::{AgentId, Event, Name, Span, Time};
use serde::{Deserialize, Serialize};

use self::matcher::Matcher;
use super::lines::{ReportLine, StoryLine};

/// How long before a claim's `at` its event may lie.
pub const WINDOW: Span = Span::seconds(30);

/// What scoring needs of an event, a report or a story.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Entry {
    pub(crate) time: Time,
    pub(crate) at: Option<Time>,
    pub kind: Name,
    pub subject: Name,
    pub player: Option<AgentId>,
    pub source: Option<Name>,
    #[serde(default)]
    pub(crate) withdrawn: bool,
}

/// The measures, for all key events or for one kind.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Measures {
    pub events: usize,
    pub coverage: Option<f64>,
    pub r#false: usize,
    pub misnamed: usize,
    pub net: Option<f64>,
    #[serde(skip)]
    credit: f64,
}

#[derive(Debug, Clone, Serialize)]
pub struct Coverage {
    #[serde(flatten)]
    pub all: Measures,
    pub by_kind: BTreeMap<Name, Measures>,
    /// Each event's credit, in the order given.
    #[serde(skip)]
    pub credits: Vec<f64>,
    /// The places of the claims that matched nothing.
    #[serde(skip)]
    pub false_claims: Vec<usize>,
    /// The mean time from an event to the first claim that earns anything for it, in seconds.
    #[serde(skip)]
    pub(crate) delay: Option<f64>,
}

/// Scores the claims of the given kinds against the events of those kinds.
pub fn score(events: &[Entry], claims: &[Entry], kinds: &[Name], window: Span) -> Coverage {
    let mut by_kind: BTreeMap<Name, Measures> =
        kinds.iter().map(|&kind| (kind, Measures::default())).collect();
    let (mut credits, mut false_claims) = (vec![0.0_f64; events.len()], Vec::new());
    let (mut unmatched, mut delays) = (Matcher::new(events, window), BTreeMap::<usize, Span>::new());

    let mut in_order: Vec<usize> = (0..claims.len()).collect();
    in_order.sort_by_key(|&place| (claims[place].noticed(), claims[place].player.is_none()));
    for place in in_order {
        let claim = &claims[place];
        let Some(measures) = by_kind.get_mut(&claim.kind) else { continue };
        let Some(event) = unmatched.take(claim) else {
            measures.r#false += 1;
            false_claims.push(place);
            continue;
        };
        let same_player = events[event].player == claim.player;
        measures.misnamed += usize::from(!same_player && claim.player.is_some());
        if !claim.withdrawn {
            credits[event] = credits[event].max(if same_player { 1.0 } else { 0.5 });
            let delay = claim.time - events[event].time;
            delays.entry(event).and_modify(|least| *least = delay.min(*least)).or_insert(delay);
        }
    }
    for (event, credit) in events.iter().zip(&credits) {
        if let Some(measures) = by_kind.get_mut(&event.kind) {
            measures.events += 1;
            measures.credit += credit;
        }
    }
    let mut all = Measures::default();
    for measures in by_kind.values_mut() {
        measures.conclude();
        all.absorb(measures);
    }
    all.conclude();
    let delay = (!delays.is_empty())
        .then(|| delays.values().map(|delay| delay.as_seconds()).sum::<f64>() / delays.len() as f64);
    Coverage { all, by_kind, credits, false_claims, delay }
}

impl Measures {
    fn absorb(&mut self, part: &Self) {
        self.events += part.events;
        self.r#false += part.r#false;
        self.misnamed += part.misnamed;
        self.credit += part.credit;
    }

    fn conclude(&mut self) {
        let per_event = |amount: f64| (self.events > 0).then(|| amount / self.events as f64);
        (self.coverage, self.net) = (per_event(self.credit), per_event(self.credit - self.r#false as f64));
    }
}

impl Entry {
    pub(crate) fn noticed(&self) -> Time {
        self.at.unwrap_or(self.time)
    }

    fn claimed(time: Time, claim: &Claim, source: Name, withdrawn: bool) -> Self {
        let Claim { at, kind, subject, player, .. } = *claim;
        Self { time, at, kind, subject, player, source: Some(source), withdrawn }
    }
}

impl From<&Event> for Entry {
    fn from(&Event { time, kind, subject, player, .. }: &Event) -> Self {
        Self { time, at: None, kind, subject, player, source: None, withdrawn: false }
    }
}

impl From<&ReportLine> for Entry {
    fn from(line: &ReportLine) -> Self {
        Self::claimed(line.time, &line.claim, line.source, false)
    }
}

impl From<&StoryLine> for Entry {
    fn from(line: &StoryLine) -> Self {
        Self::claimed(line.time, &line.story.claim, line.source, line.story.withdrawn)
    }
}

#[cfg(test)]
mod tests;
