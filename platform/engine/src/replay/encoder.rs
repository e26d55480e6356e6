//! Encoding a run as the JSON that the viewer reads, one stretch of ticks at a time.
//!
//! A live page and a replay get the same JSON, so the viewer has one reader for both.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_agents::messages::{Advertise, Bulletin, Dismiss, ProviderRating, Report, Story, TeamLog};
use greenroom_agents::presenter::Narrator;
use greenroom_agents::runtime::{Envelope, Notion, Offer, Thoughts};
use greenroom_world::{AgentId, Event, Name, Scene, Span};
use serde::Serialize;
use serde_json::json;

use super::frames::FrameEncoder;
use super::json_list::JsonList;
use super::log;
use crate::records::Records;
use crate::society::Society;

const MAX_REMARKS_PER_TICK: usize = 20;
/// A stretch lists messages of at most this many kinds, since a role may make up kinds without end.
const MAX_LISTED_KINDS: usize = 200;

/// How much of a stretch's messages and thoughts is kept.
#[derive(Clone, Copy)]
pub struct Detail {
    /// How many messages of each kind are listed. The limit is by kind, so that routine ones crowd out no others.
    pub listed_per_kind: usize,
    /// How many of those come with their contents.
    pub contents_per_kind: usize,
    /// How many of a message's receivers are listed.
    pub receivers: usize,
    /// A message's contents are left out if they are longer than this.
    pub body_bytes: usize,
    /// Whether thoughts that have not changed are left out. A stretch then does not stand alone.
    pub skips_repeats: bool,
}

/// A stretch for a live page. The first three are the items of JSON arrays, without the brackets.
pub struct Stretch {
    /// The scenes.
    pub frames: String,
    /// The agents' accounts of themselves.
    pub thoughts: String,
    /// The messages.
    pub mail: String,
    /// The entries of the log. A live page may skip frames, but not these.
    pub log: Vec<String>,
}

/// The encoder of a run. It holds the present stretch: its frames, messages, thoughts and log.
pub struct StretchEncoder {
    detail: Detail,
    narrator: Narrator,
    frame_encoder: FrameEncoder,
    frames: JsonList,
    mail: JsonList,
    thoughts: JsonList,
    log: Vec<String>,
    log_bytes: usize,
    /// How many messages of each kind the stretch lists.
    listed_by_kind: BTreeMap<Name, usize>,
    /// How many messages the stretch had no room for, and the tick of the last.
    unlisted: Option<(usize, u64)>,
    /// Each agent's last thoughts as JSON, to tell a repeat.
    last_thoughts: BTreeMap<AgentId, Vec<u8>>,
    /// The ratings that each mediator last gave, and those that have been logged, by mediator, provider and role.
    last_ratings: BTreeMap<AgentId, Arc<[ProviderRating]>>,
    logged_ratings: BTreeMap<(AgentId, AgentId, Name), [i64; 4]>,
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
    /// The encoder for a run of `society`.
    pub fn new(society: &Society, detail: Detail) -> Self {
        Self {
            detail,
            narrator: Narrator::new(society.setting.stage.clone()),
            frame_encoder: FrameEncoder::default(),
            frames: JsonList::default(),
            mail: JsonList::default(),
            thoughts: JsonList::default(),
            log: Vec::new(),
            log_bytes: 0,
            listed_by_kind: BTreeMap::new(),
            unlisted: None,
            last_thoughts: BTreeMap::new(),
            last_ratings: BTreeMap::new(),
            logged_ratings: BTreeMap::new(),
        }
    }

    /// Adds a frame of the scene.
    pub fn frame(&mut self, scene: &Scene) {
        self.frame_encoder.encode(scene, &mut self.frames);
    }

    /// Logs what is said in the scene.
    pub fn chat(&mut self, scene: &Scene) {
        for remark in scene.chat.iter().take(MAX_REMARKS_PER_TICK) {
            let body = json!({ "side": remark.side, "channel": remark.channel, "text": remark.text });
            self.add_to_log(log::entry(scene.time.tick(), "chat", remark.speaker.name(), &body));
        }
    }

    /// Logs an event.
    pub fn event(&mut self, event: &Event) {
        self.add_to_log(log::entry(event.time.tick(), log::EVENT, log::WORLD, event));
    }

    /// Logs what the run's observers have found in this tick, such as how a team really did.
    pub fn findings(&mut self, records: &Records) {
        for entry in records.findings.iter().flatten() {
            self.add_to_log(entry.clone());
        }
    }

    /// Lists a message while the stretch has room. Some kinds, such as stories, are also logged.
    pub fn message(&mut self, envelope: &Envelope) {
        self.log_message(envelope);
        if !envelope.to.is_empty() {
            self.list_message(envelope);
        }
    }

