//! The names of other files that a piece of code holds, in any language.
//!
//! The code is not parsed. A name counts only if a file has it, so it does little harm to find too many.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::kinds;
use super::patterns::{ANY_DEPTH, from_template};
use super::source_text::{
    code_lines, has_data_extension, is_listing, is_name_letter, known_prefix, quoted_part, strings,
    templates, words,
};

/// Words that load a module where they begin a statement. Elsewhere they are ordinary words.
const LEADING_IMPORTS: [&str; 7] = ["use", "using", "include", "source", "load", "mod", "require_relative"];
/// Words that load modules wherever they stand.
const IMPORTS: [&str; 6] = ["import", "require", "import_module", "__import__", "run_module", "java"];
/// Calls whose first argument names what to load, and may be worked out as the role runs.
const LOADING_CALLS: [&str; 10] = [
    "import(",
    "require(",
    "import_module(",
    "__import__(",
    "run_module(",
    "run_path(",
    "iter_modules(",
    "spec_from_file_location(",
    "dofile(",
    "source(",
];
const STARTING_CALLS: [&str; 6] = ["subprocess", "child_process", "system(", "popen", "spawn(", "execv"];
const MAX_NAME_BYTES: usize = 1024;
/// Machine code is full of shorter runs of letters that only look like names.
const MIN_NAME_BYTES_IN_BINARY: usize = 4;
/// A larger file is hashed, but not searched for names.
const MAX_SEARCHED_BYTES: u64 = 64 << 20;

#[derive(Debug, Default)]
pub(super) struct Mentions {
    /// Whole names of files or folders.
    pub(super) paths: BTreeSet<String>,
    /// Glob patterns for data files whose names the code matches or computes.
    pub(super) patterns: BTreeSet<String>,
    /// Names of code without an extension: files, or folders that are packages.
    pub(super) modules: BTreeSet<String>,
    /// Names to look for on the `PATH`.
    pub(super) programs: BTreeSet<String>,
    /// The known beginnings of names that the code works out. An empty one stands for any name.
    pub(super) prefixes: BTreeSet<String>,
}

impl Mentions {
    pub(super) fn in_file(file: &Path) -> Self {
        let is_small = fs::metadata(file).is_ok_and(|metadata| metadata.len() <= MAX_SEARCHED_BYTES);
        let bytes = if is_small { fs::read(file).unwrap_or_default() } else { Vec::new() };
        let mut mentions = if bytes.contains(&0) {
            Self::in_binary(&bytes)
        } else {
            let text = String::from_utf8_lossy(&bytes);
            Self::in_source(text.trim_start_matches('\u{feff}'), kinds::is_shell_script(file, &text))
        };
        if kinds::sees_its_folder(file) {
            mentions.prefixes.insert(String::new());
        }
        mentions
    }

    pub(super) fn in_source(text: &str, is_shell: bool) -> Self {
        let mut mentions = Self::default();
        let starts_programs = STARTING_CALLS.iter().any(|call| text.contains(call));
        let mut lists_folders = false;
        for line in code_lines(text) {
            if is_listing(line, is_shell) {
                lists_folders = true;
                if strings(line).any(|string| string == ".") {
                    mentions.patterns.insert("*".to_owned());
                }
            }
            for template in templates(line, is_shell) {
                mentions.add_template(&template);
            }
            if is_shell {
                mentions.add_shell_words(line);
            } else {
                // Outside its strings, a word with a dot in it is a field or a method.
                for word in words(quoted_part(line)).filter(|word| word.contains(['.', '/'])) {
                    mentions.add_path(word);
                }
            }
            for string in strings(line) {
                mentions.add_path(string);
                if starts_programs {
                    mentions.programs.extend(words(string).next().map(str::to_owned));
                }
            }
            for statement in line.split(';') {
                mentions.add_imports(statement);
            }
            mentions.add_loading_calls(line);
        }
        if lists_folders {
            mentions.add_folder_contents();
        }
        // The usual reason to touch Python's search path is to reach the folder above.
        if text.contains("sys.path") {
            mentions.add_path("..");
        }
        mentions
    }

    /// A compiled program holds the names of the libraries that it loads and of the files that it opens.
    fn in_binary(bytes: &[u8]) -> Self {
        let mut mentions = Self::default();
        for run in bytes.split(|&byte| !byte.is_ascii() || !is_name_letter(char::from(byte))) {
            let may_be_name =
                run.len() >= MIN_NAME_BYTES_IN_BINARY && (run.contains(&b'.') || run.contains(&b'/'));
            if may_be_name {
                mentions.add_path(&String::from_utf8_lossy(run));
            }
        }
        // A binary remembers what it was built from, but does not read that.
        mentions.paths.retain(|name| !kinds::is_compiler_source(name.as_ref()));
        let strings =
            bytes.split(|&byte| !byte.is_ascii_graphic()).filter_map(|run| str::from_utf8(run).ok());
        for string in strings.filter(|string| has_data_extension(string)) {
            mentions.add_template(string);
        }
        mentions
    }

    pub(super) fn add_template(&mut self, template: &str) {
        if template.len() <= MAX_NAME_BYTES {
            self.patterns.extend(from_template(template));
        }
    }

    /// Takes all that is in each named folder, since any of them may be the one that the code lists.
    fn add_folder_contents(&mut self) {
        for folder in &self.paths {
            // A folder that is named by its full path may be a whole disk, so its subfolders are left out.
            let contents = if folder.starts_with('/') { "*" } else { ANY_DEPTH };
            if folder.contains(char::is_alphanumeric) && !folder.contains('*') {
                self.patterns.insert(format!("{}/{contents}", folder.trim_end_matches('/')));
            }
        }
    }

