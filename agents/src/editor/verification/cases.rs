//! Verifying the news of incidents. All that is said of one site around one time is a *case*, with two questions: what
//! has broken out there, if anything, and how it ended.
//!
//! A source answers the first by reporting an incident or its end, or by sweeping the site and seeing nothing.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::games::{Incident, IncidentKind};
use greenroom_world::{AgentId, Name, Span, Stage, Time};

use super::Verification;
use super::question::{Answer, Judge, Question};
use super::reputation::Reputations;
use super::trust::{Trust, Witness};
use crate::messages::{Claim, Story, Sweep};

/// A member is held by a team for about this share of an incident's mean lifetime.
const HELD_SHARE: f64 = 0.5;

pub(super) struct Cases {
    policy: Verification,
    by_site: BTreeMap<Name, Case>,
    cases_opened: u64,
    /// For a site whose case was followed by another: what had ended there, and until when that can still be seen.
    aftermaths: BTreeMap<Name, (Name, Time)>,
    /// The sites whose stories may have to change.
    changed: BTreeSet<Name>,
    /// What `weighed` has learned of the sources' word on each of the two questions.
    trust_on_kinds: Trust,
    trust_on_endings: Trust,
    /// No incident can be seen for longer than this after it was first noticed.
    longest_case: Span,
}

struct Case {
    number: u64,
    noticed_at: Time,
    kind: Question,
    ending: Question,
    /// Whether somebody has seen the site clear at a time when the incident could have been over.
    has_passed: bool,
    /// Whether the first report has been counted for or against its source's reputation.
    is_checked: bool,
}

/// A story that a look at its site would settle.
pub(in crate::editor) struct Doubt {
    pub(in crate::editor) site: Name,
    /// How much of a reporter's time the look is worth.
    pub(in crate::editor) worth: Span,
    /// Those who have had their say.
    pub(in crate::editor) sources: Vec<AgentId>,
}

impl Cases {
    pub(super) fn new(policy: Verification, stage: &Stage) -> Self {
        let kinds = &stage.rulebook.incidents;
        let longest = kinds.values().map(|kind| kind.lasts.longest).max().unwrap_or_default();
        Self {
            policy,
            by_site: BTreeMap::new(),
            cases_opened: 0,
            aftermaths: BTreeMap::new(),
            changed: BTreeSet::new(),
            trust_on_kinds: Trust::new(kinds.keys().copied().map(Some).chain([None]).collect()),
            trust_on_endings: Trust::new(vec![Some(Incident::RESOLVED), Some(Incident::LOST)]),
            longest_case: longest + Incident::AFTERMATH,
        }
    }

    /// Takes a report, or another editor's story. Returns false if it is not about an incident at a site.
    pub(super) fn add_claim(
        &mut self,
        claim: &Claim,
        Witness { source, is_near }: Witness,
        now: Time,
        stage: &Stage,
        reputations: &mut Reputations,
    ) -> bool {
        let Some((kind, state)) = stage.rulebook.incident_event(claim.kind) else { return false };
        let Some(site) = stage.sites.get(claim.subject) else { return false };
        let noticed_at = claim.noticed(now);
        let claim = Claim { at: Some(noticed_at), place: Some(site.position), ..claim.clone() };
        let is_outbreak = state == kind;
        let is_told =
            self.aftermaths.get(&site.id).is_some_and(|&(ended, until)| ended == kind && noticed_at <= until);
        if is_told && !is_outbreak {
            return true;
        }
        let lifetime = stage.rulebook.incidents[&kind].lasts.longest;
        let is_known = |case: &Case| case.can_take(is_outbreak, noticed_at, lifetime);
        if !self.by_site.get(&site.id).is_some_and(is_known) {
            let earlier = self.by_site.insert(site.id, Case::new(self.cases_opened, noticed_at));
            if let Some(ending) = earlier.as_ref().and_then(|case| case.ending.standing_claim())
                && let Some((ended, _)) = stage.rulebook.incident_event(ending.kind)
            {
                self.aftermaths.insert(site.id, (ended, ending.noticed(now) + Incident::AFTERMATH));
            }
            self.cases_opened += 1;
        }
        let Some(case) = self.by_site.get_mut(&site.id) else { return true };
        if is_outbreak {
            case.kind.add(Answer { source, is_near, word: Some(kind), claim: Some(claim) });
        } else {
            case.ending.add(Answer { source, is_near, word: Some(state), claim: Some(claim) });
            if !case.kind.has_answer_from(source) {
                case.kind.add(Answer { source, is_near, word: Some(kind), claim: None });
            }
        }
        self.note_change(site.id, reputations);
        true
    }

    /// Takes a source's word that nothing was wrong at some sites. It cannot take back its own report that way.
    pub(super) fn add_sweep(
        &mut self,
        sweep: &Sweep,
        source: AgentId,
        now: Time,
        reputations: &mut Reputations,
    ) {
        for site in &sweep.clear {
            let Some(case) = self.by_site.get_mut(site) else { continue };
            if sweep.since < case.noticed_at {
                continue;
            }
            // A true incident leaves something to see for that long, even if it ended as it was noticed.
            if now > case.noticed_at + Incident::AFTERMATH {
                case.has_passed = true;
                case.kind.drop_lone_report();
                self.changed.insert(*site);
            } else if !case.kind.has_answer_from(source) {
                case.kind.add(Answer { source, is_near: true, word: None, claim: None });
                self.note_change(*site, reputations);
            }
        }
    }

