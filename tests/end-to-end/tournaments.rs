//! `greenroom tournament`.

use serde_json::Value;

use crate::desk::Desk;

const CUP: &str = "seeds = 2\nset = { 'world.duration' = '4m' }\n[lineups.stars]\nskill = 'expert'\npace = 1.3\n\
                   [lineups.plain]\n[lineups.idlers]\n'agents.{side}.weights' = { attack = 0, chase = 0, defend = 0 }";

#[test]
fn each_pair_meets_both_ways_round_and_the_standings_add_up_whatever_the_number_of_jobs() {
    let desk = Desk::new();
    let results = desk.write("cup.toml", CUP).json("tournament cup.toml --jobs 3 --out three");
    let printed = desk.run("tournament cup.toml --jobs 1 --out one");
    assert_eq!(desk.read("one/tournament.json"), desk.read("three/tournament.json"));

    let matches = results["matches"].as_array().unwrap();
    let pairings: std::collections::BTreeSet<String> =
        matches.iter().map(|own| format!("{} {} {}", own["red"], own["blue"], own["seed"])).collect();
    assert_eq!((matches.len(), pairings.len()), (12, 12));
    for placing in results["standings"].as_array().unwrap() {
        let margin = |own: &Value| {
            let side = ["red", "blue"].iter().position(|side| own[side] == placing["lineup"])?;
            Some(own["score"][side].as_i64()? - own["score"][1 - side].as_i64()?)
        };
        let points: i64 =
            matches.iter().filter_map(margin).map(|margin| [0, 1, 3][(margin.signum() + 1) as usize]).sum();
        assert!(placing["points"] == points && placing["played"] == 8, "{placing}");
    }
    assert_eq!([0, 2].map(|place| &results["standings"][place]["lineup"]), ["stars", "idlers"]);
    assert!(
        printed.contains("Match 12, seed 2: ")
            && printed.contains("The biggest win")
            && printed.contains("by our stories: stars-"),
        "{printed}"
    );

    let first = format!("three/{}", matches[0]["folder"].as_str().unwrap());
    let run: Value = serde_json::from_str(&desk.read(&format!("{first}/run.json"))).unwrap();
    assert!(
        run["society"]["agents"]["red"]["skill"] == "expert"
            && run["metrics"]["score.red"] == matches[0]["score"][0]
    );
    assert!(desk.read("three/report.html").contains("href=\"matches/01-stars-plain/report.html\""));
}

#[test]
fn the_chief_editor_knows_of_players_only_what_was_published() {
    let printed = Desk::new()
        .write("cup.toml", CUP)
        .run("tournament cup.toml --seeds 1 --set agents.reporters.count=0");
    assert!(
        printed.contains("The biggest win")
            && !printed.contains("best player")
            && !printed.contains("stars-"),
        "{printed}"
    );
}

#[test]
fn a_match_that_fails_does_not_count() {
    let desk = Desk::new();
    desk.write("oops.rhai", "fn step(cx) { throw \"oops\"; }");
    desk.write("cup.toml", "set = { 'world.duration' = '5s' }\n[lineups.a]\n[lineups.b]\n[lineups.c]\nrole = 'script'\nfile = 'oops.rhai'");
    let finished = desk.attempt("tournament cup.toml --json");
    let standings = serde_json::from_str::<Value>(&finished.stdout).unwrap()["standings"].take();
    assert!(
        finished.status == Some(1)
            && standings[0]["played"] == 2
            && standings[2]["played"] == 0
            && finished.stderr.contains("does not count")
    );
}

#[test]
fn a_match_in_which_a_role_was_restarted_does_not_count() {
    let desk = Desk::new();
    desk.write("oops.rhai", "fn step(cx) { if cx.tick == 3 { throw \"oops\"; } }").write(
        "cup.toml",
        "set = { 'world.duration' = '2s' }\n[lineups.a]\n[lineups.b]\nrole = 'script'\nfile = 'oops.rhai'",
    );
    let results = desk.json_of_any("tournament cup.toml");
    assert_eq!(results["standings"][0]["played"], 0);
    assert!(results["matches"].to_string().contains("was restarted at tick 3"), "{results}");
}

#[test]
fn each_mistake_in_a_tournament_is_named_with_a_remedy() {
    let desk = Desk::new();
    desk.run("new mine.toml --from cup");
    assert!(desk.run("check mine.toml").contains("4 line-ups, 12 matches"));
    desk.refuses("run mine.toml", &["greenroom tournament mine.toml"]);
    desk.refuses("tournament mine.toml --seeds 0", &["--seeds 0"]);
    desk.refuses(
        "tournament mine.toml --set world.game=deathmatch --set world.rules.free_for_all=true",
        &["two sides"],
    );
    for (text, parts) in [
        ("[lineups.a]", ["from 2 to", "[lineups.NAME]"]),
        ("[lineups.a]\n[lineups.b]\nskil = 'expert'", ["cup.toml:3", "`skill`"]),
        ("[lineups.a]\n[lineups.'../b']", ["cup.toml:2", "letters"]),
        ("[lineups.a]\n'agents.red.skill' = 'expert'\n[lineups.b]", ["cup.toml:2", "{side}"]),
        ("society = 'newsrom'\n[lineups.a]\n[lineups.b]", ["cup.toml:1", "newsroom"]),
    ] {
        desk.write("cup.toml", text).refuses("tournament cup.toml", &parts);
    }
    assert!(!desk.path("tournaments").exists());
}
