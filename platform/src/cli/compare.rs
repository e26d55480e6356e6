//! `greenroom compare`.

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
    text.parse().ok().filter(|time: &f64| time.is_finite()).ok_or("give a number")
}

pub(super) fn compare(mut args: CompareArgs) -> Result<Output, Error> {
    let wanted =
        Wanted { indicators: &args.indicators, agents: &args.agents, periods: args.splits.len() + 1 };
    let data = compare::read(&args.files, &args.layout, &wanted)?;
    args.splits.sort_by(f64::total_cmp);
    let findings: Vec<Finding> =
        data.indicators().flat_map(|indicator| compare::findings(&indicator, &args.splits)).collect();
    let mut lines: Vec<String> = findings.iter().flat_map(describe).collect();
    args.out.iter().try_for_each(|folder| compare::write(&findings, folder))?;
    lines.push(args.out.map_or("Pass --out DIR for plots.".into(), |folder| {
        format!("Plots are in {} (open report.html)", folder.display())
    }));
    let mut json = json!({ "findings": findings });
    for file in &args.files {
        if RunFolder::open(file)?.is_some_and(|run| !run.is_complete) {
            json["complete"] = false.into();
        }
    }
    Ok(Output { is_success: !findings.is_empty(), ..Output::new(lines, json) })
}

fn describe(finding: &Finding) -> Vec<String> {
    let row = |Line { agent, matches, slope, intercept, r_squared, .. }: &Line| {
        let line = slope.zip(*intercept).map(|(slope, intercept)| {
            format!(
                "{} × time {} {}",
                rounded(slope, None),
                if intercept < 0.0 { '-' } else { '+' },
                rounded(intercept.abs(), None)
            )
        });
        let fit = r_squared.map(|share| format!("R² {:.2}%", 100.0 * share)).unwrap_or_default();
        vec![
            agent.clone(),
            line.unwrap_or_else(|| "too few times for a line".into()),
            fit,
            format!("{matches} {}", if *matches == 1 { "match" } else { "matches" }),
        ]
    };
    let verdicts = finding.verdicts().map(|verdict| format!("  {verdict}"));
    let lines = table("  ", &finding.lines.iter().map(row).collect::<Vec<_>>());
    [format!("{}: fitted to the {}", finding.title(), finding.transform())]
        .into_iter()
        .chain(lines)
        .chain(verdicts)
        .chain([String::new()])
        .collect()
}