    fn log_message(&mut self, envelope: &Envelope) {
        let tick = envelope.time.tick();
        let sender = envelope.from.id.name();
        let kind = envelope.kind.as_str();
        if let Some(story) = envelope.open::<Story>() {
            let (text, importance) = self.narrator.tell(&story.claim);
            self.add_to_log(log::entry(tick, kind, sender, &NarratedStory { story, text, importance }));
        } else if let Some(report) = envelope.open::<Report>() {
            self.add_to_log(log::entry(tick, kind, sender, report));
        } else if let Some(team) = envelope.open::<TeamLog>() {
            self.add_to_log(log::entry(tick, kind, sender, team));
        } else if let Some(dismissal) = envelope.open::<Dismiss>() {
            let body = json!({ "team": dismissal.team, "agents": envelope.to });
            self.add_to_log(log::entry(tick, kind, sender, &body));
        } else if let Some(advert) = envelope.open::<Advertise>() {
            self.add_to_log(log::entry(tick, kind, sender, advert));
        } else if let Some(rating) = envelope.open::<ProviderRating>() {
            self.log_rating(tick, envelope.from.id, rating);
        } else if let Some(bulletin) = envelope.open::<Bulletin>()
            // A presenter's bulletins tell the stories, which are logged already.
            && !envelope.from.offers.contains(&Offer::PRESENTER)
        {
            self.add_to_log(log::entry(tick, kind, sender, &json!({ "text": bulletin.text })));
        }
    }

    /// Logs a rating, unless a page would show it just as it shows the last.
    fn log_rating(&mut self, tick: u64, mediator: AgentId, rating: &ProviderRating) {
        let shown = [100.0 * rating.reliability, rating.asked, 100.0 * rating.quality, rating.served]
            .map(|number| number.round() as i64);
        if self.logged_ratings.insert((mediator, rating.provider, rating.role), shown) != Some(shown) {
            self.add_to_log(log::entry(tick, log::RATINGS, mediator.name(), rating));
        }
    }

    fn list_message(&mut self, envelope: &Envelope) {
        let Detail { listed_per_kind, contents_per_kind, receivers, body_bytes, .. } = self.detail;
        let tick = envelope.time.tick();
        let listed = self.listed_by_kind.get(&envelope.kind).copied().unwrap_or(0);
        let is_one_kind_too_many =
            listed == 0 && self.listed_by_kind.len() >= MAX_LISTED_KINDS.max(listed_per_kind);
        if listed >= listed_per_kind || is_one_kind_too_many {
            self.unlisted = Some((self.unlisted.map_or(1, |(count, _)| count + 1), tick));
            return;
        }
        self.listed_by_kind.insert(envelope.kind, listed + 1);
        let body = if listed < contents_per_kind {
            envelope.to_json_text().ok().filter(|body| body.len() <= body_bytes)
        } else {
            None
        };
        let receivers = &envelope.to[..envelope.to.len().min(receivers)];
        self.mail.push(&(tick, envelope.from.id.name(), receivers, envelope.kind, body));
    }

    /// Logs how many messages the stretch had no room for, if any.
    pub(super) fn note_unlisted_messages(&mut self) {
        if let Some((count, tick)) = self.unlisted.take() {
            self.add_to_log(log::entry(tick, "unlisted", log::WORLD, &json!({ "messages": count })));
        }
    }

    fn log_ratings(&mut self, tick: u64, mediator: AgentId, ratings: &Arc<[ProviderRating]>) {
        let earlier = self.last_ratings.insert(mediator, ratings.clone());
        if earlier.is_none_or(|earlier| !Arc::ptr_eq(&earlier, ratings)) {
            for rating in ratings.iter() {
                self.log_rating(tick, mediator, rating);
            }
        }
    }

    /// Adds what an agent is doing, the options that it weighed, and what it believes and sees.
    pub fn thoughts(&mut self, tick: u64, agent: AgentId, thoughts: &Thoughts) {
        if let Some(ratings) = &thoughts.ratings {
            self.log_ratings(tick, agent, ratings);
        }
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

    fn add_to_log(&mut self, entry: String) {
        self.log_bytes += entry.len();
        self.log.push(entry);
    }

    /// The size of the stretch's log and messages.
    pub(super) fn byte_count(&self) -> usize {
        self.log_bytes + self.mail.byte_count()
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
        format!(
            r#"{{"frames":[{}],"mail":[{}],"thoughts":[{}],"log":[{}]}}"#,
            self.frames.since(offsets.frames),
            self.mail.since(offsets.mail),
            self.thoughts.since(offsets.thoughts),
            self.log[offsets.log..].join(",")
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

    /// Ends the stretch, for a live page.
    pub fn take_stretch(&mut self) -> Stretch {
        self.note_unlisted_messages();
        let stretch = Stretch {
            frames: self.frames.since(0).to_owned(),
            thoughts: self.thoughts.since(0).to_owned(),
            mail: self.mail.since(0).to_owned(),
            log: std::mem::take(&mut self.log),
        };
        self.clear();
        stretch
    }
}

/// A notion as `[about, state, place, age]`, in whole metres and seconds.
fn notion_row(notion: &Notion, tick: u64) -> impl Serialize {
    let place = notion.place.map(|place| [place.x as i32, place.y as i32]);
    let age = notion.time.map(|time| tick.saturating_sub(time.tick()) / Span::seconds(1).ticks());
    (notion.about, notion.state, place, age)
}
