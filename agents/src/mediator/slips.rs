//! Mistakes in a society that would otherwise look like bad luck. They are named once the run is over, since until
//! then somebody may join who puts them right.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_ontology::Advert;
use greenroom_world::{Name, Side};

use crate::runtime::Context;

#[derive(Default)]
pub(super) struct Slips {
    /// What was missing for each side's request when last made. It stays empty once nothing was.
    shortages: BTreeMap<(Name, Side), Vec<String>>,
    advertising: BTreeSet<Side>,
    has_statements: bool,
}

impl Slips {
    pub(super) fn listed(&mut self, side: Side, advert: &Advert) {
        self.advertising.insert(side);
        self.has_statements |= advert.reliability.or(advert.quality).is_some();
    }

    pub(super) fn matched(&mut self, request: Name, side: Side, missing: &[String]) {
        let shortage = self.shortages.entry((request, side)).or_insert_with(|| missing.to_vec());
        if !shortage.is_empty() {
            missing.clone_into(shortage);
        }
    }

    pub(super) fn warn(&self, needs_statements: bool, cx: &Context) {
        let (me, standard) = (cx.id(), &cx.setting().stage.rulebook.requests);
        for (&(request, side), missing) in &self.shortages {
            // Players make the game's own requests whether or not anybody is free.
            if missing.is_empty() || standard.contains_key(request.as_str()) {
                continue;
            }
            let remedy = match self.advertising.iter().find(|&&other| other != side) {
                Some(other) => format!("a team is drawn from the requester's `side`, not from {other}"),
                None => "add a group that `offers` a role with that output".to_owned(),
            };
            let missing = missing.join(", ");
            tracing::warn!(
                "{me} found no team for `{request}`, for lack of {missing} on the {side} side: {remedy}"
            );
        }
        if needs_statements && !self.has_statements && !self.shortages.is_empty() {
            tracing::warn!(
                "{me} scores by what is stated, and nobody stated anything: \
                 give groups an `advert.reliability` or `advert.quality`, or give providers `disclose = true`"
            );
        }
    }
}
