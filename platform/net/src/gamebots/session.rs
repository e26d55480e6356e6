//! Serves one socket: reads the client's lines into its connection, and writes out what the connection has queued.

use std::cell::RefCell;
use std::io;
use std::pin::pin;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::time::{sleep, timeout};

use super::command::{self, Request};
use super::connection::{Connection, Output};
use super::wire::Lines;
use super::wire_log::WireLog;

const MAX_LINE_BYTES: usize = 4096;
/// The client JavaBot loses an `INIT` that it sends before it has finished connecting.
const GREETING_DELAY: Duration = Duration::from_millis(50);
/// A bot that sends no `INIT` for this long is disconnected.
const INIT_TIMEOUT: Duration = Duration::from_secs(60);
/// A client that reads nothing for this long is disconnected.
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
/// How long one half of a socket may go on after the other has ended. Closing a socket with input unread resets it,
/// and the client would lose the last lines.
pub(super) const LINGER: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ClientKind {
    Bot,
    Viewer,
}

struct Session<'a> {
    kind: ClientKind,
    connection: &'a Connection,
    log: RefCell<WireLog>,
}

pub(super) async fn serve(mut socket: TcpStream, kind: ClientKind, connection: &Connection, log: WireLog) {
    let session = Session { kind, connection, log: RefCell::new(log) };
    let (input, output) = socket.split();
    let mut reading = pin!(session.read(input));
    let mut writing = pin!(session.write(output));
    let init_timer = async {
        sleep(INIT_TIMEOUT).await;
        if kind == ClientKind::Bot && !connection.has_sent_init() {
            connection.disconnect("it sent no INIT");
        }
        // The session ends only when reading or writing does.
        std::future::pending::<()>().await
    };
    tokio::select! {
        _ = &mut reading => {
            connection.close();
            let _ = timeout(LINGER, writing).await;
        }
        _ = &mut writing => {
            connection.close();
            let _ = timeout(LINGER, reading).await;
        }
        () = init_timer => {}
    }
}

impl Session<'_> {
    async fn read(&self, mut input: ReadHalf<'_>) -> io::Result<()> {
        let mut chunk = vec![0; MAX_LINE_BYTES];
        let mut line = Vec::new();
        loop {
            let length = input.read(&mut chunk).await?;
            if length == 0 {
                return Ok(());
            }
            // Unless it has turned Nagle's algorithm off, a client holds its next line back until this one is
            // acknowledged, which in lock-step would take 40 ms a tick.
            #[cfg(target_os = "linux")]
            let _ = socket2::SockRef::from(input.as_ref()).set_tcp_quickack(true);
            if !self.connection.count_input(length) {
                self.connection.disconnect("it sent more than a megabyte in a second");
                return Ok(());
            }
            for &byte in &chunk[..length] {
                if byte != b'\r' && byte != b'\n' {
                    // One byte past the limit is kept, to show that the line is too long.
                    if line.len() <= MAX_LINE_BYTES {
                        line.push(byte);
                    }
                } else if !line.is_empty() {
                    self.handle_line(&line);
                    line.clear();
                }
            }
            // One busy socket must not keep the others waiting.
            tokio::task::yield_now().await;
        }
    }

    fn handle_line(&self, bytes: &[u8]) {
        let connection = self.connection;
        let is_bot = self.kind == ClientKind::Bot;
        let line = decode(bytes);
        self.log.borrow_mut().add_input(&line, connection.agent());
        if bytes.len() > MAX_LINE_BYTES {
            connection.log_note(format_args!("a line of more than {MAX_LINE_BYTES} bytes was dropped"));
            return;
        }
        match command::parse(&line) {
            Some(Request::Ping) => {
                let mut pong = Lines::default();
                pong.add("PONG");
                connection.send(&pong);
            }
            Some(Request::Init(init)) if is_bot => connection.receive_init(init),
            Some(Request::Command(command)) if is_bot => connection.add_command(command),
            // Any web page can have a browser post lines of its choosing to the loopback.
            None if line.starts_with("POST ") && line.contains(" HTTP/1.") && !connection.has_sent_init() => {
                connection.disconnect("this is a Gamebots port, and not a web server");
            }
            _ => connection.log_note("that is no command"),
        }
    }

    async fn write(&self, mut output: WriteHalf<'_>) -> io::Result<()> {
        sleep(GREETING_DELAY).await;
        loop {
            let Output { text, notes, is_last } = self.connection.next_output().await;
            self.log.borrow_mut().add_output(&notes, &text, self.connection.agent());
            let mut rest = text.as_bytes();
            while !rest.is_empty() {
                let Ok(written) = timeout(WRITE_TIMEOUT, output.write(rest)).await else {
                    self.connection.disconnect("it has stopped reading");
                    return Err(io::ErrorKind::TimedOut.into());
                };
                rest = &rest[written?..];
            }
            if is_last {
                return output.shutdown().await;
            }
        }
    }
}

/// Reads a line as UTF-8, which today's clients send, or failing that as Latin-1, which the original ones do.
fn decode(bytes: &[u8]) -> String {
    match std::str::from_utf8(bytes) {
        Ok(text) => text.to_owned(),
        Err(_) => bytes.iter().copied().map(char::from).collect(),
    }
}
