//! Staffing several requests together, with the planner of `greenroom_ontology::planning`.
//!
//! This is receding-horizon control. The plan looks ahead over all waiting requests, and over providers who will be
//! free later. Only the teams that can set out now are invited, and the rest are planned again in a later round.
//! Meanwhile their free members are sent ahead.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_ontology::planning::{self, Candidate, Distances, Goal, Need, Plan, Problem, Task};
use greenroom_ontology::{Broker, Prospect, Provider, Recommendation};
use greenroom_world::{AgentId, Span};

use super::matchmaker::{Matchmaker, Selection, Shortage, reasons};
use super::pool::{Demand, Pool, Release};
use crate::runtime::Context;

/// The planner's budget for each request of a round. It is enough to solve a few requests exactly.
const STEPS_PER_DEMAND: u64 = 30_000;

/// One demand as the planner's task.
struct Job<'a> {
    demand: &'a Demand<'a>,
    broker: Broker<'a>,
    pool: Pool<'a>,
    /// The teams that the broker composed. The slots are those of their likeliest shape.
    found: Recommendation,
    /// For each slot, who could fill it, with one entry for each agent.
    slots: Vec<Vec<Prospect>>,
    /// Whether it would have slots if its providers were nearer.
    lacks_only_time: bool,
}

/// The jobs of one round, and every agent that any of them could use.
struct Round<'a> {
    jobs: Vec<Job<'a>>,
    /// In order of name. An agent's index here is its index for the planner.
    agents: Vec<AgentId>,
    releases: &'a BTreeMap<AgentId, Release>,
}

impl Matchmaker {
    /// A selection for each of `demands`, which all have places. No provider leads a slot in two of them.
    pub(super) fn plan(
        &mut self,
        demands: &[Demand],
        releases: &BTreeMap<AgentId, Release>,
        cx: &mut Context,
    ) -> Vec<Selection> {
        self.listings.remove_departed(cx);
        let jobs: Vec<Job> = demands.iter().map(|demand| self.job(demand, releases, cx)).collect();
        let agents: BTreeSet<AgentId> = jobs.iter().flat_map(|job| job.pool.agents.iter().copied()).collect();
        let round = Round { jobs, agents: agents.into_iter().collect(), releases };

        let steps = STEPS_PER_DEMAND * demands.len() as u64;
        let seed = cx.rng().bits();
        let plan = planning::plan(&self.problem(&round, |prospect| prospect.sampled_chance, cx), steps, seed);
        // To say whether a choice was exploration, the round is planned once more without it.
        let is_sampled = |prospect: &Prospect| prospect.sampled_chance != prospect.chance;
        let has_sampled = round.jobs.iter().flat_map(|job| &job.slots).flatten().any(is_sampled);
        let greedy_plan = has_sampled
            .then(|| planning::plan(&self.problem(&round, |prospect| prospect.chance, cx), steps, seed));

        let mut taken: BTreeSet<AgentId> = releases.keys().copied().collect();
        for task in 0..demands.len() {
            taken.extend(round.members(&plan, task).unwrap_or_default());
        }
        let mut selections = Vec::new();
        for task in 0..demands.len() {
            let mut selection = round.select(&plan, task, &mut taken);
            let seems_best = |greedy: &Plan| round.members(greedy, task) == round.members(&plan, task);
            selection.found.explored = !greedy_plan.as_ref().is_none_or(seems_best);
            tracing::debug!(
                request = %demands[task].request,
                together = demands.len(),
                team = selection.team.as_ref().map(|team| team.expression.as_str()),
                "plans a request"
            );
            selections.push(selection);
        }
        for (demand, selection) in demands.iter().zip(&selections) {
            self.note_shortage(demand, selection);
        }
        selections
    }

