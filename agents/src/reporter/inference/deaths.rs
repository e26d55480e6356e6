//! Inferring who killed whom, from the dead bodies in sight and from who was just seen to fire towards them.

use greenroom_world::bodies::Body;
use greenroom_world::games::Deathmatch;
use greenroom_world::{AgentId, Event, Name, Percept, Scores, Side, Sighting, Span, Stage, Time};
use serde_json::json;

use super::Inference;
use super::tracks::Tracks;
use crate::messages::{Basis, Claim};

/// A shot is remembered for as long as a projectile may be on its way.
const SHOT_KEPT_FOR: Span = Span::seconds(2);
/// A death must come within this time of when a projectile should have arrived, since its victim may have moved.
const FLIGHT_TOLERANCE_SECONDS: f32 = 0.3;
/// The cosine of how far a shooter may face away from its victim, about 12 degrees.
const MIN_AIM_COSINE: f32 = 0.978;
/// An unrecognised body that is this near to a known death on its side is the same body.
const SAME_BODY_METRES: f32 = 1.5;

/// The inference for Deathmatch, and for `kill` events in any game.
#[derive(Debug)]
pub struct DeathInference {
    /// The kind of event that it claims: `frag` or `kill`.
    kind: Name,
    tracks: Tracks,
    /// The shots seen lately, oldest first.
    shots: Vec<Shot>,
    /// The deaths whose bodies may still be lying, so that none is claimed twice.
    deaths: Vec<Death>,
    scores: Scores,
    /// When each side last scored, in the order of `Side::PLAYING`.
    scored_at: [Option<Time>; 2],
}

#[derive(Debug)]
struct Shot {
    shooter: Sighting,
    time: Time,
}

#[derive(Debug)]
struct Death {
    victim: Sighting,
    noticed_at: Time,
    was_witnessed: bool,
    killer: Option<Sighting>,
    /// Whether it has been claimed, or found not to be worth a claim.
    is_handled: bool,
}

impl Default for DeathInference {
    fn default() -> Self {
        Self::claiming(Deathmatch::FRAG)
    }
}

impl DeathInference {
    /// Claims every death as a `kill`, where the default claims only those that score, as a `frag`.
    pub fn of_kills() -> Self {
        Self::claiming(Event::KILL)
    }

    fn claiming(kind: Name) -> Self {
        Self {
            kind,
            tracks: Tracks::default(),
            shots: Vec::new(),
            deaths: Vec::new(),
            scores: Scores::default(),
            scored_at: [None; 2],
        }
    }

    fn note_scores(&mut self, percept: &Percept) {
        for (index, side) in Side::PLAYING.into_iter().enumerate() {
            if percept.scores.of(side) > self.scores.of(side) {
                self.scored_at[index] = Some(percept.time);
            }
        }
        self.scores = percept.scores;
    }

    fn note_shots(&mut self, now: Time) {
        self.shots.retain(|shot| now - shot.time <= SHOT_KEPT_FOR);
        for &shooter in self.tracks.players().iter().filter(|player| player.is_firing) {
            self.shots.push(Shot { shooter, time: now });
        }
    }

    /// An observer that is itself a player is told whom it has killed.
    fn note_own_kill(&mut self, percept: &Percept) {
        let Some(body) = percept.body else { return };
        let Some(strike) = body.struck.filter(|strike| strike.killed) else { return };
        let mut killer = Sighting::new(Some(body.id), body.side, body.position, body.position);
        killer.weapon = Some(strike.cause);
        // The victim's place is unknown until its body is seen, so the killer's own stands for it.
        let victim = Sighting::new(Some(strike.id), strike.side, body.position, body.position);
        self.deaths.push(Death {
            victim,
            noticed_at: percept.time,
            was_witnessed: true,
            killer: Some(killer),
            is_handled: false,
        });
    }

    /// Takes in a dead body in sight, which is either a new death or another look at a known one.
    fn note_fallen(&mut self, mut fallen: Sighting, now: Time, stage: &Stage) {
        let seen_alive = self.tracks.previous_sighting_of(&fallen).copied();
        fallen.id = fallen.id.or(seen_alive.and_then(|alive| alive.id));
        if let Some(death) = self.deaths.iter_mut().find(|death| is_same_body(&death.victim, &fallen)) {
            death.victim.id = death.victim.id.or(fallen.id);
            death.victim.position = fallen.position;
            return;
        }
        let fatal_shot = self.shots.iter().rfind(|shot| shot.could_have_killed(&fallen, now, stage));
        self.deaths.push(Death {
            victim: fallen,
            noticed_at: now,
            was_witnessed: seen_alive.is_some(),
            killer: fatal_shot.map(|shot| shot.shooter),
            is_handled: false,
        });
    }

