//! Many runs over seeds and conditions, stored as they finish, and what they add up to.

mod columns;
mod findings;
mod folder;
mod merge;
mod plan;
mod pool;
mod provenance;
pub(crate) mod report;
mod shard;
mod sheets;
mod stats;
mod store;
pub(crate) mod worker;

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
        let waiting = self.count_waiting(&store, options.retry)?;
        progress.start(self.plan.runs().count() as u64 - waiting, waiting);
        let played = self.play(&store, options, progress);
        // What finished before something else went wrong is still good.
        played.and(store.commit())?;
        self.publish(&store, &folder, options.program)
    }

    /// How many runs `conduct` would play. Nothing is written.
    pub(crate) fn rehearse(&self, options: &Options) -> Result<u64, Error> {
        if !Folder::holds_study(options.out)? {
            return Ok(self.plan.runs().count() as u64);
        }
        let (_folder, store) = (Folder::visit(options.out)?, Store::open(options.out, false)?);
        match self.admit(&store, options)? {
            true => self.count_waiting(&store, options.retry),
            false => Ok(self.plan.runs().count() as u64),
        }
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

    fn waiting(&self, store: &Store, retry: bool) -> impl Iterator<Item = Result<Job, Error>> {
        let is_waiting = move |went_well: Option<bool>| went_well.is_none_or(|went_well| retry && !went_well);
        self.plan.runs().filter_map(move |job| {
            store.went_well(job).map(|state| is_waiting(state).then_some(job)).transpose()
        })
    }

    fn count_waiting(&self, store: &Store, retry: bool) -> Result<u64, Error> {
        store.reading(|| self.waiting(store, retry).map(|job| job.map(|_| 1)).sum())
    }

    fn play(&self, store: &Store, options: &Options, progress: &mut dyn Progress) -> Result<(), Error> {
        let (mut waiting, mut pool) =
            (self.waiting(store, options.retry).fuse(), Pool::new(self, options.jobs));
        let (mut finished, mut committed): (Option<Outcome>, _) = (None, Instant::now());
        loop {
            // Workers get their next runs first, so that they do not wait for the disk.
            while pool.has_room()
                && let Some(job) = waiting.next()
            {
                pool.give(job?)?;
            }
            if let Some(outcome) = finished.take() {
                store.add(&outcome)?;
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
