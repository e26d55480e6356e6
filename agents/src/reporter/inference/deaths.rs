//! Who killed whom, from the fallen and from who was just seen to fire at them.

use greenroom_world::bodies::Body;
use greenroom_world::games::Deathmatch;
use greenroom_world::{AgentId, Event, Name, Percept, Scores, Side, Sighting, Span, Stage, Time};
use serde_json::json;

use super::Inference;
use super::tracks::Tracks;
use crate::messages::{Basis, Claim};

/// A projectile may be this long on its way.
const SHOT_COUNTS_FOR: Span = Span::seconds(2);
const FLIGHT_ERROR_SECONDS: f32 = 0.3;
/// The cosine of how far a shooter may face away from its victim, about 12 degrees.
const AIMED_AT: f32 = 0.978;
const SAME_SPOT_METRES: f32 = 1.5;

/// The inference for Deathmatch, and for `kill` events in any game.
#[derive(Debug)]
pub struct DeathInference {
    kind: Name,
    tracks: Tracks,
    shots: Vec<(Sighting, Time)>,
    deaths: Vec<Death>,
    scores: Scores,
    /// When red and blue last scored.
    scored_at: [Option<Time>; 2],
}

#[derive(Debug)]
struct Death {
    victim: Sighting,
    noticed_at: Time,
    was_witnessed: bool,
    killer: Option<Sighting>,
    is_told: bool,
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
        let (tracks, shots, deaths, scores, scored_at) = Default::default();
        Self { kind, tracks, shots, deaths, scores, scored_at }
    }

    /// A shooter is told whom it has killed.
    fn note_own_kill(&mut self, percept: &Percept) -> Option<()> {
        let body = percept.body?;
        let strike = body.struck.filter(|strike| strike.killed)?;
        let mut killer = Sighting::new(Some(body.id), body.side, body.position, body.position);
        killer.weapon = body.weapon;
        let victim = Sighting::new(Some(strike.id), strike.side, body.position, body.position);
        self.deaths.push(Death {
            victim,
            noticed_at: percept.time,
            was_witnessed: true,
            killer: Some(killer),
            is_told: false,
        });
        Some(())
    }

    fn note_fallen(&mut self, mut fallen: Sighting, now: Time, stage: &Stage) {
        let alive = self.tracks.just_seen(&fallen).copied();
        fallen.id = fallen.id.or(alive.and_then(|alive| alive.id));
        let is_same = |death: &&mut Death| match death.victim.id.zip(fallen.id) {
            Some((known, seen)) if known == seen => true,
            Some(_) => death.victim.position == fallen.position,
            None => {
                death.victim.side == fallen.side
                    && death.victim.position.distance(fallen.position) < SAME_SPOT_METRES
            }
        };
        if let Some(death) = self.deaths.iter_mut().find(is_same) {
            (death.victim.id, death.victim.position) = (death.victim.id.or(fallen.id), fallen.position);
            return;
        }
        let aimed_here = |(shooter, time): &&(Sighting, Time)| {
            let line = (fallen.position - shooter.position).with_z(0.0);
            let weapon = stage.rulebook.weapons.iter().find(|weapon| Some(weapon.name) == shooter.weapon);
            let flight =
                weapon.filter(|weapon| weapon.speed > 0.0).map(|weapon| line.length() / weapon.speed);
            let is_timely = flight.map_or(*time == now, |seconds| {
                ((now - *time).as_seconds() as f32 - seconds).abs() < FLIGHT_ERROR_SECONDS
            });
            is_timely
                && (shooter.id.is_none() || shooter.id != fallen.id)
                && line.normalize_or_zero().dot(shooter.facing) >= AIMED_AT
        };
        let killer = self.shots.iter().rev().find(aimed_here).map(|(shooter, _)| *shooter);
        self.deaths.push(Death {
            victim: fallen,
            noticed_at: now,
            was_witnessed: alive.is_some(),
            killer,
            is_told: false,
        });
    }

    /// The scoreboard shows whether a death scored, and so whether a suspect can be the killer.
    fn claim(&self, death: &Death, victim: AgentId, stage: &Stage) -> Option<Claim> {
        let could_score = |side: Side| {
            let scored_at =
                Side::PLAYING.iter().position(|&own| own == side).and_then(|place| self.scored_at[place]);
            stage.rulebook.are_foes(side, death.victim.side)
                && scored_at.is_some_and(|time| death.noticed_at - time <= Body::LIES_FOR)
        };
        let is_any_death = self.kind == Event::KILL;
        let killer = death.killer.filter(|killer| is_any_death || could_score(killer.side));
        (is_any_death || Side::PLAYING.into_iter().any(could_score)).then(|| Claim {
            at: Some(death.noticed_at),
            basis: if death.was_witnessed { Basis::Witnessed } else { Basis::Inferred },
            place: Some(death.victim.position),
            data: killer
                .and_then(|killer| killer.weapon)
                .map(|weapon| json!({ "cause": weapon }))
                .unwrap_or_default(),
            ..Claim::new(self.kind, victim.name(), killer.and_then(|killer| killer.id))
        })
    }
}

impl Inference for DeathInference {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        let (now, before) = (percept.time, std::mem::replace(&mut self.scores, percept.scores));
        for (scored_at, side) in self.scored_at.iter_mut().zip(Side::PLAYING) {
            *scored_at = (percept.scores.of(side) > before.of(side)).then_some(now).or(*scored_at);
        }
        self.tracks.follow(percept);
        self.shots.retain(|(_, time)| now - *time <= SHOT_COUNTS_FOR);
        self.shots.extend(
            self.tracks.players().iter().filter(|player| player.is_firing).map(|shooter| (*shooter, now)),
        );
        self.deaths.retain(|death| now - death.noticed_at <= Body::LIES_FOR);
        self.note_own_kill(percept);
        percept.fallen.iter().for_each(|&fallen| self.note_fallen(fallen, now, stage));
        // The subject is the victim, so a claim waits until that can be named.
        for place in 0..self.deaths.len() {
            if let Some(victim) = self.deaths[place].victim.id.filter(|_| !self.deaths[place].is_told) {
                claims.extend(self.claim(&self.deaths[place], victim, stage));
                self.deaths[place].is_told = true;
            }
        }
    }

    fn forget(&mut self) {
        *self = Self { scores: self.scores, scored_at: self.scored_at, ..Self::claiming(self.kind) };
    }
}
