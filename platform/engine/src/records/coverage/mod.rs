//! Scoring claims against events, after Fielding et al., section 5.4. `docs/records.md` gives the rules.

mod matcher;
mod running;

use std::collections::BTreeMap;

use greenroom_agents::messages::Claim;
use greenroom_world::{AgentId, Event, Name, Span, Time};
use serde::{Deserialize, Serialize};

use self::matcher::Matcher;
pub(crate) use self::running::RunningScore;
use super::lines::{ReportLine, StoryLine};

/// How long before a claim's `at` its event may lie, or for a lasting event, the end of its state.
pub const WINDOW: Span = Span::seconds(30);

/// The credit for an event that is claimed with the right player.
pub(crate) const FULL_CREDIT: f64 = 1.0;
/// The credit for an event that is claimed with another player, or with none.
const HALF_CREDIT: f64 = 0.5;

/// What scoring needs of an event, a report or a story.
#[derive(Debug, Clone, Deserialize)]
pub struct Entry {
    /// When the event happened, or the claim was made.
    pub(crate) time: Time,
    /// When a claim says that its event was noticed.
    pub(crate) at: Option<Time>,
    /// The kind of event.
    pub kind: Name,
    /// The side, object or agent that the event happened to.
    pub subject: Name,
    /// Who did it, if anybody is named.
    pub player: Option<AgentId>,
    /// Everybody who did an event, where there were several.
    #[serde(default)]
    pub(crate) players: Vec<AgentId>,
    /// Whether an event can be claimed until the next such event of its subject.
    #[serde(default)]
    pub(crate) lasts: bool,
    /// The reporter or editor who made a claim.
    pub source: Option<Name>,
    #[serde(default)]
    pub(crate) withdrawn: bool,
}

/// The measures, for all key events or for one kind.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Measures {
    /// How many events there were.
    pub events: usize,
    /// The mean credit of an event. `None` without events.
    pub coverage: Option<f64>,
    /// How many claims matched no event.
    pub r#false: usize,
    /// How many claims matched an event, but named the wrong player.
    pub misnamed: usize,
    /// The coverage, after one credit is taken off for each false claim.
    pub net: Option<f64>,
    /// The sum of the events' credits.
    #[serde(skip)]
    credit: f64,
}

/// How well some claims cover some events.
#[derive(Debug, Clone, Serialize)]
pub struct Coverage {
    /// The measures over all kinds.
    #[serde(flatten)]
    pub all: Measures,
    /// The measures of each kind of event.
    pub by_kind: BTreeMap<Name, Measures>,
    /// Each event's credit, in the order given.
    #[serde(skip)]
    pub credits: Vec<f64>,
    /// The indices of the claims that matched nothing.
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
    let mut credits = vec![0.0_f64; events.len()];
    let mut false_claims = Vec::new();
    let mut shortest_delays = BTreeMap::<usize, Span>::new();
    let mut matcher = Matcher::new(events, window);

    let mut in_order: Vec<usize> = (0..claims.len()).collect();
    in_order.sort_by_key(|&index| claims[index].turn());
    for claim_index in in_order {
        let claim = &claims[claim_index];
        let Some(measures) = by_kind.get_mut(&claim.kind) else { continue };
        let Some(event_index) = matcher.take(claim) else {
            measures.r#false += 1;
            false_claims.push(claim_index);
            continue;
        };
        let event = &events[event_index];
        if claim.player.is_some() && !claim.has_player_of(event) {
            measures.misnamed += 1;
        }
        if !claim.withdrawn {
            credits[event_index] = credits[event_index].max(claim.credit_for(event));
            let delay = claim.time - event.time;
            let shortest = shortest_delays.entry(event_index).or_insert(delay);
            *shortest = delay.min(*shortest);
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
        measures.compute_means();
        all.add(measures);
    }
    all.compute_means();
    Coverage { all, by_kind, credits, false_claims, delay: mean_seconds(&shortest_delays) }
}

fn mean_seconds(delays: &BTreeMap<usize, Span>) -> Option<f64> {
    if delays.is_empty() {
        return None;
    }
    let total: f64 = delays.values().map(|delay| delay.as_seconds()).sum();
    Some(total / delays.len() as f64)
}

impl Measures {
    fn add(&mut self, part: &Self) {
        self.events += part.events;
        self.r#false += part.r#false;
        self.misnamed += part.misnamed;
        self.credit += part.credit;
    }

    fn compute_means(&mut self) {
        if self.events > 0 {
            self.coverage = Some(self.credit / self.events as f64);
            self.net = Some((self.credit - self.r#false as f64) / self.events as f64);
        }
    }
}

impl Entry {
    pub(crate) fn noticed(&self) -> Time {
        self.at.unwrap_or(self.time)
    }

    /// Claims choose their events in order of noticing. On a tie, one that names a player goes first.
    fn turn(&self) -> (Time, bool) {
        (self.noticed(), self.player.is_none())
    }

    fn has_player_of(&self, event: &Self) -> bool {
        event.player == self.player || self.player.is_some_and(|named| event.players.contains(&named))
    }

    /// What a claim earns for the event that it is matched with.
    fn credit_for(&self, event: &Self) -> f64 {
        if self.withdrawn {
            0.0
        } else if self.has_player_of(event) {
            FULL_CREDIT
        } else {
            HALF_CREDIT
        }
    }

    fn from_claim(time: Time, claim: &Claim, source: Name, withdrawn: bool) -> Self {
        let Claim { at, kind, subject, player, .. } = *claim;
        Self {
            time,
            at,
            kind,
            subject,
            player,
            players: Vec::new(),
            lasts: false,
            source: Some(source),
            withdrawn,
        }
    }
}

impl From<&Event> for Entry {
    fn from(event: &Event) -> Self {
        let Event { time, kind, subject, player, lasts, .. } = *event;
        Self {
            time,
            at: None,
            kind,
            subject,
            player,
            players: event.players.clone(),
            lasts,
            source: None,
            withdrawn: false,
        }
    }
}

impl From<&ReportLine> for Entry {
    fn from(line: &ReportLine) -> Self {
        Self::from_claim(line.time, &line.claim, line.source, false)
    }
}

impl From<&StoryLine> for Entry {
    fn from(line: &StoryLine) -> Self {
        Self::from_claim(line.time, &line.story.claim, line.source, line.story.withdrawn)
    }
}

#[cfg(test)]
mod tests;
