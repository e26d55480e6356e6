//! Roles in Rhai: what they can do, and what becomes of those that misbehave.

mod budgets;

use serde_json::Value;

use crate::desk::{Desk, Finished};

const SOCIETY: &str =
    "extends = 'newsroom'\nworld.duration = '3s'\n[agents.mine]\nrole = 'script'\nfile = 'mine.rhai'\n";

const LOOPS: &str = "more than 100000 operations";

fn desk(script: &str, keys: &str) -> Desk {
    let desk = Desk::new();
    desk.write("mine.rhai", script).write("my.toml", format!("{SOCIETY}{keys}"));
    desk
}

fn metrics(script: &str, keys: &str) -> Value {
    desk(script, keys).json("run my.toml")["metrics"].take()
}

/// The script must fail at its second line in every step, and so be retired in the third.
#[track_caller]
fn is_retired(second_line: &str, cause: &str) {
    let desk =
        desk(&format!("fn step(cx) {{\n{second_line}\n}}\nfn deeper() {{ deeper() }}"), "max_restarts = 2");
    let Finished { status, stdout, stderr } = desk.attempt("run my.toml --out run");
    assert_eq!(status, Some(1), "{stderr}");
    assert!(stderr.contains("mine is restarted at tick 0: mine.rhai:") && stderr.contains(cause), "{stderr}");
    assert!(
        stdout.lines().any(|line| line.starts_with("Retired") && line.contains("mine at tick 2")),
        "{stdout}"
    );
    assert!(
        stderr.contains("mine.rhai:2: ")
            || stderr.contains("mine.rhai:1: somewhere in `step`") && cause != LOOPS,
        "{stderr}"
    );
    assert!(desk.read("run/run.json").contains("\"ticks\": 30"));
}

#[test]
fn a_script_that_loops_throws_or_hoards_is_restarted_then_retired_with_its_line_named() {
    is_retired("loop {}", LOOPS);
    is_retired("loop { try { loop {} } catch {} }", LOOPS);
    is_retired("throw \"no news\";", "no news");
    is_retired("deeper();", "calls nest");
    is_retired("let text = \"x\"; loop { text += text; }", "`max_items`");
    is_retired("let items = []; loop { items.pad(1000000000, 0); }", "`max_items`");
    is_retired(
        "let text = \"x\"; text.pad(99999, \"y\"); loop { cx.send(cx.name, \"k\", text); }",
        "more than 4 MB",
    );
    is_retired("let f = || 1; loop { let g = f; f = || g; }", LOOPS);
    is_retired("cx.move_along([1]);", "[x, y]");
    is_retired("cx.send(\"editor\", \"report\", #{ kind: 3 });", "does not fit the kind `report`");
    is_retired("for i in 0..1000000000 {}", LOOPS);
    is_retired("cx.report(#{ kind: \"a\", subject: \"b\", palyer: 1 });", "unknown field `palyer`");
    is_retired("sleep(100);", "not allowed");
    is_retired("timestamp();", "Function not found");
}

#[test]
fn memory_that_grows_a_little_in_each_tick_is_stopped() {
    for (growth, cause) in
        [("this.a = [this.a];", "nests more than"), ("this[`k${cx.tick}`] = 1;", "`max_items`")]
    {
        let finished = desk(&format!("fn step(cx) {{ {growth} }}"), "max_items = 50")
            .attempt("run my.toml --set world.duration=10s");
        assert!(finished.stderr.contains(cause), "{}", finished.stderr);
    }
}

#[test]
fn a_script_that_cannot_work_is_refused_before_the_run() {
    let refused = |script, parts: &[&str]| desk(script, "").refuses("run my.toml", parts);
    refused("fn step(cx) {\n    let x = ;\n}", &["mine.rhai:2:", "let x = ;"]);
    refused("\nfn on_story(cx, story) {}", &["mine.rhai:2:", "fn on_story(cx, body, from)"]);
    refused("fn stpe(cx) {}", &["mine.rhai:1", "did you mean `step`"]);
    refused("fn think(cx) {}", &["mine.rhai", "`fn step(cx)`"]);
    refused("import \"other\" as other;\nfn step(cx) {}", &["mine.rhai:1:"]);
    refused("fn step(cx) { eval(\"1\") }", &["mine.rhai:1:"]);
    refused("fn step(cx) {}\nloop {}", &["mine.rhai:2:", "operations"]);
}

