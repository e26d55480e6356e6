//! Verification: turning reports into stories, by one of four policies (Fielding et al., sections 3.2 and 5.3).
//!
//! A report takes one of three paths.
//!
//! - A report of an incident goes to the [`Cases`], where `weighed` learns whom to [`trust`].
//! - Under `logic` and `weighed`, each object that is carried or watched has an [`ObjectHistory`], which takes the reports and
//!   notes about it as [`observation`]s. It discards those that are refuted ([`contradictions`]), joins the rest
//!   into periods ([`timeline`]), and infers the events between one period and the next ([`gaps`]).
//! - Every other report goes to the [`ReportMerger`], which makes one story of each [`cluster`] of reports that
//!   are about the same event.

mod cases;
mod cluster;
mod contradictions;
mod drafts;
mod facts;
mod gaps;
mod history;
mod merger;
mod observation;
mod question;
mod reputation;
mod scoreboard;
#[cfg(test)]
mod tests;
mod timeline;
mod trust;

use std::collections::BTreeSet;

pub(super) use cases::Doubt;
use glam::Vec3;
use greenroom_world::{AgentId, Percept, Stage, Time};
pub(super) use observation::state_after;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::cases::Cases;
use self::drafts::WAIT_FOR_WITNESSES;
use self::facts::Facts;
use self::history::ObjectHistory;
use self::merger::{ChangedStories, ReportMerger};
use self::question::{PUBLISHED_FROM, rounded};
use self::reputation::Reputations;
use self::scoreboard::Scoreboard;
use self::trust::Witness;
use crate::messages::{Claim, Spell, Story, StoryStatus, Sweep};
use crate::subjects::subjects;

/// When an editor publishes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verification {
    /// As soon as one reporter says so.
    AtOnce,
    /// Once two reporters agree.
    Confirmation,
    /// What must have happened, by the game's rules, the scoreboard and all that trusted reporters saw.
    #[default]
    Logic,
    /// What is likelier than not, by how often each source has been right. Each story gets a `confidence`.
    Weighed,
}

impl Verification {
    /// Whether reports are checked against the rules and the scoreboard.
    fn uses_logic(self) -> bool {
        matches!(self, Self::Logic | Self::Weighed)
    }
}

/// Takes in an editor's reports, notes and relayed stories, and gives out the stories that pass its policy.
pub(super) struct Verifier {
    policy: Verification,
    /// One history for each object that is carried or watched. There are none except under `logic` and `weighed`.
    histories: Vec<ObjectHistory>,
    cases: Cases,
    /// Takes every report that no case or history takes.
    merger: ReportMerger,
    /// Under `logic` the merger's stories wait as long as a history's, so that those of one moment stay in order.
    merger_waits_until: Option<Time>,
    /// Set if other editors are sources. The histories' stories are then merged with theirs, under this name.
    own_source_name: Option<AgentId>,
    scoreboard: Scoreboard,
    reputations: Reputations,
    /// The reporters that offer `truth`, and so never mistake a name.
    truth_tellers: BTreeSet<AgentId>,
    /// Places to which a reporter could be sent, to settle a story that is in doubt.
    places_to_check: Vec<Vec3>,
}

impl Verifier {
    pub(super) fn new(policy: Verification, stage: &Stage) -> Self {
        let histories = if policy.uses_logic() {
            subjects(stage).into_iter().map(ObjectHistory::new).collect()
        } else {
            Vec::new()
        };
        Self {
            policy,
            histories,
            cases: Cases::new(policy, stage),
            merger: ReportMerger::default(),
            merger_waits_until: None,
            own_source_name: None,
            scoreboard: Scoreboard::default(),
            reputations: Reputations::default(),
            truth_tellers: BTreeSet::new(),
            places_to_check: Vec::new(),
        }
    }

    /// Says that this editor takes other editors' stories, so that its own must be merged with theirs.
    pub(super) fn merge_own_stories_as(&mut self, own_name: AgentId) {
        self.own_source_name = Some(own_name);
    }

    /// Says that this reporter offers `truth`.
    pub(super) fn note_truth_teller(&mut self, reporter: AgentId) {
        self.truth_tellers.insert(reporter);
    }

