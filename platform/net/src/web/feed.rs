//! The observer that gathers what happens in a live run, until it is published to the hub.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use greenroom_agents::runtime::{Envelope, Thoughts};
use greenroom_engine::records::{Observer, Records};
use greenroom_engine::replay::log::LogEntry;
use greenroom_engine::replay::{Detail, Scorekeeper, StretchEncoder};
use greenroom_engine::society::Society;
use greenroom_world::{AgentId, Event, Scene};
use serde_json::{Value, json};

use super::Pace;
use super::audience::AudienceFilter;
use super::hub::{Hub, Latest, Topic};

/// How much a live page is sent of the messages between two frames.
const DETAIL: Detail = Detail {
    listed_per_kind: 40,
    contents_per_kind: 20,
    receivers: 12,
    body_bytes: 4000,
    skips_repeats: false,
};
/// An agent's thoughts are kept this long, for a page that opens while the run is paused.
const THOUGHTS_KEPT_TICKS: u64 = 50;

/// The run has one clone of this as its observer, and the server has another.
#[derive(Clone)]
pub(super) struct Feed(Rc<RefCell<FeedState>>);

struct FeedState {
    encoder: StretchEncoder,
    scorekeeper: Scorekeeper,
    audience: AudienceFilter,
    tick: u64,
    published_tick: u64,
    /// Each agent's latest thoughts, with their tick. However fast the run, a frame needs only the latest.
    thoughts: BTreeMap<AgentId, (u64, Thoughts)>,
}

impl Feed {
    pub(super) fn new(society: &Society, header: &Value) -> Self {
        Self(Rc::new(RefCell::new(FeedState {
            encoder: StretchEncoder::new(society, DETAIL),
            scorekeeper: Scorekeeper::new(header),
            audience: AudienceFilter::new(header),
            tick: 0,
            published_tick: 0,
            thoughts: BTreeMap::new(),
        })))
    }

    /// Gives the hub a frame of `scene`, with all that has happened since the last frame.
    pub(super) fn publish(&self, hub: &Hub, scene: &Scene, pace: Pace, is_over: bool) {
        let state = &mut *self.0.borrow_mut();
        let Pace { speed, is_paused } = pace;
        let now = scene.time.tick();
        state.encode_thoughts(now, is_paused);
        state.encoder.frame(scene);
        let stretch = state.encoder.take_stretch();
        if !stretch.mail.is_empty() {
            hub.append(Topic::Mail, stretch.mail);
        }
        state.publish_log(hub, stretch.log);
        let frame = format!(
            r#"{{"frames":[{}],"thoughts":[{}],"paused":{is_paused},"speed":{speed},"over":{is_over}}}"#,
            stretch.frames, stretch.thoughts
        );
        let board = state.audience.board(&json!(scene.scores), now, is_over).to_string();
        hub.latest.send_replace(Latest { frame: frame.into(), board: board.into(), is_over });
    }
}

impl FeedState {
    fn encode_thoughts(&mut self, now: u64, is_paused: bool) {
        for (agent, (tick, latest)) in &self.thoughts {
            if is_paused || *tick >= self.published_tick {
                self.encoder.thoughts(*tick, *agent, latest);
            }
        }
        self.published_tick = now;
        self.thoughts.retain(|_, (tick, _)| now - *tick <= THOUGHTS_KEPT_TICKS);
    }

    fn publish_log(&mut self, hub: &Hub, log: Vec<String>) {
        for mut json in log {
            let Some(entry) = LogEntry::parse(&json) else { continue };
            if let Some(story) = self.audience.read(&entry) {
                hub.append(Topic::Stories, story);
            }
            // A page that has missed some of the log cannot count entries, so their numbers go with them.
            if let Some(number) = self.scorekeeper.read(&entry) {
                json.insert_str(json.len() - "]".len(), &format!(",{number}"));
            }
            hub.append(Topic::Log, json);
        }
        for json in self.scorekeeper.take_additions() {
            hub.append(Topic::Log, json);
        }
    }
}

impl Observer for Feed {
    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        self.0.borrow_mut().encoder.message(envelope);
    }

    fn thoughts(&mut self, agent: AgentId, thoughts: &Thoughts, _: &mut Records) {
        let state = &mut *self.0.borrow_mut();
        state.thoughts.insert(agent, (state.tick, thoughts.clone()));
    }

    fn event(&mut self, event: &Event, _: &mut Records) {
        self.0.borrow_mut().encoder.event(event);
    }

    fn scene(&mut self, scene: &Scene, records: &mut Records) {
        let state = &mut *self.0.borrow_mut();
        state.tick = scene.time.tick();
        state.encoder.findings(records);
        state.encoder.chat(scene);
    }

    fn finish(&mut self, _: &Scene, records: &mut Records) {
        self.0.borrow_mut().encoder.findings(records);
    }
}
