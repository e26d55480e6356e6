//! A SOCKS and HTTP proxy on the loopback address. Whatever it is asked for, it connects to one loopback port.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

/// The only credentials that it takes. A client that offers none is let in too.
pub const CREDENTIALS: &str = "ada:pr@xy-pass";

pub struct MockProxy {
    pub port: u16,
    pub visits: Receiver<Visit>,
}

#[derive(Default)]
pub struct Visit {
    /// The host that the client asked for, as it gave it.
    pub host: String,
    pub credentials: Option<String>,
}

impl Visit {
    fn is_allowed(&self) -> bool {
        self.credentials.as_ref().is_none_or(|credentials| credentials == CREDENTIALS)
    }
}

impl MockProxy {
    pub fn to(server_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (sender, visits) = mpsc::channel();
        thread::spawn(move || {
            for client in listener.incoming() {
                let mut client = client.unwrap();
                let (visit, answer) = match read(&mut client, 1)[0] {
                    4 => socks4(&mut client),
                    5 => socks5(&mut client),
                    _ => http(&mut client),
                };
                let is_allowed = visit.is_allowed();
                let _ = sender.send(visit);
                client.write_all(answer).unwrap();
                if is_allowed {
                    let server = TcpStream::connect(("127.0.0.1", server_port)).unwrap();
                    relay(client.try_clone().unwrap(), server.try_clone().unwrap());
                    relay(server, client);
                }
            }
        });
        Self { port, visits }
    }
}

fn socks4(client: &mut TcpStream) -> (Visit, &'static [u8]) {
    let request = read(client, 7);
    let address = Ipv4Addr::new(request[3], request[4], request[5], request[6]);
    let _user = read_until(client, "\0");
    let name_follows = address == Ipv4Addr::new(0, 0, 0, 1);
    let host = if name_follows { read_until(client, "\0") } else { address.to_string() };
    (Visit { host, credentials: None }, &[0, 90, 0, 0, 0, 0, 0, 0])
}

fn socks5(client: &mut TcpStream) -> (Visit, &'static [u8]) {
    const BY_PASSWORD: char = '\x02';
    let mut visit = Visit::default();
    if read_counted(client).contains(BY_PASSWORD) {
        client.write_all(&[5, 2]).unwrap();
        let _version = read(client, 1);
        visit.credentials = Some(format!("{}:{}", read_counted(client), read_counted(client)));
        if !visit.is_allowed() {
            return (visit, &[1, 1]);
        }
        client.write_all(&[1, 0]).unwrap();
    } else {
        client.write_all(&[5, 0]).unwrap();
    }
    let kind_of_address = read(client, 4)[3];
    visit.host = match kind_of_address {
        1 => Ipv4Addr::from(<[u8; 4]>::try_from(read(client, 4)).unwrap()).to_string(),
        4 => Ipv6Addr::from(<[u8; 16]>::try_from(read(client, 16)).unwrap()).to_string(),
        _ => read_counted(client),
    };
    let _port = read(client, 2);
    (visit, &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])
}

fn http(client: &mut TcpStream) -> (Visit, &'static [u8]) {
    let head = read_until(client, "\r\n\r\n");
    let (host, _port) = head.split(' ').nth(1).unwrap().rsplit_once(':').unwrap();
    let encoded = head.lines().find_map(|line| line.strip_prefix("Proxy-Authorization: Basic "));
    let credentials = encoded.map(|text| String::from_utf8(BASE64_STANDARD.decode(text).unwrap()).unwrap());
    let visit = Visit { host: host.to_owned(), credentials };
    let answer = if visit.is_allowed() { "HTTP/1.1 200 OK\r\n\r\n" } else { "HTTP/1.1 407 No\r\n\r\n" };
    (visit, answer.as_bytes())
}

fn read(client: &mut TcpStream, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    client.read_exact(&mut bytes).unwrap();
    bytes
}

/// A text that follows its length.
fn read_counted(client: &mut TcpStream) -> String {
    let count = read(client, 1)[0];
    String::from_utf8(read(client, count.into())).unwrap()
}

fn read_until(client: &mut TcpStream, end: &str) -> String {
    let mut text = String::new();
    while !text.ends_with(end) {
        text.push(read(client, 1)[0].into());
    }
    text.trim_end_matches(end).to_owned()
}

fn relay(mut from: TcpStream, mut to: TcpStream) {
    thread::spawn(move || {
        let _ = io::copy(&mut from, &mut to);
        let _ = to.shutdown(Shutdown::Write);
    });
}
