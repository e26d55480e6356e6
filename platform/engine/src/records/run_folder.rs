//! Opening a run's folder in order to read it: its format, whether it is complete, and its settings.
//!
//! Every reader opens a run through [`RunFolder`], so that none takes a run that was killed for a whole one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use greenroom_config::files;
use greenroom_world::{Name, Problem};
use serde::Deserialize;
use serde_json::Value;

use super::{DIGESTED, FORMAT, Folder};

/// The file of a run's settings, which is written before the first tick.
pub const SETTINGS_FILE: &str = "run-settings.json";
/// The file of a run's summary, which is written once all the records are complete.
pub const SUMMARY_FILE: &str = "run.json";
/// The text records that a command takes as its input.
const INPUTS: [&str; 5] =
    ["events.jsonl", "reports.jsonl", "stories.jsonl", "experience.jsonl", "behaviour.csv"];

/// The folder of a run, in a format that this version reads.
pub struct RunFolder {
    /// Where the folder is.
    pub path: PathBuf,
    /// False if the run was killed, could not write, or is still playing.
    pub is_complete: bool,
    /// The kinds of event that the run scored, unless the folder does not say.
    pub key_events: Option<Vec<Name>>,
    /// The run's seed, unless the folder does not say.
    pub seed: Option<u64>,
    /// The version of Greenroom that played it, unless the folder does not say.
    pub version: Option<String>,
    /// Its digest, if it reached its end.
    pub digest: Option<String>,
    /// After how many ticks it was stopped, if it was cut short.
    pub cut_short_at: Option<u64>,
    /// Every key of the society, or null if the folder does not say.
    society: Value,
}

/// The keys of the summary or the settings that readers need. A later format may give them any type.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Description {
    format: Value,
    key_events: Value,
    society: Value,
    metrics: Value,
    seed: Value,
    version: Value,
    digest: Value,
    ticks: Value,
    cut_short: Value,
}

impl RunFolder {
    /// Opens the run's folder that `path` is, or that it lies in. `None` if it has nothing to do with a run.
    /// A folder of a newer format is refused.
    pub fn open(path: &Path) -> Result<Option<Self>, Problem> {
        if path.is_dir() {
            return Self::open_folder(path);
        }
        let parent = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
        let run_in_parent = Self::open_folder(parent)?;
        // The file may be a link into a run's folder.
        if path.is_symlink()
            && let Ok(target) = path.canonicalize()
            && let Some(folder) = target.parent()
            && let Some(run) = Self::open_folder(folder)?
        {
            return Ok(Some(run));
        }
        Ok(run_in_parent)
    }

    /// Opens `folder` as a run's. `None` if it is not one, even if it is a file in one.
    pub fn open_folder(folder: &Path) -> Result<Option<Self>, Problem> {
        if !folder.is_dir() {
            return Ok(None);
        }
        // Folders from before there was a settings file have only their records to show, if the run was killed.
        let has_records = DIGESTED.iter().all(|stream| folder.join(format!("{stream}.jsonl")).is_file());
        let settings = read_description(folder, SETTINGS_FILE, has_records)?;
        let summary = read_description(folder, SUMMARY_FILE, has_records)?;
        if settings.is_none() && summary.is_none() && !has_records {
            return Ok(None);
        }
        let is_complete = summary.is_some();
        // The folder of a study's run has no summary, and its digest is among the settings.
        let digest =
            summary.as_ref().or(settings.as_ref()).and_then(|file| file.digest.as_str()).map(str::to_owned);
        let cut_short_at = summary
            .as_ref()
            .filter(|summary| summary.cut_short == true)
            .and_then(|summary| summary.ticks.as_u64());
        let description = settings.or(summary).unwrap_or_default();
        Ok(Some(Self {
            path: folder.to_owned(),
            is_complete,
            key_events: description.key_events(),
            seed: description.seed.as_u64(),
            version: description.version.as_str().map(str::to_owned),
            digest,
            cut_short_at,
            society: description.society,
        }))
    }

    /// Logs a warning if the run did not finish its records.
    pub fn warn_if_incomplete(&self) {
        if !self.is_complete {
            tracing::warn!(
                "the run in `{}` is incomplete: it was killed, could not write, or is still playing, and this is only what it recorded",
                files::printable(&self.path.display().to_string())
            );
        }
    }

