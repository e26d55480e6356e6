//! Study files: from text to conditions, seeds and what to make of them. Nothing here reads a society.

mod figure;
mod formula;
mod grid;
mod levels;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use figure::{Dimension, Figure, METRIC};
pub(crate) use formula::Formula;
use greenroom_config::tree::{Change, Node, Reader, Source, Value};
use greenroom_engine::loading::{Files, Recipe};
use greenroom_engine::metrics::PLATFORM_METRICS;
use greenroom_engine::registry::Registry;
use greenroom_world::{Location, Problem, Span};
pub(crate) use grid::{Choice, Grid};
use serde::{Deserialize, Serialize};

use super::Shard;

const MAX_CONDITIONS: usize = 100_000;
const MAX_RUNS: u64 = 10_000_000;
const MAX_SEEDS: u64 = 100_000;
const PLAIN_KEYS: [&str; 8] =
    ["question", "society", "seeds", "first_seed", "outcomes", "files", "tick_timeout", "keep_role_failures"];
const OTHER_KEYS: [&str; 8] =
    ["baseline", "set", "vary", "conditions", "factors", "sample", "metrics", "figures"];
/// The columns of `results.csv` that are neither keys nor metrics.
pub(crate) const RUN_COLUMNS: [&str; 3] = ["seed", "status", "digest"];

/// A study as the user gave it. A worker, or a merge on another machine, makes the same plan from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Brief {
    pub name: String,
    pub(super) label: String,
    pub(super) text: String,
    pub(super) folder: PathBuf,
    pub(super) is_built_in: bool,
    pub(super) default_society: String,
    pub seeds: Option<u64>,
    pub flags: Vec<(String, String)>,
    pub trust: bool,
    pub shard: Shard,
}

#[derive(Deserialize)]
struct PlainKeys {
    question: Option<String>,
    society: Option<String>,
    seeds: Option<u64>,
    first_seed: Option<u32>,
    outcomes: Option<Vec<String>>,
    files: Option<Vec<String>>,
    tick_timeout: Option<Span>,
    keep_role_failures: Option<bool>,
}

impl Brief {
    /// The whole of the study with this built-in name, or in this file, as it is written.
    pub fn open(registry: &Registry, study: &Path) -> Result<Self, Problem> {
        let source = Files::new(registry, &Recipe::new(study)).named(study, &registry.studies)?;
        Ok(Self {
            name: study.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            label: source.label.clone(),
            text: source.text.clone().unwrap_or_default(),
            folder: source.folder.clone(),
            is_built_in: source.is_trusted,
            default_society: registry.default_society.to_string(),
            seeds: None,
            flags: Vec::new(),
            trust: false,
            shard: Shard::WHOLE,
        })
    }

    fn tree(&self) -> Result<Node, Problem> {
        let (label, text, folder) = (self.label.clone(), Some(self.text.clone()), self.folder.clone());
        Node::parse(&Arc::new(Source { label, text, folder, is_trusted: self.is_built_in }))
    }
}

pub struct Plan {
    pub(crate) brief: Brief,
    pub(super) tree: Node,
    pub question: Option<String>,
    pub(crate) society: String,
    pub seeds: RangeInclusive<u64>,
    pub grid: Grid,
    /// Empty where nothing is compared.
    pub(crate) baseline: Choice,
    /// In the order written, so that one may use those before it.
    pub(super) derived: Vec<(String, Formula)>,
    /// The metrics that the study is about, or none if it does not say.
    pub(super) outcomes: Vec<String>,
    pub(super) figures: Vec<Figure>,
    pub(super) files: Vec<String>,
    pub(super) tick_timeout: Span,
    /// Whether a run in which a role was restarted or retired counts like any other.
    pub(super) keeps_role_failures: bool,
}

impl Plan {
    pub fn read(brief: Brief) -> Result<Self, Problem> {
        let tree = brief.tree()?;
        Self::from_tree(brief, tree.clone()).map_err(|problem| tree.locate(problem))
    }

