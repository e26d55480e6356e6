//! Choosing the members of one task, to be added at the end of a schedule.
//!
//! The team is the one that adds the most value, and then starts soonest. Among the providers who can be there by that
//! start, the ones who were busy the latest are preferred (best fit). They lose the least time, and leave the providers
//! who are free earlier to other tasks.

use super::matching::{Edge, Matcher};
use super::model::Model;
use super::schedule::{Member, Schedule};
use super::selection::{index_of_greatest, nth_least};

/// How much a second of travel counts against a provider, beside a second of having been free.
const TRAVEL_WEIGHT: f64 = 0.3;
/// The steps that one task or one matching costs, apart from its candidates.
const OVERHEAD_STEPS: u64 = 20;
/// The steps that one candidate costs when it is made ready for matching.
const STEPS_PER_BID: u64 = 4;
/// Keeping providers apart is NP-hard, so the search for such a team gives up after this many matchings.
const MAX_MATCHINGS_TO_SEPARATE: usize = 64;
/// The most teams that are compared for one task. Each starts sooner than the last, and takes a matching to find.
const MAX_TEAMS_COMPARED: usize = 32;
/// The units of `Bid::risk` in one unit of the natural logarithm.
const RISK_UNITS: f64 = 1e12;
/// The risk of a chance of 0, in place of infinity. The least chance above 0 has a risk of 745.
const MAX_RISK: f64 = 1e3;
/// The units of a matching's cost in one second.
const TIME_UNITS: f64 = 1e3;

/// A candidate who could be at the task in time.
struct Bid {
    member: Member,
    /// The negative logarithm of the chance, so that the least sum has the greatest product.
    risk: i64,
    arrival: f64,
    /// Higher for a provider that fits better.
    fit: f64,
}

/// How a matching chooses among teams that have the same product of chances.
#[derive(Clone, Copy)]
enum TieBreak {
    EarliestArrival,
    BestFit,
}

/// The limits within which a task is to be staffed.
#[derive(Clone, Copy)]
pub(super) struct Limits<'a> {
    pub(super) earliest_start: f64,
    pub(super) latest_start: f64,
    /// Providers who may not be members.
    pub(super) barred: &'a [usize],
}

/// Staffs tasks, and counts the steps of the whole search. Its lists are reused, to avoid allocations.
pub(super) struct Staffer<'a> {
    pub(super) model: &'a Model<'a>,
    pub(super) steps: u64,
    /// The members that were chosen last, sorted by need.
    pub(super) team: Vec<Member>,
    trial_team: Vec<Member>,
    arrivals: Vec<f64>,
    fits: Vec<f64>,
    earliest_arrivals: Vec<f64>,
    bids: Vec<Bid>,
    arrivals_of_bids: Vec<f64>,
    /// Providers who are left out of a matching to keep them apart from another.
    excluded: Vec<usize>,
    matcher: Matcher,
}

impl<'a> Staffer<'a> {
    pub(super) fn new(model: &'a Model<'a>) -> Self {
        Self {
            model,
            steps: 0,
            team: Vec::new(),
            trial_team: Vec::new(),
            arrivals: Vec::new(),
            fits: Vec::new(),
            earliest_arrivals: Vec::new(),
            bids: Vec::new(),
            arrivals_of_bids: Vec::new(),
            excluded: Vec::new(),
            matcher: Matcher::new(model.problem.providers.len()),
        }
    }

    /// Chooses a `team` that meets the task's own limits of time, and returns its start.
    pub(super) fn staff(&mut self, schedule: &Schedule, task: usize, barred: &[usize]) -> Option<f64> {
        let latest_start = self.model.tasks[task].latest_start;
        self.steps += self.model.problem.tasks[task].after.len() as u64;
        self.staff_within(
            schedule,
            task,
            Limits { earliest_start: schedule.ready_at(task), latest_start, barred },
        )
    }

    /// Chooses a `team` that can start within the limits, and returns its start.
    pub(super) fn staff_within(&mut self, schedule: &Schedule, task: usize, limits: Limits) -> Option<f64> {
        let prepared = &self.model.tasks[task];
        self.steps += OVERHEAD_STEPS;
        self.team.clear();
        if limits.earliest_start > limits.latest_start || prepared.lacks_candidates() {
            return None;
        }
        if prepared.is_separable {
            self.staff_each_need(schedule, task, limits)
        } else {
            self.staff_by_matching(schedule, task, limits)
        }
    }

