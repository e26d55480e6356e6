//! One question about an incident, such as what kind it is or how it ended: what each source answers, and the story
//! that a policy makes of that.

use greenroom_world::{AgentId, Name, Time};

use super::Verification;
use super::reputation::Reputations;
use super::trust::{Trust, Witness, Word};
use crate::messages::{Claim, Story, StoryStatus};

/// A `weighed` story stands while it is likelier than not.
pub(super) const PUBLISHED_FROM: f64 = 0.5;
/// A smaller change of confidence is not worth a new version of a story.
const NOTABLE_CHANGE: f64 = 0.1;
/// Under `confirmation`, this many sources must agree.
const CONFIRMING_SOURCES: usize = 2;

#[derive(Default)]
pub(super) struct Question {
    /// At most one for each source, in the order in which they came.
    pub(super) answers: Vec<Answer>,
    /// The sources, in the order in which each last spoke.
    by_recency: Vec<AgentId>,
    is_dropped: bool,
    /// The story as it was last published, which may be withdrawn.
    story: Option<Story>,
}

pub(super) struct Answer {
    pub(super) source: AgentId,
    /// False if the source is known to have been too far off to see the site.
    pub(super) is_near: bool,
    /// `None` if the source saw nothing wrong.
    pub(super) word: Word,
    /// The source's report, which is what a story says. A word that is only implied has none.
    pub(super) claim: Option<Claim>,
}

/// All that a policy judges answers by.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub(super) policy: Verification,
    pub(super) reputations: &'a Reputations,
    pub(super) trust: &'a Trust,
    /// The question's number for `trust`.
    pub(super) matter: u64,
}

impl Question {
    pub(super) fn has_answer_from(&self, source: AgentId) -> bool {
        self.answers.iter().any(|answer| answer.source == source)
    }

    /// Takes an answer, in place of the source's last.
    pub(super) fn add(&mut self, answer: Answer) {
        self.by_recency.retain(|&source| source != answer.source);
        self.by_recency.push(answer.source);
        match self.answers.iter_mut().find(|earlier| earlier.source == answer.source) {
            Some(earlier) => *earlier = answer,
            None => self.answers.push(answer),
        }
    }

    fn latest_first(&self) -> impl Iterator<Item = &Answer> {
        self.by_recency
            .iter()
            .rev()
            .filter_map(|&source| self.answers.iter().find(|answer| answer.source == source))
    }

    /// Whether somebody has looked, and seen nothing wrong.
    pub(super) fn is_denied(&self) -> bool {
        self.votes_for(None) > 0
    }

    /// Ends a story that rests on one source, without counting that against the source.
    pub(super) fn drop_lone_report(&mut self) {
        if self.answers.iter().filter(|answer| answer.word.is_some()).count() == 1 {
            self.is_dropped = true;
        }
    }

    pub(super) fn words(&self) -> impl Iterator<Item = (Witness, Word)> {
        self.answers
            .iter()
            .map(|answer| (Witness { source: answer.source, is_near: answer.is_near }, answer.word))
    }

    pub(super) fn standing_claim(&self) -> Option<&Claim> {
        self.story.as_ref().filter(|story| !story.withdrawn).map(|story| &story.claim)
    }

    pub(super) fn has_standing_story(&self) -> bool {
        self.standing_claim().is_some()
    }

    /// When the latest report was noticed.
    pub(super) fn last_noticed(&self) -> Option<Time> {
        self.answers.iter().filter_map(|answer| answer.claim.as_ref()?.at).max()
    }

    fn votes_for(&self, word: Word) -> usize {
        self.answers.iter().filter(|answer| answer.word == word).count()
    }

    /// The likeliest of the things that were reported, with its probability.
    pub(super) fn likeliest(&self, judge: Judge) -> Option<(Name, f64)> {
        let reported = self.answers.iter().filter_map(|answer| answer.word);
        let beliefs = reported.map(|word| (word, judge.trust.belief(judge.matter, Some(word))));
        beliefs.max_by(|(_, one), (_, other)| one.total_cmp(other))
    }

