//! `greenroom check`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use greenroom_world::bodies::Physics;
use greenroom_world::games::{Ctf, CtfConfig, Game};
use greenroom_world::spaces::{Arena, Space};
use greenroom_world::{Problem, Stage, maps};
use serde_json::json;

use super::Changes;
use super::output::{Output, table};
use crate::files::read_text;
use crate::{Error, Platform};

#[derive(Args)]
pub(super) struct CheckArgs {
    /// A society, a study or a market, or a map if its name ends in .map; or the name of a built-in one
    file: PathBuf,
    #[command(flatten)]
    changes: Changes,
}

pub(super) fn is_map(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("map"))
}

/// What a TOML file, or a built-in name, is meant as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileKind {
    Society,
    Study,
    Market,
}

impl FileKind {
    pub(super) fn of(platform: &Platform, path: &Path) -> Self {
        let name = path.to_string_lossy();
        let built_ins = [
            (&platform.societies, Self::Society),
            (&platform.studies, Self::Study),
            (&platform.markets, Self::Market),
        ];
        if let Some((_, kind)) = built_ins.into_iter().find(|(catalogue, _)| catalogue.get(&name).is_ok()) {
            return kind;
        }
        let table: toml::Table = read_text(path).ok().and_then(|text| text.parse().ok()).unwrap_or_default();
        let has = |keys: &[&str]| keys.iter().any(|key| table.contains_key(*key));
        match () {
            () if has(&["extends", "world", "agents"]) => Self::Society,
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
            Self::Market => Some(("market", "team")),
        }
    }
}

pub(super) fn check(platform: &Platform, args: CheckArgs) -> Result<Output, Error> {
    let label = args.file.display().to_string();
    let built_in_map = platform.maps.get(&label).ok().filter(|_| platform.societies.get(&label).is_err());
    if built_in_map.is_some() || is_map(&args.file) {
        if args.changes.seed.is_some() || !args.changes.settings.is_empty() {
            let problem = Problem::new("--seed and --set change a society, and this is a map");
            return Err(problem
                .help(format!("check it in a society: greenroom check newsroom --set world.map={label}"))
                .into());
        }
        let text = built_in_map.map_or_else(|| read_text(&args.file), |text| Ok((*text).to_owned()))?;
        return Ok(check_map(&label, &text)?);
    }
    match FileKind::of(platform, &args.file) {
        FileKind::Study => return super::study::check(platform, &args.file, args.changes),
        FileKind::Market => return super::team::check(platform, &args.file, &args.changes),
        FileKind::Society => {}
    }
    let society = args.changes.prepare(platform, args.file)?;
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
        "{label} is a valid society: {} of {}, with {} agents",
        setting.duration,
        setting.game,
        society.agents().count()
    );
    let json = json!({ "valid": true, "warnings": society.warnings(), "agents": society.agents().collect::<Vec<_>>(), "society": society.resolved });
    Ok(Output::new([headline].into_iter().chain(table("  ", &rows)).collect(), json))
}

fn check_map(label: &str, text: &str) -> Result<Output, Problem> {
    let map = maps::parse(label, text)?;
    let (columns, rows) = (map.columns(), map.rows());
    let arena = Arena::new(map)?;
    // The default game is the one that a map's bases are for.
    let rulebook = Ctf::rulebook(&CtfConfig::default());
    if let Err(lack) = Stage::new(Arc::new(arena.clone()), Physics::default(), rulebook) {
        tracing::warn!("{label}: {}", lack.to_string().replace("\n  help:", ";"));
    }
    let marks: Vec<_> = arena
        .marks()
        .iter()
        .map(|mark| json!({ "kind": mark.kind, "side": mark.side, "place": mark.position }))
        .collect();
    let mut lines = vec![format!(
        "{label} is a valid map: {columns} by {rows} cells, with {} navigation points",
        arena.points().len()
    )];
    let bases: Vec<_> = arena
        .marks()
        .iter()
        .filter(|mark| mark.kind == greenroom_world::spaces::Mark::BASE)
        .map(|mark| mark.position)
        .collect();
    if let [first, second] = bases[..] {
        let cell = |place: glam::Vec3| format!("row {}, column {}", place.y.ceil(), place.x.ceil());
        lines.push(format!(
            "  bases at {} and at {}, {:.0} m apart by route",
            cell(first),
            cell(second),
            arena.distance(first, second)
        ));
    }
    Ok(Output::new(lines, json!({ "valid": true, "columns": columns, "rows": rows, "marks": marks })))
}
