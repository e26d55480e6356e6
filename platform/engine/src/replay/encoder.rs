//! Encoding a run as the JSON that the viewer reads, one stretch of ticks at a time.
//!
//! A live page and a replay get the same JSON, so the viewer has one reader for both.

use std::collections::BTreeMap;

use greenroom_agents::messages::{Advertise, Report, Story, TeamLog};
use greenroom_agents::presenter::Narrator;
use greenroom_agents::runtime::{Envelope, Notion, Thoughts};
use greenroom_world::{AgentId, Event, Name, Scene, Span};
use serde::Serialize;
use serde_json::{Value, json};

use super::frames::FrameEncoder;
use super::json_list::JsonList;
use crate::society::Society;

/// How many of a message's receivers are listed.
const MAX_RECEIVERS: usize = 12;
/// A message's body is left out if it is longer than this.
const MAX_MESSAGE_BYTES: usize = 4000;
const MAX_REMARKS_PER_TICK: usize = 20;
/// The keys of a story that the audience may see.
const PUBLIC_STORY_KEYS: [&str; 9] =
    ["id", "at", "kind", "subject", "player", "status", "withdrawn", "text", "importance"];

/// How much of a stretch's messages and thoughts is kept.
#[derive(Clone, Copy)]
pub struct Detail {
    /// How many messages are listed.
    pub listed_messages: usize,
    /// How many of the listed messages of each kind come with their contents.
    pub contents_per_kind: usize,
    /// Whether thoughts that have not changed are left out. A stretch then does not stand alone.
    pub skips_repeats: bool,
}

/// An entry of the log: an event, remark, report, story, advert or team. A live page may skip frames, but not these.
pub struct Entry {
    /// `[tick, kind, sender, body]`.
    pub json: String,
    /// The entry as the audience gets it, if it does.
    pub public: Option<String>,
}

/// The encoder of a run. It holds the present stretch: its frames, messages, thoughts and log.
pub struct StretchEncoder {
    detail: Detail,
    narrator: Narrator,
    /// The name of the editor whose stories the audience gets, or null.
    audience_editor: Value,
    frame_encoder: FrameEncoder,
    frames: JsonList,
    mail: JsonList,
    thoughts: JsonList,
    log: Vec<Entry>,
    log_bytes: usize,
    /// How many messages of each kind the stretch lists.
    listed_by_kind: BTreeMap<Name, usize>,
    /// Each agent's last thoughts as JSON, to tell a repeat.
    last_thoughts: BTreeMap<AgentId, Vec<u8>>,
}

/// A point in a stretch: how many bytes each list had, and how many entries the log.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Offsets {
    frames: usize,
    mail: usize,
    thoughts: usize,
    log: usize,
}

/// A story with the words in which the viewer shows it.
#[derive(Serialize)]
struct NarratedStory<'a> {
    #[serde(flatten)]
    story: &'a Story,
    text: String,
    importance: f32,
}

impl StretchEncoder {
    /// The encoder for a run of `society`, whose [`header`](super::header()) the viewer has been given.
    pub fn new(society: &Society, header: &Value, detail: Detail) -> Self {
        Self {
            detail,
            narrator: Narrator::new(society.setting.stage.clone()),
            audience_editor: header["editor"].clone(),
            frame_encoder: FrameEncoder::default(),
            frames: JsonList::default(),
            mail: JsonList::default(),
            thoughts: JsonList::default(),
            log: Vec::new(),
            log_bytes: 0,
            listed_by_kind: BTreeMap::new(),
            last_thoughts: BTreeMap::new(),
        }
    }

    /// Adds a frame of the scene.
    pub fn frame(&mut self, scene: &Scene) {
        self.frame_encoder.encode(scene, &mut self.frames);
    }

    /// Logs what is said in the scene.
    pub fn chat(&mut self, scene: &Scene) {
        for remark in scene.chat.iter().take(MAX_REMARKS_PER_TICK) {
            let body =
                json!({ "side": remark.side, "channel": remark.channel, "text": remark.text }).to_string();
            self.add_to_log("chat", scene.time.tick(), remark.speaker.name(), &body);
        }
    }

    /// Logs an event.
    pub fn event(&mut self, event: &Event) {
        let body = serde_json::to_string(event).unwrap_or_else(|_| "null".into());
        self.add_to_log("event", event.time.tick(), Name::fixed("world"), &body);
    }

    /// Lists a message while the stretch has room. A story, report, team or advert is also logged.
    pub fn message(&mut self, envelope: &Envelope) {
        self.log_message(envelope);
        if self.mail.item_count() < self.detail.listed_messages && !envelope.to.is_empty() {
            self.list_message(envelope);
        }
    }

    fn log_message(&mut self, envelope: &Envelope) {
        let tick = envelope.time.tick();
        let sender = envelope.from.id.name();
        if let Some(story) = envelope.open::<Story>() {
            let (text, importance) = self.narrator.tell(&story.claim);
            let narrated = NarratedStory { story, text, importance };
            let body = serde_json::to_string(&narrated).unwrap_or_else(|_| "null".into());
            let is_public = self.audience_editor == sender.as_str();
            let entry = self.add_to_log("story", tick, sender, &body);
            if is_public && let Ok(parsed) = serde_json::from_str(&entry.json) {
                entry.public = Entry::public(&parsed);
            }
        } else if envelope.open::<Report>().is_some()
            || envelope.open::<TeamLog>().is_some()
            || envelope.open::<Advertise>().is_some()
        {
            let body = envelope.to_json_text().unwrap_or_else(|_| "null".into());
            self.add_to_log(envelope.kind.as_str(), tick, sender, &body);
        }
    }

