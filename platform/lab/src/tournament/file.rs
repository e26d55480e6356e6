//! Reading a tournament file, and working out who plays whom in which society.

use std::path::Path;
use std::sync::Arc;

use greenroom_config::names::check_name;
use greenroom_config::tree::{Change, Node, Reader, Source};
use greenroom_engine::loading::{Files, Recipe};
use greenroom_engine::registry::Registry;
use greenroom_engine::society::Society;
use greenroom_world::{Location, Problem, Side};
use serde::Deserialize;

const KEYS: [&str; 4] = ["society", "seeds", "set", "lineups"];
const MAX_LINEUPS: usize = 64;
const MAX_MATCHES: u64 = 10_000;

/// A round robin, in which each pair of line-ups meets both ways round with each seed.
pub struct Tournament {
    /// The file's name, without its extension.
    pub name: String,
    pub(super) lineups: Vec<Lineup>,
    seeds: u64,
    society: String,
    /// The file's `[set]` table.
    common_changes: Vec<Change>,
    /// The command line's `--set` flags.
    flag_changes: Vec<Change>,
    trust: bool,
    source: Arc<Source>,
}

/// A competitor: changes to the keys of whichever side it plays.
pub(super) struct Lineup {
    pub(super) name: String,
    changes: Vec<Change>,
}

/// A match that is to be played.
#[derive(Debug, Clone, Copy)]
pub(super) struct ScheduledMatch {
    /// The indices of the line-ups that play red and blue.
    lineups: [usize; 2],
    pub(super) seed: u64,
}

/// What the command line changes.
pub struct Overrides<'a> {
    /// The number of seeds, in place of the file's.
    pub seeds: Option<u64>,
    /// Dotted keys of the society and their values, for every match.
    pub settings: &'a [(String, String)],
    /// Whether the society may start commands and read files anywhere.
    pub trust: bool,
}

/// The file's keys that are not tables.
#[derive(Deserialize)]
struct PlainKeys {
    society: Option<String>,
    seeds: Option<u64>,
}

impl Tournament {
    /// Reads a tournament, and checks that each line-up can play either side. Also returns the society's warnings.
    pub fn open(
        registry: &Registry,
        file: &Path,
        overrides: &Overrides,
    ) -> Result<(Self, Vec<String>), Problem> {
        let source = Files::new(registry, &Recipe::new(file)).named(file, &registry.tournaments)?;
        let tree = Node::parse(&source)?;
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let tournament =
            Self::read(name, &tree, source, registry, overrides).map_err(|problem| tree.locate(problem))?;
        let warnings = tournament.check_lineups(registry).map_err(|problem| match problem.location() {
            Some(_) => problem,
            None => tree.locate(problem.at_key("society")),
        })?;
        Ok((tournament, warnings))
    }

    fn read(
        name: String,
        tree: &Node,
        source: Arc<Source>,
        registry: &Registry,
        overrides: &Overrides,
    ) -> Result<Self, Problem> {
        tree.check_keys(KEYS)?;
        let keys: PlainKeys =
            Reader::new(&tree.filtered(|key| ["society", "seeds"].contains(&key))).read()?;
        let lineups = read_lineups(tree)?;
        let seeds = overrides.seeds.or(keys.seeds).unwrap_or(1);
        let matches_per_seed = (lineups.len() * (lineups.len() - 1)) as u64;
        Problem::check_range("seeds", seeds, 1..=MAX_MATCHES / matches_per_seed).map_err(|problem| {
            match overrides.seeds {
                Some(seeds) => problem.at(Location::whole(format!("--seeds {seeds}"))),
                None => problem,
            }
        })?;
        let common_changes =
            Change::all_in(&tree.table("set"), &|_| false).map_err(|problem| problem.at_key("set"))?;
        let mut flag_changes = Vec::new();
        for (key, value) in overrides.settings {
            flag_changes.push(Change::from_flag(key, value)?);
        }
        if let Some(change) = common_changes.iter().chain(&flag_changes).find(|change| change.key == "seed") {
            let problem = Problem::new("a tournament chooses each match's seed");
            return Err(problem.help("use `seeds`").at(change.value.location()));
        }
        let society = keys.society.unwrap_or_else(|| registry.default_society.to_string());
        Ok(Self {
            name,
            lineups,
            seeds,
            society,
            common_changes,
            flag_changes,
            trust: overrides.trust,
            source,
        })
    }

