//! A run: one society with one seed, which advances a tick at a time and shows each tick to its observers.
//!
//! All that a run logs is within its span, `run{society seed}`. The runtime opens a span for each agent inside that.

mod answers;
mod guests;
mod monitor;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use answers::{ANSWERS, ANSWERS_FILE, RecordedRun};
use greenroom_agents::runtime::{Blueprint, Clock, Keeping, Outside, Tick};
use greenroom_config::Error;
use greenroom_config::files::printable_lines;
use greenroom_world::{AgentId, Name, Scene, Span, Time, World};
pub use guests::Guests;
use serde_json::{Value, json};

use self::monitor::AgentMonitor;
use crate::observers::{Delivery, Recorded, Tracer};
use crate::outlets::Console;
use crate::records::{FORMAT, Observer, Records, SUMMARY_FILE, Series};
use crate::replay::{MAX_EXPLAINED_AGENTS, Recorder};
use crate::report;
use crate::society::Society;
use crate::summary::{Failure, RepeatsFrom, Summary};

const UNASKED: &str = "the record has an answer there to a question that it does not ask";

/// How to run a society. None of it changes the result.
#[derive(Debug, Clone, Default)]
pub struct RunOptions {
    out: Option<PathBuf>,
    threads: usize,
    trace: bool,
    skips_replay: bool,
    skips_report: bool,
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

    /// Spreads the agents over this many threads. More than one is quicker from about a thousand agents.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Also writes every message to the folder's `messages.jsonl`, and keeps every one in the replay.
    pub fn trace(self, trace: bool) -> Self {
        Self { trace, ..self }
    }

    /// Whether the folder gets a replay, as it does by default.
    pub fn replay(self, replay: bool) -> Self {
        Self { skips_replay: !replay, ..self }
    }

    /// Whether the folder gets `report.html`, as it does by default.
    pub fn report(self, report: bool) -> Self {
        Self { skips_report: !report, ..self }
    }

    /// The folder that the records go to, if any.
    #[doc(hidden)]
    pub fn folder(&self) -> Option<&Path> {
        self.out.as_deref()
    }

    /// Sets where the `console` outlet prints.
    pub fn console(self, console: Console) -> Self {
        Self { console, ..self }
    }
}

/// A run in progress. It stays on the thread that started it; start several for work in parallel.
pub struct Run<'a> {
    society: &'a Society,
    clock: Clock,
    observation: Observation,
    outside: Arc<Outside>,
    /// The earlier run whose answers it is played from, if any.
    recorded: Option<RecordedRun>,
    has_departed: bool,
    has_guests: bool,
    skips_report: bool,
    span: tracing::Span,
}

/// All that watches a run from outside, and what it has found so far.
struct Observation {
    observers: Vec<Box<dyn Observer>>,
    records: Records,
    monitor: AgentMonitor,
    series: Option<Series>,
    /// Whether anything has depended on the wall clock, so that the run cannot be repeated.
    was_live: bool,
    /// Whether any process or language model has been asked anything.
    has_answers: bool,
}

impl<'a> Run<'a> {
    /// Starts the actors. No time has passed yet.
    pub fn start(society: &'a Society, options: RunOptions) -> Result<Self, Error> {
        let span = tracing::debug_span!("run", society = society.name.as_str(), seed = society.seed);
        let _in_run = span.enter();
        let folder = options.out.as_deref();
        let recorded = society.answers.as_deref().map(RecordedRun::open).transpose()?;
        let keeping = match folder {
            None => Keeping::Nothing,
            Some(_) if options.trace => Keeping::Questions,
            Some(_) => Keeping::Answers,
        };
        let outside =
            Arc::new(Outside::new(society.seed, keeping, recorded.is_some(), &society.model_limits));
        let mut records = Records::new(&society.cast, &settings_of(society), folder)?;
        tracing::debug!(tick = 0, agents = society.cast.agents.len(), "the run starts");

        let mut observers: Vec<_> = society.observers.iter().map(|make| make(society)).collect();
        observers.push(Box::new(Recorded));
        if options.trace {
            observers.push(Box::new(Tracer));
        }
        observers.push(Box::new(Delivery::new(society, folder, options.console)));

        let rules = society.rules.iter().map(|make| make()).collect();
        let world = World::new(society.setting.stage.clone(), rules, society.seed);
        let clock = Clock::start(
            society.setting.clone(),
            world,
            &society.cast,
            society.seed,
            &outside,
            options.threads,
        );
        for observer in &mut observers {
            observer.scene(clock.scene(), &mut records);
        }
        for (source, target) in society.cast.links.iter().flat_map(|links| links.edges()) {
            records.write("links", &json!({ "source": source, "target": target }));
        }
        records.flush();

        let monitor = AgentMonitor::new(&mut records);
        let series = if folder.is_some() { Series::new(&society.record) } else { None };
        let mut observation =
            Observation { observers, records, monitor, series, was_live: false, has_answers: false };
        observation.sample(clock.scene());
        let mut run = Self {
            society,
            clock,
            observation,
            outside,
            recorded,
            has_departed: false,
            has_guests: society.has_guests,
            skips_report: options.skips_report,
            span: span.clone(),
        };
        if let Some(folder) = folder
            && !options.skips_replay
        {
            run.add_viewer(Box::new(Recorder::new(society, folder, options.trace)?));
        }
        Ok(run)
    }

