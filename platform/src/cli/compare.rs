//! `greenroom compare`: which agent has the stronger preference, from indicators over time.

use std::path::PathBuf;

use clap::Args;
use greenroom_charts::numbers::rounded;
use greenroom_config::Error;
use greenroom_config::spreadsheet::Layout;
use greenroom_engine::records::RunFolder;
use greenroom_lab::compare;
use greenroom_lab::compare::{Finding, Line, Wanted};
use serde_json::json;

use super::output::{Output, table};

#[derive(Args)]
pub(super) struct CompareArgs {
    /// CSV files with the columns agent, match, time and any indicators; or the folders of runs
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Only this column; give it again for more
    #[arg(long = "indicator", value_name = "NAME")]
    indicators: Vec<String>,
    /// Only this agent; give it again for more
    #[arg(long = "agent", value_name = "NAME")]
    agents: Vec<String>,
    /// End a period at this time, and fit each period by itself; give it again for more
    #[arg(long = "split", value_name = "TIME", value_parser = finite, allow_negative_numbers = true)]
    splits: Vec<f64>,
    #[command(flatten)]
    layout: Layout,
    /// A new or empty folder for the plots
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    match text.parse::<f64>() {
        Ok(time) if time.is_finite() => Ok(time),
        _ => Err("give a number"),
    }
}

pub(super) fn compare(mut args: CompareArgs) -> Result<Output, Error> {
    let wanted =
        Wanted { indicators: &args.indicators, agents: &args.agents, periods: args.splits.len() + 1 };
    let data = compare::read(&args.files, &args.layout, &wanted)?;
    args.splits.sort_by(f64::total_cmp);
    let findings = data.findings(&args.splits);

    let mut lines: Vec<String> = findings.iter().flat_map(describe).collect();
    if let Some(folder) = &args.out {
        compare::write_report(&findings, folder)?;
        lines.push(format!("Plots are in {} (open report.html)", folder.display()));
    } else {
        lines.push("Pass --out DIR for plots.".to_owned());
    }
    let mut json = json!({ "findings": findings });
    for file in &args.files {
        if RunFolder::open(file)?.is_some_and(|run| !run.is_complete) {
            json["complete"] = false.into();
        }
    }
    Ok(Output { is_success: !findings.is_empty(), ..Output::new(lines, json) })
}

/// A finding's title, a table of its lines, its verdicts, and an empty line.
fn describe(finding: &Finding) -> Vec<String> {
    let mut lines = vec![format!("{}: fitted to the {}", finding.title(), finding.fitted_quantity())];
    let rows: Vec<Vec<String>> = finding.lines.iter().map(table_row).collect();
    lines.extend(table("  ", &rows));
    lines.extend(finding.verdicts().map(|verdict| format!("  {verdict}")));
    lines.push(String::new());
    lines
}

fn table_row(line: &Line) -> Vec<String> {
    let equation = match line.slope.zip(line.intercept) {
        Some((slope, intercept)) => {
            let sign = if intercept < 0.0 { '-' } else { '+' };
            format!("{} × time {sign} {}", rounded(slope, None), rounded(intercept.abs(), None))
        }
        None if line.has_values => "too few times for a line".to_owned(),
        None => "no values".to_owned(),
    };
    let r_squared = line.r_squared.map(|share| format!("R² {:.2}%", 100.0 * share)).unwrap_or_default();
    let noun = if line.matches == 1 { "match" } else { "matches" };
    vec![line.agent.clone(), equation, r_squared, format!("{} {noun}", line.matches)]
}
