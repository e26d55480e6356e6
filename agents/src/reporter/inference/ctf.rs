//! The inference for Capture the Flag, by the rules of Fielding et al., sections 5.2.1 to 5.2.3. Each flag has a
//! state machine, and a take, pickup, drop, return or capture is claimed when what is seen differs from its state.

use glam::Vec3;
use greenroom_world::games::Ctf;
use greenroom_world::{AgentId, Name, ObjectState, Percept, Scores, SeenObject, Side, Span, Stage, Time};

use super::Inference;
use crate::messages::{Basis, Claim};
use crate::runtime::Notion;

/// How long a claim about a carrier waits for the carrier to come near enough to be recognised.
const WAIT_FOR_NAME: Span = Span::seconds(3);

/// The inference for Capture the Flag.
#[derive(Debug, Default)]
pub struct CtfInference {
    /// One for each side, from the first percept on.
    flags: Vec<Flag>,
    /// The scores as they were in the last tick.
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
    /// The side of whoever was last seen carrying it.
    carrying_side: Option<Side>,
    /// A take or a pickup that is held back until its carrier is recognised.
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

/// A player who is near enough to a flag to touch it.
struct Toucher {
    /// `None` if the player was not recognised.
    id: Option<AgentId>,
    metres: f32,
}

impl CtfInference {
    /// Claims the capture by which `scorer` has just scored. With one rival the scoreboard shows whose flag that was.
    /// With several it takes a flag that is known to be away, and no other that could be the one.
    fn explain_score(&mut self, scorer: Side, percept: &Percept, claims: &mut Vec<Claim>) {
        let has_one_rival = self.flags.len() == 2;
        let is_seen_away = |flag: &Flag| {
            percept.objects.iter().any(|seen| {
                seen.kind == Ctf::FLAG && seen.side == Some(flag.owner) && seen.state != ObjectState::HOME
            })
        };
        let could_be_it = |flag: &&mut Flag| flag.owner != scorer && (has_one_rival || !is_seen_away(flag));
        let mut possible: Vec<&mut Flag> = self.flags.iter_mut().filter(could_be_it).collect();
        let was_with_scorer =
            |flag: &Flag| flag.state == State::Carried && flag.carrying_side == Some(scorer);
        if possible.iter().any(|flag| was_with_scorer(flag)) {
            possible.retain(|flag| was_with_scorer(flag));
        }
        if let [flag] = &mut possible[..] {
            return flag.claim_capture(percept.time, claims);
        }
        // Any of these may be home again, and finding it there would not show that it was returned.
        for flag in possible.into_iter().filter(|flag| flag.state != State::Home) {
            flag.state = State::Unknown;
            flag.last_carrier = None;
        }
    }
}

impl Inference for CtfInference {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        let now = percept.time;
        let last_scores = self.scores.unwrap_or(percept.scores);
        self.scores = Some(percept.scores);
        if self.flags.is_empty() {
            self.flags = stage.rulebook.sides.iter().copied().map(Flag::unknown).collect();
        }
        for &side in &stage.rulebook.sides {
            if percept.scores.of(side) > last_scores.of(side) {
                self.explain_score(side, percept, claims);
            }
        }
        for flag in &mut self.flags {
            flag.observe(percept, stage, claims);
            if let Some(overdue) =
                flag.awaiting_name.take_if(|claim| now - claim.noticed(now) >= WAIT_FOR_NAME)
            {
                claims.push(overdue);
            }
        }
    }

    fn is_idle(&self) -> bool {
        self.flags.iter().all(|flag| flag.awaiting_name.is_none())
    }

    /// The scoreboard is always in view, so it is not forgotten.
    fn forget(&mut self) {
        self.flags.clear();
    }

    fn beliefs(&self, stage: &Stage) -> Vec<Notion> {
        self.flags.iter().filter_map(|flag| flag.belief(stage)).collect()
    }
}

