//! Working out which concepts are below which, from the definitions of classes.
//!
//! This is the completion algorithm of the description logic EL, with reasoning by cases for unions. Each class
//! has a set of subsumers, the classes known to be above it, and rules add to the sets until none applies.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::Problem;

use super::limits::Steps;
use super::theory::{BOTTOM, Class, Expression, Quantifier, TOP, Theory};

/// How many unions may be split within one another. The cases multiply with each.
const MAX_SPLIT_DEPTH: usize = 3;
const MAX_CASES: usize = 50_000;

#[derive(Default)]
pub(super) struct Inferences {
    /// Each concept with a parent that follows from the axioms.
    pub(super) links: Vec<(Class, Class)>,
    /// The concepts that can have no members.
    pub(super) unsatisfiable: Vec<Class>,
    /// The unions that had too many cases to go through.
    pub(super) unfinished: BTreeSet<Class>,
}

pub(super) fn infer(theory: &Theory, steps: &mut Steps) -> Result<Inferences, Problem> {
    if theory.is_plain() {
        return Ok(Inferences::default());
    }
    let mut reasoner = Reasoner::new(theory, steps);
    for class in 0..theory.parents.len() {
        reasoner.start(class, &[class])?;
    }
    loop {
        reasoner.join_cases()?;
        if reasoner.queue.is_empty() && !reasoner.split_unions()? {
            return reasoner.finish();
        }
        reasoner.saturate()?;
    }
}

/// The rules that a class sets off when it joins a set of subsumers.
#[derive(Clone, Default)]
struct Triggers {
    /// The classes above it, stated or inferred.
    parents: Vec<Class>,
    /// The intersections to test. Each is listed under its rarest member alone.
    intersections: Vec<Class>,
    /// The restrictions whose filler it is, and those of them that are conditions.
    restrictions: Vec<Class>,
    conditions: Vec<Class>,
    disjoint_groups: Vec<usize>,
    /// The classes below it, kept only if it may gain parents: for a union or a restriction.
    subclasses: Option<Vec<Class>>,
}

/// A class that is covered by its cases, and so is below whatever they all are below.
struct Split {
    whole: Class,
    cases: Vec<Class>,
}

struct Reasoner<'a> {
    theory: &'a Theory,
    steps: &'a mut Steps,
    triggers: Vec<Triggers>,
    /// For the theory's classes, and then for the cases.
    subsumers: Vec<BTreeSet<Class>>,
    /// Each class with a new subsumer whose rules have yet to be applied.
    queue: Vec<(Class, Class)>,
    /// The intersections to test again when a class gains the member that it lacked.
    waiting: BTreeMap<(Class, Class), Vec<Class>>,
    /// Each class with a group of disjoint classes, one of which is above it.
    groups_met: BTreeSet<(Class, usize)>,
    /// Each class with a union above it that it has not been split by.
    unsplit: Vec<(Class, Class)>,
    splits: Vec<Split>,
    /// How many splits led to each case.
    depths: BTreeMap<Class, usize>,
    unfinished: BTreeSet<Class>,
}

impl<'a> Reasoner<'a> {
    fn new(theory: &'a Theory, steps: &'a mut Steps) -> Self {
        let mut triggers = vec![Triggers::default(); theory.parents.len()];
        let mut uses = vec![0_usize; theory.parents.len()];
        for (class, parents) in theory.parents.iter().enumerate() {
            triggers[class].parents.clone_from(parents);
            for &parent in parents {
                uses[parent] += 1;
            }
        }
        let mut splits = Vec::new();
        for (&class, expression) in &theory.expressions {
            let is_condition = theory.conditions.contains(&class);
            match expression {
                Expression::Intersection(members) if is_condition => {
                    let rarest = members.iter().min_by_key(|&&member| uses[member]).unwrap_or(&TOP);
                    triggers[*rarest].intersections.push(class);
                }
                Expression::Union(members) => {
                    splits.push(Split { whole: class, cases: members.clone() });
                    triggers[class].subclasses = Some(Vec::new());
                }
                Expression::Restriction(restriction) => {
                    triggers[restriction.filler].restrictions.push(class);
                    if is_condition {
                        triggers[restriction.filler].conditions.push(class);
                    }
                    triggers[class].subclasses = Some(Vec::new());
                }
                _ => {}
            }
        }
        for (group, classes) in theory.disjoint.iter().enumerate() {
            for &class in classes {
                triggers[class].disjoint_groups.push(group);
            }
        }
        Self {
            theory,
            steps,
            triggers,
            subsumers: vec![BTreeSet::new(); theory.parents.len()],
            queue: Vec::new(),
            waiting: BTreeMap::new(),
            groups_met: BTreeSet::new(),
            unsplit: Vec::new(),
            splits,
            depths: BTreeMap::new(),
            unfinished: BTreeSet::new(),
        }
    }