    /// The quick way, for a task whose needs can each be filled by time alone.
    fn staff_each_need(&mut self, schedule: &Schedule, task: usize, limits: Limits) -> Option<f64> {
        let problem = self.model.problem;
        let needs = &self.model.tasks[task].needs;
        let distances = problem.distances.to(problem.tasks[task].place);
        let candidate_count = needs.iter().map(|need| need.candidates.len()).sum();
        if self.arrivals.len() < candidate_count {
            self.arrivals.resize(candidate_count, 0.0);
            self.fits.resize(candidate_count, 0.0);
        }

        let mut start = limits.earliest_start;
        let mut first = 0;
        for need in needs {
            let arrivals = &mut self.arrivals[first..][..need.candidates.len()];
            let fits = &mut self.fits[first..][..need.candidates.len()];
            for (index, candidate) in need.candidates.iter().enumerate() {
                let provider = &schedule.providers[candidate.provider];
                let travel = provider.seconds_for(distances.from(provider.place));
                arrivals[index] = provider.free_at + travel;
                fits[index] = provider.free_at - TRAVEL_WEIGHT * travel;
            }
            for &barred in limits.barred {
                if let Some(index) = need.candidates.iter().position(|candidate| candidate.provider == barred)
                {
                    arrivals[index] = f64::INFINITY;
                }
            }
            start = start.max(nth_least(arrivals, need.count, &mut self.earliest_arrivals));
            first += need.candidates.len();
            self.steps += (need.candidates.len() * (need.count + 2) / 2) as u64 + OVERHEAD_STEPS / 2;
        }
        if start > limits.latest_start {
            return None;
        }

        let mut first = 0;
        for (need_index, need) in needs.iter().enumerate() {
            let arrivals = &self.arrivals[first..][..need.candidates.len()];
            let fits = &mut self.fits[first..][..need.candidates.len()];
            for (fit, &arrival) in fits.iter_mut().zip(arrivals) {
                *fit = if arrival <= start { *fit } else { f64::NEG_INFINITY };
            }
            for _ in 0..need.count {
                let index = index_of_greatest(fits);
                fits[index] = f64::NEG_INFINITY;
                let candidate = need.candidates[index];
                self.team.push(Member {
                    provider: candidate.provider,
                    need: need_index,
                    chance: candidate.chance,
                });
            }
            first += need.candidates.len();
        }
        Some(start)
    }

    /// The general way. It finds the likeliest team, then the likeliest that starts sooner, and so on along the Pareto
    /// front of chance and time, for as long as a sooner team could add more value.
    fn staff_by_matching(&mut self, schedule: &Schedule, task: usize, limits: Limits) -> Option<f64> {
        let model = self.model;
        let soonest_possible = self.collect_bids(schedule, task, limits);
        let mut best_start = None;
        let mut best_gain = f64::NEG_INFINITY;
        let mut latest = limits.latest_start;
        for _ in 0..MAX_TEAMS_COMPARED {
            if soonest_possible > latest {
                break;
            }
            let Some(start) = self.match_team(task, limits.earliest_start, latest, TieBreak::EarliestArrival)
            else {
                break;
            };
            let gain = schedule.gain(task, start, &self.trial_team);
            if gain >= best_gain - model.value_tolerance {
                best_gain = gain;
                best_start = Some(start);
                self.team.clone_from(&self.trial_team);
            }
            // A team that starts sooner is no likelier, so it gains at most what this one would at the soonest start.
            if schedule.gain(task, soonest_possible, &self.trial_team) < best_gain - model.value_tolerance {
                break;
            }
            latest = start.next_down();
        }

        let best_start = best_start?;
        if let Some(start) = self.match_team(task, limits.earliest_start, best_start, TieBreak::BestFit)
            && schedule.gain(task, start, &self.trial_team) >= best_gain - model.value_tolerance
        {
            self.team.clone_from(&self.trial_team);
            return Some(start);
        }
        Some(best_start)
    }

