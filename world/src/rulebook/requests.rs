//! Requests for teams.

use std::collections::BTreeMap;

use greenroom_ontology::{Constraints, Matching, NeedSpec, RoleSpec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Rulebook;
use crate::name::Name;
use crate::problem::Problem;
use crate::time::Span;

/// These bounds only guard against absurd values.
const MAX_METRES: f32 = 100_000.0;
const MAX_AT_ONCE: usize = 100_000;
/// A guard who is fetched from farther off leaves other work undone, and arrives after the attack.
const DEFEND_WITHIN_METRES: f32 = 15.0;

/// What settles how a team has done.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Judge {
    /// The events that `success` and `failure` name.
    #[default]
    Events,
    /// Each member is asked for its role's outputs, which go to the next and at last to the requester.
    Deliveries,
    /// The requester gives a verdict on each member.
    Requester,
}

/// A request for a team, as a game or a society's `[requests]` declares it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RequestSpec {
    /// The concepts that the requester brings.
    pub inputs: Vec<String>,
    /// The concepts that the team must supply.
    pub outputs: Vec<String>,
    /// In place of `outputs`: concepts, each with how many members must supply it. A member supplies only one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub needs: BTreeMap<String, usize>,
    /// What must be true of its members' roles.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub constraints: Constraints,
    /// How roles are matched with it.
    pub strategy: Matching,
    /// The least share of the request that a partial match must meet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_degree: Option<f64>,
    /// What settles how the team has done.
    pub judge: Judge,
    /// The kind of event that means success. It must happen to the subject, or if there is no subject, name a member.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub success: Option<Name>,
    /// The team fails if an event of this kind happens in time to the request's subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Name>,
    /// How long the team has, from when it forms.
    pub deadline: Span,
    /// How much of that time the subject is sure to last. After it, the planner counts on it less with each second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub safe_for: Option<Span>,
    /// What its success is worth, against other requests and the members' time.
    pub value: f64,
    /// How long its work takes, once the members are at its place. Nobody is sent who would leave too little time.
    pub work: Span,
    /// How near to its place a member must come to have turned up, in metres.
    pub radius: f32,
    /// The longest way to its place, in metres, that a provider may be asked to come. By default there is no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<f32>,
    /// The distance from its place, in metres, at which members wait for one another before they go in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gather: Option<f32>,
    /// How many teams of one side may work on one subject at a time.
    pub at_once: usize,
    /// How long the mediator waits for any one answer, besides the network's delay.
    pub answer_within: Span,
    /// How often the mediator asks members whether they are still there. By default it does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roll_call: Option<Span>,
}

impl Default for RequestSpec {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            outputs: Vec::new(),
            needs: BTreeMap::new(),
            constraints: Constraints::new(),
            strategy: Matching::default(),
            min_degree: None,
            judge: Judge::default(),
            success: None,
            failure: None,
            deadline: Span::seconds(60),
            safe_for: None,
            value: 1.0,
            work: Span::default(),
            radius: 10.0,
            within: None,
            gather: None,
            at_once: 1,
            answer_within: Span::seconds(1),
            roll_call: None,
        }
    }
}

impl RequestSpec {
    /// The greatest `value`. Sums of such values stay exact.
    pub const MAX_VALUE: f64 = 1e9;

    /// The part of it that matchmaking reads.
    #[doc(hidden)]
    pub fn need(&self) -> NeedSpec {
        let Self { inputs, outputs, needs, constraints, strategy, min_degree, .. } = self.clone();
        NeedSpec { inputs, outputs, needs, constraints, strategy, min_degree }
    }

    /// The concepts that the team must supply, whether `outputs` or `needs` lists them.
    pub fn wanted(&self) -> impl Iterator<Item = &str> {
        self.outputs.iter().chain(self.needs.keys()).map(String::as_str)
    }

    /// Whether events judge it and its work takes a set time, for which a member has only to be at its place.
    pub fn is_set_work(&self) -> bool {
        self.judge == Judge::Events && self.work > Span::default()
    }

    /// Checks that each number is in its range.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Problem> {
        Problem::check_range("value", self.value, 0.0..=Self::MAX_VALUE)?;
        Problem::check_range("work", self.work, Span::default()..=self.deadline)?;
        Problem::check_range("radius", self.radius, 0.1..=MAX_METRES)?;
        Problem::check_range("within", self.within.unwrap_or(0.0), 0.0..=MAX_METRES)?;
        Problem::check_range("gather", self.gather.unwrap_or(0.0), 0.0..=MAX_METRES)?;
        Problem::check_range("at_once", self.at_once, 1..=MAX_AT_ONCE)
    }

    /// A request for a team that brings about an event of `kind`.
    pub fn to_achieve(kind: Name, outputs: &[&str], deadline: Span) -> Self {
        let outputs = outputs.iter().map(|&concept| concept.to_owned()).collect();
        Self { outputs, success: Some(kind), deadline, ..Self::default() }
    }

    /// A request for a team that keeps an event of `kind` from happening.
    pub fn to_prevent(kind: Name, outputs: &[&str], deadline: Span) -> Self {
        Self { success: None, failure: Some(kind), ..Self::to_achieve(kind, outputs, deadline) }
    }

    /// A built-in game's `defence`, which only those who are at hand are asked to join.
    pub(crate) fn to_prevent_nearby(kind: Name, outputs: &[&str], deadline: Span) -> Self {
        Self { within: Some(DEFEND_WITHIN_METRES), ..Self::to_prevent(kind, outputs, deadline) }
    }
}

/// The team that an editor can ask for to cover one place.
#[derive(Debug)]
pub struct Crew;

impl Crew {
    /// The request.
    pub const REQUEST: Name = Name::fixed("crew");
    /// The role that keeps the place in view.
    pub const WATCHER: Name = Name::fixed("watcher");
    /// The role that follows what is taken from there.
    pub const PURSUER: Name = Name::fixed("pursuer");
    /// How long a crew serves before it is judged.
    const DEADLINE: Span = Span::seconds(180);

    /// Gives a game with places worth watching the request and its roles, unless it has such a request.
    pub fn add_to(rulebook: &mut Rulebook) {
        if rulebook.watch.is_empty() || rulebook.requests.contains_key(Self::REQUEST.as_str()) {
            return;
        }
        let watched = "place-watched";
        let pursued = "object-pursued";
        rulebook.concepts.extend([watched, pursued].map(|concept| (concept.to_owned(), Vec::new())));
        rulebook.roles.entry(Self::WATCHER.to_string()).or_insert(RoleSpec::new(&[], &[watched]));
        rulebook.roles.entry(Self::PURSUER.to_string()).or_insert(RoleSpec::new(&[watched], &[pursued]));
        let request = RequestSpec {
            outputs: vec![watched.to_owned(), pursued.to_owned()],
            judge: Judge::Requester,
            deadline: Self::DEADLINE,
            ..RequestSpec::default()
        };
        rulebook.requests.insert(Self::REQUEST.to_string(), request);
    }
}
