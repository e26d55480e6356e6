//! Simulated annealing on the order of the tasks and on their rules.
//!
//! Each move changes the order or one rule, and decodes the schedule again from the first task that the move affects.
//! Value is compared first and time second, each at a temperature of its own.

use super::decoder::{self, Inclusion, Rule, Solution};
use super::problem::Goal;
use super::random::Random;
use super::schedule::{Schedule, Score};
use super::staffing::Staffer;

/// The first and last temperatures of time, as shares of the mean time that a member gives to one task.
const FIRST_TEMPERATURE: f64 = 0.05;
const LAST_TEMPERATURE: f64 = 0.008;
/// The first temperature of value, as a share of the mean value of a task. It falls to 0 by half way.
const VALUE_TEMPERATURE: f64 = 0.2;
/// With fewer moves than this for each pair of tasks, the temperatures are lower in proportion. There would be no time
/// to mend what the heat had undone.
const AMPLE_MOVES_PER_PAIR: f64 = 20.0;
/// A round has at least about this many moves for each pair of tasks, if the budget allows.
const ROUND_MOVES_PER_PAIR: f64 = 100.0;
/// Most moves leave the makespan as it is, so the providers' mean time away has this share in the time that is compared.
const MEAN_TIME_WEIGHT: f64 = 0.2;
/// Divided by the number of tasks, this is the share of moves that change who is barred from a task. Few tasks have few
/// orders, and so depend more on their bars.
const BAR_SHARE_FOR_ONE_TASK: f64 = 1.5;
const MAX_BAR_SHARE: f64 = 0.4;
/// The share of moves that change whether a task is included.
const INCLUSION_SHARE: f64 = 0.1;
/// The share of the moves in the order that swap two tasks. The others take one task to another position.
const SWAP_SHARE: f64 = 0.4;
/// The share of the moves in the order that keep within `NEAR_POSITIONS`.
const NEAR_SHARE: f64 = 0.5;
const NEAR_POSITIONS: usize = 8;
/// The steps that a move costs, apart from its decoding.
const STEPS_PER_MOVE: u64 = 40;

/// The best solution that is found in about `steps` steps.
///
/// A large budget is shared among several rounds, since a longer round would stay near one local optimum. The first
/// round begins at `start`, and each other at a random order.
pub(super) fn anneal<'a>(
    staffer: &mut Staffer<'a>,
    start: Solution<'a>,
    steps: u64,
    random: &mut Random,
) -> Solution<'a> {
    if start.order.is_empty() || steps == 0 {
        return start;
    }
    let model = staffer.model;
    let tasks = start.order.len() as f64;
    let candidates: usize =
        model.tasks.iter().flat_map(|task| &task.needs).map(|need| need.candidates.len()).sum();
    let steps_per_move = (candidates + model.problem.providers.len()) as f64 + STEPS_PER_MOVE as f64 * tasks;
    let rounds = (steps as f64 / (ROUND_MOVES_PER_PAIR * tasks * tasks * steps_per_move)).max(1.0) as u64;
    let end = staffer.steps.saturating_add(steps);
    let mut best = anneal_once(staffer, start, steps / rounds, random);
    for rounds_left in (1..rounds).rev() {
        let keys: Vec<f64> = model.tasks.iter().map(|_| random.unit()).collect();
        let shuffled = Solution::from_order(staffer, model.tasks_in_order(|task| keys[task]));
        let found = anneal_once(staffer, shuffled, end.saturating_sub(staffer.steps) / rounds_left, random);
        if found.schedule.beats(&best.schedule) {
            best = found;
        }
    }
    best
}

/// One round, from the first temperature to the last.
fn anneal_once<'a>(
    staffer: &mut Staffer<'a>,
    start: Solution<'a>,
    steps: u64,
    random: &mut Random,
) -> Solution<'a> {
    let first_step = staffer.steps;
    let mut annealer = Annealer::new(staffer, start, random);
    let mut moves = 0;
    loop {
        let used = annealer.staffer.steps - first_step;
        if used >= steps {
            return annealer.best;
        }
        let progress = used as f64 / steps as f64;
        let expected_moves = if moves == 0 { 0.0 } else { moves as f64 / progress };
        annealer.try_move(progress, expected_moves);
        moves += 1_u64;
    }
}

/// A change to a solution.
enum Move {
    /// Exchanges the tasks at two positions of the order.
    Swap(usize, usize),
    /// Takes the task at one position to another.
    Shift { from: usize, to: usize },
    /// Gives the task at a position another rule.
    SetRule { position: usize, rule: Rule },
}

