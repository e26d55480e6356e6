//! Questions to whatever is outside a run, such as a process or a language model.
//!
//! Nothing says that the outside will answer the same way twice. Every such question therefore goes through the
//! agent's [`Asker`], which puts the answer on the run's record, or takes it from the record of an earlier run. A
//! recorded answer carries a hash of its question, so it is never given to another question.

mod models;

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use greenroom_world::{AgentId, Rng};
pub use models::{ModelAllowance, ModelLimits, Usage};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

/// Why there was no answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Fault {
    /// The far end broke, and the agent is restarted.
    Broke(String),
    /// It missed a deadline of the wall clock. The agent is restarted.
    Late(String),
    /// No restart would help, as with a wrong key or a spent budget. The agent is retired.
    Final(String),
}

impl Fault {
    /// What went wrong, for the user.
    pub fn into_cause(self) -> String {
        match self {
            Self::Broke(cause) | Self::Late(cause) | Self::Final(cause) => cause,
        }
    }
}

/// How much of each exchange with the outside a run writes down.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Keeping {
    /// Nothing, since the run has no folder.
    #[default]
    Nothing,
    /// The answer, and a hash of the question.
    Answers,
    /// The question too.
    Questions,
}

/// One line of `answers.jsonl`. It has either an `answer` or a `fault`.
#[derive(Debug, Serialize, Deserialize)]
pub struct RecordedAnswer<A = Value> {
    /// The tick in which the agent asked.
    pub tick: u64,
    /// The agent that asked.
    pub agent: AgentId,
    /// The hash of the question.
    asked: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<A>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<Fault>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    question: Option<Value>,
}

/// An answer as the scheduler passes it on to the run's records.
#[derive(Debug)]
pub struct Exchange {
    /// Its line of `answers.jsonl`. It is empty if the run keeps nothing.
    pub line: Vec<u8>,
    /// What it cost, if a language model gave it.
    pub usage: Option<Usage>,
}

/// What all the agents of one run share of the outside.
#[derive(Default)]
pub struct Outside {
    seed: u64,
    keeping: Keeping,
    tick: AtomicU64,
    /// In a run that is played from recorded answers: those of this tick that have not been asked for yet.
    recorded: Option<Mutex<BTreeMap<AgentId, VecDeque<RecordedAnswer>>>>,
    models: ModelAllowance,
}

impl Outside {
    /// With `is_replay`, no question leaves the run.
    pub fn new(seed: u64, keeping: Keeping, is_replay: bool, limits: &ModelLimits) -> Self {
        let recorded = if is_replay { Some(Mutex::default()) } else { None };
        Self { seed, keeping, tick: AtomicU64::new(0), recorded, models: ModelAllowance::new(limits) }
    }

    /// Says which tick is played next, with the answers that were recorded in it.
    pub fn begin_tick(&self, tick: u64, answers: Vec<RecordedAnswer>) {
        self.tick.store(tick, Ordering::Relaxed);
        let Some(recorded) = &self.recorded else { return };
        let mut recorded = lock(recorded);
        for answer in answers {
            recorded.entry(answer.agent).or_default().push_back(answer);
        }
    }

