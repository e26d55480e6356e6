//! One connection to an IRC server (RFC 2812), from registering to quitting.

use std::io::{BufRead, BufReader, Read, Write};
use std::rc::Rc;
use std::time::{Duration, Instant};

use greenroom_engine::outlets::Setback;
use ureq::unversioned::transport::{NextTimeout, TransportAdapter};

use super::IrcConfig;
use super::reply::Reply;
use super::sasl::Account;
use crate::client::network::{self, Destination};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A server may spend some seconds looking a newcomer up.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
const READ_TIMEOUT: Duration = Duration::from_millis(50);
const CATCH_UP_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_LINE_BYTES: usize = 16 << 10;
const MAX_OTHER_NICKS: usize = 9;

const WELCOME: &str = "001";
const END_OF_NAMES: &str = "366";
const SASL_SUCCESS: &str = "903";
/// The nick is in use, has collided, or is held for now. The last can be about a channel instead.
const NICK_UNAVAILABLE: [&str; 3] = ["433", "436", "437"];

pub(super) struct Session {
    config: Rc<IrcConfig>,
    stream: BufReader<TransportAdapter>,
    /// As much of the next line as has come.
    partial: Vec<u8>,
    nick: String,
    other_nicks_tried: usize,
}

impl Session {
    pub(super) fn open(config: Rc<IrcConfig>) -> Result<Self, Setback> {
        let access = &config.access;
        let mut stream = network::connect(&access.address, access.proxy.as_ref(), CONNECT_TIMEOUT)
            .map_err(|error| setback(&config, &error))?;
        stream.set_timeout(NextTimeout {
            per_read: Some(READ_TIMEOUT.into()),
            per_write: Some(ANSWER_TIMEOUT.into()),
            ..NextTimeout::default()
        });
        let mut session = Self {
            config: config.clone(),
            stream: BufReader::new(stream),
            partial: Vec::new(),
            nick: config.nick.clone(),
            other_nicks_tried: 0,
        };
        session.register()?;
        let join = match &access.channel_key {
            Some(key) => format!("JOIN {} {key}", config.channel()),
            None => format!("JOIN {}", config.channel()),
        };
        session.send(&join)?;
        session.wait_for(|reply| reply.command == END_OF_NAMES)?;
        Ok(session)
    }

    /// Says a line in the channel. It counts as delivered once the server has answered a ping that followed it.
    pub(super) fn say(&mut self, text: &str) -> Result<(), Setback> {
        self.send(&format!("PRIVMSG {} :{text}\r\nPING :greenroom", self.config.channel()))?;
        self.wait_for(|reply| reply.command == "PONG")?;
        Ok(())
    }

    /// Answers whatever the server has sent meanwhile.
    pub(super) fn catch_up(&mut self) -> Result<(), Setback> {
        let deadline = Instant::now() + CATCH_UP_TIMEOUT;
        while Instant::now() < deadline && self.handle_next_line()?.is_some() {}
        Ok(())
    }

    pub(super) fn quit(mut self) {
        let _ = self.send("QUIT :The match is over");
    }

    fn register(&mut self) -> Result<(), Setback> {
        let config = self.config.clone();
        let mut lines = Vec::new();
        if config.access.account.is_some() {
            lines.push("CAP REQ :sasl".to_owned());
        }
        if let Some(password) = &config.access.password {
            lines.push(format!("PASS :{password}"));
        }
        lines.push(format!("NICK {}", config.nick));
        lines.push("USER greenroom 0 * :Greenroom".to_owned());
        // One write, because a second would fail on a server that has hung up, and its reason would go unread.
        self.send(&lines.join("\r\n"))?;
        if let Some(account) = &config.access.account {
            self.log_in(account)?;
        }
        let welcome = self.wait_for(|reply| reply.command == WELCOME)?;
        // The server may have changed or shortened the nick.
        self.nick = welcome.parameter(0).to_owned();
        Ok(())
    }

