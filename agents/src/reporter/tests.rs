//! The assignments of Fielding et al., section 5.2.4, in a hall with the red base at its left end.

use glam::Vec3;
use greenroom_world::{Name, ObjectState, OwnBody, SeenObject};
use serde_json::json;

use super::*;
use crate::messages::Assignment;
use crate::runtime::Offer;
use crate::testkit::{self, Rehearsal};

const RED_FLAG: Name = Name::fixed("red-flag");
const BLUE_FLAG: Name = Name::fixed("blue-flag");
const WATCH_RED: Assignment = Assignment::Watch(Name::fixed("red-base"));

fn reporter(keys: serde_json::Value, assignment: Assignment) -> Rehearsal<Reporter> {
    let mut reporter = testkit::rehearse::<Reporter>("reporter", Side::Green, keys);
    reporter.percept.body =
        Some(OwnBody::new(AgentId::new("reporter"), Side::Green, Vec3::new(20.5, 5.5, 0.0)));
    reporter.meet("desk", Offer::EDITOR, Side::Green).receive("desk", Assign::new(assignment));
    reporter
}

fn flag(id: Name, state: Name, x: f32) -> SeenObject {
    let mut flag = SeenObject::from(testkit::hall().stage.object(id).unwrap());
    (flag.state, flag.position.x, flag.carrier) =
        (state, x, (state == ObjectState::CARRIED).then(|| AgentId::new("somebody")));
    flag
}

fn doing(reporter: &mut Rehearsal<Reporter>, objects: &[SeenObject]) -> Assignment {
    reporter.percept.objects = objects.to_vec();
    reporter.step().role.legwork.doing()
}

/// Moves the body as the reporter asks for so long, and gives the places passed.
fn walk(reporter: &mut Rehearsal<Reporter>, ticks: usize) -> Vec<Vec3> {
    let stage = testkit::hall().stage.clone();
    let mut stride = || {
        let step = reporter.step().action().movement.clamp_length_max(1.0) * stage.physics.speed / 10.0;
        let body = reporter.percept.body.as_mut().unwrap();
        body.position = stage.space.travel(body.position, step);
        body.position
    };
    (0..ticks).map(|_| stride()).collect()
}

#[test]
fn a_roamer_walks_from_base_to_base() {
    let places = walk(&mut reporter(json!({}), Assignment::Roam), 400);
    assert!(places.iter().any(|place| place.x < 6.0) && places.iter().any(|place| place.x > 35.0));
}

#[test]
fn a_watcher_stands_near_its_base_and_faces_it() {
    let mut reporter = reporter(json!({}), WATCH_RED);
    let to_base = Vec3::new(0.5, 4.5, 0.0) - walk(&mut reporter, 100)[99];
    assert!((3.0..11.0).contains(&to_base.length()));
    assert_eq!((reporter.action().movement, reporter.action().look), (Vec3::ZERO, Some(to_base)));
}

#[test]
fn a_watcher_pursues_the_flag_of_its_own_base_unless_it_is_told_not_to() {
    let (red, blue) =
        (flag(RED_FLAG, ObjectState::CARRIED, 35.0), flag(BLUE_FLAG, ObjectState::CARRIED, 35.0));
    let mut watcher = reporter(json!({}), WATCH_RED);
    assert_eq!(doing(&mut watcher, &[blue]), WATCH_RED);
    assert_eq!(doing(&mut watcher, &[red]), Assignment::Pursue(RED_FLAG));
    assert!(watcher.action().movement.x > 0.9);
    assert_eq!(doing(&mut reporter(json!({ "watchers_pursue": false }), WATCH_RED), &[red]), WATCH_RED);
}

#[test]
fn a_dropped_flag_is_more_interesting_than_a_carried_one() {
    let (mut roamer, carried) =
        (reporter(json!({}), Assignment::Roam), flag(RED_FLAG, ObjectState::CARRIED, 25.0));
    assert_eq!(doing(&mut roamer, &[carried]), Assignment::Pursue(RED_FLAG));
    assert_eq!(
        doing(&mut roamer, &[flag(BLUE_FLAG, ObjectState::DROPPED, 30.0), carried]),
        Assignment::Pursue(BLUE_FLAG)
    );
}

#[test]
fn a_pursuit_ends_when_the_flag_is_home_or_lost() {
    let (mut watcher, carried) = (reporter(json!({}), WATCH_RED), flag(RED_FLAG, ObjectState::CARRIED, 25.0));
    doing(&mut watcher, &[carried]);
    assert_eq!(doing(&mut watcher, &[flag(RED_FLAG, ObjectState::HOME, 0.5)]), WATCH_RED);
    doing(&mut watcher, &[carried]);
    assert_eq!(doing(&mut watcher, &[]), Assignment::Pursue(RED_FLAG));
    assert_eq!(doing(watcher.wait(Span::seconds(3)), &[]), WATCH_RED);
}

#[test]
fn a_killed_reporter_tells_its_editor_and_forgets_all_but_its_orders() {
    let (mut watcher, carried) = (reporter(json!({}), WATCH_RED), flag(RED_FLAG, ObjectState::CARRIED, 25.0));
    doing(&mut watcher, &[carried]);
    assert_eq!(watcher.sent::<Report>()[0].0, [AgentId::new("desk")]);
    let body = watcher.percept.body.take();
    doing(&mut watcher, &[]);
    assert_eq!(
        watcher.sent::<Status>().pop().unwrap().1,
        Status { position: None, assigned: WATCH_RED, doing: WATCH_RED }
    );

    watcher.percept.body = body;
    doing(&mut watcher, &[flag(RED_FLAG, ObjectState::HOME, 0.5)]);
    assert_eq!(watcher.sent::<Report>(), [], "with its memory it would have claimed a return");
}
