//! Warnings about mistakes in a society's file that would otherwise look like bad luck, such as a request that
//! nobody can supply. They are logged when the run is over, since until then an agent may join who puts them right.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_ontology::Constraints;
use greenroom_world::games::Crew;
use greenroom_world::{Name, Side};

use crate::messages::{Advertise, Recruit, Situation};
use crate::runtime::Context;

#[derive(Default)]
pub(super) struct ConfigWarnings {
    /// The concepts that were missing when each side last made each request. An entry stays empty for good once
    /// the request has been made with nothing missing.
    missing_concepts: BTreeMap<(Name, Side), Vec<String>>,
    sides_with_adverts: BTreeSet<Side>,
    /// How many times each request has been made without a place.
    placeless_counts: BTreeMap<Name, u64>,
    /// Whether any advert has stated a reliability or a quality.
    has_statements: bool,
    /// Whether the scorer has ever chosen a team, and whether it has ever ruled out every candidate.
    pub(super) has_chosen: bool,
    pub(super) has_ruled_out_all: bool,
    /// The roles that have been advertised, and the facts that any provider has stated.
    advertised_roles: BTreeSet<Name>,
    stated_facts: BTreeSet<String>,
}

impl ConfigWarnings {
    pub(super) fn note_facts(&mut self, facts: &Constraints) {
        for fact in facts.keys() {
            if !self.stated_facts.contains(fact) {
                self.stated_facts.insert(fact.clone());
            }
        }
    }

    pub(super) fn note_advert(&mut self, side: Side, Advertise { roles, advert, .. }: &Advertise) {
        self.advertised_roles.extend(roles);
        self.note_facts(&advert.facts);
        self.sides_with_adverts.insert(side);
        self.has_statements |= advert.reliability.is_some() || advert.quality.is_some();
    }

    pub(super) fn note_recruit(&mut self, recruit: &Recruit) {
        if recruit.place.is_none() {
            *self.placeless_counts.entry(recruit.request).or_default() += 1;
        }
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
        let rulebook = &cx.setting().stage.rulebook;
        for (&(request, side), missing) in &self.missing_concepts {
            // Players make the game's own requests whether or not anybody is free, so a shortage there is normal.
            let is_players_request = rulebook.requests.contains_key(request.as_str())
                && (rulebook.sides.contains(&side) || request == Crew::REQUEST);
            if missing.is_empty() || is_players_request {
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
        self.warn_of_unstated_facts(cx);
        self.warn_of_unused_distances(cx);
        if self.has_ruled_out_all && !self.has_chosen {
            tracing::warn!(
                "{mediator} formed no team, since its scorer ruled out every candidate: have `score` return a number"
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

    /// A request's distances are from its place, which only a requester can give.
    fn warn_of_unused_distances(&self, cx: &Context) {
        for (request, count) in &self.placeless_counts {
            let Some(spec) = cx.setting().requests.get(request) else { continue };
            for (key, metres) in [("within", spec.within), ("gather", spec.gather)] {
                if metres.is_some() {
                    tracing::warn!(
                        "`requests.{request}.{key}` had no effect on the requests that named no place ({count} of them): \
                         remove the key, or send each `recruit` with a `place`"
                    );
                }
            }
        }
    }

    /// A precondition on a fact that nobody states is most likely misspelt. Nobody need ever hold anything, though.
    fn warn_of_unstated_facts(&self, cx: &Context) {
        let ontology = &cx.setting().ontology;
        for id in self.advertised_roles.iter().filter_map(|role| ontology.role_id(role.as_str())) {
            let role = ontology.role(id);
            for fact in role.requires.keys() {
                if fact != Situation::HOLDING && !self.stated_facts.contains(fact) {
                    tracing::warn!(
                        "the role `{}` requires `{fact}`, which no provider stated: give a group `advert.facts.{fact}`",
                        role.name
                    );
                }
            }
        }
    }
}
