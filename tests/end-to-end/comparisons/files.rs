//! How `compare` reads its files: as the clean file, or not at all.

use serde_json::Value;

use crate::desk::Desk;

/// Three matches each, with a row made by `row` from the agent, the match, the time and a whole number of gold.
fn file(headings: &str, row: impl Fn(&str, u32, u32, u32) -> String) -> String {
    let mut text = format!("{headings}\n");
    for (agent, rate) in [("Ada", 7), ("Bo", 20)] {
        for game in 1..=3 {
            for time in 1..=3 {
                text += &row(agent, game, time, rate * time + (game * rate + time * game) % 5);
                text.push('\n');
            }
        }
    }
    text
}

fn clean() -> String {
    file("agent,match,time,gold", |agent, game, time, gold| format!("{agent},{game},{time},{gold}"))
}

/// The clean file with a last column of notes, which are given by the lines that they are on.
fn with_notes(notes: &[(usize, &str)]) -> String {
    let mut text = String::new();
    for (line, number) in clean().lines().zip(1..) {
        let note = notes.iter().find(|(own, _)| *own == number).map_or("", |(_, note)| note);
        text += &format!("{line},{}\n", if number == 1 { "note" } else { note });
    }
    text
}

fn findings(text: &str, flags: &str) -> Value {
    Desk::new().write("a.csv", text).json(&format!("compare a.csv {flags}"))["findings"].take()
}

#[track_caller]
fn reads_as_clean(text: &str, flags: &str) {
    assert_eq!(findings(text, flags), findings(&clean(), ""), "{text}");
}

#[track_caller]
fn refuses(text: &str, flags: &str, parts: &[&str]) {
    Desk::new().write("a.csv", text).refuses(&format!("compare a.csv {flags}"), parts);
}

#[test]
fn a_percentage_is_a_share_of_one() {
    let with_ada_as = |written: fn(u32) -> String| {
        file("agent,match,time,accuracy", |agent, game, time, gold| {
            let value = if agent == "Ada" { written(gold) } else { format!("0.{gold}") };
            format!("{agent},{game},{time},{value}")
        })
    };
    let percentages = with_ada_as(|gold| format!("{gold}.7%"));
    let found = findings(&percentages, "");
    assert_eq!(found, findings(&with_ada_as(|gold| format!("0.{gold:02}7")), ""));
    assert_eq!(found[0]["differences"][0]["stronger"], "Bo");
    refuses(&(percentages + "Bo,3,4,82\n"), "", &["a.csv:20", "82 could be 82%"]);
}

#[test]
fn an_indicator_has_one_unit_in_all_files() {
    let desk = Desk::new();
    desk.write("a.csv", "agent,time,gold\nAda,1,$5\n").write("b.csv", "agent,time,gold\nBo,1,€4\n");
    desk.refuses("compare a.csv b.csv", &["b.csv:2", "both $ and €"]);
    desk.write("b.csv", "agent,time,gold\nBo,1,4%\n").refuses("compare a.csv b.csv", &["both % and $"]);
    desk.refuses("compare a.csv ./a.csv", &["named twice"]);
}

#[test]
fn an_open_quote_is_refused_on_its_line() {
    refuses(&with_notes(&[(5, "\"late start")]), "", &["a.csv:5", "never closed"]);
    refuses(&with_notes(&[(19, "\"late start")]), "--indicator gold", &["a.csv:19", "never closed"]);
    for closer in ["\"early end", "\"a sound note\"", "a map of 12\"", "\""] {
        refuses(&with_notes(&[(5, "\"late start"), (9, closer)]), "", &["a.csv:5", "a quote on line 9"]);
    }
    refuses(&with_notes(&[(5, "\""), (6, "\"")]), "", &["a.csv:5", "a quote on line 6"]);
    refuses(&format!("\"Season 2\n{}", clean()), "", &["a.csv:1", "never closed"]);
}

#[test]
fn sound_quotes_are_read() {
    let notes = [
        (2, "\"late, then\nearly, at 3, 4 and 5\""),
        (3, "a map of 12\""),
        (4, "\"said \"\"no\"\"\""),
        (5, "\"Big\" Bo"),
        (6, "\"\""),
    ];
    reads_as_clean(&with_notes(&notes), "");
    refuses(&(with_notes(&notes) + "\nBo,3,4,much,\n"), "", &["a.csv:22", "`much`"]);
}

#[test]
fn a_file_that_was_cut_off_or_joined_to_another_table_is_refused() {
    reads_as_clean(clean().trim_end(), "");
    refuses(&(with_notes(&[]) + "Bo,3,4,8"), "", &["a.csv:20", "cut off"]);
    let joined = clean() + "agent,time,match,gold\nBo,4,3,80\n";
    refuses(&joined, "--agent Ada --agent Bo", &["a.csv:20", "headings differ"]);
    reads_as_clean(&clean().replacen("Bo,", "\u{feff}\"agent\",match,time,gold\nBo,", 1), "");
}

#[test]
fn names_that_differ_only_in_normalisation_are_the_same() {
    let spelled = |accent_of: fn(&str, u32) -> &'static str, heading: &str| {
        file(heading, |agent, game, time, gold| {
            let accent = accent_of(agent, time);
            format!("{agent}{accent},m{accent}{game},{time},{gold}")
        })
    };
    let composed = spelled(|_, _| "é", "agent,match,time,blé");
    let mixed = spelled(
        |agent, time| if agent == "Ada" || time == 2 { "e\u{301}" } else { "é" },
        "agent,match,time,ble\u{301}",
    );
    let expected = findings(&composed, "");
    assert_eq!(findings(&mixed, ""), expected);
    assert_eq!(findings(&mixed, "--agent Adaé --agent Boe\u{301} --indicator blé"), expected);
    assert_eq!(findings(&composed, "--indicator ble\u{301}"), expected);
}

