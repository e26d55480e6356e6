//! An HTTP webhook as an outlet, in Greenroom's own JSON or in the shape that Slack or Discord takes.

use std::net::IpAddr;
use std::time::{Duration, Instant, SystemTime};

use greenroom_agents::runtime::Loader;
use greenroom_world::{Problem, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ureq::http::{HeaderMap, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::{Dispatch, Outlet, Setback, Venue, tls};

/// Discord's limit for a message, in UTF-16 units. Slack takes more.
const MOST_UNITS: usize = 2000;
const SLACK_EVERY: Duration = Duration::from_secs(1);
const USUAL_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);
const DISCORD_SUPPRESS_EMBEDS: u32 = 1 << 2;

/// Posts JSON to a web address. It takes --trust.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct WebhookConfig {
    /// The environment variable that holds the address, which is a secret.
    url_env: String,
    /// What it posts. Slack and Discord get the lines that are waiting as one message.
    shape: Shape,
    /// For how long it waits for an answer, in real time.
    timeout: Span,
    #[serde(skip)]
    url: Uri,
}

impl Default for WebhookConfig {
    fn default() -> Self {
        Self {
            url_env: "GREENROOM_WEBHOOK".into(),
            shape: Shape::Json,
            timeout: Span::seconds(10),
            url: Uri::default(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Json,
    Slack,
    Discord,
}

pub(crate) struct Webhook {
    agent: ureq::Agent,
    url: Uri,
    shape: Shape,
    next_at: Instant,
}

impl Outlet for Webhook {
    type Config = WebhookConfig;

    fn prepare(config: &mut WebhookConfig, loader: &dyn Loader) -> Result<(), Problem> {
        loader.permit("outlet", "post to a `webhook`")?;
        Problem::check_range("delivery.timeout", config.timeout, Span::millis(10)..=Span::seconds(600))?;
        let url = loader.secret("delivery.url_env", &config.url_env)?.trim().parse::<Uri>().ok();
        let is_web = |url: &Uri| {
            matches!(url.scheme_str(), Some("http" | "https"))
                && url.host().is_some_and(|host| !host.is_empty())
        };
        config.url = url.filter(is_web).ok_or_else(|| {
            let problem =
                Problem::new(format!("the variable `{}` does not hold a web address", config.url_env));
            problem.help("give one that starts with https:// or http://").at_key("delivery.url_env")
        })?;
        Ok(())
    }

    fn new(config: &WebhookConfig, _: &Venue) -> Self {
        let roots = tls::roots().iter().map(|root| Certificate::from_der(root));
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::from(roots))
            .unversioned_rustls_crypto_provider(tls::provider());
        let host = config.url.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_local =
            host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        let agent = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
            .timeout_global(Some(Duration::from_secs_f64(config.timeout.as_seconds())))
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("greenroom/", env!("CARGO_PKG_VERSION")));
        Self {
            agent: agent.build().into(),
            url: config.url.clone(),
            shape: config.shape,
            next_at: Instant::now(),
        }
    }

    fn deliver(&mut self, waiting: &[Dispatch]) -> Result<usize, Setback> {
        std::thread::sleep(self.next_at.saturating_duration_since(Instant::now()));
        let (body, count) = self.shape.body(waiting);
        let request = self.agent.post(self.url.clone()).content_type("application/json");
        let mut answer = request.send(body.to_string()).map_err(|error| setback(&error))?;
        let text = answer.body_mut().with_config().limit(1 << 16).read_to_string().unwrap_or_default();
        let (status, headers) = (answer.status(), answer.headers());
        let is_spent = headers.get("x-ratelimit-remaining").is_some_and(|left| left == "0");
        let reset = pause_in(headers, "x-ratelimit-reset-after").filter(|_| is_spent);
        self.next_at = Instant::now()
            + reset.or((self.shape == Shape::Slack).then_some(SLACK_EVERY)).unwrap_or_default();
        let in_body = || seconds(serde_json::from_str::<Value>(&text).ok()?["retry_after"].as_f64()?);
        let cause = format!("the server answered {status}");
        match (status.as_u16(), pause_in(headers, "retry-after")) {
            (200..300, _) => Ok(count),
            (429, pause) => Err(Setback::Busy(pause.or_else(in_body).unwrap_or(USUAL_PAUSE))),
            (503, Some(pause)) => Err(Setback::Busy(pause)),
            (408 | 500.., _) => Err(Setback::Down(cause)),
            // Slack and Discord ban a client that keeps calling a webhook which is gone.
            (300..=399 | 401 | 403 | 404 | 405 | 410, _) => {
                Err(Setback::Hopeless(format!("{cause}; check the address")))
            }
            _ => Err(Setback::Refused(count, format!("{cause}; check `delivery.shape`"))),
        }
    }
}

impl Shape {
    /// What to post, and how many bulletins are in it.
    fn body(self, waiting: &[Dispatch]) -> (Value, usize) {
        let (mut text, mut count) = (String::new(), 0);
        for Dispatch { number, time, source, text: words, story, scores } in waiting {
            let line = match self {
                Self::Json => {
                    let scores = json!({ "red": scores.red, "blue": scores.blue });
                    return (
                        json!({ "number": number, "time": time, "source": source, "text": words, "scores": scores, "story": story }),
                        1,
                    );
                }
                Self::Slack | Self::Discord => self.escaped(&format!("{time} {words}")),
            };
            if count > 0 && text.encode_utf16().chain(line.encode_utf16()).count() >= MOST_UNITS {
                break;
            }
            text.extend((count > 0).then_some('\n').into_iter().chain(line.chars()));
            count += 1;
        }
        let body = match self {
            Self::Discord => {
                json!({ "content": text, "allowed_mentions": { "parse": [] }, "flags": DISCORD_SUPPRESS_EMBEDS })
            }
            _ => {
                json!({ "text": text, "mrkdwn": false, "link_names": false, "unfurl_links": false, "unfurl_media": false })
            }
        };
        (body, count)
    }

