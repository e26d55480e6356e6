//! Large societies: where they appear, whom they talk to, and how they cross a large map.

use std::collections::BTreeSet;

use crate::desk::Desk;

const ARMIES: &str = "run -q --no-replay --set world.map=generated --set world.size=200 --set world.duration=20s \
    --set agents.red.count=50 --set agents.blue.count=50 --set agents.mediator.count=3";

#[test]
fn armies_spread_over_their_own_halves_talk_in_squads_and_share_their_mediators() {
    let desk = Desk::new();
    let run = desk.json(&format!("{ARMIES} --trace --out one"));
    assert_eq!(run["digest"], desk.json(&format!("{ARMIES} --threads 3"))["digest"]);

    let rows = desk.rows("one/behaviour.csv");
    let starts = rows.iter().filter(|row| row["time"] == "0" && row["side"] == "red");
    let xs: Vec<f32> = starts.map(|row| row["x"].parse().unwrap()).collect();
    assert!(xs.iter().all(|x| *x < 101.0) && xs.iter().filter(|x| **x > 40.0).count() > 10);

    let messages = desk.lines("one/messages.jsonl");
    let calls = messages.iter().filter(|line| line["kind"] == "callout" && line["sender"] == "red-20");
    assert!((5..15).contains(&calls.map(|line| line["receiver"].to_string()).collect::<BTreeSet<_>>().len()));
    let teams = desk.lines("one/teams.jsonl");
    let formed = teams.iter().filter(|team| team["terms"].is_object());
    assert_eq!(formed.map(|team| team["source"].to_string()).collect::<BTreeSet<_>>().len(), 3);
}

#[test]
fn a_route_that_is_planned_leg_by_leg_gets_there_and_back() {
    let keys = "--set world.map=generated --set world.size=500 --set world.duration=8m --set agents.reporters.count=0 \
        --set agents.red.count=1 --set agents.red.weights.defend=0 --set agents.blue.count=0";
    let desk = Desk::new();
    for seed in 1..=2 {
        let metrics = desk.json(&format!("run -q --no-replay {keys} --seed {seed}"))["metrics"].take();
        assert_eq!([&metrics["score.red"], &metrics["bodies.stuck"]], [1, 0]);
    }
}
