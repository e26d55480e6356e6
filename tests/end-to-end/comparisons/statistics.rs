//! What `compare` concludes, and when it concludes nothing.

use serde_json::{Value, json};

use crate::desk::Desk;

const HEADINGS: &str = "agent,match,time,gold\n";

/// An agent's rows for the matches from 0 to 3, from its gold in a match at a time.
fn rows(agent: &str, times: &[u32], gold: impl Fn(u32, f64) -> f64) -> String {
    let mut text = String::new();
    for game in 0..4 {
        for &time in times {
            text += &format!("{agent},{game},{time},{:.4}\n", gold(game, time.into()));
        }
    }
    text
}

fn first_pair(desk: &Desk, arguments: &str) -> Value {
    desk.json(&format!("compare a.csv {arguments}"))["findings"][0]["differences"][0].take()
}

#[test]
fn a_third_agent_changes_neither_the_times_nor_the_root_of_a_pair() {
    let times = [5, 15, 60, 120];
    let ada = rows("Ada", &times, |game, time| (9.0 + 0.1 * f64::from(game)) * time);
    let bo = rows("Bo", &times, |game, time| 150.0 + f64::from(game % 2) + 2.0 * time);
    let short = rows("Cy", &times[..2], |game, time| time + f64::from(game));
    let curved = rows("Cy", &[1, 2, 4, 8, 16, 32, 64, 120], |game, time| (time + f64::from(game)).powi(9));
    let desk = Desk::new();
    for cy in [short, curved] {
        desk.write("a.csv", [HEADINGS, &ada, &bo, &cy].concat());
        let among_three = first_pair(&desk, "");
        let alone = first_pair(&desk, "--agent Ada --agent Bo");
        assert_eq!(among_three["stronger"], "Ada");
        assert_eq!(among_three["tested"], json!([5.0, 120.0]));
        assert_eq!(among_three["root"], 1);
        assert_eq!(among_three["level"]["difference"], alone["level"]["difference"]);
    }
    assert!(desk.json("compare a.csv")["findings"][0]["root"].as_u64() > Some(1));
}

#[test]
fn the_correction_for_other_pairs_never_hands_the_verdict_to_a_lower_but_steeper_line() {
    let times = [1, 2, 3];
    let height = |game: u32| [15.0, 17.0, 19.0, 24.0][game as usize];
    let ada = rows("Ada", &times, |game, time| height(game) + time);
    let bo = rows("Bo", &times, |game, time| (6.0 + 0.01 * f64::from(game)) * time - 1.0);
    let cy = rows("Cy", &times, |game, time| height(3 - game) + [0.9, 1.1][game as usize % 2] * time);
    let desk = Desk::new();
    desk.write("a.csv", [HEADINGS, &ada, &bo, &cy].concat());
    assert_eq!(first_pair(&desk, "--agent Ada --agent Bo")["stronger"], "Ada");
    let among_three = first_pair(&desk, "");
    assert!(among_three["level"]["p"].as_f64() > Some(0.05), "{among_three}");
    assert!(among_three["slope"]["p"].as_f64().unwrap() < 0.05);
    assert_eq!(among_three["stronger"], Value::Null);
}

#[test]
fn no_test_is_made_without_scatter() {
    let times = [1, 2, 3];
    let same_each_match = rows("Ada", &times, |_, time| 2.0 * time);
    let flat = rows("Bo", &times, |_, _| 1.0);
    let varied = |game: u32, time: f64| 1e6 + 0.7 * f64::from(game) + 0.1 * time;
    let files = [
        same_each_match.clone() + flat.as_str(),
        same_each_match.clone() + flat.replace("Bo,", "Bo,other-").as_str(),
        same_each_match.clone() + same_each_match.replace("Ada", "Bo").as_str(),
        // These differ by 0.3 in every row, give or take rounding.
        rows("Ada", &times, varied) + rows("Bo", &times, |game, time| varied(game, time) + 0.3).as_str(),
    ];
    let desk = Desk::new();
    for file in files {
        let pair = first_pair(desk.write("a.csv", HEADINGS.to_owned() + file.as_str()), "");
        assert_eq!(
            [&pair["level"]["p"], &pair["slope"]["p"], &pair["stronger"]],
            [&Value::Null; 3],
            "{file}"
        );
        assert!(desk.run("compare a.csv").contains("no test can be made, as the difference is the same"));
    }
}

#[test]
fn parallel_lines_are_tested_by_their_level_alone() {
    let ada = rows("Ada", &[1, 2, 3], |game, time| 10.0 + f64::from(game) + 0.1 * time);
    let bo = rows("Bo", &[1, 2, 3], |_, time| 0.1 * time);
    let desk = Desk::new();
    let pair = first_pair(desk.write("a.csv", [HEADINGS, &ada, &bo].concat()), "");
    // SciPy's `ttest_1samp([10, 11, 12, 13], 0)`.
    assert!((pair["level"]["p"].as_f64().unwrap() - 0.000385617152).abs() < 1e-9, "{pair}");
    assert_eq!(pair["slope"]["p"], Value::Null);
    assert!(desk.run("compare a.csv").contains("Ada has a stronger preference than Bo"));
}

#[test]
fn a_steeper_line_is_not_the_stronger_if_it_is_always_lower() {
    let desk = Desk::new();
    let bo = rows("Bo", &[1, 2, 3], |game, time| 20.0 + (5.0 + 0.1 * f64::from(game)) * (time - 2.0));
    for (height, stronger) in [(50.0, None), (20.0, Some("Bo"))] {
        let ada = rows("Ada", &[1, 2, 3], |_, _| height);
        let pair = first_pair(desk.write("a.csv", [HEADINGS, &ada, &bo].concat()), "");
        assert_eq!(pair["level"]["p"], Value::Null);
        assert_eq!(pair["stronger"].as_str(), stronger);
    }
}

#[test]
fn a_short_match_is_named_and_does_not_reverse_the_verdict() {
    let times = [5, 15, 60, 120];
    let ada = rows("Ada", &times, |game, time| (9.0 + 0.1 * f64::from(game)) * time);
    let bo = rows("Bo", &times, |game, time| 150.0 + f64::from(game % 2) + 2.0 * time);
    let desk = Desk::new();
    desk.write("a.csv", [HEADINGS, &ada, &bo, "Ada,9,5,45\nAda,9,15,135\nCy,1,5,\n"].concat());
    let printed = desk.run("compare a.csv --out plots");
    for part in ["Ada has a stronger preference than Bo", "too short: Ada's match `9`", "Cy has no values"] {
        assert!(printed.contains(part), "{printed}");
    }
    assert_eq!(first_pair(&desk, "")["left_out"][0]["reason"], "short");
}
