//! Tests of the reporter as a whole, in a hall with the red base at 0 metres and the blue one at 40. The
//! assignments are those of Fielding et al., section 5.2.4.

use glam::Vec3;
use greenroom_world::{Name, ObjectState, OwnBody, SeenObject, Sighting};
use serde_json::json;

use super::*;
use crate::messages::Directions;
use crate::runtime::Offer;
use crate::testkit::{self, Rehearsal};

const RED_FLAG: Name = Name::fixed("red-flag");
const BLUE_FLAG: Name = Name::fixed("blue-flag");
const WATCH_RED: Assignment = Assignment::Watch(Name::fixed("red-base"));
const START: Vec3 = Vec3::new(20.5, 5.5, 0.0);
const NO_CLAIMS: [&str; 0] = [];

/// A reporter in the middle of the hall, with these config keys and this assignment from its editor.
fn reporter(keys: serde_json::Value, assignment: Assignment) -> Rehearsal<Reporter> {
    let mut reporter = testkit::rehearse::<Reporter>("reporter", Side::Green, keys);
    reporter.percept.body = Some(OwnBody::new(AgentId::new("reporter"), Side::Green, START));
    reporter.meet("editor", Offer::EDITOR, Side::Green).receive("editor", Assign::new(assignment));
    reporter
}

fn flag(id: Name, state: Name, x: f32) -> SeenObject {
    let mut flag = SeenObject::from(testkit::hall().stage.object(id).unwrap());
    flag.state = state;
    flag.position.x = x;
    flag.carrier = (state == ObjectState::CARRIED).then(|| AgentId::new("somebody"));
    flag
}

/// What the reporter is doing after a tick in which it sees these objects.
fn doing(reporter: &mut Rehearsal<Reporter>, objects: &[SeenObject]) -> Assignment {
    reporter.percept.objects = objects.to_vec();
    reporter.step().role.movement.doing()
}

/// Moves the body as the reporter asks for so long, and gives the places passed.
fn walk(reporter: &mut Rehearsal<Reporter>, ticks: usize) -> Vec<Vec3> {
    let stage = testkit::hall().stage.clone();
    let mut positions = Vec::new();
    for _ in 0..ticks {
        let step = reporter.step().action().movement.clamp_length_max(1.0) * stage.physics.speed / 10.0;
        let body = reporter.percept.body.as_mut().unwrap();
        body.position = stage.space.travel(body.position, step);
        positions.push(body.position);
    }
    positions
}

#[test]
fn a_roamer_walks_from_base_to_base() {
    let places = walk(&mut reporter(json!({}), Assignment::Roam), 400);
    assert!(places.iter().any(|place| place.x < 6.0));
    assert!(places.iter().any(|place| place.x > 35.0));
}

#[test]
fn a_watcher_stands_near_its_base_and_faces_it() {
    let mut reporter = reporter(json!({}), WATCH_RED);
    let to_base = Vec3::new(0.5, 4.5, 0.0) - walk(&mut reporter, 100)[99];
    assert!((3.0..11.0).contains(&to_base.length()));
    assert_eq!(reporter.action().movement, Vec3::ZERO);
    assert_eq!(reporter.action().look, Some(to_base));
}

#[test]
fn a_watcher_pursues_the_flag_of_its_own_base_unless_it_is_told_not_to() {
    let red = flag(RED_FLAG, ObjectState::CARRIED, 35.0);
    let blue = flag(BLUE_FLAG, ObjectState::CARRIED, 35.0);
    let mut watcher = reporter(json!({}), WATCH_RED);
    assert_eq!(doing(&mut watcher, &[blue]), WATCH_RED);
    assert_eq!(doing(&mut watcher, &[red]), Assignment::Pursue(RED_FLAG));
    assert!(watcher.action().movement.x > 0.9);
    assert_eq!(doing(&mut reporter(json!({ "watchers_pursue": false }), WATCH_RED), &[red]), WATCH_RED);
}

