//! A study's provenance: the program, design and files that its runs depend on. Runs are pooled only if these agree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use greenroom_config::files::hash_file;
use greenroom_config::tree::Change;
use greenroom_engine::loading::{BUILT_IN, Files};
use greenroom_engine::registry::Registry;
use greenroom_world::Problem;
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::role_files::{RoleFiles, Search};
use crate::tables::{TableName, no_series};

const MAX_WARNINGS: usize = 10;
const MAX_QUOTED_CHARS: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Provenance {
    pub(crate) version: String,
    /// The hash of the program, since a plug-in changes without a new version of Greenroom.
    pub(crate) build: String,
    /// The hash of each file that some condition reads.
    pub(crate) inputs: BTreeMap<String, String>,
    /// `None` in a study that was stored by a build that did not look for them.
    pub(super) role_files: Option<RoleFiles>,
}

/// A study of which every condition is known to be valid.
pub struct Study {
    /// What to play.
    pub plan: Plan,
    pub(crate) provenance: Provenance,
    /// The search that found the roles' files. It is empty in a study that was read from its database.
    pub(super) search: Search,
}

pub(super) fn hash_of_program() -> Result<String, Problem> {
    let lost = |error| Problem::new(format!("this program cannot find its own file: {error}"));
    hash_file(&std::env::current_exe().map_err(lost)?)
}

impl Study {
    /// Prepares the society of each condition. Also gives what they warn of.
    pub fn check(registry: &Registry, plan: Plan) -> Result<(Self, Vec<String>), Problem> {
        let seed = *plan.seeds.start();
        let files = Files::new(registry, &plan.recipe(0, seed));
        for name in &plan.files {
            files
                .attach(name, &plan.tree.source)
                .map_err(|problem| plan.tree.locate(problem.at_key("files")))?;
        }
        let mut inputs = files.hashes();
        let mut warnings = BTreeSet::new();
        let mut search = Search::new(plan.request.label.as_ref(), &plan.request.folder, &plan.ignored_files);
        for condition in 0..plan.grid.conditions {
            let prepared = registry.prepare(&plan.recipe(condition, seed));
            let mut society = prepared.map_err(|problem| locate_in_condition(&plan, condition, problem))?;
            if plan.keep.iter().any(TableName::needs_series) && society.record.series.is_empty() {
                return Err(plan.tree.locate(no_series().at_key("keep")));
            }
            warnings.extend(society.warnings().into_iter().take(MAX_WARNINGS - warnings.len()));
            for command in &society.commands {
                search.add(command, condition);
                // A file that a command is given may be its log. The role's files allow for that, and `inputs` do not.
                for path in command.words.iter().map(|word| command.folder.join(word)) {
                    if search.is_data(&path) {
                        society.inputs.remove(&path.display().to_string());
                    }
                }
            }
            inputs.extend(society.inputs);
        }
        let provenance = Provenance {
            version: env!("CARGO_PKG_VERSION").into(),
            build: hash_of_program()?,
            inputs,
            role_files: Some(RoleFiles::found_by(&search)),
        };
        Ok((Self { plan, provenance, search }, warnings.into_iter().collect()))
    }

    /// Every file that another machine needs in order to run it.
    pub fn files(&self) -> BTreeSet<&str> {
        let labels = [&self.plan.request.label].into_iter().chain(self.provenance.inputs.keys());
        let mut files: BTreeSet<&str> =
            labels.map(String::as_str).filter(|label| !label.ends_with(BUILT_IN)).collect();
        files.extend(self.provenance.role_files.iter().flat_map(RoleFiles::to_send));
        files
    }

    /// The hash of each file that runs depend on.
    pub(super) fn hashes(&self) -> BTreeMap<&String, &String> {
        let role_files = self.provenance.role_files.iter().flat_map(RoleFiles::hashes);
        role_files.chain(&self.provenance.inputs).collect()
    }

    /// Takes over what `other` runs of the same study have shown of its roles' files.
    pub(super) fn learn_from(&mut self, other: &Self) {
        if let (Some(own), Some(theirs)) = (&mut self.provenance.role_files, &other.provenance.role_files) {
            own.learn_from(theirs);
        }
    }

