//! What a bot is told, and what it is not. The client checks the form of every line.

use super::client::{Bot, EAST, HALL, PARTED, Server, WEST, play};

#[test]
fn items_have_the_names_that_the_original_clients_look_for() {
    let (_server, [mut red, mut blue]) = Server::with_bots(HALL, "--set world.bodies.hearing=60", [0, 1]);
    assert_eq!(red.heard("AIN"), ["AIN {Id test.BubblePistol0} {Class Greenroom.BubblePistol}"]);
    red.send("RUNTO {Location -1100 0 90}");
    play([&mut red, &mut blue], 5);
    red.send(EAST);
    play([&mut red, &mut blue], 5);
    let lying = |bot: &Bot| {
        bot.all("INV").iter().map(|item| item["Class"].replace("Greenroom.", "")).collect::<Vec<_>>()
    };
    assert_eq!(lying(&red), ["Health", "BubbleRifle", "goowand"]);
    red.send("RUNTO {Location -600 100 90}");
    play([&mut red, &mut blue], 15);
    let gained: Vec<_> = red.news.iter().filter(|news| news.kind == "AIN").map(|item| &item["Id"]).collect();
    assert_eq!(gained[1..], ["test.Armour0", "test.BubbleRifle0", "test.GooWand0"]);
    assert!(
        !lying(&red).contains(&"goowand".into())
            && &red.me()["Armor"] == "50"
            && blue.heard("HRP").len() == 3
    );
    for (wish, weapon, ammo) in
        [("test.GooWand0", "GooWand", "5"), ("test.Nothing0", "GooWand", "5"), ("BeSt", "BubbleRifle", "20")]
    {
        red.send(&format!("CHANGEWEAPON {{Id {wish}}}"));
        play([&mut red, &mut blue], 1);
        assert_eq!(
            (&red.me()["Weapon"], &red.me()["CurrentAmmo"]),
            (format!("test.{weapon}0").as_str(), ammo)
        );
    }
    assert_eq!(red.heard("CWP")[1], "CWP {Id test.GooWand0} {Class Greenroom.goowand}");

    blue.send(WEST);
    play([&mut red, &mut blue], 5);
    red.send(&format!("CHANGEWEAPON {{Id launcher}}\r\nSHOOT {{Target {}}}\r\nSTOPSHOOT", &blue.me()["Id"]));
    play([&mut red, &mut blue], 10);
    let warning = blue.news.iter().rfind(|news| news.kind == "PRJ").unwrap();
    assert!((warning.triple("Direction")[1] - 31470.0).abs() < 50.0, "{warning:?}");
    assert_eq!(red.heard("HIT"), ["HIT {Id test.RemoteBot1} {Damage 80} {DamageType RocketDeath}"]);
}

