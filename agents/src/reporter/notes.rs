//! A reporter's notes: for how long it saw each object in each state. What it sees in each tick is run-length
//! encoded into spells, which are sent to the editor in batches.

use greenroom_world::{ObjectState, Percept, Side, Span, Stage, Time};

use crate::messages::{Notes, Spell, Whereabouts};
use crate::subjects::{Subject, subjects};

/// Notes go this often while a carried object is in sight, since the editor steers other reporters by its position.
const SEND_CARRIED_EVERY: Span = Span::millis(500);
/// Only the nearest players' positions are sent, which keeps notes small in a crowd.
const MAX_PLAYERS: usize = 12;

#[derive(Debug)]
pub(super) struct NoteTaker {
    objects: Vec<NotedObject>,
    unsent: Vec<Spell>,
    sent_at: Time,
}

#[derive(Debug)]
struct NotedObject {
    subject: Subject,
    /// What was seen in the last tick, if the object or its empty home was in sight.
    last_seen: Option<Spell>,
}

impl NoteTaker {
    pub(super) fn new(stage: &Stage) -> Self {
        let objects =
            subjects(stage).into_iter().map(|subject| NotedObject { subject, last_seen: None }).collect();
        Self { objects, unsent: Vec::new(), sent_at: Time::START }
    }

    /// Takes in one tick. Returns notes at once when what is seen changes, and otherwise along with a status.
    pub(super) fn observe(&mut self, percept: &Percept, has_sent_status: bool) -> Option<Notes> {
        let mut has_changed = false;
        let mut sees_carried_object = false;
        for object in &mut self.objects {
            let seen = spell_of_this_tick(&object.subject, percept);
            let previous = std::mem::replace(&mut object.last_seen, seen);
            let Some(spell) = seen else {
                has_changed |= previous.is_some();
                continue;
            };
            let continues = previous.is_some_and(|previous| previous.runs_into(&spell));
            has_changed |= !continues;
            sees_carried_object |= spell.whereabouts.is_some_and(|seen| seen.state == ObjectState::CARRIED);
            if continues
                && let Some(unsent) = self.unsent.iter_mut().rfind(|unsent| unsent.object == spell.object)
            {
                *unsent = Spell { since: unsent.since, ..spell };
            } else {
                self.unsent.push(spell);
            }
        }

        let is_position_due = sees_carried_object && percept.time - self.sent_at >= SEND_CARRIED_EVERY;
        if has_changed || has_sent_status || is_position_due { self.take_notes(percept) } else { None }
    }

    /// Notes that all that was seen in the last step stayed so until `through`, while the reporter slept.
    pub(super) fn extend_spells(&mut self, through: Time) {
        for spell in self.objects.iter_mut().filter_map(|object| object.last_seen.as_mut()) {
            *spell = Spell { since: spell.through + Span::TICK, through, ..*spell };
            match self.unsent.iter_mut().rfind(|unsent| unsent.object == spell.object) {
                Some(unsent) => unsent.through = through,
                None => self.unsent.push(*spell),
            }
        }
    }

    /// The unsent spells and the players now in sight, unless there are none of either.
    fn take_notes(&mut self, percept: &Percept) -> Option<Notes> {
        self.sent_at = percept.time;
        let players = percept.sightings.iter().filter(|other| other.side != Side::Green);
        let notes = Notes {
            spells: std::mem::take(&mut self.unsent),
            players: players.map(|player| player.position).take(MAX_PLAYERS).collect(),
        };
        (notes != Notes::default()).then_some(notes)
    }
}

/// A spell of one moment, if the object is in sight, or its home is in sight without it.
fn spell_of_this_tick(subject: &Subject, percept: &Percept) -> Option<Spell> {
    let id = subject.object.id;
    if let Some(object) = percept.object(id) {
        return Some(Spell::new(id, percept.time, Some(Whereabouts::from(object))));
    }
    let sees_home = subject.watched_place.is_some_and(|place| percept.object(place).is_some());
    sees_home.then(|| Spell::new(id, percept.time, None))
}
