//! `greenroom table`, which prints one tidy table of a run or a study.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use greenroom_config::Error;
use greenroom_lab::study::Study;
use greenroom_lab::tables::{RunTable, Table, TableName, write_csv, write_json};
use greenroom_world::{Problem, Span};

use super::output::Output;

#[derive(Args)]
pub(super) struct TableArgs {
    /// The folder of a run, or of a study that keeps the table
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// One of agents, events, incidents, invitations, links, paths, reports, series, stories and teams, or record.KIND
    name: String,
    /// The time between two points of a run's paths [default: the society's record.every, or 1s]
    #[arg(long, value_name = "TIME")]
    every: Option<String>,
}

/// Prints as it goes, since a study's table may not fit in memory.
pub(super) fn table(args: &TableArgs, as_json: bool) -> Result<Output, Error> {
    let name = TableName::parse(&args.name)?;
    let is_study = Study::is_in(&args.folder);
    let every = match &args.every {
        Some(_) if is_study || !name.needs_replay() => {
            let problem = Problem::new("--every is for the paths of one run");
            return Err(problem.help("leave it out, and set `record.every` in the society").into());
        }
        Some(text) => Some(text.parse::<Span>().map_err(|error| Problem::new(error).context("--every"))?),
        None => None,
    };
    let mut output = StandardOutput { writer: BufWriter::new(io::stdout().lock()), is_closed: false };
    let write = if as_json { write_json } else { write_csv };
    let mut print = |table: &dyn Table| write(table, &mut output, Path::new("standard output"));
    let printed = if is_study {
        Study::with_table(&args.folder, &name, print)
    } else {
        let table = RunTable::open(&args.folder, &name, every)?;
        if table.lacks_kind() {
            tracing::warn!("`{name}` is empty, since no role recorded that kind in this run");
        }
        print(&table)
    };
    // A reader such as `head` has seen all that it wanted.
    if !output.is_closed {
        printed?;
    }
    Ok(Output::nothing())
}

/// Standard output, which notes whether its reader has gone.
struct StandardOutput<W> {
    writer: W,
    is_closed: bool,
}

impl<W> StandardOutput<W> {
    fn noting<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        self.is_closed |= result.as_ref().is_err_and(|error| error.kind() == ErrorKind::BrokenPipe);
        result
    }
}

impl<W: Write> Write for StandardOutput<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.writer.write(bytes);
        self.noting(result)
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.writer.flush();
        self.noting(result)
    }
}
