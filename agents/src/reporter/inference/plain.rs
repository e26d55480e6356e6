//! The inference for a game that brings none.

use std::collections::BTreeMap;

use greenroom_world::{AgentId, Deed, Name, Percept, SeenObject, Side, Span, Stage, Time};
use serde_json::json;

use super::Inference;
use super::tracks::Tracks;
use crate::messages::{Basis, Claim};
use crate::runtime::Notion;

/// A verb that is used again within this time is the same deed going on.
const SAME_DEED_WITHIN: Span = Span::seconds(1);
const TAKER_METRES: f32 = 8.0;

/// Reports the verbs and the changes of state that it sees.
///
/// A verb is claimed as the event of the same name, with its target as the subject. A change of state is
/// claimed as the event that the rulebook gives for that change. An object that takes a side's name as its
/// state is put down to that side's nearest player.
#[derive(Debug, Default)]
pub struct Plain {
    objects: BTreeMap<Name, (SeenObject, Time)>,
    deeds: Vec<(Deed, Time)>,
    tracks: Tracks,
    /// The kinds that it claims, if not all.
    only: Option<Vec<Name>>,
}

impl Plain {
    /// Claims events of these kinds and no others.
    pub fn only(kinds: Vec<Name>) -> Self {
        Self { only: Some(kinds), ..Self::default() }
    }
}

impl Inference for Plain {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        let now = percept.time;
        let is_ours = |kind: Name| self.only.as_ref().is_none_or(|only| only.contains(&kind));
        let claim = |kind, subject, player: Option<AgentId>, basis, place| Claim {
            at: Some(now),
            basis,
            place: Some(place),
            ..Claim::new(kind, subject, player)
        };
        self.deeds.retain(|(_, time)| now - *time <= SAME_DEED_WITHIN);
        self.tracks.follow(percept);
        let deeds = self.tracks.players().iter().filter_map(|sighting| Some((sighting, sighting.deed?)));
        for (doer, deed) in deeds.clone() {
            let goes_on = self.deeds.iter().any(|(earlier, _)| *earlier == deed);
            self.deeds.push((deed, now));
            if let Some(event) = stage.rulebook.event(deed.verb).filter(|_| !goes_on && is_ours(deed.verb)) {
                // The object may be out of sight now, and its change must not be claimed again later.
                if let (Some((_, state)), Some((object, _))) =
                    (event.change, self.objects.get_mut(&deed.target))
                {
                    object.state = state;
                }
                let subject = stage.object(deed.target).map_or(deed.target, |object| object.subject());
                claims.push(claim(deed.verb, subject, doer.id, Basis::Witnessed, doer.position));
            }
        }
        for object in &percept.objects {
            let Some((before, seen_at)) = self.objects.insert(object.id, (*object, now)) else { continue };
            let mut events = stage.rulebook.events.iter();
            let Some(event) =
                events.find(|event| event.is_change(before.state, object.state) && is_ours(event.name))
            else {
                continue;
            };
            if claims.iter().any(|claim| (claim.kind, claim.subject) == (event.name, object.subject())) {
                continue;
            }
            let doer = deeds.clone().find(|(_, deed)| deed.target == object.id).and_then(|(doer, _)| doer.id);
            let owner = Side::named(object.state.as_str());
            let taker = || self.tracks.player_at(owner?, object.position, TAKER_METRES)?;
            let player = doer.or(object.carrier).or(before.carrier).or_else(taker);
            let basis = if now - seen_at == Span::TICK { Basis::Witnessed } else { Basis::Inferred };
            let data = owner.map(|side| json!({ "side": side })).unwrap_or_default();
            claims
                .push(Claim { data, ..claim(event.name, object.subject(), player, basis, object.position) });
        }
    }

    fn beliefs(&self, _: &Stage) -> Vec<Notion> {
        self.objects
            .values()
            .take(16)
            .map(|(object, time)| Notion::new(object.id, object.state, Some(object.position)).as_of(*time))
            .collect()
    }

    fn forget(&mut self) {
        self.objects.clear();
        self.deeds.clear();
    }
}
