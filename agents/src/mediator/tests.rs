//! Plays the team protocol against one mediator, message by message.

use greenroom_world::{Side, Span};
use serde_json::json;

use super::*;
use crate::messages::{Claim, TeamOutcome};
use crate::runtime::Offer;
use crate::testkit::{self, Rehearsal};

type Mediation = Rehearsal<Mediator>;

/// A mediator that does not explore, with three players on each side who all offer every role.
fn mediator() -> Mediation {
    mediator_with(json!({ "exploration": 0 }))
}

fn mediator_with(keys: serde_json::Value) -> Mediation {
    let mut mediator = testkit::rehearse::<Mediator>("mediator", Side::Green, keys);
    for side in Side::PLAYING {
        for number in 1..=3 {
            let name = format!("{side}-{number}");
            let roles = ["runner", "escort", "guard"].map(Name::fixed).to_vec();
            mediator.meet(&name, Offer::PARTICIPANT, side).receive(&name, Advertise::new(roles));
        }
    }
    mediator
}

/// Makes a request as `red-1`, and returns the invitations that follow.
fn ask(mediator: &mut Mediation, request: &str) -> Vec<String> {
    let subject = if request == "raid" { "blue" } else { "red" };
    mediator.receive("red-1", Recruit::new(request.into()).about(Some(subject.into()), None));
    invited(mediator)
}

/// Steps the mediator, and returns each new invitation as `ROLE AGENT`.
fn invited(mediator: &mut Mediation) -> Vec<String> {
    mediator.step().sent::<Invite>().iter().map(|(to, invite)| format!("{} {}", invite.role, to[0])).collect()
}

fn with_raid_under_way() -> Mediation {
    form_raid(mediator())
}

/// Forms team 1 for a raid, with `red-1` as runner and `red-2` as escort.
fn form_raid(mut mediator: Mediation) -> Mediation {
    assert_eq!(ask(&mut mediator, "raid"), ["runner red-1", "escort red-2"]);
    mediator.receive("red-1", Accept::new(1)).receive("red-2", Accept::new(1)).step();
    assert_eq!(mediator.sent::<Muster>()[0].0, ["red-1", "red-2"].map(AgentId::new));
    mediator
}

fn tell_capture(mediator: &mut Mediation, teller: &str, subject: &str, player: &str) {
    let claim = Claim::new("flag-capture".into(), subject.into(), Some(AgentId::new(player)));
    mediator.receive(teller, Tell::new(1, claim)).step();
}

/// The outcome in the latest record of a team, if that team has ended.
fn belief(mediator: &mut Mediation) -> Option<TeamOutcome> {
    mediator.sent::<TeamLog>().pop().and_then(|(_, log)| log.believed)
}

#[test]
fn a_request_gets_and_or_teams_from_the_requesters_side() {
    let log = with_raid_under_way().sent::<TeamLog>().pop().unwrap().1;
    assert_eq!(log.chosen.as_deref(), Some("AND(OR(red-1, red-3), red-2)"));
    assert!(log.candidates.len() > 1 && log.proved_cheapest);
    assert!(log.candidates.iter().all(|team| team.accept == 0.5 && !team.expression.contains("blue")));
}

#[test]
fn an_alternate_is_invited_when_the_first_choice_declines_or_stays_silent() {
    let mut mediator = mediator();
    assert_eq!(ask(&mut mediator, "defence"), ["guard red-1"]);
    assert_eq!(invited(mediator.receive("red-1", Sorry::new(1))), ["guard red-2"]);
    assert_eq!(invited(mediator.wait(Span::seconds(1))), ["guard red-3"]);
    mediator.receive("red-3", Sorry::new(1)).step();
    assert_eq!(belief(&mut mediator), Some(TeamOutcome::Declined));
    assert_eq!(mediator.sent::<Sorry>()[0].0, [AgentId::new("red-1")]);
}