    /// Whether reporters should send notes, which only the histories use.
    pub(super) fn wants_notes(&self) -> bool {
        !self.histories.is_empty()
    }

    pub(super) fn trusts(&self, reporter: AgentId) -> bool {
        self.reputations.trusts(reporter)
    }

    /// Call this before anything else in a tick, since claims are checked against the score.
    pub(super) fn read_scoreboard(&mut self, percept: &Percept) {
        self.scoreboard.read(percept);
    }

    /// Takes a report of an incident, and returns false for any other. `is_near` is whether its reporter may have
    /// been near enough to see that.
    pub(super) fn add_incident_report(
        &mut self,
        claim: &Claim,
        source: AgentId,
        is_near: bool,
        now: Time,
        stage: &Stage,
    ) -> bool {
        self.cases.add_claim(claim, Witness { source, is_near }, now, stage, &mut self.reputations)
    }

    pub(super) fn add_report(&mut self, claim: &Claim, reporter: AgentId, now: Time, stage: &Stage) {
        if self.policy.uses_logic() {
            self.add_report_by_logic(claim, reporter, now, stage);
        } else {
            self.merger.add_report(claim, reporter, now, &stage.rulebook);
        }
    }

    fn add_report_by_logic(&mut self, claim: &Claim, reporter: AgentId, now: Time, stage: &Stage) {
        let kind = stage.rulebook.event(claim.kind);
        if let Some(kind) = kind
            && kind.scores
        {
            let is_confirmed = self.scoreboard.explain_change(claim.noticed(now), kind, claim.subject);
            self.reputations.record_check(reporter, is_confirmed);
            if !is_confirmed {
                tracing::debug!(
                    from = %reporter, kind = %claim.kind, subject = %claim.subject,
                    "rejects a report, since the score did not change"
                );
                return;
            }
        }
        if let Some(kind) = kind {
            for history in &mut self.histories {
                let is_taken = history.add_report(claim, kind, reporter, now);
                if is_taken {
                    return;
                }
            }
        }
        if !self.reputations.trusts(reporter) {
            tracing::debug!(
                from = %reporter, kind = %claim.kind, subject = %claim.subject,
                "rejects a report, since its reporter is not trusted"
            );
            return;
        }
        self.merger_waits_until.get_or_insert(now + WAIT_FOR_WITNESSES);
        if kind.is_some_and(|kind| kind.is_death) {
            let facts = Facts { stage, scoreboard: &self.scoreboard, reputations: &self.reputations };
            let knows_truth = self.truth_tellers.contains(&reporter);
            self.merger.add_death_report(claim, reporter, now, knows_truth, facts);
        } else {
            self.merger.add_report(claim, reporter, now, &stage.rulebook);
        }
    }

    /// Takes in one entry of a reporter's notes.
    pub(super) fn add_spell(&mut self, spell: &Spell, reporter: AgentId, now: Time) {
        if let Some(history) = self.histories.iter_mut().find(|history| history.is_about(spell.object)) {
            history.add_spell(spell, reporter, now, &mut self.reputations);
        }
    }

    pub(super) fn add_sweep(&mut self, sweep: &Sweep, source: AgentId, now: Time) {
        self.cases.add_sweep(sweep, source, now, &mut self.reputations);
    }

    /// Takes another editor's story as one more source.
    pub(super) fn add_relayed_story(&mut self, story: &Story, editor: AgentId, now: Time, stage: &Stage) {
        if story.withdrawn && stage.rulebook.incident_event(story.claim.kind).is_some() {
            return self.cases.withdraw(&story.claim, editor, &mut self.reputations);
        }
        if self.add_incident_report(&story.claim, editor, true, now, stage) {
            return;
        }
        if self.policy.uses_logic()
            && let Some(kind) = stage.rulebook.event(story.claim.kind)
            && kind.scores
        {
            let is_confirmed =
                self.scoreboard.explain_change(story.claim.noticed(now), kind, story.claim.subject);
            if !is_confirmed {
                tracing::debug!(
                    from = %editor, story = story.id, kind = %story.claim.kind, subject = %story.claim.subject,
                    "rejects another editor's story, since the score did not change"
                );
                return;
            }
        }
        self.merger.add_relayed_story(story, editor, now, &stage.rulebook);
    }

