//! A run in real time: keeping the pace, and taking requests between ticks.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use greenroom_config::Error;
use greenroom_engine::registry::Registry;
use greenroom_engine::replay;
use greenroom_engine::run::{Run, RunOptions};
use greenroom_engine::society::Society;
use greenroom_engine::summary::Summary;
use greenroom_world::{Name, Span};
use serde_json::{Value, json};

use super::feed::Feed;
use super::hub::{Control, Hub, Request, Source};
use super::seats::{Application, Seats};
use super::{Listener, Server};
use crate::gamebots::{BotOptions, Host, Listeners};

/// The speeds that a live run can have, as multiples of real time.
pub const SPEEDS: std::ops::RangeInclusive<f64> = 0.1..=10_000.0;
/// However fast the run, a page needs frames no more often than this.
const PUBLISH_INTERVAL: Duration = Duration::from_millis(45);
/// A run that has fallen further behind than this does not race to catch up.
const MAX_LAG: Duration = Duration::from_millis(250);
const MAX_QUEUED_REQUESTS: usize = 256;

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
    run: Run<'a>,
    feed: Feed,
    hub: Arc<Hub>,
    requests: Receiver<Request>,
    server: Server,
    pace: Pace,
    next_tick_at: Instant,
    seats: Seats<'a>,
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
        let feed = Feed::new(society, &header);
        let folder = options.folder().map(Path::to_owned);
        let mut run = Run::start(society, options)?;
        run.add_viewer(Box::new(feed.clone()));

        let (sender, requests) = mpsc::sync_channel(MAX_QUEUED_REQUESTS);
        let source = Source::Live { stage: player_header(society), requests: sender };
        let hub = Arc::new(Hub::new(header, source, folder));
        let server = listener.serve(hub.clone())?;
        let bots = Host::start(registry, society, &run, ports, bot_options)?;
        Ok(Self {
            run,
            feed,
            hub,
            requests,
            server,
            pace,
            next_tick_at: Instant::now(),
            seats: Seats::new(registry, society),
            bots,
        })
    }

    /// Plays until the run is over or `is_interrupted`, and then completes the records.
    ///
    /// If the server `may_stay` and a page is open, it is returned still running, so that the page can go on to the
    /// replay and the report. Otherwise it is stopped.
    pub fn play(
        mut self,
        is_interrupted: fn() -> bool,
        may_stay: bool,
    ) -> Result<(Summary, Option<Server>), Error> {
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

            self.seats.dismiss_absent(now, &mut self.run);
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
        self.finish(may_stay && !is_interrupted())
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
        self.seats.note_shots(self.run.scene());
        if let Some(earliest) = Instant::now().checked_sub(MAX_LAG) {
            self.next_tick_at = self.next_tick_at.max(earliest);
        }
        self.next_tick_at += self.pace.period();
        Ok(has_ticked)
    }

    fn finish(mut self, may_stay: bool) -> Result<(Summary, Option<Server>), Error> {
        let last_scene = self.run.scene().clone();
        let ports = self.bots.close(&mut self.run);
        // The records are completed first, since a client that is sent `FIN` may go straight on to read them.
        let summary = self.run.finish();
        ports.stop();
        let stays = may_stay && summary.is_ok() && self.hub.latest.receiver_count() > 0;
        self.hub.stays.store(stays, Ordering::Relaxed);
        self.feed.publish(&self.hub, &last_scene, self.pace, true);
        if stays {
            return Ok((summary?, Some(self.server)));
        }
        self.server.stop();
        Ok((summary?, None))
    }

    fn handle(&mut self, request: Request) {
        match request {
            Request::Control(control) => self.change_pace(control),
            Request::Join(Application { request, answer }) => {
                let admission =
                    self.seats.admit(&request, &mut self.run).map_err(|problem| problem.to_string());
                // If the connection has closed meanwhile, the seat is kept for a while like any other.
                let _ = answer.send(admission);
            }
            Request::Leave(agent) => self.seats.dismiss(agent, &mut self.run),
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
