//! Concepts from an ontology in Turtle.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_agents::runtime::Document;
use greenroom_world::{Location, Problem};
use oxrdf::{NamedOrBlankNode, Term};
use oxttl::TurtleParser;

const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
const RDFS: &str = "http://www.w3.org/2000/01/rdf-schema#";
const OWL: &str = "http://www.w3.org/2002/07/owl#";
const SKOS: &str = "http://www.w3.org/2004/02/skos/core#";

#[derive(Default)]
pub(super) struct Terms {
    pub(super) parents: BTreeMap<String, Vec<String>>,
    pub(super) synonyms: BTreeMap<String, String>,
}

/// What the triples say, by full address.
#[derive(Default)]
struct Graph {
    terms: BTreeSet<String>,
    /// Each child and its parent.
    links: Vec<(String, String)>,
    /// Leads from a term towards the one that stands for all its equals.
    equals: BTreeMap<String, String>,
    prefixes: BTreeSet<(String, String)>,
    /// How many triples were about concepts.
    statements: usize,
}

/// The files are one graph, so that a term has one name in all of them.
pub(super) fn read(files: &[Document]) -> Result<Terms, Problem> {
    let mut graph = Graph::default();
    files.iter().try_for_each(|file| parse(file, &mut graph))?;
    Ok(graph.name())
}

fn parse(file: &Document, graph: &mut Graph) -> Result<(), Problem> {
    let parser = TurtleParser::new().with_base_iri("file:///").map_err(Problem::new)?;
    let (mut triples, known) = (parser.for_slice(&file.text), graph.statements);
    for triple in &mut triples {
        let triple = triple.map_err(|error| {
            let start = error.location().start;
            // A missing full stop is noticed only where the next statement begins.
            let is_missed_above = start.column == 0 && error.message().contains("dot is expected");
            let above = file.text.lines().enumerate().take(start.line as usize).filter(|(_, line)| !line.trim().is_empty());
            let number = above.last().filter(|_| is_missed_above).map_or(start.line as usize, |(number, _)| number);
            Problem::new(format!("this is not valid Turtle: {}", error.message()))
                .help("look here and just above: each statement ends in a full stop, and each prefix is declared")
                .at(Location::line(&file.source, number + 1, file.text.lines().nth(number).unwrap_or_default()))
        })?;
        if let (NamedOrBlankNode::NamedNode(subject), Term::NamedNode(object)) =
            (triple.subject, triple.object)
        {
            graph.add(subject.into_string(), triple.predicate.as_str(), object.into_string());
        }
    }
    if graph.statements == known {
        let help = "use rdfs:subClassOf or skos:broader, or declare an owl:Class or a skos:Concept";
        return Err(Problem::new("this ontology has no concepts")
            .help(help)
            .at(Location::whole(&file.source)));
    }
    graph.prefixes.extend(triples.prefixes().map(|(prefix, space)| (prefix.to_owned(), space.to_owned())));
    Ok(())
}

impl Graph {
    fn add(&mut self, subject: String, predicate: &str, object: String) {
        let is = |address: &str, space: &str, name: &str| address.strip_prefix(space) == Some(name);
        if is(predicate, RDFS, "subClassOf") || is(predicate, SKOS, "broader") {
            self.links.push((subject.clone(), object.clone()));
        } else if is(predicate, SKOS, "narrower") {
            self.links.push((object.clone(), subject.clone()));
        } else if is(predicate, OWL, "equivalentClass") || is(predicate, SKOS, "exactMatch") {
            let (own, other) = (self.leader(&subject).to_owned(), self.leader(&object).to_owned());
            self.equals.extend((own != other).then_some((other, own)));
        } else {
            let is_class =
                is(&object, OWL, "Class") || is(&object, RDFS, "Class") || is(&object, SKOS, "Concept");
            let declared = (is(predicate, RDF, "type") && is_class).then_some(subject);
            self.statements += usize::from(declared.is_some());
            return self.terms.extend(declared);
        }
        self.statements += 1;
        self.terms.extend([subject, object]);
    }

    fn leader<'a>(&'a self, mut term: &'a str) -> &'a str {
        while let Some(next) = self.equals.get(term) {
            term = next;
        }
        term
    }

