//! Segmenting the observations of one object into periods, in each of which nothing is known to have happened
//! to it. The events then lie in the gaps between periods.

use std::collections::BTreeSet;

use glam::Vec3;
use greenroom_world::{AgentId, Name, ObjectState, Span, Time};

use super::facts::Facts;
use super::observation::Observation;
use super::reputation::{GLIMPSE, Reputations};
use super::scoreboard::noticed_within;
use crate::messages::{Basis, Claim};

/// The log odds by which one name must lead every other before it is given as the carrier's: about 3 to 1.
const MARGIN_TO_NAME_CARRIER: f32 = 1.0;
/// The log odds by which two names must each lead the other before they are taken for two carriers: 200 to 1.
const MARGIN_FOR_TWO_CARRIERS: f32 = 5.3;
/// An object seldom changes hands while it is out of sight for less than this, so that takes a greater margin.
const BRIEF_GAP: Span = Span::seconds(3);
const BRIEF_GAP_MARGIN_FACTOR: f32 = 2.0;
/// Only the latest glimpses of a long observation are counted, which bounds the work.
const MAX_GLIMPSES_PER_OBSERVATION: usize = 30;

/// A time in which an object stayed in one state, and with one carrier, as far as anybody saw.
#[derive(Debug, Clone)]
pub(super) struct Period<'a> {
    /// `None` where the state is unknown.
    pub(super) state: Option<Name>,
    pub(super) first_seen: Time,
    pub(super) last_seen: Time,
    pub(super) first_position: Option<Vec3>,
    pub(super) last_position: Option<Vec3>,
    pub(super) observations: Vec<&'a Observation>,
    /// For how long the object was out of sight before its carrier was first named.
    pub(super) unseen_before_naming: Span,
    /// For how long the object was out of sight after its carrier was last named.
    pub(super) unseen_after_naming: Span,
}

/// The timeline of an object: `origin`, and the periods that follow it. `observations` must be in order of time.
pub(super) fn periods<'a>(
    origin: Period<'a>,
    observations: &[&'a Observation],
    facts: Facts,
) -> Vec<Period<'a>> {
    // A carrier who goes out of sight and reappears leaves two pieces, which are joined here.
    let mut periods: Vec<Period> = Vec::new();
    for piece in split_into_pieces(origin, observations, facts) {
        match periods.last_mut() {
            Some(last) if last.is_same_run_as(&piece, facts) => last.append(piece),
            _ => periods.push(piece),
        }
    }
    periods
}

/// Starts a new period at each observation that does not continue the last one, and at each new phase.
fn split_into_pieces<'a>(
    origin: Period<'a>,
    observations: &[&'a Observation],
    facts: Facts,
) -> Vec<Period<'a>> {
    // These are newest first, so the next phase to begin is the last.
    let mut phase_starts: Vec<Time> =
        facts.scoreboard.phase_starts().filter(|&start| start > origin.first_seen).collect();
    let mut pieces = Vec::new();
    let mut current = origin;
    for &observation in observations {
        while let Some(start) = phase_starts.pop_if(|start| *start <= observation.since) {
            pieces.push(current);
            current = Period::new(None, start, None);
        }
        if observation.shows_empty_home() {
            if current.state == Some(ObjectState::HOME) && observation.since > current.last_seen {
                // Somebody has carried the object off, at any time since it was last at home. It has not been
                // seen since then, so this period's `last_seen` is before its `first_seen`.
                let mut taken = Period::new(Some(ObjectState::CARRIED), observation.since, None);
                taken.last_seen = current.last_seen;
                taken.observations.push(observation);
                pieces.push(current);
                current = taken;
            }
            continue;
        }
        if !current.is_continued_by(observation, facts) {
            pieces.push(current);
            current = Period::new(observation.state, observation.since, observation.first_position());
        }
        current.add(observation);
    }
    pieces.push(current);
    pieces
}

impl<'a> Period<'a> {
    /// A period of one moment, with no observations yet.
    pub(super) fn new(state: Option<Name>, time: Time, position: Option<Vec3>) -> Self {
        Self {
            state,
            first_seen: time,
            last_seen: time,
            first_position: position,
            last_position: position,
            observations: Vec::new(),
            unseen_before_naming: Span::default(),
            unseen_after_naming: Span::default(),
        }
    }

