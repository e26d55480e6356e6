//! The one way from a society to a file, a command, the network or a secret.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_agents::runtime::{Catalogue, Document, Launch, Loader};
use greenroom_config::files::{has_extension, hash_file, read_text, rooted};
use greenroom_config::tree::{Node, Source, Value, is_distribution};
use greenroom_world::Problem;
use xxhash_rust::xxh3::xxh3_128;

use super::{Recipe, capacity};
use crate::records::RunFolder;
use crate::registry::Registry;
use crate::society::RoleCommand;

/// How the label of a built-in text ends.
pub const BUILT_IN: &str = " (built in)";

/// The files of one society. A built-in name comes before a file of the same name; `./name` is the file.
pub struct Files<'a> {
    registry: &'a Registry,
    /// The folders that an untrusted file may read from, or `None` if it may read from any.
    allowed: Option<Vec<PathBuf>>,
    /// False for one of the many runs of a study, a tournament or an environment, whose outlets stay off.
    pub(super) has_audience: bool,
    hashes: RefCell<BTreeMap<String, String>>,
    commands: RefCell<Vec<RoleCommand>>,
    bytes_read: Cell<usize>,
}

impl<'a> Files<'a> {
    pub fn new(registry: &'a Registry, recipe: &Recipe) -> Self {
        let own_folder = recipe.study.as_ref().map_or(recipe.society.parent(), |study| Some(&study.folder));
        let own_folder = rooted(&Path::new(".").join(own_folder.unwrap_or(Path::new(""))));
        let folders = [own_folder, ".".into()].into_iter().filter_map(|folder| folder.canonicalize().ok());
        Self {
            registry,
            allowed: (!recipe.trust).then(|| folders.collect()),
            has_audience: recipe.has_audience,
            hashes: RefCell::default(),
            commands: RefCell::default(),
            bytes_read: Cell::new(0),
        }
    }

    /// The commands that the roles which were prepared would start.
    pub(super) fn take_commands(&self) -> Vec<RoleCommand> {
        self.commands.take()
    }

    pub fn hashes(&self) -> BTreeMap<String, String> {
        self.hashes.borrow().clone()
    }

    /// A society's text, and an identity that is the same by whatever path it is reached.
    pub(super) fn society(
        &self,
        name: &Path,
        named_in: Option<&Source>,
    ) -> Result<(PathBuf, Arc<Source>), Problem> {
        self.source(name, named_in, &self.registry.societies)
    }

    /// The text of a study or a market that the user named.
    pub fn named(&self, name: &Path, built_in: &Catalogue<&'static str>) -> Result<Arc<Source>, Problem> {
        self.source(name, None, built_in).map(|(_, source)| source)
    }

    /// Hashes a file of any kind that a run needs, but reads for itself.
    pub fn attach(&self, name: &str, named_in: &Source) -> Result<(), Problem> {
        let path = named_in.folder.join(name);
        if !named_in.is_trusted {
            self.check_allowed(&path)?;
        }
        self.hashes.borrow_mut().insert(path.display().to_string(), hash_file(&rooted(&path))?);
        Ok(())
    }

    fn source(
        &self,
        name: &Path,
        named_in: Option<&Source>,
        built_in: &Catalogue<&'static str>,
    ) -> Result<(PathBuf, Arc<Source>), Problem> {
        let (path, document) = self.open(name, named_in, Some(built_in))?;
        let identity = path
            .as_ref()
            .and_then(|path| rooted(path).canonicalize().ok())
            .unwrap_or_else(|| name.to_owned());
        let folder = path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).to_owned();
        let source =
            Source { label: document.source, text: Some(document.text), folder, is_trusted: path.is_none() };
        Ok((identity, Arc::new(source)))
    }

    /// The loader for the keys of one table.
    pub fn within<'b>(&'b self, table: &'b Node) -> impl Loader + 'b {
        Within { files: self, table }
    }

    fn open(
        &self,
        name: &Path,
        named_in: Option<&Source>,
        built_in: Option<&Catalogue<&'static str>>,
    ) -> Result<(Option<PathBuf>, Document), Problem> {
        let path = named_in.map_or(name.to_owned(), |source| source.folder.join(name));
        let is_bare = !name.to_string_lossy().contains(['.', '/', '\\']);
        let (path, document) = match built_in.map(|catalogue| catalogue.get(&name.to_string_lossy())) {
            Some(Ok(text)) => {
                (None, Document::new(format!("{}{BUILT_IN}", name.display()), (*text).to_owned()))
            }
            Some(Err(unknown)) if is_bare && !rooted(&path).is_file() => {
                return Err(unknown.also("or give the path of a file"));
            }
            _ => {
                if named_in.is_some_and(|source| !source.is_trusted) {
                    self.check_allowed(&path)?;
                }
                let document = Document::new(path.display().to_string(), read_input(&rooted(&path))?);
                (Some(path), document)
            }
        };
        self.bytes_read.set(self.bytes_read.get() + document.text.len());
        capacity::check_bytes_read(self.bytes_read.get())?;
        self.note(&document.source, &document.text);
        Ok((path, document))
    }

    fn note(&self, source: &str, text: &str) {
        self.hashes.borrow_mut().insert(source.to_owned(), format!("{:032x}", xxh3_128(text.as_bytes())));
    }

    fn launch(&self, words: &[String], named_in: &Source) -> Result<Launch, Problem> {
        let Some((program, arguments)) = words.split_first() else {
            return Err(Problem::new("there is no command")
                .help("give a program and its arguments, such as [\"python3\", \"editor.py\"]"));
        };
        if !named_in.is_trusted && self.allowed.is_some() {
            let problem = Problem::new(format!("this society wants to start `{}`", words.join(" ")));
            return Err(problem.help("pass --trust if you trust it: the command can do whatever you can"));
        }
        let missing = |why: &dyn std::fmt::Display| Problem::new(format!("cannot start `{program}`: {why}"));
        let folder = std::path::absolute(rooted(&Path::new(".").join(&named_in.folder)))
            .map_err(|error| missing(&error))?;
        let found = which::which_in(travelled(program), std::env::var_os("PATH"), &folder);
        let program =
            found.map_err(|_| missing(&"there is no such program").help("install it, or give its path"))?;
        // Whatever text files the command names are most likely its source.
        for path in words.iter().map(|word| named_in.folder.join(word)) {
            read_text(&rooted(&path))
                .into_iter()
                .for_each(|text| self.note(&path.display().to_string(), &text));
        }
        Ok(Launch::new(program, arguments.iter().map(|word| travelled(word)).collect(), folder))
    }

    /// Links are followed first. A file that is not there is left for the read to report.
    fn check_allowed(&self, path: &Path) -> Result<(), Problem> {
        match (&self.allowed, rooted(path).canonicalize()) {
            (Some(allowed), Ok(real)) if !allowed.iter().any(|folder| real.starts_with(folder)) => {
                let message =
                    format!("`{}` is outside the society's folder and the current one", path.display());
                Err(Problem::new(message)
                    .help("pass --trust if you trust this society, or copy the file beside it"))
            }
            _ => Ok(()),
        }
    }
}

