//! Template-based text generation: sentences for stories, and the lines that go around them.
//!
//! The templates for events come from the game's rulebook, so a presenter knows no game. All other lines come
//! from [`Templates`]. Each format adds its own methods to [`Wording`], in its own module.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use glam::Vec3;
use greenroom_world::games::{EventKind, Rulebook};
use greenroom_world::{AgentId, Name, Rng, Scores, Side, Stage, Time};
use serde_json::Value;

use super::templates::{Templates, fill};
use crate::messages::{Basis, Claim, Story, StoryStatus};
use crate::runtime::Directory;

/// An event this near to a landmark is said to be at it.
const AT_LANDMARK_METRES: f32 = 8.0;
/// An event is in midfield if the nearest landmark is more than this share as far away as the next one.
const MIDFIELD_RATIO: f32 = 0.6;

/// A story with less confidence than this is hedged.
const SURE_FROM: f64 = 0.75;

/// The name of each blank in a template, with its value.
type Blanks<'a> = [(&'a str, &'a dyn Display)];

pub(crate) struct Wording {
    templates: Arc<Templates>,
    pub(super) stage: Arc<Stage>,
    rng: Rng,
    /// The index of the sentence last used, so that none comes twice running. The key is the kind of story,
    /// and whether it names a player.
    last_used: BTreeMap<(Name, bool), usize>,
    /// The value of the blank `{clock}`.
    pub(super) now: Time,
    /// The value of the blank `{score}`.
    pub(super) scores: Scores,
    /// The players whom the scoreboard names, but a presenter must not.
    pub(super) anonymous: Vec<AgentId>,
    /// Who is on which side, if that is known.
    pub(super) directory: Option<Arc<Directory>>,
}

impl Wording {
    pub(crate) fn new(templates: Arc<Templates>, stage: Arc<Stage>, rng: Rng) -> Self {
        Self {
            templates,
            stage,
            rng,
            last_used: BTreeMap::new(),
            now: Time::START,
            scores: Scores::default(),
            anonymous: Vec::new(),
            directory: None,
        }
    }

    /// Forgets which sentences were used, so that the next choices depend on `rng` alone.
    pub(super) fn reset(&mut self, rng: Rng) {
        self.rng = rng;
        self.last_used.clear();
    }

    /// Picks one of the templates of the line named `key` at random, and fills it.
    pub(super) fn line(&mut self, key: &str, blanks: &Blanks) -> String {
        let index = self.rng.below(self.templates.line(key).len());
        self.fill_line(key, index, blanks)
    }

    /// Fills a line that goes into another's blank. The clock picks its template, so that no random number
    /// is drawn.
    pub(super) fn phrase(&self, key: &str, blanks: &Blanks) -> String {
        let seconds = self.now.as_seconds() as usize;
        let index = seconds.checked_rem(self.templates.line(key).len()).unwrap_or_default();
        self.fill_line(key, index, blanks)
    }

    fn fill_line(&self, key: &str, index: usize, blanks: &Blanks) -> String {
        let Some(template) = self.templates.line(key).get(index) else { return String::new() };
        let value_of = |blank: &str| match blanks.iter().find(|(name, _)| *name == blank) {
            Some((_, value)) => Some(value.to_string()),
            None => self.common_value(blank),
        };
        fill(template, &value_of).unwrap_or_default()
    }

    /// The value of a blank that any line may have.
    fn common_value(&self, blank: &str) -> Option<String> {
        match blank {
            "game" => Some(self.stage.rulebook.title.clone()),
            "clock" => Some(self.now.to_string()),
            "score" => Some(self.scoreline()),
            _ => None,
        }
    }

