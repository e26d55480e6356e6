//! A presenter's templates: the standard ones, with any that a user's file replaces.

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
/// Any line may have these.
const COMMON_BLANKS: [&str; 3] = ["game", "clock", "score"];

static STANDARD: LazyLock<Templates> = LazyLock::new(|| {
    let file: File = toml::from_str(STANDARD_WORDING).expect("a test reads the standard wording");
    let mut templates = Templates::default();
    templates.take(file);
    templates
});

#[derive(Debug, Clone, Default)]
pub(crate) struct Templates {
    lines: BTreeMap<String, Vec<String>>,
    events: BTreeMap<String, Sentences>,
}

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
        let locate = |span: Range<usize>| {
            let before = document.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
            Location::line(
                &document.source,
                before + 1,
                document.text.lines().nth(before).unwrap_or_default(),
            )
        };
        if document.text.len() > MAX_WORDING_BYTES {
            let limit = format!("a wording file may hold at most {} MB", MAX_WORDING_BYTES >> 20);
            return Err(Problem::new("the file is too large")
                .help(limit)
                .at(Location::whole(&document.source)));
        }
        let file: File = toml::from_str(&document.text).map_err(|error| {
            let help = "write it as in the file that `greenroom new FILE --from wording` makes";
            Problem::new(error.message().trim()).help(help).at(locate(error.span().unwrap_or_default()))
        })?;
        for (key, line) in &file.lines {
            check_line(key.get_ref(), line).map_err(|problem| problem.at(locate(key.span())))?;
        }
        for (kind, sentences) in &file.events {
            check_sentences(kind.get_ref(), sentences, setting)
                .map_err(|problem| problem.at(locate(kind.span())))?;
        }
        let mut templates = Self::standard();
        templates.take(file);
        Ok(templates)
    }

    fn take(&mut self, file: File) {
        self.lines
            .extend(file.lines.into_iter().map(|(key, line)| (key.into_inner(), line.texts().to_vec())));
        for (kind, Sentences { named, unnamed }) in file.events {
            let own = self.events.entry(kind.into_inner()).or_default();
            (own.named, own.unnamed) = (named.or(own.named.take()), unnamed.or(own.unnamed.take()));
        }
    }

    pub(super) fn line(&self, key: &str) -> &[String] {
        debug_assert!(self.lines.contains_key(key), "there is no line `{key}`");
        self.lines.get(key).map_or(&[], Vec::as_slice)
    }

    /// The sentences for a kind of story, where they are not left to the game.
    pub(super) fn sentences(&self, kind: Name, is_named: bool) -> Option<&[String]> {
        let sentences = self.events.get(kind.as_str())?;
        if is_named { &sentences.named } else { &sentences.unnamed }.as_ref().map(Line::texts)
    }
}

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

fn check_sentences(kind: &str, sentences: &Sentences, setting: &Setting) -> Result<(), Problem> {
    let Some(kind) = setting.story_kinds().find(|known| *known == kind) else {
        return Err(Problem::unknown("kind of story", kind, setting.story_kinds()));
    };
    let mut event = EventKind::new(kind);
    let texts = |line: &Option<Line>| line.iter().flat_map(Line::texts).cloned().collect();
    (event.named, event.unnamed) = (texts(&sentences.named), texts(&sentences.unnamed));
    event.check_sentences()
}

fn blanks(text: &str) -> impl Iterator<Item = String> {
    text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_lowercase()))
}

/// Fills each `{blank}` once, so that a value with braces in it stays text. `None` if one has no value.
pub(super) fn fill(template: &str, value: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let value = |blank: &str| {
        let with_capital = || value(&blank.to_lowercase()).map(|value| capital(&value));
        value(blank).or_else(|| blank.starts_with(char::is_uppercase).then(with_capital)?)
    };
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.try_fold(start, |text, piece| match piece.split_once('}') {
        Some((blank, rest)) => Some(text + value(blank)?.as_str() + rest),
        None => Some(text + "{" + piece),
    })
}

pub(super) fn capital(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
