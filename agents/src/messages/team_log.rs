//! What a mediator puts on the record.

use greenroom_ontology::Team;
use greenroom_ontology::scoring::{Estimate, Experience};
use greenroom_world::{AgentId, Name, Side, Time};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Recruit, TeamOutcome, Terms};

super::kinds!(TeamLog => "team-log", Learned => "learned");

/// One invitation, and what came of it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Invitation {
    /// Who was invited.
    pub agent: AgentId,
    /// To which role.
    pub role: Name,
    /// What it said.
    pub answer: Answer,
    /// When it said that it would be at the team's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrives: Option<Time>,
    /// When the mediator heard that it was there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrived: Option<Time>,
    /// For one that accepted: whether the mediator believes that it went well, once it has a belief.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub went_well: Option<bool>,
}

impl Invitation {
    /// An invitation with no belief yet about how it went.
    pub fn new(agent: AgentId, role: Name, answer: Answer) -> Self {
        Self { agent, role, answer, arrives: None, arrived: None, went_well: None }
    }
}

/// The answer to an invitation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Answer {
    /// Yes.
    Accepted,
    /// No.
    Declined,
    /// Nothing, in time.
    Silent,
    /// It had said yes, and did not turn up.
    Absent,
}

/// What the mediator knew of one provider that it chose.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reason {
    /// The provider.
    pub agent: AgentId,
    /// The role that it was chosen for.
    pub role: Name,
    /// The length of its route to the team's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metres: Option<f64>,
    /// How long that was expected to take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// Where the planner chose: the probability that the provider does its part in time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chance: Option<f64>,
    /// The probability that it answers, feature by feature.
    pub reliability: Estimate,
    /// The probability that its work goes well, feature by feature.
    pub quality: Estimate,
}

/// A mediator's account of one request. It [records](crate::runtime::Context::record) it again at each
/// stage, and the last becomes a line of `teams.jsonl`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TeamLog {
    /// When the request came.
    pub time: Time,
    /// The mediator's number for the team.
    pub team: u64,
    /// Who asked.
    pub requester: AgentId,
    /// The side that the team is drawn from.
    pub side: Side,
    /// What was asked for.
    #[serde(flatten)]
    pub recruit: Recruit,
    /// The best few teams, best first.
    #[serde(default)]
    pub candidates: Vec<Team>,
    /// The concepts that no free provider could supply.
    #[serde(default)]
    pub missing: Vec<String>,
    /// Whether no team costs less than the cheapest candidate, or the search ran out of steps before it knew.
    #[serde(default)]
    pub proved_cheapest: bool,
    /// The expression of the chosen candidate, which is not the first if the mediator explored or the requester chose.
    #[serde(default)]
    pub chosen: Option<String>,
    /// Whether exploration made the mediator choose another team than the one that seemed best.
    #[serde(default)]
    pub explored: bool,
    /// What the mediator knew of each slot's first choice.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<Reason>,
    /// The invitations in the order in which they were settled, and any later silence or absence of a member.
    #[serde(default)]
    pub invitations: Vec<Invitation>,
    /// The team as it stands.
    #[serde(default)]
    pub terms: Option<Terms>,
    /// How the mediator believes it ended. `None` while it lasts.
    #[serde(default)]
    pub believed: Option<TeamOutcome>,
    /// Why it believes that, in a few words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub because: Option<String>,
    /// What the team delivered to its requester, by concept.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub outputs: Map<String, Value>,
}

impl TeamLog {
    /// The account of a request that has just come.
    pub fn new(time: Time, team: u64, requester: AgentId, side: Side, recruit: Recruit) -> Self {
        Self {
            time,
            team,
            requester,
            side,
            recruit,
            candidates: Vec::new(),
            missing: Vec::new(),
            proved_cheapest: false,
            chosen: None,
            explored: false,
            reasons: Vec::new(),
            invitations: Vec::new(),
            terms: None,
            believed: None,
            because: None,
            outputs: Map::new(),
        }
    }
}

/// What a mediator has learned, as it leaves or the run ends. It becomes a line of `experience.jsonl`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Learned {
    /// The version of this format.
    pub format: u32,
    /// The mediator.
    pub source: AgentId,
    /// Its counts.
    #[doc(hidden)]
    pub experience: Experience,
}

impl Learned {
    /// The version that this program writes, and the latest that it reads.
    pub(crate) const FORMAT: u32 = 1;
}
