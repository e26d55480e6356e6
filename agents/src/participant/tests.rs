//! A red participant in a hall, with its own base at the left end and the blue one at the right.

use glam::Vec3;
use greenroom_world::{Name, ObjectState, OwnBody, SeenObject, Side, Sighting};
use serde_json::{Value, json};

use super::*;
use crate::messages::{
    Dismiss, Invite, Member, Recruit, Sorry, TeamOutcome, Tell, Terms, Trace, Whereabouts,
};
use crate::runtime::Offer;
use crate::testkit::{self, Rehearsal};

fn at(x: f32) -> Vec3 {
    Vec3::new(x, 4.5, 0.0)
}

/// The participant `red-1`, with these weights, `x` metres from the left end.
fn player(weights: Value, x: f32) -> Rehearsal<Participant> {
    let mut player = testkit::rehearse::<Participant>("red-1", Side::Red, json!({ "weights": weights }));
    player.percept.body = Some(OwnBody::new(AgentId::new("red-1"), Side::Red, at(x)));
    player.meet("mediator", Offer::MEDIATOR, Side::Green);
    player.meet("red-2", Offer::PARTICIPANT, Side::Red).meet("blue-1", Offer::PARTICIPANT, Side::Blue);
    player
}

fn see_flag(player: &mut Rehearsal<Participant>, id: &str, state: Name, x: f32, carrier: Option<&str>) {
    let mut flag = SeenObject::from(testkit::hall().stage.object(id.into()).unwrap());
    flag.state = state;
    flag.position = at(x);
    flag.carrier = carrier.map(AgentId::new);
    player.percept.objects = vec![flag];
}

fn see_bodies(player: &mut Rehearsal<Participant>, bodies: &[(Side, Vec3)]) {
    let here = player.percept.body.unwrap().position;
    player.percept.sightings =
        bodies.iter().map(|&(side, place)| Sighting::new(None, side, place, here)).collect();
}

/// Plays one tick. Returns the task, and whether the body heads right (1) or left (-1).
fn play(player: &mut Rehearsal<Participant>) -> (Task, f32) {
    let heading = player.step().action().movement.x.signum();
    (player.role.plan.task, heading)
}

/// Makes the player the only member of a team.
fn join(player: &mut Rehearsal<Participant>, request: &str, role: &str) {
    let request = Name::new(request);
    let role = Name::new(role);
    let members = vec![Member::new(AgentId::new("red-1"), role)];
    let subject = if request == "raid" { "blue" } else { "red" };
    let terms =
        Terms::new(members, player.percept.time, &testkit::hall().requests[&request], Some(subject.into()));
    player.receive("mediator", Invite::new(1, request, role));
    player.receive("mediator", Muster::new(1, Recruit::new(request), terms));
}

#[test]
fn weights_decide_between_attack_and_defence() {
    assert_eq!(play(&mut player(json!({ "attack": 0.9, "defend": 0.4 }), 15.0)), (Task::Attack, 1.0));
    assert_eq!(play(&mut player(json!({ "attack": 0.4, "defend": 0.9 }), 15.0)), (Task::Defend, -1.0));
    assert_eq!(play(&mut player(json!({ "attack": 0, "defend": 0 }), 15.0)).0, Task::Roam);
}

#[test]
fn a_carrier_runs_for_home_whatever_its_weights() {
    let mut player = player(json!({ "attack": 0 }), 35.0);
    see_flag(&mut player, "blue-flag", ObjectState::CARRIED, 35.0, Some("red-1"));
    assert_eq!(play(&mut player), (Task::Attack, -1.0));
}

#[test]
fn it_escorts_chases_and_returns_as_the_flags_move() {
    let cases = [
        ("blue-flag", ObjectState::CARRIED, Some("red-2"), Task::Escort),
        ("red-flag", ObjectState::CARRIED, Some("blue-1"), Task::Chase),
        ("red-flag", ObjectState::DROPPED, None, Task::Return),
    ];
    for (flag, state, carrier, task) in cases {
        let mut player = player(json!({}), 30.0);
        see_flag(&mut player, flag, state, 24.0, carrier);
        assert_eq!(play(&mut player), (task, -1.0));
    }
}

#[test]
fn it_learns_of_an_unseen_theft_only_from_a_teammate() {
    let mut player = player(json!({}), 30.0);
    assert_eq!(play(&mut player).0, Task::Attack);
    let whereabouts = Some(Whereabouts { state: ObjectState::CARRIED, position: at(5.0), carrier: None });
    let traces = vec![Trace { object: "red-flag".into(), time: player.percept.time, whereabouts }];
    player.receive(
        "red-2",
        Callout { position: Some(at(2.0)), task: Task::Chase, target: None, foe: None, traces },
    );
    assert_eq!(play(&mut player), (Task::Chase, -1.0));
    assert!(player.sent::<Callout>().iter().all(|(to, _)| *to == [AgentId::new("red-2")]));
}

#[test]
fn it_seeks_cover_only_when_hurt_and_threatened() {
    let task = |health, enemies: &[(Side, Vec3)]| {
        let mut player = player(json!({}), 20.0);
        player.percept.body.as_mut().unwrap().health = health;
        see_bodies(&mut player, enemies);
        play(&mut player).0
    };
    let enemy = [(Side::Blue, at(30.0))];
    assert_eq!(
        [task(0.2, &enemy), task(1.0, &enemy), task(0.2, &[])],
        [Task::Cover, Task::Attack, Task::Attack]
    );
}

