//! The part of a provider's advert that keeps changing.

use glam::Vec3;
use greenroom_ontology::Constraints;
use greenroom_world::{Name, Time};
use serde::{Deserialize, Serialize};

super::kinds!(resent: Situation => "provider-situation");

/// To a mediator that offers `situations`: this is where I am and how I stand, in place of what I said before. The
/// mediator knows nothing else of either. A [`Membership`](crate::Membership) sends it for its role.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Situation {
    /// Where I am.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Vec3>,
    /// How fast I travel, in metres a second, if not at the world's speed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed: Option<f32>,
    /// What is true of me, for the `requires` of roles. It adds to the `facts` of my advert.
    #[serde(skip_serializing_if = "Constraints::is_empty")]
    pub facts: Constraints,
    /// What I last knew of my team's subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<SubjectSighting>,
}

impl Situation {
    /// The fact that lists what a body carries.
    pub const HOLDING: &str = "holding";

    /// A position, with nothing said besides.
    pub fn at(position: Vec3) -> Self {
        Self { position: Some(position), ..Self::default() }
    }
}

/// The state in which a member, or somebody whose word it has, saw its team's subject.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SubjectSighting {
    /// The team.
    pub team: u64,
    /// The subject's state.
    pub state: Name,
    /// When that was seen.
    pub at: Time,
    /// When the subject was last seen in another state, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed_after: Option<Time>,
}

impl SubjectSighting {
    /// A first sighting.
    pub fn new(team: u64, state: Name, at: Time) -> Self {
        Self { team, state, at, changed_after: None }
    }
}
