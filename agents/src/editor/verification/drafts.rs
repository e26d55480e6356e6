//! Drafts, which are an object's stories as the evidence now has them, and matching them with published stories.

use greenroom_world::{ObjectState, Span, Time};

use super::facts::Facts;
use super::gaps::{Gap, NEWS_FOR};
use super::observation::state_after;
use crate::messages::{Claim, Story};

/// A story waits this long for what other reporters saw of the same moment.
pub(super) const WAIT_FOR_WITNESSES: Span = Span::millis(500);
/// A story with no player waits this long for a name, while its carrier is still in sight.
pub(super) const WAIT_FOR_NAME: Span = Span::seconds(3);
/// A carrier counts as still in sight for this long after its last sighting, since notes take time to arrive.
const IN_SIGHT_FOR: Span = Span::seconds(1);

/// A story as the evidence has it now. It has no id yet.
pub(super) struct Draft {
    pub(super) story: Story,
    /// When it may first be published.
    pub(super) ready_at: Time,
    /// Its event came after this time.
    gap_start: Time,
    /// The state that followed its event lasted at least until this time.
    outcome_lasted_until: Time,
}

/// A draft, with the published story of the same event if there is one.
pub(super) struct MatchedDraft {
    pub(super) draft: Draft,
    pub(super) published: Option<Story>,
}

/// A draft for each event that must have happened in a gap.
pub(super) fn drafts_of_gap(gap: &Gap, now: Time) -> Vec<Draft> {
    let after = gap.after;
    let is_carrier_in_sight =
        after.state == Some(ObjectState::CARRIED) && now - after.last_seen <= IN_SIGHT_FOR;
    let mut drafts = Vec::new();
    for story in gap.stories() {
        let may_get_name = story.claim.player.is_none() && is_carrier_in_sight;
        let wait = if may_get_name { WAIT_FOR_NAME } else { WAIT_FOR_WITNESSES };
        drafts.push(Draft {
            story,
            ready_at: after.first_seen + wait,
            gap_start: gap.before.last_seen,
            outcome_lasted_until: after.last_seen.max(after.first_seen),
        });
    }
    drafts
}

/// Pairs each draft with the story of the same event, which it removes from `published`.
///
/// The matching is greedy, in three passes from the surest test to the loosest, so that a story is not taken by
/// the draft of a neighbouring event.
pub(super) fn match_drafts(
    drafts: Vec<Draft>,
    published: &mut Vec<Story>,
    facts: Facts,
) -> Vec<MatchedDraft> {
    let mut pairs: Vec<MatchedDraft> =
        drafts.into_iter().map(|draft| MatchedDraft { draft, published: None }).collect();
    for test in [MatchTest::Exact, MatchTest::OtherTime, MatchTest::OtherKind] {
        for pair in pairs.iter_mut().filter(|pair| pair.published.is_none()) {
            if let Some(index) =
                published.iter().position(|story| pair.draft.matches(&story.claim, test, facts))
            {
                pair.published = Some(published.remove(index));
            }
        }
    }
    pairs
}

/// How a draft may differ from a published story and still be about the same event.
#[derive(Clone, Copy)]
enum MatchTest {
    /// The two have the same kind and time.
    Exact,
    /// Late evidence has shown that the event was noticed at another time.
    OtherTime,
    /// The event has turned out to be of another kind that leaves the same state.
    OtherKind,
}

impl Draft {
    fn matches(&self, published: &Claim, test: MatchTest, facts: Facts) -> bool {
        let drafted = &self.story.claim;
        match test {
            MatchTest::Exact => drafted.kind == published.kind && drafted.at == published.at,
            MatchTest::OtherTime => {
                let is_near = |at: Time| at > self.gap_start && at - self.outcome_lasted_until <= NEWS_FOR;
                drafted.kind == published.kind && published.at.is_some_and(is_near)
            }
            MatchTest::OtherKind => {
                let outcome = |claim: &Claim| state_after(claim, facts.stage.rulebook.event(claim.kind)?);
                let is_within = |at: Time| at > self.gap_start && at <= self.outcome_lasted_until;
                outcome(drafted) == outcome(published) && published.at.is_some_and(is_within)
            }
        }
    }
}
