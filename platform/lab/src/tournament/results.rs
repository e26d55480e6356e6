//! A tournament's results, as `tournament.json` stores them.

use greenroom_agents::editor::{Chief, Placing};
use serde::Serialize;

/// The version of the format of `tournament.json`.
const FORMAT: u32 = 1;

/// The standings, highlights and matches of a tournament.
#[derive(Serialize)]
pub struct Results {
    format: u32,
    version: &'static str,
    pub(super) name: String,
    /// How many matches were to be played.
    pub(super) planned: usize,
    /// The line-ups, best first.
    pub standings: Vec<Placing>,
    /// The chief editor's sentences on the most notable matches and players.
    pub highlights: Vec<String>,
    pub(super) matches: Vec<Match>,
}

/// A match that was started.
#[derive(Serialize)]
pub struct Match {
    /// The match's number in the schedule, from 1.
    pub number: usize,
    pub(super) red: String,
    pub(super) blue: String,
    /// The seed of the match's run.
    pub seed: u64,
    /// The run's folder, within the tournament's.
    pub(super) folder: String,
    pub(super) digest: Option<String>,
    /// Red's and blue's score. A match that failed has none, and is left out of the standings.
    pub(super) score: Option<[i64; 2]>,
    /// The chief editor's line on the match, or why the match failed.
    pub result: String,
}

impl Results {
    pub(super) fn new(name: String, planned: usize, chief: &mut Chief, matches: Vec<Match>) -> Self {
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION"),
            name,
            planned,
            standings: chief.standings(),
            highlights: chief.highlights(),
            matches,
        }
    }

    /// Whether every planned match was played to its end, and counts.
    pub fn is_complete(&self) -> bool {
        self.matches.iter().filter(|played| played.score.is_some()).count() == self.planned
    }
}