    /// Adds an observer, and shows it the present scene.
    #[doc(hidden)]
    pub fn add_observer(&mut self, mut observer: Box<dyn Observer>) {
        observer.scene(self.clock.scene(), &mut self.observation.records);
        self.observation.observers.push(observer);
    }

    /// Adds an observer that also wants agents' thoughts.
    #[doc(hidden)]
    pub fn add_viewer(&mut self, viewer: Box<dyn Observer>) {
        self.observation.records.findings.get_or_insert_default();
        self.add_observer(viewer);
        if self.society.cast.agents.len() <= MAX_EXPLAINED_AGENTS {
            self.clock.ask_thoughts_every(Span::seconds(1));
        }
    }

    /// Lets in an agent from outside the society. False if its name is in use.
    pub(crate) fn admit(&mut self, agent: Blueprint) -> bool {
        let is_admitted = self.clock.admit(agent);
        self.has_guests |= is_admitted;
        is_admitted
    }

    /// If `is_live`, notes that the run has depended on the wall clock, and so cannot be repeated.
    #[doc(hidden)]
    pub fn mark_live_if(&mut self, is_live: bool) {
        self.observation.was_live |= is_live;
    }

    /// Makes an agent leave the run.
    #[doc(hidden)]
    pub fn dismiss(&mut self, agent: AgentId) {
        self.clock.dismiss(agent);
    }

    /// The whole truth of the world now.
    pub fn scene(&self) -> &Scene {
        self.clock.scene()
    }

    /// Plays one tick. False, with nothing played, once the run is over.
    pub fn tick(&mut self) -> Result<bool, Error> {
        let tick_number = self.clock.scene().time.tick();
        let was_stopped_here =
            self.recorded.as_ref().is_some_and(|recorded| recorded.run.cut_short_at == Some(tick_number));
        if self.is_over() || was_stopped_here || self.observation.monitor.has_run_failed() {
            return Ok(false);
        }
        let _in_run = self.span.clone().entered();
        self.begin_tick(tick_number)?;
        match self.clock.tick() {
            Ok(tick) => {
                self.observation.observe_agents(tick, tick_number);
                self.observation.observe_world(tick);
                let departure = tick.departure.clone();
                self.check_against_record(departure, tick_number);
            }
            Err(error) => {
                let failure = Failure::of_run(None, tick_number, error.to_string());
                self.observation.monitor.failures.push(failure);
            }
        }
        // The next tick may be long in coming, or never end.
        self.observation.records.flush();
        self.observation.records.check()?;
        Ok(true)
    }

    /// Hands the agents any answers that were recorded in a tick.
    fn begin_tick(&mut self, tick_number: u64) -> Result<(), Error> {
        let answers = self.recorded.as_mut().map(|recorded| recorded.answers_in(tick_number)).transpose()?;
        self.outside.begin_tick(tick_number, answers.unwrap_or_default());
        Ok(())
    }

    /// Ends the run if an agent has asked what the record has no answer to, or has left a recorded answer unasked.
    fn check_against_record(&mut self, departure: Option<(AgentId, String)>, tick_number: u64) {
        let Some(recorded) = &self.recorded else { return };
        let silence = || Some((self.outside.first_silent_agent()?, UNASKED.to_owned()));
        let Some((agent, how)) = departure.or_else(silence) else { return };
        let failure = recorded.departure(agent, tick_number, &how);
        tracing::error!("{}", printable_lines(&failure.cause));
        self.observation.monitor.failures.push(failure);
        self.has_departed = true;
    }

    /// Lets every agent take its last step.
    fn finish_agents(&mut self, ticks: u64) -> Result<(), Error> {
        self.begin_tick(ticks)?;
        let tick = self.clock.close();
        self.observation.observe_agents(tick, ticks);
        let mut departure = tick.departure.clone();
        if let Some(recorded) = &mut self.recorded
            && let Some(later) = recorded.peek()?
        {
            departure.get_or_insert((
                later.agent,
                format!("the run ends, and the record goes on at tick {}", later.tick),
            ));
        }
        // A run that has failed, or that the user has stopped, does not end as the recorded one did.
        let was_stopped_here =
            self.recorded.as_ref().is_some_and(|recorded| recorded.run.cut_short_at == Some(ticks));
        if (self.is_over() || was_stopped_here) && !self.observation.monitor.has_run_failed() {
            self.check_against_record(departure, ticks);
        }
        Ok(())
    }

