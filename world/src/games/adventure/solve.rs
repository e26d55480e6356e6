//! Refuses a puzzle that has no solution, by a depth-first search of every state that can be reached.

use std::collections::{BTreeMap, BTreeSet};

use super::Adventure;
use super::state::State;
use crate::advice::{Act, Annotation, Conditions, Step};
use crate::name::Name;
use crate::problem::Problem;

/// Each state has an entry for every thing, and this bounds them all together.
const MAX_ENTRIES: usize = 2_000_000;
/// A step may take the same deed this many times.
const MAX_REPEATS: usize = 10;
/// The help gives at most this many reasons, so that it stays readable.
const MAX_REASONS: usize = 6;

impl Adventure {
    /// Checks that the goal can be reached, and that each step of each problem can be done as it says. Gives any
    /// warning: that there are too many states to be sure, or that the steps leave something out.
    pub fn check_puzzles(&self, annotations: &BTreeMap<Name, Annotation>) -> Result<Option<String>, Problem> {
        for (id, annotation) in annotations {
            let checked = annotation.check_each_condition(|conditions| self.check_conditions(conditions));
            checked.map_err(|problem| problem.at_key(&format!("annotations.{id}")))?;
        }
        if State::start(self).meets(&self.goal) {
            return Err(Problem::new("the goal is met before anything is done")
                .help("name a state that takes a deed")
                .at_key("adventure.goal"));
        }
        let start = BTreeSet::from([State::start(self)]);
        let all_acts = self.acts_worth_trying(annotations);
        let Some(states) = self.reachable(start, &all_acts) else {
            return Ok(Some("the adventure has too many states to check that it can be solved".into()));
        };
        if !states.iter().any(|state| state.meets(&self.goal)) {
            return Err(Problem::new("nothing that can be done reaches the goal")
                .help(self.what_never_happens(&states))
                .at_key("adventure.goal"));
        }
        for (&id, annotation) in annotations {
            self.check_steps(id, &annotation.problem, &states)?;
        }
        Ok(annotations.keys().find_map(|&id| self.warn_if_stuck(id, annotations, &all_acts)))
    }

