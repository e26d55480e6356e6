//! Plays requests that have a subject and a place against one mediator, in a game that it knows only by its rulebook.

use glam::Vec3;
use greenroom_ontology::Constraint;
use greenroom_world::Side;
use serde_json::json;

use super::*;
use crate::messages::SubjectSighting;
use crate::testkit::{self, Rehearsal};

type Mediation = Rehearsal<Mediator>;

/// A point on the side of the hall that has the houses.
fn at(x: f32) -> Vec3 {
    Vec3::new(x, 0.5, 0.0)
}

/// A mediator that does not explore. Each provider is named for its role, as `pump-a` is, and stands at an x.
fn mediator_with(mut keys: serde_json::Value, providers: &[(&str, f32)]) -> Mediation {
    keys["exploration"] = 0.into();
    let mut mediator =
        testkit::rehearse_in::<Mediator>(testkit::hall_with_houses(), "mediator", Side::Green, keys);
    mediator.meet("caller", Offer::PARTICIPANT, Side::Red).meet("editor", Offer::EDITOR, Side::Green);
    for &(name, x) in providers {
        let role = Name::new(name.split('-').next().unwrap());
        mediator.meet(name, Offer::PARTICIPANT, Side::Red).receive(name, Advertise::new(vec![role]));
        mediator.receive(name, Situation::at(at(x)));
    }
    mediator
}

fn mediator(providers: &[(&str, f32)]) -> Mediation {
    mediator_with(json!({}), providers)
}

/// A request about the first house, at 10.5, or the second, at 30.5.
fn recruit(request: &str, house: u8) -> Recruit {
    let place = at(f32::from(house) * 20.0 - 9.5);
    Recruit::new(request.into()).about(Some(Name::new(&format!("house-{house}"))), Some(place))
}

/// Steps the mediator, and returns each new invitation as `AGENT SUBJECT`.
fn invited(mediator: &mut Mediation) -> Vec<String> {
    let invites = mediator.step().sent::<Invite>();
    invites.iter().map(|(to, invite)| format!("{} {}", to[0], invite.subject.unwrap())).collect()
}

/// Accepts for a team, and promises to be there in so many seconds.
fn accept(mediator: &mut Mediation, agent: &str, team: u64, seconds: u64) {
    let arrives = mediator.percept.time + Span::seconds(seconds);
    mediator.receive(agent, Accept::new(team).arriving(Some(arrives))).step();
}

fn last_log(mediator: &mut Mediation) -> TeamLog {
    mediator.step().sent::<TeamLog>().pop().unwrap().1
}

fn belief(mediator: &mut Mediation) -> Option<TeamOutcome> {
    mediator.step().sent::<TeamLog>().pop().and_then(|(_, log)| log.believed)
}

/// Team 1 is `pump-a` alone, about the second house, and at it.
fn team_at_house(request: &str, keys: serde_json::Value) -> Mediation {
    let mut mediator = mediator_with(keys, &[("pump-a", 30.0)]);
    assert_eq!(invited(mediator.receive("caller", recruit(request, 2))), ["pump-a house-2"]);
    accept(&mut mediator, "pump-a", 1, 0);
    mediator.wait(Span::seconds(1));
    mediator
}

fn sees(mediator: &mut Mediation, state: &str) {
    let mut situation = Situation::at(at(30.0));
    situation.subject = Some(SubjectSighting::new(1, state.into(), mediator.percept.time));
    mediator.receive("pump-a", situation).wait(Span::seconds(1));
}

#[test]
fn the_provider_with_the_shortest_route_is_invited_and_told_where_and_when() {
    // `pump-a` is nearer in a straight line, but behind the wall.
    for scorer in ["naive-bayes", "nearest"] {
        let mut mediator = mediator_with(json!({ "scorer": scorer }), &[("pump-a", 15.5), ("pump-b", 1.5)]);
        let (to, invite) = mediator.receive("caller", recruit("douse", 1)).step().sent::<Invite>().remove(0);
        assert_eq!((to[0].as_str(), invite.place), ("pump-b", Some(at(10.5))), "{scorer}");
        assert_eq!(invite.deadline.unwrap().as_seconds(), 30.0);
        assert_eq!(mediator.sent::<TeamLog>().pop().unwrap().1.reasons[0].metres, Some(9.0));
    }
}

#[test]
fn one_provider_who_can_do_it_all_is_sent_only_if_no_pair_is_nearer() {
    let team = |engine_x| {
        let mut mediator = mediator(&[("engine-a", engine_x), ("pump-a", 27.0), ("ladder-a", 27.0)]);
        invited(mediator.receive("caller", recruit("fight", 2))).len()
    };
    assert_eq!([team(29.0), team(1.0)], [1, 2]);
}

