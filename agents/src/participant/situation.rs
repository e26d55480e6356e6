//! A read-only view of all that a living participant knows in one tick.
//!
//! The modules `choice`, `appeal` and `duty` add the methods that decide what to do about it.

use glam::Vec3;
use greenroom_world::spaces::Space;
use greenroom_world::{Name, OwnBody, Percept, Sighting, Stage, Time};

use super::beliefs::{Ally, Beliefs};
use super::playbook::{Errand, Playbook, Target};
use crate::Membership;
use crate::messages::Muster;
use crate::runtime::Context;

pub(super) struct Situation<'a> {
    pub(super) now: Time,
    pub(super) body: OwnBody,
    pub(super) percept: &'a Percept,
    pub(super) stage: &'a Stage,
    pub(super) space: &'a dyn Space,
    pub(super) playbook: &'a Playbook,
    pub(super) beliefs: &'a Beliefs,
    /// The participant's role in its team, and the message that formed the team, if it is in one.
    pub(super) duty: Option<(Name, &'a Muster)>,
}

impl<'a> Situation<'a> {
    pub(super) fn new<'run: 'a>(
        cx: &Context<'run>,
        body: OwnBody,
        playbook: &'a Playbook,
        beliefs: &'a Beliefs,
        membership: &'a Membership,
    ) -> Self {
        Self {
            now: cx.time(),
            body,
            percept: cx.percept(),
            stage: cx.setting().stage.as_ref(),
            space: cx.space(),
            playbook,
            beliefs,
            duty: membership.duty(cx.time()),
        }
    }

    /// The enemies in sight, nearest first.
    pub(super) fn enemies(&self) -> impl Iterator<Item = &'a Sighting> + Clone {
        let rulebook = &self.stage.rulebook;
        let side = self.body.side;
        self.percept.sightings.iter().filter(move |other| rulebook.are_foes(side, other.side))
    }

    pub(super) fn sees_enemy(&self) -> bool {
        self.enemies().next().is_some()
    }

    /// Whether the body carries any object.
    pub(super) fn is_carrying(&self) -> bool {
        self.percept.objects.iter().any(|object| object.carrier == Some(self.body.id))
    }

    /// Whether the body carries the object that an errand needs.
    pub(super) fn carries_for(&self, errand: &Errand) -> bool {
        let load = errand.objective.goal.load().and_then(|load| self.beliefs.whereabouts(load));
        load.is_some_and(|object| object.carrier == Some(self.body.id))
    }

    /// Where a target is believed to be. If it is missing, that is its home, or where a team for it is wanted.
    pub(super) fn believed_position(&self, target: Target) -> Vec3 {
        match self.beliefs.whereabouts(target.id) {
            Some(object) => object.position,
            None if target.is_home_known => target.home,
            None => self.team_place(target).unwrap_or(target.home),
        }
    }

    /// The length of the route between the body and a position.
    pub(super) fn distance_to(&self, position: Vec3) -> f32 {
        self.space.distance(position, self.body.position)
    }

    /// The allies who are heading for a target at `position`, and are nearer to it than this participant.
    /// Allies who are farther off do not count, so that two players never both give way.
    pub(super) fn allies_ahead(&self, target: Target, position: Vec3) -> impl Iterator<Item = Ally> {
        let own_distance = self.distance_to(position);
        self.beliefs.allies(self.now).filter(move |ally| {
            ally.target == Some(target.id) && self.space.distance(position, ally.position) < own_distance
        })
    }
}
