//! A study as the user asks for it: the text of its file, and the flags that change it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_config::tree::{Node, Source};
use greenroom_engine::loading::{Files, Recipe};
use greenroom_engine::registry::Registry;
use greenroom_world::Problem;
use serde::{Deserialize, Serialize};

use crate::study::Shard;

/// A study as the user gave it. A worker, or a merge on another machine, makes the same plan from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct StudyRequest {
    /// The file's name without its extension.
    pub name: String,
    /// What messages call the file.
    pub(crate) label: String,
    pub(crate) text: String,
    /// Where the file's paths start from.
    pub(crate) folder: PathBuf,
    pub(crate) is_built_in: bool,
    pub(crate) default_society: String,
    /// The number of seeds, in place of the file's.
    pub seeds: Option<u64>,
    /// The keys and values of `--set`.
    pub flags: Vec<(String, String)>,
    /// The tables of `--keep`, which are kept besides those that the file names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<String>,
    /// The folder of the study whose kept answers the runs are played from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answers: Option<PathBuf>,
    /// Whether commands may be started, and files read anywhere.
    pub trust: bool,
    /// Which of the runs to play.
    pub shard: Shard,
}

impl StudyRequest {
    /// The whole of the study with this built-in name, or in this file, as it is written.
    pub fn open(registry: &Registry, study: &Path) -> Result<Self, Problem> {
        let source = Files::new(registry, &Recipe::new(study)).named(study, &registry.studies)?;
        Ok(Self {
            name: study.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            label: source.label.clone(),
            text: source.text.clone().unwrap_or_default(),
            folder: source.folder.clone(),
            is_built_in: source.is_trusted,
            default_society: registry.default_society.to_string(),
            seeds: None,
            flags: Vec::new(),
            keep: Vec::new(),
            answers: None,
            trust: false,
            shard: Shard::WHOLE,
        })
    }

    pub(super) fn tree(&self) -> Result<Node, Problem> {
        Node::parse(&Arc::new(Source {
            label: self.label.clone(),
            text: Some(self.text.clone()),
            folder: self.folder.clone(),
            is_trusted: self.is_built_in,
        }))
    }
}
