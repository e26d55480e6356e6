//! Characters, annotations and adventures.

use std::fs::File;

use serde_json::Value;

use crate::desk::Desk;
use crate::manual::blocks;

fn metrics(desk: &Desk, arguments: &str) -> impl Fn(&str) -> f64 + use<> {
    let metrics = desk.json(&format!("run -q --no-replay {arguments}"))["metrics"].take();
    move |name| metrics[name].as_f64().unwrap_or(0.0)
}

fn play(arguments: &str, typed: impl AsRef<[u8]>) -> String {
    let desk = Desk::new();
    let mut command = desk.write("typed", typed).command(&format!("play {arguments}"));
    command.stdin(File::open(desk.path("typed")).unwrap());
    let finished = Desk::finish(command);
    assert_eq!((finished.status, finished.stderr.as_str()), (Some(0), ""));
    finished.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn every_personality_solves_both_adventures_and_none_can_without_annotations() {
    let desk = Desk::new();
    for (adventure, agent) in [("tomb", "pip"), ("ferry", "moll")] {
        for personality in ["timid", "bold", "robotic"] {
            let run = format!(
                "{adventure} --set agents.{agent}.personality={personality} --set world.duration=10m"
            );
            assert_eq!(metrics(&desk, &run)("events.solved"), 1.0, "{run}");
            assert_eq!(
                metrics(&desk, &format!("{run} --set annotations=false"))("events.solved"),
                0.0,
                "{run}"
            );
        }
    }
    assert_eq!(
        metrics(desk.write("shed.toml", &blocks("characters", "toml")[1]), "shed.toml")("events.solved"),
        1.0
    );
}

#[test]
fn personalities_feel_show_and_say_different_things() {
    let desk = Desk::new();
    let [timid, bold, robotic] = ["timid", "bold", "robotic"]
        .map(|name| metrics(&desk, &format!("tomb --out {name} --set agents.pip.personality={name}")));
    assert!(timid("felt.fear") > 4.0 * bold("felt.fear") && bold("felt.fear") > 0.0);
    assert!(timid("chose.express") > bold("chose.express"));
    assert_eq!([robotic("felt.fear"), robotic("chose.express")], [0.0; 2]);
    let first_hint = |name| play(&format!("tomb --set agents.pip.personality={name}"), "hint\n");
    assert!(first_hint("robotic").contains("\"Relevant: the lantern.\""));
    assert!(first_hint("timid").contains("the lantern") && !first_hint("timid").contains("Relevant"));
    let own = play("tomb --set agents.pip.phrases.clue=['Behold,{thing}.']", "hint\n");
    assert!(own.contains("Behold,the lantern."), "{own}");
}

#[test]
fn a_person_solves_the_tomb_and_the_sidekick_leaves_it_to_them() {
    let typed = "kindle the lantern\nd\nGo East\npull chain\npick up jade fish\nw\nfeed heron\nturn heron\ntwist heron\nn\ntake mask\n";
    let told = play("tomb", typed);
    assert!(told.contains("*** Solved! ***") && told.contains("== Queen's chamber =="), "{told}");
    assert!(!told.contains("Pip takes") && !told.contains("Pip turns"));
}

#[test]
fn commands_are_taken_as_people_put_them() {
    let start = "examine lantern\nlight it\ngo to gallery\nx slab\nuse heron\ne\npull chain\ntake fish\nw\n";
    for feeding in [
        "feed the jade fish to the heron",
        "give fish to heron",
        "feed heron with fish",
        "use fish on heron",
        "drop fish in heron",
        "put fish in beak",
        "put the fish in the heron's beak",
    ] {
        let told = play("tomb", format!("{start}{feeding}\n"));
        let replies = [
            "no more to the slab",
            "You could examine, feed or turn the bronze heron",
            "The beak snaps shut",
        ];
        assert!(replies.iter().all(|reply| told.contains(reply)), "{told}");
    }
    let told = play("tomb", format!("{start}examine fish with heron\nput down fish\n"));
    assert!(!told.contains("snaps shut") && told.contains("You drop the jade fish"), "{told}");
    let told = play(
        "tomb",
        "take lantern\nlight it\ngive lantern to pip\nask pip for the lantern back\nclimb down\n",
    );
    assert!(
        told.matches("You take the lantern").count() == 2 && told.contains("== Painted gallery =="),
        "{told}"
    );
    let told = play("ferry", "get on ferry\nn\nhop\n");
    assert!(told.contains("no ticket, no passage") && !told.contains("What do you want"), "{told}");
    let told =
        play("ferry --set world.duration=5s", "enter tavern\nplay herring\nask for advice\nwait\nwait\n");
    assert!(
        ["== Tavern ==", "not work as things stand", "Moll says", "Time is up"]
            .iter()
            .all(|reply| told.contains(reply)),
        "{told}"
    );
}

#[test]
fn an_annotation_does_not_say_where_an_unseen_object_has_gone() {
    let desk = Desk::new();
    desk.write("spy.rhai", r#"fn step(cx) {
        cx.ask_world();
        for one in cx.percept.annotations { if one.id == "tip" && one.next.place[0] > 40.0 { cx.count("x." + one.next.place[0].to_int(), 1.0); } }
    }"#);
    let society = "extends = 'newsroom'\nworld.duration = '3m'\nannotations.tip.response.do = 'go blue-flag'\n\
        agents.spy = { role = 'script', file = 'spy.rhai', side = 'red' }";
    let metrics = desk.write("my.toml", society).json("run -q my.toml")["metrics"].take();
    assert!(metrics["coverage.flag-take.reports"].is_number());
    assert_eq!(metrics.as_object().unwrap().keys().filter(|name| name.starts_with("x.")).count(), 1);
}

#[test]
fn check_warns_of_steps_that_leave_a_deed_out_and_an_advisor_can_lead_the_way() {
    let (desk, shed) = (Desk::new(), &blocks("characters", "toml")[1]);
    let partial = shed.replace("{ do = \"lift latch\", done = { latch = \"lifted\" } }, ", "");
    assert!(
        desk.write("shed.toml", &partial)
            .attempt("check shed.toml")
            .stderr
            .contains("problem.1: a character on its own")
    );
    let advice = r#"fn advise(percept, luck) { #{ moves: [#{ "do": if luck < 0.5 { "lift latch" } else { "take spade" } }] } }"#;
    let advised =
        format!("{}[annotations.all]\ngame.script = '{advice}'", shed.split("[annotations").next().unwrap());
    assert_eq!(metrics(desk.write("shed.toml", advised), "shed.toml")("events.solved"), 1.0);
    for adventure in ["tomb", "ferry"] {
        assert_eq!(desk.attempt(&format!("check {adventure}")).stderr, "");
    }
}

#[test]
fn a_sidekick_hints_step_by_step_and_then_takes_over() {
    let told = play("tomb --set agents.pip.personality=robotic", "wait\n".repeat(80));
    let order =
        ["Relevant: the lantern", "action: light the lantern", "Taking over", "Pip lights", "Solved!"];
    assert!(order.map(|part| told.find(part).expect(&told)).is_sorted(), "{told}");
    let patient = play("tomb --set agents.pip.patience=10m", "wait\n".repeat(80));
    assert!(!patient.contains("Pip lights"));
    let told = play("ferry --set agents.moll.personality=robotic", "e\nhint\nhint\nhint\n");
    assert!(told.contains("Relevant: the apron") && !told.contains("go to the lighthouse"), "{told}");
}

#[test]
fn whatever_is_typed_gets_a_helpful_reply() {
    let typed =
        [b"lihgt lantern\ntake sword\ntake\nnorth\n\n\xff\x1b[2J\nhelp\n".as_slice(), &[b'x'; 100_000]]
            .concat();
    let told = play("tomb", typed);
    for reply in [
        "Did you mean `light`?",
        "There is no `sword` here. You can see the",
        "What do you want to take?",
        "You can go down.",
        "Type a command",
        "you can also",
    ] {
        assert!(told.contains(reply), "`{reply}` is not in: {told}");
    }
    assert!(!told.contains('\x1b') && told.len() < 10_000);
    Desk::new().refuses("play newsroom", &["not an adventure", "play tomb"]);
}

#[test]
fn check_refuses_what_refers_to_nothing_and_what_cannot_be_solved() {
    let (desk, shed) = (Desk::new(), &blocks("characters", "toml")[1]);
    let refuses = |old: &str, new: &str, parts: &[&str]| {
        assert!(shed.contains(old));
        desk.write("shed.toml", shed.replace(old, new))
            .refuses("check shed.toml", &[parts, &["shed.toml:"]].concat());
    };
    refuses("[annotations.way-in]", "[annotations.way-in]\non = 'shde'", &["did you mean `shed`"]);
    refuses("{ do = \"take spade\"", "{ do = \"take fork\"", &["`fork`"]);
    refuses("{ do = \"take spade\"", "{ do = \"examine spade\"", &["never makes this step done"]);
    refuses(
        "set = { latch = \"lifted\" }",
        "when = { spade = 'held' }\nset = { latch = 'lifted' }",
        &["reaches the goal"],
    );
    refuses("north = \"shed\"", "north = \"barn\"", &["`barn`"]);
    desk.refuses("check troupe --set annotations.coach.when.red-flag=hoem", &["did you mean `home`"]);
    desk.write("my.map", "@ view = { on = 'tower', emotion = { wonder = 1 } }\nR...B")
        .refuses("check newsroom --set world.map=my.map", &["my.map:1", "`tower`"]);
}

#[test]
fn a_copy_of_a_map_keeps_its_annotations() {
    let desk = Desk::new();
    desk.run("map bastion --out copy.map");
    assert_eq!(desk.read("copy.map").lines().filter(|line| line.starts_with("@ ")).count(), 4);
    desk.run("check troupe --set world.map=copy.map");
}

#[test]
fn changing_an_annotation_during_a_run_changes_where_a_character_goes() {
    let desk = Desk::new();
    let society = "world = { game = 'ctf', map = 'hall.map', duration = '40s' }\n\
        agents.pawn = { role = 'character', side = 'red' }\n\
        annotations.post.role = { name = 'sentry', duties = [{ do = 'go west' }] }";
    desk.write(
        "hall.map",
        "W = west\nE = east\nW.........R..........E\n#########.############\n#########B############",
    );
    desk.write("my.toml", society).write(
        "orders.rhai",
        r#"fn tick(field) { if field.tick == 200 {
            field.annotate("post", #{ role: #{ name: "sentry", duties: [#{ "do": "go east" }] } });
        } }"#,
    );
    let places = |folder: &str, keys: &str| {
        desk.run(&format!("run -q my.toml --out {folder} {keys}"));
        let rows = desk.rows(&format!("{folder}/behaviour.csv"));
        [19, 39].map(|second| rows[second]["x"].parse::<f32>().unwrap() > 15.0)
    };
    assert_eq!(places("same", ""), [false, false]);
    assert_eq!(places("changed", "--set world.mutators.orders.file=orders.rhai"), [false, true]);
}

