//! One tick of the world: deeds, chat, pick-ups, shots, motion, the game's rules, respawns.

use std::sync::Arc;

use glam::Vec3;

use crate::action::{Action, Deed};
use crate::bodies::{Body, BodyPlan};
use crate::chat::Remark;
use crate::event::Event;
use crate::field::{Field, Inner, Rules, wounds};
use crate::mechanics::{motion, pick_ups, shooting};
use crate::name::AgentId;
use crate::neighbours::Grid;
use crate::object::{Object, ObjectState};
use crate::rng::Rng;
use crate::scene::Scene;
use crate::side::{Leader, Side};
use crate::stage::Stage;
use crate::time::Span;

/// What came of a tick.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The world afterwards.
    pub scene: Arc<Scene>,
    /// What happened.
    pub events: Vec<Event>,
    /// Why the rules could not go on, if they could not.
    pub failure: Option<String>,
}

/// The world, as plain synchronous code.
pub struct World {
    pub(crate) field: Field,
    /// The game's and then each mutator's, with what has happened after its turn.
    rules: Vec<(Box<dyn Rules>, Vec<Event>)>,
    /// The last two scenes. Nobody holds the older by now, so its memory serves again.
    published: [Arc<Scene>; 2],
}

impl World {
    /// A world with its objects at home and no bodies.
    pub fn new(stage: Arc<Stage>, rules: Vec<Box<dyn Rules>>, seed: u64) -> Self {
        let scattered =
            stage.rulebook.fixtures.iter().flat_map(|fixture| fixture.by_chance(stage.space.as_ref(), seed));
        let objects = stage.objects.iter().copied().chain(scattered).collect();
        let scene = Scene {
            objects,
            items: stage.items.clone(),
            physics: stage.physics,
            seed,
            extent: stage.space.extent(),
            ..Scene::default()
        };
        let rules = rules.into_iter().map(|rules| (rules, Vec::new())).collect();
        Self {
            field: Field::new(stage, scene, Rng::stream(seed, "referee", "")),
            rules,
            published: Default::default(),
        }
    }

    /// The world as it is now.
    pub fn scene(&self) -> &Scene {
        &self.field.scene
    }

    /// Gives an agent a body at one of its side's spawn points, unless it has one.
    pub fn join(&mut self, agent: AgentId, side: Side, plan: BodyPlan) {
        self.join_all(&[(agent, side, plan)]);
    }

    /// The same for several, who are all counted before any is placed.
    pub fn join_all(&mut self, joining: &[(AgentId, Side, BodyPlan)]) {
        joining.iter().for_each(|(_, side, _)| self.field.headcount[*side as usize] += 1);
        for &(agent, side, plan) in joining {
            let Field { scene, inner, headcount, .. } = &mut self.field;
            let Err(place) = scene.place_of(agent) else {
                headcount[side as usize] -= 1;
                continue;
            };
            scene.bodies.insert(place, Body::new(agent, side, plan));
            inner.insert(place, Inner::new(Rng::stream_from(scene.time, scene.seed, "body", agent.as_str())));
            self.field.spawn(place);
        }
    }

    /// Takes an agent's body out of the world.
    pub fn leave(&mut self, agent: AgentId) {
        let Field { scene, inner, headcount, .. } = &mut self.field;
        if let Ok(place) = scene.place_of(agent) {
            headcount[scene.bodies.remove(place).side as usize] -= 1;
            inner.remove(place);
            scene.grid = None;
        }
    }

    /// A copy of the scene, ready for every body to perceive.
    pub fn publish(&mut self) -> Arc<Scene> {
        let scene = &mut self.field.scene;
        scene.index();
        let sound_grid = Grid::of(scene.sounds.iter().map(|sound| sound.position), scene.extent);
        let mut bodies = Arc::get_mut(&mut self.published[0])
            .map(|old| std::mem::take(&mut old.bodies))
            .unwrap_or_default();
        let own = std::mem::take(&mut scene.bodies);
        bodies.clone_from(&own);
        self.published[0] = Arc::new(Scene { bodies, sound_grid, ..scene.clone() });
        scene.bodies = own;
        self.published.swap(0, 1);
        self.published[1].clone()
    }

    pub(crate) fn failure(&mut self) -> Option<String> {
        self.field.failure.take()
    }

    /// Resolves one tick. Shots, deeds and pick-ups are judged against the scene that the agents saw, and
    /// all bodies then move at once, so that nobody goes first.
    pub fn advance(&mut self, attempts: &[(AgentId, Action)]) -> Vec<Event> {
        let idle = Action::default();
        let actions = self.line_up(attempts, &idle);
        self.begin_tick(&actions);

        let field = &mut self.field;
        field.scene.index();
        pick_ups::hand_out(field);
        motion::turn(&mut field.scene, &actions);
        shooting::resolve(field, &actions);
        motion::travel(field, &actions);
        field.scene.grid = None;
        self.carry_objects();
        self.apply_rules();
        self.carry_objects();
        self.revive();
        self.keep_score();
        std::mem::take(&mut self.field.events)
    }

