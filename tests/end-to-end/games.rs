//! Every game on every map, and what bodies, themes and limits add to them.

use crate::desk::Desk;
use crate::referee::{mean, play};

const MAPS: [&str; 6] = ["bastion", "meadow", "warren", "terraces", "frontier", "generated"];

/// `GREENROOM_SEEDS=20` makes it a long look at whole matches.
fn plays_on_every_map(game: &str) {
    let seeds: Option<u64> = std::env::var("GREENROOM_SEEDS").ok().map(|seeds| seeds.parse().unwrap());
    let duration = if seeds.is_some() { "20m" } else { "6m" };
    for map in MAPS {
        let runs = play(
            seeds.unwrap_or(1),
            &[("world.game", game), ("world.map", map), ("world.duration", duration)],
        );
        for (run, seed) in runs.iter().zip(1..) {
            let value = |name| run.get(name).unwrap();
            assert!(value("score.red") + value("score.blue") > 0.0, "{map} {seed}");
            assert_eq!(value("bodies.stuck"), 0.0, "{map} {seed}");
        }
        assert!(mean(&runs, "teams.succeeded") > 3.0 && mean(&runs, "net.stories") > 0.4, "{map}: {runs:?}");
    }
}

#[test]
fn ctf_plays_on_every_map() {
    plays_on_every_map("ctf");
}

#[test]
fn deathmatch_plays_on_every_map() {
    plays_on_every_map("deathmatch");
}

#[test]
fn domination_plays_on_every_map() {
    plays_on_every_map("domination");
}

#[test]
fn bomb_plays_on_every_map() {
    plays_on_every_map("bomb");
}

#[test]
fn king_of_the_hill_plays_on_every_map() {
    plays_on_every_map("king-of-the-hill");
}

#[test]
fn a_hunter_that_stalks_to_a_ledge_goes_over_it() {
    let desk = Desk::new();
    let society = r#"
        world = { game = "deathmatch", map = "ledge.map", duration = "8s", bodies = { sight = 0 } }
        agents.red = { role = "participant", side = "red" }
        [agents.blue]
        role = "script"
        side = "blue"
        code = 'fn step(cx) { cx.fire_at([30, 0.5, 1.6]); }'
    "#;
    desk.write("my.toml", society).write("ledge.map", "3R3r33...b..B\n3###########.\n3333333333321");
    let metrics = desk.json("run my.toml --out out")["metrics"].take();
    assert!(
        metrics["actions.walk.red"].as_u64() > Some(0) && metrics["actions.air.red"].as_u64() > Some(0),
        "{metrics}"
    );
}

#[test]
fn every_key_event_of_bomb_happens_and_is_reported_and_every_request_is_met() {
    let desk = Desk::new();
    let metrics = &desk
        .json("run -q --out out --set world.game=bomb --set world.duration=1h --set world.rules.fuse=30s")["metrics"];
    for kind in ["drop", "pickup", "plant", "defuse", "explode"] {
        assert!(metrics[format!("coverage.bomb-{kind}.stories")].as_f64() > Some(0.5), "{kind}: {metrics}");
    }
    let teams = desk.lines("out/teams.jsonl");
    for request in ["push", "defence", "retake"] {
        assert!(
            teams.iter().any(|team| team["request"] == request && team["believed"] == "succeeded"),
            "{request}"
        );
    }
}

#[test]
fn participants_beat_those_who_ignore_the_objectives() {
    let aimless = "{ attack = 0, defend = 0, escort = 0, chase = 0, return = 0, use = 0, hunt = 0, collect = 0, team = 0 }";
    for game in ["deathmatch", "domination", "bomb", "king-of-the-hill"] {
        let runs = play(1, &[("world.game", game), ("agents.red.weights", aimless)]);
        assert!(mean(&runs, "score.blue") > 1.15 * mean(&runs, "score.red"), "{game}");
    }
}

#[test]
fn a_score_limit_ends_the_game_whole() {
    let desk = Desk::new();
    let said = desk.run("run --out sides --set world.game=domination --set world.score_limit=20");
    let summary: serde_json::Value = serde_json::from_str(&desk.read("sides/run.json")).unwrap();
    let most = ["score.red", "score.blue"].map(|score| summary["metrics"][score].as_i64()).into_iter().max();
    assert!(
        most == Some(Some(20)) && summary["cut_short"] == false && said.contains("It is all over"),
        "{said}"
    );

    let said = desk.run("run --out all --set world.game=deathmatch --set world.rules.free_for_all=true --set world.score_limit=5");
    assert!(said.contains(" wins with 5."), "{said}");
    let own_side = |frag: &serde_json::Value| {
        frag["player"].as_str().unwrap()[..3] == frag["subject"].as_str().unwrap()[..3]
    };
    assert!(desk.lines("all/events.jsonl").iter().filter(|event| event["kind"] == "frag").any(own_side));
}

