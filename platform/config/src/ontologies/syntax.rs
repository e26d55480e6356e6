//! Telling an ontology's syntax. The text decides where it can, since a `.owl` file may be in any syntax.

use std::path::Path;

use greenroom_world::Problem;
use oxrdfio::{JsonLdProfileSet, RdfFormat};

pub(super) const JSON_LD: RdfFormat = RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() };

/// The syntaxes that are not RDF, each with the ways in which a file may begin.
const OTHER_SYNTAXES: [(&str, &[&str]); 3] = [
    ("OWL's functional syntax", &["Prefix(", "Ontology("]),
    ("OWL's Manchester syntax", &["Prefix:", "Ontology:", "Class:"]),
    ("the OBO format", &["format-version:", "data-version:", "ontology:", "[Term]", "[Typedef]"]),
];

pub(super) fn detect(path: &Path, text: &str) -> Result<RdfFormat, Problem> {
    let text = text.trim_start();
    if is_xml(text) {
        return Ok(RdfFormat::RdfXml);
    }
    if is_json(text) {
        return Ok(JSON_LD);
    }
    let is_statement = |line: &&str| !line.is_empty() && !line.starts_with(['#', '!']);
    let first_line = text.lines().map(str::trim).find(is_statement).unwrap_or_default();
    // Turtle may begin with `Prefix : <...>`, so only a space before a bracket is ignored.
    let first_line = first_line.replacen(" (", "(", 1);
    for (syntax, beginnings) in OTHER_SYNTAXES {
        if beginnings.iter().any(|beginning| first_line.starts_with(beginning)) {
            return Err(not_read(syntax));
        }
    }
    if first_line.starts_with("version https://git-lfs") {
        let problem = Problem::new("this is a Git LFS pointer, and not the ontology itself");
        return Err(problem.help("fetch the file with `git lfs pull`"));
    }
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    Ok(match extension.as_str() {
        "n3" => RdfFormat::N3,
        "nq" | "nquads" => RdfFormat::NQuads,
        "trig" => RdfFormat::TriG,
        "jsonld" | "json" => JSON_LD,
        // N-Triples is a part of Turtle.
        _ => RdfFormat::Turtle,
    })
}

pub(super) fn not_read(syntax: &str) -> Problem {
    Problem::new(format!("this ontology is in {syntax}, which Greenroom does not read")).help(
        "save it as Turtle or RDF/XML, with File > Save as in Protégé or with: \
         robot convert --input FILE --output FILE.ttl",
    )
}

/// Turtle too may begin with `<`, but an IRI has no spaces, and so no attributes.
fn is_xml(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('<') else { return false };
    let tag = rest.split('>').next().unwrap_or_default();
    let has_attributes = tag.contains(char::is_whitespace) && tag.contains('=');
    has_attributes || tag.starts_with("?xml") || tag.starts_with('!') || tag.eq_ignore_ascii_case("html")
}

/// Turtle too may begin with `[`, and TriG with `{`, but neither goes on with a quoted key.
fn is_json(text: &str) -> bool {
    let object = text.strip_prefix('[').unwrap_or(text).trim_start();
    object.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}
