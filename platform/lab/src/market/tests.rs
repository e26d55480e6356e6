//! Tests of a market's tasks, from the text of the file to the plan and its drawing.

use std::path::PathBuf;
use std::sync::Arc;

use greenroom_agents::runtime::{Document, Launch, Loader, Parts};
use greenroom_config::tree::{Node, Source};
use greenroom_ontology::planning::check;
use greenroom_ontology::scoring::NaiveBayes;
use greenroom_world::Problem;

use super::{Market, plan_drawing};

const MARKET: &str = r#"plan_steps = 1000000
concepts = { first-aid = [], surgery = ["first-aid"], lifting = [], water = [] }
synonyms = { aid = "first-aid" }
[roles]
medic = { outputs = ["first-aid"] }
doctor = { outputs = ["surgery"] }
crane = { outputs = ["lifting"] }
[providers]
ada = { role = ["medic", "crane"], at = [0, 0], speed = 2 }
bo = { role = "doctor", at = [0, 60] }
[tasks]
road = { at = [0, 20], needs = { lifting = 1 }, work = "10.0005s" }
crash = { at = [0, 40], needs = { aid = 2 }, work = "1m", after = ["road"], value = 3 }
late = { at = [900, 0], needs = { lifting = 1 }, work = "5s", deadline = "1m" }
[request]
outputs = ["first-aid"]
"#;

struct NoFiles;

impl Loader for NoFiles {
    fn read(&self, _key: &str, name: &str) -> Result<Document, Problem> {
        Err(Problem::new(format!("no file named `{name}`")))
    }

    fn command(&self, _key: &str, _words: &[String]) -> Result<Launch, Problem> {
        Err(Problem::new("no commands"))
    }
}

fn read(text: &str) -> Result<Market, Problem> {
    let mut parts = Parts::default();
    parts.scorers.add("naive-bayes", "", Arc::new(|| Box::<NaiveBayes>::default()));
    let source = Source {
        label: "m.toml".to_owned(),
        text: Some(text.to_owned()),
        folder: PathBuf::new(),
        is_trusted: false,
    };
    let tree = Node::parse(&Arc::new(source))?;
    Market::read(&parts, &tree, &NoFiles).map_err(|problem| tree.locate(problem))
}

#[test]
fn a_role_with_a_subconcept_stands_in_and_times_keep_their_fractions() {
    let market = read(MARKET).unwrap();
    let plan = market.plan().unwrap();
    assert_eq!(check(&plan.problem, &plan.plan), Ok(()));
    let crash = &plan.planned_tasks()[1];
    assert_eq!(crash.needs, [("aid", vec!["ada", "bo"])]);
    assert!((crash.start - 30.0005).abs() < 1e-9 && (plan.plan.makespan - 110.0005).abs() < 1e-9);
    assert_eq!(plan.explain(plan.plan.dropped[0].1), "it would miss its deadline");
    assert!(plan.plan.is_optimal);
}

#[test]
fn stated_reliability_and_the_cost_of_time_count() {
    let unreliable = MARKET.replace("[0, 60]", "[0, 60], reliability = 0.5, quality = 0.5");
    assert_eq!(read(&unreliable).unwrap().plan().unwrap().plan.expected_value, 1.75);
    let market = read(&format!("cost_per_second = 0.01\n{unreliable}")).unwrap();
    assert_eq!(market.plan().unwrap().planned_tasks().len(), 1);
}

#[test]
fn teams_are_formed_from_a_market_with_tasks_whether_or_not_its_providers_have_places() {
    for text in [MARKET, &MARKET.replace(", at = [0, 60]", "")] {
        assert!(!read(text).unwrap().solve().unwrap().1.is_empty());
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let cases = [
        (", at = [0, 60]", "", "m.toml:10: providers.bo: the provider `bo` has no place"),
        ("[0, 60]", "[0, nan]", "m.toml:10: providers.bo.at: "),
        ("[0, 60]", "[0, 1, 2]", "m.toml:10: providers.bo.at: "),
        ("speed = 2", "speed = 0", "m.toml:9: providers.ada.speed: `0` is out of range"),
        ("speed = 2", "speed = nan", "m.toml:9: providers.ada.speed: "),
        (
            "aid = 2",
            "water = 1",
            "m.toml:13: tasks.crash: nobody can do `crash`: no provider supplies `water`",
        ),
        ("aid = 2", "aid = 3", "m.toml:13: tasks.crash: nobody can do `crash`: it needs 3 members"),
        (
            "aid = 2",
            "aid = 2, lifting = 1",
            "m.toml:13: tasks.crash: nobody can do `crash`: one provider would",
        ),
        ("aid = 2", "aid = 99999999999999", "m.toml:13: tasks.crash.needs.aid: "),
        ("aid = 2", "aid = 0", "m.toml:13: tasks.crash.needs.aid: "),
        ("aid = 2", "liftnig = 1", "m.toml:13: tasks.crash.needs.liftnig: no concept named `liftnig`"),
        ("{ aid = 2 }", "[\"aid\"]", "m.toml:13: tasks.crash.needs: "),
        ("[\"road\"]", "[\"raod\"]", "m.toml:13: tasks.crash.after: no task named `raod`"),
        ("[\"road\"]", "[\"crash\"]", "m.toml:13: tasks.crash.after: tasks wait for one another in a circle"),
        ("5s\" }", "5s\", after = [\"crash\"] }", "circle: `road` after `crash` after `road`"),
        ("work = \"1m\"", "work = 60", "m.toml:13: tasks.crash.work: "),
        ("work = \"1m\"", "work = \"999years\"", "at most ten years"),
        ("work = \"1m\", ", "", "m.toml:13: tasks.crash: the task has no `work`"),
        ("at = [0, 40], ", "", "m.toml:13: tasks.crash: the task has no `at`"),
        ("value = 3", "value = -1", "m.toml:13: tasks.crash.value: `-1` is out of range"),
        ("value = 3", "valeu = 3", "m.toml:13: tasks.crash.valeu: no key named `valeu`"),
        ("plan_steps", "cost_per_second = -1\nplan_steps", "m.toml:1: cost_per_second: "),
    ];
    for (right, wrong, expected) in cases {
        let outcome = read(&MARKET.replacen(right, wrong, 1)).and_then(|market| market.check_tasks());
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(expected), "`{expected}` is not in:\n{message}");
    }
}

#[test]
fn a_drawing_keeps_names_as_text() {
    let market = read(&MARKET.replace("bo =", "\"<script>\\u0007\" =")).unwrap();
    let drawing = plan_drawing::draw(&market.plan().unwrap());
    assert!(
        drawing.contains("&lt;script&gt;") && !drawing.contains("<script>") && !drawing.contains('\u{7}')
    );
    assert!(drawing.contains("2 of 3 tasks, makespan 110.0 s") && !drawing.contains("NaN"));
}

#[test]
fn a_plan_of_nothing_at_one_place_can_be_drawn() {
    let text = r#"concepts = { a = [] }
        roles.r = { outputs = ["a"] }
        providers.p = { role = "r", at = [1, 1] }
        tasks.t = { at = [1, 1], needs = { a = 1 }, work = "2s", deadline = "1s" }"#;
    let drawing = plan_drawing::draw(&read(text).unwrap().plan().unwrap());
    assert!(drawing.contains("0 of 1 tasks") && !drawing.contains("NaN") && !drawing.contains("inf"));
}
