//! The client for language models. It speaks OpenAI's Chat Completions, as llama.cpp, Ollama, vLLM and most hosted
//! services do.
//!
//! It asks until it has an answer of the right shape, within the agent's `retries` and the run's budget. It never
//! mends an answer, and never makes one up.

mod address;
mod cache;
mod completion;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use greenroom_agents::language_model::{Endpoint, EndpointLoader, ModelKeys, Question, Shape};
use greenroom_agents::runtime::{Fault, Loader, ModelAllowance, Usage};
use greenroom_engine::outlets::{Setback, real_time};
use greenroom_world::Problem;
use serde_json::{Value, json};
use ureq::http::{HeaderValue, Response, Uri};

use self::cache::CacheEntry;
use self::completion::{Completion, Failure};
use crate::client::network::{self, Destination};
use crate::client::proxy::{Protocol, Proxy};
use crate::client::secrets::Secrets;

/// The pause after the first failure, where the server names none. It doubles each time.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MAX_OWN_PAUSE: Duration = Duration::from_secs(30);
/// A server that asks for a longer pause has most likely run out of its daily allowance.
const MAX_SERVERS_PAUSE: Duration = Duration::from_secs(300);
/// The fields that some services refuse, and that `options` can therefore remove.
const REMOVABLE_FIELDS: [&str; 3] = ["max_tokens", "response_format", "seed"];

/// How many questions this process is waiting for.
static WAITING: AtomicUsize = AtomicUsize::new(0);

/// Whether a server's response has a valid answer. This is public for the fuzzer.
pub fn is_answer(status: u16, body: &[u8], shape: &Shape, secret: &str) -> bool {
    let mut secrets = Secrets::default();
    secrets.add(secret);
    let response = Response::builder().status(status).body(ureq::Body::builder().data(body));
    let completion = response.ok().and_then(|response| Completion::read(response, 0, &secrets).ok());
    completion.is_some_and(|completion| completion.into_answer(shape, &secrets).is_ok())
}

/// Whether any agent is waiting for a model. That has limits of its own, so it is no hang.
pub fn is_waiting_for_model() -> bool {
    WAITING.load(Ordering::Relaxed) > 0
}

/// Counts in [`WAITING`] for as long as it lives.
struct Waiting;

