//! `greenroom play`: the prompt at which a person plays a text adventure.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::PathBuf;

use clap::Args;
use greenroom_config::Error;
use greenroom_config::files::printable;
use greenroom_engine::outlets::Console;
use greenroom_engine::registry::Registry;
use greenroom_engine::run::RunOptions;
use greenroom_lab::play::Session;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::Changes;
use super::output::Output;

/// The rest of a longer line of input is dropped.
const MAX_LINE_BYTES: u64 = 4096;
/// The story is wrapped to this many columns.
const WRAP_COLUMNS: usize = 90;
/// Some programs put this at the start of what they pipe in.
const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Args)]
pub(super) struct PlayArgs {
    /// An adventure's file, or a built-in one: tomb or ferry
    adventure: PathBuf,
    #[command(flatten)]
    changes: Changes,
    /// A new or empty folder for the records [default: none are kept]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Plays until the adventure or the input ends. With `--json` the story goes to standard error.
pub(super) fn play(registry: &Registry, args: PlayArgs, as_json: bool) -> Result<Output, Error> {
    let society = args.changes.prepare(registry, args.adventure, None)?;
    let mut options = RunOptions::new().console(Console::Off);
    if let Some(folder) = args.out {
        options = options.out(folder);
    }
    let (mut session, mut paragraphs) = Session::start(registry, &society, options)?;
    let mut screen: Box<dyn Write> = if as_json { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    loop {
        let prompt = if session.is_over() { "" } else { "\n> " };
        if show(&mut screen, &paragraphs, prompt).is_err() || session.is_over() {
            break;
        }
        let Some(line) = read_line() else { break };
        // A terminal echoes what is typed, and a pipe does not.
        if !io::stdin().is_terminal() {
            let _ = writeln!(screen, "{}", printable(&line));
        }
        paragraphs = session.respond(&line)?;
    }
    let _ = writeln!(screen);

    let summary = session.finish()?;
    for failure in &summary.failures {
        super::note(&format!("error: {}", printable(&failure.cause)));
    }
    let json = if as_json { json!(summary) } else { json!(null) };
    Ok(Output { lines: Vec::new(), json, is_success: summary.failures.is_empty() })
}

fn show(screen: &mut dyn Write, paragraphs: &[String], prompt: &str) -> io::Result<()> {
    for paragraph in paragraphs {
        for line in wrap(paragraph) {
            writeln!(screen, "{line}")?;
        }
    }
    write!(screen, "{prompt}")?;
    screen.flush()
}

/// The next line of standard input, or `None` at its end.
fn read_line() -> Option<String> {
    let mut input = io::stdin().lock();
    let mut bytes = Vec::new();
    let length = (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).ok()?;
    if length == 0 {
        return None;
    }
    let was_cut = length as u64 == MAX_LINE_BYTES && !bytes.ends_with(b"\n");
    if was_cut {
        input.skip_until(b'\n').ok()?;
    }
    let line = String::from_utf8_lossy(&bytes);
    Some(line.trim_matches(|letter: char| letter.is_whitespace() || letter == BYTE_ORDER_MARK).to_owned())
}

/// Breaks a paragraph into lines, greedily. An empty paragraph gives one empty line.
fn wrap(paragraph: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for word in paragraph.split_whitespace().map(printable) {
        if line.is_empty() {
            line = word;
        } else if line.width() + word.width() < WRAP_COLUMNS {
            line.push(' ');
            line.push_str(&word);
        } else {
            lines.push(std::mem::replace(&mut line, word));
        }
    }
    lines.push(line);
    lines
}
