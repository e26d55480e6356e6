//! The classes of a society's ontology files, with their names.

use std::collections::BTreeSet;
use std::path::Path;

use greenroom_runtime::Loader;
use greenroom_world::Problem;

use super::axioms::Axioms;
use super::glossary::NameSource;
use super::graph::{Graph, Term};
use super::limits::Steps;
use super::names::{Kind, Names};
use super::theory::{Class, TOP, Theory};
use super::{imports, iri};

const LABELS: [(&str, Kind); 10] = [
    ("rdfs:label", Kind::Label),
    ("skos:prefLabel", Kind::Label),
    ("skosxl:prefLabel", Kind::Label),
    ("skosxl:altLabel", Kind::OtherLabel),
    ("skosxl:hiddenLabel", Kind::OtherLabel),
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
    pub(super) sources: Vec<NameSource>,
    /// The classes that are only targets of mappings, each after the last part of its IRI.
    pub(super) mapping_targets: BTreeSet<(String, Class)>,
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
    let mut mapping_targets = BTreeSet::new();
    for (prefix, namespace) in &graph.prefixes {
        names.prefixes.entry(prefix.clone()).or_default().insert(iri::portable(namespace, &folder));
    }
    for (&term, &class) in &axioms.concepts {
        let text = iri::portable(graph.iri(term).unwrap_or_default(), &folder);
        names.add(&text, Kind::Exact, class);
        let local_name = iri::local_name(&text);
        if axioms.defined.contains(&term) {
            names.add(local_name, Kind::Local, class);
        } else {
            names.add(local_name, Kind::MappingTarget, class);
            mapping_targets.insert((iri::as_typed(local_name), class));
        }
        sources.push(NameSource {
            class,
            text,
            is_iri: true,
            is_preferred: axioms.preferred.contains(&term),
        });
    }
    for (predicate, kind) in LABELS {
        for (subject, object) in graph.pairs(predicate) {
            let Some(&class) = axioms.concepts.get(&subject) else { continue };
            if let Some(label) = label_text(&graph, object) {
                names.add(label.trim(), kind, class);
            }
        }
    }
    if !files.is_empty() {
        name_the_top(&mut names, &mut sources);
    }
    Ok(Classes {
        theory: axioms.theory,
        names,
        sources,
        mapping_targets,
        not_understood: axioms.not_understood,
        warnings,
    })
}

/// The text of a label. In SKOS-XL a label is a node of its own, whose literal form is the text.
fn label_text(graph: &Graph, label: Term) -> Option<&str> {
    graph.literal(graph.object(label, "skosxl:literalForm").unwrap_or(label))
}

/// Every ontology has a top class, whether or not it mentions it.
fn name_the_top(names: &mut Names, sources: &mut Vec<NameSource>) {
    for (prefix, namespace, name) in [("owl", iri::OWL, "Thing"), ("rdfs", iri::RDFS, "Resource")] {
        let text = format!("{namespace}{name}");
        names.prefixes.entry(prefix.to_owned()).or_default().insert(namespace.to_owned());
        names.add(&text, Kind::Exact, TOP);
        names.add(name, Kind::Top, TOP);
        sources.push(NameSource { class: TOP, text, is_iri: true, is_preferred: prefix == "owl" });
    }
}
