//! The match as a story, from nothing but the editor's stories and the scoreboard.

use std::collections::BTreeMap;

use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, ObjectState, Scores, Side, Span, Stage, Time};

use super::audience::importance;
use super::scoreline::leader;
use super::wording::Wording;
use crate::messages::Claim;

/// A change of lead is put down to nothing older than this.
const CAUSE_WITHIN: Span = Span::seconds(30);
const MOST_MOMENTS: usize = 6;

/// What the public knows of a match.
pub(crate) struct Account<'a> {
    pub(crate) stage: &'a Stage,
    /// Those that stand, in order of time.
    pub(crate) stories: Vec<&'a Claim>,
    /// Each change of the scoreboard.
    pub(crate) scores: &'a [(Time, Scores)],
}

/// A change in who leads, or to nobody leading.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub(crate) time: Time,
    before: Scores,
    after: Scores,
    pub(crate) cause: Option<&'a Claim>,
}

impl<'a> Account<'a> {
    fn leader(&self, scores: Scores) -> Option<Name> {
        leader(scores, &self.stage.rulebook)
    }

    /// Where no event scores, points come with time, and a level score is only passed through.
    fn has_scoring_kinds(&self) -> bool {
        self.stage.rulebook.events.iter().any(|kind| kind.scores)
    }

    fn moments(&self) -> Vec<Moment<'a>> {
        let befores = [Scores::default()].into_iter().chain(self.scores.iter().map(|(_, scores)| *scores));
        let changes = befores
            .zip(self.scores)
            .filter(|(before, (_, after))| self.leader(*before) != self.leader(*after));
        changes
            .map(|(before, &(time, after))| Moment {
                time,
                before,
                after,
                cause: self.cause(time, before, after),
            })
            .collect()
    }

    /// The story of the score itself, or in a game that has none, the last thing that the gaining side took.
    fn cause(&self, time: Time, before: Scores, after: Scores) -> Option<&'a Claim> {
        let (rulebook, has_scoring_kinds) = (&self.stage.rulebook, self.has_scoring_kinds());
        let gainer =
            Scores::new(after.red.saturating_sub(before.red), after.blue.saturating_sub(before.blue))
                .side_ahead();
        let is_gainers =
            |claim: &Claim| gainer.is_some_and(|side| claim.data["side"] == side.name().as_str());
        let within = if has_scoring_kinds { Body::LIES_FOR } else { CAUSE_WITHIN };
        let at = |claim: &Claim| claim.at.unwrap_or_default();
        let fits = |claim: &&Claim| {
            rulebook.event(claim.kind).is_some_and(|kind| {
                if has_scoring_kinds { kind.scores } else { kind.key && is_gainers(claim) }
            }) && at(claim) <= time
                && time - at(claim) <= within
        };
        self.stories.iter().copied().filter(fits).max_by_key(|claim| (at(claim), claim.player.is_some()))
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

    /// The winning side, the most that it was behind by, and when.
    pub(crate) fn comeback(&self) -> Option<(Side, i64, Time)> {
        let winner = self.scores.last()?.1.side_ahead().filter(|_| !self.stage.rulebook.free_for_all)?;
        let loser = winner.opponent()?;
        let deficits = self
            .scores
            .iter()
            .map(|(time, scores)| (scores.of(loser).saturating_sub(scores.of(winner)), *time));
        deficits.max().filter(|(deficit, _)| *deficit > 0).map(|(deficit, time)| (winner, deficit, time))
    }

    /// Each player's key deeds by kind. To lose hold of something is no deed.
    pub(crate) fn deeds(&self) -> BTreeMap<AgentId, Deeds> {
        let mut players: BTreeMap<AgentId, Deeds> = BTreeMap::new();
        for claim in &self.stories {
            let kind = self.stage.rulebook.event(claim.kind);
            let is_deed = kind
                .is_some_and(|kind| kind.key && kind.change.is_none_or(|(_, to)| to != ObjectState::DROPPED));
            if let Some(player) = claim.player.filter(|_| is_deed) {
                players.entry(player).or_default().add(claim.kind, 1, importance(claim, self.stage));
            }
        }
        players
    }
}

