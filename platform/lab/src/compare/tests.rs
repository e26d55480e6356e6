//! Whole comparisons, from the text of CSV files to the verdicts.

use greenroom_config::spreadsheet::{Layout, Spreadsheet};
use greenroom_world::Problem;
use serde_json::{Value, json};

use super::read::Reader;
use super::{Finding, Wanted};

/// Compares files called `1.csv`, `2.csv` and so on.
fn compare_files(files: &[&str]) -> Result<Vec<Finding>, Problem> {
    let wanted = Wanted { indicators: &[], agents: &[], periods: 1 };
    let mut reader = Reader::new(&wanted);
    for (text, number) in files.iter().zip(1..) {
        reader.add(&Spreadsheet::new(format!("{number}.csv"), (*text).to_owned(), &Layout::default())?)?;
    }
    Ok(reader.finish()?.findings(&[]))
}

fn file_of(rows: &[String]) -> String {
    format!("agent,match,time,gold\n{}", rows.concat())
}

fn compare(rows: &[String]) -> Finding {
    compare_files(&[&file_of(rows)]).unwrap().remove(0)
}

/// An agent's rows for these matches, at every fifth time up to `last_time`. Bo leads until about time 46, and
/// so is the higher in the middle of any match that ends by 80. Ada is the higher in one that lasts until 120.
fn rows(agent: &str, matches: impl IntoIterator<Item = u32>, last_time: u32) -> String {
    let mut text = String::new();
    for number in matches {
        for time in (5..=last_time).step_by(5) {
            let gold = if agent == "Ada" { 9 * time + number % 3 } else { 320 + 2 * time + number % 2 };
            text.push_str(&format!("{agent},{number},{time},{gold}\n"));
        }
    }
    text
}

fn first_verdict(finding: &Finding) -> String {
    finding.verdicts().next().unwrap()
}

fn first_pair(finding: &Finding) -> Value {
    json!(finding.differences[0])
}

/// Checks that adding `extra` rows changes no figure about Ada and Bo, and that the verdict ends with `note`.
#[track_caller]
fn check_left_out(usual: &[String], extra: &[String], note: &str) {
    let expected = compare(usual);
    assert_eq!(first_pair(&expected)["stronger"], "Ada");
    let found = compare(&[usual, extra].concat());
    for key in ["tested", "root", "matches", "paired", "level", "slope", "stronger"] {
        assert_eq!(first_pair(&found)[key], first_pair(&expected)[key], "{key}");
    }
    assert!(first_verdict(&found).ends_with(note), "{}", first_verdict(&found));
}

#[test]
fn a_short_match_is_left_out_and_named() {
    let paired = [rows("Ada", 1..=4, 120), rows("Bo", 1..=4, 120)];
    let unpaired = [rows("Ada", 1..=4, 120), rows("Bo", 5..=8, 120)];
    for usual in [paired, unpaired] {
        check_left_out(&usual, &[rows("Ada", [9], 15)], "Left out as too short: Ada's match `9`");
        check_left_out(&usual, &[rows("Bo", [9], 5)], "Left out as too short: Bo's match `9`");
        let both = [rows("Ada", [9], 15), rows("Bo", [9], 15)];
        check_left_out(&usual, &both, "Left out as too short: Ada's match `9`; Bo's match `9`");
    }
}

#[test]
fn a_match_that_starts_late_is_short_too() {
    let usual = [rows("Ada", 1..=4, 120), rows("Bo", 5..=8, 120)];
    check_left_out(&usual, &["Bo,9,115,550\nBo,9,120,560\n".to_owned()], "too short: Bo's match `9`");
}

