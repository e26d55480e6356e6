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
use greenroom_engine::replay::{Detail, Reel};
use greenroom_engine::run::{Guests, Run, RunOptions};
use greenroom_engine::society::Society;
use greenroom_engine::summary::Summary;
use greenroom_world::{AgentId, Event, Name, Problem, Scene, Side, Span};
use serde_json::json;

use super::hub::{Control, Hub, Latest, Request, Source};
use super::{Listener, Server};
use crate::gamebots::{Host, Listeners, Terms};

pub const SPEEDS: std::ops::RangeInclusive<f64> = 0.1..=10_000.0;
/// However fast the run, a page needs no more than this.
const PUBLISH_EVERY: Duration = Duration::from_millis(45);
/// A run that has fallen further behind does not race to catch up.
const MOST_LAG: Duration = Duration::from_millis(250);
const DETAIL: Detail = Detail { messages: 100, bodies_of_a_kind: 20, skips_repeats: false };
const THOUGHTS_LAST_TICKS: u64 = 50;
const MAX_PEOPLE: usize = 32;

/// How a live run starts.
#[derive(Clone, Copy)]
pub struct Pace {
    pub speed: f64,
    pub is_paused: bool,
}

impl Pace {
    fn period(self) -> Duration {
        Duration::from_secs_f64(Span::TICK.as_seconds() / self.speed)
    }
}

pub struct Live<'a> {
    society: &'a Society,
    run: Run<'a>,
    feed: Feed,
    hub: Arc<Hub>,
    requests: Receiver<Request>,
    server: Server,
    pace: Pace,
    people: BTreeSet<AgentId>,
    guests: Guests<'a>,
    bots: Host<'a>,
}

/// The observer through which the run reaches the page.
#[derive(Clone)]
struct Feed(Rc<RefCell<Footage>>);

struct Footage {
    reel: Reel,
    tick: u64,
    published_tick: u64,
    /// Each agent's last, for a page that opens while the run is paused.
    thoughts: BTreeMap<AgentId, (u64, Thoughts)>,
}

impl<'a> Live<'a> {
    pub fn start(
        registry: &'a Registry,
        society: &'a Society,
        options: RunOptions,
        listener: Listener,
        (ports, terms): (Listeners, Terms),
        pace: Pace,
    ) -> Result<Self, Error> {
        let (header, (sender, requests)) = (replay::header(society), mpsc::sync_channel(256));
        let feed = Feed(Rc::new(RefCell::new(Footage {
            reel: Reel::new(society, &header, DETAIL),
            tick: 0,
            published_tick: 0,
            thoughts: BTreeMap::new(),
        })));
        let mut run = Run::start(society, options)?;
        run.add_viewer(Box::new(feed.clone()));
        let hub = Arc::new(Hub::new(
            header,
            Source::Live { stage: replay::stage_header(society), requests: sender },
        ));
        let (server, bots) =
            (listener.serve(hub.clone())?, Host::start(registry, society, &run, ports, terms)?);
        let guests = Guests::new(registry, society, Name::fixed("people"), Name::fixed("person"));
        Ok(Self { society, run, feed, hub, requests, server, pace, people: BTreeSet::new(), guests, bots })
    }

    pub fn play(mut self, is_interrupted: fn() -> bool) -> Result<Summary, Error> {
        let (mut due, mut published_at, mut is_stale) = (Instant::now(), None::<Instant>, true);
        while !is_interrupted() {
            let now = Instant::now();
            if is_stale && published_at.is_none_or(|time| now - time >= PUBLISH_EVERY) {
                publish(&self.hub, &self.feed, self.run.scene(), self.pace, false);
                (published_at, is_stale) = (Some(now), false);
            }
            let is_ready = self.bots.attend(&mut self.run);
            due = if is_ready { due } else { now };
            let wait = if self.pace.is_paused || !is_ready {
                PUBLISH_EVERY
            } else {
                due.saturating_duration_since(Instant::now()).min(PUBLISH_EVERY)
            };
            let request = self.requests.recv_timeout(wait).ok();
            is_stale |= request.is_some();
            let steps = request.is_some_and(|request| self.take(request, &mut due));
            if steps || is_ready && !self.pace.is_paused && Instant::now() >= due {
                self.bots.begin_tick(self.pace.period());
                if !self.run.tick()? {
                    break;
                }
                let earliest = Instant::now().checked_sub(MOST_LAG).unwrap_or(due);
                (due, is_stale) = (due.max(earliest) + self.pace.period(), true);
            }
        }
        let (scene, ports) = (self.run.scene().clone(), self.bots.close(&mut self.run));
        let summary = self.run.finish();
        // A client that is sent `FIN` may go straight on to read the records.
        ports.stop();
        publish(&self.hub, &self.feed, &scene, self.pace, true);
        self.server.stop();
        summary
    }

