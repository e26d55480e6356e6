//! Putting a question to a model. The platform supplies the [`Endpoint`] that carries it.

use std::sync::Arc;

use greenroom_world::Problem;
use serde::Serialize;
use serde_json::{Value, json};

use super::keys::ModelKeys;
use super::shape::{Field, Shape};
use crate::runtime::{Asked, Asker, Fault, Loader, ModelAllowance, Part, Parts, Usage};

/// What follows any prompt, a user's too.
const FRAME: &str = include_str!("prompts/frame.txt");
/// The field of every answer that the model gets back with its next question. It has no other memory.
const NOTES: &str = "notes";
const MAX_NOTES_CHARS: usize = 300;

/// One question, as a model is to get it.
#[derive(Serialize)]
pub struct Question {
    /// The prompt, and the schema of the answer. No text from the run is in it.
    pub instructions: String,
    /// All that the agent knows and is asked about.
    pub data: Value,
    /// The seed for the model's sampling.
    pub seed: u32,
    /// What the answer must be.
    #[serde(skip)]
    pub shape: Shape,
}

/// A server that answers questions.
pub trait Endpoint: Send + Sync {
    /// Blocks until it has an answer that fits the question's shape, or has given up.
    fn ask(&self, question: &Question, allowance: &ModelAllowance) -> (Result<Value, Fault>, Usage);
}

/// Makes an [`Endpoint`] from a model's keys.
pub trait EndpointLoader {
    /// Checks the address, the user's trust and the API key. It opens no connection.
    fn load(&self, keys: &ModelKeys, loader: &dyn Loader) -> Result<Arc<dyn Endpoint>, Problem>;
}

impl Part for dyn EndpointLoader {
    const WHAT: &'static str = "protocol for language models";
}

/// A model that is ready to be asked.
pub struct Model {
    prompt: String,
    /// The keys that its answers depend on, for the record.
    settings: Value,
    /// `None` in a run that is played from recorded answers.
    endpoint: Option<Arc<dyn Endpoint>>,
}

impl Model {
    /// The name under which the platform registers its [`EndpointLoader`].
    pub const PROTOCOL: &str = "chat-completions";

    /// `table` is the dotted key of the table that holds `keys`, with a dot at its end, or else empty.
    pub(super) fn load(
        keys: &ModelKeys,
        standard_prompt: &str,
        table: &str,
        parts: &Parts,
        loader: &dyn Loader,
    ) -> Result<Arc<Self>, Problem> {
        let prompt = match (&keys.prompt, &keys.prompt_file) {
            (Some(prompt), _) => prompt.clone(),
            (None, Some(file)) => loader.read(&format!("{table}prompt_file"), file)?.text,
            (None, None) => standard_prompt.to_owned(),
        };
        let mut endpoint = None;
        if !loader.is_replay() {
            let make_loader = parts.catalogue::<dyn EndpointLoader>().get(Self::PROTOCOL)?.clone();
            let loaded = make_loader().load(keys, loader);
            endpoint = Some(loaded.map_err(|problem| problem.at_key(table.trim_end_matches('.')))?);
        }
        let ModelKeys { model, max_tokens, temperature, options, .. } = keys;
        let settings = json!({ "model": model, "max_tokens": max_tokens, "temperature": temperature, "options": options });
        // A file that was saved on Windows gives the same question as any other.
        let prompt = Vec::from_iter(prompt.trim().lines()).join("\n");
        Ok(Arc::new(Self { prompt, settings, endpoint }))
    }
}

/// What a job tells the model, and the fields that it wants back.
pub(super) struct Briefing {
    pub(super) data: Value,
    pub(super) fields: Vec<Field>,
}

/// One agent's questions to a model, with the notes that the model keeps from one to the next.
pub(super) struct Conversation {
    model: Arc<Model>,
    pub(super) notes: String,
}

/// A question that is ready to go.
pub(super) struct Pending {
    model: Arc<Model>,
    asker: Asker,
    question: Question,
}

impl Conversation {
    pub(super) fn new(model: Arc<Model>) -> Self {
        Self { model, notes: String::new() }
    }

    pub(super) fn prepare(&self, Briefing { mut data, mut fields }: Briefing, asker: Asker) -> Pending {
        // The notes come first, so that a model can reason in them before it decides.
        fields.insert(0, Field::new(NOTES, Shape::Text(MAX_NOTES_CHARS)));
        data["your_notes"] = self.notes.as_str().into();
        let shape = Shape::Object(fields);
        // llama.cpp and others hold a model to the schema without showing it.
        let instructions = format!("{}\n\n{FRAME}{}", self.model.prompt, shape.to_schema());
        let question = Question { instructions, data, seed: asker.next_seed(), shape };
        Pending { model: self.model.clone(), asker, question }
    }

    pub(super) fn keep_notes(&mut self, answer: &Value) {
        answer[NOTES].as_str().unwrap_or_default().clone_into(&mut self.notes);
    }
}

impl Pending {
    /// Asks while other agents do, as soon as the run's limit allows.
    pub(super) async fn ask(self) -> Result<Value, String> {
        let asked = self.describe();
        let asker = self.asker.clone();
        let shape = self.question.shape.clone();
        let live = async move {
            let turn = self.asker.models().take_turn().await;
            let sent = tokio::task::spawn_blocking(move || {
                let _turn = turn;
                self.send()
            });
            sent.await.unwrap_or_else(|error| (Err(Fault::Broke(error.to_string())), None))
        };
        checked(asker.ask_async(asked, live).await, &shape)
    }

    /// Asks, and blocks the thread until the answer comes.
    pub(super) fn ask_now(self) -> Result<Value, String> {
        checked(self.asker.ask(self.describe(), || self.send()), &self.question.shape)
    }

    fn describe(&self) -> Asked {
        let mut question = json!(self.question);
        question["settings"] = self.model.settings.clone();
        self.asker.describe(&question)
    }

    fn send(&self) -> (Result<Value, Fault>, Option<Usage>) {
        let Some(endpoint) = &self.model.endpoint else {
            return (Err(Fault::Final("the model was loaded for recorded answers alone".into())), None);
        };
        let (answer, usage) = endpoint.ask(&self.question, self.asker.models());
        (answer, Some(usage))
    }
}

/// A recorded answer may have been edited, so it is held to the shape as a live one is.
fn checked(answer: Result<Value, Fault>, shape: &Shape) -> Result<Value, String> {
    let answer = answer.map_err(Fault::into_cause)?;
    shape.check(&answer, "answer")?;
    Ok(answer)
}
