//! Joining the shards of a study.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use greenroom_config::Error;
use greenroom_world::Problem;

use super::backlog::Backlog;
use super::folder::Folder;
use super::store::Store;
use super::{Findings, Options, Shard, Study};

const MAX_MISSING_LISTED: usize = 20;

impl Study {
    /// Checks that the folders hold each shard of one study once, and whole unless `is_partial`, and gives that study.
    pub fn of_shards(folders: &[PathBuf], mix_builds: bool, is_partial: bool) -> Result<Self, Error> {
        let mut first: Option<(Study, &Path)> = None;
        let mut folders_by_shard = BTreeMap::new();
        for path in folders {
            let _folder = Folder::lock_to_read(path)?;
            let store = Store::open(path)?;
            let study = store.study()?.ok_or_else(|| unfinished(path, "it has no runs"))?;
            if let Some((first, first_path)) = &mut first {
                if let Some(why) = mismatch(first, &study, mix_builds) {
                    return Err(not_one_study(path, first_path, &why).into());
                }
                first.learn_from(&study);
            }
            if !is_partial {
                let shard = study.plan.request.shard;
                if let Some(other) = folders_by_shard.insert(shard.number, path.as_path()) {
                    let message = format!(
                        "{shard} is given twice: in `{}` and in `{}`",
                        other.display(),
                        path.display()
                    );
                    return Err(Problem::new(message).help("give each shard once").into());
                }
                let waiting = Backlog::of(&study.plan, &store, false)?.count();
                if waiting > 0 {
                    return Err(unfinished(path, &format!("{shard} has {waiting} runs to go")).into());
                }
            }
            first.get_or_insert((study, path));
        }
        let (mut study, _) = first.ok_or_else(|| Problem::new("there is nothing to merge"))?;
        if !is_partial {
            check_none_missing(study.plan.request.shard.of, &folders_by_shard)?;
        }
        study.plan.request.shard = Shard::WHOLE;
        Ok(study)
    }

    /// Adds the runs of its shards to a folder, and makes the folder's tables and report.
    pub fn merge(&mut self, shards: &[PathBuf], options: &Options) -> Result<Findings<'_>, Error> {
        let real = |path: &Path| path.canonicalize().ok();
        if shards.iter().any(|shard| real(shard) == real(options.out)) {
            let problem = Problem::new(format!("`{}` is one of the folders to merge", options.out.display()));
            return Err(problem.help("give --out a folder of its own").into());
        }
        let folder = Folder::lock_to_write(options.out)?;
        let store = Store::open_or_create(options.out)?;
        if let Some(earlier) = self.check_stored_study(&store, options)? {
            self.learn_from(&earlier);
        }
        store.save_study(self)?;
        for shard in shards {
            let _folder = Folder::lock_to_read(shard)?;
            let theirs = Store::open(shard)?;
            for build in theirs.builds()? {
                store.add_build(&build)?;
            }
            theirs.each(|mut run| {
                run.apply_role_failure_policy(&self.plan);
                run.tables = theirs.kept_of((run.condition, run.seed))?;
                store.add(&run)
            })?;
            store.commit()?;
        }
        self.write_findings(&store, &folder, options.program)
    }
}

/// Why two shards are not of one study.
fn mismatch(first: &Study, other: &Study, mix_builds: bool) -> Option<String> {
    if let Some(why) = first.difference(other, mix_builds) {
        return Some(why);
    }
    let shard_count = first.plan.request.shard.of;
    let other_shard_count = other.plan.request.shard.of;
    if shard_count != other_shard_count {
        return Some(format!("they are one of {other_shard_count} shards, not of {shard_count}"));
    }
    if first.plan.keep != other.plan.keep {
        return Some("they keep other tables".to_owned());
    }
    if first.plan.seeds != other.plan.seeds {
        let seeds = |study: &Study| format!("{} to {}", study.plan.seeds.start(), study.plan.seeds.end());
        return Some(format!("they have seeds {}, not {}", seeds(other), seeds(first)));
    }
    None
}

fn check_none_missing(shard_count: u32, given: &BTreeMap<u32, &Path>) -> Result<(), Problem> {
    let missing = (1..=shard_count).filter(|number| !given.contains_key(number));
    let listed: Vec<String> =
        missing.take(MAX_MISSING_LISTED).map(|number| format!("{number}/{shard_count}")).collect();
    let Some(example) = listed.first() else { return Ok(()) };
    let missing_count = shard_count as usize - given.len();
    let message = if missing_count == 1 {
        format!("shard {example} is missing")
    } else {
        let more = if missing_count > MAX_MISSING_LISTED { " and more" } else { "" };
        format!("{missing_count} shards are missing: {}{more}", listed.join(", "))
    };
    Err(Problem::new(message).help(format!("add its folder, or make it with --shard {example}")))
}

fn unfinished(folder: &Path, why: &str) -> Problem {
    Problem::new(format!("`{}` is unfinished: {why}", folder.display()))
        .help("give its `greenroom study` command again, which goes on where it stopped")
}

fn not_one_study(folder: &Path, first: &Path, why: &str) -> Problem {
    Problem::new(format!(
        "the runs in `{}` do not go with those in `{}`: {why}",
        folder.display(),
        first.display()
    ))
    .help("run every shard with the same study, files, seeds and N")
}
