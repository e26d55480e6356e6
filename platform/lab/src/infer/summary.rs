//! Summary statistics of one player: for each kind of situation, how often it arose and what the player then did.
//!
//! The network was fitted on these statistics in this order, so any change to them needs a new fit.

use greenroom_engine::observers::behaviour::DISTANCE_COLUMNS;

use super::sample::{ATTACK, HURT_NEAR_FOES, MEASURE_COUNT, NEAR_ITEM, SITUATION_COUNT, Sample};

/// A situation's means are shrunk towards 0, as if it had lasted this many more seconds with measures of 0.
const SHRINKAGE_SECONDS: f64 = 3.0;
/// The seconds at which the statistic for how far to trust a situation's means is a half.
const HALF_TRUST_SECONDS: f64 = 10.0;
// The logarithm of a player's seconds is capped and scaled, so that it stays below 1.
const MAX_COUNTED_SECONDS: usize = 2000;
const LOG_SECONDS_SCALE: f64 = 8.0;
const MAX_COUNTED_TEAMMATES: usize = 5;
/// A situation's statistics are two about how long it lasted, and then its measures.
const DURATION_STATISTICS: usize = 2;

/// What the model knows of one player.
pub struct Summary {
    /// The side on which the player starts.
    pub side: String,
    /// The network's input.
    pub statistics: Vec<f64>,
    /// The seconds in which the player was free to choose: alive, and carrying nothing.
    pub free_seconds: usize,
    /// The free seconds in which each of `DISTANCE_COLUMNS` had a distance.
    open_seconds: [usize; DISTANCE_COLUMNS.len()],
    /// The free seconds in each situation.
    situation_seconds: [usize; SITUATION_COUNT],
}

/// Counts and sums over each pair of consecutive seconds.
#[derive(Default)]
struct Totals {
    seconds: usize,
    /// The seconds in which a teammate was at home.
    guarded_seconds: usize,
    alive_seconds: usize,
    free_seconds: usize,
    open_seconds: [usize; DISTANCE_COLUMNS.len()],
    situations: [SituationTotals; SITUATION_COUNT],
}

#[derive(Default)]
struct SituationTotals {
    seconds: usize,
    measures: [f64; MEASURE_COUNT],
}

impl Summary {
    /// Summarises a player's `samples`, which are in order of time. `is_guarded` says whether a teammate is at
    /// home in a sample's second.
    pub(super) fn of(
        side: &str,
        samples: &[Sample],
        teammates: usize,
        is_guarded: impl Fn(&Sample) -> bool,
    ) -> Self {
        let mut totals = Totals::default();
        for (now, next) in samples.iter().zip(samples.iter().skip(1)) {
            if next.second.checked_sub(now.second) == Some(1) {
                totals.add(now, next, is_guarded(now));
            }
        }
        Self {
            side: side.to_owned(),
            statistics: totals.statistics(teammates),
            free_seconds: totals.free_seconds,
            open_seconds: totals.open_seconds,
            situation_seconds: totals.situations.map(|situation| situation.seconds),
        }
    }

    /// For each situation, how many seconds it lasted and the player's mean measures in it.
    pub(super) fn situations(&self) -> impl Iterator<Item = (usize, &[f64])> {
        let by_situation = self.statistics.chunks(DURATION_STATISTICS + MEASURE_COUNT);
        self.situation_seconds
            .into_iter()
            .zip(by_situation.map(|statistics| &statistics[DURATION_STATISTICS..]))
    }

    /// The seconds in which a weight could have made a difference.
    pub(super) fn relevant_seconds(&self, weight: &str) -> usize {
        match weight {
            "cover" => self.situation_seconds[HURT_NEAR_FOES],
            "collect" => self.situation_seconds[NEAR_ITEM],
            // The built-in games with something to attack have no hunting.
            "hunt" if self.open_seconds[ATTACK] > 0 => 0,
            _ => {
                match DISTANCE_COLUMNS.iter().position(|column| column.strip_prefix("to_") == Some(weight)) {
                    Some(index) => self.open_seconds[index],
                    None => self.free_seconds,
                }
            }
        }
    }
}

impl Totals {
    fn add(&mut self, now: &Sample, next: &Sample, is_guarded: bool) {
        self.seconds += 1;
        self.guarded_seconds += usize::from(is_guarded);
        if !now.survives_until(next) {
            return;
        }
        self.alive_seconds += 1;
        // A carrier delivers, whatever its weights.
        if now.is_carrying {
            return;
        }
        self.free_seconds += 1;
        for (seconds, distance) in self.open_seconds.iter_mut().zip(now.distances) {
            *seconds += usize::from(distance.is_some());
        }
        let measures = now.measures(next);
        for (situation, applies) in self.situations.iter_mut().zip(now.situations(is_guarded)) {
            if applies {
                situation.add(&measures);
            }
        }
    }

    fn statistics(&self, teammates: usize) -> Vec<f64> {
        let mut statistics = Vec::new();
        for situation in &self.situations {
            let seconds = situation.seconds as f64;
            statistics.push(seconds / (seconds + HALF_TRUST_SECONDS));
            statistics.push(share(situation.seconds, self.free_seconds));
            statistics.extend(situation.measures.map(|sum| sum / (seconds + SHRINKAGE_SECONDS)));
        }
        let carrying_seconds = self.alive_seconds - self.free_seconds;
        statistics.extend([
            libm::log1p(self.free_seconds.min(MAX_COUNTED_SECONDS) as f64) / LOG_SECONDS_SCALE,
            share(teammates.min(MAX_COUNTED_TEAMMATES), MAX_COUNTED_TEAMMATES),
            share(self.alive_seconds, self.seconds),
            share(carrying_seconds, self.alive_seconds),
            share(self.guarded_seconds, self.seconds),
        ]);
        statistics
    }
}

impl SituationTotals {
    fn add(&mut self, measures: &[f64]) {
        self.seconds += 1;
        for (sum, measure) in self.measures.iter_mut().zip(measures) {
            *sum += measure;
        }
    }
}

/// `part / whole`, or 0 if both are 0.
fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