    fn from_tree(brief: Brief, tree: Node) -> Result<Self, Problem> {
        tree.check_keys(PLAIN_KEYS.into_iter().chain(OTHER_KEYS)).map_err(|problem| match problem.key() {
            Some("extends" | "world" | "agents") => problem.also(
                "a study names its society with `society = \"FILE\"`, and changes its keys under [set]",
            ),
            _ => problem,
        })?;
        let keys: PlainKeys = Reader::new(&tree.filtered(|key| PLAIN_KEYS.contains(&key))).read()?;
        let grid = Grid::read(&tree, &brief.flags)?;
        let seeds = seeds(&brief, &keys, grid.conditions)?;
        let tick_timeout = keys.tick_timeout.unwrap_or(Span::seconds(60));
        Problem::check_range("tick_timeout", tick_timeout, Span::millis(100)..=Span::seconds(86_400))?;
        let baseline = tree.get("baseline").map_or(Ok(Vec::new()), |node| baseline(node, &grid));
        let baseline = baseline.map_err(|problem| problem.at_key("baseline"))?;
        if baseline.iter().all(|&(factor, _)| grid.factors[factor].levels.len() == 1) && !baseline.is_empty()
        {
            return Err(Problem::new("there is nothing to compare with it")
                .help("add a condition or a value")
                .at_key("baseline"));
        }
        if keys.outcomes.as_ref().is_some_and(Vec::is_empty) {
            return Err(Problem::new("there are no outcomes")
                .help("name a metric, or leave the key out")
                .at_key("outcomes"));
        }
        let derived = derived(&tree.table("metrics"), &grid).map_err(|problem| problem.at_key("metrics"))?;
        let figures = match tree.get("figures").map(|node| (node, &node.value)) {
            None => Ok(Vec::new()),
            Some((_, Value::List(tables))) => {
                let locate = |table: &Node, problem: Problem| {
                    let place = problem.key().and_then(|key| table.get(key)).unwrap_or(table).location();
                    problem.at(place)
                };
                tables
                    .iter()
                    .map(|table| Figure::read(table, &grid).map_err(|problem| locate(table, problem)))
                    .collect()
            }
            Some((node, _)) => Err(node.is_not("a [[figures]] table, with two brackets, for each figure")),
        };
        let figures: Vec<Figure> = figures.map_err(|problem| problem.at_key("figures"))?;

        if baseline.is_empty() && figures.iter().any(|figure| figure.looks.difference) {
            return Err(Problem::new("a figure of differences needs a `baseline`")
                .help("add one")
                .at_key("figures"));
        }
        let drawn = figures.iter().flat_map(|figure| &figure.y).map(|(_, metric)| metric);
        let named = keys
            .outcomes
            .unwrap_or_else(|| derived.iter().map(|(name, _)| name).chain(drawn).cloned().collect());
        let mut outcomes = Vec::new();
        for name in named {
            if !outcomes.contains(&name) {
                outcomes.push(name);
            }
        }
        Ok(Self {
            question: keys.question,
            society: keys.society.unwrap_or_else(|| brief.default_society.clone()),
            files: keys.files.unwrap_or_default(),
            brief,
            tree,
            seeds,
            grid,
            baseline,
            derived,
            outcomes,
            figures,
            tick_timeout,
            keeps_role_failures: keys.keep_role_failures.unwrap_or(false),
        })
    }

    pub(super) fn recipe(&self, condition: usize, seed: u64) -> Recipe {
        let recipe = Recipe::new(&self.society).seed(seed).trust(self.brief.trust);
        recipe.within_study(&self.tree.source, self.grid.changes(condition))
    }

    /// Warnings about metrics that the study names and a run lacks, where the run has one much like it.
    pub(super) fn likely_slips(&self, measured: &[String]) -> impl Iterator<Item = String> {
        let drawn = self.figures.iter().flat_map(|figure| &figure.y).map(|(_, name)| name);
        let used = self.derived.iter().flat_map(|(_, formula)| formula.metrics());
        let named = self.outcomes.iter().chain(drawn).map(String::as_str).chain(used);
        let is_known = |name: &str| {
            measured.iter().chain(self.derived.iter().map(|(name, _)| name)).any(|known| known == name)
        };
        named.filter(move |name| !is_known(name)).filter_map(|name| {
            Some(format!(
                "The first run has no metric `{name}`. Did you mean `{}`?",
                Problem::nearest(name, measured)?
            ))
        })
    }

    pub fn seed_count(&self) -> u64 {
        self.seeds.end() - self.seeds.start() + 1
    }

    /// Whether a run is this shard's. Each seed turns the order of the conditions by one, so that every
    /// shard gets its share of the slow ones. Adding seeds moves no run to another shard.
    pub(super) fn is_own(&self, condition: usize, seed: u64) -> bool {
        let (conditions, Shard { number, of }) = (self.grid.conditions as u64, self.brief.shard);
        (seed * conditions + (condition as u64 + seed) % conditions) % u64::from(of) == u64::from(number - 1)
    }

