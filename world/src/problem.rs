//! The one error type for bad input: what is wrong, where, and what would work.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

/// The help lists at most this many known names, so that it stays readable.
const MAX_LISTED: usize = 24;
/// A quoted line is cut to about the width of a terminal.
const MAX_EXCERPT_CHARS: usize = 120;

/// Something wrong with a user's input.
///
/// A role or game names the key at fault with [`Problem::at_key`], and the platform finds its file and line.
#[derive(Debug, Clone, PartialEq)]
pub struct Problem(Box<Details>);

#[derive(Debug, Clone, Default, PartialEq)]
struct Details {
    message: String,
    help: Option<String>,
    key: Option<String>,
    location: Option<Location>,
}

/// Where some input was written.
#[derive(Debug, Clone, PartialEq)]
pub struct Location {
    /// A file's path, or a flag as it was typed.
    pub source: String,
    /// The line's number, from 1, and its text.
    pub line: Option<(usize, String)>,
}

impl Location {
    /// A whole file or flag.
    pub fn whole(source: impl Display) -> Self {
        Self { source: source.to_string(), line: None }
    }

    /// One line of a file.
    pub fn line(source: impl Display, number: usize, text: &str) -> Self {
        Self {
            source: source.to_string(),
            line: Some((number, text.chars().take(MAX_EXCERPT_CHARS).collect())),
        }
    }
}

impl Problem {
    /// Says what is wrong.
    pub fn new(message: impl Display) -> Self {
        Self(Box::new(Details { message: message.to_string(), ..Details::default() }))
    }

    /// There is no `what` called `given`. The help lists those that there are, and the nearest.
    pub fn unknown(what: &str, given: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let guess =
            Self::nearest(given, &known).map(|name| format!("did you mean `{name}`? ")).unwrap_or_default();
        let listed = known[..known.len().min(MAX_LISTED)].join(", ");
        let help = match known.len() {
            0 => "there is none to choose from".to_owned(),
            1..=MAX_LISTED => format!("{guess}choose from: {listed}"),
            count => format!("{guess}choose from: {listed} and {} more", count - MAX_LISTED),
        };
        Self::new(format!("no {what} named `{given}`")).help(help)
    }

    /// The known name that `given` is most likely a typo for, by Damerau-Levenshtein distance.
    /// Up to a third of the name's letters may differ.
    #[doc(hidden)]
    pub fn nearest<'a>(given: &str, known: &'a [String]) -> Option<&'a str> {
        let given = given.to_lowercase();
        known
            .iter()
            .map(|name| (strsim::damerau_levenshtein(&given, &name.to_lowercase()), name.as_str()))
            .filter(|(distance, name)| *distance <= name.len().div_ceil(3))
            .min()
            .map(|(_, name)| name)
    }

    /// Checks that the value of `key` is in `range`.
    pub fn check_range<T: PartialOrd + Display>(
        key: &str,
        value: T,
        range: RangeInclusive<T>,
    ) -> Result<(), Self> {
        if range.contains(&value) {
            return Ok(());
        }
        let help = format!("give a value from {} to {}", range.start(), range.end());
        Err(Self::new(format!("`{value}` is out of range")).help(help).at_key(key))
    }

    /// Says what would work.
    pub fn help(mut self, help: impl Display) -> Self {
        self.0.help = Some(help.to_string());
        self
    }

    /// Says what was being done when it came up.
    pub fn context(mut self, context: impl Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// Adds another remedy to the help.
    pub fn also(mut self, remedy: impl Display) -> Self {
        self.0.help = Some(match self.0.help {
            Some(help) => format!("{help}; {remedy}"),
            None => remedy.to_string(),
        });
        self
    }

    /// Names the dotted key at fault, or the table that holds the key already named.
    pub fn at_key(mut self, key: &str) -> Self {
        if !key.is_empty() {
            self.0.key = Some(match self.0.key {
                Some(inner) => format!("{key}.{inner}"),
                None => key.to_owned(),
            });
        }
        self
    }

    /// Keeps the key from being looked up in the society's file. With a location, it is a key of that other file, and
    /// moves into the message. Without one, it names nothing that the user wrote, and is dropped.
    #[doc(hidden)]
    pub fn without_society_key(mut self) -> Self {
        match self.0.key.take() {
            Some(key) if self.0.location.is_some() => self.context(key),
            _ => self,
        }
    }

    /// Forgets where, so that the problem can be located by its key.
    #[doc(hidden)]
    pub fn without_location(mut self) -> Self {
        self.0.location = None;
        self
    }

    /// Says where, unless that is known already.
    pub fn at(mut self, location: Location) -> Self {
        self.0.location.get_or_insert(location);
        self
    }

    /// The dotted key at fault.
    pub fn key(&self) -> Option<&str> {
        self.0.key.as_deref()
    }

    /// Where the input was written.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }
}

impl Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, help, key, location } = &*self.0;
        match location {
            Some(Location { source, line: Some((number, _)) }) => write!(formatter, "{source}:{number}: ")?,
            Some(Location { source, line: None }) => write!(formatter, "{source}: ")?,
            None => {}
        }
        if let Some(key) = key {
            write!(formatter, "{key}: ")?;
        }
        formatter.write_str(message)?;
        if let Some(Location { line: Some((number, text)), .. }) = location {
            write!(formatter, "\n{number:>6} | {}", text.trim_end())?;
            if has_stray_non_breaking_space(text) {
                formatter.write_str(
                    "\n  note: this line has a non-breaking space, which looks like a plain one",
                )?;
            }
        }
        if let Some(help) = help {
            write!(formatter, "\n  help: {help}")?;
        }
        Ok(())
    }
}

/// A non-breaking space before a digit does not count, since it may separate thousands.
fn has_stray_non_breaking_space(text: &str) -> bool {
    let mut after_each = text.split('\u{a0}').skip(1);
    after_each.any(|rest| !rest.starts_with(|next: char| next.is_ascii_digit()))
}

impl std::error::Error for Problem {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_shows_place_key_value_and_remedy() {
        let problem = Problem::unknown("role", "scuot", ["editor", "scout"])
            .at_key("role")
            .at_key("agents.eyes")
            .at(Location::line("rescue.toml", 14, r#"role = "scuot""#));
        let expected = "rescue.toml:14: agents.eyes.role: no role named `scuot`\n    14 | role = \"scuot\"\n  \
                        help: did you mean `scout`? choose from: editor, scout";
        assert_eq!(problem.to_string(), expected);
    }

    #[test]
    fn not_a_number_is_out_of_every_range() {
        assert!(Problem::check_range("speed", f32::NAN, 0.0..=1.0).is_err());
    }
}