    pub(super) fn add_path(&mut self, name: &str) {
        if name.is_empty() || name.len() > MAX_NAME_BYTES {
            return;
        }
        self.paths.insert(name.to_owned());
        // In `$HERE/role` and `{here}/role`, the first part stands for a folder that is searched anyway.
        if let Some((first, rest)) = name.split_once('/')
            && !first.starts_with('.')
            && !rest.is_empty()
            && !rest.starts_with('/')
        {
            self.paths.insert(rest.to_owned());
        }
    }

    pub(super) fn add_module(&mut self, name: &str) {
        // A package is taken whole, so `pack.part` needs only `pack`.
        let top = if name.contains('/') { Some(name) } else { name.split('.').find(|part| !part.is_empty()) };
        if let Some(top) = top
            && top != "greenroom"
            && top.contains(char::is_alphanumeric)
        {
            self.modules.insert(top.to_owned());
        }
        // JavaScript loads JSON as it does code, without its extension.
        if name.starts_with("./") {
            self.add_path(&format!("{name}.json"));
        }
    }

    fn add_imports(&mut self, statement: &str) {
        let words: Vec<&str> = words(statement).collect();
        for pair in words.windows(2) {
            // After `node`, a name with an extension is a file's.
            if pair[0] == "-m" || (pair[0] == "node" && !pair[1].ends_with("js")) {
                self.add_module(pair[1]);
            }
        }
        let is_import = |word: &&str| IMPORTS.contains(&word.rsplit('.').next().unwrap_or(word));
        let keyword = match words.first() {
            Some(first) if LEADING_IMPORTS.contains(first) || *first == "from" => Some(0),
            Some(&"export") if words.contains(&"from") => Some(0),
            _ => words.iter().position(is_import),
        };
        let Some(keyword) = keyword else { return };
        // In `from pack import name` and `import name from "pack"`, the name is not a file's.
        let origin = words.iter().skip_while(|word| **word != "from").nth(1);
        match origin {
            Some(origin) if origin.contains(char::is_alphanumeric) => self.add_module(origin),
            _ => {
                for word in words[keyword + 1..].iter().filter(|word| !is_import(word)) {
                    self.add_module(word);
                }
            }
        }
    }

    fn add_loading_calls(&mut self, line: &str) {
        for call in LOADING_CALLS {
            for (start, _) in line.match_indices(call) {
                let is_end_of_longer_name = line[..start].ends_with(char::is_alphanumeric);
                if !is_end_of_longer_name && let Some(prefix) = known_prefix(&line[start + call.len()..]) {
                    self.prefixes.insert(prefix.to_owned());
                }
            }
        }
    }

    /// In a shell, any word may be a file or a program.
    fn add_shell_words(&mut self, line: &str) {
        let line = line.replace("~/", "$HOME/").replace("}/", "/");
        for word in words(&line) {
            self.add_path(word);
            self.programs.insert(word.to_owned());
            if let Some((variable, rest)) = word.split_once('/')
                && !variable.is_empty()
                && variable != "PWD"
                && let Ok(folder) = std::env::var(variable)
            {
                self.add_path(&format!("{folder}/{rest}"));
            }
        }
        self.add_shell_patterns(&line);
    }

    /// Finds the likes of `./role-$version` and `parts/*.sh`.
    fn add_shell_patterns(&mut self, line: &str) {
        for (start, _) in line.match_indices(['$', '*']) {
            let word = line[..start].rsplit(|letter| !is_name_letter(letter)).next().unwrap_or_default();
            let (folder, prefix) = word.rsplit_once('/').unwrap_or(("", word));
            if !prefix.is_empty() || folder == "." {
                self.prefixes.insert(prefix.to_owned());
                self.add_path(folder);
            } else if !folder.is_empty() {
                self.add_module(folder);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(names: &BTreeSet<String>) -> Vec<&str> {
        names.iter().map(String::as_str).collect()
    }

    #[test]
    fn modules_are_found_in_many_languages_and_other_words_are_not() {
        for (source, expected) in [
            ("import a, b.c", &["a", "b"][..]),
            ("    if late: import a", &["a"]),
            ("from a.b import run", &["a"]),
            ("from . import a", &["a"]),
            ("from greenroom import Role; import a", &["a"]),
            ("m = importlib.import_module('a')", &["a"]),
            ("const { run } = require('./lib/a')", &["./lib/a"]),
            ("import { run } from \"./a\"", &["./a"]),
            ("} from './a'", &["./a"]),
            ("use A::B;", &["A", "B"]),
            ("exec python3 -m a.main fast", &["a"]),
            ("# import a", &[]),
            ("\"\"\"Usage:\nimport b\n\"\"\"\ntext = \"\"\"\n\"\"\"\nimport a", &["a"]),
            ("plot = json.load(data)", &[]),
        ] {
            assert_eq!(listed(&Mentions::in_source(source, false).modules), expected, "{source}");
        }
    }

    #[test]
    fn a_name_that_is_worked_out_is_known_by_its_beginning() {
        for (source, is_shell, expected) in [
            ("import_module('a')", false, &[][..]),
            ("require('node:fs')", false, &[]),
            ("resource(name)", false, &[]),
            ("import_module(name)", false, &[""]),
            ("import_module(f'plan_{number}')", false, &["plan_"]),
            ("require('./plan' + number)", false, &["plan"]),
            ("exec \"$HERE/role-$1\"", true, &["role-"]),
        ] {
            assert_eq!(listed(&Mentions::in_source(source, is_shell).prefixes), expected, "{source}");
        }
    }
}
