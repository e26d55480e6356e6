//! `greenroom plan`: the built-in market, the manual's page, bad input, and problems with published results.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use greenroom_config::tree::{Node, Source};
use serde_json::{Value, json};

use crate::desk::Desk;
use crate::manual::blocks;

#[test]
fn the_built_in_market_is_planned_as_the_manual_shows() {
    let desk = Desk::new();
    assert_eq!(desk.run("plan storm"), blocks("plans", "text")[0]);
    let plan = desk.json("plan storm");
    assert_eq!((&plan["dropped"], &plan["proved"]), (&json!(["stranded-car"]), &json!(true)));
    assert_eq!(plan["tasks"]["fallen-roof"]["members"], json!(["cy", "bo"]));
    assert!(desk.run("check storm").contains("tasks: 5"));
    desk.run("team storm");
}

#[test]
fn the_manuals_market_is_valid() {
    let plan = Desk::new().write("my.toml", &blocks("plans", "toml")[0]).json("plan my.toml");
    assert_eq!(plan["dropped"], json!([]));
}

#[test]
fn a_plan_is_drawn_in_a_new_file_only() {
    let desk = Desk::new();
    desk.run("plan storm --svg plan.svg");
    assert!(desk.read("plan.svg").starts_with("<svg") && desk.read("plan.svg").contains("fallen-roof"));
    desk.refuses("plan storm --svg plan.svg", &["plan.svg", "a new file"]);
    desk.refuses("plan storm --svg plan.png", &["end it in .svg"]);
}

#[test]
fn plan_and_check_refuse_a_market_that_cannot_be_planned() {
    let desk = Desk::new();
    desk.run("new my.toml --from storm");
    let text = desk.read("my.toml");
    for (right, wrong, parts) in [
        (", at = [600, 100]", "", ["my.toml:19", "`cy` has no place"]),
        ("first-aid = 2", "first-aid = 4", ["my.toml:28", "nobody can do `crash`"]),
        ("[400, 180]", "[400, 180]\nafter = ['crash']", ["my.toml:25", "`clear-road` after `crash` after"]),
    ] {
        desk.write("my.toml", text.replacen(right, wrong, 1));
        desk.refuses("plan my.toml", &parts);
        desk.refuses("check my.toml", &parts);
    }
    desk.refuses("plan lu", &["no tasks"]);
}

/// A provider's place and the time at which it is free there.
struct Whereabouts {
    at: Value,
    free_at: f64,
}

/// Checks a plan's JSON against one of the published markets, whose roles are `has-SKILL`. Returns the makespan.
fn checked_makespan(market: &Value, plan: &Value) -> f64 {
    let number = |value: &Value| value.as_f64().unwrap();
    let metres = |from: &Value, to: &Value| {
        (number(&from[0]) - number(&to[0])).hypot(number(&from[1]) - number(&to[1]))
    };
    let mut planned: Vec<(&String, &Value)> = plan["tasks"].as_object().unwrap().iter().collect();
    assert_eq!(planned.len(), market["tasks"].as_object().unwrap().len());
    planned.sort_by(|one, other| number(&one.1["start"]).total_cmp(&number(&other.1["start"])));
    let mut whereabouts: BTreeMap<&str, Whereabouts> = BTreeMap::new();
    for (name, planned) in planned {
        let task = &market["tasks"][name];
        let start = number(&planned["start"]);
        let work: f64 = task["work"].as_str().unwrap().trim_end_matches('s').parse().unwrap();
        let mut supplied = BTreeMap::new();
        for member in planned["members"].as_array().unwrap().iter().map(|member| member.as_str().unwrap()) {
            let provider = &market["providers"][member];
            let last =
                whereabouts.entry(member).or_insert(Whereabouts { at: provider["at"].clone(), free_at: 0.0 });
            assert!(
                last.free_at + metres(&last.at, &task["at"]) / number(&provider["speed"]) <= start + 1e-6
            );
            *last = Whereabouts { at: task["at"].clone(), free_at: start + work };
            *supplied.entry(provider["role"].as_str().unwrap().trim_start_matches("has-")).or_insert(0) += 1;
        }
        assert_eq!(json!(supplied), task["needs"]);
    }
    let mut makespan: f64 = 0.0;
    for (name, last) in whereabouts {
        let provider = &market["providers"][name];
        makespan =
            makespan.max(last.free_at + metres(&last.at, &provider["at"]) / number(&provider["speed"]));
    }
    assert!((makespan - number(&plan["makespan"])).abs() < 1e-6);
    makespan
}

#[test]
#[ignore = "needs the markets in ../shared/data/plans"]
fn published_problems_get_shorter_plans_than_the_published_ones() {
    let desk = Desk::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/plans");
    for (family, target) in [("hetero", 2_320.0), ("dc", 3_130.0)] {
        let mut sum = 0.0;
        for number in 0..20 {
            let text = std::fs::read_to_string(folder.join(format!("{family}-{number:02}.toml"))).unwrap();
            let plan = desk.write("market.toml", &text).json("plan market.toml");
            let source = Source {
                label: family.to_owned(),
                text: Some(text),
                folder: folder.clone(),
                is_trusted: false,
            };
            sum += checked_makespan(&Node::parse(&Arc::new(source)).unwrap().to_json(), &plan);
        }
        assert!(sum / 20.0 <= target, "{family}: {}", sum / 20.0);
    }
}
