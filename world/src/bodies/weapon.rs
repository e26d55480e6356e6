//! The kinds of weapon, and the `[world.weapons]` table that changes them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Item;
use crate::name::Name;
use crate::problem::Problem;
use crate::time::Span;

/// A kind of weapon.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Weapon {
    /// Its name, which is also the kind of the marks where it lies.
    pub name: Name,
    /// The share of full health that a hit takes.
    pub damage: f32,
    /// The time between shots.
    pub reload: Span,
    /// The speed of its projectile, in metres a second. At 0, it hits at once.
    pub speed: f32,
    /// How far from where its projectile strikes it does harm, in metres.
    pub blast: f32,
    /// The shots that it comes with. At 0, it never runs out.
    pub ammo: u16,
}

/// Changes a weapon, or adds one that starts as a copy of the pistol.
#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WeaponKeys {
    /// The share of full health that a hit takes.
    damage: Option<f32>,
    /// The time between shots.
    reload: Option<Span>,
    /// The speed of its projectile, in metres a second. At 0, it hits at once.
    speed: Option<f32>,
    /// How far from where its projectile strikes it does harm, in metres.
    blast: Option<f32>,
    /// The shots that it comes with. At 0, it never runs out.
    ammo: Option<u16>,
}

impl Weapon {
    /// How many kinds a world may have.
    pub const MAX_KINDS: usize = 8;
    /// What every player starts with.
    pub const PISTOL: Self = Self {
        name: Name::fixed("pistol"),
        damage: 0.35,
        reload: Span::seconds(1),
        speed: 0.0,
        blast: 0.0,
        ammo: 0,
    };
    /// The built-in kinds, the pistol first.
    pub const STANDARD: [Self; 3] = [
        Self::PISTOL,
        Self {
            name: Name::fixed("rifle"),
            damage: 0.25,
            reload: Span::millis(400),
            ammo: 20,
            ..Self::PISTOL
        },
        Self {
            name: Name::fixed("launcher"),
            damage: 0.8,
            reload: Span::millis(1500),
            speed: 16.0,
            blast: 2.5,
            ammo: 5,
        },
    ];

    /// The shots that a body with `ammo` has after picking this weapon up. A body carries up to two loads.
    pub(crate) fn refilled(&self, ammo: u16) -> u16 {
        ammo.saturating_add(self.ammo).min(self.ammo.saturating_mul(2)).max(1)
    }
}

impl WeaponKeys {
    /// Changes or adds the weapon called `name`.
    pub fn apply(&self, name: Name, weapons: &mut Vec<Weapon>) -> Result<(), Problem> {
        if [Item::HEALTH, Item::ARMOUR].contains(&name) {
            return Err(Problem::new(format!("`{name}` is not a weapon")).help("choose another name"));
        }
        let index = weapons.iter().position(|weapon| weapon.name == name).unwrap_or(weapons.len());
        if index == weapons.len() {
            weapons.push(Weapon { name, ..Weapon::PISTOL });
        }
        if index >= Weapon::MAX_KINDS {
            let help =
                format!("a world may have at most {} kinds, with the built-in ones", Weapon::MAX_KINDS);
            return Err(Problem::new("this is one kind of weapon too many").help(help));
        }
        let weapon = &mut weapons[index];
        weapon.damage = self.damage.unwrap_or(weapon.damage);
        weapon.reload = self.reload.unwrap_or(weapon.reload);
        weapon.speed = self.speed.unwrap_or(weapon.speed);
        weapon.blast = self.blast.unwrap_or(weapon.blast);
        weapon.ammo = self.ammo.unwrap_or(weapon.ammo);
        Problem::check_range("damage", weapon.damage, 0.0..=100.0)?;
        Problem::check_range("reload", weapon.reload, Span::TICK..=Span::LONGEST_RUN)?;
        Problem::check_range("blast", weapon.blast, 0.0..=100.0)?;
        if weapon.speed != 0.0 {
            Problem::check_range("speed", weapon.speed, 1.0..=1000.0)
                .map_err(|problem| problem.also("or 0, to hit at once"))?;
        } else if weapon.blast > 0.0 {
            let problem = Problem::new("only a projectile has a blast");
            return Err(problem.help("give the weapon a `speed`, or `blast = 0`").at_key("blast"));
        }
        Ok(())
    }
}
