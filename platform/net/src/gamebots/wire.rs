//! Writing lines. The protocol has no escapes, so every value is made harmless here, whoever wrote it.

use std::f32::consts::TAU;
use std::fmt::{self, Display, Formatter, Write};

use glam::Vec3;
use greenroom_world::Side;

/// A full turn.
pub(super) const TURN: f32 = 65536.0;
/// A value that stands for no object.
pub(super) const NONE: &str = "None";
/// Some clients find these by searching the raw text.
const SOUGHT_TYPES: [&str; 10] = ["BEG", "END", "SLF", "GAM", "PLR", "NAV", "MOV", "DOM", "FLG", "INV"];

/// Whole lines, ready to send.
#[derive(Debug, Default)]
pub(super) struct Lines(pub(super) String);

/// A line that is being written. It ends when this is dropped.
pub(super) struct Line<'a> {
    text: &'a mut String,
    is_bare: bool,
}

impl Lines {
    pub(super) fn add(&mut self, kind: &str) -> Line<'_> {
        self.0.push_str(kind);
        Line { text: &mut self.0, is_bare: true }
    }

    pub(super) fn announce(&mut self, text: impl Display) {
        self.add("VMS").with("String", text);
    }
}

impl Line<'_> {
    pub(super) fn with(&mut self, name: impl Display, value: impl Display) -> &mut Self {
        self.text.push_str(" {");
        let _ = write!(Harmless(self.text), "{name} {value}");
        if self.text.ends_with(' ') {
            self.text.truncate(self.text.trim_end().len());
            // An attribute without a value derails the clients' parsers.
            if !self.text.rsplit('{').next().is_some_and(|pair| pair.contains(' ')) {
                self.text.extend([" ", NONE]);
            }
        }
        self.text.push('}');
        self.is_bare = false;
        self
    }

    pub(super) fn with_any(&mut self, name: &str, value: Option<impl Display>) -> &mut Self {
        value.into_iter().fold(self, |line, value| line.with(name, value))
    }

    /// An empty list is left out.
    pub(super) fn with_list(
        &mut self,
        name: &str,
        entries: impl IntoIterator<Item = (impl Display, impl Display)>,
    ) -> &mut Self {
        let mut entries = entries.into_iter().peekable();
        if entries.peek().is_some() {
            self.text.extend([" {", name]);
            entries.for_each(|(key, value)| _ = self.with(key, value));
            self.text.push('}');
        }
        self
    }
}

impl Drop for Line<'_> {
    /// JavaBot reads a type up to the next space, across line ends.
    fn drop(&mut self) {
        self.text.push_str(if self.is_bare { " \r\n" } else { "\r\n" });
    }
}

struct Harmless<'a>(&'a mut String);

impl Write for Harmless<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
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

/// A name or a part of an id as one word, in which no client sees a type of message.
pub(super) fn word(text: &str) -> String {
    let fits = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
    let mut word =
        text.split(|letter| !fits(letter)).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_");
    for kind in SOUGHT_TYPES {
        word = word.replace(kind, &format!("{}{}", &kind[..1], kind[1..].to_lowercase()));
    }
    word
}

pub(super) fn truth(is_true: bool) -> &'static str {
    if is_true { "True" } else { "False" }
}

pub(super) fn team(side: Option<Side>) -> u8 {
    match side {
        Some(Side::Red) => 0,
        Some(Side::Blue) => 1,
        Some(Side::Green) => 2,
        None => 255,
    }
}

/// A share of full health or armour, as a whole number that is 0 only for none at all.
pub(super) fn points(share: f32) -> u32 {
    ((share * 100.0).round() as u32).max(u32::from(share > 0.0))
}

/// With six digits after the point, of which three are kept.
#[derive(Clone, Copy)]
pub(super) struct Decimal(pub(super) f64);

impl Display for Decimal {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let thousandths = (self.0 * 1000.0).round() as i64;
        let (sign, size) = (if thousandths < 0 { "-" } else { "" }, thousandths.unsigned_abs());
        write!(formatter, "{sign}{}.{:03}000", size / 1000, size % 1000)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Vector(pub(super) Vec3);

impl Display for Vector {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.0.to_array().map(|part| Decimal(part.into()));
        write!(formatter, "{x},{y},{z}")
    }
}

/// In radians.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Rotation {
    pub(super) pitch: f32,
    pub(super) yaw: f32,
}

impl Rotation {
    pub(super) fn along(direction: Vec3) -> Self {
        Self {
            pitch: libm::atan2f(direction.z, direction.truncate().length()),
            yaw: libm::atan2f(direction.y, direction.x),
        }
    }
}

impl Display for Rotation {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let [pitch, yaw] =
            [self.pitch, self.yaw].map(|angle| ((angle / TAU * TURN).round() as i64).rem_euclid(TURN as i64));
        write!(formatter, "{pitch},{yaw},0")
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
        assert_eq!(
            [said(""), said(" \r"), said("a \n")],
            ["VMS {String None}\r\n", "VMS {String None}\r\n", "VMS {String a}\r\n"]
        );
    }

    #[test]
    fn numbers_are_written_as_the_engine_did() {
        assert_eq!(Vector(Vec3::new(-0.25, 300.0, -0.0001)).to_string(), "-0.250000,300.000000,0.000000");
        assert_eq!(Rotation::along(Vec3::new(0.0, -1.0, -1.0)).to_string(), "57344,49152,0");
        assert_eq!([0.0, 0.001, 0.65].map(points), [0, 1, 65]);
    }

    #[test]
    fn a_word_holds_no_type_of_message() {
        assert_eq!([word(" my {bot}.2 "), word("ENDOM-NAVY")], ["my_bot_2", "EndOM-NavY"]);
    }
}