#[test]
fn not_a_number_is_rejected_and_counted() {
    let metrics = metrics("fn step(cx) { cx.move_along([0.0 / 0.0, 1]); cx.count(\"x\", 1.0 / 0.0); }", "");
    assert_eq!([&metrics["agents.rejected"], &metrics["agents.restarts"]], [60, 0]);
    assert!(metrics.get("x").is_none());
}

#[test]
fn a_message_storm_hits_the_cap() {
    let script = "fn start(cx) { cx.send(cx.name, \"ping\", ()); }\n\
                  fn on_ping(cx, body, from) { cx.count(\"pings\", 1); cx.send([from, from], \"ping\", ()); }";
    let metrics = metrics(script, "");
    assert!(metrics["messages.dropped"].as_u64() > Some(10_000) && metrics["agents.restarts"] == 0);
    assert!(metrics["pings"].as_u64() <= Some(30 * 1014));
}

#[test]
fn a_spawn_loop_hits_the_limit() {
    let metrics = metrics(
        "fn step(cx) { cx.spawn_agent(\"mine\"); cx.spawn_agent(\"red\"); }",
        "spawn_limit = 20\nbody = false",
    );
    assert!(metrics["agents.joined"] == 20 && metrics["agents.rejected"].as_u64() > Some(500));
}

#[test]
fn an_agent_spawns_and_retires_others_but_not_those_of_a_closed_group() {
    let script = "fn step(cx) { if cx.tick % 10 == 0 { cx.spawn_agent(\"reporters\"); cx.retire(\"red-1\"); } }\n\
                  fn on_spawned(cx, body, from) { cx.retire(from); }";
    let desk = desk(script, "[agents.reporters]\nspawn_limit = 1");
    assert_eq!(desk.json("run my.toml --out run")["metrics"]["agents.rejected"], 3);
    let change = |line: &Value| {
        format!("{} {} {}", line["time"], line["agent"]["name"], line["change"]).replace('"', "")
    };
    let changes: Vec<String> = desk.lines("run/agents.jsonl").iter().map(change).collect();
    assert_eq!(changes[..3], ["0.1 reporters-5 joined", "0.3 reporters-5 left", "1.1 reporters-6 joined"]);
}

#[test]
fn a_script_stands_in_for_the_mediator_and_the_presenter() {
    let mediator = "fn on_recruit(cx, recruit, from) {\n\
                        cx.record(\"team-log\", #{ time: cx.time, team: cx.tick, requester: from, side: cx.profile(from).side,\n\
                                                   request: recruit.request, believed: \"no-team\" });\n\
                    }\n\
                    fn on_story(cx, story, from) { cx.record(\"bulletin\", #{ text: `EXTRA ${story.kind}` }); }\n\
                    fn on(cx, kind, body, from) { cx.count(kind, 1); }";
    let desk = desk(
        mediator,
        "offers = ['mediator', 'presenter']\n[agents]\nmediator.count = 0\ncommentary.count = 0",
    );
    let printed = desk.run("run my.toml --set world.duration=3m --out run");
    assert!(
        printed.contains("EXTRA flag-take")
            && printed.lines().any(|line| line
                .strip_prefix("advertise")
                .is_some_and(|count| count.trim().parse().is_ok_and(|count: u32| count >= 10))),
        "{printed}"
    );
    assert!(desk.lines("run/teams.jsonl").iter().filter(|team| team["source"] == "mine").count() > 5);
}

#[test]
fn a_message_with_no_handler_counts_as_undeliverable_with_a_warning() {
    let finished =
        desk("fn start(cx) { cx.send(cx.name, \"rumour\", 1); }\nfn on_rumor(cx, body, from) {}", "")
            .attempt("run my.toml --json");
    assert!(
        finished.stderr.contains("mine sent `rumour` to mine")
            && finished.stdout.contains("\"messages.undeliverable\": 1")
    );
}

