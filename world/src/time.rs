//! Simulated time, in whole milliseconds.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Add, Mul, Sub};
use std::str::FromStr;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A moment of a run. In JSON it is a number of seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(u64);

/// A length of simulated time. In a file it is text with a unit, such as `"90s"` or `"20m"`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(u64);

impl Time {
    /// When a run starts.
    pub const START: Self = Self(0);

    /// The moment nearest to so many seconds, or `None` if they are negative or not finite.
    pub fn from_seconds(seconds: f64) -> Option<Self> {
        if !seconds.is_finite() || seconds < 0.0 {
            return None;
        }
        Some(Self((seconds * 1000.0).round() as u64))
    }

    /// Seconds since the start.
    pub fn as_seconds(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    /// The number of the tick that this moment falls in.
    pub const fn tick(self) -> u64 {
        self.0 / Span::TICK.0
    }

    /// One tick earlier, or the start.
    pub const fn tick_before(self) -> Self {
        Self(self.0.saturating_sub(Span::TICK.0))
    }
}

impl Span {
    /// One tick.
    pub const TICK: Self = Self(100);

    /// The longest that a run may last.
    pub const LONGEST_RUN: Self = Self::seconds(30 * 86_400);

    /// So many milliseconds.
    pub const fn millis(millis: u64) -> Self {
        Self(millis)
    }

    /// So many seconds.
    pub const fn seconds(seconds: u64) -> Self {
        Self(seconds * 1000)
    }

    /// This length times a factor, rounded up to a whole number of ticks.
    pub fn scaled(self, factor: f64) -> Self {
        Self::TICK * (self.0 as f64 * factor / Self::TICK.0 as f64).ceil() as u64
    }

    /// The length in ticks, rounded up.
    pub const fn ticks(self) -> u64 {
        self.0.div_ceil(Self::TICK.0)
    }

    /// The length in seconds.
    pub fn as_seconds(self) -> f64 {
        self.0 as f64 / 1000.0
    }
}

impl Add<Span> for Time {
    type Output = Self;

    fn add(self, span: Span) -> Self {
        Self(self.0.saturating_add(span.0))
    }
}

impl Add for Span {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Mul<u64> for Span {
    type Output = Self;

    fn mul(self, times: u64) -> Self {
        Self(self.0.saturating_mul(times))
    }
}

/// The time since an earlier moment, or nothing if it is a later one.
impl Sub for Time {
    type Output = Span;

    fn sub(self, earlier: Self) -> Span {
        Span(self.0.saturating_sub(earlier.0))
    }
}

/// As a match clock shows it: `05:14`.
impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:02}:{:02}", self.0 / 60_000, self.0 / 1000 % 60)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(Duration::from_millis(self.0)).fmt(formatter)
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let millis =
            humantime::parse_duration(text).ok().and_then(|length| length.as_millis().try_into().ok());
        millis.map(Self).ok_or_else(|| format!("`{text}` is not {SPAN_FORM}"))
    }
}

const SPAN_FORM: &str = r#"a length of time with its unit, such as "90s" or "20m""#;

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.as_seconds())
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let seconds = f64::deserialize(deserializer)?;
        Self::from_seconds(seconds)
            .ok_or_else(|| de::Error::custom(format!("`{seconds}` is not a time: give seconds from 0 up")))
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct SpanText;

        impl de::Visitor<'_> for SpanText {
            type Value = Span;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(SPAN_FORM)
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Span, E> {
                text.parse().map_err(E::custom)
            }
        }

        deserializer.deserialize_str(SpanText)
    }
}

impl JsonSchema for Span {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Span".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_needs_a_unit_and_reads_back_as_it_prints() {
        assert_eq!("1m 30s".parse(), Ok(Span::seconds(90)));
        assert_eq!("0.5s".parse(), Ok(Span::millis(500)));
        assert_eq!(Span::millis(90_500).to_string().parse(), Ok(Span::millis(90_500)));
        assert!("90".parse::<Span>().is_err());
        assert!("-1s".parse::<Span>().is_err());
    }

    #[test]
    fn seconds_round_to_whole_milliseconds() {
        assert_eq!(Time::from_seconds(0.1 + 0.2), Time::from_seconds(0.3));
        assert_eq!(Time::from_seconds(-1.0), None);
        assert_eq!(Time::from_seconds(314.9).unwrap().to_string(), "05:14");
    }
}
