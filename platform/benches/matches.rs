//! `cargo bench`: what whole runs cost.

use divan::counter::ItemsCount;
use divan::{AllocProfiler, Bencher};
use greenroom::{Platform, Recipe, Run, RunOptions};

/// The binary's allocator, with counts of what it is asked for.
#[global_allocator]
static ALLOCATOR: AllocProfiler<mimalloc::MiMalloc> = AllocProfiler::new(mimalloc::MiMalloc);

fn main() {
    divan::main();
}

/// All that `greenroom run` does but print: read the society, play it, and write its folder.
#[divan::bench(sample_count = 10)]
fn default_match(bencher: Bencher) {
    bencher.with_inputs(|| tempfile::tempdir().expect("a scratch folder")).bench_refs(|folder| {
        let society = Platform::new().prepare(&Recipe::new("newsroom")).expect("a valid society");
        Run::start(&society, RunOptions::new().out(folder.path())).and_then(Run::play).expect("a run")
    });
}

/// Reading the default society, with the routes and navigation points of its map.
#[divan::bench(sample_count = 20)]
fn prepare() -> u64 {
    Platform::new().prepare(&Recipe::new("newsroom")).expect("a valid society").seed()
}

/// One minute with so many players on each side. An item is one body in one tick.
#[divan::bench(args = [3, 10, 30], sample_count = 5)]
fn crowd(bencher: Bencher, players_per_side: u64) {
    let recipe = Recipe::new("newsroom").set("world.duration", "1m");
    let society = Platform::new().prepare(
        &recipe.set("agents.red.count", players_per_side).set("agents.blue.count", players_per_side),
    );
    let society = society.expect("a valid society");
    const REPORTERS: u64 = 4;
    const TICKS: u64 = 600;
    let body_ticks = ItemsCount::new((2 * players_per_side + REPORTERS) * TICKS);
    bencher
        .counter(body_ticks)
        .bench(|| Run::start(&society, RunOptions::new()).and_then(Run::play).expect("a run"));
}
