//! Reading the listed ontologies and all that they import. Nothing is ever fetched from the network.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use greenroom_runtime::{Document, Loader};
use greenroom_world::{Location, Problem};

use super::graph::Graph;
use super::limits::{MAX_BYTES, MAX_FILES, too_large};
use super::neighbours::Neighbours;
use super::parse::{FileParser, Header};
use super::{iri, xml};

/// The file in which Protégé notes where each import is kept.
const CATALOG: &str = "catalog-v001.xml";
const MAX_IMPORTS: usize = 10_000;

/// All that the files say.
pub(super) struct Ontologies {
    pub(super) graph: Graph,
    /// Each import that is not at hand, with the file that asks for it.
    pub(super) missing: Vec<(String, String)>,
}

struct Import {
    iri: String,
    /// The file that asks for it, as messages name it.
    importer: String,
}

/// Reads the files that `names` gives from `folder`, which is a full path.
pub(super) fn read(names: &[String], folder: &Path, loader: &dyn Loader) -> Result<Ontologies, Problem> {
    let mut reader = OntologyReader {
        files: Files { loader, folder, count: 0, bytes: 0 },
        graph: Graph::default(),
        paths: BTreeSet::new(),
        iris: iri::VOCABULARIES.iter().map(|(_, namespace)| iri::trimmed(namespace).to_owned()).collect(),
        imports: VecDeque::new(),
        listed_folders: Vec::new(),
        catalogs: BTreeMap::new(),
        neighbours: Neighbours::default(),
    };
    for name in names {
        reader.read_listed(name)?;
    }
    let mut missing = Vec::new();
    let mut imports_seen = 0;
    while let Some(import) = reader.imports.pop_front() {
        imports_seen += 1;
        if imports_seen > MAX_IMPORTS {
            return Err(too_large(format!("the ontologies have more than {MAX_IMPORTS} imports"))
                .at_key("ontologies"));
        }
        if !reader.iris.contains(iri::trimmed(&import.iri)) && !reader.follow(&import)? {
            missing.push(import);
        }
    }
    // A file that was read later may have turned out to be the one.
    missing.retain(|import| !reader.iris.contains(iri::trimmed(&import.iri)));
    let missing = missing.into_iter().map(|import| (iri::portable(&import.iri, folder), import.importer));
    Ok(Ontologies { missing: missing.collect(), graph: reader.graph })
}

/// Reads through the loader, which checks `--trust` and records each file as an input of the run.
struct Files<'a> {
    loader: &'a dyn Loader,
    folder: &'a Path,
    count: usize,
    bytes: usize,
}

impl Files<'_> {
    fn read(&mut self, name: &str) -> Result<Document, Problem> {
        let file = self.loader.read("ontologies", name)?;
        self.count += 1;
        self.bytes += file.text.len();
        if self.count > MAX_FILES || self.bytes > MAX_BYTES {
            let limit =
                format!("the ontologies may have {MAX_FILES} files and {} MB in all", MAX_BYTES >> 20);
            return Err(too_large(limit).at(Location::whole(&file.source)));
        }
        Ok(file)
    }

    fn open(&mut self, full_path: &Path) -> Result<Document, Problem> {
        self.read(&iri::path_from(self.folder, full_path).to_string_lossy())
    }
}

struct OntologyReader<'a> {
    files: Files<'a>,
    graph: Graph,
    /// The full paths of the files that have been read.
    paths: BTreeSet<PathBuf>,
    /// The IRIs of the ontologies that have been read, and of those that are built in.
    iris: BTreeSet<String>,
    imports: VecDeque<Import>,
    listed_folders: Vec<PathBuf>,
    /// For each folder, the file that its catalog gives for each IRI.
    catalogs: BTreeMap<PathBuf, BTreeMap<String, PathBuf>>,
    neighbours: Neighbours,
}

