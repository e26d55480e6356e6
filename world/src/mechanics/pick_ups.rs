//! Hands pick-ups to the players who touch them, and restocks them after a while.

use crate::bodies::{Body, Item};
use crate::field::Field;
use crate::sound::Sound;

/// Gives each item to the nearest player that touches it and has a use for it.
pub(crate) fn hand_out(field: &mut Field) {
    let now = field.time();
    let stage = field.stage.clone();
    let weapons = &stage.rulebook.weapons;
    for index in 0..field.scene.items.len() {
        let Item { kind, position, back_at, is_there, .. } = field.scene.items[index];
        if !is_there {
            field.scene.items[index].is_there = now >= back_at;
            continue;
        }
        let has_use = |body: &Body| body.has_use_for(kind, weapons);
        let Some((taker, _)) = field.nearest_player(position, Item::TOUCH, has_use) else { continue };
        if let Some(body) = field.body(taker) {
            let is_known_kind = body.receive(kind, weapons).is_some();
            body.took = is_known_kind.then_some(kind);
        }
        field.scene.sounds.push(Sound::by(taker, Sound::PICK_UP, position));
        let item = &mut field.scene.items[index];
        item.is_there = false;
        item.back_at = now + field.scene.physics.restock;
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
        assert_eq!((body.health, body.took), (0.75, Some(crate::bodies::Item::HEALTH)));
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
