//! A projectile in flight, as the scene holds it.

use glam::Vec3;

use super::Weapon;
use crate::name::AgentId;
use crate::side::Side;

/// A shot in flight.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Projectile {
    /// Who fired it.
    pub shooter: AgentId,
    /// The shooter's side.
    pub side: Side,
    /// What fired it.
    pub weapon: Weapon,
    /// Where it is.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// How much farther it flies before it vanishes.
    pub(crate) metres_left: f32,
}