    /// The score in a few words. Its phrases get an empty `{score}`, so that a user's template cannot recurse.
    fn scoreline(&self) -> String {
        let Scores { red, blue, best, .. } = self.scores;
        let rulebook = &self.stage.rulebook;
        if let Some(best) = best {
            let player = self.player_name(best.player);
            self.phrase("top-score", &[("player", &player), ("points", &best.points), ("score", &"")])
        } else if rulebook.free_for_all {
            self.phrase("no-top-score", &[("score", &"")])
        } else if let [only_side] = rulebook.sides[..] {
            self.scores.of(only_side).to_string()
        } else if rulebook.has_custom_sides() {
            let phrase_of = |side: &Side| {
                self.phrase(
                    "side-score",
                    &[("side", side), ("points", &self.scores.of(*side)), ("score", &"")],
                )
            };
            rulebook.sides.iter().map(phrase_of).collect::<Vec<_>>().join(", ")
        } else {
            self.phrase("scoreline", &[("red", &red), ("blue", &blue), ("score", &"")])
        }
    }

    /// What to call a player, who may be anonymous.
    pub(super) fn player_name(&self, player: AgentId) -> String {
        if self.anonymous.contains(&player) {
            self.phrase("unnamed-player", &[("score", &"")])
        } else {
            player.to_string()
        }
    }

    /// The sentence for a story, hedged if the story is disputed or is only a guess.
    pub(super) fn story(&mut self, story: &Story) -> String {
        let sentence = self.sentence(&story.claim);
        if sentence.is_empty() {
            return sentence;
        }
        if story.confidence.is_some_and(|confidence| confidence < SURE_FROM) {
            return self.line("doubtful", &[("sentence", &sentence)]);
        }
        match (story.status, story.claim.basis) {
            (_, Basis::Witnessed) => sentence,
            (StoryStatus::Conflicting, _) => self.line("disputed", &[("sentence", &sentence)]),
            (StoryStatus::Unconfirmed, Basis::Guessed) => self.line("doubtful", &[("sentence", &sentence)]),
            _ => sentence,
        }
    }

    /// What to say of a story that was told, and whose facts have changed.
    pub(super) fn correction(&mut self, told: &Story, story: &Story) -> String {
        let old = &told.claim;
        let new = &story.claim;
        let what = self.label(old);
        let time = old.noticed(self.now);
        if story.withdrawn {
            return self.line("withdrawal", &[("what", &what), ("time", &time)]);
        }
        let is_same_event = !told.withdrawn && old.kind == new.kind && old.subject == new.subject;
        // The short form suits only an object: "the red-1 frag was blue-2" would not say who did what to whom.
        if is_same_event
            && self.is_about_an_object(new)
            && let Some(player) = new.player
        {
            return match old.player {
                Some(wrong) => self.line(
                    "renamed",
                    &[("what", &what), ("time", &time), ("player", &player), ("wrong", &wrong)],
                ),
                None => self.line("named", &[("what", &what), ("time", &time), ("player", &player)]),
            };
        }
        let sentence = self.sentence(new);
        let key = if is_same_event && old.player.is_none() { "addition" } else { "correction" };
        self.line(key, &[("sentence", &sentence)])
    }

    pub(super) fn is_about_an_object(&self, claim: &Claim) -> bool {
        self.stage.object_of(claim.subject).is_some() || self.stage.sites.get(claim.subject).is_some()
    }

    /// A few words for the event, such as "blue flag take" or "point 2 capture".
    pub(super) fn label(&self, claim: &Claim) -> String {
        let subject = self.subject(claim);
        let kind = self.stage.rulebook.call(claim.kind);
        // "point 2" and "point capture" would otherwise say "point" twice.
        let is_in_subject = |word: &&str| subject.split(' ').any(|subject_word| subject_word == *word);
        let mut words = vec![subject.as_str()];
        words.extend(kind.split(' ').skip_while(is_in_subject));
        words.join(" ")
    }

    /// A random sentence for a claim, which is not the one last used for its kind if there is another.
    pub(crate) fn sentence(&mut self, claim: &Claim) -> String {
        let mut sentences = self.possible_sentences(claim);
        let count = sentences.len();
        let key = (claim.kind, claim.player.is_some());
        let last_index = *self.last_used.entry(key).or_insert_with(|| self.rng.below(count));
        let index = (last_index + 1 + self.rng.below(count - 1)) % count;
        self.last_used.insert(key, index);
        sentences.swap_remove(index)
    }