    /// Composes a team for a demand, and rates everybody who could fill its slots.
    fn job<'a, 'run: 'a>(
        &'a self,
        demand: &'a Demand,
        releases: &BTreeMap<AgentId, Release>,
        cx: &mut Context<'run>,
    ) -> Job<'a> {
        let no_releases = BTreeMap::new();
        let releases = if demand.may_wait { releases } else { &no_releases };
        let pool = Pool::gather(demand, &self.listings, releases, self.config.candidates, cx);
        let mut broker = self.broker(demand, cx);
        // The planner prices the delay of the whole team, so the members' chances must leave theirs out.
        if demand.spec.safe_for.is_some() {
            broker.circumstances.seconds_left = None;
        }
        let mut luck = || cx.rng().unit();
        // Exploration is left to the planner, which chooses the members.
        let composer = Broker { exploration: 0.0, ..broker };
        let need = broker.ontology.need("", &demand.spec.need());
        let found =
            need.map(|need| composer.recommend(&need, &pool.providers, &mut luck)).unwrap_or_default();
        let shapes = found.shapes.iter().map(|shape| broker.prospects(shape, &pool.providers, &mut luck));
        // Of equals, `min_by` keeps the first, which is the one that the broker prefers.
        let mut slots =
            shapes.min_by(|one, other| best_chance(other).total_cmp(&best_chance(one))).unwrap_or_default();
        for slot in &mut slots {
            // An agent's entries are next to each other, and its best role stands for it.
            slot.dedup_by(|later, kept| {
                let is_same_agent = pool.agents[later.provider] == pool.agents[kept.provider];
                if is_same_agent && later.sampled_chance > kept.sampled_chance {
                    *kept = *later;
                }
                is_same_agent
            });
        }
        let lacks_only_time = pool.lacks_only_time(&found.missing, cx);
        Job { demand, broker, pool, found, slots, lacks_only_time }
    }

    /// The round in the planner's terms. The first places are the tasks', and then each agent has one.
    fn problem(&self, round: &Round, chance_of: fn(&Prospect) -> f64, cx: &Context) -> Problem {
        let task_count = round.jobs.len();
        let mut distances = Distances::new(task_count + round.agents.len(), task_count);
        let mut tasks = Vec::new();
        for (task, job) in round.jobs.iter().enumerate() {
            for (other, other_job) in round.jobs.iter().enumerate() {
                if other != task {
                    distances.set(other, task, metres_between(other_job.demand, job.demand, cx));
                }
            }
            let usual_metres = job.mean_metres();
            let mut needs = Vec::new();
            for slot in &job.slots {
                let mut candidates = Vec::new();
                for prospect in slot {
                    let provider = round.index_of(job.pool.agents[prospect.provider]);
                    let metres =
                        job.pool.providers[prospect.provider].trip.map_or(usual_metres, |trip| trip.metres);
                    distances.set(task_count + provider, task, metres);
                    candidates.push(Candidate { provider, chance: chance_of(prospect) });
                }
                needs.push(Need { count: 1, candidates });
            }
            let spec = job.demand.spec;
            let deadline = (job.demand.deadline - cx.time()).as_seconds();
            let seconds_at_risk =
                spec.safe_for.map(|safe_for| spec.deadline.as_seconds() - safe_for.as_seconds());
            tasks.push(Task {
                place: task,
                work: spec.work.as_seconds(),
                deadline: Some(deadline),
                at_risk_from: seconds_at_risk.map(|seconds| deadline - seconds),
                // A task without slots needs nobody, so it must be worth nothing.
                value: if needs.is_empty() { 0.0 } else { job.demand.value },
                needs,
                ..Task::default()
            });
        }
        let mut providers = Vec::new();
        for (index, agent) in round.agents.iter().enumerate() {
            providers.push(planning::Provider {
                place: task_count + index,
                free_at: round
                    .releases
                    .get(agent)
                    .map_or(0.0, |release| (release.time - cx.time()).as_seconds()),
                speed: self.listings.get(*agent).map_or(0.0, |listing| listing.speed.into()),
                home: None,
            });
        }
        let goal = Goal::Soonest { cost_per_second: self.config.time_cost };
        Problem { providers, tasks, distances, goal, apart: Vec::new() }
    }
}

/// A team's chance if each slot gets its likeliest provider.
fn best_chance(slots: &[Vec<Prospect>]) -> f64 {
    slots.iter().map(|slot| slot.iter().map(|prospect| prospect.sampled_chance).fold(0.0, f64::max)).product()
}

/// The way from one demand's place to another's. It is infinite if nobody may serve them in that order: the second
/// cannot wait, or there is no telling how long the first will take.
fn metres_between(first: &Demand, second: &Demand, cx: &Context) -> f64 {
    match first.place.zip(second.place) {
        Some((from, to)) if second.may_wait && first.spec.work > Span::default() => {
            cx.space().distance(from, to).into()
        }
        _ => f64::INFINITY,
    }
}