impl Waiting {
    fn begin() -> Self {
        WAITING.fetch_add(1, Ordering::Relaxed);
        Self
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        WAITING.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Loads the endpoint that a language model's keys describe.
#[derive(Default)]
pub struct ChatCompletions;

impl EndpointLoader for ChatCompletions {
    fn load(&self, keys: &ModelKeys, loader: &dyn Loader) -> Result<Arc<dyn Endpoint>, Problem> {
        let url = address::parse(&keys.url).map_err(|problem| problem.at_key("url"))?;
        loader.permit("url", &format!("send what its agents know to {}", url.host().unwrap_or_default()))?;
        let mut secrets = Secrets::default();
        let mut authorization = None;
        if let Some(variable) = &keys.key_env {
            let key = loader.secret("key_env", variable)?;
            secrets.add(key.trim());
            authorization = Some(bearer(key.trim(), variable)?);
        }
        let protocol = if url.scheme_str() == Some("https") { Protocol::Https } else { Protocol::Http };
        let proxy = Proxy::from_environment(protocol, &url).map_err(|problem| problem.at_key("url"))?;
        // A redirect could take the key, or what the agents know, to another host.
        let client = network::client(proxy.as_ref())
            .timeout_global(Some(real_time(keys.timeout)))
            .http_status_as_error(false)
            .max_redirects(0);
        Ok(Arc::new(Server {
            agent: client.build().into(),
            url,
            keys: keys.clone(),
            authorization,
            proxy,
            secrets,
            paused_until: Mutex::new(Instant::now()),
        }))
    }
}

fn bearer(key: &str, variable: &str) -> Result<HeaderValue, Problem> {
    let Ok(mut header) = HeaderValue::from_str(&format!("Bearer {key}")) else {
        let problem = Problem::new(format!("the variable `{variable}` holds characters that no key has"));
        return Err(problem.help("set it to the key alone, on one line").at_key("key_env"));
    };
    header.set_sensitive(true);
    Ok(header)
}

/// One group's endpoint.
struct Server {
    agent: ureq::Agent,
    url: Uri,
    keys: ModelKeys,
    authorization: Option<HeaderValue>,
    proxy: Option<Proxy>,
    secrets: Secrets,
    /// When the server has asked one agent to wait, all of the group do.
    paused_until: Mutex<Instant>,
}

impl Endpoint for Server {
    fn ask(&self, question: &Question, allowance: &ModelAllowance) -> (Result<Value, Fault>, Usage) {
        let request = self.request(question);
        let cache = allowance.limits.cache.as_deref();
        let entry = cache.map(|folder| CacheEntry::new(folder, &self.url, &request, question.seed));
        if let Some((answer, usage)) = entry.as_ref().and_then(|entry| entry.read(&question.shape)) {
            return (Ok(answer), usage);
        }
        let mut usage = Usage::default();
        let answer = self.ask_until_valid(request, question, allowance, &mut usage);
        if let (Some(entry), Ok(answer)) = (entry, &answer) {
            entry.write(answer, usage);
        }
        (answer, usage)
    }
}

impl Server {
    fn request(&self, question: &Question) -> Value {
        let schema = json!({ "name": "answer", "strict": true, "schema": question.shape.to_schema() });
        let mut request = json!({
            "model": self.keys.model,
            "messages": [
                { "role": "system", "content": question.instructions },
                { "role": "user", "content": question.data.to_string() },
            ],
            "response_format": { "type": "json_schema", "json_schema": schema },
            "max_tokens": self.keys.max_tokens,
            "seed": question.seed,
        });
        if let Some(temperature) = self.keys.temperature {
            request["temperature"] = temperature.into();
        }
        for (field, value) in &self.keys.options {
            request[field] = value.clone();
        }
        if let Some(fields) = request.as_object_mut() {
            fields.retain(|field, value| *value != false || !REMOVABLE_FIELDS.contains(&field.as_str()));
        }
        request
    }

    fn ask_until_valid(
        &self,
        mut request: Value,
        question: &Question,
        allowance: &ModelAllowance,
        usage: &mut Usage,
    ) -> Result<Value, Fault> {
        let _waiting = Waiting::begin();
        let mut own_pause = FIRST_PAUSE;
        let first_seed = request["seed"].as_u64();
        loop {
            self.wait_out_pause();
            if allowance.is_spent() {
                return Err(Fault::Final(format!(
                    "the run has spent its budget of {} tokens; raise `language_models.token_budget`, or `every`",
                    allowance.limits.token_budget
                )));
            }
            let completion = self.post(&request.to_string());
            usage.prompt_tokens += completion.prompt_tokens;
            usage.completion_tokens += completion.completion_tokens;
            allowance.spend(completion.prompt_tokens + completion.completion_tokens);
            let failure = match completion.into_answer(&question.shape, &self.secrets) {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            let has_retries_left = usage.retries < self.keys.retries;
            match failure {
                Failure::Hopeless(fault) => return Err(fault),
                Failure::Unavailable { cause, pause: Some(pause) } if pause > MAX_SERVERS_PAUSE => {
                    return Err(Fault::Final(format!(
                        "{cause}, and asks for a pause of {} s",
                        pause.as_secs()
                    )));
                }
                Failure::Unavailable { cause, pause } => {
                    // The pause holds for the agent's next question too, if it gives this one up.
                    self.pause_for(pause.unwrap_or_default());
                    if !has_retries_left {
                        return Err(Fault::Broke(after_attempts(&cause, usage)));
                    }
                    tracing::info!("{cause}; trying again");
                    if pause.is_none() {
                        std::thread::sleep(own_pause);
                        own_pause = MAX_OWN_PAUSE.min(2 * own_pause);
                    }
                }
                Failure::Invalid { why, remedy } if !has_retries_left => {
                    let cause = format!("the model's answer is invalid: {}", self.secrets.quote(&why));
                    return Err(Fault::Broke(format!("{}; {remedy}", after_attempts(&cause, usage))));
                }
                Failure::Invalid { why, .. } => {
                    // The same request would get the same answer from a server that heeds the seed.
                    let mut data = question.data.clone();
                    data["your_last_answer_was_invalid"] = why.into();
                    request["messages"][1]["content"] = data.to_string().into();
                    if let Some(seed) = first_seed {
                        request["seed"] = (seed ^ (usage.retries + 1)).into();
                    }
                }
            }
            usage.retries += 1;
        }
    }

    fn post(&self, body: &str) -> Completion {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        if let Some(authorization) = &self.authorization {
            request = request.header("authorization", authorization);
        }
        let read =
            request.send(body).and_then(|response| Completion::read(response, body.len(), &self.secrets));
        read.unwrap_or_else(|error| {
            let destination = Destination {
                name: "the model's server",
                proxy: self.proxy.as_ref(),
                secrets: &self.secrets,
                tls_help: "check the server's certificate, and whether `url` should start with http",
                timeout_help: "raise `timeout`, or lower `language_models.at_once`",
            };
            let failure = match destination.setback(&error) {
                Setback::Hopeless(cause) => Failure::Hopeless(Fault::Final(cause)),
                Setback::Down(cause) => Failure::Unavailable { cause, pause: None },
                other => Failure::Unavailable { cause: format!("{other:?}"), pause: None },
            };
            // A server may well charge for a request that we stopped waiting for.
            let sent_bytes = if matches!(error, ureq::Error::Timeout(_)) { body.len() } else { 0 };
            Completion::failed(failure, sent_bytes)
        })
    }

    fn pause_for(&self, pause: Duration) {
        let mut until = self.paused_until.lock().unwrap_or_else(PoisonError::into_inner);
        *until = (Instant::now() + pause).max(*until);
    }

    fn wait_out_pause(&self) {
        let until = *self.paused_until.lock().unwrap_or_else(PoisonError::into_inner);
        std::thread::sleep(until.saturating_duration_since(Instant::now()));
    }
}

fn after_attempts(cause: &str, usage: &Usage) -> String {
    match usage.retries {
        0 => cause.to_owned(),
        retries => format!("{cause} (the last of {} attempts)", retries + 1),
    }
}
