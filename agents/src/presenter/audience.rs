//! Which stories an audience cares for.

use greenroom_world::{Name, Side, Stage};

use crate::messages::Claim;
use crate::runtime::Context;

/// That of a quote or a gathering, and of a kind that the game does not know.
const USUAL_IMPORTANCE: f32 = 0.3;

/// An empty list leaves nothing out.
#[derive(Debug, Clone)]
pub(super) struct Audience {
    pub(super) sides: Vec<Side>,
    pub(super) players: Vec<Name>,
    pub(super) kinds: Vec<Name>,
    pub(super) least_importance: f32,
}

pub(super) fn importance(claim: &Claim, stage: &Stage) -> f32 {
    stage.rulebook.event(claim.kind).map_or(USUAL_IMPORTANCE, |kind| kind.importance)
}

impl Audience {
    pub(super) fn cares_for(&self, claim: &Claim, cx: &Context) -> bool {
        let (directory, subject_side) = (cx.directory(), Side::named(claim.subject.as_str()));
        let agents = || claim.player.into_iter().chain([claim.subject.into()]);
        // What happens to one side's flag at unknown hands is most likely the other side's doing.
        let unknown_doer = subject_side
            .filter(|_| claim.player.is_none() && cx.setting().stage.rulebook.event(claim.kind).is_some())
            .and_then(Side::opponent);
        let in_data = claim.data.get("side").and_then(|side| Side::named(side.as_str()?));
        let mut sides = agents()
            .filter_map(|agent| Some(directory.profile(agent)?.side))
            .chain(subject_side)
            .chain(unknown_doer)
            .chain(in_data);
        let is_about_theirs = self.sides.is_empty() && self.players.is_empty()
            || sides.any(|side| self.sides.contains(&side))
            || agents().any(|agent| directory.is_among(agent, &self.players));
        is_about_theirs
            && (self.kinds.is_empty() || self.kinds.contains(&claim.kind))
            && importance(claim, &cx.setting().stage) >= self.least_importance
    }
}
