//! Turning a run into the JSON that the viewer reads, a stretch at a time, for a replay or for a live page.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_agents::messages::{Advertise, Report, Story, TeamLog};
use greenroom_agents::presenter::Narrator;
use greenroom_agents::runtime::{Envelope, Notion, Thoughts};
use greenroom_world::bodies::Item;
use greenroom_world::{AgentId, Event, Name, Phase, Scene, Scores, Side};
use serde::Serialize;
use serde_json::{Value, json};

use crate::society::Society;

const MOST_RECEIVERS: usize = 12;
const MOST_BODY_BYTES: usize = 4000;

/// How much of a stretch's mail is kept.
#[derive(Clone, Copy)]
pub struct Detail {
    pub messages: usize,
    pub bodies_of_a_kind: usize,
    /// Whether thoughts that have not changed are left out. A stretch then does not stand alone.
    pub skips_repeats: bool,
}

/// One thing that happened, which a viewer must not miss as it may miss a frame.
pub struct Entry {
    pub json: String,
    /// What the audience is told of it.
    pub public: Option<String>,
}

pub struct Reel {
    detail: Detail,
    narrator: Narrator,
    editor: Value,
    frames: List,
    mail: List,
    thoughts: List,
    log: Vec<Entry>,
    log_bytes: usize,
    /// The stretch's last frame, from which the next is told as differences.
    last: Option<State>,
    spare: State,
    bodies_kept: BTreeMap<Name, usize>,
    last_thoughts: BTreeMap<AgentId, Vec<u8>>,
}

/// A point in a stretch: how many bytes each list had, and how many entries the log.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Mark {
    frames: usize,
    mail: usize,
    thoughts: usize,
    log: usize,
}

/// A JSON array that is being written.
#[derive(Default)]
struct List {
    bytes: Vec<u8>,
    length: usize,
}

#[derive(Default)]
struct State {
    cast: Vec<AgentId>,
    bodies: Vec<i32>,
    objects: Vec<ObjectRow>,
    /// Whether each is there.
    items: Vec<bool>,
    board: (Scores, Option<Phase>),
}

type ObjectRow = (Name, Name, Option<Side>, Name, Option<AgentId>, Option<[i32; 3]>);

#[derive(Serialize)]
struct Frame<'a> {
    tick: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cast: Option<&'a Vec<AgentId>>,
    bodies: Vec<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    objects: Option<&'a Vec<ObjectRow>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Vec<(Name, [i32; 3])>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    board: Option<&'a (Scores, Option<Phase>)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shots: Vec<[i32; 3]>,
}

#[derive(Serialize)]
struct Told<'a> {
    #[serde(flatten)]
    story: &'a Story,
    text: String,
    importance: f32,
}

impl List {
    fn push(&mut self, item: &impl Serialize) {
        self.bytes.extend((self.length > 0).then_some(b','));
        self.length += 1;
        // Writing plain data to memory cannot fail.
        let _ = serde_json::to_writer(&mut self.bytes, item);
    }

    /// The items that were pushed since the list had so many bytes.
    fn since(&self, bytes: usize) -> &str {
        str::from_utf8(&self.bytes[bytes..]).unwrap_or_default().trim_start_matches(',')
    }
}

impl State {
    fn clear(&mut self, board: (Scores, Option<Phase>)) {
        self.board = board;
        self.cast.clear();
        self.bodies.clear();
        self.objects.clear();
        self.items.clear();
    }
}

/// This is `round`, which would be a call on processors without SSE4.
fn nearest(number: f32) -> i32 {
    (f64::from(number) + 0.5f64.copysign(number.into())) as i32
}

fn decimetres(point: Vec3) -> [i32; 3] {
    (point * 10.0).to_array().map(nearest)
}

