//! Every way to name a concept: its IRI, `prefix:name`, the last part of its IRI, a label or a synonym.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::iri::as_typed;

/// Where one text names several concepts, only those of the first kind count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// An IRI as it is written, or a name that the society declares.
    Exact,
    /// The last part of an IRI.
    Local,
    Label,
    OtherLabel,
}

/// What a name may mean. The numbers are those of classes at first, and of concepts once equals are merged.
#[derive(Debug, Clone)]
pub(super) struct Meanings {
    pub(super) kind: Kind,
    pub(super) numbers: Vec<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Names {
    meanings: HashMap<String, Meanings>,
    /// Each prefix's namespaces. Two files may give one prefix different meanings.
    pub(super) prefixes: BTreeMap<String, BTreeSet<String>>,
}

impl Names {
    pub(super) fn add(&mut self, name: &str, kind: Kind, number: usize) {
        let typed = as_typed(name);
        if kind == Kind::Exact && typed != name {
            self.insert(name.to_owned(), Kind::Exact, number);
            self.insert(typed, Kind::Local, number);
        } else {
            self.insert(typed, kind, number);
        }
    }

    fn insert(&mut self, name: String, kind: Kind, number: usize) {
        let meanings = self.meanings.entry(name).or_insert(Meanings { kind, numbers: Vec::new() });
        if kind < meanings.kind {
            *meanings = Meanings { kind, numbers: Vec::new() };
        }
        if kind == meanings.kind && meanings.numbers.last() != Some(&number) {
            meanings.numbers.push(number);
        }
    }

    pub(super) fn find(&self, name: &str) -> Option<Cow<'_, Meanings>> {
        let without_brackets = name.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        let direct = self.find_as_it_is(name).or_else(|| self.find_as_it_is(without_brackets?));
        if direct.is_none_or(|meanings| meanings.kind != Kind::Exact)
            && let Some((prefix, rest)) = name.split_once(':')
        {
            let iris =
                self.prefixes.get(prefix).into_iter().flatten().map(|namespace| format!("{namespace}{rest}"));
            let found = iris.filter_map(|iri| self.find_as_it_is(&iri));
            let numbers: BTreeSet<usize> =
                found.flat_map(|meanings| meanings.numbers.iter().copied()).collect();
            if !numbers.is_empty() {
                return Some(Cow::Owned(Meanings { kind: Kind::Local, numbers: Vec::from_iter(numbers) }));
            }
        }
        direct.map(Cow::Borrowed)
    }

    fn find_as_it_is(&self, name: &str) -> Option<&Meanings> {
        self.meanings.get(name).or_else(|| self.meanings.get(&as_typed(name)))
    }

    /// The number that a name means, if it means just one.
    pub(super) fn only(&self, name: &str) -> Option<usize> {
        match self.find(name)?.numbers[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// Every name but those with a prefix, in no order.
    pub(super) fn all(&self) -> impl Iterator<Item = &String> {
        self.meanings.keys()
    }

    /// Turns the numbers of classes into those of their concepts.
    pub(super) fn renumber(&mut self, concept_of: &[Option<usize>]) {
        self.meanings.retain(|_, meanings| {
            meanings.numbers = meanings.numbers.iter().filter_map(|&class| concept_of[class]).collect();
            meanings.numbers.sort_unstable();
            meanings.numbers.dedup();
            !meanings.numbers.is_empty()
        });
    }
}
