//! What JSON-LD needs before it is parsed: its contexts from other files, its prefixes, and a check of its
//! size, since the parser's memory grows with both the depth of a document and the size of its contexts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use greenroom_runtime::Document;
use greenroom_world::{Location, Problem};
use serde_json::{Map, Value};

use super::iri;
use super::limits::{MAX_IRI_BYTES, MAX_NESTING};

const MAX_BYTES: usize = 32 << 20;
const MAX_VALUES: usize = 2_000_000;
/// The parser keeps a copy of a value for each object around it, and of all terms for each context.
const MAX_COPIES: usize = 10_000_000;
/// How long a chain of terms may be, each of which is defined by the next.
const MAX_TERM_CHAIN: usize = 16;

/// Reads a file by its full path.
pub(super) type OpenFile<'a> = &'a mut dyn FnMut(&Path) -> Result<Document, Problem>;

/// A document that needs no other.
pub(super) struct SelfContained {
    pub(super) text: String,
    pub(super) prefixes: Vec<(String, String)>,
}

/// Puts the contexts from other files into a document, and checks its size.
pub(super) fn inline_contexts(file: &Document, open: OpenFile) -> Result<SelfContained, Problem> {
    let mut document = parse(file)?;
    if document.get("graphs").is_some() && document.get("@context").is_none() {
        return Err(super::syntax::not_read("OBO Graphs JSON"));
    }
    let mut resolver = ContextResolver {
        open,
        path: iri::full_path(file.source.as_ref()),
        prefixes: Vec::new(),
        values: 0,
        copies: 0,
        terms: 0,
        longest_iri: 0,
    };
    resolver.visit(&mut document, 0)?;
    if resolver.copies > MAX_COPIES || resolver.values.saturating_mul(resolver.longest_iri) > MAX_IRI_BYTES {
        return Err(too_large("this JSON-LD is too large for its depth and its contexts"));
    }
    Ok(SelfContained { text: document.to_string(), prefixes: resolver.prefixes })
}

fn too_large(message: impl std::fmt::Display) -> Problem {
    Problem::new(message).help("convert it to Turtle, which takes far less memory to read")
}

fn too_deep() -> Problem {
    too_large(format!("this JSON-LD nests more than {MAX_NESTING} deep"))
}

fn parse(file: &Document) -> Result<Value, Problem> {
    let values = file.text.bytes().filter(|byte| b",[{".contains(byte)).count();
    if file.text.len() > MAX_BYTES || values > MAX_VALUES {
        return Err(too_large(format!("JSON-LD may have {} MB and {MAX_VALUES} values", MAX_BYTES >> 20)));
    }
    serde_json::from_str(&file.text).map_err(|error| {
        if error.to_string().contains("recursion limit") {
            return too_deep();
        }
        let line = file.text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        Problem::new(format!("this is not valid JSON-LD: {error}"))
            .help("look here and just above for a comma, a quote or a bracket that is missing or left over")
            .at(Location::line(&file.source, error.line(), line))
    })
}

/// Walks a document to inline its contexts, and counts what the parser would have to keep.
struct ContextResolver<'a> {
    open: OpenFile<'a>,
    /// The file from which the address of a context starts.
    path: PathBuf,
    prefixes: Vec<(String, String)>,
    values: usize,
    copies: usize,
    /// How many terms are defined at the value that is being visited.
    terms: usize,
    longest_iri: usize,
}

impl ContextResolver<'_> {
    fn visit(&mut self, value: &mut Value, depth: usize) -> Result<(), Problem> {
        self.values += 1;
        self.copies += depth;
        if depth > MAX_NESTING {
            return Err(too_deep());
        }
        if self.values > MAX_VALUES {
            return Err(too_large(format!("JSON-LD may have {MAX_VALUES} values")));
        }
        match value {
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.visit(item, depth + 1)),
            Value::Object(entries) => {
                let outer_terms = self.terms;
                if let Some(context) = entries.get_mut("@context") {
                    self.visit_context(context, depth + 1)?;
                }
                for (_, value) in entries.iter_mut().filter(|(key, _)| *key != "@context") {
                    self.visit(value, depth + 1)?;
                }
                self.terms = outer_terms;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Puts each context that is named by its address in that address's place.
    fn visit_context(&mut self, context: &mut Value, depth: usize) -> Result<(), Problem> {
        if depth > MAX_NESTING {
            return Err(too_deep());
        }
        match context {
            Value::String(address) => {
                let path = self.path_of_context(address)?;
                let file = (self.open)(&path)?;
                *context = parse(&file)?.get_mut("@context").map(Value::take).ok_or_else(|| {
                    Problem::new(format!("`{}` has no `@context`", file.source)).help("name a context's file")
                })?;
                let outer = std::mem::replace(&mut self.path, path);
                self.visit_context(context, depth + 1)?;
                self.path = outer;
            }
            Value::Array(items) => {
                for mut item in std::mem::take(items) {
                    self.visit_context(&mut item, depth + 1)?;
                    match item {
                        Value::Array(inner) => items.extend(inner),
                        single => items.push(single),
                    }
                }
            }
            Value::Object(terms) => {
                self.note_terms(terms)?;
                self.visit(context, depth)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn path_of_context(&self, address: &str) -> Result<PathBuf, Problem> {
        if !address.contains(':') {
            return Ok(iri::full_path(&self.path.with_file_name(iri::decoded(address).as_ref())));
        }
        iri::to_file(address).ok_or_else(|| {
            Problem::new(format!("the context `{address}` is on the network, which Greenroom never reads"))
                .help("save it beside this file, and give that file's name as the `@context`")
        })
    }

    fn note_terms(&mut self, terms: &Map<String, Value>) -> Result<(), Problem> {
        self.terms += terms.len();
        self.copies += self.terms;
        let mut chained = BTreeMap::new();
        for (term, definition) in terms {
            let id = definition.as_str().or(definition["@id"].as_str());
            if let Some(namespace) = id.filter(|id| id.ends_with(['#', '/', ':', '_'])) {
                let prefix = if term == "@vocab" { "" } else { term };
                self.prefixes.push((prefix.to_owned(), namespace.to_owned()));
            }
            self.longest_iri = self.longest_iri.max(id.map_or(0, str::len));
            let texts =
                [Some(term.as_str()), id, definition["@type"].as_str(), definition["@reverse"].as_str()];
            let used =
                texts.into_iter().flatten().flat_map(|text| [text, text.split(':').next().unwrap_or(text)]);
            chained.insert(term.as_str(), used.filter(|other| other != term).collect::<Vec<_>>());
        }
        // The parser follows a chain of terms by recursion. Each round here drops the last term of every chain.
        for _ in 0..MAX_TERM_CHAIN {
            let before = chained.clone();
            chained.retain(|_, used| used.iter().any(|other| before.contains_key(other)));
        }
        match chained.keys().next() {
            Some(term) => Err(Problem::new(format!(
                "the term `{term}` is defined by more than {MAX_TERM_CHAIN} others in turn"
            ))
            .help("define it by a full IRI")),
            None => Ok(()),
        }
    }
}
