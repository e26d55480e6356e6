//! Parses a client's lines, such as `RUNTO {Location 1,2,3}`. Locations stay in the protocol's units.

use std::f32::consts::TAU;

use glam::Vec3;
use greenroom_agents::outsider::Reply;
use greenroom_world::{Channel, Utterance};

use super::wire::{Rotation, UNITS_PER_TURN};

/// Attributes after this many are ignored.
const MAX_ATTRIBUTES: usize = 32;
/// A larger number is refused. This is far outside any map, and far from overflow.
const MAX_NUMBER: f32 = 1e8;
const MAX_VALUE_CHARS: usize = Utterance::MAX_CHARS;

/// The result of a command. The error says why it had no effect, for the wire log.
pub(super) type Outcome<T = ()> = Result<T, &'static str>;

/// A line from a client. The session deals with the first two, and the bot with a command.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Request {
    Init(Init),
    Ping,
    Command(Command),
}

/// A client's request to join the game.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Init {
    pub(super) name: String,
    /// The team that it asks for, by number or by name.
    pub(super) team: Option<String>,
    /// For a reporter: whether what it sees is filed for it.
    pub(super) auto_report: bool,
    /// For a reporter: whether its editor may deploy it.
    pub(super) takes_assignments: bool,
    /// For a player: the team roles in which a mediator may invite it.
    pub(super) offers: Vec<String>,
}

/// What a command is directed at: the id of something, or a location, or both.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Aim {
    pub(super) target: Option<String>,
    pub(super) location: Option<Vec3>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Command {
    SetWalk(bool),
    Stop,
    Jump,
    Inch,
    RunTo(Aim),
    Strafe(Aim),
    TurnTo(Aim, Option<Rotation>),
    Rotate {
        radians: f32,
        is_vertical: bool,
    },
    Shoot(Aim),
    StopShoot,
    ChangeWeapon(String),
    CheckReach {
        id: String,
        aim: Aim,
    },
    GetPath {
        id: String,
        aim: Aim,
    },
    Message(Utterance),
    Use,
    Report {
        kind: String,
        subject: String,
        player: Option<String>,
    },
    Reply(Reply),
    /// The end of a turn in lock-step, with the `Time` of the batch that it answers if the client gave one.
    Done(Option<f64>),
}

impl Command {
    /// The command's type, for the wire log.
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::SetWalk(_) => "SETWALK",
            Self::Stop => "STOP",
            Self::Jump => "JUMP",
            Self::Inch => "INCH",
            Self::RunTo(_) => "RUNTO",
            Self::Strafe(_) => "STRAFE",
            Self::TurnTo(..) => "TURNTO",
            Self::Rotate { .. } => "ROTATE",
            Self::Shoot(_) => "SHOOT",
            Self::StopShoot => "STOPSHOOT",
            Self::ChangeWeapon(_) => "CHANGEWEAPON",
            Self::CheckReach { .. } => "CHECKREACH",
            Self::GetPath { .. } => "GETPATH",
            Self::Message(_) => "MESSAGE",
            Self::Use => "USE",
            Self::Report { .. } => "REPORT",
            Self::Reply(Reply::Accept) => "ACCEPT",
            Self::Reply(Reply::Decline) => "DECLINE",
            Self::Done(_) => "DONE",
        }
    }
}

/// A line's `{Name value}` pairs.
struct Attributes<'a>(Vec<(&'a str, &'a str)>);

/// Parses a line without its line end. `None` if its type is unknown.
pub(super) fn parse(line: &str) -> Option<Request> {
    let line = line.trim_start_matches([' ', '\t', '\u{feff}']);
    let type_end = line.find([' ', '\t', '{']).unwrap_or(line.len());
    let (line_type, rest) = line.split_at(type_end);
    let attributes = Attributes::parse(rest);
    match line_type.to_ascii_uppercase().as_str() {
        "INIT" => Some(Request::Init(Init {
            name: attributes.text("Name").unwrap_or_default(),
            team: attributes.get("Team").map(str::to_owned),
            auto_report: attributes.boolean("AutoReport").unwrap_or(true),
            takes_assignments: attributes.boolean("Assignments").unwrap_or(false),
            offers: attributes.words("Offers"),
        })),
        "PING" => Some(Request::Ping),
        other => parse_command(other, &attributes).map(Request::Command),
    }
}