#[test]
fn requests_that_are_open_together_are_staffed_together() {
    // Only `pump-a` can reach the first house in time, and it is also the nearer to the second.
    let teams = |scorer: &str| {
        let mut mediator = mediator_with(json!({ "scorer": scorer }), &[("pump-a", 25.0), ("pump-b", 40.0)]);
        let mut slow = Situation::at(at(40.0));
        slow.speed = Some(1.0);
        mediator.receive("pump-b", slow).receive("caller", recruit("douse", 2));
        invited(mediator.receive("caller", recruit("douse", 1)))
    };
    assert_eq!(teams("naive-bayes"), ["pump-b house-2", "pump-a house-1"]);
    assert_eq!(teams("nearest"), ["pump-a house-2"]);
}

#[test]
fn no_team_is_sent_where_it_would_be_too_late_or_is_not_worth_its_time() {
    let mut late = mediator(&[("pump-a", 40.0)]);
    let mut slow = Situation::at(at(40.0));
    slow.speed = Some(0.5);
    late.receive("pump-a", slow).receive("caller", recruit("douse", 1));
    assert_eq!(belief(&mut late), Some(TeamOutcome::NotWorthIt));

    let mut trifle = recruit("douse", 1);
    trifle.value = Some(0.0001);
    assert_eq!(
        belief(mediator(&[("pump-a", 40.0)]).receive("caller", trifle)),
        Some(TeamOutcome::NotWorthIt)
    );
}

#[test]
fn nobody_is_asked_whose_route_is_longer_than_the_request_allows() {
    for scorer in ["naive-bayes", "nearest"] {
        let asked = |x| {
            let mut mediator = mediator_with(json!({ "scorer": scorer }), &[("pump-a", x)]);
            let invited = invited(mediator.receive("caller", recruit("local", 1)));
            (invited.len(), mediator.sent::<TeamLog>().pop().and_then(|(_, log)| log.believed))
        };
        assert_eq!(asked(1.5), (1, None), "{scorer}");
        // This one is 5 metres off, but behind the wall.
        assert_eq!(asked(15.5), (0, Some(TeamOutcome::NotWorthIt)), "{scorer}");
    }
}

#[test]
fn an_alternate_is_not_called_once_it_has_strayed_farther_than_the_request_allows() {
    let called = |alternate_x| {
        let mut mediator = mediator(&[("pump-a", 30.0), ("pump-b", 27.0)]);
        assert_eq!(invited(mediator.receive("caller", recruit("local", 2))), ["pump-a house-2"]);
        accept(&mut mediator, "pump-a", 1, 0);
        mediator.receive("pump-b", Situation::at(at(alternate_x))).step();
        invited(mediator.receive("pump-a", Sorry::new(1)))
    };
    assert_eq!(called(25.0), ["pump-b house-2"]);
    assert!(called(17.0).is_empty());
}

#[test]
fn a_role_goes_only_to_a_provider_that_meets_its_preconditions_and_passes_on_with_them() {
    let holding_key = |x| {
        let mut situation = Situation::at(at(x));
        situation.facts.insert("holding".into(), Constraint::Words(vec!["key".into()]));
        situation
    };
    let mut mediator = mediator(&[("warden-a", 30.0), ("warden-b", 20.0)]);
    assert_eq!(belief(mediator.receive("caller", recruit("unlock", 2))), Some(TeamOutcome::NoTeam));
    mediator.receive("warden-b", holding_key(20.0));
    assert_eq!(invited(mediator.receive("caller", recruit("unlock", 2))), ["warden-b house-2"]);
    accept(&mut mediator, "warden-b", 2, 3);
    mediator.receive("warden-b", Situation::at(at(21.0))).receive("warden-a", holding_key(30.0));
    assert_eq!(invited(&mut mediator), ["warden-a house-2"]);
}

#[test]
fn a_member_that_never_says_where_it_is_shares_the_outcome() {
    let mut mediator = mediator(&[("pump-a", 30.0)]);
    mediator.receive("pump-a", Situation::default()).receive("caller", recruit("douse", 2)).step();
    accept(&mut mediator, "pump-a", 1, 1);
    mediator
        .wait(Span::seconds(1))
        .receive("pump-a", Tell::new(1, Claim::new("saved".into(), "house-2".into(), None)));
    assert_eq!(last_log(&mut mediator).invitations[0].went_well, Some(true));
}

