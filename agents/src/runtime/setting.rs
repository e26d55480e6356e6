//! What every agent may know before a run starts.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_ontology::Ontology;
use greenroom_world::games::RequestSpec;
use greenroom_world::{Name, Span, Stage};
use serde_json::{Value, json};

use super::Lexicon;

/// The unchanging facts of a run: the map, the rules, and the society's vocabulary.
#[non_exhaustive]
pub struct Setting {
    /// The game's registered name.
    pub game: Name,
    /// The space, the bodies' limits and the rulebook.
    pub stage: Arc<Stage>,
    /// How long the run lasts.
    pub duration: Span,
    /// The game's concepts and roles, with the society's own.
    pub ontology: Ontology,
    /// The requests that agents can make of a mediator.
    pub requests: BTreeMap<Name, RequestSpec>,
    /// The kinds of event that mutators added, which the game's own inference does not know.
    pub added_events: Vec<Name>,
    /// The Rust types of the registered roles' messages.
    pub lexicon: Lexicon,
}

impl Setting {
    /// Gathers the parts.
    pub fn new(
        game: Name,
        stage: Arc<Stage>,
        duration: Span,
        ontology: Ontology,
        requests: BTreeMap<Name, RequestSpec>,
    ) -> Self {
        Self {
            game,
            stage,
            duration,
            ontology,
            requests,
            added_events: Vec::new(),
            lexicon: Lexicon::default(),
        }
    }

    /// The facts that a script or a process is given.
    pub fn describe(&self) -> Value {
        let Stage { space, physics, rulebook, objects, items, .. } = &*self.stage;
        json!({
            "game": self.game,
            "duration": self.duration.as_seconds(),
            "sides": rulebook.sides,
            "key_events": rulebook.key_events().collect::<Vec<_>>(),
            "verbs": rulebook.verbs.iter().map(|verb| json!({ "name": verb.name, "reach": verb.reach })).collect::<Vec<_>>(),
            "free_for_all": rulebook.free_for_all,
            "objectives": rulebook.objectives,
            "objects": objects,
            "items": items,
            "weapons": rulebook.weapons,
            "names": rulebook.names,
            "watch": rulebook.watch,
            "requests": self.requests,
            "bodies": physics,
            "points": space.points(),
        })
    }
}
