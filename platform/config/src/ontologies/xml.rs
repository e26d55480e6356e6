//! What RDF/XML needs before it is parsed.
//!
//! The RDF parser expands entities without a bound, refuses those in single quotes and any declared encoding
//! but UTF-8, and takes a file that was cut short for a whole one. So it gets a checked text with no prolog.

use std::collections::BTreeMap;

use greenroom_runtime::Document;
use greenroom_world::{Location, Problem};

use super::limits::{MAX_BYTES, MAX_NESTING, too_large};
use super::syntax::not_read;
use crate::files::locate;

const MAX_ENTITY_NESTING: usize = 16;
/// How many times its own size a file's entities may add to it.
const MAX_ENTITY_GROWTH: usize = 100;
const MAX_ATTRIBUTES: usize = 1_000;
const MAX_NAMESPACE_BYTES: usize = 1_000;
const PREDEFINED_ENTITIES: [&str; 5] = ["lt", "gt", "amp", "apos", "quot"];

/// A start tag, an end tag or a declaration.
pub(super) struct Tag<'a> {
    offset: usize,
    /// All between `<` and `>`.
    inside: &'a str,
}

impl<'a> Tag<'a> {
    fn name(&self) -> &'a str {
        self.inside.split(|letter: char| letter.is_whitespace() || letter == '/').next().unwrap_or_default()
    }

    pub(super) fn local_name(&self) -> &'a str {
        self.name().rsplit(':').next().unwrap_or_default()
    }

    pub(super) fn attribute(&self, wanted: &str) -> Option<&'a str> {
        self.attributes().find(|(name, _)| *name == wanted).map(|(_, value)| value)
    }

    fn attributes(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let mut rest = &self.inside[self.name().len()..];
        std::iter::from_fn(move || {
            let (name, after_name) = rest.split_once('=')?;
            let (value, after_value) = split_quoted(after_name)?;
            rest = after_value;
            Some((name.trim(), value))
        })
    }

    /// The name and value of an entity that the tag declares. One whose value is in another file is left out.
    fn entity(&self) -> Option<(&'a str, &'a str)> {
        let declaration = self.inside.strip_prefix("!ENTITY")?.trim_start();
        let (name, rest) = declaration.split_once(char::is_whitespace)?;
        let (value, _) = split_quoted(rest)?;
        Some((name, value))
    }
}

/// The text within the quotes with which `text` begins, and what follows them.
fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let quote = text.chars().next().filter(|letter| ['"', '\''].contains(letter))?;
    text[1..].split_once(quote)
}

/// The tags of a text, up to any that is left open.
pub(super) fn tags(text: &str) -> impl Iterator<Item = Tag<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.split_once('<')?.1;
            let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
            if let Some((_, end)) = skipped.iter().find(|(start, _)| rest.starts_with(start)) {
                rest = rest.split_once(end)?.1;
                continue;
            }
            let tag = Tag { offset: text.len() - rest.len() - 1, inside: &rest[..length_of_tag(rest)?] };
            rest = &rest[tag.inside.len()..];
            return Some(tag);
        }
    })
}

/// A tag ends at `>`, and a DOCTYPE also at the `[` before its declarations.
fn length_of_tag(text: &str) -> Option<usize> {
    let mut open_quote = None;
    for (index, byte) in text.bytes().enumerate() {
        match (open_quote, byte) {
            (None, b'>' | b'[') => return Some(index),
            (None, b'"' | b'\'') => open_quote = Some(byte),
            (Some(quote), _) if quote == byte => open_quote = None,
            _ => {}
        }
    }
    None
}

