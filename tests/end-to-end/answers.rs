//! Recorded answers of processes, and runs that are played again from them.

#![cfg(unix)]

use std::fs;

use crate::desk::Desk;

/// Walks in a direction that the system's entropy decides.
const WANDERER: &str = r#"
while read -r cue; do
    tick=${cue#*:} && tick=${tick%%,*}
    set -- $(od -An -N2 -td1 /dev/urandom)
    echo "{\"tick\": $tick, \"commands\": [{\"move_along\": [$1.3, $2.7]}]}"
done"#;

fn with_wanderer() -> Desk {
    let desk = Desk::new();
    let group = "role = 'process', command = ['sh', 'mine.sh'], params.mood = 'calm'";
    desk.write(
        "my.toml",
        format!("extends = 'newsroom'\nworld.duration = '2s'\nagents.mine = {{ {group} }}"),
    );
    desk.write("mine.sh", WANDERER);
    desk
}

#[test]
fn a_run_is_played_again_without_its_code_or_trust_and_with_its_own_seed() {
    let desk = with_wanderer();
    let [one, two] =
        ["one", "two"].map(|out| desk.json(&format!("run my.toml -q --trust --seed 9 --out {out}")));
    assert!(one["digest"] != two["digest"] && one["reproducible"] == false);
    desk.write("mine.sh", "touch started");
    assert_eq!(desk.json("run my.toml -q --answers one")["digest"], one["digest"]);
    assert_eq!(desk.json("run my.toml -q --answers two --trust")["digest"], two["digest"]);
    assert!(!desk.path("started").exists());
}

#[test]
fn a_run_that_departs_from_the_record_stops_and_names_the_agent_and_the_tick() {
    let desk = with_wanderer();
    desk.run("run my.toml -q --trust --out run");
    let departs = |flags: &str, tick: u64, how: &str| {
        let summary = desk.json_of_any(&format!("run my.toml -q --answers run {flags}"));
        let [failure] = &summary["failures"].as_array().unwrap()[..] else { panic!("{flags}: {summary}") };
        assert!(failure["agent"] == "mine" && failure["tick"] == tick, "{flags}: {failure}");
        assert!(failure["cause"].as_str().unwrap().contains(how), "{flags}: {failure}");
        assert!(summary["ticks"].as_u64() <= Some(tick + 1) && summary["repeats_from"].is_null());
    };
    departs("--seed 8", 0, "another question");
    departs("--set agents.mine.params.mood=cross", 0, "another question");
    departs("--set agents.mine.count=0", 0, "does not ask");
    departs("--set agents.mine.leave=1s", 10, "another question");

    let record = desk.read("run/answers.jsonl");
    let lines = Vec::from_iter(record.lines());
    desk.write("run/answers.jsonl", lines[..7].join("\n"));
    departs("", 7, "no answer");
    desk.write("run/answers.jsonl", record.replace(lines[3], "{"));
    let finished = desk.attempt("run my.toml -q --answers run");
    assert!(finished.status == Some(2) && finished.stderr.contains("answers.jsonl:4"), "{}", finished.stderr);
}

#[test]
fn a_scorers_answers_are_recorded_too() {
    let desk = Desk::new();
    let scorer = r#"while read -r question; do
        scores=$(echo "$question" | grep -o '"luck"' | while read -r _; do od -An -N1 -tu1 /dev/urandom; done | paste -sd, -)
        echo "{\"scores\": [$scores]}"
    done"#;
    desk.write("scorer.sh", scorer);
    desk.write(
        "my.toml",
        "extends = 'newsroom'\nworld.duration = '1m'\nagents.mediator.scorer.command = ['sh', 'scorer.sh']",
    );
    let live = desk.json("run my.toml -q --trust --out run");
    assert!(live["repeats_from"] == "answers" && live["metrics"]["teams.formed"].as_u64() > Some(0));
    fs::remove_file(desk.path("scorer.sh")).unwrap();
    assert_eq!(desk.json("run my.toml -q --answers run")["digest"], live["digest"]);
}

#[test]
fn a_run_from_answers_uses_no_outlet_but_the_console() {
    let desk = with_wanderer();
    desk.run("run my.toml -q --trust --out run");
    let outlet = "--set agents.commentary.outlet=webhook --set agents.commentary.delivery.url_env=GREENROOM_NO_SUCH_HOOK";
    assert!(desk.run(&format!("run my.toml --answers run {outlet}")).contains("Welcome to"));
}

#[test]
fn a_society_without_processes_or_models_records_no_answers() {
    let desk = Desk::new();
    desk.run("run -q --out run --set world.duration=2s");
    assert!(!desk.path("run/answers.jsonl").exists());
    desk.refuses("run --answers run", &["has no answers.jsonl"]);
    desk.refuses("run --answers nowhere", &["`nowhere` is not the folder of a run"]);
}

#[test]
fn a_study_keeps_answers_through_shards_and_one_of_its_runs_is_played_from_them() {
    let desk = with_wanderer();
    desk.write(
        "study.toml",
        "society = 'my.toml'\nseeds = 2\nkeep = ['answers']\nvary.'agents.mine.pace' = [0.5, 1]",
    );
    for shard in [1, 2] {
        desk.run(&format!("study study.toml -q --trust --shard {shard}/2 --out shard-{shard}"));
    }
    desk.run("merge shard-1 shard-2 --out whole");
    fs::remove_file(desk.path("mine.sh")).unwrap();
    let results = desk.rows("whole/results.csv");
    let again =
        desk.json("run my.toml -q --set agents.mine.pace=1 --answers whole/answers/condition-2-seed-2");
    assert_eq!(again["digest"], results[3]["digest"]);
    desk.run("study study.toml -q --answers whole --out again");
    assert_eq!(desk.rows("again/results.csv"), results);
    let settings = crate::desk::text_of(&desk.path("whole/answers/condition-2-seed-2/run-settings.json"));
    assert!(settings.contains(again["digest"].as_str().unwrap()), "a run that differs could not be told so");
}
