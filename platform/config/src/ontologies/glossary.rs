//! The name that each concept goes by, and the messages for a name that means no concept or several.

use std::collections::BTreeMap;

use greenroom_ontology::OtherNames;
use greenroom_world::Problem;

use super::equivalence::Merged;
use super::names::Names;
use super::theory::Class;
use super::{iri, list_first};

const MAX_LISTED: usize = 24;
/// No name is suggested for a longer text, since comparing takes the product of two lengths.
const MAX_GUESSED_BYTES: usize = 100;

/// An IRI or a declared name, from which a concept may take its own name.
pub(super) struct NameSource {
    pub(super) class: Class,
    pub(super) text: String,
    pub(super) is_iri: bool,
    /// Whether it goes before the names of its equals.
    pub(super) is_preferred: bool,
}

/// Every name of every concept.
#[derive(Debug)]
pub(super) struct Glossary {
    pub(super) names: Names,
    /// What each concept is called in all output.
    pub(super) own_names: Vec<String>,
}

/// A name that a concept could go by. The least of a concept's candidates is chosen.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The index of the name among its source's [`spellings`].
    spelling: usize,
    is_not_preferred: bool,
    name: String,
}

impl Glossary {
    /// Gives each concept the plainest name that means no other: the last part of its IRI, or else
    /// `prefix:name`, or else the whole IRI.
    pub(super) fn new(mut names: Names, sources: &[NameSource], merged: &Merged) -> Self {
        names.renumber(&merged.concept_of);
        let prefix_of = prefixes_by_namespace(&names);
        let mut best: Vec<Option<Candidate>> = vec![None; merged.parents.len()];
        for source in sources {
            let Some(concept) = merged.concept_of[source.class] else { continue };
            let is_unambiguous = |name: &str| !name.is_empty() && names.only(name) == Some(concept);
            let candidate = plainest_name(source, &prefix_of, is_unambiguous);
            if best[concept].as_ref().is_none_or(|known| candidate < *known) {
                best[concept] = Some(candidate);
            }
        }
        let own_names = best.into_iter().map(|best| best.map(|best| best.name).unwrap_or_default()).collect();
        Self { names, own_names }
    }

    /// Checks that each of the names in `key` means one concept.
    pub(super) fn check<'a>(
        &self,
        key: &str,
        names: impl IntoIterator<Item = &'a String>,
    ) -> Result<(), Problem> {
        for name in names {
            match self.names.find(name) {
                None => return Err(self.unknown(name).also("or declare it under [concepts]").at_key(key)),
                Some(meanings) if meanings.numbers.len() > 1 => {
                    let candidates = list_first(self.quoted(&meanings.numbers), MAX_LISTED);
                    let count = meanings.numbers.len();
                    let message = format!("`{name}` is ambiguous: the names of {count} concepts clash");
                    let help =
                        format!("write one of {candidates}; or say under [synonyms] which one it means");
                    return Err(Problem::new(message).help(help).at_key(key));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// The names of some concepts, for a message.
    pub(super) fn quoted(&self, concepts: &[usize]) -> Vec<String> {
        concepts.iter().map(|&concept| format!("`{}`", self.own_names[concept])).collect()
    }

    fn unknown(&self, name: &str) -> Problem {
        let problem = Problem::new(format!("no concept named `{name}`"));
        if self.own_names.is_empty() {
            return problem.help("there is none to choose from");
        }
        let guess = self.guess(name).or_else(|| self.guess(iri::local_name(name))).unwrap_or_default();
        problem.help(format!("{guess}choose from: {}", list_first(self.own_names.clone(), MAX_LISTED)))
    }

    /// A "did you mean" for a name that may be misspelt.
    fn guess(&self, name: &str) -> Option<String> {
        if name.len() > MAX_GUESSED_BYTES {
            return None;
        }
        // A name whose length differs by more than a third is too different, and need not be compared.
        let is_about_as_long = |known: &&String| known.len().abs_diff(name.len()) <= known.len().div_ceil(3);
        let known: Vec<String> = self.names.all().filter(is_about_as_long).cloned().collect();
        let nearest = Problem::nearest(name, &known)?;
        if self.own_name(nearest) == Some(nearest) {
            return Some(format!("did you mean `{nearest}`? "));
        }
        let concepts = list_first(self.quoted(&self.names.find(nearest)?.numbers), MAX_LISTED);
        Some(format!("did you mean `{nearest}`, which stands for {concepts}? "))
    }
}

impl OtherNames for Glossary {
    fn own_name(&self, name: &str) -> Option<&str> {
        Some(&self.own_names[self.names.only(name)?])
    }
}

/// The prefix by which to write each namespace. A prefix with several meanings is never chosen, and the empty
/// prefix only if there is no other.
fn prefixes_by_namespace(names: &Names) -> BTreeMap<&str, &str> {
    let mut prefix_of = BTreeMap::new();
    for (prefix, namespaces) in names.prefixes.iter().filter(|(_, namespaces)| namespaces.len() == 1) {
        for namespace in namespaces {
            let chosen = prefix_of.entry(namespace.as_str()).or_insert(prefix.as_str());
            if chosen.is_empty() {
                *chosen = prefix;
            }
        }
    }
    prefix_of
}

/// The first of a source's spellings that is unambiguous, or else its whole text.
fn plainest_name(
    source: &NameSource,
    prefix_of: &BTreeMap<&str, &str>,
    is_unambiguous: impl Fn(&str) -> bool,
) -> Candidate {
    let is_not_preferred = !source.is_preferred;
    let spellings = spellings(source, prefix_of);
    let spelling_count = spellings.len();
    for (spelling, name) in spellings.into_iter().enumerate() {
        if let Some(name) = name
            && is_unambiguous(&name)
        {
            return Candidate { spelling, is_not_preferred, name };
        }
    }
    Candidate { spelling: spelling_count, is_not_preferred, name: source.text.clone() }
}

/// The ways to write a source, the plainest first.
fn spellings(source: &NameSource, prefix_of: &BTreeMap<&str, &str>) -> [Option<String>; 3] {
    let text = &source.text;
    if !source.is_iri {
        return [Some(text.clone()), None, None];
    }
    let prefixed = text.rmatch_indices(['#', '/', ':', '_']).find_map(|(index, _)| {
        let (namespace, rest) = text.split_at(index + 1);
        Some(format!("{}:{rest}", prefix_of.get(namespace)?))
    });
    [Some(iri::as_typed(iri::local_name(text))), prefixed.as_deref().map(iri::as_typed), prefixed]
}
