//! An IRC channel as an outlet.

mod session;

use std::time::{Duration, Instant};

use greenroom_agents::runtime::Loader;
use greenroom_world::{Problem, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::session::Session;
use super::{Dispatch, Outlet, Setback, Venue};

/// A line may have 512 bytes, and the server adds the sender's name and host as it passes one on.
const MOST_BYTES: usize = 340;
/// RFC 1459, section 8.10, lets a client get this many lines ahead of its pace.
const BURST: u32 = 4;

/// Speaks in an IRC channel. It takes --trust.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct IrcConfig {
    /// The server, as HOST:PORT.
    server: Option<String>,
    /// The channel, such as "#greenroom".
    channel: Option<String>,
    /// Its name there. If that is taken it adds a number.
    nick: String,
    /// Whether the connection is encrypted, as it usually is on port 6697 and is not on 6667.
    tls: bool,
    /// The environment variable that holds the server's password, if it has one.
    password_env: Option<String>,
    /// The time from one line to the next, in real time, after the first few. Servers drop a client that floods.
    every: Span,
    #[serde(skip)]
    password: Option<String>,
}

impl Default for IrcConfig {
    fn default() -> Self {
        let (server, channel, password_env, password) = Default::default();
        Self {
            server,
            channel,
            nick: "greenroom".into(),
            tls: true,
            password_env,
            every: Span::seconds(2),
            password,
        }
    }
}

impl IrcConfig {
    fn host_and_port(&self) -> Option<(&str, u16)> {
        let (host, port) = self.server.as_ref()?.rsplit_once(':')?;
        Some((host.trim_matches(['[', ']']), port.parse().ok()?)).filter(|(host, _)| !host.is_empty())
    }

    fn channel(&self) -> &str {
        self.channel.as_deref().unwrap_or_default()
    }
}

pub(crate) struct Irc {
    config: IrcConfig,
    session: Option<Session>,
    /// When the server will have forgotten all that was sent.
    quiet_at: Instant,
}

impl Outlet for Irc {
    type Config = IrcConfig;

    /// Enough for a recap, at the usual pace.
    const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));

    fn prepare(config: &mut IrcConfig, loader: &dyn Loader) -> Result<(), Problem> {
        let refuse = |key: &str, message: &str, help: &str| {
            Err(Problem::new(message).help(help).at_key(key).at_key("delivery"))
        };
        let is_one_word = |text: &str| {
            !text.contains(|letter: char| {
                letter.is_control() || letter.is_whitespace() || ",:".contains(letter)
            })
        };
        let (channel, nick) = (config.channel(), &config.nick);
        let Some((host, _)) = config.host_and_port() else {
            return refuse(
                "server",
                "IRC needs a server and its port",
                "write one such as \"irc.example.org:6697\"",
            );
        };
        if !channel.starts_with(['#', '&']) || !is_one_word(channel) || !(2..=50).contains(&channel.len()) {
            return refuse(
                "channel",
                "IRC needs the name of a channel",
                "write one such as \"#greenroom\", of up to 50 bytes with no space, comma or colon",
            );
        }
        let fits = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        if !nick.starts_with(|letter: char| letter.is_ascii_alphabetic())
            || !nick.chars().all(fits)
            || nick.len() > 30
        {
            return refuse(
                "nick",
                "this will not do as a name on IRC",
                "use up to 30 letters, digits, `-` and `_`, starting with a letter",
            );
        }
        Problem::check_range("delivery.every", config.every, Span::default()..=Span::seconds(60))?;
        loader.permit("outlet", &format!("speak on `irc` at {host}"))?;
        let password =
            config.password_env.as_ref().map(|variable| loader.secret("delivery.password_env", variable));
        config.password = password.transpose()?;
        match &config.password {
            Some(password) if password.contains(char::is_control) => refuse(
                "password_env",
                "the password has a control character in it",
                "take any line break out of the variable",
            ),
            _ => Ok(()),
        }
    }

    fn new(config: &IrcConfig, _: &Venue) -> Self {
        Self { config: config.clone(), session: None, quiet_at: Instant::now() }
    }

    /// A line counts as delivered once the server has answered a ping that followed it.
    fn deliver(&mut self, waiting: &[Dispatch]) -> Result<usize, Setback> {
        let mut session = self.session.take().map_or_else(|| Session::open(&self.config), Ok)?;
        let every = Duration::from_secs_f64(self.config.every.as_seconds());
        let mut count = 0;
        for Dispatch { time, text, .. } in waiting {
            let wait = |quiet_at: Instant| {
                quiet_at.saturating_duration_since(Instant::now()).saturating_sub(every * (BURST - 1))
            };
            if count > 0 && !wait(self.quiet_at).is_zero() {
                break;
            }
            for piece in pieces(text) {
                std::thread::sleep(wait(self.quiet_at));
                self.quiet_at = self.quiet_at.max(Instant::now()) + every;
                // With the time in front, no line can pass for a command to one of the channel's bots.
                session.send(&format!("PRIVMSG {} :{time} {piece}", self.config.channel()))?;
            }
            count += 1;
        }
        session.confirm()?;
        self.session = Some(session);
        Ok(count)
    }

    fn idle(&mut self) -> Result<(), Setback> {
        self.session.as_mut().map_or(Ok(()), Session::catch_up).inspect_err(|_| self.session = None)
    }

    fn close(&mut self) {
        self.session.take().into_iter().for_each(Session::quit);
    }
}

/// Splits a text to fit in lines, at spaces where it can, and never within a character.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while text.len() > MOST_BYTES {
        let most = (0..=MOST_BYTES).rfind(|&end| text.is_char_boundary(end)).unwrap_or_default();
        let end = text[..most].rfind(' ').filter(|&space| space > most / 2).unwrap_or(most);
        pieces.push(&text[..end]);
        text = text[end..].trim_start();
    }
    pieces.push(text);
    pieces
}
