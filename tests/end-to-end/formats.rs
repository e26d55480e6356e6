//! What users stored with each format must open in every later version. Never change a sample: add a folder.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use serde_json::Value;

use crate::desk::Desk;

fn with_format_1() -> Desk {
    let (desk, samples) =
        (Desk::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/samples/format-1"));
    for folder in ["run", "study", "answered-run", "tournament", "tournament/matches/1-novices-experts"] {
        for file in fs::read_dir(samples.join(folder)).unwrap().map(Result::unwrap) {
            if file.path().is_file() {
                desk.write(
                    &format!("{folder}/{}", file.file_name().display()),
                    fs::read(file.path()).unwrap(),
                );
            }
        }
    }
    desk
}

#[test]
fn a_run_of_format_1_is_scored_inferred_from_learned_from_and_replayed() {
    let desk = with_format_1();
    let metrics = serde_json::from_str::<Value>(&desk.read("run/run.json")).unwrap()["metrics"].take();
    for stream in ["reports", "stories"] {
        let scored = desk.json(&format!("coverage run/events.jsonl run/{stream}.jsonl"));
        assert_eq!(scored["net"].as_f64().unwrap(), metrics[format!("net.{stream}")].as_f64().unwrap());
    }
    assert_eq!(desk.json("infer run")["agents"].as_object().unwrap().len(), 6);

    desk.run(
        "run -q --out taught --set world.duration=0.1s --set agents.mediator.experience=run/experience.jsonl",
    );
    assert_eq!(desk.lines("taught/experience.jsonl"), desk.lines("run/experience.jsonl"));

    let mut server = desk.command("replay run --port 0 --json").stdout(Stdio::piped()).spawn().unwrap();
    let hello = BufReader::new(server.stdout.take().unwrap()).lines().next();
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(hello.unwrap().unwrap().contains("127.0.0.1"));
}

#[test]
fn a_run_of_format_1_gives_its_tables() {
    let desk = with_format_1();
    let count = |table: &str| desk.json(&format!("table run {table}"))["rows"].as_array().unwrap().len();
    for table in ["events", "reports", "stories", "teams"] {
        assert_eq!(count(table), desk.lines(&format!("run/{table}.jsonl")).len());
    }
    let summary: Value = serde_json::from_str(&desk.read("run/run.json")).unwrap();
    assert_eq!(count("agents"), summary["agents"].as_array().unwrap().len());
    assert!(count("paths") > 100 && count("invitations") > 0);
    desk.refuses("table study teams", &["has not kept `teams`"]);
}

#[test]
fn a_study_of_format_1_gives_its_results_again() {
    let desk = with_format_1();
    desk.run("merge study --out again");
    assert_eq!(desk.rows("again/results.csv"), desk.rows("study/results.csv"));
}

#[test]
fn a_run_of_a_newer_format_is_refused() {
    let desk = with_format_1();
    desk.write("run/run.json", "{\"format\": 2}");
    for command in ["infer run", "compare run"] {
        desk.refuses(command, &["format 2", "newer Greenroom"]);
    }
}

#[test]
fn a_newer_format_is_refused_for_a_file_in_the_folder_and_for_a_run_that_never_finished() {
    for description in ["run.json", "run-settings.json"] {
        let desk = with_format_1();
        fs::remove_file(desk.path("run/run.json")).unwrap();
        desk.write(&format!("run/{description}"), r#"{"format": 2, "key_events": {}, "society": 7}"#);
        desk.write("mine.jsonl", "");
        for command in [
            "replay run --port 0",
            "replay run/replay.jsonl.gz --port 0",
            "infer run/behaviour.csv",
            "compare run/behaviour.csv",
            "run --set agents.mediator.experience=run/experience.jsonl",
            "coverage run/events.jsonl mine.jsonl",
            "coverage mine.jsonl run/stories.jsonl --kinds kill",
        ] {
            desk.refuses(command, &["format 2", "newer Greenroom"]);
        }
    }
}

#[test]
fn a_run_of_format_1_is_played_again_from_its_answers() {
    let desk = with_format_1();
    let summary = desk.json("run answered-run/society.toml --answers answered-run");
    let stored: Value = serde_json::from_str(&desk.read("answered-run/run.json")).unwrap();
    for metric in ["answered", "model.questions", "model.tokens", "stories"] {
        assert_eq!(summary["metrics"][metric], stored["metrics"][metric], "{metric}");
    }
}

#[test]
fn a_tournament_of_format_1_has_the_keys_of_todays_and_its_matches_open() {
    let desk = with_format_1();
    let stored: Value = serde_json::from_str(&desk.read("tournament/tournament.json")).unwrap();
    let fresh = desk.json("tournament tournament/cup.toml --quiet");
    for pointer in ["", "/standings/0", "/matches/0"] {
        for key in stored.pointer(pointer).unwrap().as_object().unwrap().keys() {
            assert!(fresh.pointer(&format!("{pointer}/{key}")).is_some(), "{pointer}/{key}");
        }
    }
    let folder = format!("tournament/{}", stored["matches"][0]["folder"].as_str().unwrap());
    assert!(!desk.json(&format!("table {folder} paths"))["rows"].as_array().unwrap().is_empty());
    desk.run(&format!("replay {folder} --export match.html"));
}
