//! What makes one character unlike another: how it feels, what it leans to, and how it puts things.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use greenroom_world::annotations::{Act, Emotion, Meaning};
use greenroom_world::games::Adventure;
use greenroom_world::{Name, Problem, Rng, Span, Stage};
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Personality {
    pub(super) feels: BTreeMap<Emotion, f32>,
    pub(super) fades: Span,
    pub(super) leanings: BTreeMap<String, f32>,
    pub(super) gestures: BTreeMap<Emotion, Vec<String>>,
    pub(super) phrases: BTreeMap<String, Vec<String>>,
}

/// Each kind of phrase, with the blanks that it may have.
const BLANKS: [(&str, &[&str]); 5] = [
    ("clue", &["thing"]),
    ("warning", &["thing"]),
    ("try", &["deed"]),
    ("fact", &["subject", "relation", "object"]),
    ("role", &["role"]),
];

impl Personality {
    pub(super) fn named(name: &str) -> Result<Self, Problem> {
        static ALL: LazyLock<Result<BTreeMap<String, Personality>, toml::de::Error>> =
            LazyLock::new(|| toml::from_str(include_str!("personalities.toml")));
        let all = ALL.as_ref().map_err(Problem::new)?;
        all.get(name).cloned().ok_or_else(|| Problem::unknown("personality", name, all.keys()))
    }

    pub(super) fn rephrase(&mut self, kind: &str, phrases: &[String]) -> Result<(), Problem> {
        if !self.phrases.contains_key(kind) {
            return Err(Problem::unknown("kind of phrase", kind, self.phrases.keys()));
        }
        let known = BLANKS.iter().find(|(own, _)| *own == kind).map_or(&[][..], |(_, blanks)| blanks);
        let mut blanks = phrases
            .iter()
            .flat_map(|phrase| phrase.split('{').skip(1))
            .filter_map(|rest| Some(rest.split_once('}')?.0));
        if let Some(blank) = blanks.find(|blank| !known.contains(blank)) {
            return Err(Problem::unknown("blank", blank, known));
        }
        self.phrases.insert(kind.to_owned(), phrases.to_vec());
        Ok(())
    }

    /// `None` if it has no phrase of this kind.
    pub(super) fn phrase(&self, kind: &str, blanks: &[(&str, &str)], rng: &mut Rng) -> Option<String> {
        let mut pieces = rng.pick(self.phrases.get(kind)?)?.split('{');
        // In one pass, so that what fills a blank is never taken for another.
        let fill = |piece: &str| {
            let (blank, rest) = piece.split_once('}')?;
            Some(format!("{}{rest}", blanks.iter().find(|(own, _)| *own == blank)?.1))
        };
        let start = pieces.next().unwrap_or_default().to_owned();
        Some(
            pieces.fold(start, |text, piece| {
                text + fill(piece).unwrap_or_else(|| format!("{{{piece}")).as_str()
            }),
        )
    }

    pub(super) fn word(&self, meaning: &Meaning, stage: &Stage, rng: &mut Rng) -> Option<String> {
        let the = |name: Name| stage.rulebook.call_the(name);
        match meaning {
            Meaning::Clue(thing) => self.phrase("clue", &[("thing", &the(*thing))], rng),
            Meaning::Warning(thing) => self.phrase("warning", &[("thing", &the(*thing))], rng),
            Meaning::Try(Act { verb, target }) => {
                let deed = match *verb {
                    Act::GO if stage.object(*target).is_some_and(|object| object.kind == Adventure::EXIT) => {
                        format!("go {}", stage.rulebook.call(*target))
                    }
                    Act::GO => format!("go to {}", the(*target)),
                    verb => format!("{verb} {}", the(*target)),
                };
                self.phrase("try", &[("deed", &deed)], rng)
            }
            Meaning::Fact([subject, relation, object]) => {
                let things = || {
                    stage
                        .objects
                        .iter()
                        .map(|object| object.id)
                        .chain(stage.space.marks().iter().map(|mark| mark.kind))
                };
                let [subject, object] = [subject, object]
                    .map(|end| things().find(|id| *id == &**end).map_or(end.to_string(), the));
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
