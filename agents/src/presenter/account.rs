//! Analysis of a finished match, from nothing but the editor's stories and the scoreboard.
//!
//! It finds the changes of lead and their causes, the turning point, any comeback, and the best player.

use std::collections::BTreeMap;

use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, ObjectState, Scores, Side, Span, Stage, Time};

use super::audience::importance;
use super::scoreline::leader;
use crate::messages::Claim;

/// In a game where points come with time, no older story is taken as the cause of a change of lead.
const CAUSE_WITHIN: Span = Span::seconds(30);
/// A deed's merit is its importance to this power, so that one capture outweighs several takes.
const MERIT_EXPONENT: i32 = 4;

/// What the public knows of a match.
pub(crate) struct Account<'a> {
    pub(crate) stage: &'a Stage,
    /// The stories that were not withdrawn, in order of time.
    pub(crate) stories: Vec<&'a Claim>,
    /// Each change of the scoreboard.
    pub(crate) scores: &'a [(Time, Scores)],
}

/// A moment at which the lead changed hands, or the score became level.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub(crate) time: Time,
    pub(super) before: Scores,
    pub(super) after: Scores,
    pub(crate) cause: Option<&'a Claim>,
}

impl<'a> Account<'a> {
    pub(super) fn leader(&self, scores: Scores) -> Option<Name> {
        leader(scores, &self.stage.rulebook)
    }

    /// Whether points come from events, such as captures. Otherwise they come with time.
    pub(super) fn has_scoring_events(&self) -> bool {
        self.stage.rulebook.events.iter().any(|kind| kind.scores)
    }

    pub(super) fn moments(&self) -> Vec<Moment<'a>> {
        let mut moments = Vec::new();
        let mut before = Scores::default();
        for &(time, after) in self.scores {
            if self.leader(before) != self.leader(after) {
                moments.push(Moment { time, before, after, cause: self.cause(time, before, after) });
            }
            before = after;
        }
        moments
    }

    /// The story behind a change of score. That is the latest scoring event, or in a game that has none, the
    /// latest key event of the side that gained. On a tie, one that names its player is preferred.
    fn cause(&self, time: Time, before: Scores, after: Scores) -> Option<&'a Claim> {
        let has_scoring_events = self.has_scoring_events();
        let gains = after.since(before);
        let is_by_gaining_side =
            |claim: &Claim| gains.side_ahead().is_some_and(|side| claim.data["side"] == side.name().as_str());
        let could_be_cause = |claim: &Claim| {
            let Some(kind) = self.stage.rulebook.event(claim.kind) else { return false };
            if has_scoring_events { kind.scores } else { kind.key && is_by_gaining_side(claim) }
        };
        let max_age = if has_scoring_events { Body::LIES_FOR } else { CAUSE_WITHIN };
        let time_of = |claim: &Claim| claim.at.unwrap_or_default();
        let is_recent = |claim: &Claim| time_of(claim) <= time && time - time_of(claim) <= max_age;

        let candidates =
            self.stories.iter().copied().filter(|claim| could_be_cause(claim) && is_recent(claim));
        candidates.max_by_key(|claim| (time_of(claim), claim.player.is_some()))
    }

    /// How often one leader gave way to another.
    pub(crate) fn lead_changes(&self) -> usize {
        let mut leaders: Vec<Name> =
            self.scores.iter().filter_map(|(_, scores)| self.leader(*scores)).collect();
        leaders.dedup();
        leaders.len().saturating_sub(1)
    }

    /// When the winner took the lead for good.
    pub(crate) fn turning_point(&self) -> Option<Moment<'a>> {
        self.moments().pop().filter(|moment| self.leader(moment.after).is_some())
    }

    /// If the winning side was ever behind: that side, its greatest deficit, and when it last had that deficit.
    pub(crate) fn comeback(&self) -> Option<(Side, i64, Time)> {
        if self.stage.rulebook.free_for_all {
            return None;
        }
        let (_, final_scores) = self.scores.last()?;
        let winner = final_scores.side_ahead()?;
        let deficits =
            self.scores.iter().map(|(time, scores)| (scores.lead_of(winner).saturating_neg(), *time));
        let (deficit, time) = deficits.max()?;
        (deficit > 0).then_some((winner, deficit, time))
    }

    /// Each player's deeds, which are the key events that stories credit it with.
    pub(crate) fn deeds(&self) -> BTreeMap<AgentId, Deeds> {
        let mut players: BTreeMap<AgentId, Deeds> = BTreeMap::new();
        for claim in &self.stories {
            let Some(player) = claim.player else { continue };
            let Some(kind) = self.stage.rulebook.event(claim.kind) else { continue };
            // Dropping an object is no credit to a player.
            let is_drop = kind.change.is_some_and(|(_, new_state)| new_state == ObjectState::DROPPED);
            if kind.key && !is_drop {
                let tally = Tally { kind: claim.kind, count: 1, importance: importance(claim, self.stage) };
                players.entry(player).or_default().add(tally);
            }
        }
        players
    }
}

/// One player's deeds, by kind of event.
#[derive(Debug, Clone, Default)]
pub(crate) struct Deeds {
    tallies: BTreeMap<Name, Tally>,
}

/// How many deeds there were of one kind, and how important one of them is.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tally {
    pub(super) kind: Name,
    pub(super) count: usize,
    importance: f32,
}

impl Deeds {
    fn add(&mut self, tally: Tally) {
        let total = self.tallies.entry(tally.kind).or_insert(Tally { count: 0, ..tally });
        total.count += tally.count;
    }

    /// Adds the same player's deeds from another match.
    pub(crate) fn absorb(&mut self, other: &Self) {
        for &tally in other.tallies.values() {
            self.add(tally);
        }
    }

    /// The player of greatest merit, unless there is a tie.
    pub(crate) fn best(players: &BTreeMap<AgentId, Self>) -> Option<(AgentId, &Self)> {
        let (&player, best) = players.iter().max_by(|(_, a), (_, b)| a.merit().total_cmp(&b.merit()))?;
        let equally_good = players.values().filter(|deeds| deeds.merit() >= best.merit()).count();
        (equally_good == 1).then_some((player, best))
    }

    /// The tallies, the most important first, and then the most frequent.
    pub(super) fn ranked(&self) -> Vec<Tally> {
        let mut tallies: Vec<Tally> = self.tallies.values().copied().collect();
        tallies.sort_by(|a, b| b.importance.total_cmp(&a.importance).then(b.count.cmp(&a.count)));
        tallies
    }

    fn merit(&self) -> f32 {
        self.tallies.values().map(|tally| tally.count as f32 * tally.importance.powi(MERIT_EXPONENT)).sum()
    }
}
