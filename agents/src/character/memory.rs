//! What a character keeps of the annotations that it has met, and how its puzzles are coming along.

use std::collections::BTreeMap;

use greenroom_world::annotations::{Act, Advice, Meaning, Move, Reading};
use greenroom_world::{Name, Percept, Span, Stage, Time};

/// An event calls for an answer only for so long.
const FRESH_FOR: Span = Span::seconds(3);

#[derive(Debug, Default)]
pub(super) struct Memory {
    /// The answers that events have suggested, and when.
    pub(super) prompts: Vec<(Reading, Time)>,
    /// By annotation: each role that it has learned, with its last duty and when it was told of that.
    pub(super) jobs: BTreeMap<Name, (Name, Option<Move>, Time)>,
    pub(super) puzzles: BTreeMap<Name, Progress>,
    /// When somebody else last got a step further.
    pub(super) saw_progress_at: Option<Time>,
}

#[derive(Debug)]
pub(super) struct Progress {
    step: usize,
    pub(super) since: Time,
    pub(super) hints_given: usize,
    /// Whether it has taken over.
    pub(super) is_leading: bool,
}

impl Memory {
    pub(super) fn take_in(&mut self, percept: &Percept, stage: &Stage, keeps_for: Span, has_company: bool) {
        let (now, others_act) = (percept.time, percept.sightings.iter().any(|other| other.deed.is_some()));
        self.prompts.retain(|(_, time)| now - *time < FRESH_FOR);
        // A deed is for the spot where it was suggested, and a post can be gone back to.
        for (_, duty, told_at) in self.jobs.values_mut() {
            duty.take_if(|duty| duty.deed.is_some() || now - *told_at > keeps_for);
        }
        for reading in &percept.annotations {
            match reading.advice {
                Advice::Response { .. } if reading.is_passing => self.prompts.push((reading.clone(), now)),
                Advice::Role { role, next } => _ = self.jobs.insert(reading.id, (role, next, now)),
                Advice::Problem { step, ref hints, .. } => {
                    let fresh = |is_leading| Progress { step, since: now, hints_given: 0, is_leading };
                    let progress = self.puzzles.entry(reading.id).or_insert(fresh(false));
                    let is_by_another = others_act && has_company;
                    if step != progress.step {
                        self.saw_progress_at = (is_by_another && step > progress.step).then_some(now);
                        *progress = fresh(progress.is_leading && !is_by_another);
                    }
                    let untold = hints.iter().skip(progress.hints_given);
                    progress.hints_given +=
                        untold.take_while(|hint| is_to_come_here(hint, percept, stage)).count();
                }
                _ => {}
            }
        }
    }
}

fn is_to_come_here(hint: &Meaning, percept: &Percept, stage: &Stage) -> bool {
    let (Meaning::Try(Act { verb, target }), Some(body)) = (hint, percept.body) else { return false };
    *verb == Act::GO
        && stage.space.marks().iter().any(|mark| mark.kind == *target && mark.position == body.position)
}
