//! Writes the protocol's lines, such as `BEG {Time 4.200000}`, and formats its values.
//!
//! The protocol has no escapes, so every value is sanitised here, whoever wrote it.

use std::f32::consts::TAU;
use std::fmt::{self, Display, Formatter, Write};

use glam::Vec3;
use greenroom_world::Side;
use greenroom_world::games::Rulebook;

const NO_TEAM: u8 = 255;

/// Unreal's angles have this many units to a full turn.
pub(super) const UNITS_PER_TURN: f32 = 65536.0;
/// A value that stands for no object.
pub(super) const NONE: &str = "None";
/// Some clients find these types of message by searching the raw text, so no name may contain one.
const BATCH_MESSAGE_TYPES: [&str; 10] =
    ["BEG", "END", "SLF", "GAM", "PLR", "NAV", "MOV", "DOM", "FLG", "INV"];

/// Whole lines, ready to send.
#[derive(Debug, Default)]
pub(super) struct Lines(String);

/// A line that is being written. Dropping it writes the line end.
pub(super) struct Line<'a> {
    text: &'a mut String,
    has_attributes: bool,
}

impl Lines {
    /// Starts a line.
    pub(super) fn add(&mut self, message_type: &str) -> Line<'_> {
        self.0.push_str(message_type);
        Line { text: &mut self.0, has_attributes: false }
    }

    /// Adds a line of chat from the server itself.
    pub(super) fn announce(&mut self, text: impl Display) {
        self.add("VMS").with("String", text);
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

impl Line<'_> {
    /// Adds the attribute `{name value}`.
    pub(super) fn with(&mut self, name: impl Display, value: impl Display) -> &mut Self {
        self.text.push_str(" {");
        let start = self.text.len();
        let _ = write!(Sanitiser(self.text), "{name} {value}");
        if self.text.ends_with(' ') {
            self.text.truncate(self.text.trim_end().len());
            // The clients' parsers fail on an attribute that has no value.
            let has_value = self.text[start..].contains(' ');
            if !has_value {
                self.text.extend([" ", NONE]);
            }
        }
        self.text.push('}');
        self.has_attributes = true;
        self
    }

    pub(super) fn with_optional(&mut self, name: &str, value: Option<impl Display>) -> &mut Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    /// Adds the attribute `{name {key value} {key value} ...}`, unless the list is empty.
    pub(super) fn with_list(
        &mut self,
        name: &str,
        entries: impl IntoIterator<Item = (impl Display, impl Display)>,
    ) -> &mut Self {
        let mut entries = entries.into_iter().peekable();
        if entries.peek().is_some() {
            self.text.extend([" {", name]);
            for (key, value) in entries {
                self.with(key, value);
            }
            self.text.push('}');
        }
        self
    }
}

impl Drop for Line<'_> {
    fn drop(&mut self) {
        // The client JavaBot reads a type up to the next space, even across a line end.
        if !self.has_attributes {
            self.text.push(' ');
        }
        self.text.push_str("\r\n");
    }
}

/// Appends text as printable ASCII without braces.
struct Sanitiser<'a>(&'a mut String);

impl Write for Sanitiser<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // The braces come after `z`, so most text needs no change.
        if text.bytes().all(|byte| matches!(byte, b' '..=b'z')) {
            self.0.push_str(text);
            return Ok(());
        }
        self.0.extend(text.chars().map(|letter| match letter {
            '{' => '(',
            '}' => ')',
            _ if letter.is_control() => ' ',
            _ if letter.is_ascii() => letter,
            _ => '?',
        }));
        Ok(())
    }
}

/// Makes a name or a part of an id into one word that contains none of the [`BATCH_MESSAGE_TYPES`].
pub(super) fn word(text: &str) -> String {
    let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && letter != '-';
    let parts: Vec<&str> = text.split(is_separator).filter(|part| !part.is_empty()).collect();
    let mut word = parts.join("_");
    for message_type in BATCH_MESSAGE_TYPES {
        let (initial, rest) = message_type.split_at(1);
        word = word.replace(message_type, &format!("{initial}{}", rest.to_lowercase()));
    }
    word
}

