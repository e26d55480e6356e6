//! Studies: many runs of a society over seeds and conditions, with their statistics and figures.
//!
//! A [`StudyRequest`] is read into a [`Plan`], which is checked to give a [`Study`]. Its runs are played in worker
//! processes and stored as they finish, and the [`Findings`] are made from the stored runs.

mod answers;
mod backlog;
mod columns;
mod command_line;
mod csv_files;
mod errors;
mod findings;
mod folder;
mod kept;
mod merge;
mod plan;
mod playing;
mod pool;
mod provenance;
mod ranges;
pub mod report;
mod role_files;
mod run_result;
mod shard;
mod store;
mod summarizer;
mod trends;
pub mod worker;

use std::collections::BTreeSet;
use std::path::Path;

pub use findings::Findings;
use greenroom_config::Error;
use greenroom_world::Problem;
pub use plan::{Plan, StudyRequest};
pub use provenance::Study;
pub use shard::Shard;

use self::backlog::Backlog;
use self::folder::Folder;
use self::plan::Job;
use self::store::Store;

/// How to carry a study out. None of it changes a run.
pub struct Options<'a> {
    /// The study's folder.
    pub out: &'a Path,
    /// How many runs to play at once.
    pub jobs: usize,
    /// Whether to play failed runs again.
    pub retry: bool,
    /// Whether to play no more once a run has failed.
    pub fail_fast: bool,
    /// Whether to add to runs that another build of this version played.
    pub mix_builds: bool,
    /// The only runs to play, for one task of a cluster.
    pub only: Option<BTreeSet<Job>>,
    /// What the user calls this program, for the commands that it prints.
    pub program: &'a str,
}

/// Receives a study's progress, and can stop the study.
pub trait Progress {
    /// Playing begins, with so many runs already stored and so many to play.
    fn start(&mut self, stored: u64, waiting: u64);
    /// A run has been stored.
    fn played(&mut self, has_failed: bool);
    /// A run printed or logged a line.
    fn said(&mut self, line: &str);
    /// Whether to stop early, as after Ctrl-C.
    fn wants_to_stop(&self) -> bool;
}

impl Study {
    /// Plays the runs that the folder lacks, and makes its tables and report.
    pub fn run(&mut self, options: &Options, progress: &mut dyn Progress) -> Result<Findings<'_>, Error> {
        if let Some(source) = &self.plan.request.answers {
            answers::check_source(source, options.out)?;
        }
        let folder = Folder::lock_to_write(options.out)?;
        let store = Store::open_or_create(options.out)?;
        if let Some(earlier) = self.check_can_resume(&store, options)? {
            self.learn_from(&earlier);
        }
        store.save_study(self)?;
        let played = playing::play_backlog(self, &store, options, progress);
        // The runs that finished before an error are still good.
        let committed = store.commit();
        self.provenance.role_files = Some(played?);
        committed?;
        self.write_findings(&store, &folder, options.program)
    }

    /// The runs that [`Self::run`] would play. Nothing is written.
    pub fn backlog(&self, options: &Options) -> Result<Backlog<'_>, Error> {
        if Folder::holds_study(options.out)? {
            let _folder = Folder::lock_to_read(options.out)?;
            let store = Store::open(options.out)?;
            if self.check_can_resume(&store, options)?.is_some() {
                return Backlog::of(&self.plan, &store, options.retry);
            }
        }
        Ok(Backlog::whole(&self.plan))
    }

    /// Checks that any runs in the store are this study's, and returns the study as it was stored with them.
    fn check_stored_study(&self, store: &Store, options: &Options) -> Result<Option<Self>, Error> {
        let Some(mut earlier) = store.study()? else { return Ok(None) };
        if !store.has_runs()? {
            // A study that was stopped in its first run has not learned which files its roles write.
            earlier.provenance.role_files.clone_from(&self.provenance.role_files);
        }
        if let Some(why) = self.difference(&earlier, options.mix_builds) {
            return Err(cannot_add(options.out, &why));
        }
        let shard = self.plan.request.shard;
        let old_shard = earlier.plan.request.shard;
        if shard != old_shard {
            return Err(cannot_add(options.out, &format!("they are {old_shard}, not {shard}")));
        }
        Ok(Some(earlier))
    }

    /// Does [`Self::check_stored_study`], and also checks this machine's files, which a merge does not need.
    fn check_can_resume(&self, store: &Store, options: &Options) -> Result<Option<Self>, Error> {
        let Some(earlier) = self.check_stored_study(store, options)? else { return Ok(None) };
        match self.changed_since(&earlier) {
            Some(why) => Err(cannot_add(options.out, &why)),
            None => Ok(Some(earlier)),
        }
    }

    fn write_findings(&self, store: &Store, folder: &Folder, program: &str) -> Result<Findings<'_>, Error> {
        let findings = store.in_read_transaction(|| {
            let mut findings = summarizer::summarize(self, store, folder, program)?;
            findings.table_notes = kept::write_files(&self.plan, store, folder, findings.run_counts.ok)?;
            if self.plan.keeps_answers() {
                answers::write_folders(self, store, folder)?;
            }
            Ok(findings)
        })?;
        csv_files::write_tests(&findings, folder)?;
        report::write(&findings, folder)?;
        Ok(findings)
    }
}

fn cannot_add(folder: &Path, why: &str) -> Error {
    Problem::new(format!("cannot add to the runs in `{}`: {why}", folder.display()))
        .help("give another --out to start afresh, or undo the change; the folder is as it was")
        .into()
}
