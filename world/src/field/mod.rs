//! The world as a game's rules see and change it.

pub(crate) mod wounds;

use std::sync::Arc;

use glam::Vec3;

pub(crate) use wounds::Wound;

use crate::action::Deed;
use crate::advice::Annotation;
use crate::bodies::{Body, BodyPlan, Gait, Physics};
use crate::event::Event;
use crate::name::{AgentId, Name};
use crate::object::Object;
use crate::phase::Phase;
use crate::rng::Rng;
use crate::scene::Scene;
use crate::side::Side;
use crate::sound::Sound;
use crate::stage::Stage;
use crate::time::{Span, Time};

/// The part of a game that runs.
pub trait Rules: 'static {
    /// Runs once a tick, after bodies have shot and moved.
    fn tick(&mut self, field: &mut Field);
}

/// What the world keeps of a body beyond the scene.
#[derive(Debug)]
pub(crate) struct Inner {
    pub(crate) rng: Rng,
    pub(crate) reloaded_at: Time,
    pub(crate) last_hit_at: Time,
    /// How fast it rises while in the air, in metres a second.
    pub(crate) rise: f32,
    /// Where and when it last made headway or stood still by choice.
    pub(crate) last_free: (Vec3, Time),
}

impl Inner {
    pub(crate) fn new(rng: Rng) -> Self {
        let start = Time::START;
        Self { rng, reloaded_at: start, last_hit_at: start, rise: 0.0, last_free: (Vec3::ZERO, start) }
    }
}

/// What rules may read and change in a tick.
pub struct Field {
    pub(crate) stage: Arc<Stage>,
    pub(crate) scene: Scene,
    /// What does not show of each body, in the order of the scene's.
    pub(crate) inner: Vec<Inner>,
    /// How many bodies each side has.
    pub(crate) headcount: [usize; 3],
    pub(crate) events: Vec<Event>,
    /// The last tick's events that the rules in play have not seen, and how many of this tick's came before their turn.
    missed: Vec<Event>,
    events_before: usize,
    /// Settles ties, so that names never do.
    pub(crate) referee: Rng,
    pub(crate) failure: Option<String>,
    /// Who asks for annotations in this tick, and the changes to them that are still to be made.
    pub(crate) askers: Vec<AgentId>,
    pub(crate) edits: Vec<(Name, Option<Annotation>)>,
}

impl Field {
    pub(crate) fn new(stage: Arc<Stage>, scene: Scene, referee: Rng) -> Self {
        Self {
            stage,
            scene,
            inner: Vec::new(),
            headcount: [0; 3],
            events: Vec::new(),
            missed: Vec::new(),
            events_before: 0,
            referee,
            failure: None,
            askers: Vec::new(),
            edits: Vec::new(),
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
    pub(crate) fn turn_of(&mut self, rules: &mut dyn Rules, missed: Vec<Event>) {
        (self.missed, self.events_before) = (missed, self.events.len());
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

    /// Every object, in the order of the rulebook's fixtures.
    pub fn objects(&mut self) -> &mut [Object] {
        &mut self.scene.objects
    }

    /// The object with this id.
    pub fn object(&mut self, id: Name) -> Option<&mut Object> {
        self.scene.objects.iter_mut().find(|object| object.id == id)
    }

    /// An agent's body, while it is alive.
    pub fn body(&mut self, agent: AgentId) -> Option<&mut Body> {
        self.any_body(agent).filter(|body| body.is_alive())
    }

    /// An agent's body, alive or not. To bring one back, use [`respawn`](Self::respawn).
    pub fn any_body(&mut self, agent: AgentId) -> Option<&mut Body> {
        let place = self.scene.place_of(agent).ok()?;
        Some(&mut self.scene.bodies[place])
    }

    /// The living bodies that play. Green is left out, since it can take nothing.
    pub fn players(&self) -> impl Iterator<Item = &Body> {
        self.scene.living().map(|(_, body)| body).filter(|body| body.side != Side::Green)
    }

    /// The players within `reach` of `place` with no wall in between, each with its distance.
    pub fn players_near(&self, place: Vec3, reach: f32) -> impl Iterator<Item = (&Body, f32)> {
        let space = self.stage.space.as_ref();
        (self.scene.near(space, place, reach).into_iter())
            .filter(move |(_, offset)| space.is_clear(place + Body::EYE, place + *offset + Body::EYE))
            .map(|(place, offset)| (&self.scene.bodies[place], offset.length()))
            .filter(|(body, _)| body.side != Side::Green)
    }

    /// The nearest player within `reach` of `place` that `wanted` accepts. A tie is drawn by lot.
    pub fn nearest_player(
        &mut self,
        place: Vec3,
        reach: f32,
        wanted: impl Fn(&Body) -> bool,
    ) -> Option<(AgentId, Side)> {
        let wanted = self.players_near(place, reach).filter(|(body, _)| wanted(body));
        let mut near: Vec<_> = wanted.map(|(body, distance)| (distance, body.id, body.side)).collect();
        let least = near.iter().map(|player| player.0).min_by(f32::total_cmp)?;
        near.retain(|player| player.0 == least);
        self.referee.pick(&near).map(|&(_, agent, side)| (agent, side))
    }

    /// The verbs used in this tick on targets within reach, in an order drawn by lot.
    pub fn deeds(&mut self) -> Vec<(AgentId, Deed)> {
        let mut deeds: Vec<_> = self.players().filter_map(|body| Some((body.id, body.deed?))).collect();
        for last in (1..deeds.len()).rev() {
            deeds.swap(last, self.referee.below(last + 1));
        }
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
        self.edits.push((id, annotation));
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
        let victim = self.scene.place_of(agent).ok().filter(|&place| self.scene.bodies[place].is_alive());
        let wound = victim.map(|victim| Wound { victim, by, cause, damage, from: Vec3::Z });
        wounds::inflict(self, wound.into_iter().collect());
    }

    /// Gives a living body what an item of this kind would. False if there is no such body or kind.
    pub fn give(&mut self, agent: AgentId, kind: Name) -> bool {
        let stage = self.stage.clone();
        self.body(agent).and_then(|body| body.receive(kind, &stage.rulebook.weapons)).is_some()
    }

    /// Starts a body afresh at one of its spawn points, whether it is alive or not.
    pub fn respawn(&mut self, agent: AgentId) {
        if let Ok(place) = self.scene.place_of(agent) {
            self.spawn(place);
        }
    }

    pub(crate) fn spawn(&mut self, place: usize) {
        let (body, rng, stage) = (&mut self.scene.bodies[place], &mut self.inner[place].rng, &self.stage);
        let Body { id, side, skill, pace, insight, points, times_stuck, .. } = *body;
        *body = Body { points, times_stuck, ..Body::new(id, side, BodyPlan { skill, pace, insight }) };
        (body.position, body.gait) = (stage.spawn_point(side, self.headcount, rng), Gait::Stand);
        body.facing = Vec3::X.rotate_z(rng.between(0.0, std::f32::consts::TAU));
        if stage.rulebook.armed && side != Side::Green {
            body.weapon = stage.rulebook.weapons.first().map(|first| first.name);
            body.weapon.and_then(|first| body.receive(first, &stage.rulebook.weapons));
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
            ..Event::new(self.scene.time, kind, subject, player)
        };
        let newest = self.events.len();
        self.events.push(event);
        &mut self.events[newest]
    }
}
