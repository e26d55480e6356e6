//! Finding the files of one command: those that its words name, those that these name in turn, and so on to a
//! fixed point.
//!
//! Nothing is started, so a module that only some runs load is found too. A file that nothing names, such as a
//! script that analyses the results, is left out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use greenroom_engine::society::RoleCommand;

use super::mentions::Mentions;
use super::patterns::{ANY_DEPTH, matches_name, specificity};
use super::role_path::{ON_PATH, RolePath};
use super::{Origin, Search, kinds};

/// The variables that say where interpreters look for modules. The Python package passes the same to a cluster.
const MODULE_PATHS: [&str; 5] = ["PYTHONPATH", "NODE_PATH", "PERL5LIB", "RUBYLIB", "CLASSPATH"];
const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

/// A command or a file of code, whose names are looked for in one folder after another.
struct Referrer {
    mentions: Rc<Mentions>,
    /// `None` for the command itself.
    file: Option<RolePath>,
    folders_searched: usize,
}

/// The search for one command's files.
pub(super) struct CommandSearch<'a> {
    search: &'a mut Search,
    /// Where the command starts.
    start: RolePath,
    /// Where a name may be found. The list grows as the code names folders.
    folders: Vec<RolePath>,
    referrers: Vec<Referrer>,
    code_labels: BTreeSet<PathBuf>,
    /// Folders and packages that have been taken, with links resolved so that a loop of links ends.
    real_folders: BTreeSet<(Origin, PathBuf)>,
    real_packages: BTreeSet<(Origin, PathBuf)>,
}

impl<'a> CommandSearch<'a> {
    pub(super) fn new(search: &'a mut Search, start: RolePath) -> Self {
        let mut this = Self {
            search,
            start: start.clone(),
            folders: Vec::new(),
            referrers: Vec::new(),
            code_labels: BTreeSet::new(),
            real_folders: BTreeSet::new(),
            real_packages: BTreeSet::new(),
        };
        this.add_folder(start.clone());
        this.add_folder(RolePath { origin: Origin::Machine, ..start.join("node_modules") });
        for variable in MODULE_PATHS {
            this.add_search_path(variable, Origin::SearchPath);
        }
        this.add_search_path(LIBRARY_PATH, Origin::Machine);
        this
    }

    fn add_search_path(&mut self, variable: &str, origin: Origin) {
        let Some(entries) = std::env::var_os(variable) else { return };
        for path in std::env::split_paths(&entries) {
            if path.is_relative() {
                self.add_folder(self.start.join(path));
            } else if !kinds::is_package_store(&path) {
                self.add_folder(RolePath { label: format!("${variable}").into(), path, origin });
            }
        }
    }

    pub(super) fn follow(mut self, command: &RoleCommand) {
        self.add_command(command);
        let mut has_grown = true;
        while has_grown {
            has_grown = false;
            // Both lists grow on the way, so they are gone through by index.
            for referrer_index in 0..self.referrers.len() {
                while let Some(folder) =
                    self.folders.get(self.referrers[referrer_index].folders_searched).cloned()
                {
                    if self.referrers[referrer_index].folders_searched == 0 {
                        self.look_nearby(referrer_index);
                    }
                    self.referrers[referrer_index].folders_searched += 1;
                    self.look_in(&folder, referrer_index);
                    has_grown = true;
                }
            }
        }
    }

    fn add_command(&mut self, command: &RoleCommand) {
        let Some((program, arguments)) = command.words.split_first() else { return };
        let mut is_interpreted = kinds::is_interpreter(program.as_ref());
        if program.contains('/') {
            let target = self.named_by_command(program);
            is_interpreted = self.is_interpreter(&target);
            if !is_interpreted {
                self.add_script(target);
            }
        }
        // A program that the system's package manager installed is guarded only where it is the role itself.
        if !is_interpreted
            && let Ok(path) = which::which(program)
            && kinds::belongs_to_system(&path)
        {
            let label = Path::new(ON_PATH).join(path.file_name().unwrap_or_default());
            self.search.record_code(&RolePath { label, path, origin: Origin::Machine });
        }
        let mut script_is_next = is_interpreted;
        for argument in arguments.iter().filter(|argument| !argument.is_empty()) {
            let target = self.named_by_command(argument);
            let is_file = target.on_disk().is_file();
            if is_file && script_is_next && target.path.extension().is_none() {
                self.add_script(target);
            } else if is_file {
                self.add_named(target);
            } else if script_is_next && !kinds::belongs_to_system(&target.path) {
                self.add_package(&target);
            }
            script_is_next &= !is_file && argument != "-m" && argument != "-c";
        }
        let mut mentions = Mentions::in_source(&command.words.join(" "), true);
        // The words that are full paths were dealt with above, where they can be made to travel.
        mentions.paths.retain(|path| !command.words.contains(path));
        for text in &command.texts {
            if !command.words.contains(text) {
                mentions.add_path(text);
                mentions.add_template(text);
                mentions.add_module(text);
            }
        }
        for argument in arguments {
            if Path::new(argument).is_relative() {
                self.add_folder(self.start.join(argument));
            }
        }
        self.referrers.push(Referrer { mentions: Rc::new(mentions), file: None, folders_searched: 0 });
    }

