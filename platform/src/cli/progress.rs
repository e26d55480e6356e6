//! A study's progress: a bar on a terminal, and a line now and then in a log.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use greenroom_config::files::printable;
use greenroom_lab::study::Progress;
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::{note, signals};

const LOG_INTERVAL: Duration = Duration::from_secs(15);
/// How many different lines from the runs' standard error are shown. Thousands of runs may print the same.
const MAX_LINES_SHOWN: usize = 10;

/// Shows a study's progress on standard error.
pub(super) struct Display {
    is_quiet: bool,
    bar: ProgressBar,
    failed: u64,
    logged_at: Instant,
    shown_lines: BTreeSet<String>,
}

impl Display {
    pub(super) fn new(is_quiet: bool) -> Self {
        Self {
            is_quiet,
            bar: ProgressBar::hidden(),
            failed: 0,
            logged_at: Instant::now(),
            shown_lines: BTreeSet::new(),
        }
    }
}

impl Progress for Display {
    fn start(&mut self, stored: u64, waiting: u64) {
        if self.is_quiet {
            return;
        }
        if stored == 0 {
            note(&format!("Runs to play: {waiting}"));
        } else {
            note(&format!("Runs to play: {waiting}, with {stored} in the folder already"));
        }
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} runs, {eta} left{msg}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        self.bar = ProgressBar::new(waiting).with_style(style).with_finish(ProgressFinish::AndClear);
        self.bar.tick();
    }

    fn played(&mut self, has_failed: bool) {
        if has_failed {
            self.failed += 1;
            self.bar.set_message(format!(", {} failed", self.failed));
        }
        self.bar.inc(1);
        if self.bar.is_hidden() && !self.is_quiet && self.logged_at.elapsed() >= LOG_INTERVAL {
            let runs = self.bar.length().unwrap_or_default();
            let time_left = HumanDuration(self.bar.eta());
            note(&format!("{}/{runs} runs, {time_left} left{}", self.bar.position(), self.bar.message()));
            self.logged_at = Instant::now();
        }
    }

    fn said(&mut self, line: &str) {
        if self.shown_lines.len() > MAX_LINES_SHOWN {
            return;
        }
        let is_new = self.shown_lines.insert(line.to_owned());
        if self.shown_lines.len() > MAX_LINES_SHOWN {
            self.bar.suspend(|| note("(The runs had more to say. Play one alone to see it all.)"));
        } else if is_new {
            self.bar.suspend(|| note(&printable(line)));
        }
    }

    fn wants_to_stop(&self) -> bool {
        signals::is_interrupted()
    }
}
