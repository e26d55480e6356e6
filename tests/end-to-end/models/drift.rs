//! Whether participants still choose as they did when the model behind `infer` was fitted. The model's file has
//! the share of their time that then went to each task, in each game.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::desk::Desk;

const MODEL: &str = include_str!("../../../platform/lab/assets/models/weights.json");
const MATCHES: u32 = 6;
/// How many standard errors a mean share may be off. Some thirty are tested, so chance alone hardly ever does this.
const ALLOWED_ERRORS: f64 = 4.0;
/// A share may be off by this much more, so that a task that is hardly ever taken does not decide.
const ALLOWED_SHARE: f64 = 0.003;

#[derive(Deserialize)]
struct Model {
    reference: Vec<Reference>,
}

#[derive(Deserialize)]
struct Reference {
    /// What was set in the default society.
    keys: BTreeMap<String, Value>,
    tasks: BTreeMap<String, Share>,
}

/// A task's share of the time, over the reference matches.
#[derive(Deserialize)]
struct Share {
    mean: f64,
    deviation: f64,
}

fn references() -> Vec<Reference> {
    serde_json::from_str::<Model>(MODEL).unwrap().reference
}

/// Plays the reference's society with some more flags, and describes each task whose share has moved.
fn drifted_tasks(reference: &Reference, flags: &str) -> Vec<String> {
    let desk = Desk::new();
    let mut command = format!("run -q --no-replay {flags}");
    for (key, value) in &reference.keys {
        command += &format!(" --set {key}={value}");
    }
    let mut means: BTreeMap<&str, f64> = BTreeMap::new();
    for seed in 1..=MATCHES {
        let run = desk.json(&format!("{command} --seed {seed}"));
        let ticks = |task: &String| run["metrics"][format!("ticks.{task}")].as_f64().unwrap();
        let total: f64 = reference.tasks.keys().map(ticks).sum();
        for task in reference.tasks.keys() {
            *means.entry(task).or_default() += ticks(task) / total / f64::from(MATCHES);
        }
    }
    let mut drifted = Vec::new();
    for (task, Share { mean, deviation }) in &reference.tasks {
        let now = means[task.as_str()];
        if (now - mean).abs() > ALLOWED_ERRORS * deviation / f64::from(MATCHES).sqrt() + ALLOWED_SHARE {
            drifted.push(format!(
                "{task} in {}: {now:.3}, and {mean:.3} in the fit",
                reference.keys["world.game"]
            ));
        }
    }
    drifted
}

#[test]
fn participants_choose_as_they_did_when_the_model_was_fitted() {
    let references = references();
    assert_eq!(references.len(), 5);
    let drifted: Vec<String> = references.iter().flat_map(|reference| drifted_tasks(reference, "")).collect();
    assert!(drifted.is_empty(), "fit the model again with platform/benches/weights.py: {drifted:#?}");
}

#[test]
fn a_change_of_a_sixth_in_one_appeal_counts_as_drift() {
    // A weight of 0.7 in place of 0.6 does what that change to the appeal would.
    let flags = "--set agents.red.weights.defend=0.7 --set agents.blue.weights.defend=0.7";
    assert!(drifted_tasks(&references()[0], flags).iter().any(|task| task.starts_with("defend")));
}
