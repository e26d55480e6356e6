//! What every agent may know before a run starts.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_ontology::Ontology;
use greenroom_world::games::RequestSpec;
use greenroom_world::{Name, Span, Stage};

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
        Self { game, stage, duration, ontology, requests }
    }
}
