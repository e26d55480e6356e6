//! `greenroom compare`.

mod files;
mod statistics;

use crate::desk::Desk;

/// Six matches each. Ada's gold grows faster than Bo's until time 50, and Cy's is like Bo's.
fn games() -> String {
    let mut text = "agent,match,time,gold\n".to_owned();
    for (agent, rate) in [("Ada", 0.3), ("Bo", 0.2), ("<Cy>", 0.2)] {
        for (game, time) in (0..6).flat_map(|game| (1..=100).map(move |time| (game, time))) {
            let luck = f64::from((game + agent.len() as u8) % 6) * 0.004;
            let root = 1.0 + (if time <= 50 { rate } else { 0.2 } + luck) * f64::from(time);
            text += &format!("{agent},{game},{time},{:.4}\n", root.powi(3));
        }
    }
    text
}

#[test]
fn it_finds_the_root_the_lines_and_the_stronger_preference_in_each_period() {
    let desk = Desk::new();
    desk.write("games.csv", games());
    let found = desk.json("compare games.csv --split 50 --out plots")["findings"].take();
    assert_eq!([&found[0]["root"], &found[1]["root"]], [3, 3]);
    assert_eq!(found[0]["lines"][1]["matches"], 6);
    assert!((found[0]["lines"][1]["slope"].as_f64().unwrap() - 0.31).abs() < 0.001);
    let stronger =
        |period: usize| [0, 1, 2].map(|pair| found[period]["differences"][pair]["stronger"].as_str());
    assert_eq!(stronger(0), [Some("Ada"), None, Some("Ada")]);
    assert_eq!(stronger(1), [None; 3]);
    assert!(desk.read("plots/figure-1b.svg").contains("cube root of gold"));
    let report = desk.read("plots/report.html");
    assert!(report.contains("&lt;Cy&gt;") && !report.contains("<Cy>"));
    assert!(desk.run("compare games.csv --split 50").contains("Ada has a stronger preference than Bo"));
}

#[test]
fn matches_of_unequal_length_are_tested_on_the_times_that_they_share() {
    let mut text = "agent,match,time,date,gold\n".to_owned();
    for (agent, length, shift) in [("Ada", 200, 0), ("Bo", 50, 1)] {
        for (game, time) in (0..6).flat_map(|game| (1..=length).map(move |time| (game, time))) {
            let gold = 100.0 * (1.0 - (-f64::from(time) / 30.0).exp()) + f64::from((game + shift) % 6);
            text += &format!("{agent},{game},{time},2024-01-05,${gold:.2}\n");
        }
    }
    let desk = Desk::new();
    let output = desk.write("games.csv", text).attempt("compare games.csv");
    assert!(
        output.stdout.contains("tested from 1 to 50") && output.stdout.contains("cannot be told apart"),
        "{}",
        output.stdout
    );
    assert!(output.stderr.contains("`date` is left out"));
    desk.refuses("compare games.csv games.csv", &["named twice"]);
}

#[test]
fn a_file_gives_the_same_however_a_spreadsheet_saved_it() {
    let desk = Desk::new();
    let clean = games();
    let expected = desk.write("games.csv", &clean).json("compare games.csv");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for saved in [
        clean.replace(',', ";").replace('.', ",").into_bytes(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        format!(
            "Season 2,,,\n,,,\n\n{},,,\n",
            clean.replace("agent,match,time,gold", " Agent ,MATCH,Turn,Gold")
        )
        .into_bytes(),
        format!("sep=;\n{}", clean.replace(',', ";")).into_bytes(),
        utf16(&format!("\u{feff}{}", clean.replace(',', "\t"))),
    ] {
        assert_eq!(desk.write("saved.csv", saved).json("compare saved.csv"), expected);
    }
}

#[test]
fn what_is_in_doubt_is_named() {
    let desk = Desk::new();
    let refuses = |text: &str, parts: &[&str]| desk.write("a.csv", text).refuses("compare a.csv", parts);
    refuses("agent;time;gold\na;1;1.234\nb;1;2", &["a.csv:2", "1.234 or 1234", "--decimal"]);
    desk.run("compare a.csv --decimal comma");
    refuses("agent;time;gold\na;1;1.5\nb;1;2,5", &["a.csv:3", "`2,5`", "not a number"]);
    refuses("agent,time,gold\na,1,1,5\nb,1,2", &["a.csv:2", "more cells"]);
    refuses("agent,time,Gold,gold\na,1,1,5", &["two columns"]);
    refuses("agent,time,gold\na,1,1\n\na,1,2\nb,1,1", &["a.csv:4", "two rows"]);
    refuses("agent,time,gold\nAda,1,1\nADA,2,1\nBo,1,1", &["a.csv:3", "same as `Ada`"]);
    refuses("agent,time,gold\nAda,1,1\nBo,1,1\nTotal,2,2", &["a.csv:4", "a total"]);
    refuses("player,time,gold\na,1,1", &["`agent`"]);
    refuses("agent,time,gold\na,1,1", &["from 2 to 8"]);
}
