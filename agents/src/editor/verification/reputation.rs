//! Each reporter's reputation: how often its claims were refuted, and how often it mistakes one player for another.

use std::collections::BTreeMap;

use greenroom_world::{AgentId, Span};

/// A mistaken name lasts only a moment. Each span of this length in which a reporter names a carrier is therefore
/// one independent piece of evidence for the name, called a glimpse.
pub(super) const GLIMPSE: Span = Span::seconds(2);

/// Fewer refutations than this may be bad luck, and cost a reporter no trust.
const MIN_REFUTATIONS_TO_DISTRUST: u32 = 3;
/// Beyond that, a reporter stays trusted while it has this many confirmed claims for each refuted one.
const CONFIRMATIONS_PER_REFUTATION: u32 = 2;

/// For a story's confidence, a new reporter counts as one with this many claims confirmed and refuted.
const PRIOR_CONFIRMED: f64 = 4.5;
const PRIOR_REFUTED: f64 = 0.5;

/// The prior on a reporter's naming: 0.1 wrong glimpses in 5, so a new reporter is taken to be wrong once in 50.
const PRIOR_WRONG_GLIMPSES: f32 = 0.1;
const PRIOR_GLIMPSES: f32 = 5.0;
/// The error rate is capped, so that even the worst reporter's glimpse counts for a name and never against it.
const MAX_NAMING_ERROR_RATE: f32 = 0.6;

#[derive(Debug, Default)]
pub(super) struct Reputations {
    by_reporter: BTreeMap<AgentId, Reputation>,
}

#[derive(Debug, Default, Clone, Copy)]
struct Reputation {
    /// How many of its claims the scoreboard or another reporter has confirmed.
    confirmed: u32,
    refuted: u32,
    /// For how long it has named carriers, in units of [`GLIMPSE`].
    glimpses: f32,
    /// How often it has changed the name of a carrier that it never lost sight of.
    name_changes: f32,
}

impl Reputations {
    /// Records that a piece of a reporter's evidence was checked, and was either confirmed or refuted.
    pub(super) fn record_check(&mut self, reporter: AgentId, is_confirmed: bool) {
        let reputation = self.by_reporter.entry(reporter).or_default();
        if is_confirmed {
            reputation.confirmed += 1;
        } else {
            reputation.refuted += 1;
        }
    }

    /// Records that a reporter has named a carrier for this long.
    pub(super) fn record_naming(&mut self, reporter: AgentId, duration: Span) {
        let glimpses = (duration.as_seconds() / GLIMPSE.as_seconds()) as f32;
        self.by_reporter.entry(reporter).or_default().glimpses += glimpses;
    }

    /// Records that a reporter changed the name of a carrier that it never lost sight of, so one name was wrong.
    pub(super) fn record_name_change(&mut self, reporter: AgentId) {
        self.by_reporter.entry(reporter).or_default().name_changes += 1.0;
    }

    /// A reporter is trusted unless several of its claims, and a large share of those checked, were refuted.
    pub(super) fn trusts(&self, reporter: AgentId) -> bool {
        let Reputation { confirmed, refuted, .. } = self.of(reporter);
        refuted < MIN_REFUTATIONS_TO_DISTRUST || CONFIRMATIONS_PER_REFUTATION * refuted <= confirmed
    }

    /// The probability that a reporter's next claim is confirmed, by Laplace's rule of succession.
    pub(super) fn credibility(&self, reporter: AgentId) -> f32 {
        let Reputation { confirmed, refuted, .. } = self.of(reporter);
        (confirmed as f32 + 1.0) / (confirmed as f32 + refuted as f32 + 2.0)
    }

    /// The probability that these reporters are not all wrong, if each errs by itself at the rate of its record.
    /// A story that rests on no reporter follows from the rules and the scoreboard.
    pub(super) fn confidence(&self, reporters: &[AgentId]) -> f64 {
        let error_rate = |&reporter: &AgentId| {
            let Reputation { confirmed, refuted, .. } = self.of(reporter);
            (f64::from(refuted) + PRIOR_REFUTED)
                / (f64::from(confirmed + refuted) + PRIOR_CONFIRMED + PRIOR_REFUTED)
        };
        if reporters.is_empty() { 1.0 } else { 1.0 - reporters.iter().map(error_rate).product::<f64>() }
    }

    /// How much one glimpse by this reporter says for a name: minus the natural log of its error rate.
    pub(super) fn glimpse_weight(&self, reporter: AgentId) -> f32 {
        let Reputation { glimpses, name_changes, .. } = self.of(reporter);
        // A wrong glimpse makes two changes of name, one to the wrong name and one back.
        let wrong_glimpses = name_changes / 2.0;
        let error_rate = (wrong_glimpses + PRIOR_WRONG_GLIMPSES) / (glimpses + PRIOR_GLIMPSES);
        -libm::logf(error_rate.min(MAX_NAMING_ERROR_RATE))
    }

    fn of(&self, reporter: AgentId) -> Reputation {
        self.by_reporter.get(&reporter).copied().unwrap_or_default()
    }
}