    /// Whether `confirmation` is waiting for one more source.
    pub(super) fn lacks_second_source(&self) -> bool {
        !self.answers.is_empty()
            && self.answers.iter().all(|answer| self.votes_for(answer.word) < CONFIRMING_SOURCES)
    }

    /// What the policy lets the editor say, if anything, and for `weighed` its confidence.
    fn verdict(&self, judge: Judge) -> Option<(Name, Option<f64>)> {
        let word = match judge.policy {
            Verification::AtOnce => self.latest_first().next()?.word,
            Verification::Logic => {
                self.latest_first()
                    .find(|answer| answer.is_near && judge.reputations.trusts(answer.source))?
                    .word
            }
            Verification::Confirmation => {
                let leading = self.answers.iter().max_by_key(|answer| self.votes_for(answer.word))?;
                if self.votes_for(leading.word) < CONFIRMING_SOURCES {
                    return None;
                }
                leading.word
            }
            Verification::Weighed => {
                let (word, confidence) = self.likeliest(judge)?;
                return (confidence >= PUBLISHED_FROM).then_some((word, Some(confidence)));
            }
        };
        Some((word?, None))
    }

    /// The story's new version, if the answers call for one. `may_start` is whether there may be a first.
    pub(super) fn revise(
        &mut self,
        judge: Judge,
        may_start: bool,
        next_id: &mut dyn FnMut() -> u64,
    ) -> Option<Story> {
        let revised = match (self.draft(judge), &self.story) {
            (Some(draft), None) if may_start => Story { id: next_id(), ..draft },
            (Some(draft), Some(last)) if is_notably_different(&draft, last) => Story { id: last.id, ..draft },
            (None, Some(last)) if !last.withdrawn => {
                let still_believed = self.likeliest(judge).map_or(0.0, |(_, belief)| rounded(belief));
                Story {
                    withdrawn: true,
                    confidence: last.confidence.and(Some(still_believed)),
                    ..last.clone()
                }
            }
            _ => return None,
        };
        self.story = Some(revised.clone());
        Some(revised)
    }

    /// The story that the verdict gives, with no id yet.
    fn draft(&self, judge: Judge) -> Option<Story> {
        if self.is_dropped {
            return None;
        }
        let (word, confidence) = self.verdict(judge)?;
        let supporting = || self.answers.iter().filter(move |answer| answer.word == Some(word));
        let reports = || supporting().filter_map(|answer| answer.claim.as_ref());
        // A source that was too far off cannot say when the incident was first there.
        let dated = supporting().filter_map(|answer| Some((answer.is_near, answer.claim.as_ref()?)));
        let (_, first) = dated.min_by_key(|(is_near, claim)| (!is_near, claim.at))?;
        let player = reports().find_map(|claim| claim.player);
        let status = if supporting().count() < self.answers.len() {
            StoryStatus::Conflicting
        } else if supporting().count() > 1 {
            StoryStatus::Confirmed
        } else {
            StoryStatus::Unconfirmed
        };
        Some(Story {
            status,
            reporters: supporting().map(|answer| answer.source).collect(),
            confidence: confidence.map(rounded),
            ..Story::new(0, Claim { player, ..first.clone() })
        })
    }
}

fn is_notably_different(draft: &Story, last: &Story) -> bool {
    let change = draft.confidence.unwrap_or(0.0) - last.confidence.unwrap_or(0.0);
    last.withdrawn
        || draft.claim != last.claim
        || draft.status != last.status
        || draft.reporters != last.reporters
        || change.abs() >= NOTABLE_CHANGE
}

/// A probability to three decimals, which is all that a story needs.
pub(super) fn rounded(probability: f64) -> f64 {
    (probability * 1000.0).round() / 1000.0
}
