//! The one shape of events, reports and stories on disk, and reading JSON Lines.

use std::path::Path;

use glam::Vec3;
use greenroom_agents::messages::{Claim, Story};
use greenroom_agents::runtime::Envelope;
use greenroom_world::{Location, Name, Problem, Time};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files::read_text;

/// A report as it is written: stamped by the platform, whatever its sender says.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReportLine {
    pub(crate) time: Time,
    #[serde(flatten)]
    pub(crate) claim: Claim,
    pub(crate) source: Name,
}

/// A story as it is written: as last worded, at the time when it was first published.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct StoryLine {
    pub(crate) time: Time,
    #[serde(flatten)]
    pub(crate) story: Story,
    pub(crate) source: Name,
}

/// The claim with its `at` filled in and no later than `time`, and without a place that JSON cannot hold.
fn stamped(claim: &Claim, time: Time) -> Claim {
    let mut claim = claim.clone();
    (claim.at, claim.place) =
        (Some(claim.noticed(time)), claim.place.filter(|place| Vec3::is_finite(*place)));
    claim
}

impl ReportLine {
    pub(crate) fn new(claim: &Claim, envelope: &Envelope) -> Self {
        Self { time: envelope.time, claim: stamped(claim, envelope.time), source: envelope.from.id.name() }
    }
}

impl StoryLine {
    pub(super) fn new(story: &Story, first_published: Time, source: Name) -> Self {
        let mut story = story.clone();
        story.claim = stamped(&story.claim, first_published);
        Self { time: first_published, story, source }
    }
}

/// Reads one value from each line that is not blank. `check` may refuse a value.
pub(crate) fn read<T: DeserializeOwned>(
    path: &Path,
    check: impl Fn(&T) -> Result<(), Problem>,
) -> Result<Vec<T>, Problem> {
    let help = r#"each line is one JSON object, such as {"time": 314.0, "kind": "flag-take", "subject": "blue", "player": "red-2"}"#;
    let parse = |line: &str| {
        let value = serde_json::from_str(line).map_err(|error| {
            // serde_json counts lines too, but has seen only this one.
            Problem::new(error.to_string().replace(" at line 1 column", " at column")).help(help)
        })?;
        check(&value).map(|()| value)
    };
    let text = read_text(path)?;
    (text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()))
        .map(|(index, line)| {
            parse(line).map_err(|problem| problem.at(Location::line(path.display(), index + 1, line)))
        })
        .collect()
}
