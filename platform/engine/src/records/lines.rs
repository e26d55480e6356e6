//! Reports and stories as lines of JSON, and reading files of events, reports or stories for scoring.

use std::collections::BTreeMap;
use std::path::Path;

use greenroom_agents::messages::{Claim, Story};
use greenroom_agents::runtime::Envelope;
use greenroom_config::files::read_text;
use greenroom_world::{Location, Name, Problem, Time};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::RunFolder;
use super::coverage::Entry;

/// A line of `reports.jsonl`. The platform sets its time and source, whatever the sender says.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReportLine {
    pub(crate) time: Time,
    #[serde(flatten)]
    pub(crate) claim: Claim,
    pub(crate) source: Name,
}

/// A line of `stories.jsonl`: one wording of a story, with the time when the story was first published.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoryLine {
    pub(crate) time: Time,
    /// The story in this wording.
    #[serde(flatten)]
    pub story: Story,
    /// The editor who published it.
    pub source: Name,
}

/// The claim with its `at` filled in and no later than `time`, and without a place that JSON cannot hold.
fn stamped(claim: &Claim, time: Time) -> Claim {
    let mut claim = claim.clone();
    claim.at = Some(claim.noticed(time));
    claim.place = claim.place.filter(|place| place.is_finite());
    claim
}

impl ReportLine {
    /// The line for a claim that was sent in `envelope`.
    pub fn new(claim: &Claim, envelope: &Envelope) -> Self {
        Self { time: envelope.time, claim: stamped(claim, envelope.time), source: envelope.from.id.name() }
    }
}

impl StoryLine {
    pub(crate) fn new(story: &Story, first_published: Time, source: Name) -> Self {
        let mut story = story.clone();
        story.claim = stamped(&story.claim, first_published);
        Self { time: first_published, story, source }
    }
}

/// Reads a file of events, which may lie in a run's folder.
pub fn read_events(path: &Path, run: Option<&RunFolder>) -> Result<Vec<Entry>, Problem> {
    let mut events = Vec::new();
    each_line(path, run, |line| {
        events.push(parse(line)?);
        Ok(())
    })?;
    Ok(events)
}

/// Reads a file of reports or stories. The stories of a run that did not finish have a line for each wording,
/// of which the last takes the place of the first.
pub fn read_claims(path: &Path, run: Option<&RunFolder>) -> Result<Vec<Entry>, Problem> {
    /// What marks a line as a story. In files from elsewhere these keys may hold anything.
    #[derive(Deserialize)]
    struct StoryKeys {
        id: Option<Value>,
        status: Option<IgnoredAny>,
    }
    let mut claims: Vec<Entry> = Vec::new();
    let mut story_indices = BTreeMap::new();
    each_line(path, run, |line| {
        let claim: Entry = parse(line)?;
        if claim.noticed() > claim.time {
            return Err(Problem::new("`at` is later than `time`")
                .help("a thing is noticed no later than it is claimed"));
        }
        let mut index = claims.len();
        if let Ok(StoryKeys { id: Some(id), status: Some(_) }) = serde_json::from_str(line)
            && let Some(id) = id.as_u64()
        {
            index = *story_indices.entry((claim.source, id, claim.time)).or_insert(index);
        }
        match claims.get_mut(index) {
            Some(earlier) => *earlier = claim,
            None => claims.push(claim),
        }
        Ok(())
    })?;
    Ok(claims)
}

/// Visits each line that is not blank, and says where any problem is.
fn each_line(
    path: &Path,
    run: Option<&RunFolder>,
    mut visit: impl FnMut(&str) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let text = match run {
        Some(run) => run.read_text(path)?,
        None => read_text(path)?,
    };
    for (index, line) in text.lines().enumerate() {
        if !line.trim().is_empty() {
            visit(line).map_err(|problem| problem.at(Location::line(path.display(), index + 1, line)))?;
        }
    }
    Ok(())
}

fn parse<T: DeserializeOwned>(line: &str) -> Result<T, Problem> {
    let help = r#"each line is one JSON object, such as {"time": 314.0, "kind": "flag-take", "subject": "blue", "player": "red-2"}"#;
    // serde_json counts lines too, but has seen only this one.
    serde_json::from_str(line).map_err(|error| {
        Problem::new(error.to_string().replace(" at line 1 column", " at column")).help(help)
    })
}
