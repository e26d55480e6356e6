//! Tests of the rules of Bomb.

use std::sync::Arc;

use super::*;
use crate::action::Action;
use crate::scores::Scores;
use crate::testing::{Pitch, arena, at};

/// A round has begun. `red-1` has the bomb at the first site, and `blue-1` stands by.
fn round(attackers: Attackers) -> Pitch {
    let config = BombConfig { attackers, ..BombConfig::default() };
    let map = arena("S = site\nR....S.........S....B");
    let bodies = [("red-1", at(4, 0)), ("blue-1", at(6, 0))];
    let mut pitch = Pitch::playing::<Bomb>(&config, Arc::new(map), &bodies);
    pitch.act(&[]);
    pitch
}

fn work(pitch: &mut Pitch, player: &str, verb: Verb, ticks: usize) -> Vec<String> {
    let deed = Some(Deed { verb: verb.name, target: "site-1".into() });
    pitch.repeat(&[(player, Action { deed, ..Action::default() })], ticks)
}

fn planted() -> Pitch {
    let mut pitch = round(Attackers::Red);
    assert_eq!(work(&mut pitch, "red-1", Bomb::PLANT, 30), ["bomb-plant site-1 red-1"]);
    pitch
}

#[test]
fn planting_takes_the_carrier_three_seconds_without_a_break() {
    let mut pitch = round(Attackers::Red);
    assert_eq!(work(&mut pitch, "blue-1", Bomb::PLANT, 40), [""; 0]);
    work(&mut pitch, "red-1", Bomb::PLANT, 29);
    pitch.act(&[]);
    assert_eq!(work(&mut pitch, "red-1", Bomb::PLANT, 29), [""; 0]);
    assert_eq!(planted().percept("blue-1").phase.unwrap().name, "red-planted");
}

#[test]
fn a_defender_can_defuse_it_even_after_the_attackers_are_dead() {
    let mut pitch = planted();
    assert_eq!(work(&mut pitch, "red-1", Bomb::DEFUSE, 80), [""; 0]);
    pitch.world.body_mut("red-1").health = 0.0;
    assert_eq!(
        work(&mut pitch, "blue-1", Bomb::DEFUSE, 70),
        ["bomb-defuse site-1 blue-1", "round-win blue -"]
    );
    assert!(!pitch.body("red-1").is_alive(), "the dead wait for the next round");
    pitch.wait(30);
    assert!(pitch.body("red-1").is_alive() && pitch.world.scene().objects[0].carrier.is_some());
}

#[test]
fn the_fuse_wins_for_the_attackers_and_the_clock_for_the_defenders() {
    let mut pitch = planted();
    assert_eq!(pitch.wait(399), [""; 0]);
    assert_eq!(pitch.wait(1), ["bomb-explode site-1 red-1", "round-win red -"]);
    assert_eq!(pitch.wait(30 + 1200), ["round-win blue -"]);
    assert_eq!(pitch.world.scene().scores, Scores::new(1, 1));
}

#[test]
fn a_side_that_is_wiped_out_loses() {
    let mut pitch = round(Attackers::Red);
    pitch.world.body_mut("red-1").health = 0.0;
    assert_eq!(pitch.act(&[]), ["round-win blue -"]);
    let mut pitch = planted();
    pitch.world.body_mut("blue-1").health = 0.0;
    assert_eq!(pitch.act(&[]), ["round-win red -"]);
}

#[test]
fn only_an_attacker_picks_the_bomb_up() {
    let mut pitch = round(Attackers::Red);
    pitch.world.join(AgentId::new("red-2"), Side::Red, Default::default());
    pitch.world.body_mut("red-2").position = at(12, 0);
    pitch.world.body_mut("blue-1").position = at(4, 0);
    pitch.world.leave(AgentId::new("red-1"));
    assert_eq!(pitch.wait(5), ["bomb-drop bomb red-1"]);
    pitch.world.body_mut("red-2").position = at(4, 0);
    assert_eq!(pitch.act(&[]), ["bomb-pickup bomb red-2"]);
}

#[test]
fn the_sides_take_turns_to_attack() {
    let mut pitch = round(Attackers::Alternate);
    let mut next = || {
        pitch.wait(1230);
        pitch.world.scene().phase.unwrap().name
    };
    let phases = [next(), next(), next()];
    assert!(phases[0] != phases[1] && phases[0] == phases[2], "{phases:?}");
}
