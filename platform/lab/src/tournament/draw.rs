//! Tournament files: who plays whom.

use std::path::Path;
use std::sync::Arc;

use greenroom_config::names::check_name;
use greenroom_config::tree::{Change, Node, Reader, Source};
use greenroom_engine::loading::{Files, Recipe};
use greenroom_engine::registry::Registry;
use greenroom_engine::society::Society;
use greenroom_world::{Problem, Side};
use serde::Deserialize;

const KEYS: [&str; 4] = ["society", "seeds", "set", "lineups"];
const MAX_LINEUPS: usize = 64;
const MAX_MATCHES: u64 = 10_000;

/// A round robin, in which each pair meets both ways round with each seed.
pub struct Draw {
    pub name: String,
    pub lineups: Vec<(String, Vec<Change>)>,
    pub(crate) seeds: u64,
    society: String,
    common: Vec<Change>,
    flags: Vec<Change>,
    trust: bool,
    source: Arc<Source>,
}

/// One match: the line-ups that play red and blue, by their place in the file, and the seed.
#[derive(Debug, Clone, Copy)]
pub struct Tie {
    pub(crate) lineups: [usize; 2],
    pub(crate) seed: u64,
}

/// What the command line changes.
pub struct Overrides<'a> {
    pub seeds: Option<u64>,
    pub settings: &'a [(String, String)],
    pub trust: bool,
}

#[derive(Deserialize)]
struct PlainKeys {
    society: Option<String>,
    seeds: Option<u64>,
}

impl Draw {
    /// Reads a tournament, and checks that each line-up can play either side. Also gives any warnings.
    pub fn open(
        registry: &Registry,
        file: &Path,
        overrides: &Overrides,
    ) -> Result<(Self, Vec<String>), Problem> {
        let source = Files::new(registry, &Recipe::new(file)).named(file, &registry.tournaments)?;
        let tree = Node::parse(&source)?;
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let draw =
            Self::read(name, &tree, source, registry, overrides).map_err(|problem| tree.locate(problem))?;
        let mut warnings = Vec::new();
        for red in 0..draw.lineups.len() {
            let society =
                draw.society(registry, Tie { lineups: [red, (red + 1) % draw.lineups.len()], seed: 1 });
            let at_society = |problem: Problem| {
                if problem.location().is_some() { problem } else { tree.locate(problem.at_key("society")) }
            };
            warnings.extend(society.and_then(has_two_sides).map_err(at_society)?.warnings());
        }
        warnings.sort();
        warnings.dedup();
        Ok((draw, warnings))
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
        let table = tree.table("lineups");
        table.check_table().map_err(|problem| problem.at_key("lineups"))?;
        let mut lineups = Vec::new();
        for (name, keys) in table.entries() {
            check_name(name).map_err(|problem| problem.at(keys.location()))?;
            let changes =
                Change::all_in(keys, &|_| false).map_err(|problem| problem.at_key(name).at_key("lineups"))?;
            if let Some(change) = changes
                .iter()
                .find(|change| change.key.starts_with("agents.") && !change.key.contains("{side}"))
            {
                let problem = Problem::new(format!(
                    "`{}` does not depend on the side that the line-up plays",
                    change.key
                ));
                return Err(problem
                    .help("put {side} in it, or move it to [set]")
                    .at(change.value.location()));
            }
            lineups.push((name.clone(), changes));
        }
        if !(2..=MAX_LINEUPS).contains(&lineups.len()) {
            let problem = Problem::new(format!(
                "a tournament takes from 2 to {MAX_LINEUPS} line-ups, and this has {}",
                lineups.len()
            ));
            return Err(problem
                .help("give each a [lineups.NAME] table, with keys such as skill = \"expert\"")
                .at_key("lineups"));
        }
        let (seeds, pairings) =
            (overrides.seeds.or(keys.seeds).unwrap_or(1), (lineups.len() * (lineups.len() - 1)) as u64);
        Problem::check_range("seeds", seeds, 1..=MAX_MATCHES / pairings).map_err(
            |problem| match overrides.seeds {
                Some(seeds) => problem.at(greenroom_world::Location::whole(format!("--seeds {seeds}"))),
                None => problem,
            },
        )?;
        let common =
            Change::all_in(&tree.table("set"), &|_| false).map_err(|problem| problem.at_key("set"))?;
        let flags: Vec<Change> = overrides
            .settings
            .iter()
            .map(|(key, value)| Change::from_flag(key, value))
            .collect::<Result<_, _>>()?;
        if let Some(change) = common.iter().chain(&flags).find(|change| change.key == "seed") {
            return Err(Problem::new("a tournament chooses each match's seed")
                .help("use `seeds`")
                .at(change.value.location()));
        }
        let society = keys.society.unwrap_or_else(|| registry.default_society.to_string());
        Ok(Self { name, lineups, seeds, society, common, flags, trust: overrides.trust, source })
    }

    /// In order of seed, so that a tournament which is cut short has whole rounds.
    pub fn ties(&self) -> Vec<Tie> {
        let count = self.lineups.len();
        let pairings =
            move || (1..count).flat_map(move |shift| (0..count).map(move |red| [red, (red + shift) % count]));
        (1..=self.seeds).flat_map(|seed| pairings().map(move |lineups| Tie { lineups, seed })).collect()
    }

    pub(crate) fn names(&self, tie: Tie) -> [String; 2] {
        tie.lineups.map(|place| self.lineups[place].0.clone())
    }

    pub(super) fn society(&self, registry: &Registry, tie: Tie) -> Result<Society, Problem> {
        let for_side = |(side, place): (Side, usize)| {
            self.lineups[place].1.iter().map(move |Change { key, value }| {
                let key = if key.starts_with("agents.") {
                    key.replace("{side}", side.name().as_str())
                } else {
                    format!("agents.{side}.{key}")
                };
                Change { key, value: value.clone() }
            })
        };
        let own = Side::PLAYING.into_iter().zip(tie.lineups).flat_map(for_side);
        let changes = self.common.iter().cloned().chain(own).chain(self.flags.iter().cloned()).collect();
        registry.prepare(
            &Recipe::new(&self.society).seed(tie.seed).trust(self.trust).within_study(&self.source, changes),
        )
    }
}

fn has_two_sides(society: Society) -> Result<Society, Problem> {
    let rulebook = &society.setting.stage.rulebook;
    if rulebook.sides.len() == 2 && !rulebook.free_for_all {
        return Ok(society);
    }
    let problem = Problem::new(format!("{} is not played by red against blue here", rulebook.title));
    Err(problem.help("choose a game with two sides"))
}
