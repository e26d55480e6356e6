//! Small problems on a straight road, whose best plans can be worked out by eye.

use crate::planning::{
    Candidate, Distances, DropReason, Goal, Need, Plan, Problem, Provider, Task, check, find_circle, plan,
};

const ROAD_METRES: usize = 101;

/// Each place is its distance along the road. Providers go at 1 m/s, and have no homes.
fn on_a_road(provider_places: &[usize], tasks: Vec<Task>) -> Problem {
    let provider = |&place| Provider { place, free_at: 0.0, speed: 1.0, home: None };
    Problem {
        providers: provider_places.iter().map(provider).collect(),
        tasks,
        distances: Distances::from_fn(ROAD_METRES, ROAD_METRES, |from, to| from.abs_diff(to) as f64),
        ..Problem::default()
    }
}

fn need(count: usize, providers: &[usize]) -> Need {
    Need {
        count,
        candidates: providers.iter().map(|&provider| Candidate { provider, chance: 1.0 }).collect(),
    }
}

fn task(place: usize, needs: Vec<Need>) -> Task {
    Task { place, work: 10.0, needs, ..Task::default() }
}

fn solve(problem: &Problem, steps: u64) -> Plan {
    let found = plan(problem, steps, 1);
    assert_eq!(check(problem, &found), Ok(()));
    found
}

fn members(plan: &Plan, task: usize) -> &[Vec<usize>] {
    &plan.tasks[task].as_ref().unwrap().members
}

#[test]
fn a_provider_of_two_roles_takes_the_one_that_nobody_else_can_even_with_no_budget() {
    let problem = on_a_road(&[1, 20], vec![task(0, vec![need(1, &[0, 1]), need(1, &[0])])]);
    let found = solve(&problem, 0);
    assert_eq!(members(&found, 0), [[1], [0]]);
    assert_eq!(found.makespan, 30.0);
}

#[test]
fn a_task_leaves_its_nearest_provider_to_a_task_that_comes_after_it() {
    // No order of the tasks gives this plan if each takes the provider who is there first.
    let first = Task { deadline: Some(30.0), ..task(10, vec![need(1, &[0, 1])]) };
    let second = Task { after: vec![0], deadline: Some(65.0), ..task(50, vec![need(1, &[0])]) };
    let found = solve(&on_a_road(&[20, 25], vec![first, second]), 100_000);
    assert_eq!(found.routes, [[1], [0]]);
    assert_eq!(found.makespan, 40.0);
}

#[test]
fn a_nearer_provider_beats_a_slightly_better_one_when_time_has_a_cost() {
    let candidates = vec![Candidate { provider: 0, chance: 0.9 }, Candidate { provider: 1, chance: 0.85 }];
    let mut problem = on_a_road(&[100, 10], vec![task(0, vec![Need { count: 1, candidates }])]);
    assert_eq!(members(&solve(&problem, 0), 0), [[0]]);
    problem.goal = Goal::Soonest { cost_per_second: 0.001 };
    assert_eq!(members(&solve(&problem, 0), 0), [[1]]);
    problem.goal = Goal::Soonest { cost_per_second: 0.1 };
    assert_eq!(solve(&problem, 0).dropped, [(0, DropReason::NotWorthIt)]);
}

#[test]
fn providers_who_must_be_apart_do_not_serve_together() {
    let mut problem = on_a_road(&[1, 2, 3], vec![task(0, vec![need(2, &[0, 1, 2])])]);
    problem.apart = vec![(0, 1), (2, 0)];
    assert_eq!(members(&solve(&problem, 0), 0), [[1, 2]]);
}

#[test]
fn each_dropped_task_has_its_reason() {
    let anybody = || vec![need(1, &[0])];
    let tasks = vec![
        task(0, vec![need(1, &[0]), need(1, &[0])]),
        task(0, vec![need(usize::MAX, &[0])]),
        task(ROAD_METRES, anybody()),
        Task { deadline: Some(59.0), ..task(50, anybody()) },
        Task { after: vec![3], ..task(0, anybody()) },
        Task { value: 0.0, ..task(90, anybody()) },
        Task { deadline: Some(60.0), ..task(50, anybody()) },
    ];
    for steps in [0, 100_000] {
        let found = solve(&on_a_road(&[0], tasks.clone()), steps);
        let reasons: Vec<DropReason> = found.dropped.iter().map(|&(_, reason)| reason).collect();
        use DropReason::*;
        assert_eq!(reasons, [NobodyCan, NobodyCan, NobodyCan, TooLate, AfterDropped(3), NotWorthIt]);
    }
}

#[test]
fn a_circle_is_found_and_its_tasks_are_dropped() {
    let after = |earlier| Task { after: vec![earlier], ..task(0, vec![need(1, &[0])]) };
    let problem = on_a_road(&[0], vec![after(1), after(2), after(1), task(0, vec![need(1, &[0])])]);
    assert_eq!(find_circle(&problem.tasks), Some(vec![1, 2]));
    assert_eq!(solve(&problem, 10_000).routes, [[3]]);
}

#[test]
fn a_provider_who_cannot_move_works_where_it_is() {
    let mut problem = on_a_road(&[5], vec![task(5, vec![need(1, &[0])]), task(6, vec![need(1, &[0])])]);
    problem.providers[0].speed = 0.0;
    assert_eq!(solve(&problem, 10_000).dropped, [(1, DropReason::NobodyCan)]);
}

#[test]
fn nothing_to_do_takes_no_time() {
    assert_eq!(solve(&Problem::default(), 1_000).makespan, 0.0);
}

#[test]
fn the_check_finds_faults() {
    let problem = on_a_road(&[0, 0], vec![task(20, vec![need(1, &[0])])]);
    let fault = |spoil: fn(&mut Plan)| {
        let mut found = solve(&problem, 0);
        spoil(&mut found);
        check(&problem, &found).unwrap_err()
    };
    assert_eq!(fault(|plan| plan.makespan = 29.0), "the makespan is 30, not 29");
    assert_eq!(
        fault(|plan| plan.tasks[0].as_mut().unwrap().start = 19.0),
        "provider 0 cannot be at task 0 by its start"
    );
    assert!(fault(|plan| plan.tasks[0].as_mut().unwrap().members = vec![vec![1]]).contains("no candidate"));
    assert!(fault(|plan| plan.routes[0].clear()).contains("differs"));
}
