//! The mechanics that every game shares: pick-ups, shooting, projectiles and motion.
//!
//! Each takes the field and the actions of one tick. `World::advance` calls them in order.

mod collisions;
mod hits;
pub(crate) mod motion;
pub(crate) mod pick_ups;
mod projectiles;
pub(crate) mod shooting;
