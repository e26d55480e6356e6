//! What each command does.

use super::client::{EAST, HALL, PARTED, RED_START, Server, WEST, distance, play};

#[test]
fn a_run_goes_400_units_a_second_lasts_until_replaced_and_ends_exactly_on_its_point() {
    let (_server, [mut bot]) = Server::with_bots(HALL, "", [0]);
    assert_eq!(bot.place(), RED_START);
    bot.order("RUNTO {Location 0 0 90}", 5);
    assert!(distance(bot.place(), [-800.0, 0.0, 90.0]) < 0.01 && bot.yaw() == 0.0);
    assert!(distance(bot.me().triple("Velocity"), [400.0, 0.0, 0.0]) < 0.01);
    (0..5).for_each(|_| bot.order("RUNTO {Location 0,0,90}", 1));
    assert!(distance(bot.place(), [-600.0, 0.0, 90.0]) < 0.01, "a repeat restarts nothing");
    bot.order("SETWALK {Walk True}", 5);
    bot.order("STOP", 5);
    assert!(distance(bot.place(), [-500.0, 0.0, 90.0]) < 0.01);
    bot.order("SETWALK {Walk False}\r\nINCH", 10);
    assert!(distance(bot.place(), [-400.0, 0.0, 90.0]) < 0.01);
    bot.order("RUNTO {Location -4.125E2 -33.25 90.0}", 5);
    assert!(distance(bot.place(), [-412.5, -33.25, 90.0]) < 0.01);
    bot.order("JUMP", 3);
    assert!(bot.place()[2] > 150.0);
}

#[test]
fn turns_are_absolute_or_relative_and_a_quarter_faces_along_y() {
    let (_server, [mut bot]) = Server::with_bots(HALL, "", [0]);
    let turns = [
        ("TURNTO {Rotation 0 -16384 0}", 49152),
        ("TURNTO {Location -1000 100 90}", 16384),
        ("ROTATE {Amount 1000.0}", 17384),
        ("ROTATE {Amount -40000}", 42920),
        ("TURNTO {Location (1, 2}", 42920),
        ("TURNTO {Target None} {Yaw 300} {Location 0 0 0}", 300),
        ("TURNTO {Rotation 0 0 0} {Location -2000 0 90}", 32768),
        ("TURNTO {Rotation 0 0 0}", 0),
    ];
    for (command, yaw) in turns {
        bot.order(command, 6);
        assert_eq!((bot.yaw(), bot.place()), (yaw.into(), RED_START), "{command}");
    }
    bot.order("ROTATE {Amount -1000} {Axis Vertical}", 1);
    assert_eq!(&bot.me()["Rotation"], "64536,0,0");
}

#[test]
fn a_target_must_be_in_sight_and_a_strafe_runs_whatever_its_target() {
    let (_server, [mut bot]) = Server::with_bots(HALL, "", [0]);
    bot.order(EAST, 5);
    let node =
        bot.all("NAV").into_iter().max_by_key(|node| node.triple("Location")[0] as i64).unwrap().clone();
    bot.order(WEST, 5);
    bot.order(&format!("RUNTO {{Target {}}}", &node["Id"]), 5);
    assert_eq!(bot.place(), RED_START);
    let flag = bot.one("FLG")["Id"].to_owned();
    bot.order(&format!("STRAFE {{Location -800 0 90}} {{Target {flag}}}"), 6);
    assert!(bot.yaw() == 32768.0 && distance(bot.place(), [-800.0, 0.0, 90.0]) < 0.01);
    bot.order("STRAFE {Location -700 0 90} {Target (12.0, 3.0, 4.0)}", 6);
    bot.order(&format!("RUNTO {{Target {}}}", &node["Id"]), 60);
    assert!(distance(bot.place(), node.triple("Location")) < 0.01);
}

