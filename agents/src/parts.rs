//! What the built-in roles add to the runtime's [`Parts`]: editors' strategies, and the inferences for any game.

use std::sync::Arc;

use crate::editor::Strategy;
use crate::reporter::{DeathInference, Plain};
use crate::runtime::{Inference, Maker, Part, Parts, Setting};

impl Part for dyn Strategy {
    const WHAT: &'static str = "strategy";
}

/// Parts with empty catalogues, in which every game gets the inferences that work in any game.
pub fn base_parts() -> Parts {
    let mut parts = Parts::default();
    parts.complete_inference = complete_inference;
    parts
}

/// Adds [`Plain`] for the events that the game's own inference does not know, and deaths where they matter.
fn complete_inference(setting: &Setting, own: Option<Maker<dyn Inference>>) -> Maker<dyn Inference> {
    let added_events = setting.added_events.clone();
    let kills_matter = setting.kills_matter();
    Arc::new(move || {
        let mut inferences: Vec<Box<dyn Inference>> = Vec::new();
        if let Some(make_own) = &own {
            inferences.push(make_own());
            if !added_events.is_empty() {
                inferences.push(Box::new(Plain::only(added_events.clone())));
            }
        } else {
            inferences.push(Box::new(Plain::default()));
        }
        if kills_matter {
            inferences.push(Box::new(DeathInference::of_kills()));
        }
        Box::new(inferences)
    })
}
