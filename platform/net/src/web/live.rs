//! A run in real time: keeping the pace, taking requests between ticks, and publishing what happens.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use greenroom_agents::person::{Person, Seat};
use greenroom_agents::runtime::{Envelope, Thoughts};
use greenroom_config::Error;
use greenroom_engine::records::{Observer, Records};
use greenroom_engine::registry::Registry;
use greenroom_engine::replay;
use greenroom_engine::replay::{Detail, StretchEncoder};
use greenroom_engine::run::{Guests, Run, RunOptions};
use greenroom_engine::society::Society;
use greenroom_engine::summary::Summary;
use greenroom_world::{AgentId, Event, Name, Problem, Scene, Side, Span};
use serde_json::{Value, json};

use super::hub::{Control, Hub, Latest, Request, Source};
use super::{Listener, Server};
use crate::gamebots::{BotOptions, Host, Listeners};

/// The speeds that a live run can have, as multiples of real time.
pub const SPEEDS: std::ops::RangeInclusive<f64> = 0.1..=10_000.0;
/// However fast the run, a page needs frames no more often than this.
const PUBLISH_INTERVAL: Duration = Duration::from_millis(45);
/// A run that has fallen further behind than this does not race to catch up.
const MAX_LAG: Duration = Duration::from_millis(250);
/// How much of the run a live page is sent.
const DETAIL: Detail = Detail { listed_messages: 100, contents_per_kind: 20, skips_repeats: false };
/// An agent's thoughts are kept this long, for a page that opens while the run is paused.
const THOUGHTS_KEPT_TICKS: u64 = 50;
const MAX_QUEUED_REQUESTS: usize = 256;
const MAX_PEOPLE: usize = 32;
const GUEST_GROUP: Name = Name::fixed("people");

/// How fast a live run goes.
#[derive(Clone, Copy)]
pub struct Pace {
    /// Simulated seconds for each second of the wall clock.
    pub speed: f64,
    /// Whether the run waits to be resumed or stepped.
    pub is_paused: bool,
}

impl Pace {
    /// The length of a tick by the wall clock.
    fn period(self) -> Duration {
        Duration::from_secs_f64(Span::TICK.as_seconds() / self.speed)
    }
}

/// A run that is served to browsers and to Gamebots clients as it is played.
///
/// The run publishes its latest frame once, and each connection takes that when it can. No spectator can therefore
/// slow the run, or make it keep more.
pub struct Live<'a> {
    society: &'a Society,
    run: Run<'a>,
    feed: Feed,
    hub: Arc<Hub>,
    requests: Receiver<Request>,
    server: Server,
    pace: Pace,
    next_tick_at: Instant,
    people: BTreeSet<AgentId>,
    guests: Guests<'a>,
    bots: Host<'a>,
}

impl<'a> Live<'a> {
    /// Starts the run's actors, the web server and the Gamebots ports. No time has passed yet.
    pub fn start(
        registry: &'a Registry,
        society: &'a Society,
        options: RunOptions,
        listener: Listener,
        (ports, bot_options): (Listeners, BotOptions),
        pace: Pace,
    ) -> Result<Self, Error> {
        let header = replay::header(society);
        let feed = Feed::new(StretchEncoder::new(society, &header, DETAIL));
        let mut run = Run::start(society, options)?;
        run.add_viewer(Box::new(feed.clone()));

        let (sender, requests) = mpsc::sync_channel(MAX_QUEUED_REQUESTS);
        let source = Source::Live { stage: player_header(society), requests: sender };
        let hub = Arc::new(Hub::new(header, source));
        let server = listener.serve(hub.clone())?;
        let bots = Host::start(registry, society, &run, ports, bot_options)?;
        Ok(Self {
            society,
            run,
            feed,
            hub,
            requests,
            server,
            pace,
            next_tick_at: Instant::now(),
            people: BTreeSet::new(),
            guests: Guests::new(registry, society, GUEST_GROUP),
            bots,
        })
    }

    /// Plays until the run is over or `is_interrupted`, and then completes the records and stops serving.
    pub fn play(mut self, is_interrupted: fn() -> bool) -> Result<Summary, Error> {
        self.next_tick_at = Instant::now();
        let mut next_publish_at = Instant::now();
        let mut has_changed = true;
        while !is_interrupted() {
            let now = Instant::now();
            if has_changed && now >= next_publish_at {
                self.feed.publish(&self.hub, self.run.scene(), self.pace, false);
                next_publish_at = now + PUBLISH_INTERVAL;
                has_changed = false;
            }

            let has_enough_bots = self.bots.prepare_tick(&mut self.run);
            if !has_enough_bots {
                self.next_tick_at = now;
            }
            let mut is_step_requested = false;
            if let Ok(request) = self.requests.recv_timeout(self.time_to_wait(has_enough_bots)) {
                is_step_requested = matches!(request, Request::Control(Control::Step)) && self.pace.is_paused;
                self.handle(request);
                has_changed = true;
            }

            let is_tick_due = has_enough_bots && !self.pace.is_paused && Instant::now() >= self.next_tick_at;
            if is_tick_due || is_step_requested {
                if !self.tick()? {
                    break;
                }
                has_changed = true;
            }
        }
        self.finish()
    }

    /// How long to wait for a request before there is something else to do.
    fn time_to_wait(&self, has_enough_bots: bool) -> Duration {
        if self.pace.is_paused || !has_enough_bots {
            return PUBLISH_INTERVAL;
        }
        self.next_tick_at.saturating_duration_since(Instant::now()).min(PUBLISH_INTERVAL)
    }

