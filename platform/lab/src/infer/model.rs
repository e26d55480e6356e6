//! The multilayer perceptron that maps a player's summary to the mean and two quantiles of each weight.

use greenroom_world::Problem;
use serde::{Deserialize, Serialize};

use super::summary::Summary;

/// The data tells a weight if its interval has at most this share of the width that it has without any data.
const MAX_TOLD_WIDTH: f64 = 0.75;
/// A weight is also told if its interval starts at this share or above. An agent that always takes an option
/// shows only that its weight is high, and that is worth telling.
const SURELY_HIGH_SHARE: f64 = 0.06;
/// No weight is told unless it could have made a difference for this many seconds.
const MIN_RELEVANT_SECONDS: usize = 20;
/// The network may give a mean of 0 or less, which is raised to this.
const MIN_MEAN: f64 = 0.001;
/// Shares are rounded to four decimal places.
const ROUNDING_SCALE: f64 = 1e4;

/// A fitted network.
#[derive(Deserialize)]
pub struct Model {
    /// Each weight's name, with the width of the middle 95% of its shares in the matches of the fit.
    weights: Vec<(String, f64)>,
    /// Each layer has a row of coefficients for each of its outputs, with the bias last.
    layers: Vec<Vec<Vec<f64>>>,
}

/// A weight's share of the sum of all weights, with its 95% interval.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Estimate {
    /// The mean share.
    pub estimate: f64,
    /// The 2.5% quantile.
    pub low: f64,
    /// The 97.5% quantile.
    pub high: f64,
    /// Whether the data says enough about this weight. If not, the estimate is close to the average player's.
    pub told: bool,
}

/// A player and its estimated weights.
pub struct Player {
    /// The player's name in the file.
    pub name: String,
    /// What the estimates were made from.
    pub summary: Summary,
    /// Each weight's name and estimate.
    pub estimates: Vec<(String, Estimate)>,
}

impl Model {
    /// The fit that is embedded in the program.
    pub fn built_in() -> Result<Self, Problem> {
        serde_json::from_str(include_str!("../../assets/models/weights.json")).map_err(Problem::new)
    }

    /// Estimates the weights of the player called `name`.
    pub fn estimate(&self, name: String, summary: Summary) -> Player {
        let outputs = self.forward_pass(&summary.statistics);
        let (means, quantiles) = outputs.split_at(self.weights.len());
        let (lows, highs) = quantiles.split_at(self.weights.len());
        let total: f64 = means.iter().map(|mean| mean.max(MIN_MEAN)).sum();
        let mut estimates = Vec::new();
        for (index, (weight, prior_width)) in self.weights.iter().enumerate() {
            let estimate = rounded_share(means[index].max(MIN_MEAN) / total);
            let low = rounded_share(lows[index]).min(estimate);
            let high = rounded_share(highs[index]).max(estimate);
            let was_relevant = summary.relevant_seconds(weight) >= MIN_RELEVANT_SECONDS;
            let is_informative = high - low <= MAX_TOLD_WIDTH * prior_width || low >= SURELY_HIGH_SHARE;
            estimates.push((
                weight.clone(),
                Estimate { estimate, low, high, told: was_relevant && is_informative },
            ));
        }
        Player { name, summary, estimates }
    }

    /// Runs the network. Every layer but the last has a ReLU activation.
    fn forward_pass(&self, inputs: &[f64]) -> Vec<f64> {
        let mut values = inputs.to_vec();
        for (index, layer) in self.layers.iter().enumerate() {
            let is_hidden = index + 1 < self.layers.len();
            // The input that the bias multiplies.
            values.push(1.0);
            let mut outputs = Vec::with_capacity(layer.len());
            for row in layer {
                let sum: f64 = row.iter().zip(&values).map(|(coefficient, value)| coefficient * value).sum();
                outputs.push(if is_hidden { sum.max(0.0) } else { sum });
            }
            values = outputs;
        }
        values
    }
}

fn rounded_share(share: f64) -> f64 {
    (share.clamp(0.0, 1.0) * ROUNDING_SCALE).round() / ROUNDING_SCALE
}
