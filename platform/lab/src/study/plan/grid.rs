//! A study's conditions: the full factorial design of its factors.
//!
//! Conditions are numbered rather than listed, so that many cost no more memory than few. A condition's index is a
//! mixed-radix number, with a digit for the level of each factor.

use std::collections::BTreeSet;

use greenroom_config::tree::{Change, Node, Reader, Value};
use greenroom_world::{Problem, Rng};

use super::levels::Level;
use super::{MAX_CONDITIONS, METRIC, PLAIN_KEYS, RUN_COLUMNS, levels};

/// What stands for the named conditions wherever a varied key can.
const CONDITION: &str = "condition";
const SAMPLE_KEYS: [&str; 2] = ["size", "seed"];

/// Something that differs between conditions: a key, or the name of the condition.
pub struct Factor {
    /// The varied key, or the name of a set of named conditions.
    pub key: String,
    pub(crate) levels: Vec<Level>,
    /// What each level changes, where the levels are names.
    pub(crate) named_changes: Vec<Vec<Change>>,
    /// Sampled factors move together: each has one level for each point of the sample.
    pub(crate) is_sampled: bool,
    /// How many conditions go by before its level changes.
    stride: usize,
}

impl Factor {
    fn new(key: &str, levels: Vec<Level>) -> Self {
        Self { key: key.to_owned(), levels, named_changes: Vec::new(), is_sampled: false, stride: 1 }
    }

    /// The index of the level that a condition has.
    pub(crate) fn level_index(&self, condition: usize) -> usize {
        condition / self.stride % self.levels.len()
    }

    /// The level that a condition has.
    pub fn level(&self, condition: usize) -> &Level {
        &self.levels[self.level_index(condition)]
    }

    /// The condition that is like this one, but has the level with this index.
    pub(crate) fn with_level(&self, condition: usize, level: usize) -> usize {
        condition - self.level_index(condition) * self.stride + level * self.stride
    }

    fn changes(&self, level: usize) -> Vec<Change> {
        match self.named_changes.get(level) {
            Some(changes) => changes.clone(),
            None => vec![Change { key: self.key.clone(), value: self.levels[level].value.clone() }],
        }
    }

    /// The keys that every level sets.
    fn keys_always_set(&self) -> BTreeSet<String> {
        let keys_of = |level| -> BTreeSet<String> {
            leaf_changes(&self.changes(level)).into_iter().map(|leaf| leaf.key).collect()
        };
        (0..self.levels.len()).map(keys_of).reduce(|common, keys| &common & &keys).unwrap_or_default()
    }

    pub(crate) fn is_numeric(&self) -> bool {
        self.named_changes.is_empty() && self.levels.iter().all(|level| level.number.is_some())
    }

    /// The key in words, with its unit where its numbers have one.
    pub(crate) fn axis_label(&self) -> String {
        let is_time = self.is_numeric() && self.levels[0].value.text().is_some();
        if is_time { format!("{} (seconds)", self.key_in_words()) } else { self.key_in_words() }
    }

    /// The key as a reader would say it: `agents.reporters.count` is "reporters count".
    pub(crate) fn key_in_words(&self) -> String {
        let sections = ["agents.", "world.rules.", "world."];
        let rest = sections.iter().find_map(|section| self.key.strip_prefix(section));
        rest.unwrap_or(&self.key).replace(['.', '_'], " ")
    }

    /// The index of the level that a value written elsewhere in the study means.
    pub(super) fn find(&self, written: &Node) -> Result<usize, Problem> {
        self.levels.iter().position(|level| level.matches(written)).ok_or_else(|| {
            let given = Level::new(written.clone()).label;
            let known = self.levels.iter().map(|level| &level.label);
            Problem::unknown(&format!("value of `{}`", self.key), &given, known).at(written.location())
        })
    }
}

/// All the conditions of a study.
pub struct Grid {
    /// `[set]`, and then the flags.
    pub(crate) fixed: Vec<Change>,
    /// What differs between conditions, with the slowest to change first.
    pub factors: Vec<Factor>,
    /// How many conditions there are.
    pub conditions: usize,
}

impl Grid {
    pub(super) fn read(study: &Node, flags: &[(String, String)]) -> Result<Self, Problem> {
        let mut fixed =
            changes_in(&study.table("set"), &|_| false).map_err(|problem| problem.at_key("set"))?;
        for (key, value) in flags {
            fixed.push(Change::from_flag(key, value)?);
        }
        let mut grid = Self { fixed, factors: Vec::new(), conditions: 1 };
        grid.add_named_conditions(CONDITION, &study.table("conditions"))
            .map_err(|problem| problem.at_key("conditions"))?;
        study.table("factors").check_table().map_err(|problem| problem.at_key("factors"))?;
        for (key, conditions) in study.table("factors").entries() {
            let is_taken = RUN_COLUMNS.contains(&key.as_str()) || key == METRIC;
            let named = if is_taken {
                Err(Problem::new("this name is taken").help("choose another"))
            } else {
                grid.add_named_conditions(key, conditions)
            };
            named.map_err(|problem| problem.at_key(key).at_key("factors"))?;
        }
        grid.add_varied_keys(&study.table("vary")).map_err(|problem| problem.at_key("vary"))?;
        if let Some(sample) = study.get("sample") {
            grid.add_sample(sample).map_err(|problem| problem.at_key("sample"))?;
        }
        grid.check_all_take_effect()?;
        Ok(grid)
    }

