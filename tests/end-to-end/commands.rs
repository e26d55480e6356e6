//! What each command prints and leaves behind.

use std::process::Stdio;

use serde_json::json;

use crate::desk::Desk;

#[test]
fn a_bare_greenroom_plays_the_newsroom_with_commentary_a_summary_and_a_folder() {
    let desk = Desk::new();
    let printed = desk.run("");
    assert!(
        printed.starts_with("00:00  Welcome")
            && printed.contains("20:00  Full time")
            && printed.contains("coverage")
    );
    assert!(printed.lines().filter(|line| line.contains("flag")).count() > 40);
    assert!(desk.read("runs/newsroom-seed7/run.json").contains("\"ticks\": 12000"));
}

#[test]
fn results_are_never_overwritten() {
    let desk = Desk::new();
    desk.write("taken/notes.txt", "mine").refuses("run --out taken", &["taken", "new or empty"]);
    desk.refuses("run --out taken/notes.txt", &["notes.txt"]);
    desk.refuses("new taken/notes.txt", &["already exists"]);
    assert_eq!(desk.read("taken/notes.txt"), "mine");
    desk.run("run --set world.duration=1s");
    assert!(desk.run("run --set world.duration=1s").contains("newsroom-seed7-2"));
}

#[test]
fn list_shows_each_roles_keys_defaults_and_messages() {
    let desk = Desk::new();
    let roles = desk.run("list roles");
    for part in [
        "skill = \"adept\"",
        "weights.attack = 0.7 ",
        "novice, average",
        "takes: report, notes, status",
        "max_restarts = 5",
    ] {
        assert!(roles.contains(part), "`{part}` is not in:\n{roles}");
    }
    let all = desk.json("list");
    assert_eq!(all["roles"].as_array().unwrap().len(), 13);
    assert_eq!(
        [&all["games"][1]["name"], &all["maps"][0]["name"], &all["societies"][6]["name"]],
        ["ctf", "bastion", "newsroom"]
    );
}

#[test]
fn new_writes_a_society_that_plays_like_its_original() {
    let desk = Desk::new();
    desk.run("new mine.toml --from newsroom");
    desk.refuses("new other.toml --from newsrom", &["did you mean `newsroom`"]);
    let digest =
        |society: &str| desk.json(&format!("run {society} --set world.duration=1m"))["digest"].clone();
    assert_eq!(digest("mine.toml"), digest("newsroom"));
}

#[test]
fn coverage_takes_a_window_and_kinds_and_refuses_a_bad_line() {
    let desk = Desk::new();
    let line = |time: u32, kind: &str| {
        json!({ "time": time, "kind": kind, "subject": "blue", "player": null }).to_string() + "\n"
    };
    desk.write("events", line(10, "flag-take") + line(10, "heal").as_str())
        .write("claims", line(45, "flag-take") + "\n" + line(11, "heal").as_str());
    let scored = |flags: &str| {
        let scored = desk.json(&format!("coverage events claims {flags}"));
        ["events", "coverage", "false", "net"].map(|measure| scored[measure].as_f64().unwrap())
    };
    assert_eq!(scored(""), [1.0, 0.0, 1.0, -1.0]);
    assert_eq!(scored("--window 35"), [1.0, 1.0, 0.0, 1.0]);
    assert_eq!(scored("--kinds heal,flag-take"), [2.0, 0.5, 1.0, 0.0]);

    desk.write("claims", line(1, "heal") + "{\"time\": 2}")
        .refuses("coverage events claims", &["claims:2:", "`kind`"]);
    desk.write("claims", r#"{"time": 2, "at": 3, "kind": "a", "subject": "b"}"#)
        .refuses("coverage events claims", &["claims:1:", "later"]);
    desk.refuses("coverage events events --window -1", &["0 or more"]);
}

#[test]
fn a_closed_pipe_loses_no_records() {
    let desk = Desk::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = desk
        .command("run --set world.duration=1m --out run")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
    assert!(desk.read("run/run.json").contains("\"cut_short\": false"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_readable_records_marked_as_cut_short() {
    use std::io::{BufRead, BufReader};

    let desk = Desk::new();
    let mut child =
        desk.command("run --set world.duration=10days --out run").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.contains("flag")).unwrap();
    let interrupt = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(lines.filter(|line| line.contains("CUT SHORT")).count(), 1);
    assert_eq!(child.wait().unwrap().code(), Some(1));

    let summary: serde_json::Value = serde_json::from_str(&desk.read("run/run.json")).unwrap();
    assert_eq!(summary["cut_short"], true);
    assert!(
        ["events", "reports", "stories", "teams"]
            .iter()
            .all(|stream| !desk.lines(&format!("run/{stream}.jsonl")).is_empty())
    );
    assert!(desk.read("run/report.html").contains("cut short"));
}
