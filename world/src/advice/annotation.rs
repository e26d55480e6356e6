//! An annotation as its author writes it, in a society or a map.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Act, Conditions, Emotion, Meaning};
use crate::name::Name;
use crate::side::Side;
use crate::time::Span;

/// What the world says of a place, an object or a kind of event. It has one or more of `emotion`, `response`,
/// `problem`, `role` and `game`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Annotation {
    /// The place, object, kind of object or mark that it is on. Without this or `at`, it is everywhere.
    pub on: Option<Name>,
    /// The point of the map that it is on.
    pub at: Option<[f32; 2]>,
    /// The kind of event that it is on. With `on` or `at`, only those about that or near it count.
    pub event: Option<Name>,
    /// How near an agent must be, in metres, with no wall in between, and how near an `event` must be to `on` or `at`.
    /// By default, as far as a body sees.
    pub within: Option<f32>,
    /// The only side that it is for.
    pub side: Option<Side>,
    /// The states that objects must all be in, as the agent last saw them.
    pub when: Conditions,
    /// States of which none may hold.
    pub unless: Conditions,
    /// When it comes into force.
    pub from: Option<Span>,
    /// When it lapses.
    pub until: Option<Span>,
    /// How a typical agent would feel, from 0 to 1.
    pub emotion: BTreeMap<Emotion, f32>,
    /// How an agent might react.
    pub response: Option<Response>,
    /// The steps of a puzzle, in order.
    pub problem: Vec<Step>,
    /// A job that can be learned here.
    pub role: Option<Job>,
    /// Who works out moves and the standing, on request.
    pub game: Option<Counsellor>,
}

/// Something to do, or to say, or both.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Response {
    /// A verb and its target.
    pub r#do: Option<Act>,
    /// What to get across.
    pub say: Option<Meaning>,
    /// How good an idea it is, from 0 to 1.
    #[serde(default = "usual_appeal")]
    pub appeal: f32,
}

/// One step of a puzzle.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Step {
    /// What to do. If that is to `go` somewhere, the annotations there may say the rest.
    pub r#do: Act,
    /// How things are once it is done, and from then on.
    pub done: Conditions,
    /// From the faintest on. By default, a clue to its target and then what to try.
    #[serde(default)]
    pub hints: Arc<[Meaning]>,
}

/// A role, and what it takes.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Job {
    /// What it is called. If the ontology has such a role, whoever learns it can advertise it.
    pub name: Name,
    /// The first of these that is called for is the one to do.
    pub duties: Vec<Duty>,
}

/// Part of a job.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Duty {
    /// What to do.
    pub r#do: Act,
    /// The states in which it is called for.
    #[serde(default)]
    pub when: Conditions,
}

/// Where a game-playing annotation's answers come from.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Counsellor {
    /// One of `greenroom list advisors`.
    Advisor(String),
    /// A script in Rhai, written here.
    Script(String),
    /// The same in a file.
    File(String),
}

/// A response is a fairly good idea unless its author says otherwise.
const fn usual_appeal() -> f32 {
    0.6
}
