//! The five flag events, by the rules of Fielding et al., sections 5.2.1 to 5.2.3.

use glam::Vec3;
use greenroom_world::games::Ctf;
use greenroom_world::{AgentId, Name, ObjectState, Percept, Scores, SeenObject, Side, Span, Stage, Time};

use super::Inference;
use crate::messages::{Basis, Claim};
use crate::runtime::Notion;

/// How long a claim about a carrier waits for the carrier to come near enough to be recognised.
const WAIT_FOR_NAME: Span = Span::seconds(3);

/// The inference for Capture the Flag.
#[derive(Debug)]
pub struct CtfInference {
    flags: [Flag; 2],
    scores: Option<Scores>,
}

/// The memory of one side's flag.
#[derive(Debug)]
struct Flag {
    owner: Side,
    state: State,
    /// When the flag itself was last in sight.
    seen_at: Option<Time>,
    /// The last player seen carrying it since it was last known to be at home.
    last_carrier: Option<AgentId>,
    awaiting_name: Option<Claim>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    Unknown,
    Home,
    /// Its base was seen empty.
    Missing,
    Carried,
    Dropped(Vec3),
}

impl Default for CtfInference {
    fn default() -> Self {
        Self { flags: Side::PLAYING.map(Flag::unknown), scores: None }
    }
}

impl Inference for CtfInference {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        let before = self.scores.replace(percept.scores).unwrap_or(percept.scores);
        let scored = |side: Side| percept.scores.of(side) > before.of(side);
        for flag in &mut self.flags {
            if flag.owner.opponent().is_some_and(scored) {
                flag.captured(percept.time, claims);
            }
            flag.look(percept, stage, claims);
            let overdue = |claim: &mut Claim| percept.time - claim.noticed(percept.time) >= WAIT_FOR_NAME;
            claims.extend(flag.awaiting_name.take_if(overdue));
        }
    }

    /// The scoreboard is always in view, so it is not forgotten.
    fn forget(&mut self) {
        self.flags = Side::PLAYING.map(Flag::unknown);
    }

    fn beliefs(&self, stage: &Stage) -> Vec<Notion> {
        let notion = |flag: &Flag| {
            let object = stage
                .objects
                .iter()
                .find(|object| (object.kind, object.side) == (Ctf::FLAG, Some(flag.owner)))?;
            let (state, place) = match flag.state {
                State::Unknown => return None,
                State::Home => (ObjectState::HOME, Some(object.home)),
                State::Missing => (Name::fixed("missing"), None),
                State::Carried => (ObjectState::CARRIED, None),
                State::Dropped(place) => (ObjectState::DROPPED, Some(place)),
            };
            Some(Notion::new(object.id, state, place))
        };
        self.flags.iter().filter_map(notion).collect()
    }
}

impl Flag {
    fn unknown(owner: Side) -> Self {
        Self { owner, state: State::Unknown, seen_at: None, last_carrier: None, awaiting_name: None }
    }

    /// Only a capture changes the score. Its player is the last carrier seen.
    fn captured(&mut self, now: Time, claims: &mut Vec<Claim>) {
        let basis = self.basis_for_last_carrier(now);
        self.claim(Ctf::CAPTURE, self.last_carrier, basis, None, now, claims);
        (self.state, self.last_carrier) = (State::Home, None);
    }

    fn look(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        let in_sight = |kind| {
            percept.objects.iter().find(|object| object.side == Some(self.owner) && object.kind == kind)
        };
        let (flag, base) = (in_sight(Ctf::FLAG), in_sight(Ctf::BASE));
        if let State::Dropped(place) = self.state
            && self.was_in_sight(percept.time)
            && flag.is_none_or(|flag| flag.state == ObjectState::HOME)
            && let Some(player) = self.defender_at(place, percept, stage)
        {
            self.claim(Ctf::RETURN, player, Basis::Witnessed, Some(place), percept.time, claims);
            (self.state, self.last_carrier) = (State::Home, None);
        }
        match flag {
            Some(flag) if flag.state == ObjectState::CARRIED => self.see_carried(flag, percept.time, claims),
            Some(flag) if flag.state == ObjectState::DROPPED => self.see_dropped(flag, percept.time, claims),
            Some(flag) => self.see_home(flag, percept.time, claims),
            None if base.is_some() && matches!(self.state, State::Home | State::Unknown) => {
                self.state = State::Missing
            }
            None => {}
        }
        self.seen_at = flag.map(|_| percept.time).or(self.seen_at);
    }

