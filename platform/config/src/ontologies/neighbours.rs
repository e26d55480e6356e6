//! Looking through a folder for the file that holds an imported ontology.
//!
//! Files are only looked at here. The one that is found is then read like any other, so the rest do not
//! become inputs of the run.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use greenroom_runtime::Document;
use greenroom_world::Problem;

use super::graph::Graph;
use super::iri;
use super::limits::MAX_BYTES;
use super::parse::{FileParser, Header};
use crate::files::{has_extension, read_text};

const EXTENSIONS: [&str; 14] =
    ["ttl", "owl", "rdf", "rdfs", "xml", "nt", "nq", "trig", "n3", "jsonld", "json", "ofn", "omn", "owx"];

#[derive(Default)]
pub(super) struct Neighbours {
    by_folder: BTreeMap<PathBuf, Vec<Neighbour>>,
    bytes: u64,
}

struct Neighbour {
    path: PathBuf,
    file: Document,
    iris: OnceCell<Vec<String>>,
}

impl Neighbours {
    /// The file in `folder` that declares the ontology, or else has the very name that its IRI ends in.
    pub(super) fn find(&mut self, folder: &Path, import: &str) -> Result<Option<PathBuf>, Problem> {
        if !self.by_folder.contains_key(folder) {
            let neighbours = self.look_through(folder);
            self.by_folder.insert(folder.to_owned(), neighbours);
        }
        let neighbours = &self.by_folder[folder];
        let import = iri::trimmed(import);
        // A search of the text spares parsing the files that cannot be the one.
        let declares = |neighbour: &&Neighbour| {
            neighbour.file.text.contains(iri::local_name(import))
                && neighbour.iris().iter().any(|own| own == import)
        };
        let declaring: Vec<&Neighbour> = neighbours.iter().filter(declares).collect();
        let Some(first) = declaring.first() else {
            let named = neighbours.iter().find(|neighbour| neighbour.is_named_by(import));
            return Ok(named.map(|neighbour| neighbour.path.clone()));
        };
        // Files whose names differ only in their extensions are one ontology in several syntaxes.
        if let Some(other) = declaring.iter().find(|other| other.path.file_stem() != first.path.file_stem()) {
            let [first, other] = [first, other].map(|found| iri::path_from(folder, &found.path));
            let message =
                format!("`{}` and `{}` both say that they are `{import}`", first.display(), other.display());
            return Err(Problem::new(message)
                .help("add the one that you mean to `ontologies`")
                .at_key("ontologies"));
        }
        Ok(Some(first.path.clone()))
    }

    /// The folder's RDF files, the smallest first, for as long as they fit in memory. Links are passed over,
    /// since they may lead out of the folders that a society may read.
    fn look_through(&mut self, folder: &Path) -> Vec<Neighbour> {
        let mut files = Vec::new();
        for entry in crate::files::rooted(folder).read_dir().into_iter().flatten().flatten() {
            let path = folder.join(entry.file_name());
            if let Ok(metadata) = entry.metadata()
                && metadata.is_file()
                && EXTENSIONS.iter().any(|extension| has_extension(&path, extension))
            {
                files.push((metadata.len(), path));
            }
        }
        files.sort();
        let mut neighbours = Vec::new();
        for (bytes, path) in files {
            if self.bytes + bytes > MAX_BYTES as u64 {
                break;
            }
            self.bytes += bytes;
            let file = Document::new(
                path.display().to_string(),
                read_text(&crate::files::rooted(&path)).unwrap_or_default(),
            );
            neighbours.push(Neighbour { path, file, iris: OnceCell::new() });
        }
        neighbours
    }
}

impl Neighbour {
    fn iris(&self) -> &[String] {
        self.iris.get_or_init(|| {
            let mut header = Header::default();
            let parser =
                FileParser { file: &self.file, number: 0, graph: &mut Graph::default(), header: &mut header };
            // A mistake matters only in the file that is wanted, and is reported when that is read.
            let _ = parser.run(&mut |_| Err(Problem::new("no other file is read for a neighbour")));
            header.iris
        })
    }

    /// Whether an import ends in this file's name, and the file does not say that it is from somewhere else.
    fn is_named_by(&self, import: &str) -> bool {
        let Some((place, name)) = import.rsplit_once('/') else { return false };
        if !self.path.ends_with(iri::decoded(name).as_ref()) {
            return false;
        }
        import.starts_with("file:")
            || self.iris().is_empty()
            || self.iris().iter().any(|own| own.starts_with(place))
    }
}