fn parse_command(line_type: &str, attributes: &Attributes) -> Option<Command> {
    let text = |name| attributes.text(name).unwrap_or_default();
    let is_true = |name| attributes.boolean(name).unwrap_or(false);
    Some(match line_type {
        "SETWALK" => Command::SetWalk(is_true("Walk")),
        "STOP" => Command::Stop,
        "JUMP" => Command::Jump,
        "INCH" => Command::Inch,
        "RUNTO" => Command::RunTo(attributes.aim()),
        "STRAFE" => Command::Strafe(attributes.aim()),
        "TURNTO" => Command::TurnTo(attributes.aim(), attributes.rotation()),
        "ROTATE" => Command::Rotate {
            radians: to_radians(attributes.get("Amount").and_then(parse_number).unwrap_or(0.0)),
            is_vertical: text("Axis").eq_ignore_ascii_case("Vertical"),
        },
        "SHOOT" => Command::Shoot(attributes.aim()),
        "STOPSHOOT" => Command::StopShoot,
        "CHANGEWEAPON" => Command::ChangeWeapon(text("Id")),
        "CHECKREACH" => Command::CheckReach { id: text("Id"), aim: attributes.aim() },
        "GETPATH" => Command::GetPath { id: text("Id"), aim: attributes.aim() },
        "MESSAGE" => {
            let channel = if is_true("Global") { Channel::Global } else { Channel::Side };
            Command::Message(Utterance::new(channel, text("Text").into()))
        }
        "USE" => Command::Use,
        "REPORT" => Command::Report {
            kind: text("Kind"),
            subject: text("Subject"),
            player: attributes.text("Player"),
        },
        "ACCEPT" => Command::Reply(Reply::Accept),
        "DECLINE" => Command::Reply(Reply::Decline),
        "DONE" => Command::Done(attributes.get("Time").and_then(|time| time.parse().ok())),
        _ => return None,
    })
}

fn parse_number(text: &str) -> Option<f32> {
    text.parse().ok().filter(|number: &f32| number.abs() <= MAX_NUMBER)
}

fn to_radians(units: f32) -> f32 {
    units / UNITS_PER_TURN * TAU
}

impl<'a> Attributes<'a> {
    fn parse(mut rest: &'a str) -> Self {
        let mut pairs = Vec::new();
        while pairs.len() < MAX_ATTRIBUTES {
            let Some((_, opened)) = rest.split_once('{') else { break };
            let Some((pair, after)) = opened.split_once('}') else { break };
            pairs.push(pair.split_once(' ').unwrap_or((pair, "")));
            rest = after;
        }
        Self(pairs)
    }

    /// The value of the first attribute with this name, in any letter case. An empty one counts as missing.
    fn get(&self, name: &str) -> Option<&'a str> {
        let (_, value) = self.0.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        let value = value.trim();
        if value.is_empty() { None } else { Some(value) }
    }

    fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(|value| value.chars().take(MAX_VALUE_CHARS).collect())
    }

    /// A list whose items are parted by commas or spaces.
    fn words(&self, name: &str) -> Vec<String> {
        let text = self.text(name).unwrap_or_default();
        text.split([',', ' ']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }

    fn boolean(&self, name: &str) -> Option<bool> {
        self.get(name).map(|value| value.eq_ignore_ascii_case("True") || value == "1")
    }

    fn aim(&self) -> Aim {
        Aim { target: self.text("Target"), location: self.vector("Location", ["X", "Y", "Z"]) }
    }

    fn rotation(&self) -> Option<Rotation> {
        let angles = self.vector("Rotation", ["Pitch", "Yaw", "Roll"])?;
        Some(Rotation { pitch: to_radians(angles.x), yaw: to_radians(angles.y) })
    }

    /// A vector that is given whole under `name`, or as an attribute for each component. A component that is left
    /// out is 0. `None` if the vector is malformed or is not given at all.
    fn vector(&self, name: &str, component_names: [&str; 3]) -> Option<Vec3> {
        let components = match self.get(name) {
            Some(whole) => split_vector(whole)?,
            None => component_names.map(|name| self.get(name)),
        };
        if components.iter().all(Option::is_none) {
            return None;
        }
        let [x, y, z] = components.map(|text| text.map_or(Some(0.0), parse_number));
        Some(Vec3::new(x?, y?, z?))
    }
}

/// Splits two or three components at commas or spaces.
fn split_vector(text: &str) -> Option<[Option<&str>; 3]> {
    let components: Vec<&str> = text.split([',', ' ']).filter(|part| !part.is_empty()).collect();
    match components[..] {
        [x, y] => Some([Some(x), Some(y), None]),
        [x, y, z] => Some([Some(x), Some(y), Some(z)]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn location(attributes: &str) -> Option<[f32; 3]> {
        let Some(Request::Command(Command::RunTo(aim))) = parse(&format!("RunTo {attributes}")) else {
            panic!()
        };
        aim.location.map(Into::into)
    }

    #[test]
    fn a_vector_is_read_in_every_form_that_clients_write() {
        for form in [
            "{Location 1 -2 1.0E-1}",
            " {location 1,-2.0,0.1}",
            "{Z .1} {y -2}{X 1}",
            "{Location 1, -2, 0.1} {Location 9 9 9}",
        ] {
            assert_eq!(location(form), Some([1.0, -2.0, 0.1]), "{form}");
        }
        assert_eq!(location("{X 5}"), Some([5.0, 0.0, 0.0]));
        assert_eq!(location("{Location 5 0}"), Some([5.0, 0.0, 0.0]));
    }

    #[test]
    fn a_malformed_vector_gives_no_location() {
        for form in [
            "",
            "{Location}",
            "{Location 1}",
            "{Location NaN 0 0}",
            "{X inf}",
            "{X 1e30}",
            "{Location (1, 2, 3)}",
            "{Location 1 2 3 4}",
            "{Location 1 2 3",
        ] {
            assert_eq!(location(form), None, "{form}");
        }
        assert_eq!(location(&("{a b}".repeat(MAX_ATTRIBUTES) + "{X 1}")), None);
    }
}
