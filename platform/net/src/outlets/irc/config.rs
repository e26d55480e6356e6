//! The keys of the IRC outlet, and their checks.

use greenroom_agents::runtime::Loader;
use greenroom_world::{Problem, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use super::sasl::Account;
use crate::client::proxy::{Protocol, Proxy};
use crate::client::secrets::Secrets;

const MAX_CHANNEL_BYTES: usize = 50;
const MAX_NICK_BYTES: usize = 30;

/// Speaks in an IRC channel. It takes --trust.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct IrcConfig {
    /// The server, as HOST:PORT.
    server: Option<String>,
    /// The channel, such as "#greenroom".
    channel: Option<String>,
    /// The environment variable that holds the channel's key, if it has one.
    channel_key_env: Option<String>,
    /// Its name there. If that is taken it adds a number.
    pub(super) nick: String,
    /// Whether the connection is encrypted, as it usually is on port 6697 and is not on 6667.
    pub(super) tls: bool,
    /// The environment variable that holds the server's password, if it has one.
    password_env: Option<String>,
    /// The environment variable that holds the password of an account, to log in with SASL PLAIN.
    sasl_password_env: Option<String>,
    /// The name of that account. By default it is the nick.
    sasl_user: Option<String>,
    /// The time from one line to the next, in real time, after the first few. Servers drop a client that floods.
    pub(super) every: Span,
    #[serde(skip)]
    pub(super) access: Access,
}

/// How to reach the server and get in, as worked out from the keys and the environment.
#[derive(Clone, Default)]
pub(super) struct Access {
    /// The server, with the scheme `https` for an encrypted connection and `http` for a plain one.
    pub(super) address: Uri,
    pub(super) proxy: Option<Proxy>,
    pub(super) password: Option<String>,
    pub(super) account: Option<Account>,
    pub(super) channel_key: Option<String>,
    pub(super) secrets: Secrets,
}

impl Default for IrcConfig {
    fn default() -> Self {
        Self {
            server: None,
            channel: None,
            channel_key_env: None,
            nick: "greenroom".into(),
            tls: true,
            password_env: None,
            sasl_password_env: None,
            sasl_user: None,
            every: Span::seconds(2),
            access: Access::default(),
        }
    }
}

impl IrcConfig {
    pub(super) fn channel(&self) -> &str {
        self.channel.as_deref().unwrap_or_default()
    }

    pub(super) fn prepare(&mut self, loader: &dyn Loader) -> Result<(), Problem> {
        let address = self.address().ok_or_else(|| {
            problem("server", "IRC needs a server and its port", "write one such as \"irc.example.org:6697\"")
        })?;
        self.check_names()?;
        Problem::check_range("delivery.every", self.every, Span::default()..=Span::seconds(60))?;
        loader.permit("outlet", &format!("speak on `irc` at {}", address.host().unwrap_or_default()))?;

        let mut secrets = Secrets::default();
        let password = read_secret(loader, "password_env", &self.password_env, &mut secrets)?;
        let channel_key = read_secret(loader, "channel_key_env", &self.channel_key_env, &mut secrets)?;
        if channel_key.as_deref().is_some_and(|key| key.contains([' ', ',']) || key.starts_with(':')) {
            return Err(problem(
                "channel_key_env",
                "this will not do as a channel's key",
                "give one with no space or comma, and no colon at its start",
            ));
        }
        let sasl_password = read_secret(loader, "sasl_password_env", &self.sasl_password_env, &mut secrets)?;
        let user = self.sasl_user.as_ref().unwrap_or(&self.nick);
        let account = sasl_password.map(|password| Account::new(user, &password, &mut secrets));
        let proxy =
            Proxy::from_environment(Protocol::Irc, &address).map_err(|problem| problem.at_key("outlet"))?;
        self.access = Access { address, proxy, password, account, channel_key, secrets };
        Ok(())
    }

    fn address(&self) -> Option<Uri> {
        let (host, port) = self.server.as_ref()?.rsplit_once(':')?;
        let host = host.trim_matches(['[', ']']);
        let port: u16 = port.parse().ok()?;
        if host.is_empty() || host.contains(['/', '@', '?', '#']) {
            return None;
        }
        let scheme = if self.tls { "https" } else { "http" };
        let is_ipv6 = host.contains(':');
        let address =
            if is_ipv6 { format!("{scheme}://[{host}]:{port}") } else { format!("{scheme}://{host}:{port}") };
        address.parse().ok()
    }

    fn check_names(&self) -> Result<(), Problem> {
        let channel = self.channel();
        let ends_a_name =
            |letter: char| letter.is_control() || letter.is_whitespace() || ",:".contains(letter);
        if !channel.starts_with(['#', '&'])
            || channel.contains(ends_a_name)
            || !(2..=MAX_CHANNEL_BYTES).contains(&channel.len())
        {
            return Err(problem(
                "channel",
                "IRC needs the name of a channel",
                "write one such as \"#greenroom\", of up to 50 bytes with no space, comma or colon",
            ));
        }
        let fits_a_nick = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        if !self.nick.starts_with(|letter: char| letter.is_ascii_alphabetic())
            || !self.nick.chars().all(fits_a_nick)
            || self.nick.len() > MAX_NICK_BYTES
        {
            return Err(problem(
                "nick",
                "this will not do as a name on IRC",
                "use up to 30 letters, digits, `-` and `_`, starting with a letter",
            ));
        }
        let Some(user) = &self.sasl_user else { return Ok(()) };
        if user.is_empty() || user.contains(char::is_control) {
            return Err(problem(
                "sasl_user",
                "this will not do as the name of an account",
                "write the name on one line, or leave the key out to use the nick",
            ));
        }
        if self.sasl_password_env.is_none() {
            return Err(problem(
                "sasl_user",
                "the account has no password",
                "set `sasl_password_env` to the name of the variable that holds it",
            ));
        }
        Ok(())
    }
}

fn read_secret(
    loader: &dyn Loader,
    key: &str,
    variable: &Option<String>,
    secrets: &mut Secrets,
) -> Result<Option<String>, Problem> {
    let Some(variable) = variable else { return Ok(None) };
    let secret = loader.secret(&format!("delivery.{key}"), variable)?;
    if secret.contains(char::is_control) {
        let message = format!("the variable `{variable}` has a control character in it");
        return Err(problem(key, &message, "take any line break out of the variable"));
    }
    secrets.add(&secret);
    Ok(Some(secret))
}

fn problem(key: &str, message: &str, help: &str) -> Problem {
    Problem::new(message).help(help).at_key(key).at_key("delivery")
}
