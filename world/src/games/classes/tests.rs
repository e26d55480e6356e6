use std::sync::Arc;

use glam::Vec3;

use super::*;
use crate::action::Action;
use crate::bodies::Body;
use crate::games::{Credentials, Deathmatch, DeathmatchConfig};
use crate::name::Name;
use crate::testing::{Pitch, arena, at, walk};

/// A deathmatch in a corridor with a wall in the second row. Each body is given with its class.
fn pitch(bodies: &[(&str, &str, Vec3)]) -> Pitch {
    let map = Arc::new(arena("R..................B\n....#..............."));
    let places: Vec<_> = bodies.iter().map(|&(name, _, place)| (name, place)).collect();
    let mut pitch = Pitch::playing::<Deathmatch>(&DeathmatchConfig::default(), map, &places);
    pitch.world.add_rules(Box::new(Classes::new(&ClassesConfig::default())));
    for &(name, class, _) in bodies {
        let credentials = Credentials::new(Name::new(name), vec![Name::new(class)], Vec::new());
        pitch.world.introduce(vec![(AgentId::new(name), Arc::new(credentials))]);
    }
    pitch.wait(1);
    pitch
}

#[test]
fn a_scout_is_fast_and_frail_and_a_heavy_slow_and_tough_in_every_life() {
    for (class, pace, shots_to_kill) in [("scout", 1.3, 3), ("none", 1.0, 4), ("heavy", 0.8, 8)] {
        let mut pitch = pitch(&[("red-1", "none", at(3, 0)), ("blue-1", class, at(4, 0))]);
        for _life in 0..2 {
            pitch.world.body_mut("blue-1").position = at(4, 0);
            let fire = Action { fire: Some(at(4, 0) + Body::CHEST), ..Action::default() };
            let mut hits = 0;
            while pitch.world.body_mut("blue-1").is_alive() {
                pitch.act(&[("red-1", fire.clone())]);
                hits += usize::from(pitch.world.body_mut("blue-1").hurt.is_some());
            }
            assert_eq!(hits, shots_to_kill, "{class}");
            pitch.wait(60);
        }
        pitch.world.body_mut("blue-1").position = at(6, 0);
        pitch.repeat(&[("blue-1", walk(Vec3::X))], 10);
        let metres = pitch.world.body_mut("blue-1").position.x - at(6, 0).x;
        assert!((metres - 4.5 * pace).abs() < 0.01, "{class} ran {metres} m");
    }
}

#[test]
fn a_medic_heals_only_the_worst_hurt_ally_that_is_near_and_not_behind_a_wall() {
    let bodies = [
        ("red-1", "medic", at(3, 1), 0.1),
        ("red-2", "scout", at(1, 1), 0.4),
        ("red-3", "scout", at(2, 0), 0.9),
        ("red-4", "scout", at(5, 1), 0.1),
        ("red-5", "scout", at(15, 0), 0.1),
        ("blue-1", "scout", at(3, 0), 0.1),
    ];
    let mut pitch = pitch(&bodies.map(|(name, class, place, _)| (name, class, place)));
    pitch.world.field.physics().recovery = 0.0;
    for (name, _, _, health) in bodies {
        pitch.world.body_mut(name).health = health;
    }
    pitch.wait(20);
    for (name, _, _, health) in bodies {
        let expected = if name == "red-2" { health + 0.3 } else { health };
        assert!((pitch.world.body_mut(name).health - expected).abs() < 1e-4, "{name}");
    }
}
