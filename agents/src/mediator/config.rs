//! The keys of a mediator's group in a society's file, with their defaults and checks.

use std::sync::Arc;

use greenroom_ontology::scoring::{Learning, Scorer};
use greenroom_world::{Problem, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lessons::Lessons;
use super::scorer_choice::ScorerChoice;
use crate::runtime::{Maker, Offer, Prepared, Setup};

/// Forms teams on request from the roles that agents advertise, and learns which do well.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MediatorConfig {
    /// How it ranks teams: one of `greenroom list scorers`, a .rhai file, { command = [...] } or
    /// { language-model = {...} }.
    pub scorer: ScorerChoice,
    /// How it learns of the events that settle a team's outcome.
    pub evidence: Evidence,
    /// What it makes of a team of which it has heard nothing by the deadline.
    pub silence: Silence,
    /// How many providers may stand by in each slot of a team.
    pub alternates: usize,
    /// How many of each role's nearest providers it considers, where a request has a place.
    pub candidates: usize,
    /// What its planner counts a second of a member's time as worth, where a team's success is worth its `value`.
    pub time_cost: f64,
    /// How far it tries teams that may be better than they seem. By default 0.7 with naive-bayes, and else 0.
    pub exploration: Option<f64>,
    /// The probability of accepting a team of which nothing is known.
    pub prior: f64,
    /// What Naive Bayes adds to every count.
    pub smoothing: f64,
    /// The share of a role's record that is dropped with each new entry.
    pub forgetting: f64,
    /// An earlier run's `experience.jsonl`, to start from.
    pub experience: Option<String>,
    /// How many steps the search for one request's teams may take.
    pub search_steps: usize,
    #[serde(skip)]
    pub(super) make_scorer: Prepared<Maker<dyn Scorer>>,
    #[serde(skip)]
    pub(super) lessons: Arc<Lessons>,
}

impl Default for MediatorConfig {
    fn default() -> Self {
        let Learning { prior, smoothing, forgetting } = Learning::default();
        Self {
            scorer: ScorerChoice::Name("naive-bayes".into()),
            evidence: Evidence::Members,
            silence: Silence::Inferred,
            alternates: 2,
            candidates: 100,
            time_cost: 0.0002,
            exploration: None,
            prior,
            smoothing,
            forgetting,
            experience: None,
            search_steps: 2_000_000,
            make_scorer: Prepared::default(),
            lessons: Arc::default(),
        }
    }
}

/// Where a mediator's knowledge of events comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Evidence {
    /// What the team's members tell it.
    Members,
    /// The stories that its editor publishes.
    Press,
    /// What really happened.
    Truth,
}

/// What it means that no word has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Silence {
    /// It goes by the scoreboard and by who was watching. A team that had to prevent something succeeded only if
    /// those show that it did.
    Inferred,
    /// Nothing happened: a team that had to bring something about failed, and one that had to prevent it succeeded.
    Uneventful,
    /// The team failed.
    Failure,
    /// The team succeeded.
    Success,
    /// There is no telling, so nothing is learned.
    Unknown,
}

impl MediatorConfig {
    /// How long past a team's deadline it waits for the press.
    pub const PRESS_GRACE: Span = Span::seconds(4);

    /// How long a reporter has to go and see how set work ended, once its members are stood down.
    pub const PRESS_GRACE_AFTER_WORK: Span = Span::seconds(60);

    /// How it gathers and reads its experience.
    pub fn learning(&self) -> Learning {
        Learning { prior: self.prior, smoothing: self.smoothing, forgetting: self.forgetting }
    }

    /// Checks that each number is in its range.
    pub fn check(&self) -> Result<(), Problem> {
        Problem::check_range("alternates", self.alternates, 0..=100)?;
        Problem::check_range("candidates", self.candidates, 1..=1_000_000)?;
        Problem::check_range("time_cost", self.time_cost, 0.0..=1e6)?;
        Problem::check_range("exploration", self.exploration.unwrap_or(0.0), 0.0..=100.0)?;
        Problem::check_range("prior", self.prior, 0.0..=1.0)?;
        Problem::check_range("smoothing", self.smoothing, 0.000_001..=1e6)?;
        Problem::check_range("forgetting", self.forgetting, 0.0..=1.0)
    }

    /// Looks up the scorer, reads any earlier experience, and subscribes to the chosen source of evidence.
    pub(super) fn prepare(&mut self, setup: &mut Setup) -> Result<(), Problem> {
        self.check()?;
        self.make_scorer.set(self.scorer.resolve(setup.parts, setup.loader)?);
        if let Some(file) = &self.experience {
            self.lessons = Arc::new(Lessons::read(&setup.loader.read("experience", file)?)?);
            let experience = self.lessons.of(None);
            let is_relevant = experience.roles().any(|role| setup.setting.ontology.role_id(role).is_some());
            if !is_relevant {
                tracing::warn!("{file:?} has no record of any role of this society");
            }
        }
        let subscription = match self.evidence {
            Evidence::Members => None,
            Evidence::Press => Some(Offer::READER),
            Evidence::Truth => Some(Offer::TRUTH),
        };
        setup.offers.extend(subscription);
        setup.offers.push(Offer::SITUATIONS);
        Ok(())
    }
}