#[test]
fn a_member_that_does_not_turn_up_is_replaced_and_blamed_but_a_slow_one_is_waited_for() {
    let mut mediator = mediator(&[("pump-a", 5.0), ("pump-b", 1.0)]);
    assert_eq!(invited(mediator.receive("caller", recruit("douse", 2))), ["pump-a house-2"]);
    accept(&mut mediator, "pump-a", 1, 1);
    for x in [7.0, 9.0, 11.0, 13.0] {
        mediator.receive("pump-a", Situation::at(Vec3::new(x, 8.5, 0.0))).wait(Span::seconds(2));
    }
    assert_eq!(invited(&mut mediator), [""; 0]);
    assert_eq!(invited(mediator.wait(Span::millis(2500))), ["pump-b house-2"]);
    accept(&mut mediator, "pump-b", 1, 0);
    mediator.receive("pump-b", Situation::at(at(30.0))).step();
    mediator.receive("pump-b", Tell::new(1, Claim::new("saved".into(), "house-2".into(), None)));
    let log = last_log(&mut mediator);
    let answers: Vec<_> =
        log.invitations.iter().map(|one| (one.agent.as_str(), one.answer, one.went_well)).collect();
    assert_eq!(
        answers,
        [
            ("pump-a", Answer::Accepted, Some(false)),
            ("pump-a", Answer::Absent, None),
            ("pump-b", Answer::Accepted, Some(true))
        ]
    );
}

#[test]
fn a_failure_is_put_down_to_the_member_who_was_not_there() {
    let mut mediator = mediator(&[("pump-a", 30.0), ("ladder-a", 1.0)]);
    mediator.receive("caller", recruit("fight", 2)).step();
    accept(&mut mediator, "pump-a", 1, 0);
    accept(&mut mediator, "ladder-a", 1, 8);
    let log = last_log(mediator.wait(Span::seconds(31)));
    let went_well: Vec<_> = log.invitations[..2].iter().map(|invitation| invitation.went_well).collect();
    assert_eq!((log.believed, went_well), (Some(TeamOutcome::Failed), vec![None, Some(false)]));
}

#[test]
fn a_team_that_is_to_gather_is_sent_in_once_all_are_near() {
    let mut mediator = mediator(&[("pump-a", 26.0), ("ladder-a", 16.0)]);
    mediator.receive("caller", recruit("storm", 2)).step();
    accept(&mut mediator, "pump-a", 1, 1);
    accept(&mut mediator, "ladder-a", 1, 4);
    let gathering = |mediator: &mut Mediation| -> Vec<Option<f32>> {
        mediator
            .wait(Span::seconds(1))
            .sent::<Muster>()
            .iter()
            .map(|(_, muster)| muster.terms.gather)
            .collect()
    };
    assert_eq!(gathering(&mut mediator), [Some(5.0)]);
    assert_eq!(gathering(mediator.receive("ladder-a", Situation::at(at(25.0)))), [None]);
}

#[test]
fn only_what_happens_to_its_own_subject_settles_a_team() {
    let outcome = |kind: &str, subject: &str| {
        let mut mediator = team_at_house("douse", json!({ "evidence": "press" }));
        let claim = Claim::new(kind.into(), subject.into(), Some(AgentId::new("pump-a")));
        belief(mediator.receive("editor", Story::new(1, claim)))
    };
    assert_eq!(outcome("saved", "house-1"), None);
    assert_eq!(outcome("saved", "house-2"), Some(TeamOutcome::Succeeded));
    assert_eq!(outcome("lost", "house-2"), Some(TeamOutcome::Failed));
}

#[test]
fn a_team_that_forms_just_as_its_work_is_done_was_needless() {
    let mut mediator = team_at_house("douse", json!({}));
    let claim = Claim {
        at: Some(greenroom_world::Time::START),
        ..Claim::new("saved".into(), "house-2".into(), None)
    };
    assert_eq!(belief(mediator.receive("pump-a", Tell::new(1, claim))), Some(TeamOutcome::Needless));
}

#[test]
fn late_news_of_a_success_from_before_the_team_is_not_the_teams() {
    let mut mediator = mediator_with(json!({ "evidence": "press" }), &[("pump-a", 30.0)]);
    mediator.wait(Span::seconds(1)).percept.scores = greenroom_world::Scores::new(1, 0);
    mediator.wait(Span::seconds(1)).receive("caller", recruit("douse", 2)).step();
    accept(&mut mediator, "pump-a", 1, 0);
    let story = Story::new(1, Claim::new("saved".into(), "house-2".into(), None));
    let believed = belief(mediator.wait(Span::seconds(5)).receive("editor", story));
    assert_ne!(believed, Some(TeamOutcome::Succeeded));
}

