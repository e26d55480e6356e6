//! What a body senses in a tick. It holds states, never events.

use glam::Vec3;
use serde::Serialize;

use crate::{AgentId, Deed, Name, Object, Scores, Side, Time};

/// All that an agent senses in one tick. Without a living body, that is the time and the scores.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Percept {
    /// Now.
    pub time: Time,
    /// The scoreboard.
    pub scores: Scores,
    /// The agent's own body, while it is alive.
    pub body: Option<OwnBody>,
    /// The bodies in sight, nearest first.
    pub sightings: Vec<Sighting>,
    /// The objects in sight, and any that this body carries.
    pub objects: Vec<SeenObject>,
    /// What can be heard, through walls too.
    pub sounds: Vec<Sound>,
}

impl Percept {
    /// The nearest body in sight whose identity is known.
    pub fn nearest_known(&self) -> Option<AgentId> {
        self.sightings.iter().find_map(|sighting| sighting.id)
    }

    /// The object with this id, if it is in sight.
    pub fn object(&self, id: Name) -> Option<&SeenObject> {
        self.objects.iter().find(|object| object.id == id)
    }
}

/// What an agent knows of its own body.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OwnBody {
    /// The agent's name.
    pub id: AgentId,
    /// Its side.
    pub side: Side,
    /// Where its feet are, in metres. `z` is up.
    pub position: Vec3,
    /// How it moved in the last tick, in metres a second.
    pub velocity: Vec3,
    /// The level direction that it faces, of length 1.
    pub facing: Vec3,
    /// From 1, unhurt, down to 0.
    pub health: f32,
    /// Its own points, which are not its side's score.
    pub points: i64,
    /// The direction from which it was hit in the last tick.
    pub hit_from: Option<Vec3>,
}

impl OwnBody {
    /// An unhurt body at rest, facing along `x`.
    pub fn new(id: AgentId, side: Side, position: Vec3) -> Self {
        Self {
            id,
            side,
            position,
            velocity: Vec3::ZERO,
            facing: Vec3::X,
            health: 1.0,
            points: 0,
            hit_from: None,
        }
    }
}

/// Another body in sight.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sighting {
    /// Who it is, if it is near enough to recognise or on the viewer's side.
    pub id: Option<AgentId>,
    /// Its side, which shows at any distance.
    pub side: Side,
    /// Where its feet are.
    pub position: Vec3,
    /// The shortest way to it from the viewer, which may cross the edge of a space that wraps.
    pub offset: Vec3,
    /// How it is moving, in metres a second.
    pub velocity: Vec3,
    /// How far away it is, in metres.
    pub distance: f32,
    /// Its health, if it is on the viewer's side.
    pub health: Option<f32>,
    /// The verb that it used in the last tick.
    pub deed: Option<Deed>,
}

impl Sighting {
    /// A body at rest, as seen from `viewpoint`.
    pub fn new(id: Option<AgentId>, side: Side, position: Vec3, viewpoint: Vec3) -> Self {
        let offset = position - viewpoint;
        Self {
            id,
            side,
            position,
            offset,
            velocity: Vec3::ZERO,
            distance: offset.length(),
            health: None,
            deed: None,
        }
    }
}

/// An object in sight.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SeenObject {
    /// Its own name.
    pub id: Name,
    /// What it is.
    pub kind: Name,
    /// Whose it is.
    pub side: Option<Side>,
    /// Where it is.
    pub position: Vec3,
    /// Its state.
    pub state: Name,
    /// Who holds it, if the holder is recognised.
    pub carrier: Option<AgentId>,
}

impl SeenObject {
    /// What claims about this object give as their subject: its side, or else its id.
    pub fn subject(&self) -> Name {
        self.side.map_or(self.id, Side::name)
    }
}

impl From<&Object> for SeenObject {
    fn from(&Object { id, kind, side, position, state, carrier, .. }: &Object) -> Self {
        Self { id, kind, side, position, state, carrier }
    }
}

/// A noise.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sound {
    /// What it sounded like.
    pub kind: Name,
    /// Where it came from.
    pub position: Vec3,
}

impl Sound {
    /// A weapon was fired.
    pub const SHOT: Name = Name::fixed("shot");
}
