//! Reading a client's lines. Places are still in the protocol's units.

use std::f32::consts::TAU;

use glam::Vec3;
use greenroom_world::{Channel, Side, Utterance};

use super::wire::{Rotation, TURN};

const MAX_ATTRIBUTES: usize = 32;
/// Far outside any map, and far from overflow.
const MAX_NUMBER: f32 = 1e8;
const MAX_VALUE_CHARS: usize = Utterance::MAX_CHARS;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Request {
    Init(Init),
    Ping,
    Command(Command),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Init {
    pub(super) name: String,
    pub(super) side: Option<Side>,
    /// For a reporter: whether what it sees is filed for it, and whether its editor may deploy it.
    pub(super) auto_report: bool,
    pub(super) takes_assignments: bool,
}

/// The id of something, or a place, or both.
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
    /// The end of a turn in lock-step, which may say whose time it is for.
    Done(Option<f64>),
}

impl Command {
    /// Its type, for the wire log.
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
            Self::Done(_) => "DONE",
        }
    }
}

struct Attributes<'a>(Vec<(&'a str, &'a str)>);

/// `None` for a line that is no command.
pub(super) fn parse(line: &str) -> Option<Request> {
    let line = line.trim_start_matches([' ', '\t', '\u{feff}']);
    let (kind, rest) = line.split_at(line.find([' ', '\t', '{']).unwrap_or(line.len()));
    let given = Attributes::parse(rest);
    let text = |name| given.text(name).unwrap_or_default();
    let aim = || Aim { target: given.text("Target"), location: given.vector("Location", ["X", "Y", "Z"]) };
    Some(Request::Command(match kind.to_ascii_uppercase().as_str() {
        "INIT" => {
            return Some(Request::Init(Init {
                name: text("Name"),
                side: given.get("Team").and_then(side),
                auto_report: given.truth("AutoReport").unwrap_or(true),
                takes_assignments: given.truth("Assignments") == Some(true),
            }));
        }
        "PING" => return Some(Request::Ping),
        "SETWALK" => Command::SetWalk(given.truth("Walk") == Some(true)),
        "STOP" => Command::Stop,
        "JUMP" => Command::Jump,
        "INCH" => Command::Inch,
        "RUNTO" => Command::RunTo(aim()),
        "STRAFE" => Command::Strafe(aim()),
        "TURNTO" => {
            let angles = given.vector("Rotation", ["Pitch", "Yaw", "Roll"]).map(|angles| angles / TURN * TAU);
            Command::TurnTo(aim(), angles.map(|angles| Rotation { pitch: angles.x, yaw: angles.y }))
        }
        "ROTATE" => Command::Rotate {
            radians: given.get("Amount").and_then(number).unwrap_or(0.0) / TURN * TAU,
            is_vertical: text("Axis").eq_ignore_ascii_case("Vertical"),
        },
        "SHOOT" => Command::Shoot(aim()),
        "STOPSHOOT" => Command::StopShoot,
        "CHANGEWEAPON" => Command::ChangeWeapon(text("Id")),
        "CHECKREACH" => Command::CheckReach { id: text("Id"), aim: aim() },
        "GETPATH" => Command::GetPath { id: text("Id"), aim: aim() },
        "MESSAGE" => Command::Message(Utterance::new(
            if given.truth("Global") == Some(true) { Channel::Global } else { Channel::Side },
            text("Text").into(),
        )),
        "USE" => Command::Use,
        "REPORT" => {
            Command::Report { kind: text("Kind"), subject: text("Subject"), player: given.text("Player") }
        }
        "DONE" => Command::Done(given.get("Time").and_then(|time| time.parse().ok())),
        _ => return None,
    }))
}

pub(super) fn side(text: &str) -> Option<Side> {
    match text {
        "0" => Some(Side::Red),
        "1" => Some(Side::Blue),
        "2" => Some(Side::Green),
        _ => Side::named(&text.to_ascii_lowercase()),
    }
}

fn number(text: &str) -> Option<f32> {
    text.parse().ok().filter(|number: &f32| number.abs() <= MAX_NUMBER)
}

impl<'a> Attributes<'a> {
    fn parse(mut rest: &'a str) -> Self {
        let pairs = std::iter::from_fn(|| {
            let (pair, after) = rest.split_once('{')?.1.split_once('}')?;
            rest = after;
            Some(pair.split_once(' ').unwrap_or((pair, "")))
        });
        Self(pairs.take(MAX_ATTRIBUTES).collect())
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        let (_, value) = self.0.iter().find(|(own, _)| own.eq_ignore_ascii_case(name))?;
        Some(value.trim()).filter(|value| !value.is_empty())
    }

    fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(|value| value.chars().take(MAX_VALUE_CHARS).collect())
    }

    fn truth(&self, name: &str) -> Option<bool> {
        self.get(name).map(|value| value.eq_ignore_ascii_case("True") || value == "1")
    }

    /// `None` if it is malformed, or if neither it nor any of its `parts` is given.
    fn vector(&self, name: &str, parts: [&str; 3]) -> Option<Vec3> {
        let parts = match self.get(name) {
            Some(whole) => {
                let mut parts = whole.split([',', ' ']).filter(|part| !part.is_empty());
                Some([Some(parts.next()?), Some(parts.next()?), parts.next()])
                    .filter(|_| parts.next().is_none())?
            }
            None => {
                Some(parts.map(|part| self.get(part))).filter(|parts| parts.iter().any(Option::is_some))?
            }
        };
        let [x, y, z] = parts.map(|part| part.map_or(Some(0.0), number));
        Some(Vec3::new(x?, y?, z?))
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
        assert_eq!([location("{X 5}"), location("{Location 5 0}")], [Some([5.0, 0.0, 0.0]); 2]);
    }

    #[test]
    fn what_is_no_vector_is_no_place() {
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
