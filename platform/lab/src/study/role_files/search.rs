//! Finding the files of a command: those that its words name, those that they name in turn, and so on.
//!
//! Nothing is started, so a module that only some runs load is found too. A file that nothing names, such
//! as a script that analyses the results, is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use greenroom_engine::society::RoleCommand;

use super::mentions::Mentions;
use super::place::{Place, tidied};
use super::{Kind, ON_PATH, Origin, RoleFile, Stamp, hash_of, kinds};

/// The variables that say where interpreters look for modules. The Python package passes the same to a cluster.
const MODULE_PATHS: [&str; 5] = ["PYTHONPATH", "NODE_PATH", "PERL5LIB", "RUBYLIB", "CLASSPATH"];
const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";
/// A larger file is hashed, but not searched for names.
const MAX_SEARCHED_BYTES: u64 = 64 << 20;

/// What is known of all commands so far. Each file is read once, however many conditions use it.
pub(in crate::study) struct Search {
    study_file: PathBuf,
    study_folder: PathBuf,
    commands: BTreeSet<RoleCommand>,
    /// The condition whose command is being followed.
    condition: usize,
    mentions: BTreeMap<PathBuf, Rc<Mentions>>,
    pub(super) found: BTreeMap<String, RoleFile>,
}

impl Search {
    pub(in crate::study) fn new(study_file: &Path, study_folder: &Path) -> Self {
        Self {
            study_file: tidied(study_file),
            study_folder: study_folder.to_owned(),
            commands: BTreeSet::new(),
            condition: 0,
            mentions: BTreeMap::new(),
            found: BTreeMap::new(),
        }
    }

    pub(in crate::study) fn add(&mut self, command: &RoleCommand, condition: usize) {
        self.condition = condition;
        if self.commands.insert(command.clone()) {
            let start = self.in_project(&command.folder);
            Trail::new(self, start).follow(command);
        }
    }

    /// Whether a file is one that some role has as data, and so may turn out to write.
    pub(in crate::study) fn is_data(&self, path: &Path) -> bool {
        let label = self.in_project(path).label;
        self.found.get(&*label.to_string_lossy()).is_some_and(|file| file.kind == Kind::Data)
    }

    fn in_project(&self, path: &Path) -> Place {
        let label = match path.strip_prefix(&self.study_folder) {
            Ok(from_study) => tidied(from_study),
            // A flag's path starts from the current folder.
            Err(_) => tidied(&Path::new("$PWD").join(path)),
        };
        Place { label, path: tidied(path), origin: Origin::Project }
    }

    /// Hashes a file. False if it cannot be read, which is the role's to report if it needs the file.
    fn record(&mut self, file: &Place, kind: Kind) -> bool {
        let label = file.label.to_string_lossy().into_owned();
        if let Some(known) = self.found.get_mut(&label) {
            if kind == Kind::Code {
                known.kind = kind;
            }
            return true;
        }
        let stamp = Stamp::of(&file.on_disk());
        let Some(hash) = hash_of(&label, &file.on_disk()) else { return false };
        let path = file.path.to_string_lossy().into_owned();
        self.found.insert(
            label,
            RoleFile { path, hash, kind, origin: file.origin, stamp, condition: self.condition },
        );
        true
    }

    fn mentions_in(&mut self, file: PathBuf) -> Rc<Mentions> {
        self.mentions.entry(file).or_insert_with_key(|file| Rc::new(read_mentions(file))).clone()
    }
}

fn read_mentions(file: &Path) -> Mentions {
    let is_small = fs::metadata(file).is_ok_and(|metadata| metadata.len() <= MAX_SEARCHED_BYTES);
    let bytes = if is_small { fs::read(file).unwrap_or_default() } else { Vec::new() };
    let mut mentions = if bytes.contains(&0) {
        let mut mentions = Mentions::in_binary(&bytes);
        // A binary remembers what it was built from, but does not read it.
        mentions.paths.retain(|name| !kinds::is_compiler_source(name.as_ref()));
        mentions
    } else {
        let text = String::from_utf8_lossy(&bytes);
        Mentions::in_source(text.trim_start_matches('\u{feff}'), kinds::is_shell_script(file, &text))
    };
    if kinds::sees_its_folder(file) {
        mentions.prefixes.insert(String::new());
    }
    mentions
}

/// A command or a file of code, whose names are looked for in one folder after another.
struct Lead {
    mentions: Rc<Mentions>,
    /// `None` for the command itself.
    file: Option<Place>,
    folders_searched: usize,
}

/// The search for one command's files.
struct Trail<'a> {
    search: &'a mut Search,
    /// Where the command starts.
    start: Place,
    /// Where a name may be found. The list grows as the code names folders.
    folders: Vec<Place>,
    leads: Vec<Lead>,
    code_labels: BTreeSet<PathBuf>,
    /// Folders and packages that have been taken, with links resolved so that a loop of links ends.
    real_folders: BTreeSet<(Origin, PathBuf)>,
    real_packages: BTreeSet<(Origin, PathBuf)>,
}

