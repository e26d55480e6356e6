//! Planning a market's tasks: putting them to the planner as numbers, and giving its answer the market's names.

use std::collections::BTreeMap;

use greenroom_ontology::ConceptId;
use greenroom_ontology::planning::{
    self, Candidate, Distances, DropReason, Goal, Need, Plan, Provider, Task,
};
use greenroom_world::Problem;

use super::Market;
use super::providers::Offer;
use super::tasks::{NeedOfTask, TaskSpec};

/// The table of distances takes 8 bytes for each pair of places.
const MAX_PLACES: usize = 4_000;
/// The most pairs of a need and a provider who could supply it. Each takes about 32 bytes.
const MAX_CANDIDATES: usize = 5_000_000;

/// A plan for a market's tasks. Tasks and providers have their indexes in the order of the file.
pub struct MarketPlan<'a> {
    /// What the planner was asked.
    pub problem: planning::Problem,
    /// What the planner answered.
    pub plan: Plan,
    /// The name of each provider.
    pub provider_names: Vec<&'a str>,
    /// The x and y of each of the problem's places.
    pub(super) points: Vec<[f64; 2]>,
    specs: &'a [TaskSpec],
}

/// A task that a plan does.
pub struct PlannedTask<'a> {
    /// The task's name.
    pub name: &'a str,
    /// When its work starts, in seconds.
    pub start: f64,
    /// When its work is finished, in seconds.
    pub finish: f64,
    /// The name of each need, and of the members who supply it.
    pub needs: Vec<(&'a str, Vec<&'a str>)>,
}

impl<'a> MarketPlan<'a> {
    /// The name of the task with this index.
    pub fn task_name(&self, task: usize) -> &'a str {
        &self.specs[task].name
    }

    /// The tasks that are done, in order of their starts.
    pub fn planned_tasks(&self) -> Vec<PlannedTask<'a>> {
        let mut planned = Vec::new();
        for (spec, assignment) in self.specs.iter().zip(&self.plan.tasks) {
            let Some(assignment) = assignment else { continue };
            let mut needs = Vec::new();
            for (need, members) in spec.needs.iter().zip(&assignment.members) {
                needs.push((
                    need.name.as_str(),
                    members.iter().map(|&member| self.provider_names[member]).collect(),
                ));
            }
            let start = assignment.start;
            planned.push(PlannedTask { name: &spec.name, start, finish: start + spec.task.work, needs });
        }
        planned.sort_by(|one, other| one.start.total_cmp(&other.start));
        planned
    }

    /// Why a task is dropped, in words.
    pub fn explain(&self, reason: DropReason) -> String {
        match reason {
            DropReason::NobodyCan => "nobody can do it".to_owned(),
            DropReason::TooLate => "it would miss its deadline".to_owned(),
            DropReason::NotWorthIt => "it is not worth the time".to_owned(),
            DropReason::AfterDropped(task) => {
                format!("it comes after {}, which is dropped", self.task_name(task))
            }
        }
    }
}

/// Numbers the different points of a market.
#[derive(Default)]
struct Places {
    points: Vec<[f64; 2]>,
    indexes: BTreeMap<[u64; 2], usize>,
}

impl Places {
    fn index_of(&mut self, point: [f64; 2]) -> usize {
        *self.indexes.entry(point.map(f64::to_bits)).or_insert_with(|| {
            self.points.push(point);
            self.points.len() - 1
        })
    }
}

