//! Random societies on random maps, with incidents, several sides, panics, churn and a limited, faulty network. Each seed
//! is played twice, on one thread and on three, and must keep every invariant and repeat itself in every record.
//!
//! `GREENROOM_SEEDS=1-10000 cargo test --release --test simulation` plays more than the usual slice.

#![allow(clippy::unwrap_used)]

mod gremlin;
mod invariants;
mod society;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, panic, thread};

use greenroom::{Platform, Recipe, Run, RunOptions, Summary};

const USUAL_SEEDS: &str = "1-100";
/// A test in which these never happened would show little.
const SOMETIMES: [&str; 16] = [
    "agents.restarts",
    "agents.retired",
    "agents.joined",
    "agents.left",
    "agents.rejected",
    "messages.lost",
    "messages.delayed",
    "messages.unreachable",
    "messages.relayed",
    "incidents.resolved",
    "incidents.lost",
    "score.north",
    invariants::SENT_AHEAD,
    "teams.formed",
    "teams.replaced",
    "stories",
];

fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

/// `None` if the random map is one that the game refuses.
fn play(platform: &Platform, seed: u64, folder: &Path) -> Option<Summary> {
    fs::write(folder.join("own.map"), society::map(seed)).unwrap();
    fs::write(folder.join("society.toml"), society::society(seed)).unwrap();
    let society = match platform.prepare(&Recipe::new(folder.join("society.toml"))) {
        Err(problem) if problem.to_string().contains("no route runs both ways") => return None,
        society => society.unwrap_or_else(|problem| panic!("{problem}")),
    };
    let [summary, _] = [1, 3].map(|threads| {
        let options = RunOptions::new().threads(threads).trace(true).out(folder.join(threads.to_string()));
        Run::start(&society, options).unwrap().play().unwrap()
    });
    let (one, three) = (files(&folder.join("1")), files(&folder.join("3")));
    let differs = one.keys().chain(three.keys()).find(|name| one.get(*name) != three.get(*name));
    assert_eq!(differs, None, "broken: a seed repeats in every record");
    invariants::check_records(&summary, &folder.join("1"));
    Some(summary)
}

#[test]
fn every_seed_keeps_every_invariant() {
    let wanted = std::env::var("GREENROOM_SEEDS").unwrap_or(USUAL_SEEDS.into());
    let (first, last) = wanted.split_once('-').unwrap_or((&wanted, &wanted));
    let seeds = Mutex::new(first.parse::<u64>().unwrap()..=last.parse().unwrap());
    let (seen, failed) = (Mutex::new(BTreeSet::new()), Mutex::new(Vec::new()));
    let played = AtomicUsize::new(0);
    let work = || {
        while let Some(seed) = { seeds.lock().unwrap().next() } {
            let folder = tempfile::tempdir().unwrap();
            let platform =
                || Platform::new().role::<gremlin::Gremlin>("gremlin").observer(invariants::Referee::new);
            match panic::catch_unwind(|| play(&platform(), seed, folder.path())) {
                Ok(None) => {}
                Ok(Some(summary)) => {
                    played.fetch_add(1, Ordering::Relaxed);
                    let happened = |metric: &&str| summary.metrics.get(metric) > Some(0.0);
                    seen.lock().unwrap().extend(SOMETIMES.into_iter().filter(happened));
                }
                Err(_) => failed.lock().unwrap().push(format!(
                    "GREENROOM_SEEDS={seed} cargo test --test simulation  # its files are in {}",
                    folder.keep().display()
                )),
            }
        }
    };
    thread::scope(|scope| {
        (0..thread::available_parallelism().map_or(1, usize::from)).for_each(|_| drop(scope.spawn(work)))
    });
    println!("{played:?} seeds were played");
    let failed = failed.into_inner().unwrap();
    assert!(failed.is_empty(), "repeat each failure with:\n{}", failed.join("\n"));
    if wanted == USUAL_SEEDS {
        assert_eq!(seen.into_inner().unwrap(), BTreeSet::from(SOMETIMES));
    }
}
