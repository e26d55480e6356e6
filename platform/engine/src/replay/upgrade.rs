//! Completes the replay of an earlier version from the other records in its folder.
//!
//! Such a replay has no `roles` in its header. Its log lacks who joined, what really came of each team, and the
//! mediators' ratings.

use std::path::Path;

use greenroom_agents::messages::TeamOutcome;
use greenroom_world::{Name, Time};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::log::{self, TeamEnding};
use crate::records::Folder;

#[derive(Deserialize)]
struct AgentLine {
    time: Time,
    change: String,
    agent: Value,
}

#[derive(Deserialize)]
struct TeamLine {
    ended: Time,
    source: Name,
    team: u64,
    outcome: TeamOutcome,
    terms: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct RatingLine {
    time: Time,
    agent: Name,
    body: Value,
}

/// The entries that the replay with this header lacks, from the run's folder.
pub(super) fn missing_entries(header: &Value, folder: &Path) -> Vec<String> {
    let mut entries = Vec::new();
    if header.get("roles").is_some() {
        return entries;
    }
    // A run need not have any of these files, and one that was killed may end in a torn line.
    let folder = Folder::existing(folder);
    let _ = folder.read_each("agents", |AgentLine { time, change, mut agent }| {
        if change == log::JOINED && agent.is_object() {
            agent["anonymous"] = (agent["anonymous"] == true).into();
            entries.push(log::entry(time.tick(), log::JOINED, log::WORLD, &agent));
        }
    });
    let _ = folder.read_each("teams", |TeamLine { ended, source, team, outcome, terms }| {
        let ending = TeamEnding { team, outcome, formed: terms.is_some() };
        entries.push(log::entry(ended.tick(), log::TEAM_OUTCOME, source, &ending));
    });
    let _ = folder.read_each("ratings", |RatingLine { time, agent, body }| {
        entries.push(log::entry(time.tick(), log::RATINGS, agent, &body));
    });
    entries
}
