//! The behaviours that are open to a character, each with its appeal.
//!
//! A few are built in. The rest are suggested by the annotations that it reads or remembers.

use std::collections::BTreeMap;

use greenroom_world::annotations::{Advice, Counsel, Emotion, Meaning, Move, Reading, Standing};
use greenroom_world::{Name, OwnBody, Percept, Span, Stage, Time};

use super::behaviour::{Behaviour, Expression, Kind, Scored, Topic};
use super::feelings::Feelings;
use super::memory::{Job, Memory, Progress};
use crate::terrain;

// Cooldowns, which keep a character from repeating itself.
const GESTURE_COOLDOWN: Span = Span::seconds(5);
const HINT_COOLDOWN: Span = Span::seconds(3);
const PLACE_RESPONSE_COOLDOWN: Span = Span::seconds(45);
/// Praise for a companion's progress comes within this time, or not at all.
const PRAISE_WITHIN: Span = Span::seconds(3);
/// An emotion below this level is too faint to show.
pub(super) const FAINTEST_SHOWN: f32 = 0.15;
/// A character must get right into a shelter to be hidden by it.
const SHELTER_WITHIN_METRES: f32 = 0.6;

/// Wandering is the last resort.
const WANDER_APPEAL: f32 = 0.05;
/// A remark that is made only once comes before most other things.
const ANNOUNCEMENT_APPEAL: f32 = 1.0;
/// A duty appeals most if a team needs it. Otherwise a mere post is barely better than looking about.
const TEAM_DUTY_APPEAL: f32 = 1.0;
const UNASKED_DEED_APPEAL: f32 = 0.5;
const UNASKED_POST_APPEAL: f32 = 0.25;
/// In a puzzle, an answer to a companion comes first, then taking over, then an unasked hint, then praise.
const ASKED_HINT_APPEAL: f32 = 2.0;
const TAKE_OVER_APPEAL: f32 = 1.1;
const UNASKED_HINT_APPEAL: f32 = 0.9;
const PRAISE_APPEAL: f32 = 0.5;
/// The appeal of a puzzle's next step to a character that is not afraid.
const SOLVE_APPEAL: f32 = 0.8;

/// All that bears on a character's choice.
pub(super) struct Situation<'a> {
    pub(super) percept: &'a Percept,
    pub(super) body: &'a OwnBody,
    pub(super) stage: &'a Stage,
    pub(super) feelings: &'a Feelings,
    pub(super) memory: &'a Memory,
    /// When the character last finished with each topic.
    pub(super) finished_at: &'a BTreeMap<Topic, Time>,
    pub(super) has_companion: bool,
    pub(super) is_spoken_to: bool,
    pub(super) patience: Span,
    /// The standing in a game that it last remarked on.
    pub(super) remarked_standing: Option<Standing>,
    pub(super) team_role: Option<Name>,
    /// Where it would wander to.
    pub(super) stroll: Option<Move>,
}

