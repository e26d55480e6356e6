//! Senses: from the scene to one body's percept.
//!
//! This runs for every body in every tick, so it reuses its buffers. It finds the bodies around the viewer
//! once, and sight and hearing share that list.

mod hearing;
mod horizon;
mod needs;
mod neighbourhood;
mod noise;
mod screens;
mod sight;
#[cfg(test)]
mod tests;
mod view;

use std::cell::RefCell;

use glam::Vec3;

pub use self::needs::Senses;
use self::neighbourhood::Neighbourhood;
use self::view::View;
use crate::bodies::{Body, Hurt};
use crate::name::AgentId;
use crate::percept::{HeldWeapon, OwnBody, Percept};
use crate::scene::Scene;
use crate::stage::Stage;

thread_local! {
    /// Reused between ticks, to avoid allocations for each body.
    static NEIGHBOURHOOD: RefCell<Neighbourhood> = const { RefCell::new(Neighbourhood::new()) };
}

impl Scene {
    /// Fills `percept` with what the agent senses, reusing its buffers.
    pub fn perceive(&self, agent: AgentId, stage: &Stage, percept: &mut Percept) {
        self.perceive_only(Senses::ALL, agent, &mut 0, stage, percept);
    }

    /// The same for some of the senses. It is quicker for a caller that keeps `index_hint`, the index of its body,
    /// from one tick to the next.
    #[doc(hidden)]
    pub fn perceive_only(
        &self,
        mut senses: Senses,
        agent: AgentId,
        index_hint: &mut usize,
        stage: &Stage,
        percept: &mut Percept,
    ) {
        percept.clear();
        percept.time = self.time;
        percept.scores = self.scores;
        percept.phase = self.phase;
        percept.is_over = self.is_over;
        percept.friendly_fire = self.physics.friendly_fire;
        let Ok(index) = self.index_with_hint(agent, *index_hint) else { return };
        *index_hint = index;
        let viewer = &self.bodies[index];
        // A body that has just been killed looks round once more, to tell whether it saw its attacker.
        if !viewer.is_alive() && viewer.hurt.is_none() {
            return;
        }

        percept.body = Some(OwnBody::of(viewer, &self.physics));
        if let Some(readings) = self.readings.get(&agent) {
            percept.annotations.extend_from_slice(readings);
        }
        for (weapon, ammo) in stage.rulebook.weapons.iter().zip(viewer.ammo) {
            if ammo > 0 {
                let can_run_out = weapon.ammo > 0;
                percept.weapons.push(HeldWeapon { name: weapon.name, ammo: can_run_out.then_some(ammo) });
            }
        }
        if self.physics.position_noise > 0.0 {
            senses.bodies_within = f32::INFINITY;
        }
        NEIGHBOURHOOD.with_borrow_mut(|neighbourhood| {
            let mut view = View::new(self, stage, viewer);
            view.find_neighbours(index, senses, neighbourhood);
            view.neighbourhood = neighbourhood;
            view.see_bodies(senses.bodies_within, percept);
            if senses.has_objects {
                view.see_objects(percept);
            }
            if senses.has_items {
                view.see_items(percept);
            }
            if senses.has_sounds {
                view.hear_sounds(percept);
                view.hear_steps(percept);
            }
            view.hear_chat(percept);
            percept.warnings.extend(viewer.knock);
            percept.warnings.extend(self.projectiles.iter().filter_map(|shot| view.warning_of(shot)));
        });

        if !self.object_data.is_empty() {
            let data = percept
                .objects
                .iter()
                .filter_map(|seen| Some((seen.id, self.object_data.get(&seen.id)?.clone())));
            percept.object_data.extend(data);
        }

        let hurt = hurt_as_felt(viewer, percept);
        if !viewer.is_alive() {
            percept.clear();
        }
        percept.hurt = hurt;
    }

    /// Whether a body has died so lately that it can still be seen.
    fn is_lying(&self, body: &Body) -> bool {
        body.died_at.is_some_and(|time| self.time - time < Body::LIES_FOR)
    }

    /// Whether somebody standing at `position` would be in the viewer's range and field of view, with no wall between.
    pub(crate) fn is_in_view(&self, viewer: &Body, position: Vec3, stage: &Stage) -> bool {
        let view = View::new(self, stage, viewer);
        view.sees(view.offset_to(position), Body::EYE)
    }
}

/// The harm that the viewer came to. It names the attacker only if the viewer recognises it, or did the harm itself.
fn hurt_as_felt(viewer: &Body, percept: &Percept) -> Option<Hurt> {
    let hurt = viewer.hurt?;
    let is_known = |agent: &AgentId| {
        *agent == viewer.id
            || percept.sightings.iter().chain(&percept.fallen).any(|seen| seen.id == Some(*agent))
    };
    Some(Hurt { by: hurt.by.filter(is_known), ..hurt })
}
