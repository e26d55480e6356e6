//! The recent evidence about one object, and the stories that it supports.
//!
//! The stories are worked out afresh whenever evidence comes in, so the order of its arrival does not matter,
//! and corrections and withdrawals are just differences from what was published.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::games::EventKind;
use greenroom_world::{AgentId, Name, ObjectState, Span, Time};

use super::contradictions::refutations;
use super::drafts::{Draft, MatchedDraft, WAIT_FOR_NAME, WAIT_FOR_WITNESSES, drafts_of_gap, match_drafts};
use super::facts::Facts;
use super::gaps::{Gap, NEWS_FOR};
use super::observation::{Observation, Positions, state_after};
use super::reputation::Reputations;
use super::timeline::{Period, periods};
use crate::messages::{Claim, Spell, Story};
use crate::subjects::Subject;

/// An observation counts for or against its reporter only after this long, when the others' notes have come in.
const CHECKED_AFTER: Span = Span::seconds(2);
/// A story can be corrected or withdrawn for this long. After that it is final.
const OPEN_FOR: Span = Span::seconds(45);
/// Evidence is kept for this long, which is enough to work out every story that is open.
const KEPT_FOR: Span = Span::seconds(90);
/// When play is fast, the two times above are cut short so that the work stays bounded. A story is then final once
/// one reporter has sent this many later observations, and twice as many observations are kept.
const OPEN_OBSERVATIONS_PER_REPORTER: usize = 200;
const KEPT_OBSERVATIONS_PER_REPORTER: usize = 2 * OPEN_OBSERVATIONS_PER_REPORTER;
/// Only a reporter that floods the editor between two revisions gets this far. The excess is dropped.
const MAX_OBSERVATIONS_PER_REPORTER: usize = 3 * OPEN_OBSERVATIONS_PER_REPORTER;

pub(super) struct ObjectHistory {
    subject: Subject,
    observations: Vec<Observation>,
    /// Evidence from before this time has been thrown away.
    forgotten_until: Time,
    /// The state that the latest of that evidence showed.
    forgotten_state: Option<Name>,
    /// Stories from before this time are final, however recent.
    final_before: Time,
    published: Vec<Story>,
    /// When the evidence is next to be checked, and the stories revised.
    due: Option<Time>,
}

/// An observation has been confirmed or refuted.
pub(super) struct CheckResult {
    pub(super) reporter: AgentId,
    /// Where the refuting spell puts the object, or `None` if the observation was confirmed.
    pub(super) refuted_at: Option<Vec3>,
}

impl ObjectHistory {
    pub(super) fn new(subject: Subject) -> Self {
        Self {
            subject,
            observations: Vec::new(),
            forgotten_until: Time::START,
            forgotten_state: None,
            final_before: Time::START,
            published: Vec::new(),
            due: None,
        }
    }

    pub(super) fn is_about(&self, object: Name) -> bool {
        self.subject.object.id == object
    }

    pub(super) fn due(&self) -> Option<Time> {
        self.due
    }

    /// Returns false, and does nothing, if the claim is not about a change in this object's state.
    pub(super) fn add_report(
        &mut self,
        claim: &Claim,
        kind: &EventKind,
        reporter: AgentId,
        now: Time,
    ) -> bool {
        let object = self.subject.object;
        if claim.subject != object.subject() {
            return false;
        }
        let Some(state) = state_after(claim, kind) else { return false };
        let position = if state == ObjectState::HOME { Some(object.home) } else { claim.place };
        let noticed = claim.noticed(now);
        let reports_of_same_moment = self
            .observations
            .iter()
            .filter(|other| other.reporter == reporter && other.since == noticed && !other.is_spell())
            .count();
        let observation = Observation {
            reporter,
            since: noticed,
            until: noticed,
            state: Some(state),
            positions: position.map(Positions::at),
            carrier: if state == ObjectState::CARRIED { claim.player } else { None },
            report: Some(claim.clone()),
            sequence: reports_of_same_moment,
            // A claim that scores has been checked against the scoreboard already.
            checked_until: kind.scores.then_some(now),
            is_refuted: false,
        };
        self.add(observation, now);
        true
    }

