//! What an editor believes about where things are, from its reporters' notes and reports.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::{AgentId, Name, ObjectState, Percept, Span, Stage, Time};

use super::verification::state_after;
use crate::messages::{Claim, Notes};
use crate::subjects::subjects;

/// Players have moved on by then.
const PLAYERS_STAY_FOR: Span = Span::seconds(6);

/// The latest that an editor has heard of the action.
#[derive(Debug, Default)]
pub struct Picture {
    objects: Vec<Belief>,
    players: BTreeMap<AgentId, (Vec<Vec3>, Time)>,
    phase_since: Option<Time>,
}

/// The latest that an editor has heard of an object.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Belief {
    /// The object's id.
    pub object: Name,
    /// Its state.
    pub state: Name,
    /// Its place.
    pub position: Vec3,
    /// When that was so.
    pub time: Time,
}

impl Picture {
    pub(super) fn new(stage: &Stage) -> Self {
        let objects = subjects(stage).into_iter().map(|subject| subject.object);
        let belief = |object: greenroom_world::Object| Belief {
            object: object.id,
            state: object.state,
            position: object.home,
            time: Time::START,
        };
        Self { objects: objects.map(belief).collect(), ..Self::default() }
    }

    /// What players carry, and the other places worth watching.
    pub fn objects(&self) -> &[Belief] {
        &self.objects
    }

    /// Where players were seen in the last few seconds. One that several reporters saw is here for each.
    pub fn players(&self) -> impl Iterator<Item = Vec3> {
        self.players.values().flat_map(|(places, _)| places.iter().copied())
    }

    /// Forgets what is out of date. A new phase may have moved anything.
    pub(super) fn refresh(&mut self, percept: &Percept, stage: &Stage) {
        self.players.retain(|_, (_, time)| percept.time - *time <= PLAYERS_STAY_FOR);
        if let Some(phase) = percept.phase.filter(|phase| self.phase_since != Some(phase.since)) {
            self.phase_since = Some(phase.since);
            for (belief, first) in self.objects.iter_mut().zip(Self::new(stage).objects) {
                *belief =
                    if belief.time < phase.since { Belief { time: phase.since, ..first } } else { *belief };
            }
        }
    }

    pub(super) fn take_notes(&mut self, notes: &Notes, reporter: AgentId, now: Time) {
        if !notes.players.is_empty() {
            self.players.insert(reporter, (notes.players.clone(), now));
        }
        for spell in &notes.spells {
            let (time, mut beliefs) = (spell.through.min(now), self.objects.iter_mut());
            let Some(belief) = beliefs.find(|belief| belief.object == spell.object && belief.time <= time)
            else {
                continue;
            };
            match spell.whereabouts {
                Some(seen) => {
                    *belief = Belief { state: seen.state, position: seen.position, time, ..*belief }
                }
                None if belief.state == ObjectState::HOME && belief.time < time => {
                    belief.state = ObjectState::CARRIED
                }
                None => {}
            }
        }
    }

    pub(super) fn take_report(&mut self, claim: &Claim, now: Time, stage: &Stage) {
        let Some(state) = stage.rulebook.event(claim.kind).and_then(|kind| state_after(claim, kind)) else {
            return;
        };
        let time = claim.noticed(now);
        for belief in self.objects.iter_mut().filter(|belief| belief.time <= time) {
            if let Some(object) =
                stage.object(belief.object).filter(|object| object.subject() == claim.subject)
            {
                let place = if state == ObjectState::HOME { Some(object.home) } else { claim.place };
                *belief = Belief { state, position: place.unwrap_or(belief.position), time, ..*belief };
            }
        }
    }
}
