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
fn several_mediators_still_form_crews() {
    let desk = Desk::new();
    let keys = "--set agents.editor.strategy=mediated --set agents.mediator.count=6 --set world.duration=10s";
    assert_eq!(desk.attempt(&format!("run -q {keys} --out run")).stderr, "");
    assert!(
        desk.lines("run/teams.jsonl")
            .iter()
            .any(|team| team["requester"] == "editor" && team["terms"].is_object())
    );
}

/// Three corridors are joined at their ends, and the walker's is blocked short of its goal.
#[test]
fn a_walker_who_keeps_replanning_gets_out_of_a_long_dead_end() {
    let walk = "fn step(cx) {
        if cx.tick % 50 != 0 { cx.go_to([520.5, 4.5]); }
        if cx.distance(cx.percept.body.position, [520.5, 4.5]) < 3.0 { cx.count(\"there\", 1.0); }
    }";
    for start in [100, 200] {
        let cell = |column, row| match (column, row) {
            (0, 0) => 'R',
            (0, 8) => 'B',
            (400, 4 | 5) | (2..698, 2 | 3 | 6) => '#',
            (_, 4) if column == start => 'r',
            _ => '.',
        };
        assert!(gets_there(walk, [700, 9], cell), "from {start}");
    }
}

fn gets_there(walk: &str, [columns, rows]: [usize; 2], cell: impl Fn(usize, usize) -> char) -> bool {
    let society = "world = { map = 'long.map', duration = '8m' }\nagents.walker = { role = 'script', file = 'walk.rhai', side = 'red' }";
    let rows: Vec<String> =
        (0..rows).map(|row| (0..columns).map(|column| cell(column, row)).collect()).collect();
    let desk = Desk::new();
    desk.write("long.map", rows.join("\n")).write("walk.rhai", walk).write("my.toml", society);
    desk.json("run -q --no-replay my.toml")["metrics"]["there"].is_number()
}

/// The straight way is a corridor of 400 metres that ends at the foot of a ledge.
#[test]
fn a_far_ledge_is_not_taken_for_a_way_up() {
    let walk = "fn step(cx) {
        if cx.tick % 100 != 0 { cx.go_to([415.5, 3.5, 1.5]); }
        if cx.percept.body.position[0] > 414.0 { cx.count(\"there\", 1.0); }
    }";
    let cell = |column, row| match (column, row) {
        (3, 3) => 'R',
        (415, 3) => 'B',
        (0 | 419, _) | (_, 0 | 29) => '#',
        (400.., _) => '3',
        (398, 25..) => '1',
        (399, 25..) => '2',
        (..12, _) | (_, ..5 | 25..) => '.',
        _ => '#',
    };
    assert!(gets_there(walk, [420, 30], cell));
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
