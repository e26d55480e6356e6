//! The tidy tables of a run, and those that a study keeps.

use std::collections::{BTreeMap, BTreeSet};

use crate::desk::Desk;

type Row = BTreeMap<String, String>;

const STUDY: &str = r#"
seeds = 3
keep = ["teams", "agents"]
set."world.duration" = "40s"
vary."agents.reporters.count" = [1, 2]
"#;

fn table(desk: &Desk, arguments: &str) -> Vec<Row> {
    desk.write("table.csv", desk.run(&format!("table {arguments}"))).rows("table.csv")
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

#[test]
fn the_agents_table_sets_what_was_learned_beside_what_is_true() {
    let desk = Desk::new();
    let halves = ["pumps", "ladders", "medics", "police"]
        .map(|group| format!("--set agents.{group}.reliability={{each=[1.0,0.2]}}"))
        .join(" ");
    desk.run(&format!("run town -q --no-replay --out run --set world.duration=15m {halves}"));
    let agents = table(&desk, "run agents");
    let mean_learned = |truth: f64| {
        let rated = agents.iter().filter(|row| !row["learned.reliability"].is_empty());
        let learned: Vec<f64> = rated
            .filter(|row| number(row, "reliability") == truth)
            .map(|row| number(row, "learned.reliability"))
            .collect();
        learned.iter().sum::<f64>() / learned.len() as f64
    };
    assert!(mean_learned(1.0) > mean_learned(0.2) + 0.2);
    assert!(agents.iter().any(|row| row["role"] == "reporter" && !row["learned.accuracy"].is_empty()));
    desk.refuses("table run paths", &["replay"]);
    desk.refuses("table run series", &["record.series"]);
    desk.refuses("table run team", &["did you mean `teams`"]);
}

#[test]
fn a_series_is_what_shorter_runs_give_and_changes_nothing() {
    let desk = Desk::new();
    let sampled = "--set record.series=[score.*,events.key,ticks.attack] --set record.every=30s";
    let summary = desk.json(&format!("run -q --out run --set world.duration=3m {sampled}"));
    assert_eq!(summary["digest"], desk.json("run -q --set world.duration=3m")["digest"]);
    let series = table(&desk, "run series");
    assert_eq!(series.len(), 4 * 7);
    let shorter = desk.json("run -q --set world.duration=2m");
    for (seconds, metrics) in [(180.0, &summary["metrics"]), (120.0, &shorter["metrics"])] {
        for row in series.iter().filter(|row| number(row, "time") == seconds) {
            assert_eq!(metrics[&row["metric"]].as_f64(), Some(number(row, "value")), "{row:?}");
        }
    }
}

#[test]
fn paths_agree_with_the_behaviour_file_and_have_the_reporters_too() {
    let desk = Desk::new();
    desk.run("run -q --out run --set world.duration=25s");
    let paths = table(&desk, "run paths");
    assert!(paths.iter().any(|row| row["agent"] == "reporters-1"));
    let mut compared = 0;
    for seen in desk.rows("run/behaviour.csv").iter().filter(|row| number(row, "health") > 0.0) {
        let is_same =
            |row: &&Row| row["agent"] == seen["agent"] && number(row, "time") == number(seen, "time");
        let point = paths.iter().find(is_same).unwrap();
        assert!(["x", "y"].iter().all(|axis| (number(point, axis) - number(seen, axis)).abs() < 0.11));
        compared += 1;
    }
    assert!(compared > 100);
    assert!(table(&desk, "run paths --every 100ms").len() > 9 * paths.len());
}

#[test]
fn what_a_role_records_spoils_no_other_file_and_stays_text() {
    let desk = Desk::new();
    let script =
        r#"fn start(cx) { for kind in ["mood", "events", "../up"] { cx.record(kind, #{ says: "=1+1" }); } }"#;
    desk.write("mine.rhai", script);
    desk.run("run -q --out run --set world.duration=1s --set agents.mine={role='script',file='mine.rhai'}");
    assert_eq!(desk.lines("run/mood.jsonl")[0]["agent"], "mine");
    assert!(!desk.read("run/events.jsonl").contains("says") && !desk.path("up.jsonl").exists());
    assert_eq!(desk.lines("run/recorded.jsonl").len(), 2);
    assert_eq!(table(&desk, "run record.events")[0]["says"], "'=1+1");
    assert!(desk.attempt("table run record.moods").stderr.contains("no role recorded"));
}

#[test]
fn a_study_keeps_each_runs_rows_under_its_condition_and_seed_through_shards_too() {
    let desk = Desk::new();
    desk.write("my.toml", STUDY);
    desk.run("study my.toml -q --out whole");
    let kept = desk.rows("whole/teams.csv");
    let runs: BTreeSet<_> = kept.iter().map(|row| (&row["agents.reporters.count"], &row["seed"])).collect();
    assert_eq!(runs.len(), 6);

    desk.run("run -q --out run --seed 2 --set world.duration=40s --set agents.reporters.count=2");
    let mut of_run = kept.clone();
    of_run.retain_mut(|row| {
        row.remove("seed").unwrap() == "2" && row.remove("agents.reporters.count").unwrap() == "2"
    });
    assert_eq!(of_run, table(&desk, "run teams"));

    for shard in [1, 2] {
        desk.run(&format!("study my.toml -q --shard {shard}/2 --out shard-{shard}"));
    }
    desk.run("merge shard-1 shard-2 --out merged");
    for file in ["teams.csv", "agents.csv"] {
        assert_eq!(desk.read(&format!("merged/{file}")), desk.read(&format!("whole/{file}")));
    }
    assert_eq!(desk.run("table merged teams"), desk.read("whole/teams.csv"));
}

#[test]
fn a_table_that_is_asked_for_later_is_added_and_the_results_stay() {
    let desk = Desk::new();
    desk.write("my.toml", STUDY);
    desk.run("study my.toml -q --out study");
    let results = desk.read("study/results.csv");
    desk.refuses("table study stories", &["has not kept `stories`"]);
    desk.refuses("study my.toml --keep story", &["did you mean `stories`"]);
    desk.run("study my.toml -q --out study --keep stories");
    assert!(!desk.rows("study/stories.csv").is_empty());
    assert_eq!(desk.read("study/results.csv"), results);
}

#[test]
fn fail_fast_stops_at_the_first_failed_run() {
    let desk = Desk::new();
    let agent = r#"{ role = "script", code = 'fn start(cx) { throw "no luck"; }' }"#;
    desk.write("my.toml", format!("seeds = 200\n[society]\nworld.duration = '1s'\nagents.mine = {agent}"));
    let finished = desk.attempt("study my.toml --fail-fast --jobs 1 --out study");
    assert_eq!(finished.status, Some(1));
    assert!((finished.stdout + finished.stderr.as_str()).contains("no luck"));
    assert!(desk.rows("study/results.csv").len() < 10);
}