impl Situation<'_> {
    /// Every open behaviour. The order matters, since the first wins a tie.
    pub(super) fn options(&self) -> Vec<Scored> {
        let mut options = Vec::new();
        self.add_built_in(&mut options);
        for reading in self.percept.annotations.iter().filter(|reading| !reading.is_passing) {
            self.add_advised(reading, &mut options);
        }
        for prompt in &self.memory.prompts {
            self.add_advised(&prompt.reading, &mut options);
        }
        if self.has_initiative() {
            for (&id, job) in &self.memory.jobs {
                self.add_job(id, job, &mut options);
            }
        }
        options
    }

    fn has_cooled_down(&self, topic: Topic, cooldown: Span) -> bool {
        self.finished_at.get(&topic).is_none_or(|time| self.percept.time - *time >= cooldown)
    }

    /// Whether the character may do jobs and play games. A puzzle, with all that is part of it, is left to a
    /// companion until the character has taken it over.
    fn has_initiative(&self) -> bool {
        if !self.has_companion {
            return true;
        }
        let readings = self.percept.annotations.iter();
        let mut puzzles = readings.filter(|reading| matches!(reading.advice, Advice::Problem { .. }));
        puzzles.all(|puzzle| self.memory.puzzles.get(&puzzle.id).is_some_and(|progress| progress.is_leading))
    }

    /// The share of its appeal that a move keeps. At full fear, one with the greatest risk, 1, keeps half.
    fn courage(&self, risk: f32) -> f32 {
        1.0 - self.feelings.level(Emotion::Fear) * risk / 2.0
    }

    /// Adds gestures, flight and wandering.
    fn add_built_in(&self, options: &mut Vec<Scored>) {
        let express = Topic::built_in(Kind::Express);
        for (emotion, level) in self.feelings.all() {
            if level >= FAINTEST_SHOWN && self.has_cooled_down(express, GESTURE_COOLDOWN) {
                options.push(
                    Behaviour::expressing(express, Expression::Gesture(emotion)).scored("express", level),
                );
            }
        }
        let fear = self.feelings.level(Emotion::Fear);
        if fear > 0.0
            && let Some(flight) = self.flight()
        {
            options.push(Behaviour::moving(Topic::built_in(Kind::Flee), flight).scored("flee", fear));
        }
        if let Some(stroll) = self.stroll {
            options.push(
                Behaviour::moving(Topic::built_in(Kind::Wander), stroll).scored("wander", WANDER_APPEAL),
            );
        }
    }

    /// A move to shelter from the nearest enemy in sight.
    fn flight(&self) -> Option<Move> {
        let rulebook = &self.stage.rulebook;
        let enemy =
            self.percept.sightings.iter().find(|other| rulebook.are_foes(self.body.side, other.side))?;
        let shelter = terrain::shelter(self.stage.space.as_ref(), self.body.position, enemy.position)?;
        Some(Move::to(shelter, SHELTER_WITHIN_METRES))
    }

    /// Adds what one annotation suggests.
    fn add_advised(&self, reading: &Reading, options: &mut Vec<Scored>) {
        match &reading.advice {
            Advice::Response { next, say, appeal } => {
                let topic = Topic::new(Kind::Respond, reading.id);
                if reading.is_passing || self.has_cooled_down(topic, PLACE_RESPONSE_COOLDOWN) {
                    let expression = say.clone().map(Expression::Meaning);
                    options.push(Behaviour { topic, movement: *next, expression }.scored("respond", *appeal));
                }
            }
            Advice::Problem { hints, next, .. } => self.add_puzzle(reading.id, hints, *next, options),
            Advice::Game(counsel) => self.add_game(reading.id, counsel, options),
            _ => {}
        }
    }

    /// Adds a puzzle's next step, or if the puzzle is a companion's, the ways to help.
    fn add_puzzle(&self, id: Name, hints: &[Meaning], next_step: Option<Move>, options: &mut Vec<Scored>) {
        let Some(progress) = self.memory.puzzles.get(&id) else { return };
        if !self.has_companion || progress.is_leading {
            if let Some(step) = next_step {
                // The risk of a puzzle's step is unknown, so it is taken to be the greatest.
                let appeal = SOLVE_APPEAL * self.courage(1.0);
                options.push(Behaviour::moving(Topic::new(Kind::Solve, id), step).scored("solve", appeal));
            }
            return;
        }
        let praise = Topic::new(Kind::Praise, id);
        if self.has_unpraised_progress(praise) {
            options.push(
                Behaviour::expressing(praise, Expression::Phrase("praise")).scored("hint", PRAISE_APPEAL),
            );
        }
        if self.percept.time - progress.step_began_at >= self.patience {
            let offer = Behaviour::expressing(Topic::new(Kind::Offer, id), Expression::Phrase("offer"));
            options.push(offer.scored("solve", TAKE_OVER_APPEAL));
        }
        let topic = Topic::new(Kind::Hint, id);
        if let Some(hint) = self.hint_to_give(topic, progress, hints, next_step) {
            let appeal = if self.is_spoken_to { ASKED_HINT_APPEAL } else { UNASKED_HINT_APPEAL };
            options.push(Behaviour::expressing(topic, Expression::Meaning(hint)).scored("hint", appeal));
        }
    }

    fn has_unpraised_progress(&self, praise: Topic) -> bool {
        let Some(progress_at) = self.memory.saw_progress_at else { return false };
        self.percept.time - progress_at < PRAISE_WITHIN
            && self.finished_at.get(&praise).is_none_or(|praised_at| *praised_at < progress_at)
    }

    fn hint_to_give(
        &self,
        topic: Topic,
        progress: &Progress,
        hints: &[Meaning],
        next_step: Option<Move>,
    ) -> Option<Meaning> {
        let next_hint = hints.get(progress.hints_given);
        if self.is_spoken_to {
            // With its hints used up, a character that is asked says outright what is to be done next.
            let solution = next_step.and_then(|step| step.deed).map(Meaning::Try);
            return next_hint.cloned().or(solution).or_else(|| hints.last().cloned());
        }
        let is_due = self.percept.time - progress.step_began_at >= HINT_COOLDOWN
            && self.has_cooled_down(topic, HINT_COOLDOWN);
        if is_due { next_hint.cloned() } else { None }
    }

    /// Adds a remark on a change of standing, and the moves that a game's advisor suggests.
    fn add_game(&self, id: Name, counsel: &Counsel, options: &mut Vec<Scored>) {
        if let Some(standing) = counsel.standing
            && Some(standing) != self.remarked_standing
        {
            let phrase = match standing {
                Standing::Ahead => "ahead",
                Standing::Even => "even",
                Standing::Behind => "behind",
            };
            let remark =
                Behaviour::expressing(Topic::new(Kind::RemarkOnStanding, id), Expression::Phrase(phrase));
            options.push(remark.scored("respond", ANNOUNCEMENT_APPEAL));
        }
        if self.has_initiative() {
            for &suggested in &counsel.moves {
                let appeal = suggested.appeal * self.courage(suggested.risk);
                options.push(Behaviour::moving(Topic::new(Kind::Play, id), suggested).scored("play", appeal));
            }
        }
    }

    /// Adds the duty of a learned role, and the first time, the announcement of that role.
    fn add_job(&self, id: Name, job: &Job, options: &mut Vec<Scored>) {
        let Some(duty) = job.duty else { return };
        let appeal = if self.team_role == Some(job.role) {
            TEAM_DUTY_APPEAL
        } else if duty.deed.is_some() {
            UNASKED_DEED_APPEAL
        } else {
            UNASKED_POST_APPEAL
        };
        options.push(Behaviour::moving(Topic::new(Kind::Work, id), duty).scored("work", appeal));

        let topic = Topic::new(Kind::AnnounceRole, job.role);
        if !self.finished_at.contains_key(&topic) {
            let announcement = Behaviour::expressing(topic, Expression::Role(job.role));
            options.push(announcement.scored("work", ANNOUNCEMENT_APPEAL));
        }
    }
}
