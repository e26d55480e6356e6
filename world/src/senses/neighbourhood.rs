//! The bodies around one viewer, and the test of whether any of them is in the way of a line of sight.

use std::ops::Range;

use glam::{Vec3, Vec3A};

use super::horizon::Horizon;
use super::screens::{Screens, is_apart};
use crate::bodies::Body;
use crate::scene::Scene;

/// With more bodies around than this, it pays to find where the nearer ones close the view.
const DENSE_CROWD: usize = 400;
/// A line of sight that ends at such a height above the viewer's feet passes neither over nor under a body beside it.
const LEVEL_METRES: Range<f32> = 0.01..Body::HEIGHT - 0.01;

/// Another body near the viewer.
#[derive(Clone, Copy)]
pub(super) struct Neighbour {
    /// Its index in the scene.
    pub(super) index: usize,
    /// From the viewer's feet to its own.
    pub(super) offset: Vec3A,
}

/// The bodies that a viewer may see or hear, or that may hide something from it. The dead are among them.
pub(super) struct Neighbourhood {
    pub(super) bodies: Vec<Neighbour>,
    /// Those of `bodies` that can hide something. It is empty unless bodies are solid.
    screens: Screens,
    /// The living bodies where nearer ones have closed the view. They matter only to a line of sight that passes over
    /// or under the nearer ones.
    screens_beyond_horizon: Screens,
    /// The bits of a body's distance in the high half, and its index in `bodies` in the low half. Floats that
    /// are not negative order as their bits do, and integers are quicker to sort.
    sort_keys: Vec<u64>,
    spare: Vec<Neighbour>,
    spare_offsets: Vec<Vec3A>,
}

impl Neighbourhood {
    pub(super) const fn new() -> Self {
        Self {
            bodies: Vec::new(),
            screens: Screens::new(),
            screens_beyond_horizon: Screens::new(),
            sort_keys: Vec::new(),
            spare: Vec::new(),
            spare_offsets: Vec::new(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.bodies.clear();
        self.screens.clear();
        self.screens_beyond_horizon.clear();
    }

    /// Adds a body if it is wanted. Pushing and then truncating avoids a branch that the processor could not predict.
    #[inline(always)]
    pub(super) fn add_if(&mut self, is_wanted: bool, neighbour: Neighbour) {
        let length_before = self.bodies.len();
        self.bodies.push(neighbour);
        self.bodies.truncate(length_before + usize::from(is_wanted));
    }

    /// Puts the bodies in order of distance.
    pub(super) fn sort(&mut self) {
        let Self { bodies, sort_keys, spare, .. } = self;
        if bodies.len() < 2 {
            return;
        }
        let pack = |(index, body): (usize, &Neighbour)| {
            (u64::from(body.offset.length().to_bits()) << 32) | index as u64
        };
        sort_keys.clear();
        sort_keys.extend(bodies.iter().enumerate().map(pack));
        sort_keys.sort_unstable();
        spare.clear();
        spare.extend(sort_keys.iter().map(|&key| bodies[key as u32 as usize]));
        std::mem::swap(bodies, spare);
    }

    /// Sorts the bodies, and has them hide what is behind them. Those within `hearing` metres stay, even if hidden.
    pub(super) fn make_solid(&mut self, hearing: f32, scene: &Scene) {
        if self.bodies.len() > DENSE_CROWD {
            self.stop_at_horizon(hearing, scene);
        }
        self.sort();
        self.spare_offsets.clear();
        for body in &self.bodies {
            if can_hide(body, scene) {
                self.spare_offsets.push(body.offset);
            }
        }
        self.screens.fill(&self.spare_offsets);
    }

    /// Leaves out the bodies where nearer ones have closed the view, so that they are neither sorted nor looked at.
    #[inline(never)]
    fn stop_at_horizon(&mut self, hearing: f32, scene: &Scene) {
        let is_level = |body: &Neighbour| body.offset.z == 0.0;
        let is_near = |body: &&Neighbour| is_level(body) && Horizon::is_near(body.offset.truncate());
        let closing = self.bodies.iter().filter(is_near).filter(|body| can_hide(body, scene));
        let horizon = Horizon::of(closing.map(|body| body.offset.truncate()));
        self.spare_offsets.clear();
        self.bodies.retain(|body| {
            let is_heard = body.offset.length_squared() <= hearing * hearing;
            let is_beyond = is_level(body) & !is_heard & horizon.hides(body.offset.truncate());
            if is_beyond && scene.bodies[body.index].is_alive() {
                self.spare_offsets.push(body.offset);
            }
            !is_beyond
        });
        self.screens_beyond_horizon.fill(&self.spare_offsets);
    }

    /// Whether a solid body is between the viewer's eye and the point `height` above `offset`.
    #[inline(always)]
    pub(super) fn hides(&self, offset: Vec3, height: Vec3) -> bool {
        if self.screens.is_empty() {
            return false;
        }
        self.screens.hide(offset, height)
            || (!LEVEL_METRES.contains(&(offset.z + height.z))
                && self.screens_beyond_horizon.hide(offset, height))
    }
}

#[inline(always)]
fn can_hide(body: &Neighbour, scene: &Scene) -> bool {
    is_apart(body.offset) && scene.bodies[body.index].is_alive()
}
