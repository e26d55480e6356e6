//! `greenroom check`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use greenroom_config::Error;
use greenroom_config::files::read_text;
use greenroom_config::tree::{Node, Source};
use greenroom_engine::maps::is_map;
use greenroom_engine::registry::Registry;
use greenroom_world::Problem;
use greenroom_world::spaces::Survey;
use serde_json::json;

use super::Changes;
use super::output::{Output, table};

#[derive(Args)]
pub(super) struct CheckArgs {
    /// A society, a study, a tournament or a market, or a map if its name ends in .map or .tmx; or the name of a built-in one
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
    pub(super) fn of(registry: &Registry, path: &Path) -> Self {
        let name = path.to_string_lossy();
        let built_ins = [
            (&registry.societies, Self::Society),
            (&registry.studies, Self::Study),
            (&registry.tournaments, Self::Tournament),
            (&registry.markets, Self::Market),
        ];
        if let Some((_, kind)) = built_ins.into_iter().find(|(catalogue, _)| catalogue.get(&name).is_ok()) {
            return kind;
        }
        let parse = |text| {
            let source = Source {
                label: name.to_string(),
                text: Some(text),
                folder: PathBuf::new(),
                is_trusted: false,
            };
            Node::parse(&Arc::new(source))
        };
        // Reading it as a society will say what is wrong with it.
        let Ok(table) = read_text(path).and_then(parse) else { return Self::Society };
        let has = |keys: &[&str]| keys.iter().any(|key| table.get(key).is_some());
        match () {
            () if has(&["extends", "world", "agents", "adventure"]) => Self::Society,
            () if has(&["lineups"]) => Self::Tournament,
            () if has(&["society", "seeds", "vary", "conditions", "factors", "sample"]) => Self::Study,
            () if has(&["providers", "request"]) => Self::Market,
            () => Self::Society,
        }
    }

    /// Its name and its command, unless it is a society.
    pub(super) fn elsewhere(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Society => None,
            Self::Study => Some(("study", "study")),
            Self::Tournament => Some(("tournament", "tournament")),
            Self::Market => Some(("market", "team")),
        }
    }
}

pub(super) fn check(registry: &Registry, args: CheckArgs) -> Result<Output, Error> {
    let label = args.file.display().to_string();
    let built_in_map = registry.maps.get(&label).ok().filter(|_| registry.societies.get(&label).is_err());
    if built_in_map.is_some() || is_map(&args.file) {
        if args.changes.seed.is_some() || !args.changes.settings.is_empty() {
            let problem = Problem::new("--seed and --set change a society, and this is a map");
            return Err(problem
                .help(format!("check it in a society: greenroom check newsroom --set world.map={label}"))
                .into());
        }
        let map = super::map::read(registry, &label)?;
        let survey = Survey::of(map.clone())?;
        return match survey.faults.first() {
            Some(fault) => Err(fault.clone().into()),
            None => Ok(super::map::describe(registry, &label, &map, &survey)),
        };
    }
    match FileKind::of(registry, &args.file) {
        FileKind::Study => return super::study::check(registry, &args.file, args.changes),
        FileKind::Tournament => return super::tournament::check(registry, &args.file, &args.changes),
        FileKind::Market => return super::team::check(registry, &args.file, &args.changes),
        FileKind::Society => {}
    }
    let society = args.changes.prepare(registry, args.file)?;
    let mut groups = BTreeMap::new();
    society.agents().for_each(|agent| *groups.entry((agent.group, agent.role, agent.side)).or_insert(0) += 1);
    let rows: Vec<Vec<String>> = groups
        .iter()
        .map(|((group, role, side), count)| {
            vec![group.to_string(), format!("{count} x {role}"), side.to_string()]
        })
        .collect();
    let setting = society.setting();
    let headline = format!(
        "{label} is a valid society: {} of {}, with {} agent{}",
        setting.duration,
        setting.game,
        society.agents().count(),
        if society.agents().count() == 1 { "" } else { "s" }
    );
    let json = json!({ "valid": true, "warnings": society.warnings(), "agents": society.agents().collect::<Vec<_>>(), "society": society.resolved });
    Ok(Output::new([headline].into_iter().chain(table("  ", &rows)).collect(), json))
}