impl Flag {
    fn unknown(owner: Side) -> Self {
        Self {
            owner,
            state: State::Unknown,
            seen_at: None,
            last_carrier: None,
            carrying_side: None,
            awaiting_name: None,
        }
    }

    fn belief(&self, stage: &Stage) -> Option<Notion> {
        let flag = stage
            .objects
            .iter()
            .find(|object| object.kind == Ctf::FLAG && object.side == Some(self.owner))?;
        match self.state {
            State::Unknown => None,
            State::Home => Some(Notion::new(flag.id, ObjectState::HOME, Some(flag.home))),
            State::Missing => Some(Notion::new(flag.id, Name::fixed("missing"), None)),
            State::Carried => Some(Notion::new(flag.id, ObjectState::CARRIED, None)),
            State::Dropped(place) => Some(Notion::new(flag.id, ObjectState::DROPPED, Some(place))),
        }
    }

    /// Only a capture changes the score. Its player is the last carrier seen.
    fn claim_capture(&mut self, now: Time, claims: &mut Vec<Claim>) {
        let basis = self.basis_for_last_carrier(now);
        self.emit(self.claim(Ctf::CAPTURE, self.last_carrier, basis, None, now), claims);
        self.set_home();
    }

    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        let now = percept.time;
        let in_sight = |kind| {
            percept.objects.iter().find(|object| object.side == Some(self.owner) && object.kind == kind)
        };
        let flag = in_sight(Ctf::FLAG);
        let base = in_sight(Ctf::BASE);

        // A dropped flag that vanishes from under one of its own side was returned by that player.
        if let State::Dropped(place) = self.state
            && self.was_in_sight(now)
            && flag.is_none_or(|flag| flag.state == ObjectState::HOME)
            && let Some(defender) = self.defender_touching(place, percept, stage)
        {
            self.emit(self.claim(Ctf::RETURN, defender.id, Basis::Witnessed, Some(place), now), claims);
            self.set_home();
        }