#[test]
fn a_fight_is_told_to_each_as_it_senses_it_and_the_dead_come_back_unasked() {
    let (_server, [mut red, mut blue, mut green]) =
        Server::with_bots(HALL, "--set world.bodies.recognition=20", [0, 1, 2]);
    assert_eq!((&green.me()["Weapon"], &green.me()["CurrentAmmo"]), ("None", "0"));
    green.send("RUNTO {Location -300 -100 90}");
    red.send(EAST);
    blue.send(EAST);
    play([&mut red, &mut blue, &mut green], 30);
    green.send(EAST);
    assert!(
        red.heard("SEE")
            .iter()
            .any(|line| line.contains("{Id test.RemoteBot1}") && line.contains("{Team 1}"))
    );
    red.send("SHOOT {Target test.RemoteBot1}");
    play([&mut red, &mut blue, &mut green], 1);
    blue.send("SHOOT {Location -1000 0 9999}");
    blue.send(WEST);
    play([&mut red, &mut blue, &mut green], 10);
    assert_eq!(&blue.me()["Health"], "30");
    assert!(blue.all("PLR").iter().any(|player| &player["Name"] == "a" && &player["Firing"] == "1"));
    play([&mut red, &mut blue, &mut green], 10);
    let (unseen, seen) = (
        "DAM {Damage 35} {DamageType shot}",
        "DAM {Damage 35} {DamageType shot} {Instigator test.RemoteBot0}",
    );
    assert_eq!(blue.heard("DAM"), [unseen, seen, seen]);
    assert_eq!(blue.heard("DIE"), ["DIE {Killer test.RemoteBot0} {DamageType shot}"]);
    assert!(green.heard("HRN").iter().any(|line| line.starts_with("HRN {SourceClass shot}")));

    let died_at: f64 = red.one("BEG")["Time"].parse().unwrap();
    red.send("STOPSHOOT");
    play([&mut red, &mut green], 10);
    blue.look();
    assert!(
        (blue.one("BEG")["Time"].parse::<f64>().unwrap() - died_at - 1.0).abs() < 1e-6,
        "no batch while dead"
    );
    assert!(&blue.me()["Health"] == "100" && blue.heard("AIN").len() == 2);
    play([&mut red, &mut blue, &mut green], 1);
    assert!(red.all("PLR").iter().all(|player| &player["Firing"] == "0"), "its commands died with it");
    assert_eq!(red.heard("KIL"), ["KIL {Id test.RemoteBot1} {Killer test.RemoteBot0} {DamageType shot}"]);
    assert_eq!(green.heard("KIL"), ["KIL {Id test.RemoteBot1} {Killer None} {DamageType None}"]);
    assert_eq!(&red.one("GAM")["PlayerScores"], "{test.RemoteBot0 1}");
}

#[test]
fn a_flag_is_home_held_or_dropped_and_the_flag_attributes_count_by_their_presence() {
    let (_server, [mut red, mut blue]) = Server::with_bots(HALL, "--set world.bodies.damage=10", [0, 1]);
    blue.send(EAST);
    red.send("RUNTO {Location 500 -100 90}");
    play([&mut red, &mut blue], 40);
    assert_eq!(red.one("GAM").line, "GAM {PlayerScores {test.RemoteBot0 0}} {TeamScores {0 0} {1 0}}");
    let at_home = "FLG {Id test.CTFFlag1} {Location 1200.000000,0.000000,90.000000} {Reachable True} {Team 1} {State home}";
    assert_eq!(blue.one("FLG").line, at_home);
    red.send("RUNTO {Target test.CTFFlag1}");
    play([&mut red, &mut blue], 20);
    assert_eq!((&blue.one("FLG")["State"], &blue.one("FLG")["Holder"]), ("Held", &blue.one("PLR")["Id"]));
    let marks = |bot: &Bot| ["HaveFlag", "EnemyHasFlag"].map(|name| bot.one("GAM").get(name).is_some());
    assert_eq!([marks(&red), marks(&blue)], [[true, false], [false, true]]);
    blue.send("SHOOT {Target test.RemoteBot0}");
    play([&mut red, &mut blue], 1);
    assert!(
        &blue.one("FLG")["State"] == "Dropped"
            && blue.one("FLG").get("Holder").is_none()
            && marks(&blue) == [false; 2]
    );
}

#[test]
fn a_control_points_owner_is_listed_as_it_was_last_seen() {
    let (_server, [mut red, mut blue]) = Server::with_bots(HALL, "--set world.game=domination", [0, 1]);
    let list = |bot: &Bot| bot.one("GAM")["DomPoints"].to_owned();
    red.send(WEST);
    play([&mut red, &mut blue], 60);
    assert_eq!(list(&blue), "{test.ControlPoint0 255} {test.ControlPoint1 1}");
    assert_eq!(
        (&blue.all("DOM").last().unwrap()["Controller"], &red.one("GAM")["TeamScores"]),
        ("1", "{0 0} {1 1}")
    );
    assert_eq!(list(&red), "{test.ControlPoint0 255} {test.ControlPoint1 255}");
    red.send(EAST);
    play([&mut red, &mut blue], 5);
    assert_eq!(list(&red), list(&blue));
}

