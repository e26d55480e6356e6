//! What every agent may know before a run starts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use greenroom_ontology::Ontology;
use greenroom_world::games::{Objective, RequestSpec};
use greenroom_world::{Event, Name, Problem, Span, Stage};
use serde_json::{Value, json};

use crate::messages::Claim;
use crate::offers::OfferRules;
use crate::post::Lexicon;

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
    #[doc(hidden)]
    pub ontology: Ontology,
    /// The requests that agents can make of a mediator.
    pub requests: BTreeMap<Name, RequestSpec>,
    /// The kinds of event that mutators added, which the game's own inference does not know.
    pub added_events: Vec<Name>,
    /// The Rust types of the registered roles' messages.
    #[doc(hidden)]
    pub lexicon: Lexicon,
    /// What the registered roles have declared about offers.
    #[doc(hidden)]
    pub offer_rules: OfferRules,
}

impl Setting {
    /// Whether deaths are scored, or decide how a team has done.
    #[doc(hidden)]
    pub fn kills_matter(&self) -> bool {
        let decides = |request: &RequestSpec| [request.success, request.failure].contains(&Some(Event::KILL));
        self.stage.rulebook.key_events().any(|kind| kind == Event::KILL)
            || self.requests.values().any(decides)
    }

    /// The concepts that an agent with these offers can supply, with their ancestors, in order of name.
    pub fn capabilities(&self, offers: &[Name]) -> Vec<Name> {
        let concepts = self.ontology.concepts();
        let mut capabilities = BTreeSet::new();
        for role in offers.iter().filter_map(|offer| self.ontology.role_id(offer.as_str())) {
            for &output in &self.ontology.role(role).outputs {
                capabilities
                    .extend(concepts.lineage(output).map(|concept| Name::new(concepts.name(concept))));
            }
        }
        capabilities.into_iter().collect()
    }

    /// Whether a team for the request works on the objective, by supplying its concept.
    pub fn serves(&self, request: &RequestSpec, objective: &Objective) -> bool {
        let concepts = self.ontology.concepts();
        let Some(concept) = objective.concept.and_then(|concept| concepts.id(concept.as_str())) else {
            return false;
        };
        request
            .wanted()
            .filter_map(|wanted| concepts.id(wanted))
            .any(|wanted| concepts.satisfies(wanted, concept))
    }

    /// The kinds that a story can have: the game's, and those that reporters notice in any game.
    pub fn story_kinds(&self) -> impl Iterator<Item = Name> {
        self.stage.rulebook.events.iter().map(|event| event.name).chain([Claim::QUOTE, Claim::GATHERING])
    }

    /// Checks a user's list of kinds of story, and expands the word `key` into the game's key events.
    #[doc(hidden)]
    pub fn spell_out_kinds(&self, kinds: &[Name]) -> Result<Vec<Name>, Problem> {
        const KEY: Name = Name::fixed("key");
        let mut all = Vec::new();
        for &kind in kinds {
            if kind == KEY {
                all.extend(self.stage.rulebook.key_events());
            } else if self.story_kinds().any(|known| known == kind) {
                all.push(kind);
            } else {
                return Err(Problem::unknown(
                    "kind of story",
                    kind.as_str(),
                    self.story_kinds().chain([KEY]),
                ));
            }
        }
        Ok(all)
    }

    /// A setting with no added events, message types or offer rules yet.
    #[doc(hidden)]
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
            offer_rules: OfferRules::default(),
        }
    }

    /// The facts that a script or a process is given.
    pub fn describe(&self) -> Value {
        let Stage { space, physics, rulebook, objects, sites, items, .. } = &*self.stage;
        let verbs: Vec<Value> =
            rulebook.verbs.iter().map(|verb| json!({ "name": verb.name, "reach": verb.reach, "needs": verb.needs, "crew": verb.crew })).collect();
        json!({
            "game": self.game,
            "duration": self.duration.as_seconds(),
            "sides": rulebook.sides,
            "key_events": rulebook.key_events().collect::<Vec<_>>(),
            "verbs": verbs,
            "free_for_all": rulebook.free_for_all,
            "objectives": rulebook.objectives,
            "objects": objects,
            "incidents": rulebook.incidents,
            "sites": sites.all(),
            "items": items,
            "weapons": rulebook.weapons,
            "names": rulebook.names,
            "watch": rulebook.watch,
            "requests": self.requests,
            "classes": rulebook.classes,
            "bodies": physics,
            "points": space.points(),
        })
    }
}
