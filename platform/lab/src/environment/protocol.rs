//! What the Python package and the worker say to each other, on the worker's standard input and output.
//!
//! The package sends a [`EnvironmentOptions`] and then [`Request`]s, each as a line of JSON: `[NUMBER, BODY]`. An answer is a
//! line of JSON that starts with `MARK` and has that `number`, followed by as many raw `bytes` as the line says.

use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use greenroom_config::Error;
use greenroom_engine::loading::Recipe;
use greenroom_engine::registry::Registry;
use greenroom_world::Problem;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::learner::Choice;
use crate::study::worker::MARK;

const PROTOCOL_VERSION: u32 = 3;
const MAX_REPEAT: u32 = 10_000;
const MAX_NEAREST: usize = 100;

/// The first message: the arguments of `parallel_env`.
#[derive(Deserialize)]
pub(super) struct EnvironmentOptions {
    protocol: u32,
    society: Option<PathBuf>,
    set: Vec<(String, String)>,
    trust: bool,
    /// The groups to control.
    pub(super) groups: Vec<String>,
    /// The ticks that a step lasts.
    pub(super) repeat: u32,
    /// How many bodies or items of each sort an observation has room for.
    pub(super) nearest: usize,
    /// Whether reporters choose their own claims.
    pub(super) claims: bool,
    /// Whether players are invited to teams, and answer for themselves.
    #[serde(default)]
    pub(super) teams: bool,
}

impl EnvironmentOptions {
    pub(super) fn check(&self) -> Result<(), Problem> {
        if self.protocol != PROTOCOL_VERSION {
            let problem = Problem::new("the Python package and this program are of different versions");
            return Err(problem.help("install both from one checkout"));
        }
        Problem::check_range("repeat", self.repeat, 1..=MAX_REPEAT)?;
        Problem::check_range("nearest", self.nearest, 1..=MAX_NEAREST)
    }

    /// The recipe of the society, with its outlets off.
    pub(super) fn recipe(&self, registry: &Registry) -> Recipe {
        let society = self.society.clone().unwrap_or_else(|| registry.default_society.as_str().into());
        let mut recipe = Recipe::new(society);
        for (key, value) in &self.set {
            recipe = recipe.set(key, value);
        }
        recipe.trust(self.trust).without_audience()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Request {
    /// Starts an episode, which keeps its records in `out` if that is given.
    Reset {
        seed: u64,
        out: Option<PathBuf>,
    },
    /// Plays one step, with an action for each controlled agent.
    Step(Vec<Choice>),
    /// Asks for the percept of the controlled agent with this index.
    Percept(usize),
    State,
    Render,
}

pub(super) struct Answer {
    /// A JSON object.
    pub(super) header: Value,
    /// Floats or pixels, which would be slow as JSON.
    pub(super) payload: Vec<u8>,
}

impl Answer {
    /// An answer with no payload.
    pub(super) fn json(header: Value) -> Self {
        Self { header, payload: Vec::new() }
    }

    fn error(error: Error) -> Self {
        Self::json(json!({ "is_input": matches!(error, Error::Input(_)), "error": error.to_string() }))
    }
}

/// The worker's end of the pipes.
#[derive(Default)]
pub(super) struct Connection {
    /// The number of the request that is being answered.
    request_number: u64,
}

impl Connection {
    /// The next message, or `None` at the end of the input.
    pub(super) fn receive<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Error> {
        let mut line = String::new();
        if io::stdin().lock().read_line(&mut line).unwrap_or(0) == 0 {
            return Ok(None);
        }
        let (number, message) = serde_json::from_str(&line).map_err(|error| {
            Problem::new(format!("this is no request of the Python package's: {error}"))
                .help("use `greenroom.env`")
        })?;
        self.request_number = number;
        Ok(message)
    }

    /// Answers the last request. An error is sent as an answer too, for the package to raise.
    pub(super) fn send(&self, answer: Result<Answer, Error>) -> Result<(), Error> {
        let Answer { mut header, payload } = answer.unwrap_or_else(Answer::error);
        header["number"] = self.request_number.into();
        header["bytes"] = payload.len().into();
        let mut bytes = format!("{MARK}{header}\n").into_bytes();
        bytes.extend(payload);
        let mut output = io::stdout().lock();
        output
            .write_all(&bytes)
            .and_then(|()| output.flush())
            .map_err(Error::writing("standard output".as_ref()))
    }
}