impl Move {
    /// Makes the change, and returns the move that undoes it.
    fn apply(self, solution: &mut Solution) -> Self {
        match self {
            Self::Swap(one, other) => {
                solution.order.swap(one, other);
                self
            }
            Self::Shift { from, to } => {
                let task = solution.order.remove(from);
                solution.order.insert(to, task);
                Self::Shift { from: to, to: from }
            }
            Self::SetRule { position, rule } => {
                let rule = std::mem::replace(&mut solution.rules[solution.order[position]], rule);
                Self::SetRule { position, rule }
            }
        }
    }

    /// The first and last positions of the order that the move changes.
    fn span(&self) -> (usize, usize) {
        match *self {
            Self::Swap(one, other) | Self::Shift { from: one, to: other } => (one.min(other), one.max(other)),
            Self::SetRule { position, .. } => (position, position),
        }
    }
}

/// How good a schedule is, for the annealing.
#[derive(Clone, Copy)]
struct Rating {
    score: Score,
    /// The time to compare, which tells more schedules apart than the score's own.
    smooth_seconds: f64,
}

struct Annealer<'a, 'b> {
    staffer: &'b mut Staffer<'a>,
    random: &'b mut Random,
    current: Solution<'a>,
    current_rating: Rating,
    best: Solution<'a>,
    best_score: Score,
    /// The schedule of the move being tried.
    trial: Schedule<'a>,
    /// How many entries `trial` and the current schedule begin with in common.
    common_entries: usize,
    /// The mean time that a member gives to one task, by which temperatures are scaled.
    seconds_per_member: f64,
}

impl<'a, 'b> Annealer<'a, 'b> {
    fn new(staffer: &'b mut Staffer<'a>, start: Solution<'a>, random: &'b mut Random) -> Self {
        let rating = rate(&start.schedule, staffer.model.problem.goal);
        Self {
            trial: Schedule::new(staffer.model),
            common_entries: 0,
            seconds_per_member: start.schedule.totals().member_seconds
                / start.schedule.member_count().max(1) as f64,
            best: start.clone(),
            best_score: rating.score,
            current: start,
            current_rating: rating,
            staffer,
            random,
        }
    }

    /// `progress` runs from 0 to 1 over the whole annealing.
    fn try_move(&mut self, progress: f64, expected_moves: f64) {
        let model = self.staffer.model;
        self.staffer.steps += STEPS_PER_MOVE;
        let change = self.draw_move();
        let (first, last) = change.span();
        let unchanged_entries = self.entries_before(first);
        let undo = change.apply(&mut self.current);
        if !self.respects_after(first, last) {
            undo.apply(&mut self.current);
            return;
        }
        self.decode_trial(first, unchanged_entries);
        let rating = rate(&self.trial, model.problem.goal);
        if !self.accepts(rating, progress, expected_moves) {
            undo.apply(&mut self.current);
            return;
        }
        std::mem::swap(&mut self.current.schedule, &mut self.trial);
        self.current_rating = rating;
        if rating.score.beats(self.best_score, model) {
            self.best = self.current.clone();
            self.best_score = rating.score;
            self.staffer.steps += (model.problem.providers.len() + model.tasks.len()) as u64;
        }
    }

    /// Whether some plan might have more net value than the best so far.
    fn may_gain_value(&self) -> bool {
        let model = self.staffer.model;
        self.best_score.net_value < model.best_value - model.value_tolerance
    }

    fn draw_move(&mut self) -> Move {
        let length = self.current.order.len();
        let position = self.random.index(length);
        let kind = self.random.unit();
        let bar_share = (BAR_SHARE_FOR_ONE_TASK / length as f64).min(MAX_BAR_SHARE);
        if kind < bar_share || length == 1 {
            return Move::SetRule { position, rule: self.draw_bar(position) };
        }
        let task = self.current.order[position];
        let may_be_needless = self.staffer.model.tasks[task].best_value == 0.0;
        let has_rule = self.current.rules[task].inclusion != Inclusion::IfWorthwhile;
        if kind < bar_share + INCLUSION_SHARE && (self.may_gain_value() || may_be_needless || has_rule) {
            let inclusion = match self.current.rules[task].inclusion {
                Inclusion::IfWorthwhile if self.current.schedule.has(task) => Inclusion::Never,
                Inclusion::IfWorthwhile => Inclusion::Always,
                Inclusion::Always | Inclusion::Never => Inclusion::IfWorthwhile,
            };
            return Move::SetRule { position, rule: Rule { inclusion, barred: Vec::new() } };
        }
        let reach = if self.random.unit() < NEAR_SHARE { NEAR_POSITIONS } else { length };
        let lowest = position.saturating_sub(reach);
        let highest = (position + reach).min(length - 1);
        let mut other = lowest + self.random.index(highest - lowest);
        if other >= position {
            other += 1;
        }
        if self.random.unit() < SWAP_SHARE {
            Move::Swap(position, other)
        } else {
            Move::Shift { from: position, to: other }
        }
    }

