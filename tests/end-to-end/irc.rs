//! The IRC outlet against a real server. These need `ngircd` and `openssl`, and `.ci/run` runs them.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::desk::{Desk, wait_for};
use crate::outlets::{MISCHIEF, desk, play, tally};

const PASSWORD: &str = "open-sesame";

struct Server {
    folder: Desk,
    /// The plain one, and the encrypted one.
    ports: [u16; 2],
    process: Option<Child>,
}

impl Server {
    fn stopped() -> Self {
        let folder = Desk::new();
        let made = folder.shell(
            "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 2 -subj /CN=test \
             -addext subjectAltName=IP:127.0.0.1,IP:::ffff:127.0.0.1 -addext basicConstraints=critical,CA:FALSE && chmod -R a+rX .",
        );
        assert_eq!(made.status, Some(0), "{}", made.stderr);
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = listeners.map(|listener| listener.local_addr().unwrap().port());
        let [cert, key] = ["cert.pem", "key.pem"].map(|name| folder.path(name).display().to_string());
        folder.write("ngircd.conf", format!(
            "[Global]\nName = irc.test\nInfo = test\nListen = 127.0.0.1\nPorts = {}\nPassword = {PASSWORD}\nMotdPhrase = hello\n\
             [Limits]\nMaxConnectionsIP = 0\nMaxPenaltyTime = 0\n[Options]\nDNS = no\nIdent = no\nPAM = no\n\
             [SSL]\nCertFile = {cert}\nKeyFile = {key}\nPorts = {}\n[Channel]\nName = #quiet\nModes = m\n\
             [Channel]\nName = #locked\nModes = +k hinge\n",
            ports[0], ports[1]
        ));
        Self { folder, ports, process: None }
    }

    fn started() -> Self {
        let mut server = Self::stopped();
        server.start();
        server
    }

    fn start(&mut self) {
        let mut command = Command::new("ngircd");
        command.args(["--nodaemon", "--config"]).arg(self.folder.path("ngircd.conf")).stdout(Stdio::null());
        self.process = Some(command.spawn().expect("ngircd must be installed"));
        wait_for(|| self.ports.iter().all(|&port| TcpStream::connect(("127.0.0.1", port)).is_ok()));
    }

    fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().and_then(|()| process.wait()).unwrap();
        }
    }

    fn keys(&self, is_encrypted: bool, more: &str) -> String {
        let port = self.ports[usize::from(is_encrypted)];
        format!(
            "outlet = 'irc'\n[agents.commentary.delivery]\nserver = '127.0.0.1:{port}'\ntls = {is_encrypted}\npassword_env = 'PASS'\npatience = '1m'\nevery = '0s'\n{more}"
        )
    }

    /// Somebody in the channel, who has the name that the outlet wants.
    fn listener(&self) -> Listener {
        let mut stream = TcpStream::connect(("127.0.0.1", self.ports[0])).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        write!(stream, "PASS {PASSWORD}\r\nNICK greenroom\r\nUSER a 0 * :a\r\nJOIN #match\r\n").unwrap();
        let mut listener = Listener(BufReader::new(stream));
        listener.until(" 366 ");
        listener
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

struct Listener(BufReader<TcpStream>);

impl Listener {
    /// What is said in the channel, up to the first line that has `end` in it.
    fn until(&mut self, end: &str) -> Vec<String> {
        let lines = (&mut self.0).lines().map(Result::unwrap).take_while(|line| !line.contains(end));
        lines.filter_map(|line| Some(line.split_once(" PRIVMSG #match :")?.1.to_owned())).collect()
    }
}

#[test]
#[ignore = "needs ngircd"]
fn the_channel_hears_every_line_with_mischief_kept_plain_over_either_kind_of_connection() {
    let server = Server::started();
    let (mut listener, cert) = (server.listener(), server.folder.path("cert.pem"));
    for is_encrypted in [false, true] {
        let desk = desk(&server.keys(is_encrypted, "channel = '#match'"));
        let (printed, summary) =
            play(&desk, &[("PASS", PASSWORD), ("SSL_CERT_FILE", cert.to_str().unwrap())]);
        assert_eq!(tally(&summary), [3, 0], "{printed}");
        let heard = listener.until("The match is over");
        assert!(
            heard.len() == 3 && heard[0].starts_with("00:00 Welcome") && heard[1].contains(MISCHIEF),
            "{heard:?}"
        );
        assert!(!desk.read("run/run.json").contains(PASSWORD));
    }
}

#[test]
#[ignore = "needs ngircd"]
fn a_long_line_is_split_between_characters_and_a_flood_is_paced() {
    let server = Server::started();
    let (mut listener, desk) =
        (server.listener(), desk(&server.keys(false, "channel = '#match'").replace("'0s'", "'1s'")));
    desk.write(
        "rascal.rhai",
        format!(
            "fn step(cx) {{ if cx.tick == 10 || cx.tick == 20 {{ cx.say(\"{}\"); }} }}",
            "語".repeat(280)
        ),
    );
    let started = std::time::Instant::now();
    assert_eq!(tally(&play(&desk, &[("PASS", PASSWORD)]).1), [4, 0]);
    let heard = listener.until("The match is over");
    assert_eq!(heard.concat().matches('語').count(), 560);
    assert!(heard.len() >= 8 && started.elapsed() >= Duration::from_secs(4));
}

#[test]
#[ignore = "needs ngircd"]
fn a_server_that_is_down_at_first_gets_it_all_once_it_is_up() {
    let mut server = Server::stopped();
    let desk = desk(&server.keys(false, "channel = '#match'"));
    let mut command = desk.command("run my.toml --trust --json");
    let mut running =
        command.env("PASS", PASSWORD).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(running.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("will be tried again")));
    server.start();
    assert_eq!(tally(&serde_json::from_slice(&running.wait_with_output().unwrap().stdout).unwrap()), [3, 0]);
}

