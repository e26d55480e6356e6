//! Intervals, tests and axes of shares and of outcomes that are 0 or 1.

use serde_json::Value;

use crate::desk::Desk;

/// `level` is 0 in the first condition and 1 in the second, and `luck` is a random share.
const STUDY: &str = r#"
seeds = 6
baseline = 0
outcomes = ["win", "skewed", "margin", "amount", "steady"]
shares = ["luck"]
vary."agents.own.params.level" = [0, 1]
[metrics]
win = "level > 0"
skewed = "abs(level - luck * luck * luck * luck * luck * luck * luck * luck * luck * luck)"
margin = "skewed - 0 * level"
amount = "2 * level"
steady = "1 - luck / 1e12"
[set]
world.duration = "100ms"
agents.own.role = "script"
agents.own.code = 'fn start(cx) { cx.count("level", cx.params.level); cx.count("luck", cx.random()); }'
"#;
const COUNT_COST: &str =
    r#"let x = cx.random(); cx.count("luck", x); let y = x * x; cx.count("cost", y * y * y * y * y);"#;
/// The upper end of Wilson's interval for 0 of 6, by SciPy.
const WILSON: f64 = 0.3903342879021653;

fn rows<'a>(findings: &'a Value, table: &str, metric: &str) -> Vec<&'a Value> {
    findings[table].as_array().unwrap().iter().filter(|row| row["metric"] == metric).collect()
}

fn interval(row: &Value) -> (f64, f64) {
    (row["ci_low"].as_f64().unwrap(), row["ci_high"].as_f64().unwrap())
}

/// The labels of a figure's y axis.
fn ticks(svg: &str) -> Vec<f64> {
    svg.split("text-anchor=\"end\">")
        .skip(1)
        .filter_map(|rest| rest.split('<').next()?.parse().ok())
        .collect()
}

#[test]
fn wins_get_wilsons_interval_and_mcnemars_exact_test() {
    let desk = Desk::new();
    let findings = desk.write("study.toml", STUDY).json("study study.toml --out out");
    let wins = rows(&findings, "summary", "win");
    assert!(interval(wins[0]).0 == 0.0 && (interval(wins[0]).1 - WILSON).abs() < 1e-12);
    assert!((interval(wins[1]).0 - (1.0 - WILSON)).abs() < 1e-12 && interval(wins[1]).1 == 1.0);
    let comparison = rows(&findings, "comparisons", "win")[0];
    assert!(comparison["test"] == "mcnemar" && comparison["t"].is_null());
    assert!((comparison["p"].as_f64().unwrap() - 2.0 / 64.0).abs() < 1e-12);

    let printed = desk.run("study study.toml --out out");
    for text in [printed, desk.read("out/report.html"), desk.read("out/figure-1.svg")] {
        assert!(text.contains("0.00 (0.00 to 0.39)") && text.contains("1.00 (0.61 to 1.00)"), "{text}");
    }
    // One condition's zeros do not make a larger count an outcome of 0 or 1.
    assert_eq!(interval(rows(&findings, "summary", "amount")[0]), (0.0, 0.0));
}

#[test]
fn a_shares_interval_and_axis_stay_within_0_to_1_and_a_margins_do_not() {
    let desk = Desk::new();
    let findings = desk.write("study.toml", STUDY).json("study study.toml --out out");
    let shares = rows(&findings, "summary", "skewed");
    let margins = rows(&findings, "summary", "margin");
    assert!(interval(margins[0]).0 < 0.0 && interval(margins[1]).1 > 1.0, "{findings:#}");
    assert_eq!(interval(shares[0]), (0.0, interval(margins[0]).1));
    assert_eq!(interval(shares[1]), (interval(margins[1]).0, 1.0));
    assert_eq!(interval(rows(&findings, "comparisons", "skewed")[0]).1, 1.0);
    for figure in [1, 2, 5] {
        let ticks = ticks(&desk.read(&format!("out/figure-{figure}.svg")));
        assert!(ticks.len() > 1 && ticks.iter().all(|tick| (0.0..=1.0).contains(tick)), "{ticks:?}");
    }
}

#[test]
fn a_count_with_small_values_keeps_its_whole_interval_unless_it_is_declared_a_share() {
    let desk = Desk::new();
    // The count has the values of `skewed` in the first condition, whose interval reaches below 0.
    let study = STUDY
        .replace("outcomes = [", "outcomes = [\"cost\", ")
        .replace("cx.count(\"luck\", cx.random());", COUNT_COST);
    let as_count = desk.write("study.toml", &study).json("study study.toml --out out");
    let (low, high) = interval(rows(&as_count, "summary", "cost")[0]);
    assert!(low < 0.0, "{as_count:#}");
    desk.write("study.toml", study.replace("shares = [", "shares = [\"cost\", "));
    let as_share = desk.json("study study.toml --out out");
    assert_eq!(interval(rows(&as_share, "summary", "cost")[0]), (0.0, high));
}
