//! `cargo bench --bench planner`: a large market, and the small problems that a mediator plans during a run.

use divan::Bencher;
use greenroom_ontology::planning::{Candidate, Distances, Goal, Need, Problem, Provider, Task, check, plan};
use greenroom_world::Rng;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The default of a market's `plan_steps`.
const MARKET_STEPS: u64 = 250_000_000;
/// A budget that a mediator can afford for each round of requests.
const MEDIATOR_STEPS: u64 = 200_000;
const SKILLS: usize = 5;
const SIDE_METRES: f64 = 1_000.0;

fn main() {
    divan::main();
}

/// Providers and tasks at random on a square. Each provider has one skill, and each task needs one or two members of
/// each of up to three skills. `is_live` makes it a mediator's problem: with chances, deadlines, and no homes.
fn scattered(task_count: usize, provider_count: usize, is_live: bool) -> Problem {
    let mut rng = Rng::stream(1, "planner", "");
    let places = task_count + provider_count;
    let points: Vec<[f64; 2]> =
        (0..places).map(|_| [rng.unit() * SIDE_METRES, rng.unit() * SIDE_METRES]).collect();
    let provider = |place| Provider { place, free_at: 0.0, speed: 2.0, home: (!is_live).then_some(place) };
    let mut tasks = Vec::new();
    for place in 0..task_count {
        let mut needs = Vec::new();
        for offset in 0..=(place + 2) % 3 {
            let mut candidates = Vec::new();
            for provider in ((place + offset) % SKILLS..provider_count).step_by(SKILLS) {
                candidates
                    .push(Candidate { provider, chance: if is_live { 0.5 + rng.unit() / 2.0 } else { 1.0 } });
            }
            needs.push(Need { count: if rng.unit() < 0.5 { 1 } else { 2 }, candidates });
        }
        let work = rng.unit() * 500.0;
        tasks.push(Task { place, work, deadline: is_live.then_some(work + 600.0), needs, ..Task::default() });
    }
    Problem {
        providers: (task_count..places).map(provider).collect(),
        tasks,
        distances: Distances::straight(&points),
        goal: if is_live { Goal::Soonest { cost_per_second: 1e-5 } } else { Goal::Makespan },
        apart: Vec::new(),
    }
}

#[divan::bench(sample_count = 3, sample_size = 1)]
fn tasks_1000_for_200_providers(bencher: Bencher) {
    let problem = scattered(1_000, 200, false);
    bencher.bench_local(|| {
        let found = plan(&problem, MARKET_STEPS, 1);
        assert_eq!((check(&problem, &found), found.dropped.len()), (Ok(()), 0));
    });
}

/// The arguments are the numbers of tasks and of providers.
#[divan::bench(args = [(1, 10), (1, 1_000), (3, 100), (10, 10), (10, 1_000)])]
fn for_a_mediator(bencher: Bencher, (tasks, providers): (usize, usize)) {
    let problem = scattered(tasks, providers, true);
    bencher.bench_local(|| plan(&problem, MEDIATOR_STEPS, 1));
}
