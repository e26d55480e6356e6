//! Tests of the editor among incidents, in a street with a site every 20 metres.

use glam::Vec3;
use greenroom_world::Side;
use serde_json::json;

use super::*;
use crate::messages::{Assignment, Claim};
use crate::testkit::{self, Rehearsal, site};

fn editor(verification: &str) -> Rehearsal<Editor> {
    let keys = json!({ "verification": verification });
    let mut editor = testkit::rehearse_in::<Editor>(testkit::street(), "editor", Side::Green, keys);
    for name in ["a", "b", "c", "liar"] {
        editor.meet(name, Offer::REPORTER, Side::Green);
    }
    editor
}

/// Each returns the story that is published as a result, if one is.
fn report(editor: &mut Rehearsal<Editor>, source: &str, kind: &str, number: u8) -> Option<Story> {
    editor.receive(source, Report(Claim::new(kind.into(), site(number), None)));
    editor.step().sent::<Story>().pop().map(|(_, story)| story)
}

fn sweep(editor: &mut Rehearsal<Editor>, source: &str, number: u8) -> Option<Story> {
    editor.receive(source, Sweep::new(editor.percept.time, vec![site(number)]));
    editor.step().sent::<Story>().pop().map(|(_, story)| story)
}

fn stand(editor: &mut Rehearsal<Editor>, reporter: &str, x: f32) {
    editor.receive(reporter, Status { position: Some(Vec3::new(x, 0.5, 0.0)), ..Status::default() });
}

#[test]
fn at_once_goes_by_the_latest_word() {
    let mut editor = editor("at-once");
    let first = report(&mut editor, "a", "fire", 1).unwrap();
    let corrected = report(&mut editor, "b", "crash", 1).unwrap();
    assert_eq!(
        (corrected.id, corrected.claim.kind.as_str(), corrected.confidence),
        (first.id, "crash", None)
    );
    assert!(sweep(&mut editor, "c", 1).unwrap().withdrawn);
}

#[test]
fn a_sweep_from_before_the_report_or_long_after_two_refutes_nothing() {
    let mut editor = editor("at-once");
    let before = editor.percept.time;
    report(editor.step(), "a", "fire", 1).unwrap();
    assert!(editor.receive("b", Sweep::new(before, vec![site(1)])).step().sent::<Story>().is_empty());
    report(&mut editor, "a", "fire", 2).unwrap();
    report(&mut editor, "b", "fire", 2).unwrap();
    assert_eq!(sweep(editor.wait(Span::seconds(100)), "c", 2), None);
    assert!(sweep(&mut editor, "c", 1).unwrap().withdrawn);
}

#[test]
fn confirmation_sends_a_second_reporter_and_waits_for_it() {
    let mut editor = editor("confirmation");
    stand(&mut editor, "a", 10.0);
    stand(&mut editor, "b", 40.0);
    assert_eq!(report(&mut editor, "a", "fire", 1), None);
    let (to, order) = editor.sent::<Assign>().pop().unwrap();
    assert_eq!((to[0].as_str(), order.assignment), ("b", Assignment::Watch(site(1))));
    assert_eq!(report(&mut editor, "b", "fire", 1).unwrap().reporters.len(), 2);
    assert_eq!(editor.sent::<Assign>().pop().unwrap().1.assignment, Assignment::Roam);
}

#[test]
fn a_later_incident_at_one_site_is_another_story() {
    let mut editor = editor("at-once");
    let first = report(&mut editor, "a", "fire", 1).unwrap();
    let ending = report(editor.step(), "b", "fire-resolved", 1).unwrap();
    let second = report(editor.wait(Span::seconds(100)), "a", "fire", 1).unwrap();
    assert_eq!(BTreeSet::from([first.id, ending.id, second.id]).len(), 3);
    assert!(second.claim.at > ending.claim.at);
}

#[test]
fn a_real_incident_does_not_take_over_the_story_of_a_refuted_one() {
    let mut editor = editor("at-once");
    let lie = report(&mut editor, "liar", "fire", 1).unwrap();
    assert!(sweep(&mut editor, "a", 1).unwrap().withdrawn);
    let real = report(editor.wait(Span::seconds(20)), "a", "fire", 1).unwrap();
    assert!(real.id != lie.id && real.claim.at > lie.claim.at);
}

#[test]
fn a_false_report_does_not_have_an_ending_told_twice() {
    let mut editor = editor("at-once");
    report(&mut editor, "a", "fire-lost", 1).unwrap();
    report(editor.step(), "liar", "crash", 1).unwrap();
    assert_eq!(report(&mut editor, "b", "fire-lost", 1), None);
}

#[test]
fn weighed_comes_to_distrust_a_source_whose_reports_come_to_nothing() {
    let mut editor = editor("weighed");
    let mut is_published = Vec::new();
    for _ in 0..8 {
        is_published.push(report(&mut editor, "liar", "fire", 1).is_some());
        sweep(&mut editor, "a", 1);
        sweep(&mut editor, "b", 1);
        for source in ["a", "b", "c"] {
            report(&mut editor, source, "crash", 2);
        }
        editor.wait(Span::seconds(200)).sent::<Story>();
    }
    assert!(is_published[0] && !is_published[6] && !is_published[7], "{is_published:?}");
    assert!(report(&mut editor, "a", "fire", 3).unwrap().confidence.unwrap() > 0.7);
    let trust = editor.finish().sent::<SourceTrust>();
    let accuracy =
        |name: &str| trust.iter().find(|(_, line)| line.source.as_str() == name).unwrap().1.accuracy;
    assert!(accuracy("liar") < 0.4 && accuracy("a") > 0.85);
}

#[test]
fn logic_disbelieves_a_reporter_who_was_too_far_off() {
    let mut editor = editor("logic");
    stand(&mut editor, "liar", 90.0);
    assert_eq!(report(&mut editor, "liar", "fire", 1), None);
    assert!(report(&mut editor, "liar", "fire", 5).is_some());
}
