//! Tests of the verification policies, on the blue flag of a hall whose blue base is at 40 metres.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::{Name, Scores, Span};

use super::*;
use crate::messages::Basis::{self, Guessed, Inferred, Witnessed};
use crate::messages::Whereabouts;
use crate::testkit;

const FLAG: Name = Name::fixed("blue-flag");

/// Something that reaches the editor. Times are in seconds, and `?` stands for an unknown player.
#[derive(Clone, Copy)]
enum Input {
    /// A spell from a reporter's notes: `Saw(reporter, [since, until], state, x, carrier)`. The state `gone` means
    /// that the base was seen empty.
    Saw(&'static str, [f64; 2], &'static str, f32, &'static str),
    /// A report: `Says(reporter, time, kind, player, basis)`.
    Says(&'static str, f64, &'static str, &'static str, Basis),
    /// Red's score goes up at this time.
    RedScores(f64),
}
use Input::{RedScores, Saw, Says};

const AT_HOME: Input = Saw("a", [0.0, 10.0], "home", 40.5, "?");
const NO_DELAY: &[f64] = &[];
const NO_STORIES: [&str; 0] = [];

struct Outcome {
    /// The last version of every story that was ever published, as `time kind player`.
    stories: Vec<String>,
    places_to_check: Vec<Vec3>,
}

fn time(seconds: f64) -> Time {
    Time::from_seconds(seconds).unwrap()
}

fn named(player: &str) -> Option<AgentId> {
    (player != "?").then(|| AgentId::new(player))
}

/// Runs a verifier for 200 seconds. Each input arrives a tick after its time, plus its entry in `delays` if any.
fn verify(policy: Verification, inputs: &[Input], delays: &[f64]) -> Outcome {
    let stage = testkit::hall().stage.clone();
    let mut verifier = Verifier::new(policy, &stage);
    let mut percept = Percept::default();
    let mut stories_by_id = BTreeMap::new();
    let mut ids = 1..;
    for tick in 0..2000 {
        let now = Time::START + Span::TICK * tick;
        let points =
            inputs.iter().filter(|input| matches!(input, RedScores(second) if time(*second) <= now)).count();
        percept.time = now;
        percept.scores = Scores::new(points as i64, 0);
        verifier.read_scoreboard(&percept);
        for (index, &input) in inputs.iter().enumerate() {
            let delay = delays.get(index).copied().unwrap_or(0.0);
            deliver_if_due(input, delay, now, &mut verifier, &stage);
        }
        for story in verifier.take_changed(now, false, &stage, &mut || ids.next().unwrap()) {
            stories_by_id.insert(story.id, story);
        }
    }
    Outcome {
        stories: stories_by_id.into_values().map(describe).collect(),
        places_to_check: verifier.take_places_to_check(),
    }
}

fn deliver_if_due(input: Input, delay: f64, now: Time, verifier: &mut Verifier, stage: &Stage) {
    let is_due = |sent: f64| time(sent + 0.1 + delay).tick() == now.tick();
    match input {
        Saw(reporter, [since, until], state, x, carrier) if is_due(until) => {
            let position = Vec3::new(x, 4.5, 0.0);
            let seen = Whereabouts { state: state.into(), position, carrier: named(carrier) };
            let mut spell = Spell::new(FLAG, time(since), (state != "gone").then_some(seen));
            spell.through = time(until);
            verifier.add_spell(&spell, AgentId::new(reporter), now);
        }
        Says(reporter, at, kind, player, basis) if is_due(at) => {
            let mut claim = Claim::new(Name::new(&format!("flag-{kind}")), "blue".into(), named(player));
            claim.at = Some(time(at));
            claim.basis = basis;
            claim.place = (kind != "capture").then_some(Vec3::new(30.5, 4.5, 0.0));
            verifier.add_report(&claim, AgentId::new(reporter), now, stage);
        }
        _ => {}
    }
}

fn describe(Story { claim, withdrawn, .. }: Story) -> String {
    let seconds = claim.at.unwrap().as_seconds();
    let kind = claim.kind.as_str().strip_prefix("flag-").unwrap();
    let player = claim.player.map_or("?", AgentId::as_str);
    let suffix = if withdrawn { " withdrawn" } else { "" };
    format!("{seconds} {kind} {player}{suffix}")
}

fn by_logic(inputs: &[Input]) -> Vec<String> {
    verify(Verification::Logic, inputs, NO_DELAY).stories
}

#[test]
fn confirmation_waits_for_a_second_reporter_and_asks_for_a_look() {
    let first = Says("a", 10.0, "take", "red-1", Witnessed);
    let second = Says("b", 15.0, "take", "red-1", Guessed);

    let unconfirmed = verify(Verification::Confirmation, &[first], NO_DELAY);
    assert_eq!(unconfirmed.stories, NO_STORIES);
    assert_eq!(unconfirmed.places_to_check, [Vec3::new(30.5, 4.5, 0.0)]);

    let confirmed = verify(Verification::Confirmation, &[first, second], NO_DELAY);
    assert_eq!(confirmed.stories, ["10 take red-1"]);

    let at_once = verify(Verification::AtOnce, &[first], NO_DELAY);
    assert_eq!(at_once.stories, ["10 take red-1"]);
    assert!(at_once.places_to_check.is_empty());
}

#[test]
fn a_flag_cannot_be_taken_twice_without_going_home() {
    let inputs = [Says("a", 10.0, "take", "red-1", Witnessed), Says("b", 45.0, "take", "red-1", Guessed)];
    assert_eq!(by_logic(&inputs), ["10 take red-1"]);
    assert_eq!(verify(Verification::AtOnce, &inputs, NO_DELAY).stories.len(), 2);
}

#[test]
fn what_must_have_happened_out_of_sight_is_told() {
    let run = Saw("a", [10.1, 12.0], "carried", 35.0, "red-1");
    assert_eq!(
        by_logic(&[AT_HOME, run, Saw("b", [20.0, 21.0], "home", 40.5, "?")]),
        ["10.1 take red-1", "20 drop red-1", "20 return ?"]
    );
    assert_eq!(by_logic(&[AT_HOME, Saw("a", [14.0, 15.0], "gone", 0.0, "?")]), ["14 take ?"]);
}

#[test]
fn a_guess_is_put_right_if_the_base_was_seen_empty_and_held_if_nobody_can_tell() {
    let start = [Says("a", 5.0, "take", "red-1", Witnessed), Says("a", 10.0, "drop", "red-1", Witnessed)];
    let guess = Says("b", 20.0, "take", "red-2", Guessed);
    assert_eq!(by_logic(&[&start[..], &[guess]].concat()), ["5 take red-1", "10 drop red-1"]);
    assert_eq!(
        by_logic(&[&start[..], &[guess, Saw("c", [9.0, 20.0], "gone", 0.0, "?")]].concat())[2],
        "20 pickup red-2"
    );
    assert_eq!(
        by_logic(&[&start[..], &[Says("b", 10.5, "take", "red-2", Guessed)]].concat())[2],
        "10.5 pickup red-2",
        "no time to go home"
    );
}

#[test]
fn what_may_be_old_news_is_held() {
    let late = |second| by_logic(&[AT_HOME, Says("b", second, "take", "red-1", Guessed)]);
    assert_eq!(late(15.0), ["15 take red-1"]);
    assert_eq!(late(39.0), ["39 take ?"]);
    assert_eq!(late(41.0), NO_STORIES);
}

#[test]
fn a_capture_needs_the_scoreboard_and_a_score_is_never_taken_for_a_return() {
    let run = [AT_HOME, Saw("a", [10.1, 19.9], "carried", 1.0, "red-1")];
    let claim = Says("b", 20.0, "capture", "?", Inferred);
    let home = Saw("c", [20.0, 21.0], "home", 40.5, "?");
    assert_eq!(by_logic(&[&run[..], &[claim, RedScores(20.0)]].concat())[1..], ["20 capture red-1"]);
    assert_eq!(by_logic(&[&run[..], &[claim]].concat()).len(), 1);
    assert_eq!(by_logic(&[&run[..], &[home, RedScores(20.0)]].concat()).len(), 1);
}

#[test]
fn a_carriers_name_is_settled_by_the_whole_run_and_a_mistaken_name_is_no_pickup() {
    let inputs = [
        AT_HOME,
        Saw("a", [10.1, 11.9], "carried", 38.0, "red-2"),
        Says("a", 12.0, "pickup", "red-1", Witnessed),
        Saw("a", [12.0, 19.9], "carried", 30.5, "red-1"),
        Saw("a", [20.0, 21.0], "dropped", 30.5, "?"),
    ];
    assert_eq!(by_logic(&inputs), ["10.1 take red-1", "20 drop red-1"]);
}

#[test]
fn a_story_that_is_refuted_is_withdrawn_and_somebody_is_sent_to_look() {
    let inputs = [Says("liar", 10.0, "take", "red-1", Witnessed), Saw("a", [9.0, 11.5], "home", 40.5, "?")];
    let outcome = verify(Verification::Logic, &inputs, &[0.0, 0.2]);
    assert_eq!(outcome.stories, ["10 take red-1 withdrawn"]);
    assert_eq!(outcome.places_to_check, [Vec3::new(40.5, 4.5, 0.0)]);
}

#[test]
fn a_reporter_with_a_bad_reputation_is_not_believed() {
    let lies = [3.0, 4.0, 5.0].map(|second| Says("b", second, "capture", "red-1", Witnessed));
    let take = |reporter| Says(reporter, 60.0, "take", "red-1", Witnessed);
    assert_eq!(by_logic(&[&lies[..], &[take("b")]].concat()), NO_STORIES);
    assert_eq!(by_logic(&[&lies[..], &[take("a")]].concat()), ["60 take red-1"]);
    assert_eq!(by_logic(&[&lies[..2], &[take("b")]].concat()), ["60 take red-1"]);
}

#[test]
fn the_order_in_which_evidence_arrives_does_not_change_the_stories_that_stand() {
    let inputs = [
        AT_HOME,
        Says("a", 10.1, "take", "red-1", Witnessed),
        Saw("a", [10.1, 13.0], "carried", 33.0, "red-1"),
        Saw("b", [15.0, 16.0], "dropped", 30.5, "?"),
        Says("b", 15.0, "drop", "?", Inferred),
        Says("b", 16.1, "return", "blue-2", Witnessed),
        Saw("c", [18.0, 19.0], "home", 40.5, "?"),
    ];
    for seed in 0..30 {
        let mut rng = greenroom_world::Rng::stream(seed, "delays", "");
        let delays = inputs.map(|_| rng.below(12) as f64);
        let mut stories = verify(Verification::Logic, &inputs, &delays).stories;
        stories.sort();
        assert_eq!(stories, ["10.1 take red-1", "15 drop red-1", "16.1 return blue-2"], "{delays:?}");
    }
}
