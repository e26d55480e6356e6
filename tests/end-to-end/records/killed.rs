//! Runs that are killed or cannot write keep their records, and readers say that they are incomplete.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use greenroom::{Platform, Recipe, Run, RunOptions};
use serde_json::Value;

use super::{number, played};
use crate::desk::{Desk, Finished, wait_for};

/// Publishes a story, and two more of which it rewords the first.
const EDITOR: &str = r#"
    extends = 'newsroom'
    world.duration = '25s'
    [agents.desk]
    role = 'script'
    body = false
    code = '''fn step(cx) {
        if cx.tick == 1 { cx.publish(#{ id: 7, kind: "flag-take", subject: "nobody" }); }
        if cx.tick == 2 { cx.publish(#{ id: 8, kind: "flag-take", subject: "nowhere" }); }
        if cx.tick == 3 { cx.publish(#{ id: 7, kind: "quote", subject: "red" }); }
    }'''"#;

/// A process that ends with the test, however that ends.
struct Running(Child);

impl Running {
    fn start(desk: &Desk, arguments: &str) -> Self {
        Self(desk.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The whole lines of a record that may be growing, or not there yet.
fn so_far(desk: &Desk, name: &str) -> Vec<Value> {
    let Ok(mut file) = File::open(desk.path(name)) else { return Vec::new() };
    let mut bytes = Vec::new();
    let _ = if name.ends_with(".gz") {
        flate2::read::MultiGzDecoder::new(file).read_to_end(&mut bytes)
    } else {
        file.read_to_end(&mut bytes)
    };
    bytes.split(|&byte| byte == b'\n').map_while(|line| serde_json::from_slice(line).ok()).collect()
}

fn replayed(desk: &Desk, folder: &str, list: &str) -> Vec<Value> {
    let lines = so_far(desk, &format!("{folder}/replay.jsonl.gz"));
    lines.iter().filter_map(|line| line[list].as_array()).flatten().cloned().collect()
}

/// What `coverage` makes of an incomplete run, which it must say that it is.
#[track_caller]
fn score_incomplete(desk: &Desk, claims: &str) -> Value {
    let Finished { status, stdout, stderr } =
        desk.attempt(&format!("coverage run/events.jsonl run/{claims}.jsonl --json"));
    assert!(status == Some(0) && stderr.matches("is incomplete").count() == 1, "{stderr}");
    let scored: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(scored["complete"], false);
    scored
}

/// Checks that `replay` and its page are told that the run is incomplete.
fn check_replay_is_incomplete(desk: &Desk) {
    let mut server = Running::start(desk, "replay run --port 0 --json");
    let hello = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let hello: Value = serde_json::from_str(&hello).unwrap();
    assert_eq!(hello["complete"], false);
    let warning = BufReader::new(server.0.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(warning.contains("incomplete"), "{warning}");

    let address = hello["web"].as_str().unwrap();
    let mut page = TcpStream::connect(address).unwrap();
    write!(page, "GET /replay HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").unwrap();
    let sent = std::io::read_to_string(page).unwrap();
    assert!(sent.contains("\"frames\"") && !sent.contains("{\"end\""));
}

#[test]
fn a_run_that_is_killed_leaves_its_stories_and_its_key_events() {
    let desk = Desk::new();
    let run =
        Running::start(&desk, "run -q --out run --set world.duration=20h --set world.key_events=[kill]");
    wait_for(|| {
        so_far(&desk, "run/stories.jsonl").iter().filter(|story| story["kind"] == "kill").count() > 5
    });
    drop(run);
    assert!(!desk.path("run/run.json").exists());
    let scored = score_incomplete(&desk, "stories");
    assert!(number(&scored["by_kind"]["kill"]["coverage"]) > 0.0, "{scored}");
    for command in ["infer run", "compare run --indicator health --agent red-1 --agent red-2"] {
        let warnings = desk.attempt(command).stderr;
        assert!(warnings.contains("is incomplete"), "{command}: {warnings}");
    }
    check_replay_is_incomplete(&desk);
}

#[test]
fn a_server_that_is_killed_leaves_each_wording_and_the_last_is_scored() {
    let desk = Desk::new();
    desk.write("my.toml", EDITOR);
    let server =
        Running::start(&desk, "serve my.toml -q --out run --port 0 --bot-port 0 --viz-port 0 --speed 0.5");
    wait_for(|| replayed(&desk, "run", "frames").len() > 5);
    drop(server);
    assert!(replayed(&desk, "run", "frames").len() < 100, "the first stretch was not over");
    let ids: Vec<Value> = desk.lines("run/stories.jsonl").iter().map(|story| story["id"].clone()).collect();
    assert_eq!(ids, [7, 8, 7]);
    assert_eq!(score_incomplete(&desk, "stories")["false"], 1);
    assert!(desk.rows("run/behaviour.csv").len() >= 6 && !desk.lines("run/scores.jsonl").is_empty());
}

#[test]
fn a_run_that_stands_still_has_all_on_disk_and_ends_with_the_files_of_a_fast_one() {
    let desk = Desk::new();
    desk.write("my.toml", EDITOR);
    let society = Platform::new().prepare(&Recipe::new(desk.path("my.toml"))).unwrap();
    let start = |folder: &str| Run::start(&society, RunOptions::new().out(desk.path(folder))).unwrap();
    start("fast").play().unwrap();

    let mut run = start("slow");
    for stop in [130, 145] {
        while run.scene().time.tick() < stop {
            run.tick().unwrap();
        }
        wait_for(|| replayed(&desk, "slow", "frames").len() as u64 == stop + 1);
    }
    for list in ["frames", "mail", "thoughts", "log"] {
        let so_far = replayed(&desk, "slow", list);
        assert!(!so_far.is_empty() && replayed(&desk, "fast", list).starts_with(&so_far), "{list}");
    }
    assert_eq!(desk.rows("slow/behaviour.csv").last().unwrap()["time"], "14");
    run.play().unwrap();

    let files = |folder: &str| {
        let entries = fs::read_dir(desk.path(folder)).unwrap().map(Result::unwrap);
        std::collections::BTreeMap::from_iter(
            entries.map(|file| (file.file_name(), fs::read(file.path()).unwrap())),
        )
    };
    assert!(files("slow") == files("fast"));
    let stories = desk.lines("slow/stories.jsonl");
    let own: Vec<_> = stories.iter().filter(|story| story["source"] == "desk").collect();
    assert!(own.len() == 2 && own[0]["kind"] == "quote" && own[0]["time"] == 0.1 && own[1]["id"] == 8);
}

#[cfg(unix)]
#[test]
fn a_run_that_cannot_write_leaves_whole_lines_in_every_record() {
    let desk = Desk::new();
    let Finished { status, stderr, .. } = desk.shell("ulimit -f 400; \"$GREENROOM\" run -q --out run");
    assert!(status == Some(1) && stderr.contains("could not write"), "{stderr}");
    for record in ["events", "reports", "stories", "teams"] {
        assert!(!desk.lines(&format!("run/{record}.jsonl")).is_empty(), "{record}");
    }
    assert!(desk.read("run/behaviour.csv").ends_with('\n'));
    assert!(crate::desk::text_of(&desk.path("run/replay.jsonl.gz")).ends_with('\n'));
    assert!(number(&score_incomplete(&desk, "stories")["coverage"]) > 0.0);
}

#[test]
fn a_torn_last_line_is_passed_over_only_in_an_incomplete_run() {
    let (desk, summary) = played("--set world.duration=1m");
    // Each ends half way through a letter of two bytes.
    for record in ["events", "stories"] {
        let mut file = File::options().append(true).open(desk.path(&format!("run/{record}.jsonl"))).unwrap();
        file.write_all(b"{\"time\":60,\"kind\":\"flag-take\",\"subject\":\"\xc3").unwrap();
    }
    desk.refuses("coverage run/events.jsonl run/stories.jsonl", &["stories.jsonl"]);

    let check = || {
        let scored = score_incomplete(&desk, "stories");
        assert_eq!(number(&scored["net"]), number(&summary["metrics"]["net.stories"]));
    };
    desk.write("run/run.json", "{\"format\": 1, \"see");
    check();
    check_replay_is_incomplete(&desk);
    // Earlier versions left neither file when they were killed.
    for file in ["run/run.json", "run/run-settings.json"] {
        fs::remove_file(desk.path(file)).unwrap();
    }
    check();
}
