//! Whole matches: strategies, verification, privacy and layers of editors.

use serde_json::Value;

use crate::desk::Desk;
use crate::referee::{mean, play};

const PREDICTIVE: (&str, &str) = ("agents.editor.strategy", "predictive");
const SHORT: (&str, &str) = ("world.duration", "8m");

/// Plays five minutes of the newsroom with more keys, into the folder `run`. Gives what it printed, and its metrics.
fn run(desk: &Desk, keys: &str) -> (String, Value) {
    let _ = std::fs::remove_dir_all(desk.path("run"));
    let printed = desk
        .write("my.toml", format!("extends = 'newsroom'\nworld.duration = '5m'\n{keys}"))
        .run("run my.toml --out run");
    (printed, serde_json::from_str::<Value>(&desk.read("run/run.json")).unwrap()["metrics"].take())
}

fn number(metrics: &Value, name: &str) -> f64 {
    metrics[name].as_f64().unwrap_or_else(|| panic!("no metric {name}"))
}

#[test]
fn three_predictive_reporters_beat_four_dynamic_ones_and_four_miss_under_half_as_much() {
    let map = ("world.map", "generated");
    let [dynamic, four, three] =
        [&[map][..], &[map, PREDICTIVE], &[map, PREDICTIVE, ("agents.reporters.count", "3")]]
            .map(|keys| play(4, keys));
    let missed = |runs| 1.0 - mean(runs, "net.stories");
    assert!(missed(&four) <= missed(&dynamic) / 2.0 && missed(&three) < missed(&dynamic));
    assert!(
        [&dynamic, &four, &three]
            .iter()
            .all(|runs| mean(runs, "false.stories") <= 0.25 && mean(runs, "bodies.stuck") == 0.0)
    );
}

#[test]
fn predictive_covers_every_game_with_any_number_of_reporters() {
    for (game, count, least) in [
        ("domination", "4", 0.9),
        ("bomb", "3", 0.85),
        ("deathmatch", "4", 0.45),
        ("king-of-the-hill", "1", 0.6),
        ("ctf", "12", 0.9),
    ] {
        let runs = play(1, &[SHORT, PREDICTIVE, ("world.game", game), ("agents.reporters.count", count)]);
        assert!(
            mean(&runs, "net.stories") > least && mean(&runs, "agents.restarts") == 0.0,
            "{game}: {}",
            mean(&runs, "net.stories")
        );
    }
}

#[test]
fn predictive_works_round_reporters_that_disobey_or_cannot_be_heard() {
    let faulty = [
        ("agents.rebel", "{ role = 'reporter', obeys = false }"),
        ("agents.faint", "{ role = 'reporter', network.loss = 0.95 }"),
    ];
    let runs = play(3, &[&[PREDICTIVE, ("agents.reporters.count", "3")], &faulty[..]].concat());
    assert!(mean(&runs, "net.stories") > 0.96, "{}", mean(&runs, "net.stories"));
}

#[test]
fn logic_keeps_out_the_false_stories_that_noisy_senses_cause() {
    let noisy = |policy| {
        play(2, &[SHORT, ("world.bodies.recognition_noise", "0.3"), ("agents.editor.verification", policy)])
    };
    let (at_once, logic) = (noisy("at-once"), noisy("logic"));
    assert!(mean(&at_once, "false.stories") > 10.0 && mean(&logic, "false.stories") <= 1.0);
    assert!(
        mean(&logic, "misnamed.stories") < mean(&at_once, "misnamed.stories")
            && mean(&logic, "net.stories") > 0.8
    );
}

#[test]
fn a_reporter_that_makes_things_up_is_found_out() {
    let desk = Desk::new();
    desk.write("liar.rhai", "fn step(cx) { if cx.tick % 50 == 1 { cx.report(#{ kind: [\"flag-take\", \"flag-capture\", \"flag-drop\"][cx.tick / 50 % 3], subject: \"blue\", player: \"red-1\", basis: \"witnessed\" }); } }");
    let false_stories = |policy| {
        number(&run(&desk, &format!("agents.editor.verification = '{policy}'\n[agents.liar]\nrole = 'script'\nfile = 'liar.rhai'")).1, "false.stories")
    };
    assert!(false_stories("at-once") > 30.0 && false_stories("logic") <= 6.0);
}

