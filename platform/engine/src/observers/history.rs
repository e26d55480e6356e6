//! Records what really happened: the events, the scores and the chat. Also hashes every scene into the run's digest.

use std::collections::BTreeMap;

use greenroom_world::{AgentId, Event, Name, Remark, Scene, Scores, Side, Time};
use serde::{Deserialize, Serialize};

use crate::metrics::Owner;
use crate::records::{Observer, Records};
use crate::society::Society;

/// A line of `scores.jsonl`: the scoreboard at the start, and at each change.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct ScoreLine {
    /// When the scores became these.
    pub time: Time,
    /// Each side's score.
    #[serde(flatten)]
    pub scores: Scores,
}

/// A line of `chat.jsonl`.
#[derive(Serialize)]
struct ChatLine<'a> {
    time: Time,
    #[serde(flatten)]
    remark: &'a Remark,
}

/// The observer that writes `events.jsonl`, `scores.jsonl` and `chat.jsonl`, and the metrics of score and deaths.
#[derive(Default)]
pub struct History {
    /// How many there have been of each kind of event that is not scored.
    minor_events: BTreeMap<Name, u32>,
    /// The scores as last written.
    scores: Option<Scores>,
    /// The deaths on each side, green included.
    deaths: BTreeMap<Side, u32>,
    /// How often each body had been stuck when that was last logged.
    times_stuck: BTreeMap<AgentId, u32>,
    /// A scene as the digest takes it. Reused between ticks, to avoid an allocation.
    scene_bytes: Vec<u8>,
}

impl History {
    /// The observer for one run of `society`.
    pub fn new(society: &Society) -> Self {
        let rulebook = &society.setting.stage.rulebook;
        let minor = rulebook.events.iter().filter(|event| !event.key);
        let sides = Scores::of_sides(&rulebook.sides).sides().iter().chain(&[Side::Green]);
        Self {
            minor_events: minor.map(|event| (event.name, 0)).collect(),
            deaths: sides.map(|&side| (side, 0)).collect(),
            ..Self::default()
        }
    }

    fn log_stuck_bodies(&mut self, scene: &Scene) {
        for body in scene.bodies.iter().filter(|body| body.times_stuck > 0) {
            let before = self.times_stuck.insert(body.id, body.times_stuck);
            if before != Some(body.times_stuck) {
                let [x, y, _] = body.position.to_array();
                tracing::info!("at tick {}, {} is stuck at {x:.1}, {y:.1}", scene.time.tick(), body.id);
            }
        }
    }

    fn digest_scene(&mut self, scene: &Scene, records: &mut Records) {
        let bytes = &mut self.scene_bytes;
        bytes.clear();
        for &side in scene.scores.sides() {
            bytes.extend(scene.scores.of(side).to_le_bytes());
        }
        for body in &scene.bodies {
            let [x, y, z] = body.position.to_array();
            let numbers = [x, y, z, body.facing.x, body.facing.y, body.health];
            bytes.extend(numbers.map(f32::to_le_bytes).as_flattened());
        }
        for object in &scene.objects {
            bytes.extend(object.position.to_array().map(f32::to_le_bytes).as_flattened());
            bytes.extend(object.state.as_str().as_bytes());
        }
        records.digest("scenes", bytes);
    }
}

impl Observer for History {
    fn event(&mut self, event: &Event, records: &mut Records) {
        records.write("events", event);
        self.minor_events.entry(event.kind).and_modify(|count| *count += 1);
        if event.kind == Event::KILL
            && let Some((_, deaths)) =
                self.deaths.iter_mut().find(|(side, _)| event.data["side"] == side.name().as_str())
        {
            *deaths += 1;
        }
    }

    fn scene(&mut self, scene: &Scene, records: &mut Records) {
        if self.scores != Some(scene.scores) {
            self.scores = Some(scene.scores);
            records.write("scores", &ScoreLine { time: scene.time, scores: scene.scores });
        }
        for remark in &scene.chat {
            records.write("chat", &ChatLine { time: scene.time, remark });
        }
        self.log_stuck_bodies(scene);
        self.digest_scene(scene, records);
    }

    fn measure(&self, scene: &Scene, records: &mut Records) {
        for (kind, &count) in &self.minor_events {
            records.set_for(Owner::Kind, "events", kind.as_str(), f64::from(count));
        }
        for &side in scene.scores.sides() {
            records.set(&format!("score.{side}"), scene.scores.of(side) as f64);
        }
        for (side, &deaths) in &self.deaths {
            records.set(&format!("deaths.{side}"), f64::from(deaths));
        }
        for body in scene.bodies.iter().filter(|body| body.side != Side::Green) {
            records.set(&format!("points.{}", body.id), body.points as f64);
        }
        records.set("bodies.stuck", scene.bodies.iter().map(|body| f64::from(body.times_stuck)).sum::<f64>());
    }
}