    fn add_named_conditions(&mut self, key: &str, conditions: &Node) -> Result<(), Problem> {
        conditions.check_table()?;
        let mut levels = Vec::new();
        let mut named_changes = Vec::new();
        for (name, changes) in conditions.entries() {
            named_changes.push(changes_in(changes, &|_| false).map_err(|problem| problem.at_key(name))?);
            levels.push(Level::new(changes.with(Value::Text(name.clone()))));
        }
        if levels.is_empty() {
            return Ok(());
        }
        self.add_factor(Factor { named_changes, ..Factor::new(key, levels) })
    }

    fn add_varied_keys(&mut self, table: &Node) -> Result<(), Problem> {
        for Change { key, value } in changes_in(table, &levels::is_range)? {
            let at_key = |problem: Problem| problem.at_key(&key).at(value.location());
            let levels = levels::listed(&value).map_err(at_key)?;
            self.add_factor(Factor::new(&key, levels)).map_err(at_key)?;
        }
        Ok(())
    }

    fn add_sample(&mut self, table: &Node) -> Result<(), Problem> {
        let ranges = table.filtered(|key| !SAMPLE_KEYS.contains(&key));
        let (Some(size), [_, ..]) = (table.get("size"), ranges.entries()) else {
            let help = "write `size = 20`, and lines such as \"network.loss\" = { from = 0.0, to = 0.5 }";
            return Err(Problem::new("a sample needs a `size` and a key to sample").help(help));
        };
        let size: usize = Reader::new(size).read().map_err(|problem| problem.at_key("size"))?;
        Problem::check_range("size", size, 2..=MAX_CONDITIONS)?;
        let seed = table.get("seed").map_or(Ok(1), |seed| Reader::new(seed).read());
        let seed = seed.map_err(|problem| problem.at_key("seed"))?;
        for Change { key, value } in changes_in(&ranges, &levels::is_range)? {
            let at_key = |problem: Problem| problem.at_key(&key).at(value.location());
            let levels = levels::sampled(&value, size, Rng::stream(seed, "sample", &key)).map_err(at_key)?;
            self.add_factor(Factor { is_sampled: true, ..Factor::new(&key, levels) }).map_err(at_key)?;
        }
        Ok(())
    }

    /// Crosses the conditions with one more factor. Sampled factors come last, and only the first of them is crossed.
    fn add_factor(&mut self, factor: Factor) -> Result<(), Problem> {
        let level_count = factor.levels.len();
        if self.factors.iter().any(|earlier| earlier.key == factor.key) {
            return Err(Problem::new("this key is varied twice").help("remove one of the two"));
        }
        if !self.factors.last().is_some_and(|last| last.is_sampled) {
            self.conditions = self.conditions.saturating_mul(level_count);
            if self.conditions > MAX_CONDITIONS {
                return Err(Problem::new(format!("this makes {} conditions", self.conditions))
                    .help(format!("a study may have {MAX_CONDITIONS}; give fewer values, or use [sample]")));
            }
            for earlier in &mut self.factors {
                earlier.stride *= level_count;
            }
        }
        self.factors.push(factor);
        Ok(())
    }

    /// Refuses a change that a later one would always replace.
    fn check_all_take_effect(&self) -> Result<(), Problem> {
        let refuse = |change: &Change, why: &str, help: &str| {
            Err(Problem::new(format!("`{}` {why}", change.key)).help(help).at(change.value.location()))
        };
        let mut earlier = leaf_changes(&self.fixed);
        for factor in &self.factors {
            let replaced = factor.keys_always_set();
            let why = if factor.named_changes.is_empty() {
                "is varied by the study"
            } else {
                "is set by every condition"
            };
            if let Some(change) = earlier.iter().find(|change| replaced.contains(&change.key)) {
                let help =
                    "set it in one place; `greenroom new FILE --from NAME` copies a built-in study to edit";
                return refuse(change, &format!("{why}, so this value would never be used"), help);
            }
            // All levels of a varied key change that one key, so the first level is enough.
            for level in 0..factor.named_changes.len().max(1) {
                earlier.extend(leaf_changes(&factor.changes(level)));
            }
        }
        match earlier.iter().find(|change| change.key == "seed") {
            Some(seed) => refuse(seed, "is the study's to choose", "use `seeds` and `first_seed`"),
            None => Ok(()),
        }
    }