    /// Checks that each step can be done from one of `states` in which the steps before it are done.
    fn check_steps(&self, id: Name, steps: &[Step], states: &BTreeSet<State>) -> Result<(), Problem> {
        for (index, step) in steps.iter().enumerate() {
            let has_done_earlier = |state: &&State| steps[..index].iter().all(|step| state.meets(&step.done));
            if !states.iter().filter(has_done_earlier).any(|state| self.completes(step, state)) {
                let message =
                    format!("after the steps before it, `{}` never makes this step done", step.r#do);
                let help = "check the order of the steps, and that a rule sets what `done` names; earlier steps must stay done";
                let key = format!("annotations.{id}.problem.{}", index + 1);
                return Err(Problem::new(message).help(help).at_key(&key));
            }
        }
        Ok(())
    }

    /// Whether an annotation could lead a character to this act, apart from the steps of the one called `except`.
    fn is_suggested(&self, act: Act, annotations: &BTreeMap<Name, Annotation>, except: Name) -> bool {
        annotations.iter().any(|(&id, annotation)| {
            // An advisor may suggest anything about what its annotation is on.
            let by_advisor = annotation.game.is_some()
                && annotation.on.is_none_or(|on| on == act.target || self.places.contains_key(&on));
            let by_response = annotation.response.as_ref().is_some_and(|response| response.r#do == Some(act));
            let by_duty =
                annotation.role.as_ref().is_some_and(|job| job.duties.iter().any(|duty| duty.r#do == act));
            let by_step = id != except && annotation.problem.iter().any(|step| step.r#do == act);
            by_advisor || by_response || by_duty || by_step
        })
    }

    /// Follows a problem's steps with no other deeds than annotations suggest, and warns of one that cannot be done so.
    fn warn_if_stuck(
        &self,
        id: Name,
        annotations: &BTreeMap<Name, Annotation>,
        all_acts: &[Act],
    ) -> Option<String> {
        let mut states = BTreeSet::from([State::start(self)]);
        for (step, number) in annotations[&id].problem.iter().zip(1..) {
            let acts: Vec<Act> = all_acts
                .iter()
                .copied()
                .filter(|&act| act == step.r#do || self.is_suggested(act, annotations, id))
                .collect();
            states = self.reachable(states, &acts)?;
            states.retain(|state| state.meets(&step.done));
            if states.is_empty() {
                return Some(format!(
                    "annotations.{id}.problem.{number}: a character on its own would be stuck here, since `{}` takes a deed that no annotation suggests",
                    step.r#do
                ));
            }
        }
        None
    }

    /// Putting a thing down is left out unless a rule makes something of it, as no condition asks for that.
    fn acts_worth_trying(&self, annotations: &BTreeMap<Name, Annotation>) -> Vec<Act> {
        let steps = || annotations.values().flat_map(|annotation| &annotation.problem);
        let is_wanted = |id: Name| steps().any(|step| step.done.names(id));
        let taken = self
            .things
            .iter()
            .filter(|(id, thing)| thing.portable && (self.matters(**id) || is_wanted(**id)));
        taken
            .map(|(&target, _)| Act { verb: Self::TAKE, target })
            .chain(self.rules.iter().map(|rule| rule.r#do))
            .collect()
    }

    /// Every state that walks and `acts` lead to from those in `seen`, or `None` if there are too many.
    fn reachable(&self, mut seen: BTreeSet<State>, acts: &[Act]) -> Option<BTreeSet<State>> {
        let mut open: Vec<State> = seen.iter().cloned().collect();
        while let Some(state) = open.pop() {
            // The game ends at the goal, so nothing follows it.
            if !state.meets(&self.goal) {
                for next in self.successors(&state, acts) {
                    if seen.insert(next.clone()) {
                        open.push(next);
                    }
                }
            }
            if seen.len() * (1 + self.things.len()) > MAX_ENTRIES {
                return None;
            }
        }
        Some(seen)
    }

    /// The state after each walk, and after each act on a thing at hand.
    fn successors(&self, state: &State, acts: &[Act]) -> impl Iterator<Item = State> {
        let walks = self.places[&state.place].exits.keys().map(|&direction| {
            let mut next = state.clone();
            next.go(direction, self);
            next
        });
        let deeds = acts.iter().filter(|act| state.is_at_hand(act.target)).map(|&act| {
            let mut next = state.clone();
            next.attempt(act, self);
            next
        });
        walks.chain(deeds)
    }

    /// Whether carrying it can make any difference. Each that does not would double the states.
    fn matters(&self, thing: Name) -> bool {
        let locks = self.places.values().flat_map(|place| place.locks.values().map(|lock| &lock.opens));
        let mut conditions = self.rules.iter().map(|rule| &rule.when).chain(locks).chain([&self.goal]);
        self.rules.iter().any(|rule| rule.r#do.target == thing) || conditions.any(|own| own.names(thing))
    }

    /// Whether repeating the step's deed from `state` makes the step done.
    ///
    /// A step that only leads somewhere is for the annotations there to finish, so it is enough that it can be.
    fn completes(&self, step: &Step, state: &State) -> bool {
        if [Act::GO, Act::WATCH].contains(&step.r#do.verb) {
            return state.meets(&step.done);
        }
        if state.meets(&step.done) {
            return false;
        }
        let mut state = state.clone();
        for _ in 0..MAX_REPEATS {
            if state.attempt(step.r#do, self).worked && state.meets(&step.done) {
                return true;
            }
        }
        false
    }

    /// The likely reasons why none of `states` meets the goal.
    fn what_never_happens(&self, states: &BTreeSet<State>) -> String {
        let mut reasons = Vec::new();
        for &place in self.places.keys() {
            if states.iter().all(|state| state.place != place) {
                reasons.push(format!("nobody can get to `{place}`"));
            }
        }
        for (rule, number) in self.rules.iter().zip(1..) {
            let can_apply = |state: &State| state.is_at_hand(rule.r#do.target) && state.meets(&rule.when);
            if !states.iter().any(can_apply) {
                reasons.push(format!("rule {number} (`{}`) never applies", rule.r#do));
            }
        }
        for (id, state) in self.goal.named() {
            if Conditions::HELD == state && !self.things[&id].portable {
                reasons.push(format!("`{id}` is not `portable`"));
            }
        }
        reasons.truncate(MAX_REASONS);
        if reasons.is_empty() {
            "its states never hold all at once; add a rule that makes them".into()
        } else {
            reasons.join("; ")
        }
    }
}