    /// Prepares each line-up once as red and once as blue, and returns the distinct warnings.
    fn check_lineups(&self, registry: &Registry) -> Result<Vec<String>, Problem> {
        let mut warnings = Vec::new();
        for red in 0..self.lineups.len() {
            let blue = (red + 1) % self.lineups.len();
            let society = self.society_of(registry, ScheduledMatch { lineups: [red, blue], seed: 1 })?;
            check_two_sides(&society)?;
            warnings.extend(society.warnings());
        }
        warnings.sort();
        warnings.dedup();
        Ok(warnings)
    }

    /// How many line-ups take part.
    pub fn lineup_count(&self) -> usize {
        self.lineups.len()
    }

    /// How many matches are to be played.
    pub fn match_count(&self) -> usize {
        self.schedule().len()
    }

    /// The matches in order of seed, so that a tournament which is cut short has whole rounds.
    pub(super) fn schedule(&self) -> Vec<ScheduledMatch> {
        let count = self.lineups.len();
        let mut schedule = Vec::new();
        for seed in 1..=self.seeds {
            for shift in 1..count {
                for red in 0..count {
                    schedule.push(ScheduledMatch { lineups: [red, (red + shift) % count], seed });
                }
            }
        }
        schedule
    }

    /// The names of the line-ups that play red and blue.
    pub(super) fn lineup_names(&self, scheduled: ScheduledMatch) -> [String; 2] {
        scheduled.lineups.map(|index| self.lineups[index].name.clone())
    }

    /// Prepares a match's society. A line-up's keys go over `[set]`, and `--set` over both.
    pub(super) fn society_of(
        &self,
        registry: &Registry,
        scheduled: ScheduledMatch,
    ) -> Result<Society, Problem> {
        let mut changes = self.common_changes.clone();
        for (side, index) in Side::PLAYING.into_iter().zip(scheduled.lineups) {
            for change in &self.lineups[index].changes {
                changes.push(Change { key: key_for_side(&change.key, side), value: change.value.clone() });
            }
        }
        changes.extend_from_slice(&self.flag_changes);
        let recipe = Recipe::new(&self.society).seed(scheduled.seed).trust(self.trust);
        registry.prepare(&recipe.within_study(&self.source, changes))
    }
}

fn read_lineups(tree: &Node) -> Result<Vec<Lineup>, Problem> {
    let table = tree.table("lineups");
    table.check_table().map_err(|problem| problem.at_key("lineups"))?;
    let mut lineups = Vec::new();
    for (name, keys) in table.entries() {
        check_name(name).map_err(|problem| problem.at(keys.location()))?;
        let changes =
            Change::all_in(keys, &|_| false).map_err(|problem| problem.at_key(name).at_key("lineups"))?;
        for change in &changes {
            check_depends_on_side(change)?;
        }
        lineups.push(Lineup { name: name.clone(), changes });
    }
    let count = lineups.len();
    if !(2..=MAX_LINEUPS).contains(&count) {
        let problem = Problem::new(format!(
            "a tournament takes from 2 to {MAX_LINEUPS} line-ups, and this has {count}"
        ));
        return Err(problem
            .help("give each a [lineups.NAME] table, with keys such as skill = \"expert\"")
            .at_key("lineups"));
    }
    Ok(lineups)
}

fn check_depends_on_side(change: &Change) -> Result<(), Problem> {
    let key = &change.key;
    if key.starts_with("agents.") && !key.contains("{side}") {
        let problem = Problem::new(format!("`{key}` does not depend on the side that the line-up plays"));
        return Err(problem.help("put {side} in it, or move it to [set]").at(change.value.location()));
    }
    Ok(())
}

/// The society's key that a line-up's key stands for. One that names no group is of the group named after the side.
fn key_for_side(key: &str, side: Side) -> String {
    if key.starts_with("agents.") {
        key.replace("{side}", side.name().as_str())
    } else {
        format!("agents.{side}.{key}")
    }
}

fn check_two_sides(society: &Society) -> Result<(), Problem> {
    let rulebook = &society.setting.stage.rulebook;
    if rulebook.sides == Side::PLAYING && !rulebook.free_for_all {
        return Ok(());
    }
    let problem = Problem::new(format!("{} is not played by red against blue here", rulebook.title));
    Err(problem.help("choose a game with those two sides"))
}
