//! Parsing one file of any RDF syntax into the graph.

use std::io::{self, BufRead, Read};
use std::path::Path;

use greenroom_runtime::Document;
use greenroom_world::{Location, Problem};
use oxrdf::{Quad, Term};
use oxrdfio::{RdfFormat, RdfParser, RdfSyntaxError};

use super::datatypes::DataValue;
use super::graph::{Graph, Value};
use super::json_ld::OpenFile;
use super::limits::too_large;
use super::{iri, json_ld, syntax, xml};
use crate::files::locate;

/// How many times a file's prefixes may be collected while it is parsed, besides at its end.
const MAX_PREFIX_SCANS: usize = 1_000;
const MAX_N3_BRACKETS: usize = 1_000_000;

/// What a file says of itself.
#[derive(Default)]
pub(super) struct Header {
    /// The IRIs by which others import it: the ontology's own, and its version's.
    pub(super) iris: Vec<String>,
    pub(super) imports: Vec<String>,
    /// Whether it uses any term of RDFS, OWL or SKOS.
    pub(super) is_ontology: bool,
}

/// Parses one file into the graph, and fills in its header.
pub(super) struct FileParser<'a> {
    pub(super) file: &'a Document,
    /// Tells the file's blank nodes from those of other files.
    pub(super) number: usize,
    pub(super) graph: &'a mut Graph,
    pub(super) header: &'a mut Header,
}