/// The file's elements with their entities expanded, each on the line where it was.
pub(super) fn expand(file: &Document) -> Result<String, Problem> {
    let mut entities = BTreeMap::new();
    for tag in tags(&file.text) {
        if let Some((name, value)) = tag.entity() {
            // A value may end up within either kind of quotes, unless it is markup with quotes of its own.
            let escaped = value.replace('"', "&quot;").replace('\'', "&apos;");
            entities.entry(name).or_insert(if value.contains('<') { value.to_owned() } else { escaped });
        } else if !tag.inside.starts_with('!') {
            check_root(&tag)?;
            entities.retain(|name, _| !PREDEFINED_ENTITIES.contains(name));
            let (prolog, elements) = file.text.split_at(tag.offset);
            let mut expansion = Expansion {
                entities: &entities,
                text: "\n".repeat(prolog.matches('\n').count()),
                bytes_left: MAX_BYTES.min(file.text.len() * MAX_ENTITY_GROWTH),
            };
            expansion.append(elements, 0)?;
            return Ok(expansion.text);
        }
    }
    Err(cut_short())
}

fn check_root(root: &Tag) -> Result<(), Problem> {
    let is_rdf_node = root.attributes().any(|(name, _)| name.ends_with(":about"));
    match root.local_name() {
        "Ontology" if !is_rdf_node => Err(not_read("OWL/XML")),
        "html" | "HTML" => Err(Problem::new("this is a web page, and not an ontology")
            .help("download the ontology itself, which the page may offer as Turtle, RDF/XML or \"raw\"")),
        _ => Ok(()),
    }
}

struct Expansion<'a> {
    entities: &'a BTreeMap<&'a str, String>,
    text: String,
    bytes_left: usize,
}

impl Expansion<'_> {
    fn append(&mut self, text: &str, depth: usize) -> Result<(), Problem> {
        let mut pieces = text.split('&');
        self.text.push_str(pieces.next().unwrap_or_default());
        for piece in pieces {
            let reference = piece.split_once(';');
            let known = reference.and_then(|(name, rest)| Some((self.entities.get(name)?, rest)));
            let Some((value, rest)) = known else {
                self.text.push('&');
                self.text.push_str(piece);
                continue;
            };
            if depth == MAX_ENTITY_NESTING || value.len() >= self.bytes_left {
                let help = format!(
                    "entities may nest {MAX_ENTITY_NESTING} deep, and make a file {MAX_ENTITY_GROWTH} times as large"
                );
                return Err(Problem::new("this file's XML entities expand too far").help(help));
            }
            self.bytes_left -= value.len() + 1;
            self.append(value, depth + 1)?;
            self.text.push_str(rest);
        }
        Ok(())
    }
}

/// Checks that an expanded text is whole and within the limits. Returns its prefixes with their namespaces.
pub(super) fn check<'a>(source: &str, text: &'a str) -> Result<Vec<(&'a str, &'a str)>, Problem> {
    let mut prefixes = Vec::new();
    let mut depth: usize = 0;
    for tag in tags(text) {
        let refuse = |message: String| Err(too_large(message).at(locate(source, text, tag.offset)));
        if tag.inside.starts_with('!') {
            let problem =
                Problem::new("this is not valid RDF/XML: a declaration comes after the first element");
            return Err(problem.help("keep one document in a file").at(locate(source, text, tag.offset)));
        }
        if tag.inside.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.inside.ends_with('/') {
            depth += 1;
        }
        if depth > MAX_NESTING {
            return refuse(format!("elements nest more than {MAX_NESTING} deep"));
        }
        for (index, (name, value)) in tag.attributes().enumerate() {
            if index == MAX_ATTRIBUTES {
                return refuse(format!("an element has more than {MAX_ATTRIBUTES} attributes"));
            }
            if name.starts_with("xml") && value.len() > MAX_NAMESPACE_BYTES {
                return refuse(format!("`{name}` is longer than {MAX_NAMESPACE_BYTES} bytes"));
            }
            if let Some(prefix) = name.strip_prefix("xmlns") {
                prefixes.push((prefix.trim_start_matches(':'), value));
            }
        }
    }
    if depth > 0 {
        return Err(cut_short().at(Location::whole(source)));
    }
    Ok(prefixes)
}

fn cut_short() -> Problem {
    Problem::new("this is not valid RDF/XML: it ends before all its elements are closed").help(
        "if the file was cut short, download or save it again; if not, look for a missing end tag or quote",
    )
}
