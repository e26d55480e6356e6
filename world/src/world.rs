//! One tick of the world: deeds, chat, pick-ups, shots, motion, the game's rules, respawns.

use std::sync::Arc;

use glam::Vec3;

use crate::action::{Action, Deed};
use crate::bodies::{Body, BodyPlan};
use crate::chat::Remark;
use crate::event::Event;
use crate::field::{BodyState, Credentials, Field, Rules, wounds};
use crate::mechanics::{motion, pick_ups, shooting};
use crate::name::{AgentId, Name};
use crate::neighbours::Grid;
use crate::object::{Object, ObjectState};
use crate::rng::Rng;
use crate::scene::Scene;
use crate::scores::{Leader, Scores};
use crate::side::Side;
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
    /// The game's rules, and then each mutator's.
    rule_sets: Vec<RuleSet>,
    /// The last two published scenes, the older first. Nobody holds that one by now, so its memory is reused.
    published: [Arc<Scene>; 2],
}

/// The rules of a game or of a mutator.
struct RuleSet {
    rules: Box<dyn Rules>,
    /// The events that came after their last turn, which they are told of in their next.
    missed: Vec<Event>,
}

impl World {
    /// A world with its objects at home and no bodies.
    pub fn new(stage: Arc<Stage>, rules: Vec<Box<dyn Rules>>, seed: u64) -> Self {
        let scattered =
            stage.rulebook.fixtures.iter().flat_map(|fixture| fixture.scatter(stage.space.as_ref(), seed));
        let objects = stage.objects.iter().copied().chain(scattered).collect();
        let scene = Scene {
            objects,
            scores: Scores::of_sides(&stage.rulebook.sides),
            items: stage.items.clone(),
            physics: stage.physics,
            seed,
            extent: stage.space.extent(),
            ..Scene::default()
        };
        let rule_sets = rules.into_iter().map(|rules| RuleSet { rules, missed: Vec::new() }).collect();
        Self {
            field: Field::new(stage, scene, Rng::stream(seed, "referee", "")),
            rule_sets,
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

    /// The same for several. All are counted before any is placed, because a large side appears over a wider area.
    pub fn join_all(&mut self, joining: &[(AgentId, Side, BodyPlan)]) {
        for &(_, side, _) in joining {
            *self.field.headcount.entry(side).or_default() += 1;
        }
        for &(agent, side, plan) in joining {
            let Field { scene, body_states, headcount, .. } = &mut self.field;
            let Err(index) = scene.index_of(agent) else {
                headcount.entry(side).and_modify(|count| *count -= 1);
                continue;
            };
            scene.bodies.insert(index, Body::new(agent, side, plan));
            body_states.insert(
                index,
                BodyState::new(Rng::stream_from(scene.time, scene.seed, "body", agent.as_str())),
            );
            self.field.spawn(index);
        }
    }

    /// Tells the rules the groups of agents that join, and what they offer.
    pub fn introduce(&mut self, credentials: Vec<(AgentId, Arc<Credentials>)>) {
        self.field.credentials.extend(credentials);
    }

    /// Takes an agent's body out of the world.
    pub fn leave(&mut self, agent: AgentId) {
        self.field.credentials.remove(&agent);
        let Field { scene, body_states, headcount, .. } = &mut self.field;
        if let Ok(index) = scene.index_of(agent) {
            let body = scene.bodies.remove(index);
            headcount.entry(body.side).and_modify(|count| *count -= 1);
            body_states.remove(index);
            scene.grid = None;
        }
    }

    /// A copy of the scene, ready for every body to perceive.
    pub fn publish(&mut self) -> Arc<Scene> {
        let scene = &mut self.field.scene;
        scene.build_grid();
        let sound_grid = Grid::of(scene.sounds.iter().map(|sound| sound.position), scene.extent);
        let object_grid = Grid::of(scene.objects.iter().map(|object| object.position), scene.extent);
        let carried = scene.objects.iter().copied().filter(|object| object.carrier.is_some());
        let carried = object_grid.is_some().then(|| carried.collect());
        let mut bodies = match Arc::get_mut(&mut self.published[0]) {
            Some(oldest) => std::mem::take(&mut oldest.bodies),
            None => Vec::new(),
        };
        // The bodies are copied into that old buffer, and kept out of the scene while the rest is cloned.
        let current_bodies = std::mem::take(&mut scene.bodies);
        bodies.clone_from(&current_bodies);
        self.published[0] = Arc::new(Scene { bodies, sound_grid, object_grid, carried, ..scene.clone() });
        scene.bodies = current_bodies;
        self.published.swap(0, 1);
        self.published[1].clone()
    }

    pub(crate) fn take_failure(&mut self) -> Option<String> {
        self.field.failure.take()
    }

    /// Resolves one tick. Shots, deeds and pick-ups are judged against the scene that the agents saw, and
    /// all bodies then move at once, so that nobody goes first.
    pub fn advance(&mut self, attempts: &[(AgentId, Action)]) -> Vec<Event> {
        let idle = Action::default();
        let actions = self.action_for_each_body(attempts, &idle);
        self.begin_tick(&actions);

        let field = &mut self.field;
        field.scene.build_grid();
        pick_ups::hand_out(field);
        motion::turn(&mut field.scene, &actions);
        shooting::resolve(field, &actions);
        motion::travel(field, &actions);
        field.scene.grid = None;
        self.carry_objects();
        self.apply_rules();
        self.carry_objects();
        self.heal_and_respawn();
        self.keep_score();
        std::mem::take(&mut self.field.events)
    }

    /// Runs each set of rules.
    ///
    /// A mutator's kill comes after the game's turn, so the game hears of it in the next tick.
    fn apply_rules(&mut self) {
        let mut turns_ended_at = Vec::new();
        for RuleSet { rules, missed } in &mut self.rule_sets {
            self.field.run_rules(rules.as_mut(), std::mem::take(missed));
            turns_ended_at.push(self.field.events.len());
        }
        for (rule_set, end) in self.rule_sets.iter_mut().zip(turns_ended_at) {
            rule_set.missed.extend_from_slice(&self.field.events[end..]);
        }
    }

    /// One action for each body, in the scene's order.
    fn action_for_each_body<'a>(
        &self,
        attempts: &'a [(AgentId, Action)],
        idle: &'a Action,
    ) -> Vec<&'a Action> {
        let scene = self.scene();
        let mut actions = vec![idle; scene.bodies.len()];
        // Attempts usually come in the order of the bodies.
        let mut hint = 0;
        for (agent, action) in attempts.iter().filter(|(_, action)| action.is_finite()) {
            let Ok(index) = scene.index_with_hint(*agent, hint) else { continue };
            actions[index] = if scene.bodies[index].is_alive() { action } else { idle };
            hint = index + 1;
        }
        actions
    }

