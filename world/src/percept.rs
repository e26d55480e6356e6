//! What a body senses in a tick. It never holds the game's events, which an agent must infer.

use std::sync::Arc;

use glam::Vec3;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::action::Deed;
use crate::advice::Reading;
use crate::bodies::{Body, BodyPlan, Gait, Hurt, Item, Physics, Skill, Strike, Warning};
use crate::chat::Remark;
use crate::name::{AgentId, Name};
use crate::object::Object;
use crate::phase::Phase;
use crate::scores::Scores;
use crate::side::Side;
use crate::sound::Sound;
use crate::time::Time;

/// All that an agent senses in one tick. Without a living body, that is the time and the scoreboard, and in the
/// tick after its death, `hurt`.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Percept {
    /// Now.
    pub time: Time,
    /// The scoreboard.
    pub scores: Scores,
    /// The part of the game that is being played, which the scoreboard shows.
    pub phase: Option<Phase>,
    /// Whether shots hurt the shooter's own side.
    pub friendly_fire: bool,
    /// Whether the game has been decided before its time is up.
    pub is_over: bool,
    /// The agent's own body, while it is alive.
    pub body: Option<OwnBody>,
    /// The harm that it came to in the last tick, even if that killed it.
    pub hurt: Option<Hurt>,
    /// The weapons that the body can fire.
    pub weapons: Vec<HeldWeapon>,
    /// The bodies in sight, nearest first.
    pub sightings: Vec<Sighting>,
    /// The bodies in sight that have just died.
    pub fallen: Vec<Sighting>,
    /// The places of pick-ups that are in sight.
    pub items: Vec<Item>,
    /// The objects in sight, and any that this body carries.
    pub objects: Vec<SeenObject>,
    /// The data of those of `objects` that have any. In JSON it is each one's `data`.
    pub(crate) object_data: Vec<(Name, Arc<Value>)>,
    /// What can be heard, through walls too.
    pub sounds: Vec<Sound>,
    /// What was said to it, or within earshot.
    pub chat: Vec<Remark>,
    /// What it ran into, and what is flying at it.
    pub warnings: Vec<Warning>,
    /// What the world says of where it is, once it has asked.
    pub annotations: Vec<Reading>,
}

impl Percept {
    /// Clears everything that only a living body senses. The time and the scoreboard stay.
    pub(crate) fn clear(&mut self) {
        self.body = None;
        self.hurt = None;
        self.weapons.clear();
        self.sightings.clear();
        self.fallen.clear();
        self.items.clear();
        self.objects.clear();
        self.object_data.clear();
        self.sounds.clear();
        self.chat.clear();
        self.warnings.clear();
        self.annotations.clear();
    }

    /// The nearest body in sight whose identity is known.
    pub fn nearest_known(&self) -> Option<AgentId> {
        self.sightings.iter().find_map(|sighting| sighting.id)
    }

    /// The object with this id, if it is in sight.
    pub fn object(&self, id: Name) -> Option<&SeenObject> {
        self.objects.iter().find(|object| object.id == id)
    }

    /// What the rules let be seen of an object that is in sight, besides its state.
    pub fn data_of(&self, id: Name) -> Option<&Value> {
        self.object_data.iter().find(|(own, _)| *own == id).map(|(_, data)| data.as_ref())
    }
}

/// An object with its data, as JSON has it. The two are kept apart so that an object can be `Copy`.
#[derive(Serialize)]
pub struct WithData<'a, T> {
    /// The object.
    #[serde(flatten)]
    pub object: &'a T,
    /// Its data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<&'a Value>,
}

impl Serialize for Percept {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let objects: Vec<_> =
            self.objects.iter().map(|object| WithData { object, data: self.data_of(object.id) }).collect();
        let mut fields = serializer.serialize_struct("Percept", 16)?;
        fields.serialize_field("time", &self.time)?;
        fields.serialize_field("scores", &self.scores)?;
        fields.serialize_field("phase", &self.phase)?;
        fields.serialize_field("friendly_fire", &self.friendly_fire)?;
        fields.serialize_field("is_over", &self.is_over)?;
        fields.serialize_field("body", &self.body)?;
        fields.serialize_field("hurt", &self.hurt)?;
        fields.serialize_field("weapons", &self.weapons)?;
        fields.serialize_field("sightings", &self.sightings)?;
        fields.serialize_field("fallen", &self.fallen)?;
        fields.serialize_field("items", &self.items)?;
        fields.serialize_field("objects", &objects)?;
        fields.serialize_field("sounds", &self.sounds)?;
        fields.serialize_field("chat", &self.chat)?;
        fields.serialize_field("warnings", &self.warnings)?;
        fields.serialize_field("annotations", &self.annotations)?;
        fields.end()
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
    /// How it is getting about.
    pub gait: Gait,
    /// How fast it runs, in metres a second.
    pub top_speed: f32,
    /// How well it aims.
    pub skill: Skill,
    /// From 1, unhurt, down to 0.
    pub health: f32,
    /// From 0 to 1.
    pub armour: f32,
    /// The weapon in its hand.
    pub weapon: Option<Name>,
    /// Its own points, which are not its side's score.
    pub points: i64,
    /// The direction from which it was hit in the last tick.
    pub hit_from: Option<Vec3>,
    /// Whom it hit in the last tick.
    pub struck: Option<Strike>,
    /// The kind of item that it picked up in the last tick.
    pub took: Option<Name>,
    /// The verb that it used in the last tick, on a target within reach.
    pub deed: Option<Deed>,
}

impl OwnBody {
    /// An unhurt body at rest, facing along `x`.
    pub fn new(id: AgentId, side: Side, position: Vec3) -> Self {
        Self { position, ..Self::of(&Body::new(id, side, BodyPlan::default()), &Physics::default()) }
    }

    pub(crate) fn of(body: &Body, physics: &Physics) -> Self {
        Self {
            id: body.id,
            side: body.side,
            position: body.position,
            velocity: body.velocity,
            facing: body.facing,
            gait: body.gait,
            top_speed: body.top_speed(physics),
            skill: body.skill,
            health: body.health,
            armour: body.armour,
            weapon: body.weapon,
            points: body.points,
            hit_from: body.hit_from,
            struck: body.struck,
            took: body.took,
            deed: body.deed,
        }
    }
}

/// A weapon that a body has.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeldWeapon {
    /// Its kind.
    pub name: Name,
    /// The shots that are left, or `None` if it never runs out.
    pub ammo: Option<u16>,
}

impl HeldWeapon {
    /// A weapon with so many shots, or no end of them.
    pub fn new(name: Name, ammo: Option<u16>) -> Self {
        Self { name, ammo }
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
    /// The level direction that it faces.
    pub facing: Vec3,
    /// How far away it is, in metres.
    pub distance: f32,
    /// Its health, if it is on the viewer's side.
    pub health: Option<f32>,
    /// The weapon in its hand.
    pub weapon: Option<Name>,
    /// Whether it fired in the last tick.
    pub is_firing: bool,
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
            facing: Vec3::X,
            distance: offset.length(),
            health: None,
            weapon: None,
            is_firing: false,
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
