//! The default inference, for a game that has none of its own. It needs nothing but the game's rulebook.

use std::collections::BTreeMap;

use greenroom_world::games::EventKind;
use greenroom_world::{AgentId, Deed, Name, ObjectState, Percept, SeenObject, Side, Span, Stage, Time};
use serde_json::json;

use super::Inference;
use super::tracks::Tracks;
use crate::messages::{Basis, Claim};
use crate::runtime::Notion;

/// A verb that is used again within this time is the same deed going on.
const SAME_DEED_WITHIN: Span = Span::seconds(1);
/// A player who is further than this from an object that its side has taken is not assumed to have taken it.
const TAKER_METRES: f32 = 8.0;
/// The viewer is shown at most this many beliefs.
const MAX_BELIEFS: usize = 16;

/// Reports the verbs and the changes of state that it sees.
///
/// A verb is claimed as the event of the same name, with its target as the subject. A change of state is
/// claimed as the event that the rulebook gives for that change. An object that takes a side's name as its
/// state is put down to that side's nearest player. A lasting event is claimed whenever its state is found, even at
/// first sight.
#[derive(Debug, Default)]
pub struct Plain {
    /// Each object as it was last seen, and when that was.
    objects: BTreeMap<Name, (SeenObject, Time)>,
    recent_deeds: Vec<(Deed, Time)>,
    tracks: Tracks,
    /// Once it has forgotten what it saw, it cannot tell whether it has claimed a state that it finds.
    has_forgotten: bool,
    /// The kinds that it claims, if not all.
    only: Option<Vec<Name>>,
}

impl Plain {
    /// Claims events of these kinds and no others.
    pub fn only(kinds: Vec<Name>) -> Self {
        Self { only: Some(kinds), ..Self::default() }
    }

    fn claims_kind(&self, kind: Name) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(&kind))
    }

    /// Claims each deed that a player in sight has just begun.
    fn observe_deeds(&mut self, now: Time, stage: &Stage, claims: &mut Vec<Claim>) {
        self.recent_deeds.retain(|(_, time)| now - *time <= SAME_DEED_WITHIN);
        for player in self.tracks.players() {
            let Some(deed) = player.deed else { continue };
            let is_going_on = self.recent_deeds.iter().any(|(earlier, _)| *earlier == deed);
            self.recent_deeds.push((deed, now));
            if is_going_on || !self.claims_kind(deed.verb) {
                continue;
            }
            let Some(event) = stage.rulebook.event(deed.verb) else { continue };
            // The object may be out of sight now, and its change must not be claimed again later.
            if let Some((_, state_after)) = event.change
                && let Some((object, _)) = self.objects.get_mut(&deed.target)
            {
                object.state = state_after;
            }
            let subject = stage.object(deed.target).map_or(deed.target, |object| object.subject());
            claims.push(Claim {
                at: Some(now),
                basis: Basis::Witnessed,
                place: Some(player.position),
                ..Claim::new(deed.verb, subject, player.id)
            });
        }
    }

    /// Claims an event if an object is not in the state in which it was last seen.
    fn observe_object(&mut self, object: &SeenObject, now: Time, stage: &Stage, claims: &mut Vec<Claim>) {
        let last_seen = self.objects.insert(object.id, (*object, now));
        let first_state = stage.object(object.id).map_or(ObjectState::HOME, |object| object.state);
        let (before, seen_at) = last_seen.unwrap_or((*object, Time::START));
        let state_before =
            if last_seen.is_none() && !self.has_forgotten { first_state } else { before.state };
        if state_before == object.state {
            return;
        }
        let explains_change = |event: &&EventKind| {
            event.is_change(state_before, object.state) && (last_seen.is_some() || event.is_lasting())
        };
        let direct = stage.rulebook.events.iter().filter(explains_change);
        let mut possible = direct.chain(stage.rulebook.only_way_into(object.state, first_state));
        let Some(event) = possible.find(|event| self.claims_kind(event.name)) else { return };
        let is_claimed =
            claims.iter().any(|claim| claim.kind == event.name && claim.subject == object.subject());
        if is_claimed {
            return;
        }
        let is_witnessed = now - seen_at == Span::TICK;
        let may_be_by_verb = is_witnessed && !is_setback(event, state_before, stage);
        let owner = event.side_named(object.state.as_str());
        let mut claim = Claim::new(
            event.name,
            object.subject(),
            self.who_changed(&before, object, owner, may_be_by_verb),
        );
        claim.at = Some(now);
        claim.basis = if is_witnessed { Basis::Witnessed } else { Basis::Inferred };
        claim.place = Some(object.position);
        if let Some(owner) = owner {
            claim.data = json!({ "side": owner });
        }
        claims.push(claim);
    }

    /// Whoever is using a verb on the object, or else its carrier, or else its new owner's nearest player.
    fn who_changed(
        &self,
        before: &SeenObject,
        after: &SeenObject,
        owner: Option<Side>,
        may_be_by_verb: bool,
    ) -> Option<AgentId> {
        let mut players = self.tracks.players().iter();
        let user =
            players.find(|player| may_be_by_verb && player.deed.is_some_and(|deed| deed.target == after.id));
        if let Some(player) = user.and_then(|user| user.id).or(after.carrier).or(before.carrier) {
            return Some(player);
        }
        self.tracks.nearest_player(owner?, after.position, TAKER_METRES)?.id
    }
}

/// Whether an event ends a state that players work to end in another way, as a house that burns down does. Those who
/// were at work on the object did not bring it about.
fn is_setback(event: &EventKind, state_before: Name, stage: &Stage) -> bool {
    let rulebook = &stage.rulebook;
    let is_wanted = |kind: &EventKind| {
        kind.scores || rulebook.requests.values().any(|request| request.success == Some(kind.name))
    };
    let ends_state = |kind: &&EventKind| kind.change.is_some_and(|(before, _)| before == state_before);
    !is_wanted(event) && rulebook.events.iter().filter(ends_state).any(is_wanted)
}

impl Inference for Plain {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        self.tracks.update(percept);
        self.observe_deeds(percept.time, stage, claims);
        for object in &percept.objects {
            self.observe_object(object, percept.time, stage, claims);
        }
    }

    fn is_idle(&self) -> bool {
        true
    }

    fn beliefs(&self, _: &Stage) -> Vec<Notion> {
        self.objects
            .values()
            .take(MAX_BELIEFS)
            .map(|(object, time)| Notion::new(object.id, object.state, Some(object.position)).as_of(*time))
            .collect()
    }

    fn forget(&mut self) {
        self.has_forgotten = true;
        self.objects.clear();
        self.recent_deeds.clear();
    }
}
