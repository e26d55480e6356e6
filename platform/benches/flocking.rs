//! `cargo bench --bench flocking -- BIRDS SIDE VISION THREADS REPEATS`: the seconds that each run of the flocking
//! example takes, with its setting up. `peers.py` compares them with Mesa's.

use std::time::Instant;

use greenroom::{Recipe, Run, RunOptions};

#[path = "../examples/flocking/main.rs"]
#[allow(dead_code)]
mod example;

fn main() {
    let given: Vec<usize> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let [birds, side, vision, threads, repeats] = given.try_into().unwrap_or([200, 100, 5, 1, 9]);
    let platform = example::platform();
    for seed in 1..=repeats {
        let started = Instant::now();
        let recipe = Recipe::new("flocking")
            .seed(seed as u64)
            .set("agents.birds.count", birds)
            .set("world.size", side)
            .set("world.bodies.sight", vision);
        let society = platform.prepare(&recipe).expect("a valid society");
        let summary =
            Run::start(&society, RunOptions::new().threads(threads)).and_then(Run::play).expect("a run");
        println!("{:.5} {}", started.elapsed().as_secs_f64(), summary.digest);
    }
}
