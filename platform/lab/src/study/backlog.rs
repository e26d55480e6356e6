//! The runs that a study has yet to play. They are worked out as they are needed, and never listed.

use greenroom_config::Error;

use super::plan::{Job, Plan};
use super::store::Store;

const WORD_BITS: u64 = u64::BITS as u64;

/// The runs of a plan that are not yet stored.
pub struct Backlog<'a> {
    plan: &'a Plan,
    /// A bit for each run of the whole study, set if it needs no playing.
    done: Vec<u64>,
    done_count: u64,
    /// Whether a run has failed, and is not to be played again.
    pub(super) has_failed_run: bool,
    /// The tokens that the language models of the stored runs have spent.
    pub spent_tokens: u64,
}

impl<'a> Backlog<'a> {
    pub(super) fn whole(plan: &'a Plan) -> Self {
        let runs = plan.seed_count() * plan.grid.conditions as u64;
        Self {
            plan,
            done: vec![0; runs.div_ceil(WORD_BITS) as usize],
            done_count: 0,
            has_failed_run: false,
            spent_tokens: 0,
        }
    }

    /// The runs that a store lacks or lacks a table of, and with `retry` those that failed.
    pub(super) fn of(plan: &'a Plan, store: &Store, retry: bool) -> Result<Self, Error> {
        let mut backlog = Self::whole(plan);
        backlog.spent_tokens = store.spent_tokens()?;
        store.each_status(|job, is_ok| {
            if !plan.has_run(job) {
                return Ok(());
            }
            let mut is_done = is_ok || !retry;
            if is_ok {
                for name in &plan.keep {
                    is_done &= store.has_kept(job, name.as_str())?;
                }
            }
            if is_done {
                let (word, bit) = backlog.bit_of(job);
                backlog.done[word] |= bit;
                backlog.done_count += 1;
                backlog.has_failed_run |= !is_ok;
            }
            Ok(())
        })?;
        Ok(backlog)
    }

    /// The index of a run's word in `done`, and the mask of its bit.
    fn bit_of(&self, (condition, seed): Job) -> (usize, u64) {
        let index = (seed - self.plan.seeds.start()) * self.plan.grid.conditions as u64 + condition as u64;
        ((index / WORD_BITS) as usize, 1 << (index % WORD_BITS))
    }

    pub(super) fn done_count(&self) -> u64 {
        self.done_count
    }

    /// How many runs are waiting.
    pub fn count(&self) -> u64 {
        self.plan.run_count() - self.done_count
    }

    pub(super) fn has(&self, job: Job) -> bool {
        if !self.plan.has_run(job) {
            return false;
        }
        let (word, bit) = self.bit_of(job);
        self.done[word] & bit == 0
    }

    /// The waiting runs, in the order in which they are to be played.
    pub fn jobs(&self) -> impl Iterator<Item = Job> {
        self.plan.runs().filter(|&job| self.has(job))
    }
}