    /// Why runs cannot be added here to `earlier` ones: a file that their roles read has changed on this machine.
    pub(super) fn changed_since(&self, earlier: &Self) -> Option<String> {
        let own = self.provenance.role_files.as_ref()?;
        own.changed_since(earlier.provenance.role_files.as_ref()?)
    }

    /// Why this study's runs cannot go with those of an `earlier` one. What is made of the runs may differ,
    /// and so may the seeds.
    pub(super) fn difference(&self, earlier: &Self, mix_builds: bool) -> Option<String> {
        let now = &self.provenance;
        let then = &earlier.provenance;
        if now.version != then.version {
            return Some(format!("they were played by version {}, not {}", then.version, now.version));
        }
        if let Some(change) = design_change(&design(&earlier.plan), &design(&self.plan)) {
            return Some(format!("the study has changed: {change}"));
        }
        if let Some((name, _)) = self.input_hashes().symmetric_difference(&earlier.input_hashes()).next() {
            return Some(format!("`{}` has changed", name.display()));
        }
        match (&now.role_files, &then.role_files) {
            (Some(own), Some(theirs)) => {
                if let Some(why) = own.difference(theirs) {
                    return Some(why);
                }
            }
            (Some(known), None) | (None, Some(known)) if !known.is_empty() && !mix_builds => {
                let why = "some were played by a build that kept no record of their roles' code";
                return Some(format!("{why} (pass --mix-builds if that code has not changed)"));
            }
            _ => {}
        }
        if now.build != then.build && !mix_builds {
            let why = "they were played by another build of this program";
            return Some(format!("{why} (pass --mix-builds if it plays the same)"));
        }
        None
    }

    /// Each file's hash, by its path from the study's folder, which may differ from one machine to the next.
    fn input_hashes(&self) -> BTreeSet<(&Path, &str)> {
        let files = self.provenance.inputs.iter().map(|(label, hash)| (Path::new(label), hash.as_str()));
        files
            .map(|(path, hash)| (path.strip_prefix(&self.plan.request.folder).unwrap_or(path), hash))
            .collect()
    }
}

/// Says in which condition a society's problem arose, or points at the study's `society` if it has no location.
fn locate_in_condition(plan: &Plan, condition: usize, problem: Problem) -> Problem {
    if problem.location().is_none() {
        return plan.tree.locate(problem.at_key("society"));
    }
    let levels = plan.grid.describe(condition, |_| true);
    if levels.is_empty() { problem } else { problem.also(format!("this is in the condition: {levels}")) }
}

/// Describes the first line in which two results of [`design`] differ.
fn design_change(old: &[String], new: &[String]) -> Option<String> {
    let index = (0..old.len().max(new.len())).find(|&index| old.get(index) != new.get(index))?;
    let line_only_in = |lines: &[String], others: &[String]| -> Option<String> {
        let line = lines.get(index).filter(|line| !others.contains(line))?;
        Some(line.chars().take(MAX_QUOTED_CHARS).collect())
    };
    Some(match (line_only_in(old, new), line_only_in(new, old)) {
        (Some(old), Some(new)) => format!("they had `{old}`, not `{new}`"),
        (Some(old), None) => format!("they had `{old}`"),
        (None, Some(new)) => format!("they did not have `{new}`"),
        (None, None) => "its keys or conditions were in another order".to_owned(),
    })
}

/// All in a study file that decides what is played, a line for each thing.
fn design(plan: &Plan) -> Vec<String> {
    let in_force = |changes: &[Change]| -> Vec<String> {
        let by_key: BTreeMap<_, _> = changes.iter().map(|change| (&change.key, change.to_flag())).collect();
        by_key.into_values().collect()
    };
    let mut lines = vec![format!("society = {}", plan.society)];
    lines.extend(in_force(&plan.society_keys).iter().map(|change| format!("society.{change}")));
    for factor in &plan.grid.factors {
        let values: Vec<String> = factor.levels.iter().map(|level| level.value.to_string()).collect();
        let verb = if factor.is_sampled { "sampled as" } else { "=" };
        lines.push(format!("{} {verb} [{}]", factor.key, values.join(", ")));
        for (level, changes) in factor.levels.iter().zip(&factor.named_changes) {
            lines.extend(in_force(changes).iter().map(|change| format!("{}: {change}", level.label)));
        }
    }
    lines.extend(in_force(&plan.grid.fixed));
    lines
}
