//! A mediator's rating of a provider, which it puts on the record and shows to the viewer.

use greenroom_ontology::scoring::Rating;
use greenroom_world::{AgentId, Name};
use serde::{Deserialize, Serialize};

super::kinds!(ProviderRating => "ratings");

/// What a mediator believes of one provider in one role. Its last belief becomes a line of `ratings.jsonl`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProviderRating {
    /// The provider.
    pub provider: AgentId,
    /// The role.
    pub role: Name,
    /// The probability that it answers and turns up, in no particular situation.
    pub reliability: f64,
    /// How many invitations that rests on.
    pub asked: f64,
    /// The probability that its work goes well.
    pub quality: f64,
    /// How many pieces of work that rests on.
    pub served: f64,
}

impl From<Rating<'_>> for ProviderRating {
    fn from(Rating { provider, role, reliability, quality }: Rating) -> Self {
        Self {
            provider: AgentId::new(provider),
            role: Name::new(role),
            reliability: reliability.estimate,
            asked: reliability.trials,
            quality: quality.estimate,
            served: quality.trials,
        }
    }
}
