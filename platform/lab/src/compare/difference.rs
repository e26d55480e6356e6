//! Deciding which agent of each pair has the stronger preference, with Holm's correction for multiple tests.

use greenroom_charts::stats::{Student, holm};
use serde::Serialize;

use super::pair_test::PairTest;
use super::selection::{LeftOut, Reason, Selection};
use super::series::{AgentSeries, TimeRange};

/// What was found about one pair of agents, for one indicator and period.
#[derive(Serialize)]
pub(super) struct Difference {
    pub(super) agents: [String; 2],
    #[serde(flatten)]
    pub(super) test: PairTest,
    pub(super) stronger: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) left_out: Vec<LeftOut>,
    /// If there is a conflict, no agent is `stronger`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) conflict: Option<Conflict>,
}

/// The result of a test depends on its shorter matches: without them, it points the other way.
#[derive(Serialize)]
pub(super) struct Conflict {
    /// The times that the full-length matches cover.
    pub(super) tested: TimeRange,
    pub(super) shorter: Vec<LeftOut>,
}

/// Compares every pair of agents. Holm's correction covers all of the tests.
pub(super) fn between_all(agents: &[AgentSeries], student: &mut Student) -> Vec<Difference> {
    let mut differences = Vec::new();
    for (index, one) in agents.iter().enumerate() {
        for other in &agents[index + 1..] {
            differences.push(Difference::between(one, other, student));
        }
    }
    let p_values: Vec<Option<f64>> = differences.iter().flat_map(|pair| pair.test.p_values()).collect();
    for (pair, corrected) in differences.iter_mut().zip(holm(&p_values).chunks(2)) {
        pair.decide([corrected[0], corrected[1]]);
    }
    differences
}

impl Difference {
    fn between(one: &AgentSeries, other: &AgentSeries, student: &mut Student) -> Self {
        let selection = Selection::new([one, other]);
        let test = PairTest::of(&selection, student);
        let conflict = Conflict::find(&selection, &test, student);
        Self {
            agents: [one.agent.to_owned(), other.agent.to_owned()],
            test,
            stronger: None,
            left_out: selection.left_out,
            conflict,
        }
    }

    /// Names the stronger agent, and replaces the p-values of level and slope with the `corrected` ones.
    fn decide(&mut self, corrected: [Option<f64>; 2]) {
        // Correcting for other pairs may leave a verdict unproven, but must not hand the verdict from the
        // higher line to a lower but steeper one.
        if self.conflict.is_none()
            && let Some(winner) = self.test.winner(corrected)
            && let Some(winner_alone) = self.test.winner_alone()
            && winner.agent_index == winner_alone.agent_index
        {
            self.stronger = Some(self.agents[winner.agent_index].clone());
        }
        [self.test.level.p, self.test.slope.p] = corrected;
    }
}

impl Conflict {
    /// A sensitivity check. A match that is long enough to be kept still shortens the tested times, so the
    /// test is repeated without any such match.
    fn find(selection: &Selection, test: &PairTest, student: &mut Student) -> Option<Self> {
        let winner = test.winner_alone()?;
        let mut full_length = selection.full_length_only();
        if full_length.left_out.is_empty() {
            return None;
        }
        let longer_test = PairTest::of(&full_length, student);
        if !longer_test.contradicts(winner) {
            return None;
        }
        full_length.left_out.retain(|list| list.reason == Reason::Short);
        Some(Self { tested: longer_test.tested?, shorter: full_length.left_out })
    }
}
