//! The IRIs that have a meaning here, and conversions between an IRI, a name and a path.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode, utf8_percent_encode};
use unicode_normalization::UnicodeNormalization;

pub(super) const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
pub(super) const RDFS: &str = "http://www.w3.org/2000/01/rdf-schema#";
pub(super) const OWL: &str = "http://www.w3.org/2002/07/owl#";
pub(super) const SKOS: &str = "http://www.w3.org/2004/02/skos/core#";
const SKOS_XL: &str = "http://www.w3.org/2008/05/skos-xl#";
const ISO_25964: &str = "http://purl.org/iso25964/skos-thes#";
const XSD: &str = "http://www.w3.org/2001/XMLSchema#";
const OBO: &str = "http://www.geneontology.org/formats/oboInOwl#";
const SWRL: &str = "http://www.w3.org/2003/11/swrl#";
const LOG: &str = "http://www.w3.org/2000/10/swap/log#";

/// The vocabularies whose terms this code writes in short, as in `owl:Class`.
pub(super) const VOCABULARIES: [(&str, &str); 10] = [
    ("rdf", RDF),
    ("rdfs", RDFS),
    ("owl", OWL),
    ("skos", SKOS),
    ("skosxl", SKOS_XL),
    ("isothes", ISO_25964),
    ("xsd", XSD),
    ("oboInOwl", OBO),
    ("swrl", SWRL),
    ("log", LOG),
];

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The prefix and the name of a term of one of the [`VOCABULARIES`].
pub(super) fn in_vocabulary(iri: &str) -> Option<(&'static str, &str)> {
    VOCABULARIES.iter().find_map(|&(prefix, namespace)| Some((prefix, iri.strip_prefix(namespace)?)))
}

/// A term of one of the [`VOCABULARIES`] in short, as in `owl:Class`.
pub(super) fn short_name(iri: &str) -> Option<String> {
    let (prefix, name) = in_vocabulary(iri)?;
    Some(format!("{prefix}:{name}"))
}

/// Publishers write an ontology's IRI both with and without a final `#` or `/`.
pub(super) fn trimmed(iri: &str) -> &str {
    iri.trim_end_matches(['#', '/'])
}

/// The last part of an IRI.
pub(super) fn local_name(iri: &str) -> &str {
    trimmed(iri).rsplit(['#', '/', ':']).next().unwrap_or(iri)
}

/// Undoes percent-encoding, unless that gives something other than text.
pub(super) fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8().unwrap_or(text.into())
}

/// A name as a person types it: without percent-encoding, and with its accents composed.
pub(super) fn as_typed(name: &str) -> String {
    let decoded = decoded(name);
    if decoded.is_ascii() { decoded.into_owned() } else { decoded.nfc().collect() }
}

/// The full path, with `.` and `..` worked out as in an IRI, that is, without following links.
pub(super) fn full_path(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let mut full = PathBuf::new();
    for part in std::path::absolute(&path).unwrap_or(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = full.pop(),
            _ => full.push(part),
        }
    }
    full
}

/// The relative path from a folder to a file. Both are full paths.
pub(super) fn path_from(folder: &Path, file: &Path) -> PathBuf {
    let shared = folder.components().zip(file.components()).take_while(|(own, other)| own == other).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(file.components().skip(shared)).collect()
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The `file:` IRI of a full path.
pub(super) fn of_file(path: &Path) -> String {
    format!("file:///{}", utf8_percent_encode(with_slashes(path).trim_start_matches('/'), ESCAPED_IN_PATHS))
}

/// The full path that a `file:` IRI on this machine names.
pub(super) fn to_file(iri: &str) -> Option<PathBuf> {
    let rest = iri.strip_prefix("file:")?.split('#').next()?;
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let below_root = path.strip_prefix('/')?;
    // A path on Windows starts with its drive.
    let path = if cfg!(windows) { below_root } else { path };
    Some(full_path(Path::new(decoded(path).as_ref())))
}

/// Writes a `file:` IRI as a path relative to `folder`, so that a name is the same wherever the files are
/// kept. Any other IRI stays as it is.
pub(super) fn portable(iri: &str, folder: &Path) -> String {
    let Some(file) = to_file(iri) else { return iri.to_owned() };
    let path = with_slashes(&path_from(folder, &file));
    match iri.split_once('#') {
        Some((_, fragment)) => format!("{path}#{fragment}"),
        None if path.is_empty() => "./".to_owned(),
        None if iri.ends_with('/') => format!("./{path}/"),
        None => format!("./{path}"),
    }
}

/// Spells the path of a `file:` IRI as [`of_file`] does, so that one file's term is the same in another.
pub(super) fn canonical(iri: &str) -> Cow<'_, str> {
    let (path, fragment) = iri.split_at(iri.find('#').unwrap_or(iri.len()));
    if !path.starts_with("file:") {
        return iri.into();
    }
    let bytes: Vec<u8> = percent_decode_str(path).collect();
    format!("{}{fragment}", percent_encode(&bytes, ESCAPED_IN_PATHS)).into()
}
