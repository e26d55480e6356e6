//! The name that each concept goes by, and the messages for a name that means no concept or several.

use std::collections::BTreeMap;

use greenroom_ontology::OtherNames;
use greenroom_world::Problem;

use super::equals::Merged;
use super::names::Names;
use super::theory::Class;
use super::{iri, some_of};

const MAX_LISTED: usize = 24;
/// No name is suggested for a longer text, since comparing takes the product of two lengths.
const MAX_GUESSED_BYTES: usize = 100;

/// An IRI or a declared name, from which a concept may take its own name.
pub(super) struct Source {
    pub(super) class: Class,
    pub text: String,
    pub(super) is_iri: bool,
    /// Whether it goes before the names of its equals.
    pub(super) is_preferred: bool,
}

#[derive(Debug)]
pub(crate) struct Glossary {
    pub(super) names: Names,
    /// What each concept is called in all output.
    pub(super) own_names: Vec<String>,
}

impl Glossary {
    /// Gives each concept the plainest name that means no other: the last part of its IRI, or else
    /// `prefix:name`, or else the whole IRI.
    pub(super) fn new(mut names: Names, sources: &[Source], merged: &Merged) -> Self {
        names.renumber(&merged.concept_of);
        let mut prefix_of = BTreeMap::new();
        for (prefix, namespaces) in names.prefixes.iter().filter(|(_, namespaces)| namespaces.len() == 1) {
            for namespace in namespaces {
                let chosen = prefix_of.entry(namespace.as_str()).or_insert(prefix.as_str());
                if chosen.is_empty() {
                    *chosen = prefix;
                }
            }
        }
        let mut best = vec![None; merged.parents.len()];
        for source in sources {
            let Some(concept) = merged.concept_of[source.class] else { continue };
            let means_it = |name: &String| !name.is_empty() && names.only(name) == Some(concept);
            let spellings = spellings(source, &prefix_of);
            let plainness = spellings.iter().position(|name| name.as_ref().is_some_and(means_it));
            let name = plainness.and_then(|index| spellings[index].clone()).unwrap_or(source.text.clone());
            let candidate = (plainness.unwrap_or(spellings.len()), !source.is_preferred, name);
            if best[concept].as_ref().is_none_or(|known| candidate < *known) {
                best[concept] = Some(candidate);
            }
        }
        let own_names =
            best.into_iter().map(|best| best.map(|(.., name)| name).unwrap_or_default()).collect();
        Self { names, own_names }
    }

    /// Checks that each of the names in `key` means one concept.
    pub(crate) fn check<'a>(
        &self,
        key: &str,
        names: impl IntoIterator<Item = &'a String>,
    ) -> Result<(), Problem> {
        for name in names {
            match self.names.find(name) {
                None => return Err(self.unknown(name).also("or declare it under [concepts]").at_key(key)),
                Some(meanings) if meanings.numbers.len() > 1 => {
                    let candidates = some_of(self.quoted(&meanings.numbers), MAX_LISTED);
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
        problem.help(format!("{guess}choose from: {}", some_of(self.own_names.clone(), MAX_LISTED)))
    }

    fn guess(&self, name: &str) -> Option<String> {
        if name.len() > MAX_GUESSED_BYTES {
            return None;
        }
        let is_about_as_long = |known: &&String| known.len().abs_diff(name.len()) <= known.len().div_ceil(3);
        let known: Vec<String> = self.names.all().filter(is_about_as_long).cloned().collect();
        let nearest = Problem::nearest(name, &known)?;
        if self.own_name(nearest) == Some(nearest) {
            return Some(format!("did you mean `{nearest}`? "));
        }
        let concepts = some_of(self.quoted(&self.names.find(nearest)?.numbers), MAX_LISTED);
        Some(format!("did you mean `{nearest}`, which stands for {concepts}? "))
    }
}

impl OtherNames for Glossary {
    fn own_name(&self, name: &str) -> Option<&str> {
        Some(&self.own_names[self.names.only(name)?])
    }
}

/// The ways to write a source, the plainest first.
fn spellings(source: &Source, prefix_of: &BTreeMap<&str, &str>) -> [Option<String>; 3] {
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
