//! In a study's tables, a metric that a run does not name is 0 only where it truly is.

use crate::desk::Desk;

/// Plays one seed of each condition.
fn study(society: &str, vary: &str) -> Desk {
    let desk = Desk::new();
    desk.write("my.toml", format!("world.duration = '1s'\n{society}"));
    desk.write("study.toml", format!("society = 'my.toml'\nseeds = 1\n[vary]\n{vary}"));
    desk.run("study study.toml --out out");
    desk
}

fn column(desk: &Desk, folder: &str, metric: &str) -> Vec<String> {
    let rows = desk.rows(&format!("{folder}/results.csv"));
    rows.iter().map(|row| row.get(metric).unwrap_or_else(|| panic!("no `{metric}`")).clone()).collect()
}

/// A group of scripts that do this once.
fn group(name: &str, start: &str) -> String {
    format!(
        "agents.{name} = {{ role = 'script', body = false, params.n = 0, code = 'const KEYS = #{{ n: 0 }}; fn start(cx) {{ {start} }}' }}\n"
    )
}

const ADD_N: &str = r#"if cx.params.n > 0 { cx.count("a", cx.params.n * 1.0); }"#;
const ADD_ONE: &str = r#"cx.count("a", 1.0);"#;

#[test]
fn an_agents_ticks_have_no_value_in_a_society_too_large_to_list() {
    let society =
        format!("agents.red = {{ role = 'participant', side = 'red', count = 1 }}\n{}", group("crowd", ""));
    let desk = study(&society, "'agents.crowd.count' = [1, 1000]");
    let all = column(&desk, "out", "ticks.attack");
    assert!(all[0] == all[1] && !all[0].is_empty());
    assert_eq!(column(&desk, "out", "ticks.attack.red-1"), [&all[0], ""]);
}

#[test]
fn a_share_is_zero_for_a_group_that_added_nothing_and_blank_for_one_that_is_not_there() {
    let society = group("b", ADD_N) + group("c", ADD_ONE).as_str();
    let desk = study(&society, "'agents.b.count' = [0, 1]\n'agents.b.params.n' = [0, 5]");
    assert_eq!(column(&desk, "out", "a.b"), ["", "", "0", "5"]);
    assert_eq!(column(&desk, "out", "a.c"), ["1"; 4]);
    assert_eq!(column(&desk, "out", "a"), ["1", "1", "1", "6"]);
}

#[test]
fn a_count_about_an_agent_is_blank_where_there_is_no_such_agent() {
    let society = group("b", r#"if cx.params.n > 0 { cx.count("told." + cx.name, 1.0); }"#);
    let desk = study(&society, "'agents.b.count' = [1, 2]\n'agents.b.params.n' = [0, 1]");
    assert_eq!(column(&desk, "out", "told.b-1"), ["0", "1", "0", "1"]);
    assert_eq!(column(&desk, "out", "told.b-2"), ["", "", "0", "1"]);
}

#[test]
fn a_count_that_was_refused_is_blank() {
    let society = group("b", r#"let n = cx.params.n * 1.0; if n < 2.0 { cx.count("ratio", n / n); }"#);
    let desk = study(&society, "'agents.b.params.n' = [0, 1, 2]");
    assert_eq!(column(&desk, "out", "ratio"), ["", "1", "0"]);
}

#[test]
fn a_column_means_one_thing_though_its_name_clashes_in_only_some_runs() {
    let own = r#"cx.count("a", 2.0); if cx.params.n > 0 { cx.count("a.b", 40.0); }"#;
    let desk = study(&(group("b", ADD_ONE) + group("c", own).as_str()), "'agents.c.params.n' = [0, 1]");
    assert_eq!(column(&desk, "out", "a.b"), ["0", "40"]);
    assert_eq!(column(&desk, "out", "a.group.b"), ["1", "1"]);
}

#[test]
fn runs_that_were_stored_without_a_roster_get_no_false_zero() {
    let society = group("b", ADD_ONE) + group("c", ADD_ONE).as_str();
    let desk = study(&society, "'agents.b.count' = [0, 1]");
    let database = rusqlite::Connection::open(desk.path("out/study.sqlite")).unwrap();
    let as_stored_before = r#"
        UPDATE runs SET metrics = '{"a": 1}', counts = '{"a": ["c"]}' WHERE condition = 0;
        UPDATE runs SET metrics = '{"a": 2, "a.b": 1, "a.c": 1, "ticks.roam.c-1": 9}',
            counts = '{"a": ["b", "c"], "ticks.roam.c-1": ["c"]}' WHERE condition = 1;"#;
    database.execute_batch(as_stored_before).unwrap();
    desk.run("merge out --out again");
    assert_eq!(column(&desk, "again", "a.b"), ["", "1"]);
    assert_eq!(column(&desk, "again", "a.c"), ["1", "1"]);
    assert_eq!(column(&desk, "again", "ticks.roam.c-1"), ["", "9"]);
}
