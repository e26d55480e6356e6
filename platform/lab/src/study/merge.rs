//! Joining the shards of a study.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use greenroom_config::Error;
use greenroom_world::Problem;

use super::backlog::Backlog;
use super::folder::Folder;
use super::store::Store;
use super::{Findings, Options, Shard, Study};

const MAX_LISTED: usize = 20;

impl Study {
    /// Checks that the folders hold each shard of one study once, and whole unless `is_partial`, and gives that study.
    pub fn of_shards(folders: &[PathBuf], mix_builds: bool, is_partial: bool) -> Result<Self, Error> {
        let (mut first, mut seen): (Option<(Study, &Path)>, BTreeMap<u32, &Path>) = (None, BTreeMap::new());
        for path in folders {
            let (_folder, store) = (Folder::visit(path)?, Store::open(path, false)?);
            let unfinished = |what: String| {
                Problem::new(format!("`{}` is unfinished: {what}", path.display()))
                    .help("give its `greenroom study` command again, which goes on where it stopped")
            };
            let study = store.study()?.ok_or_else(|| unfinished("it has no runs".into()))?;
            let shard = study.plan.brief.shard;
            if let Some((first, first_path)) = &first
                && let Some(why) = mismatch(first, &study, mix_builds)
            {
                let message = format!(
                    "the runs in `{}` do not go with those in `{}`: {why}",
                    path.display(),
                    first_path.display()
                );
                return Err(Problem::new(message)
                    .help("run every shard with the same study, files, seeds and N")
                    .into());
            }
            if let Some((first, _)) = &mut first {
                first.learn_from(&study);
            }
            if is_partial {
                first.get_or_insert((study, path));
                continue;
            }
            if let Some(other) = seen.insert(shard.number, path) {
                let message =
                    format!("{shard} is given twice: in `{}` and in `{}`", other.display(), path.display());
                return Err(Problem::new(message).help("give each shard once").into());
            }
            match Backlog::of(&study.plan, &store, false)?.count() {
                0 => first.get_or_insert((study, path)),
                waiting => return Err(unfinished(format!("{shard} has {waiting} runs to go")).into()),
            };
        }
        let (mut study, _) = first.ok_or_else(|| Problem::new("there is nothing to merge"))?;
        let of = study.plan.brief.shard.of;
        let missing = (1..=of).filter(|number| !is_partial && !seen.contains_key(number));
        let missing: Vec<String> = missing.take(MAX_LISTED).map(|number| format!("{number}/{of}")).collect();
        if let Some(example) = missing.first() {
            let count = of as usize - seen.len();
            let message = match count {
                1 => format!("shard {example} is missing"),
                _ => format!(
                    "{count} shards are missing: {}{}",
                    missing.join(", "),
                    if count > MAX_LISTED { " and more" } else { "" }
                ),
            };
            return Err(Problem::new(message)
                .help(format!("add its folder, or make it with --shard {example}"))
                .into());
        }
        study.plan.brief.shard = Shard::WHOLE;
        Ok(study)
    }

    /// Adds the runs of its shards to a folder, and makes the folder's tables and report.
    pub fn absorb(&mut self, shards: &[PathBuf], options: &Options) -> Result<Findings<'_>, Error> {
        let real = |path: &Path| path.canonicalize().ok();
        if shards.iter().any(|shard| real(shard) == real(options.out)) {
            let problem = Problem::new(format!("`{}` is one of the folders to merge", options.out.display()));
            return Err(problem.help("give --out a folder of its own").into());
        }
        let (folder, store) = (Folder::claim(options.out)?, Store::open(options.out, true)?);
        if let Some(earlier) = self.admit(&store, options)? {
            self.learn_from(&earlier);
        }
        store.describe(self)?;
        for shard in shards {
            let _folder = Folder::visit(shard)?;
            let theirs = Store::open(shard, false)?;
            theirs.builds()?.iter().try_for_each(|build| store.add_build(build))?;
            theirs.each(|mut run| {
                run.judge(&self.plan);
                store.add(&run)
            })?;
            store.commit()?;
        }
        self.publish(&store, &folder, options.program)
    }
}

fn mismatch(first: &Study, other: &Study, mix_builds: bool) -> Option<String> {
    let (seeds, other_seeds) = (&first.plan.seeds, &other.plan.seeds);
    let (of, other_of) = (first.plan.brief.shard.of, other.plan.brief.shard.of);
    let span = |seeds: &std::ops::RangeInclusive<u64>| format!("{} to {}", seeds.start(), seeds.end());
    (first.difference(other, mix_builds))
        .or((of != other_of).then(|| format!("they are one of {other_of} shards, not of {of}")))
        .or((seeds != other_seeds)
            .then(|| format!("they have seeds {}, not {}", span(other_seeds), span(seeds))))
}