    fn list_message(&mut self, envelope: &Envelope) {
        let listed = self.listed_by_kind.entry(envelope.kind).or_default();
        *listed += 1;
        let body = if *listed <= self.detail.contents_per_kind {
            envelope.to_json_text().ok().filter(|body| body.len() <= MAX_MESSAGE_BYTES)
        } else {
            None
        };
        let receivers = &envelope.to[..envelope.to.len().min(MAX_RECEIVERS)];
        self.mail.push(&(envelope.time.tick(), envelope.from.id.name(), receivers, envelope.kind, body));
    }

    /// Adds what an agent is doing, the options that it weighed, and what it believes and sees.
    pub fn thoughts(&mut self, tick: u64, agent: AgentId, thoughts: &Thoughts) {
        let in_hundredths = |worth: f32| (worth * 100.0).round() as i32;
        let options: Vec<_> =
            thoughts.options.iter().map(|(what, worth)| (what, in_hundredths(*worth))).collect();
        let beliefs: Vec<_> = thoughts.beliefs.iter().map(|notion| notion_row(notion, tick)).collect();
        let sights: Vec<_> = thoughts.sights.iter().map(|notion| notion_row(notion, tick)).collect();
        if self.detail.skips_repeats && options.is_empty() {
            let json =
                serde_json::to_vec(&(&thoughts.doing, &options, &beliefs, &sights)).unwrap_or_default();
            if self.last_thoughts.get(&agent) == Some(&json) {
                return;
            }
            self.last_thoughts.insert(agent, json);
        } else {
            self.last_thoughts.remove(&agent);
        }
        self.thoughts.push(&(tick, agent, &thoughts.doing, options, beliefs, sights));
    }

    /// Adds an entry that the audience does not get, and returns it. `body` is JSON.
    fn add_to_log(&mut self, kind: &str, tick: u64, sender: Name, body: &str) -> &mut Entry {
        let json = format!("[{tick},\"{kind}\",{},{body}]", json!(sender));
        self.log_bytes += json.len();
        let index = self.log.len();
        self.log.push(Entry { json, public: None });
        &mut self.log[index]
    }

    pub(super) fn log_bytes(&self) -> usize {
        self.log_bytes
    }

    /// How far the stretch has got.
    pub(super) fn offsets(&self) -> Offsets {
        Offsets {
            frames: self.frames.byte_count(),
            mail: self.mail.byte_count(),
            thoughts: self.thoughts.byte_count(),
            log: self.log.len(),
        }
    }

    /// A line of a replay with what the stretch has gained since `offsets`.
    pub(super) fn line_since(&self, offsets: Offsets) -> String {
        let log: Vec<&str> = self.log[offsets.log..].iter().map(|entry| entry.json.as_str()).collect();
        format!("{{{},\"log\":[{}]}}", self.lists_since(offsets), log.join(","))
    }

    fn lists_since(&self, offsets: Offsets) -> String {
        format!(
            "\"frames\":[{}],\"mail\":[{}],\"thoughts\":[{}]",
            self.frames.since(offsets.frames),
            self.mail.since(offsets.mail),
            self.thoughts.since(offsets.thoughts)
        )
    }

    /// Starts a new stretch.
    pub(super) fn clear(&mut self) {
        self.frame_encoder.restart();
        self.frames.clear();
        self.mail.clear();
        self.thoughts.clear();
        self.log.clear();
        self.log_bytes = 0;
        self.listed_by_kind.clear();
    }

    /// Ends the stretch, for a live page. Gives its lists as keys to go between braces, and its log.
    pub fn take_stretch(&mut self) -> (String, Vec<Entry>) {
        let lists = self.lists_since(Offsets::default());
        let log = std::mem::take(&mut self.log);
        self.clear();
        (lists, log)
    }
}

/// A notion as `[about, state, place, age]`, in whole metres and seconds.
fn notion_row(notion: &Notion, tick: u64) -> impl Serialize {
    let place = notion.place.map(|place| [place.x as i32, place.y as i32]);
    let age = notion.time.map(|time| tick.saturating_sub(time.tick()) / Span::seconds(1).ticks());
    (notion.about, notion.state, place, age)
}

impl Entry {
    /// A story as the audience gets it, from its entry in the log. `None` for any other kind of entry.
    pub fn public(entry: &Value) -> Option<String> {
        let [tick, kind, _sender, story, ..] = entry.as_array()?.as_slice() else { return None };
        if kind != "story" {
            return None;
        }
        let mut public = serde_json::Map::new();
        for key in PUBLIC_STORY_KEYS {
            if let Some(value) = story.get(key) {
                public.insert(key.to_owned(), value.clone());
            }
        }
        Some(json!([tick, "story", "editor", public]).to_string())
    }
}