    /// The stories that are new, changed or withdrawn, oldest first. At the end nothing waits for more evidence.
    pub(super) fn take_changed(
        &mut self,
        now: Time,
        is_end: bool,
        stage: &Stage,
        next_id: &mut dyn FnMut() -> u64,
    ) -> Vec<Story> {
        let mut changed = self.revise_histories(now, is_end, stage, next_id);
        if let Some(own_name) = self.own_source_name {
            for story in changed.drain(..) {
                self.merger.add_relayed_story(&story, own_name, now, &stage.rulebook);
            }
        }
        let merged = self.take_merged(now, is_end, next_id);
        changed.extend(merged.passed);
        changed.sort_by_key(|story| story.claim.at);
        if self.policy == Verification::Weighed {
            for story in &mut changed {
                story.confidence = Some(rounded(self.reputations.confidence(&story.reporters)));
            }
        }

        if self.policy != Verification::AtOnce {
            let conflicting = changed.iter().filter(|story| story.status == StoryStatus::Conflicting);
            let in_doubt = conflicting.chain(&merged.held);
            self.places_to_check.extend(in_doubt.filter_map(|story| story.claim.place));
        }
        changed.extend(self.cases.take_changed(now, &self.reputations, next_id));
        changed.sort_by_key(|story| story.claim.at);
        changed
    }

    /// Checks the evidence of each history that is due, and returns the stories that change as a result.
    fn revise_histories(
        &mut self,
        now: Time,
        is_end: bool,
        stage: &Stage,
        next_id: &mut dyn FnMut() -> u64,
    ) -> Vec<Story> {
        let mut changed = Vec::new();
        for history in &mut self.histories {
            let is_due = history.due().is_some_and(|due| due <= now);
            if !is_due && !is_end {
                continue;
            }
            let facts = Facts { stage, scoreboard: &self.scoreboard, reputations: &self.reputations };
            for check in history.check_evidence(now, facts) {
                self.reputations.record_check(check.reporter, check.refuted_at.is_none());
                if let Some(place) = check.refuted_at {
                    self.places_to_check.push(place);
                }
            }
            // The stories are revised by the reputations as those checks have left them.
            let facts = Facts { stage, scoreboard: &self.scoreboard, reputations: &self.reputations };
            changed.extend(history.revise(now, is_end, facts, next_id));
        }
        changed
    }

    /// The merger's changed stories, or none while they wait for more witnesses.
    fn take_merged(&mut self, now: Time, is_end: bool, next_id: &mut dyn FnMut() -> u64) -> ChangedStories {
        if !is_end && self.merger_waits_until.is_some_and(|until| now < until) {
            return ChangedStories::default();
        }
        self.merger_waits_until = None;
        let passes = |story: &Story| match self.policy {
            Verification::Confirmation => story.status == StoryStatus::Confirmed,
            Verification::Weighed => self.reputations.confidence(&story.reporters) >= PUBLISHED_FROM,
            Verification::AtOnce | Verification::Logic => true,
        };
        self.merger.take_changed(passes, next_id)
    }

    /// When to call [`take_changed`](Self::take_changed) again, even if nothing more comes in.
    pub(super) fn due(&self) -> Option<Time> {
        self.histories.iter().filter_map(ObjectHistory::due).chain(self.merger_waits_until).min()
    }

    /// The incidents that are worth sending a reporter to.
    pub(super) fn doubts(&self, now: Time, stage: &Stage) -> Vec<Doubt> {
        self.cases.doubts(now, stage, &self.reputations)
    }

    /// Under `weighed`, each source with the probability that its word on an incident is right.
    pub(super) fn accuracies(&self) -> impl Iterator<Item = (AgentId, f64)> {
        self.cases.accuracies()
    }

    pub(super) fn take_places_to_check(&mut self) -> Vec<Vec3> {
        std::mem::take(&mut self.places_to_check)
    }
}
