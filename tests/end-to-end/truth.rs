//! The truth reaches an agent only where its group offers `truth`.

use crate::desk::Desk;

/// It stands in a sealed cell, where it can see nothing, and counts the ticks in which each annotation reaches it.
const EAVESDROPPER: &str = r#"
fn step(cx) {
    cx.ask_world();
    for one in cx.percept.annotations {
        if one.kind == "problem" { cx.count(`told.step-${one.step}`, 1.0); }
        else if one.kind != "role" || one.next != () { cx.count(`told.${one.id}`, 1.0); }
    }
}
fn on_event(cx, event, from) {}"#;

const SOCIETY: &str = r#"
[world]
map = "cell.map"
duration = "20s"
mutators.jail.file = "jail.rhai"

[agents]
runner = { role = "participant", side = "red" }
spy = { role = "script", file = "spy.rhai" }

[annotations]
when = { when.blue-flag = "carried", emotion.joy = 1 }
unless = { unless.blue-flag = "carried", emotion.joy = 1 }
always.emotion.joy = 1
duty.role = { name = "guard", duties = [{ do = "go red-base", when.blue-flag = "held" }] }
puzzle.problem = [{ do = "go blue-flag", done.blue-flag = "held" }, { do = "go red-base", done.red-flag = "held" }]
"#;

#[test]
fn annotations_tell_nothing_of_an_unseen_object_but_to_one_that_offers_truth() {
    let desk = Desk::new();
    desk.write("cell.map", "R..........B\n############\n#....#######\n############")
        .write("jail.rhai", r#"fn tick(field) { field.move_body("spy", [2.5, 2.5]); }"#)
        .write("spy.rhai", EAVESDROPPER)
        .write("my.toml", SOCIETY);
    for (offers, is_told) in [("[]", false), ("[reporter]", false), ("[reporter,truth]", true)] {
        let metrics =
            desk.json(&format!("run -q my.toml --set agents.spy.offers={offers}"))["metrics"].take();
        let ticks = |name: &str| metrics[format!("told.{name}")].as_f64().unwrap_or(0.0);
        assert!(metrics["events.flag-take"].as_f64() > Some(0.0) && ticks("always") > 100.0, "{metrics}");
        let leaks = [ticks("when"), ticks("duty"), ticks("step-1"), ticks("always") - ticks("unless")];
        assert_eq!(leaks.map(|ticks| ticks > 0.0), [is_told; 4], "{offers}: {leaks:?}");
    }
}

#[test]
fn a_character_may_offer_truth() {
    let finished =
        Desk::new().attempt("run -q troupe --set world.duration=1m --set agents.players.offers=[truth]");
    assert_eq!((finished.status, finished.stderr.as_str()), (Some(0), ""));
}

#[test]
fn an_agent_that_annotations_have_told_of_an_event_may_not_report() {
    let desk = Desk::new();
    let script = r#"
        fn step(cx) {
            cx.ask_world();
            cx.look_at([11.5, 0.5]);
            for one in cx.percept.annotations { cx.report(#{ kind: "flag-take", subject: "blue" }); }
        }
        fn on_event(cx, event, from) {}"#;
    desk.write("hall.map", "R..........B\n............").write("spy.rhai", script).write(
        "my.toml",
        r#"
        world = { map = "hall.map", duration = "20s" }
        agents.runner = { role = "participant", side = "red" }
        agents.spy = { role = "script", file = "spy.rhai" }
        annotations.alarm = { event = "flag-take", emotion.joy = 1 }"#,
    );
    let outcome = |offers: &str, out: &str| {
        let finished = desk.attempt(&format!("run -q my.toml --set agents.spy.offers={offers} --out {out}"));
        (finished.stderr.contains("may not report"), !desk.lines(&format!("{out}/reports.jsonl")).is_empty())
    };
    assert_eq!(outcome("[]", "witness"), (true, false));
    assert_eq!(outcome("[reporter]", "press"), (false, false));
    assert_eq!(outcome("[truth]", "told"), (false, true));
}
