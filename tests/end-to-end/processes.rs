//! The process protocol, with the shell as the far end so that no Python is needed.

use std::process::Command;

use crate::desk::{Desk, Finished};

/// Gives `$tick` the number in the cue.
const READ_CUE: &str = r#"read -r cue && tick=${cue#*:} && tick=${tick%%,*}"#;

fn desk(program: &str, keys: &str) -> Desk {
    let society = "extends = 'newsroom'\nworld.duration = '1s'\n[agents.mine]\nrole = 'process'\ncommand = ['sh', 'mine.sh']\n";
    let desk = Desk::new();
    desk.write("sub/mine.sh", program).write("sub/my.toml", format!("{society}{keys}"));
    desk
}

/// Whether any of the processes whose ids are in the file still runs. One that waits to be reaped does not.
fn any_runs(desk: &Desk) -> bool {
    let runs = |id: &str| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", id]).output().unwrap().stdout;
        String::from_utf8(state).unwrap().trim().chars().next().is_some_and(|state| state != 'Z')
    };
    let ids = desk.read("sub/ids");
    assert!(!ids.is_empty());
    ids.split_whitespace().any(runs)
}

#[track_caller]
fn is_retired(program: &str, keys: &str, cause: &str) -> serde_json::Value {
    let desk = desk(
        &format!("sleep 600 >/dev/null 2>&1 &\necho $$ $! >> ids\n{program}"),
        &format!("max_restarts = 1\n{keys}"),
    );
    let Finished { status, stdout, stderr } = desk.attempt("run sub/my.toml --trust --out run");
    assert_eq!(status, Some(1), "{stderr}");
    assert!(
        stderr.contains("mine is restarted at tick") && stderr.contains("mine is retired at tick"),
        "{stderr}"
    );
    assert!(stdout.lines().any(|line| line.starts_with("Retired") && line.contains(cause)), "{stdout}");
    assert!(!any_runs(&desk));
    let summary: serde_json::Value = serde_json::from_str(&desk.read("run/run.json")).unwrap();
    assert_eq!(summary["ticks"], 10);
    summary
}

#[test]
fn a_process_that_crashes_floods_or_prints_garbage_is_restarted_then_retired() {
    assert_eq!(
        is_retired("exit 3", "", "ended without answering (exit status: 3)")["repeats_from"],
        "answers"
    );
    is_retired("yes 'hello there'", "", "wrote `hello there`, which is not an answer");
    is_retired("yes | tr -d '\\n'", "", "a line of more than 4 MB");
    is_retired("yes '{\"tick\": 0}'", "", "answered for tick 0");
    let dance = r#"echo "{\"tick\": $tick, \"commands\": [{\"dance\": 1}]}""#;
    is_retired(&format!("{READ_CUE}; {dance}"), "", "unknown variant `dance`");
    is_retired(&format!("{READ_CUE}; echo '{{\"tick\": 0, \"error\": \"out of ink\"}}'"), "", "out of ink");
}

#[test]
fn a_process_that_hangs_is_retired() {
    is_retired("sleep 600", "timeout = '200ms'", "did not answer within 200ms");
}

#[test]
fn a_process_gets_its_cues_acts_and_leaves_no_child_behind() {
    let answer = r#"{\"tick\": $tick, \"commands\": [{\"count\": {\"metric\": \"steps\", \"amount\": 1}}]}"#;
    let program = format!(
        "sleep 600 >/dev/null 2>&1 &\necho $$ $! >> ids\nwhile {READ_CUE}; do echo \"$cue\" >> cues; echo \"{answer}\"; done; exec >&-; sleep 0.1; echo bye > bye"
    );
    let desk = desk(&program, "params.mood = 'calm'");
    let summary = desk.json("run sub/my.toml --trust");
    assert!(summary["metrics"]["steps"] == 11 && summary["inputs"]["sub/mine.sh"].is_string());
    let cues = desk.lines("sub/cues");
    assert!(cues[0]["start"]["params"]["mood"] == "calm" && cues[0]["directory"]["editor"] == "editor");
    assert!(
        cues[1].get("start").is_none()
            && cues[1]["percept"]["body"]["id"] == "mine"
            && cues[10]["last"] == true
    );
    assert!(desk.path("sub/bye").exists() && !any_runs(&desk));
}

/// Each answers only once the other has had its cue, so asking them in turn would time out.
#[test]
fn all_processes_are_asked_at_once() {
    let program = format!(
        "while {READ_CUE}; do : > cue-$tick-$$; until [ $(ls cue-$tick-* | wc -l) -ge 2 ]; do :; done; echo \"{{\\\"tick\\\": $tick}}\"; done"
    );
    assert_eq!(desk(&program, "count = 2").json("run sub/my.toml --trust")["metrics"]["agents.restarts"], 0);
}

#[test]
fn a_command_needs_trust_unless_it_was_typed_and_must_exist() {
    let desk = desk("echo started > started", "");
    desk.refuses("run sub/my.toml", &["my.toml:5:", "sh mine.sh", "--trust"]);
    desk.refuses("check sub/my.toml", &["--trust"]);
    desk.run("check sub/my.toml --trust");
    desk.run("check sub/my.toml --set agents.mine.command=[sh]");
    desk.refuses(
        "run sub/my.toml --set agents.mine.command=[no-such-program]",
        &["no-such-program", "install it"],
    );
    assert!(!desk.path("sub/started").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_child_that_leaves_the_process_group_is_left_running_and_does_not_hold_up_the_run() {
    let leave =
        "setsid sh -c 'echo $$ > ids; exec sleep 600' 2>/dev/null &\nuntil [ -s ids ]; do sleep 0.01; done";
    let program = format!("{leave}\nwhile {READ_CUE}; do echo \"{{\\\"tick\\\": $tick}}\"; done");
    let desk = desk(&program, "timeout = '1m'");
    let finished = desk.attempt("run sub/my.toml --trust");
    let was_left = any_runs(&desk);
    desk.shell("kill $(cat sub/ids)");
    assert_eq!(finished.status, Some(0), "{}", finished.stderr);
    assert!(was_left);
}
