//! Seeded random problems, with deadlines, order, providers of several roles, chances and odd distances.

use super::brute_force::{best_score, is_better, score_of_plan};
use crate::planning::random::Random;
use crate::planning::{Candidate, Distances, Goal, Need, Problem, Provider, Task, check, plan};

const AMPLE_STEPS: u64 = 50_000_000;

/// Each feature is on in some problems and off in others. Times are whole numbers, so that ties are common.
pub(super) fn random_problem(seed: u64, task_count: usize, provider_count: usize) -> Problem {
    let mut random = Random::new(seed);
    let places = task_count + provider_count;
    let points: Vec<[f64; 2]> =
        (0..places).map(|_| [random.index(60) as f64, random.index(60) as f64]).collect();
    let distances = match random.index(3) {
        // One-way streets, closed roads, and detours that are shorter than the direct way.
        0 => Distances::from_fn(places, places, |from, to| match random.index(8) {
            _ if from == to => 0.0,
            0 => f64::INFINITY,
            _ => random.index(60) as f64,
        }),
        _ => Distances::straight(&points),
    };
    let has_homes = random.index(2) == 0;
    let mut providers = Vec::new();
    for place in task_count..places {
        let free_at = if random.index(4) == 0 { random.index(30) as f64 } else { 0.0 };
        providers.push(Provider {
            place,
            free_at,
            speed: 1.0 + random.index(2) as f64,
            home: has_homes.then_some(place),
        });
    }
    let has_chances = random.index(2) == 0;
    let mut tasks = Vec::new();
    for index in 0..task_count {
        let needs =
            (0..=random.index(2)).map(|_| random_need(&mut random, provider_count, has_chances)).collect();
        tasks.push(Task {
            place: if random.index(6) == 0 { 0 } else { index },
            work: 10.0 * random.index(4) as f64,
            earliest: if random.index(4) == 0 { random.index(60) as f64 } else { 0.0 },
            deadline: (random.index(2) == 0).then(|| 30.0 + random.index(120) as f64),
            at_risk_from: (random.index(2) == 0).then(|| random.index(80) as f64 - 20.0),
            after: if random.index(4) == 0 { vec![random.index(task_count)] } else { Vec::new() },
            value: random.index(6) as f64,
            needs,
        });
    }
    let goal = match random.index(2) {
        0 => Goal::Makespan,
        _ => Goal::Soonest { cost_per_second: 0.004 * random.index(4) as f64 },
    };
    let apart =
        (0..random.index(3)).map(|_| (random.index(provider_count), random.index(provider_count))).collect();
    Problem { providers, tasks, distances, goal, apart }
}

fn random_need(random: &mut Random, provider_count: usize, has_chances: bool) -> Need {
    let mut candidates = Vec::new();
    for provider in 0..provider_count {
        if random.index(3) > 0 {
            let chance = if has_chances { (1 + random.index(10)) as f64 / 10.0 } else { 1.0 };
            candidates.push(Candidate { provider, chance });
        }
    }
    Need { count: if random.index(4) == 0 { 2 } else { 1 }, candidates }
}

fn assert_as_good_as_brute_force(seeds: u64, task_count: usize, provider_count: usize, steps: u64) {
    let mut with_work = 0;
    for seed in 0..seeds {
        let problem = random_problem(seed, task_count, provider_count);
        let found = plan(&problem, steps, seed);
        assert_eq!(check(&problem, &found), Ok(()), "seed {seed}");
        let score = score_of_plan(&problem, &found);
        let best = best_score(&problem);
        assert!(
            !is_better(best, score) && !is_better(score, best),
            "seed {seed}: {score:?}, but the best is {best:?}"
        );
        assert!(found.is_optimal, "seed {seed}");
        with_work += u64::from(found.expected_value > 0.0);
    }
    assert!(with_work > seeds / 2);
}

#[test]
fn tiny_problems_are_solved_as_well_as_by_brute_force() {
    assert_as_good_as_brute_force(300, 2, 5, AMPLE_STEPS);
    assert_as_good_as_brute_force(300, 3, 4, AMPLE_STEPS);
    assert_as_good_as_brute_force(150, 4, 3, AMPLE_STEPS);
    assert_as_good_as_brute_force(60, 6, 2, AMPLE_STEPS);
}

#[test]
fn one_task_among_many_providers_is_solved_on_a_small_budget() {
    assert_as_good_as_brute_force(150, 1, 20, 200_000);
}

#[test]
fn every_plan_is_valid_whatever_the_budget() {
    for seed in 0..40 {
        let problem = random_problem(seed, 5 + seed as usize % 20, 2 + 7 * seed as usize % 150);
        let first = plan(&problem, 0, seed);
        assert_eq!(check(&problem, &first), Ok(()), "seed {seed}");
        assert!(score_of_plan(&problem, &first).0 >= 0.0, "seed {seed}");
        for steps in [3_000, 300_000] {
            let found = plan(&problem, steps, seed);
            assert_eq!(check(&problem, &found), Ok(()), "seed {seed}, {steps} steps");
        }
    }
}

#[test]
fn one_seed_gives_one_plan() {
    let problem = random_problem(1, 20, 10);
    assert_eq!(plan(&problem, 500_000, 7), plan(&problem, 500_000, 7));
}