    /// The reports among the period's observations.
    pub(super) fn reports(&self) -> impl Iterator<Item = &'a Claim> {
        self.observations.iter().filter_map(|&observation| observation.report.as_ref())
    }

    /// The report that settles how the period began: one that the scoreboard confirms, or else a witness's.
    pub(super) fn decisive_report(&self, facts: Facts) -> Option<&'a Claim> {
        let scoring = self.reports().filter(|claim| facts.changes_score(claim));
        if let Some(claim) = scoring.max_by_key(|claim| claim.basis) {
            return Some(claim);
        }
        self.observations
            .iter()
            .filter(|observation| observation.since == self.first_seen)
            .filter_map(|&observation| observation.report.as_ref())
            .find(|claim| claim.basis == Basis::Witnessed)
    }

    /// The last moment at which anybody named the carrier.
    pub(super) fn last_named_at(&self) -> Option<Time> {
        let named = self.observations.iter().filter(|observation| observation.carrier.is_some());
        named.map(|observation| observation.until).max()
    }

    /// The name with the most evidence, if it is clearly ahead of the next.
    pub(super) fn carrier(&self, reputations: &Reputations) -> Option<AgentId> {
        let names: BTreeSet<AgentId> =
            self.observations.iter().filter_map(|observation| observation.carrier).collect();
        if names.len() < 2 {
            return names.first().copied();
        }
        let mut ranked: Vec<(AgentId, f32)> =
            names.into_iter().map(|name| (name, self.evidence_for(name, reputations))).collect();
        ranked.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        let (best_name, best_evidence) = ranked[0];
        let (_, next_evidence) = ranked[1];
        (best_evidence - next_evidence > MARGIN_TO_NAME_CARRIER).then_some(best_name)
    }

    /// The summed weight of every reporter's glimpses of `name` as the carrier. The difference between the sums
    /// for two names is a log likelihood ratio.
    fn evidence_for(&self, name: AgentId, reputations: &Reputations) -> f32 {
        // Time is cut into numbered glimpses, and each counts once for each reporter.
        let mut glimpses: BTreeSet<(AgentId, u64)> = BTreeSet::new();
        for observation in self.observations.iter().filter(|observation| observation.carrier == Some(name)) {
            let first = observation.since.tick() / GLIMPSE.ticks();
            let last = observation.until.tick() / GLIMPSE.ticks();
            for number in (first..=last).rev().take(MAX_GLIMPSES_PER_OBSERVATION) {
                glimpses.insert((observation.reporter, number));
            }
        }
        glimpses.into_iter().map(|(reporter, _)| reputations.glimpse_weight(reporter)).sum()
    }

    /// The log odds, by this period's glimpses, that its carrier is `name` and not `rival`.
    fn margin(&self, name: AgentId, rival: AgentId, reputations: &Reputations) -> f32 {
        self.evidence_for(name, reputations) - self.evidence_for(rival, reputations)
    }

    /// Whether an observation belongs to this period, as opposed to showing that something has happened since.
    fn is_continued_by(&self, observation: &Observation, facts: Facts) -> bool {
        if self.state != observation.state {
            return false;
        }
        let report = observation.report.as_ref();
        let is_witnessed = report.is_some_and(|claim| claim.basis == Basis::Witnessed);
        if let Some(kind) = report.and_then(|claim| facts.stage.rulebook.event(claim.kind))
            && kind.scores
        {
            // What a witness saw happen cannot have been noticed before.
            if is_witnessed {
                return observation.since <= self.first_seen;
            }
            return observation.since - self.first_seen <= noticed_within(kind);
        }
        let has_moved = match (self.last_position, observation.first_position()) {
            (Some(before), Some(after)) => before != after,
            _ => false,
        };
        if self.state == Some(ObjectState::DROPPED) && has_moved {
            return false;
        }
        let stayed_in_sight = observation.since - self.last_seen <= Span::TICK;
        if stayed_in_sight {
            return true;
        }
        // A carried object may have changed hands out of sight. `is_same_run_as` decides that later.
        !is_witnessed && self.state != Some(ObjectState::CARRIED)
    }

    fn add(&mut self, observation: &'a Observation) {
        if observation.until >= self.last_seen {
            self.last_seen = observation.until;
            self.last_position = observation.last_position().or(self.last_position);
        }
        self.observations.push(observation);
    }

    /// Whether the object is carried in this period and the next, with no good evidence that it changed hands.
    fn is_same_run_as(&self, next: &Self, facts: Facts) -> bool {
        self.state == Some(ObjectState::CARRIED)
            && next.state == Some(ObjectState::CARRIED)
            && next.decisive_report(facts).is_none()
            && !self.has_other_carrier_than(next, facts.reputations)
    }

    fn has_other_carrier_than(&self, next: &Self, reputations: &Reputations) -> bool {
        let Some(carrier) = self.carrier(reputations) else { return false };
        let Some(next_carrier) = next.carrier(reputations) else { return false };
        if carrier == next_carrier {
            return false;
        }
        let mut needed_margin = MARGIN_FOR_TWO_CARRIERS;
        if next.first_seen - self.last_seen < BRIEF_GAP {
            needed_margin *= BRIEF_GAP_MARGIN_FACTOR;
        }
        let margin = self.margin(carrier, next_carrier, reputations);
        let next_margin = next.margin(next_carrier, carrier, reputations);
        margin.min(next_margin) >= needed_margin
    }

    /// Joins the next piece of the same run to this one.
    fn append(&mut self, next: Self) {
        let unseen = next.first_seen - self.last_seen.max(self.first_seen);
        if self.last_named_at().is_none() {
            self.unseen_before_naming = self.unseen_before_naming + unseen;
        }
        if next.last_named_at().is_some() {
            self.unseen_after_naming = Span::default();
        } else {
            self.unseen_after_naming = self.unseen_after_naming + unseen;
        }
        self.last_seen = next.last_seen;
        self.last_position = next.last_position;
        self.observations.extend(next.observations);
    }
}
