//! Inferring who killed whom, from the dead bodies in sight and from who was just seen to fire towards them.

use greenroom_world::bodies::Body;
use greenroom_world::games::Deathmatch;
use greenroom_world::{AgentId, Event, Name, Percept, Scores, Side, Sighting, Span, Stage, Time};
use serde_json::json;

use super::Inference;
use super::tracks::{SAME_SPOT_METRES, Tracks};
use crate::messages::{Basis, Claim};

/// A shot is remembered for as long as a projectile may be on its way.
const SHOT_KEPT_FOR: Span = Span::seconds(2);
/// A death must come within this time of when a projectile should have arrived, since its victim may have moved.
const FLIGHT_TOLERANCE_SECONDS: f32 = 0.3;
/// The cosine of how far a shooter may face away from its victim, about 12 degrees.
const MIN_AIM_COSINE: f32 = 0.978;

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
    /// The recent rises in the score that no known death accounts for, oldest first.
    unexplained: Vec<Rise>,
}

#[derive(Debug)]
struct Rise {
    side: Side,
    time: Time,
    points: i64,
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
    /// The side that scored by it, if any did.
    scored_by: Option<Side>,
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
            unexplained: Vec::new(),
        }
    }

    fn note_scores(&mut self, percept: &Percept) {
        let time = percept.time;
        self.unexplained.retain(|rise| rise.points > 0 && time - rise.time <= Body::LIES_FOR);
        for &side in percept.scores.sides() {
            let points = percept.scores.of(side) - self.scores.of(side);
            if points > 0 {
                self.unexplained.push(Rise { side, time, points });
            }
        }
        self.scores = percept.scores;
    }

    /// Adds a death, and puts a point down to it if one fits. A frag scores once and at once, so a death that was
    /// seen needs a point of that very tick. Without one, the victim died by its own side's hand.
    fn add_death(
        &mut self,
        victim: Sighting,
        was_witnessed: bool,
        killer: Option<Sighting>,
        now: Time,
        stage: &Stage,
    ) {
        let fits = |rise: &&mut Rise| {
            rise.points > 0
                && stage.rulebook.are_foes(rise.side, victim.side)
                && (!was_witnessed || rise.time == now)
        };
        let is_of_other_side = |rise: &&mut Rise| killer.is_some_and(|killer| killer.side != rise.side);
        let mut scored_by = None;
        if let Some(rise) = self.unexplained.iter_mut().filter(fits).min_by_key(is_of_other_side) {
            rise.points -= 1;
            scored_by = Some(rise.side);
        }
        self.deaths.push(Death {
            victim,
            noticed_at: now,
            was_witnessed,
            killer,
            scored_by,
            is_handled: false,
        });
    }

    fn note_shots(&mut self, now: Time) {
        self.shots.retain(|shot| now - shot.time <= SHOT_KEPT_FOR);
        for &shooter in self.tracks.players().iter().filter(|player| player.is_firing) {
            self.shots.push(Shot { shooter, time: now });
        }
    }

    /// An observer that is itself a player is told whom it has killed.
    fn note_own_kill(&mut self, percept: &Percept, stage: &Stage) {
        let Some(body) = percept.body else { return };
        let Some(strike) = body.struck.filter(|strike| strike.killed) else { return };
        let mut killer = Sighting::new(Some(body.id), body.side, body.position, body.position);
        killer.weapon = Some(strike.cause);
        // The victim's place is unknown until its body is seen, so the killer's own stands for it.
        let victim = Sighting::new(Some(strike.id), strike.side, body.position, body.position);
        self.add_death(victim, true, Some(killer), percept.time, stage);
    }

    /// Takes in a dead body in sight, which is either a new death or another look at a known one.
    fn note_fallen(&mut self, mut fallen: Sighting, now: Time, stage: &Stage) {
        let seen_alive = self.tracks.seen_alive(&fallen, &stage.physics).copied();
        fallen.id = fallen.id.or(seen_alive.and_then(|alive| alive.id));
        if let Some(death) = self.deaths.iter_mut().find(|death| is_same_body(&death.victim, &fallen)) {
            death.victim.id = death.victim.id.or(fallen.id);
            death.victim.position = fallen.position;
            return;
        }
        let fatal_shot = self.shots.iter().rfind(|shot| shot.could_have_killed(&fallen, now, stage));
        self.add_death(fallen, seen_alive.is_some(), fatal_shot.map(|shot| shot.shooter), now, stage);
    }

    fn claim(&self, death: &Death, victim: AgentId) -> Option<Claim> {
        let mut killer = death.killer;
        // A frag scores, so the scoreboard shows whether there was one, and whether the suspect can be its killer.
        if self.kind != Event::KILL {
            let scored_by = death.scored_by?;
            killer = killer.filter(|killer| killer.side == scored_by);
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
}

impl Inference for DeathInference {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        let now = percept.time;
        self.note_scores(percept);
        self.tracks.update(percept);
        self.note_shots(now);
        self.deaths.retain(|death| now - death.noticed_at <= Body::LIES_FOR);
        self.note_own_kill(percept, stage);
        for &fallen in &percept.fallen {
            self.note_fallen(fallen, now, stage);
        }
        // A claim's subject is the victim, so it waits until the victim can be named.
        for index in 0..self.deaths.len() {
            let death = &self.deaths[index];
            if !death.is_handled
                && let Some(victim) = death.victim.id
            {
                claims.extend(self.claim(death, victim));
                self.deaths[index].is_handled = true;
            }
        }
    }

    fn is_idle(&self) -> bool {
        true
    }

    /// The scoreboard is always in view, so it is not forgotten.
    fn forget(&mut self) {
        let unexplained = std::mem::take(&mut self.unexplained);
        *self = Self { scores: self.scores, unexplained, ..Self::claiming(self.kind) };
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

/// A dead body is seen with no error of position, and does not move.
fn is_same_body(known: &Sighting, seen: &Sighting) -> bool {
    match (known.id, seen.id) {
        // Two names for a body in the very same spot mean that one of them is mistaken.
        (Some(known_id), Some(seen_id)) => known_id == seen_id || known.position == seen.position,
        _ => known.side == seen.side && known.position.distance(seen.position) < SAME_SPOT_METRES,
    }
}
