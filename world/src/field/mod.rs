//! The world as a game's rules see and change it.

mod credentials;
pub(crate) mod wounds;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use credentials::Credentials;
use glam::Vec3;
use serde_json::Value;
pub(crate) use wounds::Wound;

use crate::action::Deed;
use crate::advice::Annotation;
use crate::bodies::{Body, BodyPlan, Physics};
use crate::event::Event;
use crate::name::{AgentId, Name};
use crate::object::Object;
use crate::phase::Phase;
use crate::rng::Rng;
use crate::scene::Scene;
use crate::side::Side;
use crate::sound::Sound;
use crate::spawning::Headcount;
use crate::stage::Stage;
use crate::time::{Span, Time};

/// The part of a game that runs.
pub trait Rules: 'static {
    /// Runs once a tick, after bodies have shot and moved.
    fn tick(&mut self, field: &mut Field);
}

/// What the world keeps of a body beyond the scene.
#[derive(Debug)]
pub(crate) struct BodyState {
    /// The body's own random stream, for its spawn points and its aim.
    pub(crate) rng: Rng,
    /// When it can next fire.
    pub(crate) reloaded_at: Time,
    pub(crate) last_hit_at: Time,
    /// How fast it rises while in the air, in metres a second.
    pub(crate) vertical_speed: f32,
    /// Where the body was when it last made headway or stood still by choice.
    pub(crate) last_free_position: Vec3,
    /// When that was.
    pub(crate) last_free_at: Time,
}

impl BodyState {
    pub(crate) fn new(rng: Rng) -> Self {
        Self {
            rng,
            reloaded_at: Time::START,
            last_hit_at: Time::START,
            vertical_speed: 0.0,
            last_free_position: Vec3::ZERO,
            last_free_at: Time::START,
        }
    }
}

/// What rules may read and change in a tick.
pub struct Field {
    pub(crate) stage: Arc<Stage>,
    pub(crate) scene: Scene,
    /// What does not show of each body, in the order of the scene's.
    pub(crate) body_states: Vec<BodyState>,
    /// Each body's group and offers. Agents that are alike share one copy.
    pub(crate) credentials: BTreeMap<AgentId, Arc<Credentials>>,
    pub(crate) headcount: Headcount,
    /// The events of this tick so far.
    pub(crate) events: Vec<Event>,
    /// The last tick's events that the running rules have not seen.
    missed: Vec<Event>,
    /// How many of this tick's events came before the turn of the running rules.
    events_before: usize,
    /// The game's random stream. It also settles ties, so that names never do.
    referee: Rng,
    /// Why the rules cannot go on, if they cannot.
    pub(crate) failure: Option<String>,
    /// Who asks for annotations in this tick.
    pub(crate) askers: Vec<AgentId>,
    /// The changes to annotations that are still to be made. `None` removes one.
    pub(crate) annotation_edits: Vec<(Name, Option<Annotation>)>,
}

impl Field {
    pub(crate) fn new(stage: Arc<Stage>, scene: Scene, referee: Rng) -> Self {
        Self {
            stage,
            scene,
            body_states: Vec::new(),
            credentials: BTreeMap::new(),
            headcount: Headcount::new(),
            events: Vec::new(),
            missed: Vec::new(),
            events_before: 0,
            referee,
            failure: None,
            askers: Vec::new(),
            annotation_edits: Vec::new(),
        }
    }

    /// An empty field to swap with this one, for rules that must own what they work on, as a script's do.
    #[doc(hidden)]
    pub fn stand_in(&self) -> Self {
        Self::new(self.stage.clone(), Scene::default(), self.referee.clone())
    }

    /// The map and the rules.
    pub fn stage(&self) -> &Arc<Stage> {
        &self.stage
    }