    /// Takes in one entry of a reporter's notes. If that carries on from the reporter's last, the two are joined.
    pub(super) fn add_spell(
        &mut self,
        spell: &Spell,
        reporter: AgentId,
        now: Time,
        reputations: &mut Reputations,
    ) {
        let new = Observation::from_spell(spell, reporter, now);
        if new.carrier.is_some() {
            reputations.record_naming(reporter, new.until + Span::TICK - new.since);
        }
        let previous =
            self.observations.iter_mut().rfind(|other| other.reporter == reporter && other.is_spell());
        let Some(previous) = previous else { return self.add(new, now) };
        let follows_on = previous.state == new.state && new.since == previous.until + Span::TICK;
        if !follows_on {
            return self.add(new, now);
        }

        let has_other_carrier = previous.carrier != new.carrier;
        if has_other_carrier && previous.carrier.is_some() && new.carrier.is_some() {
            reputations.record_name_change(reporter);
        }
        let has_moved_uncarried =
            new.state != Some(ObjectState::CARRIED) && previous.positions != new.positions;
        if has_other_carrier || has_moved_uncarried {
            return self.add(new, now);
        }

        previous.until = new.until;
        previous.positions = match (previous.positions, new.positions) {
            (Some(earlier), Some(later)) => Some(Positions { first: earlier.first, last: later.last }),
            _ => None,
        };
        // A longer look at a carrier may settle its name.
        if new.carrier.is_some() {
            self.due.get_or_insert(now + CHECKED_AFTER);
        }
    }

    fn add(&mut self, observation: Observation, now: Time) {
        let from_same_reporter =
            self.observations.iter().filter(|other| other.reporter == observation.reporter).count();
        if from_same_reporter < MAX_OBSERVATIONS_PER_REPORTER {
            self.observations.push(observation);
        }
        self.revise_no_later_than(now + WAIT_FOR_WITNESSES);
    }

    fn revise_no_later_than(&mut self, time: Time) {
        self.due = Some(self.due.map_or(time, |due| due.min(time)));
    }

    /// Puts the evidence in order and marks what is refuted. Returns a result for each observation that has been
    /// confirmed or refuted since the last call.
    pub(super) fn check_evidence(&mut self, now: Time, facts: Facts) -> Vec<CheckResult> {
        self.due = None;
        self.forget(|observation| now - observation.until > KEPT_FOR);
        // Within one moment, reports come first and empty homes last.
        self.observations.sort_by_key(|observation| {
            let Observation { since, sequence, reporter, .. } = *observation;
            (since, observation.shows_empty_home(), observation.is_spell(), sequence, reporter)
        });

        let home = self.subject.object.home;
        let refuting_positions: Vec<Option<Vec3>> = refutations(&self.observations, home, facts)
            .into_iter()
            .map(|refutation| refutation.map(|spell| spell.last_position().unwrap_or(home)))
            .collect();

        let mut results = Vec::new();
        for (index, refuted_at) in refuting_positions.into_iter().enumerate() {
            let is_refuted = refuted_at.is_some();
            self.observations[index].is_refuted = is_refuted;
            let observation = &self.observations[index];
            let is_checked = observation.checked_until.is_some_and(|checked| checked >= observation.until);
            // A spell counts only against its reporter, since most say that nothing is happening.
            if is_checked || (observation.is_spell() && !is_refuted) {
                continue;
            }
            if now - observation.since < CHECKED_AFTER {
                self.revise_no_later_than(observation.since + CHECKED_AFTER);
                continue;
            }
            if is_refuted || self.is_confirmed(observation) {
                results.push(CheckResult { reporter: observation.reporter, refuted_at });
            }
            self.observations[index].checked_until = Some(observation.until);
        }
        results
    }

    /// Whether another reporter saw the same state begin at the same moment.
    fn is_confirmed(&self, observation: &Observation) -> bool {
        self.observations.iter().any(|other| {
            other.reporter != observation.reporter
                && other.state == observation.state
                && other.since == observation.since
        })
    }

