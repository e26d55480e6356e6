//! Joining a society's own `[concepts]` and `[synonyms]` with the classes of its ontology files.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_ontology::{Concepts, OntologyError};
use greenroom_world::Problem;

use super::file_classes::Classes;
use super::glossary::{Glossary, NameSource};
use super::iri;
use super::names::Kind;
use super::theory::{Class, TOP};

/// How many synonyms may stand in a row, each meaning the next.
const MAX_SYNONYM_CHAIN: usize = 100;

/// A society's `[concepts]` and `[synonyms]`.
pub(super) struct Declared<'a> {
    pub(super) parents: &'a BTreeMap<String, Vec<String>>,
    pub(super) synonyms: &'a BTreeMap<String, String>,
}

/// A synonym whose name was in use already, with the classes that it meant.
pub(super) type Reused<'a> = (&'a String, Vec<Class>);

impl<'a> Declared<'a> {
    /// Adds the declarations. Whether a name is ambiguous is known only once equal classes are merged, so a
    /// name is taken in its first meaning here, and [`Self::check`] refuses it later if it has another.
    pub(super) fn add_to(&self, classes: &mut Classes) -> Result<Vec<Reused<'a>>, Problem> {
        self.refuse_cycles()?;
        for name in self.parents.keys() {
            declare(classes, name);
        }
        let mut reused = Vec::new();
        let mut meanings = Vec::new();
        for synonym in self.synonyms.keys() {
            if let Some(class) = first_meaning(classes, self.meaning_of(synonym)?) {
                meanings.push((synonym, class));
            }
        }
        for (synonym, class) in meanings {
            // A mapping target loses its name to a concept that the files define, but a synonym may still choose it.
            let chooses_mapping_target = classes.mapping_targets.contains(&(iri::as_typed(synonym), class));
            if let Some(before) = classes.names.find(synonym)
                && before.kind.is_identifier()
                && !chooses_mapping_target
            {
                reused.push((synonym, before.numbers.clone()));
            }
            classes.names.add(synonym, Kind::Exact, class);
        }
        for (name, parents) in self.parents {
            for parent in parents {
                if let Some(child) = first_meaning(classes, name)
                    && let Some(parent) = first_meaning(classes, parent)
                {
                    classes.theory.add_subclass(child, parent);
                }
            }
        }
        Ok(reused)
    }

    /// The name at the end of a chain of synonyms.
    fn meaning_of(&self, synonym: &'a String) -> Result<&'a String, Problem> {
        let mut name = synonym;
        for _ in 0..=MAX_SYNONYM_CHAIN {
            match self.synonyms.get(name) {
                Some(meaning) => name = meaning,
                None => return Ok(name),
            }
        }
        let problem =
            Problem::new("this synonym leads only to other synonyms").help("make it mean a concept");
        Err(problem.at_key(&format!("synonyms.{synonym}")))
    }

    /// A cycle in an ontology says that its classes are the same. Here it is most likely a mistake, since
    /// `[synonyms]` is the way to say that.
    fn refuse_cycles(&self) -> Result<(), Problem> {
        let mut among_declared = BTreeMap::new();
        for (name, parents) in self.parents {
            let mut parents: Vec<String> =
                parents.iter().map(|parent| self.meaning_of(parent).cloned()).collect::<Result<_, _>>()?;
            parents.retain(|parent| self.parents.contains_key(parent));
            among_declared.insert(name.clone(), parents);
        }
        let Err(error) = Concepts::new(&among_declared, &BTreeMap::new()) else { return Ok(()) };
        let OntologyError::Cycle(ring) = &error else { return Err(super::problem_of(error)) };
        let help = "remove one of these parents, or use [synonyms] to say that two names mean the same";
        Err(Problem::new(&error).help(help).at_key(&format!("concepts.{}", ring[0])))
    }

    /// Checks that each declared name means one concept, now that equal classes are merged.
    pub(super) fn check(
        &self,
        glossary: &Glossary,
        reused: &[Reused],
        concept_of: &[Option<usize>],
    ) -> Result<(), Problem> {
        for synonym in self.synonyms.keys() {
            glossary.check(&format!("synonyms.{synonym}"), [self.meaning_of(synonym)?])?;
        }
        // A synonym may choose among the meanings of a name, but may not give it a new one.
        for (synonym, classes) in reused {
            let before: BTreeSet<usize> = classes.iter().filter_map(|&class| concept_of[class]).collect();
            let meant = glossary.names.only(self.meaning_of(synonym)?);
            if !meant.is_some_and(|concept| before.contains(&concept)) {
                let taken_by = glossary.quoted(&Vec::from_iter(before)).swap_remove(0);
                let problem = Problem::new("a name cannot be both a concept and a synonym of another");
                let help = format!("choose another name, since this one already means {taken_by}");
                return Err(problem.help(help).at_key(&format!("synonyms.{synonym}")));
            }
        }
        for (name, parents) in self.parents {
            glossary.check(&format!("concepts.{name}"), parents.iter().chain([name]))?;
        }
        Ok(())
    }
}

/// Makes a concept of a name, unless it is that of an ontology's class already.
fn declare(classes: &mut Classes, name: &str) {
    match classes.names.find(name) {
        Some(meanings) if meanings.kind.is_identifier() => return,
        Some(meanings) if meanings.numbers != [TOP] => {
            let labelled = classes.sources.iter().find(|source| source.class == meanings.numbers[0]);
            let iri = labelled.map_or("", |source| &source.text);
            classes.warnings.push(format!(
                "`{name}` is declared as a concept, so it does not mean `{iri}`, whose label it is: \
                 to join the two, give that as its parent"
            ));
        }
        _ => {}
    }
    let class = classes.theory.add_class();
    classes.theory.is_concept[class] = true;
    classes.names.add(name, Kind::Exact, class);
    classes.sources.push(NameSource { class, text: name.to_owned(), is_iri: false, is_preferred: false });
}

/// The class that a name means. The top class becomes a concept by being named.
pub(super) fn first_meaning(classes: &mut Classes, name: &str) -> Option<Class> {
    let class = *classes.names.find(name)?.numbers.first()?;
    classes.theory.is_concept[class] = true;
    Some(class)
}
