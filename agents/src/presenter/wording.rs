//! Sentences, from templates. Those about events come from the rulebook, so a presenter knows no game.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use glam::Vec3;
use greenroom_world::games::EventKind;
use greenroom_world::{AgentId, Name, Rng, Scores, Side, Stage, Time};
use serde_json::Value;

use super::templates::{Templates, fill};
use crate::messages::{Basis, Bulletin, Claim, Story, StoryStatus};

const AT_A_PLACE_METRES: f32 = 8.0;

pub(crate) struct Wording {
    templates: Arc<Templates>,
    pub(super) stage: Arc<Stage>,
    rng: Rng,
    /// The sentence last used for each kind, named or not, so that none comes twice running.
    last_used: BTreeMap<(Name, bool), usize>,
    /// What the blanks of any line are filled from.
    pub(super) now: Time,
    pub(super) scores: Scores,
    /// The players whom the scoreboard names, but a presenter must not.
    pub(super) anonymous: Vec<AgentId>,
}

impl Wording {
    pub(crate) fn new(templates: Arc<Templates>, stage: Arc<Stage>, rng: Rng) -> Self {
        let (last_used, now, scores, anonymous) = Default::default();
        Self { templates, stage, rng, last_used, now, scores, anonymous }
    }

    pub(super) fn line(&mut self, key: &str, blanks: &[(&str, &dyn Display)]) -> String {
        let choice = self.rng.below(self.templates.line(key).len());
        self.filled(key, choice, blanks)
    }

    /// A line that goes into another's blank. Where there are several texts, the clock chooses.
    fn phrase(&self, key: &str, blanks: &[(&str, &dyn Display)]) -> String {
        let choice = (self.now.as_seconds() as usize).checked_rem(self.templates.line(key).len());
        self.filled(key, choice.unwrap_or_default(), blanks)
    }

    fn filled(&self, key: &str, choice: usize, blanks: &[(&str, &dyn Display)]) -> String {
        let value = |blank: &str| match (blanks.iter().find(|(name, _)| *name == blank), blank) {
            (Some((_, value)), _) => Some(value.to_string()),
            (None, "game") => Some(self.stage.rulebook.title.clone()),
            (None, "clock") => Some(self.now.to_string()),
            (None, "score") => Some(self.scoreline()),
            _ => None,
        };
        self.templates.line(key).get(choice).and_then(|template| fill(template, &value)).unwrap_or_default()
    }

    fn scoreline(&self) -> String {
        let Scores { red, blue, best, .. } = self.scores;
        match (&self.stage.rulebook.sides[..], best) {
            (_, Some(best)) => self.phrase(
                "top-score",
                &[("player", &self.name(best.player)), ("points", &best.points), ("score", &"")],
            ),
            _ if self.stage.rulebook.free_for_all => self.phrase("no-top-score", &[("score", &"")]),
            ([only], _) => self.scores.of(*only).to_string(),
            _ => self.phrase("scoreline", &[("red", &red), ("blue", &blue), ("score", &"")]),
        }
    }

    pub(super) fn name(&self, player: AgentId) -> String {
        match self.anonymous.contains(&player) {
            true => self.phrase("unnamed-player", &[("score", &"")]),
            false => player.to_string(),
        }
    }

    /// The sentence for a story, with a word on how sure it is.
    pub(super) fn story(&mut self, story: &Story) -> String {
        let sentence = self.sentence(&story.claim);
        match (story.status, story.claim.basis) {
            _ if sentence.is_empty() => sentence,
            (_, Basis::Witnessed) => sentence,
            (StoryStatus::Conflicting, _) => self.line("disputed", &[("sentence", &sentence)]),
            (StoryStatus::Unconfirmed, Basis::Guessed) => self.line("doubtful", &[("sentence", &sentence)]),
            _ => sentence,
        }
    }

    /// What to say of a story that was told, and whose facts have changed.
    pub(super) fn correction(&mut self, told: &Story, story: &Story) -> String {
        let (before, now, what) = (&told.claim, &story.claim, self.what(&told.claim));
        let time = before.noticed(self.now);
        if story.withdrawn {
            return self.line("withdrawal", &[("what", &what), ("time", &time)]);
        }
        // "The red-1 frag was blue-2" would not say who did what to whom.
        let is_about_a_thing = self.stage.objects.iter().any(|object| object.subject() == now.subject);
        let is_same_event = !told.withdrawn && (before.kind, before.subject) == (now.kind, now.subject);
        match (before.player, now.player) {
            (Some(wrong), Some(player)) if is_same_event && is_about_a_thing => self
                .line("renamed", &[("what", &what), ("time", &time), ("player", &player), ("wrong", &wrong)]),
            (None, Some(player)) if is_same_event && is_about_a_thing => {
                self.line("named", &[("what", &what), ("time", &time), ("player", &player)])
            }
            (wrong, _) => {
                let sentence = self.sentence(now);
                self.line(
                    if is_same_event && wrong.is_none() { "addition" } else { "correction" },
                    &[("sentence", &sentence)],
                )
            }
        }
    }

