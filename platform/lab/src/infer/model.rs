//! The multilayer perceptron that maps a player's summary to an estimate and an interval for each weight.

use greenroom_world::Problem;
use serde::{Deserialize, Serialize};

use super::novelty::Prototypes;
use super::summary::Summary;

/// The data tells a weight if its interval ends at this share or below.
const SURELY_MODEST_SHARE: f64 = 0.5;
/// A weight is also told if its interval starts at this share or above. An agent that always takes an option
/// shows only that its weight is high, and that is worth telling.
const SURELY_PRESENT_SHARE: f64 = 0.03;
/// No weight is told unless it could have made a difference for this many seconds.
const MIN_RELEVANT_SECONDS: usize = 20;
/// Shares add up to 1, and the network's central outputs usually to about 0.75. A sum below this means that it finds
/// every weight near 0, as for a player who pursues no task at all.
const MIN_SUM_OF_CENTRES: f64 = 0.1;
/// An estimate is at least this share of the largest, so that a clone still takes an option if it has no other.
const MIN_SHARE_OF_LARGEST: f64 = 0.001;
/// Shares are rounded to four decimal places.
const ROUNDING_SCALE: f64 = 1e4;

/// A fitted network.
#[derive(Deserialize)]
pub struct Model {
    /// The weights' names, in the order of the outputs.
    weights: Vec<String>,
    /// The outputs are logarithms of shares to which this has been added, since a weight may be 0.
    share_offset: f64,
    /// Each layer has a row of coefficients for each of its outputs, with the bias last.
    layers: Vec<Vec<Vec<f64>>>,
    prototypes: Prototypes,
}

/// A weight's share of the sum of all weights, with its 95% interval.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Estimate {
    /// The typical share of players who behave like this one.
    pub estimate: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
    /// Whether the data says enough about this weight. If not, the estimate is a guess.
    pub told: bool,
    /// Whether the weight had the chance to make a difference.
    #[serde(skip)]
    pub was_relevant: bool,
}

/// A player and its estimated weights.
pub struct Player {
    /// The player's name in the file.
    pub name: String,
    /// What the estimates were made from.
    pub summary: Summary,
    /// Whether it behaves like any player of the fit. If not, no weight is told, and each interval is from 0 to 1.
    pub is_familiar: bool,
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
        let outputs: Vec<f64> = self.forward_pass(&summary.statistics).into_iter().map(libm::exp).collect();
        let (centres, ends) = outputs.split_at(self.weights.len());
        let (lows, highs) = ends.split_at(self.weights.len());
        let is_familiar =
            self.prototypes.is_familiar(&summary) && centres.iter().sum::<f64>() >= MIN_SUM_OF_CENTRES;
        let shares = self.shares(centres);
        let mut estimates = Vec::new();
        for (index, weight) in self.weights.iter().enumerate() {
            let estimate = rounded_share(shares[index]);
            let mut low = 0.0;
            let mut high = 1.0;
            if is_familiar {
                low = self.lower_end(lows[index]).min(estimate);
                high = rounded_share(highs[index] - self.share_offset).max(estimate);
            }
            let was_relevant = summary.relevant_seconds(weight) >= MIN_RELEVANT_SECONDS;
            let is_bounded = high <= SURELY_MODEST_SHARE || low >= SURELY_PRESENT_SHARE;
            estimates.push((
                weight.clone(),
                Estimate { estimate, low, high, told: was_relevant && is_bounded, was_relevant },
            ));
        }
        Player { name, summary, is_familiar, estimates }
    }

    /// The network's central outputs, scaled so that they add up to 1.
    fn shares(&self, centres: &[f64]) -> Vec<f64> {
        let least = MIN_SHARE_OF_LARGEST * centres.iter().copied().fold(0.0, f64::max);
        let sizes: Vec<f64> = centres.iter().map(|centre| (centre - self.share_offset).max(least)).collect();
        let total: f64 = sizes.iter().sum();
        sizes.iter().map(|size| size / total).collect()
    }

    /// The share at an interval's lower end. One that the network cannot tell from 0 is 0, so that the interval holds
    /// a weight that is switched off.
    fn lower_end(&self, output: f64) -> f64 {
        let share = output - self.share_offset;
        if share < self.share_offset / 2.0 { 0.0 } else { rounded_share(share) }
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