#[test]
fn an_omniscient_reporter_misses_nothing_and_leaves_no_privacy() {
    for game in ["ctf", "deathmatch", "domination", "bomb", "king-of-the-hill"] {
        let metrics = run(
            &Desk::new(),
            &format!("world.game = '{game}'\nagents.reporters = {{ role = 'omniscient', count = 1 }}"),
        )
        .1;
        assert_eq!(
            ["net.reports", "net.stories", "exposure", "obstruction.seconds"]
                .map(|name| number(&metrics, name)),
            [1.0, 1.0, 1.0, 0.0],
            "{game}"
        );
    }
}

#[test]
fn players_can_shun_attack_or_court_reporters() {
    let press = |attitude| play(3, &[SHORT, ("agents.red.press", attitude), ("agents.blue.press", attitude)]);
    let [ignore, shun, attack, court] = ["ignore", "shun", "attack", "court"].map(press);
    assert!(
        mean(&shun, "actions.say.red-1") < mean(&ignore, "actions.say.red-1")
            && mean(&shun, "exposure") < mean(&court, "exposure")
    );
    assert!(
        mean(&attack, "deaths.green") > 10.0 + mean(&ignore, "deaths.green")
            && mean(&attack, "net.stories") < mean(&ignore, "net.stories")
    );
    assert!(mean(&court, "actions.say.red-1") > mean(&ignore, "actions.say.red-1"));
}

#[test]
fn careful_reporters_are_hit_and_bumped_into_less() {
    let careful = [
        ("agents.reporters.avoids_fire", "true"),
        ("agents.reporters.keeps_clear", "1.5"),
        ("agents.reporters.falls_back_at", "0.5"),
    ];
    let (plain, careful) = (play(6, &[PREDICTIVE]), play(6, &[&[PREDICTIVE], &careful[..]].concat()));
    for name in ["obstruction.hits", "obstruction.seconds"] {
        assert!(
            mean(&careful, name) < 0.85 * mean(&plain, name),
            "{name}: {} and {}",
            mean(&careful, name),
            mean(&plain, name)
        );
    }
    assert!(mean(&careful, "net.stories") > 0.9 && mean(&careful, "bodies.stuck") == 0.0);
}

#[test]
fn a_player_who_opts_out_is_named_in_no_story_and_by_no_presenter() {
    let desk = Desk::new();
    let press = "agents.editor.wants = ['key', 'kill', 'quote']\n[agents.recap]\nrole = 'presenter'\nformat = 'recap'";
    for game in ["", "world.game = 'deathmatch'\nworld.rules.free_for_all = true\n"] {
        let said = |opts_out: &str| {
            let (printed, metrics) = run(
                &desk,
                &format!("{game}agents.red.anonymous = {opts_out}\nagents.red.skill = 'expert'\n{press}"),
            );
            (
                printed.split("\nPlayed").next().unwrap().to_owned()
                    + desk.read("run/stories.jsonl").as_str(),
                number(&metrics, "named.red-1"),
            )
        };
        let ((open, named), (shy, unnamed)) = (said("false"), said("[true, true, false]"));
        assert!(open.contains("red-1") && open.contains("\"quote\"") && named > 0.0);
        assert!(
            !shy.contains("red-1") && !shy.contains("red-2") && shy.contains("red-3") && unnamed == 0.0,
            "{shy}"
        );
    }
}

#[test]
fn an_embargo_delays_every_story_and_loses_none_even_if_it_outlasts_the_match() {
    let desk = Desk::new();
    let whole_match = |embargo: &str| {
        run(
            &desk,
            &format!(
                "world.game = 'deathmatch'\nagents.editor.embargo = '{embargo}'\nagents.editor.wants = ['key', 'quote']\n[agents.log]\nrole = 'presenter'\nformat = 'ticker'"
            ),
        )
    };
    let plain = whole_match("0s").1;
    whole_match("45s");
    assert!(
        desk.lines("run/stories.jsonl")
            .iter()
            .all(|story| number(story, "time") >= 300_f64.min(number(story, "at") + 45.0 - 1e-6))
    );
    let (printed, held) = whole_match("1h");
    assert!(
        number(&plain, "stories") > 20.0
            && held["stories"] == plain["stories"]
            && held["net.stories"] == plain["net.stories"]
            && number(&held, "delay.stories") > 60.0
    );
    assert_eq!(printed.matches("05:00  [log] red ").count() as f64, number(&held, "stories"));
}

