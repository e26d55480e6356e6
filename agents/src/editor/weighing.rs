//! Weighing unreliable reports, by the method of Dawid and Skene, "Maximum Likelihood Estimation of Observer
//! Error-Rates Using the EM Algorithm". An editor uses it during a run, and `greenroom weigh` on a file.
//!
//! Each source has a confusion matrix: the probability that it makes each claim, given each truth. Expectation
//! maximisation alternates between two steps.
//!
//! ```text
//! belief(truth | subject)  ∝ prior(truth) * product over its votes of P(claim | source, truth)
//! P(claim | source, truth) = (n(source, truth, claim) + k * usual(claim | source, truth)) / (n(source, truth) + k)
//! ```
//!
//! The counts `n` add up beliefs. Most sources say too little to fill a matrix, so each row is drawn by `k` counts
//! towards `usual`: the source's overall accuracy on the diagonal, and its errors shared equally off it.

use rustc_hash::FxHashMap;

/// The `k` above.
const ROW_SHRINKAGE: f64 = 5.0;
/// The prior on a source's accuracy, as this many votes of which this share were right.
const PRIOR_VOTES: f64 = 3.0;
const PRIOR_ACCURACY: f64 = 0.75;
/// What is added to the count of each truth, for its prior.
const PRIOR_SUBJECTS: f64 = 1.0;
/// On public crowdsourcing data, more rounds than this change the accuracy by next to nothing.
const ROUNDS: usize = 15;

/// What one source claims of a subject. Sources and claims are indices.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Vote {
    /// Who claims it.
    pub source: usize,
    /// What it claims.
    pub claim: usize,
}

/// The votes on one subject, and what is believed of it.
#[derive(Debug, Clone, Default)]
pub struct Ballot {
    /// The votes.
    pub votes: Vec<Vote>,
    /// Each claim that may be the truth, with its probability.
    pub beliefs: Vec<(usize, f64)>,
    /// Subjects of one stratum share a prior on their truths.
    pub stratum: usize,
}

impl Ballot {
    /// A subject whose truth is one of `candidates`, believed in proportion to its votes.
    pub fn by_majority(votes: Vec<Vote>, candidates: impl IntoIterator<Item = usize>) -> Self {
        let share =
            |claim| votes.iter().filter(|vote| vote.claim == claim).count() as f64 / votes.len() as f64;
        let beliefs = candidates.into_iter().map(|claim| (claim, share(claim))).collect();
        Self { votes, beliefs, stratum: 0 }
    }

    /// The likeliest claim and its probability. Of equals it is the first.
    pub fn best(&self) -> Option<(usize, f64)> {
        self.beliefs.iter().copied().min_by(|(_, one), (_, other)| other.total_cmp(one))
    }
}

/// What has been estimated of the sources, and of how common each truth is.
#[derive(Debug, Default)]
pub struct Model {
    claim_count: usize,
    /// By source: how many votes it cast, and how many of those are believed right.
    totals: Vec<(f64, f64)>,
    /// By source and truth, and by source, truth and claim.
    rows: FxHashMap<(usize, usize), f64>,
    cells: FxHashMap<(usize, usize, usize), f64>,
    /// By stratum and truth.
    truths: FxHashMap<(usize, usize), f64>,
}

impl Model {
    /// Runs expectation maximisation from the ballots' present beliefs, and leaves the final ones in them.
    /// `claim_count` is how many different claims there are.
    pub fn fit(ballots: &mut [Ballot], claim_count: usize) -> Self {
        for _ in 0..ROUNDS {
            let model = Self::estimate(ballots.iter(), claim_count);
            for ballot in ballots.iter_mut() {
                model.infer(ballot);
            }
        }
        Self::estimate(ballots.iter(), claim_count)
    }

