//! Incremental forward chaining: the facts that a set of allowed actions reaches, if each runs as soon as its needs
//! are met. Changes are kept on a trail, so that they can be undone back to a checkpoint.

use super::task::{Action, Fact, Task};

/// The steps charged for allowing an action.
const WORK_PER_ACTION: usize = 2;
/// The steps charged for gaining a fact and undoing that later.
const WORK_PER_FACT: usize = 4;
/// The steps charged for each consumer of such a fact: one for the gain, and one for the undoing.
const WORK_PER_CONSUMER: usize = 2;

pub(crate) struct Reachability<'a> {
    task: &'a Task,
    /// Whether each fact has been reached.
    pub(super) has: Vec<bool>,
    /// How many of each action's needs have not been reached.
    pub(super) unmet_needs: Vec<usize>,
    pub(super) is_allowed: Vec<bool>,
    goals_left: usize,
    /// The trail of facts, in the order in which they were reached.
    gained: Vec<Fact>,
    /// The trail of actions, in the order in which they were allowed.
    allowed: Vec<Action>,
    /// The actions that have run, in order. Within `allow`, its tail is the queue of actions that are about to.
    ran: Vec<Action>,
    /// The steps taken since the last `take_work`.
    pub(super) work: usize,
}

/// The lengths of the trails at some moment. The default is the start, when no action is allowed.
#[derive(Clone, Copy, Default)]
pub(super) struct Checkpoint {
    gained: usize,
    allowed: usize,
    ran: usize,
}

impl<'a> Reachability<'a> {
    pub(crate) fn new(task: &'a Task) -> Self {
        Self {
            task,
            has: vec![false; task.fact_count()],
            unmet_needs: task.needs.iter().map(Vec::len).collect(),
            is_allowed: vec![false; task.roles.len()],
            goals_left: task.goal_count,
            gained: Vec::new(),
            allowed: Vec::new(),
            ran: Vec::new(),
            work: 0,
        }
    }

    pub(super) fn reaches_goal(&self) -> bool {
        self.goals_left == 0
    }

    /// The steps taken since the last call, for the caller to charge to its budget.
    pub(crate) fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work)
    }

    /// Allows one more action, and runs everything that can then run.
    pub(super) fn allow(&mut self, action: Action) {
        if self.is_allowed[action] {
            return;
        }
        self.is_allowed[action] = true;
        self.allowed.push(action);
        self.work += WORK_PER_ACTION;

        let task = self.task;
        let mut next = self.ran.len();
        if self.unmet_needs[action] == 0 {
            self.ran.push(action);
        }
        while let Some(&running) = self.ran.get(next) {
            next += 1;
            self.work += task.gives[running].len();
            for &fact in &task.gives[running] {
                if !self.has[fact] {
                    self.gain(fact);
                }
            }
        }
    }

    /// Reaches a new fact, and queues the allowed actions that were waiting only for it.
    fn gain(&mut self, fact: Fact) {
        let task = self.task;
        self.has[fact] = true;
        self.gained.push(fact);
        if task.is_goal(fact) {
            self.goals_left -= 1;
        }
        self.work += WORK_PER_FACT + WORK_PER_CONSUMER * task.consumers[fact].len();
        for &consumer in &task.consumers[fact] {
            self.unmet_needs[consumer] -= 1;
            if self.unmet_needs[consumer] == 0 && self.is_allowed[consumer] {
                self.ran.push(consumer);
            }
        }
    }

    fn allow_all(&mut self, actions: &[Action]) {
        for &action in actions {
            self.allow(action);
        }
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { gained: self.gained.len(), allowed: self.allowed.len(), ran: self.ran.len() }
    }

    /// Undoes everything since the checkpoint.
    pub(super) fn rewind(&mut self, checkpoint: Checkpoint) {
        for fact in self.gained.drain(checkpoint.gained..) {
            self.has[fact] = false;
            if self.task.is_goal(fact) {
                self.goals_left += 1;
            }
            for &consumer in &self.task.consumers[fact] {
                self.unmet_needs[consumer] += 1;
            }
        }
        for action in self.allowed.drain(checkpoint.allowed..) {
            self.is_allowed[action] = false;
        }
        self.ran.truncate(checkpoint.ran);
    }

    /// Starts afresh with just these actions allowed.
    pub(super) fn restart_with(&mut self, actions: impl IntoIterator<Item = Action>) {
        self.rewind(Checkpoint::default());
        for action in actions {
            self.allow(action);
        }
    }

    /// Makes a plan of a set that reaches the goal: it drops needless actions, the costliest first, and puts the rest
    /// in an order in which they can run.
    pub(crate) fn prune(&mut self, actions: &[Action], costs: &[f64]) -> Vec<Action> {
        let mut costliest_first = actions.to_vec();
        costliest_first.sort_by(|&one, &other| costs[other].total_cmp(&costs[one]).then(other.cmp(&one)));
        let mut kept = self.sole_suppliers(actions);
        self.restart_with(kept.iter().copied());
        costliest_first.retain(|&action| !self.is_allowed[action]);
        self.keep_needed(&costliest_first, &mut kept);
        kept.sort_unstable();
        self.restart_with(kept);
        self.ran.clone()
    }

    /// Whether `plan` is plainly the only one, since each of its actions is the task's only way to something needed.
    pub(super) fn is_only_plan(&mut self, plan: &[Action]) -> bool {
        let all = 0..self.task.roles.len();
        self.sole_suppliers(&Vec::from_iter(all)).len() == plan.len()
    }

    /// The actions that no subset of `actions` can do without: each is the only one of them to give a goal, or a need
    /// of another such action. In a chain they are all of them, and are found in one pass.
    pub(super) fn sole_suppliers(&mut self, actions: &[Action]) -> Vec<Action> {
        let task = self.task;
        let mut is_candidate = vec![false; task.roles.len()];
        for &action in actions {
            is_candidate[action] = true;
        }
        let mut is_found = vec![false; task.roles.len()];
        let mut is_visited = vec![false; task.fact_count()];
        let mut needed: Vec<Fact> = task.goals().collect();
        let mut found = Vec::new();
        while let Some(fact) = needed.pop() {
            if std::mem::replace(&mut is_visited[fact], true) {
                continue;
            }
            self.work += task.suppliers[fact].len();
            let mut suppliers = task.suppliers[fact].iter().filter(|&&action| is_candidate[action]);
            if let (Some(&sole), None) = (suppliers.next(), suppliers.next())
                && !std::mem::replace(&mut is_found[sole], true)
            {
                found.push(sole);
                needed.extend(&task.needs[sole]);
            }
        }
        found
    }

    /// Adds to `kept` a minimal subset of `candidates` that reaches the goal together with the allowed actions.
    ///
    /// It divides and conquers, as QuickXplain does, so that n actions take n log n calls of `allow` and not n squared.
    fn keep_needed(&mut self, candidates: &[Action], kept: &mut Vec<Action>) {
        if self.reaches_goal() {
            return;
        }
        if candidates.len() <= 1 {
            kept.extend(candidates);
            return;
        }
        let (first_half, second_half) = candidates.split_at(candidates.len() / 2);
        let start = self.checkpoint();
        let kept_before = kept.len();

        // Find what is needed of the first half, given all of the second.
        self.allow_all(second_half);
        self.keep_needed(first_half, kept);
        self.rewind(start);

        // Find what is needed of the second half, given what was kept of the first.
        self.allow_all(&kept[kept_before..]);
        self.keep_needed(second_half, kept);
        self.rewind(start);
    }
}
