//! A server on the loopback address that speaks Chat Completions, and answers as a test tells it to.

use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use serde_json::{Value, json};

/// What each valid answer says that it cost.
pub const PROMPT_TOKENS: u64 = 100;
pub const COMPLETION_TOKENS: u64 = 10;

#[derive(Clone)]
pub struct Request {
    /// Its index among the server's requests.
    pub number: usize,
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
    pub came_at: Instant,
}

impl Request {
    /// What the agent has told the model.
    pub fn data(&self) -> Value {
        serde_json::from_str(self.body["messages"][1]["content"].as_str().unwrap()).unwrap()
    }

    pub fn instructions(&self) -> &str {
        self.body["messages"][0]["content"].as_str().unwrap()
    }

    /// An answer that fits the request's schema, and follows from no seed.
    pub fn random_answer(&self) -> Value {
        random_value(&self.body["response_format"]["json_schema"]["schema"])
    }
}

pub enum Response {
    /// A status, more header lines, and a body.
    Http(u16, &'static str, String),
    /// Nothing, until the client hangs up.
    Stall,
}

impl Response {
    pub fn answer(answer: &Value) -> Self {
        Self::choice(json!({ "content": answer.to_string() }), "stop")
    }

    pub fn choice(message: Value, finish_reason: &str) -> Self {
        let usage = json!({ "prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS });
        let body =
            json!({ "choices": [{ "message": message, "finish_reason": finish_reason }], "usage": usage });
        Self::Http(200, "", body.to_string())
    }

    pub fn error(status: u16, headers: &'static str, error: Value) -> Self {
        Self::Http(status, headers, json!({ "error": error }).to_string())
    }
}

/// It stops listening when it is dropped.
pub struct MockModel {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
    is_stopped: Arc<AtomicBool>,
    listening: Option<JoinHandle<()>>,
}

impl MockModel {
    pub fn start(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut server = Self {
            address: listener.local_addr().unwrap(),
            requests: Arc::default(),
            is_stopped: Arc::default(),
            listening: None,
        };
        let (respond, requests, is_stopped) =
            (Arc::new(respond), server.requests.clone(), server.is_stopped.clone());
        server.listening = Some(thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !is_stopped.load(Ordering::SeqCst)) {
                let (respond, requests) = (respond.clone(), requests.clone());
                thread::spawn(move || serve(stream.ok()?, &requests, &*respond));
            }
        }));
        server
    }

    pub fn at_random() -> Self {
        Self::start(|request| Response::answer(&request.random_answer()))
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for MockModel {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // The listener looks at the flag only when somebody connects.
        let _ = TcpStream::connect(self.address);
        let _ = self.listening.take().map(JoinHandle::join);
    }
}

fn serve(
    stream: TcpStream,
    requests: &Mutex<Vec<Request>>,
    respond: &dyn Fn(&Request) -> Response,
) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        reader.read_line(&mut head).ok().filter(|&length| length > 0)?;
    }
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "))?;
    let mut body = vec![0; length.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    let request = {
        let mut requests = requests.lock().unwrap();
        let body = serde_json::from_slice(&body).ok()?;
        let request = Request { number: requests.len(), head, body, came_at: Instant::now() };
        requests.push(request.clone());
        request
    };
    match respond(&request) {
        Response::Stall => reader.read_to_end(&mut Vec::new()).ok().map(drop),
        Response::Http(status, headers, body) => {
            let length = body.len();
            let response = format!(
                "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
            );
            reader.get_mut().write_all(response.as_bytes()).ok()
        }
    }
}

fn below(count: usize) -> usize {
    RandomState::new().hash_one(count) as usize % count
}

fn random_value(schema: &Value) -> Value {
    if let Some(choices) = schema["enum"].as_array() {
        return choices[below(choices.len())].clone();
    }
    match schema["type"].as_str() {
        Some("object") => {
            let properties = schema["properties"].as_object().unwrap().iter();
            Value::Object(properties.map(|(name, schema)| (name.clone(), random_value(schema))).collect())
        }
        Some("array") => {
            let most = schema["maxItems"].as_u64().unwrap() as usize;
            (0..=below(most)).map(|_| random_value(&schema["items"])).collect()
        }
        Some("string") => format!("word {}", below(1000)).into(),
        _ => below(11).into(),
    }
}