impl FileParser<'_> {
    /// `open` reads the contexts that JSON-LD names.
    pub(super) fn run(mut self, open: OpenFile) -> Result<(), Problem> {
        let whole_file = Location::whole(&self.file.source);
        self.parse(open).map_err(|problem| problem.at(whole_file))
    }

    fn parse(&mut self, open: OpenFile) -> Result<(), Problem> {
        let path = Path::new(&self.file.source);
        let format = syntax::detect(path, &self.file.text)?;
        let base = iri::of_file(&iri::full_path(path));
        let parser = RdfParser::from_format(format).with_base_iri(base).map_err(Problem::new)?;
        // Published RDF/XML and JSON-LD often have a space in an IRI. A strict parser refuses the first for
        // it, and drops the triple from the second without a word.
        match format {
            RdfFormat::RdfXml => self.parse_xml(parser.lenient()),
            RdfFormat::JsonLd { .. } => self.parse_json_ld(parser.lenient(), open),
            _ => self.parse_turtle_family(parser),
        }
    }

    fn parse_xml(&mut self, parser: RdfParser) -> Result<(), Problem> {
        let source = &self.file.source;
        let text = xml::expand(self.file)?;
        for (prefix, namespace) in xml::check(source, &text)? {
            self.graph.add_prefix(prefix, namespace)?;
        }
        let mut lines = ByLine(text.as_bytes());
        let mut mistake = None;
        for quad in parser.for_reader(&mut lines) {
            match quad {
                Ok(quad) => self.add(quad)?,
                Err(error) => {
                    mistake = Some(error);
                    break;
                }
            }
        }
        let Some(error) = mistake else { return Ok(()) };
        let last_byte_read = (text.len() - lines.0.len()).saturating_sub(1);
        Err(Problem::new(format!("this is not valid RDF/XML: {error}"))
            .help("look here and just above: each element is closed, and each prefix and entity is declared")
            .at(locate(source, &text, last_byte_read)))
    }

    fn parse_json_ld(&mut self, parser: RdfParser, open: OpenFile) -> Result<(), Problem> {
        let document = json_ld::inline_contexts(self.file, open)?;
        for (prefix, namespace) in &document.prefixes {
            self.graph.add_prefix(prefix, namespace)?;
        }
        for quad in parser.for_slice(&document.text) {
            self.add(quad.map_err(|error| {
                Problem::new(format!("this is not valid JSON-LD: {error}"))
                    .help("mend that keyword or term, or save the ontology as Turtle")
            })?)?;
        }
        Ok(())
    }

    fn parse_turtle_family(&mut self, parser: RdfParser) -> Result<(), Problem> {
        let format = parser.format();
        // The N3 parser gives no triple until a bracket closes, so the limit on triples does not bound it.
        let brackets = self.file.text.bytes().filter(|byte| b"([{".contains(byte));
        if format == RdfFormat::N3 && brackets.count() > MAX_N3_BRACKETS {
            return Err(too_large(format!("N3 may have {MAX_N3_BRACKETS} lists, blank nodes and formulas")));
        }
        let mut quads = parser.for_slice(&self.file.text);
        let mut namespace = String::new();
        let mut prefix_scans = 0;
        while let Some(quad) = quads.next() {
            let quad = match quad {
                Ok(quad) => quad,
                // Only N3 has errors with no place: a triple with a variable, which is a part of a rule.
                Err(error) if format == RdfFormat::N3 && error.location().is_none() => continue,
                Err(error) => return Err(self.syntax_error(format, &error)),
            };
            // A file may give a prefix a new meaning halfway, and the parser keeps only the latest. So the
            // prefixes are also collected whenever the subjects move to another namespace.
            if let oxrdf::NamedOrBlankNode::NamedNode(subject) = &quad.subject
                && prefix_scans < MAX_PREFIX_SCANS
                && (namespace.is_empty() || !subject.as_str().starts_with(&namespace))
            {
                namespace = subject.as_str().trim_end_matches(|letter| !"#/:".contains(letter)).to_owned();
                prefix_scans += 1;
                self.add_prefixes(quads.prefixes())?;
            }
            // In N3, what is within braces is quoted, and not stated.
            if format != RdfFormat::N3 || quad.graph_name.is_default_graph() {
                self.add(quad)?;
            }
        }
        self.add_prefixes(quads.prefixes())
    }

    fn add_prefixes<'p>(
        &mut self,
        prefixes: impl Iterator<Item = (&'p str, &'p str)>,
    ) -> Result<(), Problem> {
        for (prefix, namespace) in prefixes {
            self.graph.add_prefix(prefix, namespace)?;
        }
        Ok(())
    }

    fn syntax_error(&self, format: RdfFormat, error: &RdfSyntaxError) -> Problem {
        let text = &self.file.text;
        let message = error.to_string();
        // The parser's own message begins with the place.
        let message = message.split_once(": ").map_or(message.as_str(), |(_, rest)| rest);
        let problem = Problem::new(format!("this is not valid {format}: {message}"))
            .help("look here and just above: each statement ends in a full stop, and each prefix is declared")
            .also("the name of a file in TriG, N-Quads or N3 must end in .trig, .nq or .n3");
        let Some(place) = error.location() else { return problem };
        let index = line_of_mistake(text, place.start, message);
        problem.at(Location::line(&self.file.source, index + 1, text.lines().nth(index).unwrap_or_default()))
    }

    fn add(&mut self, quad: Quad) -> Result<(), Problem> {
        let predicate = iri::in_vocabulary(quad.predicate.as_str());
        let subject = self.value(quad.subject.into());
        let object = match (predicate, quad.object) {
            (Some(("owl", "hasValue")), Term::Literal(literal)) => {
                Value::Data(DataValue::new(&literal).into())
            }
            (_, object) => self.value(object),
        };
        self.update_header(&subject, predicate, &object);
        self.graph.add(subject, Value::Iri(quad.predicate.as_str().into()), object)
    }

    fn value(&self, term: Term) -> Value {
        match term {
            Term::NamedNode(node) => Value::Iri(iri::canonical(node.as_str()).into()),
            Term::BlankNode(node) => Value::Blank(self.number, node.as_str().into()),
            Term::Literal(literal) => Value::Literal(literal.value().into()),
        }
    }

    /// Adds to the header what a triple says of the file itself.
    fn update_header(&mut self, subject: &Value, predicate: Option<(&str, &str)>, object: &Value) {
        let text: &str = match object {
            Value::Iri(text) | Value::Literal(text) | Value::Blank(_, text) => text,
            Value::Data(_) => "",
        };
        let term_used = if predicate == Some(("rdf", "type")) { iri::in_vocabulary(text) } else { predicate };
        self.header.is_ontology |= term_used.is_some_and(|(prefix, _)| prefix != "rdf");
        match (term_used, subject) {
            (Some(("owl", "imports")), _) => self.header.imports.push(text.to_owned()),
            (Some(("owl", "versionIRI")), _) => self.header.iris.push(iri::trimmed(text).to_owned()),
            (Some(("owl", "Ontology") | ("skos", "ConceptScheme")), Value::Iri(own)) => {
                self.header.iris.push(iri::trimmed(own).to_owned());
            }
            _ => {}
        }
    }
}

/// Gives a parser one line at a time, so that what is left tells where it stopped. The errors of the RDF/XML
/// parser have no place of their own.
struct ByLine<'a>(&'a [u8]);

impl Read for ByLine<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut ahead = &self.0[..buffer.len().min(self.0.len())];
        let length = ahead.skip_until(b'\n')?;
        self.0.read(&mut buffer[..length])
    }
}

/// The index of the line to show for an error that the parser reports at `start`.
///
/// A parser notices a missing full stop only where the next statement begins, so the line to mend is above.
fn line_of_mistake(text: &str, start: oxrdfio::TextPosition, message: &str) -> usize {
    let reported = start.line as usize;
    if start.column > 0 || !message.contains("dot is expected") {
        return reported;
    }
    let is_statement = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let above = text.lines().enumerate().take(reported).filter(|(_, line)| is_statement(line));
    above.last().map_or(reported, |(index, _)| index)
}
