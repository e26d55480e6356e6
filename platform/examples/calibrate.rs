//! Plays many seeds of one society on all cores, and prints who won and the mean of each metric.
//!
//! `cargo run --release --example calibrate -- 1000 agents.editor.strategy=roam`

use std::collections::BTreeMap;
use std::thread;

use greenroom::{Error, Metrics, Platform, Recipe, Run, RunOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let usage = "usage: calibrate SEEDS [KEY=VALUE]...";
    let mut args = std::env::args().skip(1);
    let seeds: u64 = args.next().and_then(|seeds| seeds.parse().ok()).ok_or(usage)?;
    let mut recipe = Recipe::new("newsroom");
    for setting in args {
        let (key, value) = setting.split_once('=').ok_or(usage)?;
        recipe = recipe.set(key, value);
    }
    let runs = play_all(&recipe, seeds).map_err(|error| error.to_string())?;

    let mut values: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    for (name, value) in runs.iter().flat_map(Metrics::iter) {
        values.entry(name).or_default().extend(value);
    }
    println!("{:32} {:>10} {:>10} {:>10}", "metric", "mean", "least", "most");
    for (name, values) in values.iter().filter(|(_, values)| !values.is_empty()) {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let (least, most) = values
            .iter()
            .fold((f64::MAX, f64::MIN), |(least, most), &value| (least.min(value), most.max(value)));
        println!("{name:32} {mean:10.3} {least:10.3} {most:10.3}");
    }
    let wins = |side: &str, other: &str| runs.iter().filter(|run| run.get(side) > run.get(other)).count();
    let (red, blue) = (wins("score.red", "score.blue"), wins("score.blue", "score.red"));
    println!(
        "red won {red} of {} decided matches ({:.1}%)",
        red + blue,
        100.0 * red as f64 / (red + blue).max(1) as f64
    );
    Ok(())
}

fn play_all(recipe: &Recipe, seeds: u64) -> Result<Vec<Metrics>, Error> {
    let (platform, jobs) = (Platform::new(), thread::available_parallelism().map_or(1, usize::from));
    let play = |seed| {
        Ok(Run::start(&platform.prepare(&recipe.clone().seed(seed))?, RunOptions::new())?.play()?.metrics)
    };
    thread::scope(|scope| {
        let share = |job: u64| scope.spawn(move || (job..=seeds).step_by(jobs).map(play).collect::<Vec<_>>());
        let workers: Vec<_> = (1..=jobs as u64).map(share).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a run panicked")).collect()
    })
}
