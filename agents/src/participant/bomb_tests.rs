//! A red participant in a game of Bomb, midway between the two sites of a hall.

use greenroom_world::games::Bomb;
use greenroom_world::{ObjectState, OwnBody, Phase, SeenObject, Side, Sighting};
use serde_json::json;

use super::*;
use crate::messages::{Dismiss, Member, Recruit, TeamOutcome, Terms};
use crate::testkit::{self, Rehearsal};

type Player = Rehearsal<Participant>;

fn at(x: f32) -> Vec3 {
    Vec3::new(x, 4.5, 0.0)
}

fn player_in(phase: Name) -> Player {
    let mut player: Player = testkit::rehearse_in(testkit::hall_with_sites(), "red-1", Side::Red, json!({}));
    player.percept.body = Some(OwnBody::new(AgentId::new("red-1"), Side::Red, at(20.5)));
    player.percept.phase = Some(Phase::new(phase, Time::START, None));
    player.meet("mediator", Offer::MEDIATOR, Side::Green);
    player
}

fn attacker() -> Player {
    player_in(Bomb::phases(Side::Red)[0])
}

fn seen(id: &str, state: Name) -> SeenObject {
    let mut object = SeenObject::from(testkit::hall_with_sites().stage.object(id.into()).unwrap());
    object.state = state;
    object
}

fn see_bomb_held(player: &mut Player, carrier: &str, x: f32) {
    let mut bomb = seen("bomb", ObjectState::CARRIED);
    bomb.carrier = Some(AgentId::new(carrier));
    bomb.position = at(x);
    player.percept.objects = vec![bomb];
}

/// Makes the player a member of a `push` that forms now.
fn join_push(player: &mut Player, role: &str, site: Option<Name>) {
    let request = Name::new("push");
    let members = vec![Member::new(AgentId::new("red-1"), role.into())];
    let terms =
        Terms::new(members, player.percept.time, &testkit::hall_with_sites().requests[&request], site);
    player.receive("mediator", Invite::new(1, request, role.into()));
    player.receive("mediator", Muster::new(1, Recruit::new(request).about(site, None), terms));
}

/// Plays a second, and returns the site that the player is then making for.
fn chosen_site(player: &mut Player) -> Name {
    player.wait(Span::seconds(1));
    player.role.playbook.target(player.role.plan).unwrap().id
}

/// A carrier, and the site that it has not chosen for itself.
fn carrier_and_other_site() -> (Player, Name) {
    let mut player = attacker();
    see_bomb_held(&mut player, "red-1", 20.5);
    let other = if chosen_site(&mut player) == "site-1" { "site-2" } else { "site-1" };
    (player, other.into())
}

#[test]
fn a_carrier_goes_where_its_team_says_and_does_not_turn_back_when_that_ends() {
    let (mut player, other) = carrier_and_other_site();
    join_push(&mut player, "planter", Some(other));
    assert_eq!(chosen_site(&mut player), other);
    player.receive("mediator", Dismiss::new(1, TeamOutcome::Failed));
    assert_eq!(chosen_site(&mut player), other);
}

#[test]
fn a_new_carrier_does_not_take_over_the_site_of_the_one_who_fell() {
    let (_, other) = carrier_and_other_site();
    let mut player = attacker();
    join_push(&mut player, "planter", Some(other));
    player.wait(Span::seconds(1));
    see_bomb_held(&mut player, "red-1", 20.5);
    assert_ne!(chosen_site(&mut player), other);
}

#[test]
fn an_escort_turns_to_fight_an_enemy_in_sight() {
    let task = |enemies: &[Vec3]| {
        let mut player = attacker();
        join_push(&mut player, "escort", None);
        see_bomb_held(&mut player, "red-2", 24.0);
        player.percept.sightings =
            enemies.iter().map(|&place| Sighting::new(None, Side::Blue, place, at(20.5))).collect();
        player.step().role.plan.task
    };
    assert_eq!([task(&[]), task(&[at(35.0)])], [Task::Escort, Task::Hunt]);
}

#[test]
fn a_defender_asks_for_a_retake_only_once_it_has_found_the_bomb() {
    let mut player = player_in(Bomb::phases(Side::Blue)[1]);
    player.percept.phase.as_mut().unwrap().since = Time::START + Span::TICK;
    assert!(player.wait(Span::seconds(16)).sent::<Recruit>().is_empty());
    assert_eq!(player.role.plan.task, Task::Use);

    player.percept.objects = vec![seen("site-1", ObjectState::HOME), seen("site-2", Bomb::PLANTED)];
    let (_, recruit) = player.wait(Span::seconds(16)).sent::<Recruit>().remove(0);
    assert_eq!((recruit.request, recruit.subject), ("retake".into(), Some("site-2".into())));
}
