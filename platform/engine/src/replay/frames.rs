//! Delta encoding of scenes. The first frame of a stretch is whole, and each later one has only what changed.
//!
//! This runs in every tick of a recorded run, so its buffers are reused.

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, Object, Phase, Scene, Scores, Side};
use serde::Serialize;

use super::json_list::JsonList;

/// A body is its x, y, z, facing, health and flags.
pub(super) const NUMBERS_PER_BODY: usize = 6;
pub(super) const UNITS_PER_METRE: f32 = 10.0;

// The bits of a body's flags, above the two that hold its side.
const FIRING_FLAG: i32 = 1 << 2;
const HIT_FLAG: i32 = 1 << 3;
/// The two bits of a custom side are both set, and its index among the header's `sides` is above the other flags.
const CUSTOM_SIDE: i32 = 3;
const SIDE_INDEX_SHIFT: u32 = 4;

/// A point, in whole decimetres.
type Point = [i32; 3];
/// An object's id, kind, side, state and carrier, and its position unless it is carried. It is a JSON array.
type ObjectRow = (Name, Name, Option<Side>, Name, Option<AgentId>, Option<Point>);
type Scoreboard = (Scores, Option<Phase>);

#[derive(Default)]
pub(super) struct FrameEncoder {
    /// The stretch's last frame, against which the next is compared.
    previous: Option<Snapshot>,
    /// The buffers of the frame before that, which the next one reuses.
    spare: Snapshot,
}

/// A scene, rounded as frames hold it.
#[derive(Default)]
struct Snapshot {
    body_ids: Vec<AgentId>,
    /// The `body_numbers` of one body after another.
    bodies: Vec<i32>,
    objects: Vec<ObjectRow>,
    /// Whether each item is there.
    items: Vec<bool>,
    scoreboard: Scoreboard,
}

/// A frame as it is written, but for its `bodies`. A key that is left out has not changed.
#[derive(Serialize)]
struct Frame<'a> {
    tick: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cast: Option<&'a Vec<AgentId>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    objects: Option<&'a Vec<ObjectRow>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Vec<(Name, Point)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    board: Option<&'a Scoreboard>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shots: Vec<Point>,
}

impl FrameEncoder {
    /// Adds the scene's frame to `frames`.
    pub(super) fn encode(&mut self, scene: &Scene, frames: &mut JsonList) {
        let mut current = std::mem::take(&mut self.spare);
        current.fill(scene);
        let previous = self.previous.as_ref();

        // With a new cast, `bodies` has the numbers themselves, and otherwise their differences from the last frame.
        let same_cast = previous.filter(|previous| previous.body_ids == current.body_ids);
        let earlier = same_cast.map_or(&[][..], |previous| &previous.bodies);
        let difference =
            |(index, number): (usize, &i32)| number.wrapping_sub(*earlier.get(index).unwrap_or(&0));
        let objects_changed = previous.is_none_or(|previous| previous.objects != current.objects);
        let items_changed = previous.is_none_or(|previous| previous.items != current.items);
        let scoreboard_changed = previous.is_none_or(|previous| previous.scoreboard != current.scoreboard);
        let frame = Frame {
            tick: scene.time.tick(),
            cast: same_cast.is_none().then_some(&current.body_ids),
            objects: objects_changed.then_some(&current.objects),
            items: items_changed.then(|| items_present(scene)),
            board: scoreboard_changed.then_some(&current.scoreboard),
            shots: scene.projectiles.iter().map(|shot| decimetres(shot.position)).collect(),
        };
        frames.push_with_numbers(&frame, "bodies", current.bodies.iter().enumerate().map(difference));
        self.spare = self.previous.replace(current).unwrap_or_default();
    }

    /// Makes the next frame a whole one.
    pub(super) fn restart(&mut self) {
        self.previous = None;
    }
}

impl Snapshot {
    fn fill(&mut self, scene: &Scene) {
        self.body_ids.clear();
        self.bodies.clear();
        for body in &scene.bodies {
            self.body_ids.push(body.id);
            self.bodies.extend(body_numbers(body, scene.scores.sides()));
        }
        self.objects.clear();
        self.objects.extend(scene.objects.iter().map(object_row));
        self.items.clear();
        self.items.extend(scene.items.iter().map(|item| item.is_there));
        self.scoreboard = (scene.scores, scene.phase);
    }
}

fn body_numbers(body: &Body, sides: &[Side]) -> [i32; NUMBERS_PER_BODY] {
    let [x, y, z] = decimetres(body.position);
    let facing_degrees = round(libm::atan2f(body.facing.y, body.facing.x).to_degrees());
    let health_percent = (body.health * 100.0).ceil() as i32;
    let mut flags = match body.side {
        Side::Red => 0,
        Side::Blue => 1,
        Side::Green => 2,
        custom => {
            let index = sides.iter().position(|&side| side == custom).unwrap_or(0);
            CUSTOM_SIDE | (index as i32) << SIDE_INDEX_SHIFT
        }
    };
    if body.is_firing {
        flags |= FIRING_FLAG;
    }
    if body.hit_from.is_some() {
        flags |= HIT_FLAG;
    }
    [x, y, z, facing_degrees, health_percent, flags]
}

fn object_row(object: &Object) -> ObjectRow {
    let position = object.carrier.is_none().then(|| decimetres(object.position));
    (object.id, object.kind, object.side, object.state, object.carrier, position)
}

fn items_present(scene: &Scene) -> Vec<(Name, Point)> {
    scene
        .items
        .iter()
        .filter(|item| item.is_there)
        .map(|item| (item.kind, decimetres(item.position)))
        .collect()
}

fn decimetres(point: Vec3) -> Point {
    (point * UNITS_PER_METRE).to_array().map(round)
}

/// The same as `f32::round`, which is a library call on processors without SSE4.
fn round(number: f32) -> i32 {
    (f64::from(number) + 0.5f64.copysign(number.into())) as i32
}
