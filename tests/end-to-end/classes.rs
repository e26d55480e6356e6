//! The `classes` mutator: dealing classes, their team roles, and classes of a user's own.

use serde_json::{Value, json};

use crate::desk::Desk;

const CLASSES: &str = "--set world.mutators.classes={} --set agents.reporters.count=0 --no-replay";

/// What an agent of the run in the folder `out` offers.
fn offers(desk: &Desk, agent: &str) -> Value {
    let run: Value = serde_json::from_str(&desk.read("out/run.json")).unwrap();
    run["agents"].as_array().unwrap().iter().find(|own| own["name"] == agent).unwrap()["offers"].clone()
}

#[test]
fn classes_are_dealt_in_turn_and_each_offers_the_roles_that_it_plays() {
    let desk = Desk::new();
    desk.run(&format!(
        "run -q {CLASSES} --set agents.red.count=5 --set agents.blue.offers=['heavy'] --out out"
    ));
    assert_eq!(offers(&desk, "red-1"), json!(["heavy", "participant", "runner"]));
    assert_eq!(offers(&desk, "red-2"), json!(["escort", "medic", "participant"]));
    assert_eq!(offers(&desk, "red-3"), json!(["participant", "scout"]));
    assert_eq!(offers(&desk, "red-5"), offers(&desk, "red-1"));
    assert_eq!(offers(&desk, "blue-1"), offers(&desk, "red-1"));
    let teams = desk.lines("out/teams.jsonl");
    let of_red = teams.iter().filter(|team| team["side"] == "red");
    let members = of_red.flat_map(|team| team["terms"]["members"].as_array().into_iter().flatten());
    let runners: Vec<&Value> = members.filter(|member| member["role"] == "runner").collect();
    assert!(
        !runners.is_empty() && runners.iter().all(|one| one["agent"] == "red-1" || one["agent"] == "red-5")
    );
}

#[test]
fn every_arena_game_is_played_with_classes_and_forms_teams() {
    for game in ["ctf", "deathmatch", "domination", "bomb", "king-of-the-hill"] {
        let keys = "--set agents.red.count=4 --set agents.blue.count=4 --set world.duration=5m";
        let run = Desk::new().json(&format!("run {CLASSES} {keys} --set world.game={game}"));
        let metric = |name: &str| run["metrics"][name].as_f64().unwrap();
        assert_eq!(run["failures"], json!([]), "{game}");
        assert!(
            metric("teams.succeeded") > 0.0 && metric("score.red") + metric("score.blue") > 0.0,
            "{game}"
        );
    }
}

#[test]
fn a_mediator_that_pairs_heavies_with_medics_wins_the_fight() {
    let keys =
        "--set world.game=deathmatch --set agents.reporters.count=0 --set agents.blue-mediator.count=0";
    let lead = |seed| {
        let run = Desk::new().json(&format!("run rivals --no-replay {keys} --seed {seed}"));
        run["metrics"]["score.red"].as_f64().unwrap() - run["metrics"]["score.blue"].as_f64().unwrap()
    };
    // A match's lead is about 50, with a standard deviation of 30.
    assert!((1..=4).map(lead).sum::<f64>() > 50.0);
}

#[test]
fn an_engineer_plants_in_half_the_time() {
    let planted_at = |class: &str| {
        let desk = Desk::new();
        desk.run(&format!(
            "run -q {CLASSES} --set world.game=bomb --set world.rules.attackers=red --set world.rules.plant=10s \
             --set agents.red.count=1 --set agents.blue.count=0 --set agents.red.offers=['{class}'] \
             --set world.duration=1m --out out"
        ));
        let events = desk.lines("out/events.jsonl");
        events.iter().find(|event| event["kind"] == "bomb-plant").unwrap()["time"].as_f64().unwrap()
    };
    assert!((planted_at("medic") - planted_at("engineer") - 5.0).abs() < 0.15);
}

#[test]
fn a_class_of_ones_own_has_its_body_and_its_concept() {
    let desk = Desk::new();
    desk.write(
        "my.toml",
        "extends = 'newsroom'\nworld.game = 'deathmatch'\nworld.duration = '5m'\nagents.red.offers = ['tank']\n\
         [world.mutators.classes]\ndeal = []\nkinds.tank = { toughness = 10, supplies = ['siege'] }\n\
         [requests.breach]\noutputs = ['siege']\nsuccess = 'frag'\n\
         [agents.general]\nrole = 'requester'\nside = 'red'\nrequest = 'breach'",
    );
    let run = desk.json("run my.toml --out out");
    assert!(
        run["metrics"]["score.red"].as_f64().unwrap() > 4.0 * run["metrics"]["score.blue"].as_f64().unwrap()
    );
    let is_breach_by_tank =
        |team: &Value| team["request"] == "breach" && team["terms"]["members"][0]["role"] == "tank";
    assert!(desk.lines("out/teams.jsonl").iter().any(is_breach_by_tank));
    assert_eq!(offers(&desk, "blue-1"), json!(["hunter", "participant", "wingman"]));
}

#[test]
fn mistakes_in_classes_are_refused() {
    let desk = Desk::new();
    for (keys, said) in [
        ("world.mutators.classes.deal=['scuot']", "did you mean `scout`"),
        ("world.mutators.classes.kinds.medic.plays=['escrot']", "did you mean `escort`"),
        ("world.mutators.classes.kinds.heavy.toughness=0", "kinds.heavy.toughness"),
        ("world.mutators.classes.kinds.runner={}", "has the name of a role"),
        ("world.mutators.classes.kinds.truth={}", "has the name of a role"),
        ("roles.medic.outputs=['healing']", "also the name of a class"),
        ("agents.red.offers=['medic','heavy']", "are both classes"),
        ("agents.reporters.count=1 --set agents.reporters.offers=['medic']", "only a player"),
    ] {
        desk.refuses(&format!("run {CLASSES} --set {keys}"), &[said]);
    }
}

#[test]
fn a_scripts_verb_can_need_what_a_class_supplies_whichever_is_loaded_first() {
    let desk = Desk::new();
    desk.write("mend.rhai", "fn rulebook() { #{ verbs: #{ mend: #{ reach: 2, needs: \"engineering\" } } } }");
    let run = "run -q --set world.duration=5s --set world.mutators.a.file=mend.rhai";
    desk.run(&format!("{run} {CLASSES} --out out"));
    desk.refuses(run, &["the verb `mend`", "no concept named `engineering`"]);
}