    /// The stories that are new, changed or withdrawn, by the evidence as it was last checked.
    pub(super) fn revise(
        &mut self,
        now: Time,
        is_end: bool,
        facts: Facts,
        next_id: &mut dyn FnMut() -> u64,
    ) -> Vec<Story> {
        let drafts = self.drafts(now, facts);
        let mut unmatched = std::mem::take(&mut self.published);
        unmatched.retain(|story| now - story.claim.noticed(now) <= KEPT_FOR);

        let mut changed = Vec::new();
        for MatchedDraft { draft, published } in match_drafts(drafts, &mut unmatched, facts) {
            match published {
                Some(published) if !self.is_open(&published, now) => self.published.push(published),
                Some(published) => {
                    let revised = Story { id: published.id, ..draft.story };
                    if revised != published {
                        changed.push(revised.clone());
                    }
                    self.published.push(revised);
                }
                // The event is too old to be told for the first time.
                None if !self.is_open(&draft.story, now) => {}
                None if now < draft.ready_at && !is_end => self.revise_no_later_than(draft.ready_at),
                None => {
                    let story = Story { id: next_id(), ..draft.story };
                    changed.push(story.clone());
                    self.published.push(story);
                }
            }
        }
        // The evidence no longer supports a story that matches no draft.
        for mut story in unmatched {
            if self.is_open(&story, now) && !story.withdrawn {
                story.withdrawn = true;
                changed.push(story.clone());
            }
            self.published.push(story);
        }
        self.make_room(now, facts.reputations);
        changed
    }

    /// Whether a story may still be published, corrected or withdrawn.
    fn is_open(&self, story: &Story, now: Time) -> bool {
        let noticed = story.claim.noticed(now);
        noticed >= self.final_before && now - noticed <= OPEN_FOR
    }

    /// Builds the object's timeline from the believed evidence, and drafts the stories of its recent gaps.
    fn drafts(&self, now: Time, facts: Facts) -> Vec<Draft> {
        let believed: Vec<&Observation> = self
            .observations
            .iter()
            .filter(|observation| !observation.is_refuted && facts.reputations.trusts(observation.reporter))
            .collect();
        let object = self.subject.object;
        let origin = if self.forgotten_until == Time::START {
            Period::new(Some(object.state), Time::START, Some(object.home))
        } else {
            // A state that lasts has been told already, and is no news when it is seen again.
            let lasts = |state: &Name| facts.stage.rulebook.only_way_into(*state, object.state).is_some();
            Period::new(self.forgotten_state.filter(lasts), self.forgotten_until, None)
        };
        let timeline = periods(origin, &believed, facts);

        let mut drafts = Vec::new();
        for [before, after] in timeline.array_windows() {
            if now - after.first_seen <= OPEN_FOR + NEWS_FOR {
                let gap = Gap { subject: &self.subject, before, after, observations: &believed, facts };
                drafts.extend(drafts_of_gap(&gap, now));
            }
        }
        drafts
    }

    /// Makes room for new evidence by making the oldest stories final early. The observations must be in order
    /// of time.
    fn make_room(&mut self, now: Time, reputations: &Reputations) {
        let mut count_by_reporter = BTreeMap::new();
        let mut forget_before = Time::START;
        for observation in self.observations.iter().rev() {
            if !reputations.trusts(observation.reporter) {
                continue;
            }
            let count = count_by_reporter.entry(observation.reporter).or_insert(0);
            *count += 1;
            // A story that may still be waiting to go out stays open.
            if now - observation.since <= WAIT_FOR_NAME {
                continue;
            }
            if *count > OPEN_OBSERVATIONS_PER_REPORTER {
                self.final_before = self.final_before.max(observation.since);
            }
            if *count > KEPT_OBSERVATIONS_PER_REPORTER {
                forget_before = observation.since;
                break;
            }
        }
        self.forget(|observation| observation.until < forget_before);
        self.published.retain(|story| story.claim.noticed(now) >= forget_before);
    }

    fn forget(&mut self, is_old: impl Fn(&Observation) -> bool) {
        for forgotten in self.observations.extract_if(.., |observation| is_old(observation)) {
            if forgotten.until >= self.forgotten_until {
                self.forgotten_until = forgotten.until;
                self.forgotten_state = forgotten.state;
            }
        }
    }
}