    /// A program beside the society is the user's own, even if it is called `node`.
    fn is_interpreter(&self, program: &RolePath) -> bool {
        kinds::is_interpreter(&program.path) && program.folder().path != self.start.path
    }

    /// A full path in a command is changed to where its file was unpacked, so that file can travel.
    fn named_by_command(&self, word: &str) -> RolePath {
        if Path::new(word).is_absolute() && greenroom_config::files::rooted(word.as_ref()).is_file() {
            self.search.in_project(word.as_ref())
        } else {
            self.start.join(word)
        }
    }

    /// Looks for what does not depend on the list of folders.
    fn look_nearby(&mut self, referrer_index: usize) {
        let mentions = self.referrers[referrer_index].mentions.clone();
        let own_folder =
            self.referrers[referrer_index].file.as_ref().map_or(self.start.clone(), RolePath::folder);
        self.look_in(&own_folder, referrer_index);
        for name in mentions.paths.iter().filter(|name| leaves_its_folder(name)) {
            self.add_named(own_folder.join(name));
            self.add_named(self.start.join(name));
        }
        for pattern in mentions.patterns.iter().filter(|pattern| leaves_its_folder(pattern)) {
            self.add_matches(&own_folder, pattern);
            self.add_matches(&self.start.clone(), pattern);
        }
        for name in mentions.modules.iter().filter(|name| leaves_its_folder(name)) {
            self.add_module(&own_folder.join(name));
        }
        for name in mentions.programs.iter().filter(|name| !name.contains('/')) {
            self.add_program(name);
        }
    }

    fn look_in(&mut self, folder: &RolePath, referrer_index: usize) {
        let mentions = self.referrers[referrer_index].mentions.clone();
        let names = self.search.list(folder);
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
        // Any file of a shared folder such as `/tmp` might match a pattern that was meant for another folder.
        if folder.origin == Origin::Project {
            for pattern in mentions.patterns.iter().filter(|pattern| !leaves_its_folder(pattern)) {
                let first = first_part(pattern).unwrap_or_default();
                if names.iter().any(|name| matches_name(&first, name)) {
                    self.add_matches(folder, pattern);
                }
            }
        }
        let referrer = self.referrers[referrer_index].file.clone();
        for prefix in &mentions.prefixes {
            for name in names.iter().filter(|name| name.starts_with(prefix)) {
                let file = folder.join(name);
                let is_same_language = referrer
                    .as_ref()
                    .is_some_and(|referrer| referrer.path.extension() == file.path.extension());
                if (is_same_language || !prefix.is_empty()) && kinds::may_be_loaded(&file.on_disk()) {
                    self.add_code(file);
                }
            }
        }
    }

    /// Adds the data files that match a pattern, which starts from `folder`.
    fn add_matches(&mut self, folder: &RolePath, pattern: &str) {
        let whole_pattern = folder.join(pattern).label_text();
        let root = if pattern.starts_with('/') { folder.join("/") } else { folder.clone() };
        let parts: Vec<&str> = pattern.split('/').filter(|part| !part.is_empty()).collect();
        self.expand(&root, &parts, &whole_pattern);
    }

