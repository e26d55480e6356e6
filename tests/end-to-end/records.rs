//! What a run's folder holds, and that its parts agree with one another.

mod columns;
mod killed;
mod names;
mod scoring;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::desk::Desk;

fn played(flags: &str) -> (Desk, Value) {
    let desk = Desk::new();
    let summary = desk.json(&format!("run --out run {flags}"));
    (desk, summary)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[test]
fn the_summary_is_run_json_and_its_metrics_are_what_coverage_computes() {
    let (desk, summary) = played("");
    assert_eq!(summary, serde_json::from_str::<Value>(&desk.read("run/run.json")).unwrap());
    assert!(
        summary["format"] == 1
            && summary["reproducible"] == true
            && summary["repeats_from"] == "seed"
            && summary["version"].is_string()
    );
    let metrics = &summary["metrics"];
    for stream in ["reports", "stories"] {
        let scored = desk.json(&format!("coverage run/events.jsonl run/{stream}.jsonl"));
        assert_eq!(scored["events"], metrics["events.key"]);
        for measure in ["coverage", "net", "false", "misnamed"] {
            assert_eq!(number(&scored[measure]), number(&metrics[format!("{measure}.{stream}")]));
        }
        let claims = desk.lines(&format!("run/{stream}.jsonl"));
        assert!(
            claims
                .iter()
                .all(|claim| number(&claim["at"]) <= number(&claim["time"]) && claim["source"].is_string())
        );
    }
    assert!(
        ["agents.restarts", "messages.undeliverable", "bulletins.undelivered"]
            .iter()
            .all(|name| metrics[name] == 0)
    );
    let stories = desk.lines("run/stories.jsonl");
    assert!(
        ["unconfirmed", "confirmed"]
            .iter()
            .all(|status| stories.iter().any(|story| story["status"] == *status))
    );
}

#[test]
fn each_flags_events_come_in_a_legal_order_and_captures_are_the_score() {
    let (desk, summary) = played("--seed 2");
    let mut last: BTreeMap<String, Value> = BTreeMap::new();
    let events = desk.lines("run/events.jsonl");
    for event in events.iter().filter(|event| event["kind"] != "kill") {
        let before = last.insert(event["subject"].to_string(), event.clone()).unwrap_or_default();
        let allowed = match before["kind"].as_str() {
            Some("flag-take" | "flag-pickup") => {
                assert_eq!(event["player"], before["player"]);
                ["flag-drop", "flag-capture"]
            }
            Some("flag-drop") => ["flag-pickup", "flag-return"],
            _ => ["flag-take"; 2],
        };
        assert!(allowed.contains(&event["kind"].as_str().unwrap()), "{event} after {before}");
    }
    let captures =
        events.iter().filter(|event| event["kind"] == "flag-capture" && event["subject"] == "blue").count();
    assert_eq!(summary["metrics"]["score.red"], captures);
}

#[test]
fn teams_show_candidates_choice_and_an_outcome_that_the_events_bear_out() {
    // With four a side, there is often an alternate to step in.
    let (desk, summary) = played("--set agents.red.count=4 --set agents.blue.count=4");
    let (teams, events) = (desk.lines("run/teams.jsonl"), desk.lines("run/events.jsonl"));
    let (mut stints, mut odds) = (Vec::new(), Vec::new());
    for team in teams.iter().filter(|team| team["terms"].is_object()) {
        let (candidates, terms) = (team["candidates"].as_array().unwrap(), &team["terms"]);
        let accepts: Vec<f64> = candidates.iter().map(|team| number(&team["accept"])).collect();
        assert!(
            accepts.is_sorted_by(|a, b| a >= b)
                && candidates.iter().any(|one| one["expression"] == team["chosen"])
        );
        odds.push(accepts[0]);

        let (start, end) = (number(&terms["from"]), number(&team["ended"]).min(number(&terms["until"])));
        let members = ["members", "replaced"].into_iter().filter_map(|key| terms[key].as_array()).flatten();
        let own: Vec<_> = members
            .map(|member| {
                (
                    &member["agent"],
                    member["from"].as_f64().unwrap_or(start),
                    member["until"].as_f64().unwrap_or(end).min(end),
                )
            })
            .collect();
        // A raid succeeds by any capture of its subject in its time, whoever carried the flag.
        let captured = events.iter().any(|event| {
            let time = number(&event["time"]);
            event["kind"] == "flag-capture"
                && event["subject"] == team["subject"]
                && start < time
                && time <= end
        });
        assert!(team["request"] != "raid" || captured == (team["outcome"] == "succeeded"), "{team}");
        stints.extend(own);
    }
    stints.sort_by(|a, b| a.0.as_str().cmp(&b.0.as_str()).then(a.1.total_cmp(&b.1)));
    assert!(
        stints.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].2 <= pair[1].1),
        "somebody was booked twice"
    );
    assert!(number(&summary["metrics"]["teams.replaced"]) > 0.0);
    assert!(
        odds.iter().any(|&accept| accept > 0.6) && odds.iter().any(|&accept| accept < 0.4),
        "nothing was learned"
    );
    assert_eq!(summary["metrics"]["teams.formed"], odds.len());
    assert_eq!(
        summary["metrics"]["teams.succeeded"],
        teams.iter().filter(|team| team["outcome"] == "succeeded").count()
    );
}

#[test]
fn with_no_reporters_no_story_names_a_player() {
    let desk = Desk::new();
    let printed = desk.run("run --out run --set agents.reporters.count=0");
    assert!(desk.read("run/events.jsonl").contains("flag-capture"));
    assert_eq!(desk.read("run/stories.jsonl"), "");
    assert!(!printed.contains("red-") && !printed.contains("blue-"), "{printed}");
}

#[test]
fn added_key_events_are_scored() {
    let (_, summary) = played("--set world.duration=3m --set world.key_events=[kill]");
    let metrics = &summary["metrics"];
    assert!(
        number(&metrics["events.kill"]) > 0.0
            && number(&metrics["events.key"]) > number(&metrics["events.kill"])
    );
    assert!(number(&metrics["coverage.kill.reports"]) > 0.1);
}

#[test]
fn the_report_stands_alone_and_keeps_a_users_text_as_text() {
    let desk = Desk::new();
    desk.write("<b>mine.toml", "extends = 'newsroom'\nworld.duration = '5m'");
    let events = number(&desk.json("run <b>mine.toml --out run")["metrics"]["events.key"]);
    let page = desk.read("run/report.html");
    assert!(page.contains("&lt;b&gt;mine") && !page.contains("<b>"));
    assert!(["http", "<script", "<link", "src=", "NaN"].iter().all(|part| !page.contains(part)));
    assert!(
        ["Timeline", "Where it happened", "Coverage by kind", "Teams"]
            .iter()
            .all(|heading| page.contains(heading))
    );
    assert_eq!(
        page.matches("transform=\"translate").count() as f64,
        2.0 * events,
        "a marker in the timeline and on the map"
    );
}