#[test]
fn it_shoots_at_enemies_but_not_at_green_nor_past_a_friend() {
    let fires = |bodies: &[(Side, Vec3)]| {
        let mut player = player(json!({}), 10.0);
        see_bodies(&mut player, bodies);
        player.step().action().fire.is_some()
    };
    assert!(fires(&[(Side::Blue, at(18.0))]));
    assert!(!fires(&[(Side::Green, at(18.0))]));
    assert!(!fires(&[(Side::Red, at(14.0) + Vec3::Y * 0.4), (Side::Blue, at(18.0))]));
}

#[test]
fn a_team_changes_what_its_member_does_until_it_is_dismissed() {
    let mut player = player(json!({}), 25.0);
    assert_eq!(play(&mut player).0, Task::Attack);
    join(&mut player, "defence", "guard");
    assert_eq!(play(&mut player), (Task::Defend, -1.0));
    player.receive("mediator", Dismiss::new(1, TeamOutcome::Succeeded)).wait(RETHINK_EVERY);
    assert_eq!(play(&mut player).0, Task::Attack);
}

#[test]
fn with_no_plan_in_hand_a_member_takes_cover_as_soon_as_anybody_else() {
    let tasks = |is_member: bool| {
        [0.2, 0.3, 0.4, 0.5, 0.58, 1.0].map(|health| {
            let mut player = player(json!({}), 20.0);
            if is_member {
                join(&mut player, "raid", "runner");
            }
            player.percept.body.as_mut().unwrap().health = health;
            see_bodies(&mut player, &[(Side::Blue, at(30.0))]);
            play(&mut player).0
        })
    };
    assert_eq!(tasks(true), tasks(false));
    assert!(tasks(true).contains(&Task::Cover) && tasks(true).contains(&Task::Attack));
}

#[test]
fn with_no_plan_in_hand_a_member_collects_as_readily_as_anybody_else() {
    let tasks = |is_member: bool| {
        [0.3, 0.5, 0.6, 0.7, 1.0].map(|health| {
            let mut player = player(json!({}), 20.0);
            if is_member {
                join(&mut player, "raid", "runner");
            }
            player.percept.body.as_mut().unwrap().health = health;
            player.percept.items = testkit::hall().stage.items.clone();
            play(&mut player).0
        })
    };
    assert_eq!(tasks(true), tasks(false));
    assert!(tasks(true).contains(&Task::Collect) && tasks(true).contains(&Task::Attack));
}

#[test]
fn it_declines_while_dead_or_in_another_team() {
    let invite = Invite::new(2, "raid".into(), "runner".into());
    let mut busy = player(json!({}), 10.0);
    let mut dead = player(json!({}), 10.0);
    join(&mut busy, "defence", "guard");
    dead.percept.body = None;
    assert_eq!(busy.receive("mediator", invite).sent::<Sorry>().len(), 1);
    assert_eq!(dead.receive("mediator", invite).sent::<Sorry>().len(), 1);
}

#[test]
fn it_withdraws_its_advert_while_it_is_dead() {
    let mut player = player(json!({}), 10.0);
    let body = player.step().percept.body.take();
    assert!(matches!(&player.step().step().sent::<Advertise>()[..], [(_, only)] if only.roles.is_empty()));
    player.percept.body = body;
    assert_eq!(player.step().step().sent::<Advertise>().len(), 1);
}

#[test]
fn a_raider_turns_back_for_its_own_flag() {
    let mut player = player(json!({}), 30.0);
    join(&mut player, "raid", "runner");
    see_flag(&mut player, "red-flag", ObjectState::CARRIED, 24.0, Some("blue-1"));
    assert_eq!(play(&mut player), (Task::Chase, -1.0));
}

#[test]
fn it_asks_for_the_team_that_suits_its_task() {
    let request = |weights| player(weights, 15.0).wait(Span::seconds(16)).sent::<Recruit>().remove(0).1;
    assert_eq!(request(json!({ "defend": 0 })).request, "raid");
    let defence = request(json!({ "attack": 0 }));
    assert_eq!((defence.request, defence.subject), ("defence".into(), Some("red".into())));
}

#[test]
fn it_asks_for_no_guard_while_it_chases_a_thief() {
    let mut player = player(json!({}), 30.0);
    see_flag(&mut player, "red-flag", ObjectState::CARRIED, 24.0, Some("blue-1"));
    assert!(player.wait(Span::seconds(16)).sent::<Recruit>().is_empty());
    assert_eq!(player.role.plan.task, Task::Chase);
}

#[test]
fn a_member_knows_that_it_was_the_one_to_return_the_flag() {
    let mut player = player(json!({}), 20.0);
    let mut claims = Vec::new();
    see_flag(&mut player, "red-flag", ObjectState::DROPPED, 20.5, None);
    player.step().percept.objects.clear();
    player.role.inference.observe(&player.percept, &testkit::hall().stage, &mut claims);
    assert_eq!((claims[0].kind, claims[0].player), ("flag-return".into(), Some(AgentId::new("red-1"))));
}

#[test]
fn a_member_tells_the_mediator_of_its_own_capture() {
    let mut player = player(json!({}), 1.0);
    join(&mut player, "raid", "runner");
    see_flag(&mut player, "blue-flag", ObjectState::CARRIED, 1.0, Some("red-1"));
    assert_eq!(player.step().sent::<Tell>(), []);
    player.percept.objects.clear();
    player.percept.scores.red = 1;
    assert_eq!(player.step().sent::<Tell>()[0].1.claim.player, Some(AgentId::new("red-1")));
}
