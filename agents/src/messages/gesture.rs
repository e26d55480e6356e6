//! How a character shows what it feels.

use greenroom_world::annotations::Emotion;
use serde::{Deserialize, Serialize};

super::kinds!(Gesture => "gesture");

/// From a character, for the record. An adventure tells the person of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gesture {
    /// What it shows.
    pub emotion: Emotion,
    /// What it does, to follow its name: "swallows hard".
    pub text: String,
}

impl Gesture {
    /// A show of this emotion.
    pub fn new(emotion: Emotion, text: String) -> Self {
        Self { emotion, text }
    }
}
