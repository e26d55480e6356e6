//! Cutting long lists of candidates, so that a small budget is spent on the providers who matter.
//!
//! For a single task the cut is by Pareto dominance, and loses nothing. For several tasks it is a heuristic: each need
//! keeps its nearest candidates and its most valuable ones.

use super::problem::{Candidate, Need, Problem, Task};

/// Lists are left whole if the budget can look at every candidate this many times.
const AMPLE_STEPS_PER_CANDIDATE: u64 = 10_000;
/// The heuristic keeps at least this many of the nearest candidates, and as many of the most valuable.
const MIN_KEPT: usize = 8;
/// Testing for dominance takes time that grows with the size of the team, so a larger task gets the heuristic.
const MAX_SIZE_FOR_DOMINANCE: usize = 64;

pub(super) struct Shortlists {
    /// The needs of each task.
    pub(super) needs: Vec<Vec<Need>>,
    pub(super) has_every_useful_candidate: bool,
}

/// A candidate, with the times that it would have if this were its only task.
#[derive(Clone, Copy)]
struct Applicant {
    candidate: Candidate,
    arrival: f64,
    seconds_home: f64,
}

/// `is_restricted` says of each provider whether it has to be kept apart from another.
pub(super) fn shortlist(problem: &Problem, is_restricted: &[bool], steps: u64) -> Shortlists {
    let all_needs = || problem.tasks.iter().flat_map(|task| &task.needs);
    let all_members = all_needs().map(|need| need.count).fold(0, usize::saturating_add);
    let all_candidates: usize = all_needs().map(|need| need.candidates.len()).sum();
    let is_budget_ample = steps / AMPLE_STEPS_PER_CANDIDATE >= all_candidates as u64;
    // With as many candidates as all tasks have members, a need still has enough when the other needs have chosen.
    let kept = all_members.max(MIN_KEPT);

    let mut shortlists = Shortlists { needs: Vec::new(), has_every_useful_candidate: true };
    for task in &problem.tasks {
        let mut needs = Vec::new();
        for need in &task.needs {
            let mut applicants = applicants(problem, task, need);
            if problem.tasks.len() == 1 && all_members <= MAX_SIZE_FOR_DOMINANCE {
                applicants = undominated(problem, applicants, all_members, is_restricted);
            } else if !is_budget_ample && applicants.len() / 2 > kept {
                keep_nearest_and_most_valuable(problem, task, &mut applicants, kept);
                shortlists.has_every_useful_candidate = false;
            }
            let candidates = applicants.iter().map(|applicant| applicant.candidate).collect();
            needs.push(Need { count: need.count, candidates });
        }
        shortlists.needs.push(needs);
    }
    shortlists
}

/// A need's candidates, without those who could not get home afterwards.
fn applicants(problem: &Problem, task: &Task, need: &Need) -> Vec<Applicant> {
    let distances = problem.distances.to(task.place);
    let mut applicants = Vec::with_capacity(need.candidates.len());
    for &candidate in &need.candidates {
        let provider = &problem.providers[candidate.provider];
        let arrival = provider.free_at + provider.seconds_for(distances.from(provider.place));
        let seconds_home = provider.seconds_home(task.place, &problem.distances);
        if seconds_home.is_finite() {
            applicants.push(Applicant { candidate, arrival, seconds_home });
        }
    }
    applicants
}

/// Leaves out each applicant for whom `team_size` others are at least as good in every way. A team that had such an
/// applicant could swap it for one of those others who is not in the team. The rest are given in order of arrival.
fn undominated(
    problem: &Problem,
    mut applicants: Vec<Applicant>,
    team_size: usize,
    is_restricted: &[bool],
) -> Vec<Applicant> {
    // A provider who is free later waits less, and waiting has a cost under `Goal::Soonest`.
    let free_at = |applicant: &Applicant| problem.providers[applicant.candidate.provider].free_at;
    applicants.sort_by(|one, other| one.arrival.total_cmp(&other.arrival));
    let mut kept: Vec<Applicant> = Vec::new();
    for applicant in applicants {
        let dominates = |earlier: &&Applicant| {
            earlier.candidate.chance >= applicant.candidate.chance
                && earlier.seconds_home <= applicant.seconds_home
                && free_at(earlier) >= free_at(&applicant)
                && !is_restricted[earlier.candidate.provider]
        };
        // The latest to be kept are the likeliest to dominate.
        if kept.iter().rev().filter(dominates).take(team_size).count() < team_size {
            kept.push(applicant);
        }
    }
    kept
}

/// Keeps the `count` applicants who arrive first, and the `count` of the others who would add the most value.
fn keep_nearest_and_most_valuable(
    problem: &Problem,
    task: &Task,
    applicants: &mut Vec<Applicant>,
    count: usize,
) {
    let latest_start = task.deadline.map_or(f64::MAX, |deadline| deadline - task.work);
    // A late member delays the task's finish, and keeps each member waiting.
    let team_size: f64 = task.needs.iter().map(|need| need.count as f64).sum();
    let cost_of_delay = problem.goal.cost_per_second() * (team_size + 1.0);
    let gain = |applicant: &Applicant| {
        if applicant.arrival <= latest_start {
            task.value * applicant.candidate.chance - cost_of_delay * applicant.arrival.max(task.earliest)
        } else {
            f64::NEG_INFINITY
        }
    };
    // Ties go by index, so that the result does not depend on how the standard library selects.
    let by_arrival = |one: &Applicant, other: &Applicant| {
        one.arrival.total_cmp(&other.arrival).then(one.candidate.provider.cmp(&other.candidate.provider))
    };
    applicants.select_nth_unstable_by(count, by_arrival);
    applicants[count..].select_nth_unstable_by(count, |one, other| {
        gain(other).total_cmp(&gain(one)).then_with(|| by_arrival(one, other))
    });
    applicants.truncate(2 * count);
    applicants.sort_by(by_arrival);
}