    /// Plays one tick, and schedules the next. Returns false once the run is over.
    fn tick(&mut self) -> Result<bool, Error> {
        self.bots.begin_tick(self.pace.period());
        let has_ticked = self.run.tick()?;
        if let Some(earliest) = Instant::now().checked_sub(MAX_LAG) {
            self.next_tick_at = self.next_tick_at.max(earliest);
        }
        self.next_tick_at += self.pace.period();
        Ok(has_ticked)
    }

    fn finish(mut self) -> Result<Summary, Error> {
        let last_scene = self.run.scene().clone();
        let ports = self.bots.close(&mut self.run);
        // The records are completed first, since a client that is sent `FIN` may go straight on to read them.
        let summary = self.run.finish();
        ports.stop();
        self.feed.publish(&self.hub, &last_scene, self.pace, true);
        self.server.stop();
        summary
    }

    fn handle(&mut self, request: Request) {
        match request {
            Request::Control(control) => self.change_pace(control),
            Request::Join { name, side, offers, seat, answer } => {
                let admitted = self.admit(&name, side, &offers, seat).map_err(|problem| problem.to_string());
                // The answer comes back if the connection closed while it waited.
                if let Err(Ok(agent)) = answer.send(admitted) {
                    self.dismiss(agent);
                }
            }
            Request::Leave(agent) => self.dismiss(agent),
        }
    }

    fn change_pace(&mut self, control: Control) {
        // The time spent paused is not made up for.
        if self.pace.is_paused {
            self.next_tick_at = Instant::now();
        }
        match control {
            Control::Pause(is_paused) => self.pace.is_paused = is_paused,
            Control::Speed(speed) => {
                self.pace.speed = speed.clamp(*SPEEDS.start(), *SPEEDS.end());
                self.next_tick_at = self.next_tick_at.min(Instant::now() + self.pace.period());
            }
            // A step pauses a run that is playing. If the run was paused already, `play` plays one tick.
            Control::Step => self.pace.is_paused = true,
        }
    }

    fn admit(
        &mut self,
        name: &str,
        side: Side,
        offers: &[String],
        seat: Arc<Seat>,
    ) -> Result<AgentId, Problem> {
        // Green is the neutral side, which has a body in any game.
        if side != Side::Green && !self.society.setting.stage.rulebook.sides.contains(&side) {
            return Err(Problem::new(format!("{side} does not play this game")).help("choose another side"));
        }
        if self.people.len() >= MAX_PEOPLE {
            let problem = Problem::new("the match is full");
            return Err(problem.help(format!("it takes {MAX_PEOPLE} people at once")));
        }
        let pattern = self.guests.pattern::<Person>(side, offers, |config| config.seat = seat)?;
        let agent = self.guests.admit(&mut self.run, name, &pattern)?;
        // A run in which a person has played cannot be repeated from its seed.
        self.run.mark_live_if(true);
        self.people.insert(agent);
        Ok(agent)
    }

    fn dismiss(&mut self, person: AgentId) {
        self.people.remove(&person);
        self.run.dismiss(person);
    }
}

/// What a person may know before joining: the map, the rules, and what a player of each side can offer a mediator.
fn player_header(society: &Society) -> Value {
    let setting = &society.setting;
    let rulebook = &setting.stage.rulebook;
    let classes: Vec<Name> = rulebook.classes.iter().map(|class| class.name).collect();
    let mut header = replay::stage_header(society);
    for &side in &rulebook.sides {
        header["offers"][side.name().as_str()] =
            json!({ "roles": setting.player_roles(side), "classes": classes });
    }
    header
}

/// The observer that gathers what happens until it is published. The run and the [`Live`] each have a clone.
#[derive(Clone)]
struct Feed(Rc<RefCell<FeedState>>);

struct FeedState {
    encoder: StretchEncoder,
    tick: u64,
    published_tick: u64,
    /// Each agent's latest thoughts, with their tick. However fast the run, a frame needs only the latest.
    thoughts: BTreeMap<AgentId, (u64, Thoughts)>,
}

impl Feed {
    fn new(encoder: StretchEncoder) -> Self {
        let state = FeedState { encoder, tick: 0, published_tick: 0, thoughts: BTreeMap::new() };
        Self(Rc::new(RefCell::new(state)))
    }

    /// Gives the hub a frame of `scene`, with all that has happened since the last frame.
    fn publish(&self, hub: &Hub, scene: &Scene, pace: Pace, is_over: bool) {
        let FeedState { encoder, thoughts, published_tick, .. } = &mut *self.0.borrow_mut();
        let Pace { speed, is_paused } = pace;
        let now = scene.time.tick();
        for (agent, (tick, latest)) in thoughts.iter() {
            if is_paused || *tick >= *published_tick {
                encoder.thoughts(*tick, *agent, latest);
            }
        }
        *published_tick = now;
        thoughts.retain(|_, (tick, _)| now - *tick <= THOUGHTS_KEPT_TICKS);

        encoder.frame(scene);
        // `lists` is the members of a JSON object, without its braces.
        let (lists, log) = encoder.take_stretch();
        let stretch = format!("{{{lists},\"paused\":{is_paused},\"speed\":{speed},\"over\":{is_over}}}");
        let board = hub.public_board(&json!(scene.scores), now, is_over).to_string();
        hub.publish(log, Latest { stretch: stretch.into(), board: board.into(), is_over });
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

    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        let state = &mut *self.0.borrow_mut();
        state.tick = scene.time.tick();
        state.encoder.chat(scene);
    }
}