impl OntologyReader<'_> {
    fn read_listed(&mut self, name: &str) -> Result<(), Problem> {
        if name.starts_with("http://") || name.starts_with("https://") {
            let problem = Problem::new(format!("`{name}` is on the network, which Greenroom never reads"));
            return Err(problem.help("download it, and give the path of the file").at_key("ontologies"));
        }
        let path = iri::full_path(&self.files.folder.join(name));
        let folder = path.with_file_name("");
        if !self.listed_folders.contains(&folder) {
            self.listed_folders.push(folder);
        }
        if !self.paths.insert(path) {
            return Ok(());
        }
        let file = self.files.read(name)?;
        if self.parse(&file)?.is_ontology {
            Ok(())
        } else {
            Err(no_concepts().at(Location::whole(&file.source)))
        }
    }

    fn parse(&mut self, file: &Document) -> Result<Header, Problem> {
        let mut header = Header::default();
        let parser =
            FileParser { file, number: self.paths.len(), graph: &mut self.graph, header: &mut header };
        parser.run(&mut |path| self.files.open(path))?;
        self.iris.extend(header.iris.iter().cloned());
        for iri in BTreeSet::from_iter(&header.imports) {
            self.imports.push_back(Import { iri: iri.clone(), importer: file.source.clone() });
        }
        Ok(header)
    }

    /// Reads an import. Returns whether its file was found.
    fn follow(&mut self, import: &Import) -> Result<bool, Problem> {
        let in_context = |problem: Problem| problem.context(format!("`{}` has an import", import.importer));
        let Some(path) = self.find(import).map_err(in_context)? else { return Ok(false) };
        if self.paths.insert(path.clone()) {
            let file = self.files.open(&path).map_err(in_context)?;
            self.parse(&file)?;
        }
        Ok(true)
    }

    /// The file of an import: by its `file:` IRI, or else by a catalog, or else among the neighbouring files.
    fn find(&mut self, import: &Import) -> Result<Option<PathBuf>, Problem> {
        let exists = |path: &PathBuf| crate::files::rooted(path).is_file();
        if let Some(path) = iri::to_file(&import.iri).filter(exists) {
            return Ok(Some(path));
        }
        let own_folder = iri::full_path(import.importer.as_ref()).with_file_name("");
        let mut folders = self.listed_folders.clone();
        folders.retain(|folder| *folder != own_folder);
        folders.insert(0, own_folder);
        for folder in &folders {
            if let Some(path) = self.catalog(folder)?.get(iri::trimmed(&import.iri))
                && exists(path)
            {
                return Ok(Some(path.clone()));
            }
        }
        for folder in &folders {
            if let Some(path) = self.neighbours.find(folder, &import.iri)? {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    fn catalog(&mut self, folder: &Path) -> Result<&BTreeMap<String, PathBuf>, Problem> {
        let path = folder.join(CATALOG);
        if !self.catalogs.contains_key(folder) && crate::files::rooted(&path).is_file() {
            let entries = catalog_entries(&self.files.open(&path)?.text, folder);
            self.catalogs.insert(folder.to_owned(), entries);
        }
        Ok(self.catalogs.entry(folder.to_owned()).or_default())
    }
}

/// The file that a catalog gives for each IRI. Entries that lead to the network are left out.
fn catalog_entries(text: &str, folder: &Path) -> BTreeMap<String, PathBuf> {
    let mut entries = BTreeMap::new();
    let mut group_base = "";
    for tag in xml::tags(text) {
        if tag.local_name() == "group" {
            group_base = tag.attribute("xml:base").unwrap_or_default();
        }
        let (Some(name), Some(address)) = (tag.attribute("name"), tag.attribute("uri")) else { continue };
        let address =
            if address.contains(':') { address.to_owned() } else { format!("{group_base}{address}") };
        let address = address.replace("&amp;", "&");
        let path = if address.contains(':') {
            iri::to_file(&address)
        } else {
            Some(iri::full_path(&folder.join(iri::decoded(&address).as_ref())))
        };
        if let Some(path) = path {
            entries.entry(iri::trimmed(name).replace("&amp;", "&")).or_insert(path);
        }
    }
    entries
}

pub(super) fn no_concepts() -> Problem {
    Problem::new("this ontology has no concepts")
        .help("use rdfs:subClassOf or skos:broader, or declare an owl:Class or a skos:Concept")
}
