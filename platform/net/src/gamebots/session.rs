//! One socket, from its greeting to its close.

use std::cell::RefCell;
use std::io;
use std::pin::pin;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::time::{sleep, timeout};

use super::command;
use super::command::Request;
use super::connection::{Connection, Output};
use super::wire::Lines;
use super::wire_log::WireLog;

const MAX_LINE_BYTES: usize = 4096;
/// JavaBot loses an `INIT` that it sends before it has finished connecting.
const GREETING_AFTER: Duration = Duration::from_millis(50);
const INIT_WITHIN: Duration = Duration::from_secs(60);
const STALLED_AFTER: Duration = Duration::from_secs(30);
/// How long a socket gets to take its last words. Closing it with input unread would destroy them.
pub(super) const LINGER: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Client {
    Bot,
    Viewer,
}

struct Session<'a> {
    client: Client,
    connection: &'a Connection,
    log: RefCell<WireLog>,
}

pub(super) async fn serve(mut socket: TcpStream, client: Client, connection: &Connection, log: WireLog) {
    let (session, (input, output)) = (Session { client, connection, log: log.into() }, socket.split());
    let (mut reading, mut writing) = (pin!(session.read(input)), pin!(session.write(output)));
    let patience = async {
        sleep(INIT_WITHIN).await;
        if client == Client::Bot && !connection.has_applied() {
            connection.turn_away("it sent no INIT");
        }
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
        () = patience => {}
    }
}

impl Session<'_> {
    async fn read(&self, mut input: ReadHalf<'_>) -> io::Result<()> {
        let (mut chunk, mut line) = (vec![0; MAX_LINE_BYTES], Vec::new());
        loop {
            let length = input.read(&mut chunk).await?;
            if length == 0 {
                return Ok(());
            }
            // Unless it has turned Nagle's algorithm off, a client holds its next line back until this one is
            // acknowledged, which in lock-step would take 40 ms a tick.
            #[cfg(target_os = "linux")]
            let _ = socket2::SockRef::from(input.as_ref()).set_tcp_quickack(true);
            if self.connection.is_flooded_by(length) {
                self.connection.turn_away("it sent more than a megabyte in a second");
                return Ok(());
            }
            for piece in chunk[..length].split_inclusive(|byte| b"\r\n".contains(byte)) {
                let (text, has_ended) = match piece {
                    [text @ .., b'\r' | b'\n'] => (text, true),
                    text => (text, false),
                };
                line.extend(text.iter().take(MAX_LINE_BYTES + 1 - line.len()));
                if has_ended && !line.is_empty() {
                    self.take(&line);
                    line.clear();
                }
            }
            // One busy socket must not keep the others waiting.
            tokio::task::yield_now().await;
        }
    }

    fn take(&self, bytes: &[u8]) {
        let (connection, is_bot) = (self.connection, self.client == Client::Bot);
        // The original is single-byte, and today's clients send UTF-8.
        let line = String::from_utf8(bytes.to_vec())
            .unwrap_or_else(|_| bytes.iter().copied().map(char::from).collect());
        self.log.borrow_mut().add('>', &line, connection.agent());
        if bytes.len() > MAX_LINE_BYTES {
            return connection.remark(format_args!("a line of more than {MAX_LINE_BYTES} bytes was dropped"));
        }
        match command::parse(&line) {
            Some(Request::Ping) => {
                let mut pong = Lines::default();
                pong.add("PONG");
                connection.send(&pong);
            }
            Some(Request::Init(init)) if is_bot => connection.apply(init),
            Some(Request::Command(command)) if is_bot => connection.add_command(command),
            // Any web page can have a browser post lines of its choosing to the loopback.
            None if line.starts_with("POST ") && line.contains(" HTTP/1.") && !connection.has_applied() => {
                connection.turn_away("this is a Gamebots port, and not a web server");
            }
            _ => connection.remark("that is no command"),
        }
    }

    async fn write(&self, mut output: WriteHalf<'_>) -> io::Result<()> {
        sleep(GREETING_AFTER).await;
        loop {
            let Output { text, remarks, is_last } = self.connection.next_output().await;
            self.log.borrow_mut().add_output(&remarks, &text, self.connection.agent());
            let mut rest = text.as_bytes();
            while !rest.is_empty() {
                let written = timeout(STALLED_AFTER, output.write(rest)).await;
                rest = &rest
                    [written.inspect_err(|_| self.connection.turn_away("it has stopped reading"))??..];
            }
            if is_last {
                return output.shutdown().await;
            }
        }
    }
}
