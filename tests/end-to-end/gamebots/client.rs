//! A server to test, and a client that refuses any line on which one of the original clients would fail.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::desk::Desk;

/// Red starts 10 m west of the middle, and blue 2 m east of it. Each cell is 100 units.
pub const HALL: &str = "h = health\na = armour\nf = rifle\nl = launcher\nP = point\nS = site
.............................
..R.r...........b.........B..
..h.a.f.l...P....P.....S.....";
/// A wall parts the sides, but for a gap at the bottom.
pub const PARTED: &str = "\
.....#.....
R.r..#..b.B
.....#.....
.....#.....
...........";
pub const RED_START: [f64; 3] = [-1000.0, 0.0, 90.0];
pub const EAST: &str = "TURNTO {Location 99999 0 90}";
pub const WEST: &str = "TURNTO {Rotation 0 32768 0}";

const SOCIETY: &str = "extends = 'newsroom'
world = { map = 'test.map', duration = '10h', bodies = { aim_noise = 0, respawn = '1s', recovery = 0 } }
agents = { red.count = 0, blue.count = 0, reporters.count = 0, mediator.count = 0 }";
const PLAYER: &str = "Id Rotation Location Velocity Name Team Reachable Weapon Firing";
/// Each type with its attributes, of which those after a `?` may be missing. The first ten make up batches.
const GRAMMAR: [(&str, &str); 33] = [
    ("BEG", "Time"),
    ("SLF", "Id Rotation Location Velocity Name Team Health Weapon CurrentAmmo Armor AltFiring"),
    ("GAM", "? PlayerScores TeamScores DomPoints HaveFlag EnemyHasFlag"),
    ("PLR", PLAYER),
    ("NAV", "Id Location Reachable ? State"),
    ("MOV", "Id Location Reachable DamageTrig Class"),
    ("DOM", "Id Location Reachable Controller"),
    ("FLG", "Id Location Team Reachable State ? Holder"),
    ("INV", "Id Location Reachable Class ? Holder"),
    ("END", "Time"),
    ("NFO", "Gametype Level TimeLimit ? FragLimit GoalTeamScore MaxTeams MaxTeamSize"),
    ("AIN", "Id Class"),
    ("VMS", "String"),
    ("VMT", "String"),
    ("VMG", "Sender Type Id"),
    ("CWP", "Id Class"),
    ("WAL", "Id Normal Location"),
    ("FAL", "Fell Location"),
    ("BMP", "Id Location"),
    ("HRP", "Player Rotation"),
    ("HRN", "SourceClass Rotation"),
    ("SEE", PLAYER),
    ("PRJ", "Time Direction"),
    ("KIL", "Id Killer DamageType"),
    ("DIE", "Killer DamageType"),
    ("DAM", "Damage DamageType ? Instigator"),
    ("HIT", "Id Damage DamageType"),
    ("PTH", "ID"),
    ("RCH", "ID Reachable From"),
    ("ASG", "Type ? Id Location"),
    ("IVT", "Id Request Role AnswerBy ? Target Location Deadline"),
    ("MUS", "Id Request Role Deadline ? Target Location Gather Partners"),
    ("DIS", "Id Outcome"),
];

pub struct Server {
    pub desk: Desk,
    pub child: Child,
    pub hello: Value,
}

