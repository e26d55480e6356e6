//! `greenroom weigh`: what is true, and whom to trust, from a file of unreliable reports.

use std::path::PathBuf;

use clap::Args;
use greenroom_config::Error;
use greenroom_engine::report::percent;
use greenroom_lab::weigh::{self, Weighed};
use serde_json::{Value, json};

use super::output::{Output, table};

/// Each table for a person has at most this many rows.
const MAX_ROWS: usize = 30;

#[derive(Args)]
pub(super) struct WeighArgs {
    /// A CSV file with the columns subject, source and claim
    reports: PathBuf,
}

pub(super) fn weigh(args: &WeighArgs) -> Result<Output, Error> {
    let Weighed { mut subjects, mut sources } = weigh::weigh(&args.reports)?;
    let by_subject: Value = subjects
        .iter()
        .map(|found| (&*found.subject, json!({ "claim": found.claim, "confidence": found.confidence })))
        .collect();
    let by_source: Value = sources
        .iter()
        .map(|source| (&*source.name, json!({ "accuracy": source.accuracy, "reports": source.reports })))
        .collect();

    subjects.sort_by(|one, other| one.confidence.total_cmp(&other.confidence));
    sources.sort_by(|one, other| one.accuracy.total_cmp(&other.accuracy));
    let subject_rows = subjects
        .iter()
        .map(|found| [found.subject.to_string(), found.claim.to_string(), percent(Some(found.confidence))]);
    let source_rows = sources
        .iter()
        .map(|source| [source.name.to_string(), source.reports.to_string(), percent(Some(source.accuracy))]);
    let mut lines =
        section("Subjects, the most doubtful first", ["subject", "claim", "confidence"], subject_rows);
    lines.push(String::new());
    lines.extend(section(
        "Sources, the least accurate first",
        ["source", "reports", "accuracy"],
        source_rows,
    ));
    Ok(Output::new(lines, json!({ "subjects": by_subject, "sources": by_source })))
}

fn section(
    title: &str,
    headings: [&str; 3],
    rows: impl ExactSizeIterator<Item = [String; 3]>,
) -> Vec<String> {
    let left_out = rows.len().saturating_sub(MAX_ROWS);
    let mut cells = vec![headings.map(String::from).to_vec()];
    cells.extend(rows.take(MAX_ROWS).map(Vec::from));
    let mut lines = vec![title.to_owned()];
    lines.extend(table("  ", &cells));
    if left_out > 0 {
        lines.push(format!("  and {left_out} more, which --json gives"));
    }
    lines
}
