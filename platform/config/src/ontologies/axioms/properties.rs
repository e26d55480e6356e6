//! What the axioms about properties mean for the hierarchy of classes.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::Problem;

use super::Axioms;
use crate::ontologies::graph::{Graph, Term};
use crate::ontologies::limits::Steps;
use crate::ontologies::theory::{Class, Expression, Quantifier, Restriction};

/// A property, and whether it is read backwards, from its object to its subject.
type Directed = (Term, bool);

/// What may be said of a property that the reasoner has no rule for.
const UNUSED_TRAITS: [&str; 4] = [
    "owl:FunctionalProperty",
    "owl:InverseFunctionalProperty",
    "owl:SymmetricProperty",
    "owl:ReflexiveProperty",
];

/// The hierarchy of properties, with their inverses.
#[derive(Default)]
pub(super) struct Properties {
    /// For each property, those that it implies directly, and whether backwards.
    above: BTreeMap<Term, Vec<Directed>>,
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
        self.above.entry(sub).or_default().push((sup, is_inverse));
        self.below.entry(sup).or_default().push((sub, is_inverse));
    }

    /// A property and all that imply it, such as a thesaurus's own kinds of `skos:broader`.
    pub(super) fn implying(&self, property: Option<Term>) -> BTreeSet<Directed> {
        property.map(|property| reach(&self.below, property)).unwrap_or_default()
    }
}

fn reach(links: &BTreeMap<Term, Vec<Directed>>, start: Term) -> BTreeSet<Directed> {
    let mut reached = BTreeSet::new();
    let mut open = vec![(start, false)];
    while let Some((property, is_inverse)) = open.pop() {
        if reached.insert((property, is_inverse)) {
            let next = links.get(&property).into_iter().flatten();
            open.extend(next.map(|&(other, turns)| (other, is_inverse != turns)));
        }
    }
    reached
}

/// What holds of the two ends of a property.
#[derive(Default)]
struct Ends {
    domains: Vec<Class>,
    ranges: Vec<Class>,
}

impl Axioms<'_> {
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
                Entry::Vacant(new) => new.insert(self.ends(restriction.property)?),
            };
            if !matches!(restriction.quantifier, Quantifier::AtLeast(_)) {
                continue;
            }
            self.steps.spend((ends.domains.len() + ends.ranges.len()) * Steps::TO_STORE)?;
            for &domain in &ends.domains {
                self.theory.parents[class].push(domain);
            }
            if has_conditions && !ends.ranges.is_empty() && !narrowed.contains(&class) {
                let members = ends.ranges.iter().copied().chain([restriction.filler]).collect();
                let filler = self.express(Expression::Intersection(members));
                let within_range =
                    self.express(Expression::Restriction(Restriction { filler, ..restriction }));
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
    fn conditions(&self) -> Vec<(Class, Restriction)> {
        let theory = &self.theory;
        theory.conditions.iter().filter_map(|&class| Some((class, theory.restriction(class)?))).collect()
    }

    /// All that a property implies. The theory is told of those that run the same way.
    fn superproperties(&mut self, property: Term) -> Result<BTreeSet<Directed>, Problem> {
        let implied = reach(&self.properties.above, property);
        self.steps.spend(implied.len() * Steps::TO_STORE)?;
        let forwards = implied.iter().filter(|(_, is_inverse)| !is_inverse).map(|&(other, _)| other);
        self.theory.superproperties.insert(property, forwards.collect());
        Ok(implied)
    }

    fn ends(&mut self, property: Term) -> Result<Ends, Problem> {
        let mut ends = Ends::default();
        for (implied, is_inverse) in self.superproperties(property)? {
            for (predicate, is_domain) in [("rdfs:domain", !is_inverse), ("rdfs:range", is_inverse)] {
                for term in self.graph.objects(implied, predicate) {
                    let is_new = !self.classes.contains_key(&term);
                    let class = self.class(term, 0)?;
                    if is_new {
                        self.note_obstacle(implied, &[class]);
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
                if !implied.contains(&(condition.property, false)) {
                    continue;
                }
                self.steps.spend(Steps::TO_ADD_CLASS)?;
                let one_step = Restriction { property, ..condition };
                let near = self.express(Expression::Restriction(one_step));
                let far = self.express(Expression::Restriction(Restriction { filler: near, ..one_step }));
                self.theory.add_subclass(far, near);
                self.theory.add_subclass(near, class);
            }
        }
        Ok(())
    }

    /// Counts the axioms that the reasoner has no rule for, and that could put a class below a condition.
    fn note_unused_axioms(&mut self) -> Result<(), Problem> {
        let graph = self.graph;
        let in_use: BTreeSet<Term> = self.theory.superproperties.values().flatten().copied().collect();
        for name in UNUSED_TRAITS {
            for property in graph.instances(name).into_iter().filter(|property| in_use.contains(property)) {
                self.note(property, name);
            }
        }
        for (one, other) in graph.pairs("owl:inverseOf") {
            if graph.iri(one).is_some() && in_use.contains(&one) && in_use.contains(&other) {
                self.note(one, "owl:inverseOf");
            }
        }
        for (property, _) in graph.pairs("owl:propertyChainAxiom") {
            let implied = reach(&self.properties.above, property);
            self.steps.spend(implied.len())?;
            if implied.iter().any(|(other, _)| in_use.contains(other)) {
                self.note(property, "owl:propertyChainAxiom");
            }
        }
        // The reasoner splits no filler into cases, which matters where a condition lists the cases.
        let expressions = &self.theory.expressions;
        let lists_restrictions = |class: &Class| match expressions.get(class) {
            Some(Expression::Union(members)) => {
                members.iter().any(|&member| self.theory.restriction(member).is_some())
            }
            _ => false,
        };
        if self.theory.conditions.iter().any(lists_restrictions) {
            let restrictions = expressions.keys().filter_map(|&class| self.theory.restriction(class));
            let over_unions =
                restrictions.filter(|own| matches!(expressions.get(&own.filler), Some(Expression::Union(_))));
            for restriction in over_unions.collect::<Vec<_>>() {
                self.note(restriction.property, "owl:unionOf within a restriction");
            }
        }
        Ok(())
    }
}
