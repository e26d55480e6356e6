//! What a study's runs depend on, so that runs of two different things are never mixed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use greenroom_config::files::hash_file;
use greenroom_config::tree::{Change, Node};
use greenroom_engine::loading::{BUILT_IN, Files};
use greenroom_engine::registry::Registry;
use greenroom_world::Problem;
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::role_files::{RoleFiles, Search, is_log};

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
    pub plan: Plan,
    pub(crate) provenance: Provenance,
}

pub(super) fn own_build() -> Result<String, Problem> {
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
        let mut search = Search::new(plan.brief.label.as_ref(), &plan.brief.folder);
        for condition in 0..plan.grid.conditions {
            let prepared = registry.prepare(&plan.recipe(condition, seed));
            let mut society = prepared.map_err(|problem| {
                match (problem.location(), plan.grid.describe(condition, |_| true)) {
                    (None, _) => plan.tree.locate(problem.at_key("society")),
                    (_, levels) if levels.is_empty() => problem,
                    (_, levels) => problem.also(format!("this is in the condition: {levels}")),
                }
            })?;
            warnings.extend(society.warnings().into_iter().take(MAX_WARNINGS - warnings.len()));
            for command in &society.commands {
                search.add(command, condition);
                // A file that a command is given may be its log, which the role's files allow for.
                for path in command.words.iter().map(|word| command.folder.join(word)) {
                    if search.is_data(&path) || is_log(&path) {
                        society.inputs.remove(&path.display().to_string());
                    }
                }
            }
            inputs.extend(society.inputs);
        }
        let provenance = Provenance {
            version: env!("CARGO_PKG_VERSION").into(),
            build: own_build()?,
            inputs,
            role_files: Some(search.into()),
        };
        Ok((Self { plan, provenance }, warnings.into_iter().collect()))
    }

    /// Every file that another machine needs in order to run it.
    pub fn files(&self) -> BTreeSet<&str> {
        let labels = [&self.plan.brief.label].into_iter().chain(self.provenance.inputs.keys());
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

    /// What `earlier` runs' roles read, and is now gone or changed on this machine.
    pub(super) fn lost_since(&self, earlier: &Self) -> Option<String> {
        let own = self.provenance.role_files.as_ref()?;
        let file = own.lost_since(earlier.provenance.role_files.as_ref()?)?;
        Some(format!("{file} has changed"))
    }

    /// Why this study's runs cannot go with those of an `earlier` one. What is made of the runs may differ,
    /// and so may the seeds.
    pub(super) fn difference(&self, earlier: &Self, mix_builds: bool) -> Option<String> {
        let (now, then) = (&self.provenance, &earlier.provenance);
        if now.version != then.version {
            return Some(format!("they were played by version {}, not {}", then.version, now.version));
        }
        let (design, old_design) = (design(&self.plan), design(&earlier.plan));
        if let Some(line) =
            (0..design.len().max(old_design.len())).find(|&line| design.get(line) != old_design.get(line))
        {
            let quote = |line: Option<&String>, others: &[String]| match line {
                Some(line) if !others.contains(line) => {
                    Some(line.chars().take(MAX_QUOTED_CHARS).collect::<String>())
                }
                _ => None,
            };
            return Some(
                match (quote(old_design.get(line), &design), quote(design.get(line), &old_design)) {
                    (Some(old), Some(new)) => format!("the study has changed: they had `{old}`, not `{new}`"),
                    (Some(old), None) => format!("the study has changed: they had `{old}`"),
                    (None, Some(new)) => format!("the study has changed: they did not have `{new}`"),
                    (None, None) => {
                        "the study has changed: its keys or conditions were in another order".to_owned()
                    }
                },
            );
        }
        if let Some((name, _)) = self.contents().symmetric_difference(&earlier.contents()).next() {
            return Some(format!("`{}` has changed", name.display()));
        }
        match (&now.role_files, &then.role_files) {
            (Some(own), Some(theirs)) => {
                if let Some(file) = own.difference(theirs) {
                    return Some(format!("{file} has changed"));
                }
            }
            (Some(known), None) | (None, Some(known)) if !known.is_empty() && !mix_builds => {
                let why = "some were played by a build that kept no record of their roles' code";
                return Some(format!("{why} (pass --mix-builds if that code has not changed)"));
            }
            _ => {}
        }
        (now.build != then.build && !mix_builds).then(|| {
            "they were played by another build of this program (pass --mix-builds if it plays the same)"
                .to_owned()
        })
    }

    /// The command that plays one run alone, from the folder in which the study was started.
    pub fn command(&self, program: &str, condition: usize, seed: u64) -> String {
        let Plan { brief, society, grid, .. } = &self.plan;
        let changes = grid.changes(condition);
        let is_from_file = |value: &Node| value.source.text.is_some();
        // A process starts in the folder of the file that names it, and one that a flag names in the current folder.
        let names_command = |Change { key, value }: &Change| {
            is_from_file(value) && format!("{key}={value}").contains("command")
        };
        let moves = brief.folder != Path::new("") && changes.iter().any(names_command);
        let absolute = |path: &str| std::path::absolute(path).ok().map(|path| path.display().to_string());
        let from_study = |text: &str| {
            let path = brief.folder.join(text).display().to_string();
            (!moves && self.provenance.inputs.contains_key(&path)).then_some(path)
        };
        let from_flag =
            |text: &str| absolute(text).filter(|_| moves && self.provenance.inputs.contains_key(text));
        let program = absolute(program)
            .filter(|_| moves && program.contains('/'))
            .unwrap_or_else(|| program.to_owned());
        let plain = |path: String| if path.starts_with('-') { format!("./{path}") } else { path };
        let society = plain(from_study(society).unwrap_or_else(|| society.clone()));
        let mut words = vec![program, "run".into(), society, "--seed".into(), seed.to_string()];
        for Change { key, value } in changes {
            let value = if is_from_file(&value) {
                value.with_texts(&from_study)
            } else {
                value.with_texts(&from_flag)
            };
            words.extend(["--set".into(), Change { key, value }.to_flag()]);
        }
        words.extend(brief.trust.then(|| "--trust".into()));
        let command = words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
        if moves {
            format!("(cd {} && {command})", quote(&plain(brief.folder.display().to_string())))
        } else {
            command
        }
    }

    /// Each file's hash, by its path from the study's folder, which may differ from one machine to the next.
    fn contents(&self) -> BTreeSet<(&Path, &str)> {
        let files = self.provenance.inputs.iter().map(|(label, hash)| (Path::new(label), hash.as_str()));
        files.map(|(path, hash)| (path.strip_prefix(&self.plan.brief.folder).unwrap_or(path), hash)).collect()
    }
}

