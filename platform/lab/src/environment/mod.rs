//! The worker process behind the Python package's PettingZoo environment. `docs/learning.md` describes what a
//! learner gets, and the module `protocol` what the two processes say.
//!
//! The worker makes the observations too, so the Python package has no compiled part, and works with a plug-in's
//! program.

mod episode;
mod features;
mod learner;
mod observation;
mod picture;
mod protocol;
mod rewards;
mod route_cache;
mod sides;
mod state;

use std::collections::BTreeMap;
use std::path::PathBuf;

use greenroom_config::Error;
use greenroom_config::files::printable;
use greenroom_engine::registry::Registry;
use greenroom_engine::society::Society;
use greenroom_world::Problem;
use serde_json::{Value, json};

use self::episode::Episode;
use self::learner::ControlledAgent;
pub use self::learner::learner_role;
use self::protocol::{Answer, Connection, EnvironmentOptions, Request};
use self::route_cache::RouteCache;
use self::state::StateLayout;

/// The hidden command that starts a worker.
pub const COMMAND: &str = "environment-worker";

/// Answers the Python package on standard input and output, until the input ends.
pub fn serve(registry: &Registry) -> Result<(), Error> {
    let mut connection = Connection::default();
    let Some(options) = connection.receive::<EnvironmentOptions>()? else { return Ok(()) };
    let (mut environment, description) = match Environment::open(registry, options) {
        Ok(opened) => opened,
        Err(problem) => return connection.send(Err(problem.into())),
    };
    connection.send(Ok(Answer::json(description)))?;
    let mut next_request = connection.receive()?;
    while let Some(request) = next_request {
        let played = match request {
            Request::Reset { seed, out } => environment.play_episode(seed, out, &mut connection),
            _ => Err(episode::needs_reset().into()),
        };
        next_request = match played {
            Ok(request) => request,
            Err(error) => {
                connection.send(Err(error))?;
                connection.receive()?
            }
        };
    }
    Ok(())
}

/// What lasts from one episode to the next.
struct Environment<'a> {
    registry: &'a Registry,
    options: EnvironmentOptions,
    learners: Vec<ControlledAgent>,
    state_layout: StateLayout,
    /// The name and hash of each file that the society was first read from.
    input_hashes: BTreeMap<String, String>,
    route_cache: RouteCache,
}

impl<'a> Environment<'a> {
    /// Checks the society, and returns the environment with a description of its agents and its state.
    fn open(registry: &'a Registry, options: EnvironmentOptions) -> Result<(Self, Value), Problem> {
        options.check()?;
        let society = registry.prepare(&options.recipe(registry))?;
        for warning in &society.warnings() {
            tracing::warn!("{}", printable(warning));
        }
        let learners = learner::controlled_agents(registry, &society, &options)?;
        let state_layout = StateLayout::new(&society);
        let agents: Vec<Value> = learners.iter().map(ControlledAgent::describe).collect();
        let description = json!({ "agents": agents, "state": state_layout.features(&society.setting) });
        let environment = Self {
            registry,
            options,
            learners,
            state_layout,
            input_hashes: society.inputs,
            route_cache: RouteCache::default(),
        };
        Ok((environment, description))
    }

    /// Starts an episode and answers requests about it. Returns the request that ends it, which is the next reset,
    /// or `None` at the end of the input.
    fn play_episode(
        &mut self,
        seed: u64,
        out: Option<PathBuf>,
        connection: &mut Connection,
    ) -> Result<Option<Request>, Error> {
        let mut society = self.registry.prepare(&self.options.recipe(self.registry).seed(seed))?;
        self.check_inputs_unchanged(&society)?;
        learner::take_over(self.registry, &mut society, &self.learners)?;
        let mut episode =
            Episode::start(&society, &self.learners, &mut self.route_cache, self.options.repeat, out)?;
        connection.send(Ok(Answer { header: json!({}), payload: episode.observations() }))?;
        loop {
            let answer = match connection.receive()? {
                Some(Request::Step(choices)) => episode.step(&choices),
                Some(Request::Percept(index)) => {
                    Ok(Answer::json(json!({ "percept": episode.percept(index) })))
                }
                Some(Request::State) => Ok(episode.state(&self.state_layout)),
                Some(Request::Render) => Ok(episode.render()),
                last_request @ (Some(Request::Reset { .. }) | None) => {
                    episode.close()?;
                    return Ok(last_request);
                }
            };
            connection.send(answer)?;
        }
    }

    /// The spaces of observations and actions were made from the first society, and may not fit a changed one.
    fn check_inputs_unchanged(&self, society: &Society) -> Result<(), Problem> {
        for (file, hash) in &self.input_hashes {
            if society.inputs.get(file) != Some(hash) {
                let problem = Problem::new(format!("`{file}` has changed since the environment was made"));
                return Err(problem.help("undo that, or make a new environment"));
            }
        }
        Ok(())
    }
}