    fn claim(&self, death: &Death, victim: AgentId, stage: &Stage) -> Option<Claim> {
        let mut killer = death.killer;
        // A frag scores, so the scoreboard shows whether there was one, and whether the suspect can be its killer.
        if self.kind != Event::KILL {
            if !Side::PLAYING.into_iter().any(|side| self.may_have_scored_by(side, death, stage)) {
                return None;
            }
            killer = killer.filter(|killer| self.may_have_scored_by(killer.side, death, stage));
        }
        let mut claim = Claim::new(self.kind, victim.name(), killer.and_then(|killer| killer.id));
        claim.at = Some(death.noticed_at);
        claim.basis = if death.was_witnessed { Basis::Witnessed } else { Basis::Inferred };
        claim.place = Some(death.victim.position);
        if let Some(weapon) = killer.and_then(|killer| killer.weapon) {
            claim.data = json!({ "cause": weapon });
        }
        Some(claim)
    }

    /// Whether a side is the victim's foe, and has scored recently enough for this death to be the reason.
    fn may_have_scored_by(&self, side: Side, death: &Death, stage: &Stage) -> bool {
        let Some(index) = Side::PLAYING.iter().position(|&playing| playing == side) else { return false };
        let has_just_scored =
            self.scored_at[index].is_some_and(|time| death.noticed_at - time <= Body::LIES_FOR);
        has_just_scored && stage.rulebook.are_foes(side, death.victim.side)
    }
}

impl Inference for DeathInference {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        let now = percept.time;
        self.note_scores(percept);
        self.tracks.update(percept);
        self.note_shots(now);
        self.deaths.retain(|death| now - death.noticed_at <= Body::LIES_FOR);
        self.note_own_kill(percept);
        for &fallen in &percept.fallen {
            self.note_fallen(fallen, now, stage);
        }
        // A claim's subject is the victim, so it waits until the victim can be named.
        for index in 0..self.deaths.len() {
            let death = &self.deaths[index];
            if !death.is_handled
                && let Some(victim) = death.victim.id
            {
                claims.extend(self.claim(death, victim, stage));
                self.deaths[index].is_handled = true;
            }
        }
    }

    /// The scoreboard is always in view, so it is not forgotten.
    fn forget(&mut self) {
        *self = Self { scores: self.scores, scored_at: self.scored_at, ..Self::claiming(self.kind) };
    }
}

impl Shot {
    /// Whether the shot was aimed at a body that has just been found dead, and would have reached it now.
    fn could_have_killed(&self, victim: &Sighting, now: Time, stage: &Stage) -> bool {
        let shooter = &self.shooter;
        let to_victim = (victim.position - shooter.position).with_z(0.0);
        let weapon = stage.rulebook.weapons.iter().find(|weapon| Some(weapon.name) == shooter.weapon);
        let arrives_now = match weapon {
            Some(weapon) if weapon.speed > 0.0 => {
                let flight_seconds = to_victim.length() / weapon.speed;
                let seconds_since_shot = (now - self.time).as_seconds() as f32;
                (seconds_since_shot - flight_seconds).abs() < FLIGHT_TOLERANCE_SECONDS
            }
            // A weapon with no projectile hits at once.
            _ => self.time == now,
        };
        let is_own_shot = shooter.id.is_some() && shooter.id == victim.id;
        arrives_now && !is_own_shot && to_victim.normalize_or_zero().dot(shooter.facing) >= MIN_AIM_COSINE
    }
}

fn is_same_body(known: &Sighting, seen: &Sighting) -> bool {
    match (known.id, seen.id) {
        // Two names for a body in the very same spot mean that one of them is mistaken.
        (Some(known_id), Some(seen_id)) => known_id == seen_id || known.position == seen.position,
        _ => known.side == seen.side && known.position.distance(seen.position) < SAME_BODY_METRES,
    }
}