    /// Gives a class its first subsumers, and applies the rules to them.
    fn start(&mut self, class: Class, above: &[Class]) -> Result<(), Problem> {
        for &subsumer in above.iter().chain(&[TOP]) {
            self.add_subsumer(class, subsumer)?;
        }
        self.saturate()
    }

    fn add_subsumer(&mut self, class: Class, subsumer: Class) -> Result<(), Problem> {
        if !self.subsumers[class].insert(subsumer) {
            return self.steps.spend(1);
        }
        self.queue.push((class, subsumer));
        self.steps.spend(Steps::TO_STORE)
    }

    /// Puts a union or a restriction below `parent`, and with it all that is below it, now or later.
    fn add_parent(&mut self, expression: Class, parent: Class) -> Result<(), Problem> {
        self.triggers[expression].parents.push(parent);
        for class in self.triggers[expression].subclasses.clone().unwrap_or_default() {
            self.add_subsumer(class, parent)?;
        }
        self.steps.spend(Steps::TO_STORE)
    }

    /// Applies the rules to each new subsumer, until they add no more.
    fn saturate(&mut self) -> Result<(), Problem> {
        while let Some((class, subsumer)) = self.queue.pop() {
            for index in 0..self.triggers[subsumer].parents.len() {
                self.add_subsumer(class, self.triggers[subsumer].parents[index])?;
            }
            if let Some(subclasses) = &mut self.triggers[subsumer].subclasses {
                subclasses.push(class);
                if self.theory.restriction(subsumer).is_none() {
                    self.unsplit.push((class, subsumer));
                }
            }
            self.test_intersections(class, subsumer)?;
            self.widen_restrictions(class, subsumer)?;
            for group in self.triggers[subsumer].disjoint_groups.clone() {
                self.steps.spend(Steps::TO_STORE)?;
                if !self.groups_met.insert((class, group)) {
                    self.add_subsumer(class, BOTTOM)?;
                }
            }
        }
        Ok(())
    }

