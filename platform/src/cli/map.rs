//! `greenroom map`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use greenroom_agents::runtime::Loader;
use greenroom_config::Error;
use greenroom_config::files::{create, has_extension, read_text};
use greenroom_config::tree::{Node, Source};
use greenroom_engine::loading::{Files, Recipe};
use greenroom_engine::maps::{GENERATED, USUAL_SIZE, picture};
use greenroom_engine::registry::Registry;
use greenroom_world::bodies::Physics;
use greenroom_world::maps::{self, Map};
use greenroom_world::spaces::{Pathfinder, Space, Survey};
use greenroom_world::{Problem, Stage};
use serde_json::{Value, json};

use super::output::{Output, table};

/// Scenarios give their lengths to two decimal places.
const TOLERANCE: f64 = 0.01;
const MAX_ROUTES_SHOWN: usize = 20;

#[derive(Args)]
pub(super) struct MapArgs {
    /// A .map or .tmx file, the name of a built-in map, or "generated"
    map: String,
    /// Give the length of the shortest route for each row of a Moving AI scenario
    #[arg(long, value_name = "SCEN", conflicts_with = "out")]
    routes: Option<PathBuf>,
    /// Write it to a new file: a picture if the name ends in .svg, or a map if in .map or .tmx
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The width of a generated map, in metres [default: 80]
    #[arg(long, value_name = "METRES")]
    size: Option<usize>,
    /// The seed of a generated map [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub(super) fn map(registry: &Registry, args: &MapArgs) -> Result<Output, Error> {
    let map = match (args.map.as_str(), args.size, args.seed) {
        (GENERATED, size, seed) => {
            maps::parse(GENERATED, &maps::generate(size.unwrap_or(USUAL_SIZE), seed.unwrap_or(1))?)?
        }
        (name, None, None) => read(registry, name)?,
        _ => {
            let problem = Problem::new("--size and --seed are for a generated map");
            return Err(problem.help(format!("leave them out, or use: greenroom map {GENERATED}")).into());
        }
    };
    if let Some(scenario) = &args.routes {
        return Ok(routes(map, scenario)?);
    }
    let survey = Survey::of(map.clone())?;
    let (mut output, marked) =
        (describe(registry, &args.map, &map, &survey), map.with_marks(survey.arena.marks()));
    match &args.out {
        Some(path) if has_extension(path, "svg") => {
            create(path, picture::svg(&survey.arena, &map).as_bytes())?
        }
        Some(path) => write(&marked, path)?,
        None => drop(output.lines.splice(0..0, picture::text(&marked).into_iter().chain([String::new()]))),
    }
    output.lines.extend(args.out.as_ref().map(|path| format!("Wrote {}", path.display())));
    Ok(output)
}

/// A map that the user names on the command line, with any tilesets and templates.
pub(super) fn read(registry: &Registry, name: &str) -> Result<Map, Problem> {
    if name == GENERATED {
        return maps::parse(GENERATED, &maps::generate(USUAL_SIZE, 1)?);
    }
    let (files, table) = (
        Files::new(registry, &Recipe::new("")),
        Node::from_json(&json!({}), &Source::trusted(String::new())),
    );
    let loader = files.within(&table);
    let file = loader.read("map", name).map_err(Problem::settled)?;
    let open = |path: &str| {
        loader.read_beside("map", name, path).map(|part| (part.source, part.text)).map_err(Problem::settled)
    };
    maps::parse_with(&file.source, &file.text, &open)
}

/// A map for Tiled gets its tileset's picture beside it, unless that is there.
pub(super) fn write(map: &Map, path: &Path) -> Result<(), Error> {
    if has_extension(path, "map") {
        return create(path, maps::to_text(map).as_bytes());
    }
    if !has_extension(path, "tmx") {
        let problem =
            Problem::new(format!("`{}` is not a kind of file that a map can be written as", path.display()));
        return Err(problem.help("end its name in .svg, .map or .tmx").into());
    }
    create(path, maps::to_tiled(map).as_bytes())?;
    match path.with_file_name(maps::TILESET_IMAGE) {
        image if image.exists() => Ok(()),
        image => create(&image, include_bytes!("../../assets/maps/greenroom-tiles.png")),
    }
}