#[test]
fn a_chief_editor_does_better_than_its_desks_even_with_reporters_of_its_own_or_a_desk_under_embargo() {
    let desks = [
        ("agents.reporters", "{ count = 1, editor = 'north' }"),
        ("agents.others", "{ role = 'reporter', count = 2, editor = 'south' }"),
        ("agents.north", "{ role = 'editor', strategy = 'predictive' }"),
        ("agents.south", "{ role = 'editor', strategy = 'roam' }"),
        ("agents.editor.sources", "['north', 'south']"),
    ];
    for more in [
        SHORT,
        ("agents.own", "{ role = 'reporter', count = 2, editor = 'editor' }"),
        ("agents.south.embargo", "3m"),
    ] {
        let runs = play(2, &[&desks[..], &[SHORT, more]].concat());
        let [north, south, chief] =
            ["north", "south", "editor"].map(|group| mean(&runs, &format!("net.stories.{group}")));
        let wrong = mean(&runs, "false.stories.editor");
        assert!(chief > north.max(south) && wrong <= 0.5, "{more:?}: {north} {south} {chief} {wrong}");
    }
}

#[test]
fn false_notes_or_a_flood_of_reports_do_not_drown_honest_reporters_out() {
    let desk = Desk::new();
    let notes = "cx.send(cx.editor, \"notes\", #{ spells: [#{ object: \"blue-flag\", since: 0.0, through: cx.time, whereabouts: #{ state: \"home\", position: [95.5, 17.5, 1e9], carrier: () } }] });";
    let flood =
        "for n in 0..20 { cx.report(#{ kind: \"flag-take\", subject: \"blue\", place: [3.5, 17.5, 1e9] }); }";
    for lie in [notes, flood] {
        desk.write("liar.rhai", format!("fn step(cx) {{ {lie} }}"));
        let metrics = run(&desk, "agents.editor.strategy = 'predictive'\n[agents.liar]\nrole = 'script'\nfile = 'liar.rhai'\nbody = false").1;
        assert!(number(&metrics, "net.stories") > 0.7, "{lie}: {}", metrics["net.stories"]);
    }
}

#[test]
fn an_editor_that_leaves_keeps_its_embargo_and_one_that_stays_is_heard_over_a_slow_line() {
    let desk = Desk::new();
    assert_eq!(run(&desk, "agents.editor = { embargo = '1h', leave = '4m' }").1["stories"], 0);
    assert!(
        run(&desk, "agents.editor.embargo = '1h'\nagents.commentary.network.delay = '1s'")
            .0
            .contains("05:00  Earlier, at 00:")
    );
}

#[test]
fn a_users_wording_replaces_the_standard_one() {
    let desk = Desk::new();
    desk.run("new all.toml --from wording");
    desk.write("words.toml", "[lines]\nopening = 'Willkommen: {game}'\nfirst-score = ''\n[events.flag-take]\nnamed = '{player} hat sie!'");
    assert_eq!(run(&desk, "agents.commentary.wording = 'all.toml'").0, run(&desk, "").0);
    let printed = run(&desk, "agents.commentary.wording = 'words.toml'").0;
    assert!(
        printed.starts_with("00:00  Willkommen: Capture the Flag\n")
            && printed.contains(" hat sie!")
            && !printed.contains("open the scoring")
    );
}

#[test]
fn each_mistake_in_the_newsroom_is_named_with_a_remedy() {
    let desk = Desk::new();
    for (keys, parts) in [
        ("editor.verification = 'logik'", ["my.toml:3", "logic"]),
        ("editor.wants = ['quotes']", ["wants", "`quote`"]),
        ("editor.players_of_interest = ['red-9']", ["players_of_interest", "red-1"]),
        ("editor.sources = ['desk']", ["sources", "desk"]),
        (
            "editor.sources = ['other']\nother = { role = 'editor', sources = ['editor'] }",
            ["sources", "ring"],
        ),
        (
            "red.count = 0\nblue.count = 0\ngreen = { role = 'participant', side = 'red', anonymous = true }",
            ["name of a side", "count"],
        ),
        ("editor.anonymous = true", ["no body", "players"]),
        ("commentary.sides = ['green']", ["sides", "red"]),
        ("commentary.players = ['reporters']", ["players", "red-1"]),
        ("commentary.alert_every = '5s'", ["alert_every", "format = \"alerts\""]),
        ("commentary = { format = 'recap', when = 'live' }", ["when", "leave"]),
        ("commentary.least_importance = 7", ["least_importance", "1"]),
        ("reporters.falls_back_at = 50", ["falls_back_at", "1"]),
    ] {
        desk.write("my.toml", format!("extends = 'newsroom'\n[agents]\n{keys}"))
            .refuses("run my.toml", &parts);
    }
    for (text, parts) in [
        ("[lines]\nopenning = 'x'", ["words.toml:2", "`opening`"]),
        ("[lines]\n\nlevel = '{point}'", ["words.toml:3", "`points`"]),
        ("[lines]\nlevel = 3", ["words.toml:2", "a text"]),
        ("[events.flag-steal]\nnamed = 'x'", ["words.toml:1", "flag-take"]),
        ("[line]", ["words.toml:1", "--from wording"]),
    ] {
        desk.write("words.toml", text).refuses("run --set agents.commentary.wording=words.toml", &parts);
    }
}

