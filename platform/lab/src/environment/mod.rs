//! The far end of the Python package's PettingZoo environment. `docs/learning.md` describes what a learner gets.
//!
//! It reads a [`Brief`] and then [`Request`]s, each a line of JSON with a number. An answer is a marked line of JSON
//! with that `number`, followed by as many `bytes` as it says.

mod compass;
mod episode;
mod learner;
mod observation;
mod picture;
mod rewards;
mod state;

use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use greenroom_config::Error;
use greenroom_engine::loading::Recipe;
use greenroom_engine::registry::Registry;
use greenroom_engine::society::Society;
use greenroom_world::Problem;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::compass::Compass;
use self::episode::Episode;
pub use self::learner::learner_role;
use self::learner::{Choice, Seat};
use self::state::StateLayout;
use crate::study::worker::MARK;

/// The hidden command that starts one.
pub const COMMAND: &str = "environment-worker";
const PROTOCOL: u32 = 2;

/// The number of the request in hand.
static NUMBER: AtomicU64 = AtomicU64::new(0);

#[derive(Deserialize)]
struct Brief {
    protocol: u32,
    society: Option<PathBuf>,
    set: Vec<(String, String)>,
    trust: bool,
    groups: Vec<String>,
    /// The ticks that a step lasts.
    repeat: u32,
    /// How many bodies or items of each sort an observation has room for.
    nearest: usize,
    /// Whether reporters choose their own claims.
    claims: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    Reset { seed: u64, out: Option<PathBuf> },
    Step(Vec<Choice>),
    Percept(usize),
    State,
    Render,
}

type Answer = (Value, Vec<u8>);

pub fn serve(registry: &Registry) -> Result<(), Error> {
    let Some(brief) = receive::<Brief>()? else { return Ok(()) };
    let opened = prepare(registry, &brief, None).and_then(|society| {
        society
            .warnings()
            .iter()
            .for_each(|warning| tracing::warn!("{}", greenroom_config::files::printable(warning)));
        Ok((learner::seats(&society, &brief)?, society))
    });
    let (seats, first_society) = match opened {
        Ok(opened) => opened,
        Err(problem) => return send(Err(problem.into())),
    };
    let layout = StateLayout::new(&first_society);
    let agents: Vec<Value> = seats.iter().map(Seat::describe).collect();
    send(Ok((json!({ "agents": agents, "state": layout.features(&first_society.setting) }), Vec::new())))?;
    let inputs = first_society.inputs;
    let (mut compass, mut request) = (Compass::default(), receive()?);
    while let Some(asked) = request.take() {
        let played = match asked {
            Request::Reset { seed, out } => {
                prepare(registry, &brief, Some(seed)).map_err(Error::from).and_then(|mut society| {
                    if let Some((file, _)) =
                        inputs.iter().find(|(file, hash)| society.inputs.get(*file) != Some(hash))
                    {
                        let problem =
                            Problem::new(format!("`{file}` has changed since the environment was made"));
                        return Err(problem.help("undo that, or make a new environment").into());
                    }
                    learner::recast(registry, &mut society, &seats)?;
                    play(Episode::start(&society, &seats, &mut compass, brief.repeat, out)?, &layout)
                })
            }
            _ => Err(episode::needs_reset().into()),
        };
        request = played.or_else(|error| send(Err(error)).and_then(|()| receive()))?;
    }
    Ok(())
}

fn prepare(registry: &Registry, brief: &Brief, seed: Option<u64>) -> Result<Society, Problem> {
    if brief.protocol != PROTOCOL {
        return Err(Problem::new("the Python package and this program are of different versions")
            .help("install both from one checkout"));
    }
    Problem::check_range("repeat", brief.repeat, 1..=10_000)?;
    Problem::check_range("nearest", brief.nearest, 1..=100)?;
    let recipe =
        Recipe::new(brief.society.clone().unwrap_or_else(|| registry.default_society.as_str().into()));
    let recipe = brief.set.iter().fold(recipe, |recipe, (key, value)| recipe.set(key, value));
    registry.prepare(&seed.into_iter().fold(recipe.trust(brief.trust).without_audience(), Recipe::seed))
}

/// Gives the request that ends the episode, if there is one.
fn play(mut episode: Episode, layout: &StateLayout) -> Result<Option<Request>, Error> {
    send(Ok(episode.observe(json!({}))))?;
    loop {
        match receive()? {
            Some(Request::Step(choices)) => send(episode.step(&choices))?,
            Some(Request::Percept(seat)) => {
                send(Ok((json!({ "percept": episode.percept(seat) }), Vec::new())))?
            }
            Some(Request::State) => send(Ok(episode.state(layout)))?,
            Some(Request::Render) => send(Ok(episode.draw()))?,
            last => return episode.abandon().map(|()| last),
        }
    }
}

fn receive<T: DeserializeOwned>() -> Result<Option<T>, Error> {
    let mut line = String::new();
    if io::stdin().lock().read_line(&mut line).unwrap_or(0) == 0 {
        return Ok(None);
    }
    let stray = |error| {
        Problem::new(format!("this is no request of the Python package's: {error}"))
            .help("use `greenroom.env`")
    };
    let (number, request) = serde_json::from_str(&line).map_err(stray)?;
    NUMBER.store(number, Ordering::Relaxed);
    Ok(request)
}

fn send(answer: Result<Answer, Error>) -> Result<(), Error> {
    let failure = |error: Error| {
        (json!({ "is_input": matches!(error, Error::Input(_)), "error": error.to_string() }), Vec::new())
    };
    let (mut head, bytes) = answer.unwrap_or_else(failure);
    (head["number"], head["bytes"]) = (NUMBER.load(Ordering::Relaxed).into(), bytes.len().into());
    let (whole, mut output) = ([format!("{MARK}{head}\n").into_bytes(), bytes].concat(), io::stdout().lock());
    output.write_all(&whole).and_then(|()| output.flush()).map_err(Error::writing("standard output".as_ref()))
}
