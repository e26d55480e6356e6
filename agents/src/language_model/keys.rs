//! The keys that describe a language model, as a role or as a mediator's scorer.

use greenroom_world::bodies::Skill;
use greenroom_world::{Problem, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const MAX_RETRIES: u64 = 20;
const MAX_ANSWER_TOKENS: u64 = 1_000_000;
/// The fields of a request that make it a question with one whole answer, which `options` may not replace.
const FIXED_FIELDS: [&str; 4] = ["messages", "model", "n", "stream"];
/// The names under which clients take an API key. `options` is written to the run's records, so it may have none.
const SECRET_FIELDS: [&str; 6] = ["api_key", "api-key", "apikey", "authorization", "key", "token"];

/// A language model at an OpenAI-compatible endpoint. It plays, or is what it `offers`: an editor, a presenter or a
/// dispatcher. Needs --trust.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelKeys {
    /// The endpoint's base address, such as `http://127.0.0.1:8080/v1`.
    pub url: String,
    /// The model's name at that endpoint.
    pub model: String,
    /// The environment variable that holds the API key, if the endpoint needs one.
    pub key_env: Option<String>,
    /// Instructions that replace the standard ones.
    pub prompt: Option<String>,
    /// A file with such instructions.
    pub prompt_file: Option<String>,
    /// The least simulated time between two questions. By default 5s.
    pub every: Option<Span>,
    /// The most tokens in an answer.
    pub max_tokens: u64,
    /// The sampling temperature. By default the server's own.
    pub temperature: Option<f64>,
    /// More fields for each request. `false` removes `max_tokens`, `seed` or `response_format`.
    pub options: Map<String, Value>,
    /// How long one request may take, by the wall clock.
    pub timeout: Span,
    /// How many more times it asks after a request that failed, or an answer that is invalid.
    pub retries: u64,
    /// How well its body aims, if it plays. By default adept.
    pub skill: Option<Skill>,
    /// Its body's speed, as a multiple of the world's. By default 1.
    pub pace: Option<f32>,
}

impl Default for ModelKeys {
    fn default() -> Self {
        Self {
            url: String::new(),
            model: String::new(),
            key_env: None,
            prompt: None,
            prompt_file: None,
            every: None,
            max_tokens: 1024,
            temperature: None,
            options: Map::new(),
            timeout: Span::seconds(120),
            retries: 3,
            skill: None,
            pace: None,
        }
    }
}

impl ModelKeys {
    /// Checks the keys that any model has. A body's keys are refused unless it `has_body`.
    pub(super) fn check(&self, has_body: bool) -> Result<(), Problem> {
        if self.url.is_empty() {
            let help = "give the endpoint's address, as in url = \"http://127.0.0.1:8080/v1\"";
            return Err(Problem::new("a language model needs a `url`").help(help).at_key("url"));
        }
        if self.model.is_empty() {
            let help = "give its name at the endpoint; a server with only one model may take any";
            return Err(Problem::new("a language model needs a `model`").help(help).at_key("model"));
        }
        if self.prompt.is_some() && self.prompt_file.is_some() {
            return Err(Problem::new("there is a `prompt_file` too").help("keep one").at_key("prompt"));
        }
        if let Some(field) = FIXED_FIELDS.into_iter().find(|field| self.options.contains_key(*field)) {
            let problem = Problem::new(format!("`{field}` cannot be changed here")).help("remove it");
            return Err(problem.at_key(field).at_key("options"));
        }
        if self.options.keys().any(|field| SECRET_FIELDS.contains(&field.to_lowercase().as_str())) {
            let problem = Problem::new("this holds a secret, which would reach the run's records");
            let help = "put the key in an environment variable, and name that in `key_env`";
            return Err(problem.help(help).at_key("options"));
        }
        if self.prompt.as_ref().is_some_and(|prompt| prompt.trim().is_empty()) {
            let help = "write the instructions, or leave the key out for the standard ones";
            return Err(Problem::new("this prompt is empty").help(help).at_key("prompt"));
        }
        for (key, is_set) in [("skill", self.skill.is_some()), ("pace", self.pace.is_some())] {
            if is_set && !has_body {
                return Err(Problem::new("this is for a model that plays").help("remove it").at_key(key));
            }
        }
        Problem::check_range("every", self.every.unwrap_or(Span::TICK), Span::TICK..=Span::LONGEST_RUN)?;
        Problem::check_range("max_tokens", self.max_tokens, 1..=MAX_ANSWER_TOKENS)?;
        Problem::check_range("temperature", self.temperature.unwrap_or(0.0), 0.0..=2.0)?;
        Problem::check_range("timeout", self.timeout, Span::millis(1)..=Span::seconds(86_400))?;
        Problem::check_range("retries", self.retries, 0..=MAX_RETRIES)
    }
}