impl Market {
    /// Plans the market's tasks, within its `plan_steps`.
    pub fn plan(&self) -> Result<MarketPlan<'_>, Problem> {
        self.plan_within(self.settings.plan_steps).map_err(|problem| self.tree.locate(problem))
    }

    /// Finds the problems that [`Market::plan`] would, without its search.
    pub fn check_tasks(&self) -> Result<(), Problem> {
        self.plan_within(0).map(drop).map_err(|problem| self.tree.locate(problem))
    }

    fn plan_within(&self, steps: u64) -> Result<MarketPlan<'_>, Problem> {
        if self.tasks.is_empty() {
            let problem = Problem::new("the market has no tasks");
            return Err(problem.help(
                "add [tasks.NAME] with `at`, `needs` and `work`, as in `greenroom new FILE --from storm`",
            ));
        }
        let offers_by_provider: Vec<&[Offer]> =
            self.offers.chunk_by(|one, other| one.provider == other.provider).collect();
        let mut places = Places::default();
        let mut providers = Vec::new();
        for offers in &offers_by_provider {
            providers.push(self.place_provider(&offers[0], &mut places)?);
        }
        let tasks = self.tasks_with_candidates(&offers_by_provider, &mut places)?;
        if places.points.len() > MAX_PLACES {
            let problem =
                Problem::new(format!("{} different places are too many to plan for", places.points.len()));
            return Err(
                problem.help(format!("give the providers and tasks at most {MAX_PLACES} between them"))
            );
        }
        let goal = match self.settings.cost_per_second {
            Some(cost_per_second) => Goal::Soonest { cost_per_second },
            None => Goal::Makespan,
        };
        let distances = Distances::straight(&places.points);
        let problem = planning::Problem { providers, tasks, distances, goal, apart: Vec::new() };
        let plan = planning::plan(&problem, steps, self.settings.seed);

        // Each need has enough candidates by itself, so such a task's needs must share them.
        if let Some(&(task, _)) = plan.dropped.iter().find(|(_, reason)| *reason == DropReason::NobodyCan) {
            let name = &self.tasks[task].name;
            let problem = Problem::new(format!(
                "nobody can do `{name}`: one provider would have to supply two of its needs"
            ))
            .help("add a provider, or lower a count");
            return Err(self.at_entry(problem, "tasks", name));
        }
        let provider_names = offers_by_provider.iter().map(|offers| offers[0].provider.as_str()).collect();
        Ok(MarketPlan { problem, plan, provider_names, points: places.points, specs: &self.tasks })
    }

    /// Gives a problem the key and the line of one provider or task. A name may have a dot in it, so the key alone
    /// would not lead to the line.
    fn at_entry(&self, problem: Problem, table: &str, name: &str) -> Problem {
        let problem = problem.at_key(name).at_key(table);
        match self.tree.get(table).and_then(|table| table.get(name)) {
            Some(entry) => problem.at(entry.location()),
            None => problem,
        }
    }

    /// A provider starts at its `at`, and returns there.
    fn place_provider(&self, offer: &Offer, places: &mut Places) -> Result<Provider, Problem> {
        let Some(at) = offer.at else {
            let problem = Problem::new(format!("the provider `{}` has no place", offer.provider))
                .help("a plan needs to know where it starts: add at = [X, Y], in metres");
            return Err(self.at_entry(problem, "providers", &offer.provider));
        };
        let place = places.index_of(at);
        Ok(Provider { place, free_at: 0.0, speed: offer.speed, home: Some(place) })
    }

    fn tasks_with_candidates(
        &self,
        offers_by_provider: &[&[Offer]],
        places: &mut Places,
    ) -> Result<Vec<Task>, Problem> {
        let chances = self.chances();
        let mut candidates_by_concept = BTreeMap::new();
        let mut candidate_count = 0;
        let mut tasks = Vec::new();
        for spec in &self.tasks {
            let mut needs = Vec::new();
            for need in &spec.needs {
                let candidates = candidates_by_concept
                    .entry(need.concept)
                    .or_insert_with(|| self.suppliers_of(need.concept, offers_by_provider, &chances));
                if candidates.len() < need.count {
                    return Err(self.at_entry(
                        too_few_suppliers(spec, need, candidates.len()),
                        "tasks",
                        &spec.name,
                    ));
                }
                candidate_count += candidates.len();
                if candidate_count > MAX_CANDIDATES {
                    let help = format!(
                        "there may be {MAX_CANDIDATES} pairs of a need and a provider who could supply it"
                    );
                    return Err(Problem::new("the market is too large to plan").help(help).at_key("tasks"));
                }
                needs.push(Need { count: need.count, candidates: candidates.clone() });
            }
            tasks.push(Task { place: places.index_of(spec.at), needs, ..spec.task.clone() });
        }
        Ok(tasks)
    }

    /// For each offer, how likely its provider is to do its part: its reliability times its quality. These are
    /// estimated if the market has `experience`. Otherwise they are as stated, or 1.
    fn chances(&self) -> Vec<f64> {
        if self.settings.experience.is_some() {
            let (_, candidates) = self.candidates();
            return candidates
                .iter()
                .map(|known| known.reliability.estimate * known.quality.estimate)
                .collect();
        }
        let stated =
            |offer: &Offer| offer.advert.reliability.unwrap_or(1.0) * offer.advert.quality.unwrap_or(1.0);
        self.offers.iter().map(stated).collect()
    }

    /// The providers with a role that supplies a concept, each with the chance of its best such role.
    fn suppliers_of(
        &self,
        concept: ConceptId,
        offers_by_provider: &[&[Offer]],
        chances: &[f64],
    ) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let mut first_offer = 0;
        for (provider, offers) in offers_by_provider.iter().enumerate() {
            let with_chances = offers.iter().zip(&chances[first_offer..]);
            let suitable = with_chances.filter(|(offer, _)| {
                self.ontology.supplies(offer.role, concept)
                    && self.ontology.may_play(offer.role, &offer.advert.facts)
            });
            if let Some(chance) = suitable.map(|(_, &chance)| chance).reduce(f64::max) {
                candidates.push(Candidate { provider, chance });
            }
            first_offer += offers.len();
        }
        candidates
    }
}

fn too_few_suppliers(task: &TaskSpec, need: &NeedOfTask, suppliers: usize) -> Problem {
    let NeedOfTask { name: concept, count, .. } = need;
    let shortage = match suppliers {
        0 => format!("no provider supplies `{concept}`"),
        _ => format!("it needs {count} members to supply `{concept}`, and the market has {suppliers}"),
    };
    Problem::new(format!("nobody can do `{}`: {shortage}", task.name))
        .help(format!("add a provider whose role has `{concept}`, or a kind of it, among its outputs, and whose `facts` meet \
         that role's `requires`"))
}