#[test]
fn nobody_is_booked_twice() {
    let mut mediator = with_raid_under_way();
    assert_eq!(ask(&mut mediator, "raid"), [""; 0]);
    assert_eq!(belief(&mut mediator), Some(TeamOutcome::Needless));
    assert_eq!(invited(mediator.receive("red-1", Recruit::new("raid".into()))), [""; 0]);
    assert_eq!(belief(&mut mediator), Some(TeamOutcome::NoTeam));
    assert_eq!(ask(&mut mediator, "defence"), ["guard red-3"]);
}

#[test]
fn only_a_members_word_of_its_own_subject_is_success() {
    let mut mediator = with_raid_under_way();
    tell_capture(&mut mediator, "red-3", "blue", "red-1");
    tell_capture(&mut mediator, "red-2", "red", "red-1");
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
        mediator.receive("red-1", Accept::new(1)).step();
        tell_capture(&mut mediator, "red-1", subject, "somebody");
        belief(mediator.wait(Span::seconds(61)))
    };
    assert_eq!([defence("blue"), defence("red")], [Some(TeamOutcome::Succeeded), Some(TeamOutcome::Failed)]);
}

/// Steps the mediator, and returns each member of the latest muster as `ROLE AGENT`.
fn mustered(mediator: &mut Mediation) -> Vec<String> {
    let muster = mediator.step().sent::<Muster>().pop().unwrap().1;
    muster.terms.members.iter().map(|member| format!("{} {}", member.role, member.agent)).collect()
}

#[test]
fn an_alternate_steps_in_for_a_member_who_dies_or_leaves_and_gets_the_credit() {
    let dies: fn(&mut Mediation) -> &mut Mediation = |mediator| mediator.receive("red-1", Sorry::new(1));
    let leaves: fn(&mut Mediation) -> &mut Mediation = |mediator| mediator.lose("red-1");
    for mishap in [dies, leaves] {
        let mut mediator = with_raid_under_way();
        assert_eq!(invited(mishap(&mut mediator)), ["runner red-3"]);
        assert_eq!(mustered(mediator.receive("red-3", Accept::new(1))), ["runner red-3", "escort red-2"]);
        tell_capture(&mut mediator, "red-2", "blue", "red-3");
        let log = mediator.sent::<TeamLog>().pop().unwrap().1;
        let went_well: Vec<_> = log.invitations.iter().map(|invitation| invitation.went_well).collect();
        assert_eq!(
            (log.believed, went_well),
            (Some(TeamOutcome::Succeeded), [false, true, true].map(Some).to_vec())
        );
    }
}

#[test]
fn a_dead_member_with_no_alternate_stays_on() {
    let mut mediator = with_raid_under_way();
    assert_eq!(invited(mediator.receive("red-2", Sorry::new(1))), [""; 0]);
    tell_capture(&mut mediator, "red-2", "blue", "red-2");
    assert_eq!(belief(&mut mediator), Some(TeamOutcome::Succeeded));
}

#[test]
fn a_member_who_misses_a_roll_call_is_replaced() {
    let mut mediator = mediator();
    ask(&mut mediator, "patrol");
    assert_eq!(invited(mediator.receive("red-1", Accept::new(1)).wait(Span::seconds(5))), ["guard red-1"]);
    assert_eq!(invited(mediator.receive("red-1", Accept::new(1)).wait(Span::seconds(5))), ["guard red-1"]);
    assert_eq!(invited(mediator.wait(Span::seconds(1))), ["guard red-2"]);
    assert_eq!(mustered(mediator.receive("red-2", Accept::new(1))), ["guard red-2"]);
}

#[test]
fn a_withdrawn_advert_is_not_matched_nor_invited_as_an_alternate() {
    let mut mediator = mediator();
    mediator.receive("red-1", Advertise::new(Vec::new()));
    assert_eq!(ask(&mut mediator, "defence"), ["guard red-2"]);
    mediator.receive("red-3", Advertise::new(vec!["runner".into()])).receive("red-2", Sorry::new(1)).step();
    assert_eq!(belief(&mut mediator), Some(TeamOutcome::Declined));
}

