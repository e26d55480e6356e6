//! A request to load a society: which file, with which seed, changes and permissions.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_config::tree::{Change, Source};

/// Which society to prepare, and what to change in it.
#[derive(Debug, Clone)]
pub struct Recipe {
    pub(super) society: PathBuf,
    pub(super) seed: Option<u64>,
    /// Each dotted key with its value, as `--set` gives them.
    pub(super) settings: Vec<(String, String)>,
    pub(super) trust: bool,
    /// The folder of an earlier run, whose recorded answers take the place of processes and models.
    pub(super) answers: Option<PathBuf>,
    /// Whether the groups' outlets are on.
    pub(super) has_audience: bool,
    /// The study that names the society, if one does.
    pub(super) study: Option<Arc<Source>>,
    /// What that study changes in the society.
    pub(super) study_changes: Vec<Change>,
}

impl Recipe {
    /// The society with this built-in name, or in this file.
    pub fn new(society: impl Into<PathBuf>) -> Self {
        Self {
            society: society.into(),
            seed: None,
            settings: Vec::new(),
            trust: false,
            answers: None,
            has_audience: true,
            study: None,
            study_changes: Vec::new(),
        }
    }

    /// Uses this seed, whatever the file says.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Sets a dotted key, as `--set` does. The value is read as TOML if it can be, and else as text.
    pub fn set(mut self, key: &str, value: impl Display) -> Self {
        self.settings.push((key.to_owned(), value.to_string()));
        self
    }

    /// Whether the society may start commands, use network outlets and secrets, and read files outside its own
    /// folder and the current one.
    pub fn trust(mut self, trust: bool) -> Self {
        self.trust = trust;
        self
    }

    /// Plays the run from the answers that the run in `folder` recorded. It then starts no process, opens no
    /// connection and needs no trust for either, and its bulletins go to the console. Give it that run's seed.
    pub fn answers(mut self, folder: impl Into<PathBuf>) -> Self {
        self.answers = Some(folder.into());
        self
    }

    /// Turns the outlets off, for one of the many runs of a study, a tournament or a learning environment.
    #[doc(hidden)]
    pub fn without_audience(self) -> Self {
        Self { has_audience: false, ..self }
    }

    /// Makes the society one condition of a study. The society's path then starts from the study's folder.
    #[doc(hidden)]
    pub fn within_study(self, study: &Arc<Source>, changes: Vec<Change>) -> Self {
        Self { study: Some(study.clone()), study_changes: changes, ..self.without_audience() }
    }

    /// The built-in name, or the file's name without its folder and extension.
    pub(super) fn society_name(&self) -> String {
        self.society.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The folder of the file that the user named: the study if there is one, and else the society.
    pub(super) fn folder(&self) -> &Path {
        match &self.study {
            Some(study) => &study.folder,
            None => self.society.parent().unwrap_or(Path::new("")),
        }
    }
}
