//! Tests of what bodies see and feel.

use glam::Vec3;

use super::Senses;
use crate::bodies::Body;
use crate::name::{AgentId, Name};
use crate::percept::Percept;
use crate::rng::Rng;
use crate::testing::{Pitch, at, walk};
use crate::time::Span;

const FIELD: &str = "\
    R............................B\n\
    ..............................\n\
    .....#........................\n\
    .....o........................";

fn seen_by_red(bodies: &[(&str, Vec3)]) -> Vec<Option<&'static str>> {
    let percept = Pitch::new(FIELD, bodies).percept("red-1");
    percept.sightings.iter().map(|sighting| sighting.id.map(AgentId::as_str)).collect()
}

#[test]
fn sight_has_a_range_and_recognition_a_shorter_one() {
    assert_eq!(seen_by_red(&[("red-1", at(0, 1)), ("blue-1", at(15, 1))]), [Some("blue-1")]);
    assert_eq!(seen_by_red(&[("red-1", at(0, 1)), ("blue-1", at(16, 1))]), [None]);
    assert_eq!(seen_by_red(&[("red-1", at(0, 1)), ("red-2", at(25, 1))]), [Some("red-2")]);
    assert_eq!(seen_by_red(&[("red-1", at(0, 1)), ("red-2", at(26, 1))]), []);
}

#[test]
fn what_is_behind_is_unseen_unless_it_is_very_close() {
    assert_eq!(seen_by_red(&[("red-1", at(9, 1)), ("blue-1", at(6, 1))]), []);
    assert_eq!(seen_by_red(&[("red-1", at(9, 1)), ("blue-1", at(8, 1))]), [Some("blue-1")]);
}

#[test]
fn walls_and_bodies_block_sight_but_low_cover_does_not() {
    assert_eq!(seen_by_red(&[("red-1", at(2, 2)), ("blue-1", at(8, 2))]), []);
    assert_eq!(seen_by_red(&[("red-1", at(2, 3)), ("blue-1", at(8, 3))]), [Some("blue-1")]);
    let in_line = [("red-1", at(2, 1)), ("green-1", at(5, 1)), ("blue-1", at(8, 1))];
    assert_eq!(seen_by_red(&in_line), [Some("green-1")]);
}

#[test]
fn a_carried_flag_does_not_give_away_a_distant_carrier() {
    let mut pitch = Pitch::new(FIELD, &[("green-1", at(0, 1)), ("red-1", at(29, 0))]);
    pitch.act(&[]);
    pitch.world.body_mut("red-1").position = at(20, 1);
    pitch.act(&[]);
    let carrier_for = |viewer| pitch.percept(viewer).object(Name::fixed("blue-flag")).unwrap().carrier;
    assert_eq!((carrier_for("green-1"), carrier_for("red-1")), (None, Some(AgentId::new("red-1"))));
}

#[test]
fn a_wound_is_felt_even_if_it_kills_but_names_only_an_attacker_in_sight() {
    let felt = |column, damage| {
        let mut pitch = Pitch::new(FIELD, &[("red-1", at(9, 1)), ("blue-1", at(column, 1))]);
        pitch.field().hurt(AgentId::new("red-1"), damage, Name::fixed("trap"), Some(AgentId::new("blue-1")));
        let percept = pitch.percept("red-1");
        (percept.hurt.unwrap().damage, percept.hurt.unwrap().by.is_some(), percept.sightings.len())
    };
    assert_eq!(
        [felt(14, 0.5), felt(4, 0.5), felt(25, 0.5)],
        [(0.5, true, 1), (0.5, false, 0), (0.5, false, 1)]
    );
    assert_eq!([felt(14, 2.0), felt(4, 2.0)], [(2.0, true, 0), (2.0, false, 0)]);
}

#[test]
fn the_dead_sense_nothing_and_lie_in_sight_for_a_while() {
    let mut pitch = Pitch::new(FIELD, &[("red-1", at(1, 1)), ("blue-1", at(2, 1))]);
    pitch.world.body_mut("blue-1").health = 0.0;
    assert!(pitch.percept("red-1").sightings.is_empty());
    assert_eq!(pitch.percept("blue-1"), Percept { friendly_fire: true, ..Default::default() });
    pitch.physics().respawn = Span::seconds(60);
    pitch.wait(50);
    assert_eq!(pitch.percept("red-1").fallen[0].id, Some(AgentId::new("blue-1")));
    pitch.wait(1);
    assert_eq!(pitch.percept("red-1").fallen, []);
}

