//! When a reporter can sleep without missing anything: while it is dead, or stands watch with no player in sight.
//!
//! The runtime wakes it as soon as its percept changes, so it reports just what it would have if it had stayed awake.

use glam::Vec3;
use greenroom_world::{Action, OwnBody, Percept, Side};

use crate::runtime::Context;

#[derive(Debug, Default)]
pub(super) struct Rest {
    /// The body and where it was told to look, if it stood still in the last step.
    last_stance: Option<(OwnBody, Option<Vec3>)>,
    /// The percept in which it went to sleep alive.
    slept_in: Option<Percept>,
}

impl Rest {
    /// Whether further steps would change nothing while the percept stays as it is. Call it once the action is chosen.
    pub(super) fn is_quiet(&mut self, cx: &Context) -> bool {
        let percept = cx.percept();
        let last_stance = self.last_stance.take();
        let Some(body) = percept.body else { return true };
        let mut only_looking = Action::default();
        only_looking.look = cx.action().look;
        if *cx.action() != only_looking {
            return false;
        }
        self.last_stance = Some((body, only_looking.look));
        // A body takes a few ticks to turn. It has finished once the same action has left it as it was.
        self.last_stance == last_stance
            && percept.sightings.iter().all(|other| other.side == Side::Green)
            && percept.fallen.is_empty()
            && percept.sounds.is_empty()
            && percept.chat.is_empty()
    }

    pub(super) fn fall_asleep(&mut self, percept: &Percept) {
        if percept.body.is_some() {
            self.slept_in = Some(percept.clone());
        }
    }

    /// The percept of the last tick, if the reporter was alive and slept through it.
    pub(super) fn wake(&mut self, cx: &Context) -> Option<Percept> {
        let mut percept = self.slept_in.take()?;
        let last_tick = cx.time().tick_before();
        if percept.time == last_tick {
            return None;
        }
        percept.time = last_tick;
        Some(percept)
    }
}
