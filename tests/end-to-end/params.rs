//! A script's `params`: none can be misspelt unnoticed, and each agent's own are on the record.

use serde_json::{Value, json};

use crate::desk::Desk;

const DECLARES: &str = r#"
const KEYS = #{ lies: 0.5, patience: "5s", route: [] };
fn start(cx) { cx.record("given", cx.params); }
"#;

fn with_script(script: &str, keys: &str) -> Desk {
    let desk = Desk::new();
    let group = "role = 'script'\nfile = 'mine.rhai'\ncount = 3";
    desk.write("my.toml", format!("world.duration = '1s'\n[agents.mine]\n{group}\n{keys}"));
    desk.write("mine.rhai", script);
    desk
}

#[test]
fn declared_keys_have_defaults_and_kinds_and_any_other_is_refused() {
    let desk = with_script(DECLARES, "params.lies = 4");
    desk.refuses("check my.toml --set agents.mine.params.liess=4", &["params.liess", "did you mean `lies`"]);
    desk.refuses("check my.toml --set agents.mine.params.lies=many", &["params.lies", "number"]);
    desk.run("run my.toml --out run");
    assert_eq!(
        desk.lines("run/given.jsonl")[0]["body"],
        json!({ "lies": 4.0, "patience": 5.0, "route": [] })
    );
}

#[test]
fn a_map_among_the_keys_declares_keys_of_its_own_and_the_table_has_the_defaults() {
    let script = r#"const KEYS = #{ odds: #{ win: 0.5, draw: 0.25 }, stake: 3 }; fn start(cx) { cx.record("given", cx.params); }"#;
    let desk = with_script(script, "params.odds.win = 1");
    desk.refuses(
        "check my.toml --set agents.mine.params.odds.drew=0",
        &["params.odds.drew", "did you mean `draw`"],
    );
    desk.run("run my.toml --out run");
    assert_eq!(desk.lines("run/given.jsonl")[0]["body"]["odds"], json!({ "win": 1.0, "draw": 0.25 }));
    assert_eq!(
        desk.write("agents.csv", desk.run("table run agents")).rows("agents.csv")[0]["params.stake"],
        "3"
    );
}

#[test]
fn a_key_that_the_script_never_mentions_is_refused_in_a_studys_condition_too() {
    let desk = with_script(r#"fn start(cx) { cx.count("lies", cx.params.lies ?? 0); }"#, "");
    desk.run("check my.toml --set agents.mine.params.lies=4");
    desk.refuses("check my.toml --set agents.mine.params.liess=4", &["`liess`", "lies"]);
    desk.write(
        "study.toml",
        "society = 'my.toml'\nseeds = 1\nconditions.liars.'agents.mine.params.liess' = 4",
    );
    desk.refuses("study study.toml", &["`liess`"]);
}

#[test]
fn each_deals_a_list_round_and_run_json_has_what_every_agent_got() {
    let keys = "skill = { each = ['novice', 'expert'] }\n\
                params = { route = { each = [[1, 2], [3]] }, lies = { uniform = [0, 1] } }";
    let desk = with_script(DECLARES, keys);
    desk.refuses("check my.toml --set agents.mine.count=1", &["each"]);
    let summary = desk.json("run my.toml --out run");
    let keys: Vec<&Value> =
        summary["agents"].as_array().unwrap().iter().map(|agent| &agent["keys"]).collect();
    assert_eq!(Vec::from_iter(keys.iter().map(|keys| &keys["skill"])), ["novice", "expert", "novice"]);
    assert_eq!(keys[1]["params"]["route"], json!([3]));
    for (keys, given) in keys.iter().zip(desk.lines("run/given.jsonl")) {
        assert_eq!(keys["params"]["lies"], given["body"]["lies"]);
        assert_eq!(keys["params"]["route"], given["body"]["route"]);
    }
    assert_ne!(keys[0]["params"]["lies"], keys[1]["params"]["lies"]);
}

#[test]
fn a_field_that_is_a_keyword_gets_a_hint() {
    let desk = with_script("fn on_team(cx, body, from) { print(body.terms.until); }", "");
    desk.refuses("check my.toml", &["mine.rhai:1", r#"["until"]"#]);
}

#[cfg(unix)]
#[test]
fn a_process_that_declares_its_keys_is_retired_at_once_for_any_other() {
    let desk = Desk::new();
    desk.write(
        "mine.sh",
        r#"read -r cue; echo '{"tick": 0, "commands": [], "keys": ["lies"]}'; cat > /dev/null"#,
    );
    desk.write("my.toml", "[agents.mine]\nrole = 'process'\ncommand = ['sh', 'mine.sh']\nparams.liess = 4");
    let finished = desk.attempt("run my.toml --trust");
    assert_eq!(finished.status, Some(1), "{}", finished.stderr);
    assert!(
        finished.stderr.contains("tick 0: no key of `params` named `liess`; did you mean `lies`"),
        "{}",
        finished.stderr
    );
}