#[test]
fn names_that_differ_by_a_slip_are_refused_in_one_file_or_two() {
    refuses(&(clean() + "B\u{200b}o,4,1,5\n"), "", &["a.csv:20", "same as `Bo`", "B\\u{200b}o"]);
    refuses(&(clean() + "Bo\0,4,1,5\n"), "", &["a.csv:20", "not UTF-8 text"]);
    // These Thai names differ by a tone mark, which has no width.
    let thai = findings(&clean().replace("Ada", "ไก").replace("Bo", "ไก่"), "");
    assert_eq!(thai[0]["differences"][0]["stronger"], "ไก่");
    refuses(&(clean() + "Ｂｏ,4,1,5\n"), "", &["same as `Bo`"]);
    refuses(&(clean() + "BO,4,1,5\n"), "--agent Ada --agent Bo", &["same as `Bo`"]);
    refuses(&(clean() + "Bo,3.0,4,5\n"), "", &["`3.0` may or may not be the same as `3`"]);
    let desk = Desk::new();
    desk.write("a.csv", clean()).write("b.csv", clean().to_lowercase());
    desk.refuses("compare a.csv b.csv", &["b.csv:2", "same as `Ada`"]);
}

#[test]
fn flags_name_the_columns_and_a_refusal_lists_the_headings() {
    let text = clean().replace("agent,match,time,gold", "My games,,,\nPlayer,Lobby,Game Turn,Gold");
    let headings = "`Player`, `Lobby`, `Game Turn`, `Gold`";
    refuses(&text, "", &["`agent`", headings, "--agent-column"]);
    refuses(&text.replace(',', ";"), "--agent-column player", &["`time`", headings, "--time-column"]);
    let flags = "--agent-column player --time-column game_turn";
    refuses(&text, flags, &["two rows", headings, "--match-column"]);
    refuses(&text, &format!("{flags} --match-column room"), &["`room`", headings]);
    refuses(&text, &format!("{flags} --match-column player"), &["a column of their own"]);
    reads_as_clean(&text, &format!("{flags} --match-column Lobby"));
    reads_as_clean(&format!("Agent,all\n{}", clean()), "");
}

#[test]
fn an_identifier_is_never_silently_an_indicator() {
    reads_as_clean(&clean().replace("match", "Match ID"), "");
    // The first column counts the rows, and the last numbers the matches.
    for [first, second, last] in [["", "player_id", "seed"], ["X", "Unnamed: 0", "lobby"]] {
        let text =
            file(&format!("{first},agent,match,time,gold,{second},{last}"), |agent, game, time, gold| {
                let index = if agent == "Ada" { 0 } else { 9 } + 3 * (game - 1) + time - 1;
                format!("{index},{agent},{game},{time},{gold},{},{}", agent.len(), 70 + game)
            });
        reads_as_clean(&text, "");
        let warnings = Desk::new().write("a.csv", &text).attempt("compare a.csv").stderr;
        assert_eq!(warnings.matches("is left out").count(), 3, "{warnings}");
        assert_eq!(findings(&text, &format!("--indicator {last}"))[0]["indicator"], last);
    }
}

#[test]
fn data_that_was_not_asked_for_does_not_stand_in_the_way() {
    let twins = file("agent,match,time,gold,faith,faith", |agent, game, time, gold| {
        format!("{agent},{game},{time},{gold},{time},{time}")
    });
    refuses(&twins, "", &["two columns are called `faith`", "--indicator"]);
    refuses(&twins, "--indicator faith", &["two columns"]);
    reads_as_clean(&(twins + "Ada,1,1,,lots,\nBo,,,,3,\n"), "--indicator gold");
    for others in [
        "Cy,1,1,3\nCy,1,1,4",
        "Cy,1,1,much",
        "Cy,1,,3",
        "Cy,,1,3",
        "Cy,1,1,3,5",
        "Cy,1,1,3\nCY,1,2,4",
        "Total,,,900",
    ] {
        let text = format!("{}{others}\n", clean());
        refuses(&text, "", &["a.csv:2"]);
        reads_as_clean(&text, "--agent Ada --agent Bo");
    }
    refuses(&(clean() + "Bo,3,4,3,5\n"), "--agent Ada --agent Bo", &["more cells"]);
    refuses(&(clean() + ",3,4,3\n"), "--agent Ada --agent Bo", &["no `agent`"]);
    refuses(&clean(), "--agent Ada --agent Bob", &["did you mean `Bo`"]);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let wide = |columns: usize| {
        let headings: String = (0..columns).map(|column| format!(",c{column}")).collect();
        format!("agent,time{headings}\nAda,1{0}\nBo,1{0}\n", ",5".repeat(columns))
    };
    refuses(&wide(16_383), "--indicator c1", &["at most 16384 columns"]);
    refuses(&wide(501), "--split 1", &["at most 1000 indicators"]);
    assert_eq!(findings(&wide(16_382), "--indicator c1")[0]["indicator"], "c1");
    refuses(&(clean() + ",".repeat(2 << 20).as_str()), "", &["a.csv:20", "at most 1 MB"]);
    refuses(&format!("{}{},1,1,1\n", clean(), "x".repeat(501)), "", &["a.csv:20", "at most 500 bytes"]);
    // A short row has a missing value for each indicator, so a small file can hold very many.
    refuses(&(wide(1_000) + "Bo,2\n".repeat(100_000).as_str()), "", &["at most 100000000 values"]);
}
