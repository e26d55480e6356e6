//! All that a character could do now, its own ideas and the world's alike, each with its features.

use std::collections::BTreeMap;

use greenroom_world::annotations::{Advice, Emotion, Meaning, Move, Reading, Standing};
use greenroom_world::{Name, OwnBody, Percept, Span, Stage, Time};

use super::feelings::Feelings;
use super::memory::Memory;
use crate::terrain;
use crate::weights::{Model, Weight};

const GESTURE_EVERY: Span = Span::seconds(5);
const HINT_EVERY: Span = Span::seconds(3);
/// It leaves what a place suggests alone for so long after taking it up.
const BORED_FOR: Span = Span::seconds(45);
const FAINTEST_SHOWN: f32 = 0.15;

/// A character's weights. Its personality multiplies them.
#[derive(Debug)]
pub struct Temperament;

impl Model for Temperament {
    const WEIGHTS: &'static [Weight] = &[
        Weight::new("express", 1.0, "For showing what it feels.").under("own"),
        Weight::new("flee", 1.0, "For hiding from an opponent when afraid.").under("own"),
        Weight::new("wander", 1.0, "For strolling about.").under("own"),
        Weight::new("respond", 1.0, "For reacting as a place or an event suggests.").under("advised"),
        Weight::new("hint", 1.0, "For helping a companion along.").under("advised"),
        Weight::new("solve", 1.0, "For taking a puzzle's next step itself.").under("advised"),
        Weight::new("work", 1.0, "For the duties of a role that it has learned.").under("advised"),
        Weight::new("play", 1.0, "For the moves that a game suggests.").under("advised"),
        Weight::new("own", 1.0, "For its built-in behaviours."),
        Weight::new("advised", 1.0, "For all that annotations suggest."),
    ];
}

