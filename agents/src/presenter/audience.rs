//! The filter that decides which stories a presenter's audience cares for.

use greenroom_world::{AgentId, Name, Side, Stage};

use crate::messages::Claim;
use crate::runtime::Context;

/// The importance of a kind of story that the game does not describe, such as a quote or a gathering.
const DEFAULT_IMPORTANCE: f32 = 0.3;

/// What an audience follows. An empty list leaves nothing out.
#[derive(Debug, Clone)]
pub(super) struct Audience {
    pub(super) sides: Vec<Side>,
    pub(super) players: Vec<Name>,
    pub(super) kinds: Vec<Name>,
    pub(super) least_importance: f32,
}

/// How important a claim is, from 0 to 1.
pub(super) fn importance(claim: &Claim, stage: &Stage) -> f32 {
    stage.rulebook.event(claim.kind).map_or(DEFAULT_IMPORTANCE, |kind| kind.importance)
}

impl Audience {
    pub(super) fn cares_for(&self, claim: &Claim, cx: &Context) -> bool {
        self.follows_anybody_in(claim, cx)
            && (self.kinds.is_empty() || self.kinds.contains(&claim.kind))
            && importance(claim, &cx.setting().stage) >= self.least_importance
    }

    /// Whether the claim involves a side or a player that the audience follows.
    fn follows_anybody_in(&self, claim: &Claim, cx: &Context) -> bool {
        let follows_everybody = self.sides.is_empty() && self.players.is_empty();
        follows_everybody
            || sides_involved(claim, cx).iter().any(|side| self.sides.contains(side))
            || agents_involved(claim).any(|agent| cx.directory().is_among(agent, &self.players))
    }
}

/// The claim's player and its subject, which may also be the name of an agent.
fn agents_involved(claim: &Claim) -> impl Iterator<Item = AgentId> {
    claim.player.into_iter().chain([claim.subject.into()])
}

fn sides_involved(claim: &Claim, cx: &Context) -> Vec<Side> {
    let profiles = agents_involved(claim).filter_map(|agent| cx.directory().profile(agent));
    let mut sides: Vec<Side> = profiles.map(|profile| profile.side).collect();
    let rulebook = &cx.setting().stage.rulebook;
    if let Some(subject_side) = rulebook.side_named(claim.subject.as_str()) {
        sides.push(subject_side);
        // What happens to one side's flag at unknown hands is most likely the other side's doing.
        let is_game_event = rulebook.event(claim.kind).is_some();
        if is_game_event
            && claim.player.is_none()
            && let Some(opponent) = rulebook.opponent(subject_side)
        {
            sides.push(opponent);
        }
    }
    if let Some(side) = claim.data.get("side").and_then(|side| rulebook.side_named(side.as_str()?)) {
        sides.push(side);
    }
    sides
}
