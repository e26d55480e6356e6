//! What an editor knows for itself, and checks its reporters' evidence against.

use glam::Vec3;
use greenroom_world::{Span, Stage};

use super::reputation::Reputations;
use super::scoreboard::Scoreboard;
use crate::messages::Claim;

/// A distance is shortened by this much, since a player need not stand exactly on an object to touch it.
const DISTANCE_SLACK_METRES: f32 = 2.0;
/// It is also shortened by this multiple of the world's position noise, since both of its ends may be misjudged.
const NOISE_SLACK_FACTOR: f32 = 4.0;
/// A fast player is taken to move at this multiple of the world's speed.
const FAST_PLAYER_PACE: f32 = 1.1;

/// The map and the rules, the history of the score, and how reliable each reporter has been.
#[derive(Clone, Copy)]
pub(super) struct Facts<'a> {
    pub(super) stage: &'a Stage,
    pub(super) scoreboard: &'a Scoreboard,
    pub(super) reputations: &'a Reputations,
}

impl Facts<'_> {
    /// A lower bound on the time that a player needs to get from one place to another. It is zero if either
    /// place is unknown.
    pub(super) fn min_travel_time(&self, from: Option<Vec3>, to: Option<Vec3>) -> Span {
        let physics = &self.stage.physics;
        let slack = DISTANCE_SLACK_METRES + NOISE_SLACK_FACTOR * physics.position_noise;
        let metres = match (from, to) {
            (Some(from), Some(to)) => self.stage.space.distance(from, to) - slack,
            _ => 0.0,
        };
        // The cast turns a negative time into zero.
        Span::millis((1000.0 * metres / (FAST_PLAYER_PACE * physics.speed)) as u64)
    }

    /// Whether the claimed event is of a kind that always changes the score.
    pub(super) fn changes_score(&self, claim: &Claim) -> bool {
        self.stage.rulebook.event(claim.kind).is_some_and(|kind| kind.scores)
    }
}
