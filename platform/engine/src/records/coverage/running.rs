//! Scoring as a run goes on, so that a page can show the figures of any moment.
//!
//! Claims choose their events in order of noticing. So a new or reworded claim can change only the matches of later
//! claims about the same subject, and only those are matched again.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::{Name, Time};

use super::matcher::Matcher;
use super::{Entry, WINDOW};

/// What one claim has earned.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Verdict {
    /// The index of the event that the claim is about. `None` if the claim is false.
    pub(crate) event: Option<usize>,
    pub(crate) credit: f64,
}

/// The score of the reports so far, or of the stories. It agrees with [`score`](super::score) at every moment.
#[derive(Default)]
pub(crate) struct RunningScore {
    events: Vec<Entry>,
    /// The indices of the claims that each event is matched with.
    claims_of_event: Vec<Vec<usize>>,
    claims: Vec<Entry>,
    /// `None` for a claim that has not been judged yet.
    verdicts: Vec<Option<Verdict>>,
    subjects: BTreeMap<Name, Subject>,
    /// For each subject that has changed, the time from which its claims must be matched again.
    stale_since: BTreeMap<Name, Time>,
    total_credit: f64,
    false_claims: usize,
}

#[derive(Default)]
struct Subject {
    /// The indices of its events, in order of time.
    events: Vec<usize>,
    /// Each of its claims as its turn to choose, and its index.
    claims: BTreeSet<((Time, bool), usize)>,
}

impl RunningScore {
    /// Adds a key event. Events must come in order of time.
    pub(crate) fn add_event(&mut self, event: Entry) {
        self.mark_stale(event.subject, event.time);
        self.subjects.entry(event.subject).or_default().events.push(self.events.len());
        self.events.push(event);
        self.claims_of_event.push(Vec::new());
    }

    /// Adds a claim of a key event, and gives its index.
    pub(crate) fn add_claim(&mut self, claim: Entry) -> usize {
        let index = self.claims.len();
        self.claims.push(claim);
        self.verdicts.push(None);
        self.list(index);
        index
    }

    /// Puts a new wording in the place of a claim.
    pub(crate) fn reword(&mut self, index: usize, claim: Entry) {
        self.remove(index);
        self.claims[index] = claim;
        self.list(index);
    }

    /// Stops counting a claim.
    pub(crate) fn remove(&mut self, index: usize) {
        let claim = &self.claims[index];
        self.subjects.entry(claim.subject).or_default().claims.remove(&(claim.turn(), index));
        self.mark_stale(claim.subject, claim.noticed());
        self.set_verdict(index, None);
    }

    pub(crate) fn claim(&self, index: usize) -> &Entry {
        &self.claims[index]
    }

    /// Brings the score up to date. Gives the index of each claim whose verdict is new, with that verdict.
    pub(crate) fn settle(&mut self) -> Vec<(usize, Verdict)> {
        let mut changed = Vec::new();
        for (subject, since) in std::mem::take(&mut self.stale_since) {
            for (index, verdict) in self.match_again(subject, since) {
                if self.verdicts[index] != Some(verdict) {
                    self.set_verdict(index, Some(verdict));
                    changed.push((index, verdict));
                }
            }
        }
        changed
    }

    /// The mean credit of an event. `None` without events.
    pub(crate) fn coverage(&self) -> Option<f64> {
        if self.events.is_empty() { None } else { Some(self.total_credit / self.events.len() as f64) }
    }

    pub(crate) fn false_claims(&self) -> usize {
        self.false_claims
    }

    fn list(&mut self, index: usize) {
        let claim = &self.claims[index];
        self.subjects.entry(claim.subject).or_default().claims.insert((claim.turn(), index));
        self.mark_stale(claim.subject, claim.noticed());
    }

    fn mark_stale(&mut self, subject: Name, time: Time) {
        let since = self.stale_since.entry(subject).or_insert(time);
        *since = time.min(*since);
    }

    /// The verdicts of a subject's claims that were noticed at `since` or later.
    fn match_again(&self, subject: Name, since: Time) -> Vec<(usize, Verdict)> {
        let Some(subject) = self.subjects.get(&subject) else { return Vec::new() };
        let within_reach = self.events_within_reach(subject, since);
        let events: Vec<Entry> = within_reach.iter().map(|&index| self.events[index].clone()).collect();
        let mut matcher = Matcher::new(&events, WINDOW);
        for (position, &event) in within_reach.iter().enumerate() {
            for claim in self.claims_of_event[event].iter().map(|&index| &self.claims[index]) {
                if claim.noticed() < since {
                    matcher.mark_matched(claim, position);
                }
            }
        }
        let mut verdicts = Vec::new();
        for &(_, index) in subject.claims.range(((since, false), 0)..) {
            let claim = &self.claims[index];
            let position = matcher.take(claim);
            let credit = position.map_or(0.0, |position| claim.credit_for(&events[position]));
            verdicts
                .push((index, Verdict { event: position.map(|position| within_reach[position]), credit }));
        }
        verdicts
    }