    /// As much of a line as fits in a message. Each starts with the time, so none can be a heading, quote or list.
    fn escaped(self, line: &str) -> String {
        let escape = |letter: char| match (self, letter) {
            (Self::Slack, '&') => "&amp;".into(),
            (Self::Slack, '<') => "&lt;".into(),
            (Self::Slack, '>') => "&gt;".into(),
            (Self::Discord, '\\' | '*' | '_' | '~' | '`' | '|' | '[' | ']' | '<' | '>' | '@') => {
                format!("\\{letter}")
            }
            _ => letter.to_string(),
        };
        let mut units = 0;
        let fits = |piece: &String| {
            units += piece.encode_utf16().count();
            units <= MOST_UNITS
        };
        line.chars().map(escape).take_while(fits).collect()
    }
}

/// A header that gives a number of seconds, or a date.
fn pause_in(headers: &HeaderMap, name: &str) -> Option<Duration> {
    let value = headers.get(name)?.to_str().ok()?.trim();
    let until_date = || {
        Some(
            httpdate::parse_http_date(value)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default()
                .min(LONGEST_PAUSE),
        )
    };
    value.parse().ok().and_then(seconds).or_else(until_date)
}

fn seconds(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds.min(LONGEST_PAUSE.as_secs_f64())).ok()
}

/// Some of the client's own messages quote the address, so only those that cannot are passed on.
fn setback(error: &ureq::Error) -> Setback {
    Setback::Down(match error {
        ureq::Error::Io(cause) if cause.kind() == std::io::ErrorKind::InvalidData => {
            return Setback::Hopeless("the secure connection failed; check the server's certificate".into());
        }
        ureq::Error::Io(cause) => format!("the webhook cannot be reached: {}", cause.kind()),
        ureq::Error::Timeout(_) => "the webhook did not answer within `delivery.timeout`".into(),
        ureq::Error::HostNotFound => "the webhook's host was not found".into(),
        _ => "the request to the webhook failed".into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dispatch(text: &str) -> Dispatch {
        let (time, scores) = Default::default();
        Dispatch {
            number: 1,
            time,
            source: greenroom_world::AgentId::new("host"),
            text: text.into(),
            story: None,
            scores,
        }
    }

    #[test]
    fn lines_share_a_message_up_to_discords_limit_and_an_escape_is_never_cut_in_two() {
        let (body, count) = Shape::Discord.body(&vec![dispatch(&"é".repeat(600)); 5]);
        assert_eq!((body["content"].as_str().unwrap().lines().count(), count), (3, 3));
        let (body, count) =
            Shape::Discord.body(&[dispatch(&format!("x{}", "*".repeat(3000))), dispatch("next")]);
        let content = body["content"].as_str().unwrap();
        assert_eq!((content.len(), count, content.ends_with("\\*")), (1999, 1, true));
    }

    #[test]
    fn a_pause_is_seconds_or_a_date_and_nonsense_is_none() {
        let pause = |value: &str| {
            pause_in(
                &HeaderMap::from_iter([("retry-after".parse().unwrap(), value.parse().unwrap())]),
                "retry-after",
            )
        };
        assert_eq!(pause("1.5"), Some(Duration::from_millis(1500)));
        assert_eq!(
            (pause("1e99"), pause("Fri, 31 Dec 9999 23:59:59 GMT")),
            (Some(LONGEST_PAUSE), Some(LONGEST_PAUSE))
        );
        assert_eq!(
            (pause("Sun, 06 Nov 1994 08:49:37 GMT"), pause("-1"), pause("soon")),
            (Some(Duration::ZERO), None, None)
        );
    }
}
