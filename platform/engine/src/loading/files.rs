//! The one way from a society to a file or a command. It enforces `--trust`, and keeps a hash of all that is read.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_agents::runtime::{Catalogue, Document, Launch};
use greenroom_config::files::{has_extension, hash_file, read_bytes, read_text, rooted};
use greenroom_config::tree::Source;
use greenroom_world::Problem;
use xxhash_rust::xxh3::xxh3_128;

use super::capacity;
use super::recipe::Recipe;
use crate::records::RunFolder;
use crate::registry::Registry;
use crate::society::RoleCommand;

/// How the label of a built-in text ends.
pub const BUILT_IN: &str = " (built in)";

/// The files of one society. A built-in name comes before a file of the same name; `./name` is the file.
pub struct Files<'a> {
    pub(super) registry: &'a Registry,
    /// Whether the user has passed `--trust`.
    pub(super) has_trust: bool,
    /// The folders that a file may read from without `--trust`: the society's own, and the current one.
    allowed_folders: Vec<PathBuf>,
    /// Whether the run is played from recorded answers.
    pub(super) is_replay: bool,
    /// Whether the groups' outlets are on.
    pub(super) has_audience: bool,
    hashes: RefCell<BTreeMap<String, String>>,
    commands: RefCell<Vec<RoleCommand>>,
    bytes_read: Cell<usize>,
}

/// The name of a society with no keys, for one that is given whole by `--set` or in a study.
pub const EMPTY_SOCIETY: &str = "empty";

/// A TOML file that has been read.
pub(super) struct OpenedSource {
    /// The same for one file, by whatever path the file is reached.
    pub(super) identity: PathBuf,
    pub(super) source: Arc<Source>,
}

/// A text that has been read.
pub(super) struct OpenedText {
    /// `None` for a built-in text.
    path: Option<PathBuf>,
    pub(super) document: Document,
}

impl<'a> Files<'a> {
    /// The files of the recipe's society, of which none has been read yet.
    pub fn new(registry: &'a Registry, recipe: &Recipe) -> Self {
        let own_folder = rooted(&Path::new(".").join(recipe.folder()));
        let folders = [own_folder, PathBuf::from(".")];
        Self {
            registry,
            has_trust: recipe.trust,
            allowed_folders: folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect(),
            is_replay: recipe.answers.is_some(),
            has_audience: recipe.has_audience,
            hashes: RefCell::default(),
            commands: RefCell::default(),
            bytes_read: Cell::new(0),
        }
    }

    /// The hash of each file that has been read, by its label.
    pub fn hashes(&self) -> BTreeMap<String, String> {
        self.hashes.borrow().clone()
    }

    /// Reads a study, a tournament or a market that the user named.
    pub fn named(&self, name: &Path, built_in: &Catalogue<&'static str>) -> Result<Arc<Source>, Problem> {
        Ok(self.open_source(name, None, built_in)?.source)
    }

    /// Hashes a file of any kind that a run needs, but reads for itself.
    pub fn attach(&self, name: &str, named_in: &Source) -> Result<(), Problem> {
        let path = named_in.folder.join(name);
        self.check_readable(&path, named_in)?;
        let hash = hash_file(&rooted(&path))?;
        self.hashes.borrow_mut().insert(path.display().to_string(), hash);
        Ok(())
    }

    /// Reads a society. `named_in` is the file that names it, or `None` if the user does.
    pub(super) fn open_society(
        &self,
        name: &Path,
        named_in: Option<&Source>,
    ) -> Result<OpenedSource, Problem> {
        self.open_source(name, named_in, &self.registry.societies)
    }

    fn open_source(
        &self,
        name: &Path,
        named_in: Option<&Source>,
        built_in: &Catalogue<&'static str>,
    ) -> Result<OpenedSource, Problem> {
        let OpenedText { path, document } = self.open(name, named_in, Some(built_in))?;
        let real_path = path.as_ref().and_then(|path| rooted(path).canonicalize().ok());
        let folder = path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let source = Source {
            label: document.source,
            text: Some(document.text),
            folder: folder.to_owned(),
            is_trusted: path.is_none(),
        };
        Ok(OpenedSource { identity: real_path.unwrap_or_else(|| name.to_owned()), source: Arc::new(source) })
    }

    /// Reads a built-in text or a file, and notes its hash and its size.
    pub(super) fn open(
        &self,
        name: &Path,
        named_in: Option<&Source>,
        built_in: Option<&Catalogue<&'static str>>,
    ) -> Result<OpenedText, Problem> {
        let opened = self.find_and_read(name, named_in, built_in)?;
        let Document { source, text, .. } = &opened.document;
        self.note_read(source, text.as_bytes())?;
        Ok(opened)
    }

    /// The same for a file that need not be text. Gives its label and its bytes.
    pub(super) fn open_bytes(&self, name: &str, named_in: &Source) -> Result<(String, Vec<u8>), Problem> {
        let path = named_in.folder.join(name);
        self.check_readable(&path, named_in)?;
        let label = path.display().to_string();
        let bytes = read_bytes(&rooted(&path))?;
        self.note_read(&label, &bytes)?;
        Ok((label, bytes))
    }