#[test]
fn a_requester_can_choose_from_a_shortlist_which_books_nobody() {
    let mut mediator = mediator();
    assert_eq!(invited(mediator.receive("red-1", Recommend { request: "raid".into() })), [""; 0]);
    let mut teams = mediator.sent::<Shortlist>()[0].1.teams.clone();
    let last_index = teams.len() - 1;
    let last = teams.remove(last_index);
    let mut recruit = Recruit::new("raid".into());
    recruit.choice = Some(last_index);
    mediator.receive("red-1", recruit);
    assert_eq!(
        invited(&mut mediator),
        [format!("runner {}", last.slots[0][0]), format!("escort {}", last.slots[1][0])]
    );
    assert_ne!(last_index, 0);
}

#[test]
fn each_kind_of_evidence_heeds_its_own_source_alone() {
    let claim = || Claim::new("flag-capture".into(), "blue".into(), Some(AgentId::new("red-1")));
    for evidence in ["members", "press", "truth"] {
        for source in ["members", "press", "truth", "impostor"] {
            let mut mediator = form_raid(mediator_with(json!({ "evidence": evidence })));
            let event = Event::new(mediator.percept.time, claim().kind, claim().subject, claim().player);
            match source {
                "members" => mediator.receive("red-2", Tell::new(1, claim())),
                "press" => mediator
                    .meet("editor", Offer::EDITOR, Side::Green)
                    .receive("editor", Story::new(1, claim())),
                "truth" if evidence == "truth" => mediator.receive("mediator", event),
                _ => mediator.receive("red-2", event).receive("red-2", Story::new(1, claim())),
            };
            assert_eq!(belief(mediator.step()).is_some(), source == evidence, "{evidence} from {source}");
        }
    }
}

#[test]
fn a_key_says_what_silence_means() {
    use TeamOutcome::{Failed, Succeeded, Unknown};
    for (silence, expected) in
        [("uneventful", Failed), ("failure", Failed), ("success", Succeeded), ("unknown", Unknown)]
    {
        let mut mediator = form_raid(mediator_with(json!({ "evidence": "press", "silence": silence })));
        let log = mediator.wait(Span::seconds(95)).sent::<TeamLog>().pop().unwrap().1;
        assert_eq!(
            (log.believed, log.invitations[0].went_well.is_none()),
            (Some(expected), expected == Unknown)
        );
    }
}

#[test]
fn deliveries_flow_through_the_team_and_a_silent_member_is_replaced() {
    let deliver =
        |outputs: serde_json::Value| Deliver { team: 1, outputs: outputs.as_object().unwrap().clone() };
    for (last, expected) in
        [(json!({ "carrier-covered": 2 }), TeamOutcome::Succeeded), (json!({}), TeamOutcome::Failed)]
    {
        let mut mediator = mediator();
        ask(&mut mediator, "errand");
        mediator.receive("red-1", Accept::new(1)).receive("red-2", Accept::new(1));
        assert_eq!(invited(mediator.wait(Span::seconds(1))), ["runner red-3"]);
        mediator
            .receive("red-3", Accept::new(1))
            .step()
            .receive("red-3", deliver(json!({ "flag-carried": 1 })))
            .step();
        let asked: Vec<_> = mediator
            .sent::<Ask>()
            .iter()
            .map(|(to, ask)| format!("{} {}", to[0], json!(ask.inputs)))
            .collect();
        assert_eq!(asked, ["red-1 {}", "red-3 {}", r#"red-2 {"flag-carried":1}"#]);
        assert_eq!(belief(mediator.receive("red-2", deliver(last.clone())).step()), Some(expected));
        let answer = mediator.sent::<Deliver>().pop().map(|(_, answer)| json!(answer.outputs));
        assert_eq!(answer, (expected == TeamOutcome::Succeeded).then_some(last));
    }
}
