//! Telling whether a player behaves like any in the fit. A network answers whatever it is shown, so without this
//! check it would be confidently wrong about a player who stands still or runs in circles.

use serde::Deserialize;

use super::summary::Summary;

/// The typical behaviours of the fit's players, found by k-means clustering.
#[derive(Deserialize)]
pub(super) struct Prototypes {
    /// One for each situation, in the order of a summary's.
    situations: Vec<Situation>,
    /// A situation that lasted a shorter time than this says too little to judge by.
    min_seconds: usize,
    /// The novelty that one player in a hundred of the fit exceeds.
    max_novelty: f64,
}

#[derive(Deserialize)]
struct Situation {
    /// The mean measures of each cluster. There are none if the situation seldom lasts.
    centres: Vec<Vec<f64>>,
    /// The median squared distance from a player of the fit to its nearest centre.
    usual_distance: f64,
}

impl Prototypes {
    pub(super) fn is_familiar(&self, summary: &Summary) -> bool {
        self.novelty(summary) <= self.max_novelty
    }

    /// How far the player is from the nearest centre, as a multiple of the usual distance, on average over its time.
    fn novelty(&self, summary: &Summary) -> f64 {
        let mut total = 0.0;
        let mut total_seconds = 0;
        for (situation, (seconds, measures)) in self.situations.iter().zip(summary.situations()) {
            let distances = situation.centres.iter().map(|centre| squared_distance(centre, measures));
            if seconds >= self.min_seconds
                && let Some(nearest) = distances.min_by(f64::total_cmp)
            {
                total += seconds as f64 * nearest / situation.usual_distance;
                total_seconds += seconds;
            }
        }
        total / total_seconds.max(1) as f64
    }
}

fn squared_distance(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| (a - b) * (a - b)).sum()
}
