//! What the ontologies state about classes, in the form that the reasoner takes.

use std::collections::{BTreeMap, BTreeSet};

/// The index of a class, with or without a name.
pub(super) type Class = usize;
/// The index of a property.
pub(super) type Property = usize;

/// `owl:Thing`, which is above every class.
pub(super) const TOP: Class = 0;
/// `owl:Nothing`, which is above every class that can have no members.
pub(super) const BOTTOM: Class = 1;

/// A class that is described in terms of others.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Expression {
    Intersection(Vec<Class>),
    Union(Vec<Class>),
    Complement(Class),
    Restriction(Restriction),
}

/// A class that is defined by its members' values for a property, as in "rides at least one horse". The class of
/// those values, here the horses, is called the filler.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Restriction {
    pub(super) quantifier: Quantifier,
    pub(super) property: Property,
    pub(super) filler: Class,
}

/// With each of these, a wider filler gives a wider restriction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quantifier {
    /// At least so many of the property's values are in the filler.
    AtLeast(u64),
    /// At most so many are not in it. `owl:allValuesFrom` allows none.
    AllBut(u64),
}

/// A set of axioms about classes, which description logics call a TBox.
#[derive(Debug)]
pub(super) struct Theory {
    /// For each class, those that it is stated to be below.
    pub(super) parents: Vec<Vec<Class>>,
    /// For each class, whether a role can take or give it.
    pub(super) is_concept: Vec<bool>,
    pub(super) expressions: BTreeMap<Class, Expression>,
    classes_by_expression: BTreeMap<Expression, Class>,
    /// The expressions from which something follows: those on the left of a subclass axiom or in a disjoint group,
    /// and their parts. Only for these does it matter which classes are below them.
    pub(super) conditions: BTreeSet<Class>,
    /// Groups of classes of which no two share a member.
    pub(super) disjoint: Vec<Vec<Class>>,
    /// For each property in a restriction, itself and all that it is a subproperty of.
    pub(super) superproperties: BTreeMap<Property, BTreeSet<Property>>,
}

impl Theory {
    pub(super) fn new() -> Self {
        Self {
            parents: vec![Vec::new(); BOTTOM + 1],
            is_concept: vec![false; BOTTOM + 1],
            expressions: BTreeMap::new(),
            classes_by_expression: BTreeMap::new(),
            conditions: BTreeSet::new(),
            disjoint: Vec::new(),
            superproperties: BTreeMap::new(),
        }
    }

    pub(super) fn add_class(&mut self) -> Class {
        self.parents.push(Vec::new());
        self.is_concept.push(false);
        self.parents.len() - 1
    }

    /// The class that an expression describes. Equal expressions have one class.
    pub(super) fn class_of(&mut self, expression: Expression) -> Class {
        if let Some(&class) = self.classes_by_expression.get(&expression) {
            return class;
        }
        let class = self.add_class();
        match &expression {
            Expression::Intersection(members) => self.parents[class].extend(members),
            Expression::Union(members) => {
                for &member in members {
                    self.parents[member].push(class);
                }
            }
            Expression::Complement(other) => self.add_disjoint(vec![class, *other]),
            Expression::Restriction(_) => {}
        }
        self.classes_by_expression.insert(expression.clone(), class);
        self.expressions.insert(class, expression);
        class
    }

    pub(super) fn add_subclass(&mut self, child: Class, parent: Class) {
        self.parents[child].push(parent);
        self.mark_as_condition(child);
    }

    pub(super) fn add_disjoint(&mut self, classes: Vec<Class>) {
        for &class in &classes {
            self.mark_as_condition(class);
        }
        self.disjoint.push(classes);
    }

    fn mark_as_condition(&mut self, class: Class) {
        let mut to_visit = vec![class];
        while let Some(class) = to_visit.pop() {
            let Some(expression) = self.expressions.get(&class) else { continue };
            if !self.conditions.insert(class) {
                continue;
            }
            match expression {
                Expression::Intersection(members) | Expression::Union(members) => to_visit.extend(members),
                Expression::Restriction(restriction) => to_visit.push(restriction.filler),
                Expression::Complement(_) => {}
            }
        }
    }

    pub(super) fn restriction(&self, class: Class) -> Option<Restriction> {
        match self.expressions.get(&class) {
            Some(Expression::Restriction(restriction)) => Some(*restriction),
            _ => None,
        }
    }

    /// Whether the first restriction implies the second, given that its filler is below the second's.
    pub(super) fn implies(&self, narrow: Restriction, wide: Restriction) -> bool {
        let is_below = |sub, sup| self.superproperties[&sub].contains(&sup);
        match (narrow.quantifier, wide.quantifier) {
            (Quantifier::AtLeast(own), Quantifier::AtLeast(other)) => {
                own >= other && is_below(narrow.property, wide.property)
            }
            (Quantifier::AllBut(own), Quantifier::AllBut(other)) => {
                own <= other && is_below(wide.property, narrow.property)
            }
            _ => false,
        }
    }

    /// Whether the theory holds nothing but links between concepts, so that there is nothing to infer.
    pub(super) fn is_plain(&self) -> bool {
        self.disjoint.is_empty()
            && self.parents[TOP].is_empty()
            && self.is_concept[BOTTOM + 1..].iter().all(|&is_concept| is_concept)
            && !self.parents.iter().any(|parents| parents.contains(&BOTTOM))
    }
}
