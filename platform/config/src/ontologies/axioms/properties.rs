//! What the axioms about properties mean for the hierarchy of classes.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::Problem;

use super::Axioms;
use crate::ontologies::graph::{Graph, Term};
use crate::ontologies::limits::Steps;
use crate::ontologies::theory::{Class, Expression, Quantifier, Restriction};

/// A property, read either forwards or backwards.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Directed {
    pub(super) property: Term,
    /// Whether the property is read from its object to its subject.
    pub(super) is_inverse: bool,
}

impl Directed {
    fn forwards(property: Term) -> Self {
        Self { property, is_inverse: false }
    }

    /// The subject and object of one of the property's triples, in the order in which they are read.
    pub(super) fn orient(self, (subject, object): (Term, Term)) -> (Term, Term) {
        if self.is_inverse { (object, subject) } else { (subject, object) }
    }
}

/// The characteristics of a property for which the reasoner has no rule.
const UNSUPPORTED_CHARACTERISTICS: [&str; 4] = [
    "owl:FunctionalProperty",
    "owl:InverseFunctionalProperty",
    "owl:SymmetricProperty",
    "owl:ReflexiveProperty",
];

/// The hierarchy of properties, with their inverses.
#[derive(Default)]
pub(super) struct Properties {
    /// For each property, those that it implies directly.
    above: BTreeMap<Term, Vec<Directed>>,
    /// For each property, those that imply it directly.
    below: BTreeMap<Term, Vec<Directed>>,
}

impl Properties {
    pub(super) fn of(graph: &Graph) -> Self {
        let mut properties = Self::default();
        for (sub, sup) in graph.pairs("rdfs:subPropertyOf") {
            properties.link(sub, sup, false);
        }
        for (predicate, is_inverse) in [("owl:equivalentProperty", false), ("owl:inverseOf", true)] {
            for (one, other) in graph.pairs(predicate) {
                properties.link(one, other, is_inverse);
                properties.link(other, one, is_inverse);
            }
        }
        for property in graph.instances("owl:SymmetricProperty") {
            properties.link(property, property, true);
        }
        properties
    }

    fn link(&mut self, sub: Term, sup: Term, is_inverse: bool) {
        self.above.entry(sub).or_default().push(Directed { property: sup, is_inverse });
        self.below.entry(sup).or_default().push(Directed { property: sub, is_inverse });
    }

    /// A property and all that imply it, such as a thesaurus's own kinds of `skos:broader`.
    pub(super) fn implying(&self, property: Option<Term>) -> BTreeSet<Directed> {
        property.map(|property| reachable(&self.below, property)).unwrap_or_default()
    }
}

/// A property and all that a chain of `links` leads to. Two inversions on the way cancel out.
fn reachable(links: &BTreeMap<Term, Vec<Directed>>, start: Term) -> BTreeSet<Directed> {
    let mut reached = BTreeSet::new();
    let mut to_visit = vec![Directed::forwards(start)];
    while let Some(current) = to_visit.pop() {
        if !reached.insert(current) {
            continue;
        }
        for next in links.get(&current.property).into_iter().flatten() {
            to_visit.push(Directed {
                property: next.property,
                is_inverse: current.is_inverse != next.is_inverse,
            });
        }
    }
    reached
}

/// The classes that a property's subjects are in, and those that its objects are in.
#[derive(Default)]
struct DomainsAndRanges {
    domains: Vec<Class>,
    ranges: Vec<Class>,
}