#[test]
fn a_path_leads_round_a_wall_by_its_places_or_by_its_ids() {
    let (_server, [mut bot]) = Server::with_bots(PARTED, "", [0]);
    let (start, goal) = (bot.place(), [310.0, -120.0, 90.0]);
    let reach = bot.ask("CHECKREACH {Id r} {Location 310 -120 90} {From 0 0 0}", "RCH");
    assert_eq!((&reach["ID"], &reach["Reachable"], reach.triple("From")), ("r", "False", start));
    for (question, end, by_id) in
        [("310 -120 90".to_owned(), goal, false), (format!("{} {} 0", start[0], start[1]), start, true)]
    {
        let path = bot.ask(&format!("GETPATH {{Id 111}} {{Location {question}}}"), "PTH");
        assert!(&path["ID"] == "111" && path.attributes.len() > 2);
        for (number, step) in &path.attributes[1..] {
            let (id, place) = step.split_once(' ').unwrap();
            let aim = if by_id { format!("Target {id}") } else { format!("Location {place}") };
            assert_eq!(&bot.ask(&format!("CHECKREACH {{Id r}} {{{aim}}}"), "RCH")["Reachable"], "True");
            bot.order(&format!("RUNTO {{{aim}}}"), 25);
            assert!(distance(bot.place(), path.triple(number)) < 0.01);
        }
        assert!(distance(bot.place(), end) < 0.01);
    }
    assert_eq!(bot.ask("GETPATH {Id wall} {Location 0 -100 90}", "PTH").line, "PTH {ID wall}");
    assert_eq!(bot.ask("GETPATH", "PTH").line, "PTH {ID None}");
    assert!(
        bot.ask("GETPATH {Id b} {Target test.FlagBase1}", "PTH")
            .line
            .ends_with(" 500.000000,-100.000000,90.000000}")
    );
}

#[test]
fn a_long_path_is_cut_at_sixteen_steps() {
    let row = |gap: &str| format!("{}\n", gap.repeat(12));
    let maze = format!("R{}r{}B{}", row(".#.."), row(".#.#"), row("...#"))
        .replace('B', ".")
        .replacen(".\n", "B\n", 1);
    let (_server, [mut bot]) = Server::with_bots(&maze, "", [0]);
    assert_eq!(bot.ask("GETPATH {Id far} {Target test.FlagBase1}", "PTH").attributes.len(), 1 + 16);
}

#[test]
fn every_form_of_shoot_fires_until_stopped_and_no_repeat_beats_the_reload() {
    let (_server, [mut red, mut blue]) = Server::with_bots(HALL, "--set world.bodies.damage=0.01", [0, 1]);
    red.send(EAST);
    play([&mut red, &mut blue], 5);
    let (id, place) = (blue.me()["Id"].to_owned(), blue.me()["Location"].to_owned());
    let forms = [
        "SHOOT".to_owned(),
        format!("SHOOT {{Target {id}}}"),
        format!("SHOOT {{Location {place}}}"),
        format!("SHOOT {{Location {place}}} {{Target None}} {{Alt True}}"),
        format!("STOPSHOOT\r\nSHOOT {{Target {id}}} {{Location 0 9999 0}}"),
    ];
    for (form, is_repeated) in forms.iter().flat_map(|form| [(form, false), (form, true)]) {
        red.news.clear();
        for tick in 0..20 {
            red.send(if tick == 0 || is_repeated { form } else { "" });
            play([&mut red, &mut blue], 1);
        }
        red.send("STOPSHOOT\r\nSTOPSHOOT");
        play([&mut red, &mut blue], 15);
        assert_eq!(red.heard("HIT").len(), 2, "{form}");
    }
}

#[test]
fn a_shot_follows_its_target_while_the_bot_runs_elsewhere() {
    let (_server, [mut red, mut blue]) = Server::with_bots(HALL, "--set world.bodies.damage=0.01", [0, 1]);
    red.send(EAST);
    play([&mut red, &mut blue], 5);
    red.send(&format!("SHOOT {{Target {}}}\r\nRUNTO {{Location -1400 -100 90}}", &red.one("PLR")["Id"]));
    blue.send("RUNTO {Location 400 100 90}");
    play([&mut red, &mut blue], 30);
    assert!(red.heard("HIT").len() == 3 && red.place()[0] == -1400.0);
    assert_eq!(&red.one("PLR")["Name"], "Unknown", "it has gone too far to be recognised");
}

#[test]
fn use_plants_the_bomb_in_a_game_that_the_original_lacks() {
    let (_server, [mut red, mut blue]) = Server::with_bots(HALL, "--set world.game=bomb", [0, 1]);
    red.send("RUNTO {Location 900 100 90}");
    blue.send("RUNTO {Location 900 -100 90}");
    play([&mut red, &mut blue], 60);
    assert!(
        [&red, &blue]
            .iter()
            .any(|bot| bot.all("INV").iter().any(|item| item.get("Holder") == Some(&bot.me()["Id"])))
    );
    [&mut red, &mut blue].into_iter().for_each(|bot| bot.send("USE"));
    let is_planted = (0..100).any(|_| {
        play([&mut red, &mut blue], 1);
        red.all("NAV").iter().any(|site| site.get("State") == Some("planted"))
    });
    assert!(is_planted);
}