    /// At least one sentence for a claim. They come from the first source that has any: the presenter's
    /// templates, the game's, or the generic ones.
    fn possible_sentences(&self, claim: &Claim) -> Vec<String> {
        let is_named = claim.player.is_some();
        let from_event =
            |kind: &EventKind| self.fill_all(if is_named { &kind.named } else { &kind.unnamed }, claim);
        if let Some(templates) = self.templates.sentences(claim.kind, is_named)
            && let Some(sentences) = self.fill_all(templates, claim)
        {
            return sentences;
        }
        if let Some(sentences) = self.stage.rulebook.event(claim.kind).and_then(from_event) {
            return sentences;
        }
        from_event(&EventKind::new(claim.kind))
            .unwrap_or_else(|| vec![format!("{}: {}.", claim.subject, claim.kind)])
    }

    /// Fills each template for whose blanks the claim has values. Returns `None` if there is no such template.
    fn fill_all(&self, templates: &[String], claim: &Claim) -> Option<Vec<String>> {
        let value_of = |blank: &str| self.claim_value(blank, claim);
        let sentences: Vec<String> =
            templates.iter().filter_map(|template| fill(template, &value_of)).collect();
        if sentences.is_empty() { None } else { Some(sentences) }
    }

    /// The value of a blank in a sentence about a claim.
    fn claim_value(&self, blank: &str, claim: &Claim) -> Option<String> {
        match blank {
            "player" => claim.player.map(|player| player.to_string()),
            "subject" => Some(self.subject(claim)),
            "opponent" => match opponent_of_subject(claim, &self.stage.rulebook) {
                Some(side) => Some(side.to_string()),
                // With several rivals, it is the player's side. A sentence that needs it is otherwise passed over.
                None if self.stage.rulebook.sides.len() > 2 => {
                    let side = self.directory.as_ref()?.profile(claim.player?)?.side;
                    if side.name() == claim.subject { None } else { Some(side.to_string()) }
                }
                None => Some(self.phrase("opponents", &[])),
            },
            "place" => match claim.place {
                Some(position) => Some(self.describe_position(position)),
                None => Some(self.phrase("somewhere", &[])),
            },
            _ => match claim.data.get(blank)? {
                // A quote is given as it was said. Other text may be an id that the theme has a name for.
                Value::String(text) if claim.kind == Claim::QUOTE => Some(text.clone()),
                Value::String(text) => Some(self.stage.rulebook.names.get(text).unwrap_or(text).clone()),
                Value::Number(number) => Some(number.to_string()),
                _ => None,
            },
        }
    }

    /// An object or a site is called what the theme or the map calls it. Any other subject, such as a player, keeps its name.
    fn subject(&self, claim: &Claim) -> String {
        match self.stage.place_of(claim.subject) {
            Some(_) => self.stage.rulebook.call(claim.subject),
            None => claim.subject.to_string(),
        }
    }

    /// Describes a position by its nearest landmark. The landmarks are the objects that are worth watching.
    fn describe_position(&self, position: Vec3) -> String {
        let stage = &self.stage;
        let landmarks = stage.rulebook.watch.iter().filter_map(|&id| stage.object(id));
        let mut by_distance: Vec<(f32, Name)> =
            landmarks.map(|object| (stage.space.distance(object.home, position), object.id)).collect();
        by_distance.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let Some(&(metres, nearest)) = by_distance.first() else {
            return self.phrase("in-the-field", &[]);
        };
        let is_midfield =
            by_distance.get(1).is_some_and(|(next_metres, _)| metres > MIDFIELD_RATIO * next_metres);
        let key = if metres < AT_LANDMARK_METRES {
            "at-a-place"
        } else if is_midfield {
            "midfield"
        } else {
            "near-a-place"
        };
        self.phrase(key, &[("landmark", &stage.rulebook.call_the(nearest)), ("metres", &metres.round())])
    }
}

/// The other side, if the claim's subject is one of two that play.
fn opponent_of_subject(claim: &Claim, rulebook: &Rulebook) -> Option<Side> {
    rulebook.opponent(rulebook.side_named(claim.subject.as_str())?)
}
