//! What must have happened between one stint of an object and the next, by the game's legal order of events.

use greenroom_world::games::EventKind;
use greenroom_world::{AgentId, Name, ObjectState, Side, Span, Time};
use serde_json::json;

use super::Checks;
use super::timeline::{Look, Stint};
use crate::messages::{Basis, Claim, Story, StoryStatus};
use crate::subjects::Subject;

/// An event that may be older than this when it is noticed is not news.
pub(super) const NEWS_FOR: Span = Span::seconds(30);
/// Out of sight for longer, a thing may well have changed hands.
const SAME_HANDS_FOR: Span = Span::seconds(12);
const LONGEST_ACCOUNT: usize = 3;

/// A chain of events, each with the state that it leaves.
type Account<'a> = Vec<(&'a EventKind, Name)>;

pub(super) struct Gap<'a> {
    pub(super) subject: &'a Subject,
    pub(super) before: &'a Stint<'a>,
    pub(super) after: &'a Stint<'a>,
    /// All the evidence, in order of time.
    pub(super) looks: &'a [&'a Look],
    pub(super) checks: Checks<'a>,
}

impl<'a> Gap<'a> {
    /// The stories of the events that every account of the gap has in common, and that can be dated.
    pub(super) fn stories(&self) -> Vec<Story> {
        let lead = self.lead();
        let accounts = self.accounts(lead);
        let Some(shortest) = accounts.iter().min_by_key(|account| account.len()) else { return Vec::new() };
        let is_shared =
            |pick: &dyn Fn(&Account) -> Name| accounts.iter().all(|account| pick(account) == pick(shortest));
        let steps = || 0..shortest.len();
        let from_start = steps().take_while(|&step| is_shared(&|account| account[step].0.name)).count();
        let from_end = steps()
            .take_while(|&step| is_shared(&|account| account[account.len() - 1 - step].0.name))
            .count();
        let (mut earliest, mut stories) = (self.before.last, Vec::new());
        for (step, &(kind, state)) in shortest.iter().enumerate() {
            let is_last = step + 1 == shortest.len();
            if state == ObjectState::HOME {
                earliest = self.empty_spells().map(|look| look.until).fold(earliest, Time::max);
            }
            let is_certain = step < from_start || shortest.len() - step <= from_end;
            if is_certain && self.after.first - earliest <= NEWS_FOR || is_last && lead.is_some() {
                stories.push(self.story(kind, step == 0 && from_start > 0, is_last));
            }
        }
        stories
    }