pub(super) fn describe(registry: &Registry, label: &str, map: &Map, survey: &Survey) -> Output {
    let Survey { arena, faults, unfairness, notes, .. } = survey;
    let one_line = |problem: &Problem| problem.to_string().replace("\n  help:", ";");
    let (mut games, mut lacks) = (Vec::new(), serde_json::Map::new());
    for (name, _, game) in registry.games.iter().filter(|_| faults.is_empty()) {
        match Stage::new(Arc::new(arena.clone()), Physics::default(), game.standard.clone()) {
            Ok(_) => games.push(name.as_str()),
            Err(lack) => drop(lacks.insert(name.to_string(), one_line(&lack).into())),
        }
    }
    let is_fair = survey.territory.map(|_| unfairness.is_empty());
    let verdict = if faults.is_empty() { "is a valid map" } else { "cannot be played" };
    let (columns, rows, playable) = (map.columns(), map.rows(), survey.playable_cells);
    let mut lines =
        vec![format!("{label} {verdict}: {columns} by {rows} cells, of which {playable} can be walked to")];
    let mut facts: Vec<(&str, String)> = faults.iter().map(|fault| ("Fault", one_line(fault))).collect();
    facts.extend((!games.is_empty()).then(|| ("Games", games.join(", "))));
    facts.extend(lacks.values().filter_map(Value::as_str).map(|lack| ("Lacks", lack.to_owned())));
    facts.extend(
        arena
            .was_completed()
            .then(|| ("Placed", "it names no bases, so they and what else the games need are placed".into())),
    );
    let routes = survey.metres.iter().map(|(kind, [red, blue])| format!("{kind} {red:.0} and {blue:.0}"));
    facts.extend(
        is_fair.map(|_| {
            ("Metres", format!("from red and from blue: {}", routes.collect::<Vec<_>>().join(", ")))
        }),
    );
    facts
        .extend((is_fair == Some(true)).then(|| {
            ("Fair", if survey.is_mirrored { "yes, it is mirrored" } else { "near enough" }.into())
        }));
    facts.extend(unfairness.iter().map(|way| ("Unfair", way.clone())));
    facts.extend(notes.iter().map(|note| ("Note", note.clone())));
    lines.extend(table(
        "  ",
        &facts.into_iter().map(|(label, fact)| vec![label.to_owned(), fact]).collect::<Vec<_>>(),
    ));

    let marks: Vec<Value> = arena
        .marks()
        .iter()
        .map(|mark| json!({ "kind": mark.kind, "side": mark.side, "place": mark.position }))
        .collect();
    let json = json!({
        "valid": faults.is_empty(), "columns": columns, "rows": rows, "playable": playable, "marks": marks,
        "games": games, "lacks": lacks, "faults": faults.iter().map(one_line).collect::<Vec<_>>(),
        "fair": is_fair, "mirrored": survey.is_mirrored, "unfairness": unfairness,
        "territory": survey.territory, "metres": survey.metres, "notes": notes,
    });
    Output { lines, json, is_success: faults.is_empty() }
}

fn routes(map: Map, path: &Path) -> Result<Output, Problem> {
    let scenario = maps::parse_scenario(&path.display().to_string(), &read_text(path)?, &map)?;
    warn_of_misfits(&scenario, path);
    let journeys = scenario.journeys;
    let pathfinder = Pathfinder::new(map, journeys.len());
    let lengths: Vec<Option<f64>> =
        journeys.iter().map(|journey| pathfinder.length(journey.from, journey.to)).collect();

    let shown = |length: Option<f64>| length.map_or("none".to_owned(), |length| format!("{length:.2}"));
    let mut rows = vec![["from", "to", "length", "stated"].map(String::from).to_vec()];
    for (journey, &length) in journeys.iter().zip(&lengths).take(MAX_ROUTES_SHOWN) {
        let [from, to] = [journey.from, journey.to].map(|(x, y)| format!("{x}, {y}"));
        let found = match &journey.obstacle {
            Some(obstacle) => format!("none: {obstacle}"),
            None => shown(length),
        };
        rows.push(vec![from, to, found, shown(journey.length)]);
    }
    let mut lines = table("", &rows);
    let count = lengths.len();
    if count > MAX_ROUTES_SHOWN {
        lines.push(format!("... and {} more, which --json gives", count - MAX_ROUTES_SHOWN));
    }
    let agrees = |(journey, length): &(&maps::Journey, &Option<f64>)| match journey.length.zip(**length) {
        Some((stated, length)) => (stated - length).abs() <= TOLERANCE,
        None => journey.length == **length,
    };
    let agreeing = journeys.iter().zip(&lengths).filter(agrees).count();
    let found = lengths.iter().flatten().count();
    lines.push(format!("{found} of {count} have a route, and {agreeing} are as the scenario states"));
    Ok(Output::new(lines, json!({ "lengths": lengths })))
}

/// These go to standard error, so that they are seen with `--json` too.
fn warn_of_misfits(scenario: &maps::Scenario, path: &Path) {
    let path = path.display();
    if let Some(mismatch) = &scenario.mismatch {
        tracing::warn!("{path}: {mismatch}");
    }
    let mut blocked =
        scenario.journeys.iter().filter_map(|journey| Some((journey.line, journey.obstacle.as_ref()?)));
    for (line, obstacle) in blocked.by_ref().take(MAX_ROUTES_SHOWN) {
        tracing::warn!("{path}:{line}: {obstacle}, so there is no route");
    }
    let more = blocked.count();
    if more > 0 {
        tracing::warn!("{path}: {more} more rows have a start or a goal that is not floor");
    }
}