    /// Lists the `bids` for a task, and returns a time before which no team can start.
    fn collect_bids(&mut self, schedule: &Schedule, task: usize, limits: Limits) -> f64 {
        let problem = self.model.problem;
        let distances = problem.distances.to(problem.tasks[task].place);
        let mut soonest_possible = limits.earliest_start;
        self.bids.clear();
        for (need_index, need) in self.model.tasks[task].needs.iter().enumerate() {
            self.arrivals_of_bids.clear();
            for candidate in &need.candidates {
                let provider = &schedule.providers[candidate.provider];
                let travel = provider.seconds_for(distances.from(provider.place));
                let arrival = provider.free_at + travel;
                if arrival <= limits.latest_start && !limits.barred.contains(&candidate.provider) {
                    let member =
                        Member { provider: candidate.provider, need: need_index, chance: candidate.chance };
                    let risk = ((-libm::log(candidate.chance)).min(MAX_RISK) * RISK_UNITS) as i64;
                    self.bids.push(Bid {
                        member,
                        risk,
                        arrival,
                        fit: provider.free_at - TRAVEL_WEIGHT * travel,
                    });
                    self.arrivals_of_bids.push(arrival);
                }
            }
            let has_enough_at = nth_least(&self.arrivals_of_bids, need.count, &mut self.earliest_arrivals);
            soonest_possible = soonest_possible.max(has_enough_at);
            self.steps += STEPS_PER_BID * need.candidates.len() as u64;
        }
        soonest_possible
    }

    /// Finds the likeliest `trial_team` among the bids that arrive by `latest`, and returns its start.
    fn match_team(&mut self, task: usize, earliest: f64, latest: f64, tie_break: TieBreak) -> Option<f64> {
        let mut matchings_left = MAX_MATCHINGS_TO_SEPARATE;
        self.excluded.clear();
        if !self.match_apart(task, latest, tie_break, &mut matchings_left) {
            return None;
        }
        let mut start = earliest;
        self.trial_team.clear();
        for edge in &self.matcher.matched {
            let bid = &self.bids[edge.label];
            start = start.max(bid.arrival);
            self.trial_team.push(bid.member);
        }
        Some(start)
    }

    /// Matches the bids. If two members must be kept apart, it tries again without the costlier, and then without the
    /// other.
    fn match_apart(
        &mut self,
        task: usize,
        latest: f64,
        tie_break: TieBreak,
        matchings_left: &mut usize,
    ) -> bool {
        if *matchings_left == 0 {
            return false;
        }
        *matchings_left -= 1;
        self.steps += 2 * OVERHEAD_STEPS + self.bids.len() as u64;
        self.matcher.edges.clear();
        for (label, bid) in self.bids.iter().enumerate() {
            if bid.arrival <= latest && !self.excluded.contains(&bid.member.provider) {
                let seconds = match tie_break {
                    TieBreak::EarliestArrival => bid.arrival,
                    TieBreak::BestFit => -bid.fit,
                };
                // The risk is in the high half of the cost, so that time only breaks its ties.
                let cost = (i128::from(bid.risk) << 64) + i128::from((seconds * TIME_UNITS) as i64);
                self.matcher.edges.push(Edge {
                    need: bid.member.need,
                    provider: bid.member.provider,
                    cost,
                    label,
                });
            }
        }
        if !self.matcher.solve(&self.model.tasks[task].needs, &mut self.steps) {
            return false;
        }
        let Some(pair) = self.pair_to_separate() else { return true };
        for provider in pair {
            self.excluded.push(provider);
            if self.match_apart(task, latest, tie_break, matchings_left) {
                return true;
            }
            self.excluded.pop();
        }
        false
    }

    /// Two matched providers who may not serve together, the costlier first.
    fn pair_to_separate(&self) -> Option<[usize; 2]> {
        if self.model.problem.apart.is_empty() {
            return None;
        }
        for one in &self.matcher.matched {
            for other in &self.matcher.matched {
                if one.cost >= other.cost && self.model.must_be_apart(one.provider, other.provider) {
                    return Some([one.provider, other.provider]);
                }
            }
        }
        None
    }
}
