//! Bots among the built-in agents: chat, orders and reports.

use super::client::{EAST, HALL, Server, distance, play};

#[test]
fn chat_goes_to_a_side_or_as_far_as_earshot_and_cannot_forge_a_message() {
    let (_server, [mut red, mut mate, mut blue]) =
        Server::with_bots(HALL, "--set world.bodies.earshot=5", [0, 0, 1]);
    red.send("MESSAGE {Text go left} {Global False}\r\nMESSAGE {Global True} {Text a{b\tc\u{2028}é} FIN }\r\nMESSAGE {Text }");
    red.send_raw(b"MESSAGE {Text x\nEND {Time 0}\r\nMESSAGE {Text \x0b\x85\xe9\0y} {Global True}\r\n");
    play([&mut red, &mut mate, &mut blue], 5);
    assert_eq!(mate.heard("VMT"), ["VMT {String a: go left}"]);
    assert_eq!(mate.heard("VMS"), ["VMS {String a: a(b c??}", "VMS {String a: ? y}"]);
    assert!(
        red.heard("VMS") == mate.heard("VMS") && blue.heard("VMS").is_empty() && blue.heard("VMT").is_empty()
    );
}

#[test]
fn participants_obey_and_answer_a_bots_order_and_another_bot_gets_it_as_a_canned_one() {
    let (_server, [mut boss, mut mate]) =
        Server::with_bots(HALL, "--set agents.red.count=1 --set world.bodies.field_of_view=360", [0, 0]);
    boss.send("MESSAGE {Text Hold your position} {Global False}\r\nRUNTO {Location -1200 -100 90}");
    mate.send("RUNTO {Location -1200 100 90}");
    play([&mut boss, &mut mate], 100);
    assert_eq!(mate.heard("VMG"), [format!("VMG {{Sender {}}} {{Type ORDER}} {{Id 1}}", &boss.me()["Id"])]);
    assert!(boss.heard("VMT").contains(&"VMT {String red-1: Holding here.}"));
    let held = boss.all("PLR").into_iter().find(|player| &player["Name"] == "red-1").unwrap();
    assert!(distance(held.triple("Location"), boss.place()) < 450.0);
}

fn filed(init: &str, commands: &str) -> (Server, Vec<String>) {
    let mut server = Server::start(
        HALL,
        "--lock-step --deadline 10m --wait-for 2 --set agents.editor.strategy=static --set world.duration=20s --set world.bodies.recognition=20",
    );
    let (mut thief, mut scribe) =
        (server.join("{Name thief} {Team 0}"), server.join(&format!("{{Name scribe}} {{Team 2}} {init}")));
    thief.look();
    scribe.look();
    scribe.send("RUNTO {Location 600 100 90}");
    play([&mut thief, &mut scribe], 50);
    scribe.send(EAST);
    thief.send("REPORT {Kind flag-take} {Subject 0}\r\nRUNTO {Location 1200 -60 90}");
    play([&mut thief, &mut scribe], 70);
    scribe.send(commands);
    play([&mut thief, &mut scribe], 79);
    server.summary();
    (server, scribe.heard("ASG").into_iter().map(str::to_owned).collect())
}

#[test]
fn what_a_green_bot_sees_is_reported_and_published_and_it_is_deployed_only_if_it_asks() {
    for (init, is_deployed) in [("", false), ("{Assignments True}", true)] {
        let (server, assignments) = filed(init, "");
        let stories = server.desk.lines("run/stories.jsonl");
        assert!(
            stories[0]["kind"] == "flag-take"
                && stories[0]["player"] == "thief"
                && stories[0]["reporters"][0] == "scribe"
        );
        assert_eq!(
            assignments.iter().any(|line| line.starts_with("ASG {Type Watch} {Id test.FlagBase")),
            is_deployed
        );
    }
}

#[test]
fn a_green_bot_can_file_reports_of_its_own_within_a_limit() {
    let junk = "REPORT {Kind gossip} {Subject 1}\r\nREPORT {Kind flag-take} {Subject x}\r\nREPORT {Kind flag-take} {Subject 1} {Player x}\r\n";
    let (server, _) = filed(
        "{AutoReport False}",
        &format!("{junk}REPORT {{Kind flag-take}} {{Subject test.CTFFlag1}} {{Player thief}}"),
    );
    let reports = server.desk.lines("run/reports.jsonl");
    assert!(reports.len() == 1 && reports[0]["subject"] == "blue" && reports[0]["source"] == "scribe");
    assert_eq!(server.desk.lines("run/stories.jsonl")[0]["player"], "thief");
    let (server, _) = filed("{AutoReport False}", &"REPORT {Kind flag-drop} {Subject red}\r\n".repeat(100));
    assert_eq!(server.desk.lines("run/reports.jsonl").len(), 20);
}

#[test]
fn in_an_army_a_bot_still_calls_a_few_of_its_own_side() {
    let keys = "--trace --set world.duration=1s --set agents.red.count=18 --set agents.blue.count=18";
    let (mut server, [mut bot]) = Server::with_bots(HALL, keys, [0]);
    bot.order("", 3);
    drop(bot);
    server.summary();
    let messages = server.desk.lines("run/messages.jsonl");
    let called: Vec<_> =
        messages.iter().filter(|line| line["sender"] == "a" && line["kind"] == "callout").collect();
    assert!(
        called.len() == 6 && called.iter().all(|line| line["receiver"].as_str().unwrap().starts_with("red")),
        "{called:?}"
    );
}