    fn members(&self, class: Class) -> &'a [Class] {
        match self.theory.expressions.get(&class) {
            Some(Expression::Intersection(members) | Expression::Union(members)) => members,
            _ => &[],
        }
    }

    /// A class that is below every member of an intersection is below the intersection.
    fn test_intersections(&mut self, class: Class, subsumer: Class) -> Result<(), Problem> {
        let mut intersections = self.waiting.remove(&(class, subsumer)).unwrap_or_default();
        intersections.extend(&self.triggers[subsumer].intersections);
        for intersection in intersections {
            let members = self.members(intersection);
            self.steps.spend(members.len())?;
            match members.iter().find(|member| !self.subsumers[class].contains(member)) {
                Some(&lacking) => {
                    self.waiting.entry((class, lacking)).or_default().push(intersection);
                    // An entry here takes several times the memory of a subsumer.
                    self.steps.spend(2 * Steps::TO_STORE)?;
                }
                None => self.add_subsumer(class, intersection)?,
            }
        }
        Ok(())
    }

    /// Whoever rides some pony rides some horse, if a pony is a horse.
    fn widen_restrictions(&mut self, filler: Class, wider_filler: Class) -> Result<(), Problem> {
        let theory = self.theory;
        let Some(triggers) = self.triggers.get(filler) else { return Ok(()) };
        let conditions = &self.triggers[wider_filler].conditions;
        self.steps.spend(triggers.restrictions.len() * conditions.len())?;
        let mut links = Vec::new();
        for &class in &triggers.restrictions {
            let Some(narrow) = theory.restriction(class) else { continue };
            if wider_filler == BOTTOM && matches!(narrow.quantifier, Quantifier::AtLeast(_)) {
                links.push((class, BOTTOM));
            }
            for &condition in conditions {
                if theory.restriction(condition).is_some_and(|wide| theory.implies(narrow, wide)) {
                    self.steps.spend(Steps::TO_STORE)?;
                    links.push((class, condition));
                }
            }
        }
        for (class, parent) in links {
            self.add_parent(class, parent)?;
        }
        Ok(())
    }

    /// Puts each class that has been split below whatever all its possible cases are below.
    fn join_cases(&mut self) -> Result<(), Problem> {
        for index in 0..self.splits.len() {
            let whole = self.splits[index].whole;
            let cases = self.splits[index].cases.iter().map(|&case| &self.subsumers[case]);
            let possible: Vec<_> = cases.filter(|subsumers| !subsumers.contains(&BOTTOM)).collect();
            self.steps.spend(possible.iter().map(|subsumers| subsumers.len()).sum())?;
            let mut shared = possible.first().map_or(vec![BOTTOM], |first| first.iter().copied().collect());
            shared.retain(|class| {
                !self.subsumers[whole].contains(class) && possible.iter().all(|case| case.contains(class))
            });
            let is_union = matches!(self.theory.expressions.get(&whole), Some(Expression::Union(_)));
            for subsumer in shared {
                if is_union {
                    self.add_parent(whole, subsumer)?;
                } else {
                    self.add_subsumer(whole, subsumer)?;
                }
            }
        }
        Ok(())
    }

    /// Splits each class that is below a union, but below none of its members, into a case for each member.
    /// Returns whether any class was split.
    fn split_unions(&mut self) -> Result<bool, Problem> {
        // A case can only tell more than its member alone if some rule combines two subsumers.
        if self.theory.disjoint.is_empty() && self.triggers.iter().all(|own| own.intersections.is_empty()) {
            return Ok(false);
        }
        let splits_before = self.splits.len();
        for (class, union) in std::mem::take(&mut self.unsplit) {
            let members = self.members(union);
            let known = &self.subsumers[class];
            self.steps.spend(known.len().min(members.len()))?;
            // The shorter of the two is searched for in the longer.
            let is_settled = if known.len() < members.len() {
                known.iter().any(|subsumer| members.binary_search(subsumer).is_ok())
            } else {
                members.iter().any(|member| known.contains(member))
            };
            if class == union || is_settled || known.contains(&BOTTOM) {
                continue;
            }
            let depth = self.depths.get(&class).map_or(1, |depth| depth + 1);
            if depth > MAX_SPLIT_DEPTH || self.depths.len() + members.len() > MAX_CASES {
                self.unfinished.insert(union);
                continue;
            }
            let mut above: Vec<Class> = known.iter().copied().collect();
            let mut cases = Vec::new();
            for &member in members {
                let case = self.subsumers.len();
                self.subsumers.push(BTreeSet::new());
                self.depths.insert(case, depth);
                above.push(member);
                self.start(case, &above)?;
                above.pop();
                cases.push(case);
            }
            self.splits.push(Split { whole: class, cases });
        }
        Ok(self.splits.len() > splits_before)
    }

    /// Keeps, of each concept's subsumers, those that no other one implies.
    fn finish(self) -> Result<Inferences, Problem> {
        let is_concept = &self.theory.is_concept;
        let mut inferences = Inferences { unfinished: self.unfinished, ..Inferences::default() };
        // The last concept for which each class was found to be implied.
        let mut implied_for = vec![None; is_concept.len()];
        for concept in (0..is_concept.len()).filter(|&class| is_concept[class]) {
            let subsumers = &self.subsumers[concept];
            if subsumers.contains(&BOTTOM) {
                inferences.unsatisfiable.push(concept);
            }
            let mut above: Vec<Class> =
                subsumers.iter().copied().filter(|&class| is_concept[class]).collect();
            // A class has more subsumers than any class above it, so the nearest come first.
            above.sort_by_key(|&class| Reverse(self.subsumers[class].len()));
            for parent in above {
                if parent == concept || implied_for[parent] == Some(concept) {
                    continue;
                }
                inferences.links.push((concept, parent));
                if !self.subsumers[parent].contains(&concept) {
                    self.steps.spend(self.subsumers[parent].len() / Steps::TO_STORE)?;
                    for &class in &self.subsumers[parent] {
                        implied_for[class] = Some(concept);
                    }
                }
            }
        }
        Ok(inferences)
    }
}