impl<'a> Trail<'a> {
    fn new(search: &'a mut Search, start: Place) -> Self {
        let mut trail = Self {
            search,
            start: start.clone(),
            folders: Vec::new(),
            leads: Vec::new(),
            code_labels: BTreeSet::new(),
            real_folders: BTreeSet::new(),
            real_packages: BTreeSet::new(),
        };
        trail.add_folder(start.clone());
        trail.add_folder(Place { origin: Origin::Machine, ..start.join("node_modules") });
        for variable in MODULE_PATHS {
            trail.add_search_path(variable, Origin::SearchPath);
        }
        trail.add_search_path(LIBRARY_PATH, Origin::Machine);
        trail
    }

    fn add_search_path(&mut self, variable: &str, origin: Origin) {
        let Some(entries) = std::env::var_os(variable) else { return };
        for path in std::env::split_paths(&entries) {
            if path.is_relative() {
                self.add_folder(self.start.join(path));
            } else if !kinds::is_package_store(&path) {
                self.add_folder(Place { label: format!("${variable}").into(), path, origin });
            }
        }
    }

    fn follow(mut self, command: &RoleCommand) {
        self.add_command(command);
        let mut has_grown = true;
        while has_grown {
            has_grown = false;
            // Both lists grow on the way, so they are gone through by index.
            for lead in 0..self.leads.len() {
                while let Some(folder) = self.folders.get(self.leads[lead].folders_searched).cloned() {
                    if self.leads[lead].folders_searched == 0 {
                        self.look_nearby(lead);
                    }
                    self.leads[lead].folders_searched += 1;
                    self.look_in(&folder, lead);
                    has_grown = true;
                }
            }
        }
    }

    fn add_command(&mut self, command: &RoleCommand) {
        let Some((program, arguments)) = command.words.split_first() else { return };
        let mut is_interpreted = kinds::is_interpreter(program.as_ref());
        if program.contains('/') {
            let place = self.named_by_command(program);
            is_interpreted = self.is_interpreter(&place);
            if !is_interpreted {
                self.add_script(place);
            }
        }
        // A program that the system's package manager installed is guarded only where it is the role itself.
        if !is_interpreted
            && let Ok(path) = which::which(program)
            && kinds::belongs_to_system(&path)
        {
            let label = Path::new(ON_PATH).join(path.file_name().unwrap_or_default());
            self.search.record(&Place { label, path, origin: Origin::Machine }, Kind::Code);
        }
        let mut script_is_next = is_interpreted;
        for argument in arguments.iter().filter(|argument| !argument.is_empty()) {
            let place = self.named_by_command(argument);
            let is_file = place.on_disk().is_file();
            if is_file && script_is_next && place.path.extension().is_none() {
                self.add_script(place);
            } else if is_file {
                self.add_named(place);
            } else if script_is_next && !kinds::belongs_to_system(&place.path) {
                self.add_package(&place);
            }
            script_is_next &= !is_file && argument != "-m" && argument != "-c";
        }
        let mut mentions = Mentions::in_source(&command.words.join(" "), true);
        // The words that are full paths were dealt with above, where they can be made to travel.
        mentions.paths.retain(|path| !command.words.contains(path));
        for text in &command.texts {
            if !command.words.contains(text) {
                mentions.add_path(text);
                mentions.add_module(text);
            }
        }
        for argument in arguments {
            if Path::new(argument).is_relative() {
                self.add_folder(self.start.join(argument));
            }
        }
        self.leads.push(Lead { mentions: Rc::new(mentions), file: None, folders_searched: 0 });
    }

    /// A program beside the society is the user's own, even if it is called `node`.
    fn is_interpreter(&self, program: &Place) -> bool {
        kinds::is_interpreter(&program.path) && program.folder().path != self.start.path
    }

    /// A full path in a command is changed to where its file was unpacked, so that file can travel.
    fn named_by_command(&self, word: &str) -> Place {
        if Path::new(word).is_absolute() && greenroom_config::files::rooted(word.as_ref()).is_file() {
            self.search.in_project(word.as_ref())
        } else {
            self.start.join(word)
        }
    }

    /// Looks for what does not depend on the list of folders.
    fn look_nearby(&mut self, lead: usize) {
        let mentions = self.leads[lead].mentions.clone();
        let own_folder = self.leads[lead].file.as_ref().map_or(self.start.clone(), Place::folder);
        self.look_in(&own_folder, lead);
        for name in mentions.paths.iter().filter(|name| leaves_its_folder(name)) {
            self.add_named(own_folder.join(name));
            self.add_named(self.start.join(name));
        }
        for name in mentions.modules.iter().filter(|name| leaves_its_folder(name)) {
            self.add_module(&own_folder.join(name));
        }
        for name in mentions.programs.iter().filter(|name| !name.contains('/')) {
            self.add_program(name);
        }
    }

