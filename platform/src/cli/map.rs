//! `greenroom map`, which checks, draws and converts a map, or finds the routes of a Moving AI scenario on it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use greenroom_agents::runtime::Loader;
use greenroom_config::Error;
use greenroom_config::files::{create, has_extension, read_bytes, read_text};
use greenroom_config::tree::{Node, Source};
use greenroom_engine::loading::{Files, Recipe};
use greenroom_engine::maps::{GENERATED, TOWN, picture};
use greenroom_engine::registry::{GameEntry, Registry};
use greenroom_world::bodies::Physics;
use greenroom_world::games::Rulebook;
use greenroom_world::maps::{self, Bounds, Map};
use greenroom_world::spaces::{Arena, Pathfinder, Space, Survey};
use greenroom_world::{Problem, Side, Stage};
use serde_json::{Value, json};

use super::output::{Output, table};

/// Scenarios give their lengths to two decimal places.
const TOLERANCE: f64 = 0.01;
const MAX_ROUTES_SHOWN: usize = 20;
/// The seed of a generated map, unless the user gives one.
pub(super) const DEFAULT_SEED: u64 = 1;

#[derive(Args, Default)]
pub(super) struct MapArgs {
    /// A .map, .tmx, .osm or .osm.pbf file, the name of a built-in map, "generated" or "town"
    map: String,
    /// Give the length of the shortest route for each row of a Moving AI scenario
    #[arg(long, value_name = "SCEN", conflicts_with = "out")]
    routes: Option<PathBuf>,
    /// Write it to a new file: a picture if the name ends in .svg, or a map if in .map or .tmx
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The width of a generated map, in metres [default: 80, or 600 for a town]
    #[arg(long, value_name = "METRES")]
    size: Option<usize>,
    /// The seed of a generated map [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The sides that a generated map is for [default: red,blue]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    sides: Vec<String>,
    /// The part of an OpenStreetMap extract to use, in degrees
    #[arg(long, value_name = "WEST,SOUTH,EAST,NORTH", allow_hyphen_values = true)]
    bounds: Option<String>,
}

pub(super) fn map(registry: &Registry, args: &MapArgs) -> Result<Output, Error> {
    let map = load(registry, args)?;
    if let Some(scenario) = &args.routes {
        return Ok(routes(map, scenario)?);
    }
    let survey = Survey::of(map.clone())?;
    let mut output = describe(registry, &args.map, &map, &survey);
    let marked = map.with_marks(survey.arena.marks());
    let Some(path) = &args.out else {
        let mut lines = picture::text(&marked);
        lines.push(String::new());
        lines.extend(output.lines);
        return Ok(Output { lines, ..output });
    };
    if has_extension(path, "svg") {
        create(path, picture::svg(&survey.arena, &map).as_bytes())?;
    } else {
        write(&marked, path)?;
    }
    output.lines.push(format!("Wrote {}", path.display()));
    Ok(output)
}

/// Reads or generates a map that the user names on the command line.
pub(super) fn read(registry: &Registry, name: &str) -> Result<Map, Problem> {
    load(registry, &MapArgs { map: name.to_owned(), ..MapArgs::default() })
}

fn load(registry: &Registry, args: &MapArgs) -> Result<Map, Problem> {
    let name = args.map.as_str();
    if args.bounds.is_some() && !maps::is_extract(name) {
        let problem = Problem::new("--bounds is for an OpenStreetMap extract");
        return Err(problem.help("leave it out, or give an .osm or .osm.pbf file"));
    }
    if name == GENERATED {
        return generate(args);
    }
    if !args.sides.is_empty() {
        let problem = Problem::new("--sides is for a generated map");
        return Err(problem.help(format!("leave it out, or use the map `{GENERATED}`")));
    }
    if name == TOWN {
        return maps::generate_town(
            args.size.unwrap_or(maps::TOWN_SIZE),
            args.seed.unwrap_or(maps::TOWN_SEED),
        );
    }
    if args.size.is_some() || args.seed.is_some() {
        let problem = Problem::new("--size and --seed are for a generated map");
        return Err(problem.help(format!("leave them out, or use the map `{GENERATED}` or `{TOWN}`")));
    }
    if maps::is_extract(name) {
        let bounds = args
            .bounds
            .as_deref()
            .map(parse_bounds)
            .transpose()
            .map_err(|problem| problem.context("--bounds"))?;
        return maps::parse_extract(name, &read_bytes(name.as_ref())?, bounds).map_err(with_bounds_flag);
    }
    read_text_map(registry, name)
}