    /// A take or a pickup, as the flag's last known place suggests.
    fn see_carried(&mut self, flag: &SeenObject, now: Time, claims: &mut Vec<Claim>) {
        let changed_hands = flag.carrier.zip(self.last_carrier).is_some_and(|(now, before)| now != before);
        let kind = match self.state {
            State::Dropped(_) => Some(Ctf::PICKUP),
            State::Carried => changed_hands.then_some(Ctf::PICKUP),
            State::Unknown | State::Home | State::Missing => Some(Ctf::TAKE),
        };
        if let Some(kind) = kind {
            let basis = if self.was_in_sight(now) { Basis::Witnessed } else { Basis::Guessed };
            self.claim(kind, flag.carrier, basis, Some(flag.position), now, claims);
            self.awaiting_name = claims.pop_if(|claim| claim.player.is_none());
            self.last_carrier = None;
        } else if flag.carrier.is_some() {
            claims.extend(self.awaiting_name.take().map(|claim| Claim { player: flag.carrier, ..claim }));
        }
        (self.state, self.last_carrier) = (State::Carried, flag.carrier.or(self.last_carrier));
    }

    /// A flag that lies where it did not lie before was dropped, by the last carrier seen.
    fn see_dropped(&mut self, flag: &SeenObject, now: Time, claims: &mut Vec<Claim>) {
        if self.state != State::Dropped(flag.position) {
            let basis = self.basis_for_last_carrier(now);
            self.claim(Ctf::DROP, self.last_carrier, basis, Some(flag.position), now, claims);
            // Whoever moves it next is somebody else, since this carrier is dead.
            (self.state, self.last_carrier) = (State::Dropped(flag.position), None);
        }
    }

    /// A flag that is back with no change of score was returned, by somebody unknown.
    fn see_home(&mut self, flag: &SeenObject, now: Time, claims: &mut Vec<Claim>) {
        if !matches!(self.state, State::Home | State::Unknown) {
            self.claim(Ctf::RETURN, None, Basis::Inferred, Some(flag.position), now, claims);
        }
        (self.state, self.last_carrier) = (State::Home, None);
    }

    /// Who stands where the flag has just vanished from, if it is one of its own side.
    fn defender_at(&self, place: Vec3, percept: &Percept, stage: &Stage) -> Option<Option<AgentId>> {
        let others = percept.sightings.iter().map(|sighting| (sighting.side, sighting.position, sighting.id));
        let own = percept.body.map(|body| (body.side, body.position, Some(body.id)));
        let reach = |position| stage.space.offset(place, position).length();
        let touching = others
            .chain(own)
            .filter(|(side, position, _)| *side == self.owner && reach(*position) <= Ctf::TOUCH);
        touching.min_by(|a, b| reach(a.1).total_cmp(&reach(b.1))).map(|(.., player)| player)
    }

    fn was_in_sight(&self, now: Time) -> bool {
        self.seen_at.is_some_and(|seen_at| now - seen_at == Span::TICK)
    }

    fn basis_for_last_carrier(&self, now: Time) -> Basis {
        match self.last_carrier {
            _ if self.was_in_sight(now) => Basis::Witnessed,
            Some(_) => Basis::Guessed,
            None => Basis::Inferred,
        }
    }

    /// Any claim that was waiting for a name goes first, so that claims stay in order.
    fn claim(
        &mut self,
        kind: Name,
        player: Option<AgentId>,
        basis: Basis,
        place: Option<Vec3>,
        now: Time,
        claims: &mut Vec<Claim>,
    ) {
        claims.extend(self.awaiting_name.take());
        claims.push(Claim { at: Some(now), basis, place, ..Claim::new(kind, self.owner.name(), player) });
    }
}

#[cfg(test)]
mod tests;