    fn note_read(&self, label: &str, bytes: &[u8]) -> Result<(), Problem> {
        self.bytes_read.set(self.bytes_read.get() + bytes.len());
        capacity::check_bytes_read(self.bytes_read.get())?;
        self.note_hash(label, bytes);
        Ok(())
    }

    fn find_and_read(
        &self,
        name: &Path,
        named_in: Option<&Source>,
        built_in: Option<&Catalogue<&'static str>>,
    ) -> Result<OpenedText, Problem> {
        let path = match named_in {
            Some(source) => source.folder.join(name),
            None => name.to_owned(),
        };
        if let Some(catalogue) = built_in {
            let name = name.to_string_lossy();
            let looks_like_path = name.contains(['.', '/', '\\']);
            match catalogue.get(&name) {
                Ok(&text) => {
                    let document = Document::new(format!("{name}{BUILT_IN}"), text.to_owned());
                    return Ok(OpenedText { path: None, document });
                }
                Err(unknown) if !looks_like_path && !rooted(&path).is_file() => {
                    return Err(unknown.also("or give the path of a file"));
                }
                Err(_) => {}
            }
        }
        if let Some(source) = named_in {
            self.check_readable(&path, source)?;
        }
        let document = Document::new(path.display().to_string(), read_input(&rooted(&path))?);
        Ok(OpenedText { path: Some(path), document })
    }

    fn note_hash(&self, label: &str, bytes: &[u8]) {
        let hash = format!("{:032x}", xxh3_128(bytes));
        self.hashes.borrow_mut().insert(label.to_owned(), hash);
    }

    /// Checks that a command may be started, and finds its program.
    pub(super) fn check_command(&self, words: &[String], named_in: &Source) -> Result<Launch, Problem> {
        let Some((program, arguments)) = words.split_first() else {
            return Err(Problem::new("there is no command")
                .help("give a program and its arguments, such as [\"python3\", \"editor.py\"]"));
        };
        if !self.trusts(named_in) {
            let problem = Problem::new(format!("this society wants to start `{}`", words.join(" ")));
            return Err(problem.help("pass --trust if you trust it: the command can do whatever you can"));
        }
        let cannot_start = |why: &dyn Display| Problem::new(format!("cannot start `{program}`: {why}"));
        let folder = rooted(&Path::new(".").join(&named_in.folder));
        let folder = std::path::absolute(folder).map_err(|error| cannot_start(&error))?;
        let Ok(program) = which::which_in(rooted_if_file(program), std::env::var_os("PATH"), &folder) else {
            return Err(cannot_start(&"there is no such program").help("install it, or give its path"));
        };
        // Any text file that the command names is most likely its source, and so an input of the run.
        for word in words {
            let path = named_in.folder.join(word);
            if let Ok(text) = read_text(&rooted(&path)) {
                self.note_hash(&path.display().to_string(), text.as_bytes());
            }
        }
        let arguments = arguments.iter().map(|word| rooted_if_file(word)).collect();
        Ok(Launch::new(program, arguments, folder))
    }

    /// Notes a command that a role will start.
    pub(super) fn note_command(&self, command: RoleCommand) {
        self.commands.borrow_mut().push(command);
    }

    /// Takes the commands that have been noted.
    pub(super) fn take_commands(&self) -> Vec<RoleCommand> {
        self.commands.take()
    }

    fn trusts(&self, source: &Source) -> bool {
        self.has_trust || source.is_trusted
    }

    /// Checks that `named_in` may read the file at `path`, after following any symbolic links.
    fn check_readable(&self, path: &Path, named_in: &Source) -> Result<(), Problem> {
        if self.trusts(named_in) {
            return Ok(());
        }
        // A missing file is reported when it is read.
        let Ok(real_path) = rooted(path).canonicalize() else { return Ok(()) };
        if self.allowed_folders.iter().any(|folder| real_path.starts_with(folder)) {
            return Ok(());
        }
        let message = format!("`{}` is outside the society's folder and the current one", path.display());
        Err(Problem::new(message).help("pass --trust if you trust this society, or copy the file beside it"))
    }
}

/// Reads a text file. A record of an earlier run, such as a mediator's experience, is read through its
/// [`RunFolder`], which knows the folder's format.
fn read_input(path: &Path) -> Result<String, Problem> {
    if has_extension(path, "jsonl")
        && let Some(run) = RunFolder::open(path)?
    {
        return run.read_text(path);
    }
    read_text(path)
}

/// A word of a command. If it names a file, it becomes the path at which that file now is, which differs where a
/// study's files have been unpacked on another machine.
fn rooted_if_file(word: &str) -> String {
    let path = rooted(word.as_ref());
    if path.is_file() { path.display().to_string() } else { word.to_owned() }
}