    fn repeats_from(&self) -> Option<RepeatsFrom> {
        let Observation { was_live, has_answers, records, .. } = &self.observation;
        let has_lost_answers = *has_answers && !records.has_folder();
        if *was_live || has_lost_answers || self.has_departed {
            None
        } else if self.has_guests {
            Some(RepeatsFrom::Clients)
        } else if *has_answers {
            Some(RepeatsFrom::Answers)
        } else {
            Some(RepeatsFrom::Seed)
        }
    }

    /// Plays to the end, and finishes.
    pub fn play(mut self) -> Result<Summary, Error> {
        while self.tick()? {}
        self.finish()
    }

    /// Ends the run and completes its records. Before the game is over, that marks it as cut short.
    pub fn finish(mut self) -> Result<Summary, Error> {
        let _in_run = self.span.clone().entered();
        let ticks = self.scene().time.tick();
        let cut_short = !self.is_over();
        if !self.has_departed {
            self.finish_agents(ticks)?;
        }
        let repeats_from = self.repeats_from();
        let Observation { observers, mut records, mut monitor, series, .. } = self.observation;
        for mut observer in observers {
            // An observer may wait for minutes, as for an outlet that is still delivering.
            records.flush();
            observer.finish(self.clock.scene(), &mut records);
            observer.measure(self.clock.scene(), &mut records);
        }
        if let Some(series) = series {
            series.finish(self.clock.scene().time, &records.metrics_now(|_| {}), &mut records);
        }
        if !cut_short {
            monitor.fail_unread_params(ticks);
        }

        let (digest, metrics, folder) = records.close()?;
        tracing::debug!(tick = ticks, cut_short, failures = monitor.failures.len(), %digest, "the run ends");
        if let Some(RecordedRun { run: earlier, .. }) = &self.recorded
            && earlier.digest.as_ref().is_some_and(|theirs| *theirs != digest)
            && !cut_short
            && !self.has_departed
        {
            let folder = printable_lines(&earlier.path.display().to_string()).to_string();
            tracing::warn!(
                "every answer fitted, but this run is not the one in `{folder}`: the society differs in a way that no process or model sensed"
            );
        }
        let society = self.society;
        let summary = Summary {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION"),
            seed: society.seed,
            ticks,
            reproducible: repeats_from == Some(RepeatsFrom::Seed),
            repeats_from,
            cut_short,
            digest,
            metrics,
            failures: monitor.failures,
            first_restart: monitor.first_restart,
            society: society.resolved.clone(),
            inputs: society.inputs.clone(),
            agents: society.agents().cloned().collect(),
            own_keys: society.cast.agents.iter().map(|agent| agent.own_keys.clone()).collect(),
        };
        if let Some(folder) = folder {
            folder.write_json(SUMMARY_FILE, &summary)?;
            if !self.skips_report {
                folder.write("report.html", &report::page(&folder, society, &summary)?)?;
            }
        }
        Ok(summary)
    }

    /// Whether the game is decided or its time is up.
    #[doc(hidden)]
    pub fn is_over(&self) -> bool {
        self.scene().is_over || self.scene().time >= Time::START + self.society.setting.duration
    }
}

impl Observation {
    /// Takes in what the agents did in a tick: their changes of status, counts, messages and thoughts.
    fn observe_agents(&mut self, tick: &Tick, tick_number: u64) {
        let Self { observers, records, monitor, has_answers, .. } = self;
        for (group, exchange) in &tick.exchanges {
            *has_answers = true;
            records.append(ANSWERS, &exchange.line);
            for (metric, amount) in exchange.usage.iter().flat_map(|usage| usage.metrics()) {
                records.count(metric, *group, amount as f64);
            }
        }
        monitor.record_tick(tick, tick_number, records);
        for envelope in &tick.mail {
            for observer in observers.iter_mut() {
                observer.message(envelope, records);
            }
        }
        for (agent, thoughts) in &tick.thoughts {
            for observer in observers.iter_mut() {
                observer.thoughts(*agent, thoughts, records);
            }
        }
    }

    /// Shows the observers a tick's events, and then its scene.
    fn observe_world(&mut self, tick: &Tick) {
        for observer in &mut self.observers {
            for event in &tick.events {
                observer.event(event, &mut self.records);
            }
            observer.scene(&tick.scene, &mut self.records);
        }
        if let Some(findings) = &mut self.records.findings {
            findings.clear();
        }
        self.sample(&tick.scene);
    }

    /// Adds to the run's series, if a sample is due.
    fn sample(&mut self, scene: &Scene) {
        let Some(series) = self.series.as_mut().filter(|series| series.is_due(scene.time)) else { return };
        let metrics = self.records.metrics_now(|records| {
            for observer in &self.observers {
                observer.measure(scene, records);
            }
        });
        series.add(scene.time, &metrics);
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
