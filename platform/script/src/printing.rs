//! What scripts `print`: the lines are gathered during a call, and written to standard error after it.

use std::cell::{Cell, RefCell};
use std::io::Write;

use greenroom_config::files::printable;

use crate::allowance::Allowance;

const MAX_LINES_PER_TICK: usize = 20;
/// A printed line or an error's text is cut to this length.
const MAX_LINE_BYTES: usize = 4096;

thread_local! {
    /// What the running script has printed.
    static PRINTED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Keeps a line that the running script prints.
pub(crate) fn gather(text: &str) {
    PRINTED.with_borrow_mut(|lines| {
        if lines.len() < MAX_LINES_PER_TICK {
            lines.push(shortened(text));
        }
    });
}

/// Takes the lines that have been gathered.
pub(crate) fn take_lines() -> Vec<String> {
    PRINTED.take()
}

pub(crate) fn shortened(text: &str) -> String {
    if text.len() <= MAX_LINE_BYTES {
        return text.to_owned();
    }
    format!("{}...", &text[..text.floor_char_boundary(MAX_LINE_BYTES)])
}

/// Writes one script's lines, within its limits.
#[derive(Default)]
pub(crate) struct Printer {
    lines_in_tick: Cell<usize>,
    /// Whether the user has been told that lines are left out.
    has_warned: Cell<bool>,
}

impl Printer {
    pub(crate) fn begin_tick(&self) {
        self.lines_in_tick.set(0);
    }

    /// Writes each line after `name`, which says whose script printed it.
    pub(crate) fn write(&self, name: &str, lines: &[String], allowance: &Allowance) {
        for line in lines {
            if self.lines_in_tick.get() >= MAX_LINES_PER_TICK {
                return;
            }
            self.lines_in_tick.set(self.lines_in_tick.get() + 1);
            let line = printable(&format!("{name}: {line}")).to_string();
            if allowance.try_print(line.len()) {
                let _ = writeln!(std::io::stderr(), "{line}");
            } else if !self.has_warned.replace(true) {
                tracing::warn!(
                    "{} prints more than its allowance, so some lines are left out",
                    printable(name)
                );
            }
        }
    }
}