    /// Walks from `target` along the remaining `parts` of a pattern.
    fn expand(&mut self, target: &RolePath, parts: &[&str], whole_pattern: &str) {
        let Some((&part, rest)) = parts.split_first() else {
            let is_output = self.search.outputs.covers(&target.label_text(), Some(whole_pattern));
            if !is_output && target.on_disk().is_file() && !kinds::is_code(&target.on_disk()) {
                self.add_data(target, Some(whole_pattern));
            }
            return;
        };
        if !part.contains('*') {
            self.search.depend_on(target);
            return self.expand(&target.join(part), rest, whole_pattern);
        }
        let takes_all_temporary_files = specificity(part) == 0 && target.path == std::env::temp_dir();
        if takes_all_temporary_files || !target.on_disk().is_dir() || kinds::belongs_to_system(&target.path) {
            return;
        }
        if part == ANY_DEPTH {
            self.expand(target, if rest.is_empty() { &["*"] } else { rest }, whole_pattern);
        }
        for name in self.search.list(target).iter().filter(|name| matches_name(part, name)) {
            let member = target.join(name);
            let on_disk = member.on_disk();
            if kinds::is_outside_source(&on_disk) || kinds::is_results_folder(&on_disk) {
                continue;
            }
            if part != ANY_DEPTH {
                self.expand(&member, rest, whole_pattern);
            } else if !on_disk.is_symlink() {
                self.expand(&member, parts, whole_pattern);
            }
        }
    }

    fn add_program(&mut self, name: &str) {
        let Ok(path) = which::which(name) else { return };
        if kinds::is_build_tool(&path) {
            self.add_package(&self.start.clone());
        } else if !kinds::is_interpreter(&path) {
            let label = Path::new(ON_PATH).join(name);
            self.add_code(RolePath { label, path, origin: Origin::SearchPath });
        }
    }

    fn add_named(&mut self, target: RolePath) {
        let on_disk = target.on_disk();
        if !on_disk.is_file() {
            if !kinds::belongs_to_system(&target.path) {
                // The file may appear later.
                self.search.depend_on(&target);
            }
            self.add_folder(target);
        } else if !kinds::is_code(&on_disk) {
            self.add_data(&target, None);
        } else if !self.is_interpreter(&target) {
            self.add_script(target);
        }
    }

    fn add_data(&mut self, file: &RolePath, pattern: Option<&str>) {
        if kinds::belongs_to_system(&file.path) || file.path == self.search.study_file {
            return;
        }
        // Hidden files often hold secrets, which must not be sent to a cluster unasked.
        let origin = if kinds::is_hidden(&file.path) { Origin::Machine } else { file.origin };
        self.search.record_data(&RolePath { origin, ..file.clone() }, pattern);
    }

    /// Adds code that is started by its path, and so may load modules from its own folder.
    fn add_script(&mut self, file: RolePath) {
        self.add_folder(file.folder());
        self.add_code(file);
    }

    /// Adds the package with this name, and the code that has it before an extension.
    fn add_module(&mut self, module: &RolePath) {
        if kinds::belongs_to_system(&module.path) {
            return;
        }
        self.add_package(module);
        let folder = module.folder();
        let beginning = format!("{}.", module.path.file_name().unwrap_or_default().display());
        for name in self.search.list(&folder).iter().filter(|name| name.starts_with(&beginning)) {
            let file = folder.join(name);
            if kinds::is_code_file(&file.on_disk()) && !kinds::is_compiler_source(&file.path) {
                self.add_code(file);
            }
        }
    }

    fn add_package(&mut self, package: &RolePath) {
        let Ok(real) = package.on_disk().canonicalize() else { return };
        // A folder that is named by its full path may be a whole disk, so only what is named in it is taken.
        let is_named_in_full = package.origin == Origin::Machine && package.label.is_absolute();
        if is_named_in_full || !self.real_packages.insert((package.origin, real)) {
            return;
        }
        for name in self.search.list(package) {
            let member = package.join(name);
            let on_disk = member.on_disk();
            if kinds::is_outside_source(&on_disk) {
                continue;
            }
            if on_disk.is_dir() {
                self.add_package(&member);
            } else if kinds::is_code_file(&on_disk) {
                self.add_code(member);
            }
        }
    }

    fn add_folder(&mut self, folder: RolePath) {
        if !kinds::belongs_to_system(&folder.path)
            && let Ok(real) = folder.on_disk().canonicalize()
            && real.is_dir()
            && self.real_folders.insert((folder.origin, real))
        {
            self.folders.push(folder);
        }
    }

    fn add_code(&mut self, file: RolePath) {
        if kinds::belongs_to_system(&file.path) || !self.code_labels.insert(file.label.clone()) {
            return;
        }
        if self.search.record_code(&file) {
            let mentions = self.search.mentions_in(file.on_disk());
            self.referrers.push(Referrer { mentions, file: Some(file), folders_searched: 0 });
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
