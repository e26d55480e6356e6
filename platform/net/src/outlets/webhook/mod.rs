//! An HTTP webhook as an outlet, in Greenroom's own JSON or in the shape that Slack or Discord takes.

mod address;
mod answer;
mod message;

use std::time::{Duration, Instant};

use greenroom_agents::runtime::Loader;
use greenroom_engine::outlets::{Dispatch, Outlet, Setback, Venue, real_time};
use greenroom_world::{Problem, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ureq::http::Uri;
use ureq::http::header::AUTHORIZATION;

use self::answer::Answer;
use self::message::{Message, Shape};
use super::parts::Bookmark;
use crate::client::network::{self, Destination};
use crate::client::proxy::{Protocol, Proxy};
use crate::client::secrets::Secrets;

/// Slack allows a webhook one message a second.
const SLACK_EVERY: Duration = Duration::from_secs(1);
/// Discord may block a client that does not name itself in this form. Greenroom has no home page to put
/// in it, so the address is a reserved one.
const DISCORD_USER_AGENT: &str =
    concat!("DiscordBot (https://greenroom.invalid, ", env!("CARGO_PKG_VERSION"), ")");

/// Posts JSON to a web address. It takes --trust.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WebhookConfig {
    /// The environment variable that holds the address, which is a secret.
    url_env: String,
    /// What it posts. Slack and Discord get the lines that are waiting as one message.
    shape: Shape,
    /// For how long it waits for an answer, in real time.
    timeout: Span,
    #[serde(skip)]
    url: Uri,
    #[serde(skip)]
    proxy: Option<Proxy>,
}

impl Default for WebhookConfig {
    fn default() -> Self {
        Self {
            url_env: "GREENROOM_WEBHOOK".into(),
            shape: Shape::Json,
            timeout: Span::seconds(10),
            url: Uri::default(),
            proxy: None,
        }
    }
}

impl WebhookConfig {
    /// Discord also takes Slack's shape, under the same rules as its own.
    fn is_for_discord(&self) -> bool {
        self.shape == Shape::Discord || address::is_at_discord(&self.url)
    }
}

/// The outlet `webhook`, which posts bulletins to a web address.
pub struct Webhook {
    config: WebhookConfig,
    agent: ureq::Agent,
    secrets: Secrets,
    bookmark: Bookmark,
    /// When the server's rate limit allows the next request.
    next_at: Instant,
}

impl Outlet for Webhook {
    type Config = WebhookConfig;

    fn prepare(config: &mut WebhookConfig, loader: &dyn Loader) -> Result<(), Problem> {
        loader.permit("outlet", "post to a `webhook`")?;
        Problem::check_range("delivery.timeout", config.timeout, Span::millis(10)..=Span::seconds(600))?;
        let written = loader.secret("delivery.url_env", &config.url_env)?;
        let not_an_address = || {
            Problem::new(format!("the variable `{}` does not hold a web address", config.url_env))
                .help("give one such as https://HOST/PATH or http://HOST:PORT/PATH")
                .at_key("delivery.url_env")
        };
        config.url = address::parse(&written).ok_or_else(not_an_address)?;
        if config.is_for_discord() {
            config.url = address::for_discord(&config.url).ok_or_else(not_an_address)?;
        }
        let protocol =
            if config.url.scheme_str() == Some("https") { Protocol::Https } else { Protocol::Http };
        config.proxy =
            Proxy::from_environment(protocol, &config.url).map_err(|problem| problem.at_key("outlet"))?;
        Ok(())
    }

    fn longest_attempt(config: &WebhookConfig) -> Duration {
        real_time(config.timeout)
    }

    fn new(config: &WebhookConfig, _: &Venue) -> Self {
        Self::from_config(config)
    }

    fn deliver(&mut self, waiting: &[Dispatch]) -> Result<usize, Setback> {
        let pause = self.next_at.saturating_duration_since(Instant::now());
        if !pause.is_zero() {
            return Err(Setback::Busy(pause));
        }
        let message = Message::new(self.config.shape, waiting, &self.bookmark);
        let mut request = self.agent.post(self.config.url.clone()).content_type("application/json");
        if let Some(credentials) = address::basic_credentials(&self.config.url) {
            request = request.header(AUTHORIZATION, format!("Basic {credentials}"));
        }
        let response = request.send(message.body.to_string()).map_err(|error| self.setback(&error))?;
        let answer = Answer::read(response);
        let usual_pause = if self.config.shape == Shape::Slack { SLACK_EVERY } else { Duration::ZERO };
        self.next_at = Instant::now() + answer.rate_limit_pause().unwrap_or(usual_pause);
        answer.check(message.bulletins, &self.secrets)?;
        if !message.rest.is_empty() {
            return Err(self.bookmark.advance(&waiting[0], message.rest));
        }
        Ok(message.bulletins)
    }
}

impl Webhook {
    fn from_config(config: &WebhookConfig) -> Self {
        let mut client = network::client(config.proxy.as_ref())
            .timeout_global(Some(real_time(config.timeout)))
            .http_status_as_error(false)
            .max_redirects(0);
        if config.is_for_discord() {
            client = client.user_agent(DISCORD_USER_AGENT);
        }
        Self {
            config: config.clone(),
            agent: client.build().into(),
            secrets: address::secrets(&config.url),
            bookmark: Bookmark::default(),
            next_at: Instant::now(),
        }
    }

    fn setback(&self, error: &ureq::Error) -> Setback {
        let destination = Destination {
            name: "the webhook",
            proxy: self.config.proxy.as_ref(),
            secrets: &self.secrets,
            tls_help: "check the server's certificate",
            timeout_help: "check the address, or raise `delivery.timeout`",
        };
        destination.setback(error)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::net::TcpListener;

    use super::*;

    /// Accepts one request, and returns the values of its `Authorization` headers.
    fn accept_one(listener: &TcpListener) -> Vec<String> {
        let (mut stream, _) = listener.accept().unwrap();
        let mut reader = BufReader::new(&stream);
        let head: Vec<String> =
            reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let values = |name: &str| -> Vec<String> {
            let headers = head.iter().filter_map(|line| line.split_once(": "));
            headers
                .filter(|(key, _)| key.eq_ignore_ascii_case(name))
                .map(|(_, value)| value.to_owned())
                .collect()
        };
        let mut body = vec![0; values("content-length")[0].parse().unwrap()];
        reader.read_exact(&mut body).unwrap();
        stream.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
        values("authorization")
    }

    #[test]
    fn a_password_in_the_address_reaches_the_server_decoded() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url =
            address::parse(&format!("http://ada:p%40ss@{}/hook", listener.local_addr().unwrap())).unwrap();
        let server = std::thread::spawn(move || accept_one(&listener));
        let mut webhook = Webhook::from_config(&WebhookConfig { url, ..WebhookConfig::default() });
        assert_eq!(webhook.deliver(&[Dispatch::example(1, "news")]), Ok(1));
        // This is `ada:p@ss` in Base64.
        assert_eq!(server.join().unwrap(), ["Basic YWRhOnBAc3M="]);
    }
}