/// As a POSIX shell needs it. shlex would also quote every `KEY=VALUE`, which only a first word needs.
fn quote(word: &str) -> String {
    let is_plain = |part: &str| shlex::try_quote(part).is_ok_and(|quoted| quoted == part);
    match word.split('=').all(is_plain) {
        true => word.to_owned(),
        false => shlex::try_quote(word).map(String::from).unwrap_or_default(),
    }
}

/// All in a study file that decides what is played, a line for each thing.
fn design(plan: &Plan) -> Vec<String> {
    let in_force = |changes: &[Change]| -> Vec<String> {
        let by_key: BTreeMap<_, _> = changes.iter().map(|change| (&change.key, change.to_flag())).collect();
        by_key.into_values().collect()
    };
    let mut lines = vec![format!("society = {}", plan.society)];
    for factor in &plan.grid.factors {
        let values: Vec<String> = factor.levels.iter().map(|level| level.value.to_string()).collect();
        let verb = if factor.is_sampled { "sampled as" } else { "=" };
        lines.push(format!("{} {verb} [{}]", factor.key, values.join(", ")));
        for (level, changes) in factor.levels.iter().zip(&factor.named) {
            lines.extend(in_force(changes).iter().map(|change| format!("{}: {change}", level.label)));
        }
    }
    lines.extend(in_force(&plan.grid.fixed));
    lines
}