impl Reel {
    pub fn new(society: &Society, header: &Value, detail: Detail) -> Self {
        let (frames, mail, thoughts, log, last, spare, bodies_kept, last_thoughts) = Default::default();
        let (narrator, editor) = (Narrator::new(society.setting.stage.clone()), header["editor"].clone());
        Self {
            detail,
            narrator,
            editor,
            frames,
            mail,
            thoughts,
            log,
            log_bytes: 0,
            last,
            spare,
            bodies_kept,
            last_thoughts,
        }
    }

    pub fn frame(&mut self, scene: &Scene) {
        let mut now = std::mem::take(&mut self.spare);
        now.clear((scene.scores, scene.phase));
        for body in &scene.bodies {
            let side = [Side::Red, Side::Blue].iter().position(|side| *side == body.side).unwrap_or(2) as i32;
            let marks = side | i32::from(body.is_firing) << 2 | i32::from(body.hit_from.is_some()) << 3;
            let degrees = nearest(libm::atan2f(body.facing.y, body.facing.x).to_degrees());
            now.cast.push(body.id);
            let [x, y, z] = decimetres(body.position);
            now.bodies.extend([x, y, z, degrees, (body.health * 100.0).ceil() as i32, marks]);
        }
        let lying =
            |object: &greenroom_world::Object| object.carrier.is_none().then(|| decimetres(object.position));
        now.objects.extend(
            scene.objects.iter().map(|own| (own.id, own.kind, own.side, own.state, own.carrier, lying(own))),
        );
        now.items.extend(scene.items.iter().map(|item| item.is_there));
        let item = |item: &Item| item.is_there.then(|| (item.kind, decimetres(item.position)));
        let last = self.last.as_ref();
        let same_cast = last.filter(|last| last.cast == now.cast);
        let differences = |last: &State| {
            now.bodies.iter().zip(&last.bodies).map(|(now, before)| now.wrapping_sub(*before)).collect()
        };
        self.frames.push(&Frame {
            tick: scene.time.tick(),
            cast: same_cast.is_none().then_some(&now.cast),
            bodies: same_cast.map_or_else(|| now.bodies.clone(), differences),
            objects: last.is_none_or(|last| last.objects != now.objects).then_some(&now.objects),
            items: last
                .is_none_or(|last| last.items != now.items)
                .then(|| scene.items.iter().filter_map(item).collect()),
            board: last.is_none_or(|last| last.board != now.board).then_some(&now.board),
            shots: scene.projectiles.iter().map(|shot| decimetres(shot.position)).collect(),
        });
        self.spare = self.last.replace(now).unwrap_or_default();
    }

    pub fn chat(&mut self, scene: &Scene) {
        for remark in scene.chat.iter().take(20) {
            self.log(
                "chat",
                scene.time.tick(),
                remark.speaker.name(),
                &json!({ "side": remark.side, "channel": remark.channel, "text": remark.text }).to_string(),
                false,
            );
        }
    }

    pub fn event(&mut self, event: &Event) {
        self.log(
            "event",
            event.time.tick(),
            Name::fixed("world"),
            &serde_json::to_string(event).unwrap_or("null".into()),
            false,
        );
    }

    pub fn message(&mut self, envelope: &Envelope) {
        let (tick, from) = (envelope.time.tick(), envelope.from.id.name());
        if let Some(story) = envelope.open::<Story>() {
            let (text, importance) = self.narrator.tell(&story.claim);
            let body = serde_json::to_string(&Told { story, text, importance }).unwrap_or("null".into());
            self.log("story", tick, from, &body, self.editor == from.as_str());
        } else if envelope.open::<Report>().is_some()
            || envelope.open::<TeamLog>().is_some()
            || envelope.open::<Advertise>().is_some()
        {
            self.log(
                envelope.kind.as_str(),
                tick,
                from,
                &envelope.to_json_text().unwrap_or("null".into()),
                false,
            );
        }
        if self.mail.length < self.detail.messages && !envelope.to.is_empty() {
            let kept = self.bodies_kept.entry(envelope.kind).or_default();
            *kept += 1;
            let body =
                (*kept <= self.detail.bodies_of_a_kind).then(|| envelope.to_json_text().ok()).flatten();
            let receivers = &envelope.to[..envelope.to.len().min(MOST_RECEIVERS)];
            self.mail.push(&(
                tick,
                from,
                receivers,
                envelope.kind,
                body.filter(|body| body.len() <= MOST_BODY_BYTES),
            ));
        }
    }

