//! The policies, on the blue flag of a hall whose blue base is at 40 metres.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::{Name, Scores};

use super::*;
use crate::messages::Basis::{self, Guessed, Inferred, Witnessed};
use crate::messages::Whereabouts;
use crate::testkit;

const FLAG: Name = Name::fixed("blue-flag");

/// Something that reaches the editor.
#[derive(Clone, Copy)]
enum Word {
    /// A reporter saw the flag from one second to another: its state, or `gone` for its empty base; where; and who had it.
    Saw(&'static str, [f64; 2], &'static str, f32, &'static str),
    /// A reporter claims, at a second, a kind with a player.
    Says(&'static str, f64, &'static str, &'static str, Basis),
    RedScores(f64),
}
use Word::{RedScores, Saw, Says};

const AT_HOME: Word = Saw("a", [0.0, 10.0], "home", 40.5, "?");

fn time(seconds: f64) -> Time {
    Time::from_seconds(seconds).unwrap()
}

fn named(player: &str) -> Option<AgentId> {
    (player != "?").then(|| AgentId::new(player))
}

/// Every story that was ever published, as last worded, and the places that wanted a look.
fn edit(policy: Verification, words: &[Word], delay: impl Fn(usize) -> f64) -> (Vec<String>, Vec<Vec3>) {
    let stage = testkit::hall().stage.clone();
    let (mut verifier, mut percept, mut stories, mut id) =
        (Verifier::new(policy, &stage), Percept::default(), BTreeMap::new(), 0);
    for now in (0..2000).map(|tick| Time::START + Span::TICK * tick) {
        percept.time = now;
        let points =
            words.iter().filter(|word| matches!(word, RedScores(second) if time(*second) <= now)).count();
        percept.scores = Scores::new(points as i64, 0);
        verifier.read_scoreboard(&percept);
        for (place, word) in words.iter().enumerate() {
            let comes_now = |second: f64| time(second + 0.1 + delay(place)).tick() == now.tick();
            match *word {
                Saw(reporter, [since, until], state, x, holder) if comes_now(until) => {
                    let seen = Whereabouts {
                        state: state.into(),
                        position: Vec3::new(x, 4.5, 0.0),
                        carrier: named(holder),
                    };
                    let spell = Spell {
                        through: time(until),
                        ..Spell::new(FLAG, time(since), (state != "gone").then_some(seen))
                    };
                    verifier.note(&spell, AgentId::new(reporter), now);
                }
                Says(reporter, at, kind, player, basis) if comes_now(at) => {
                    let claim = Claim::new(Name::new(&format!("flag-{kind}")), "blue".into(), named(player));
                    let place = (kind != "capture").then_some(Vec3::new(30.5, 4.5, 0.0));
                    verifier.report(
                        &Claim { at: Some(time(at)), basis, place, ..claim },
                        AgentId::new(reporter),
                        now,
                        &stage,
                    );
                }
                _ => {}
            }
        }
        let mut next_id = || {
            id += 1;
            id
        };
        stories.extend(
            verifier
                .take_changed(now, false, &stage, &mut next_id)
                .into_iter()
                .map(|story| (story.id, story)),
        );
    }
    let line = |Story { claim, withdrawn, .. }: Story| {
        let (kind, player) = (&claim.kind.as_str()[5..], claim.player.map_or("?", AgentId::as_str));
        format!(
            "{} {kind} {player}{}",
            claim.at.unwrap().as_seconds(),
            if withdrawn { " withdrawn" } else { "" }
        )
    };
    (stories.into_values().map(line).collect(), verifier.take_doubts())
}

fn by_logic(words: &[Word]) -> Vec<String> {
    edit(Verification::Logic, words, |_| 0.0).0
}

#[test]
fn confirmation_waits_for_a_second_reporter_and_asks_for_a_look() {
    let (first, second) =
        (Says("a", 10.0, "take", "red-1", Witnessed), Says("b", 15.0, "take", "red-1", Guessed));
    let (stories, doubts) = edit(Verification::Confirmation, &[first], |_| 0.0);
    assert_eq!((stories.len(), doubts), (0, vec![Vec3::new(30.5, 4.5, 0.0)]));
    assert_eq!(edit(Verification::Confirmation, &[first, second], |_| 0.0).0, ["10 take red-1"]);
    assert_eq!(edit(Verification::AtOnce, &[first], |_| 0.0), (vec!["10 take red-1".into()], vec![]));
}

#[test]
fn a_flag_cannot_be_taken_twice_without_going_home() {
    let words = [Says("a", 10.0, "take", "red-1", Witnessed), Says("b", 45.0, "take", "red-1", Guessed)];
    assert_eq!(by_logic(&words), ["10 take red-1"]);
    assert_eq!(edit(Verification::AtOnce, &words, |_| 0.0).0.len(), 2);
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
    assert_eq!(
        (late(15.0), late(39.0), late(41.0)),
        (vec!["15 take red-1".into()], vec!["39 take ?".into()], vec![])
    );
}

#[test]
fn a_capture_needs_the_scoreboard_and_a_score_is_never_taken_for_a_return() {
    let run = [AT_HOME, Saw("a", [10.1, 19.9], "carried", 1.0, "red-1")];
    let (claim, home) =
        (Says("b", 20.0, "capture", "?", Inferred), Saw("c", [20.0, 21.0], "home", 40.5, "?"));
    assert_eq!(by_logic(&[&run[..], &[claim, RedScores(20.0)]].concat())[1..], ["20 capture red-1"]);
    assert_eq!(by_logic(&[&run[..], &[claim]].concat()).len(), 1);
    assert_eq!(by_logic(&[&run[..], &[home, RedScores(20.0)]].concat()).len(), 1);
}

#[test]
fn a_carriers_name_is_settled_by_the_whole_run_and_a_slip_is_no_pickup() {
    let words = [
        AT_HOME,
        Saw("a", [10.1, 11.9], "carried", 38.0, "red-2"),
        Says("a", 12.0, "pickup", "red-1", Witnessed),
        Saw("a", [12.0, 19.9], "carried", 30.5, "red-1"),
        Saw("a", [20.0, 21.0], "dropped", 30.5, "?"),
    ];
    assert_eq!(by_logic(&words), ["10.1 take red-1", "20 drop red-1"]);
}

#[test]
fn a_story_that_is_refuted_is_withdrawn_and_somebody_is_sent_to_look() {
    let words = [Says("liar", 10.0, "take", "red-1", Witnessed), Saw("a", [9.0, 11.5], "home", 40.5, "?")];
    let (stories, doubts) = edit(Verification::Logic, &words, |place| 2.0 * place as f64 / 10.0);
    assert_eq!((stories, doubts), (vec!["10 take red-1 withdrawn".into()], vec![Vec3::new(40.5, 4.5, 0.0)]));
}

#[test]
fn a_reporter_with_a_bad_record_is_not_believed() {
    let lies = [3.0, 4.0, 5.0].map(|second| Says("b", second, "capture", "red-1", Witnessed));
    let take = |reporter| Says(reporter, 60.0, "take", "red-1", Witnessed);
    assert_eq!(by_logic(&[&lies[..], &[take("b")]].concat()), [""; 0]);
    assert_eq!(by_logic(&[&lies[..], &[take("a")]].concat()), ["60 take red-1"]);
    assert_eq!(by_logic(&[&lies[..2], &[take("b")]].concat()), ["60 take red-1"]);
}

#[test]
fn the_order_in_which_evidence_arrives_does_not_change_the_stories_that_stand() {
    let words = [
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
        let delays = words.map(|_| rng.below(12) as f64);
        let mut stories = edit(Verification::Logic, &words, |place| delays[place]).0;
        stories.sort();
        assert_eq!(stories, ["10.1 take red-1", "15 drop red-1", "16.1 return blue-2"], "{delays:?}");
    }
}
