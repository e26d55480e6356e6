//! What a webhook's answer means: success, a pause, or a failure with the server's own explanation.

use std::io::Read;
use std::time::Duration;

use greenroom_engine::outlets::Setback;
use serde_json::Value;
use ureq::http::{HeaderMap, Response, StatusCode};

use crate::client::pause::{parse_pause, pause_of_seconds};
use crate::client::secrets::Secrets;

const MAX_BODY_BYTES: u64 = 1 << 16;
/// For a server that asks for a pause and does not say how long.
const DEFAULT_PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    body: String,
}

impl Answer {
    pub(super) fn read(response: Response<ureq::Body>) -> Self {
        let (head, body) = response.into_parts();
        let mut bytes = Vec::new();
        // The status decides what happened, so a body that breaks off is used as far as it goes.
        let _ = body.into_reader().take(MAX_BODY_BYTES).read_to_end(&mut bytes);
        Self {
            status: head.status,
            headers: head.headers,
            body: String::from_utf8_lossy(&bytes).into_owned(),
        }
    }

    /// How long to wait before the next request, if Discord's headers say that its allowance is used up.
    pub(super) fn rate_limit_pause(&self) -> Option<Duration> {
        if self.header("x-ratelimit-remaining")? != "0" {
            return None;
        }
        parse_pause(self.header("x-ratelimit-reset-after")?)
    }

    /// Whether the message, which had so many `bulletins`, was taken.
    pub(super) fn check(&self, bulletins: usize, secrets: &Secrets) -> Result<(), Setback> {
        if self.status.is_success() {
            return Ok(());
        }
        let mut cause = format!("the server answered {}", self.status);
        let explanation = secrets.quote(&explanation(&self.body));
        if !explanation.is_empty() {
            cause += &format!(": \"{explanation}\"");
        }
        Err(match (self.status.as_u16(), self.retry_after()) {
            (429, pause) => Setback::Busy(pause.unwrap_or(DEFAULT_PAUSE)),
            (503, Some(pause)) => Setback::Busy(pause),
            (408 | 500.., _) => Setback::Down(cause),
            // Slack and Discord ban a client that keeps calling a webhook which is gone.
            (300..=399 | 401..=405 | 407 | 410 | 414 | 451, _) => {
                Setback::Hopeless(format!("{cause}; check the address"))
            }
            _ => Setback::Refused(bulletins, format!("{cause}; check `delivery.shape`")),
        })
    }

    fn retry_after(&self) -> Option<Duration> {
        if let Some(pause) = self.header("retry-after").and_then(parse_pause) {
            return Some(pause);
        }
        let body: Value = serde_json::from_str(&self.body).ok()?;
        pause_of_seconds(body["retry_after"].as_f64()?)
    }

    fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim())
    }
}

/// Slack explains an error in plain text, and Discord in JSON. A gateway's HTML page is too long to help.
fn explanation(body: &str) -> String {
    if body.trim_start().starts_with('<') {
        return String::new();
    }
    let Ok(json) = serde_json::from_str::<Value>(body) else { return body.to_owned() };
    let Some(message) = json["message"].as_str() else { return json.to_string() };
    let mut explanation = message.to_owned();
    if let Some(code) = json["code"].as_u64() {
        explanation += &format!(" (code {code})");
    }
    add_details(&json["errors"], &mut explanation);
    explanation
}

/// Discord nests a message for each field that is at fault.
fn add_details(errors: &Value, explanation: &mut String) {
    if let Some(message) = errors["message"].as_str() {
        *explanation += &format!("; {message}");
    } else if let Some(fields) = errors.as_object() {
        for field in fields.values() {
            add_details(field, explanation);
        }
    } else if let Some(items) = errors.as_array() {
        for item in items {
            add_details(item, explanation);
        }
    }
}
