//! Building an [`Ontology`] from the keys that societies and markets share: `ontologies`, `[concepts]`,
//! `[synonyms]` and `[roles]`.
//!
//! 1. `imports` and `parse` read the RDF files into one `graph`.
//! 2. `axioms` turns the graph into a `theory` of classes, and `file_classes` gives the classes their `names`.
//! 3. `declared` adds the society's own concepts and synonyms.
//! 4. `reasoner` infers which class is below which, and `equivalence` merges equal classes into one concept.
//! 5. `glossary` chooses the name by which output calls each concept.

mod axioms;
mod datatypes;
mod declared;
mod equivalence;
mod file_classes;
mod glossary;
mod graph;
mod imports;
mod iri;
mod json_ld;
mod limits;
mod names;
mod neighbours;
mod parse;
mod reasoner;
mod syntax;
#[cfg(test)]
mod tests;
mod theory;
mod xml;

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_ontology::{ConceptId, Concepts, Need, NeedSpec, Ontology, OntologyError, RoleSpec};
use greenroom_runtime::Loader;
use greenroom_world::Problem;
use serde::de::DeserializeOwned;

use self::declared::Declared;
use self::glossary::Glossary;
use self::limits::{MAX_CONCEPTS, Steps, too_large};
use crate::tree::{Node, Reader};

/// How many examples a warning gives.
const MAX_EXAMPLES: usize = 5;

/// An ontology, with what it takes to check the requests that are made in its terms.
pub struct BuiltOntology {
    /// The concepts and the roles.
    pub ontology: Ontology,
    glossary: Arc<Glossary>,
    /// What the ontology files say that the hierarchy may not reflect.
    pub warnings: Vec<String>,
}

impl BuiltOntology {
    /// The concept of a name that was among the requests to [`build`]. The problem has no key.
    pub fn concept(&self, name: &str) -> Result<ConceptId, Problem> {
        self.glossary.check("", [&name.to_owned()])?;
        let concept = self.ontology.concepts().id(name);
        concept.ok_or_else(|| Problem::new(format!("no concept named `{name}`")))
    }

    /// Checks the request in `key`, and looks up its concepts.
    pub fn need(&self, key: &str, spec: &NeedSpec) -> Result<Need, Problem> {
        self.glossary.check(&format!("{key}.inputs"), &spec.inputs)?;
        self.glossary.check(&format!("{key}.outputs"), &spec.outputs)?;
        self.glossary.check(&format!("{key}.needs"), spec.needs.keys())?;
        self.ontology.need(key, spec).map_err(problem_of)
    }
}

/// Reads the value of a key, or gives the type's default if the key is absent.
pub fn optional<T: DeserializeOwned + Default>(tree: &Node, key: &str) -> Result<T, Problem> {
    let Some(node) = tree.get(key) else { return Ok(T::default()) };
    Reader::new(node).read().map_err(|problem| problem.at_key(key))
}

