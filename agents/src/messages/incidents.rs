//! What those who look for incidents, and those who answer them, are told besides the team protocol.

use glam::Vec3;
use greenroom_world::{AgentId, Name, Time};
use serde::{Deserialize, Serialize};

use crate::runtime::{Context, Offer};

super::kinds!(Sweep => "site-sweep", Intent => "crew-intent", SourceTrust => "source-trust");
super::kinds!(resent: SetOut => "set-out");

/// To an editor and to fellow reporters: these are the sites that I have had in view.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Sweep {
    /// I saw each of them at this time or later.
    pub since: Time,
    /// The sites at which nothing was wrong.
    pub clear: Vec<Name>,
    /// The sites at which I came upon an incident.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<Name>,
    /// The site that I am making for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<Name>,
}

impl Sweep {
    /// Word that nothing was wrong at these sites, at `since` or later.
    pub fn new(since: Time, clear: Vec<Name>) -> Self {
        Self { since, clear, ..Self::default() }
    }

    /// The agent's editor, if that takes sweeps.
    pub(crate) fn editor(cx: &Context) -> Option<AgentId> {
        let takes_sweeps = |editor: &AgentId| {
            cx.directory().profile(*editor).is_some_and(|profile| profile.offers.contains(&Offer::SWEEPS))
        };
        cx.editor().filter(takes_sweeps)
    }
}

/// From a participant that has no mediator to its side, on every change and every few seconds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Intent {
    /// Where I am.
    pub position: Vec3,
    /// How fast I travel, in metres a second.
    pub speed: f32,
    /// The incident that I have taken on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pledge: Option<Pledge>,
    /// Whether I am carrying a load, and so can take on nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_loaded: bool,
    /// A site at which I have just found that there is nothing to do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub over: Option<Name>,
}

impl Intent {
    /// The word of one who is free.
    pub fn new(position: Vec3, speed: f32) -> Self {
        Self { position, speed, pledge: None, is_loaded: false, over: None }
    }
}

/// A promise to supply one need of an incident.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pledge {
    /// The incident's site.
    pub site: Name,
    /// The concept that I will supply.
    pub need: Name,
    /// When I expect to be there, or when I got there.
    pub arrives: Time,
}

impl Pledge {
    /// Gathers the parts.
    pub fn new(site: Name, need: Name, arrives: Time) -> Self {
        Self { site, need, arrives }
    }
}

/// From a mediator to a free provider that offers `sets-out`: I plan to invite you here once a partner is free, so start
/// on your way. It books nobody, and it replaces my last.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SetOut {
    /// What the team will be about.
    pub subject: Name,
    /// Where it will be wanted.
    pub place: Vec3,
    /// When to stop, unless I have said this again.
    pub until: Time,
}

impl SetOut {
    /// Gathers the parts.
    pub fn new(subject: Name, place: Vec3, until: Time) -> Self {
        Self { subject, place, until }
    }
}

/// What an editor that weighs reports has come to believe of one source. It becomes a line of `trust.jsonl`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SourceTrust {
    /// The editor.
    pub editor: AgentId,
    /// The source.
    pub source: AgentId,
    /// The probability that the source's word on an incident is right.
    pub accuracy: f64,
}
