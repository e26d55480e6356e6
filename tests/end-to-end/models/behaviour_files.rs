//! How `infer` reads a `behaviour.csv` that was edited, or left by a killed run.

use serde_json::Value;

use super::PLAIN;
use crate::desk::Desk;

/// A desk with a short match, and its `behaviour.csv`.
fn played() -> (Desk, String) {
    let desk = Desk::new();
    desk.run(&format!("{PLAIN} --out match --set world.duration=40s"));
    let clean = desk.read("match/behaviour.csv");
    (desk, clean)
}

/// Changes the cells of each row under the headings.
fn edited(text: &str, edit: impl Fn(&mut Vec<String>)) -> String {
    let (headings, rows) = text.split_once('\n').unwrap();
    let mut edited = format!("{headings}\n");
    for row in rows.lines() {
        let mut cells = row.split(',').map(str::to_owned).collect();
        edit(&mut cells);
        edited += &(cells.join(",") + "\n");
    }
    edited
}

fn summaries(desk: &Desk, text: &str, flags: &str) -> Value {
    desk.write("a.csv", text).json(&format!("infer a.csv --summaries {flags}"))
}

#[test]
fn percentages_headings_and_unicode_give_the_clean_result() {
    let (desk, clean) = played();
    let expected = summaries(&desk, &clean, "");
    assert_eq!(summaries(&desk, &edited(&clean, |cells| cells[5].push('%')), ""), expected);
    let renamed = clean.replacen("time,agent", "Second,Player", 1);
    assert_eq!(summaries(&desk, &renamed, "--agent-column player --time-column second"), expected);
    desk.refuses("infer a.csv", &["`Second`, `Player`", "--agent-column"]);

    let accented = clean.replace("red", "réd").replacen("réd", "re\u{301}d", 100);
    assert_eq!(summaries(&desk, &accented, "--agent re\u{301}d-1")["réd-1"], expected["red-1"]);
    desk.write("a.csv", edited(&clean, |cells| cells[3].push('%')));
    desk.refuses("infer a.csv", &["a.csv:2", "`x` cannot be a percentage"]);
    desk.write("a.csv", clean.replacen("red-1", "\"red-1", 1))
        .refuses("infer a.csv", &["a.csv:5", "never closed"]);
}

#[test]
fn other_players_faults_do_not_stand_in_the_way() {
    let (desk, clean) = played();
    let expected = summaries(&desk, &clean, "")["red-1"].take();
    let faulty = edited(&clean, |cells| match cells[1].as_str() {
        "blue-1" => cells[0] = "soon".into(),
        "red-2" => cells[5] = "fine".into(),
        _ => {}
    });
    let twins: String = clean.split_inclusive('\n').filter(|row| row.contains("red-3")).collect();
    assert_eq!(summaries(&desk, &(faulty + twins.as_str()), "--agent red-1")["red-1"], expected);
    desk.refuses("infer a.csv", &["a.csv:2", "`soon`"]);
}

#[test]
fn players_of_different_matches_are_not_taken_for_teammates() {
    let (desk, clean) = played();
    let text = edited(&clean, |cells| cells.push(if cells[1] == "red-3" { "2" } else { "1" }.into()));
    desk.write("a.csv", text.replacen('\n', ",match_id\n", 1));
    desk.refuses("infer a.csv", &["a.csv:7", "one match at a time"]);
}

#[test]
fn a_row_that_a_killed_run_tore_is_left_out() {
    let (desk, clean) = played();
    // A living player's row ends with a number, which could be torn too.
    let row = clean.lines().rfind(|row| !row.ends_with(',')).unwrap();
    let before = &clean[..clean.rfind(row).unwrap()];
    let expected = summaries(&desk, before, "");
    desk.write("match/behaviour.csv", before);
    let comparison = desk.json("compare match");
    for length in [1, 6, 20, row.len() - 6, row.len() - 2, row.len() - 1] {
        desk.write("match/behaviour.csv", format!("{before}{}", &row[..length]));
        assert_eq!(desk.json("infer match --summaries"), expected);
        assert_eq!(desk.json("compare match"), comparison);
    }
    assert!(desk.attempt("infer match").stderr.contains("the last row is left out"));
    let whole = format!("{before}{row}");
    assert_eq!(summaries(&desk, &whole, ""), summaries(&desk, &format!("{whole}\n"), ""));
    assert_eq!(desk.write("a.csv", whole).attempt("infer a.csv").stderr, "");
}
