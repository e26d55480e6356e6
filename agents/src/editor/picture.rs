//! What an editor believes about where objects and players are, from its reporters' notes and reports.
//! Strategies deploy reporters by it. The latest word always wins, and nothing here is verified.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::{AgentId, Name, ObjectState, Percept, Span, Stage, Time};

use super::verification::state_after;
use crate::messages::{Claim, Notes, Spell};
use crate::subjects::subjects;

/// A sighting of players is forgotten after this long, since they will have moved on.
const PLAYERS_KEPT_FOR: Span = Span::seconds(6);

/// The latest that an editor has heard of the action.
#[derive(Debug, Default)]
pub struct Picture {
    objects: Vec<Belief>,
    players_by_reporter: BTreeMap<AgentId, PlayersSeen>,
    /// When the game's current phase began.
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
    /// Its position.
    pub position: Vec3,
    /// When it was in that state and position.
    pub time: Time,
}

/// Where one reporter last saw players.
#[derive(Debug)]
struct PlayersSeen {
    positions: Vec<Vec3>,
    heard_at: Time,
}

impl Picture {
    pub(super) fn new(stage: &Stage) -> Self {
        Self { objects: starting_beliefs(stage, Time::START), ..Self::default() }
    }

    /// What players carry, and the other places worth watching.
    pub fn objects(&self) -> &[Belief] {
        &self.objects
    }

    /// Where players were seen in the last few seconds. One that several reporters saw is here for each.
    pub fn players(&self) -> impl Iterator<Item = Vec3> {
        self.players_by_reporter.values().flat_map(|seen| seen.positions.iter().copied())
    }

    /// Forgets what is out of date.
    pub(super) fn refresh(&mut self, percept: &Percept, stage: &Stage) {
        self.players_by_reporter.retain(|_, seen| percept.time - seen.heard_at <= PLAYERS_KEPT_FOR);
        let Some(phase) = percept.phase else { return };
        if self.phase_since == Some(phase.since) {
            return;
        }
        // A new phase may have moved anything, so objects not seen since are taken to be as they started.
        self.phase_since = Some(phase.since);
        for (belief, starting_belief) in self.objects.iter_mut().zip(starting_beliefs(stage, phase.since)) {
            if belief.time < phase.since {
                *belief = starting_belief;
            }
        }
    }

    pub(super) fn add_notes(&mut self, notes: &Notes, reporter: AgentId, now: Time) {
        if !notes.players.is_empty() {
            let seen = PlayersSeen { positions: notes.players.clone(), heard_at: now };
            self.players_by_reporter.insert(reporter, seen);
        }
        for spell in &notes.spells {
            self.add_spell(spell, now);
        }
    }

    fn add_spell(&mut self, spell: &Spell, now: Time) {
        let time = spell.through.min(now);
        let is_outdated = |belief: &Belief| belief.object == spell.object && belief.time <= time;
        let Some(belief) = self.objects.iter_mut().find(|belief| is_outdated(belief)) else { return };
        if let Some(seen) = spell.whereabouts {
            belief.state = seen.state;
            belief.position = seen.position;
            belief.time = time;
        } else if belief.state == ObjectState::HOME && belief.time < time {
            // Its home was seen empty, so somebody has carried it off. Its last known position still stands.
            belief.state = ObjectState::CARRIED;
        }
    }

    pub(super) fn add_report(&mut self, claim: &Claim, now: Time, stage: &Stage) {
        let Some(kind) = stage.rulebook.event(claim.kind) else { return };
        let Some(state) = state_after(claim, kind) else { return };
        let time = claim.noticed(now);
        for belief in &mut self.objects {
            let Some(object) = stage.object(belief.object) else { continue };
            if object.subject() != claim.subject || belief.time > time {
                continue;
            }
            belief.state = state;
            belief.time = time;
            if state == ObjectState::HOME {
                belief.position = object.home;
            } else if let Some(place) = claim.place {
                belief.position = place;
            }
        }
    }
}

/// The belief that at `time` each object is at its home, in the state in which it starts a run.
fn starting_beliefs(stage: &Stage, time: Time) -> Vec<Belief> {
    let objects = subjects(stage).into_iter().map(|subject| subject.object);
    objects
        .map(|object| Belief { object: object.id, state: object.state, position: object.home, time })
        .collect()
}
