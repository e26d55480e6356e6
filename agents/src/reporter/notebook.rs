//! A reporter's notes: for how long it saw each object in each state.

use greenroom_world::{ObjectState, Percept, Side, Span, Stage, Time};

use crate::messages::{Notes, Spell, Whereabouts};
use crate::subjects::{Subject, subjects};

/// The editor steers other reporters by where a carried object is.
const SEND_CARRIED_EVERY: Span = Span::millis(500);
const MAX_PLAYERS: usize = 12;

#[derive(Debug)]
pub(super) struct Notebook {
    /// Each with its spell as of the last tick, if it was in sight then.
    pages: Vec<(Subject, Option<Spell>)>,
    unsent: Vec<Spell>,
    sent_at: Time,
}

impl Notebook {
    pub(super) fn new(stage: &Stage) -> Self {
        let pages = subjects(stage).into_iter().map(|subject| (subject, None)).collect();
        Self { pages, unsent: Vec::new(), sent_at: Time::START }
    }

    /// Takes in one tick. Gives notes at once when what it sees changes, and otherwise along with a status.
    pub(super) fn observe(&mut self, percept: &Percept, is_sending_anyway: bool) -> Option<Notes> {
        let (now, mut has_changed, mut every) = (percept.time, false, None);
        for (subject, last) in &mut self.pages {
            let seen = percept.object(subject.object.id).map(Whereabouts::from);
            let sees_home = || subject.place.is_some_and(|place| percept.object(place).is_some());
            let spell = (seen.is_some() || sees_home()).then(|| Spell::new(subject.object.id, now, seen));
            let goes_on = last.zip(spell).is_some_and(|(last, spell)| last.runs_into(&spell));
            has_changed |= !goes_on && (last.is_some() || spell.is_some());
            if seen.is_some_and(|seen| seen.state == ObjectState::CARRIED) {
                every = Some(SEND_CARRIED_EVERY);
            }
            *last = spell;
            let Some(spell) = spell else { continue };
            match self.unsent.iter_mut().rfind(|open| goes_on && open.object == spell.object) {
                Some(open) => *open = Spell { since: open.since, ..spell },
                None => self.unsent.push(spell),
            }
        }
        if !has_changed && !is_sending_anyway && every.is_none_or(|every| now - self.sent_at < every) {
            return None;
        }
        self.sent_at = now;
        let players = percept.sightings.iter().filter(|other| other.side != Side::Green);
        let notes = Notes {
            spells: std::mem::take(&mut self.unsent),
            players: players.map(|player| player.position).take(MAX_PLAYERS).collect(),
        };
        (notes != Notes::default()).then_some(notes)
    }
}
