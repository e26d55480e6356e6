//! `greenroom play`.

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

const MAX_LINE_BYTES: u64 = 4096;
const WIDTH: usize = 90;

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

/// With `--json` the story goes to standard error.
pub(super) fn play(registry: &Registry, args: PlayArgs, as_json: bool) -> Result<Output, Error> {
    let society = args.changes.prepare(registry, args.adventure)?;
    let options = args.out.into_iter().fold(RunOptions::new().console(Console::Off), RunOptions::out);
    let (mut session, mut told) = Session::start(registry, &society, options)?;
    let mut screen: Box<dyn Write> = if as_json { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    loop {
        let text: String = told.iter().flat_map(|text| wrap(text)).map(|line| line + "\n").collect();
        let prompt = if session.is_over { "" } else { "\n> " };
        let is_read = write!(screen, "{text}{prompt}").and_then(|()| screen.flush()).is_ok();
        let Some(line) = (is_read && !session.is_over).then(read_line).flatten() else { break };
        // A terminal has shown it already.
        if !io::stdin().is_terminal() {
            let _ = writeln!(screen, "{}", printable(&line));
        }
        told = session.obey(&line)?;
    }
    let _ = writeln!(screen);
    let summary = session.finish()?;
    summary.failures.iter().for_each(|failure| super::note(&format!("error: {}", printable(&failure.cause))));
    let json = if as_json { json!(summary) } else { json!(null) };
    Ok(Output { lines: Vec::new(), json, is_success: summary.failures.is_empty() })
}

fn read_line() -> Option<String> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok().filter(|&length| length > 0)?;
    if !line.ends_with(b"\n") && line.len() as u64 == MAX_LINE_BYTES {
        input.skip_until(b'\n').ok()?;
    }
    Some(
        String::from_utf8_lossy(&line)
            .trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}')
            .to_owned(),
    )
}

fn wrap(text: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split_whitespace().map(printable) {
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line = word,
            Some(line) if line.width() + word.width() < WIDTH => line.extend([" ", &word]),
            _ => lines.push(word),
        }
    }
    lines
}
