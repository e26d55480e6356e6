//! `greenroom coverage` gives the figures of the run whose files it reads.

use std::fs;

use serde_json::Value;

use super::{number, played};
use crate::desk::Desk;

#[track_caller]
fn check_agreement(scored: &Value, metrics: &Value, suffix: &str) {
    assert_eq!(scored["events"], metrics["events.key"]);
    for measure in ["coverage", "net", "false", "misnamed"] {
        assert_eq!(scored[measure].as_f64(), metrics[format!("{measure}.{suffix}")].as_f64(), "{measure}");
    }
}

#[test]
fn coverage_counts_the_runs_key_events_whichever_file_tells_of_them() {
    let (desk, summary) = played("--set world.duration=2m --set world.key_events=[kill]");
    let metrics = &summary["metrics"];
    assert!(number(&metrics["events.kill"]) > 0.0);
    let check = || {
        for claims in ["reports", "stories"] {
            let scored = desk.json(&format!("coverage run/events.jsonl run/{claims}.jsonl"));
            check_agreement(&scored, metrics, claims);
            assert_eq!(scored["complete"], true);
        }
    };
    check();
    fs::copy(desk.path("run/events.jsonl"), desk.path("copy.jsonl")).unwrap();
    check_agreement(&desk.json("coverage copy.jsonl run/stories.jsonl"), metrics, "stories");
    let mut inside = desk.command("coverage events.jsonl stories.jsonl --json");
    inside.current_dir(desk.path("run"));
    check_agreement(&serde_json::from_str(&Desk::finish(inside).stdout).unwrap(), metrics, "stories");
    let kills = desk.json("coverage run/events.jsonl run/stories.jsonl --kinds kill");
    assert_eq!(kills["events"], metrics["events.kill"]);

    // Earlier versions left only the summary.
    fs::remove_file(desk.path("run/run-settings.json")).unwrap();
    check();
}

#[test]
fn coverage_gives_each_group_of_sources_its_figures_as_the_run_does() {
    let desk = Desk::new();
    let society = "extends = 'newsroom'\nworld.duration = '2m'\nagents.freelance.role = 'reporter'";
    let summary = desk.write("my.toml", society).json("run my.toml -q --out run");
    let scored = desk.json("coverage run/events.jsonl run/reports.jsonl");
    check_agreement(&scored, &summary["metrics"], "reports");
    for group in ["reporters", "freelance"] {
        check_agreement(&scored["by_group"][group], &summary["metrics"], &format!("reports.{group}"));
    }
}

#[test]
fn a_run_without_key_events_has_no_coverage() {
    let desk = Desk::new();
    let society = r#"
        world = { game = 'free', duration = '1s' }
        agents.s = { role = 'script', code = 'fn start(cx) { cx.report(#{ kind: "flag-take", subject: "red" }); }' }"#;
    let summary = desk.write("my.toml", society).json("run my.toml -q --out run");
    assert_eq!(summary["metrics"]["reports"], 1);
    check_agreement(
        &desk.json("coverage run/events.jsonl run/reports.jsonl"),
        &summary["metrics"],
        "reports",
    );
}

#[test]
fn another_programs_run_json_and_ids_mean_nothing() {
    let desk = Desk::new();
    let line = |subject: &str| {
        format!("{{\"id\": 1, \"time\": 5, \"kind\": \"flag-take\", \"subject\": \"{subject}\"}}\n")
    };
    desk.write("mine.jsonl", line("red") + line("blue").as_str());
    for foreign in ["[1, 2]", "not JSON", r#"{"format": "wide"}"#] {
        let scored = desk.write("run.json", foreign).json("coverage mine.jsonl mine.jsonl");
        assert!(scored["coverage"] == 1.0 && scored.get("complete").is_none(), "{scored}");
    }
}