    /// A mutator's kill comes after the game's turn, so the game hears of it in the next tick.
    fn apply_rules(&mut self) {
        let mut turns_ended_at = Vec::new();
        for (rules, missed) in &mut self.rules {
            self.field.turn_of(rules.as_mut(), std::mem::take(missed));
            turns_ended_at.push(self.field.events.len());
        }
        for ((_, missed), end) in self.rules.iter_mut().zip(turns_ended_at) {
            missed.extend_from_slice(&self.field.events[end..]);
        }
    }

    /// One action for each body, in the scene's order.
    fn line_up<'a>(&self, attempts: &'a [(AgentId, Action)], idle: &'a Action) -> Vec<&'a Action> {
        let scene = self.scene();
        let (mut actions, mut next) = (vec![idle; scene.bodies.len()], 0);
        for (agent, action) in attempts.iter().filter(|(_, action)| action.is_finite()) {
            let Ok(place) = scene.place_from(*agent, next) else { continue };
            (actions[place], next) = (if scene.bodies[place].is_alive() { action } else { idle }, place + 1);
        }
        actions
    }

    fn begin_tick(&mut self, actions: &[&Action]) {
        let scene = &mut self.field.scene;
        scene.time = scene.time + Span::TICK;
        scene.sounds.clear();
        scene.chat.clear();
        self.field.askers = scene
            .bodies
            .iter()
            .zip(actions)
            .filter(|(_, action)| action.ask)
            .map(|(body, _)| body.id)
            .collect();
        for (place, action) in actions.iter().enumerate() {
            let deed = action.deed.filter(|deed| self.can_do(place, deed));
            let Scene { bodies, chat, .. } = &mut self.field.scene;
            let body = &mut bodies[place];
            body.begin_tick();
            body.deed = deed;
            chat.extend(action.say.as_ref().map(|line| Remark {
                speaker: body.id,
                side: body.side,
                channel: line.channel,
                text: line.as_heard(),
                place: Some(body.position),
            }));
        }
    }

    fn can_do(&self, place: usize, deed: &Deed) -> bool {
        let Field { scene, stage, .. } = &self.field;
        let doer = &scene.bodies[place];
        let object = (scene.objects.iter())
            .find(|object| object.id == deed.target && object.state != ObjectState::STOWED)
            .map(|object| object.position);
        let body = || scene.body(deed.target.into()).filter(|body| body.is_alive()).map(|body| body.position);
        let (Some(verb), Some(target)) = (stage.rulebook.verb(deed.verb), object.or_else(body)) else {
            return false;
        };
        doer.side != Side::Green
            && stage.space.offset(doer.position, target).length() <= verb.reach
            && stage.space.is_clear(doer.eye(), target + Body::EYE)
    }

    /// What is dropped in the air comes down at once, so that it is never out of reach.
    fn carry_objects(&mut self) {
        let Field { scene, stage, .. } = &mut self.field;
        for place in 0..scene.objects.len() {
            let Object { carrier, state, position, .. } = scene.objects[place];
            if let Some(carrier) = carrier.and_then(|agent| scene.body(agent)) {
                scene.objects[place].position = carrier.position;
            } else if state == ObjectState::DROPPED {
                scene.objects[place].position = stage.space.travel(position, Vec3::ZERO);
            }
        }
    }

    /// Heals the living, and brings back those who have waited long enough, however they died.
    fn revive(&mut self) {
        for place in 0..self.field.inner.len() {
            let Field { scene: Scene { bodies, physics, time, .. }, inner, stage, .. } = &mut self.field;
            let body = &mut bodies[place];
            if body.is_alive() {
                wounds::recover(body, &inner[place], *time, physics);
            } else if *time >= *body.died_at.get_or_insert(*time) + physics.respawn
                && (body.side == Side::Green || !stage.rulebook.in_rounds)
            {
                self.field.spawn(place);
            }
        }
    }

    fn keep_score(&mut self) {
        let Field { scene, stage, .. } = &mut self.field;
        let mut most = scene.scores.red.max(scene.scores.blue);
        if stage.rulebook.free_for_all {
            let players = scene.bodies.iter().filter(|body| body.side != Side::Green);
            most = players.clone().map(|body| body.points).max().unwrap_or(0);
            let mut ahead = players.filter(|body| body.points == most);
            let alone = ahead.next().filter(|_| ahead.next().is_none());
            scene.scores.best = alone.map(|body| Leader { player: body.id, points: most });
        }
        scene.is_over |= stage.rulebook.score_limit.is_some_and(|limit| most >= limit);
    }

    #[cfg(test)]
    pub(crate) fn body_mut(&mut self, agent: &str) -> &mut Body {
        let scene = &mut self.field.scene;
        scene.grid = None;
        let place = scene.place_of(AgentId::new(agent)).unwrap();
        &mut scene.bodies[place]
    }
}
