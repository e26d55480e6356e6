//! Scripts that are written to waste time, memory or disk.

use crate::desk::Desk;

/// Makes `s` nearly as long as a text may be.
const LONG_TEXT: &str = r#"let s = "x"; s.pad(155000, "x");"#;
/// Rhai's own `pad` would never finish this.
const HANG: &str = r#"let s = "x"; s.pad(10, "");"#;

/// A folder with a society whose one group runs `script`, and has these further `keys`.
fn society(script: &str, keys: &str) -> Desk {
    let desk = Desk::new();
    let world = "[world]\ngame = 'free'\nspace = 'plane'\nduration = '3s'";
    desk.write("mine.rhai", script)
        .write("my.toml", format!("{world}\n[agents.mine]\nrole = 'script'\nfile = 'mine.rhai'\n{keys}"));
    desk
}

/// Runs a script with this `step`. The run must fail for this cause, name the script, and leave whole records.
#[track_caller]
fn assert_stopped(step: &str, keys: &str, cause: &str) {
    let desk = society(&format!("fn step(cx) {{ {step} }}"), &format!("max_restarts = 1\n{keys}"));
    let finished = desk.attempt("run my.toml --trace --out run");
    assert_eq!(finished.status, Some(1), "{}", finished.stderr);
    assert!(
        finished.stderr.contains(": mine.rhai:") && finished.stderr.contains(cause),
        "{}",
        finished.stderr
    );
    assert!(desk.read("run/run.json").contains("\"ticks\": 30"));
}

#[test]
fn a_built_in_function_cannot_hang_or_abort_the_run() {
    assert_stopped(HANG, "", "empty text");
    assert_stopped(&format!("{LONG_TEXT} s.replace(\"x\", s);"), "", "`max_items`");
}

#[test]
fn the_keys_of_a_map_count() {
    assert_stopped(
        &format!("{LONG_TEXT} for i in 0..1000 {{ this[s + cx.tick + i] = 1; }}"),
        "",
        "copied or searched",
    );
    assert_stopped(&format!("{LONG_TEXT} this[s + cx.tick] = 1;"), "", "in `this`, a value grew");
}

#[test]
fn a_restart_does_not_refill_the_allowance_for_claims() {
    let step = format!("{LONG_TEXT} cx.report(#{{ kind: \"kill\", subject: \"x\", data: #{{ t: s }} }});");
    // This makes the allowance 1 MB, which six of these claims fit.
    let desk = society(&format!("fn step(cx) {{ {step} }}"), "max_megabytes = 4\nmax_restarts = 100");
    let finished = desk.attempt("run my.toml --out run");
    assert!(
        finished.stderr.contains("tick 6: mine.rhai:1: the script used up its allowance for claims"),
        "{}",
        finished.stderr
    );
    assert_eq!(desk.lines("run/reports.jsonl").len(), 6);
}

#[test]
fn a_message_counts_once_for_each_receiver() {
    let step = format!("{LONG_TEXT} let to = []; to.pad(500, cx.name); cx.send(to, \"news\", s);");
    assert_stopped(&step, "", "allowance for messages");
    society(&format!("fn step(cx) {{ {} }}", step.replace("500", "5")), "").run("run my.toml");
}

#[test]
fn made_up_names_count() {
    let step = "for i in 0..1000 { cx.offering(`role-${cx.tick}-${i}`); }";
    assert_stopped(step, "max_megabytes = 1", "new names");
}

#[test]
fn a_group_shares_its_memory() {
    let step = "this.list = []; this.list.pad(9000, 0);";
    society(&format!("fn step(cx) {{ {step} }}"), "max_megabytes = 1\ncount = 2").run("run my.toml");
    assert_stopped(step, "max_megabytes = 1\ncount = 30", "its share of memory");
}

#[test]
fn many_groups_share_one_ceiling_on_memory() {
    // Each agent keeps 1 MB. A group of 32 may keep 4 MB for each, and 640 agents may keep 819 kB for each.
    let script = "fn start(cx) { this.bytes = blob(1000000); } fn step(cx) {}";
    let keys = "count = 32\nbody = false\nmax_items = 1000000\nmax_restarts = 1\n";
    society(script, keys).run("run my.toml");

    let mut groups = keys.to_owned();
    for index in 1..20 {
        groups += &format!("[agents.group{index}]\nrole = 'script'\nfile = 'mine.rhai'\n{keys}");
    }
    let finished = society(script, &groups).attempt("run my.toml");
    assert_eq!(finished.status, Some(1), "{}", finished.stderr);
    assert!(finished.stderr.contains("its share of memory, 819 kB"), "{}", finished.stderr);
}

#[test]
fn a_group_that_runs_out_fails_alike_on_any_number_of_threads() {
    let script = r#"fn step(cx) {
        let s = "x";
        s.pad((cx.random() * 8000.0).to_int(), "x");
        cx.report(#{ kind: "kill", subject: cx.name, data: #{ t: s } });
    }"#;
    let desk = society(script, "max_megabytes = 1\ncount = 12\nmax_restarts = 100");
    let [one, four] = [1, 4].map(|threads| {
        desk.attempt(&format!("run my.toml --threads {threads} --out run-{threads}"));
        desk.lines(&format!("run-{threads}/reports.jsonl"))
    });
    assert!((30..300).contains(&one.len()), "{}", one.len());
    assert!(one == four);
}

#[test]
fn printing_is_cut_short_and_stops_no_script() {
    let desk =
        society(&format!("fn step(cx) {{ {LONG_TEXT} for i in 0..5 {{ print(s); }} }}"), "max_megabytes = 2");
    let finished = desk.attempt("run my.toml");
    assert_eq!(finished.status, Some(0));
    assert!(finished.stderr.contains("mine: xxx") && finished.stderr.contains("some lines are left out"));
    assert!(finished.stderr.len() < 150_000, "{}", finished.stderr.len());
}

#[test]
fn a_budget_that_could_stall_the_machine_needs_trust() {
    let desk = society("fn step(cx) {}", "max_operations = 1000000000");
    desk.refuses("check my.toml", &["max_operations", "--trust"]);
    desk.run("run my.toml --trust");
}

#[test]
fn a_game_a_mutator_and_an_advisor_are_held_to_their_budgets() {
    let desk = Desk::new();
    desk.write("early.rhai", format!("fn rulebook() {{ {HANG} }}"));
    desk.refuses("check newsroom --set world.game=early.rhai", &["early.rhai:1", "empty text"]);

    let event = r#"let s = "x"; s.pad(4000, "x"); for i in 0..2000 { field.happened(#{ kind: "flag-take", subject: "red", data: s }); }"#;
    desk.write("flood.rhai", format!("fn tick(field) {{ {event} }}"));
    let flood = desk.attempt("run -q --set world.mutators.flood.file=flood.rhai");
    assert!(
        flood.status == Some(1) && flood.stdout.contains("flood.rhai:1: the script used up"),
        "{}",
        flood.stdout
    );

    desk.write("advisor.rhai", format!("fn advise(percept, luck) {{ {HANG} }}"));
    let asker = "[agents.asker]\nrole = 'script'\ncode = 'fn step(cx) { cx.ask_world(); }'";
    desk.write(
        "my.toml",
        format!("extends = 'newsroom'\n[annotations.coach]\ngame.file = 'advisor.rhai'\n{asker}"),
    );
    let advised = desk.attempt("run my.toml -q");
    assert!(
        advised.status == Some(1) && advised.stdout.contains("advisor.rhai:1"),
        "{}{}",
        advised.stdout,
        advised.stderr
    );
}
