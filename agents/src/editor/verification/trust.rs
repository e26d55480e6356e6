//! The [`weighing`](crate::editor::weighing) of reports as they come in, with names for its sources and claims.
//!
//! Nobody reports that nothing is wrong until somebody has said that something is. How often the truth is "nothing"
//! therefore depends on who raised the matter, and each first source is a stratum with a prior of its own.
//!
//! A source may be right about what is in front of it and wrong about the rest, so it has two records: see [`Witness`].

use std::collections::BTreeMap;

use greenroom_world::{AgentId, Name, Span, Time};

use crate::editor::weighing::{Ballot, Model, Vote};

/// Only this many of the latest matters count, which bounds the work and lets a source live its past down.
const REMEMBERED: usize = 600;
/// One round of expectation maximisation is run this often, if there are new votes. Each starts from the last.
const REFIT_EVERY: Span = Span::seconds(5);

/// What a source says is so, or `None` for "nothing is".
pub(super) type Word = Option<Name>;

/// A source, and whether it may have been near enough to see what it speaks of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Witness {
    pub(super) source: AgentId,
    pub(super) is_near: bool,
}

pub(super) struct Trust {
    /// Every claim that can be made. Its index here is its index for the model.
    claims: Vec<Word>,
    sources: BTreeMap<Witness, usize>,
    /// By the number of the matter.
    ballots: BTreeMap<u64, Ballot>,
    model: Model,
    refit_at: Time,
    has_new_votes: bool,
}

impl Trust {
    pub(super) fn new(claims: Vec<Word>) -> Self {
        Self {
            model: Model::estimate([].iter(), claims.len()),
            claims,
            sources: BTreeMap::new(),
            ballots: BTreeMap::new(),
            refit_at: Time::START,
            has_new_votes: false,
        }
    }

    /// Takes all the votes on a matter, in the order in which they came, in place of any earlier ones.
    pub(super) fn set_votes(&mut self, matter: u64, words: impl Iterator<Item = (Witness, Word)>) {
        let mut votes = Vec::new();
        for (source, word) in words {
            let next_index = self.sources.len();
            let source = *self.sources.entry(source).or_insert(next_index);
            if let Some(claim) = self.claims.iter().position(|&claim| claim == word) {
                votes.push(Vote { source, claim });
            }
        }
        let Some(first) = votes.first() else { return };
        let beliefs = (0..self.claims.len()).map(|claim| (claim, 0.0)).collect();
        let mut ballot = Ballot { stratum: first.source, votes, beliefs };
        self.model.infer(&mut ballot);
        self.ballots.insert(matter, ballot);
        if self.ballots.len() > REMEMBERED {
            self.ballots.pop_first();
        }
        self.has_new_votes = true;
    }

    /// Estimates the sources again if that is due. Returns whether it did, and so beliefs may have changed.
    pub(super) fn refit(&mut self, now: Time) -> bool {
        if !self.has_new_votes || now < self.refit_at {
            return false;
        }
        self.has_new_votes = false;
        self.refit_at = now + REFIT_EVERY;
        self.model = Model::estimate(self.ballots.values(), self.claims.len());
        for ballot in self.ballots.values_mut() {
            self.model.infer(ballot);
        }
        true
    }

    /// The probability that `word` is the truth of a matter.
    pub(super) fn belief(&self, matter: u64, word: Word) -> f64 {
        let Some(ballot) = self.ballots.get(&matter) else { return 0.0 };
        let mut beliefs = ballot.beliefs.iter();
        beliefs.find(|&&(claim, _)| self.claims[claim] == word).map_or(0.0, |&(_, belief)| belief)
    }

    /// Each source, with the probability that a claim of its is right, wherever it was.
    pub(super) fn accuracies(&self) -> impl Iterator<Item = (AgentId, f64)> {
        let mut records: BTreeMap<AgentId, Vec<usize>> = BTreeMap::new();
        for (witness, &index) in &self.sources {
            records.entry(witness.source).or_default().push(index);
        }
        records.into_iter().map(|(source, indices)| (source, self.model.joint_accuracy(&indices)))
    }
}