impl Server {
    /// A game on this map with nobody else in it, whose records go to `run`.
    pub fn start(map: &str, arguments: &str) -> Self {
        let desk = Desk::new();
        desk.write("test.map", map).write("test.toml", SOCIETY);
        let mut command = desk.command(&format!(
            "serve test.toml -q --json --out run --port 0 --bot-port 0 --viz-port 0 {arguments}"
        ));
        let errors = std::fs::File::create(desk.path("errors")).unwrap();
        let (mut child, mut line) =
            (command.stdout(Stdio::piped()).stderr(errors).spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self {
            hello: serde_json::from_str(&line).unwrap_or_else(|_| panic!("{}", desk.read("errors"))),
            desk,
            child,
        }
    }

    /// In lock-step, with a bot of each of these teams that has read its first batch. They are named a, b and so on.
    pub fn with_bots<const N: usize>(map: &str, arguments: &str, teams: [u8; N]) -> (Self, [Bot; N]) {
        let server = Self::start(map, &format!("--lock-step --deadline 10m --wait-for {N} {arguments}"));
        let mut names = 'a'..;
        let mut bots =
            teams.map(|team| server.join(&format!("{{Name {}}} {{Team {team}}}", names.next().unwrap())));
        bots.iter_mut().for_each(Bot::look);
        (server, bots)
    }

    pub fn socket(&self, port: &str) -> TcpStream {
        let socket = TcpStream::connect(self.hello[port].as_str().unwrap()).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(120))).and(socket.set_nodelay(true)).unwrap();
        socket
    }

    /// It has read its greeting.
    pub fn connect(&self, port: &str) -> Bot {
        let mut bot = Bot { is_viewer: port == "viz", ..Bot::on(self.socket(port)) };
        assert_eq!(bot.read().kind, "NFO");
        bot
    }

    pub fn join(&self, attributes: &str) -> Bot {
        let mut bot = Bot::on(self.socket("bots"));
        bot.send(&format!("INIT {attributes}"));
        bot
    }

    /// Waits for the run to end well, and gives its `run.json`.
    pub fn summary(&mut self) -> Value {
        assert!(self.child.wait().unwrap().success(), "{}", self.desk.read("errors"));
        serde_json::from_str(&self.desk.read("run/run.json")).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub kind: String,
    pub line: String,
    pub attributes: Vec<(String, String)>,
}

impl Message {
    fn parse(line: &str) -> Self {
        let text = line.strip_suffix("\r\n").expect("a line ends in CR LF");
        assert!(text.bytes().all(|byte| (b' '..=b'~').contains(&byte)), "{line}");
        let (kind, mut rest) = text.split_once(' ').expect("a space follows the type");
        let mut attributes = Vec::new();
        while !rest.is_empty() {
            let (name, after) = rest.strip_prefix('{').and_then(|rest| rest.split_once(' ')).expect(line);
            let is_list = ["GAM", "MUS"].contains(&kind) && after.starts_with('{');
            let end = if is_list { after.find("}}").expect(line) + 1 } else { after.find('}').expect(line) };
            assert!(end > 0 && (is_list || !after[..end].contains('{')), "{line}");
            attributes.push((name.to_owned(), after[..end].to_owned()));
            rest = after[end + 1..].trim_start();
        }
        let message = Self { kind: kind.to_owned(), line: text.to_owned(), attributes };
        message.check();
        message
    }