    /// A few words for the event, such as "blue flag take" or "point 2 capture".
    pub(super) fn what(&self, claim: &Claim) -> String {
        let (subject, kind) = (self.subject(claim), self.stage.rulebook.call(claim.kind));
        let new_words = kind.split(' ').skip_while(|word| subject.split(' ').any(|own| own == *word));
        [subject.as_str()].into_iter().chain(new_words).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn sentence(&mut self, claim: &Claim) -> String {
        let is_named = claim.player.is_some();
        // One that speaks of what the claim does not say is passed over.
        let filled = |templates: &[String]| -> Option<Vec<String>> {
            let sentences =
                templates.iter().filter_map(|template| fill(template, &|blank| self.value(blank, claim)));
            Some(sentences.collect::<Vec<_>>()).filter(|sentences| !sentences.is_empty())
        };
        let of_kind = |kind: &EventKind| filled(if is_named { &kind.named } else { &kind.unnamed });
        let mut sentences = (self.templates.sentences(claim.kind, is_named).and_then(filled))
            .or_else(|| of_kind(self.stage.rulebook.event(claim.kind)?))
            .or_else(|| of_kind(&EventKind::new(claim.kind)))
            .unwrap_or_else(|| vec![format!("{}: {}.", claim.subject, claim.kind)]);
        let last =
            self.last_used.entry((claim.kind, is_named)).or_insert_with(|| self.rng.below(sentences.len()));
        *last = (*last + 1 + self.rng.below(sentences.len() - 1)) % sentences.len();
        sentences.swap_remove(*last)
    }

    fn value(&self, blank: &str, claim: &Claim) -> Option<String> {
        match blank {
            "player" => claim.player.map(|player| player.to_string()),
            "subject" => Some(self.subject(claim)),
            "opponent" => {
                let opponent = Side::named(claim.subject.as_str()).and_then(Side::opponent);
                Some(opponent.map_or_else(|| self.phrase("opponents", &[]), |side| side.to_string()))
            }
            "place" => {
                Some(claim.place.map_or_else(|| self.phrase("somewhere", &[]), |place| self.place(place)))
            }
            _ => match claim.data.get(blank)? {
                Value::String(text) if claim.kind == Claim::QUOTE => Some(text.clone()),
                Value::String(text) => Some(self.stage.rulebook.names.get(text).unwrap_or(text).clone()),
                Value::Number(number) => Some(number.to_string()),
                _ => None,
            },
        }
    }

    /// An object is called what the theme calls it. Any other subject, such as a player, keeps its name.
    fn subject(&self, claim: &Claim) -> String {
        let object = self.stage.object(claim.subject);
        object.map_or_else(|| claim.subject.to_string(), |object| self.stage.rulebook.call(object.id))
    }

    /// A place, by the nearest of those worth watching.
    fn place(&self, place: Vec3) -> String {
        let stage = &self.stage;
        let landmarks = stage.rulebook.watch.iter().filter_map(|&id| stage.object(id));
        let mut by_distance: Vec<_> =
            landmarks.map(|object| (stage.space.distance(object.home, place), object.id)).collect();
        by_distance.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(metres, nearest)) = by_distance.first() else {
            return self.phrase("in-the-field", &[]);
        };
        let line = match by_distance.get(1) {
            _ if metres < AT_A_PLACE_METRES => "at-a-place",
            Some((far, _)) if metres > 0.6 * far => "midfield",
            _ => "near-a-place",
        };
        self.phrase(line, &[("landmark", &stage.rulebook.call_the(nearest)), ("metres", &metres.round())])
    }
}

/// Words stories for a viewer, which is no agent.
pub struct Narrator(Wording);

impl Narrator {
    /// One with the standard wording.
    pub fn new(stage: Arc<Stage>) -> Self {
        Self(Wording::new(Arc::new(Templates::standard()), stage, Rng::stream(0, "narrator", "")))
    }

    /// A sentence for the claim, and its importance. The same claim always gets the same sentence.
    pub fn tell(&mut self, claim: &Claim) -> (String, f32) {
        self.0.rng = Rng::stream(claim.at.unwrap_or_default().tick(), "narrator", "");
        self.0.last_used.clear();
        (Bulletin::new(&self.0.sentence(claim)).text, super::importance(claim, &self.0.stage))
    }
}
