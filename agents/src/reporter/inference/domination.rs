//! The inference for Domination: a control point was captured if its owner is not the one that was last seen.

use std::collections::BTreeMap;

use greenroom_world::games::Domination;
use greenroom_world::spaces::Mark;
use greenroom_world::{Name, Percept, SeenObject, Side, Span, Stage, Time};
use serde_json::json;

use super::Inference;
use super::tracks::Tracks;
use crate::messages::{Basis, Claim};
use crate::runtime::Notion;

/// A capture that may be older than this is no longer news.
const NEWS_FOR: Span = Span::seconds(30);
/// If a player of the new owner is still near the point, the capture is probably recent, so more time is allowed.
const NEWS_WITH_SUSPECT_FOR: Span = Span::seconds(60);
/// The player of a capture that was seen is on the point, give or take an error in its position.
const WITNESSED_PLAYER_METRES: f32 = Domination::RADIUS + 1.0;
/// The player of a capture that was missed has had time to walk this far off.
const SUSPECT_METRES: f32 = 8.0;
/// The viewer is shown at most this many beliefs.
const MAX_BELIEFS: usize = 16;

/// The inference for Domination.
#[derive(Debug, Default)]
pub struct DominationInference {
    tracks: Tracks,
    /// Each point's state, and when that was seen.
    points: BTreeMap<Name, (Name, Time)>,
}

impl DominationInference {
    /// The claim that `owner` has captured a point that was last seen at `seen_at`, unless that may be old news.
    fn capture(&self, point: &SeenObject, owner: Side, seen_at: Time, now: Time) -> Option<Claim> {
        let unseen_for = now - seen_at;
        let is_witnessed = unseen_for == Span::TICK;
        let max_metres = if is_witnessed { WITNESSED_PLAYER_METRES } else { SUSPECT_METRES };
        let suspect = self.tracks.nearest_player(owner, point.position, max_metres);
        let basis = if is_witnessed {
            Basis::Witnessed
        } else if suspect.is_some() && unseen_for <= NEWS_WITH_SUSPECT_FOR {
            Basis::Guessed
        } else if suspect.is_none() && unseen_for <= NEWS_FOR {
            Basis::Inferred
        } else {
            return None;
        };
        Some(Claim {
            at: Some(now),
            basis,
            place: Some(point.position),
            data: json!({ "side": owner }),
            ..Claim::new(Domination::CAPTURE, point.id, suspect.and_then(|suspect| suspect.id))
        })
    }
}

impl Inference for DominationInference {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        let now = percept.time;
        // Everybody knows how the points start, without seeing them.
        if now == Time::START {
            self.points.extend(stage.objects.iter().map(|object| (object.id, (object.state, now))));
        }
        self.tracks.update(percept);
        for point in percept.objects.iter().filter(|object| object.kind == Mark::POINT) {
            let Some((state_before, seen_at)) = self.points.insert(point.id, (point.state, now)) else {
                continue;
            };
            if point.state != state_before
                && let Some(owner) = stage.rulebook.side_named(point.state.as_str())
            {
                claims.extend(self.capture(point, owner, seen_at, now));
            }
        }
    }

    fn is_idle(&self) -> bool {
        true
    }

    fn beliefs(&self, stage: &Stage) -> Vec<Notion> {
        let home = |point| stage.object(point).map(|object| object.home);
        self.points
            .iter()
            .take(MAX_BELIEFS)
            .map(|(&point, &(state, time))| Notion::new(point, state, home(point)).as_of(time))
            .collect()
    }

    fn forget(&mut self) {
        *self = Self::default();
    }
}
