//! The cache of models' answers: a folder with a file for each question, which many runs can share.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;

use greenroom_agents::language_model::Shape;
use greenroom_agents::runtime::Usage;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use ureq::http::Uri;
use xxhash_rust::xxh3::xxh3_128;

/// Where the answer to one question is kept.
pub(super) struct CacheEntry<'a> {
    folder: &'a Path,
    path: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    answer: Value,
    usage: Usage,
}

impl<'a> CacheEntry<'a> {
    /// The request names the model. The seed counts even where `options` has removed it from the request.
    pub(super) fn new(folder: &'a Path, url: &Uri, request: &Value, seed: u32) -> Self {
        let key = json!([url.to_string(), request, seed]).to_string();
        Self { folder, path: folder.join(format!("{:032x}.json", xxh3_128(key.as_bytes()))) }
    }

    /// The answer, with what it cost when it was new. A damaged entry counts as none, and is replaced.
    pub(super) fn read(&self, shape: &Shape) -> Option<(Value, Usage)> {
        let Contents { answer, usage } = serde_json::from_slice(&fs::read(&self.path).ok()?).ok()?;
        shape.check(&answer, "answer").ok()?;
        Some((answer, Usage { is_cached: true, ..usage }))
    }

    /// The run has its answer whether or not this works, so a failure is only a warning.
    pub(super) fn write(&self, answer: &Value, usage: Usage) {
        static WARNING: Once = Once::new();
        if let Err(error) = self.try_to_write(&Contents { answer: answer.clone(), usage }) {
            WARNING.call_once(|| {
                tracing::warn!("answers cannot be kept in the cache `{}`: {error}", self.folder.display());
            });
        }
    }

    /// Another run may read the entry at any moment, so it appears whole or not at all.
    fn try_to_write(&self, contents: &Contents) -> io::Result<()> {
        fs::create_dir_all(self.folder)?;
        let mut draft = NamedTempFile::new_in(self.folder)?;
        draft.write_all(&serde_json::to_vec(contents)?)?;
        draft.persist(&self.path)?;
        Ok(())
    }
}
