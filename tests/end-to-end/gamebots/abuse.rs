//! Clients that misbehave. Their cost in time and memory is measured by `platform/benches/bots.py`.

use std::io::{BufRead, BufReader, Read, Write};

use greenroom::world::Rng;

use super::client::{Bot, HALL, Server, play};

/// Reads so many batches, and checks that none is missing.
fn keeps_up(bot: &mut Bot, batches: usize) {
    let mut tick = || (bot.read_to("END")["Time"].parse::<f64>().unwrap() * 10.0).round() as u64;
    let ticks: Vec<u64> = (0..batches).map(|_| tick()).collect();
    assert!(ticks.windows(2).all(|pair| pair[1] == pair[0] + 1), "{ticks:?}");
}

fn allow_many_sockets() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let maximum = getrlimit(Resource::Nofile).maximum;
        setrlimit(Resource::Nofile, Rlimit { current: Some(maximum.unwrap_or(4096).min(4096)), maximum })
            .unwrap();
    }
}

#[test]
fn garbage_and_overlong_lines_are_dropped_and_the_bot_plays_on() {
    let (_server, [mut bot]) = Server::with_bots(HALL, "--set world.bodies.damage=0", [0]);
    let mut rng = Rng::stream(1, "garbage", "");
    let kinds =
        "RUNTO STRAFE TURNTO ROTATE SHOOT CHANGEWEAPON CHECKREACH GETPATH MESSAGE REPORT INIT INCH USE JUMP";
    let names = "Id Location Target Rotation Amount Axis X Y Z Yaw Pitch Text Kind Subject Player";
    let values = "1e8,-1e8,1e8 NaN 1e-40 0,0,0 -1000,0,160 1e99 test.PathNode99999999999999999999 test.CTFFlag1 é { Vertical kill a";
    for _ in 0..300 {
        let mut pick = |words: &'static str| *rng.pick(&words.split(' ').collect::<Vec<_>>()).unwrap();
        for _ in 0..10 {
            bot.send(&format!(
                "{} {{{} {}}} {{{} {}}}",
                pick(kinds),
                pick(names),
                pick(values),
                pick(names),
                pick(values)
            ));
        }
        bot.send_raw(&(0..200).map(|_| rng.bits() as u8).collect::<Vec<_>>());
        bot.order("", 1);
    }
    bot.order("STOP\r\nSTOPSHOOT", 20);
    let before = bot.place();
    bot.order(&format!("JUMP {}", "x".repeat(100_000)), 2);
    assert!(
        bot.place() == before && bot.heard("AIN").iter().filter(|line| line.contains("Pistol")).count() == 1
    );
    bot.order("JUMP", 2);
    assert_ne!(bot.place(), before);
}

#[test]
fn a_flood_or_an_endless_line_is_cut_off_and_costs_another_bot_no_batch() {
    let server = Server::start(HALL, "");
    let mut bystander = server.join("{Name bystander}");
    bystander.look();
    for flood in
        ["x", "PING\r\n", "GETPATH {Id 1} {Location 1200 0 90}\r\n", "MESSAGE {Text spam} {Global True}\r\n"]
    {
        let (mut pest, chunk) = (server.join("{Name pest}"), flood.repeat(65536 / flood.len()));
        pest.look();
        std::thread::scope(|scope| {
            let sender = scope
                .spawn(|| (0..10_000).any(|_| pest.socket.get_mut().write_all(chunk.as_bytes()).is_err()));
            while !sender.is_finished() {
                keeps_up(&mut bystander, 3);
            }
            assert!(sender.join().unwrap(), "{flood}");
        });
    }
    assert_eq!(server.desk.read("errors").matches("more than a megabyte").count(), 4);
}

