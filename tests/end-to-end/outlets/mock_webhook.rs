//! A webhook on the loopback address.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use serde_json::Value;

pub const ACCEPTED: &str = "204 No Content\r\n\r\n";

pub struct Request {
    pub at: Instant,
    /// The path and the query.
    pub target: String,
    pub user_agent: String,
    pub body: Value,
}

/// Answers each request with the next of `answers`, and then with 204. An empty answer is never given.
pub fn serve(answers: &'static [&'static str]) -> (u16, Receiver<Request>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        let mut unanswered = Vec::new();
        for (index, stream) in listener.incoming().enumerate() {
            let mut stream = stream.unwrap();
            let _ = sender.send(read_request(&stream));
            let answer = answers.get(index).unwrap_or(&ACCEPTED);
            if answer.is_empty() {
                unanswered.push(stream);
            } else {
                let _ =
                    write!(stream, "HTTP/1.1 {}", answer.replacen("\r\n", "\r\nConnection: close\r\n", 1));
            }
        }
    });
    (port, requests)
}

fn read_request(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        let mut headers = head.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(own, _)| own.eq_ignore_ascii_case(name)).unwrap().1
    };
    assert_eq!(header("content-type"), "application/json");
    let mut body = vec![0; header("content-length").parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    Request {
        at: Instant::now(),
        target: head[0].strip_prefix("POST ").unwrap().strip_suffix(" HTTP/1.1").unwrap().to_owned(),
        user_agent: header("user-agent").to_owned(),
        body: serde_json::from_slice(&body).unwrap(),
    }
}