#[test]
#[ignore = "needs ngircd"]
fn a_wrong_password_a_muted_channel_or_a_strange_certificate_is_counted_and_explained() {
    let server = Server::started();
    for (is_encrypted, channel, password, cause) in [
        (false, "#match", "wrong-guess", "password"),
        (false, "#quiet", PASSWORD, "Cannot send"),
        (false, "#locked", PASSWORD, "channel_key_env"),
        (true, "#match", PASSWORD, "certificate"),
    ] {
        let (printed, summary) =
            play(&desk(&server.keys(is_encrypted, &format!("channel = '{channel}'"))), &[("PASS", password)]);
        assert!(
            tally(&summary) == [0, 3] && printed.contains(cause) && !printed.contains(password),
            "{printed}"
        );
    }
}

#[test]
#[ignore = "needs ngircd"]
fn a_channels_key_lets_it_in_and_a_server_without_sasl_is_refused() {
    let server = Server::started();
    let variables = [("PASS", PASSWORD), ("KEY", "hinge")];
    let keyed = desk(&server.keys(false, "channel = '#locked'\nchannel_key_env = 'KEY'"));
    assert_eq!(tally(&play(&keyed, &variables).1), [3, 0]);

    let with_account = desk(&server.keys(false, "channel = '#match'\nsasl_password_env = 'KEY'"));
    let (printed, summary) = play(&with_account, &variables);
    assert_eq!(tally(&summary), [0, 3]);
    assert!(printed.contains("does not offer SASL"), "{printed}");
}

#[test]
#[ignore = "needs ngircd"]
#[cfg(target_os = "linux")]
fn an_encrypted_connection_goes_through_a_proxy() {
    use crate::outlets::mock_proxy::MockProxy;

    let server = Server::started();
    let cert = server.folder.path("cert.pem");
    // This is the loopback address too, in a form that is not exempt from the proxy and that a certificate can name.
    let desk = desk(&server.keys(true, "channel = '#match'").replace("127.0.0.1", "[::ffff:127.0.0.1]"));
    for scheme in ["socks5h", "http"] {
        let proxy = MockProxy::to(server.ports[1]);
        let address = format!("{scheme}://127.0.0.1:{}", proxy.port);
        let variables =
            [("PASS", PASSWORD), ("SSL_CERT_FILE", cert.to_str().unwrap()), ("ALL_PROXY", &address)];
        let (printed, summary) = play(&desk, &variables);
        assert_eq!(tally(&summary), [3, 0], "{printed}");
        assert_eq!(proxy.visits.try_iter().count(), 1);
    }
}

#[test]
#[ignore = "needs ngircd"]
fn it_stays_out_of_a_channel_that_it_is_kicked_from() {
    let server = Server::started();
    let (mut operator, desk) = (server.listener(), desk(&server.keys(false, "channel = '#match'")));
    desk.write("rascal.rhai", "fn step(cx) {}");
    let printed = std::thread::scope(|scope| {
        let mut command = desk.command("run my.toml --trust --speed 1 --set world.duration=8s");
        command.env("PASS", PASSWORD);
        let running = scope.spawn(|| Desk::finish(command));
        operator.until("Welcome");
        write!(operator.0.get_mut(), "KICK #match greenroo1 :hush\r\n").unwrap();
        running.join().unwrap().stderr
    });
    assert!(printed.contains("kicked out"), "{printed}");
}