#[test]
fn a_change_of_state_that_a_member_sees_is_read_as_the_rulebooks_event() {
    let mut saved = team_at_house("douse", json!({}));
    saved.percept.scores = greenroom_world::Scores::new(1, 0);
    sees(&mut saved, "saved");
    assert_eq!(belief(&mut saved), Some(TeamOutcome::Succeeded));

    let mut lost = team_at_house("douse", json!({}));
    sees(&mut lost, "ruined");
    assert_eq!(belief(&mut lost), Some(TeamOutcome::Failed));
}

#[test]
fn a_success_that_is_seen_late_is_dated_by_the_score() {
    let mut mediator = mediator(&[]);
    let mut patient = recruit("douse", 2);
    patient.deadline = Some(mediator.percept.time + Span::seconds(60));
    mediator.receive("caller", patient).wait(Span::seconds(30));
    mediator
        .meet("pump-a", Offer::PARTICIPANT, Side::Red)
        .receive("pump-a", Advertise::new(vec!["pump".into()]));
    assert!((0..30).any(|_| !invited(&mut mediator).is_empty()));
    accept(&mut mediator, "pump-a", 1, 0);
    mediator.wait(Span::seconds(5)).percept.scores = greenroom_world::Scores::new(1, 0);
    mediator.wait(Span::seconds(5));
    sees(&mut mediator, "saved");
    assert_eq!(belief(&mut mediator), Some(TeamOutcome::Succeeded));
}

#[test]
fn no_news_is_success_only_from_a_guard_who_was_there() {
    let outcome = |watched_seconds: u64| {
        let mut mediator = team_at_house("watch", json!({}));
        for _ in 0..watched_seconds {
            sees(&mut mediator, "home");
        }
        belief(mediator.wait(Span::seconds(31)))
    };
    assert_eq!([outcome(29), outcome(10)], [Some(TeamOutcome::Succeeded), Some(TeamOutcome::Unknown)]);
}

#[test]
fn a_second_request_for_the_same_work_gets_no_team() {
    let mut mediator = mediator(&[("pump-a", 30.0), ("pump-b", 29.0)]);
    assert_eq!(invited(mediator.receive("caller", recruit("douse", 2))).len(), 1);
    assert_eq!(belief(mediator.receive("caller", recruit("douse", 2))), Some(TeamOutcome::Needless));
}

#[test]
fn a_request_that_can_wait_takes_over_the_same_work_only_if_the_first_team_fails() {
    let queued = || {
        let mut mediator = team_at_house("douse", json!({}));
        let mut patient = recruit("douse", 2);
        patient.deadline = Some(mediator.percept.time + Span::seconds(60));
        assert_eq!(invited(mediator.receive("caller", patient).wait(Span::seconds(5))), [""; 0]);
        mediator
    };
    assert_eq!(invited(queued().wait(Span::millis(26_500)))[0], "pump-a house-2");

    let mut needless = queued();
    needless.receive("pump-a", Tell::new(1, Claim::new("saved".into(), "house-2".into(), None))).step();
    assert_eq!(belief(&mut needless), Some(TeamOutcome::Needless));
}

#[test]
fn a_request_with_its_own_deadline_waits_for_a_provider_until_it_is_cancelled() {
    let waiting = || {
        let mut mediator = team_at_house("douse", json!({}));
        let mut patient = recruit("douse", 1);
        patient.deadline = Some(mediator.percept.time + Span::seconds(60));
        assert_eq!(invited(mediator.receive("caller", patient).wait(Span::seconds(5))), [""; 0]);
        mediator
    };
    let saved = || Tell::new(1, Claim::new("saved".into(), "house-2".into(), None));
    assert_eq!(invited(waiting().receive("pump-a", saved()).wait(Span::seconds(2))), ["pump-a house-1"]);

    let mut cancelled = waiting();
    cancelled.receive("caller", Cancel::new("douse".into(), Some("house-1".into())));
    assert_eq!(belief(&mut cancelled), Some(TeamOutcome::Cancelled));
    assert_eq!(invited(cancelled.receive("pump-a", saved()).wait(Span::seconds(3))), [""; 0]);
}

#[test]
fn a_choice_is_explained_feature_by_feature() {
    let mut mediator = team_at_house("douse", json!({}));
    mediator.receive("pump-a", Tell::new(1, Claim::new("saved".into(), "house-2".into(), None))).step();
    let quality = last_log(mediator.receive("caller", recruit("douse", 2))).reasons.remove(0).quality;
    let features: Vec<_> =
        quality.factors.iter().map(|one| format!("{} {}", one.feature, one.value)).collect();
    assert_eq!(features, ["@provider pump-a", "@request douse", "@distance under 10 m"]);
    let odds =
        quality.prior / (1.0 - quality.prior) * quality.factors.iter().map(|one| one.ratio).product::<f64>();
    assert!((odds / (1.0 + odds) - quality.probability).abs() < 1e-12);
}