    /// The rule of the task at a position, with one of its members barred, or with its bars lifted.
    fn draw_bar(&mut self, position: usize) -> Rule {
        let task = self.current.order[position];
        let mut rule = self.current.rules[task].clone();
        let schedule = &self.current.schedule;
        let team = if schedule.has(task) { schedule.team(self.entries_before(position)) } else { &[] };
        // The more providers are barred, the likelier it is that the bars are lifted.
        if team.is_empty() || self.random.index(2 * rule.barred.len() + 1) > 0 {
            rule.barred.clear();
        } else {
            rule.barred.push(team[self.random.index(team.len())].provider);
        }
        rule
    }

    /// How many of the tasks before a position of the order are in the current schedule.
    fn entries_before(&self, position: usize) -> usize {
        let Solution { order, schedule, .. } = &self.current;
        if schedule.entries.len() == order.len() {
            return position;
        }
        order[..position].iter().filter(|&&task| schedule.has(task)).count()
    }

    /// Whether the order still respects `after`, given that only the tasks at `first` and `last` have passed others.
    /// A shift takes the task at one end past all the rest, and a swap does so with both.
    fn respects_after(&mut self, first: usize, last: usize) -> bool {
        let model = self.staffer.model;
        let changed = &self.current.order[first..=last];
        let must_be_earlier = &model.problem.tasks[changed[0]].after;
        let must_be_later = &model.followers[changed[changed.len() - 1]];
        self.staffer.steps += ((must_be_earlier.len() + must_be_later.len()) * changed.len() / 8) as u64;
        !must_be_earlier.iter().chain(must_be_later).any(|task| changed.contains(task))
    }

    /// Decodes the current order into `trial`. The tasks before position `first` keep their `unchanged_entries`.
    fn decode_trial(&mut self, first: usize, unchanged_entries: usize) {
        let Solution { order, rules, schedule } = &self.current;
        self.trial.truncate(self.common_entries.min(unchanged_entries));
        for index in self.trial.entries.len()..unchanged_entries {
            let entry = &schedule.entries[index];
            self.trial.push(entry.task, entry.start, schedule.team(index));
        }
        self.common_entries = unchanged_entries;
        for &task in &order[first..] {
            decoder::append(self.staffer, &mut self.trial, task, &rules[task]);
        }
        self.staffer.steps += (self.trial.member_count() + order.len()) as u64;
    }

    /// The Metropolis rule: a loss is accepted with probability `exp(-loss / temperature)`.
    fn accepts(&mut self, rating: Rating, progress: f64, expected_moves: f64) -> bool {
        let model = self.staffer.model;
        let tasks = self.current.order.len() as f64;
        let heat = (expected_moves / (AMPLE_MOVES_PER_PAIR * tasks * tasks)).min(1.0);
        let cooled = FIRST_TEMPERATURE * libm::pow(LAST_TEMPERATURE / FIRST_TEMPERATURE, progress);
        let time_temperature = heat * cooled * self.seconds_per_member;
        let allowance = -libm::log(1.0 - self.random.unit());

        let value_lost = self.current_rating.score.net_value - rating.score.net_value;
        if value_lost.abs() <= model.value_tolerance {
            return rating.smooth_seconds - self.current_rating.smooth_seconds
                <= allowance * time_temperature;
        }
        let mut value_temperature = model.problem.goal.cost_per_second() * time_temperature;
        if self.may_gain_value() {
            let first_half_left = (1.0 - 2.0 * progress).max(0.0);
            value_temperature +=
                heat * VALUE_TEMPERATURE * first_half_left * first_half_left * model.best_value / tasks;
        }
        value_lost <= allowance * value_temperature
    }
}

fn rate(schedule: &Schedule, goal: Goal) -> Rating {
    let ending = schedule.ending();
    let score = schedule.score_at(&ending);
    if goal != Goal::Makespan {
        return Rating { score, smooth_seconds: score.seconds };
    }
    let mean_seconds = ending.member_seconds / schedule.providers.len().max(1) as f64;
    Rating {
        score,
        smooth_seconds: (1.0 - MEAN_TIME_WEIGHT) * ending.makespan + MEAN_TIME_WEIGHT * mean_seconds,
    }
}