    /// True if it asks for one tick.
    fn take(&mut self, request: Request, due: &mut Instant) -> bool {
        match request {
            Request::Control(control) => {
                if self.pace.is_paused {
                    *due = Instant::now();
                }
                match control {
                    Control::Pause(is_paused) => self.pace.is_paused = is_paused,
                    Control::Speed(speed) => {
                        self.pace.speed = speed.clamp(*SPEEDS.start(), *SPEEDS.end());
                        *due = (Instant::now() + self.pace.period()).min(*due);
                    }
                    Control::Step => return std::mem::replace(&mut self.pace.is_paused, true),
                }
            }
            Request::Join { name, side, seat, answer } => {
                // The connection may have gone while it waited.
                if let Err(Ok(agent)) =
                    answer.send(self.admit(&name, side, seat).map_err(|problem| problem.to_string()))
                {
                    self.take(Request::Leave(agent), due);
                }
            }
            Request::Leave(agent) => {
                self.people.remove(&agent);
                self.run.dismiss(agent);
            }
        }
        false
    }

    fn admit(&mut self, name: &str, side: Side, seat: Arc<Seat>) -> Result<AgentId, Problem> {
        if side != Side::Green && !self.society.setting.stage.rulebook.sides.contains(&side) {
            return Err(Problem::new(format!("{side} does not play this game")).help("choose another side"));
        }
        if self.people.len() >= MAX_PEOPLE {
            return Err(
                Problem::new("the match is full").help(format!("it takes {MAX_PEOPLE} people at once"))
            );
        }
        let pattern = self.guests.pattern::<Person>(side, |config| config.seat = seat)?;
        let agent = self.guests.admit(&mut self.run, name, &pattern)?;
        self.run.mark_live_if(true);
        self.people.insert(agent);
        Ok(agent)
    }
}

fn publish(hub: &Hub, feed: &Feed, scene: &Scene, Pace { speed, is_paused }: Pace, is_over: bool) {
    let Footage { reel, thoughts, published_tick, .. } = &mut *feed.0.borrow_mut();
    // However fast the run, one account from each agent is enough.
    let unsent = thoughts.iter().filter(|(_, (tick, _))| is_paused || *tick >= *published_tick);
    unsent.for_each(|(agent, (tick, own))| reel.thoughts(*tick, *agent, own));
    *published_tick = scene.time.tick();
    thoughts.retain(|_, (tick, _)| scene.time.tick() - *tick <= THOUGHTS_LAST_TICKS);
    reel.frame(scene);
    let (lists, log) = reel.take_stretch();
    let stretch = format!("{{{lists},\"paused\":{is_paused},\"speed\":{speed},\"over\":{is_over}}}");
    let board = hub.public_board(&json!(scene.scores), scene.time.tick(), is_over).to_string().into();
    hub.publish(log, Latest { stretch: stretch.into(), board, is_over });
}

impl Observer for Feed {
    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        self.0.borrow_mut().reel.message(envelope);
    }

    fn thoughts(&mut self, agent: AgentId, thoughts: &Thoughts, _: &mut Records) {
        let footage = &mut *self.0.borrow_mut();
        footage.thoughts.insert(agent, (footage.tick, thoughts.clone()));
    }

    fn event(&mut self, event: &Event, _: &mut Records) {
        self.0.borrow_mut().reel.event(event);
    }

    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        let Footage { reel, tick, .. } = &mut *self.0.borrow_mut();
        *tick = scene.time.tick();
        reel.chat(scene);
    }
}