impl Round<'_> {
    fn index_of(&self, agent: AgentId) -> usize {
        self.agents.partition_point(|&other| other < agent)
    }

    /// The agent in each slot of a task, unless the plan drops the task.
    fn members(&self, plan: &Plan, task: usize) -> Option<Vec<AgentId>> {
        let assignment = plan.tasks[task].as_ref()?;
        Some(assignment.members.iter().flatten().map(|&index| self.agents[index]).collect())
    }

    /// The team for a task, if the plan has it set out now. `taken` is who may not stand in for its members.
    fn select(&self, plan: &Plan, task: usize, taken: &mut BTreeSet<AgentId>) -> Selection {
        let job = &self.jobs[task];
        let without_team =
            |shortage| Selection { found: job.found.clone(), shortage, ..Selection::default() };
        if job.slots.is_empty() {
            return without_team(if job.lacks_only_time { Shortage::Time } else { Shortage::Providers });
        }
        let Some(members) = self.members(plan, task) else {
            return without_team(if self.jobs.len() > 1 { Shortage::Turn } else { Shortage::Worth });
        };
        let can_set_out = |agent: &AgentId| {
            !self.releases.contains_key(agent) && plan.routes[self.index_of(*agent)].first() == Some(&task)
        };
        if !members.iter().all(can_set_out) {
            let sent_ahead = members.into_iter().filter(can_set_out).collect();
            return Selection { sent_ahead, ..without_team(Shortage::Turn) };
        }

        let mut leads = Vec::new();
        for (slot, agent) in job.slots.iter().zip(&members) {
            leads.extend(slot.iter().find(|prospect| job.pool.agents[prospect.provider] == *agent).copied());
        }
        // A swap would undo the plan's timing, which the members' chances then know nothing of.
        if job.demand.spec.safe_for.is_none() {
            job.improve_partnership(&mut leads, taken);
        }
        let team = job.broker.appraise_providers(&job.with_alternates(&leads, taken));
        let mut reasons = reasons(&job.broker, &job.providers_of(&leads));
        for (reason, lead) in reasons.iter_mut().zip(&leads) {
            reason.chance = Some(lead.chance);
        }
        let mut found = job.found.clone();
        if found.teams.iter().all(|listed| listed.expression != team.expression) {
            found.teams.push(team.clone());
            found.teams.sort_by(|one, other| other.accept.total_cmp(&one.accept));
        }
        Selection { found, team: Some(team), reasons, ..Selection::default() }
    }
}

impl<'a> Job<'a> {
    /// How far off to suppose a provider that has not said where it is.
    fn mean_metres(&self) -> f64 {
        let known: Vec<f64> =
            self.pool.providers.iter().filter_map(|provider| Some(provider.trip?.metres)).collect();
        known.iter().sum::<f64>() / known.len().max(1) as f64
    }

    fn providers_of(&self, prospects: &[Prospect]) -> Vec<Provider<'a>> {
        prospects.iter().map(|prospect| self.pool.providers[prospect.provider]).collect()
    }

    /// Up to `count` of a slot's prospects who are not `taken`, best first.
    fn spares(&self, slot_index: usize, taken: &BTreeSet<AgentId>, count: usize) -> Vec<Prospect> {
        let mut spares = self.slots[slot_index].clone();
        spares.retain(|prospect| !taken.contains(&self.pool.agents[prospect.provider]));
        spares.sort_by(|one, other| other.sampled_chance.total_cmp(&one.sampled_chance));
        spares.truncate(count);
        spares
    }

    /// The planner rates members one by one. This swaps a lead for a spare where the record of how they have done
    /// together outweighs that.
    fn improve_partnership(&self, leads: &mut Vec<Prospect>, taken: &mut BTreeSet<AgentId>) {
        const SPARES_TRIED: usize = 3;
        let own_chances =
            |team: &[Prospect]| team.iter().map(|member| member.sampled_chance).product::<f64>();
        let mut factor = self.broker.partnership_factor(&self.providers_of(leads));
        for slot_index in 0..leads.len() {
            for spare in self.spares(slot_index, taken, SPARES_TRIED) {
                let mut other = leads.clone();
                other[slot_index] = spare;
                let other_factor = self.broker.partnership_factor(&self.providers_of(&other));
                if other_factor > factor && other_factor * own_chances(&other) > factor * own_chances(leads) {
                    taken.remove(&self.pool.agents[leads[slot_index].provider]);
                    taken.insert(self.pool.agents[spare.provider]);
                    *leads = other;
                    factor = other_factor;
                }
            }
        }
    }

    /// Deals spare providers to the slots in turn. Nobody is in two slots, so any choice is a valid team.
    fn with_alternates(&self, leads: &[Prospect], taken: &BTreeSet<AgentId>) -> Vec<Vec<Provider<'a>>> {
        let mut taken = taken.clone();
        let mut slots: Vec<Vec<Prospect>> = leads.iter().map(|&lead| vec![lead]).collect();
        for _ in 0..self.broker.alternates {
            for (slot_index, slot) in slots.iter_mut().enumerate() {
                if let Some(&spare) = self.spares(slot_index, &taken, 1).first() {
                    taken.insert(self.pool.agents[spare.provider]);
                    slot.push(spare);
                }
            }
        }
        slots.iter().map(|slot| self.providers_of(slot)).collect()
    }
}
