//! Outlets: where bulletins go. Each drains a bounded queue on a thread of its own, and never answers into the run.
//!
//! A presenter's format is separate from its outlet, and the outlet is a key of the presenter's group. Any format can
//! therefore go to any outlet, from a role in any language.

mod console;
mod interrupt;
mod limits;
pub(crate) mod queue;
mod worker;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use console::{Console, ConsoleOutlet};
use greenroom_agents::messages::Story;
use greenroom_agents::runtime::Loader;
use greenroom_config::keys::Keys;
use greenroom_config::tree::Reader;
use greenroom_world::{AgentId, Name, Problem, Scores, Side, Span, Time};
pub use interrupt::stop_waiting_when;
pub use limits::Limits;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use self::queue::OutletQueue;

/// Where a presenter's words go. All but [`prepare`](Outlet::prepare) runs on the outlet's own thread, and may block.
pub trait Outlet: Sized + 'static {
    /// The keys of a group's `delivery` table. Its doc comments appear in `greenroom list outlets`.
    type Config: DeserializeOwned + JsonSchema + Send + Sync + 'static;

    /// How long it may go without delivering anything before a run stops waiting for it. `None` is no limit.
    /// A user's `delivery.patience` replaces this with a limit on the whole wait.
    const PATIENCE: Option<Duration> = Some(Duration::from_secs(10));

    /// Checks and completes the config before a run. One that uses the network asks `loader` for a permit.
    /// Neither this nor the rest is called in a study or a tournament.
    fn prepare(_config: &mut Self::Config, _loader: &dyn Loader) -> Result<(), Problem> {
        Ok(())
    }

    /// How long its keys allow one call of `deliver` to take, such as a timeout. This is added to `PATIENCE`.
    fn longest_attempt(_config: &Self::Config) -> Duration {
        Duration::ZERO
    }

    /// Makes the outlet, at the first bulletin. It connects in `deliver`, where a failure is retried.
    fn new(config: &Self::Config, venue: &Venue) -> Self;

    /// Delivers the first of the bulletins that are waiting, or the first few, and says how many.
    fn deliver(&mut self, waiting: &[Dispatch]) -> Result<usize, Setback>;

    /// Runs about once a second while there is nothing to deliver. Only a hopeless setback has any effect.
    fn idle(&mut self) -> Result<(), Setback> {
        Ok(())
    }

    /// Runs once all is delivered and the run is over.
    fn close(&mut self) {}
}

/// A bulletin on its way out.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Dispatch {
    /// Its number among this outlet's bulletins, from 1.
    pub number: u64,
    /// When it was said.
    pub time: Time,
    /// The presenter.
    pub source: AgentId,
    /// One line with no control characters. It may hold anything else, and the outlet must keep it plain.
    pub text: String,
    /// The story that it tells, if any.
    pub story: Option<Story>,
    /// The scoreboard then.
    pub scores: Scores,
}

impl Dispatch {
    /// Logs what became of the bulletin, with the tick in which its presenter sent it.
    fn log(&self, outcome: &str) {
        let story = self.story.as_ref().map(|story| story.id);
        tracing::debug!(tick = self.time.tick(), agent = %self.source, story, "{outcome}");
    }

    /// A bulletin for the tests of outlets.
    #[doc(hidden)]
    pub fn example(number: u64, text: &str) -> Self {
        Self {
            number,
            time: Time::default(),
            source: AgentId::new("host"),
            text: text.into(),
            story: None,
            scores: Scores::default(),
        }
    }
}

/// Why no bulletin was delivered. The cause is logged, so it must hold no secret.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Setback {
    /// A part of the first bulletin was delivered. That counts as progress, and the outlet is called for the rest.
    Unfinished,
    /// It may work later. It is tried again after a pause that doubles each time.
    Down(String),
    /// The far end has asked for a pause of this long.
    Busy(Duration),
    /// So many of the waiting bulletins will never be taken.
    Refused(usize, String),
    /// Nothing will be delivered in this run.
    Hopeless(String),
}

/// What an outlet may know of its run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Venue {
    /// What commentary calls the game.
    pub title: String,
    /// The run's folder, if it has one.
    pub folder: Option<PathBuf>,
    /// Where the console prints.
    pub console: Console,
    /// Whether several presenters share the outlet.
    pub is_shared: bool,
    /// Whether the scoreboard is that of red against blue.
    pub has_two_sides: bool,
    /// The sides that play for a score of their own, each with its colour as CSS writes it.
    pub scoring_sides: Vec<(Side, String)>,
}

/// A span of time from a config key, as a duration on the wall clock.
pub fn real_time(span: Span) -> Duration {
    Duration::from_secs_f64(span.as_seconds())
}

/// Starts an outlet's thread. The text names the outlet in messages.
pub(crate) type Opener = Arc<dyn Fn(String, &Venue, Limits) -> OutletQueue + Send + Sync>;

/// A registered outlet.
pub struct OutletEntry {
    /// The keys of its `delivery` table, for `greenroom list` and the schema.
    pub keys: Keys,
    /// Reads its keys without preparing it.
    pub(crate) check: fn(Reader) -> Result<(), Problem>,
    /// Reads its keys, prepares it, and returns the function that starts it.
    pub(crate) prepare: fn(Reader, &dyn Loader) -> Result<Opener, Problem>,
}

impl OutletEntry {
    /// The entry for the outlet `O`.
    pub fn of<O: Outlet>() -> Self {
        Self {
            keys: Keys::of::<O::Config>(),
            check: |reader| reader.read::<O::Config>().map(drop),
            prepare: |reader, loader| {
                let mut config: O::Config = reader.read().map_err(|problem| problem.at_key("delivery"))?;
                O::prepare(&mut config, loader)?;
                let config = Arc::new(config);
                Ok(Arc::new(move |label, venue, limits| {
                    OutletQueue::start::<O>(config.clone(), label, venue.clone(), limits)
                }))
            },
        }
    }
}

/// One outlet with its keys. Groups that name the same share it, which keeps their words in order.
#[derive(Clone)]
pub struct Route {
    pub(crate) outlet: Name,
    pub(crate) keys: serde_json::Value,
    pub(crate) groups: Vec<Name>,
    pub(crate) limits: Limits,
    pub(crate) open: Opener,
}

impl Route {
    /// The outlet and its groups, as a warning names them.
    pub(crate) fn label(&self) -> String {
        let groups: Vec<&str> = self.groups.iter().map(|group| group.as_str()).collect();
        format!("the outlet `{}` of `{}`", self.outlet, groups.join("`, `"))
    }
}
