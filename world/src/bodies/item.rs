//! Pick-ups: health, armour and weapons, and what each gives to the body that takes it.

use glam::Vec3;
use serde::Serialize;

use super::{Body, Weapon};
use crate::name::Name;
use crate::time::Time;

/// The shares of full health and of full armour that a pick-up gives, so that two restore a body.
const HEALTH_GIVEN: f32 = 0.5;
const ARMOUR_GIVEN: f32 = 0.5;

/// A place where something lies for players to take.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Item {
    /// Its own name, such as `rifle-2`.
    pub id: Name,
    /// `health`, `armour`, or the name of a weapon.
    pub kind: Name,
    /// What the theme calls it.
    pub name: Name,
    /// Where it lies.
    pub position: Vec3,
    /// Whether it is there to be taken.
    pub is_there: bool,
    /// When it comes back, while it is gone.
    #[serde(skip)]
    pub(crate) back_at: Time,
}

impl Item {
    /// Gives back half of full health.
    pub const HEALTH: Name = Name::fixed("health");
    /// Gives half of full armour.
    pub const ARMOUR: Name = Name::fixed("armour");
    /// How near a player must come to take an item, in metres.
    pub const TOUCH: f32 = 1.0;
}

impl Body {
    /// Whether taking an item of this kind would change anything.
    pub(crate) fn has_use_for(&self, kind: Name, weapons: &[Weapon]) -> bool {
        self.clone().receive(kind, weapons) == Some(true)
    }

    /// Gives the body what an item of this kind holds. True if that changed anything, and
    /// `None` if there is no such kind.
    pub(crate) fn receive(&mut self, kind: Name, weapons: &[Weapon]) -> Option<bool> {
        let before = (self.health, self.armour, self.ammo);
        match kind {
            Item::HEALTH => self.health = (self.health + HEALTH_GIVEN).min(1.0).max(self.health),
            Item::ARMOUR => self.armour = (self.armour + ARMOUR_GIVEN).min(1.0).max(self.armour),
            _ => {
                let index = weapons.iter().position(|weapon| weapon.name == kind)?;
                self.ammo[index] = weapons[index].refilled(self.ammo[index]);
            }
        }
        Some(before != (self.health, self.armour, self.ammo))
    }
}
