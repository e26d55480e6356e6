//! What a server's response to one request means.

use std::time::Duration;

use greenroom_agents::language_model::Shape;
use greenroom_agents::runtime::Fault;
use serde_json::Value;
use ureq::http::{Response, StatusCode};

use crate::client::pause::parse_pause;
use crate::client::secrets::Secrets;

const MAX_BODY_BYTES: u64 = 4 << 20;
/// The usual length of a token, for a server that does not count them. The budget must hold there too.
const BYTES_PER_TOKEN: usize = 4;
/// How OpenAI, llama.cpp and vLLM say that a question is too long for the model.
const CONTEXT_ERRORS: [&str; 3] =
    ["context_length_exceeded", "exceed_context_size", "maximum context length"];
/// How OpenAI says that an account has no credit, with the status of a mere rate limit.
const NO_CREDIT: &str = "insufficient_quota";
const SCHEMA_REMEDY: &str = "check that the server enforces `response_format`, or raise `retries`";

/// The outcome of one request, and the tokens that it took.
pub(super) struct Completion {
    content: Result<String, Failure>,
    pub(super) prompt_tokens: u64,
    pub(super) completion_tokens: u64,
}

pub(super) enum Failure {
    /// The same request may work later, after any pause that the server has asked for.
    Unavailable { cause: String, pause: Option<Duration> },
    /// The model answered, but not as it must.
    Invalid { why: String, remedy: &'static str },
    /// This request will never work.
    Hopeless(Fault),
}

impl Completion {
    /// A request that got no response, of which so many bytes may have been charged for.
    pub(super) fn failed(failure: Failure, sent_bytes: usize) -> Self {
        Self { content: Err(failure), prompt_tokens: estimate(sent_bytes), completion_tokens: 0 }
    }

    pub(super) fn read(
        mut response: Response<ureq::Body>,
        sent_bytes: usize,
        secrets: &Secrets,
    ) -> Result<Self, ureq::Error> {
        let body =
            match response.body_mut().with_config().limit(MAX_BODY_BYTES).lossy_utf8(true).read_to_string() {
                Err(ureq::Error::BodyExceedsLimit(_)) => {
                    let why = format!("the response is over {} MB", MAX_BODY_BYTES >> 20);
                    return Ok(Self::failed(
                        Failure::Invalid { why, remedy: "lower `max_tokens`" },
                        sent_bytes,
                    ));
                }
                body => body?,
            };
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        if !response.status().is_success() {
            let pause = response.headers().get("retry-after").and_then(|value| value.to_str().ok());
            let failure = refusal(response.status(), pause.and_then(parse_pause), &body, &json, secrets);
            return Ok(Self::failed(failure, 0));
        }
        let choice = &json["choices"][0];
        if !choice["message"].is_object() {
            let cause =
                format!("the model's server sent no chat completion{}", explanation(&body, &json, secrets));
            return Ok(Self::failed(Failure::Unavailable { cause, pause: None }, 0));
        }
        let text = text_of(&choice["message"]["content"]);
        let completion_bytes = text.len();
        let counted = |key: &str| json["usage"][key].as_u64().filter(|&tokens| tokens > 0);
        let bounded = |tokens: u64| tokens.min(u32::MAX.into());
        Ok(Self {
            content: check_is_whole(choice).map(|()| text),
            prompt_tokens: counted("prompt_tokens").map_or(estimate(sent_bytes), bounded),
            completion_tokens: counted("completion_tokens").map_or(estimate(completion_bytes), bounded),
        })
    }

    /// The answer, if it is JSON of the right shape.
    pub(super) fn into_answer(self, shape: &Shape, secrets: &Secrets) -> Result<Value, Failure> {
        let text = self.content?;
        if text.trim().is_empty() {
            let remedy = "raise `max_tokens` if the model spends them on reasoning, or change the model";
            return Err(Failure::Invalid { why: "it has no text".into(), remedy });
        }
        let invalid = |why| Failure::Invalid { why, remedy: SCHEMA_REMEDY };
        let mut answer =
            serde_json::from_str(&text).map_err(|error| invalid(format!("it is not JSON ({error})")))?;
        // An answer goes on the record, and a server may repeat the request's headers.
        secrets.hide_in(&mut answer);
        shape.check(&answer, "answer").map_err(invalid)?;
        Ok(answer)
    }
}

/// A message's content is a string, or at some services a list of parts.
fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

fn estimate(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN) as u64
}

/// Checks that the model gave a whole answer. One that was cut off is invalid even if what there is of it would pass.
fn check_is_whole(choice: &Value) -> Result<(), Failure> {
    let refused = |why| Err(Failure::Invalid { why, remedy: "change the `prompt`, or the model" });
    if let Some(words) = choice["message"]["refusal"].as_str().filter(|words| !words.is_empty()) {
        return refused(format!("the model refused: {words}"));
    }
    match choice["finish_reason"].as_str() {
        Some("content_filter") => refused("the server's content filter refused it".into()),
        Some("length") => Err(Failure::Invalid {
            why: "it was cut off for its length".into(),
            remedy: "raise `max_tokens`, or the server's context size",
        }),
        _ => Ok(()),
    }
}

/// The meaning of a status that is no success.
fn refusal(
    status: StatusCode,
    pause: Option<Duration>,
    body: &str,
    json: &Value,
    secrets: &Secrets,
) -> Failure {
    let cause = format!("the model's server answered {status}{}", explanation(body, json, secrets));
    if status == StatusCode::PAYLOAD_TOO_LARGE || CONTEXT_ERRORS.iter().any(|words| body.contains(words)) {
        let remedy = "give the server a larger context, or shorten the `prompt` or `every`";
        return Failure::Hopeless(Fault::Broke(format!("the question is too long: {cause}; {remedy}")));
    }
    let remedy = match status.as_u16() {
        429 if body.contains(NO_CREDIT) => "check the account's credit",
        408 | 409 | 429 | 500.. => return Failure::Unavailable { cause, pause },
        401 | 403 => "check the key that `key_env` names",
        300..=399 | 404 | 405 => "check `url` and `model`",
        _ => "`options` can add or remove a field of the request",
    };
    Failure::Hopeless(Fault::Final(format!("{cause}; {remedy}")))
}

/// The server's own words, in quotes after a colon. A gateway's HTML page is too long to help.
fn explanation(body: &str, json: &Value, secrets: &Secrets) -> String {
    let messages = [&json["error"]["message"], &json["error"], &json["message"]];
    // JSON is written anew, since the server's escapes could disguise a secret.
    let whole = if json.is_null() { body.to_owned() } else { json.to_string() };
    let words = messages.into_iter().find_map(Value::as_str).unwrap_or(&whole).trim();
    if words.is_empty() || words.starts_with('<') {
        String::new()
    } else {
        format!(": \"{}\"", secrets.quote(words))
    }
}
