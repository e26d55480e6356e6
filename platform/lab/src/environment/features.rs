//! Feature vectors, whose numbers are from -1 to 1, and the features that observations and the state share.

use std::fmt::Display;

use greenroom_agents::runtime::Setting;
use greenroom_world::{Phase, Time};

// A quantity with no upper bound is squashed so that these become a half.
pub(super) const HALF_AT_SCORE: f32 = 10.0;
pub(super) const HALF_AT_METRES: f32 = 20.0;
pub(super) const HALF_AT_SHOTS: f32 = 10.0;

/// A feature vector that is being written. The same calls give the values and their names, so the two cannot
/// get out of step.
#[derive(Default)]
pub(super) struct FeatureVector {
    values: Vec<f32>,
    /// `None` unless the names are wanted, since formatting them is slow.
    names: Option<Vec<String>>,
}

impl FeatureVector {
    /// A vector that keeps the name of each feature.
    pub(super) fn with_names() -> Self {
        Self { values: Vec::new(), names: Some(Vec::new()) }
    }

    /// Adds the feature `PREFIX.NAME`. Its value is clamped, and NaN becomes 0.
    pub(super) fn push(&mut self, prefix: impl Display, name: impl Display, value: impl Into<f32>) {
        let value: f32 = value.into();
        self.values.push(if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) });
        if let Some(names) = &mut self.names {
            names.push(format!("{prefix}.{name}"));
        }
    }

    /// Adds the shares of the match and of its phase that have passed.
    pub(super) fn push_clock(&mut self, time: Time, phase: Option<Phase>, setting: &Setting) {
        self.push("game", "time", (time.as_seconds() / setting.duration.as_seconds()) as f32);
        let mut share_of_phase = 0.0;
        if let Some(phase) = phase
            && let Some(ends) = phase.ends
        {
            share_of_phase = (time - phase.since).as_seconds() / (ends - phase.since).as_seconds();
        }
        self.push("game", "phase-time", share_of_phase as f32);
    }

    pub(super) fn into_names(self) -> Vec<String> {
        self.names.unwrap_or_default()
    }

    /// The values, as little-endian floats.
    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.values.into_iter().flat_map(f32::to_le_bytes).collect()
    }
}

/// Maps any number to between -1 and 1 by the softsign function, scaled so that `half_at` becomes a half.
pub(super) fn squash(value: f32, half_at: f32) -> f32 {
    value / (value.abs() + half_at)
}
