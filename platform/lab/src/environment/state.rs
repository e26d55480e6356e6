//! The whole scene as a row of numbers from -1 to 1, for a critic that is trained centrally. No agent sees it.

use std::collections::BTreeMap;
use std::fmt::Display;

use glam::{Vec2, Vec3};
use greenroom_agents::runtime::Setting;
use greenroom_engine::society::Society;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, Object, ObjectState, Scene, Side, Stage};

use super::observation::{HALF_AT_METRES, HALF_AT_SCORE, Sheet, squash};

/// What the row has room for. It is the same in every episode, and what an episode lacks is 0.
pub(super) struct StateLayout {
    bodies: Vec<AgentId>,
    objects: Vec<Name>,
    items: Vec<Name>,
}

impl StateLayout {
    pub(super) fn new(society: &Society) -> Self {
        let stage = &society.setting.stage;
        let scattered = stage.rulebook.fixtures.iter().flat_map(|fixture| fixture.scattered_ids());
        Self {
            bodies: society.agents().filter(|agent| agent.has_body).map(|agent| agent.id).collect(),
            objects: stage.objects.iter().map(|object| object.id).chain(scattered).collect(),
            items: stage.items.iter().map(|item| item.id).collect(),
        }
    }

    pub(super) fn features(&self, setting: &Setting) -> Vec<String> {
        let mut sheet = Sheet::named();
        self.write(&Scene::default(), setting, &mut sheet);
        sheet.into_names()
    }

    pub fn write(&self, scene: &Scene, setting: &Setting, sheet: &mut Sheet) {
        let stage = &setting.stage;
        write_game(scene, setting, sheet);
        for &agent in &self.bodies {
            write_body(agent, scene, stage, sheet);
        }
        let objects: BTreeMap<Name, &Object> =
            scene.objects.iter().map(|object| (object.id, object)).collect();
        for id in &self.objects {
            write_object(format_args!("object.{id}"), objects.get(id).copied(), stage, sheet);
        }
        let items_there = scene.items.iter().filter(|item| item.is_there);
        let positions: BTreeMap<Name, Vec3> = items_there.map(|item| (item.id, item.position)).collect();
        for id in &self.items {
            write_position(format_args!("item.{id}"), "present", positions.get(id).copied(), stage, sheet);
        }
    }
}

fn write_game(scene: &Scene, setting: &Setting, sheet: &mut Sheet) {
    sheet.put("game", "time", (scene.time.as_seconds() / setting.duration.as_seconds()) as f32);
    let share_of_phase = scene.phase.and_then(|phase| {
        Some((scene.time - phase.since).as_seconds() / (phase.ends? - phase.since).as_seconds())
    });
    sheet.put("game", "phase-time", share_of_phase.unwrap_or(0.0) as f32);
    for side in Side::PLAYING {
        sheet.put("score", side, squash(scene.scores.of(side) as f32, HALF_AT_SCORE));
    }
}

fn write_body(agent: AgentId, scene: &Scene, stage: &Stage, sheet: &mut Sheet) {
    let whose = format!("body.{agent}");
    let body = scene.body(agent);
    let living = body.filter(|body| body.is_alive());
    let of_living = |part: fn(&Body) -> f32| living.map_or(0.0, part);
    write_position(&whose, "alive", living.map(|body| body.position), stage, sheet);
    let moving = living.map_or(Vec3::ZERO, |body| body.velocity / (stage.physics.speed * body.pace));
    sheet.put(&whose, "moving-x", moving.x);
    sheet.put(&whose, "moving-y", moving.y);
    sheet.put(&whose, "facing-x", of_living(|body| body.facing.x));
    sheet.put(&whose, "facing-y", of_living(|body| body.facing.y));
    sheet.put(&whose, "health", of_living(|body| body.health));
    sheet.put(&whose, "armour", of_living(|body| body.armour));
    sheet.put(&whose, "firing", living.is_some_and(|body| body.is_firing));
    sheet.put(&whose, "carrying", scene.objects.iter().any(|object| object.carrier == Some(agent)));
    sheet.put(&whose, "points", squash(body.map_or(0, |body| body.points) as f32, HALF_AT_SCORE));
}

fn write_object(whose: impl Display, object: Option<&Object>, stage: &Stage, sheet: &mut Sheet) {
    let object = object.filter(|object| object.state != ObjectState::STOWED);
    write_position(&whose, "present", object.map(|object| object.position), stage, sheet);
    let usual_states =
        [ObjectState::HOME, ObjectState::CARRIED, ObjectState::DROPPED, Side::Red.name(), Side::Blue.name()];
    let state = object.map(|object| object.state);
    for usual in usual_states {
        sheet.put(&whose, format_args!("is-{usual}"), state == Some(usual));
    }
    sheet.put(&whose, "is-other", state.is_some_and(|state| !usual_states.contains(&state)));
}

/// Whether a thing is there, under the name `presence`, and its `x` and `y` as shares of the world's size.
fn write_position(
    whose: impl Display,
    presence: &str,
    position: Option<Vec3>,
    stage: &Stage,
    sheet: &mut Sheet,
) {
    let metres = position.unwrap_or_default().truncate();
    let shares = match stage.space.extent() {
        Some(extent) => metres / extent.size,
        None => Vec2::new(squash(metres.x, HALF_AT_METRES), squash(metres.y, HALF_AT_METRES)),
    };
    sheet.put(&whose, presence, position.is_some());
    sheet.put(&whose, "x", shares.x);
    sheet.put(&whose, "y", shares.y);
}
