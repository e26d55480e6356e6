//! The [`Loader`] that a role, a space or an outlet is given. It resolves a path against the folder of whichever
//! file wrote the key, which after `extends` need not be the society's own.

use std::path::PathBuf;

use greenroom_agents::runtime::{Catalogue, Document, Launch, Loader};
use greenroom_config::tree::{Node, Value, is_distribution};
use greenroom_world::Problem;

use super::files::Files;
use crate::society::RoleCommand;

impl Files<'_> {
    /// The loader for the keys of one table.
    pub fn within<'a>(&'a self, table: &'a Node) -> impl Loader + 'a {
        TableLoader { files: self, table }
    }
}

struct TableLoader<'a> {
    files: &'a Files<'a>,
    table: &'a Node,
}

impl TableLoader<'_> {
    /// The value of a dotted key, or the whole table if the key was left out.
    fn value_of(&self, key: &str) -> &Node {
        key.split('.').try_fold(self.table, |node, part| node.get(part)).unwrap_or(self.table)
    }

    /// The built-in texts that a key can name in place of a file.
    fn built_in_texts(&self, key: &str) -> Option<&Catalogue<&'static str>> {
        let registry = self.files.registry;
        match key {
            "map" => Some(&registry.maps),
            "theme" => Some(&registry.themes),
            "wording" => Some(&registry.wordings),
            _ => None,
        }
    }

    /// Another seed may draw another file, so all of a distribution's files are hashed as inputs.
    fn hash_candidates(&self, key: &str) {
        let value = self.value_of(key);
        if !is_distribution(value) {
            return;
        }
        for name in texts_in(value) {
            // A file that cannot be read is reported by the run that draws it.
            if self.files.open(name.as_ref(), Some(&value.source), self.built_in_texts(key)).is_err() {
                let _ = self.files.open_bytes(&name, &value.source);
            }
        }
    }
}

impl Loader for TableLoader<'_> {
    fn read(&self, key: &str, name: &str) -> Result<Document, Problem> {
        self.hash_candidates(key);
        let opened =
            self.files.open(name.as_ref(), Some(&self.value_of(key).source), self.built_in_texts(key));
        Ok(opened.map_err(|problem| problem.at_key(key))?.document)
    }

    fn read_bytes(&self, key: &str, name: &str) -> Result<(String, Vec<u8>), Problem> {
        self.hash_candidates(key);
        self.files.open_bytes(name, &self.value_of(key).source).map_err(|problem| problem.at_key(key))
    }

    fn command(&self, key: &str, words: &[String]) -> Result<Launch, Problem> {
        if self.files.is_replay {
            // Nothing can be started from this, so the command needs no trust, and its program need not exist.
            return Ok(Launch::new(PathBuf::new(), Vec::new(), PathBuf::new()));
        }
        let value = self.value_of(key);
        let launch = self.files.check_command(words, &value.source).map_err(|problem| problem.at_key(key))?;
        self.files.note_command(RoleCommand {
            folder: value.source.folder.clone(),
            words: words.to_vec(),
            texts: [texts_in(value), texts_in(&self.table.table("params"))].concat(),
        });
        Ok(launch)
    }

    fn is_replay(&self) -> bool {
        self.files.is_replay
    }

    fn permit(&self, key: &str, wish: &str) -> Result<(), Problem> {
        if self.files.has_trust {
            return Ok(());
        }
        let problem = Problem::new(format!("this society wants to {wish}"));
        Err(problem.help("pass --trust if you trust it").at_key(key))
    }

    fn secret(&self, key: &str, variable: &str) -> Result<String, Problem> {
        if !is_variable_name(variable) {
            return Err(Problem::new("this is not the name of an environment variable")
                .help("keep the secret itself in a variable, and give only its name here")
                .at_key(key));
        }
        self.permit(key, &format!("read the environment variable `{variable}`"))?;
        match std::env::var(variable) {
            Ok(secret) if !secret.is_empty() => Ok(secret),
            _ => Err(Problem::new(format!("the environment variable `{variable}` is not set"))
                .help(format!("set it first, as with: export {variable}=..."))
                .at_key(key)),
        }
    }
}

fn is_variable_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// Every text in a value, at any depth.
fn texts_in(node: &Node) -> Vec<String> {
    match &node.value {
        Value::Text(text) => vec![text.clone()],
        Value::List(items) => items.iter().flat_map(texts_in).collect(),
        _ => node.entries().iter().flat_map(|(_, value)| texts_in(value)).collect(),
    }
}
