use greenroom_world::Span;
use serde_json::json;

use super::*;
use crate::messages::{Claim, TeamOutcome};
use crate::runtime::Offer;
use crate::testkit::{self, Rehearsal};

type Mediation = Rehearsal<Mediator>;

/// Three a side, who all offer every role.
fn mediator() -> Mediation {
    let mut mediator = testkit::rehearse::<Mediator>("mediator", Side::Green, json!({}));
    for (side, number) in Side::PLAYING.into_iter().flat_map(|side| (1..=3).map(move |number| (side, number)))
    {
        let (name, roles) =
            (format!("{side}-{number}"), ["runner", "escort", "guard"].map(Name::fixed).to_vec());
        mediator.meet(&name, Offer::PARTICIPANT, side).receive(&name, Advertise { roles });
    }
    mediator
}

fn ask(mediator: &mut Mediation, request: &str) -> Vec<String> {
    mediator.receive("red-1", Recruit { subject: Some("red".into()), ..Recruit::new(request.into()) });
    invited(mediator)
}

fn invited(mediator: &mut Mediation) -> Vec<String> {
    mediator.step().sent::<Invite>().iter().map(|(to, invite)| format!("{} {}", invite.role, to[0])).collect()
}

fn with_raid_under_way() -> Mediation {
    let mut mediator = mediator();
    assert_eq!(ask(&mut mediator, "raid"), ["runner red-1", "escort red-2"]);
    mediator.receive("red-1", Accept { team: 1 }).receive("red-2", Accept { team: 1 }).step();
    assert_eq!(mediator.sent::<Muster>()[0].0, ["red-1", "red-2"].map(AgentId::new));
    mediator
}

fn tell_capture(mediator: &mut Mediation, teller: &str, subject: &str, player: &str) {
    let claim = Claim::new("flag-capture".into(), subject.into(), Some(AgentId::new(player)));
    mediator.receive(teller, Tell { team: 1, claim }).step();
}

fn belief(mediator: &mut Mediation) -> Option<TeamOutcome> {
    mediator.sent::<TeamLog>().pop().and_then(|(_, log)| log.believed)
}

#[test]
fn a_request_gets_and_or_teams_from_the_requesters_side() {
    let log = with_raid_under_way().sent::<TeamLog>().pop().unwrap().1;
    assert_eq!(log.chosen.as_deref(), Some("AND(OR(red-1, red-3), red-2)"));
    assert_eq!(log.candidates.len(), 5);
    assert!(log.candidates.iter().all(|team| team.accept == 0.5 && !team.expression.contains("blue")));
}

#[test]
fn an_alternate_is_invited_when_the_first_choice_declines_or_stays_silent() {
    let mut mediator = mediator();
    assert_eq!(ask(&mut mediator, "defence"), ["guard red-1"]);
    assert_eq!(invited(mediator.receive("red-1", Sorry { team: 1 })), ["guard red-2"]);
    assert_eq!(invited(mediator.wait(Span::seconds(1))), ["guard red-3"]);
    mediator.receive("red-3", Sorry { team: 1 }).step();
    assert_eq!(belief(&mut mediator), Some(TeamOutcome::Declined));
    assert_eq!(mediator.sent::<Sorry>()[0].0, [AgentId::new("red-1")]);
}

#[test]
fn nobody_is_booked_twice() {
    let mut mediator = with_raid_under_way();
    assert_eq!(ask(&mut mediator, "raid"), [""; 0]);
    assert_eq!(belief(&mut mediator), Some(TeamOutcome::NoTeam));
    assert_eq!(ask(&mut mediator, "defence"), ["guard red-3"]);
}

#[test]
fn only_a_members_word_of_a_members_capture_is_success() {
    let mut mediator = with_raid_under_way();
    tell_capture(&mut mediator, "red-3", "blue", "red-1");
    tell_capture(&mut mediator, "red-2", "blue", "red-3");
    assert_eq!(belief(&mut mediator), None);
    tell_capture(&mut mediator, "red-2", "blue", "red-1");
    assert_eq!(belief(&mut mediator), Some(TeamOutcome::Succeeded));
    assert_eq!(ask(&mut mediator, "raid"), ["runner red-1", "escort red-2"]);
}

#[test]
fn a_raid_that_runs_out_of_time_fails_and_other_players_are_tried_next() {
    let mut mediator = with_raid_under_way();
    assert_eq!(belief(mediator.wait(Span::seconds(91))), Some(TeamOutcome::Failed));
    let next = ask(&mut mediator, "raid");
    assert!(next.len() == 2 && next[0] != "runner red-1" && next[1] != "escort red-2", "{next:?}");
}

#[test]
fn a_defence_succeeds_by_lasting_and_fails_only_by_its_own_flag() {
    let defence = |subject| {
        let mut mediator = mediator();
        ask(&mut mediator, "defence");
        mediator.receive("red-1", Accept { team: 1 }).step();
        tell_capture(&mut mediator, "red-1", subject, "somebody");
        belief(mediator.wait(Span::seconds(61)))
    };
    assert_eq!([defence("blue"), defence("red")], [Some(TeamOutcome::Succeeded), Some(TeamOutcome::Failed)]);
}
