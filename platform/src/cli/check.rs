//! `greenroom check`: works out what kind of file it is given, and checks that file without running anything.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use greenroom_config::Error;
use greenroom_config::files::read_text;
use greenroom_config::tree::{Node, Source};
use greenroom_engine::maps::is_map;
use greenroom_engine::registry::Registry;
use greenroom_engine::society::Society;
use greenroom_world::Problem;
use greenroom_world::spaces::Survey;
use serde_json::json;

use super::Changes;
use super::output::{Output, table};

#[derive(Args)]
pub(super) struct CheckArgs {
    /// A society, a study, a tournament or a market, or a map if its name ends in .map, .tmx, .osm or .osm.pbf; or the name of a built-in one
    file: PathBuf,
    #[command(flatten)]
    changes: Changes,
}

/// What a TOML file, or a built-in name, is meant as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileKind {
    Society,
    Study,
    Tournament,
    Market,
}

impl FileKind {
    /// The kind of a built-in name, or of a file as its top-level keys suggest.
    pub(super) fn of(registry: &Registry, path: &Path) -> Self {
        let name = path.to_string_lossy();
        let built_ins = [
            (&registry.societies, Self::Society),
            (&registry.studies, Self::Study),
            (&registry.tournaments, Self::Tournament),
            (&registry.markets, Self::Market),
        ];
        for (catalogue, kind) in built_ins {
            if catalogue.get(&name).is_ok() {
                return kind;
            }
        }
        // A file that cannot be parsed is taken for a society, and loading it will say what is wrong.
        let Ok(table) = parse_file(path) else { return Self::Society };
        let has_any = |keys: &[&str]| keys.iter().any(|key| table.get(key).is_some());
        let has_scenario = registry.scenarios.iter().any(|(name, ..)| table.get(name.as_str()).is_some());
        if has_scenario || has_any(&["extends", "world", "agents"]) {
            Self::Society
        } else if has_any(&["lineups"]) {
            Self::Tournament
        } else if has_any(&["society", "seeds", "vary", "conditions", "factors", "sample"]) {
            Self::Study
        } else if has_any(&["providers", "request"]) {
            Self::Market
        } else {
            Self::Society
        }
    }

    /// The word for this kind and the command that takes it, or `None` for a society.
    pub(super) fn elsewhere(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Society => None,
            Self::Study => Some(("study", "study")),
            Self::Tournament => Some(("tournament", "tournament")),
            Self::Market => Some(("market", "team")),
        }
    }
}

fn parse_file(path: &Path) -> Result<Node, Problem> {
    let source = Source {
        label: path.display().to_string(),
        text: Some(read_text(path)?),
        folder: PathBuf::new(),
        is_trusted: false,
    };
    Node::parse(&Arc::new(source))
}

pub(super) fn check(registry: &Registry, args: CheckArgs) -> Result<Output, Error> {
    let label = args.file.display().to_string();
    let is_built_in_map = registry.maps.get(&label).is_ok() && registry.societies.get(&label).is_err();
    if is_built_in_map || is_map(&args.file) {
        return check_map(registry, &label, &args.changes);
    }
    match FileKind::of(registry, &args.file) {
        FileKind::Study => super::study::check(registry, &args.file, args.changes),
        FileKind::Tournament => super::tournament::check(registry, &args.file, &args.changes),
        FileKind::Market => super::team::check(registry, &args.file, &args.changes),
        FileKind::Society => {
            let society = args.changes.prepare(registry, args.file, None)?;
            Ok(describe_society(&label, &society))
        }
    }
}

fn check_map(registry: &Registry, label: &str, changes: &Changes) -> Result<Output, Error> {
    if changes.seed.is_some() || !changes.settings.is_empty() {
        let problem = Problem::new("--seed and --set change a society, and this is a map")
            .help(format!("check it in a society: greenroom check newsroom --set world.map={label}"));
        return Err(problem.into());
    }
    let map = super::map::read(registry, label)?;
    let survey = Survey::of(map.clone())?;
    if let Some(fault) = survey.faults.first() {
        return Err(fault.clone().into());
    }
    Ok(super::map::describe(registry, label, &map, &survey))
}

/// A headline, and a row for each group and side.
fn describe_society(label: &str, society: &Society) -> Output {
    let agents: Vec<_> = society.agents().collect();
    let mut counts = BTreeMap::new();
    for agent in &agents {
        *counts.entry((agent.group, agent.role, agent.side)).or_insert(0) += 1;
    }
    let mut rows = Vec::new();
    for ((group, role, side), count) in counts {
        rows.push(vec![group.to_string(), format!("{count} x {role}"), side.to_string()]);
    }

    let setting = society.setting();
    let noun = if agents.len() == 1 { "agent" } else { "agents" };
    let mut lines = vec![format!(
        "{label} is a valid society: {} of {}, with {} {noun}",
        setting.duration,
        setting.game,
        agents.len()
    )];
    lines.extend(table("  ", &rows));
    let json = json!({ "valid": true, "warnings": society.warnings(), "agents": agents, "society": society.resolved });
    Output::new(lines, json)
}
