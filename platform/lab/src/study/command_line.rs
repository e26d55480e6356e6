//! The shell command that plays one run of a study alone.

use std::path::Path;

use greenroom_config::tree::{Change, Node};

use super::{Study, answers};

impl Study {
    /// The command that plays one run alone, from the folder in which the study was started.
    pub fn command(&self, program: &str, condition: usize, seed: u64) -> String {
        let request = &self.plan.request;
        let inputs = &self.provenance.inputs;
        let changes = self.plan.changes(condition);
        // A process starts in the folder of the file that names it, but one that a flag names starts in the current
        // folder. The study's keys become flags here, so the command must then move to the study's folder.
        let changes_folder = request.folder != Path::new("") && changes.iter().any(names_process_in_file);
        let rewrite_study_path = |text: &str| {
            let path = request.folder.join(text).display().to_string();
            (!changes_folder && inputs.contains_key(&path)).then_some(path)
        };
        let rewrite_flag_path =
            |text: &str| if changes_folder && inputs.contains_key(text) { absolute(text) } else { None };

        let absolute_program = if changes_folder && program.contains('/') { absolute(program) } else { None };
        let program = absolute_program.unwrap_or_else(|| program.to_owned());
        let society = rewrite_study_path(&self.plan.society).unwrap_or_else(|| self.plan.society.clone());
        let mut words =
            vec![program, "run".into(), unlike_a_flag(society), "--seed".into(), seed.to_string()];
        for Change { key, value } in changes {
            let value = if is_from_file(&value) {
                value.with_texts(&rewrite_study_path)
            } else {
                value.with_texts(&rewrite_flag_path)
            };
            words.extend(["--set".into(), Change { key, value }.to_flag()]);
        }
        if let Some(source) = &request.answers {
            let folder = answers::folder_of(source, (condition, seed)).display().to_string();
            words.extend([
                "--answers".into(),
                if changes_folder { absolute(&folder).unwrap_or(folder) } else { folder },
            ]);
        }
        if request.trust {
            words.push("--trust".into());
        }
        let command = words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
        if !changes_folder {
            return command;
        }
        let folder = unlike_a_flag(request.folder.display().to_string());
        format!("(cd {} && {command})", quote(&folder))
    }
}

fn is_from_file(value: &Node) -> bool {
    value.source.text.is_some()
}

fn names_process_in_file(Change { key, value }: &Change) -> bool {
    is_from_file(value) && format!("{key}={value}").contains("command")
}

fn absolute(path: &str) -> Option<String> {
    Some(std::path::absolute(path).ok()?.display().to_string())
}

fn unlike_a_flag(path: String) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path }
}

/// Quotes a word for a POSIX shell. shlex alone would also quote every `KEY=VALUE`, which only a first word needs.
fn quote(word: &str) -> String {
    let is_plain = |part: &str| shlex::try_quote(part).is_ok_and(|quoted| quoted == part);
    if word.split('=').all(is_plain) {
        return word.to_owned();
    }
    shlex::try_quote(word).map(String::from).unwrap_or_default()
}