    /// How many runs are this shard's. Runs are numbered without gaps, and it has every Nth number.
    pub fn run_count(&self) -> u64 {
        let Shard { number, of } = self.brief.shard;
        let own_before_seed = |seed: u64| {
            let runs = seed * self.grid.conditions as u64;
            runs.saturating_sub(u64::from(number - 1)).div_ceil(u64::from(of))
        };
        own_before_seed(self.seeds.end() + 1) - own_before_seed(*self.seeds.start())
    }

    pub(super) fn has_run(&self, (condition, seed): (usize, u64)) -> bool {
        condition < self.grid.conditions && self.seeds.contains(&seed) && self.is_own(condition, seed)
    }

    /// This shard's runs in the order of `results.csv`.
    pub fn runs_by_condition(&self) -> impl Iterator<Item = (usize, u64)> {
        let with_seeds = |condition| self.seeds.clone().map(move |seed| (condition, seed));
        (0..self.grid.conditions).flat_map(with_seeds).filter(|&run| self.has_run(run))
    }

    /// This shard's runs, seed by seed, so that a study that is stopped early is still balanced.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (usize, u64)> {
        let all = self
            .seeds
            .clone()
            .flat_map(|seed| (0..self.grid.conditions).map(move |condition| (condition, seed)));
        all.filter(|&(condition, seed)| self.is_own(condition, seed))
    }
}

fn seeds(brief: &Brief, keys: &PlainKeys, conditions: usize) -> Result<RangeInclusive<u64>, Problem> {
    let missing = || {
        Problem::new("the key `seeds` is missing")
            .help("add `seeds = 20`, for seeds 1 to 20 in each condition")
    };
    let count = brief.seeds.or(keys.seeds).ok_or_else(missing)?;
    Problem::check_range("seeds", count, 1..=MAX_SEEDS.min(MAX_RUNS / conditions as u64)).map_err(
        |problem| match brief.seeds {
            Some(count) => problem.at(Location::whole(format!("--seeds {count}"))),
            None => problem,
        },
    )?;
    let first = u64::from(keys.first_seed.unwrap_or(1));
    Ok(first..=first + count - 1)
}

/// A table of levels, the name of a condition, or a value that only one varied key has.
fn baseline(node: &Node, grid: &Grid) -> Result<Choice, Problem> {
    if !node.entries().is_empty() {
        return grid.choice(node);
    }
    let crossed = || grid.factors.iter().enumerate().filter(|(_, factor)| !factor.is_sampled);
    let found: Choice =
        crossed().filter_map(|(number, factor)| Some((number, factor.find(node).ok()?))).collect();
    match found[..] {
        [] => {
            let known = crossed().flat_map(|(_, factor)| &factor.levels).map(|level| &level.label);
            Err(Problem::unknown(
                "condition or varied value",
                node.text().unwrap_or(&node.to_string()),
                known,
            ))
        }
        [only] => Ok(vec![only]),
        [(first, _), ..] => Err(Problem::new(format!("several keys have the value {node}"))
            .help(format!("say which, as in baseline = {{ \"{}\" = {node} }}", grid.factors[first].key))),
    }
}

fn derived(table: &Node, grid: &Grid) -> Result<Vec<(String, Formula)>, Problem> {
    let changes = Change::all_in(table, &|_| false)?;
    let mut derived = Vec::new();
    for (number, change) in changes.iter().enumerate() {
        let (name, node) = (change.key.as_str(), &change.value);
        let at_key = |problem: Problem| problem.at_key(name).at(node.location());
        let is_platforms = name.split_once('.').is_some_and(|(word, _)| PLATFORM_METRICS.contains(&word));
        let is_column = RUN_COLUMNS.contains(&name) || grid.factor(name).is_ok();
        if is_platforms || is_column || changes[..number].iter().any(|earlier| earlier.key == name) {
            return Err(at_key(Problem::new("this name is taken").help("choose another")));
        }
        let formula =
            Reader::new(node).read().and_then(|text: String| Formula::parse(&text)).map_err(at_key)?;
        if let Some(later) =
            changes[number..].iter().find(|later| formula.metrics().contains(&later.key.as_str()))
        {
            let problem = Problem::new(format!("`{}` is not worked out yet", later.key));
            return Err(at_key(
                problem.help("a formula may use the run's metrics, and derived ones above it"),
            ));
        }
        derived.push((name.to_owned(), formula));
    }
    Ok(derived)
}
