//! A request as a planning task in which nothing is used up: only the roles that could matter, and only the
//! concepts that somebody lacks.

use crate::{ConceptId, Need, Ontology, RoleId};

/// A role's number in a task.
pub(crate) type Step = usize;
/// A concept's number in a task.
pub(crate) type Fact = usize;

#[derive(Default)]
pub(crate) struct Task {
    pub(crate) roles: Vec<RoleId>,
    pub(crate) needs: Vec<Vec<Fact>>,
    /// Sorted.
    pub(crate) gives: Vec<Vec<Fact>>,
    pub(crate) suppliers: Vec<Vec<Step>>,
    pub(super) users: Vec<Vec<Step>>,
    concepts: Vec<ConceptId>,
    /// The first so many facts are the goal.
    pub(crate) goals: usize,
}

impl Task {
    /// The task, or else what is missing: the outputs that cannot be had, and then the inputs on the way to
    /// them that no role supplies.
    pub(crate) fn new(ontology: &Ontology, need: &Need, roles: Vec<RoleId>) -> Result<Self, Vec<ConceptId>> {
        let whole = Self::of(ontology, need, roles);
        let mut reach = Reach::new(&whole);
        (0..whole.roles.len()).for_each(|step| reach.allow(step));
        let is_solvable = reach.is_done();
        let is_wanted = |fact: Fact| is_solvable || !reach.has[fact];
        let (mut open, mut is_seen) = (
            Vec::from_iter((0..whole.goals).filter(|&goal| is_wanted(goal))),
            vec![false; whole.concepts.len()],
        );
        open.iter().for_each(|&goal| is_seen[goal] = true);
        let mut is_useful = vec![false; whole.roles.len()];
        while let Some(fact) = open.pop() {
            for &step in
                whole.suppliers[fact].iter().filter(|&&step| !is_solvable || reach.lacking[step] == 0)
            {
                if !std::mem::replace(&mut is_useful[step], true) {
                    let needs = whole.needs[step].iter().copied().filter(|&need| is_wanted(need));
                    open.extend(needs.filter(|&need| !std::mem::replace(&mut is_seen[need], true)));
                }
            }
        }
        if !is_solvable {
            let is_missing =
                |&fact: &Fact| is_seen[fact] && (fact < whole.goals || whole.suppliers[fact].is_empty());
            return Err((0..whole.concepts.len())
                .filter(is_missing)
                .map(|fact| whole.concepts[fact])
                .collect());
        }
        let useful: Vec<RoleId> = whole
            .roles
            .iter()
            .zip(is_useful)
            .filter_map(|(role, is_useful)| is_useful.then_some(*role))
            .collect();
        Ok(if useful.len() == whole.roles.len() { whole } else { Self::of(ontology, need, useful) })
    }

    fn of(ontology: &Ontology, need: &Need, roles: Vec<RoleId>) -> Self {
        let hierarchy = ontology.concepts();
        let (mut is_given, mut facts) =
            (vec![false; hierarchy.all().len()], vec![None; hierarchy.all().len()]);
        need.inputs.iter().flat_map(|&input| hierarchy.lineage(input)).for_each(|had| is_given[had.0] = true);
        let mut concepts = Vec::new();
        let mut lacking = |wanted: &[ConceptId]| -> Vec<Fact> {
            let number = |concept: &ConceptId| {
                *facts[concept.0].get_or_insert_with(|| {
                    concepts.push(*concept);
                    concepts.len() - 1
                })
            };
            wanted.iter().filter(|concept| !is_given[concept.0]).map(number).collect()
        };
        let goals = lacking(&need.outputs).len();
        let needs: Vec<Vec<Fact>> = roles.iter().map(|&role| lacking(&ontology.role(role).inputs)).collect();
        let given = |(&role, needs): (&RoleId, &Vec<Fact>)| {
            let satisfied = ontology.role(role).outputs.iter().flat_map(|&output| hierarchy.lineage(output));
            let mut gives: Vec<Fact> = satisfied
                .filter_map(|concept| facts[concept.0])
                .filter(|fact| !needs.contains(fact))
                .collect();
            gives.sort_unstable();
            gives.dedup();
            gives
        };
        let gives: Vec<Vec<Fact>> = roles.iter().zip(&needs).map(given).collect();
        let (suppliers, users) = (transpose(&gives, concepts.len()), transpose(&needs, concepts.len()));
        Self { roles, needs, gives, suppliers, users, concepts, goals }
    }

    pub(crate) fn facts(&self) -> usize {
        self.concepts.len()
    }
}

