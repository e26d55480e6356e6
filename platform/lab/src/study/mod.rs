//! Many runs over seeds and conditions, stored as they finish, and what they add up to.

mod backlog;
mod columns;
mod findings;
mod folder;
mod merge;
pub(crate) mod plan;
mod pool;
mod provenance;
mod ranges;
pub mod report;
mod role_files;
mod shard;
mod sheets;
mod store;
mod trends;
pub mod worker;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

pub use findings::Findings;
use greenroom_config::Error;
use greenroom_world::Problem;
pub use plan::{Brief, Plan};
pub use provenance::Study;
pub use shard::Shard;

use self::backlog::Backlog;
use self::folder::Folder;
use self::pool::{Job, Pool, Update};
use self::role_files::RoleFiles;
use self::store::{Outcome, Store};

/// A commit waits for the disk, so short runs share one.
const COMMIT_INTERVAL: Duration = Duration::from_millis(250);

/// How to carry a study out. None of it changes a run.
pub struct Options<'a> {
    pub out: &'a Path,
    pub jobs: usize,
    /// Whether to play failed runs again.
    pub retry: bool,
    pub mix_builds: bool,
    /// The only runs to play, for one task of a cluster.
    pub only: Option<BTreeSet<Job>>,
    /// What the user calls this program, for the commands that it prints.
    pub program: &'a str,
}

/// Whoever follows a study as it goes.
pub trait Progress {
    fn start(&mut self, stored: u64, waiting: u64);
    fn played(&mut self, has_failed: bool);
    /// A run printed or logged a line.
    fn said(&mut self, line: &str);
    fn wants_to_stop(&self) -> bool;
}

impl Study {
    /// Plays the runs that the folder lacks, and makes its tables and report.
    pub fn conduct(&mut self, options: &Options, progress: &mut dyn Progress) -> Result<Findings<'_>, Error> {
        let folder = Folder::claim(options.out)?;
        let store = Store::open(options.out, true)?;
        if let Some(earlier) = self.admit_to_play(&store, options)? {
            self.learn_from(&earlier);
        }
        store.describe(self)?;
        let played = self.play(&store, options, progress);
        // What finished before something else went wrong is still good.
        let committed = store.commit();
        self.provenance.role_files = Some(played?);
        committed?;
        self.publish(&store, &folder, options.program)
    }

    /// The runs that `conduct` would play. Nothing is written.
    pub fn rehearse(&self, options: &Options) -> Result<Backlog<'_>, Error> {
        if Folder::holds_study(options.out)? {
            let _folder = Folder::visit(options.out)?;
            let store = Store::open(options.out, false)?;
            if self.admit_to_play(&store, options)?.is_some() {
                return Backlog::of(&self.plan, &store, options.retry);
            }
        }
        Ok(Backlog::whole(&self.plan))
    }

    /// Checks that any runs in the store are this study's, and gives the study as it was stored with them.
    fn admit(&self, store: &Store, options: &Options) -> Result<Option<Self>, Error> {
        let Some(earlier) = store.study()? else { return Ok(None) };
        if let Some(why) = self.difference(&earlier, options.mix_builds) {
            return Err(cannot_add(options.out, &why));
        }
        let shard = self.plan.brief.shard;
        let old_shard = earlier.plan.brief.shard;
        if shard != old_shard {
            return Err(cannot_add(options.out, &format!("they are {old_shard}, not {shard}")));
        }
        Ok(Some(earlier))
    }

    /// Also checks this machine's files, which a merge does not need.
    fn admit_to_play(&self, store: &Store, options: &Options) -> Result<Option<Self>, Error> {
        let earlier = self.admit(store, options)?;
        match earlier.as_ref().and_then(|earlier| self.lost_since(earlier)) {
            Some(why) => Err(cannot_add(options.out, &why)),
            None => Ok(earlier),
        }
    }

    /// Gives the roles' files as the runs have shown them to be.
    fn play(
        &self,
        store: &Store,
        options: &Options,
        progress: &mut dyn Progress,
    ) -> Result<RoleFiles, Error> {
        let backlog = Backlog::of(&self.plan, store, options.retry)?;
        let mut waiting: Box<dyn Iterator<Item = Job>> = match &options.only {
            Some(only) => {
                let share: Vec<Job> = only.iter().copied().filter(|&job| backlog.has(job)).collect();
                progress.start(backlog.done_count(), share.len() as u64);
                Box::new(share.into_iter())
            }
            None => {
                progress.start(backlog.done_count(), backlog.count());
                Box::new(backlog.jobs())
            }
        };
        let mut pool = Pool::new(self, options.jobs);
        let mut finished: Option<Outcome> = None;
        let mut stored = backlog.done_count();
        let mut committed = Instant::now();
        let mut has_checked_names = false;
        loop {
            // Workers get their next runs first, so that they do not wait for the disk.
            while pool.has_room()
                && let Some(job) = waiting.next()
            {
                pool.give(job)?;
            }
            let is_over = pool.busy() == 0 || progress.wants_to_stop();
            let is_commit_due = committed.elapsed() >= COMMIT_INTERVAL;
            if finished.is_some() || is_commit_due || is_over {
                let is_first_round = stored < self.plan.grid.conditions as u64;
                pool.role_files.check_files(is_first_round)?;
                if std::mem::take(&mut pool.role_files.has_news) {
                    store.set_role_files(&pool.role_files.known)?;
                }
            }
            if let Some(mut outcome) = finished.take() {
                outcome.judge(&self.plan);
                store.add(&outcome)?;
                stored += 1;
                if outcome.cause.is_none() {
                    pool.role_files.note_sound_run(outcome.condition);
                }
                if outcome.cause.is_none() && !has_checked_names {
                    has_checked_names = true;
                    let measured: Vec<String> = outcome.metrics.keys().cloned().collect();
                    for slip in self.plan.likely_slips(&measured) {
                        progress.said(&slip);
                    }
                }
                progress.played(outcome.cause.is_some());
            }
            if is_commit_due {
                store.commit()?;
                committed = Instant::now();
            }
            if is_over {
                return Ok(pool.role_files.known);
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

fn cannot_add(folder: &Path, why: &str) -> Error {
    Problem::new(format!("cannot add to the runs in `{}`: {why}", folder.display()))
        .help("give another --out to start afresh, or undo the change; the folder is as it was")
        .into()
}
