//! One society with one seed, advancing a tick at a time.

mod guests;
mod incidents;

use std::path::PathBuf;

use greenroom_agents::runtime::{Blueprint, Clock, Incident, Refusal, Tick};
use greenroom_config::Error;
use greenroom_world::{AgentId, Name, Scene, Span, Time, World};
pub use guests::Guests;
use serde_json::{Value, json};

use self::incidents::Incidents;
use crate::observers::{Delivery, Tracer};
use crate::outlets::Console;
use crate::records::{FORMAT, Observer, Records, SUMMARY_FILE};
use crate::replay::{MAX_EXPLAINED_AGENTS, Recorder};
use crate::report;
use crate::society::Society;
use crate::summary::{Failure, Summary};

/// How to run a society. None of it changes the result.
#[derive(Debug, Clone, Default)]
pub struct RunOptions {
    out: Option<PathBuf>,
    threads: usize,
    trace: bool,
    skips_replay: bool,
    console: Console,
}

impl RunOptions {
    /// One thread, no folder and no commentary.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes the records to a folder, which must be new or empty.
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { out: Some(folder.into()), ..self }
    }

    /// Spreads the agents over so many threads. More than one pays from about a thousand agents.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Also writes every message to the folder's `messages.jsonl`.
    pub fn trace(self, trace: bool) -> Self {
        Self { trace, ..self }
    }

    /// Whether the folder gets a replay, as it does by default.
    pub fn replay(self, replay: bool) -> Self {
        Self { skips_replay: !replay, ..self }
    }

    /// Says where the `console` outlet prints.
    pub fn console(self, console: Console) -> Self {
        Self { console, ..self }
    }
}

/// A run in progress. It stays on the thread that started it; start several for work in parallel.
pub struct Run<'a> {
    society: &'a Society,
    clock: Clock,
    audience: Audience,
    span: tracing::Span,
}

/// All that watches a run from outside.
struct Audience {
    observers: Vec<Box<dyn Observer>>,
    records: Records,
    incidents: Incidents,
    was_live: bool,
}

impl<'a> Run<'a> {
    /// Starts the actors. No time has passed yet.
    pub fn start(society: &'a Society, options: RunOptions) -> Result<Self, Error> {
        let mut records = Records::new(&society.cast, &settings_of(society), options.out.as_deref())?;
        let mut observers: Vec<_> = society.observers.iter().map(|make| make(society)).collect();
        observers.extend(options.trace.then(|| Box::new(Tracer) as Box<dyn Observer>));
        observers.push(Box::new(Delivery::new(society, options.out.as_deref(), options.console)));
        let span = tracing::debug_span!("run", seed = society.seed);
        let world = World::new(
            society.setting.stage.clone(),
            society.rules.iter().map(|make| make()).collect(),
            society.seed,
        );
        let clock = span.in_scope(|| {
            Clock::start(society.setting.clone(), world, &society.cast, society.seed, options.threads)
        });
        observers.iter_mut().for_each(|observer| observer.scene(clock.scene(), &mut records));
        records.flush();
        let audience =
            Audience { observers, incidents: Incidents::new(&mut records), records, was_live: false };
        let mut run = Self { society, clock, audience, span };
        if let Some(folder) = options.out.filter(|_| !options.skips_replay) {
            run.add_viewer(Box::new(Recorder::new(society, &folder)?));
        }
        Ok(run)
    }

    pub fn add_observer(&mut self, mut observer: Box<dyn Observer>) {
        observer.scene(self.clock.scene(), &mut self.audience.records);
        self.audience.observers.push(observer);
    }

    /// Adds an observer that also wants agents' thoughts.
    pub fn add_viewer(&mut self, viewer: Box<dyn Observer>) {
        self.add_observer(viewer);
        if self.society.cast.agents.len() <= MAX_EXPLAINED_AGENTS {
            self.clock.ask_thoughts_every(Span::seconds(1));
        }
    }

    /// Lets in an agent from outside the society. False if its name is in use.
    pub(crate) fn admit(&mut self, agent: Blueprint) -> bool {
        self.clock.admit(agent)
    }

    /// Notes that the wall clock has had a say, so that the run cannot be repeated.
    pub fn mark_live_if(&mut self, is_live: bool) {
        self.audience.was_live |= is_live;
    }

