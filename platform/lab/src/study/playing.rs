//! A study's main loop: it hands runs to the workers, checks that no input has changed, and stores the results.

use std::time::{Duration, Instant};

use greenroom_config::Error;
use greenroom_net::process::LoadedModule;

use super::backlog::Backlog;
use super::plan::Job;
use super::pool::{Pool, Update};
use super::role_files::{RoleFiles, Watch};
use super::run_result::RunResult;
use super::store::Store;
use super::{Options, Progress, Study};

/// A commit waits for the disk, so short runs share one.
const COMMIT_INTERVAL: Duration = Duration::from_millis(250);

/// Plays the runs that the store lacks. Returns the roles' files as the runs have shown them to be.
pub(super) fn play_backlog(
    study: &Study,
    store: &Store,
    options: &Options,
    progress: &mut dyn Progress,
) -> Result<RoleFiles, Error> {
    let backlog = Backlog::of(&study.plan, store, options.retry)?;
    let jobs: Box<dyn Iterator<Item = Job>> = match &options.only {
        Some(only) => {
            let jobs: Vec<Job> = only.iter().copied().filter(|&job| backlog.has(job)).collect();
            progress.start(backlog.done_count(), jobs.len() as u64);
            Box::new(jobs.into_iter())
        }
        None => {
            progress.start(backlog.done_count(), backlog.count());
            Box::new(backlog.jobs())
        }
    };
    let mut watch = Watch::new(study.provenance.role_files.clone().unwrap_or_default(), study.search.clone());
    store.each_status(|(condition, _), is_ok| {
        if is_ok {
            watch.note_sound_run(condition);
        }
        Ok(())
    })?;
    let mut player = Player {
        study,
        store,
        progress,
        watch,
        finished: Vec::new(),
        reported_files: Vec::new(),
        stored_count: backlog.done_count(),
        has_checked_metric_names: false,
        fails_fast: options.fail_fast,
        has_failed_run: backlog.has_failed_run,
        spent_tokens: backlog.spent_tokens,
    };
    player.play(jobs, Pool::new(study, options.jobs))?;
    Ok(player.watch.known)
}

struct Player<'a> {
    study: &'a Study,
    store: &'a Store,
    progress: &'a mut dyn Progress,
    watch: Watch,
    /// Runs that have ended, and wait for the roles' files to be checked before they are stored.
    finished: Vec<RunResult>,
    /// What those runs' processes said they had loaded.
    reported_files: Vec<LoadedModule>,
    stored_count: u64,
    has_checked_metric_names: bool,
    fails_fast: bool,
    has_failed_run: bool,
    spent_tokens: u64,
}

impl Player<'_> {
    fn play(&mut self, jobs: impl Iterator<Item = Job>, mut pool: Pool) -> Result<(), Error> {
        let mut waiting = jobs.peekable();
        let mut committed_at = Instant::now();
        loop {
            let has_given_up = self.fails_fast && self.has_failed_run;
            // The runs that are under way have been paid for in part, so they are played to their end.
            let is_budget_spent = self.study.plan.is_budget_spent(self.spent_tokens);
            // Workers get their next runs first, so that they do not wait for the disk.
            while !has_given_up
                && !is_budget_spent
                && !self.watch.is_in_doubt()
                && pool.has_room()
                && let Some(job) = waiting.next()
            {
                pool.give(job)?;
            }
            let is_idle = pool.busy_count() == 0;
            let is_over = (is_idle && (is_budget_spent || waiting.peek().is_none()))
                || has_given_up
                || self.progress.wants_to_stop();
            let is_commit_due = committed_at.elapsed() >= COMMIT_INTERVAL;
            if !self.finished.is_empty() || is_commit_due || is_idle || is_over {
                self.check_files_and_store_runs(is_idle)?;
            }
            if is_commit_due {
                self.store.commit()?;
                committed_at = Instant::now();
            }
            if is_over {
                return Ok(());
            }
            match pool.wait(COMMIT_INTERVAL / 2)? {
                Some(Update::Played { run, loaded }) => {
                    self.reported_files.extend(loaded);
                    self.spent_tokens = self.spent_tokens.saturating_add(run.spent_tokens());
                    self.finished.push(run);
                }
                Some(Update::Said(line)) => self.progress.said(&line),
                None => {}
            }
        }
    }

    fn check_files_and_store_runs(&mut self, is_idle: bool) -> Result<(), Error> {
        if self.stored_count >= self.study.plan.grid.conditions as u64 {
            self.watch.note_first_round_over();
        }
        self.watch.check_files(is_idle)?;
        self.watch.check_reported(std::mem::take(&mut self.reported_files))?;
        if std::mem::take(&mut self.watch.is_unsaved) {
            self.store.set_role_files(&self.watch.known)?;
        }
        if !self.watch.is_in_doubt() {
            for run in std::mem::take(&mut self.finished) {
                self.store_run(run)?;
            }
        }
        Ok(())
    }

    fn store_run(&mut self, mut run: RunResult) -> Result<(), Error> {
        run.apply_role_failure_policy(&self.study.plan);
        self.store.keep_tokens_of((run.condition, run.seed))?;
        self.store.add(&run)?;
        self.stored_count += 1;
        self.has_failed_run |= run.cause.is_some();
        if run.cause.is_none() {
            self.watch.note_sound_run(run.condition);
            self.warn_once_of_misspelt_metrics(&run);
        }
        self.progress.played(run.cause.is_some());
        Ok(())
    }

    fn warn_once_of_misspelt_metrics(&mut self, run: &RunResult) {
        if self.has_checked_metric_names {
            return;
        }
        self.has_checked_metric_names = true;
        let measured: Vec<String> = run.metrics.keys().cloned().collect();
        for warning in self.study.plan.misspelling_warnings(&measured) {
            self.progress.said(&warning);
        }
    }
}
