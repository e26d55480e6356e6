//! Claims about what has happened: as reports to an editor, and as the stories that an editor publishes.

use glam::Vec3;
use greenroom_world::{AgentId, Name, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

super::kinds!(Report => "report");
super::kinds!(resent: Story => "story");

/// What somebody says happened. The platform stamps it with its time and source.
///
/// It may gain fields, so build it from [`Claim::new`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    /// When it was first noticed. By default, and at the latest, that is when it is claimed.
    #[serde(default)]
    #[schemars(with = "Option<f64>")]
    pub at: Option<Time>,
    /// The kind of event.
    pub kind: Name,
    /// What it happened to.
    pub subject: Name,
    /// Who did it, unless that is unknown or nobody did.
    #[serde(default)]
    #[schemars(with = "Option<Name>")]
    pub player: Option<AgentId>,
    /// How the claimant knows.
    #[serde(default)]
    pub basis: Basis,
    /// Where it was noticed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<[f32; 3]>")]
    pub place: Option<Vec3>,
    /// Anything else.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
}

impl Claim {
    /// The kind for a line of chat. The speaker is the player, its side the subject, and `data` has the `text`.
    pub const QUOTE: Name = Name::fixed("quote");
    /// The kind for players who stay together. The subject is their side or `rival`, and `data` has their `count`.
    pub const GATHERING: Name = Name::fixed("gathering");

    /// A claim with no place, inferred just now.
    pub fn new(kind: Name, subject: Name, player: Option<AgentId>) -> Self {
        Self { at: None, kind, subject, player, basis: Basis::Inferred, place: None, data: Value::Null }
    }

    /// When it was first noticed, for a claim made at `now`.
    pub fn noticed(&self, now: Time) -> Time {
        self.at.map_or(now, |at| at.min(now))
    }
}

/// How a claim is known, from the weakest to the strongest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Basis {
    /// Something happened, but its kind or its player is a guess.
    Guessed,
    /// It follows from what is there now and what was there before.
    #[default]
    Inferred,
    /// It was seen as it happened.
    Witnessed,
}

/// A reporter's claim, on its way to an editor.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report(pub Claim);

/// An editor's claim, on its way to presenters. It replaces that editor's last story with the same id.
///
/// It may gain fields, so build it from [`Story::new`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Story {
    /// The editor's own number for it.
    pub id: u64,
    /// What it says.
    #[serde(flatten)]
    pub claim: Claim,
    /// How far the reports agree.
    #[serde(default)]
    pub status: StoryStatus,
    /// Whose reports it rests on.
    #[serde(default)]
    #[schemars(with = "Vec<Name>")]
    pub reporters: Vec<AgentId>,
    /// The editor's probability that it is true, if the editor has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// Whether the editor has taken it back. It then earns no coverage, and can still be scored as false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withdrawn: bool,
}

impl Story {
    /// An unconfirmed story.
    pub fn new(id: u64, claim: Claim) -> Self {
        Self {
            id,
            claim,
            status: StoryStatus::Unconfirmed,
            reporters: Vec::new(),
            confidence: None,
            withdrawn: false,
        }
    }
}

/// How far the reports behind a story agree. These are the three classes of Fielding et al., section 5.3.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StoryStatus {
    /// One reporter says so.
    #[default]
    Unconfirmed,
    /// Several agree.
    Confirmed,
    /// Several disagree on the kind or the player.
    Conflicting,
}
