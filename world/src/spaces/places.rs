//! Places that are linked by exits, as in a text adventure.

use glam::Vec3;

use super::Space;
use crate::mark::Mark;
use crate::name::Name;
use crate::rng::Rng;

/// Each place is one point, too far from the next for any sense.
const APART_METRES: f32 = 20_000.0;

/// A way from one place to another. The game has an object with its id, and moves whoever uses that.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Exit {
    /// The object's id.
    pub id: Name,
    /// The place that it leaves.
    pub from: Vec3,
    /// The place that it leads to.
    pub to: Vec3,
}

impl Exit {
    /// The state of its object while nobody can pass.
    pub const SHUT: Name = Name::fixed("shut");
}

/// Each place is a mark of its own name.
pub(crate) struct Places {
    pub(crate) marks: Vec<Mark>,
    pub(crate) exits: Vec<Exit>,
    pub(crate) start: Vec3,
}

impl Places {
    pub(crate) fn position(index: usize) -> Vec3 {
        Vec3::X * APART_METRES * index as f32
    }

    pub(crate) fn index_at(position: Vec3) -> usize {
        (position.x / APART_METRES).round() as usize
    }
}

impl Space for Places {
    fn travel(&self, from: Vec3, _: Vec3) -> Vec3 {
        from
    }

    fn is_clear(&self, a: Vec3, b: Vec3) -> bool {
        Self::index_at(a) == Self::index_at(b)
    }

    fn can_walk(&self, from: Vec3, to: Vec3) -> bool {
        from == to
    }

    fn route(&self, from: Vec3, to: Vec3, _: &mut Rng) -> Option<Vec<Vec3>> {
        if from == to { Some(vec![to]) } else { None }
    }

    fn anywhere(&self, _: &mut Rng) -> Vec3 {
        self.start
    }

    fn marks(&self) -> &[Mark] {
        &self.marks
    }

    fn exits(&self) -> &[Exit] {
        &self.exits
    }
}
