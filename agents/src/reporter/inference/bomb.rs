//! The inference for Bomb. The scoreboard shows when the bomb is planted and who wins a round. Where it is planted,
//! and who plants or defuses it, must be seen.

use greenroom_world::games::Bomb;
use greenroom_world::spaces::Mark;
use greenroom_world::{
    AgentId, Name, Object, ObjectState, Percept, Phase, Scores, SeenObject, Side, Span, Stage, Time,
};
use serde_json::json;

use super::Inference;
use super::tracks::Tracks;
use crate::messages::{Basis, Claim};

/// The inference for Bomb.
#[derive(Debug, Default)]
pub struct BombInference {
    tracks: Tracks,
    /// The phase and the scores as they were in the last tick.
    phase: Option<Phase>,
    scores: Scores,
    round: Round,
}

/// What has been seen of this round.
#[derive(Debug, Default)]
struct Round {
    /// The bomb as it was last seen before it was planted, and when that was.
    bomb: Option<(SeenObject, Time)>,
    /// The player who was last seen planting or defusing.
    last_worker: Option<Worker>,
    planter: Attribution,
    /// The sites at which the bomb is known not to be planted.
    empty_sites: Vec<Name>,
    /// The site at which it is planted, once that has been claimed.
    site: Option<Object>,
}

/// A player who is planting or defusing the bomb.
#[derive(Debug, Clone, Copy)]
struct Worker {
    /// `None` if the player was not recognised.
    id: Option<AgentId>,
    seen_at: Time,
}

/// Who is thought to have done something, and on what basis. By default that is somebody unknown, by inference.
#[derive(Debug, Clone, Copy, Default)]
struct Attribution {
    player: Option<AgentId>,
    basis: Basis,
}

/// How a round was won.
#[derive(Clone, Copy)]
enum Ending {
    Defusal,
    Explosion,
    TimeUp,
    Elimination,
}

impl Inference for BombInference {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        let now = percept.time;
        let last_phase = std::mem::replace(&mut self.phase, percept.phase);
        let last_scores = std::mem::replace(&mut self.scores, percept.scores);
        self.tracks.update(percept);
        if let Some(player) = self.tracks.players().iter().find(|player| player.deed.is_some()) {
            self.round.last_worker = Some(Worker { id: player.id, seen_at: now });
        }

        let winner = Side::PLAYING.into_iter().find(|&side| percept.scores.of(side) > last_scores.of(side));
        if let Some(winner) = winner
            && let Some(last_phase) = last_phase
        {
            self.end_round(winner, Ending::infer(last_phase, winner, now), now, claims);
        } else if let Some(phase) = percept.phase
            && side_that_planted(phase).is_some()
        {
            let is_just_planted = last_phase != percept.phase;
            if is_just_planted {
                self.round.planter = self.round.guess_planter(now);
            }
            claims.extend(self.round.claim_planting(percept, stage, phase));
        } else if let Some(&bomb) = percept.object(Bomb::BOMB) {
            let bomb = self.with_tracked_carrier(bomb);
            claims.extend(self.round.see_bomb(bomb, now));
        }
    }

    fn is_idle(&self) -> bool {
        true
    }

    fn forget(&mut self) {
        // The site is kept, so that this round's planting is not claimed again.
        self.round = Round { site: self.round.site, ..Round::default() };
    }
}

impl BombInference {
    fn end_round(&mut self, winner: Side, ending: Ending, now: Time, claims: &mut Vec<Claim>) {
        claims.extend(self.round.claim_defusal_or_explosion(ending, now));
        claims.push(Claim {
            basis: Basis::Witnessed,
            data: json!({ "by": ending.as_str() }),
            ..Claim::new(Bomb::ROUND, winner.name(), None)
        });
        self.round = Round::default();
    }

    /// Names a carrier who is too far off to recognise now, but has stayed in sight since being recognised.
    fn with_tracked_carrier(&self, mut bomb: SeenObject) -> SeenObject {
        if bomb.state != ObjectState::CARRIED {
            bomb.carrier = None;
        } else if bomb.carrier.is_none() {
            let carrier = self.tracks.players().iter().find(|player| player.position == bomb.position);
            bomb.carrier = carrier.and_then(|carrier| carrier.id);
        }
        bomb
    }
}

/// The attacking side, if `phase` is the one that follows its planting of the bomb.
fn side_that_planted(phase: Phase) -> Option<Side> {
    Side::PLAYING.into_iter().find(|&side| {
        let [_attacking, planted] = Bomb::phases(side);
        phase.name == planted
    })
}

impl Ending {
    /// The scoreboard gives the ending away, by the `phase` in which the round ended and by who won it.
    fn infer(phase: Phase, winner: Side, now: Time) -> Self {
        let has_time_run_out = phase.ends == Some(now);
        match side_that_planted(phase) {
            // After a planting, the defenders win only by defusing.
            Some(attackers) if attackers != winner => Self::Defusal,
            Some(_) if has_time_run_out => Self::Explosion,
            // Before a planting, the attackers win only by elimination.
            None if has_time_run_out && phase.name != Bomb::phases(winner)[0] => Self::TimeUp,
            _ => Self::Elimination,
        }
    }