/// What sort of thing it is, and the annotation that it comes from if any.
pub(super) type Topic = (&'static str, Option<Name>);

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Idea {
    pub(super) topic: Topic,
    pub(super) next: Option<Move>,
    pub(super) show: Option<Show>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Show {
    Gesture(Emotion),
    Meaning(Meaning),
    Phrase(&'static str),
    Role(Name),
}

pub(super) type Scored = (Idea, [(&'static str, f32); 1]);

pub(super) struct Situation<'a> {
    pub(super) percept: &'a Percept,
    pub(super) body: &'a OwnBody,
    pub(super) stage: &'a Stage,
    pub(super) feelings: &'a Feelings,
    pub(super) memory: &'a Memory,
    /// When it last had done with each topic.
    pub(super) last: &'a BTreeMap<Topic, Time>,
    pub(super) has_company: bool,
    pub(super) is_spoken_to: bool,
    pub(super) patience: Span,
    pub(super) standing: Option<Standing>,
    /// Its role in a team, and where it is strolling to.
    pub(super) duty: Option<Name>,
    pub(super) stroll: Option<Move>,
}

fn idea(topic: Topic, next: Option<Move>, show: Option<Show>, feature: &'static str, value: f32) -> Scored {
    (Idea { topic, next, show }, [(feature, value)])
}

impl Situation<'_> {
    pub(super) fn options(&self) -> Vec<Scored> {
        let (mut options, prompts) = (self.own(), self.memory.prompts.iter().map(|(reading, _)| reading));
        let lasting = self.percept.annotations.iter().filter(|reading| !reading.is_passing);
        lasting.chain(prompts).for_each(|reading| self.advised(reading, &mut options));
        for (&id, &(role, duty, _)) in self.memory.jobs.iter().filter(|_| self.has_initiative()) {
            // A post that no team needs it at is barely better than looking about.
            let unasked = if duty.is_some_and(|duty| duty.deed.is_some()) { 0.5 } else { 0.25 };
            let zeal = if self.duty == Some(role) { 1.0 } else { unasked };
            options.extend(duty.map(|duty| idea(("work", Some(id)), Some(duty), None, "work", zeal)));
            let is_untold = duty.is_some() && !self.last.contains_key(&("role", Some(role)));
            options.extend(
                is_untold.then(|| idea(("role", Some(role)), None, Some(Show::Role(role)), "work", 1.0)),
            );
        }
        options
    }

    fn has_rested(&self, topic: Topic, span: Span) -> bool {
        self.last.get(&topic).is_none_or(|time| self.percept.time - *time >= span)
    }

    /// In company, a puzzle is the companion's to solve, jobs and games and all, until it takes over.
    fn has_initiative(&self) -> bool {
        let mut puzzles = self
            .percept
            .annotations
            .iter()
            .filter(|reading| matches!(reading.advice, Advice::Problem { .. }));
        !self.has_company
            || puzzles.all(|reading| {
                self.memory.puzzles.get(&reading.id).is_some_and(|progress| progress.is_leading)
            })
    }

    fn own(&self) -> Vec<Scored> {
        let (fear, rulebook) = (self.feelings.level(Emotion::Fear), &self.stage.rulebook);
        let shown = self.feelings.all().filter(|(_, level)| {
            *level >= FAINTEST_SHOWN && self.has_rested(("express", None), GESTURE_EVERY)
        });
        let gestures = shown.map(|(emotion, level)| {
            idea(("express", None), None, Some(Show::Gesture(emotion)), "express", level)
        });
        let foe = self.percept.sightings.iter().find(|other| rulebook.are_foes(self.body.side, other.side));
        let shelter = foe
            .filter(|_| fear > 0.0)
            .and_then(|foe| terrain::shelter(self.stage.space.as_ref(), self.body.position, foe.position));
        let flight =
            shelter.map(|place| idea(("flee", None), Some(Move::to(place, 0.6)), None, "flee", fear));
        let stroll = self.stroll.map(|next| idea(("wander", None), Some(next), None, "wander", 0.05));
        gestures.chain(flight).chain(stroll).collect()
    }

    fn advised(&self, Reading { id, is_passing, advice, .. }: &Reading, options: &mut Vec<Scored>) {
        let (id, now, fear) = (Some(*id), self.percept.time, self.feelings.level(Emotion::Fear));
        match advice {
            Advice::Response { next, say, appeal }
                if *is_passing || self.has_rested(("respond", id), BORED_FOR) =>
            {
                options.push(idea(
                    ("respond", id),
                    *next,
                    say.clone().map(Show::Meaning),
                    "respond",
                    *appeal,
                ));
            }
            Advice::Problem { hints, next, .. } => {
                let Some(progress) = id.and_then(|id| self.memory.puzzles.get(&id)) else { return };
                let say = |topic, phrase, feature, value| {
                    idea((topic, id), None, Some(Show::Phrase(phrase)), feature, value)
                };
                if !self.has_company || progress.is_leading {
                    return options.extend(next.map(|next| {
                        idea(("solve", id), Some(next), None, "solve", 0.8 * (1.0 - fear / 2.0))
                    }));
                }
                let is_new = |at: Time| {
                    now - at < HINT_EVERY && self.last.get(&("praise", id)).is_none_or(|said| *said < at)
                };
                options.extend(
                    self.memory
                        .saw_progress_at
                        .is_some_and(is_new)
                        .then(|| say("praise", "praise", "hint", 0.5)),
                );
                options.extend(
                    (now - progress.since >= self.patience).then(|| say("offer", "offer", "solve", 1.1)),
                );
                let is_due = now - progress.since >= HINT_EVERY && self.has_rested(("hint", id), HINT_EVERY);
                // With its hints used up, it says what is to be done next, but only if it is asked.
                let plainest = || {
                    let deed = next.and_then(|next| next.deed).map(Meaning::Try);
                    deed.or(hints.last().cloned()).filter(|_| self.is_spoken_to)
                };
                let hint = hints
                    .get(progress.hints_given)
                    .cloned()
                    .or_else(plainest)
                    .filter(|_| is_due || self.is_spoken_to);
                let urge = if self.is_spoken_to { 2.0 } else { 0.9 };
                options.extend(
                    hint.map(|hint| idea(("hint", id), None, Some(Show::Meaning(hint)), "hint", urge)),
                );
            }
            Advice::Game(counsel) => {
                let phrase =
                    counsel.standing.filter(|now| Some(*now) != self.standing).map(
                        |standing| match standing {
                            Standing::Ahead => "ahead",
                            Standing::Even => "even",
                            Standing::Behind => "behind",
                        },
                    );
                options.extend(
                    phrase.map(|phrase| {
                        idea(("standing", id), None, Some(Show::Phrase(phrase)), "respond", 1.0)
                    }),
                );
                let worth = |next: &Move| next.appeal * (1.0 - fear * next.risk / 2.0);
                let moves = counsel
                    .moves
                    .iter()
                    .map(|next| idea(("play", id), Some(*next), None, "play", worth(next)));
                options.extend(moves.filter(|_| self.has_initiative()));
            }
            _ => {}
        }
    }
}