/// A ball that is dropped and picked up within one tick, and a goal that is scored again and again.
const JUGGLING: &str = r#"
fn rulebook() {
    #{
        objects: [#{ kind: "ball", mark: "hill" }, #{ kind: "goal", mark: "site" }],
        watch: ["ball", "goal"],
        events: [
            #{ kind: "lift", change: ["any", "up"] },
            #{ kind: "fall", change: ["up", "down"] },
            #{ kind: "shot", change: ["any", "home"], scores: true },
        ],
    }
}
fn tick(field) {
    if field.tick % 5 != 0 { return; }
    for kind in ["lift", "fall"] { field.happened(#{ kind: kind, subject: "ball", place: [1, 1] }); }
    field.happened(#{ kind: "shot", subject: "goal", place: [1, 1] });
    field.score("red", 1);
}"#;

#[test]
fn logic_publishes_every_true_report_once_however_fast_the_play() {
    let desk = Desk::new();
    desk.write("cramped.map", "#####\n#.RB#\n#####")
        .write("yard.map", "S = site\nH = hill\n########\n#R..S.B#\n#..H...#\n########")
        .write("juggling.rhai", JUGGLING)
        .write("phoenix.rhai", "fn on_kill(field, event) { field.respawn(event.subject); }");
    let quick_rounds = "rules = { plant = '100ms', fuse = '200ms' }, key_events = ['kill']";
    for (world, least_events) in [
        ("map = 'cramped.map'", 300.0),
        (&format!("map = 'yard.map', game = 'bomb', {quick_rounds}"), 40.0),
        ("map = 'yard.map', game = 'deathmatch', mutators.phoenix.file = 'phoenix.rhai'", 40.0),
        ("map = 'yard.map', game = 'juggling.rhai'", 400.0),
    ] {
        let society = format!(
            "extends = 'newsroom'\nworld = {{ duration = '100s', {world} }}\n\
             agents.reporters = {{ role = 'omniscient', count = 2 }}"
        );
        let metrics = desk.write("my.toml", society).json("run -q --no-replay my.toml")["metrics"].take();
        let events = number(&metrics, "events.key");
        assert!(events >= least_events, "{world}: {events}");
        assert_eq!([number(&metrics, "stories"), number(&metrics, "net.stories")], [events, 1.0], "{world}");
    }
}

#[test]
fn an_omniscient_reporter_reports_more_events_of_one_tick_than_the_cap_on_claims() {
    let desk = Desk::new();
    desk.write(
        "hail.rhai",
        r#"fn rulebook() { #{ events: [#{ kind: "dent" }] } }
        fn start(field) { for n in 0..120 { field.happened(#{ kind: "dent", subject: `car-${n}`, place: [1, 1] }); } }"#,
    );
    let metrics = desk.json(
        "run -q --set world.game=hail.rhai --set world.duration=3s --set agents.reporters.role=omniscient",
    )["metrics"]
        .take();
    assert_eq!([number(&metrics, "events.key"), number(&metrics, "net.stories")], [120.0, 1.0]);
}

#[test]
fn an_editor_that_lacks_the_agents_for_its_keys_is_warned_of() {
    let desk = Desk::new();
    let warning = |keys: &str| desk.attempt(&format!("check newsroom --set agents.editor.{keys}")).stderr;
    assert!(warning("verification=confirmation --set agents.reporters.count=1").contains("publish nothing"));
    assert_eq!(warning("verification=confirmation --set agents.reporters.count=2"), "");
    assert!(warning("strategy=mediated --set agents.mediator.count=0").contains("green mediator"));
    assert!(warning("strategy=mediated --set agents.mediator.side=red").contains("green mediator"));
    assert_eq!(warning("strategy=mediated"), "");
}