#[test]
fn only_the_matches_that_both_played_are_used() {
    let usual = [rows("Ada", 1..=4, 120), rows("Bo", 1..=4, 120)];
    check_left_out(&usual, &[rows("Ada", [9], 70)], "Left out as unpaired: Ada's match `9`");
    let cut_off = [rows("Ada", [9], 15), rows("Bo", [9], 120)];
    check_left_out(&usual, &cut_off, "too short: Ada's match `9`. Left out as unpaired: Bo's match `9`");
    check_left_out(&usual, &[rows("Ada", 9..=20, 15), rows("Bo", [9], 15)], "`19` and 1 more");
}

#[test]
fn there_is_no_verdict_if_a_somewhat_shorter_match_reverses_it() {
    let finding = compare(&[rows("Ada", 1..=4, 120), rows("Bo", 5..=8, 120), rows("Bo", [9], 70)]);
    assert_eq!(first_pair(&finding)["stronger"], Value::Null);
    let verdict = first_verdict(&finding);
    assert!(verdict.starts_with("Ada and Bo: no verdict"), "{verdict}");
    assert!(verdict.ends_with("from 5 to 120, without the shorter matches: Bo's match `9`"), "{verdict}");
}

#[test]
fn no_length_of_one_match_reverses_a_verdict() {
    for bos_matches in [1..=4, 5..=8] {
        for last_time in (5..=120).step_by(5) {
            let usual = [rows("Ada", 1..=4, 120), rows("Bo", bos_matches.clone(), 120)];
            let extra = [rows("Ada", [9], last_time), rows("Bo", [9], last_time)];
            let pair = first_pair(&compare(&[usual, extra].concat()));
            assert_ne!(pair["stronger"], "Bo", "{last_time}");
            if last_time >= 110 {
                assert_eq!(pair["stronger"], "Ada");
                assert_eq!(pair["matches"], json!([5, 5]));
            }
        }
    }
}

#[test]
fn a_left_out_match_of_several_files_is_named_with_its_file() {
    let usual = file_of(&[rows("Ada", 1..=4, 120), rows("Bo", 1..=4, 120)]);
    let findings = compare_files(&[&usual, "agent,time,gold\nAda,5,45\nAda,10,90\n"]).unwrap();
    assert!(first_verdict(&findings[0]).ends_with("too short: Ada's match in 2.csv"));
}

#[test]
fn a_plain_number_that_may_have_lost_its_percent_sign_is_refused() {
    let file = |percentage: &str, plain: &str| format!("agent,time,hits\nAda,1,{percentage}\nBo,1,{plain}\n");
    for (percentage, plain) in [("45%", "50"), ("45%", "3"), ("45%", "-1.5"), ("600%", "50"), ("0.4%", "0.5")]
    {
        let error = compare_files(&[&file(percentage, plain)]).err().unwrap().to_string();
        for part in ["1.csv:3", "`hits`", &format!("{plain} could be {plain}%")] {
            assert!(error.contains(part), "{error}");
        }
    }
    for (plain, share) in [("0", 0.0), ("0.5", 0.5), ("1", 1.0)] {
        let lines = compare_files(&[&file("45%", plain)]).unwrap().remove(0).lines;
        assert_eq!(lines[0].plotted_means, [Some(0.45)]);
        assert_eq!(lines[1].plotted_means, [Some(share)]);
    }
}

#[test]
fn an_agent_without_values_is_listed_and_changes_no_other_test() {
    let usual = file_of(&[rows("Ada", 1..=4, 120), rows("Bo", 1..=4, 120)]);
    let expected = compare_files(&[&usual]).unwrap().remove(0);
    let with_empty_cells = format!("{usual}Cy,1,5,\nCy,1,10,NA\n");
    for files in [vec![with_empty_cells.as_str()], vec![usual.as_str(), "agent,time,faith\nCy,5,1\n"]] {
        let finding = compare_files(&files).unwrap().remove(0);
        assert_eq!(finding.lines[2].agent, "Cy");
        assert_eq!(finding.verdicts().last().unwrap(), "Bo and Cy: no test can be made, as Cy has no values");
        assert_eq!(first_pair(&finding), first_pair(&expected));
    }
}
