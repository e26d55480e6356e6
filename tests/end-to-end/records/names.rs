//! Agents, groups, sides, kinds of event and roles' own metrics that share a name keep their figures apart.

use serde_json::Value;

use super::number;
use crate::desk::Desk;

fn metrics_of(desk: &Desk, society: &str) -> Value {
    desk.write("my.toml", society).json("run my.toml -q --out run")["metrics"].take()
}

#[test]
fn an_agent_named_like_a_side_has_its_own_deaths_in_the_metrics_and_the_report() {
    let desk = Desk::new();
    let society = "
        world = { game = 'deathmatch', duration = '3m' }
        agents.red = { role = 'participant', side = 'red' }
        agents.mate = { role = 'participant', side = 'red' }
        agents.foe = { role = 'participant', side = 'blue', count = 5 }";
    let metrics = metrics_of(&desk, society);
    let events = desk.lines("run/events.jsonl");
    let deaths = |name: &str| {
        events.iter().filter(|event| event["kind"] == "kill" && event["subject"] == name).count()
    };
    assert!(deaths("red") > 0 && deaths("mate") > 0);
    assert_eq!(metrics["deaths.red"], deaths("red") + deaths("mate"));
    assert_eq!(metrics["deaths.agent.red"], deaths("red"));
    assert_eq!(metrics["deaths.mate"], deaths("mate"));
    assert!(metrics.get("deaths.agent.mate").is_none());

    let cells = [&metrics["points.red"], &metrics["kills.red"], &metrics["deaths.agent.red"]]
        .map(|figure| format!("<td class=\"number\">{figure}</td>"));
    assert!(desk.read("run/report.html").contains(&format!(">red</td>{}", cells.concat())));
}

#[test]
fn an_agent_and_a_group_of_one_name_each_have_their_ticks() {
    let society = r#"
        world.duration = '10s'
        agents.a = { role = 'participant', side = 'red', spawn_limit = 1 }
        agents.b = { role = 'participant', side = 'blue', count = 1 }
        agents.boss = { role = 'script', body = false, code = 'fn start(cx) { cx.spawn_agent("a"); }' }"#;
    let metrics = metrics_of(&Desk::new(), society);
    let ticks = |whose: &str| {
        let tasks =
            ["attack", "defend", "escort", "chase", "return", "use", "hunt", "collect", "cover", "roam"];
        tasks.iter().map(|task| number(&metrics[format!("ticks.{task}.{whose}")])).sum::<f64>()
    };
    assert!(ticks("a") > 0.0 && ticks("a-1") > 0.0);
    assert_eq!(ticks("group.a"), ticks("a") + ticks("a-1"));
    assert_eq!(ticks("b"), ticks("b-1"));
}

#[test]
fn a_lone_agent_with_its_groups_name_has_its_ticks() {
    let metrics = metrics_of(
        &Desk::new(),
        "world.duration = '5s'\nagents.solo = { role = 'participant', side = 'red' }",
    );
    assert_eq!(number(&metrics["ticks.attack.solo"]), number(&metrics["ticks.attack"]));
}

#[test]
fn a_roles_own_metric_and_a_groups_share_are_both_there() {
    let society = r#"
        world.duration = '1s'
        agents.b = { role = 'script', code = 'fn start(cx) { cx.count("a", 1.0); }' }
        agents.c = { role = 'script', code = 'fn start(cx) { cx.count("a", 2.0); cx.count("a.b", 40.0); }' }"#;
    let metrics = metrics_of(&Desk::new(), society);
    assert_eq!(["a", "a.b", "a.group.b", "a.c"].map(|name| number(&metrics[name])), [3.0, 40.0, 1.0, 2.0]);
}

#[test]
fn a_group_of_editors_named_like_a_measure_leaves_that_measure_alone() {
    let desk = Desk::new();
    desk.write("my.toml", "extends = 'newsroom'\nworld.duration = '2m'\nagents.withdrawn.role = 'editor'");
    let printed = desk.run("run my.toml -q --out run --set agents.reporters.editor=withdrawn");
    let summary: Value = serde_json::from_str(&desk.read("run/run.json")).unwrap();
    let stories = desk.lines("run/stories.jsonl");
    let own = stories.iter().filter(|story| story["source"] == "withdrawn").count();
    let withdrawn = stories.iter().filter(|story| story["withdrawn"] == true).count();
    assert!(own > withdrawn);
    assert_eq!(summary["metrics"]["stories.group.withdrawn"], own);
    assert_eq!(summary["metrics"]["stories.withdrawn"], withdrawn);
    let line = printed.lines().find(|line| line.ends_with("(withdrawn)")).unwrap();
    assert!(line.contains(&format!(" {own}: coverage")), "{line}");
}

#[test]
fn a_kind_of_event_called_key_is_not_the_number_of_key_events() {
    let desk = Desk::new();
    let game = r#"
        fn rulebook() { #{ title: "Keys", events: [#{ kind: "key" }, #{ kind: "door" }] } }
        fn tick(field) {
            if "done" in this { return; }
            this.done = true;
            for kind in ["key", "door", "door"] { field.happened(#{ kind: kind, subject: "hall" }); }
        }"#;
    desk.write("keys.rhai", game);
    let society =
        "world = { game = 'keys.rhai', duration = '1s' }\nagents.p = { role = 'participant', side = 'red' }";
    let metrics = metrics_of(&desk, society);
    assert_eq!(
        ["events.key", "events.kind.key", "events.door"].map(|name| number(&metrics[name])),
        [3.0, 1.0, 2.0]
    );
    // Nothing but the run's folder tells `coverage` of this game.
    assert_eq!(desk.json("coverage run/events.jsonl run/stories.jsonl")["events"], 3);
}

#[test]
fn a_story_about_a_sides_flag_does_not_name_an_agent_called_after_the_side() {
    let society = r#"
        world.duration = '1s'
        agents.red = { role = 'participant', side = 'blue' }
        [agents.desk]
        role = 'script'
        body = false
        code = '''fn start(cx) {
            cx.publish(#{ id: 1, kind: "flag-take", subject: "red" });
            cx.publish(#{ id: 2, kind: "kill", subject: "red", player: "red" });
        }'''"#;
    let metrics = metrics_of(&Desk::new(), society);
    assert_eq!(["stories", "named.red"].map(|name| number(&metrics[name])), [2.0, 1.0]);
}
