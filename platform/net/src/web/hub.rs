//! The state that a run shares with its spectators: the latest frame, and the news and messages so far.
//!
//! The run publishes once, and each connection reads at its own pace. A slow connection misses frames but no news,
//! and no connection can slow the run or make it use more memory.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};

use actix_web::web::Bytes;
use bytestring::ByteString;
use greenroom_engine::replay::Replay;
use greenroom_world::AgentId;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::audience::{AudienceFilter, public_header};
use super::seats::Application;

/// A page that opens late gets this much of the log, which is many hours of a usual match.
const MAX_LOG_BYTES: usize = 32 << 20;
/// It gets this much of the agents' messages, which is about half an hour.
const MAX_MAIL_BYTES: usize = 8 << 20;
/// A message takes no more items of a backlog once it has this many bytes of them.
const BATCH_BYTES: usize = 256 << 10;

pub(super) struct Hub {
    /// The replay format's header, which describes the society.
    pub(super) header: Value,
    pub(super) source: Source,
    /// The run's folder, if it has one.
    pub(super) folder: Option<PathBuf>,
    pub(super) latest: watch::Sender<Latest>,
    /// Whether the server goes on now that its live run is over.
    pub(super) stays: AtomicBool,
    /// By [`Topic`].
    backlogs: [Mutex<Backlog>; 3],
}

/// Who is looking, which decides how much they are told.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spectator {
    /// Sees everything, and controls the clock.
    Watcher,
    /// Sees only the stories and the score.
    Audience,
}

/// What is kept for pages that open late or fall behind.
#[derive(Clone, Copy)]
pub(super) enum Topic {
    /// The whole log.
    Log,
    /// The audience's part of the log.
    Stories,
    /// The agents' messages. An item is all those between two frames.
    Mail,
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
    pub(super) frame: ByteString,
    /// The message for the audience: the clock and the score.
    pub(super) board: ByteString,
    pub(super) is_over: bool,
}

/// What a connection asks of the run.
pub(super) enum Request {
    Control(Control),
    Join(Application),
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

/// The most recent items of one topic, as JSON.
#[derive(Default)]
struct Backlog {
    items: VecDeque<String>,
    /// How many earlier items have been dropped.
    dropped: usize,
    bytes: usize,
}

impl Hub {
    pub(super) fn new(header: Value, source: Source, folder: Option<PathBuf>) -> Self {
        Self {
            header,
            source,
            folder,
            latest: watch::Sender::default(),
            stays: false.into(),
            backlogs: Default::default(),
        }
    }

    /// A hub for a replay. Its audience gets all the stories and the final score at once.
    pub(super) fn of_replay(replay: Replay) -> Self {
        let mut audience = AudienceFilter::new(&replay.header);
        let stories: Vec<String> = replay.log().iter().filter_map(|entry| audience.read(entry)).collect();
        let mut board = audience.board(&replay.final_scores(), 0, true);
        if !replay.is_whole {
            board["incomplete"] = true.into();
        }
        let hub = Self::new(replay.header, Source::Replay(replay.text.into()), replay.folder);
        for story in stories {
            hub.append(Topic::Stories, story);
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

    /// Adds to a backlog. Connections read it when the next frame wakes them.
    pub(super) fn append(&self, topic: Topic, item: String) {
        let max_bytes = match topic {
            Topic::Log | Topic::Stories => MAX_LOG_BYTES,
            Topic::Mail => MAX_MAIL_BYTES,
        };
        let mut backlog = self.backlog(topic);
        backlog.bytes += item.len();
        backlog.items.push_back(item);
        while backlog.bytes > max_bytes
            && let Some(oldest) = backlog.items.pop_front()
        {
            backlog.bytes -= oldest.len();
            backlog.dropped += 1;
        }
    }

    /// A message with the next items of a backlog, or `None` if there are no more yet. `cursor` counts the items
    /// that the connection is past, and is advanced.
    pub(super) fn next_message(&self, topic: Topic, cursor: &mut usize) -> Option<String> {
        let backlog = self.backlog(topic);
        let has_gap = *cursor < backlog.dropped;
        if has_gap {
            *cursor = backlog.dropped;
        }
        let mut batch = String::new();
        while batch.len() < BATCH_BYTES
            && let Some(item) = backlog.items.get(*cursor - backlog.dropped)
        {
            if !batch.is_empty() {
                batch.push(',');
            }
            batch.push_str(item);
            *cursor += 1;
        }
        let key = match topic {
            Topic::Log | Topic::Stories => "log",
            Topic::Mail => "mail",
        };
        if batch.is_empty() { None } else { Some(format!(r#"{{"{key}":[{batch}],"gap":{has_gap}}}"#)) }
    }

    fn backlog(&self, topic: Topic) -> MutexGuard<'_, Backlog> {
        self.backlogs[topic as usize].lock().unwrap_or_else(PoisonError::into_inner)
    }
}
