//! A cluster of reports that are about one event: which further reports fit it, and what its story says.

use greenroom_world::games::Rulebook;
use greenroom_world::{AgentId, Name, Span, Time};

use crate::messages::{Basis, Claim, Story, StoryStatus};

/// A report may come this long after the first of a cluster and still be about the same event.
pub(super) const OPEN_FOR: Span = Span::seconds(30);
/// Two reports of a gathering that are further apart than this are about two gatherings.
const SAME_GATHERING_METRES: f32 = 10.0;

/// The reports of one event.
#[derive(Debug)]
pub(super) struct Cluster {
    /// How many clusters were made before this one, which orders the stories of one moment.
    pub(super) number: u64,
    /// When the event was first noticed by anybody.
    pub(super) at: Time,
    pub(super) reports: Vec<SourcedClaim>,
    /// The other editors' stories that are among the reports.
    pub(super) relayed: Vec<RelayedStory>,
    /// Whether the reports have changed since the story was last written.
    pub(super) has_changed: bool,
    /// The story as it was last written.
    pub(super) last_story: Option<Story>,
    pub(super) is_published: bool,
    /// Whether its event leaves a state that lasts. It then stays open until the subject's next event.
    pub(super) is_lasting: bool,
    /// The kinds that can follow the subject's previous story, by the game's legal order of events.
    expected_kinds: Vec<Name>,
}

/// A claim, with the reporter or editor that made it.
#[derive(Debug)]
pub(super) struct SourcedClaim {
    pub(super) source: AgentId,
    pub(super) claim: Claim,
}

/// Identifies a story of another editor, through all its versions.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct RelayedStory {
    pub(super) editor: AgentId,
    pub(super) id: u64,
}

impl Cluster {
    /// An empty cluster for an event that was noticed `at` some time, after the subject's `previous` event.
    pub(super) fn new(number: u64, at: Time, previous: Option<&Cluster>, rulebook: &Rulebook) -> Self {
        let previous_story = previous.and_then(|previous| previous.story());
        let state = previous_story.and_then(|story| state_after_kind(story.claim.kind, rulebook));
        let can_follow = rulebook
            .events
            .iter()
            .filter(|event| event.change.is_some_and(|(before, _)| Some(before) == state));
        Self {
            number,
            at,
            reports: Vec::new(),
            relayed: Vec::new(),
            has_changed: true,
            last_story: None,
            is_published: false,
            is_lasting: false,
            expected_kinds: can_follow.map(|event| event.name).collect(),
        }
    }

    pub(super) fn add(&mut self, claim: &Claim, source: AgentId, at: Time) {
        self.at = self.at.min(at);
        self.has_changed = true;
        self.reports.push(SourcedClaim { source, claim: claim.clone() });
    }

    /// Replaces what a source has claimed, or removes it if the source has withdrawn it.
    pub(super) fn replace(&mut self, source: AgentId, claim: Option<Claim>) {
        self.reports.retain(|report| report.source != source);
        if let Some(claim) = claim {
            self.reports.push(SourcedClaim { source, claim });
        }
        self.at = self.claims().filter_map(|claim| claim.at).min().unwrap_or(self.at);
        self.has_changed = true;
    }

    pub(super) fn claims(&self) -> impl DoubleEndedIterator<Item = &Claim> {
        self.reports.iter().map(|report| &report.claim)
    }

    pub(super) fn has_report_from(&self, source: AgentId) -> bool {
        self.reports.iter().any(|report| report.source == source)
    }

    /// Whether the claim and one of the reports name different players.
    pub(super) fn names_other_player_than(&self, claim: &Claim) -> bool {
        let Some(player) = claim.player else { return false };
        self.claims().filter_map(|other| other.player).any(|other| other != player)
    }

    /// How long before or after `time` the event was noticed.
    pub(super) fn time_apart(&self, time: Time) -> Span {
        // Subtraction of times stops at zero, so this is the absolute difference.
        (time - self.at).max(self.at - time)
    }

