//! Setting weights, and inferring them.

mod behaviour_files;
mod drift;

use serde_json::{Value, json};

use crate::desk::Desk;

const PLAIN: &str = "run -q --no-replay --set agents.reporters.count=0";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_preset_is_its_weights_and_the_records_say_which() {
    let desk = Desk::new();
    let play = |weights: &str| {
        desk.json(&format!("{PLAIN} --set world.duration=2m --set agents.red.weights={weights}"))
    };
    let (preset, spelled_out) = (play("{preset='guard'}"), play("{duty=1.5,attack=0.2}"));
    assert_eq!(preset["digest"], spelled_out["digest"]);
    assert_ne!(preset["digest"], play("{}")["digest"]);
    assert_eq!(preset["society"]["agents"]["red"]["weights"]["duty"], 1.5);
    Desk::new().refuses("run --set agents.red.weights.preset=gaurd", &["did you mean `guard`"]);
}

#[test]
fn an_adapter_keeps_a_mismatch_close() {
    let desk = Desk::new();
    let lead = |keys: &str| -> f64 {
        let skills = "--set agents.red.skill=expert --set agents.blue.skill=novice --set world.duration=10m";
        let metrics = |seed| desk.json(&format!("{PLAIN} {skills} {keys} --seed {seed}"))["metrics"].take();
        (1..=3).map(metrics).map(|run| number(&run["score.red"]) - number(&run["score.blue"])).sum()
    };
    let (plain, even) = (lead(""), lead("--set agents.red.keeps_even=2"));
    assert!(plain > 15.0 && even.abs() <= 9.0, "{plain} {even}");
}

#[test]
fn inference_tells_attackers_from_defenders_within_its_intervals() {
    let (desk, mut covered) = (Desk::new(), 0);
    let (attack, defend) = ([0.9, 0.2, 0.6], [0.2, 0.9, 0.5]);
    for seed in 1..=3 {
        let keys = ["red", "blue"].map(|side| {
            format!("--set agents.{side}.weights={{attack={},defend={}}}", json!(attack), json!(defend))
        });
        desk.run(&format!("{PLAIN} --seed {seed} --out {seed} {}", keys.join(" ")));
        let found = desk.json(&format!("infer {seed}/behaviour.csv"))["agents"].take();
        for side in ["red", "blue"] {
            let of = |player: usize, weight: &str| &found[format!("{side}-{}", player + 1)][weight];
            let estimate = |player, weight| number(&of(player, weight)["estimate"]);
            assert!(
                estimate(0, "attack") > estimate(1, "attack")
                    && estimate(0, "defend") < estimate(1, "defend")
            );
            assert_eq!(["attack", "use", "hunt"].map(|weight| &of(1, weight)["told"]), [true, false, false]);
            for (player, (attack, defend)) in attack.into_iter().zip(defend).enumerate() {
                for (weight, value) in [("attack", attack), ("defend", defend)] {
                    let interval = number(&of(player, weight)["low"])..=number(&of(player, weight)["high"]);
                    covered += usize::from(interval.contains(&(value / (6.2 + attack + defend))));
                }
            }
        }
    }
    assert!(covered >= 31, "{covered} of 36");
}

#[test]
fn a_weight_that_outweighs_all_the_others_is_within_its_interval() {
    let desk = Desk::new();
    let others = ["defend", "escort", "chase", "return", "use", "hunt", "collect", "cover", "team"];
    let weights = others.map(|weight| format!("{weight}=0.3")).join(",");
    desk.run(&format!("{PLAIN} --out match --set agents.red.weights={{attack=5,{weights}}}"));
    let found = desk.json("infer match");
    let true_share = 5.0 / (5.0 + 9.0 * 0.3);
    for player in ["red-1", "red-2", "red-3"] {
        let attack = &found["agents"][player]["attack"];
        assert!((number(&attack["low"])..=number(&attack["high"])).contains(&true_share), "{attack}");
        assert_eq!(attack["told"], true);
        for other in others {
            assert!(
                number(&found["agents"][player][other]["estimate"]) < number(&attack["estimate"]),
                "{other}"
            );
        }
    }
    assert!(number(&found["agents"]["blue-1"]["attack"]["high"]) < true_share);
}