pub(super) fn boolean(is_true: bool) -> &'static str {
    if is_true { "True" } else { "False" }
}

/// The protocol's number for a side. Custom sides follow green, in the rulebook's order.
pub(super) fn team(side: Option<Side>, rulebook: &Rulebook) -> u8 {
    let number = numbered_sides(rulebook).position(|numbered| Some(numbered) == side);
    number.map_or(NO_TEAM, |number| number as u8)
}

/// The side that a client means by a team's number or a side's name.
pub(super) fn parse_side(text: &str, rulebook: &Rulebook) -> Option<Side> {
    match text.parse() {
        Ok(number) => numbered_sides(rulebook).nth(number),
        Err(_) => numbered_sides(rulebook).find(|side| side.name().as_str().eq_ignore_ascii_case(text)),
    }
}

fn numbered_sides(rulebook: &Rulebook) -> impl Iterator<Item = Side> {
    let custom = rulebook.sides.iter().copied().filter(|side| side.is_custom());
    [Side::Red, Side::Blue, Side::Green].into_iter().chain(custom)
}

/// A share of full health or armour, in per cent. It is 0 only for none at all.
pub(super) fn percent(share: f32) -> u32 {
    let rounded = (share * 100.0).round() as u32;
    if share > 0.0 { rounded.max(1) } else { rounded }
}

/// A number that is rounded to three decimal places, and padded to the six that Unreal writes.
#[derive(Clone, Copy)]
pub(super) struct Decimal(pub(super) f64);

impl Display for Decimal {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let thousandths = (self.0 * 1000.0).round() as i64;
        let sign = if thousandths < 0 { "-" } else { "" };
        let size = thousandths.unsigned_abs();
        write!(formatter, "{sign}{}.{:03}000", size / 1000, size % 1000)
    }
}

/// A vector that is already in the protocol's units, written as `x,y,z`.
#[derive(Clone, Copy)]
pub(super) struct Vector(pub(super) Vec3);

impl Display for Vector {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.0.to_array().map(|part| Decimal(part.into()));
        write!(formatter, "{x},{y},{z}")
    }
}

/// A direction in radians, which is written as `pitch,yaw,roll` in the protocol's units.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Rotation {
    pub(super) pitch: f32,
    pub(super) yaw: f32,
}

impl Rotation {
    pub(super) const ZERO: Self = Self { pitch: 0.0, yaw: 0.0 };

    pub(super) fn along(direction: Vec3) -> Self {
        Self {
            pitch: libm::atan2f(direction.z, direction.truncate().length()),
            yaw: libm::atan2f(direction.y, direction.x),
        }
    }
}

impl Display for Rotation {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let to_units = |radians: f32| {
            let units = (radians / TAU * UNITS_PER_TURN).round() as i64;
            units.rem_euclid(UNITS_PER_TURN as i64)
        };
        write!(formatter, "{},{},0", to_units(self.pitch), to_units(self.yaw))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(text: &str) -> String {
        let mut lines = Lines::default();
        lines.announce(text);
        lines.0
    }

    #[test]
    fn no_text_can_end_its_attribute_or_its_line_or_leave_it_empty() {
        assert_eq!(said("a}\r\nFIN {b\0é"), "VMS {String a)  FIN (b ?}\r\n");
        assert_eq!(said(""), "VMS {String None}\r\n");
        assert_eq!(said(" \r"), "VMS {String None}\r\n");
        assert_eq!(said("a \n"), "VMS {String a}\r\n");
    }

    #[test]
    fn numbers_are_written_as_unreal_writes_them() {
        assert_eq!(Vector(Vec3::new(-0.25, 300.0, -0.0001)).to_string(), "-0.250000,300.000000,0.000000");
        assert_eq!(Rotation::along(Vec3::new(0.0, -1.0, -1.0)).to_string(), "57344,49152,0");
        assert_eq!([0.0, 0.001, 0.65].map(percent), [0, 1, 65]);
    }

    #[test]
    fn a_word_holds_no_type_of_message() {
        assert_eq!([word(" my {bot}.2 "), word("ENDOM-NAVY")], ["my_bot_2", "EndOM-NavY"]);
    }
}
