//! What learners earn: players by the score, and reporters by `net` coverage.

use std::cell::RefCell;
use std::rc::Rc;

use greenroom_agents::messages::Report;
use greenroom_agents::runtime::Envelope;
use greenroom_engine::records::coverage::Entry;
use greenroom_engine::records::lines::ReportLine;
use greenroom_engine::records::{Observer, Records, coverage};
use greenroom_world::{AgentId, Event, Name, Scene, Side, Stage};

use super::learner::Seat;

pub(super) struct Rewards {
    ledger: Rc<RefCell<Ledger>>,
    is_free_for_all: bool,
    /// What each has earned so far.
    totals: Vec<f64>,
}

/// The controlled reporters' claims, scored together as the run's are.
#[derive(Default)]
struct Ledger {
    kinds: Vec<Name>,
    reporters: Vec<AgentId>,
    events: Vec<Entry>,
    /// A false claim stays so and takes no event from another, so only their number is kept.
    claims: Vec<Entry>,
    false_claims: usize,
    /// `None` if a claim has come since it was worked out.
    credit: Option<f64>,
}

struct Clerk(Rc<RefCell<Ledger>>);

impl Rewards {
    pub(super) fn new(stage: &Stage, seats: &[Seat], scene: &Scene) -> Self {
        let reporters = seats.iter().filter(|seat| seat.side == Side::Green).map(|seat| seat.agent).collect();
        let ledger = Ledger { kinds: stage.rulebook.key_events().collect(), reporters, ..Ledger::default() };
        let mut rewards = Self {
            ledger: Rc::new(ledger.into()),
            is_free_for_all: stage.rulebook.free_for_all,
            totals: vec![0.0; seats.len()],
        };
        rewards.collect(seats, scene);
        rewards
    }

    pub(super) fn observer(&self) -> Box<dyn Observer> {
        Box::new(Clerk(self.ledger.clone()))
    }

    /// What each has earned since the last call.
    pub(super) fn collect(&mut self, seats: &[Seat], scene: &Scene) -> Vec<f64> {
        let net = self.ledger.borrow_mut().net();
        let earned = |(seat, total): (&Seat, &mut f64)| {
            let now = match seat.side.opponent() {
                None => net,
                Some(_) if self.is_free_for_all => match scene.body(seat.agent) {
                    Some(body) => body.points as f64,
                    // It will come back with no points, which is no loss of its making.
                    None => {
                        *total = 0.0;
                        0.0
                    }
                },
                Some(foe) => scene.scores.of(seat.side) as f64 - scene.scores.of(foe) as f64,
            };
            now - std::mem::replace(total, now)
        };
        seats.iter().zip(&mut self.totals).map(earned).collect()
    }
}

impl Ledger {
    fn net(&mut self) -> f64 {
        let credit = *self.credit.get_or_insert_with(|| {
            let mut scored = coverage::score(&self.events, &self.claims, &self.kinds, coverage::WINDOW);
            self.false_claims += scored.false_claims.len();
            scored.false_claims.sort_unstable();
            scored.false_claims.iter().rev().for_each(|&place| _ = self.claims.remove(place));
            scored.credits.iter().sum()
        });
        credit - self.false_claims as f64
    }
}

impl Observer for Clerk {
    fn event(&mut self, event: &Event, _: &mut Records) {
        let ledger = &mut *self.0.borrow_mut();
        ledger.events.extend(ledger.kinds.contains(&event.kind).then(|| Entry::from(event)));
    }

    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        let ledger = &mut *self.0.borrow_mut();
        if let Some(Report(claim)) = envelope.open().filter(|_| ledger.reporters.contains(&envelope.from.id))
        {
            ledger.claims.push(Entry::from(&ReportLine::new(claim, envelope)));
            ledger.credit = None;
        }
    }
}
