//! Inferring what happened to an object between one period of its timeline and the next.
//!
//! The rulebook's events form a state machine. A depth-first search lists the chains of events that lead from the
//! earlier state to the later one, and chains that do not fit the times and places are struck out. The events that
//! all the remaining chains share must have happened, even if nobody reported them.

use greenroom_world::games::EventKind;
use greenroom_world::{AgentId, Name, ObjectState, Span, Time};
use serde_json::json;

use super::facts::Facts;
use super::observation::{ANY_STATE, Observation, SIDE_STATE};
use super::timeline::Period;
use crate::messages::{Basis, Claim, Story, StoryStatus};
use crate::subjects::Subject;

/// An event that may be older than this when it is noticed is not news.
pub(super) const NEWS_FOR: Span = Span::seconds(30);
/// An object that is out of sight for longer than this may well have changed hands.
const SAME_CARRIER_FOR: Span = Span::seconds(12);
/// The depth of the search. It allows for a drop, a return and a take in one gap.
const MAX_CHAIN_LENGTH: usize = 3;
/// Two sightings of an empty home that are at most this far apart count as one unbroken sighting.
const EMPTY_HOME_MAX_BREAK: Span = Span::seconds(1);

/// One event of a chain.
#[derive(Clone, Copy)]
struct Step<'a> {
    kind: &'a EventKind,
    state_after: Name,
}

/// A sequence of events that could fill a gap.
type Chain<'a> = Vec<Step<'a>>;

/// Which of the two periods an event is known to adjoin. Only an adjoining period tells anything about it.
#[derive(Clone, Copy)]
struct Adjoins {
    /// The event ended the period before the gap.
    before: bool,
    /// The event began the period after the gap.
    after: bool,
}

/// The time between two consecutive periods of an object's timeline.
pub(super) struct Gap<'a> {
    pub(super) subject: &'a Subject,
    pub(super) before: &'a Period<'a>,
    pub(super) after: &'a Period<'a>,
    /// All the evidence about the object, in order of time.
    pub(super) observations: &'a [&'a Observation],
    pub(super) facts: Facts<'a>,
}

impl<'a> Gap<'a> {
    /// The stories of the events that every chain has in common, and that are recent enough to be news.
    /// They have no ids yet.
    pub(super) fn stories(&self) -> Vec<Story> {
        let last_event = self.known_last_event();
        let chains = self.chains(last_event);
        let Some(shortest) = chains.iter().min_by_key(|chain| chain.len()) else { return Vec::new() };
        let shared_at_start = common_prefix_length(&chains, shortest);
        let shared_at_end = common_suffix_length(&chains, shortest);

        // The earliest time at which the event in hand can have happened.
        let mut earliest = self.before.last_seen;
        let mut stories = Vec::new();
        for (index, step) in shortest.iter().enumerate() {
            if step.state_after == ObjectState::HOME {
                earliest = self.empty_home_spells().map(|spell| spell.until).fold(earliest, Time::max);
            }
            let adjoins =
                Adjoins { before: index == 0 && shared_at_start > 0, after: index + 1 == shortest.len() };
            let is_certain = index < shared_at_start || shortest.len() - index <= shared_at_end;
            let is_news =
                self.after.first_seen - earliest <= NEWS_FOR || (adjoins.after && step.kind.is_lasting());
            let is_reported = adjoins.after && last_event.is_some();
            if (is_certain && is_news) || is_reported {
                stories.push(self.story(step.kind, adjoins));
            }
        }
        stories
    }

    fn duration(&self) -> Span {
        self.after.first_seen - self.before.last_seen
    }

    /// Whether the object was in sight on both sides of the gap, with no break.
    fn was_in_sight(&self) -> bool {
        self.duration() <= Span::TICK
    }

    /// The kind of event that a decisive report says the gap ends with.
    fn reported_last_event(&self) -> Option<Name> {
        self.after.decisive_report(self.facts).map(|claim| claim.kind)
    }

