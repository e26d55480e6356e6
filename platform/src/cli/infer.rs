//! `greenroom infer`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use greenroom_config::spreadsheet::Layout;
use greenroom_config::{Error, files};
use greenroom_engine::observers::behaviour;
use greenroom_engine::records::RunFolder;
use greenroom_lab::infer;
use greenroom_lab::infer::{Estimate, Model};
use serde_json::{Map, Value, json};

use super::output::{Output, table};

#[derive(Args)]
pub(super) struct InferArgs {
    /// A run's behaviour.csv, or its folder
    behaviour: PathBuf,
    /// Only this player; give it again for more
    #[arg(long = "agent", value_name = "NAME")]
    agents: Vec<String>,
    /// Write a new society file, with a group that plays like each
    #[arg(long, value_name = "FILE")]
    clone: Option<PathBuf>,
    #[command(flatten)]
    layout: Layout,
    /// Print what the model reads, to fit it
    #[arg(long, hide = true)]
    summaries: bool,
}

pub(super) fn infer(args: &InferArgs) -> Result<Output, Error> {
    let sheet = behaviour::open(&args.behaviour, &args.layout)?;
    let summaries = infer::summarise(&sheet, &args.agents)?;
    if args.summaries {
        let rows: Value = summaries.iter().map(|(agent, summary)| (agent, json!(summary.numbers))).collect();
        return Ok(Output::new(vec![rows.to_string()], rows));
    }
    if summaries.values().all(|summary| summary.seconds == 0) {
        let problem = sheet.problem("no player to estimate is alive in two seconds on end");
        return Err(problem.help("give a row for each player and second").into());
    }
    let model = Model::built_in()?;
    let players: BTreeMap<_, _> =
        summaries.iter().map(|(agent, summary)| (agent, (summary, model.estimate(summary)))).collect();
    let mut lines = vec!["Each weight as a share of all ten, with its 95% interval.".to_owned()];
    for (agent, (summary, estimates)) in &players {
        lines.extend([
            String::new(),
            format!("{agent} ({}, {} seconds of choices)", summary.side, summary.seconds),
        ]);
        let row = |(name, Estimate { estimate, low, high, .. }): &(String, _)| {
            vec![name.clone(), format!("{estimate:.3}"), format!("{low:.3} to {high:.3}")]
        };
        lines.extend(table("  ", &estimates.iter().filter(|(_, one)| one.told).map(row).collect::<Vec<_>>()));
        let untold: Vec<&str> =
            estimates.iter().filter(|(_, one)| !one.told).map(|(name, _)| name.as_str()).collect();
        lines.extend(
            (!untold.is_empty()).then(|| format!("  cannot be told from the data: {}", untold.join(", "))),
        );
    }
    if let Some(file) = &args.clone {
        files::create(file, infer::clones(&players).as_bytes())?;
        lines.extend([String::new(), format!("The clones are in {}", file.display())]);
    }
    let of_player = |estimates: &infer::Estimates| {
        estimates.iter().map(|(name, one)| (name.clone(), json!(one))).collect::<Map<_, _>>()
    };
    let agents: Value =
        players.iter().map(|(agent, (_, estimates))| (*agent, of_player(estimates))).collect();
    let mut json = json!({ "agents": agents });
    if RunFolder::open(&args.behaviour)?.is_some_and(|run| !run.is_complete) {
        json["complete"] = false.into();
    }
    Ok(Output::new(lines, json))
}