#[test]
fn walls_ledges_and_bodies_are_felt() {
    let (_server, [mut red, mut blue]) = Server::with_bots("R..r...b.B\n..........", "", [0, 1]);
    for (command, kind, part) in [
        ("RUNTO {Location 250 -50 90}", "BMP", "{Id test.RemoteBot1}"),
        ("RUNTO {Location 100 -9999 90}", "WAL", "{Normal 0.000000,1.000000,0.000000}"),
    ] {
        red.send(command);
        play([&mut red, &mut blue], 15);
        assert!(red.heard(kind).last().unwrap().contains(part), "{:?}", red.heard(kind));
    }
    let (_server, [mut bot]) = Server::with_bots("Rr123....B\n.........b", "", [0]);
    bot.order("SETWALK {Walk True}\r\nRUNTO {Location 300 -50 90}", 30);
    bot.order("SETWALK {Walk False}", 10);
    let falls = bot.heard("FAL");
    assert!(
        falls[0].starts_with("FAL {Fell False}") && falls[falls.len() - 1].starts_with("FAL {Fell True}")
    );
}

#[test]
fn all_that_a_bot_is_sent_is_the_same_whatever_goes_on_beyond_its_senses() {
    let sent = |elsewhere: &[&str]| {
        let keys =
            "--wire-log --set world.duration=8s --set world.bodies.hearing=1 --set world.bodies.earshot=1";
        let (mut server, [mut red, mut blue]) = Server::with_bots(PARTED, keys, [0, 1]);
        red.send(&format!(
            "{EAST}\r\nRUNTO {{Target test.RemoteBot1}}\r\nGETPATH {{Id 1}} {{Target test.RemoteBot1}}"
        ));
        red.send("SHOOT {Target test.RemoteBot1}\r\nCHECKREACH {Id 2} {Target test.RemoteBot1}");
        for command in elsewhere.iter().chain(std::iter::repeat(&"")).take(79) {
            blue.send(command);
            play([&mut red, &mut blue], 1);
        }
        server.summary();
        let lines = |name| {
            server.desk.read(name).lines().filter(|line| line.starts_with('<')).collect::<Vec<_>>().join("\n")
        };
        (lines("run/wire/a.log"), lines("run/wire/b.log"))
    };
    let (idle, busy) = (
        sent(&[]),
        sent(&[
            "RUNTO {Location 400 -200 90}",
            "SHOOT",
            "JUMP",
            "MESSAGE {Text psst}",
            "MESSAGE {Text hi} {Global True}",
        ]),
    );
    assert!(idle.0 == busy.0 && idle.1 != busy.1);
    assert!(
        idle.0.matches("< END").count() == 79
            && !idle.0.contains("RemoteBot1")
            && !idle.0.contains("CTFFlag1")
    );
}

#[test]
fn a_distant_stranger_has_an_id_that_can_be_shot_at_but_gives_no_name_away() {
    let (_server, [mut red, mut blue]) = Server::with_bots(HALL, "--set world.bodies.recognition=5", [0, 1]);
    red.send(EAST);
    blue.send("RUNTO {Location 600 100 90}");
    play([&mut red, &mut blue], 5);
    let stranger = red.one("PLR").clone();
    assert!(
        stranger["Id"].starts_with("test.Stranger")
            && &stranger["Name"] == "Unknown"
            && &stranger["Team"] == "1"
    );
    red.send(&format!("SHOOT {{Target {}}}", &stranger["Id"]));
    play([&mut red, &mut blue], 9);
    assert!(
        red.one("PLR")["Id"] == stranger["Id"] && red.heard("SEE").len() == 1 && &blue.me()["Health"] == "65"
    );
    play([&mut red, &mut blue], 12);
    let told: Vec<_> = red
        .news
        .iter()
        .filter(|news| ["HIT", "KIL"].contains(&news.kind.as_str()))
        .map(|news| &news["Id"])
        .collect();
    assert_eq!(told, [&stranger["Id"]; 4]);
}
