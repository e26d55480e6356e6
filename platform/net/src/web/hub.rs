//! The state that a run shares with its spectators: the latest frame, and a log of the news so far.
//!
//! The run publishes once, and each connection reads at its own pace. A slow connection misses frames but no news,
//! and no connection can slow the run or make it use more memory.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use actix_web::web::Bytes;
use bytestring::ByteString;
use greenroom_agents::person::Seat;
use greenroom_engine::replay::{Entry, Replay, public_header};
use greenroom_world::{AgentId, Side};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};

/// A page that opens late gets this much of the past, which is many hours of a usual match.
const MAX_LOG_BYTES: usize = 32 << 20;
/// A message takes no more log entries once it has this many bytes of them.
const BATCH_BYTES: usize = 256 << 10;
/// A log entry is `[tick, kind, source, body]`.
const SOURCE_INDEX: usize = 2;

pub(super) struct Hub {
    /// The replay format's header, which describes the society.
    pub(super) header: Value,
    pub(super) source: Source,
    pub(super) latest: watch::Sender<Latest>,
    full_log: Mutex<Log>,
    audience_log: Mutex<Log>,
}

/// Who is looking, which decides how much they are told.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spectator {
    /// Sees everything, and controls the clock.
    Watcher,
    /// Sees only the stories and the score.
    Audience,
}

/// What the server shows.
pub(super) enum Source {
    Live {
        /// The part of the header that a player may know: the map and the rules.
        stage: Value,
        requests: mpsc::SyncSender<Request>,
    },
    /// A replay's unpacked text. The page plays it back, so seeking needs nothing of the server.
    Replay(Bytes),
}

/// What the run last published. Both messages are empty until it has.
#[derive(Clone, Default)]
pub(super) struct Latest {
    /// The message for watchers. It has the JSON of a line of a replay, so the page needs only one reader.
    pub(super) stretch: ByteString,
    /// The message for the audience: the clock and the score.
    pub(super) board: ByteString,
    pub(super) is_over: bool,
}

/// What a connection asks of the run.
pub(super) enum Request {
    Control(Control),
    Join {
        name: String,
        side: Side,
        offers: Vec<String>,
        seat: Arc<Seat>,
        answer: oneshot::Sender<Result<AgentId, String>>,
    },
    Leave(AgentId),
}

/// A watcher's command to the run's clock.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Control {
    Pause(bool),
    Step,
    Speed(f64),
}

/// The most recent log entries, as JSON.
#[derive(Default)]
struct Log {
    entries: VecDeque<String>,
    /// How many earlier entries have been dropped.
    dropped: usize,
    bytes: usize,
}

/// The parts of a replay's line that concern the audience.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ReplayLine {
    log: Vec<Value>,
    frames: Vec<ReplayFrame>,
}

#[derive(Deserialize)]
struct ReplayFrame {
    /// `[scores, phase]`, in a frame in which either has changed.
    board: Option<Value>,
}

impl Hub {
    pub(super) fn new(header: Value, source: Source) -> Self {
        Self {
            header,
            source,
            latest: watch::Sender::default(),
            full_log: Mutex::default(),
            audience_log: Mutex::default(),
        }
    }

    /// A hub for a replay. Its audience gets all the stories and the final score at once.
    pub(super) fn of_replay(Replay { header, text, is_whole }: Replay) -> Self {
        let mut stories = Log::default();
        let mut final_scores = Value::Null;
        for line in text.lines().skip(1) {
            let line: ReplayLine = serde_json::from_str(line).unwrap_or_default();
            let editors_entries = line.log.iter().filter(|entry| entry[SOURCE_INDEX] == header["editor"]);
            for story in editors_entries.filter_map(Entry::public) {
                stories.push(story);
            }
            if let Some(board) = line.frames.into_iter().rev().find_map(|frame| frame.board) {
                final_scores = board[0].clone();
            }
        }
        let hub =
            Self { audience_log: Mutex::new(stories), ..Self::new(header, Source::Replay(text.into())) };
        let mut board = hub.public_board(&final_scores, 0, true);
        if !is_whole {
            board["incomplete"] = true.into();
        }
        hub.latest.send_replace(Latest {
            board: board.to_string().into(),
            is_over: true,
            ..Latest::default()
        });
        hub
    }

    /// The first message of a connection.
    pub(super) fn greeting(&self, spectator: Spectator) -> String {
        let header = match spectator {
            Spectator::Watcher => self.header.clone(),
            Spectator::Audience => public_header(&self.header),
        };
        json!({ "header": header }).to_string()
    }

    /// The scoreboard as the audience gets it. It does not name a leader who is anonymous.
    pub(super) fn public_board(&self, scores: &Value, tick: u64, is_over: bool) -> Value {
        let mut board = json!({ "tick": tick, "over": is_over });
        for (side, score) in scores.as_object().into_iter().flatten().filter(|(_, score)| score.is_number()) {
            board[side] = score.clone();
        }
        let leader = &scores["best"];
        if !leader.is_null() {
            let player =
                if self.may_name(&leader["player"]) { leader["player"].clone() } else { json!("Somebody") };
            board["best"] = json!({ "player": player, "points": leader["points"] });
        }
        board
    }

    fn may_name(&self, player: &Value) -> bool {
        let Some(agents) = self.header["agents"].as_array() else { return false };
        agents.iter().any(|agent| agent["name"] == *player && agent["anonymous"] == false)
    }

    /// Appends to the logs, replaces the latest frame, and wakes the connections.
    pub(super) fn publish(&self, entries: Vec<Entry>, latest: Latest) {
        for entry in entries {
            self.log(Spectator::Watcher).push(entry.json);
            if let Some(story) = entry.public {
                self.log(Spectator::Audience).push(story);
            }
        }
        self.latest.send_replace(latest);
    }

    /// A message with the next log entries, or `None` if there are no more yet. `cursor` counts the entries that
    /// the connection is past, and is advanced.
    pub(super) fn next_log_message(&self, spectator: Spectator, cursor: &mut usize) -> Option<String> {
        let log = self.log(spectator);
        let has_gap = *cursor < log.dropped;
        if has_gap {
            *cursor = log.dropped;
        }
        let mut batch = String::new();
        while batch.len() < BATCH_BYTES
            && let Some(entry) = log.entries.get(*cursor - log.dropped)
        {
            if !batch.is_empty() {
                batch.push(',');
            }
            batch.push_str(entry);
            *cursor += 1;
        }
        if batch.is_empty() {
            return None;
        }
        Some(format!(r#"{{"log":[{batch}],"gap":{has_gap}}}"#))
    }

    fn log(&self, spectator: Spectator) -> MutexGuard<'_, Log> {
        let log = match spectator {
            Spectator::Watcher => &self.full_log,
            Spectator::Audience => &self.audience_log,
        };
        log.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Log {
    fn push(&mut self, entry: String) {
        self.bytes += entry.len();
        self.entries.push_back(entry);
        while self.bytes > MAX_LOG_BYTES
            && let Some(oldest) = self.entries.pop_front()
        {
            self.bytes -= oldest.len();
            self.dropped += 1;
        }
    }
}
