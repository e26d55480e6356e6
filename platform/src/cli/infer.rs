//! `greenroom infer`: each player's weights, estimated from its behaviour.

use std::path::PathBuf;

use clap::Args;
use greenroom_config::spreadsheet::Layout;
use greenroom_config::{Error, files};
use greenroom_engine::observers::behaviour;
use greenroom_engine::records::RunFolder;
use greenroom_lab::infer;
use greenroom_lab::infer::{Estimate, Model, Player};
use serde_json::{Value, json};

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
        let rows: Value = summaries.iter().map(|(name, summary)| (name, json!(summary.statistics))).collect();
        return Ok(Output::new(vec![rows.to_string()], rows));
    }
    if summaries.values().all(|summary| summary.free_seconds == 0) {
        let problem = sheet.problem("no player to estimate is alive in two seconds on end");
        return Err(problem.help("give a row for each player and second").into());
    }
    let model = Model::built_in()?;
    let players: Vec<Player> =
        summaries.into_iter().map(|(name, summary)| model.estimate(name, summary)).collect();

    let mut lines = vec!["Each weight as a share of all ten, with its 95% interval.".to_owned()];
    for player in &players {
        lines.push(String::new());
        lines.extend(describe(player));
    }
    if let Some(file) = &args.clone {
        files::create(file, infer::clone_society(&players).as_bytes())?;
        lines.push(String::new());
        lines.push(format!("The clones are in {}", file.display()));
    }
    let agents: Value = players.iter().map(|player| (&player.name, estimates_as_json(player))).collect();
    let unfamiliar: Vec<&str> =
        players.iter().filter(|player| !player.is_familiar).map(|player| player.name.as_str()).collect();
    let mut json = json!({ "agents": agents, "unfamiliar": unfamiliar });
    if RunFolder::open(&args.behaviour)?.is_some_and(|run| !run.is_complete) {
        json["complete"] = false.into();
    }
    Ok(Output::new(lines, json))
}

/// A heading, a table of the weights that could have made a difference, and a list of the others.
fn describe(player: &Player) -> Vec<String> {
    let Player { name, summary, .. } = player;
    let mut lines = vec![format!("{name} ({}, {} seconds of choices)", summary.side, summary.free_seconds)];
    if !player.is_familiar {
        lines.push("  cannot tell: it plays unlike any participant that the model was fitted on".to_owned());
        return lines;
    }
    let mut rows = Vec::new();
    let mut irrelevant = Vec::new();
    for (weight, Estimate { estimate, low, high, told, was_relevant }) in &player.estimates {
        if *was_relevant {
            let remark = if *told { "" } else { " (a guess)" };
            rows.push(vec![
                weight.clone(),
                format!("{estimate:.3}"),
                format!("{low:.3} to {high:.3}{remark}"),
            ]);
        } else {
            irrelevant.push(weight.as_str());
        }
    }
    lines.extend(table("  ", &rows));
    if !irrelevant.is_empty() {
        lines.push(format!("  cannot tell, since the choice hardly arose: {}", irrelevant.join(", ")));
    }
    lines
}

fn estimates_as_json(player: &Player) -> Value {
    player.estimates.iter().map(|(weight, estimate)| (weight, json!(estimate))).collect()
}
