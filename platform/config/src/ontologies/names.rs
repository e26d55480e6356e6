//! Every way to name a concept: its IRI, `prefix:name`, the last part of its IRI, a label or a synonym.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::iri::as_typed;

/// The kinds of name, by precedence. Where one text names several concepts, only those of the first kind count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// An IRI as it is written, or a name that the society declares.
    Exact,
    /// The last part of an IRI.
    Local,
    /// A main label, such as `rdfs:label`.
    Label,
    /// An alternative label, a notation or a synonym.
    OtherLabel,
    /// The last part of an IRI that the files do not define, but only map their own concepts to.
    MappingTarget,
    /// `Thing` or `Resource`, for the top class.
    Top,
}

impl Kind {
    /// Whether a name of this kind identifies a class, as opposed to describing it as a label does.
    pub(super) fn is_identifier(self) -> bool {
        matches!(self, Self::Exact | Self::Local | Self::MappingTarget)
    }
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

    /// What a name means, if anything. An IRI may be in angle brackets.
    pub(super) fn find(&self, name: &str) -> Option<Cow<'_, Meanings>> {
        let without_brackets = name.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        let direct = self.find_as_it_is(name).or_else(|| self.find_as_it_is(without_brackets?));
        let is_exact = direct.is_some_and(|meanings| meanings.kind == Kind::Exact);
        if !is_exact && let Some(prefixed) = self.find_prefixed(name) {
            return Some(Cow::Owned(prefixed));
        }
        direct.map(Cow::Borrowed)
    }

    /// What `prefix:name` means in any of the prefix's namespaces.
    fn find_prefixed(&self, name: &str) -> Option<Meanings> {
        let (prefix, rest) = name.split_once(':')?;
        let mut numbers: BTreeSet<usize> = BTreeSet::new();
        for namespace in self.prefixes.get(prefix)? {
            if let Some(meanings) = self.find_as_it_is(&format!("{namespace}{rest}")) {
                numbers.extend(&meanings.numbers);
            }
        }
        if numbers.is_empty() {
            return None;
        }
        Some(Meanings { kind: Kind::Local, numbers: Vec::from_iter(numbers) })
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
