//! A character's emotions. Each has a level from 0 to 1, which rises with a stimulus and decays exponentially.

use std::collections::BTreeMap;

use greenroom_world::annotations::{Advice, Emotion};
use greenroom_world::{Percept, Span};

use super::personality::Personality;

/// A place's atmosphere acts in every tick, so it has only this share of the effect of a passing event.
const ATMOSPHERE_SHARE: f32 = 0.01;

#[derive(Debug, Default)]
pub(super) struct Feelings {
    levels: BTreeMap<Emotion, f32>,
}

impl Feelings {
    /// Lets one tick pass. Stimuli come from annotations, and from being hurt.
    pub(super) fn update(&mut self, percept: &Percept, personality: &Personality) {
        let decay = libm::exp2(-Span::TICK.as_seconds() / personality.fades.as_seconds()) as f32;
        for level in self.levels.values_mut() {
            *level *= decay;
        }
        if let Some(hurt) = percept.hurt {
            // The damage is shared equally between the two emotions.
            self.stimulate(Emotion::Fear, hurt.damage / 2.0, personality);
            self.stimulate(Emotion::Anger, hurt.damage / 2.0, personality);
        }
        for reading in &percept.annotations {
            if let Advice::Emotion { emotion, intensity } = reading.advice {
                let share = if reading.is_passing { 1.0 } else { ATMOSPHERE_SHARE };
                self.stimulate(emotion, intensity * share, personality);
            }
        }
    }

    /// Raises a level by a share of its distance from 1, so that it never passes 1.
    fn stimulate(&mut self, emotion: Emotion, intensity: f32, personality: &Personality) {
        let sensitivity = personality.feels.get(&emotion).copied().unwrap_or(0.0);
        let share = (intensity * sensitivity).clamp(0.0, 1.0);
        let level = self.levels.entry(emotion).or_default();
        *level += (1.0 - *level) * share;
    }

    pub(super) fn level(&self, emotion: Emotion) -> f32 {
        self.levels.get(&emotion).copied().unwrap_or_default()
    }

    /// Each emotion that has ever been stimulated, with its level.
    pub(super) fn all(&self) -> impl Iterator<Item = (Emotion, f32)> {
        self.levels.iter().map(|(emotion, level)| (*emotion, *level))
    }
}