#[test]
fn a_character_beats_a_random_walker_at_the_scripted_king_of_the_hill() {
    let desk = Desk::new();
    desk.write(
        "walker.rhai",
        "fn step(cx) {
            if this.goal == () || cx.arrived { this.goal = cx.anywhere(); }
            cx.go_to(this.goal);
        }",
    );
    let society = "world = { game = 'king-of-the-hill', duration = '5m' }\nannotations.coach.game.advisor = 'coach'\n\
        agents.own = { role = 'character', side = 'red' }\n\
        agents.walker = { role = 'script', file = 'walker.rhai', side = 'blue' }";
    desk.write("my.toml", society);
    for seed in 1..=3 {
        let (coached, alone) = (
            metrics(&desk, &format!("my.toml --seed {seed}")),
            metrics(&desk, &format!("my.toml --seed {seed} --set annotations=false")),
        );
        assert!(coached("score.red") > 30.0 + coached("score.blue").max(alone("score.red")));
    }
}

#[test]
fn a_character_scores_in_every_game() {
    let desk = Desk::new();
    for game in ["ctf", "domination", "bomb", "deathmatch"] {
        let keys = "--set agents.red.count=0 --set agents.blue.count=1 --set agents.blue.skill=novice";
        let run = metrics(&desk, &format!("troupe --set world.game={game} --set world.duration=6m {keys}"));
        // Characters do not dodge, so in a plain fight even a novice holds its own.
        let to_beat = if game == "deathmatch" { 0.0 } else { run("score.blue") };
        assert!(run("score.red") > to_beat && run("chose.play") > 50.0, "{game}");
    }
}