#[test]
fn nothing_is_told_of_a_player_who_is_unlike_any_in_the_fit() {
    let desk = Desk::new();
    desk.write("circles.rhai", "fn step(cx) { cx.move_along([cos(cx.time), sin(cx.time)]); }");
    desk.run(&format!(
        "{PLAIN} --out match --set agents.dancer={{role='script',side='red',file='circles.rhai'}}"
    ));
    let found = desk.json("infer match");
    assert_eq!(found["unfamiliar"], json!(["dancer"]));
    for weight in found["agents"]["dancer"].as_object().unwrap().values() {
        assert_eq!(
            [&weight["told"], &weight["low"], &weight["high"]],
            [&json!(false), &json!(0.0), &json!(1.0)]
        );
    }
    assert!(desk.run("infer match --agent dancer").contains("cannot tell: it plays unlike any participant"));
}

#[test]
fn nothing_is_told_of_a_player_who_pursues_no_task() {
    let desk = Desk::new();
    desk.run(&format!("{PLAIN} --out match --set agents.red.weights={{drive=0,caution=0}}"));
    assert_eq!(desk.json("infer match --clone clone.toml")["unfamiliar"], json!(["red-1", "red-2", "red-3"]));
    assert_eq!(desk.read("clone.toml").matches("No participant plays like this player").count(), 3);
}

#[test]
fn a_clone_spends_its_time_as_its_original_did() {
    let desk = Desk::new();
    let original = desk
        .json(&format!("{PLAIN} --out match --set agents.red.weights.preset=guard --set agents.red.count=1"));
    assert!(desk.run("infer match --agent red-1 --clone clone.toml").contains("the choice hardly arose"));
    let again = desk.json(&format!("{PLAIN} clone.toml --seed 9 --set agents.red.count=0"));
    let defending = |run: &Value, agent: &str| {
        let ticks = |task: &str| number(&run["metrics"][format!("ticks.{task}.{agent}")]);
        ticks("defend") / (ticks("defend") + ticks("attack"))
    };
    assert!((defending(&original, "red-1") - defending(&again, "clone-of-red-1")).abs() < 0.15);
    let by_blue: f64 = ["blue-1", "blue-2", "blue-3"].iter().map(|agent| defending(&original, agent)).sum();
    assert!(defending(&original, "red-1") > by_blue / 3.0 + 0.3);
    assert!(desk.attempt("infer match --clone clone.toml").stderr.contains("already exists"));
}

#[test]
fn behaviour_is_read_as_a_spreadsheet_saves_it_and_little_of_it_tells_nothing() {
    let desk = Desk::new();
    desk.run(&format!("{PLAIN} --out match --set world.duration=3m"));
    let clean = desk.read("match/behaviour.csv");
    let (headings, rows) = clean.split_once('\n').unwrap();
    let saved = format!("\u{feff}My match\n\n{}\n{rows},,,\n", headings.to_uppercase());
    desk.write("saved.csv", saved.replace(',', ";").replace('.', ",").replace('\n', "\r\n"));
    assert_eq!(desk.json("infer saved.csv"), desk.json("infer match"));

    desk.write("brief.csv", clean.lines().take(30).collect::<Vec<_>>().join("\n"));
    let brief = desk.json("infer brief.csv")["agents"]["red-1"].take();
    assert!(brief.as_object().unwrap().values().all(|weight| weight["told"] == false));
    desk.refuses("infer match --agent red-9", &["`red-9`"]);
    desk.write("twice.csv", clean.clone() + rows)
        .refuses("infer twice.csv", &["two rows", "one match at a time"]);
    desk.write("other.csv", "agent,time,gold\na,1,2")
        .refuses("infer other.csv", &["`x`", "greenroom compare"]);
}

#[test]
fn the_defuse_study_gives_its_measures() {
    let desk = Desk::new();
    desk.run("study defuse --seeds 2 --set world.duration=5m --out study");
    let rows = desk.rows("study/summary.csv");
    for metric in ["S", "round_seconds", "share_use"] {
        assert_eq!(rows.iter().filter(|row| row["metric"] == metric && !row["ci_low"].is_empty()).count(), 5);
    }
}
