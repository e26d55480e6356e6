//! The classes of a society's ontology files, with their names.

use std::path::Path;

use greenroom_runtime::Loader;
use greenroom_world::Problem;

use super::axioms::Axioms;
use super::glossary::Source;
use super::limits::Steps;
use super::names::{Kind, Names};
use super::theory::{TOP, Theory};
use super::{imports, iri};

const LABELS: [(&str, Kind); 7] = [
    ("rdfs:label", Kind::Label),
    ("skos:prefLabel", Kind::Label),
    ("skos:altLabel", Kind::OtherLabel),
    ("skos:hiddenLabel", Kind::OtherLabel),
    ("skos:notation", Kind::OtherLabel),
    ("oboInOwl:id", Kind::OtherLabel),
    ("oboInOwl:hasExactSynonym", Kind::OtherLabel),
];

/// Classes and their names, before anything is inferred.
pub(super) struct Classes {
    pub(super) theory: Theory,
    pub(super) names: Names,
    pub(super) sources: Vec<Source>,
    pub(super) not_understood: Vec<String>,
    pub(super) warnings: Vec<String>,
}

/// Reads the `files`, whose paths start from `folder`.
pub(super) fn read(
    files: &[String],
    folder: &Path,
    loader: &dyn Loader,
    steps: &mut Steps,
) -> Result<Classes, Problem> {
    let folder = iri::full_path(folder);
    let imports::Ontologies { graph, missing } = imports::read(files, &folder, loader)?;
    let axioms = Axioms::read(&graph, steps)?;
    let mut warnings = Vec::new();
    for (import, importer) in missing {
        warnings.push(format!(
            "`{importer}` imports `{import}`, which is not a file at hand, so its classes are left out: \
             save it in the same folder, or add it to `ontologies`"
        ));
    }
    if !files.is_empty() && axioms.concepts.is_empty() {
        return Err(warnings.iter().fold(imports::no_concepts(), Problem::also).at_key("ontologies"));
    }

    let mut names = Names::default();
    let mut sources = Vec::new();
    for (prefix, namespace) in &graph.prefixes {
        names.prefixes.entry(prefix.clone()).or_default().insert(iri::portable(namespace, &folder));
    }
    for (&term, &class) in &axioms.concepts {
        let text = iri::portable(graph.iri(term).unwrap_or_default(), &folder);
        names.add(&text, Kind::Exact, class);
        names.add(iri::local_name(&text), Kind::Local, class);
        sources.push(Source { class, text, is_iri: true, is_preferred: axioms.preferred.contains(&term) });
    }
    for (predicate, kind) in LABELS {
        for (subject, object) in graph.pairs(predicate) {
            if let (Some(&class), Some(label)) = (axioms.concepts.get(&subject), graph.literal(object)) {
                names.add(label.trim(), kind, class);
            }
        }
    }
    if !files.is_empty() {
        name_the_top(&mut names, &mut sources);
    }
    Ok(Classes { theory: axioms.theory, names, sources, not_understood: axioms.not_understood, warnings })
}

/// Every ontology has a top class, whether or not it mentions it.
fn name_the_top(names: &mut Names, sources: &mut Vec<Source>) {
    for (prefix, namespace, name) in [("owl", iri::OWL, "Thing"), ("rdfs", iri::RDFS, "Resource")] {
        let text = format!("{namespace}{name}");
        names.prefixes.entry(prefix.to_owned()).or_default().insert(namespace.to_owned());
        names.add(&text, Kind::Exact, TOP);
        names.add(name, Kind::OtherLabel, TOP);
        sources.push(Source { class: TOP, text, is_iri: true, is_preferred: prefix == "owl" });
    }
}