        if let Some(flag) = flag {
            if flag.state == ObjectState::CARRIED {
                self.see_carried(flag, now, claims);
                self.carrying_side = side_of_carrier(flag, percept).or(self.carrying_side);
            } else if flag.state == ObjectState::DROPPED {
                self.see_dropped(flag, now, claims);
            } else {
                self.see_home(flag, now, claims);
            }
            self.seen_at = Some(now);
        } else if base.is_some() && matches!(self.state, State::Home | State::Unknown) {
            self.state = State::Missing;
        }
    }

    /// A flag that is newly carried was taken or picked up, as its last known state suggests.
    fn see_carried(&mut self, flag: &SeenObject, now: Time, claims: &mut Vec<Claim>) {
        let has_changed_hands =
            flag.carrier.is_some() && self.last_carrier.is_some() && flag.carrier != self.last_carrier;
        let kind = match self.state {
            State::Unknown | State::Home | State::Missing => Ctf::TAKE,
            State::Dropped(_) => Ctf::PICKUP,
            State::Carried if has_changed_hands => Ctf::PICKUP,
            State::Carried => return self.see_same_carrier(flag.carrier, claims),
        };
        let basis = if self.was_in_sight(now) { Basis::Witnessed } else { Basis::Guessed };
        let claim = self.claim(kind, flag.carrier, basis, Some(flag.position), now);
        if flag.carrier.is_some() {
            self.emit(claim, claims);
        } else if let Some(earlier) = self.awaiting_name.replace(claim) {
            claims.push(earlier);
        }
        self.state = State::Carried;
        self.last_carrier = flag.carrier;
    }

    /// The same run goes on. If its carrier is now recognised, the claim that waited for that can go out.
    fn see_same_carrier(&mut self, carrier: Option<AgentId>, claims: &mut Vec<Claim>) {
        if carrier.is_none() {
            return;
        }
        self.last_carrier = carrier;
        if let Some(claim) = self.awaiting_name.take() {
            claims.push(Claim { player: carrier, ..claim });
        }
    }

    /// A flag that lies where it did not lie before was dropped, by the last carrier seen.
    fn see_dropped(&mut self, flag: &SeenObject, now: Time, claims: &mut Vec<Claim>) {
        if self.state == State::Dropped(flag.position) {
            return;
        }
        let basis = self.basis_for_last_carrier(now);
        self.emit(self.claim(Ctf::DROP, self.last_carrier, basis, Some(flag.position), now), claims);
        self.state = State::Dropped(flag.position);
        // Whoever moves it next is somebody else, since this carrier is dead.
        self.carrying_side = None;
        self.last_carrier = None;
    }

    /// A flag that is back with no change of score was returned, by somebody unknown.
    fn see_home(&mut self, flag: &SeenObject, now: Time, claims: &mut Vec<Claim>) {
        if !matches!(self.state, State::Home | State::Unknown) {
            self.emit(self.claim(Ctf::RETURN, None, Basis::Inferred, Some(flag.position), now), claims);
        }
        self.set_home();
    }

    fn set_home(&mut self) {
        self.state = State::Home;
        self.carrying_side = None;
        self.last_carrier = None;
    }

    /// The nearest player of the flag's own side who could touch it at `place`. That may be the observer itself.
    fn defender_touching(&self, place: Vec3, percept: &Percept, stage: &Stage) -> Option<Toucher> {
        let toucher = |id, position| Toucher { id, metres: stage.space.offset(place, position).length() };
        let defenders = percept.sightings.iter().filter(|other| other.side == self.owner);
        let own_body = percept.body.filter(|body| body.side == self.owner);
        defenders
            .map(|defender| toucher(defender.id, defender.position))
            .chain(own_body.map(|body| toucher(Some(body.id), body.position)))
            .filter(|defender| defender.metres <= Ctf::TOUCH)
            .min_by(|a, b| a.metres.total_cmp(&b.metres))
    }

    /// Whether the flag was in sight in the tick before `now`, so that any change to it was witnessed.
    fn was_in_sight(&self, now: Time) -> bool {
        self.seen_at.is_some_and(|seen_at| now - seen_at == Span::TICK)
    }

    /// The basis of a claim that gives the last carrier seen as its player.
    fn basis_for_last_carrier(&self, now: Time) -> Basis {
        if self.was_in_sight(now) {
            Basis::Witnessed
        } else if self.last_carrier.is_some() {
            Basis::Guessed
        } else {
            Basis::Inferred
        }
    }

    fn claim(
        &self,
        kind: Name,
        player: Option<AgentId>,
        basis: Basis,
        place: Option<Vec3>,
        now: Time,
    ) -> Claim {
        Claim { at: Some(now), basis, place, ..Claim::new(kind, self.owner.name(), player) }
    }

    /// Adds a claim to `claims`. Any that was waiting for a name goes first, so that they stay in order.
    fn emit(&mut self, claim: Claim, claims: &mut Vec<Claim>) {
        if let Some(earlier) = self.awaiting_name.take() {
            claims.push(earlier);
        }
        claims.push(claim);
    }
}

/// The side of the body at a carried flag, which shows from farther off than its name does.
fn side_of_carrier(flag: &SeenObject, percept: &Percept) -> Option<Side> {
    let others = percept.sightings.iter().map(|other| (other.side, other.position));
    let bodies = others.chain(percept.body.map(|own| (own.side, own.position)));
    let rivals = bodies.filter(|&(side, _)| side != Side::Green && Some(side) != flag.side);
    let distances = rivals.map(|(side, position)| (side, position.distance(flag.position)));
    let (side, metres) = distances.min_by(|(_, one), (_, other)| one.total_cmp(other))?;
    if metres <= Ctf::TOUCH { Some(side) } else { None }
}

#[cfg(test)]
mod tests;