    /// The group of each of these agents, as far as the folder says.
    pub fn groups_of(&self, agents: &BTreeSet<Name>) -> BTreeMap<Name, Name> {
        /// A line of `agents.jsonl`.
        #[derive(Deserialize)]
        struct Change {
            agent: Newcomer,
        }
        #[derive(Deserialize)]
        struct Newcomer {
            name: Name,
            group: Name,
        }
        let mut groups = BTreeMap::new();
        for &agent in agents {
            // A group without a `count` is one agent of its own name. Any other agent is `GROUP-NUMBER`.
            let keys_of = |group: &str| self.society["agents"].get(group);
            if keys_of(agent.as_str()).is_some_and(|keys| keys["count"].is_null()) {
                groups.insert(agent, agent);
            } else if let Some((group, _)) = agent.as_str().rsplit_once('-')
                && keys_of(group).is_some()
            {
                groups.insert(agent, Name::new(group));
            }
        }
        // Bots and people choose their own names. The file is missing if nobody joined, and may end in a torn line.
        let _ = Folder::existing(&self.path).read_each("agents", |Change { agent }| {
            groups.insert(agent.name, agent.group);
        });
        groups
    }

    /// The text of a file in the folder, less a last line that the run did not finish writing.
    pub(crate) fn read_text(&self, file: &Path) -> Result<String, Problem> {
        let real = file.canonicalize().unwrap_or_default();
        let is_record = INPUTS.iter().any(|name| file.ends_with(name) || real.ends_with(name));
        if self.is_complete || !is_record || !file.is_file() {
            return files::read_text(file);
        }
        let bytes = fs::read(file)
            .map_err(|error| Problem::new(format!("cannot read `{}`: {error}", file.display())))?;
        // The cut may fall inside a character, so this decodes without refusing anything.
        let mut text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        let last_line_start = text.rfind('\n').map_or(0, |newline| newline + 1);
        let last_record = serde_json::from_str::<Value>(&text[last_line_start..]);
        if !last_record.is_ok_and(|record| record.is_object()) {
            text.truncate(last_line_start);
        }
        Ok(text)
    }
}

/// Reads the summary or the settings. `None` if the file is missing, cut off, or some other program's.
fn read_description(folder: &Path, name: &str, is_run_folder: bool) -> Result<Option<Description>, Problem> {
    let path = folder.join(name);
    if !path.is_file() {
        return Ok(None);
    }
    let read = File::open(&path).map_err(serde_json::Error::io).and_then(Description::read);
    let description = match read {
        Ok(description) => description,
        Err(error) if error.is_eof() || !is_run_folder => return Ok(None),
        Err(error) => {
            return Err(Problem::new(format!("cannot read `{}`: {error}", path.display()))
                .help("restore the file as the run wrote it, or move it out of the folder"));
        }
    };
    let Some(format) = description.format.as_f64() else { return Ok(None) };
    if format > f64::from(FORMAT) {
        let folder = folder.display();
        let message = format!("`{folder}` has the format {format}, and this version reads up to {FORMAT}");
        return Err(Problem::new(message).help("use a newer Greenroom"));
    }
    Ok(Some(description))
}

impl Description {
    /// The summary of a large society is larger than a user's file may be, so it is read as a stream.
    fn read(file: File) -> serde_json::Result<Self> {
        let mut reader = BufReader::new(file);
        // serde would take the items of a list for the keys.
        if reader.fill_buf().is_ok_and(|start| start.starts_with(b"[")) {
            return Ok(Self::default());
        }
        serde_json::from_reader(reader)
    }

    /// The kinds of event that were scored. The settings list them. In a summary, they are the kinds that have a
    /// coverage by reports and by stories.
    fn key_events(&self) -> Option<Vec<Name>> {
        if let Some(kinds) = self.key_events.as_array() {
            return Some(kinds.iter().filter_map(Value::as_str).map(Name::new).collect());
        }
        let metrics = self.metrics.as_object()?;
        let is_scored = |kind: &&str| {
            ["reports", "stories"]
                .iter()
                .all(|claims| metrics.contains_key(&format!("coverage.{kind}.{claims}")))
        };
        let kinds = metrics.keys().filter_map(|name| name.strip_prefix("events."));
        Some(kinds.filter(is_scored).map(Name::new).collect())
    }
}
