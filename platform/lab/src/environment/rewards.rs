//! Rewards: a player earns the change in its side's lead, and a reporter the change in `net` coverage.

use std::cell::RefCell;
use std::rc::Rc;

use greenroom_agents::messages::Report;
use greenroom_agents::runtime::Envelope;
use greenroom_engine::records::coverage::Entry;
use greenroom_engine::records::lines::ReportLine;
use greenroom_engine::records::{Observer, Records, coverage};
use greenroom_world::{AgentId, Event, Name, Scene, Side, Stage};

use super::learner::ControlledAgent;

/// Works out each step's rewards in one episode.
pub(super) struct Rewards {
    /// Shared with the run's observer, which adds events and claims.
    reporting: Rc<RefCell<ReportingScore>>,
    is_free_for_all: bool,
    /// Each learner's score when rewards were last collected.
    last_scores: Vec<f64>,
}

/// The controlled reporters' claims, scored together as the run's are.
#[derive(Default)]
struct ReportingScore {
    key_kinds: Vec<Name>,
    reporters: Vec<AgentId>,
    events: Vec<Entry>,
    /// The claims that have not been found false.
    claims: Vec<Entry>,
    /// A false claim stays false and takes no event from another claim, so it is only counted.
    false_claim_count: usize,
    /// The total credit of `claims`, or `None` if a claim has come since that was worked out.
    cached_credit: Option<f64>,
}

struct ReportingObserver(Rc<RefCell<ReportingScore>>);

impl Rewards {
    pub(super) fn new(stage: &Stage, learners: &[ControlledAgent], scene: &Scene) -> Self {
        let reporting = ReportingScore {
            key_kinds: stage.rulebook.key_events().collect(),
            reporters: learners
                .iter()
                .filter(|learner| learner.side == Side::Green)
                .map(|learner| learner.agent)
                .collect(),
            ..ReportingScore::default()
        };
        let mut rewards = Self {
            reporting: Rc::new(RefCell::new(reporting)),
            is_free_for_all: stage.rulebook.free_for_all,
            last_scores: vec![0.0; learners.len()],
        };
        // The scores at the start are no reward.
        rewards.collect(learners, scene);
        rewards
    }

    /// The observer that the run needs for reporters to earn anything.
    pub(super) fn observer(&self) -> Box<dyn Observer> {
        Box::new(ReportingObserver(self.reporting.clone()))
    }

    /// What each learner has earned since the last call.
    pub(super) fn collect(&mut self, learners: &[ControlledAgent], scene: &Scene) -> Vec<f64> {
        let net_credit = self.reporting.borrow_mut().net_credit();
        let mut rewards = Vec::with_capacity(learners.len());
        for (learner, last_score) in learners.iter().zip(&mut self.last_scores) {
            let score = match learner.side {
                Side::Green => Some(net_credit),
                _ if self.is_free_for_all => scene.body(learner.agent).map(|body| body.points as f64),
                side => Some(scene.scores.lead_of(side) as f64),
            };
            // A player that has left a free-for-all comes back with no points, and is not punished for that.
            rewards.push(score.map_or(0.0, |score| score - *last_score));
            *last_score = score.unwrap_or(0.0);
        }
        rewards
    }
}

impl ReportingScore {
    /// The credit that the claims have earned, less one for each false claim.
    fn net_credit(&mut self) -> f64 {
        let credit = match self.cached_credit {
            Some(credit) => credit,
            None => self.score_claims(),
        };
        self.cached_credit = Some(credit);
        credit - self.false_claim_count as f64
    }

    /// Returns the total credit, and replaces the false claims with their count.
    fn score_claims(&mut self) -> f64 {
        let mut scored = coverage::score(&self.events, &self.claims, &self.key_kinds, coverage::WINDOW);
        self.false_claim_count += scored.false_claims.len();
        scored.false_claims.sort_unstable();
        for &index in scored.false_claims.iter().rev() {
            self.claims.remove(index);
        }
        scored.credits.iter().sum()
    }
}

impl Observer for ReportingObserver {
    fn event(&mut self, event: &Event, _: &mut Records) {
        let mut reporting = self.0.borrow_mut();
        if reporting.key_kinds.contains(&event.kind) {
            reporting.events.push(Entry::from(event));
        }
    }

    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        let mut reporting = self.0.borrow_mut();
        if let Some(Report(claim)) = envelope.open()
            && reporting.reporters.contains(&envelope.from.id)
        {
            reporting.claims.push(Entry::from(&ReportLine::new(claim, envelope)));
            reporting.cached_credit = None;
        }
    }
}
