//! What makes one character unlike another: its emotions, its preferences, and its templates for speech.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use greenroom_world::annotations::{Act, Emotion, Meaning};
use greenroom_world::games::Adventure;
use greenroom_world::{Problem, Rng, Span, Stage};
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Personality {
    /// How strongly the character feels each emotion, where a typical agent has 1.
    pub(super) feels: BTreeMap<Emotion, f32>,
    /// The half-life of an emotion.
    pub(super) fades: Span,
    /// What each of the character's weights is multiplied by.
    pub(super) weight_factors: BTreeMap<String, f32>,
    pub(super) gestures: BTreeMap<Emotion, Vec<String>>,
    /// The templates for each kind of phrase.
    pub(super) phrases: BTreeMap<String, Vec<String>>,
}

impl Personality {
    /// One of the built-in personalities.
    pub(super) fn named(name: &str) -> Result<Self, Problem> {
        static ALL: LazyLock<Result<BTreeMap<String, Personality>, toml::de::Error>> =
            LazyLock::new(|| toml::from_str(include_str!("personalities.toml")));
        let all = ALL.as_ref().map_err(Problem::new)?;
        all.get(name).cloned().ok_or_else(|| Problem::unknown("personality", name, all.keys()))
    }

    /// Replaces the templates for one kind of phrase, after checking their blanks.
    pub(super) fn set_phrases(&mut self, kind: &str, phrases: &[String]) -> Result<(), Problem> {
        if !self.phrases.contains_key(kind) {
            return Err(Problem::unknown("kind of phrase", kind, self.phrases.keys()));
        }
        let allowed = allowed_blanks(kind);
        for phrase in phrases {
            if let Some(blank) = blanks_in(phrase).find(|blank| !allowed.contains(blank)) {
                return Err(Problem::unknown("blank", blank, allowed));
            }
        }
        self.phrases.insert(kind.to_owned(), phrases.to_vec());
        Ok(())
    }

    /// Picks a template of this kind at random, and fills its blanks. Returns `None` if there is none.
    pub(super) fn phrase(&self, kind: &str, values: &[(&str, &str)], rng: &mut Rng) -> Option<String> {
        let template = rng.pick(self.phrases.get(kind)?)?;
        Some(fill(template, values))
    }

    /// Puts the meaning of an annotation into the character's own words.
    pub(super) fn put_into_words(&self, meaning: &Meaning, stage: &Stage, rng: &mut Rng) -> Option<String> {
        let rulebook = &stage.rulebook;
        match meaning {
            Meaning::Clue(thing) => self.phrase("clue", &[("thing", &rulebook.call_the(*thing))], rng),
            Meaning::Warning(thing) => self.phrase("warning", &[("thing", &rulebook.call_the(*thing))], rng),
            Meaning::Try(act) => self.phrase("try", &[("deed", &describe_act(act, stage))], rng),
            Meaning::Fact([subject, relation, object]) => {
                let subject = describe_term(subject, stage);
                let object = describe_term(object, stage);
                self.phrase(
                    "fact",
                    &[("subject", &subject), ("relation", relation), ("object", &object)],
                    rng,
                )
            }
            _ => None,
        }
    }
}

/// The blanks that a kind of phrase may have.
fn allowed_blanks(kind: &str) -> &'static [&'static str] {
    match kind {
        "clue" | "warning" => &["thing"],
        "try" => &["deed"],
        "fact" => &["subject", "relation", "object"],
        "role" => &["role"],
        _ => &[],
    }
}

/// The name of each `{blank}` in a template.
fn blanks_in(template: &str) -> impl Iterator<Item = &str> {
    template.split('{').skip(1).filter_map(|piece| piece.split_once('}')).map(|(blank, _)| blank)
}

/// Fills the blanks in one pass, so that a value is never taken for another blank. One with no value is kept.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if let Some((blank, rest)) = piece.split_once('}')
            && let Some((_, value)) = values.iter().find(|(name, _)| *name == blank)
        {
            text.push_str(value);
            text.push_str(rest);
        } else {
            text.push('{');
            text.push_str(piece);
        }
    }
    text
}

/// An act as a command, such as "go north", "go to the well" or "pull the lever".
fn describe_act(&Act { verb, target }: &Act, stage: &Stage) -> String {
    let rulebook = &stage.rulebook;
    if verb != Act::GO {
        format!("{verb} {}", rulebook.call_the(target))
    } else if stage.object(target).is_some_and(|object| object.kind == Adventure::EXIT) {
        format!("go {}", rulebook.call(target))
    } else {
        format!("go to {}", rulebook.call_the(target))
    }
}

/// The subject or object of a fact. The id of an object or a mark becomes its name, and other text is kept.
fn describe_term(term: &str, stage: &Stage) -> String {
    let objects = stage.objects.iter().map(|object| object.id);
    let marks = stage.space.marks().iter().map(|mark| mark.kind);
    match objects.chain(marks).find(|id| *id == term) {
        Some(id) => stage.rulebook.call_the(id),
        None => term.to_owned(),
    }
}