#[test]
fn a_client_that_does_not_read_holds_nobody_up_and_misses_batches() {
    let server =
        Server::start(HALL, "--lock-step --deadline 10m --wait-for 2 --set world.bodies.field_of_view=360");
    let (mut deaf, mut other) = (server.join("{Name deaf} {Team 0}"), server.join("{Name other} {Team 1}"));
    socket2::SockRef::from(deaf.socket.get_ref()).set_recv_buffer_size(64 << 10).unwrap();
    other.look();
    for _ in 0..1000 {
        deaf.send("DONE");
        other.order("", 1);
    }
    deaf.socket.get_ref().shutdown(std::net::Shutdown::Write).unwrap();
    let batches = deaf.socket.lines().map_while(Result::ok).filter(|line| line.starts_with("END")).count();
    assert!((1..700).contains(&batches), "{batches}");
}

#[test]
fn clients_that_never_send_init_get_no_body_and_cannot_keep_a_bot_out() {
    allow_many_sockets();
    let server = Server::start(HALL, "");
    let mut oldest = server.connect("bots");
    let _idlers: Vec<_> = (0..768).map(|_| server.socket("bots")).collect();
    assert!(oldest.read_to("VMS")["String"].contains("too many connections"));
    server.join("{Name keen}").look();
    let mut viewer = server.connect("viz");
    while viewer.all("PLR").is_empty() {
        viewer.look();
    }
    assert_eq!(viewer.all("PLR").len(), 1);
}

#[test]
fn a_bot_that_vanishes_with_the_flag_drops_it() {
    let (_server, [mut thief, mut guard]) = Server::with_bots(HALL, "", [0, 1]);
    thief.send("RUNTO {Location 1200 -70 90}");
    guard.send("RUNTO {Location 600 100 90}");
    play([&mut thief, &mut guard], 60);
    assert_eq!(&guard.one("FLG")["State"], "Held");
    socket2::SockRef::from(thief.socket.get_ref()).set_linger(Some(Default::default())).unwrap();
    drop(thief);
    play([&mut guard], 3);
    assert!(&guard.one("FLG")["State"] == "Dropped" && guard.all("PLR").is_empty());
    assert_eq!(guard.heard("VMS"), ["VMS {String a left the game.}"]);
}

#[test]
fn a_web_page_cannot_join_by_having_a_browser_post_to_the_port() {
    let server = Server::start(HALL, "");
    let (mut browser, mut answer) = (server.socket("bots"), String::new());
    browser.write_all(b"POST / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\nINIT {Name page}\r\n").unwrap();
    BufReader::new(browser).read_to_string(&mut answer).unwrap();
    assert!(answer.contains("not a web server") && !answer.contains("BEG"));
}

#[test]
fn one_bot_or_viewer_too_many_is_told_so_and_the_others_stay() {
    allow_many_sockets();
    let server = Server::start(HALL, "--wait-for 512 --lock-step --deadline 10m");
    let mut viewers: Vec<_> = (0..32).map(|_| server.connect("viz")).collect();
    let mut late = server.connect("viz");
    assert!(late.read_to("VMS")["String"].contains("too many connections"));
    late.read_to("FIN");

    let mut bots: Vec<_> = (0..512).map(|_| server.join("{Team 2}")).collect();
    bots.iter_mut().for_each(Bot::look);
    let mut late = server.join("{Name late}");
    // A bot is let in between ticks, and its INIT may not have been read by the first.
    std::thread::scope(|scope| {
        let refusal = scope.spawn(|| late.read_to("VMS"));
        while !refusal.is_finished() {
            bots.iter_mut().for_each(|bot| bot.send("DONE"));
            bots.iter_mut().for_each(Bot::look);
        }
        assert!(refusal.join().unwrap()["String"].contains("512 bots"));
    });
    late.read_to("FIN");
    assert!(bots.iter().all(|bot| bot.heard("FIN").is_empty()));
    viewers[0].read_to("END");
}

#[test]
fn chat_beyond_sixteen_waiting_lines_is_dropped() {
    let (_server, [mut talker, mut ally]) = Server::with_bots(HALL, "", [0, 0]);
    (0..40).for_each(|line| talker.send(&format!("MESSAGE {{Text line {line}}} {{Global False}}")));
    play([&mut talker, &mut ally], 45);
    let heard = ally.heard("VMT");
    assert!(heard.len() == 16 && heard[15].contains("line 15"), "{heard:?}");
}
