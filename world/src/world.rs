//! One tick of the world: shots, deeds, motion, the game's rules, respawns.

use std::sync::Arc;

use glam::Vec3;

use crate::bodies::{Body, BodyPlan, Inner, Physics, motion, weapons};
use crate::games::{Field, Rulebook, Rules};
use crate::spaces::{Mark, Space};
use crate::{Action, AgentId, Deed, Event, Object, Problem, Rng, Scene, Side, Span};

/// Spawn points are this far from a base, by route, where a map names none.
const SPAWN_METRES: std::ops::Range<f32> = 3.0..12.0;

/// What stays the same through a run, and what every agent may know: the map and the rules.
pub struct Stage {
    /// Where bodies are.
    pub space: Arc<dyn Space>,
    /// What bodies can do.
    pub physics: Physics,
    /// The game, as data.
    pub rulebook: Rulebook,
    /// The objects that stand on the map's marks, as they start. Scattered ones must be found.
    pub objects: Vec<Object>,
    red_spawns: Vec<Vec3>,
    blue_spawns: Vec<Vec3>,
}

impl Stage {
    /// Lays a game out in a space, or says what the space lacks.
    pub fn new(space: Arc<dyn Space>, physics: Physics, rulebook: Rulebook) -> Result<Self, Problem> {
        let mut objects = Vec::new();
        for fixture in &rulebook.fixtures {
            objects.extend(fixture.on_marks(space.marks(), &rulebook.title)?);
        }
        let [red_spawns, blue_spawns] = Side::PLAYING.map(|side| spawn_points(space.as_ref(), side));
        Ok(Self { space, physics, rulebook, objects, red_spawns, blue_spawns })
    }

    /// The object with this id, as it starts.
    pub fn object(&self, id: crate::Name) -> Option<&Object> {
        self.objects.iter().find(|object| object.id == id)
    }

    /// Green appears near either base, as the reporters of Fielding et al. do.
    fn spawn_point(&self, side: Side, rng: &mut Rng) -> Vec3 {
        let red = side == Side::Red || side == Side::Green && rng.chance(0.5);
        let points = if red { &self.red_spawns } else { &self.blue_spawns };
        rng.pick(points).copied().unwrap_or_else(|| self.space.anywhere(rng))
    }
}

fn spawn_points(space: &dyn Space, side: Side) -> Vec<Vec3> {
    let marked = |kind| space.marks().iter().filter(move |mark| mark.kind == kind && mark.side == Some(side));
    let mut points: Vec<Vec3> = marked(Mark::SPAWN).map(|mark| mark.position).collect();
    if let (true, Some(base)) = (points.is_empty(), marked(Mark::BASE).next()) {
        let near = |point: &&Vec3| SPAWN_METRES.contains(&space.distance(base.position, **point));
        points.extend(space.points().iter().filter(near));
        if points.is_empty() {
            points.push(base.position);
        }
    }
    points
}

/// What came of a tick.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The world afterwards.
    pub scene: Arc<Scene>,
    /// What happened.
    pub events: Vec<Event>,
}

/// The world, as plain synchronous code.
pub struct World {
    stage: Arc<Stage>,
    rules: Box<dyn Rules>,
    seed: u64,
    scene: Scene,
    /// What does not show of each body, in the order of the scene's.
    inner: Vec<Inner>,
    /// Settles ties, so that names never do.
    referee: Rng,
}

impl World {
    /// A world with its objects at home and no bodies.
    pub fn new(stage: Arc<Stage>, rules: Box<dyn Rules>, seed: u64) -> Self {
        let scattered =
            stage.rulebook.fixtures.iter().flat_map(|fixture| fixture.by_chance(stage.space.as_ref(), seed));
        let scene =
            Scene { objects: stage.objects.iter().copied().chain(scattered).collect(), ..Scene::default() };
        Self { stage, rules, seed, scene, inner: Vec::new(), referee: Rng::stream(seed, "referee", "") }
    }

    /// The world as it is now.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Gives an agent a body at one of its side's spawn points, unless it has one.
    pub fn join(&mut self, agent: AgentId, side: Side, plan: BodyPlan) {
        if let Err(place) = self.scene.place_of(agent) {
            self.scene.bodies.insert(place, Body::new(agent, side));
            let rng = Rng::stream_from(self.scene.time, self.seed, "body", agent.as_str());
            self.inner.insert(place, Inner::new(plan, rng));
            self.spawn(place);
        }
    }