fn generate(args: &MapArgs) -> Result<Map, Problem> {
    let in_flag = |problem: Problem| problem.context("--sides");
    let sides: Vec<Side> =
        args.sides.iter().map(|name| Side::new(name)).collect::<Result<_, _>>().map_err(in_flag)?;
    Side::check_playing(&sides).map_err(in_flag)?;
    let seed = args.seed.unwrap_or(DEFAULT_SEED);
    let map = maps::generate_for(args.size.unwrap_or(maps::default_size(sides.len())), seed, &sides)?;
    if sides.is_empty() {
        return Ok(map);
    }
    Ok(map.with_marks(Arena::new(map.clone())?.for_run(seed, &sides)?.marks()))
}

/// Takes the numbers bare or in brackets, so that they can be pasted from a society or an error.
fn parse_bounds(text: &str) -> Result<Bounds, Problem> {
    let words = text.split([',', ' ', '[', ']']).filter(|word| !word.is_empty());
    let number = |word: &str| {
        word.parse().map_err(|_| {
            Problem::new(format!("`{word}` is not a number")).help("give WEST,SOUTH,EAST,NORTH in degrees")
        })
    };
    Bounds::new(&words.map(number).collect::<Result<Vec<f64>, _>>()?)
}

/// Says how to pass the bounds that an error suggests, since it gives them as a society would.
fn with_bounds_flag(problem: Problem) -> Problem {
    match problem.to_string().split_once("bounds = ") {
        Some((_, bounds)) => problem.also(format!("for `greenroom map`, that is --bounds \"{bounds}\"")),
        None => problem,
    }
}

/// Reads a built-in map or a file, with any tilesets and templates.
fn read_text_map(registry: &Registry, name: &str) -> Result<Map, Problem> {
    // No society names this map, so the loader is given an empty table. A path that the user typed is trusted.
    let files = Files::new(registry, &Recipe::new(""));
    let table = empty_table();
    let loader = files.within(&table);
    let file = loader.read("map", name).map_err(Problem::without_society_key)?;
    let open = |path: &str| {
        loader
            .read_beside("map", name, path)
            .map(|part| (part.source, part.text))
            .map_err(Problem::without_society_key)
    };
    maps::parse_with(&file.source, &file.text, &open)
}

/// Writes a map as `.map` or `.tmx`. A map for Tiled gets its tileset's picture beside it, unless that is there.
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
    let image = path.with_file_name(maps::TILESET_IMAGE);
    if !image.exists() {
        create(&image, include_bytes!("../../assets/maps/greenroom-tiles.png"))?;
    }
    Ok(())
}

/// The registered games that a map can host, and what it lacks for each of the others.
#[derive(Default)]
struct GameSupport {
    games: Vec<&'static str>,
    lacks: serde_json::Map<String, Value>,
}

impl GameSupport {
    fn of(registry: &Registry, survey: &Survey) -> Self {
        let mut support = Self::default();
        if !survey.faults.is_empty() {
            return support;
        }
        for (name, _, game) in registry.games.iter() {
            let rulebook = rulebook_for(game, &survey.sides);
            match Stage::new(Arc::new(survey.arena.clone()), Physics::default(), rulebook) {
                Ok(_) => support.games.push(name.as_str()),
                Err(lack) => {
                    support.lacks.insert(name.to_string(), one_line(&lack).into());
                }
            }
        }
        support
    }
}

/// A game's rulebook for the sides that have a base, if the map names sides of its own and the game can take them.
fn rulebook_for(game: &GameEntry, sides: &[Side]) -> Rulebook {
    if sides.iter().any(|side| side.is_custom())
        && let Ok((rulebook, _)) = (game.prepare)(&empty_table(), Some(sides))
    {
        return rulebook;
    }
    game.standard.clone()
}

fn empty_table() -> Node {
    Node::from_json(&json!({}), &Source::trusted(String::new()))
}

fn one_line(problem: &Problem) -> String {
    problem.to_string().replace("\n  help:", ";")
}

/// `None` for a map whose sides were not compared.
fn is_fair(survey: &Survey) -> Option<bool> {
    survey.territory.is_some().then_some(survey.unfairness.is_empty())
}