/// For each of `size` items, the lists that hold it.
pub(super) fn transpose(lists: &[Vec<usize>], size: usize) -> Vec<Vec<usize>> {
    let mut holders = vec![Vec::new(); size];
    lists
        .iter()
        .enumerate()
        .for_each(|(list, items)| items.iter().for_each(|&item| holders[item].push(list)));
    holders
}

/// How far some steps get when each runs as soon as it can. It can be wound back.
pub(crate) struct Reach<'a> {
    task: &'a Task,
    pub(super) has: Vec<bool>,
    /// How many of each step's needs are not there yet.
    pub(super) lacking: Vec<usize>,
    pub(super) is_allowed: Vec<bool>,
    goals_left: usize,
    gained: Vec<Fact>,
    allowed: Vec<Step>,
    /// The steps that ran, in an order in which they can.
    ran: Vec<Step>,
    /// The work done, for the search to count against its bound.
    pub(crate) work: usize,
}

/// A state to wind back to.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark(usize, usize, usize);

impl<'a> Reach<'a> {
    pub(crate) fn new(task: &'a Task) -> Self {
        let (lacking, is_allowed) =
            (task.needs.iter().map(Vec::len).collect(), vec![false; task.roles.len()]);
        let (gained, allowed, ran) = Default::default();
        Self {
            task,
            has: vec![false; task.facts()],
            lacking,
            is_allowed,
            goals_left: task.goals,
            gained,
            allowed,
            ran,
            work: 0,
        }
    }

    pub(super) fn is_done(&self) -> bool {
        self.goals_left == 0
    }

    pub(super) fn allow(&mut self, step: Step) {
        if std::mem::replace(&mut self.is_allowed[step], true) {
            return;
        }
        let (task, mut next) = (self.task, self.ran.len());
        self.allowed.push(step);
        self.ran.extend((self.lacking[step] == 0).then_some(step));
        self.work += 2;
        while let Some(&step) = self.ran.get(next) {
            next += 1;
            self.work += task.gives[step].len();
            for &fact in task.gives[step].iter() {
                if std::mem::replace(&mut self.has[fact], true) {
                    continue;
                }
                self.gained.push(fact);
                self.goals_left -= usize::from(fact < task.goals);
                self.work += 4 + 2 * task.users[fact].len();
                for &user in &task.users[fact] {
                    self.lacking[user] -= 1;
                    self.ran.extend((self.lacking[user] == 0 && self.is_allowed[user]).then_some(user));
                }
            }
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.gained.len(), self.allowed.len(), self.ran.len())
    }

    pub(super) fn rewind(&mut self, Mark(gained, allowed, ran): Mark) {
        for fact in self.gained.drain(gained..) {
            self.has[fact] = false;
            self.goals_left += usize::from(fact < self.task.goals);
            self.task.users[fact].iter().for_each(|&user| self.lacking[user] += 1);
        }
        self.allowed.drain(allowed..).for_each(|step| self.is_allowed[step] = false);
        self.ran.truncate(ran);
    }

    /// Starts afresh with just these steps, and tells whether they reach the goal.
    pub(crate) fn succeeds(&mut self, steps: impl IntoIterator<Item = Step>) -> bool {
        self.rewind(Mark::default());
        steps.into_iter().for_each(|step| self.allow(step));
        self.is_done()
    }

    /// The steps that ran, in order.
    pub(super) fn order(&self) -> Vec<Step> {
        self.ran.clone()
    }

    /// Drops needless steps from a set that reaches the goal, the dearest first, and puts the rest in order.
    pub(crate) fn prune(&mut self, steps: &[Step], costs: &[f64]) -> Vec<Step> {
        let mut by_cost = steps.to_vec();
        by_cost.sort_by(|&one, &other| costs[other].total_cmp(&costs[one]).then(other.cmp(&one)));
        self.rewind(Mark::default());
        let mut kept = Vec::new();
        self.keep_needed(&by_cost, &mut kept);
        kept.sort_unstable();
        self.succeeds(kept);
        self.order()
    }

    /// Halves the work, so that a plan of n steps costs n log n to prune and not n squared.
    fn keep_needed(&mut self, doubtful: &[Step], kept: &mut Vec<Step>) {
        if self.is_done() {
            return;
        }
        if doubtful.len() <= 1 {
            return kept.extend(doubtful);
        }
        let ((first, second), start, before) =
            (doubtful.split_at(doubtful.len() / 2), self.mark(), kept.len());
        second.iter().for_each(|&step| self.allow(step));
        self.keep_needed(first, kept);
        self.rewind(start);
        kept[before..].iter().for_each(|&step| self.allow(step));
        self.keep_needed(second, kept);
        self.rewind(start);
    }
}