    /// The kind that the gap ends with, if a report settles it and what others saw does not rule it out.
    fn lead(&self) -> Option<&'a EventKind> {
        let kind = self.checks.stage.rulebook.event(self.after.lead(self.checks)?.kind)?;
        let is_illegal =
            self.before.state.zip(self.after.state).is_some_and(|(from, to)| !kind.is_change(from, to));
        (kind.scores || !is_illegal || !self.was_seen()).then_some(kind)
    }

    fn was_seen(&self) -> bool {
        self.after.first - self.before.last <= Span::TICK
    }

    fn accounts(&self, lead: Option<&'a EventKind>) -> Vec<Account<'a>> {
        let Some(to) = self.after.state else { return Vec::new() };
        let mut accounts = Vec::new();
        match (self.before.state, lead) {
            (Some(from), Some(lead)) if lead.is_change(from, to) => {}
            // What can happen in any state needs nothing to have led up to it.
            (Some(_), Some(lead)) if lead.change.is_some_and(|(from, _)| from == "any") => {}
            (Some(from), _) => self.extend(&mut Vec::new(), from, to, &mut accounts),
            // With no past to go by, it takes a report, and that no other kind leads here. The rules may
            // hand a thing to a player with no event at all.
            (None, None) if to != ObjectState::CARRIED && self.after.reports().next().is_some() => {
                let leads_here =
                    |kind: &&EventKind| kind.change.is_some_and(|(from, _)| kind.is_change(from, to));
                accounts.extend(self.kinds().filter(leads_here).map(|kind| vec![(kind, to)]));
            }
            (None, _) => {}
        }
        if let Some(lead) = lead {
            accounts.retain(|account| account.last().is_some_and(|(kind, _)| kind.name == lead.name));
            accounts.extend(accounts.is_empty().then(|| vec![(lead, to)]));
        }
        if accounts.iter().any(|account| self.is_possible(account)) {
            accounts.retain(|account| self.is_possible(account));
        }
        accounts
    }

    /// The kinds that can have happened. One that scores cannot have gone unnoticed.
    fn kinds(&self) -> impl Iterator<Item = &'a EventKind> + use<'a> {
        let has_mystery = self.checks.scoreboard.has_mystery(self.before.last, self.after.first);
        let lead = self.after.lead(self.checks).map(|claim| claim.kind);
        let kinds = self.checks.stage.rulebook.events.iter();
        kinds.filter(move |kind| !kind.scores || has_mystery || Some(kind.name) == lead)
    }

    /// Adds each way from `from` to `to` that passes through no state twice.
    fn extend(&self, so_far: &mut Account<'a>, from: Name, to: Name, found: &mut Vec<Account<'a>>) {
        let lead = self.after.lead(self.checks).map(|claim| claim.kind);
        for kind in self.kinds() {
            let Some((_, leaves)) = kind.change else { continue };
            let is_new =
                Some(leaves) != self.before.state && so_far.iter().all(|&(_, state)| state != leaves);
            let is_concrete = leaves != "any" && leaves != "side";
            if kind.is_change(from, to) {
                found.push([so_far.as_slice(), &[(kind, to)]].concat());
            }
            // Only a report of how the gap ended can show that the object came by its last state twice.
            let may_pass =
                (leaves != to || lead.is_some() && Some(kind.name) != lead) && is_new && is_concrete;
            if may_pass && kind.is_change(from, leaves) && so_far.len() + 1 < LONGEST_ACCOUNT {
                so_far.push((kind, leaves));
                self.extend(so_far, leaves, to, found);
                so_far.pop();
            }
        }
    }

    /// Whether there was time for it, and whether it has the object at home while that was seen to be empty.
    fn is_possible(&self, account: &Account) -> bool {
        let ends_by_scoring = account.last().is_some_and(|(kind, _)| kind.scores);
        let end = if ends_by_scoring { self.subject.destination } else { self.after.places[0] };
        let Some(((_, last), passed)) = account.split_last() else { return false };
        if passed.iter().all(|(_, state)| *state != ObjectState::HOME) {
            let is_sent_home = *last == ObjectState::HOME && !ends_by_scoring;
            return is_sent_home
                || self.before.last + self.checks.travel(self.before.places[1], end) <= self.after.first;
        }
        let from_home = self.checks.travel(Some(self.subject.object.home), end);
        let empty_until = self.empty_spells().fold(self.before.last, |until, look| {
            if look.since - until <= Span::seconds(1) { until.max(look.until) } else { until }
        });
        empty_until + Span::TICK + from_home < self.after.first
    }

    fn empty_spells(&self) -> impl Iterator<Item = &'a Look> + use<'a> {
        let (after, by) = (self.before.last, self.after.first);
        self.looks
            .iter()
            .copied()
            .filter(move |look| look.state.is_none() && look.until > after && look.since < by)
    }

    fn story(&self, kind: &EventKind, is_first: bool, is_last: bool) -> Story {
        let reports = || {
            self.after.reports().map(|(_, claim)| claim).filter(|claim| is_last && claim.kind == kind.name)
        };
        let is_witnessed = is_last
            && (self.was_seen()
                || self.after.lead(self.checks).is_some_and(|lead| lead.basis == Basis::Witnessed));
        let mut claim = reports().max_by_key(|claim| claim.basis).cloned().unwrap_or_else(|| {
            let side = self.after.state.and_then(|state| Side::named(state.as_str()));
            let data = side.map(|side| json!({ "side": side })).unwrap_or_default();
            Claim { data, ..Claim::new(kind.name, self.subject.object.subject(), None) }
        });
        claim.at = Some(self.after.first);
        claim.basis = if is_witnessed { Basis::Witnessed } else { Basis::Inferred };
        claim.place = claim
            .place
            .or(self.after.places[0].filter(|_| is_last && self.after.state != Some(ObjectState::HOME)));
        let (from, to) = kind.change.unzip();
        let is_by_carrier = [from, to].contains(&Some(ObjectState::CARRIED));
        let sound = || reports().filter(|claim| !is_by_carrier || claim.basis == Basis::Witnessed);
        let best_basis = sound().filter(|claim| claim.player.is_some()).map(|claim| claim.basis).max();
        let names =
            || sound().filter(|claim| Some(claim.basis) == best_basis).filter_map(|claim| claim.player);
        let has_majority =
            |name: &AgentId| 2 * names().filter(|other| other == name).count() > names().count();
        claim.player = self.carrier(kind, is_first, is_last).unwrap_or_else(|| names().find(has_majority));

        let mut reporters: Vec<AgentId> = self
            .after
            .looks
            .iter()
            .filter(|look| look.since - self.after.first <= NEWS_FOR)
            .map(|look| look.reporter)
            .collect();
        reporters.sort();
        reporters.dedup();
        let status = if sound().any(|report| report.player.is_some() && report.player != claim.player) {
            StoryStatus::Conflicting
        } else if reporters.len() > 1 {
            StoryStatus::Confirmed
        } else {
            StoryStatus::Unconfirmed
        };
        Story { status, reporters, ..Story::new(0, claim) }
    }

    /// The player of an event that begins or ends a run, from every glimpse of that run. `None` if there was none.
    fn carrier(&self, kind: &EventKind, is_first: bool, is_last: bool) -> Option<Option<AgentId>> {
        let (from, to) = kind.change?;
        let same_hands = |unseen: Span| unseen + (self.after.first - self.before.last) <= SAME_HANDS_FOR;
        let (run, is_same_carrier) = if is_first && from == ObjectState::CARRIED {
            // Whoever was last seen with it has lost it since, whatever happened next.
            let has_lost_it = !kind.scores && self.after.first - self.before.named_until()? <= NEWS_FOR;
            (self.before, has_lost_it || same_hands(self.before.unnamed[1]))
        } else if is_last && to == ObjectState::CARRIED {
            (self.after, same_hands(self.after.unnamed[0]))
        } else {
            return None;
        };
        run.named_until().filter(|_| is_same_carrier).map(|_| run.holder(self.checks.records))
    }
}
