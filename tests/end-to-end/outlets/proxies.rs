//! Webhooks and IRC with a proxy in the environment.

use std::net::TcpListener;

use super::mock_irc::MockIrc;
use super::mock_proxy::{CREDENTIALS, MockProxy};
use super::{SECRET, assert_hidden, command_with, herald, mock_webhook, play, tally};
use crate::desk::Desk;

/// To Greenroom this is a name, so it is not exempt from the proxy. The system reads it as 127.0.0.1 without asking a
/// name server, so even a connection that wrongly went direct would reach only the test's own server.
const HOST: &str = "127.1";
const ENCODED_CREDENTIALS: &str = "ada:pr%40xy-pass";

/// A run that sends one bulletin to a server at `HOST`.
struct Trial {
    desk: Desk,
    port: u16,
    url: String,
    /// Gives the number of bulletins that the server has got since the last call.
    arrivals: Box<dyn FnMut() -> usize>,
}

/// A trial of a webhook, and one of IRC.
fn trials(keys: &str) -> [Trial; 2] {
    let (port, requests) = mock_webhook::serve(&[]);
    let url = format!("http://{HOST}:{port}/{SECRET}");
    let webhook = Trial {
        desk: herald(&["news"], &format!("outlet = 'webhook'\ndelivery = {{ {keys} }}")),
        port,
        url: url.clone(),
        arrivals: Box::new(move || requests.try_iter().count()),
    };
    let server = MockIrc::start(|_| None);
    let mut counted = 0;
    let irc = Trial {
        desk: herald(&["news"], &server.keys(keys).replace("127.0.0.1", HOST)),
        port: server.port,
        url,
        arrivals: Box::new(move || {
            let total = server.heard("PRIVMSG").len();
            total - std::mem::replace(&mut counted, total)
        }),
    };
    [webhook, irc]
}

impl Trial {
    /// What was printed, and the number of bulletins that arrived.
    fn play(&mut self, variables: &[(&str, &str)]) -> (String, usize) {
        let usual = [("GREENROOM_WEBHOOK", self.url.as_str()), ("RUST_LOG", "trace")];
        let (printed, summary) = play(&self.desk, &[usual.as_slice(), variables].concat());
        assert_hidden("xy-pass", &self.desk, &printed);
        let arrivals = (self.arrivals)();
        assert_eq!(tally(&summary)[0], arrivals as u64, "{printed}");
        (printed, arrivals)
    }
}

#[test]
fn each_kind_of_proxy_is_used_and_its_scheme_says_who_looks_the_name_up() {
    for mut trial in trials("") {
        let proxy = MockProxy::to(trial.port);
        for (variable, scheme, asked_for) in [
            ("ALL_PROXY", "socks5://", "127.0.0.1"),
            ("all_proxy", "socks5h://", HOST),
            ("HTTPS_PROXY", "socks4://", "127.0.0.1"),
            ("https_proxy", "socks4a://", HOST),
            ("HTTP_PROXY", "http://", HOST),
            ("http_proxy", "", HOST),
        ] {
            let (printed, arrivals) = trial.play(&[(variable, &format!("{scheme}127.0.0.1:{}", proxy.port))]);
            assert_eq!(arrivals, 1, "{variable}: {printed}");
            let hosts: Vec<String> = proxy.visits.try_iter().map(|visit| visit.host).collect();
            assert_eq!(hosts, [asked_for], "{variable}");
        }
    }
}

#[test]
fn a_proxy_gets_its_password_and_a_wrong_one_is_not_tried_again() {
    for mut trial in trials("") {
        let proxy = MockProxy::to(trial.port);
        for scheme in ["socks5h", "http"] {
            let address = format!("{scheme}://{ENCODED_CREDENTIALS}@127.0.0.1:{}", proxy.port);
            assert_eq!(trial.play(&[("ALL_PROXY", &address)]).1, 1);
            assert_eq!(proxy.visits.try_recv().unwrap().credentials.unwrap(), CREDENTIALS);

            let (printed, arrivals) = trial.play(&[("ALL_PROXY", &address.replace("ada", "bo"))]);
            assert_eq!(arrivals, 0);
            assert_eq!(proxy.visits.try_iter().count(), 1);
            assert!(printed.contains("`ALL_PROXY`") && printed.contains("user and password"), "{printed}");
        }
    }
}

#[test]
fn a_proxy_that_is_down_is_bypassed_only_for_a_host_in_no_proxy() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("socks5://{ENCODED_CREDENTIALS}@{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    for mut trial in trials("patience = '1s'") {
        assert_eq!(trial.play(&[("ALL_PROXY", &address)]).1, 0);
    }
    for mut trial in trials("") {
        assert_eq!(trial.play(&[("ALL_PROXY", &address), ("NO_PROXY", &format!("localhost, {HOST}"))]).1, 1);
    }
}

#[test]
fn a_proxy_address_that_cannot_be_used_is_refused_before_the_run() {
    for mut trial in trials("") {
        for address in [
            format!("socks6://{ENCODED_CREDENTIALS}@127.0.0.1:{}", trial.port),
            format!("socks5://{ENCODED_CREDENTIALS} @127.0.0.1:{}", trial.port),
        ] {
            let variables = [("GREENROOM_WEBHOOK", trial.url.as_str()), ("ALL_PROXY", &address)];
            let finished = Desk::finish(command_with(&trial.desk, "run my.toml --trust", &variables));
            assert_eq!(finished.status, Some(2));
            assert!(finished.stderr.contains("`ALL_PROXY`") && finished.stderr.contains("socks5h"));
            assert!(!finished.stderr.contains("xy-pass"), "{}", finished.stderr);
        }
        assert_eq!((trial.arrivals)(), 0);
    }
}
