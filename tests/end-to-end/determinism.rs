//! One seed gives one run.

use crate::desk::Desk;

const SHORT: &str = "--set world.duration=4m";

#[test]
fn the_same_seed_gives_the_same_records_at_any_thread_count_and_another_seed_does_not() {
    let desk = Desk::new();
    for threads in [1, 2, 4] {
        desk.run(&format!("run {SHORT} --trace --threads {threads} --out {threads}"));
    }
    for file in [
        "run.json",
        "events.jsonl",
        "reports.jsonl",
        "stories.jsonl",
        "teams.jsonl",
        "messages.jsonl",
        "report.html",
    ] {
        let [one, two, four] = [1, 2, 4].map(|threads| desk.read(&format!("{threads}/{file}")));
        assert!(!one.is_empty() && one == two && one == four, "{file} differs");
    }
    let digest =
        |seed| desk.json(&format!("run {SHORT} --seed {seed}"))["digest"].as_str().unwrap().to_owned();
    assert!(desk.read("1/run.json").contains(&digest(7)));
    assert_ne!(digest(7), digest(8));
}

#[test]
fn presenters_leave_the_digest_alone() {
    let desk = Desk::new();
    let digest = |change: &str| desk.json(&format!("run {SHORT} {change}"))["digest"].clone();
    let usual = digest("");
    assert_eq!(digest("--set agents.announcer.role=presenter"), usual);
    assert_eq!(digest("--set agents.commentary.count=0"), usual);
}

#[test]
fn the_digest_covers_stories_and_teams_as_well_as_the_world() {
    let desk = Desk::new();
    let run = |out: &str, change: &str| {
        let digest = desk
            .json(&format!("run {SHORT} --set agents.editor.strategy=roam --set agents.mediator.exploration=0 --out {out} {change}"))["digest"]
            .clone();
        (desk.read(&format!("{out}/events.jsonl")), digest)
    };
    let (usual, no_editor) = (run("usual", ""), run("no-editor", "--set agents.editor.count=0"));
    let renamed = run("renamed", "--set agents.mediator.count=1");
    assert!(usual.0 == no_editor.0 && usual.1 != no_editor.1);
    assert!(usual.0 == renamed.0 && usual.1 != renamed.1);
}

#[test]
fn the_order_of_a_file_changes_nothing() {
    let groups = [
        "red = { role = 'participant', side = 'red', count = 2, weights.attack = { uniform = [0.5, 1] } }",
        "blue = { role = 'participant', side = 'blue', count = 2 }",
        "press = { role = 'reporter', count = 2 }",
        "desk.role = 'editor'",
        "broker.role = 'mediator'",
    ];
    let desk = Desk::new();
    desk.write("forward.toml", format!("[agents]\n{}", groups.join("\n")));
    desk.write(
        "backward.toml",
        format!("[agents]\n{}", groups.into_iter().rev().collect::<Vec<_>>().join("\n")),
    );
    assert_eq!(
        desk.json(&format!("run forward.toml {SHORT}"))["digest"],
        desk.json(&format!("run backward.toml {SHORT}"))["digest"]
    );
}