    fn log_in(&mut self, account: &Account) -> Result<(), Setback> {
        self.wait_during_login(|reply| reply.command == "CAP" && reply.parameter(1) == "ACK")?;
        self.send("AUTHENTICATE PLAIN")?;
        self.wait_during_login(|reply| reply.command == "AUTHENTICATE")?;
        self.send(&account.response.join("\r\n"))?;
        self.wait_during_login(|reply| reply.command == SASL_SUCCESS)?;
        self.send("CAP END")
    }

    /// A server without SASL declines it, or ignores it and welcomes us. We do not go on without the account.
    fn wait_during_login(&mut self, is_next_step: impl Fn(&Reply) -> bool) -> Result<(), Setback> {
        let lacks_sasl = |reply: &Reply| {
            reply.command == WELCOME || (reply.command == "CAP" && reply.parameter(1) == "NAK")
        };
        let reply = self.wait_for(|reply| is_next_step(reply) || lacks_sasl(reply))?;
        if lacks_sasl(&reply) {
            let cause = "the IRC server does not offer SASL; remove `delivery.sasl_password_env`";
            return Err(Setback::Hopeless(cause.into()));
        }
        Ok(())
    }

    fn send(&mut self, lines: &str) -> Result<(), Setback> {
        let written = self.stream.get_mut().write_all(format!("{lines}\r\n").as_bytes());
        written.map_err(|error| setback(&self.config, &error.into()))
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Reply) -> bool) -> Result<Reply, Setback> {
        let deadline = Instant::now() + ANSWER_TIMEOUT;
        while Instant::now() < deadline {
            if let Some(reply) = self.handle_next_line()?
                && is_wanted(&reply)
            {
                return Ok(reply);
            }
        }
        Err(Setback::Down("the IRC server does not answer".into()))
    }

    /// Deals with the next line, if one comes soon.
    fn handle_next_line(&mut self) -> Result<Option<Reply>, Setback> {
        let Some(reply) = self.read()? else { return Ok(None) };
        let is_nick_taken =
            NICK_UNAVAILABLE.contains(&reply.command.as_str()) && !reply.is_about(self.config.channel());
        if reply.command == "PING" {
            self.send(&format!("PONG :{}", reply.parameter(0)))?;
        } else if is_nick_taken && self.other_nicks_tried < MAX_OTHER_NICKS {
            self.other_nicks_tried += 1;
            // Nine characters is all that a server must allow.
            self.nick = format!("{:.8}{}", self.config.nick, self.other_nicks_tried);
            self.send(&format!("NICK {}", self.nick))?;
        } else if reply.command == "KICK" && reply.is_about(&self.nick) {
            return Err(Setback::Hopeless("it was kicked out of the IRC channel".into()));
        } else if let Some(setback) = reply.setback(self.config.channel(), &self.config.access.secrets) {
            return Err(setback);
        }
        Ok(Some(reply))
    }

    fn read(&mut self) -> Result<Option<Reply>, Setback> {
        let room = (MAX_LINE_BYTES - self.partial.len()) as u64;
        let read = self.stream.by_ref().take(room).read_until(b'\n', &mut self.partial);
        match read.map_err(ureq::Error::from) {
            Err(ureq::Error::Timeout(_)) => Ok(None),
            Err(error) => Err(setback(&self.config, &error)),
            Ok(_) if !self.partial.ends_with(b"\n") => Err(Setback::Down("the IRC server hung up".into())),
            Ok(_) => {
                let line = std::mem::take(&mut self.partial);
                Ok(Some(Reply::parse(&String::from_utf8_lossy(&line))))
            }
        }
    }
}

fn setback(config: &IrcConfig, error: &ureq::Error) -> Setback {
    let destination = Destination {
        name: "the IRC server",
        proxy: config.access.proxy.as_ref(),
        secrets: &config.access.secrets,
        tls_help: "check its certificate, its port and `delivery.tls`",
        timeout_help: if config.tls {
            "check `delivery.server`, and for a plain port set `delivery.tls` to false"
        } else {
            "check `delivery.server`"
        },
    };
    destination.setback(error)
}