impl Axioms<'_> {
    /// Applies transitivity, domains and ranges to every restriction.
    pub(super) fn read_properties(&mut self) -> Result<(), Problem> {
        self.apply_transitivity()?;
        let has_conditions = !self.conditions().is_empty();
        let mut ends_by_property = BTreeMap::new();
        let mut narrowed = BTreeSet::new();
        // A domain or a range may itself hold restrictions, which this loop then comes to.
        let mut next = 0;
        while let Some((&class, _)) = self.theory.expressions.range(next..).next() {
            next = class + 1;
            let Some(restriction) = self.theory.restriction(class) else { continue };
            let ends = match ends_by_property.entry(restriction.property) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.domains_and_ranges(restriction.property)?),
            };
            if !matches!(restriction.quantifier, Quantifier::AtLeast(_)) {
                continue;
            }
            self.steps.spend((ends.domains.len() + ends.ranges.len()) * Steps::TO_STORE)?;
            for &domain in &ends.domains {
                self.theory.parents[class].push(domain);
            }
            // If only animals are ridden, whoever rides some toy rides something that is both toy and animal.
            if has_conditions && !ends.ranges.is_empty() && !narrowed.contains(&class) {
                let members = ends.ranges.iter().copied().chain([restriction.filler]).collect();
                let filler = self.class_of(Expression::Intersection(members));
                let within_range =
                    self.class_of(Expression::Restriction(Restriction { filler, ..restriction }));
                self.theory.parents[class].push(within_range);
                narrowed.insert(within_range);
            }
        }
        if has_conditions {
            self.note_unused_axioms()?;
        }
        Ok(())
    }

    /// The restrictions from which something follows.
    pub(super) fn conditions(&self) -> Vec<(Class, Restriction)> {
        let theory = &self.theory;
        theory.conditions.iter().filter_map(|&class| Some((class, theory.restriction(class)?))).collect()
    }

    /// All that a property implies. The theory is told of those that run the same way.
    fn superproperties(&mut self, property: Term) -> Result<BTreeSet<Directed>, Problem> {
        let implied = reachable(&self.properties.above, property);
        self.steps.spend(implied.len() * Steps::TO_STORE)?;
        let forwards = implied.iter().filter(|other| !other.is_inverse).map(|other| other.property);
        self.theory.superproperties.insert(property, forwards.collect());
        Ok(implied)
    }

    fn domains_and_ranges(&mut self, property: Term) -> Result<DomainsAndRanges, Problem> {
        let mut ends = DomainsAndRanges::default();
        for Directed { property: implied, is_inverse } in self.superproperties(property)? {
            for (predicate, is_domain) in [("rdfs:domain", !is_inverse), ("rdfs:range", is_inverse)] {
                for term in self.graph.objects(implied, predicate) {
                    let is_new = !self.classes.contains_key(&term);
                    let class = self.class(term, 0)?;
                    if is_new {
                        self.note_if_unsupported(implied, &[class]);
                    }
                    if is_domain { ends.domains.push(class) } else { ends.ranges.push(class) }
                }
            }
        }
        Ok(ends)
    }

    /// If being a part is transitive, a part of some part of a car is a part of some car.
    fn apply_transitivity(&mut self) -> Result<(), Problem> {
        let mut conditions = self.conditions();
        conditions.retain(|(_, restriction)| restriction.quantifier == Quantifier::AtLeast(1));
        let mut transitive = BTreeSet::from_iter(self.graph.instances("owl:TransitiveProperty"));
        for (one, other) in self.graph.pairs("owl:inverseOf") {
            if transitive.contains(&one) || transitive.contains(&other) {
                transitive.extend([one, other]);
            }
        }
        for property in transitive {
            let implied = self.superproperties(property)?;
            self.steps.spend(conditions.len())?;
            for &(class, condition) in &conditions {
                if !implied.contains(&Directed::forwards(condition.property)) {
                    continue;
                }
                self.steps.spend(Steps::TO_ADD_CLASS)?;
                let one_step = Restriction { property, ..condition };
                let in_one_step = self.class_of(Expression::Restriction(one_step));
                let in_two_steps =
                    self.class_of(Expression::Restriction(Restriction { filler: in_one_step, ..one_step }));
                self.theory.add_subclass(in_two_steps, in_one_step);
                self.theory.add_subclass(in_one_step, class);
            }
        }
        Ok(())
    }

    /// Counts the axioms that the reasoner has no rule for, and that could put a class below a condition.
    fn note_unused_axioms(&mut self) -> Result<(), Problem> {
        let graph = self.graph;
        let in_use: BTreeSet<Term> = self.theory.superproperties.values().flatten().copied().collect();
        for name in UNSUPPORTED_CHARACTERISTICS {
            for property in graph.instances(name).into_iter().filter(|property| in_use.contains(property)) {
                self.note_not_understood(property, name);
            }
        }
        for (one, other) in graph.pairs("owl:inverseOf") {
            if graph.iri(one).is_some() && in_use.contains(&one) && in_use.contains(&other) {
                self.note_not_understood(one, "owl:inverseOf");
            }
        }
        for (property, _) in graph.pairs("owl:propertyChainAxiom") {
            let implied = reachable(&self.properties.above, property);
            self.steps.spend(implied.len())?;
            if implied.iter().any(|other| in_use.contains(&other.property)) {
                self.note_not_understood(property, "owl:propertyChainAxiom");
            }
        }
        self.note_unions_in_fillers();
        Ok(())
    }

    /// The reasoner does not split a filler into cases. So it misses that whoever rides some horse or camel either
    /// rides some horse or rides some camel, which matters if a condition is such a union of restrictions.
    fn note_unions_in_fillers(&mut self) {
        let theory = &self.theory;
        let is_union_of_restrictions = |class: &Class| match theory.expressions.get(class) {
            Some(Expression::Union(members)) => {
                members.iter().any(|&member| theory.restriction(member).is_some())
            }
            _ => false,
        };
        if !theory.conditions.iter().any(is_union_of_restrictions) {
            return;
        }
        let restrictions: Vec<Restriction> =
            theory.expressions.keys().filter_map(|&class| theory.restriction(class)).collect();
        for restriction in restrictions {
            if matches!(self.theory.expressions.get(&restriction.filler), Some(Expression::Union(_))) {
                self.note_not_understood(restriction.property, "owl:unionOf within a restriction");
            }
        }
    }
}