    /// The subject's events that a claim can match from `since` on: the recent ones, and the state that then lasted.
    fn events_within_reach<'a>(&self, subject: &'a Subject, since: Time) -> &'a [usize] {
        let is_old =
            |&index: &usize| self.events[index].time < since && since - self.events[index].time > WINDOW;
        let first_recent = subject.events.partition_point(is_old);
        let lasting = subject.events[..first_recent].iter().rposition(|&index| self.events[index].lasts);
        &subject.events[lasting.unwrap_or(first_recent)..]
    }

    /// Replaces a claim's verdict, and keeps the totals in step.
    fn set_verdict(&mut self, index: usize, verdict: Option<Verdict>) {
        let earlier = self.verdicts[index];
        let events: BTreeSet<usize> =
            earlier.into_iter().chain(verdict).filter_map(|verdict| verdict.event).collect();
        self.total_credit -= self.credit_of(&events);
        match earlier.map(|earlier| earlier.event) {
            Some(Some(event)) => self.claims_of_event[event].retain(|&claim| claim != index),
            Some(None) => self.false_claims -= 1,
            None => {}
        }
        match verdict.map(|verdict| verdict.event) {
            Some(Some(event)) => self.claims_of_event[event].push(index),
            Some(None) => self.false_claims += 1,
            None => {}
        }
        self.verdicts[index] = verdict;
        self.total_credit += self.credit_of(&events);
    }

    /// The sum of these events' credits. Each has the best that any claim earned.
    fn credit_of(&self, events: &BTreeSet<usize>) -> f64 {
        let best = |&event: &usize| {
            let verdicts = self.claims_of_event[event].iter().filter_map(|&claim| self.verdicts[claim]);
            verdicts.map(|verdict| verdict.credit).fold(0.0, f64::max)
        };
        events.iter().map(best).sum()
    }
}

#[cfg(test)]
mod tests {
    use greenroom_world::{AgentId, Rng, Span};

    use super::super::score;
    use super::*;

    const KINDS: [Name; 2] = [Name::fixed("fire"), Name::fixed("shot")];

    fn random_entry(now: Time, rng: &mut Rng) -> Entry {
        let mut pick = |options: usize| rng.below(options);
        let kind = KINDS[pick(2)];
        let delay = [0, 0, 20, 600][pick(4)];
        Entry {
            time: now,
            at: Some(Time::START + Span::TICK * now.tick().saturating_sub(delay)),
            kind,
            subject: Name::fixed(["mill", "quay"][pick(2)]),
            player: [None, Some("ada"), Some("bob")][pick(3)].map(AgentId::new),
            players: Vec::new(),
            lasts: kind == KINDS[0],
            source: Some(Name::fixed(["one", "two"][pick(2)])),
            withdrawn: pick(8) == 0,
        }
    }

    #[test]
    fn at_every_moment_it_agrees_with_scoring_everything_again() {
        let mut false_claims = 0;
        for seed in 0..40 {
            let mut rng = Rng::stream(seed, "claims", "test");
            let mut running = RunningScore::default();
            let mut events = Vec::new();
            let mut claims = Vec::new();
            let mut now = Time::START;
            for _ in 0..80 {
                now = now + Span::seconds(10) * rng.below(3) as u64;
                let entry = random_entry(now, &mut rng);
                let luck = rng.unit();
                if luck < 0.35 {
                    events.push(Entry { at: None, ..entry.clone() });
                    running.add_event(Entry { at: None, ..entry });
                } else if luck < 0.8 || claims.is_empty() {
                    claims.push(entry.clone());
                    running.add_claim(entry);
                } else {
                    let index = rng.below(claims.len());
                    claims[index] = entry.clone();
                    running.reword(index, entry);
                }
                running.settle();
                let whole = score(&events, &claims, &KINDS, WINDOW).all;
                assert_eq!(
                    (running.coverage(), running.false_claims()),
                    (whole.coverage, whole.r#false),
                    "{seed}"
                );
            }
            false_claims += running.false_claims();
        }
        assert!((100..1200).contains(&false_claims), "{false_claims}");
    }
}
