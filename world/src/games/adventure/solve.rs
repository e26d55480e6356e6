//! Refuses a puzzle that has no solution, by trying everything that can be done.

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

impl Adventure {
    /// Checks that the goal can be reached, and that each step of each problem can be done as it says. Gives any
    /// warning: that there are too many states to be sure, or that the steps leave something out.
    pub fn check_puzzles(&self, annotations: &BTreeMap<Name, Annotation>) -> Result<Option<String>, Problem> {
        for (id, annotation) in annotations {
            let checked = annotation.each_condition(|conditions| self.check_conditions(conditions));
            checked.map_err(|problem| problem.at_key(&format!("annotations.{id}")))?;
        }
        if State::start(self).meets(&self.goal) {
            return Err(Problem::new("the goal is met before anything is done")
                .help("name a state that takes a deed")
                .at_key("adventure.goal"));
        }
        let (start, all) = (BTreeSet::from([State::start(self)]), self.acts(annotations));
        let Some(states) = self.reachable(start, &all) else {
            return Ok(Some("the adventure has too many states to check that it can be solved".into()));
        };
        if !states.iter().any(|state| state.meets(&self.goal)) {
            return Err(Problem::new("nothing that can be done reaches the goal")
                .help(self.what_never_happens(&states))
                .at_key("adventure.goal"));
        }
        for (id, annotation) in annotations {
            for (number, step) in annotation.problem.iter().enumerate() {
                let earlier =
                    |state: &&State| annotation.problem[..number].iter().all(|step| state.meets(&step.done));
                if !states.iter().filter(earlier).any(|state| self.completes(step, state)) {
                    let problem = Problem::new(format!(
                        "after the steps before it, `{}` never makes this step done",
                        step.r#do
                    ));
                    let help = "check the order of the steps, and that a rule sets what `done` names; earlier steps must stay done";
                    return Err(problem
                        .help(help)
                        .at_key(&format!("annotations.{id}.problem.{}", number + 1)));
                }
            }
        }
        Ok(annotations.keys().find_map(|&id| self.gap(id, annotations, &all)))
    }

    /// Follows a problem's steps, with no other deeds than the other annotations suggest.
    fn gap(&self, id: Name, annotations: &BTreeMap<Name, Annotation>, all: &[Act]) -> Option<String> {
        let is_suggested = |act: &Act| {
            annotations.iter().any(|(&other, own)| {
                own.game.is_some()
                    && own.on.is_none_or(|on| on == act.target || self.places.contains_key(&on))
                    || own.response.iter().any(|response| response.r#do == Some(*act))
                    || own.role.iter().flat_map(|job| &job.duties).any(|duty| duty.r#do == *act)
                    || other != id && own.problem.iter().any(|step| step.r#do == *act)
            })
        };
        let mut states = BTreeSet::from([State::start(self)]);
        for (step, number) in annotations[&id].problem.iter().zip(1..) {
            let acts: Vec<Act> =
                all.iter().copied().filter(|act| *act == step.r#do || is_suggested(act)).collect();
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
    fn acts(&self, annotations: &BTreeMap<Name, Annotation>) -> Vec<Act> {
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

    fn reachable(&self, mut seen: BTreeSet<State>, acts: &[Act]) -> Option<BTreeSet<State>> {
        let mut open: Vec<State> = seen.iter().cloned().collect();
        while let Some(state) = open.pop() {
            let after = |change: &dyn Fn(&mut State)| {
                let mut next = state.clone();
                change(&mut next);
                next
            };
            let walks =
                self.places[&state.place].exits.keys().map(|&way| after(&|next| _ = next.go(way, self)));
            let deeds = acts
                .iter()
                .filter(|act| state.is_at_hand(act.target))
                .map(|&act| after(&|next| _ = next.attempt(act, self)));
            if !state.meets(&self.goal) {
                open.extend(walks.chain(deeds).filter(|next| seen.insert(next.clone())));
            }
            if seen.len() * (1 + self.things.len()) > MAX_ENTRIES {
                return None;
            }
        }
        Some(seen)
    }

    /// Whether carrying it can make any difference. Each that does not would double the states.
    fn matters(&self, thing: Name) -> bool {
        let locks = self.places.values().flat_map(|place| place.locks.values().map(|lock| &lock.opens));
        let mut conditions = self.rules.iter().map(|rule| &rule.when).chain(locks).chain([&self.goal]);
        self.rules.iter().any(|rule| rule.r#do.target == thing) || conditions.any(|own| own.names(thing))
    }

    /// A step that only leads somewhere is for the annotations there to finish, so it is enough that it can be.
    fn completes(&self, step: &Step, state: &State) -> bool {
        if [Act::GO, Act::WATCH].contains(&step.r#do.verb) {
            return state.meets(&step.done);
        }
        let (mut state, is_open) = (state.clone(), !state.meets(&step.done));
        is_open && (0..MAX_REPEATS).any(|_| state.attempt(step.r#do, self).worked && state.meets(&step.done))
    }

    fn what_never_happens(&self, states: &BTreeSet<State>) -> String {
        let unreached = self.places.keys().filter(|&&place| states.iter().all(|state| state.place != place));
        let can_apply = |rule: &super::Rule| {
            states.iter().any(|state| state.is_at_hand(rule.r#do.target) && state.meets(&rule.when))
        };
        let idle = self.rules.iter().zip(1..).filter(|(rule, _)| !can_apply(rule));
        let fixed =
            self.goal.named().filter(|(id, state)| Conditions::HELD == *state && !self.things[id].portable);
        let reasons: Vec<String> = (unreached.map(|place| format!("nobody can get to `{place}`")))
            .chain(idle.map(|(rule, number)| format!("rule {number} (`{}`) never applies", rule.r#do)))
            .chain(fixed.map(|(id, _)| format!("`{id}` is not `portable`")))
            .take(6)
            .collect();
        if reasons.is_empty() {
            "its states never hold all at once; add a rule that makes them".into()
        } else {
            reasons.join("; ")
        }
    }
}