/// What the survey found, as rows of a label and a sentence.
fn findings(survey: &Survey, support: &GameSupport) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    let mut add = |label: &str, text: &str| rows.push(vec![label.to_owned(), text.to_owned()]);
    for fault in &survey.faults {
        add("Fault", &one_line(fault));
    }
    if !support.games.is_empty() {
        add("Games", &support.games.join(", "));
    }
    for lack in support.lacks.values().filter_map(Value::as_str) {
        add("Lacks", lack);
    }
    if survey.arena.was_completed() {
        add("Placed", "it names no bases, so they and what else the games need are placed");
    }
    if let Some(is_fair) = is_fair(survey) {
        let joint = if survey.sides.len() > 2 { " / " } else { " and " };
        let mut routes = Vec::new();
        for (kind, metres) in &survey.metres {
            let figures: Vec<String> = metres.iter().map(|metres| format!("{metres:.0}")).collect();
            routes.push(format!("{kind} {}", figures.join(joint)));
        }
        let sides: Vec<String> = survey.sides.iter().map(|side| format!("from {side}")).collect();
        add("Metres", &format!("{}: {}", sides.join(joint), routes.join(", ")));
        if is_fair {
            add("Fair", if survey.is_mirrored { "yes, it is mirrored" } else { "near enough" });
        }
    }
    for reason in &survey.unfairness {
        add("Unfair", reason);
    }
    for note in &survey.notes {
        add("Note", note);
    }
    rows
}

/// Says whether a map is valid and fair, and which games it can host.
pub(super) fn describe(registry: &Registry, label: &str, map: &Map, survey: &Survey) -> Output {
    let support = GameSupport::of(registry, survey);
    let is_valid = survey.faults.is_empty();
    let verdict = if is_valid { "is a valid map" } else { "cannot be played" };
    let columns = map.columns();
    let rows = map.rows();
    let playable = survey.playable_cells;
    let mut lines =
        vec![format!("{label} {verdict}: {columns} by {rows} cells, of which {playable} can be walked to")];
    let mut found = findings(survey, &support);
    if !map.addresses().is_empty() {
        found.push(vec!["Addresses".to_owned(), map.addresses().len().to_string()]);
    }
    lines.extend(table("  ", &found));

    let marks: Vec<Value> = survey
        .arena
        .marks()
        .iter()
        .map(|mark| json!({ "kind": mark.kind, "side": mark.side, "place": mark.position }))
        .collect();
    let addresses: Vec<Value> = map
        .addresses()
        .iter()
        .map(|address| json!({ "name": address.name, "place": address.position }))
        .collect();
    let json = json!({
        "valid": is_valid,
        "columns": columns,
        "rows": rows,
        "playable": playable,
        "marks": marks,
        "addresses": addresses,
        "credit": map.credit(),
        "games": support.games,
        "lacks": support.lacks,
        "faults": survey.faults.iter().map(one_line).collect::<Vec<_>>(),
        "fair": is_fair(survey),
        "mirrored": survey.is_mirrored,
        "unfairness": survey.unfairness,
        "sides": survey.sides,
        "territory": survey.territory,
        "metres": survey.metres,
        "notes": survey.notes,
    });
    Output { lines, json, is_success: is_valid }
}

/// Finds the shortest route for each row of a scenario, and compares its length with the one stated.
fn routes(map: Map, path: &Path) -> Result<Output, Problem> {
    let scenario = maps::parse_scenario(&path.display().to_string(), &read_text(path)?, &map)?;
    warn_of_bad_rows(&scenario, path);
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
    let agreeing =
        journeys.iter().zip(&lengths).filter(|(journey, found)| agree(journey.length, **found)).count();
    let found = lengths.iter().flatten().count();
    lines.push(format!("{found} of {count} have a route, and {agreeing} are as the scenario states"));
    Ok(Output::new(lines, json!({ "lengths": lengths })))
}

/// Whether the stated length and the one found are the same, or both say that there is no route.
fn agree(stated: Option<f64>, found: Option<f64>) -> bool {
    match (stated, found) {
        (Some(stated), Some(found)) => (stated - found).abs() <= TOLERANCE,
        (None, None) => true,
        _ => false,
    }
}

/// Warns of rows that do not fit the map. Warnings go to standard error, so they are seen with `--json` too.
fn warn_of_bad_rows(scenario: &maps::Scenario, path: &Path) {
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
