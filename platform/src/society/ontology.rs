//! The keys that societies and markets share: `ontologies`, `[concepts]`, `[synonyms]` and `[roles]`.

use std::collections::BTreeMap;

use greenroom_agents::runtime::Loader;
use greenroom_ontology::{Concepts, Ontology, OntologyError, RoleSpec};
use greenroom_world::Problem;
use serde::de::DeserializeOwned;

use super::tree::Node;
use super::{Reader, turtle};

/// The value of a key that may be absent.
pub(crate) fn optional<T: DeserializeOwned + Default>(tree: &Node, key: &str) -> Result<T, Problem> {
    tree.get(key).map_or_else(
        || Ok(T::default()),
        |node| Reader::new(node).read().map_err(|problem| problem.at_key(key)),
    )
}

/// Joins the concepts that are written out with those of the tree's Turtle files.
pub(crate) fn build(
    tree: &Node,
    loader: &dyn Loader,
    mut parents: BTreeMap<String, Vec<String>>,
    roles: &BTreeMap<String, RoleSpec>,
) -> Result<Ontology, Problem> {
    let files: Vec<String> = optional(tree, "ontologies")?;
    let files = files.iter().map(|name| loader.read("ontologies", name)).collect::<Result<Vec<_>, _>>()?;
    let turtle::Terms { parents: theirs, mut synonyms } = turtle::read(&files)?;
    theirs.into_iter().for_each(|(concept, theirs)| parents.entry(concept).or_default().extend(theirs));
    for (synonym, meaning) in &synonyms {
        let written = parents.remove(synonym).unwrap_or_default();
        parents.entry(meaning.clone()).or_default().extend(written);
    }
    for (synonym, meaning) in optional::<BTreeMap<String, String>>(tree, "synonyms")? {
        let meaning = synonyms.get(&meaning).cloned().unwrap_or(meaning);
        if let Some(other) =
            synonyms.insert(synonym.clone(), meaning.clone()).filter(|other| *other != meaning)
        {
            let problem = Problem::new(format!("an ontology already makes this a synonym of `{other}`"));
            return Err(problem.help("choose another name").at_key(&format!("synonyms.{synonym}")));
        }
    }
    let explain = |error: OntologyError| match &error {
        OntologyError::Cycle(ring) => {
            let problem = Problem::new(&error).help("remove one of these parents");
            let written = ring
                .iter()
                .find(|concept| tree.get("concepts").and_then(|table| table.get(concept)).is_some());
            match (written, files.iter().find_map(|file| turtle::locate(file, &ring[0]))) {
                (None, Some(place)) => problem.at(place),
                _ => problem.at_key(&format!("concepts.{}", written.unwrap_or(&ring[0]))),
            }
        }
        OntologyError::UnknownRole { key, name } => Problem::unknown("role", name, roles.keys()).at_key(key),
        _ => explain(error, parents.keys()),
    };
    Ontology::new(Concepts::new(&parents, &synonyms).map_err(explain)?, roles).map_err(explain)
}

/// An ontology's error as a user's problem.
pub(crate) fn explain(error: OntologyError, concepts: impl IntoIterator<Item = impl AsRef<str>>) -> Problem {
    match &error {
        OntologyError::UnknownConcept { key, name } => {
            Problem::unknown("concept", name, concepts).also("or declare it under [concepts]").at_key(key)
        }
        OntologyError::CycleOfParts(ring) => {
            Problem::new(&error).help("remove one of these parts").at_key(&format!("roles.{}.parts", ring[0]))
        }
        OntologyError::Invalid { key, message, help } => Problem::new(message).help(help).at_key(key),
        _ => Problem::new(error),
    }
}

pub(crate) fn concept_names(ontology: &Ontology) -> impl Iterator<Item = &str> {
    ontology.concepts().all().map(|concept| ontology.concepts().name(concept))
}
