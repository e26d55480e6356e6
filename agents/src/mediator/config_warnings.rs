//! Warnings about mistakes in a society's file that would otherwise look like bad luck, such as a request that
//! nobody can supply. They are logged when the run is over, since until then an agent may join who puts them right.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_ontology::Advert;
use greenroom_world::{Name, Side};

use crate::runtime::Context;

#[derive(Default)]
pub(super) struct ConfigWarnings {
    /// The concepts that were missing when each side last made each request. An entry stays empty for good once
    /// the request has been made with nothing missing.
    missing_concepts: BTreeMap<(Name, Side), Vec<String>>,
    sides_with_adverts: BTreeSet<Side>,
    /// Whether any advert has stated a reliability or a quality.
    has_statements: bool,
}

impl ConfigWarnings {
    pub(super) fn note_advert(&mut self, side: Side, advert: &Advert) {
        self.sides_with_adverts.insert(side);
        self.has_statements |= advert.reliability.is_some() || advert.quality.is_some();
    }

    pub(super) fn note_request(&mut self, request: Name, side: Side, missing: &[String]) {
        let noted = self.missing_concepts.entry((request, side)).or_insert_with(|| missing.to_vec());
        if !noted.is_empty() {
            missing.clone_into(noted);
        }
    }

    /// Logs the warnings. `needs_statements` is whether the scorer knows only what adverts state.
    pub(super) fn log(&self, needs_statements: bool, cx: &Context) {
        let mediator = cx.id();
        let game_requests = &cx.setting().stage.rulebook.requests;
        for (&(request, side), missing) in &self.missing_concepts {
            // Players make the game's own requests whether or not anybody is free, so a shortage there is normal.
            if missing.is_empty() || game_requests.contains_key(request.as_str()) {
                continue;
            }
            let remedy = match self.sides_with_adverts.iter().find(|&&other| other != side) {
                Some(other) => format!("a team is drawn from the requester's `side`, not from {other}"),
                None => "add a group that `offers` a role with that output".to_owned(),
            };
            let missing = missing.join(", ");
            tracing::warn!(
                "{mediator} found no team for `{request}`, for lack of {missing} on the {side} side: {remedy}"
            );
        }
        let has_had_requests = !self.missing_concepts.is_empty();
        if needs_statements && !self.has_statements && has_had_requests {
            tracing::warn!(
                "{mediator} scores by what is stated, and nobody stated anything: \
                 give groups an `advert.reliability` or `advert.quality`, or give providers `disclose = true`"
            );
        }
    }
}
