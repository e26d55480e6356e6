//! An IRC server on the loopback address, for what a real one cannot be made to do.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// The answer that closes the connection.
pub const HANG_UP: &str = "hang up";

pub struct MockIrc {
    pub port: u16,
    heard: Arc<Mutex<Vec<String>>>,
}

impl MockIrc {
    /// A server that lets anyone in, except where `special` gives an answer to a line.
    pub fn start(mut special: impl FnMut(&str) -> Option<&'static str> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let heard = Arc::new(Mutex::new(Vec::new()));
        let log = heard.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                converse(&stream.unwrap(), &mut special, &log);
            }
        });
        Self { port, heard }
    }

    pub fn keys(&self, more: &str) -> String {
        format!(
            "outlet = 'irc'\ndelivery = {{ server = '127.0.0.1:{}', channel = '#match', tls = false, every = '0s', {more} }}",
            self.port
        )
    }

    /// The lines so far that start with `start`, without it.
    pub fn heard(&self, start: &str) -> Vec<String> {
        self.heard
            .lock()
            .unwrap()
            .iter()
            .filter_map(|line| line.strip_prefix(start))
            .map(String::from)
            .collect()
    }
}

fn converse(
    mut stream: &TcpStream,
    special: &mut impl FnMut(&str) -> Option<&'static str>,
    log: &Mutex<Vec<String>>,
) {
    let mut is_negotiating = false;
    for line in BufReader::new(stream).lines().map_while(Result::ok) {
        log.lock().unwrap().push(line.clone());
        let words: Vec<&str> = line.split(' ').collect();
        let answer = special(&line).unwrap_or_else(|| match words[..] {
            ["CAP", "REQ", ":sasl"] => {
                is_negotiating = true;
                ":mock CAP * ACK :sasl"
            }
            ["AUTHENTICATE", "PLAIN"] => "PING :cookie\r\nAUTHENTICATE +",
            ["AUTHENTICATE", _] => ":mock 900 greenroom mask ada :Logged in\r\n:mock 903 greenroom :Success",
            ["USER", ..] if is_negotiating => "",
            ["USER", ..] | ["CAP", "END"] => ":mock 001 greenroom :Welcome",
            ["JOIN", ..] => ":mock 366 greenroom #match :End of names",
            ["PING", _] => ":mock PONG mock :greenroom",
            _ => "",
        });
        if answer == HANG_UP {
            return;
        }
        if !answer.is_empty() {
            let _ = stream.write_all(format!("{answer}\r\n").as_bytes());
        }
    }
}