    /// Whether the later of this cluster and a claim is a witness's. What somebody saw happen cannot have been
    /// noticed before, so they are then about two events.
    pub(super) fn is_witnessed_apart(&self, claim: &Claim, at: Time) -> bool {
        if at > self.at {
            return claim.basis == Basis::Witnessed;
        }
        at < self.at && self.claims().any(|own| own.basis == Basis::Witnessed)
    }

    /// Whether a claim can be about this cluster's event. No source reports one event twice.
    pub(super) fn accepts(&self, claim: &Claim, at: Time, source: AgentId, rulebook: &Rulebook) -> bool {
        !self.reports.is_empty()
            && !self.has_report_from(source)
            && !self.is_witnessed_apart(claim, at)
            && (self.time_apart(at) <= OPEN_FOR || (self.is_lasting && at > self.at))
            && self.claims().all(|earlier| may_be_same_event(claim, earlier, rulebook))
    }

    /// The story that the reports support, with no id yet. There is none if every report was withdrawn.
    pub(super) fn story(&self) -> Option<Story> {
        let best = self.best_claim_of_kind()?;
        let naming = self.best_claim_of_player();
        let player = naming.and_then(|claim| claim.player);
        let basis = naming.map_or(best.basis, |naming| naming.basis.min(best.basis));

        let disagrees =
            |claim: &Claim| claim.kind != best.kind || (claim.player.is_some() && claim.player != player);
        let status = if self.claims().any(disagrees) {
            StoryStatus::Conflicting
        } else if self.reports.len() > 1 {
            StoryStatus::Confirmed
        } else {
            StoryStatus::Unconfirmed
        };
        let claim = Claim { at: Some(self.at), player, basis, ..best.clone() };
        let reporters = self.reports.iter().map(|report| report.source).collect();
        Some(Story { status, reporters, ..Story::new(0, claim) })
    }

    /// The best basis wins, then a kind that can follow the previous story, then the most votes, then the first.
    fn best_claim_of_kind(&self) -> Option<&Claim> {
        self.claims().rev().max_by_key(|claim| {
            let is_expected = self.expected_kinds.contains(&claim.kind);
            let votes = self.claims().filter(|other| other.kind == claim.kind).count();
            (claim.basis, is_expected, votes)
        })
    }

    /// Among the claims that name a player, the best basis wins, then the most votes, then the first.
    fn best_claim_of_player(&self) -> Option<&Claim> {
        self.claims().rev().filter(|claim| claim.player.is_some()).max_by_key(|claim| {
            let votes = self.claims().filter(|other| other.player == claim.player).count();
            (claim.basis, votes)
        })
    }
}

/// Whether two claims about one subject could describe the same event, by what they say.
fn may_be_same_event(claim: &Claim, earlier: &Claim, rulebook: &Rulebook) -> bool {
    if claim.kind == Claim::QUOTE && (claim.player != earlier.player || claim.data != earlier.data) {
        return false;
    }
    if claim.kind == Claim::GATHERING
        && let Some(place) = claim.place
        && let Some(earlier_place) = earlier.place
        && place.distance(earlier_place) > SAME_GATHERING_METRES
    {
        return false;
    }
    if claim.kind == earlier.kind {
        return true;
    }
    // A guess can mistake one kind for another that leaves the same state, as a take and a pickup do.
    let is_guess = claim.basis == Basis::Guessed || earlier.basis == Basis::Guessed;
    let state = state_after_kind(claim.kind, rulebook);
    is_guess && state.is_some() && state == state_after_kind(earlier.kind, rulebook)
}

/// The state in which the rulebook says that an event of this kind leaves its subject.
fn state_after_kind(kind: Name, rulebook: &Rulebook) -> Option<Name> {
    let (_, after) = rulebook.event(kind)?.change?;
    Some(after)
}