    /// The first agent that has not asked for an answer that was recorded for it in this tick.
    pub fn first_silent_agent(&self) -> Option<AgentId> {
        let recorded = lock(self.recorded.as_ref()?);
        recorded.iter().find(|(_, answers)| !answers.is_empty()).map(|(&agent, _)| agent)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One agent's way to the outside. Copies share their state.
#[derive(Clone)]
pub struct Asker {
    agent: AgentId,
    outside: Arc<Outside>,
    state: Arc<Mutex<AskerState>>,
}

#[derive(Default)]
struct AskerState {
    step: StepAnswers,
    seeds_drawn: u64,
}

/// What came of an agent's questions in one step.
#[derive(Default)]
pub(crate) struct StepAnswers {
    pub(crate) exchanges: Vec<Exchange>,
    /// Whether there was a [`Fault::Final`].
    pub(crate) is_fatal: bool,
    /// How the agent's question departs from the recorded answers, if it does.
    pub(crate) departure: Option<String>,
}

/// A question as the record knows it.
pub struct Asked {
    hash: String,
    question: Option<Value>,
}

/// An asker that belongs to no run, as a market's scorer has. It records nothing.
impl Default for Asker {
    fn default() -> Self {
        Self::new(AgentId::new("nobody"), Arc::default())
    }
}

impl Asker {
    pub(crate) fn new(agent: AgentId, outside: Arc<Outside>) -> Self {
        Self { agent, outside, state: Arc::default() }
    }

    /// The run's limits on language models.
    pub fn models(&self) -> &ModelAllowance {
        &self.outside.models
    }

    /// A seed for a question to a model. It follows from the run's seed, the agent's name and how many it has drawn.
    pub fn next_seed(&self) -> u32 {
        let mut state = lock(&self.state);
        state.seeds_drawn += 1;
        let stream = format!("question {}", state.seeds_drawn);
        // Some servers take only a seed that fits a signed 32-bit integer.
        (Rng::stream(self.outside.seed, &stream, self.agent.as_str()).bits() >> 33) as u32
    }

    /// Describes a question for the record. It must hold everything that the answer depends on.
    pub fn describe(&self, question: &impl Serialize) -> Asked {
        if self.outside.keeping == Keeping::Nothing && self.outside.recorded.is_none() {
            return Asked { hash: String::new(), question: None };
        }
        let json = serde_json::to_vec(question).unwrap_or_default();
        let mut asked = Asked { hash: format!("{:016x}", xxh3_64(&json)), question: None };
        if self.outside.keeping == Keeping::Questions {
            asked.question = serde_json::from_slice(&json).ok();
        }
        asked
    }

    /// The answer to a question: the recorded one if the run is played from those, and otherwise what `live` gives.
    pub fn ask<A: Serialize + DeserializeOwned>(
        &self,
        asked: Asked,
        live: impl FnOnce() -> (Result<A, Fault>, Option<Usage>),
    ) -> Result<A, Fault> {
        let (answer, usage) = self.recall(&asked).unwrap_or_else(live);
        self.keep(asked, &answer, usage);
        answer
    }

    /// The same, for a question that is awaited while other agents ask theirs.
    pub async fn ask_async<A: Serialize + DeserializeOwned>(
        &self,
        asked: Asked,
        live: impl Future<Output = (Result<A, Fault>, Option<Usage>)>,
    ) -> Result<A, Fault> {
        let (answer, usage) = match self.recall(&asked) {
            Some(recorded) => recorded,
            None => live.await,
        };
        self.keep(asked, &answer, usage);
        answer
    }

    /// The recorded answer, or `None` in a live run. If the record has none for this question, the run must stop.
    fn recall<A: DeserializeOwned>(&self, asked: &Asked) -> Option<(Result<A, Fault>, Option<Usage>)> {
        let next = lock(self.outside.recorded.as_ref()?).get_mut(&self.agent).and_then(VecDeque::pop_front);
        let departure = match next {
            None => "it asks a question, and the record has no answer for it there".to_owned(),
            Some(recorded) if recorded.asked != asked.hash => {
                "it asks another question than the one that was answered there".to_owned()
            }
            Some(RecordedAnswer { fault: Some(fault), usage, .. }) => return Some((Err(fault), usage)),
            Some(RecordedAnswer { answer, usage, .. }) => match A::deserialize(answer.unwrap_or_default()) {
                Ok(answer) => return Some((Ok(answer), usage)),
                Err(error) => format!("its recorded answer makes no sense: {error}"),
            },
        };
        lock(&self.state).step.departure.get_or_insert_with(|| departure.clone());
        Some((Err(Fault::Final(departure)), None))
    }

    fn keep<A: Serialize>(&self, asked: Asked, answer: &Result<A, Fault>, usage: Option<Usage>) {
        let mut line = Vec::new();
        if self.outside.keeping != Keeping::Nothing {
            let recorded = RecordedAnswer {
                tick: self.outside.tick.load(Ordering::Relaxed),
                agent: self.agent,
                asked: asked.hash,
                answer: answer.as_ref().ok(),
                fault: answer.as_ref().err().cloned(),
                usage,
                question: asked.question,
            };
            line = serde_json::to_vec(&recorded).expect("an answer that came as JSON can be written as JSON");
            line.push(b'\n');
        }
        let step = &mut lock(&self.state).step;
        step.is_fatal |= matches!(answer, Err(Fault::Final(_)));
        step.exchanges.push(Exchange { line, usage });
    }

    /// Takes what has come of the questions since this was last called.
    pub(crate) fn take_step(&self) -> StepAnswers {
        std::mem::take(&mut lock(&self.state).step)
    }
}