    pub fn thoughts(&mut self, tick: u64, agent: AgentId, thoughts: &Thoughts) {
        let notions = |notions: &[Notion]| {
            let age = |time: greenroom_world::Time| tick.saturating_sub(time.tick()) / 10;
            let metres = |place: Vec3| [place.x as i32, place.y as i32];
            Vec::from_iter(
                notions.iter().map(|own| (own.about, own.state, own.place.map(metres), own.time.map(age))),
            )
        };
        let options = Vec::from_iter(
            thoughts.options.iter().map(|(what, worth)| (what, (worth * 100.0).round() as i32)),
        );
        let account = (&thoughts.doing, options, notions(&thoughts.beliefs), notions(&thoughts.sights));
        if self.detail.skips_repeats && thoughts.options.is_empty() {
            let written = serde_json::to_vec(&account).unwrap_or_default();
            if self.last_thoughts.insert(agent, written.clone()) == Some(written) {
                return;
            }
        } else {
            self.last_thoughts.remove(&agent);
        }
        self.thoughts.push(&(tick, agent, account.0, account.1, account.2, account.3));
    }

    /// `body` is JSON.
    fn log(&mut self, kind: &str, tick: u64, from: Name, body: &str, is_public: bool) {
        let json = format!("[{tick},\"{kind}\",{},{body}]", json!(from));
        let public = is_public.then(|| Entry::public(&serde_json::from_str(&json).ok()?)).flatten();
        self.log_bytes += json.len();
        self.log.push(Entry { json, public });
    }

    pub(super) fn log_bytes(&self) -> usize {
        self.log_bytes
    }

    pub(super) fn mark(&self) -> Mark {
        Mark {
            frames: self.frames.bytes.len(),
            mail: self.mail.bytes.len(),
            thoughts: self.thoughts.bytes.len(),
            log: self.log.len(),
        }
    }

    /// A line of a replay with what the stretch has gained since `mark`.
    pub(super) fn line_since(&self, mark: Mark) -> String {
        let log: Vec<&str> = self.log[mark.log..].iter().map(|entry| entry.json.as_str()).collect();
        format!("{{{},\"log\":[{}]}}", self.lists_since(mark), log.join(","))
    }

    fn lists_since(&self, mark: Mark) -> String {
        format!(
            "\"frames\":[{}],\"mail\":[{}],\"thoughts\":[{}]",
            self.frames.since(mark.frames),
            self.mail.since(mark.mail),
            self.thoughts.since(mark.thoughts)
        )
    }

    /// Starts a new stretch.
    pub(super) fn clear(&mut self) {
        for list in [&mut self.frames, &mut self.mail, &mut self.thoughts] {
            list.bytes.clear();
            list.length = 0;
        }
        self.log.clear();
        self.log_bytes = 0;
        self.last = None;
        self.bodies_kept.clear();
    }

    /// Ends the stretch, for a live page. Gives its lists as keys to go between braces, and its log.
    pub fn take_stretch(&mut self) -> (String, Vec<Entry>) {
        let taken = (self.lists_since(Mark::default()), std::mem::take(&mut self.log));
        self.clear();
        taken
    }
}

impl Entry {
    /// A story as the audience gets it, from its entry in the log.
    pub fn public(entry: &Value) -> Option<String> {
        let story = entry.get(3).filter(|_| entry[1] == "story")?;
        let keys = ["id", "at", "kind", "subject", "player", "status", "withdrawn", "text", "importance"];
        let kept: Value =
            keys.into_iter().filter_map(|key| Some((key.to_owned(), story.get(key)?.clone()))).collect();
        Some(json!([entry[0], "story", "editor", kept]).to_string())
    }
}
