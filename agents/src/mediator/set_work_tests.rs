//! Plays a crash, which needs one medic, against a mediator that learns from the press.

use glam::Vec3;
use greenroom_world::Side;
use serde_json::json;

use super::*;
use crate::messages::SubjectSighting;
use crate::testkit::{self, Rehearsal, site};

type Mediation = Rehearsal<Mediator>;

fn at(x: f32) -> Vec3 {
    Vec3::new(x, 0.5, 0.0)
}

fn add_medic(mediator: &mut Mediation, name: &str, x: f32) {
    mediator
        .meet(name, Offer::PARTICIPANT, Side::Red)
        .receive(name, Advertise::new(vec!["first-aid".into()]));
    mediator.receive(name, Situation::at(at(x)));
}

fn invited(mediator: &mut Mediation) -> Vec<String> {
    mediator.sent::<Invite>().iter().map(|(to, _)| to[0].to_string()).collect()
}

fn request(mediator: &mut Mediation, number: u8) {
    let place = at(f32::from(number) * 20.0 - 9.5);
    mediator.receive("caller", Recruit::new("crash".into()).about(Some(site(number)), Some(place))).step();
}

/// Team 1 is `ada`, who is at `x` and has accepted a crash at 10.5.
fn team(x: f32) -> Mediation {
    let keys = json!({ "exploration": 0, "evidence": "press" });
    let mut mediator = testkit::rehearse_in::<Mediator>(testkit::street(), "mediator", Side::Green, keys);
    mediator.meet("caller", Offer::PARTICIPANT, Side::Red).meet("editor", Offer::EDITOR, Side::Green);
    add_medic(&mut mediator, "ada", x);
    request(&mut mediator, 1);
    assert_eq!(invited(&mut mediator), ["ada"]);
    let arrives = mediator.percept.time + Span::seconds((x / 4.0) as u64);
    mediator.receive("ada", Accept::new(1).arriving(Some(arrives))).step();
    mediator
}

fn tell_state(mediator: &mut Mediation, state: &str) {
    let mut situation = Situation::at(at(11.0));
    situation.subject = Some(SubjectSighting::new(1, state.into(), mediator.percept.time));
    mediator.receive("ada", situation).step();
}

fn last_log(mediator: &mut Mediation) -> TeamLog {
    mediator.sent::<TeamLog>().into_iter().map(|(_, log)| log).rfind(|log| log.team == 1).unwrap()
}

#[test]
fn a_member_who_does_not_set_out_is_replaced_long_before_it_is_due() {
    let mut mediator = team(70.0);
    add_medic(&mut mediator, "bo", 90.0);
    assert!(invited(mediator.wait(Span::seconds(3))).is_empty());
    assert_eq!(invited(mediator.wait(Span::seconds(1))), ["bo"]);
}

#[test]
fn a_member_on_its_way_gives_way_only_to_one_who_is_much_nearer() {
    for (x, expected) in [(85.0, 0), (12.0, 1)] {
        let mut mediator = team(99.0);
        add_medic(&mut mediator, "bo", x);
        for second in 1..=6 {
            mediator.receive("ada", Situation::at(at(99.0 - second as f32))).wait(Span::seconds(1));
        }
        assert_eq!(invited(&mut mediator).len(), expected, "{x}");
    }
}

#[test]
fn members_are_freed_before_the_press_says_how_they_did() {
    let mut mediator = team(11.0);
    tell_state(mediator.wait(Span::seconds(11)), "lost");
    assert_eq!(mediator.sent::<Dismiss>().len(), 1);
    assert_eq!(last_log(&mut mediator).believed, None);
    request(&mut mediator, 2);
    assert_eq!(invited(&mut mediator), ["ada"]);
    mediator.receive("ada", Accept::new(2)).wait(Span::seconds(52));

    // The story comes after the first team's deadline, and must not end the second team's booking.
    mediator.receive("editor", Story::new(1, Claim::new("crash-lost".into(), site(1), None))).step();
    let log = last_log(&mut mediator);
    assert_eq!((log.believed, log.invitations[0].went_well), (Some(TeamOutcome::Failed), Some(false)));
    assert!(mediator.sent::<Dismiss>().is_empty());
}

#[test]
fn nobody_is_blamed_for_work_that_there_was_no_time_for() {
    let mut mediator = team(11.0);
    tell_state(mediator.wait(Span::seconds(3)), "lost");
    mediator
        .wait(Span::seconds(20))
        .receive("editor", Story::new(1, Claim::new("crash-lost".into(), site(1), None)));
    let log = last_log(mediator.step());
    assert_eq!((log.believed, log.invitations[0].went_well), (Some(TeamOutcome::Failed), None));
}

#[test]
fn a_team_that_finds_nothing_was_needless() {
    let mut mediator = team(11.0);
    tell_state(mediator.step(), "home");
    assert_eq!(last_log(&mut mediator).believed, Some(TeamOutcome::Needless));
}

#[test]
fn a_free_member_is_sent_ahead_while_its_team_waits_for_a_busy_one() {
    let keys = json!({ "exploration": 0 });
    let mut mediator = testkit::rehearse_in::<Mediator>(testkit::street(), "mediator", Side::Green, keys);
    mediator.meet("caller", Offer::PARTICIPANT, Side::Red);
    for (name, role, x) in [("pump", "water", 11.0), ("near", "height", 11.0), ("far", "height", 95.0)] {
        mediator.meet(name, Offer::SETS_OUT, Side::Red).receive(name, Advertise::new(vec![role.into()]));
        mediator.receive(name, Situation::at(at(x)));
    }
    let mut slow = Situation::at(at(10.5));
    slow.speed = Some(0.1);
    mediator.receive("near", slow);
    let fire = |number, x| {
        let mut recruit = Recruit::new("fire".into()).about(Some(site(number)), Some(at(x)));
        recruit.deadline = Some(Time::START + Span::seconds(100));
        recruit
    };
    mediator.receive("caller", fire(1, 10.5)).step();
    assert_eq!(invited(&mut mediator), ["near", "pump"]);
    let acceptance = Accept::new(1).arriving(Some(mediator.percept.time));
    mediator.receive("pump", acceptance).receive("near", acceptance).step();

    mediator.receive("caller", fire(4, 70.5)).step();
    assert!(invited(&mut mediator).is_empty());
    let (to, set_out) = mediator.sent::<SetOut>().remove(0);
    assert_eq!((to, set_out.subject), (vec![AgentId::new("far")], site(4)));
}
