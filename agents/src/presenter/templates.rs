//! A presenter's templates: the standard ones, with any that a user's file replaces.
//!
//! A template is text with `{blanks}`. A *line*, such as `opening`, is a named list of templates to pick from.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use greenroom_world::games::EventKind;
use greenroom_world::{Location, Name, Problem};
use serde::Deserialize;
use toml::Spanned;

use crate::runtime::{Document, Setting};

const MAX_WORDING_BYTES: usize = 1 << 20;

/// The standard templates, as a file to start from.
pub const STANDARD_WORDING: &str = include_str!("wording.toml");
/// The blanks that any line may have.
const COMMON_BLANKS: [&str; 3] = ["game", "clock", "score"];

static STANDARD: LazyLock<Templates> = LazyLock::new(|| {
    let file: File = toml::from_str(STANDARD_WORDING).expect("a test reads the standard wording");
    let mut templates = Templates::default();
    templates.merge(file);
    templates
});

#[derive(Debug, Clone, Default)]
pub(crate) struct Templates {
    lines: BTreeMap<String, Vec<String>>,
    /// The sentences that replace the game's own, by kind of story.
    events: BTreeMap<String, Sentences>,
}

/// A wording file as it is written. Its keys keep their spans, so that a problem can give its line number.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    lines: BTreeMap<Spanned<String>, Line>,
    events: BTreeMap<Spanned<String>, Sentences>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "expected a text, or a list of texts")]
enum Line {
    One(String),
    Several(Vec<String>),
}

/// The templates for one kind of story, for when it names its player and for when it does not.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sentences {
    named: Option<Line>,
    unnamed: Option<Line>,
}

impl Line {
    fn texts(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Several(texts) => texts,
        }
    }
}

impl Templates {
    pub(crate) fn standard() -> Self {
        STANDARD.clone()
    }

    /// The standard templates, changed by a user's file.
    pub(super) fn read(document: &Document, setting: &Setting) -> Result<Self, Problem> {
        if document.text.len() > MAX_WORDING_BYTES {
            let limit = format!("a wording file may hold at most {} MB", MAX_WORDING_BYTES >> 20);
            return Err(Problem::new("the file is too large")
                .help(limit)
                .at(Location::whole(&document.source)));
        }
        let file: File = toml::from_str(&document.text).map_err(|error| {
            let help = "write it as in the file that `greenroom new FILE --from wording` makes";
            Problem::new(error.message().trim())
                .help(help)
                .at(locate(document, error.span().unwrap_or_default()))
        })?;
        for (key, line) in &file.lines {
            check_line(key.get_ref(), line).map_err(|problem| problem.at(locate(document, key.span())))?;
        }
        for (kind, sentences) in &file.events {
            check_sentences(kind.get_ref(), sentences, setting)
                .map_err(|problem| problem.at(locate(document, kind.span())))?;
        }
        let mut templates = Self::standard();
        templates.merge(file);
        Ok(templates)
    }

    /// Replaces the templates that the file gives, and keeps the rest.
    fn merge(&mut self, file: File) {
        for (key, line) in file.lines {
            self.lines.insert(key.into_inner(), line.texts().to_vec());
        }
        for (kind, given) in file.events {
            let sentences = self.events.entry(kind.into_inner()).or_default();
            if given.named.is_some() {
                sentences.named = given.named;
            }
            if given.unnamed.is_some() {
                sentences.unnamed = given.unnamed;
            }
        }
    }

    /// The templates of the line named `key`.
    pub(super) fn line(&self, key: &str) -> &[String] {
        debug_assert!(self.lines.contains_key(key), "there is no line `{key}`");
        self.lines.get(key).map_or(&[], Vec::as_slice)
    }

    /// The sentences for a kind of story, where they are not left to the game.
    pub(super) fn sentences(&self, kind: Name, is_named: bool) -> Option<&[String]> {
        let sentences = self.events.get(kind.as_str())?;
        let line = if is_named { &sentences.named } else { &sentences.unnamed };
        line.as_ref().map(Line::texts)
    }
}

/// The line of the document on which a range of bytes starts.
fn locate(document: &Document, bytes: Range<usize>) -> Location {
    let line_index = document.text.bytes().take(bytes.start).filter(|&byte| byte == b'\n').count();
    let text = document.text.lines().nth(line_index).unwrap_or_default();
    Location::line(&document.source, line_index + 1, text)
}

/// Checks that a user's line exists, and uses only the common blanks and those of the standard line.
fn check_line(key: &str, line: &Line) -> Result<(), Problem> {
    let standard =
        STANDARD.lines.get(key).ok_or_else(|| Problem::unknown("line", key, STANDARD.lines.keys()))?;
    let mut known: Vec<String> = standard.iter().flat_map(|text| blanks(text)).collect();
    known.extend(COMMON_BLANKS.map(String::from));
    known.sort();
    known.dedup();
    match line.texts().iter().flat_map(|text| blanks(text)).find(|blank| !known.contains(blank)) {
        Some(blank) => Err(Problem::unknown("blank", &blank, &known)),
        None => Ok(()),
    }
}

/// Checks that the kind of story exists, and that its sentences pass the same checks as a game's own.
fn check_sentences(kind: &str, sentences: &Sentences, setting: &Setting) -> Result<(), Problem> {
    let Some(kind) = setting.story_kinds().find(|known| *known == kind) else {
        return Err(Problem::unknown("kind of story", kind, setting.story_kinds()));
    };
    let mut event = EventKind::new(kind);
    let texts = |line: &Option<Line>| line.iter().flat_map(Line::texts).cloned().collect();
    event.named = texts(&sentences.named);
    event.unnamed = texts(&sentences.unnamed);
    event.check_sentences()
}

/// The name of each `{blank}` in a template, in lower case.
fn blanks(template: &str) -> impl Iterator<Item = String> {
    template
        .split('{')
        .skip(1)
        .filter_map(|piece| piece.split_once('}'))
        .map(|(blank, _)| blank.to_lowercase())
}

/// Fills each `{blank}` in one pass, so that a value with braces in it stays text. Returns `None` if a blank
/// has no value.
pub(super) fn fill(template: &str, value_of: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if let Some((blank, rest)) = piece.split_once('}') {
            text.push_str(&value_in_case_of(blank, value_of)?);
            text.push_str(rest);
        } else {
            text.push('{');
            text.push_str(piece);
        }
    }
    Some(text)
}

/// The value of a blank. `{Subject}` stands for the value of `{subject}` with a capital letter.
fn value_in_case_of(blank: &str, value_of: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    if let Some(value) = value_of(blank) {
        return Some(value);
    }
    if !blank.starts_with(char::is_uppercase) {
        return None;
    }
    value_of(&blank.to_lowercase()).map(|value| capitalise(&value))
}

pub(super) fn capitalise(text: &str) -> String {
    let mut letters = text.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}