/// Builds the ontology of a society or a market. `tree` gives `ontologies` and `[synonyms]`, and `parents` has the
/// parents of each concept in `[concepts]`. Check each of the `requests` afterwards, with [`BuiltOntology::need`].
pub fn build(
    tree: &Node,
    loader: &dyn Loader,
    parents: &BTreeMap<String, Vec<String>>,
    roles: &BTreeMap<String, RoleSpec>,
    requests: &[NeedSpec],
) -> Result<BuiltOntology, Problem> {
    let files: Vec<String> = optional(tree, "ontologies")?;
    let folder = &tree.get("ontologies").unwrap_or(tree).source.folder;
    let mut steps = Steps::default();
    let mut classes = file_classes::read(&files, folder, loader, &mut steps)?;
    let declared = Declared { parents, synonyms: &optional(tree, "synonyms")? };
    let reused = declared.add_to(&mut classes)?;
    let of_roles = roles.values().flat_map(|role| role.inputs.iter().chain(&role.outputs));
    let of_requests = requests
        .iter()
        .flat_map(|request| request.inputs.iter().chain(&request.outputs).chain(request.needs.keys()));
    // `owl:Thing` is a concept only if something names it.
    for name in of_roles.chain(of_requests) {
        declared::first_meaning(&mut classes, name);
    }
    let key = if files.is_empty() { "concepts" } else { "ontologies" };
    if classes.theory.is_concept.iter().filter(|&&is_concept| is_concept).count() > MAX_CONCEPTS {
        return Err(too_large(format!("there are more than {MAX_CONCEPTS} concepts")).at_key(key));
    }

    let inferences = reasoner::infer(&classes.theory, &mut steps)?;
    let merged = equivalence::merge(&classes.theory, &inferences.links);
    let glossary = Arc::new(Glossary::new(classes.names, &classes.sources, &merged));
    declared.check(&glossary, &reused, &merged.concept_of)?;
    for (name, role) in roles {
        glossary.check(&format!("roles.{name}.inputs"), &role.inputs)?;
        glossary.check(&format!("roles.{name}.outputs"), &role.outputs)?;
    }
    let concepts = hierarchy(&glossary, &merged.parents, key)?;
    let ontology = Ontology::new(concepts, roles).map_err(|error| match &error {
        OntologyError::UnknownRole { key, name } => Problem::unknown("role", name, roles.keys()).at_key(key),
        _ => problem_of(error),
    })?;

    let mut warnings = classes.warnings;
    let mut not_understood = classes.not_understood;
    for _ in &inferences.unfinished {
        not_understood.push("an owl:unionOf with too many cases".to_owned());
    }
    if !not_understood.is_empty() {
        warnings.push(warning_of_axioms(not_understood));
    }
    let empty: Vec<usize> =
        inferences.unsatisfiable.iter().filter_map(|&class| merged.concept_of[class]).collect();
    if !empty.is_empty() {
        let names = list_first(glossary.quoted(&empty), MAX_EXAMPLES);
        warnings.push(format!(
            "the ontologies contradict themselves on these classes, which can have no members: {names}"
        ));
    }
    Ok(BuiltOntology { ontology, glossary, warnings })
}

/// The hierarchy of the merged concepts. `key` is the config key to blame if it is refused.
fn hierarchy(glossary: &Arc<Glossary>, parents: &[Vec<usize>], key: &str) -> Result<Concepts, Problem> {
    let name = |&concept: &usize| glossary.own_names[concept].clone();
    let parents = parents.iter().map(|own| own.iter().map(name).collect());
    let by_name = glossary.own_names.iter().cloned().zip(parents).collect();
    match Concepts::new(&by_name, &BTreeMap::new()) {
        Ok(concepts) => Ok(concepts.with_other_names(glossary.clone())),
        Err(OntologyError::Invalid { message, help, .. }) => {
            Err(Problem::new(message).help(help).at_key(key))
        }
        Err(error) => Err(problem_of(error)),
    }
}

fn warning_of_axioms(not_understood: Vec<String>) -> String {
    let subject = match not_understood.len() {
        1 => "1 axiom that bears on the hierarchy was".to_owned(),
        count => format!("{count} axioms that bear on the hierarchy were"),
    };
    format!(
        "{subject} not understood, or only in part, so a match may be missed: {}. \
         To have all that follows, save the inferred hierarchy with an OWL reasoner",
        list_first(not_understood, MAX_EXAMPLES)
    )
}

/// The first few items in order, and how many more there are.
fn list_first(mut items: Vec<String>, most: usize) -> String {
    items.sort_unstable();
    items.dedup();
    if items.len() <= most {
        return items.join(", ");
    }
    format!("{} and {} more", items[..most].join(", "), items.len() - most)
}

/// Turns an error of the ontology crate into a problem at the key that caused it.
pub fn problem_of(error: OntologyError) -> Problem {
    match &error {
        OntologyError::CycleOfParts(ring) => {
            Problem::new(&error).help("remove one of these parts").at_key(&format!("roles.{}.parts", ring[0]))
        }
        OntologyError::Invalid { key, message, help } => Problem::new(message).help(help).at_key(key),
        _ => Problem::new(error),
    }
}