    /// Takes back what another editor's story said of an incident.
    pub(super) fn withdraw(&mut self, claim: &Claim, editor: AgentId, reputations: &mut Reputations) {
        let Some(case) = self.by_site.get_mut(&claim.subject) else { return };
        let is_story = |answer: &Answer| {
            answer.source == editor && answer.claim.as_ref().is_some_and(|own| own.kind == claim.kind)
        };
        case.ending.answers.retain(|answer| !is_story(answer));
        if case.kind.answers.iter().any(is_story) {
            case.kind.add(Answer { source: editor, is_near: true, word: None, claim: None });
        }
        self.note_change(claim.subject, reputations);
    }

    fn note_change(&mut self, site: Name, reputations: &mut Reputations) {
        let Some(case) = self.by_site.get_mut(&site) else { return };
        self.changed.insert(site);
        if self.policy == Verification::Weighed {
            self.trust_on_kinds.set_votes(case.number, case.kind.words());
            self.trust_on_endings.set_votes(case.number, case.ending.words());
        }
        if self.policy == Verification::Logic
            && !case.is_checked
            && let [first, second, ..] = &case.kind.answers[..]
            && first.is_near
        {
            case.is_checked = true;
            reputations.record_check(first.source, first.word == second.word);
        }
    }

    /// The stories that are new, changed or withdrawn.
    pub(super) fn take_changed(
        &mut self,
        now: Time,
        reputations: &Reputations,
        next_id: &mut dyn FnMut() -> u64,
    ) -> Vec<Story> {
        self.by_site
            .retain(|site, case| now <= case.noticed_at + self.longest_case || self.changed.contains(site));
        let has_refitted_kinds = self.trust_on_kinds.refit(now);
        let has_refitted_endings = self.trust_on_endings.refit(now);
        if has_refitted_kinds || has_refitted_endings {
            self.changed.extend(self.by_site.keys());
        }
        let mut stories = Vec::new();
        for site in std::mem::take(&mut self.changed) {
            let Some(case) = self.by_site.get_mut(&site) else { continue };
            let judge = |trust| Judge { policy: self.policy, reputations, trust, matter: case.number };
            let ending = case.ending.revise(judge(&self.trust_on_endings), true, next_id);
            // News of an outbreak is of no use once it is over.
            let is_current = !case.has_passed && !case.ending.has_standing_story();
            stories.extend(case.kind.revise(judge(&self.trust_on_kinds), is_current, next_id));
            stories.extend(ending);
        }
        stories
    }

    /// The cases that are worth sending a reporter to.
    pub(super) fn doubts(&self, now: Time, stage: &Stage, reputations: &Reputations) -> Vec<Doubt> {
        let mut doubts = Vec::new();
        for (&site, case) in &self.by_site {
            let Some(name) = case.kind.answers.iter().find_map(|answer| answer.word) else { continue };
            let kind = &stage.rulebook.incidents[&name];
            if case.has_passed
                || case.ending.has_standing_story()
                || now > case.noticed_at + kind.lasts.longest
            {
                continue;
            }
            let question = if case.ending.answers.is_empty() { &case.kind } else { &case.ending };
            let worth = match self.policy {
                Verification::Confirmation if question.lacks_second_source() => kind.lasts.mean(),
                Verification::Weighed if case.ending.answers.is_empty() => {
                    let trust = &self.trust_on_kinds;
                    let judge = Judge { policy: self.policy, reputations, trust, matter: case.number };
                    let confidence = question.likeliest(judge).map_or(0.0, |(_, belief)| belief);
                    worth_of_check(confidence, kind)
                }
                _ => continue,
            };
            doubts.push(Doubt {
                site,
                worth,
                sources: question.answers.iter().map(|answer| answer.source).collect(),
            });
        }
        doubts
    }

    /// Each source that `weighed` has heard from, with the probability that its word on an incident is right.
    pub(super) fn accuracies(&self) -> impl Iterator<Item = (AgentId, f64)> {
        self.trust_on_kinds.accuracies()
    }
}

/// The value of information, in a person's time: the probability that acting on the story as it stands is a mistake,
/// times what a team costs. A real incident that is passed over is taken to cost as much as a wasted team.
fn worth_of_check(confidence: f64, kind: &IncidentKind) -> Span {
    let chance_of_mistake = confidence.min(1.0 - confidence);
    kind.lasts.mean().scaled(chance_of_mistake * HELD_SHARE * kind.slots().count() as f64)
}

impl Case {
    fn new(number: u64, noticed_at: Time) -> Self {
        Self {
            number,
            noticed_at,
            kind: Question::default(),
            ending: Question::default(),
            has_passed: false,
            is_checked: false,
        }
    }

    /// Whether a report can be about this case, and not about a later incident at the same site.
    fn can_take(&self, is_outbreak: bool, noticed_at: Time, lifetime: Span) -> bool {
        if self.has_passed {
            return false;
        }
        if !is_outbreak {
            return true;
        }
        let has_ended = self.ending.last_noticed().is_some_and(|ended_at| ended_at < noticed_at);
        // A rumour that came to nothing must not make a real incident there seem older than it is.
        let is_old_rumour = !self.kind.has_standing_story()
            && self.kind.last_noticed().is_none_or(|last| noticed_at > last + Incident::AFTERMATH);
        let is_refuted = !self.kind.has_standing_story() && self.kind.is_denied();
        !has_ended && !is_old_rumour && !is_refuted && noticed_at <= self.noticed_at + lifetime
    }
}
