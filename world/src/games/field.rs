//! The world as a game's rules see and change it.

use glam::Vec3;

use crate::bodies::Body;
use crate::{AgentId, Deed, Event, Name, Object, Rng, Scene, Side, Time};

/// What rules may read and change in a tick.
pub struct Field<'a> {
    scene: &'a mut Scene,
    events: &'a mut Vec<Event>,
    referee: &'a mut Rng,
}

impl<'a> Field<'a> {
    pub(crate) fn new(scene: &'a mut Scene, events: &'a mut Vec<Event>, referee: &'a mut Rng) -> Self {
        Self { scene, events, referee }
    }

    /// Now.
    pub fn time(&self) -> Time {
        self.scene.time
    }

    /// The game's random stream.
    pub fn rng(&mut self) -> &mut Rng {
        self.referee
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
        let place = self.scene.place_of(agent).ok()?;
        Some(&mut self.scene.bodies[place]).filter(|body| body.is_alive())
    }

    /// The living bodies that play. Green is left out, since it can take nothing.
    pub fn players(&self) -> impl Iterator<Item = &Body> {
        self.scene.living().map(|(_, body)| body).filter(|body| body.side != Side::Green)
    }

    /// The nearest player within `reach` of `place` that `wanted` accepts. A tie is drawn by lot.
    pub fn nearest_player(
        &mut self,
        place: Vec3,
        reach: f32,
        wanted: impl Fn(&Body) -> bool,
    ) -> Option<(AgentId, Side)> {
        let within = |body: &&Body| body.position.distance_squared(place) <= reach * reach && wanted(body);
        let mut near: Vec<(f32, AgentId, Side)> = self
            .players()
            .filter(within)
            .map(|body| (body.position.distance(place), body.id, body.side))
            .collect();
        let least = near.iter().map(|player| player.0).min_by(f32::total_cmp)?;
        near.retain(|player| player.0 == least);
        self.referee.pick(&near).map(|&(_, agent, side)| (agent, side))
    }

    /// The body of the agent with this name, while it is alive: the target of a deed, for one.
    pub fn body_named(&mut self, name: Name) -> Option<&mut Body> {
        self.body(name.into())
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

    /// Records that something happened now.
    pub fn happened(
        &mut self,
        kind: Name,
        subject: Name,
        player: Option<AgentId>,
        place: Vec3,
    ) -> &mut Event {
        let event = Event { place: Some(place), ..Event::new(self.scene.time, kind, subject, player) };
        let newest = self.events.len();
        self.events.push(event);
        &mut self.events[newest]
    }
}
