//! What a run and its connections share. The run writes once, and each connection reads at its own pace, so
//! none can hold the run up or make it keep more.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use actix_web::web::Bytes;
use bytestring::ByteString;
use greenroom_agents::person::Seat;
use greenroom_engine::replay::{Entry, Replay, public_header};
use greenroom_world::{AgentId, Side};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};

/// A page that opens late gets this much of the past: many hours of a usual match.
const LOG_BYTES: usize = 32 << 20;
const BATCH_BYTES: usize = 256 << 10;

pub(super) struct Hub {
    pub(super) header: Value,
    pub(super) source: Source,
    /// Only the latest is kept: a connection that is slow misses some.
    pub(super) latest: watch::Sender<Latest>,
    /// For those who see all, and for the audience.
    logs: [Mutex<Log>; 2],
}

pub(super) enum Source {
    Live { stage: Value, requests: mpsc::SyncSender<Request> },
    Replay(Bytes),
}

#[derive(Clone, Default)]
pub(super) struct Latest {
    pub(super) stretch: ByteString,
    /// The clock and the score, for the audience.
    pub(super) board: ByteString,
    pub(super) is_over: bool,
}

/// What a connection wants of the run.
pub(super) enum Request {
    Control(Control),
    Join { name: String, side: Side, seat: Arc<Seat>, answer: oneshot::Sender<Result<AgentId, String>> },
    Leave(AgentId),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Control {
    Pause(bool),
    Step,
    Speed(f64),
}

#[derive(Default)]
struct Log {
    entries: VecDeque<String>,
    dropped: usize,
    bytes: usize,
}

impl Hub {
    pub(super) fn new(header: Value, source: Source) -> Self {
        Self { header, source, latest: watch::Sender::default(), logs: Default::default() }
    }

    /// The audience of a replay gets all of its stories at once.
    pub(super) fn of_replay(Replay { header, text, is_whole }: Replay) -> Self {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Stretch {
            log: Vec<Value>,
            frames: Vec<Frame>,
        }
        #[derive(Deserialize)]
        struct Frame {
            board: Option<Value>,
        }
        let (mut stories, mut scores) = (Vec::new(), Value::Null);
        for Stretch { log, frames } in
            text.lines().skip(1).map(|line| serde_json::from_str(line).unwrap_or_default())
        {
            stories.extend(log.iter().filter(|entry| entry[2] == header["editor"]).filter_map(Entry::public));
            scores = frames
                .into_iter()
                .rev()
                .find_map(|frame| frame.board)
                .map_or(scores, |board| board[0].clone());
        }
        let hub = Self::new(header, Source::Replay(text.into()));
        stories.into_iter().for_each(|story| hub.log(true).push(story));
        let mut board = hub.public_board(&scores, 0, true);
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
    pub(super) fn greeting(&self, is_public: bool) -> String {
        json!({ "header": if is_public { public_header(&self.header) } else { self.header.clone() } })
            .to_string()
    }

    /// The scoreboard as the audience gets it, which does not name a leader who has opted out.
    pub(super) fn public_board(&self, scores: &Value, tick: u64, is_over: bool) -> Value {
        let (mut board, best) = (
            json!({ "tick": tick, "red": scores["red"], "blue": scores["blue"], "over": is_over }),
            &scores["best"],
        );
        if !best.is_null() {
            let mut agents = self.header["agents"].as_array().into_iter().flatten();
            let may_be_named =
                agents.any(|agent| agent["name"] == best["player"] && agent["anonymous"] == false);
            board["best"] = json!({ "player": if may_be_named { best["player"].clone() } else { json!("Somebody") }, "points": best["points"] });
        }
        board
    }

    pub(super) fn publish(&self, entries: Vec<Entry>, latest: Latest) {
        for Entry { json, public } in entries {
            self.log(false).push(json);
            public.into_iter().for_each(|story| self.log(true).push(story));
        }
        self.latest.send_replace(latest);
    }

    /// A message with some of the entries from the `next` on, which it moves past them.
    pub(super) fn news(&self, is_public: bool, next: &mut usize) -> Option<String> {
        let (log, mut batch) = (self.log(is_public), String::new());
        let has_gap = *next < log.dropped;
        *next = log.dropped.max(*next);
        while let Some(entry) = log.entries.get(*next - log.dropped).filter(|_| batch.len() < BATCH_BYTES) {
            batch.extend([if batch.is_empty() { "" } else { "," }, entry]);
            *next += 1;
        }
        (!batch.is_empty()).then(|| format!("{{\"log\":[{batch}],\"gap\":{has_gap}}}"))
    }

    fn log(&self, is_public: bool) -> std::sync::MutexGuard<'_, Log> {
        self.logs[usize::from(is_public)].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Log {
    fn push(&mut self, entry: String) {
        self.bytes += entry.len();
        self.entries.push_back(entry);
        while self.bytes > LOG_BYTES
            && let Some(oldest) = self.entries.pop_front()
        {
            (self.bytes, self.dropped) = (self.bytes - oldest.len(), self.dropped + 1);
        }
    }
}
