//! The mediator in games that users write: true outcomes, the dispatcher, needs and crews, and users' scorers.

use std::path::Path;

use serde_json::{Value, json};

use crate::desk::Desk;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// A desk with a copy of each file in a folder.
fn desk_with(folder: &str) -> Desk {
    let desk = Desk::new();
    for entry in Path::new(ROOT).join(folder).read_dir().unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            desk.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
        }
    }
    desk
}

fn roadside() -> Desk {
    desk_with("platform/examples/roadside")
}

fn teams(desk: &Desk, settings: &str, out: &str) -> Vec<Value> {
    desk.run(&format!("run society.toml --quiet --no-replay {settings} --out {out}"));
    desk.lines(&format!("{out}/teams.jsonl"))
}

/// Checks that each team succeeded just if its own subject had a `success` in time, and that few were misjudged.
fn assert_outcomes_are_true(desk: &Desk, success: &str, seeds: u32) {
    for evidence in ["members", "press"] {
        let mut finished = 0;
        let mut succeeded = 0;
        let mut misjudged = 0;
        let mut opposite = 0;
        for seed in 1..=seeds {
            let out = format!("{evidence}-{seed}");
            let teams =
                teams(desk, &format!("--seed {seed} --set agents.mediator.evidence={evidence}"), &out);
            let events = desk.lines(&format!("{out}/events.jsonl"));
            for team in
                teams.iter().filter(|team| team["outcome"] == "succeeded" || team["outcome"] == "failed")
            {
                let [from, until] =
                    [&team["terms"]["from"], &team["ended"]].map(|time| time.as_f64().unwrap());
                let until = until.min(team["terms"]["until"].as_f64().unwrap());
                let has_success = events.iter().any(|event| {
                    let time = event["time"].as_f64().unwrap();
                    event["kind"] == success
                        && event["subject"] == team["subject"]
                        && from < time
                        && time <= until
                });
                assert_eq!(team["outcome"] == "succeeded", has_success, "{team}");
                finished += 1;
                succeeded += u32::from(has_success);
                misjudged += u32::from(team["believed"] != team["outcome"]);
                opposite += u32::from(team["believed"] == if has_success { "failed" } else { "succeeded" });
            }
        }
        let neither = misjudged - opposite;
        println!("{evidence}: {finished} finished, {opposite} believed the opposite, {neither} neither");
        assert!(succeeded > 5 * seeds && 10 * misjudged <= finished, "{evidence}: {misjudged} of {finished}");
    }
}

#[test]
fn teams_in_a_users_game_are_judged_rightly_from_members_and_from_the_press() {
    assert_outcomes_are_true(&roadside(), "mended", 2);
}

/// With `--nocapture`, this prints figures of `docs/results.md`.
#[test]
#[ignore = "plays 40 runs"]
fn roadside_teams_are_judged_rightly_over_twenty_seeds() {
    assert_outcomes_are_true(&roadside(), "mended", 20);
}

#[test]
#[ignore = "needs ../shared/cases/fire"]
fn teams_in_a_first_game_that_names_one_player_are_judged_rightly() {
    assert_outcomes_are_true(&desk_with("../shared/cases/fire"), "fire-out", 20);
}

