//! Runs that wait for their bots, and the wire log.

use super::client::{HALL, Server, play};

#[test]
fn a_run_in_lock_step_repeats_whoever_joins_or_answers_first_and_on_any_threads() {
    let outcome = |is_reversed: bool, threads: usize, goal: &str| {
        let keys = "--set agents.blue.count=1 --set agents.reporters.count=1 --set world.bodies.aim_noise=1 --set world.bodies.damage=0.05";
        let mut server = Server::start(
            HALL,
            &format!(
                "--lock-step --deadline 10m --wait-for 2 --threads {threads} --set world.duration=20s {keys}"
            ),
        );
        let mut names = [("a", "RUNTO {Location 1200 0 90}\r\nSHOOT"), ("b", goal)];
        names.rotate_left(is_reversed.into());
        let [mut first, mut second] =
            names.map(|(name, command)| server.join(&format!("{{Name {name}}} {{Team 0}}\r\n{command}")));
        first.look();
        second.look();
        play([&mut first, &mut second], 199);
        assert_eq!(first.heard("FIN").len(), 1);
        let summary = server.summary();
        assert_eq!(summary["repeats_from"], "clients");
        (summary["digest"].clone(), if is_reversed { second.batch } else { first.batch })
    };
    assert_eq!(outcome(false, 1, "INCH"), outcome(true, 3, "INCH"));
    assert_ne!(outcome(false, 1, "INCH").0, outcome(false, 1, "STOP").0);
}

#[test]
fn the_world_waits_for_the_last_bot_and_a_done_for_an_earlier_batch_does_not_count() {
    let (_server, [mut quick, mut slow]) = Server::with_bots(HALL, "", [0, 1]);
    play([&mut quick, &mut slow], 1);
    quick.send("DONE");
    slow.send("DONE {Time 0.100000}");
    for _ in 0..3 {
        slow.send("GETPATH {Id 1} {Location 0 0 90}");
        assert_eq!(slow.read().kind, "PTH");
    }
    slow.order("INCH", 1);
    quick.look();
    assert_eq!([&quick, &slow].map(|bot| &bot.one("END")["Time"]), ["0.300000"; 2]);
}

#[test]
fn a_crowd_that_comes_into_sight_at_once_costs_no_batch() {
    let keys =
        "--set agents.red.count=400 --set world.bodies.field_of_view=360 --set world.bodies.solid=false";
    let (_server, [bot]) = Server::with_bots(HALL, keys, [0]);
    assert!(bot.heard("SEE").len() == 400 && &bot.one("END")["Time"] == "0.100000");
}

#[test]
fn a_bot_that_keeps_missing_the_deadline_is_told_why_it_must_go_and_the_run_is_marked() {
    let mut server = Server::start(HALL, "--lock-step --deadline 20ms --set world.duration=5s");
    let mut bot = server.join("{Name sleepy}");
    bot.read_to("FIN");
    assert!(&bot.one("END")["Time"] == "0.300000" && bot.heard("VMS")[0].contains("no DONE within 20ms"));
    let summary = server.summary();
    assert!(summary["repeats_from"].is_null() && summary["ticks"] == 50);
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_the_wait_and_leaves_whole_records() {
    let (mut server, [mut bot]) = Server::with_bots(HALL, "", [0]);
    server.desk.shell(&format!("kill -INT {}", server.child.id()));
    bot.read_to("FIN");
    server.child.wait().unwrap();
    assert!(server.desk.read("run/run.json").contains("\"cut_short\": true"));
}

#[test]
fn the_wire_log_has_both_ways_and_says_why_a_command_did_nothing() {
    let (mut server, [mut bot]) = Server::with_bots(HALL, "--wire-log --set world.duration=300ms", [0]);
    bot.order("RUNTO {Target nowhere}\r\nFLY\u{1b}", 2);
    server.summary();
    let log = server.desk.read("run/wire/a.log");
    let parts = [
        "< NFO {",
        "> INIT {Name a}",
        "< SLF {",
        "> RUNTO {Target nowhere}\n",
        "! RUNTO came to nothing: it has no Target",
        "! that is no command",
        "< FIN",
    ];
    assert!(parts.iter().all(|part| log.contains(part)) && !log.contains('\u{1b}'), "{log}");
    let (mut server, [mut bot]) = Server::with_bots(HALL, "--set world.duration=200ms", [0]);
    bot.order("", 1);
    assert!(server.summary()["ticks"] == 2 && !server.desk.path("run/wire").exists());
}