#[test]
fn each_agents_statistics_agree_with_the_records() {
    let desk = Desk::new();
    let metrics =
        desk.json("run -q --out out --set world.game=deathmatch --set agents.blue.pace=0.5")["metrics"]
            .take();
    let (events, value) = (desk.lines("out/events.jsonl"), |name: &str| metrics[name].as_f64().unwrap());
    let count = |kind: &str, key: &str| {
        events.iter().filter(|event| event["kind"] == kind && event[key] == "red-1").count() as f64
    };
    assert_eq!(
        (value("kills.red-1"), value("deaths.red-1")),
        (count("frag", "player"), count("kill", "subject"))
    );
    let lines = desk.lines("out/chat.jsonl").iter().filter(|line| line["speaker"] == "red-1").count();
    assert_eq!(value("actions.say.red-1"), lines as f64);
    assert!(
        (0.2..0.9).contains(&value("accuracy.red-1"))
            && value("speed.blue-1") < 2.0
            && value("speed.red-1") > 2.5
    );
    for action in ["stand", "walk", "run", "strafe", "air", "jump", "fire", "say"] {
        assert!((1..=3).any(|number| value(&format!("actions.{action}.red-{number}")) > 0.0), "{action}");
    }
    for weapon in ["pistol", "rifle", "launcher"] {
        assert!(events.iter().any(|event| event["data"]["cause"] == weapon), "{weapon}");
    }
}

#[test]
fn noisy_senses_make_reporters_name_the_wrong_players() {
    let misnamed = |noise| {
        mean(
            &play(1, &[("world.bodies.recognition_noise", noise), ("world.bodies.position_noise", noise)]),
            "misnamed.reports",
        )
    };
    assert!(misnamed("0.5") > misnamed("0") + 10.0);
}

#[test]
fn wizards_change_the_words_and_nothing_that_happens() {
    let desk = Desk::new();
    for game in ["ctf", "deathmatch", "bomb"] {
        let run = |theme| {
            desk.run(&format!("run --set world.game={game} --set world.theme={theme} --set world.duration=8m --set world.key_events=[kill]"))
        };
        let (plain, magic) = (run("arena"), run("wizards").to_lowercase());
        let line = |text: &str| {
            text.lines().find(|line| line.to_lowercase().starts_with("digest")).unwrap().to_lowercase()
        };
        assert_eq!(line(&plain), line(&magic));
        let words: Vec<&str> = magic.split(|letter: char| !letter.is_alphabetic()).collect();
        for word in [
            "kill",
            "kills",
            "killed",
            "frag",
            "bomb",
            "flag",
            "pistol",
            "rifle",
            "launcher",
            "deathmatch",
            "down",
            "falls",
        ] {
            assert!(!words.contains(&word), "`{word}` in {game}:\n{magic}");
        }
        assert!(magic.contains("bubble") && magic.contains(" wand") && plain.contains("kills"));
    }
}

#[test]
fn a_script_chats_jumps_and_sees_items_by_their_themes_names() {
    let desk = Desk::new();
    let society = r#"
        world = { map = "box.map", theme = "mine.toml", duration = "2s" }
        [agents.crier]
        role = "script"
        side = "red"
        code = 'fn step(cx) { cx.jump(); cx.wield("pistol"); cx.say_to_side("<b>" + cx.world.items[0].name); }'
        [agents.spy]
        role = "script"
        code = 'fn step(cx) { for line in cx.percept.chat { cx.count(line.channel + "-" + line.speaker, line.text.len()); } }'
    "#;
    desk.write("my.toml", society)
        .write("box.map", "f = rifle\nR.f.B")
        .write("mine.toml", "names.rifle = 'pea shooter'");
    let metrics = desk.json("run my.toml --out out")["metrics"].take();
    assert_eq!((&metrics["side-crier"], &metrics["actions.jump.crier"]), (&(19 * 14).into(), &2.into()));
    assert_eq!(desk.lines("out/chat.jsonl")[0]["text"], "<b>pea shooter");
}

#[test]
fn keys_that_make_no_sense_are_refused() {
    let desk = Desk::new();
    desk.write("bad.toml", "[events.frog]\nnamed = []");
    for (change, parts) in [
        ("world.game=bomb --set world.rules.fuse=0s", &["world.rules.fuse", "out of range"][..]),
        ("world.game=domination --set world.rules.score_every=0s", &["world.rules.score_every"]),
        ("world.game=bmob", &["did you mean `bomb`", ".rhai"]),
        ("world.score_limit=0", &["world.score_limit"]),
        ("world.bodies.gravity=0", &["world.bodies.gravity"]),
        ("world.weapons.rifle.blast=2", &["world.weapons.rifle.blast", "only a projectile"]),
        ("world.weapons.rifle.damge=2", &["did you mean `damage`"]),
        ("agents.red.pace=0", &["agents.red.pace"]),
        ("world.theme=wizard", &["world.theme", "did you mean `wizards`"]),
        ("world.theme=bad.toml", &["bad.toml:1", "did you mean `frag`"]),
    ] {
        desk.refuses(&format!("run --set {change}"), parts);
    }
}
