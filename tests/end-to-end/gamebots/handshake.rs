//! The order of events in real time, the ports, and the viewer.

use std::io::Read;
use std::net::TcpListener;
use std::time::Instant;

use super::client::{HALL, PARTED, Server, play};
use crate::desk::Desk;

#[test]
fn the_server_speaks_first_holds_the_first_batch_back_and_ends_with_fin() {
    let mut server = Server::start(HALL, "--wait-for 1 --set world.duration=1s");
    let mut bot = server.connect("bots");
    let greeting =
        "NFO {Gametype BotCTF} {Level test} {TimeLimit 1} {GoalTeamScore 0} {MaxTeams 2} {MaxTeamSize 512}";
    assert_eq!(bot.heard("NFO"), [greeting]);
    assert_eq!(bot.ask("PING", "PONG").line, "PONG ");
    let asked_at = Instant::now();
    bot.send("INIT {Name Early} {Team 0}\r\nRUNTO {Location -900 0 90}\r\nINIT {Name Again} {Team 1}");
    bot.look();
    assert!(asked_at.elapsed().as_millis() >= 300, "JavaBot is not ready before then");
    let kinds: Vec<&str> = bot.batch.iter().map(|message| message.kind.as_str()).collect();
    assert!(kinds.starts_with(&["BEG", "SLF", "GAM"]) && kinds.ends_with(&["END"]));
    let times: Vec<String> = (2..10).map(|_| bot.read_to("END")["Time"].to_owned()).collect();
    assert_eq!(times, (2..10).map(|tick| format!("0.{tick}00000")).collect::<Vec<_>>());
    assert_eq!((&bot.me()["Name"], &bot.me()["Team"], bot.place()), ("Early", "0", [-900.0, 0.0, 90.0]));
    assert_eq!(bot.read_to("FIN").line, "FIN ");
    assert_eq!(bot.socket.read(&mut [0]).unwrap(), 0);
    assert!(server.summary()["repeats_from"].is_null());
}

#[test]
fn the_greeting_has_the_attributes_of_its_game() {
    let greeting =
        |game| Server::start(HALL, &format!("--set world.game={game}")).connect("bots").news.remove(0);
    let (duel, points) = (greeting("deathmatch --set world.rules.free_for_all=true"), greeting("domination"));
    assert!(
        &duel["Gametype"] == "BotDeathMatchPlus"
            && duel.get("FragLimit").is_some()
            && duel.get("MaxTeams").is_none()
    );
    assert!(
        &points["Gametype"] == "BotDomination"
            && &points["TimeLimit"] == "600"
            && points.get("FragLimit").is_none()
    );
}

#[test]
fn a_bot_without_a_team_joins_the_smaller_and_any_name_is_made_one_free_word() {
    let server = Server::start(HALL, "--speed 3");
    let inits = [
        "{name Bot1}",
        " {Team -1}  {Name Bot1}",
        "{Name ENDER the {DOM} {Team 255}",
        "{Team 3}",
        "{Name editor}{Team 2}",
    ];
    let bots = inits.map(|init| {
        let mut bot = server.join(init);
        bot.look();
        bot
    });
    let joined = bots.each_ref().map(|bot| format!("{} {}", &bot.me()["Name"], &bot.me()["Team"]));
    assert_eq!(joined, ["Bot1 0", "Bot1_2 1", "EndER_the_Dom 0", "bot 1", "editor_2 2"]);
    let [mut first, second, ..] = bots;
    drop(second);
    while first.read_to("VMS").line != "VMS {String Bot1_2 left the game.}" {}
    assert!(first.heard("VMS").contains(&"VMS {String Bot1_2 entered the game.}"));
}

#[test]
fn any_line_end_any_case_and_empty_lines_will_do_and_a_bad_command_gets_no_reply() {
    let (_server, [mut bot]) = Server::with_bots(HALL, "", [0]);
    bot.news.clear();
    bot.send_raw(
        b"\r\nFLY {To moon}\r\n\r\nRunTo  {location -900 0 90}\rgetpath {id 1} {x -800}\n\xff\xfe{\r\nCheck",
    );
    bot.send_raw(b"Reach {Id 2} {Target nothing}\r\ncheckreach {ID 3} {Location 0,0,90}\r");
    bot.read_to("RCH");
    assert_eq!(bot.news.iter().map(|message| &message["ID"]).collect::<Vec<_>>(), ["1", "3"]);
    play([&mut bot], 3);
    assert_eq!(bot.place()[0], -900.0);
}

#[test]
fn a_viewer_is_sent_everything_unasked_with_an_id_on_each_line_of_a_batch() {
    let (server, [mut red, mut blue]) = Server::with_bots(PARTED, "--set world.duration=1s", [0, 1]);
    let (mut silent, mut polite) = (server.connect("viz"), server.connect("viz"));
    polite.send("INIT {Name viewer}");
    while silent.batch.is_empty() {
        play([&mut red, &mut blue], 1);
        silent.look();
    }
    assert!(silent.all("NAV").len() > 4, "the first batch has the nodes");
    play([&mut red, &mut blue], 7);
    while red.heard("FIN").is_empty() {
        play([&mut red, &mut blue], 1);
    }
    for viewer in [&mut silent, &mut polite] {
        viewer.read_to("FIN");
        assert!(viewer.batch[1..viewer.batch.len() - 1].iter().all(|message| message.get("Id").is_some()));
        let seen: Vec<_> =
            viewer.all("PLR").iter().map(|player| (&player["Id"], player.triple("Location"))).collect();
        assert_eq!(seen, [&red, &blue].map(|bot| (&bot.me()["Id"], bot.place())));
        assert_eq!(viewer.all("FLG").len(), 2);
        let scores = "GAM {PlayerScores {test.RemoteBot0 0} {test.RemoteBot1 0}} {TeamScores {0 0} {1 0}}";
        assert_eq!(viewer.heard("GAM").last(), Some(&scores));
    }
}

#[test]
fn the_ports_are_on_the_loopback_unless_the_user_opens_them_and_is_warned() {
    let closed = Server::start(HALL, "--host 0.0.0.0");
    assert!(
        ["bots", "viz"].iter().all(|port| closed.hello[port].as_str().unwrap().starts_with("127.0.0.1:"))
    );
    assert!(!closed.desk.read("errors").contains("authentication"));
    let open = Server::start(HALL, "--bot-host 0.0.0.0");
    assert!(
        open.hello["viz"].as_str().unwrap().starts_with("0.0.0.0:")
            && open.desk.read("errors").contains("no authentication")
    );
}

#[test]
fn a_port_in_use_and_flags_that_make_no_sense_are_refused() {
    let (desk, taken) = (Desk::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port();
    desk.refuses(&format!("serve --port 0 --viz-port 0 --bot-port {port}"), &["is in use", "--bot-port 0"]);
    desk.refuses(&format!("serve --port 0 --bot-port 0 --viz-port {port}"), &["is in use", "--viz-port 0"]);
    desk.refuses("serve --deadline 1s", &["--lock-step"]);
    desk.refuses("serve --lock-step --deadline 0s", &["from 1ms"]);
    desk.refuses("serve --wait-for 513", &["0..=512"]);
}
