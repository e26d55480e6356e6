//! What really happened: events, scores, and the digest of every scene.

use greenroom_world::{Event, Scene, Scores, Side, Time};
use serde::{Deserialize, Serialize};

use super::{Observer, Records};

/// A line of `scores.jsonl`: the scoreboard at the start, and at each change.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct ScoreLine {
    pub(crate) time: Time,
    #[serde(flatten)]
    pub(crate) scores: Scores,
}

#[derive(Default)]
pub(crate) struct History {
    scores: Option<Scores>,
    deaths: [u32; 3],
    bytes: Vec<u8>,
}

const SIDES: [Side; 3] = [Side::Red, Side::Blue, Side::Green];

impl Observer for History {
    fn event(&mut self, event: &Event, records: &mut Records) {
        records.write("events", event);
        if event.kind == Event::KILL
            && let Some(side) = SIDES.iter().position(|side| event.data["side"] == side.name().as_str())
        {
            self.deaths[side] += 1;
        }
    }

    fn scene(&mut self, scene: &Scene, records: &mut Records) {
        if self.scores.replace(scene.scores) != Some(scene.scores) {
            records.write("scores", &ScoreLine { time: scene.time, scores: scene.scores });
        }
        self.bytes.clear();
        self.bytes.extend([scene.scores.red, scene.scores.blue].map(i64::to_le_bytes).as_flattened());
        for body in &scene.bodies {
            let [x, y, z] = body.position.to_array();
            self.bytes.extend(
                [x, y, z, body.facing.x, body.facing.y, body.health].map(f32::to_le_bytes).as_flattened(),
            );
        }
        for object in &scene.objects {
            self.bytes.extend(object.position.to_array().map(f32::to_le_bytes).as_flattened());
            self.bytes.extend(object.state.as_str().as_bytes());
        }
        records.digest("scenes", &self.bytes);
    }

    fn finish(&mut self, scene: &Scene, records: &mut Records) {
        for side in Side::PLAYING {
            records.set(&format!("score.{side}"), scene.scores.of(side) as f64);
        }
        for (side, deaths) in SIDES.into_iter().zip(self.deaths) {
            records.set(&format!("deaths.{side}"), f64::from(deaths));
        }
        for body in scene.bodies.iter().filter(|body| body.side != Side::Green) {
            records.set(&format!("points.{}", body.id), body.points as f64);
        }
        records.set("bodies.stuck", scene.bodies.iter().map(|body| f64::from(body.times_stuck)).sum::<f64>());
    }
}
