//! Emotions, each from 0 to 1, which rise with their causes and fade without.

use std::collections::BTreeMap;

use greenroom_world::annotations::{Advice, Emotion};
use greenroom_world::{Percept, Span};

use super::personality::Personality;

/// In each tick, an atmosphere stirs this share of what an event of the same intensity would.
const ATMOSPHERE_SHARE: f32 = 0.01;

#[derive(Debug, Default)]
pub(super) struct Feelings(BTreeMap<Emotion, f32>);

impl Feelings {
    /// Lets one tick pass. Being hurt is the one cause that it needs no annotation for.
    pub(super) fn take_in(&mut self, percept: &Percept, personality: &Personality) {
        let kept = libm::exp2(-Span::TICK.as_seconds() / personality.fades.as_seconds()) as f32;
        self.0.values_mut().for_each(|level| *level *= kept);
        let wounds = percept
            .hurt
            .iter()
            .flat_map(|hurt| [(Emotion::Fear, hurt.damage / 2.0), (Emotion::Anger, hurt.damage / 2.0)]);
        let annotated = percept.annotations.iter().filter_map(|reading| match reading.advice {
            Advice::Emotion { emotion, intensity } => {
                Some((emotion, intensity * if reading.is_passing { 1.0 } else { ATMOSPHERE_SHARE }))
            }
            _ => None,
        });
        for (emotion, intensity) in wounds.chain(annotated) {
            let stirred = (intensity * personality.feels.get(&emotion).unwrap_or(&0.0)).clamp(0.0, 1.0);
            let level = self.0.entry(emotion).or_default();
            *level += (1.0 - *level) * stirred;
        }
    }

    pub(super) fn level(&self, emotion: Emotion) -> f32 {
        self.0.get(&emotion).copied().unwrap_or_default()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (Emotion, f32)> {
        self.0.iter().map(|(emotion, level)| (*emotion, *level))
    }
}