    /// The word that the game's own event uses.
    fn as_str(self) -> &'static str {
        match self {
            Self::Defusal => "defusal",
            Self::Explosion => "explosion",
            Self::TimeUp => "time",
            Self::Elimination => "elimination",
        }
    }
}

impl Attribution {
    /// For an event that was not seen: a guess if there is a likely player, and otherwise an inference.
    fn unwitnessed(player: Option<AgentId>) -> Self {
        Self { player, basis: if player.is_some() { Basis::Guessed } else { Basis::Inferred } }
    }
}

impl Round {
    /// Whoever was seen planting or defusing in this tick or the last.
    fn worker_just_seen(&self, now: Time) -> Option<Attribution> {
        let worker = self.last_worker.filter(|worker| now - worker.seen_at <= Span::TICK)?;
        Some(Attribution { player: worker.id, basis: Basis::Witnessed })
    }

    fn last_carrier(&self) -> Option<AgentId> {
        self.bomb.and_then(|(bomb, _)| bomb.carrier)
    }

    fn guess_planter(&self, now: Time) -> Attribution {
        self.worker_just_seen(now).unwrap_or_else(|| Attribution::unwitnessed(self.last_carrier()))
    }

    /// Takes in a sight of the bomb before it is planted, and claims a drop or a pickup if there has been one.
    fn see_bomb(&mut self, mut bomb: SeenObject, now: Time) -> Option<Claim> {
        let last_carrier = self.last_carrier();
        let last_seen = self.bomb.map(|(last_seen, _)| last_seen);
        let lay_at = last_seen.filter(|seen| seen.state == ObjectState::DROPPED).map(|seen| seen.position);
        let has_changed_hands =
            bomb.carrier.is_some() && last_carrier.is_some() && bomb.carrier != last_carrier;

        let mut claim = None;
        if bomb.state == ObjectState::DROPPED {
            if lay_at != Some(bomb.position) {
                claim = Some(self.claim_about_bomb(Bomb::DROP, last_carrier, &bomb, now));
            }
        } else if lay_at.is_some() || has_changed_hands {
            claim = Some(self.claim_about_bomb(Bomb::PICKUP, bomb.carrier, &bomb, now));
        } else {
            bomb.carrier = bomb.carrier.or(last_carrier);
        }
        self.bomb = Some((bomb, now));
        claim
    }

    fn claim_about_bomb(&self, kind: Name, player: Option<AgentId>, bomb: &SeenObject, now: Time) -> Claim {
        let was_in_sight = self.bomb.is_some_and(|(_, seen_at)| now - seen_at == Span::TICK);
        let basis = if was_in_sight { Basis::Witnessed } else { Attribution::unwitnessed(player).basis };
        Claim { basis, place: Some(bomb.position), ..Claim::new(kind, Bomb::BOMB, player) }
    }

    /// Claims the planting once, as soon as its site is known. `phase` is the one that the planting began.
    fn claim_planting(&mut self, percept: &Percept, stage: &Stage, phase: Phase) -> Option<Claim> {
        if self.site.is_some() {
            return None;
        }
        for site in percept.objects.iter().filter(|object| object.kind == Mark::SITE) {
            if site.state != Bomb::PLANTED && !self.empty_sites.contains(&site.id) {
                self.empty_sites.push(site.id);
            }
        }
        let site = self.find_site(percept, stage)?;
        self.site = Some(site);
        Some(Claim {
            at: Some(phase.since),
            basis: self.planter.basis,
            place: Some(site.home),
            ..Claim::new(Bomb::PLANTING, site.id, self.planter.player)
        })
    }

    /// The site that is seen to have the bomb, or else the only one that has not been seen empty.
    fn find_site(&self, percept: &Percept, stage: &Stage) -> Option<Object> {
        let mut candidates = stage
            .objects
            .iter()
            .filter(|object| object.kind == Mark::SITE && !self.empty_sites.contains(&object.id));
        if let Some(&in_sight) = candidates.clone().find(|site| percept.object(site.id).is_some()) {
            return Some(in_sight);
        }
        match (candidates.next(), candidates.next()) {
            (Some(&only), None) => Some(only),
            _ => None,
        }
    }

    /// Either event has the site as its subject, so neither is claimed if the site was never found.
    fn claim_defusal_or_explosion(&self, ending: Ending, now: Time) -> Option<Claim> {
        let site = self.site?;
        let (kind, Attribution { player, basis }) = match ending {
            Ending::Defusal => (Bomb::DEFUSAL, self.worker_just_seen(now).unwrap_or_default()),
            Ending::Explosion => (Bomb::EXPLOSION, self.planter),
            Ending::TimeUp | Ending::Elimination => return None,
        };
        Some(Claim { basis, place: Some(site.home), ..Claim::new(kind, site.id, player) })
    }
}