    /// Advances the clock, forgets the last tick, and records each body's deed, chat and request for annotations.
    fn begin_tick(&mut self, actions: &[&Action]) {
        let scene = &mut self.field.scene;
        scene.time = scene.time + Span::TICK;
        scene.sounds.clear();
        scene.chat.clear();
        self.field.askers.clear();
        for (index, action) in actions.iter().enumerate() {
            let deed = action.deed.filter(|deed| self.can_do(index, deed));
            let Scene { bodies, chat, .. } = &mut self.field.scene;
            let body = &mut bodies[index];
            body.begin_tick();
            body.deed = deed;
            if action.ask {
                self.field.askers.push(body.id);
            }
            if let Some(line) = &action.say {
                chat.push(Remark {
                    speaker: body.id,
                    side: body.side,
                    channel: line.channel,
                    text: line.as_heard(),
                    place: Some(body.position),
                });
            }
        }
    }

    /// Whether the game has the deed's verb, the doer is capable of it, and its target is within reach with no wall in between.
    fn can_do(&self, index: usize, deed: &Deed) -> bool {
        let Field { scene, stage, .. } = &self.field;
        let doer = &scene.bodies[index];
        let Some(verb) = stage.rulebook.verb(deed.verb) else { return false };
        let Some(target) = self.position_of_target(deed.target) else { return false };
        let is_capable = |concept| self.field.credentials(doer.id).is_some_and(|own| own.can(concept));
        doer.side != Side::Green
            && verb.needs.is_none_or(is_capable)
            && stage.space.offset(doer.position, target).length() <= verb.reach
            && stage.space.is_clear(doer.eye(), target + Body::EYE)
    }

    /// The position of the object in play, or else of the living body, that has this name.
    fn position_of_target(&self, target: Name) -> Option<Vec3> {
        let scene = self.scene();
        let is_target = |object: &&Object| object.id == target && object.state != ObjectState::STOWED;
        if let Some(object) = scene.objects.iter().find(is_target) {
            return Some(object.position);
        }
        scene.body(target.into()).filter(|body| body.is_alive()).map(|body| body.position)
    }

    /// Keeps carried objects with their carriers.
    ///
    /// What is dropped in the air comes down at once, so that it is never out of reach.
    fn carry_objects(&mut self) {
        let Field { scene, stage, .. } = &mut self.field;
        for index in 0..scene.objects.len() {
            let Object { carrier, state, position, .. } = scene.objects[index];
            if let Some(carrier) = carrier.and_then(|agent| scene.body(agent)) {
                scene.objects[index].position = carrier.position;
            } else if state == ObjectState::DROPPED {
                // Travelling no distance puts the object on the ground under it.
                scene.objects[index].position = stage.space.travel(position, Vec3::ZERO);
            }
        }
    }

    /// Heals the living, and brings back those who have waited long enough, however they died.
    fn heal_and_respawn(&mut self) {
        for index in 0..self.field.body_states.len() {
            let Field { scene: Scene { bodies, physics, time, .. }, body_states, stage, .. } =
                &mut self.field;
            let body = &mut bodies[index];
            if body.is_alive() {
                wounds::recover(body, &body_states[index], *time, physics);
                continue;
            }
            let died_at = *body.died_at.get_or_insert(*time);
            let waits_for_next_round = stage.rulebook.in_rounds && body.side != Side::Green;
            if *time >= died_at + physics.respawn && !waits_for_next_round {
                self.field.spawn(index);
            }
        }
    }

    /// Names the leader of a free-for-all, and ends the game at its score limit.
    fn keep_score(&mut self) {
        let Field { scene, stage, .. } = &mut self.field;
        let mut top_score = scene.scores.top();
        if stage.rulebook.free_for_all {
            let players = scene.bodies.iter().filter(|body| body.side != Side::Green);
            top_score = players.clone().map(|body| body.points).max().unwrap_or(0);
            let mut leaders = players.filter(|body| body.points == top_score);
            scene.scores.best = match (leaders.next(), leaders.next()) {
                (Some(sole), None) => Some(Leader { player: sole.id, points: top_score }),
                _ => None,
            };
        }
        scene.is_over |= stage.rulebook.score_limit.is_some_and(|limit| top_score >= limit);
    }

    #[cfg(test)]
    pub(crate) fn add_rules(&mut self, rules: Box<dyn Rules>) {
        self.rule_sets.push(RuleSet { rules, missed: Vec::new() });
    }

    #[cfg(test)]
    pub(crate) fn body_mut(&mut self, agent: &str) -> &mut Body {
        let scene = &mut self.field.scene;
        scene.grid = None;
        let index = scene.index_of(AgentId::new(agent)).unwrap();
        &mut scene.bodies[index]
    }
}
