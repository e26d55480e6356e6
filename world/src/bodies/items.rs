//! Pick-ups: health, armour and weapons, which come back a while after they are taken.

use glam::Vec3;
use serde::Serialize;

use super::{Body, Weapon};
use crate::games::{Field, Rulebook};
use crate::spaces::Mark;
use crate::{Name, Sound, Time};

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
    #[serde(skip)]
    back_at: Time,
}

impl Item {
    /// Gives back half of full health.
    pub const HEALTH: Name = Name::fixed("health");
    /// Gives half of full armour.
    pub const ARMOUR: Name = Name::fixed("armour");
    /// How near a player must come to take an item, in metres.
    pub const TOUCH: f32 = 1.0;

    /// One on each mark of an item's kind. A game without weapons has none.
    pub(crate) fn on_marks(marks: &[Mark], rulebook: &Rulebook) -> Vec<Self> {
        let of_kind = |kind: Name| {
            let name = Name::new(&rulebook.call(kind));
            marks.iter().filter(move |mark| mark.kind == kind).zip(1..).map(move |(mark, number)| Self {
                id: Name::new(&format!("{kind}-{number}")),
                kind,
                name,
                position: mark.position,
                is_there: true,
                back_at: Time::START,
            })
        };
        rulebook.item_kinds().filter(|_| rulebook.armed).flat_map(of_kind).collect()
    }
}

impl Body {
    /// Whether taking an item of this kind would change anything.
    fn has_use_for(&self, kind: Name, weapons: &[Weapon]) -> bool {
        self.clone().receive(kind, weapons) == Some(true)
    }

    /// True if that changed anything, and `None` if there is no such kind.
    pub(crate) fn receive(&mut self, kind: Name, weapons: &[Weapon]) -> Option<bool> {
        let before = (self.health, self.armour, self.ammo);
        match kind {
            Item::HEALTH => self.health = (self.health + HEALTH_GIVEN).min(1.0).max(self.health),
            Item::ARMOUR => self.armour = (self.armour + ARMOUR_GIVEN).min(1.0).max(self.armour),
            _ => {
                let place = weapons.iter().position(|weapon| weapon.name == kind)?;
                self.ammo[place] = weapons[place].refilled(self.ammo[place]);
            }
        }
        Some(before != (self.health, self.armour, self.ammo))
    }
}

/// Gives each item to the nearest player that touches it and has a use for it.
pub(crate) fn hand_out(field: &mut Field) {
    let (now, stage) = (field.time(), field.stage.clone());
    let weapons = &stage.rulebook.weapons;
    for place in 0..field.scene.items.len() {
        let Item { kind, position, back_at, is_there, .. } = field.scene.items[place];
        if !is_there {
            field.scene.items[place].is_there = now >= back_at;
            continue;
        }
        let Some((taker, _)) =
            field.nearest_player(position, Item::TOUCH, |body| body.has_use_for(kind, weapons))
        else {
            continue;
        };
        if let Some(body) = field.body(taker) {
            body.took = body.receive(kind, weapons).and(Some(kind));
        }
        field.scene.sounds.push(Sound::by(taker, Sound::PICK_UP, position));
        let item = &mut field.scene.items[place];
        (item.is_there, item.back_at) = (false, now + field.scene.physics.restock);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Pitch, at};

    const STORE: &str = "h = health\na = armour\nf = rifle\nR.h.a.f....B";

    #[test]
    fn health_is_left_for_one_who_needs_it_and_comes_back() {
        let mut pitch = Pitch::new(STORE, &[("red-1", at(2, 0))]);
        pitch.act(&[]);
        assert!(pitch.percept("red-1").items[0].is_there);
        pitch.world.body_mut("red-1").health = 0.25;
        pitch.act(&[]);
        let body = pitch.percept("red-1").body.unwrap();
        assert_eq!((body.health, body.took), (0.75, Some(super::Item::HEALTH)));
        pitch.wait(299);
        assert!(!pitch.percept("red-1").items[0].is_there);
        pitch.wait(1);
        assert!(pitch.percept("red-1").items[0].is_there);
    }

    #[test]
    fn a_player_carries_up_to_two_loads_and_loses_them_by_dying() {
        let mut pitch = Pitch::new(STORE, &[("red-1", at(6, 0))]);
        let ammo =
            |pitch: &Pitch| pitch.percept("red-1").weapons.iter().map(|held| held.ammo).collect::<Vec<_>>();
        pitch.act(&[]);
        assert_eq!(ammo(&pitch), [None, Some(20)]);
        pitch.wait(700);
        assert_eq!(ammo(&pitch), [None, Some(40)]);
        pitch.world.body_mut("red-1").health = 0.0;
        pitch.wait(51);
        assert_eq!(ammo(&pitch), [None]);
    }

    #[test]
    fn green_takes_no_item() {
        let mut pitch = Pitch::new(STORE, &[("green-1", at(4, 0))]);
        pitch.act(&[]);
        assert_eq!(pitch.body("green-1").armour, 0.0);
    }
}