    /// The maximisation step: counts what each source said of each truth, by the ballots' beliefs.
    pub fn estimate<'a>(ballots: impl Iterator<Item = &'a Ballot>, claim_count: usize) -> Self {
        let mut model = Self { claim_count, ..Self::default() };
        for ballot in ballots {
            for &(truth, belief) in &ballot.beliefs {
                *model.truths.entry((ballot.stratum, truth)).or_default() += belief;
            }
            for &Vote { source, claim } in &ballot.votes {
                if source >= model.totals.len() {
                    model.totals.resize(source + 1, (0.0, 0.0));
                }
                let (cast, right) = &mut model.totals[source];
                *cast += 1.0;
                for &(truth, belief) in &ballot.beliefs {
                    if truth == claim {
                        *right += belief;
                    }
                    *model.rows.entry((source, truth)).or_default() += belief;
                    *model.cells.entry((source, truth, claim)).or_default() += belief;
                }
            }
        }
        model
    }

    /// The expectation step: sets a ballot's beliefs from its votes.
    pub fn infer(&self, ballot: &mut Ballot) {
        self.infer_correlated(ballot, 0.0);
    }

    /// The same for sources whose errors on one subject have this `correlation`, as where the subject is hard for all.
    /// Then `n` votes say only as much as `n / (1 + (n - 1) * correlation)` independent ones, which is Kish's design
    /// effect. The beliefs move towards each other, and keep their order.
    pub fn infer_correlated(&self, ballot: &mut Ballot, correlation: f64) {
        let design_effect = 1.0 + ballot.votes.len().saturating_sub(1) as f64 * correlation;
        // Logarithms keep a product of many votes from underflowing.
        for (truth, belief) in &mut ballot.beliefs {
            let seen = self.truths.get(&(ballot.stratum, *truth)).copied().unwrap_or(0.0);
            *belief = libm::log(seen + PRIOR_SUBJECTS);
            for &vote in &ballot.votes {
                *belief += libm::log(self.likelihood(vote, *truth));
            }
        }
        let greatest = ballot.beliefs.iter().map(|&(_, belief)| belief).fold(f64::NEG_INFINITY, f64::max);
        let mut sum = 0.0;
        for (_, belief) in &mut ballot.beliefs {
            *belief = libm::exp((*belief - greatest) / design_effect);
            sum += *belief;
        }
        for (_, belief) in &mut ballot.beliefs {
            *belief /= sum;
        }
    }

    /// The probability that a claim of this source is right.
    pub fn accuracy(&self, source: usize) -> f64 {
        self.joint_accuracy(&[source])
    }

    /// The same for several sources taken as one.
    pub fn joint_accuracy(&self, sources: &[usize]) -> f64 {
        let totals = || sources.iter().filter_map(|&source| self.totals.get(source));
        let cast: f64 = totals().map(|(cast, _)| cast).sum();
        let right: f64 = totals().map(|(_, right)| right).sum();
        (right + PRIOR_VOTES * PRIOR_ACCURACY) / (cast + PRIOR_VOTES)
    }

    /// `P(claim | source, truth)`.
    fn likelihood(&self, Vote { source, claim }: Vote, truth: usize) -> f64 {
        let accuracy = self.accuracy(source);
        let wrong_claims = self.claim_count.max(2) - 1;
        let usual = if claim == truth { accuracy } else { (1.0 - accuracy) / wrong_claims as f64 };
        let cell = self.cells.get(&(source, truth, claim)).copied().unwrap_or(0.0);
        let row = self.rows.get(&(source, truth)).copied().unwrap_or(0.0);
        (cell + ROW_SHRINKAGE * usual) / (row + ROW_SHRINKAGE)
    }
}

#[cfg(test)]
mod tests {
    use greenroom_world::Rng;

    use super::*;

    /// 600 subjects with three possible truths, on each of which every source votes with its own accuracy.
    fn simulate(accuracies: &[f64]) -> (Vec<usize>, Vec<Ballot>) {
        let mut rng = Rng::stream(1, "weighing", "");
        let truths: Vec<usize> = (0..600).map(|_| rng.below(3)).collect();
        let mut ballots = Vec::new();
        for &truth in &truths {
            let mut votes = Vec::new();
            for (source, &accuracy) in accuracies.iter().enumerate() {
                let claim = if rng.chance(accuracy) { truth } else { (truth + 1 + rng.below(2)) % 3 };
                votes.push(Vote { source, claim });
            }
            ballots.push(Ballot::by_majority(votes, 0..3));
        }
        (truths, ballots)
    }

    fn share_right(truths: &[usize], ballots: &[Ballot]) -> f64 {
        let right = truths.iter().zip(ballots).filter(|(truth, ballot)| ballot.best().unwrap().0 == **truth);
        right.count() as f64 / truths.len() as f64
    }

    #[test]
    fn it_finds_each_sources_accuracy_and_beats_the_majority() {
        let accuracies = [0.9, 0.85, 0.6, 0.34, 0.34, 0.34];
        let (truths, mut ballots) = simulate(&accuracies);
        let by_majority = share_right(&truths, &ballots);
        let model = Model::fit(&mut ballots, 3);
        assert!(share_right(&truths, &ballots) > by_majority + 0.08);
        for (source, accuracy) in accuracies.into_iter().enumerate() {
            assert!((model.accuracy(source) - accuracy).abs() < 0.07, "{source}: {}", model.accuracy(source));
        }
    }

    #[test]
    fn its_confidence_is_the_share_that_it_gets_right() {
        let (truths, mut ballots) = simulate(&[0.7, 0.7, 0.6, 0.6]);
        Model::fit(&mut ballots, 3);
        let confidence: f64 = ballots.iter().map(|ballot| ballot.best().unwrap().1).sum::<f64>() / 600.0;
        assert!((confidence - share_right(&truths, &ballots)).abs() < 0.05, "{confidence}");
    }

    #[test]
    fn correlated_votes_give_the_same_claim_with_less_confidence() {
        let (_, mut ballots) = simulate(&[0.7; 9]);
        let model = Model::fit(&mut ballots, 3);
        for ballot in &mut ballots {
            model.infer(ballot);
            let (claim, confidence) = ballot.best().unwrap();
            model.infer_correlated(ballot, 0.3);
            assert!(ballot.best().is_some_and(|best| best.0 == claim && best.1 < confidence));
        }
    }

    #[test]
    fn thousands_of_votes_on_one_subject_do_not_underflow() {
        let votes = (0..5000).map(|source| Vote { source, claim: usize::from(source % 3 == 0) }).collect();
        let mut ballots = [Ballot::by_majority(votes, 0..2)];
        Model::fit(&mut ballots, 2);
        assert_eq!(ballots[0].best(), Some((0, 1.0)));
    }
}