/// A record of an earlier run, such as a mediator's experience, is read by the rules of its folder's format.
fn read_input(path: &Path) -> Result<String, Problem> {
    if has_extension(path, "jsonl")
        && let Some(run) = RunFolder::open(path)?
    {
        return run.read_text(path);
    }
    read_text(path)
}

/// A word of a command, which names a file that was unpacked or else is left as it is.
fn travelled(word: &str) -> String {
    let path = rooted(word.as_ref());
    if path.is_file() { path.display().to_string() } else { word.to_owned() }
}

/// Every text in a value, at any depth.
fn texts_in(node: &Node) -> Vec<String> {
    match &node.value {
        Value::Text(text) => vec![text.clone()],
        Value::List(items) => items.iter().flat_map(texts_in).collect(),
        _ => node.entries().iter().flat_map(|(_, value)| texts_in(value)).collect(),
    }
}

struct Within<'a> {
    files: &'a Files<'a>,
    table: &'a Node,
}

impl Loader for Within<'_> {
    fn read(&self, key: &str, name: &str) -> Result<Document, Problem> {
        let written = self.written(key);
        let Registry { maps, themes, wordings, .. } = self.files.registry;
        let built_in = [("map", maps), ("theme", themes), ("wording", wordings)]
            .into_iter()
            .find(|(own, _)| *own == key)
            .map(|(_, all)| all);
        // Another seed may draw another file, which is as much an input as this one.
        if is_distribution(written) {
            for other in texts_in(written) {
                // One that cannot be read is reported by the run that draws it.
                let _ = self.files.open(other.as_ref(), Some(&written.source), built_in);
            }
        }
        let opened = self.files.open(name.as_ref(), Some(&written.source), built_in);
        opened.map(|(_, document)| document).map_err(|problem| problem.at_key(key))
    }

    fn command(&self, key: &str, words: &[String]) -> Result<Launch, Problem> {
        let written = self.written(key);
        let launch = self.files.launch(words, &written.source).map_err(|problem| problem.at_key(key))?;
        self.files.commands.borrow_mut().push(RoleCommand {
            folder: written.source.folder.clone(),
            words: words.to_vec(),
            texts: [texts_in(written), texts_in(&self.table.table("params"))].concat(),
        });
        Ok(launch)
    }

    fn permit(&self, key: &str, wish: &str) -> Result<(), Problem> {
        let refusal = || {
            Problem::new(format!("this society wants to {wish}"))
                .help("pass --trust if you trust it")
                .at_key(key)
        };
        self.files.allowed.as_ref().map_or(Ok(()), |_| Err(refusal()))
    }

    fn secret(&self, key: &str, variable: &str) -> Result<String, Problem> {
        if variable.is_empty()
            || !variable.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        {
            let problem = Problem::new("this is not the name of an environment variable");
            return Err(problem
                .help("keep the secret itself in a variable, and give only its name here")
                .at_key(key));
        }
        self.permit(key, &format!("read the environment variable `{variable}`"))?;
        std::env::var(variable).ok().filter(|secret| !secret.is_empty()).ok_or_else(|| {
            let problem = Problem::new(format!("the environment variable `{variable}` is not set"));
            problem.help(format!("set it first, as with: export {variable}=...")).at_key(key)
        })
    }
}

impl Within<'_> {
    fn written(&self, key: &str) -> &Node {
        key.split('.').try_fold(self.table, |node, key| node.get(key)).unwrap_or(self.table)
    }
}
