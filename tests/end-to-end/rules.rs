//! Games and mutators in Rhai.

use serde_json::Value;

use crate::desk::Desk;

fn with_mutator(script: &str, keys: &str) -> Desk {
    let desk = Desk::new();
    let society = format!(
        "extends = 'newsroom'\nworld.duration = '1m'\n[world.mutators.mine]\nfile = 'mine.rhai'\n{keys}"
    );
    desk.write("my.toml", society).write("mine.rhai", script);
    desk
}

#[test]
fn a_mutator_changes_nothing_until_it_starts() {
    let desk = Desk::new();
    desk.run("run -q --out plain --set world.duration=4m");
    let before = |folder: &str, seconds| -> Vec<Value> {
        desk.lines(&format!("{folder}/events.jsonl"))
            .into_iter()
            .filter(|event| event["time"].as_f64() < Some(seconds))
            .collect()
    };
    for mutator in ["low-gravity", "one-hit-kills", "set-skill"] {
        desk.run(&format!(
            "run -q --out {mutator} --set world.duration=4m --set world.mutators.{mutator}.start=1m"
        ));
        assert_eq!(before(mutator, 60.0), before("plain", 60.0));
        assert_ne!(before(mutator, 240.0), before("plain", 240.0), "{mutator}");
    }
}

#[test]
fn with_one_hit_kills_every_hit_is_a_kill() {
    let keys = "--set world.game=deathmatch --set world.mutators.one-hit-kills={} --set world.duration=5m --set agents.red.count=1";
    let metrics =
        Desk::new().json(&format!("run -q {keys} --set agents.red.weights.collect=0"))["metrics"].take();
    let value = |name: &str| metrics[format!("{name}.red-1")].as_f64().unwrap();
    assert!(
        value("kills") > 3.0 && (value("accuracy") * value("actions.fire") - value("kills")).abs() < 1.5,
        "{metrics}"
    );
}

#[test]
fn a_copy_of_the_scripted_game_plays_as_the_built_in_one_does() {
    let desk = Desk::new();
    desk.run("new mine.rhai");
    let play = |game| {
        desk.json(&format!(
            "run -q --set world.game={game} --set world.rules.radius=3 --set world.duration=3m"
        ))
    };
    let (own, built_in) = (play("mine.rhai"), play("king-of-the-hill"));
    assert_eq!(own["digest"], built_in["digest"]);
    assert!(
        own["inputs"]["mine.rhai"].is_string() && own["society"]["world"]["rules"]["score_every"] == "5s"
    );
    assert!(desk.run("list games").contains("How near the middle of the hill"));
}

