//! A mediator's scorer that is another program. `docs/teams.md` describes its lines.
//!
//! A mediator decides synchronously, so the program is asked from a thread of its own while the mediator waits.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use greenroom_agents::mediator::{ProgramScorer, Question, ScorerChoice, ScorerLoader, ScoringProgram};
use greenroom_agents::runtime::{Asker, Fault, Loader, Maker};
use greenroom_ontology::scoring::Scorer;
use greenroom_world::Problem;
use serde::Deserialize;
use serde_json::{Value, json};

use super::answer::shortened_error;
use super::exchange::LineExchange;
use super::modules;

/// How long the program may take over one question, by the wall clock. It allows for loading a model.
const TIMEOUT: Duration = Duration::from_secs(60);

type Scores = Result<Vec<Option<f64>>, Fault>;

/// Loads a `scorer` that is `{ command = [...] }`.
#[derive(Default)]
pub struct ProcessScorers;

impl ScorerLoader for ProcessScorers {
    fn load(&self, choice: &ScorerChoice, loader: &dyn Loader) -> Result<Option<Maker<dyn Scorer>>, Problem> {
        let ScorerChoice::Process { command } = choice.clone() else { return Ok(None) };
        let launch = Arc::new(loader.command(ScorerChoice::KEY, &command)?);
        Ok(Some(Arc::new(move || {
            let exchange = LineExchange::new(launch.clone(), &command);
            Box::new(ProgramScorer::new(ScoringProcess::start(exchange, command.clone())))
        })))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    #[serde(default)]
    scores: Vec<Option<f64>>,
    error: Option<String>,
    #[serde(default)]
    /// The files that the program has loaded, which a study hashes.
    modules: BTreeMap<String, PathBuf>,
}

struct ScoringProcess {
    /// The command as the society gives it. Recorded answers are refused to a scorer with another.
    command: Vec<String>,
    /// Dropping this ends the thread, which ends the program.
    questions: Option<Sender<Value>>,
    answers: Receiver<Scores>,
    thread: Option<JoinHandle<()>>,
}

impl ScoringProcess {
    /// The program itself starts at the first question that is not answered from a record.
    fn start(exchange: LineExchange, command: Vec<String>) -> Self {
        let (questions, incoming) = channel();
        let (outgoing, answers) = channel();
        let thread = std::thread::Builder::new().spawn(move || serve(exchange, &incoming, &outgoing)).ok();
        Self { command, questions: Some(questions), answers, thread }
    }

    fn ask_program(&self, question: &Question) -> Scores {
        let mut line = json!(question);
        if modules::are_wanted() {
            line["list_modules"] = true.into();
        }
        let answer = self
            .questions
            .as_ref()
            .and_then(|questions| questions.send(line).ok())
            .and_then(|()| self.answers.recv().ok());
        answer.unwrap_or_else(|| Err(Fault::Broke("the scorer's thread could not start".into())))
    }
}

impl ScoringProgram for ScoringProcess {
    fn answer(&mut self, question: &Question, asker: &Asker) -> Result<Vec<Option<f64>>, String> {
        let mut described = json!(question);
        described["command"] = json!(self.command);
        asker
            .ask(asker.describe(&described), || (self.ask_program(question), None))
            .map_err(Fault::into_cause)
    }
}

impl Drop for ScoringProcess {
    fn drop(&mut self) {
        self.questions = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn serve(mut exchange: LineExchange, questions: &Receiver<Value>, answers: &Sender<Scores>) {
    let Ok(runtime) = tokio::runtime::Builder::new_current_thread().enable_all().build() else { return };
    runtime.block_on(async move {
        for question in questions {
            let _ = answers.send(ask(&mut exchange, &question).await);
        }
        exchange.close().await;
    });
}

async fn ask(exchange: &mut LineExchange, question: &Value) -> Scores {
    let broke = |cause: String| Fault::Broke(format!("in its scorer, {cause}"));
    let Ok(answer) = tokio::time::timeout(TIMEOUT, exchange.ask::<Answer>(question)).await else {
        let cause = format!("its scorer did not answer within {} s; flush its output", TIMEOUT.as_secs());
        return Err(Fault::Late(cause));
    };
    let Answer { scores, error, modules } = answer.map_err(broke)?;
    exchange.note_modules(modules);
    match error {
        Some(error) => Err(broke(shortened_error(&error))),
        None => Ok(scores),
    }
}
