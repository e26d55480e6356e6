//! Societies that name their own sides.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::desk::Desk;

const SIDES: [&str; 5] = ["lions", "sharks", "owls", "bees", "ants"];

fn with_five_sides() -> Desk {
    let desk = Desk::new();
    desk.write("ctf.toml", include_str!("../samples/five-sides/ctf.toml"))
        .write("domination.toml", include_str!("../samples/five-sides/domination.toml"))
        .write("deathmatch.toml", include_str!("../samples/five-sides/deathmatch.toml"))
        .write("incidents.toml", include_str!("../samples/five-sides/incidents.toml"));
    desk
}

/// Each agent's side, by its name.
fn sides_of(summary: &Value) -> BTreeMap<&str, &str> {
    let agents = summary["agents"].as_array().unwrap().iter();
    agents.map(|agent| (agent["name"].as_str().unwrap(), agent["side"].as_str().unwrap())).collect()
}

#[test]
fn five_sides_score_and_are_teamed_by_their_own_mediators_in_each_game() {
    let desk = with_five_sides();
    for game in ["ctf", "domination", "deathmatch", "incidents"] {
        let summary = desk.json(&format!("run {game}.toml -q --out {game}"));
        let metrics = &summary["metrics"];
        let scorers = SIDES.iter().filter(|side| metrics[format!("score.{side}")].as_i64().unwrap() > 0);
        assert!(scorers.count() >= 4 && metrics.get("score.red").is_none(), "{game}: {metrics}");
        assert!(metrics["net.stories"].as_f64().unwrap() > 0.5, "{game}: {metrics}");

        let side_of = sides_of(&summary);
        let teams = desk.lines(&format!("{game}/teams.jsonl"));
        for side in SIDES {
            let own = teams.iter().filter(|team| side_of[team["source"].as_str().unwrap()] == side);
            let members: Vec<&Value> =
                own.filter_map(|team| team["terms"]["members"].as_array()).flatten().collect();
            assert!(!members.is_empty(), "{side} formed no team in {game}");
            assert!(members.iter().all(|member| side_of[member["agent"].as_str().unwrap()] == side));
        }
    }
}

#[test]
fn a_side_scores_the_captures_and_frags_of_its_own_players() {
    let desk = with_five_sides();
    for (game, kind) in [("ctf", "flag-capture"), ("deathmatch", "frag")] {
        let summary = desk.json(&format!("run {game}.toml -q --out {game}"));
        let side_of = sides_of(&summary);
        let events = desk.lines(&format!("{game}/events.jsonl"));
        for side in SIDES {
            let is_its_own =
                |event: &&Value| event["kind"] == kind && side_of[event["player"].as_str().unwrap()] == side;
            assert_eq!(summary["metrics"][format!("score.{side}")], events.iter().filter(is_its_own).count());
        }
    }
}

#[test]
fn each_firm_has_a_press_of_its_own() {
    let desk = Desk::new();
    let summary = desk.json("run firms -q --out run --trace --set world.duration=5m");
    let side_of = sides_of(&summary);
    let mut stories_to_dispatchers = 0;
    for message in desk.lines("run/messages.jsonl") {
        let receiver = message["receiver"].as_str().unwrap_or_default();
        if message["kind"] == "story" && receiver.starts_with("dispatcher") {
            assert_eq!(message["sender"], format!("{}-desk", side_of[receiver]));
            stories_to_dispatchers += 1;
        }
    }
    assert!(stories_to_dispatchers > 10);
    assert!(summary["metrics"]["incidents.resolved"].as_u64().unwrap() > 0);
}

#[test]
fn a_firms_mediator_does_not_take_a_rivals_work_for_its_teams() {
    let desk = Desk::new();
    let metrics = desk.json("run firms -q --no-replay --out run --set world.duration=12m")["metrics"].take();
    let believed =
        desk.lines("run/teams.jsonl").iter().filter(|team| team["believed"] == "succeeded").count();
    assert!(believed > 15 && metrics["teams.misjudged"].as_u64().unwrap() <= 2, "{believed}: {metrics}");
}

#[test]
fn an_unknown_side_or_one_with_no_place_to_appear_is_refused_by_name() {
    let desk = with_five_sides();
    let refuses = |change: &str, parts: &[&str]| desk.refuses(&format!("run ctf.toml --set {change}"), parts);
    refuses("agents.players.side=lion", &["no side named `lion`", "did you mean `lions`"]);
    refuses("agents.players.side=red", &["no side named `red`"]);
    refuses("world.map=bastion", &["the side `owls` has no place to appear", "base owls"]);
    refuses("world.game=bomb", &["world.sides", "red, blue"]);
    refuses("world.colours.owl=plum", &["no side named `owl`"]);
    refuses("world.colours.owls=plumb", &["`plumb` is not an opaque colour"]);
    refuses("world.sides=[lions,lions]", &["`lions` comes twice"]);
}

#[test]
fn a_generated_map_keeps_its_sides_as_text_and_in_tiled() {
    let desk = with_five_sides();
    for file in ["own.map", "own.tmx"] {
        desk.run(&format!("map generated --sides {} --out {file}", SIDES.join(",")));
        desk.run(&format!("check ctf.toml --set world.map={file}"));
    }
    assert!(!desk.run("map own.tmx").contains("Unfair"));
}
