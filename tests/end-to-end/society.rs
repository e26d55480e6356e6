//! How society files are read.

use serde_json::json;

use crate::desk::Desk;

const HALL: &str = "R........\n........B";

#[test]
fn layers_merge_key_by_key_and_set_comes_last() {
    let desk = Desk::new();
    desk.write(
        "sub/base.toml",
        "extends = 'newsroom'\n[agents.red]\ncount = 2\nweights = { attack = 0.9, cover = 0.1 }",
    );
    desk.write("my.toml", "extends = 'sub/base.toml'\nseed = 5\n[agents.red]\nweights.defend = 0.2");
    let society =
        &desk.json("check my.toml --set agents.red.weights.cover=0.3 --set world.duration=90s")["society"];
    let red = &society["agents"]["red"];
    assert_eq!([&red["count"], &red["side"], &society["seed"]], [&json!(2), &json!("red"), &json!(5)]);
    assert_eq!(
        ["attack", "defend", "cover", "chase"].map(|name| &red["weights"][name]),
        [0.9, 0.2, 0.3, 0.9]
    );
    assert_eq!([&society["world"]["duration"], &society["world"]["map"]], ["90s", "bastion"]);
}

#[test]
fn changing_a_role_drops_the_old_roles_keys() {
    let desk = Desk::new();
    let red = &desk.json("check newsroom --set agents.red.side=green --set agents.red.role=reporter")["society"]
        ["agents"]["red"];
    assert_eq!((&red["count"], red.get("skill")), (&json!(3), None));
}

#[test]
fn agents_are_numbered_where_a_group_has_a_count() {
    let checked = Desk::new().json(
        "check newsroom --set agents.red.count=1 --set agents.blue.count=0 --set agents.reporters.count=0",
    );
    let names: Vec<_> = checked["agents"].as_array().unwrap().iter().map(|agent| &agent["name"]).collect();
    assert_eq!(names, ["commentary", "editor", "mediator", "red-1"]);
}

#[test]
fn a_key_takes_a_list_with_one_value_for_each_agent_or_a_distribution() {
    let desk = Desk::new();
    let sides = |value: &str, seed: u64| -> String {
        let checked = desk.json(&format!(
            "check newsroom --seed {seed} --set agents.red.count=12 --set agents.red.side={value}"
        ));
        let reds = checked["agents"].as_array().unwrap().iter().filter(|agent| agent["group"] == "red");
        reds.map(|agent| &agent["side"].as_str().unwrap()[..1]).collect()
    };
    assert_eq!(sides(&format!("[blue{}]", ",red".repeat(11)), 1), "brrrrrrrrrrr");
    let by_lot = |seed| sides("{choice=['red','blue']}", seed);
    assert!(by_lot(1).contains('r') && by_lot(1).contains('b'));
    assert!(by_lot(1) == by_lot(1) && by_lot(1) != by_lot(2));
}

#[test]
fn a_path_starts_from_the_file_that_names_it_or_for_set_from_the_current_folder() {
    let desk = Desk::new();
    desk.write("sub/hall.map", HALL).write("sub/base.toml", "extends = 'newsroom'\nworld.map = 'hall.map'");
    desk.write("my.toml", "extends = 'sub/base.toml'").run("check my.toml");
    desk.run("check sub/base.toml --set world.map=sub/hall.map");
    desk.refuses("check sub/base.toml --set world.map=hall.map", &["no such file"]);
}

#[test]
fn a_society_reads_outside_its_folder_and_the_current_one_only_under_trust() {
    let (desk, elsewhere) = (Desk::new(), Desk::new());
    let map = elsewhere.write("hall.map", HALL).path("hall.map");
    desk.write("my.toml", format!("extends = 'newsroom'\nworld.map = '{}'", map.display()));
    desk.refuses("run my.toml", &["my.toml:2:", "--trust"]);
    desk.run("check my.toml --trust");
    desk.run(&format!("check newsroom --set world.map={}", map.display()));
}

#[test]
fn files_as_windows_saves_them_give_the_same_run() {
    let desk = Desk::new();
    desk.run("new my.toml");
    desk.run("new my.map");
    let digest =
        || desk.json("run my.toml --set world.map=my.map --set world.duration=30s")["digest"].clone();
    let (clean, texts) = (digest(), ["my.toml", "my.map"].map(|name| (name, desk.read(name))));
    let encodings: [fn(String) -> Vec<u8>; 2] =
        [String::into_bytes, |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()];
    for encode in encodings {
        for (name, text) in &texts {
            desk.write(name, encode(format!("\u{feff}{}", text.replace('\n', "\r\n"))));
        }
        assert_eq!(digest(), clean);
    }
}

#[test]
fn a_societys_own_roles_and_offers_decide_who_is_recruited() {
    let desk = Desk::new();
    desk.write(
        "my.toml",
        "extends = 'newsroom'\nworld.duration = '3m'\nconcepts.flag-rushed = ['flag-carried']\n\
         roles.sprinter.outputs = ['flag-rushed']\nagents.red.offers = ['escort']\n\
         agents.ace = { role = 'participant', side = 'red', offers = ['sprinter'] }",
    );
    desk.run("run my.toml --out run");
    let teams = desk.lines("run/teams.jsonl");
    let formed: Vec<_> =
        teams.iter().filter(|team| team["side"] == "red" && team["terms"].is_object()).collect();
    assert!(!formed.is_empty());
    assert!(
        formed
            .iter()
            .all(|team| team["terms"]["members"][0] == json!({ "agent": "ace", "role": "sprinter" }))
    );
}

#[test]
fn several_editors_and_mediators_each_serve_their_own_and_have_their_own_metrics() {
    let desk = Desk::new();
    desk.write(
        "my.toml",
        "extends = 'newsroom'\nworld.duration = '4m'\n[agents]\nrival.role = 'editor'\n\
         stringers = { role = 'reporter', count = 2, editor = 'rival' }\ncoach = { role = 'mediator', side = 'red' }",
    );
    let metrics = &desk.json("run my.toml --out run")["metrics"];
    for team in desk.lines("run/teams.jsonl") {
        assert_eq!(team["source"] == "coach", team["side"] == "red");
    }
    for story in desk.lines("run/stories.jsonl") {
        assert_eq!(
            story["source"] == "rival",
            story["reporters"][0].as_str().unwrap().starts_with("stringers")
        );
    }
    let number = |name: &str| metrics[name].as_f64().unwrap();
    assert_eq!(number("teams.formed"), number("teams.formed.coach") + number("teams.formed.mediator"));
    assert!(
        number("coverage.stories.rival") > 0.0
            && number("coverage.stories.rival") <= number("coverage.stories")
    );
}
