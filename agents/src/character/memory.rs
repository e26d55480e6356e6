//! What a character remembers of the annotations that it has met: prompts, roles and puzzles.

use std::collections::BTreeMap;

use greenroom_world::annotations::{Act, Advice, Meaning, Move, Reading};
use greenroom_world::{Name, Percept, Span, Stage, Time};

/// A response to an event would look odd after this long.
const PROMPT_LASTS: Span = Span::seconds(3);

#[derive(Debug, Default)]
pub(super) struct Memory {
    pub(super) prompts: Vec<Prompt>,
    /// The roles that the character has learned, by the id of the annotation that taught each.
    pub(super) jobs: BTreeMap<Name, Job>,
    /// The puzzles that it has met, by the id of their annotation.
    pub(super) puzzles: BTreeMap<Name, Progress>,
    /// When a companion last got a step further in a puzzle.
    pub(super) saw_progress_at: Option<Time>,
}

/// A response that a passing event has suggested.
#[derive(Debug)]
pub(super) struct Prompt {
    pub(super) reading: Reading,
    received_at: Time,
}

/// A role that an annotation has taught, with the latest duty that it gave.
#[derive(Debug)]
pub(super) struct Job {
    pub(super) role: Name,
    pub(super) duty: Option<Move>,
    told_at: Time,
}

/// How far a puzzle has got.
#[derive(Debug)]
pub(super) struct Progress {
    step: usize,
    pub(super) step_began_at: Time,
    pub(super) hints_given: usize,
    /// Whether the character has taken the puzzle over from its companion.
    pub(super) is_leading: bool,
}

impl Progress {
    fn new(step: usize, now: Time, is_leading: bool) -> Self {
        Self { step, step_began_at: now, hints_given: 0, is_leading }
    }
}

impl Memory {
    /// Forgets what has expired, and takes in this tick's annotations.
    pub(super) fn update(&mut self, percept: &Percept, stage: &Stage, keeps_for: Span, has_companion: bool) {
        let now = percept.time;
        self.prompts.retain(|prompt| now - prompt.received_at < PROMPT_LASTS);
        // A deed holds only where it was suggested, while a post to stand at can be gone back to.
        for job in self.jobs.values_mut() {
            let is_deed = job.duty.is_some_and(|duty| duty.deed.is_some());
            if is_deed || now - job.told_at > keeps_for {
                job.duty = None;
            }
        }
        let is_companion_acting = has_companion && percept.sightings.iter().any(|other| other.deed.is_some());
        for reading in &percept.annotations {
            match reading.advice {
                Advice::Response { .. } if reading.is_passing => {
                    self.prompts.push(Prompt { reading: reading.clone(), received_at: now });
                }
                Advice::Role { role, next } => {
                    self.jobs.insert(reading.id, Job { role, duty: next, told_at: now });
                }
                Advice::Problem { step, ref hints, .. } => {
                    let progress = self.puzzles.entry(reading.id).or_insert(Progress::new(step, now, false));
                    if step != progress.step {
                        let has_companion_advanced = is_companion_acting && step > progress.step;
                        self.saw_progress_at = has_companion_advanced.then_some(now);
                        // A companion who acts takes the lead back.
                        *progress = Progress::new(step, now, progress.is_leading && !is_companion_acting);
                    }
                    // A hint to go to where the character already stands is skipped.
                    let remaining = hints.iter().skip(progress.hints_given);
                    progress.hints_given +=
                        remaining.take_while(|hint| leads_here(hint, percept, stage)).count();
                }
                _ => {}
            }
        }
    }
}

/// Whether a hint says to go to the mark at which the body stands.
fn leads_here(hint: &Meaning, percept: &Percept, stage: &Stage) -> bool {
    let Meaning::Try(Act { verb, target }) = hint else { return false };
    let Some(body) = percept.body else { return false };
    *verb == Act::GO
        && stage.space.marks().iter().any(|mark| mark.kind == *target && mark.position == body.position)
}