#[test]
fn the_platforms_metrics_unknown_verbs_and_acts_without_a_body_are_refused() {
    let once = |call: &str, keys| metrics(&format!("fn start(cx) {{ {call} }}"), keys);
    let cheat = once("cx.count(\"agents.restarts\", 9);", "");
    assert_eq!([&cheat["agents.restarts"], &cheat["agents.rejected"]], [0, 1]);
    assert_eq!(once("cx.use_verb(\"juggle\", \"red-1\");", "")["agents.rejected"], 1);
    assert_eq!(once("cx.move_along([1, 0]);", "body = false")["agents.rejected"], 1);
    assert_eq!(once("cx.go_to([1, 1], 0.0 / 0.0);", "")["agents.rejected"], 1);
}

#[test]
fn a_failure_in_finish_fails_the_run() {
    let finished = desk("fn finish(cx) { throw \"no results\"; }", "").attempt("run my.toml");
    assert!(finished.status == Some(1) && finished.stdout.contains("no results"));
}

#[test]
fn last_words_cross_the_same_network_and_nobody_is_spawned_after_the_group_has_left() {
    let script = "fn finish(cx) { cx.send(\"editor\", \"status\", #{}); cx.spawn_agent(\"mine\"); }";
    let metrics = metrics(script, "leave = '1s'\nnetwork.loss = 1\nspawn_limit = 1");
    assert!(
        metrics["messages.lost"] == 1
            && metrics["agents.rejected"] == 1
            && metrics.get("agents.joined").is_none()
    );
}

#[test]
fn stories_that_are_numbered_by_next_number_outlive_a_restart() {
    let script = r#"fn step(cx) {
        if cx.tick == 1 { throw "on purpose"; }
        if cx.tick < 3 {
            for subject in ["red", "blue"] { cx.publish(#{ id: cx.next_number(), kind: "flag-take", subject: subject }); }
        }
    }"#;
    let metrics = metrics(script, "");
    assert_eq!((&metrics["stories"], &metrics["agents.restarts"]), (&4.into(), &1.into()));
}

#[test]
fn a_request_for_a_place_beyond_all_numbers_is_recorded_without_it() {
    let script = r#"fn step(cx) { if cx.tick == 2 { cx.send(cx.mediator, "recruit", #{ request: "raid", place: [1e39, 0, 0] });
        cx.record("team-log", #{ time: 0.1, team: 1, requester: "red-1", side: "red", request: "raid", place: [1e39, 0, 0] }); } }"#;
    let desk = desk(script, "side = 'red'");
    desk.run("run my.toml --out run");
    let teams = desk.lines("run/teams.jsonl");
    assert!(
        teams.iter().any(|team| team["requester"] == "mine")
            && !desk.read("run/teams.jsonl").contains("[null")
    );
}

#[test]
fn free_text_cannot_pass_for_the_subject_of_a_claim() {
    is_retired(
        &format!("cx.report(#{{ kind: \"flag-take\", subject: \"{}\" }});", "x".repeat(101)),
        "1 to 100 bytes",
    );
}

#[test]
fn a_script_that_sleeps_until_a_change_is_woken_by_a_passer_by_and_by_its_own_time() {
    let steps = |latest: &str, passers_by: u32| {
        let desk = Desk::new();
        let watch = format!(
            "fn step(cx) {{ cx.count(\"steps\", 1); cx.count(\"seen\", cx.percept.sightings.len()); {latest} }}"
        );
        desk.write("watch.rhai", watch).write(
            "my.toml",
            format!(
                "world = {{ game = 'free', space = 'plane', size = 20, duration = '60s', bodies.sight = 5 }}\n\
                 agents.watcher = {{ role = 'script', file = 'watch.rhai' }}\n\
                 agents.walkers = {{ role = 'script', count = {passers_by}, code = 'fn step(cx) {{ cx.move_along([3, 1]); }}' }}"
            ),
        );
        let metrics = desk.json("run my.toml")["metrics"].take();
        ["steps", "seen"].map(|metric| metrics[metric].as_f64().unwrap_or(0.0))
    };
    assert_eq!(steps("cx.sleep_until_change();", 0), [1.0, 0.0]);
    assert_eq!(steps("cx.sleep_until_change(cx.time + 10);", 0), [6.0, 0.0]);
    let [awake_steps, seen_awake] = steps("", 2);
    let [sleeping_steps, seen_sleeping] = steps("cx.sleep_until_change();", 2);
    assert!(seen_awake > 0.0 && seen_sleeping == seen_awake, "it misses nobody");
    assert!(sleeping_steps < awake_steps / 2.0);
}
