//! Reading a study file into a [`Plan`], with each mistake located in the file.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use greenroom_config::tree::{Change, Node, Reader, Value};
use greenroom_engine::loading::EMPTY_SOCIETY;
use greenroom_engine::metrics::PLATFORM_METRICS;
use greenroom_world::{Location, Problem, Span};
use serde::Deserialize;

use super::{Choice, Figure, Formula, Grid, PLAIN_KEYS, Plan, RUN_COLUMNS, StudyRequest};
use crate::tables::TableName;

const MAX_RUNS: u64 = 10_000_000;
const MAX_SEEDS: u64 = 100_000;
const DEFAULT_TOKEN_BUDGET: u64 = 10_000_000;
const DEFAULT_TICK_TIMEOUT: Span = Span::seconds(60);
const TICK_TIMEOUTS: RangeInclusive<Span> = Span::millis(100)..=Span::seconds(86_400);
const OTHER_KEYS: [&str; 8] =
    ["baseline", "set", "vary", "conditions", "factors", "sample", "metrics", "figures"];

#[derive(Deserialize)]
struct PlainKeys {
    question: Option<String>,
    seeds: Option<u64>,
    first_seed: Option<u32>,
    outcomes: Option<Vec<String>>,
    shares: Option<Vec<String>>,
    ignore_files: Option<Vec<String>>,
    files: Option<Vec<String>>,
    tick_timeout: Option<Span>,
    token_budget: Option<u64>,
    keep: Option<Vec<String>>,
    keep_role_failures: Option<bool>,
}

impl Plan {
    /// Reads the study's file, with the request's flags over it.
    pub fn read(request: StudyRequest) -> Result<Self, Problem> {
        let tree = request.tree()?;
        Self::from_tree(request, tree.clone()).map_err(|problem| tree.locate(problem))
    }

    fn from_tree(request: StudyRequest, tree: Node) -> Result<Self, Problem> {
        tree.check_keys(PLAIN_KEYS.into_iter().chain(OTHER_KEYS)).map_err(|problem| match problem.key() {
            Some("extends" | "world" | "agents") => problem.also(
                "a study names its society with `society = \"FILE\"`, and changes its keys under [set]",
            ),
            _ => problem,
        })?;
        let keys: PlainKeys =
            Reader::new(&tree.filtered(|key| key != "society" && PLAIN_KEYS.contains(&key))).read()?;
        let grid = Grid::read(&tree, &request.flags)?;
        let seeds = read_seeds(&request, &keys, grid.conditions)?;
        let tick_timeout = keys.tick_timeout.unwrap_or(DEFAULT_TICK_TIMEOUT);
        Problem::check_range("tick_timeout", tick_timeout, TICK_TIMEOUTS)?;
        let baseline = read_baseline(&tree, &grid).map_err(|problem| problem.at_key("baseline"))?;
        if keys.outcomes.as_ref().is_some_and(Vec::is_empty) {
            let problem = Problem::new("there are no outcomes").help("name a metric, or leave the key out");
            return Err(problem.at_key("outcomes"));
        }
        let derived =
            read_derived(&tree.table("metrics"), &grid).map_err(|problem| problem.at_key("metrics"))?;
        let figures = read_figures(&tree, &grid).map_err(|problem| problem.at_key("figures"))?;
        if baseline.is_empty() && figures.iter().any(|figure| figure.appearance.difference) {
            let problem = Problem::new("a figure of differences needs a `baseline`").help("add one");
            return Err(problem.at_key("figures"));
        }
        let (society, society_keys) =
            read_society(&tree, &request).map_err(|problem| problem.at_key("society"))?;
        Ok(Self {
            keep: read_keep(keys.keep.as_deref().unwrap_or_default(), &request)?,
            question: keys.question,
            society,
            society_keys,
            outcomes: outcomes(keys.outcomes, &derived, &figures),
            shares: keys.shares.unwrap_or_default(),
            files: keys.files.unwrap_or_default(),
            ignored_files: keys.ignore_files.unwrap_or_default(),
            keeps_role_failures: keys.keep_role_failures.unwrap_or(false),
            request,
            tree,
            seeds,
            grid,
            baseline,
            derived,
            figures,
            tick_timeout,
            token_budget: keys.token_budget.unwrap_or(DEFAULT_TOKEN_BUDGET),
        })
    }
}

/// Reads `society`, which is a name, a path, or a table that holds what a society's file would.
fn read_society(tree: &Node, request: &StudyRequest) -> Result<(String, Vec<Change>), Problem> {
    let Some(node) = tree.get("society") else { return Ok((request.default_society.clone(), Vec::new())) };
    if node.check_table().is_err() {
        return Ok((Reader::new(node).read()?, Vec::new()));
    }
    let base = match node.get("extends") {
        Some(name) => Reader::new(name).read().map_err(|problem| problem.at_key("extends"))?,
        None => EMPTY_SOCIETY.to_owned(),
    };
    // As with a society's file, the study's seeds take the place of its own.
    Ok((base, Change::all_in(&node.filtered(|key| key != "extends" && key != "seed"), &|_| false)?))
}

