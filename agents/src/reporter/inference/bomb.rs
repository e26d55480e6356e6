//! The bomb's story. The scoreboard says when it is planted and who wins; where and by whom must be seen.

use glam::Vec3;
use greenroom_world::games::Bomb;
use greenroom_world::spaces::Mark;
use greenroom_world::{
    AgentId, Name, ObjectState, Percept, Phase, Scores, SeenObject, Side, Span, Stage, Time,
};

use serde_json::json;

use super::Inference;
use super::tracks::Tracks;
use crate::messages::{Basis, Claim};

/// The inference for Bomb.
#[derive(Debug, Default)]
pub struct BombInference {
    tracks: Tracks,
    phase: Option<Phase>,
    scores: Scores,
    round: Round,
}

/// What has been seen of this round.
#[derive(Debug, Default)]
struct Round {
    /// The bomb while it was still on its way, and when that was seen.
    bomb: Option<(SeenObject, Time)>,
    /// Who was last seen planting or defusing, and when.
    worker: Option<(Option<AgentId>, Time)>,
    /// The sites at which it is known not to be planted.
    empty_sites: Vec<Name>,
    /// Who is thought to have planted it, and on what basis.
    planter: (Option<AgentId>, Basis),
    site: Option<(Name, Vec3)>,
}

impl Inference for BombInference {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        let (now, before) = (percept.time, std::mem::replace(&mut self.phase, percept.phase));
        let scores = std::mem::replace(&mut self.scores, percept.scores);
        self.tracks.follow(percept);
        let worker = self.tracks.players().iter().find(|player| player.deed.is_some());
        self.round.worker = worker.map(|worker| (worker.id, now)).or(self.round.worker);

        let winners = Side::PLAYING.into_iter().find(|&side| percept.scores.of(side) > scores.of(side));
        if let Some((winners, phase)) = winners.zip(before) {
            claims.extend(self.round.ending(phase, winners, now));
            let data = json!({ "by": manner(phase, winners, now) });
            claims.push(Claim {
                basis: Basis::Witnessed,
                data,
                ..Claim::new(Bomb::ROUND, winners.name(), None)
            });
            self.round = Round::default();
        } else if let Some(phase) = percept.phase.filter(|&phase| planters(phase).is_some()) {
            if before != percept.phase {
                self.round.planter = self.round.doer(now).unwrap_or_else(|| self.round.last_carrier());
            }
            claims.extend(self.round.find_site(percept, stage, phase));
        } else if let Some(&(mut bomb)) = percept.object(Bomb::BOMB) {
            let holder = || self.tracks.players().iter().find(|player| player.position == bomb.position)?.id;
            bomb.carrier = bomb.carrier.or_else(holder).filter(|_| bomb.state == ObjectState::CARRIED);
            self.round.follow(bomb, now, claims);
        }
    }

    fn forget(&mut self) {
        // What it has already told of this round must not be told again.
        self.round = Round { site: self.round.site, ..Round::default() };
    }
}

/// The side that has planted the bomb, in a phase after that.
fn planters(phase: Phase) -> Option<Side> {
    Side::PLAYING.into_iter().find(|&side| Bomb::phases(side)[1] == phase.name)
}

/// How a round was won, which the scoreboard gives away: after a planting, the defenders win only by defusing.
fn manner(phase: Phase, winners: Side, now: Time) -> &'static str {
    match (planters(phase), phase.ends == Some(now)) {
        (Some(attackers), _) if attackers != winners => "defusal",
        (Some(_), true) => "explosion",
        (None, true) => "time",
        (_, false) => "elimination",
    }
}

impl Round {
    /// Whoever was seen at work just now.
    fn doer(&self, now: Time) -> Option<(Option<AgentId>, Basis)> {
        self.worker
            .filter(|(_, time)| now - *time <= Span::TICK)
            .map(|(player, _)| (player, Basis::Witnessed))
    }

    fn last_carrier(&self) -> (Option<AgentId>, Basis) {
        let carrier = self.bomb.and_then(|(bomb, _)| bomb.carrier);
        (carrier, if carrier.is_some() { Basis::Guessed } else { Basis::Inferred })
    }

    fn follow(&mut self, mut bomb: SeenObject, now: Time, claims: &mut Vec<Claim>) {
        let last = self.bomb.map(|(last, _)| last);
        let was_in_sight = self.bomb.is_some_and(|(_, time)| now - time == Span::TICK);
        let mut claim = |kind, player: Option<AgentId>| {
            let basis = if was_in_sight {
                Basis::Witnessed
            } else {
                player.map_or(Basis::Inferred, |_| Basis::Guessed)
            };
            claims.push(Claim { basis, place: Some(bomb.position), ..Claim::new(kind, Bomb::BOMB, player) });
        };
        let (last_carrier, lay_at) =
            (last.and_then(|last| last.carrier), last.filter(|last| last.state == ObjectState::DROPPED));
        if bomb.state == ObjectState::DROPPED {
            if lay_at.is_none_or(|last| last.position != bomb.position) {
                claim(Bomb::DROP, last_carrier);
            }
        } else if lay_at.is_some()
            || bomb.carrier.zip(last_carrier).is_some_and(|(now, before)| now != before)
        {
            claim(Bomb::PICKUP, bomb.carrier);
        } else {
            bomb.carrier = bomb.carrier.or(last_carrier);
        }
        self.bomb = Some((bomb, now));
    }

    /// The site is the one that is seen to have the bomb, or the only one left.
    fn find_site(&mut self, percept: &Percept, stage: &Stage, phase: Phase) -> Option<Claim> {
        let in_sight =
            percept.objects.iter().filter(|object| object.kind == Mark::SITE && self.site.is_none());
        for site in in_sight.filter(|site| site.state != Bomb::PLANTED) {
            self.empty_sites.extend(Some(site.id).filter(|id| !self.empty_sites.contains(id)));
        }
        let mut left = stage
            .objects
            .iter()
            .filter(|object| object.kind == Mark::SITE && !self.empty_sites.contains(&object.id));
        let seen = left.clone().find(|site| percept.object(site.id).is_some());
        let site =
            seen.or_else(|| left.next().filter(|_| left.next().is_none())).filter(|_| self.site.is_none())?;
        self.site = Some((site.id, site.home));
        let (player, basis) = self.planter;
        Some(Claim {
            at: Some(phase.since),
            basis,
            place: Some(site.home),
            ..Claim::new(Bomb::PLANTING, site.id, player)
        })
    }

    fn ending(&self, phase: Phase, winners: Side, now: Time) -> Option<Claim> {
        let (site, place) = self.site?;
        let (kind, (player, basis)) = match manner(phase, winners, now) {
            "defusal" => (Bomb::DEFUSAL, self.doer(now).unwrap_or_default()),
            "explosion" => (Bomb::EXPLOSION, self.planter),
            _ => return None,
        };
        Some(Claim { basis, place: Some(place), ..Claim::new(kind, site, player) })
    }
}