#[test]
fn a_dropped_flag_is_more_interesting_than_a_carried_one() {
    let mut roamer = reporter(json!({}), Assignment::Roam);
    let carried = flag(RED_FLAG, ObjectState::CARRIED, 25.0);
    assert_eq!(doing(&mut roamer, &[carried]), Assignment::Pursue(RED_FLAG));
    assert_eq!(
        doing(&mut roamer, &[flag(BLUE_FLAG, ObjectState::DROPPED, 30.0), carried]),
        Assignment::Pursue(BLUE_FLAG)
    );
}

#[test]
fn a_pursuit_ends_when_the_flag_is_home_or_lost() {
    let mut watcher = reporter(json!({}), WATCH_RED);
    let carried = flag(RED_FLAG, ObjectState::CARRIED, 25.0);
    doing(&mut watcher, &[carried]);
    assert_eq!(doing(&mut watcher, &[flag(RED_FLAG, ObjectState::HOME, 0.5)]), WATCH_RED);
    doing(&mut watcher, &[carried]);
    assert_eq!(doing(&mut watcher, &[]), Assignment::Pursue(RED_FLAG));
    assert_eq!(doing(watcher.wait(Span::seconds(3)), &[]), WATCH_RED);
}

#[test]
fn a_killed_reporter_tells_its_editor_and_forgets_all_but_its_orders() {
    let mut watcher = reporter(json!({}), WATCH_RED);
    let carried = flag(RED_FLAG, ObjectState::CARRIED, 25.0);
    doing(&mut watcher, &[carried]);
    assert_eq!(watcher.sent::<Report>()[0].0, [AgentId::new("editor")]);
    let body = watcher.percept.body.take();
    doing(&mut watcher, &[]);
    assert_eq!(
        watcher.sent::<Status>().pop().unwrap().1,
        Status {
            position: None,
            assigned: WATCH_RED,
            doing: WATCH_RED,
            needs_brief: true,
            is_recovering: false
        }
    );

    watcher.percept.body = body;
    doing(&mut watcher, &[flag(RED_FLAG, ObjectState::HOME, 0.5)]);
    assert_eq!(watcher.sent::<Report>(), [], "with its memory it would have claimed a return");
}

fn player(name: &str, x: f32, y: f32) -> Sighting {
    let side = Side::named(name.split('-').next().unwrap()).unwrap();
    Sighting::new(Some(AgentId::new(name)), side, Vec3::new(x, y, 0.0), START)
}

/// A roaming reporter whose brief asks for these kinds, these players' deaths, and perhaps notes.
fn briefed(kinds: &[&str], players: &[&str], notes: bool) -> Rehearsal<Reporter> {
    let mut reporter = reporter(json!({}), Assignment::Roam);
    let kinds = kinds.iter().map(|&kind| kind.into()).collect();
    let players = players.iter().map(|name| AgentId::new(name)).collect();
    reporter.receive("editor", Brief { kinds: Some(kinds), players, notes });
    reporter
}

/// The reports sent since the last call, as `kind subject`.
fn claims(reporter: &mut Rehearsal<Reporter>) -> Vec<String> {
    reporter
        .sent::<Report>()
        .into_iter()
        .map(|(_, Report(claim))| format!("{} {}", claim.kind, claim.subject))
        .collect()
}

#[test]
fn it_asks_to_be_briefed_until_it_is_and_then_sends_notes_as_what_it_sees_changes() {
    let asks = |reporter: &mut Rehearsal<Reporter>| reporter.step().sent::<Status>()[0].1.needs_brief;
    let mut reporter = briefed(&[], &[], true);
    assert!(asks(&mut self::reporter(json!({}), Assignment::Roam)));
    assert!(!asks(&mut reporter));
    reporter.percept.objects = vec![flag(BLUE_FLAG, ObjectState::HOME, 40.5)];
    reporter.wait(Span::seconds(1));
    reporter.percept.objects = vec![flag("blue-base".into(), ObjectState::HOME, 40.5)];
    let spells = reporter.step().sent::<Notes>().into_iter().flat_map(|(_, notes)| notes.spells);
    let spells: Vec<_> =
        spells.map(|spell| (spell.since.tick(), spell.through.tick(), spell.whereabouts.is_some())).collect();
    // The flag is noted as soon as it is seen, then for the rest of the second, and then its base is empty.
    assert_eq!(spells, [(1, 1, true), (2, 10, true), (11, 11, false)]);
}