/// The tables that the file and the flag name, each once.
fn read_keep(in_file: &[String], request: &StudyRequest) -> Result<Vec<TableName>, Problem> {
    let mut names = BTreeSet::new();
    for name in in_file {
        names.insert(TableName::parse_kept(name).map_err(|problem| problem.at_key("keep"))?);
    }
    for name in &request.keep {
        names.insert(TableName::parse_kept(name).map_err(|problem| problem.at(Location::whole("--keep")))?);
    }
    Ok(names.into_iter().collect())
}

/// The metrics that are `listed`, or else those that are derived or drawn, each once.
fn outcomes(listed: Option<Vec<String>>, derived: &[(String, Formula)], figures: &[Figure]) -> Vec<String> {
    let names = listed.unwrap_or_else(|| {
        let drawn = figures.iter().flat_map(Figure::metric_names);
        derived.iter().map(|(name, _)| name).chain(drawn).cloned().collect()
    });
    let mut outcomes = Vec::new();
    for name in names {
        if !outcomes.contains(&name) {
            outcomes.push(name);
        }
    }
    outcomes
}

fn read_figures(tree: &Node, grid: &Grid) -> Result<Vec<Figure>, Problem> {
    let Some(node) = tree.get("figures") else { return Ok(Vec::new()) };
    let Value::List(tables) = &node.value else {
        return Err(node.wrong_type("a [[figures]] table, with two brackets, for each figure"));
    };
    let mut figures = Vec::new();
    for table in tables.iter() {
        let figure = Figure::read(table, grid).map_err(|problem| {
            let culprit = problem.key().and_then(|key| table.get(key)).unwrap_or(table);
            problem.at(culprit.location())
        })?;
        figures.push(figure);
    }
    Ok(figures)
}

fn read_seeds(
    request: &StudyRequest,
    keys: &PlainKeys,
    conditions: usize,
) -> Result<RangeInclusive<u64>, Problem> {
    let Some(count) = request.seeds.or(keys.seeds) else {
        let problem = Problem::new("the key `seeds` is missing");
        return Err(problem.help("add `seeds = 20`, for seeds 1 to 20 in each condition"));
    };
    let max_count = MAX_SEEDS.min(MAX_RUNS / conditions as u64);
    Problem::check_range("seeds", count, 1..=max_count).map_err(|problem| match request.seeds {
        Some(count) => problem.at(Location::whole(format!("--seeds {count}"))),
        None => problem,
    })?;
    let first = u64::from(keys.first_seed.unwrap_or(1));
    Ok(first..=first + count - 1)
}

/// Reads a table of levels, the name of a condition, or a value that only one varied key has.
fn read_baseline(tree: &Node, grid: &Grid) -> Result<Choice, Problem> {
    let Some(node) = tree.get("baseline") else { return Ok(Vec::new()) };
    let baseline = if node.entries().is_empty() { find_level(node, grid)? } else { grid.choice(node)? };
    if !baseline.is_empty() && baseline.iter().all(|&(factor, _)| grid.factors[factor].levels.len() == 1) {
        return Err(Problem::new("there is nothing to compare with it").help("add a condition or a value"));
    }
    Ok(baseline)
}

/// Chooses the one factor that has `node` among its levels.
fn find_level(node: &Node, grid: &Grid) -> Result<Choice, Problem> {
    let crossed = || grid.factors.iter().enumerate().filter(|(_, factor)| !factor.is_sampled);
    let found: Choice =
        crossed().filter_map(|(index, factor)| Some((index, factor.find(node).ok()?))).collect();
    match found[..] {
        [] => {
            let known = crossed().flat_map(|(_, factor)| &factor.levels).map(|level| &level.label);
            Err(Problem::unknown(
                "condition or varied value",
                node.text().unwrap_or(&node.to_string()),
                known,
            ))
        }
        [_] => Ok(found),
        [(first, _), ..] => Err(Problem::new(format!("several keys have the value {node}"))
            .help(format!("say which, as in baseline = {{ \"{}\" = {node} }}", grid.factors[first].key))),
    }
}

fn read_derived(table: &Node, grid: &Grid) -> Result<Vec<(String, Formula)>, Problem> {
    let entries = Change::all_in(table, &|_| false)?;
    let mut derived = Vec::new();
    for (index, Change { key: name, value }) in entries.iter().enumerate() {
        let locate = |problem: Problem| problem.at_key(name).at(value.location());
        let is_platforms = name.split_once('.').is_some_and(|(word, _)| PLATFORM_METRICS.contains(&word));
        let is_column = RUN_COLUMNS.contains(&name.as_str()) || grid.factor_index(name).is_ok();
        let is_repeated = entries[..index].iter().any(|earlier| earlier.key == *name);
        if is_platforms || is_column || is_repeated {
            return Err(locate(Problem::new("this name is taken").help("choose another")));
        }
        let text: String = Reader::new(value).read().map_err(locate)?;
        let formula = Formula::parse(&text).map_err(locate)?;
        let used = formula.metrics();
        if let Some(later) = entries[index..].iter().find(|later| used.contains(&later.key.as_str())) {
            let problem = Problem::new(format!("`{}` is not worked out yet", later.key));
            return Err(locate(
                problem.help("a formula may use the run's metrics, and derived ones above it"),
            ));
        }
        derived.push((name.clone(), formula));
    }
    Ok(derived)
}