#[test]
fn a_character_advertises_a_role_that_it_learned_from_a_place_and_is_recruited() {
    let desk = Desk::new();
    let invited = |folder: &str, keys: &str| {
        desk.run(&format!("run -q troupe --out {folder} --set world.duration=10m {keys}"));
        let teams = desk.lines(&format!("{folder}/teams.jsonl"));
        let invitations = teams.iter().flat_map(|team| team["invitations"].as_array().into_iter().flatten());
        invitations.map(Value::to_string).filter(|one| one.contains("players-")).collect::<Vec<_>>()
    };
    let learned = invited("posts", "");
    assert!(
        learned.iter().any(|one| one.contains("accepted")) && learned.iter().all(|one| one.contains("guard"))
    );
    assert_eq!(invited("none", "--set annotations.red-post=false"), [""; 0]);
}

#[test]
fn a_script_reads_annotations_and_a_script_gives_them() {
    let desk = Desk::new();
    desk.write("advice.rhai", &blocks("characters", "rhai")[0]).write(
        "reader.rhai",
        r#"fn step(cx) {
            if cx.tick == 5 { cx.ask_world(); }
            for one in cx.percept.annotations { cx.count("read." + one.kind, 1.0); }
        }"#,
    );
    let society = "world.duration = '2s'\nagents.reader = { role = 'script', file = 'reader.rhai', side = 'red' }\n\
        annotations = { red-post = false, all = { emotion.joy = 0.5, game.file = 'advice.rhai' } }";
    let run = metrics(desk.write("my.toml", society), "my.toml");
    assert_eq!([run("read.game"), run("read.emotion")], [1.0, 14.0]);
}

#[test]
fn the_summary_of_a_run_with_no_press_counts_each_key_event_instead() {
    let summary = Desk::new().run("run -q tomb");
    assert!(summary.contains("1 solved") && !summary.contains("coverage"), "{summary}");
}