    /// What a condition's names change.
    pub(crate) fn named_changes_of(&self, condition: usize) -> impl Iterator<Item = &Change> {
        self.factors
            .iter()
            .flat_map(move |factor| factor.named_changes.get(factor.level_index(condition)))
            .flatten()
    }

    /// All that a condition changes in the society, each later change over the earlier.
    pub(crate) fn changes(&self, condition: usize) -> Vec<Change> {
        let mut changes = self.fixed.clone();
        for factor in &self.factors {
            changes.extend(factor.changes(factor.level_index(condition)));
        }
        changes
    }

    /// The changes of all named conditions.
    pub(crate) fn named_changes(&self) -> impl Iterator<Item = &Change> {
        self.factors.iter().flat_map(|factor| &factor.named_changes).flatten()
    }

    /// The keys that named conditions set, each once.
    pub(crate) fn named_keys(&self) -> Vec<&str> {
        let mut keys: Vec<&str> = self.named_changes().map(|change| change.key.as_str()).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The level of each factor, as JSON.
    pub fn keys(&self, condition: usize) -> serde_json::Map<String, serde_json::Value> {
        self.factors
            .iter()
            .map(|factor| (factor.key.clone(), factor.level(condition).value.to_json()))
            .collect()
    }

    /// Whether one factor's level changes whenever another's does.
    pub fn moves_with(&self, factor: usize, other: usize) -> bool {
        factor == other || (self.factors[factor].is_sampled && self.factors[other].is_sampled)
    }

    /// The index of the factor with this key.
    pub(super) fn factor_index(&self, key: &str) -> Result<usize, Problem> {
        let known = || self.factors.iter().map(|factor| &factor.key);
        known().position(|known| known == key).ok_or_else(|| Problem::unknown("varied key", key, known()))
    }

    /// Reads a table that gives some factors one level each.
    pub(super) fn choice(&self, table: &Node) -> Result<Choice, Problem> {
        let choose = |Change { key, value }| {
            let factor = self.factor_index(&key).map_err(|problem| problem.at(value.location()))?;
            if self.factors[factor].is_sampled {
                let problem = Problem::new(format!("`{key}` is sampled, so it has no value to choose"));
                return Err(problem.help("name a key under [vary], or `condition`").at(value.location()));
            }
            Ok((factor, self.factors[factor].find(&value)?))
        };
        Change::all_in(table, &|_| false)?.into_iter().map(choose).collect()
    }

    /// The condition that is like this one, but for the chosen levels.
    pub(crate) fn with_levels(&self, condition: usize, choice: &[(usize, usize)]) -> usize {
        let mut chosen = condition;
        for &(factor, level) in choice {
            chosen = self.factors[factor].with_level(chosen, level);
        }
        chosen
    }

    /// A condition's levels in words, for the factors that `keep` accepts.
    pub(crate) fn describe(&self, condition: usize, keep: impl Fn(usize) -> bool) -> String {
        let phrase = |factor: &Factor| match factor.key.as_str() {
            CONDITION => factor.level(condition).label.clone(),
            key => format!("{key} = {}", factor.level(condition).label),
        };
        self.join_phrases(keep, phrase)
    }

    /// The same for a caption or a sentence, such as "editor verification: weighed".
    pub(crate) fn in_words(&self, condition: usize, keep: impl Fn(usize) -> bool) -> String {
        self.join_phrases(keep, |factor| match factor.key.as_str() {
            CONDITION => factor.level(condition).label.clone(),
            _ => format!("{}: {}", factor.key_in_words(), factor.level(condition).label),
        })
    }

    fn join_phrases(&self, keep: impl Fn(usize) -> bool, phrase: impl Fn(&Factor) -> String) -> String {
        let factors = self.factors.iter().enumerate().filter(|(index, _)| keep(*index));
        factors.map(|(_, factor)| phrase(factor)).collect::<Vec<_>>().join(", ")
    }
}

/// The changes in a table, among which a key of the study's own is most likely there by mistake.
fn changes_in(table: &Node, is_value: &dyn Fn(&Node) -> bool) -> Result<Vec<Change>, Problem> {
    match table.entries().iter().find(|(key, _)| key == "baseline" || PLAIN_KEYS.contains(&key.as_str())) {
        Some((key, node)) => {
            let problem =
                Problem::new(format!("`{key}` is inside a table, where it would be a key of the society"));
            Err(problem.help("move it to the top of the file, above the first [table]").at(node.location()))
        }
        None => Change::all_in(table, is_value),
    }
}

/// The same changes, with each table taken apart into its keys.
fn leaf_changes(changes: &[Change]) -> Vec<Change> {
    let apart = |change: &Change| {
        let whole = change.value.with(Value::Table(vec![(change.key.clone(), change.value.clone())]));
        Change::all_in(&whole, &|_| false).unwrap_or_default()
    };
    changes.iter().flat_map(apart).collect()
}

/// Some factors' indices, each with the index of one of its levels.
pub(crate) type Choice = Vec<(usize, usize)>;