    /// The whole world, to read.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// What has happened since these rules last ran, kills included.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.missed.iter().chain(&self.events[..self.events_before])
    }

    /// Lets some rules take their turn. `missed` is what happened after their last one.
    pub(crate) fn run_rules(&mut self, rules: &mut dyn Rules, missed: Vec<Event>) {
        self.missed = missed;
        self.events_before = self.events.len();
        rules.tick(self);
    }

    /// What bodies can do. Keep it within what [`Physics::check`] allows.
    pub fn physics(&mut self) -> &mut Physics {
        &mut self.scene.physics
    }

    /// Now.
    pub fn time(&self) -> Time {
        self.scene.time
    }

    /// The game's random stream.
    pub fn rng(&mut self) -> &mut Rng {
        &mut self.referee
    }

    /// Every object, in the order of the rulebook's fixtures, and then those that were added.
    pub fn objects(&mut self) -> &mut [Object] {
        &mut self.scene.objects
    }

    /// The object with this id.
    pub fn object(&mut self, id: Name) -> Option<&mut Object> {
        self.scene.objects.iter_mut().find(|object| object.id == id)
    }

    /// Brings an object into the world, in place of any with the same id.
    pub fn add_object(&mut self, object: Object) {
        match self.object(object.id) {
            Some(existing) => *existing = object,
            None => self.scene.objects.push(object),
        }
    }

    /// Takes an object out of the world for good.
    pub fn remove_object(&mut self, id: Name) {
        self.scene.objects.retain(|object| object.id != id);
        self.scene.object_data.remove(&id);
    }

    /// Gives an object data that whoever sees it can read. Null takes its data away.
    pub fn set_object_data(&mut self, id: Name, data: Value) {
        if data.is_null() {
            self.scene.object_data.remove(&id);
        } else {
            self.scene.object_data.insert(id, Arc::new(data));
        }
    }

    /// An agent's body, while it is alive.
    pub fn body(&mut self, agent: AgentId) -> Option<&mut Body> {
        self.any_body(agent).filter(|body| body.is_alive())
    }

    /// An agent's body, alive or not. To bring one back, use [`respawn`](Self::respawn).
    pub fn any_body(&mut self, agent: AgentId) -> Option<&mut Body> {
        let index = self.scene.index_of(agent).ok()?;
        Some(&mut self.scene.bodies[index])
    }

    /// The group of an agent that has a body, and what it offers.
    pub fn credentials(&self, agent: AgentId) -> Option<&Credentials> {
        self.credentials.get(&agent).map(Arc::as_ref)
    }

    /// The living bodies that play. Green is left out, since it can take nothing.
    pub fn players(&self) -> impl Iterator<Item = &Body> {
        self.scene.living().map(|(_, body)| body).filter(|body| body.side != Side::Green)
    }

    /// The players within `reach` of `place` with no wall in between, each with its distance.
    pub fn players_near(&self, place: Vec3, reach: f32) -> impl Iterator<Item = (&Body, f32)> {
        let space = self.stage.space.as_ref();
        self.scene
            .living_within(space, place, reach)
            .into_iter()
            .filter(move |(_, offset)| space.is_clear(place + Body::EYE, place + *offset + Body::EYE))
            .map(|(index, offset)| (&self.scene.bodies[index], offset.length()))
            .filter(|(body, _)| body.side != Side::Green)
    }

    /// The nearest player within `reach` of `place` that `wanted` accepts. A tie is drawn by lot.
    pub fn nearest_player(
        &mut self,
        place: Vec3,
        reach: f32,
        wanted: impl Fn(&Body) -> bool,
    ) -> Option<(AgentId, Side)> {
        let mut candidates: Vec<(f32, (AgentId, Side))> = self
            .players_near(place, reach)
            .filter(|(body, _)| wanted(body))
            .map(|(body, distance)| (distance, (body.id, body.side)))
            .collect();
        let least = candidates.iter().map(|&(distance, _)| distance).min_by(f32::total_cmp)?;
        candidates.retain(|&(distance, _)| distance == least);
        self.referee.pick(&candidates).map(|&(_, player)| player)
    }

    /// The verbs used in this tick on targets within reach, in an order drawn by lot. A verb that takes a crew is
    /// listed, for each of its users, only if enough of one side use it on the same target.
    pub fn deeds(&mut self) -> Vec<(AgentId, Deed)> {
        let attempts: Vec<_> =
            self.players().filter_map(|body| Some((body.id, body.side, body.deed?))).collect();
        let mut crews = BTreeMap::new();
        for &(_, side, deed) in &attempts {
            *crews.entry((side, deed.verb, deed.target)).or_insert(0) += 1;
        }
        let mut deeds = Vec::new();
        for (agent, side, deed) in attempts {
            let needed = self.stage.rulebook.verb(deed.verb).map_or(1, |verb| verb.crew);
            if crews[&(side, deed.verb, deed.target)] >= needed {
                deeds.push((agent, deed));
            }
        }
        self.referee.shuffle(&mut deeds);
        deeds
    }

    /// Adds to a side's score.
    pub fn score(&mut self, side: Side, amount: i64) {
        self.scene.scores.add(side, amount);
    }

    /// Starts a part of the game, which every agent reads on the scoreboard.
    pub fn begin_phase(&mut self, name: Name, lasts: Option<Span>) {
        let since = self.time();
        self.scene.phase = Some(Phase { name, since, ends: lasts.map(|span| since + span) });
    }

    /// Adds an annotation, or replaces the one of that name, or with `None` removes it.
    pub fn annotate(&mut self, id: Name, annotation: Option<Annotation>) {
        self.annotation_edits.push((id, annotation));
    }

    /// Ends the game after this tick.
    pub fn end(&mut self) {
        self.scene.is_over = true;
    }

    /// Says that the rules cannot go on. The run ends as a failure.
    pub fn fail(&mut self, cause: impl std::fmt::Display) {
        self.failure.get_or_insert_with(|| cause.to_string());
    }

    /// Makes a noise, which carries as far as a shot.
    pub fn sound(&mut self, kind: Name, place: Vec3) {
        self.scene.sounds.push(Sound::new(kind, place));
    }

    /// Takes health from a living body, whatever its armour. A death is a `kill` with this `cause`.
    pub fn hurt(&mut self, agent: AgentId, damage: f32, cause: Name, by: Option<AgentId>) {
        let by = by.and_then(|agent| self.scene.body(agent)).map(|body| (body.id, body.side));
        if let Ok(victim) = self.scene.index_of(agent)
            && self.scene.bodies[victim].is_alive()
        {
            wounds::inflict(self, vec![Wound { victim, by, cause, damage, from: Vec3::Z }]);
        }
    }

    /// Gives a living body what an item of this kind would. False if there is no such body or kind.
    pub fn give(&mut self, agent: AgentId, kind: Name) -> bool {
        let stage = self.stage.clone();
        self.body(agent).and_then(|body| body.receive(kind, &stage.rulebook.weapons)).is_some()
    }

    /// Starts a body afresh at one of its spawn points, whether it is alive or not.
    pub fn respawn(&mut self, agent: AgentId) {
        if let Ok(index) = self.scene.index_of(agent) {
            self.spawn(index);
        }
    }

    /// Resets the body at `index`, but for its class and its running totals, and puts it at a spawn point.
    pub(crate) fn spawn(&mut self, index: usize) {
        let body = &mut self.scene.bodies[index];
        let rng = &mut self.body_states[index].rng;
        let rulebook = &self.stage.rulebook;
        let Body { skill, pace, quality, insight, class, toughness, work_rate, points, times_stuck, .. } =
            *body;
        let fresh = Body::new(body.id, body.side, BodyPlan { skill, pace, quality, insight });
        *body = Body { class, toughness, work_rate, points, times_stuck, ..fresh };
        let side = body.side;
        body.position = self.stage.spawns.draw(side, &self.headcount, self.stage.space.as_ref(), rng);
        body.facing = Vec3::X.rotate_z(rng.between(0.0, std::f32::consts::TAU));
        if rulebook.armed
            && side != Side::Green
            && let Some(first) = rulebook.weapons.first()
        {
            body.weapon = Some(first.name);
            body.receive(first.name, &rulebook.weapons);
        }
        self.scene.grid = None;
    }

    /// Records that something happened now.
    pub fn happened(
        &mut self,
        kind: Name,
        subject: Name,
        player: Option<AgentId>,
        place: Vec3,
    ) -> &mut Event {
        let event = Event {
            place: place.is_finite().then_some(place),
            lasts: self.stage.rulebook.event(kind).is_some_and(|kind| kind.key && kind.is_lasting()),
            ..Event::new(self.scene.time, kind, subject, player)
        };
        let newest = self.events.len();
        self.events.push(event);
        &mut self.events[newest]
    }
}
