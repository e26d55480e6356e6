//! The global state: the whole scene as a feature vector, for a critic that is trained centrally. No agent sees it.

use std::collections::BTreeMap;
use std::fmt::Display;

use glam::{Vec2, Vec3};
use greenroom_agents::runtime::Setting;
use greenroom_engine::society::Society;
use greenroom_world::{AgentId, Name, Object, ObjectState, Scene, Scores, Side, Stage};

use super::features::{FeatureVector, HALF_AT_METRES, HALF_AT_SCORE, squash};

/// What the state has features for. The layout is the same in every episode, and what an episode lacks is 0.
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

    /// The name of each feature.
    pub(super) fn features(&self, setting: &Setting) -> Vec<String> {
        let mut features = FeatureVector::with_names();
        self.write(&Scene::default(), setting, &mut features);
        features.into_names()
    }

    pub(super) fn write(&self, scene: &Scene, setting: &Setting, features: &mut FeatureVector) {
        let stage = &setting.stage;
        write_game(scene, setting, features);
        for &agent in &self.bodies {
            write_body(agent, scene, stage, features);
        }
        let objects: BTreeMap<Name, &Object> =
            scene.objects.iter().map(|object| (object.id, object)).collect();
        for id in &self.objects {
            write_object(format_args!("object.{id}"), objects.get(id).copied(), stage, features);
        }
        let items_there = scene.items.iter().filter(|item| item.is_there);
        let positions: BTreeMap<Name, Vec3> = items_there.map(|item| (item.id, item.position)).collect();
        for id in &self.items {
            write_position(format_args!("item.{id}"), "present", positions.get(id).copied(), stage, features);
        }
    }
}

fn scoring_sides(stage: &Stage) -> &'static [Side] {
    Scores::of_sides(&stage.rulebook.sides).sides()
}

fn write_game(scene: &Scene, setting: &Setting, features: &mut FeatureVector) {
    features.push_clock(scene.time, scene.phase, setting);
    for &side in scoring_sides(&setting.stage) {
        features.push("score", side, squash(scene.scores.of(side) as f32, HALF_AT_SCORE));
    }
}

fn write_body(agent: AgentId, scene: &Scene, stage: &Stage, features: &mut FeatureVector) {
    let prefix = format!("body.{agent}");
    let body = scene.body(agent);
    let living = body.filter(|body| body.is_alive());
    write_position(&prefix, "alive", living.map(|body| body.position), stage, features);
    let moving = living.map_or(Vec3::ZERO, |body| body.velocity / (stage.physics.speed * body.pace));
    features.push(&prefix, "moving-x", moving.x);
    features.push(&prefix, "moving-y", moving.y);
    features.push(&prefix, "facing-x", living.map_or(0.0, |body| body.facing.x));
    features.push(&prefix, "facing-y", living.map_or(0.0, |body| body.facing.y));
    features.push(&prefix, "health", living.map_or(0.0, |body| body.health));
    features.push(&prefix, "armour", living.map_or(0.0, |body| body.armour));
    features.push(&prefix, "firing", living.is_some_and(|body| body.is_firing));
    features.push(&prefix, "carrying", scene.objects.iter().any(|object| object.carrier == Some(agent)));
    features.push(&prefix, "points", squash(body.map_or(0, |body| body.points) as f32, HALF_AT_SCORE));
}

/// An object's position, and its state as a one-hot vector.
fn write_object(prefix: impl Display, object: Option<&Object>, stage: &Stage, features: &mut FeatureVector) {
    let object = object.filter(|object| object.state != ObjectState::STOWED);
    write_position(&prefix, "present", object.map(|object| object.position), stage, features);
    let mut usual_states = vec![ObjectState::HOME, ObjectState::CARRIED, ObjectState::DROPPED];
    usual_states.extend(scoring_sides(stage).iter().map(|side| side.name()));
    let state = object.map(|object| object.state);
    for &usual in &usual_states {
        features.push(&prefix, format_args!("is-{usual}"), state == Some(usual));
    }
    features.push(&prefix, "is-other", state.is_some_and(|state| !usual_states.contains(&state)));
}

/// Whether a thing is there, under the name `presence`, and its `x` and `y` as shares of the world's size.
fn write_position(
    prefix: impl Display,
    presence: &str,
    position: Option<Vec3>,
    stage: &Stage,
    features: &mut FeatureVector,
) {
    let metres = position.unwrap_or_default().truncate();
    let shares = match stage.space.extent() {
        Some(extent) => metres / extent.size,
        None => Vec2::new(squash(metres.x, HALF_AT_METRES), squash(metres.y, HALF_AT_METRES)),
    };
    features.push(&prefix, presence, position.is_some());
    features.push(&prefix, "x", shares.x);
    features.push(&prefix, "y", shares.y);
}
