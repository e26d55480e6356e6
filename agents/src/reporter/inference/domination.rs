//! Control points changing hands.

use std::collections::BTreeMap;

use greenroom_world::games::Domination;
use greenroom_world::spaces::Mark;
use greenroom_world::{Name, Percept, Side, Span, Stage, Time};
use serde_json::json;

use super::Inference;
use super::tracks::Tracks;
use crate::messages::{Basis, Claim};
use crate::runtime::Notion;

/// A change that may be older than this is no longer news, unless its taker seems to be still there.
const NEWS_FOR: Span = Span::seconds(30);
const SUSPECT_METRES: f32 = 8.0;

/// The inference for Domination.
#[derive(Debug, Default)]
pub struct DominationInference {
    tracks: Tracks,
    /// Each point's state, and when that was seen.
    points: BTreeMap<Name, (Name, Time)>,
}

impl Inference for DominationInference {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        let now = percept.time;
        if now == Time::START {
            self.points.extend(stage.objects.iter().map(|object| (object.id, (object.state, now))));
        }
        self.tracks.follow(percept);
        for point in percept.objects.iter().filter(|object| object.kind == Mark::POINT) {
            let Some((before, seen_at)) = self.points.insert(point.id, (point.state, now)) else { continue };
            let Some(owner) = Side::named(point.state.as_str()).filter(|_| before != point.state) else {
                continue;
            };
            let is_witness = now - seen_at == Span::TICK;
            let reach = if is_witness { Domination::RADIUS + 1.0 } else { SUSPECT_METRES };
            let taker = self.tracks.player_at(owner, point.position, reach);
            let basis = match taker {
                _ if is_witness => Basis::Witnessed,
                Some(_) if now - seen_at <= NEWS_FOR * 2 => Basis::Guessed,
                None if now - seen_at <= NEWS_FOR => Basis::Inferred,
                _ => continue,
            };
            let claim = Claim::new(Domination::CAPTURE, point.id, taker.flatten());
            claims.push(Claim {
                at: Some(now),
                basis,
                place: Some(point.position),
                data: json!({ "side": owner }),
                ..claim
            });
        }
    }

    fn beliefs(&self, stage: &Stage) -> Vec<Notion> {
        let home = |point| stage.object(point).map(|object| object.home);
        self.points
            .iter()
            .take(16)
            .map(|(&point, &(state, time))| Notion::new(point, state, home(point)).as_of(time))
            .collect()
    }

    fn forget(&mut self) {
        *self = Self::default();
    }
}