    fn look_in(&mut self, folder: &Place, lead: usize) {
        let mentions = self.leads[lead].mentions.clone();
        let names = folder.listing();
        let stems: BTreeSet<&str> = names.iter().map(|name| stem(name)).collect();
        // Most mentions are no file's name, and the listing says so without a call to the system for each.
        let first_part = |name: &'_ str| name.trim_start_matches("./").split('/').next().map(str::to_owned);
        for name in mentions.paths.iter().filter(|name| !leaves_its_folder(name)) {
            if first_part(name).is_some_and(|first| names.contains(&first)) {
                self.add_named(folder.join(name));
            }
        }
        for name in mentions.modules.iter().filter(|name| !leaves_its_folder(name)) {
            if first_part(name).is_some_and(|first| stems.contains(stem(&first))) {
                self.add_module(&folder.join(name));
            }
        }
        let language =
            self.leads[lead].file.as_ref().map(|file| file.path.extension().map(ToOwned::to_owned));
        for prefix in &mentions.prefixes {
            for name in names.iter().filter(|name| name.starts_with(prefix)) {
                let file = folder.join(name);
                let is_same_language = language == Some(file.path.extension().map(ToOwned::to_owned));
                if (is_same_language || !prefix.is_empty()) && may_be_loaded(&file.on_disk()) {
                    self.add_code(file);
                }
            }
        }
    }

    fn add_program(&mut self, name: &str) {
        let Ok(path) = which::which(name) else { return };
        if kinds::is_build_tool(&path) {
            self.add_package(&self.start.clone());
        } else if !kinds::is_interpreter(&path) {
            let label = Path::new(ON_PATH).join(name);
            self.add_code(Place { label, path, origin: Origin::SearchPath });
        }
    }

    fn add_named(&mut self, place: Place) {
        let on_disk = place.on_disk();
        if !on_disk.is_file() {
            self.add_folder(place);
        } else if kinds::is_code(&on_disk) {
            if !self.is_interpreter(&place) {
                self.add_script(place);
            }
        } else if kinds::may_be_input(&place.path)
            && !kinds::belongs_to_system(&place.path)
            && place.path != self.search.study_file
        {
            self.search.record(&place, Kind::Data);
        }
    }

    /// Adds code that is started by its path, and so may load modules from its own folder.
    fn add_script(&mut self, file: Place) {
        self.add_folder(file.folder());
        self.add_code(file);
    }

    /// Adds the package with this name, and the code that has it before an extension.
    fn add_module(&mut self, module: &Place) {
        if kinds::belongs_to_system(&module.path) {
            return;
        }
        self.add_package(module);
        let folder = module.folder();
        let beginning = format!("{}.", module.path.file_name().unwrap_or_default().display());
        for name in folder.listing().iter().filter(|name| name.starts_with(&beginning)) {
            let file = folder.join(name);
            if is_code_file(&file.on_disk()) && !kinds::is_compiler_source(&file.path) {
                self.add_code(file);
            }
        }
    }

    fn add_package(&mut self, package: &Place) {
        let Ok(real) = package.on_disk().canonicalize() else { return };
        // A folder that is named by its full path may be a whole disk, so only what is named in it is taken.
        let is_far = package.origin == Origin::Machine && package.label.is_absolute();
        if is_far || !self.real_packages.insert((package.origin, real)) {
            return;
        }
        for name in package.listing() {
            let member = package.join(name);
            let on_disk = member.on_disk();
            if kinds::is_clutter(&on_disk) {
                continue;
            }
            if on_disk.is_dir() {
                self.add_package(&member);
            } else if is_code_file(&on_disk) {
                self.add_code(member);
            }
        }
    }

    fn add_folder(&mut self, folder: Place) {
        if !kinds::belongs_to_system(&folder.path)
            && let Ok(real) = folder.on_disk().canonicalize()
            && real.is_dir()
            && self.real_folders.insert((folder.origin, real))
        {
            self.folders.push(folder);
        }
    }

    fn add_code(&mut self, file: Place) {
        if kinds::belongs_to_system(&file.path) || !self.code_labels.insert(file.label.clone()) {
            return;
        }
        if self.search.record(&file, Kind::Code) {
            let mentions = self.search.mentions_in(file.on_disk());
            self.leads.push(Lead { mentions, file: Some(file), folders_searched: 0 });
        }
    }
}

/// Such a name is not tried in every folder, since each `..` would add another folder to try it in.
fn leaves_its_folder(name: &str) -> bool {
    name.starts_with('/') || name.split('/').any(|part| part == "..")
}

fn stem(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

fn is_code_file(path: &Path) -> bool {
    path.is_file() && kinds::is_code(path)
}

/// Whether a name that a role works out may be this file's. A script that starts studies is no role's module.
fn may_be_loaded(path: &Path) -> bool {
    is_code_file(path) && !fs::read_to_string(path).is_ok_and(|text| text.contains("greenroom.study("))
}
