//! The keys at the top of a market file, which say how teams are searched for and scored.

use greenroom_agents::mediator::MediatorConfig;
use greenroom_config::tree::{Node, Reader};
use greenroom_world::Problem;
use serde::Deserialize;

/// Far more than a mediator has in a run, since nothing waits for a market's answer.
const DEFAULT_SEARCH_STEPS: usize = 400_000_000;
const DEFAULT_ALTERNATES: usize = 7;
const DEFAULT_BEST: usize = 5;
const MAX_BEST: usize = 100;

#[derive(Deserialize)]
#[serde(default)]
pub(super) struct Settings {
    pub(super) scorer: String,
    pub(super) prior: f64,
    pub(super) smoothing: f64,
    /// The name of an `experience.jsonl` file.
    pub(super) experience: Option<String>,
    /// How many providers may stand by in a slot.
    pub(super) alternates: usize,
    /// How many teams to give.
    pub(super) best: usize,
    pub(super) search_steps: usize,
    pub(super) seed: u64,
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
            seed: 1,
        }
    }
}

impl Settings {
    pub(super) const KEYS: [&str; 8] =
        ["scorer", "prior", "smoothing", "experience", "alternates", "best", "search_steps", "seed"];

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
        Ok(settings)
    }
}