    fn check(&self) {
        let Self { kind, line, attributes } = self;
        let grammar = GRAMMAR.iter().find(|(own, _)| own == kind).map(|(_, names)| *names);
        let names = grammar.or(["FIN", "PONG"].contains(&kind.as_str()).then_some("")).expect(line);
        assert!(
            names.split('?').next().unwrap().split_whitespace().all(|name| self.get(name).is_some()),
            "{line}"
        );
        let is_decimal =
            |part: &str| part.parse::<f64>().is_ok() && part.find('.') == Some(part.len().wrapping_sub(7));
        for (place, (name, value)) in attributes.iter().enumerate() {
            let is_triple =
                |value: &str, fits: &dyn Fn(&str) -> bool| value.split(',').map(fits).eq([true; 3]);
            let is_step = kind == "PTH" && place > 0;
            assert!(
                if is_step {
                    *name == (place - 1).to_string()
                } else {
                    names.split(' ').any(|own| own == name)
                },
                "{line}"
            );
            let is_fit = match name.as_str() {
                _ if is_step => value
                    .split_once(' ')
                    .is_some_and(|(id, place)| id.contains('.') && is_triple(place, &is_decimal)),
                "Location" | "Velocity" | "Normal" | "From" => is_triple(value, &is_decimal),
                "Rotation" | "Direction" => is_triple(value, &|part| part.parse::<u16>().is_ok()),
                "Team" | "Health" | "CurrentAmmo" | "Armor" | "Controller" | "Damage" | "TimeLimit"
                | "FragLimit" | "MaxTeams" | "MaxTeamSize" => value.parse::<u32>().is_ok(),
                "Reachable" | "Fell" => value == "True" || value == "False",
                "AltFiring" | "Firing" => value == "0" || value == "1",
                "HaveFlag" | "EnemyHasFlag" => value == "True",
                "Time" | "Deadline" | "AnswerBy" | "Gather" => is_decimal(value),
                "String" | "ID" | "PlayerScores" | "TeamScores" | "DomPoints" | "Partners" => true,
                _ => !value.contains(' '),
            };
            assert!(is_fit, "{name} in {line}");
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn triple(&self, name: &str) -> [f64; 3] {
        let numbers = self[name].rsplit(' ').next().unwrap().split(',').map(|part| part.parse().unwrap());
        numbers.collect::<Vec<_>>().try_into().unwrap()
    }
}

impl std::ops::Index<&str> for Message {
    type Output = str;

    fn index(&self, name: &str) -> &str {
        self.get(name).unwrap_or_else(|| panic!("no {name} in {}", self.line))
    }
}

pub struct Bot {
    pub socket: BufReader<TcpStream>,
    /// Its last batch, and all that has come between batches.
    pub batch: Vec<Message>,
    pub news: Vec<Message>,
    is_in_batch: bool,
    is_viewer: bool,
}

impl Bot {
    fn on(socket: TcpStream) -> Self {
        Self {
            socket: BufReader::new(socket),
            batch: Vec::new(),
            news: Vec::new(),
            is_in_batch: false,
            is_viewer: false,
        }
    }

    pub fn send(&mut self, line: &str) {
        self.send_raw(format!("{line}\r\n").as_bytes());
    }

    pub fn send_raw(&mut self, bytes: &[u8]) {
        self.socket.get_mut().write_all(bytes).unwrap();
    }

    pub fn read(&mut self) -> Message {
        let mut line = String::new();
        assert!(
            self.socket.read_line(&mut line).unwrap() > 0,
            "the server hung up after {:?}",
            self.news.last()
        );
        let message = Message::parse(&line);
        if message.kind == "BEG" {
            assert!(!std::mem::replace(&mut self.is_in_batch, true));
            self.batch.clear();
        }
        let is_synchronous = GRAMMAR[..10].iter().any(|(kind, _)| *kind == message.kind);
        assert!(
            is_synchronous == self.is_in_batch || self.is_viewer && message.kind == "GAM",
            "{line} is out of place"
        );
        (if self.is_in_batch { &mut self.batch } else { &mut self.news }).push(message.clone());
        self.is_in_batch &= message.kind != "END";
        message
    }

    pub fn read_to(&mut self, kind: &str) -> Message {
        std::iter::repeat_with(|| self.read()).find(|message| message.kind == kind).unwrap()
    }

    /// Reads the next batch, or else to its death or the end of the game.
    pub fn look(&mut self) {
        while !["END", "DIE", "FIN"].contains(&self.read().kind.as_str()) {}
    }

    /// For the only bot of a game in lock-step.
    pub fn order(&mut self, line: &str, ticks: usize) {
        self.send(line);
        play([self], ticks);
    }

    pub fn ask(&mut self, line: &str, answer: &str) -> Message {
        self.send(line);
        self.read_to(answer)
    }

    pub fn all(&self, kind: &str) -> Vec<&Message> {
        self.batch.iter().filter(|message| message.kind == kind).collect()
    }

    pub fn one(&self, kind: &str) -> &Message {
        self.all(kind).first().unwrap_or_else(|| panic!("no {kind} in {:#?}", self.batch))
    }

    pub fn me(&self) -> &Message {
        self.one("SLF")
    }

    pub fn place(&self) -> [f64; 3] {
        self.me().triple("Location")
    }

    pub fn yaw(&self) -> f64 {
        self.me().triple("Rotation")[1]
    }

    /// The lines of this type that have come between batches.
    pub fn heard(&self, kind: &str) -> Vec<&str> {
        self.news.iter().filter(|message| message.kind == kind).map(|message| message.line.as_str()).collect()
    }
}

/// Plays so many ticks in lock-step.
pub fn play<const N: usize>(mut bots: [&mut Bot; N], ticks: usize) {
    for _ in 0..ticks {
        bots.iter_mut().for_each(|bot| bot.send("DONE"));
        bots.iter_mut().for_each(|bot| bot.look());
    }
}

pub fn distance(one: [f64; 3], other: [f64; 3]) -> f64 {
    (0..3).map(|axis| (one[axis] - other[axis]).powi(2)).sum::<f64>().sqrt()
}