#[test]
fn a_sense_that_is_left_out_stays_empty_but_for_what_the_body_carries() {
    let mut pitch = Pitch::new(
        &format!("h = health\n{}", FIELD.replacen('.', "h", 1)),
        &[("red-1", at(29, 0)), ("blue-1", at(3, 0))],
    );
    pitch.act(&[]);
    pitch.world.body_mut("red-1").position = at(6, 0);
    pitch.world.body_mut("red-1").facing = -Vec3::X;
    pitch.act(&[("blue-1", walk(Vec3::Y))]);
    let sensed = |senses| {
        let mut percept = Percept::default();
        pitch.world.scene().perceive_only(senses, AgentId::new("red-1"), &mut 0, &pitch.stage, &mut percept);
        [percept.sightings.len(), percept.objects.len(), percept.items.len(), percept.sounds.len()]
    };
    assert_eq!(sensed(Senses::ALL), [1, 3, 1, 1]);
    assert_eq!(sensed(Senses::ALL.bodies_within(1.0)), [0, 3, 1, 1]);
    assert_eq!(sensed(Senses::ALL.without_objects()), [1, 1, 1, 1]);
    assert_eq!(sensed(Senses::ALL.without_items()), [1, 3, 0, 1]);
    assert_eq!(sensed(Senses::ALL.without_sounds()), [1, 3, 1, 0]);
}

#[test]
fn where_positions_are_noisy_no_body_is_left_out_for_being_far() {
    let mut pitch = Pitch::new(FIELD, &[("red-1", at(0, 1)), ("blue-1", at(10, 1))]);
    pitch.physics().position_noise = 1.0;
    let mut percept = Percept::default();
    let senses = Senses::ALL.bodies_within(1.0);
    pitch.world.scene().perceive_only(senses, AgentId::new("red-1"), &mut 0, &pitch.stage, &mut percept);
    assert_eq!(percept.sightings.len(), 1);
}

/// Some of the crowd are in the air and some are dead, since neither closes the view as the others do.
#[test]
fn in_a_crowd_a_body_sees_just_those_that_a_test_of_every_pair_finds() {
    let room = format!("R{0}B\n{1}", ".".repeat(14), "................\n".repeat(14));
    let names: Vec<String> = (1..=500).map(|number| format!("red-{number}")).collect();
    let crowd: Vec<(&str, Vec3)> = names.iter().map(|name| (name.as_str(), at(1, 1))).collect();
    let mut pitch = Pitch::new(&room, &crowd);
    pitch.physics().field_of_view = 360.0;
    let mut rng = Rng::stream(1, "test", "crowd");
    for name in &names {
        let body = pitch.world.body_mut(name);
        let height = if rng.chance(0.2) { rng.between(0.0, 1.0) } else { 0.0 };
        body.position = Vec3::new(rng.between(1.0, 15.0), rng.between(1.0, 14.0), height);
        body.health = if rng.chance(0.1) { 0.0 } else { 1.0 };
    }

    let scene = pitch.world.scene();
    let living: Vec<&Body> = scene.bodies.iter().filter(|body| body.is_alive()).collect();
    let is_apart =
        |one: &Body, other: &Body| (one.position - other.position).truncate().length() > 2.0 * Body::RADIUS;
    for viewer in living.iter().step_by(25) {
        let is_hidden = |target: &Body| {
            let ray = target.position - viewer.position;
            let mut others = living.iter().filter(|other| is_apart(other, viewer) && is_apart(other, target));
            others.any(|other| Body::ray_entry(ray, other.position - viewer.eye()).is_some())
        };
        let others = living.iter().filter(|other| other.id != viewer.id);
        let expected: Vec<AgentId> = others.filter(|other| !is_hidden(other)).map(|other| other.id).collect();
        let mut seen: Vec<AgentId> =
            pitch.percept(viewer.id.as_str()).sightings.iter().filter_map(|seen| seen.id).collect();
        seen.sort();
        assert_eq!(seen, expected, "from {}", viewer.position);
        assert!(seen.len() < living.len() / 2);
    }
}