    /// The event that the gap ends with, if a report settles it and what others saw does not rule it out.
    fn known_last_event(&self) -> Option<&'a EventKind> {
        let kind = self.facts.stage.rulebook.event(self.reported_last_event()?)?;
        let is_illegal = match (self.before.state, self.after.state) {
            (Some(from), Some(to)) => !kind.is_change(from, to),
            _ => false,
        };
        if is_illegal && self.was_in_sight() && !kind.scores {
            return None;
        }
        Some(kind)
    }

    /// The chains of events that could fill the gap.
    fn chains(&self, last_event: Option<&'a EventKind>) -> Vec<Chain<'a>> {
        let Some(to) = self.after.state else { return Vec::new() };
        let mut chains = match last_event {
            Some(last_event) => self.chains_ending_with(last_event, to),
            None => self.chains_to(to),
        };
        // If no chain fits the times and places then some evidence is wrong, and none is struck out.
        if chains.iter().any(|chain| self.is_possible(chain)) {
            chains.retain(|chain| self.is_possible(chain));
        }
        chains
    }

    fn chains_ending_with(&self, last_event: &'a EventKind, to: Name) -> Vec<Chain<'a>> {
        let mut chains = Vec::new();
        // What can happen in any state needs nothing to have led up to it.
        let happens_in_any_state = last_event.change.is_some_and(|(from, _)| from == ANY_STATE);
        if let Some(from) = self.before.state
            && !last_event.is_change(from, to)
            && !happens_in_any_state
        {
            self.search(&mut Vec::new(), from, to, &mut chains);
            chains.retain(|chain| chain.last().is_some_and(|step| step.kind.name == last_event.name));
        }
        if chains.is_empty() {
            chains.push(vec![Step { kind: last_event, state_after: to }]);
        }
        chains
    }

    fn chains_to(&self, to: Name) -> Vec<Chain<'a>> {
        let mut chains = Vec::new();
        if let Some(from) = self.before.state {
            self.search(&mut Vec::new(), from, to, &mut chains);
            // The rules may have moved the object on with no event, as when a house that was saved is whole again.
            if chains.is_empty()
                && from != to
                && let Some(kind) = self.facts.stage.rulebook.only_way_into(to, self.subject.object.state)
            {
                chains.push(vec![Step { kind, state_after: to }]);
            }
            return chains;
        }
        // With no earlier state to go by, only a report shows that there was an event. Even that is not enough
        // for a carried object, since the rules may hand it to a player with no event at all.
        if to == ObjectState::CARRIED || self.after.reports().next().is_none() {
            return chains;
        }
        for kind in self.candidate_kinds() {
            if kind.change.is_some_and(|(from, _)| kind.is_change(from, to)) {
                chains.push(vec![Step { kind, state_after: to }]);
            }
        }
        chains
    }

    /// The kinds of event that can have happened in the gap. One that scores cannot have gone unnoticed.
    fn candidate_kinds(&self) -> impl Iterator<Item = &'a EventKind> + use<'a> {
        let has_unexplained_score =
            self.facts.scoreboard.has_unexplained_change(self.before.last_seen, self.after.first_seen);
        let reported = self.reported_last_event();
        let kinds = self.facts.stage.rulebook.events.iter();
        kinds.filter(move |kind| !kind.scores || has_unexplained_score || Some(kind.name) == reported)
    }

    /// Adds to `found` each extension of `so_far` that leads from state `from` to state `to`, and that passes
    /// through no state twice on the way.
    fn search(&self, so_far: &mut Chain<'a>, from: Name, to: Name, found: &mut Vec<Chain<'a>>) {
        let reported = self.reported_last_event();
        for kind in self.candidate_kinds() {
            let Some((_, next_state)) = kind.change else { continue };
            if kind.is_change(from, to) {
                found.push([so_far.as_slice(), &[Step { kind, state_after: to }]].concat());
            }

            let is_concrete = next_state != ANY_STATE && next_state != SIDE_STATE;
            let is_visited = Some(next_state) == self.before.state
                || so_far.iter().any(|step| step.state_after == next_state);
            // Only a report that the gap ended with another event can show that the object reached its last
            // state twice.
            let may_go_on = next_state != to || reported.is_some_and(|reported| reported != kind.name);
            let has_room = so_far.len() + 1 < MAX_CHAIN_LENGTH;
            if is_concrete && !is_visited && may_go_on && has_room && kind.is_change(from, next_state) {
                so_far.push(Step { kind, state_after: next_state });
                self.search(so_far, next_state, to, found);
                so_far.pop();
            }
        }
    }

    /// Whether there was time for a chain, and it does not have the object at home while that was seen empty.
    fn is_possible(&self, chain: &[Step]) -> bool {
        let Some((last_step, earlier_steps)) = chain.split_last() else { return false };
        let end_position =
            if last_step.kind.scores { self.subject.destination } else { self.after.first_position };

        let passes_through_home = earlier_steps.iter().any(|step| step.state_after == ObjectState::HOME);
        if passes_through_home {
            let from_home = self.facts.min_travel_time(Some(self.subject.object.home), end_position);
            return self.home_was_empty_until() + Span::TICK + from_home < self.after.first_seen;
        }
        // The rules send a returned object home at once, so nobody has to carry it there.
        let is_returned = last_step.state_after == ObjectState::HOME && !last_step.kind.scores;
        if is_returned {
            return true;
        }
        let travel_time = self.facts.min_travel_time(self.before.last_position, end_position);
        self.before.last_seen + travel_time <= self.after.first_seen
    }

    /// The time until which the object's home was seen empty with no break, from the start of the gap.
    fn home_was_empty_until(&self) -> Time {
        let mut empty_until = self.before.last_seen;
        for spell in self.empty_home_spells() {
            if spell.since - empty_until <= EMPTY_HOME_MAX_BREAK {
                empty_until = empty_until.max(spell.until);
            }
        }
        empty_until
    }

    /// The spells during the gap in which the object's home was seen without it.
    fn empty_home_spells(&self) -> impl Iterator<Item = &'a Observation> + use<'a> {
        let start = self.before.last_seen;
        let end = self.after.first_seen;
        let observations = self.observations.iter().copied();
        observations.filter(move |spell| spell.shows_empty_home() && spell.until > start && spell.since < end)
    }

    fn story(&self, kind: &EventKind, adjoins: Adjoins) -> Story {
        let mut reports: Vec<&Claim> = Vec::new();
        if adjoins.after {
            reports.extend(self.after.reports().filter(|report| report.kind == kind.name));
        }
        let mut claim = match reports.iter().copied().max_by_key(|report| report.basis) {
            Some(best_report) => best_report.clone(),
            None => self.unreported_claim(kind),
        };
        claim.at = Some(self.after.first_seen);
        claim.basis =
            if adjoins.after && self.end_was_witnessed() { Basis::Witnessed } else { Basis::Inferred };
        if claim.place.is_none() && adjoins.after && self.after.state != Some(ObjectState::HOME) {
            claim.place = self.after.first_position;
        }

        // Only a witness's word on a carrier counts, since any other report guesses from an earlier sighting.
        let involves_carrier =
            kind.change.is_some_and(|(from, to)| from == ObjectState::CARRIED || to == ObjectState::CARRIED);
        if involves_carrier {
            reports.retain(|report| report.basis == Basis::Witnessed);
        }
        claim.player = match self.run_that_names_player(kind, adjoins) {
            Some(run) => run.carrier(self.facts.reputations),
            None => majority_player(&reports),
        };

        let reporters = self.reporters();
        let status = if reports.iter().any(|report| report.player.is_some() && report.player != claim.player)
        {
            StoryStatus::Conflicting
        } else if reporters.len() > 1 {
            StoryStatus::Confirmed
        } else {
            StoryStatus::Unconfirmed
        };
        Story { status, reporters, ..Story::new(0, claim) }
    }

    /// The claim for an event that nobody reported.
    fn unreported_claim(&self, kind: &EventKind) -> Claim {
        let mut claim = Claim::new(kind.name, self.subject.object.subject(), None);
        if let Some(side) = self.after.state.and_then(|state| kind.side_named(state.as_str())) {
            claim.data = json!({ "side": side });
        }
        claim
    }

    fn end_was_witnessed(&self) -> bool {
        self.was_in_sight()
            || self.after.decisive_report(self.facts).is_some_and(|report| report.basis == Basis::Witnessed)
    }

    /// Who saw the object soon after the gap, in order of name.
    fn reporters(&self) -> Vec<AgentId> {
        let mut reporters = Vec::new();
        for observation in &self.after.observations {
            if observation.since - self.after.first_seen <= NEWS_FOR {
                reporters.push(observation.reporter);
            }
        }
        reporters.sort();
        reporters.dedup();
        reporters
    }

    /// The period of carrying that an event ends or begins, if its carrier can be taken for the event's player.
    fn run_that_names_player(&self, kind: &EventKind, adjoins: Adjoins) -> Option<&'a Period<'a>> {
        let (from, to) = kind.change?;
        if adjoins.before && from == ObjectState::CARRIED {
            let last_named_at = self.before.last_named_at()?;
            // Whoever was last seen with the object has lost it since, whatever happened next.
            let has_lost_it = !kind.scores && self.after.first_seen - last_named_at <= NEWS_FOR;
            let is_same_carrier = self.before.unseen_after_naming + self.duration() <= SAME_CARRIER_FOR;
            return (has_lost_it || is_same_carrier).then_some(self.before);
        }
        if adjoins.after && to == ObjectState::CARRIED && self.after.last_named_at().is_some() {
            let is_same_carrier = self.after.unseen_before_naming + self.duration() <= SAME_CARRIER_FOR;
            return is_same_carrier.then_some(self.after);
        }
        None
    }
}

/// How many kinds of event all the chains have in common at their start.
fn common_prefix_length(chains: &[Chain], shortest: &[Step]) -> usize {
    let is_shared =
        |index: usize| chains.iter().all(|chain| chain[index].kind.name == shortest[index].kind.name);
    (0..shortest.len()).take_while(|&index| is_shared(index)).count()
}

/// How many kinds of event all the chains have in common at their end.
fn common_suffix_length(chains: &[Chain], shortest: &[Step]) -> usize {
    let from_end = |chain: &[Step], index: usize| chain[chain.len() - 1 - index].kind.name;
    let is_shared =
        |index: usize| chains.iter().all(|chain| from_end(chain, index) == from_end(shortest, index));
    (0..shortest.len()).take_while(|&index| is_shared(index)).count()
}

/// Of the reports that name a player, takes those with the best basis, and returns the name that most of them give.
fn majority_player(reports: &[&Claim]) -> Option<AgentId> {
    let best_basis =
        reports.iter().filter(|report| report.player.is_some()).map(|report| report.basis).max()?;
    let names =
        || reports.iter().filter(|report| report.basis == best_basis).filter_map(|report| report.player);
    let total = names().count();
    names().find(|&name| 2 * names().filter(|&other| other == name).count() > total)
}