#[test]
fn it_reports_deaths_during_a_pursuit_and_those_of_players_of_interest() {
    let deaths = |mut reporter: Rehearsal<Reporter>, is_pursuing: bool| {
        if is_pursuing {
            reporter.percept.objects.push(flag(BLUE_FLAG, ObjectState::CARRIED, 25.0));
        }
        reporter.step();
        reporter.percept.fallen = vec![player("red-1", 24.0, 5.5), player("blue-2", 28.0, 5.5)];
        claims(reporter.step())
    };
    assert_eq!(deaths(briefed(&["kill"], &[], false), true), ["kill red-1", "kill blue-2"]);
    assert_eq!(deaths(briefed(&["kill"], &[], false), false), NO_CLAIMS);
    assert_eq!(deaths(briefed(&[], &["blue-2"], false), false), ["kill blue-2"]);
}

#[test]
fn it_tells_of_players_who_stay_together_once() {
    let mut reporter = briefed(&["gathering"], &[], false);
    reporter.percept.sightings =
        vec![player("red-1", 24.0, 5.5), player("red-2", 25.0, 4.0), player("red-3", 32.0, 5.5)];
    assert_eq!(claims(reporter.wait(Span::seconds(5))), NO_CLAIMS);
    reporter.percept.sightings[2] = player("red-3", 26.0, 5.5);
    assert_eq!(claims(reporter.wait(Span::seconds(1))), NO_CLAIMS);
    assert_eq!(claims(reporter.wait(Span::seconds(10))), ["gathering red"]);
}

#[test]
fn with_directions_it_stands_where_it_is_told_and_gives_chase_only_on_orders() {
    let mut reporter = reporter(json!({}), WATCH_RED);
    let directions = Some(Directions::new(Vec3::new(6.5, 2.5, 0.0), Vec3::new(0.5, 4.5, 0.0)));
    reporter.receive("editor", Assign { assignment: WATCH_RED, directions });
    assert!(walk(&mut reporter, 60)[59].distance(Vec3::new(6.5, 2.5, 0.0)) < 0.7);
    assert_eq!(doing(&mut reporter, &[flag(RED_FLAG, ObjectState::CARRIED, 3.0)]), WATCH_RED);
    assert_eq!(doing(&mut self::reporter(json!({ "obeys": false }), WATCH_RED), &[]), Assignment::Roam);
}

#[test]
fn it_steps_out_of_a_line_of_fire_and_out_of_a_players_way_if_told_to() {
    let sideways = |keys: serde_json::Value, other: Sighting| {
        let mut reporter = reporter(keys, Assignment::Pursue(BLUE_FLAG));
        reporter.percept.objects = vec![flag(BLUE_FLAG, ObjectState::DROPPED, 23.5)];
        reporter.percept.sightings = vec![other];
        reporter.step().action().movement.y
    };
    let mut shooter = player("red-1", 28.5, 5.0);
    shooter.is_firing = true;
    shooter.facing = -Vec3::X;
    assert!(sideways(json!({ "avoids_fire": true }), shooter) > 0.9);
    assert_eq!(sideways(json!({}), shooter), 0.0);

    let mut runner = player("red-1", 22.0, 5.4);
    runner.velocity = -Vec3::X * 4.0;
    assert!(sideways(json!({ "keeps_clear": 2 }), runner) > 0.9);
    assert_eq!(sideways(json!({}), runner), 0.0);
}

#[test]
fn it_falls_back_when_hurt_and_says_so_until_it_has_healed() {
    let mut reporter = reporter(json!({ "falls_back_at": 0.5 }), WATCH_RED);
    let mut is_recovering = |health, hit_from| {
        let body = reporter.percept.body.as_mut().unwrap();
        body.health = health;
        body.hit_from = hit_from;
        reporter.wait(Span::seconds(2)).sent::<Status>().pop().unwrap().1.is_recovering
    };
    assert!(!is_recovering(0.6, Some(Vec3::X)));
    assert!(is_recovering(0.4, Some(Vec3::X)));
    assert!(is_recovering(0.7, None));
    assert!(!is_recovering(0.85, None));
}
