//! Tracking one of the game's objects, from sightings, from its absence, and from allies' callouts.

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, ObjectState, Percept, Scores, Span, Time};

use super::playbook::Target;
use crate::messages::{Trace, Whereabouts};

/// With no news of an object for this long, it has most likely gone home.
const STALE_AFTER: Span = Span::seconds(30);
/// A body senses what is this near whichever way it faces, so an object that it does not sense is not there.
const SURELY_SENSED_METRES: f32 = Body::AWARENESS / 2.0;

/// What a participant believes of one object.
#[derive(Debug)]
pub(super) struct TrackedObject {
    pub(super) target: Target,
    /// The latest news of the object.
    pub(super) trace: Trace,
    /// Whether the trace is first hand, and has yet to be passed on in a callout.
    pub(super) is_unreported: bool,
    /// The object as this tick's percept has it, until `observe` takes it.
    pub(super) in_sight: Option<Whereabouts>,
}

/// What one percept shows of an object.
enum Evidence {
    Nothing,
    /// The object is not where it was believed to be.
    Missing,
    Found(Whereabouts),
}

impl TrackedObject {
    pub(super) fn new(target: Target) -> Self {
        let whereabouts = target.is_home_known.then_some(at_home(target));
        Self {
            target,
            trace: Trace { object: target.id, time: Time::START, whereabouts },
            is_unreported: false,
            in_sight: None,
        }
    }

    /// The believed state, or `None` if the object is missing.
    pub(super) fn state(&self) -> Option<Name> {
        self.trace.whereabouts.map(|whereabouts| whereabouts.state)
    }

    /// Updates the belief from a percept.
    pub(super) fn observe(
        &mut self,
        percept: &Percept,
        me: AgentId,
        last_scores: &Scores,
        is_new_phase: bool,
    ) {
        if self.has_gone_home(percept, last_scores, is_new_phase) {
            self.trace.whereabouts = Some(at_home(self.target));
            self.trace.time = percept.time;
        }
        self.trace.whereabouts = match self.evidence(percept, me) {
            Evidence::Nothing => return,
            Evidence::Missing => None,
            Evidence::Found(whereabouts) => Some(whereabouts),
        };
        self.trace.time = percept.time;
        self.is_unreported = true;
    }

    /// When the clock alone may change the belief.
    pub(super) fn stale_at(&self) -> Option<Time> {
        let goes_home = self.target.is_home_known && self.target.destination.is_some();
        let is_away = self.state() != Some(ObjectState::HOME);
        (goes_home && is_away).then(|| self.trace.time + STALE_AFTER + Span::TICK)
    }

    /// Takes over an ally's newer trace. Returns true if that changes the believed state.
    pub(super) fn adopt(&mut self, trace: &Trace) -> bool {
        let old_state = self.state();
        // An empty home says nothing new to a participant who knows where the object is instead.
        let is_known_to_be_away = old_state.is_some_and(|state| state != ObjectState::HOME);
        if trace.whereabouts.is_none() && is_known_to_be_away {
            return false;
        }
        self.trace = *trace;
        self.is_unreported = false;
        self.state() != old_state
    }

    /// Whether the scoreboard, the clock or a new phase implies that the object is back at its home.
    fn has_gone_home(&self, percept: &Percept, last_scores: &Scores, is_new_phase: bool) -> bool {
        if !self.target.is_home_known {
            return false;
        }
        let Some(destination) = self.target.destination else {
            return self.target.is_portable && is_new_phase;
        };
        if self.target.is_sole_prize && percept.scores.of(destination.side) > last_scores.of(destination.side)
        {
            return true;
        }
        self.state() != Some(ObjectState::HOME) && percept.time - self.trace.time > STALE_AFTER
    }

    fn evidence(&mut self, percept: &Percept, me: AgentId) -> Evidence {
        if let Some(seen) = self.in_sight.take() {
            return Evidence::Found(seen);
        }
        let returns_home =
            self.target.is_home_known && self.target.is_portable && self.state() != Some(ObjectState::STOWED);
        if returns_home {
            self.evidence_from_absence(percept, me)
        } else if self.should_be_in_sight(percept, me) {
            Evidence::Missing
        } else {
            Evidence::Nothing
        }
    }

    /// What follows from not seeing an object that, like a flag, goes home when it is delivered or returned.
    fn evidence_from_absence(&self, percept: &Percept, me: AgentId) -> Evidence {
        let believed = self.trace.whereabouts;
        if percept.body.is_none() {
            // A carrier that dies drops what it holds.
            return match believed {
                Some(held) if held.carrier == Some(me) => {
                    Evidence::Found(Whereabouts { state: ObjectState::DROPPED, carrier: None, ..held })
                }
                _ => Evidence::Nothing,
            };
        }
        match believed {
            Some(dropped) if dropped.state == ObjectState::DROPPED => {
                if is_beside(percept, dropped.position) {
                    Evidence::Found(at_home(self.target))
                } else {
                    Evidence::Nothing
                }
            }
            // The object has been delivered, or taken from this participant's hands.
            Some(held) if held.carrier == Some(me) => Evidence::Found(at_home(self.target)),
            Some(held) if held.state == ObjectState::CARRIED => Evidence::Nothing,
            _ if self.is_home_in_view(percept) => Evidence::Missing,
            _ => Evidence::Nothing,
        }
    }

    /// Seeing another object that stands at the home also shows that the home is in view.
    fn is_home_in_view(&self, percept: &Percept) -> bool {
        let home = self.target.home;
        is_beside(percept, home) || percept.objects.iter().any(|other| other.position == home)
    }

    /// Whether the object is believed to be in this participant's hands, or right beside it.
    fn should_be_in_sight(&self, percept: &Percept, me: AgentId) -> bool {
        let Some(believed) = self.trace.whereabouts else { return false };
        believed.state != ObjectState::STOWED
            && (believed.carrier == Some(me) || is_beside(percept, believed.position))
    }
}

fn is_beside(percept: &Percept, position: Vec3) -> bool {
    percept.body.is_some_and(|body| body.position.distance(position) < SURELY_SENSED_METRES)
}

fn at_home(target: Target) -> Whereabouts {
    Whereabouts { state: target.initial_state, position: target.home, carrier: None }
}
