//! The size of a space, which the neighbour search needs in order to lay a grid over it.

use glam::Vec2;

/// The rectangle that a space fills, from the origin.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Extent {
    /// In metres.
    pub size: Vec2,
    /// Whether opposite edges join.
    pub wraps: bool,
}

impl Extent {
    /// A rectangle of this size.
    pub fn new(size: Vec2, wraps: bool) -> Self {
        Self { size, wraps }
    }
}
