//! The keys at the top of a market file, which say how teams and plans are searched for and scored.

use greenroom_agents::mediator::{MediatorConfig, ScorerChoice};
use greenroom_config::tree::{Node, Reader};
use greenroom_world::Problem;
use serde::Deserialize;

/// Far more than a mediator has in a run, since nothing waits for a market's answer.
const DEFAULT_SEARCH_STEPS: usize = 400_000_000;
/// A little under a second's work.
const DEFAULT_PLAN_STEPS: u64 = 250_000_000;
const DEFAULT_ALTERNATES: usize = 7;
const DEFAULT_BEST: usize = 5;
const MAX_BEST: usize = 100;
const MAX_COST_PER_SECOND: f64 = 1e9;

#[derive(Deserialize)]
#[serde(default)]
pub(super) struct Settings {
    pub(super) scorer: ScorerChoice,
    pub(super) prior: f64,
    pub(super) smoothing: f64,
    /// The name of an `experience.jsonl` file.
    pub(super) experience: Option<String>,
    /// How many providers may stand by in a slot.
    pub(super) alternates: usize,
    /// How many teams to give.
    pub(super) best: usize,
    pub(super) search_steps: usize,
    pub(super) plan_steps: u64,
    pub(super) seed: u64,
    /// If given, a plan weighs value against time at this rate, in place of seeking the least makespan.
    pub(super) cost_per_second: Option<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        let MediatorConfig { scorer, prior, smoothing, .. } = MediatorConfig::default();
        Self {
            scorer,
            prior,
            smoothing,
            experience: None,
            alternates: DEFAULT_ALTERNATES,
            best: DEFAULT_BEST,
            search_steps: DEFAULT_SEARCH_STEPS,
            plan_steps: DEFAULT_PLAN_STEPS,
            seed: 1,
            cost_per_second: None,
        }
    }
}

impl Settings {
    pub(super) const KEYS: [&str; 10] = [
        "scorer",
        "prior",
        "smoothing",
        "experience",
        "alternates",
        "best",
        "search_steps",
        "plan_steps",
        "seed",
        "cost_per_second",
    ];

    /// Reads and checks the settings of a whole market file.
    pub(super) fn read(tree: &Node) -> Result<Self, Problem> {
        let settings: Self = Reader::new(&tree.filtered(|key| Self::KEYS.contains(&key))).read()?;
        // The keys that a mediator has too keep the mediator's ranges.
        let mut mediator = MediatorConfig::default();
        mediator.prior = settings.prior;
        mediator.smoothing = settings.smoothing;
        mediator.alternates = settings.alternates;
        mediator.check()?;
        Problem::check_range("best", settings.best, 1..=MAX_BEST)?;
        if let Some(cost) = settings.cost_per_second {
            Problem::check_range("cost_per_second", cost, 0.0..=MAX_COST_PER_SECOND)?;
        }
        Ok(settings)
    }
}