#[test]
fn a_story_becomes_a_team_whose_members_do_the_work_together() {
    let desk = roadside();
    let teams = teams(&desk, "", "out");
    let dispatched: Vec<_> = teams
        .iter()
        .filter(|team| team["requester"] == "dispatcher" && team["outcome"] == "succeeded")
        .collect();
    assert!(dispatched.len() > 5, "{}", dispatched.len());
    assert!(
        teams.iter().any(|team| team["explored"] == true)
            && teams.iter().any(|team| team["explored"] == false)
    );
    let events = desk.lines("out/events.jsonl");
    for event in events.iter().filter(|event| event["kind"] == "mended") {
        // All eight try, and only those whose role supplies what a verb needs can use it.
        let players: Vec<&str> =
            event["players"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        assert!(
            matches!(players[..], [one, other] if one.starts_with("mechanics") && other.starts_with("wardens"))
        );
    }
    assert_eq!(desk.json("coverage out/events.jsonl out/stories.jsonl")["false"], 0);
    let reports = desk.lines("out/reports.jsonl");
    assert!(reports.iter().all(|report| report["kind"] == "mended" || report["player"].is_null()));
}

#[test]
fn a_state_can_be_reported_for_as_long_as_it_lasts() {
    let desk = Desk::new();
    let line = |time: u32, kind: &str| json!({ "time": time, "kind": kind, "subject": "house", "source": "ada", "lasts": true });
    desk.write("events.jsonl", format!("{}\n{}\n", line(10, "fire"), line(200, "saved")));
    let false_claims = |time| {
        desk.write("claims.jsonl", format!("{}\n", line(time, "fire")));
        desk.json("coverage events.jsonl claims.jsonl --kinds fire,saved")["false"].take()
    };
    assert_eq!([5, 41, 199, 230, 231].map(false_claims), [1, 0, 0, 0, 1]);
}

#[test]
fn a_verb_works_only_for_those_who_are_capable_and_only_with_its_whole_crew() {
    let desk = Desk::new();
    desk.write("lift.rhai", r#"
        fn rulebook() { #{
            sides: ["red"], armed: false, objects: [#{ kind: "piano", mark: "hill" }],
            roles: #{ porter: #{ outputs: ["strength"] } },
            verbs: #{ lift: #{ reach: 3.0, needs: "strength", crew: 2 } },
            objectives: [#{ goal: "use", verb: "lift", object: "piano" }],
        } }
        fn tick(field) {
            for deed in field.deeds {
                let body = field.body(deed.player);
                if body.group != "porters" || "porter" !in body.offers || "strength" !in body.capabilities { throw body; }
                field.score("red", 1);
            }
        }"#);
    desk.write("meddler.rhai", r#"
        fn step(cx) { for piano in cx.world.objects { cx.go_to(piano.home); cx.use_verb("lift", piano.id); } }"#);
    desk.write(
        "society.toml",
        r#"
        world = { game = "lift.rhai", duration = "40s" }
        agents.porters = { role = "participant", side = "red", count = 1, offers = ["porter"] }
        agents.meddlers = { role = "script", file = "meddler.rhai", side = "red", count = 2 }"#,
    );
    let score = |porters: u32| {
        desk.json(&format!("run society.toml --set agents.porters.count={porters}"))["metrics"]["score.red"]
            .as_f64()
    };
    assert_eq!(score(1), Some(0.0));
    assert!(score(2) > Some(100.0));
}

#[test]
fn only_the_holder_of_the_bomb_is_made_the_planter() {
    let desk = Desk::new();
    desk.run("run -q --no-replay --set world.game=bomb --set world.duration=10m --set agents.reporters.count=0 --out out");
    let teams = desk.lines("out/teams.jsonl");
    assert!(teams.iter().all(|team| team["subject"] != "bomb"), "a planting happens to a site");
    let mut plantings = 0;
    let mut by_planter = 0;
    for event in desk.lines("out/events.jsonl").iter().filter(|event| event["kind"] == "bomb-plant") {
        let is_at_work = |team: &&Value| {
            let time = event["time"].as_f64();
            team["request"] == "push"
                && team["terms"]["from"].as_f64().is_some_and(|from| Some(from) < time)
                && time <= team["ended"].as_f64()
        };
        let planters: Vec<_> =
            teams.iter().filter(is_at_work).map(|team| &team["terms"]["members"][0]["agent"]).collect();
        plantings += u32::from(!planters.is_empty());
        by_planter += u32::from(planters.contains(&&event["player"]));
    }
    assert!(plantings >= 3 && 5 * by_planter >= 4 * plantings, "{by_planter} of {plantings}");
}

#[test]
fn nearest_in_rhai_gives_the_built_in_ones_teams() {
    let desk = roadside();
    let with = |scorer: &str| {
        teams(&desk, &format!("--set agents.mediator.scorer={scorer}"), &format!("by-{scorer}"))
    };
    let built_in = with("nearest");
    assert!(built_in == with("nearest.rhai") && built_in != with("first-fit"));
    assert!(desk.read("nearest.rhai").lines().count() <= 15 && desk.read("nearest.py").lines().count() <= 15);
}

#[test]
fn a_script_can_rule_providers_out_and_learns_each_outcome() {
    let desk = roadside();
    desk.write(
        "once.rhai",
        r#"
        fn learn(outcome) { for member in outcome.members { this[member.name] = true; } }
        fn score(request, candidate) { if this[candidate.name] == () { candidate.luck } }"#,
    );
    let teams = teams(&desk, "--set agents.mediator.scorer=once.rhai", "out");
    let mut served = Vec::new();
    for team in teams.iter().filter(|team| team["believed"] == "succeeded") {
        served.extend(
            team["terms"]["members"].as_array().unwrap().iter().map(|member| member["agent"].to_string()),
        );
    }
    let count = served.len();
    served.sort();
    served.dedup();
    assert!(count >= 4 && served.len() == count, "{served:?} of {count}");
}

#[test]
fn a_scorers_mistakes_are_named_with_their_place() {
    let desk = roadside();
    let run = "run society.toml --set world.duration=2m --set agents.mediator.scorer=mine.rhai";
    desk.write("mine.rhai", "fn rank(request, candidate) { 1 }")
        .refuses(run, &["mine.rhai", "fn score(request, candidate)"]);
    desk.refuses("check ucb.toml", &["--trust"]);
    for (script, cause) in [
        ("fn score(request, candidate) { candidate.name }", "give a number"),
        ("fn score(request, candidate) { 0.0 / 0.0 }", "not a number"),
        ("fn score(request, candidate) { loop {} }", "mine.rhai"),
        ("fn score(request, candidate) { candidate.meters }", "ruled out every candidate"),
    ] {
        let stderr = desk.write("mine.rhai", script).attempt(run).stderr;
        assert!(stderr.contains(cause), "{script}: {stderr}");
    }
}

#[test]
fn a_precondition_on_a_fact_that_nobody_states_is_warned_of() {
    let desk = roadside();
    let warns = |fact: &str| {
        let settings =
            format!("--set roles.warden.requires.licence=true --set agents.wardens.advert.facts.{fact}=true");
        desk.attempt(&format!("run society.toml -q --set world.duration=1m {settings}"))
            .stderr
            .contains("requires `licence`")
    };
    assert_eq!([warns("license"), warns("licence")], [true, false]);
}

#[test]
fn a_dispatchers_table_is_checked() {
    let desk = roadside();
    for (setting, part) in [
        ("on.brekdown.request=assist", "did you mean `breakdown`"),
        ("on.breakdown.request=asist", "did you mean `assist`"),
        ("on.breakdown.until=[mnded]", "did you mean `mended`"),
        ("on.breakdown.deadline=2s", "out of range"),
    ] {
        desk.refuses(&format!("check society.toml --set agents.dispatcher.{setting}"), &[part]);
    }
    let sideless =
        desk.attempt("run society.toml -q --set world.duration=3m --set agents.dispatcher.side=green");
    assert!(sideless.stderr.contains("the requester's `side`"), "{}", sideless.stderr);
    let in_ctf = desk.attempt("check newsroom --set agents.dispatcher.role=dispatcher");
    assert!(in_ctf.stderr.contains("will ask for nothing"), "{}", in_ctf.stderr);
}

#[test]
fn a_run_says_so_when_its_mediator_misjudges_most_of_its_teams() {
    let desk = roadside();
    let warns = |settings: &str| {
        desk.attempt(&format!("run society.toml -q {settings}")).stderr.contains("misjudged")
    };
    let deaf = "--set agents.reporters.count=0 --set agents.mediator.silence=failure";
    assert_eq!([warns(deaf), warns("")], [true, false]);
}
