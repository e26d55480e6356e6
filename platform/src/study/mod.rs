//! Many runs over seeds and conditions, stored as they finish, and what they add up to.

mod columns;
mod findings;
mod folder;
mod merge;
pub(crate) mod plan;
mod pool;
mod provenance;
pub(crate) mod report;
mod shard;
mod sheets;
pub(crate) mod stats;
mod store;
mod trends;
pub(crate) mod worker;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use greenroom_world::Problem;

pub(crate) use findings::Findings;

pub(crate) use plan::{Brief, Plan};
pub(crate) use provenance::Study;
pub(crate) use shard::Shard;

use self::folder::Folder;
use self::pool::{Job, Pool, Update};
use self::store::{Outcome, Store};
use crate::Error;

/// A commit waits for the disk, so short runs share one.
const COMMIT_INTERVAL: Duration = Duration::from_millis(250);

/// How to carry a study out. None of it changes a run.
pub(crate) struct Options<'a> {
    pub(crate) out: &'a Path,
    pub(crate) jobs: usize,
    /// Whether to play failed runs again.
    pub(crate) retry: bool,
    pub(crate) mix_builds: bool,
    /// The only runs to play, for one task of a cluster.
    pub(crate) only: Option<BTreeSet<Job>>,
    /// What the user calls this program, for the commands that it prints.
    pub(crate) program: &'a str,
}

/// Whoever follows a study as it goes.
pub(crate) trait Progress {
    fn start(&mut self, stored: u64, waiting: u64);
    fn played(&mut self, has_failed: bool);
    /// A run printed or logged a line.
    fn said(&mut self, line: &str);
    fn wants_to_stop(&self) -> bool;
}

impl Study {
    /// Plays the runs that the folder lacks, and makes its tables and report.
    pub(crate) fn conduct(
        &self,
        options: &Options,
        progress: &mut dyn Progress,
    ) -> Result<Findings<'_>, Error> {
        let folder = Folder::claim(options.out)?;
        let store = Store::open(options.out, true)?;
        self.admit(&store, options)?;
        store.describe(self)?;
        let mut waiting = self.waiting(&store, options.retry)?;
        let stored = self.plan.runs().count() - waiting.len();
        waiting.retain(|job| options.only.as_ref().is_none_or(|only| only.contains(job)));
        progress.start(stored as u64, waiting.len() as u64);
        let played = self.play(waiting, &store, options.jobs, progress);
        // What finished before something else went wrong is still good.
        played.and(store.commit())?;
        self.publish(&store, &folder, options.program)
    }

    /// The runs that `conduct` would play. Nothing is written.
    pub(crate) fn rehearse(&self, options: &Options) -> Result<Vec<Job>, Error> {
        if Folder::holds_study(options.out)? {
            let (_folder, store) = (Folder::visit(options.out)?, Store::open(options.out, false)?);
            if self.admit(&store, options)? {
                return self.waiting(&store, options.retry);
            }
        }
        Ok(self.plan.runs().collect())
    }

    /// Checks that any runs in the store are this study's. False if the store is blank.
    fn admit(&self, store: &Store, options: &Options) -> Result<bool, Error> {
        let Some(earlier) = store.study()? else { return Ok(false) };
        let (shard, old_shard) = (self.plan.brief.shard, earlier.plan.brief.shard);
        let other_shard = (shard != old_shard).then(|| format!("they are {old_shard}, not {shard}"));
        match self.difference(&earlier, options.mix_builds).or(other_shard) {
            Some(why) => {
                Err(Problem::new(format!("cannot add to the runs in `{}`: {why}", options.out.display()))
                    .help("give another --out to start afresh, or undo the change; the folder is as it was")
                    .into())
            }
            None => Ok(true),
        }
    }

    fn waiting(&self, store: &Store, retry: bool) -> Result<Vec<Job>, Error> {
        let is_waiting = |went_well: Option<bool>| went_well.is_none_or(|went_well| retry && !went_well);
        let waiting = |job| store.went_well(job).map(|state| is_waiting(state).then_some(job)).transpose();
        store.reading(|| self.plan.runs().filter_map(waiting).collect())
    }

    fn play(
        &self,
        waiting: Vec<Job>,
        store: &Store,
        jobs: usize,
        progress: &mut dyn Progress,
    ) -> Result<(), Error> {
        let (mut waiting, mut pool) = (waiting.into_iter(), Pool::new(self, jobs));
        let (mut finished, mut committed, mut is_first): (Option<Outcome>, _, _) =
            (None, Instant::now(), true);
        loop {
            // Workers get their next runs first, so that they do not wait for the disk.
            while pool.has_room()
                && let Some(job) = waiting.next()
            {
                pool.give(job)?;
            }
            if let Some(outcome) = finished.take() {
                store.add(&outcome)?;
                if outcome.cause.is_none() && std::mem::take(&mut is_first) {
                    self.plan
                        .likely_slips(&outcome.metrics.keys().cloned().collect::<Vec<_>>())
                        .for_each(|slip| progress.said(&slip));
                }
                progress.played(outcome.cause.is_some());
            }
            if committed.elapsed() >= COMMIT_INTERVAL {
                store.commit()?;
                committed = Instant::now();
            }
            if pool.busy() == 0 || progress.wants_to_stop() {
                return Ok(());
            }
            match pool.wait(COMMIT_INTERVAL / 2)? {
                Some(Update::Played(outcome)) => finished = Some(outcome),
                Some(Update::Said(line)) => progress.said(&line),
                None => {}
            }
        }
    }

    fn publish(&self, store: &Store, folder: &Folder, program: &str) -> Result<Findings<'_>, Error> {
        let findings = store.reading(|| Findings::gather(self, store, folder, program))?;
        sheets::write_tests(&findings, folder)?;
        report::write(&findings, folder).map(|()| findings)
    }
}
