//! A character's keys in a society file, and its weights.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_ontology::Advert;
use greenroom_world::annotations::Emotion;
use greenroom_world::bodies::Skill;
use greenroom_world::{Name, Problem, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::personality::Personality;
use crate::runtime::{Prepared, Setup};
use crate::weights::{Model, Weight, Weights};

/// Knows no game and no puzzle: it has a personality and feelings, and takes the rest from the world's annotations.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CharacterConfig {
    /// Its temperament: timid, bold or robotic. That gives the defaults of `feels`, `fades`, `gestures` and `phrases`.
    pub personality: String,
    /// How strongly it feels fear, joy, anger, sorrow or wonder, where a typical agent has 1.
    pub feels: BTreeMap<Emotion, f32>,
    /// The time in which a feeling halves.
    pub fades: Option<Span>,
    /// What it does to show each emotion.
    pub gestures: BTreeMap<Emotion, Vec<String>>,
    /// Its ways to put a clue, try, warning, fact, offer, praise, role, ahead, even or behind.
    pub phrases: BTreeMap<String, Vec<String>>,
    /// How much it cares for each feature of a choice.
    pub weights: Weights<Temperament>,
    /// How long a companion may be stuck on one step before it takes over.
    pub patience: Span,
    /// How long it keeps a post in mind after leaving the place that told of it.
    pub keeps_for: Span,
    /// How well it aims, and the level at which games advise it.
    pub skill: Skill,
    /// The named personality, with the keys above applied to it.
    #[serde(skip)]
    pub(super) full_personality: Prepared<Arc<Personality>>,
    #[serde(skip)]
    pub(super) offers: Vec<Name>,
    #[serde(skip)]
    pub(super) advert: Advert,
}

impl Default for CharacterConfig {
    fn default() -> Self {
        Self {
            personality: "bold".into(),
            feels: BTreeMap::new(),
            fades: None,
            gestures: BTreeMap::new(),
            phrases: BTreeMap::new(),
            weights: Weights::default(),
            patience: Span::seconds(15),
            keeps_for: Span::seconds(60),
            skill: Skill::default(),
            full_personality: Prepared::default(),
            offers: Vec::new(),
            advert: Advert::default(),
        }
    }
}

impl CharacterConfig {
    /// Checks the keys, and combines them with the named personality.
    pub(super) fn prepare(&mut self, setup: &Setup) -> Result<(), Problem> {
        let mut personality =
            Personality::named(&self.personality).map_err(|problem| problem.at_key("personality"))?;
        for &strength in self.feels.values() {
            Problem::check_range("feels", strength, 0.0..=100.0)?;
        }
        personality.feels.extend(&self.feels);
        personality.fades = self.fades.unwrap_or(personality.fades);
        Problem::check_range("fades", personality.fades, Span::TICK..=Span::LONGEST_RUN)?;
        personality.gestures.extend(self.gestures.clone());
        for (kind, phrases) in &self.phrases {
            personality
                .set_phrases(kind, phrases)
                .map_err(|problem| problem.at_key(kind).at_key("phrases"))?;
        }
        for (name, factor) in &personality.weight_factors {
            self.weights.set(name, self.weights.get(name) * factor);
        }
        self.full_personality.set(Arc::new(personality));
        self.offers = setup.group_offers.clone();
        self.advert = setup.advert.clone();
        Ok(())
    }
}

/// A character's weights. Its personality multiplies them.
#[derive(Debug)]
pub struct Temperament;

impl Model for Temperament {
    const WEIGHTS: &'static [Weight] = &[
        Weight::new("express", 1.0, "For showing what it feels.").under("own"),
        Weight::new("flee", 1.0, "For hiding from an opponent when afraid.").under("own"),
        Weight::new("wander", 1.0, "For strolling about.").under("own"),
        Weight::new("respond", 1.0, "For reacting as a place or an event suggests.").under("advised"),
        Weight::new("hint", 1.0, "For helping a companion along.").under("advised"),
        Weight::new("solve", 1.0, "For taking a puzzle's next step itself.").under("advised"),
        Weight::new("work", 1.0, "For the duties of a role that it has learned.").under("advised"),
        Weight::new("play", 1.0, "For the moves that a game suggests.").under("advised"),
        Weight::new("own", 1.0, "For its built-in behaviours."),
        Weight::new("advised", 1.0, "For all that annotations suggest."),
    ];
}
