//! A participant among incidents, in a street with a site every 20 metres.

use glam::Vec3;
use greenroom_world::games::Incident;
use greenroom_world::{Name, Object, Side, Span};
use serde_json::{Value, json};

use crate::messages::{Claim, Intent, Pledge, Report, SetOut, Story};
use crate::participant::Participant;
use crate::runtime::Offer;
use crate::testkit::{self, Rehearsal, site};

/// A pump at `x`, with an editor and no mediator. A free ladder stands at the street's middle.
fn pump(x: f32, keys: Value) -> Rehearsal<Participant> {
    let mut pump =
        testkit::rehearse_offering::<Participant>(testkit::street(), "pump", Side::Red, keys, &["water"]);
    pump.percept.body.as_mut().unwrap().position = at(x);
    pump.meet("editor", Offer::EDITOR, Side::Green).meet("ladder", "height".into(), Side::Red);
    pump.meet("rival", "water".into(), Side::Red).receive("ladder", Intent::new(at(50.0), 4.0)).step();
    pump
}

fn at(x: f32) -> Vec3 {
    Vec3::new(x, 0.5, 0.0)
}

fn hear_of_fire(pump: &mut Rehearsal<Participant>, number: u8) {
    pump.receive("editor", Story::new(number.into(), Claim::new("fire".into(), site(number), None)));
}

fn pledged(pump: &mut Rehearsal<Participant>) -> Option<Name> {
    pump.wait(Span::seconds(1)).sent::<Intent>().pop().unwrap().1.pledge.map(|pledge| pledge.site)
}

fn pledge(x: f32, number: u8, need: &str, pump: &Rehearsal<Participant>) -> Intent {
    Intent {
        pledge: Some(Pledge::new(site(number), need.into(), pump.percept.time)),
        ..Intent::new(at(x), 4.0)
    }
}

#[test]
fn it_takes_the_nearer_incident_unless_somebody_waits_at_the_other() {
    let mut near = pump(75.0, json!({}));
    hear_of_fire(&mut near, 1);
    hear_of_fire(&mut near, 3);
    assert_eq!(pledged(&mut near), Some(site(3)));

    let mut joining = pump(75.0, json!({}));
    joining.receive("ladder", pledge(10.0, 1, "height", &joining));
    hear_of_fire(&mut joining, 1);
    hear_of_fire(&mut joining, 3);
    assert_eq!(pledged(&mut joining), Some(site(1)));
    assert!(joining.action().movement.x < 0.0);
}

#[test]
fn it_gives_way_to_one_who_is_sooner_and_takes_over_when_that_one_stalls() {
    let mut pump = pump(90.0, json!({}));
    hear_of_fire(&mut pump, 1);
    assert_eq!(pledged(&mut pump), Some(site(1)));
    let promise = pledge(30.0, 1, "water", &pump);
    assert_eq!(pledged(pump.receive("rival", promise)), None);
    pump.wait(Span::seconds(3));
    assert_eq!(pledged(pump.receive("rival", promise)), Some(site(1)));
}

#[test]
fn an_unreliable_one_promises_and_stays_where_it_is() {
    let mut pump = pump(90.0, json!({ "reliability": 0 }));
    hear_of_fire(&mut pump, 1);
    assert_eq!(pledged(&mut pump), Some(site(1)));
    assert_eq!(pump.action().movement, Vec3::ZERO);
}

#[test]
fn it_works_on_what_it_finds_and_tells_the_others_when_there_is_nothing() {
    let mut working = pump(11.0, json!({}));
    let fire = Object::new(site(1), "fire".into(), None, at(10.5));
    working.percept.objects.push((&fire).into());
    working.percept.objects[0].state = "fire".into();
    hear_of_fire(&mut working, 1);
    assert_eq!(working.wait(Span::seconds(1)).action().deed.unwrap().verb, Incident::WORK);
    assert_eq!(working.sent::<Report>().len(), 1);

    let mut misled = pump(11.0, json!({}));
    hear_of_fire(&mut misled, 1);
    let (_, last) = misled.wait(Span::seconds(1)).sent::<Intent>().pop().unwrap();
    assert_eq!((last.over, last.pledge), (Some(site(1)), None));
}

#[test]
fn it_sets_out_when_its_mediator_asks_and_stops_when_that_is_not_renewed() {
    for (reliability, moves) in [(1, true), (0, false)] {
        let mut pump = pump(90.0, json!({ "reliability": reliability }));
        let until = pump.percept.time + Span::seconds(4);
        pump.meet("mediator", Offer::MEDIATOR, Side::Green);
        pump.receive("mediator", SetOut::new(site(1), at(10.5), until)).wait(Span::seconds(3));
        assert_eq!(pump.action().movement.x < 0.0, moves);
        assert_eq!(pump.wait(Span::seconds(2)).action().movement, Vec3::ZERO);
    }
}

#[test]
fn it_decides_only_once_whether_to_go_to_an_incident() {
    let mut pump = pump(90.0, json!({ "reliability": 0.5 }));
    pump.meet("mediator", Offer::MEDIATOR, Side::Green);
    let mut moves = Vec::new();
    for _ in 0..12 {
        let until = pump.percept.time + Span::seconds(1);
        moves.push(
            pump.receive("mediator", SetOut::new(site(1), at(10.5), until)).step().action().movement
                != Vec3::ZERO,
        );
        pump.wait(Span::seconds(3));
    }
    assert!(moves.iter().all(|&moved| moved == moves[0]), "{moves:?}");
}