    /// Takes an agent's body out of the world.
    pub fn leave(&mut self, agent: AgentId) {
        if let Ok(place) = self.scene.place_of(agent) {
            self.scene.bodies.remove(place);
            self.inner.remove(place);
        }
    }

    pub(crate) fn publish(&self, events: Vec<Event>) -> Outcome {
        Outcome { scene: Arc::new(self.scene.clone()), events }
    }

    /// Resolves one tick. Shots and deeds are judged against the scene that the agents saw, and all
    /// bodies then move at once, so that nobody goes first.
    pub fn advance(&mut self, attempts: &[(AgentId, Action)]) -> Vec<Event> {
        let actions = self.line_up(attempts);
        let mut events = Vec::new();
        self.scene.time = self.scene.time + Span::TICK;

        self.admit_deeds(&actions);
        motion::turn(&mut self.scene, &actions);
        weapons::resolve(
            &mut self.scene,
            &mut self.inner,
            &actions,
            &self.stage,
            &mut self.referee,
            &mut events,
        );
        motion::travel(&mut self.scene, &mut self.inner, &actions, &self.stage);
        self.carry_objects();
        self.rules.tick(&mut Field::new(&mut self.scene, &mut events, &mut self.referee));
        self.carry_objects();
        self.revive();
        events
    }

    /// One action for each body, in the scene's order.
    fn line_up(&self, attempts: &[(AgentId, Action)]) -> Vec<Action> {
        let mut actions = vec![Action::default(); self.scene.bodies.len()];
        for (agent, action) in attempts.iter().filter(|(_, action)| action.is_finite()) {
            if let Ok(place) = self.scene.place_of(*agent)
                && self.scene.bodies[place].is_alive()
            {
                actions[place] = *action;
            }
        }
        actions
    }

    fn admit_deeds(&mut self, actions: &[Action]) {
        for (place, action) in actions.iter().enumerate() {
            self.scene.bodies[place].deed = action.deed.filter(|deed| self.can_do(place, deed));
        }
    }

    fn can_do(&self, place: usize, deed: &Deed) -> bool {
        let doer = &self.scene.bodies[place];
        let object =
            self.scene.objects.iter().find(|object| object.id == deed.target).map(|object| object.position);
        let body = || {
            self.scene.living().find(|(_, body)| body.id.name() == deed.target).map(|(_, body)| body.position)
        };
        let (Some(verb), Some(target)) = (self.stage.rulebook.verb(deed.verb), object.or_else(body)) else {
            return false;
        };
        doer.side != Side::Green
            && self.stage.space.offset(doer.position, target).length() <= verb.reach
            && self.stage.space.is_clear(doer.eye(), target + Body::EYE)
    }

    fn carry_objects(&mut self) {
        for place in 0..self.scene.objects.len() {
            if let Some(carrier) = self.scene.objects[place].carrier.and_then(|agent| self.scene.body(agent))
            {
                self.scene.objects[place].position = carrier.position;
            }
        }
    }

    /// Heals the living, and brings back those who have waited long enough, however they died.
    fn revive(&mut self) {
        let now = self.scene.time;
        for place in 0..self.inner.len() {
            let (body, inner) = (&mut self.scene.bodies[place], &mut self.inner[place]);
            if body.is_alive() {
                weapons::recover(body, inner, now, &self.stage.physics);
            } else if now >= *inner.respawn_at.get_or_insert(now + self.stage.physics.respawn) {
                self.spawn(place);
            }
        }
    }

    fn spawn(&mut self, place: usize) {
        let (body, inner) = (&mut self.scene.bodies[place], &mut self.inner[place]);
        body.position = self.stage.spawn_point(body.side, &mut inner.rng);
        body.facing = Vec3::X.rotate_z(inner.rng.between(0.0, std::f32::consts::TAU));
        (body.health, body.velocity, body.hit_from) = (1.0, Vec3::ZERO, None);
        inner.respawn_at = None;
    }

    #[cfg(test)]
    pub(crate) fn body_mut(&mut self, agent: &str) -> &mut Body {
        let place = self.scene.place_of(AgentId::new(agent)).unwrap();
        &mut self.scene.bodies[place]
    }
}