#[test]
fn a_script_can_work_every_lever_of_the_field() {
    let script = r#"
        const KEYS = #{ prize: 2, after: "10s" };
        fn rulebook() { #{ objects: [#{ kind: "crown" }], events: [#{ kind: "crowning" }] } }
        fn start(field) {
            field.begin_phase("reign", 30);
            field.give_to("crown", "red-1");
            field.give("red-1", "armour");
            field.set_pace("red-1", 2);
            field.hurt("red-2", 0.75);
            field.heal("red-2", 0.25);
            field.move_body("red-3", [30, 17]);
            this.seen = [field.body("red-1").armour, field.body("red-2").health, field.body("red-3").position[0], field.phase.ends];
            field.hurt("blue-1", 1, "red-1");
            field.respawn("blue-1");
        }
        fn tick(field) {
            if field.time < keys.after { return; }
            field.score("blue", keys.prize);
            field.happened(#{ kind: "crowning", subject: "crown", player: field.object("crown").carrier, data: this.seen });
            field.end();
        }
    "#;
    let desk = with_mutator(script, "prize = 7\nafter = '2s'");
    let summary = desk.json("run my.toml -q --out out");
    assert_eq!(
        [&summary["ticks"], &summary["metrics"]["score.blue"], &summary["metrics"]["kills.red-1"]],
        [20, 7, 1]
    );
    let crowning = desk.lines("out/events.jsonl").pop().unwrap();
    assert_eq!(
        (&crowning["player"], &crowning["data"]),
        (&"red-1".into(), &serde_json::json!([0.5, 0.5, 30.0, 30.1]))
    );
    assert!(summary["metrics"]["actions.run.blue-1"].as_u64() > Some(0), "it was brought back at once");
}

#[test]
fn a_mutators_kill_scores_in_the_game_and_false_turns_a_mutator_off() {
    let desk = with_mutator(r#"fn start(field) { field.hurt("blue-1", 1, "red-1"); }"#, "");
    let score = |keys| {
        desk.json(&format!("run my.toml -q --set world.game=deathmatch --set world.duration=2s {keys}"))["metrics"]["score.red"].take()
    };
    assert_eq!([score(""), score("--set world.mutators.mine=false")], [1, 0]);
}

#[test]
fn a_script_is_told_of_each_event_once() {
    let desk = with_mutator(
        "fn on_kill(field, event) { if event.data.side == \"red\" { field.score(\"red\", 1000); } }",
        "",
    );
    let metrics = desk.json("run my.toml -q --set world.duration=3m")["metrics"].take();
    let [score, deaths] = ["score.red", "deaths.red"].map(|metric| metrics[metric].as_u64().unwrap());
    assert!(deaths > 0 && score / 1000 == deaths, "{score} {deaths}");
}

#[test]
fn participants_find_scattered_things_and_bring_them_to_their_own_sides_place() {
    let game = r#"
        fn rulebook() { #{
            objects: [#{ kind: "gem", count: 12 }, #{ kind: "bank", side: "red", mark: "base" }, #{ kind: "bank", side: "blue", mark: "base" }],
            watch: ["bank"],
            armed: false,
            objectives: ["red", "blue"].map(|side| #{ goal: "carry", object: "gem", to: side + "-bank", side: side }),
        } }
        fn tick(field) {
            for gem in field.objects.filter(|object| object.kind == "gem" && object.state != "stowed") {
                let near = field.players_near(gem.position, 1);
                if gem.carrier == () {
                    if near.len() > 0 { field.give_to(gem.id, near[0].id); }
                    continue;
                }
                let side = field.body(gem.carrier).side;
                if field.distance(gem.position, field.object(side + "-bank").position) < 2.0 {
                    field.set_state(gem.id, "stowed");
                    field.score(side, 1);
                }
            }
        }
    "#;
    let desk = Desk::new();
    let keys = "--set world.game=gems.rhai --set world.map=meadow --set world.duration=3m";
    let metrics = desk.write("gems.rhai", game).json(&format!("run -q {keys}"))["metrics"].take();
    let [red, blue] = ["score.red", "score.blue"].map(|score| metrics[score].as_u64().unwrap());
    assert!(red > 1 && blue > 1 && red + blue == 12, "{red} {blue}");
}

#[test]
fn mistakes_in_a_script_are_refused_before_the_run() {
    let book = |inside: &str| format!("fn rulebook() {{ #{{ {inside} }} }}");
    for (script, keys, parts) in [
        ("fn tick(field) {\n let = 1; }".into(), "", &["mine.rhai:2"][..]),
        ("fn step(cx) {}".into(), "", &["nothing in the script would ever be called", "fn tick(field)"]),
        ("\nfn on_kil(field, event) {}".into(), "", &["mine.rhai:2", "did you mean `kill`"]),
        (
            "const KEYS = #{ size: 1 }; fn tick(f) {}".into(),
            "sise = 2",
            &["my.toml:5", "did you mean `size`"],
        ),
        ("const KEYS = #{ size: 1 }; fn tick(f) {}".into(), "size = 'big'", &["my.toml:5", "mine.size"]),
        ("fn check() {\n throw \"too big\"; }".into(), "", &["mine.rhai:2", "too big"]),
        ("fn start(field) {}\nfn tik(field) {}".into(), "", &["mine.rhai:2", "did you mean `tick`"]),
        (
            "const KEYS = #{ gems: 1 };\nfn tick(f) { keys.gem }".into(),
            "",
            &["mine.rhai:2", "did you mean `gems`"],
        ),
        (book("armed: false"), "start = '5s'", &["mine.start", "whole run"]),
        (book("events: [#{ kind: \"x\", named: [\"{playr}\"] }]"), "", &["did you mean `player`"]),
        (book("titel: \"x\""), "", &["mine.rhai", "did you mean `title`"]),
        (book("watch: [\"hil\"]"), "", &["mine.rhai", "watch", "`hil`"]),
        (book("objectives: [#{ goal: \"dance\" }]"), "", &["mine.rhai", "objectives", "`dance`"]),
        (book("objects: [#{ kind: \"well\", mark: \"well\" }]"), "", &["needs a map with a `well` mark"]),
    ] {
        with_mutator(&script, keys).refuses("run my.toml", parts);
    }
    Desk::new()
        .refuses("run --set world.mutators.low-gravity.gravity=0", &["low-gravity", "from 0.5 to 100"]);
}

#[test]
fn a_script_that_fails_in_play_ends_the_run_with_its_line_and_keeps_the_records() {
    for (line, cause) in [
        ("loop { this.x = 1; }", "operations in one tick"),
        ("field.set_physics(\"speed\", 0.0 / 0.0);", "invalid type"),
        ("field.set_physics(\"speed\", 99);", "from 0.5 to 10"),
        ("field.move_body(\"red-1\", [0, 0]);", "no floor to stand on"),
        ("field.happened(#{ kind: \"flag-tak\", subject: \"red\" });", "did you mean `flag-take`"),
        ("field.hurt(\"red-9\", 1);", "no body named `red-9`"),
    ] {
        let desk = with_mutator(&format!("fn tick(field) {{\n{line}\n}}"), "start = '5s'");
        let finished = desk.attempt("run my.toml -q --out out");
        assert!(
            finished.status == Some(1)
                && finished.stdout.contains("tick 49: mine.rhai:2: ")
                && finished.stdout.contains(cause),
            "{}",
            finished.stdout
        );
        assert!(desk.path("out/report.html").exists());
    }
}

#[test]
fn a_script_adds_and_removes_objects_whose_data_agents_see() {
    let script = r#"
        fn tick(field) {
            if field.tick == 2 {
                let place = field.body("watcher").position;
                field.add_object(#{ id: "crate", kind: "crate", place: place, data: #{ apples: 3 } });
            }
            if field.tick == 5 { field.set_data("crate", #{ apples: 2 }); }
            if field.tick == 8 { field.remove_object("crate"); }
        }"#;
    let watcher = r#"fn step(cx) {
        for object in cx.percept.objects { if object.id == "crate" { cx.record("seen", object.data); } }
    }"#;
    let desk = with_mutator(script, "[agents.watcher]\nrole = 'script'\nfile = 'watcher.rhai'");
    desk.write("watcher.rhai", watcher);
    desk.run("run my.toml -q --out run --set world.duration=2s --set world.bodies.field_of_view=360");
    let apples: Vec<Value> =
        desk.lines("run/seen.jsonl").iter().map(|line| line["body"]["apples"].clone()).collect();
    assert_eq!(apples, [3, 3, 3, 2, 2, 2]);
}

#[test]
fn a_script_cannot_remove_the_games_own_objects_or_give_two_one_id() {
    let twice = r#"for i in 0..2 { field.add_object(#{ id: "a", kind: "a", place: field.anywhere() }); }"#;
    for (call, cause) in
        [(r#"field.remove_object("red-flag");"#, "cannot be removed"), (twice, "named `a` already")]
    {
        let finished = with_mutator(&format!("fn start(field) {{ {call} }}"), "").attempt("run my.toml -q");
        assert!(finished.status == Some(1) && finished.stdout.contains(cause), "{}", finished.stdout);
    }
}
