//! The entries of a replay's log, each of which is `[tick, kind, source, body]`.

use greenroom_agents::messages::TeamOutcome;
use greenroom_world::Name;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub(super) const EVENT: &str = "event";
pub(super) const REPORT: &str = "report";
/// The kind of entry for one wording of a story.
pub const STORY: &str = "story";
/// The kind of entry for an agent that joins after the start. Its body is as in the header's `agents`.
pub const JOINED: &str = "joined";
pub(crate) const TEAM_OUTCOME: &str = "team-outcome";
pub(super) const RATINGS: &str = "ratings";
/// The source of what no agent said.
pub(super) const WORLD: Name = Name::fixed("world");

/// An entry that has been read, but for its body.
#[derive(Deserialize)]
pub struct LogEntry<'a> {
    /// When it was logged.
    pub tick: u64,
    /// What its body is.
    pub kind: Name,
    /// The agent that it came from, or `world`.
    pub source: Name,
    #[serde(borrow)]
    body: &'a RawValue,
}

impl<'a> LogEntry<'a> {
    /// Reads one entry. `None` if it is not one.
    pub fn parse(json: &'a str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    /// Its body, if that is a `T`.
    pub fn body<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.body.get()).ok()
    }
}

/// The body of a `team-outcome` entry: what really came of a request, whatever its mediator believes.
#[derive(Serialize, Deserialize)]
pub(crate) struct TeamEnding {
    pub(crate) team: u64,
    pub(crate) outcome: TeamOutcome,
    pub(crate) formed: bool,
}

impl TeamEnding {
    pub(super) fn has_succeeded(&self) -> bool {
        self.outcome == TeamOutcome::Succeeded
    }
}

/// An entry as JSON.
pub(crate) fn entry(tick: u64, kind: &str, source: Name, body: &impl Serialize) -> String {
    // Plain data can always be written.
    serde_json::to_string(&(tick, kind, source, body)).unwrap_or_default()
}

/// A line of a replay that has only these entries.
pub(super) fn line_of(entries: &[String]) -> String {
    format!("{{\"log\":[{}]}}\n", entries.join(","))
}
