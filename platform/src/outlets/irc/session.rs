//! One connection to an IRC server (RFC 2812), from registering to quitting.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use super::IrcConfig;
use crate::outlets::{Setback, tls};

/// A server may spend some seconds looking a newcomer up.
const ANSWER_WITHIN: Duration = Duration::from_secs(30);
const HANDSHAKE_WITHIN: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(50);
const LONGEST_LINE: usize = 16 << 10;
const WELCOME: &str = "001";
const END_OF_NAMES: &str = "366";

trait Wire: Read + Write {}
impl<T: Read + Write> Wire for T {}

pub(super) struct Session {
    wire: BufReader<Box<dyn Wire>>,
    /// As much of the next line as has come.
    partial: Vec<u8>,
    nick: String,
    channel: String,
    tries: usize,
}

impl Session {
    pub(super) fn open(config: &IrcConfig) -> Result<Self, Setback> {
        let wire = connect(config).map_err(|error| match error.kind() {
            ErrorKind::InvalidData | ErrorKind::InvalidInput => Setback::Hopeless(format!(
                "the secure connection to IRC failed: {error}; check `delivery.tls` and the port"
            )),
            _ => down(error),
        })?;
        let mut session = Self {
            wire: BufReader::new(wire),
            partial: Vec::new(),
            nick: config.nick.clone(),
            channel: config.channel().to_owned(),
            tries: 0,
        };
        config.password.iter().try_for_each(|password| session.send(&format!("PASS :{password}")))?;
        session.send(&format!("NICK {}", config.nick))?;
        session.send("USER greenroom 0 * :Greenroom")?;
        session.wait_for(WELCOME)?;
        session.send(&format!("JOIN {}", config.channel()))?;
        session.wait_for(END_OF_NAMES).map(|()| session)
    }

    pub(super) fn send(&mut self, line: &str) -> Result<(), Setback> {
        let wire = self.wire.get_mut();
        wire.write_all(format!("{line}\r\n").as_bytes()).and_then(|()| wire.flush()).map_err(down)
    }

    /// Returns once the server has dealt with all that was sent, and objected to none of it.
    pub(super) fn confirm(&mut self) -> Result<(), Setback> {
        self.send("PING :greenroom")?;
        self.wait_for("PONG")
    }

    /// Answers whatever the server has sent meanwhile.
    pub(super) fn catch_up(&mut self) -> Result<(), Setback> {
        let deadline = Instant::now() + POLL * 10;
        while Instant::now() < deadline && self.hear()?.is_some() {}
        Ok(())
    }

    pub(super) fn quit(mut self) {
        let _ = self.send("QUIT :The match is over");
    }

    fn wait_for(&mut self, command: &str) -> Result<(), Setback> {
        let deadline = Instant::now() + ANSWER_WITHIN;
        while Instant::now() < deadline {
            if self.hear()?.is_some_and(|heard| heard == command) {
                return Ok(());
            }
        }
        Err(Setback::Down("the IRC server does not answer".into()))
    }

    /// Deals with the next line, if one comes soon, and gives its command.
    fn hear(&mut self) -> Result<Option<String>, Setback> {
        let room = (LONGEST_LINE - self.partial.len()) as u64;
        match self.wire.by_ref().take(room).read_until(b'\n', &mut self.partial) {
            Err(error) if is_timeout(&error) => return Ok(None),
            Err(error) => return Err(down(error)),
            Ok(_) if !self.partial.ends_with(b"\n") => {
                return Err(Setback::Down("the IRC server hung up".into()));
            }
            Ok(_) => {}
        }
        let line = String::from_utf8_lossy(&std::mem::take(&mut self.partial)).replace(char::is_control, "");
        let body =
            if line.starts_with(':') { line.split_once(' ').map_or("", |(_, body)| body) } else { &line };
        let (command, rest) = body.split_once(' ').unwrap_or((body, ""));
        let said =
            || format!("the IRC server says: {}", rest.split_once(':').map_or(rest, |(_, words)| words));
        let is_about = |name: &str| rest.split(' ').nth(1).is_some_and(|own| own.eq_ignore_ascii_case(name));
        let is_error = command.len() == 3 && command.starts_with(['4', '5']);
        match command {
            "PING" => self.send(&format!("PONG {rest}"))?,
            // The name is taken.
            "433" | "436" | "437" if self.tries < 9 => {
                self.tries += 1;
                // Nine characters is all that a server must allow.
                self.nick = format!(
                    "{:.8}{}",
                    &self.nick[..self.nick.len() - usize::from(self.tries > 1)],
                    self.tries
                );
                self.send(&format!("NICK {}", self.nick))?;
            }
            "KICK" if is_about(&self.nick) => {
                return Err(Setback::Hopeless("it was kicked out of the IRC channel".into()));
            }
            "ERROR" if rest.to_lowercase().contains("password") => return Err(Setback::Hopeless(said())),
            // Hanging up, try again, no free name, or a full channel.
            "ERROR" | "263" | "433" | "436" | "437" | "439" | "471" => return Err(Setback::Down(said())),
            // A bad name or password, or a ban.
            "432" | "464" | "465" => return Err(Setback::Hopeless(said())),
            _ if is_error && is_about(&self.channel) => return Err(Setback::Hopeless(said())),
            _ => {}
        }
        Ok(Some(command.to_owned()))
    }
}

fn connect(config: &IrcConfig) -> io::Result<Box<dyn Wire>> {
    let (host, port) = config.host_and_port().ok_or(ErrorKind::NotFound)?;
    let mut connected = Err(ErrorKind::NotFound.into());
    for address in (host, port).to_socket_addrs()? {
        connected = connected.or_else(|_| TcpStream::connect_timeout(&address, ANSWER_WITHIN / 3));
    }
    let mut socket = connected?;
    socket.set_write_timeout(Some(ANSWER_WITHIN))?;
    if !config.tls {
        return socket.set_read_timeout(Some(POLL)).map(|()| Box::new(socket) as _);
    }
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(tls::roots().iter().cloned());
    let builder = ClientConfig::builder_with_provider(tls::provider()).with_safe_default_protocol_versions();
    let client = builder.map_err(io::Error::other)?.with_root_certificates(roots).with_no_client_auth();
    let name = host.to_owned().try_into().map_err(|error| io::Error::new(ErrorKind::InvalidInput, error))?;
    let mut connection = ClientConnection::new(Arc::new(client), name).map_err(io::Error::other)?;
    socket.set_read_timeout(Some(HANDSHAKE_WITHIN))?;
    connection.complete_io(&mut socket).map_err(|error| match is_timeout(&error) {
        true => io::Error::other("it does not answer in TLS; for a plain port set `delivery.tls` to false"),
        false => error,
    })?;
    socket.set_read_timeout(Some(POLL))?;
    Ok(Box::new(StreamOwned::new(connection, socket)))
}

fn is_timeout(error: &io::Error) -> bool {
    [ErrorKind::WouldBlock, ErrorKind::TimedOut].contains(&error.kind())
}

fn down(error: io::Error) -> Setback {
    Setback::Down(format!("the IRC server cannot be reached: {error}"))
}