    pub fn dismiss(&mut self, agent: AgentId) {
        self.clock.dismiss(agent);
    }

    /// The whole truth of the world now.
    pub fn scene(&self) -> &Scene {
        self.clock.scene()
    }

    /// Plays one tick. False, with nothing played, once the run is over.
    pub fn tick(&mut self) -> Result<bool, Error> {
        let world_has_failed =
            self.audience.incidents.failures.last().is_some_and(|failure| failure.agent.is_none());
        if self.is_over() || world_has_failed {
            return Ok(false);
        }
        let (_in_run, number) = (self.span.enter(), self.clock.scene().time.tick());
        match self.clock.tick() {
            Ok(tick) => {
                self.audience.hear(tick, number);
                self.audience.watch(tick);
            }
            Err(failed) => self.audience.incidents.failures.push(Failure {
                agent: None,
                tick: number,
                cause: failed.to_string(),
            }),
        }
        // The next tick may be long in coming, or never end.
        self.audience.records.flush();
        self.audience.records.check().map(|()| true)
    }

    /// Plays to the end, and finishes.
    pub fn play(mut self) -> Result<Summary, Error> {
        while self.tick()? {}
        self.finish()
    }

    /// Ends the run and completes its records. Before the game is over, that marks it as cut short.
    pub fn finish(mut self) -> Result<Summary, Error> {
        let (ticks, cut_short) = (self.scene().time.tick(), !self.is_over());
        self.audience.hear(self.clock.close(), ticks);
        let Audience { observers, mut records, incidents, .. } = self.audience;
        for mut observer in observers {
            // An observer may wait for minutes, as for an outlet that is still delivering.
            records.flush();
            observer.finish(self.clock.scene(), &mut records);
        }

        let (digest, metrics, folder) = records.close()?;
        let society = self.society;
        let summary = Summary {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION"),
            seed: society.seed,
            ticks,
            reproducible: !self.audience.was_live,
            cut_short,
            digest,
            metrics,
            failures: incidents.failures,
            first_restart: incidents.first_restart,
            society: society.resolved.clone(),
            inputs: society.inputs.clone(),
            agents: society.agents().cloned().collect(),
        };
        if let Some(folder) = folder {
            folder.write_json(SUMMARY_FILE, &summary)?;
            folder.write("report.html", &report::page(&folder, society, &summary)?)?;
        }
        Ok(summary)
    }

    pub fn is_over(&self) -> bool {
        self.scene().is_over || self.scene().time >= Time::START + self.society.setting.duration
    }
}

impl Audience {
    fn hear(&mut self, tick: &Tick, number: u64) {
        let Self { observers, records, incidents, was_live } = self;
        *was_live |= tick.is_live;
        for (agent, incident) in &tick.incidents {
            incidents.note(agent, incident, number, records);
            let roster = &mut records.tally.roster;
            match incident {
                Incident::Joined => roster.add_agent(agent.group.as_str(), agent.id.as_str()),
                Incident::Refused(Refusal::Metric) => roster.note_refused_count(agent.group.as_str()),
                _ => {}
            }
        }
        for (agent, metric, amount) in &tick.counts {
            incidents.count(agent, *metric, *amount, number, records);
            records.tally.note_attempt(agent, *metric, *amount);
        }
        for envelope in &tick.mail {
            observers.iter_mut().for_each(|observer| observer.message(envelope, records));
        }
        for (agent, thoughts) in &tick.thoughts {
            observers.iter_mut().for_each(|observer| observer.thoughts(*agent, thoughts, records));
        }
    }

    fn watch(&mut self, tick: &Tick) {
        for observer in &mut self.observers {
            tick.events.iter().for_each(|event| observer.event(event, &mut self.records));
            observer.scene(&tick.scene, &mut self.records);
        }
    }
}

/// What `run-settings.json` holds.
fn settings_of(society: &Society) -> Value {
    let key_events: Vec<Name> = society.setting.stage.rulebook.key_events().collect();
    json!({
        "format": FORMAT,
        "version": env!("CARGO_PKG_VERSION"),
        "seed": society.seed,
        "key_events": key_events,
        "society": society.resolved,
    })
}
