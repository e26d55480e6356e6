//! From behaviour to weights. A small network, which `platform/benches/weights.py` fits on matches of participants
//! with known weights, reads each player's summary. `docs/models.md` has the method.

mod players;
mod summary;

use std::collections::BTreeMap;

use greenroom_world::{Problem, Side};
pub use players::summarise;
use serde::{Deserialize, Serialize};
use summary::Summary;

/// A weight is not told by the data if its interval keeps more than this share of the width that it has without any.
const UNTOLD_ABOVE: f64 = 0.75;
/// An agent that always takes an option shows only that its weight is high, and that is worth telling.
const SURELY_STRONG: f64 = 0.06;
const LEAST_SECONDS: usize = 20;
/// A clone's weights add up to what a participant's do by default, so that it can take other weights from there.
const CLONES_SUM: f64 = 7.5;

#[derive(Deserialize)]
pub struct Model {
    /// Each weight, with the width of the middle 95% of its shares in the matches that it was fitted on.
    weights: Vec<(String, f64)>,
    /// A row for each output of a layer, with its bias last.
    layers: Vec<Vec<Vec<f64>>>,
}

/// A weight's share of the sum of all, with its 95% interval.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Estimate {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
    pub told: bool,
}

pub type Estimates = Vec<(String, Estimate)>;

impl Model {
    pub fn built_in() -> Result<Self, Problem> {
        serde_json::from_str(include_str!("../../assets/models/weights.json")).map_err(Problem::new)
    }

    pub fn estimate(&self, summary: &Summary) -> Estimates {
        let mut outputs = summary.numbers.clone();
        for (layer, depth) in self.layers.iter().zip(1..) {
            let output = |row: &Vec<f64>| {
                row.iter()
                    .zip(outputs.iter().chain(&[1.0]))
                    .map(|(weight, input)| weight * input)
                    .sum::<f64>()
            };
            outputs = layer
                .iter()
                .map(output)
                .map(|sum| if depth < self.layers.len() { sum.max(0.0) } else { sum })
                .collect();
        }
        let (count, rounded) = (self.weights.len(), |share: f64| (share.clamp(0.0, 1.0) * 1e4).round() / 1e4);
        let mean = |place: usize| outputs[place].max(0.001);
        let total: f64 = (0..count).map(mean).sum();
        let one = |(place, (name, width)): (usize, &(String, f64))| {
            let estimate = rounded(mean(place) / total);
            let (low, high) = (
                rounded(outputs[count + place]).min(estimate),
                rounded(outputs[2 * count + place]).max(estimate),
            );
            let had_occasion = summary.occasions(name) >= LEAST_SECONDS;
            (
                name.clone(),
                Estimate {
                    estimate,
                    low,
                    high,
                    told: had_occasion && (high - low <= UNTOLD_ABOVE * width || low >= SURELY_STRONG),
                },
            )
        };
        self.weights.iter().enumerate().map(one).collect()
    }
}

/// A society with a group for each of these players.
pub fn clones(players: &BTreeMap<&String, (&Summary, Estimates)>) -> String {
    let mut text = "# Clones from `greenroom infer`. Copy a group into a society, or run this to add them to the default.\n\nextends = \"newsroom\"\n".to_owned();
    let mut groups = Vec::new();
    for (agent, (summary, estimates)) in players {
        let name: String = agent
            .chars()
            .map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' })
            .take(40)
            .collect();
        let group = (1..)
            .map(|number| {
                format!("clone-of-{name}{}", if number > 1 { format!("_{number}") } else { String::new() })
            })
            .find(|group| !groups.contains(group));
        let (group, side) =
            (group.unwrap_or_default(), Side::named(&summary.side.to_lowercase()).unwrap_or(Side::Red));
        text += &format!("\n[agents.{group}]\nrole = \"participant\"\nside = \"{side}\"\n");
        for (weight, Estimate { estimate, told, .. }) in estimates {
            text += &format!(
                "weights.{weight} = {:.3}{}\n",
                estimate * CLONES_SUM,
                if *told { "" } else { " # a guess" }
            );
        }
        groups.push(group);
    }
    text
}