    /// A term goes by the last part of its address, and with its prefix too if another has the same.
    fn name(&self) -> Terms {
        fn last_part(address: &str) -> &str {
            address.trim_end_matches(['#', '/']).rsplit(['#', '/', ':']).next().unwrap_or(address)
        }
        let mut meanings: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for term in &self.terms {
            meanings.entry(last_part(term)).or_default().insert(self.leader(term));
        }
        // Two files may give one prefix different meanings.
        let is_unique = |(prefix, _): &&(String, String)| {
            self.prefixes.iter().filter(|(other, _)| other == prefix).count() == 1
        };
        let prefixes: Vec<(&str, &str)> = self
            .prefixes
            .iter()
            .filter(is_unique)
            .map(|(prefix, space)| (prefix.as_str(), space.as_str()))
            .collect();
        let name = |term: &str| {
            let prefixed =
                prefixes.iter().filter_map(|(prefix, space)| Some((term.strip_prefix(space)?, prefix)));
            match (
                meanings[last_part(term)].len(),
                prefixed.min_by_key(|(rest, prefix)| (rest.len(), **prefix)),
            ) {
                (1, _) => last_part(term).to_owned(),
                (_, Some((rest, prefix))) => format!("{prefix}:{rest}"),
                _ => term.to_owned(),
            }
        };
        let mut terms = Terms::default();
        for term in &self.terms {
            let (own, meant) = (name(term), name(self.leader(term)));
            terms.synonyms.extend((own != meant).then(|| (own, meant.clone())));
            terms.parents.entry(meant).or_default();
        }
        for (child, parent) in &self.links {
            let (child, parent) = (name(self.leader(child)), name(self.leader(parent)));
            // That a class is its own subclass is true, and often spelled out.
            let parents = terms.parents.entry(child.clone()).or_default();
            parents.extend((child != parent && !parents.contains(&parent)).then_some(parent));
        }
        terms
    }
}

/// The line that begins the statement about a concept, or else the first to mention it.
pub(super) fn locate(file: &Document, concept: &str) -> Option<Location> {
    let name = concept.rsplit(':').next().unwrap_or(concept);
    let has_name = |text: &str| {
        text.split([':', '#', '/', '>', ' ', '\t', ',', ';']).any(|word| word.trim_end_matches('.') == name)
    };
    let lines = || file.text.lines().enumerate();
    let as_subject = lines().find(|(_, line)| line.split_whitespace().next().is_some_and(has_name));
    let found = as_subject.or_else(|| lines().find(|(_, line)| has_name(line)));
    found.map(|(number, line)| Location::line(&file.source, number + 1, line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_equals_and_clashing_names_become_concepts() {
        let text = format!(
            "@prefix : <http://a.example/#> . PREFIX b: <http://b.example/> @prefix r: <{RDFS}> . @prefix s: <{SKOS}> .
            :Bow r:subClassOf :Weapon, :Bow, [ a :Restriction ] . :Weapon s:narrower :Axe, :Bow . b:Bow a s:Concept .
            :Axe s:exactMatch b:Hatchet, b:Axe . <Tomahawk> s:broader b:Hatchet . :ada a :Archer ."
        );
        let Terms { parents, synonyms } = read(&[Document::new("arms.ttl".into(), text)]).unwrap();
        let expected = r#"{":Bow": ["Weapon"], "Axe": ["Weapon"], "Tomahawk": ["Axe"], "Weapon": [], "b:Bow": []} {"Hatchet": "Axe"}"#;
        assert_eq!(format!("{parents:?} {synonyms:?}"), expected);
    }

    #[test]
    fn terms_of_one_name_in_two_files_stay_apart() {
        let file = |prefix: &str| {
            Document::new(
                prefix.into(),
                format!("@prefix {prefix}: <http://{prefix}.example/> . {prefix}:Bank a <{OWL}Class> ."),
            )
        };
        assert_eq!(
            read(&[file("fin"), file("geo")]).unwrap().parents.into_keys().collect::<Vec<_>>(),
            ["fin:Bank", "geo:Bank"]
        );
    }

    #[test]
    #[ignore = "reads outside data"]
    fn published_ontologies_have_the_links_that_rdflib_counts() {
        let open = |name: &str| {
            let path = format!("{}/../../shared/data/ontologies/{name}.ttl", env!("CARGO_MANIFEST_DIR"));
            read(&[Document::new(name.into(), crate::files::read_text(path.as_ref()).unwrap())])
        };
        for (name, links) in [("steam", 134), ("scoro", 15), ("GeologicSpecimenMaterialTypes", 11)] {
            assert_eq!(open(name).unwrap().parents.values().map(Vec::len).sum::<usize>(), links, "{name}");
        }
        assert!(matches!(open("spsocposition").err().unwrap().location().unwrap().line, Some((5, _))));
    }
}