/// How many of each kind, with its importance.
#[derive(Debug, Clone, Default)]
pub(crate) struct Deeds(BTreeMap<Name, (usize, f32)>);

impl Deeds {
    fn add(&mut self, kind: Name, count: usize, importance: f32) {
        self.0.entry(kind).or_insert((0, importance)).0 += count;
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        other.0.iter().for_each(|(&kind, &(count, importance))| self.add(kind, count, importance));
    }

    /// The player who did more than any other.
    pub(crate) fn best(players: &BTreeMap<AgentId, Self>) -> Option<(AgentId, &Self)> {
        let (&player, most) = players.iter().max_by(|a, b| a.1.merit().total_cmp(&b.1.merit()))?;
        (players.values().filter(|deeds| deeds.merit() >= most.merit()).count() == 1)
            .then_some((player, most))
    }

    /// The fourth power lets one capture outweigh several takes.
    fn merit(&self) -> f32 {
        self.0.values().map(|&(count, importance)| count as f32 * importance.powi(4)).sum()
    }
}

impl Wording {
    /// The paragraphs between the title and the result.
    pub(super) fn recap(&mut self, account: &Account) -> Vec<String> {
        let (mut moments, turning_point) = (account.moments(), account.turning_point());
        moments.truncate(moments.len() - usize::from(turning_point.is_some()));
        if !account.has_scoring_kinds() {
            let mut last = None;
            moments.retain(|moment| {
                account.leader(moment.after).is_some_and(|leader| last.replace(leader) != Some(leader))
            });
        }
        // Where there were many, how it began and how it ended say most.
        moments.drain(
            moments.len().min(2)..moments.len().saturating_sub(MOST_MOMENTS - 2).max(moments.len().min(2)),
        );
        let mut paragraphs: Vec<String> =
            moments.iter().map(|moment| self.moment("recap-moment", moment)).collect();
        if let Some((side, points, time)) = account.comeback().filter(|(_, points, _)| *points > 1) {
            let place = moments.iter().take_while(|moment| moment.time <= time).count();
            paragraphs.insert(
                place,
                self.line("recap-comeback", &[("side", &side), ("points", &points), ("time", &time)]),
            );
        }
        paragraphs.extend(turning_point.map(|moment| self.moment("recap-turning-point", &moment)));
        let count = account.lead_changes();
        paragraphs.extend((count > 1).then(|| self.line("recap-changes", &[("count", &count)])));
        if let Some((player, deeds)) = Deeds::best(&account.deeds()) {
            let deeds = self.deeds(deeds);
            paragraphs.push(self.line("recap-best-player", &[("player", &player), ("deeds", &deeds)]));
        }
        paragraphs
    }

    fn moment(&mut self, line: &str, moment: &Moment) -> String {
        let sentence = moment.cause.map(|claim| self.sentence(claim)).unwrap_or_default();
        let change = self.score_update(moment.before, moment.after);
        let time = moment
            .cause
            .and_then(|claim| claim.at)
            .filter(|&at| moment.time - at <= Span::seconds(1))
            .unwrap_or(moment.time);
        self.line(line, &[("time", &time), ("sentence", &sentence), ("change", &change)]).replace("  ", " ")
    }

    /// Such as "3 flag captures and 1 flag return", the most important first.
    pub(crate) fn deeds(&mut self, deeds: &Deeds) -> String {
        let mut kinds: Vec<_> = deeds.0.iter().collect();
        kinds.sort_by(|a, b| b.1.1.total_cmp(&a.1.1).then(b.1.0.cmp(&a.1.0)));
        let mut parts = Vec::new();
        for (&kind, &(count, _)) in kinds.into_iter().take(3) {
            let line = if count == 1 { "recap-deed" } else { "recap-deeds" };
            parts.push(self.line(line, &[("count", &count), ("what", &self.stage.rulebook.call(kind))]));
        }
        let last = parts.pop().unwrap_or_default();
        if parts.is_empty() {
            last
        } else {
            self.line("recap-and", &[("list", &parts.join(", ")), ("last", &last)])
        }
    }
}
