//! The replay file, `serve` as a command, and the stock orders. The pages and sockets are tested in `tests/browser`.

use std::net::TcpListener;

use serde_json::Value;

use crate::desk::{Desk, text_of};

fn lines(desk: &Desk, folder: &str) -> Vec<Value> {
    let text = text_of(&desk.path(folder).join("replay.jsonl.gz"));
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn all<'a>(lines: &'a [Value], key: &'a str) -> impl Iterator<Item = &'a Value> {
    lines.iter().filter_map(move |line| line[key].as_array()).flatten()
}

#[test]
fn a_whole_match_has_a_frame_for_each_tick_and_every_event_in_under_three_megabytes() {
    let desk = Desk::new();
    desk.run("run broadcast -q --out run");
    let lines = lines(&desk, "run");
    assert!(std::fs::metadata(desk.path("run/replay.jsonl.gz")).unwrap().len() <= 3_000_000);
    assert!(lines[0]["format"] == 1 && lines[lines.len() - 1]["end"] == 12_000);
    assert!(all(&lines, "frames").map(|frame| frame["tick"].as_u64().unwrap()).eq(0..=12_000));
    assert_eq!(
        all(&lines, "log").filter(|entry| entry[1] == "event").count(),
        desk.lines("run/events.jsonl").len()
    );
}

#[test]
fn neither_recording_nor_serving_changes_a_run_and_threads_change_no_replay() {
    let (desk, keys) = (Desk::new(), "-q --set world.duration=2m");
    let digest = &desk.json(&format!("run {keys} --no-replay --out bare"))["digest"];
    assert!(!desk.path("bare/replay.jsonl.gz").exists());
    assert_eq!(desk.json(&format!("run {keys} --threads 3 --out three"))["digest"], *digest);
    let hello =
        desk.json(&format!("serve {keys} --port 0 --bot-port 0 --viz-port 0 --speed 10000 --out served"));
    assert!(hello["web"].as_str().unwrap().starts_with("127.0.0.1:") && hello["token"].is_null());
    assert!(
        desk.read("served/run.json").contains(digest.as_str().unwrap())
            && lines(&desk, "served") == lines(&desk, "three")
    );
}

#[test]
fn a_port_in_use_and_what_is_no_replay_are_refused_with_a_remedy() {
    let (desk, taken) = (Desk::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port();
    desk.refuses(&format!("serve --port {port}"), &[&format!("port {port} is in use"), "--port 0"]);
    desk.refuses("replay nowhere", &["nowhere", "--no-replay"]);
    desk.write("junk/replay.jsonl.gz", "hello").refuses("replay junk", &["is not a replay"]);
    let mut newer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    std::io::Write::write_all(&mut newer, b"{\"format\":2}\n").unwrap();
    desk.write("newer.gz", newer.finish().unwrap())
        .refuses("replay newer.gz", &["format 2", "newer Greenroom"]);
}

#[test]
fn participants_heed_the_stock_orders_of_their_own_side_until_told_to_carry_on() {
    // How far the red players are, at the end, from where they began and from their base, at the most.
    let spread = |side: &str, script: &str| {
        let desk = Desk::new();
        let society = format!(
            "extends = 'newsroom'\nworld.duration = '14s'\nagents.blue.count = 0\n[agents.boss]\nrole = 'script'\nside = '{side}'\nfile = 'boss.rhai'"
        );
        desk.write("boss.rhai", format!("fn step(cx) {{ {script} }}"))
            .write("my.toml", society)
            .run("run my.toml -q --out run");
        let lines = lines(&desk, "run");
        let (mut now, mut first, mut cast) = (Vec::new(), None, Value::Null);
        for frame in all(&lines, "frames") {
            let numbers =
                frame["bodies"].as_array().unwrap().iter().map(|number| number.as_f64().unwrap() / 10.0);
            now = if frame["cast"].is_null() {
                numbers.zip(&now).map(|(step, before)| step + before).collect()
            } else {
                numbers.collect()
            };
            cast = if frame["cast"].is_null() { cast } else { frame["cast"].clone() };
            first.get_or_insert_with(|| now.clone());
        }
        let reds = || {
            (0..4).filter(|&place| cast[place].as_str().unwrap().starts_with("red-")).map(|place| 6 * place)
        };
        let furthest = |from: &dyn Fn(usize) -> [f64; 2]| {
            reds().map(|at| (now[at] - from(at)[0]).hypot(now[at + 1] - from(at)[1])).fold(0.0, f64::max)
        };
        let first = first.unwrap();
        [
            furthest(&|at| [first[at], first[at + 1]]),
            furthest(&|_| [3.5, 17.5]),
            furthest(&|_| [now[0], now[1]]),
        ]
    };
    let order = |words: &str| format!("if cx.tick == 0 {{ cx.say_to_side(\"{words}\"); }}");
    assert!(
        spread("red", &order("Hold position!"))[0] < 2.0 && spread("red", &order("defend the base"))[1] < 5.0
    );
    assert!(
        spread("blue", &order("Hold position"))[0] > 15.0
            && spread("red", &order("Do not hold position"))[0] > 15.0
    );
    assert!(
        spread("red", &(order("Hold position") + "if cx.tick == 20 { cx.say_to_side(\"Carry on\"); }"))[0]
            > 15.0
    );
    let calls = "cx.send(cx.offering(\"participant\"), \"callout\", #{ position: cx.percept.body.position, task: \"roam\", traces: [] });";
    assert!(spread("red", &(order("Cover me") + calls))[2] < 6.0);
}

#[test]
fn an_agent_is_shown_to_see_bodies_that_its_role_does_not_read() {
    let desk = Desk::new();
    desk.run("run town -q --set world.duration=1m --out run");
    let lines = lines(&desk, "run");
    // A participant among incidents reads only the bodies within two metres.
    let of_medics = all(&lines, "thoughts").filter(|row| row[1].as_str().unwrap().starts_with("medics"));
    let sights = of_medics.flat_map(|row| row[5].as_array().unwrap());
    assert!(sights.filter(|sight| sight[1] == "green").count() > 10);
}
