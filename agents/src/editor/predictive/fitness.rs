//! Which reporters can be counted on: those that are alive, in touch, doing as told and getting somewhere.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::{AgentId, Span, Time};

use crate::editor::Correspondent;
use crate::messages::Assignment;

/// For how long a reporter may ignore an order, or get no nearer to its place.
const PATIENCE: Span = Span::seconds(6);
/// One that fails is left out for this long, and twice as long at each failure in a row.
const REST: Span = Span::seconds(15);
const FORGIVEN_AFTER: Span = Span::seconds(60);
const HEADWAY_METRES: f32 = 1.5;
const FOLLOWING_METRES: f32 = 8.0;
const ARRIVED_METRES: f32 = 3.0;

#[derive(Default)]
pub(super) struct Fitness(BTreeMap<AgentId, Conduct>);

#[derive(Default)]
struct Conduct {
    /// When it last showed the order in force.
    obeyed_at: Time,
    /// Where and when it was last making headway, or had no need to.
    moved: (Vec3, Time),
    rests_until: Time,
    failures: u32,
    was_silent: bool,
}

impl Fitness {
    /// Whether each can be given a job.
    pub(super) fn review(&mut self, reporters: &[Correspondent], now: Time) -> Vec<bool> {
        self.0.retain(|id, _| reporters.binary_search_by_key(id, |reporter| reporter.id).is_ok());
        reporters
            .iter()
            .map(|reporter| {
                self.0
                    .entry(reporter.id)
                    .or_insert_with(|| Conduct {
                        obeyed_at: now,
                        moved: (Vec3::ZERO, now),
                        ..Conduct::default()
                    })
                    .review(reporter, now)
            })
            .collect()
    }
}

impl Conduct {
    fn review(&mut self, reporter: &Correspondent, now: Time) -> bool {
        let Correspondent { status, assignment, directions, latency, .. } = *reporter;
        // One whose line is bad is heard now and then, and would take jobs that it never hears of.
        if reporter.is_silent && !std::mem::replace(&mut self.was_silent, true) {
            self.fail(now);
        }
        self.was_silent = reporter.is_silent;
        let Some(here) = status.position.filter(|_| !reporter.is_silent && !status.is_recovering) else {
            (self.obeyed_at, self.moved.1) = (now, now);
            return false;
        };
        if status.assigned == assignment {
            self.obeyed_at = now;
        }
        let near = if status.doing == assignment && matches!(assignment, Assignment::Pursue(_)) {
            FOLLOWING_METRES
        } else {
            ARRIVED_METRES
        };
        let is_in_place = directions.is_none_or(|directions| here.distance(directions.go) <= near);
        let has_moved = here.distance(self.moved.0) >= HEADWAY_METRES;
        if is_in_place || has_moved || assignment == Assignment::Roam {
            self.moved = (here, now);
        }
        if now > self.rests_until + FORGIVEN_AFTER {
            self.failures = 0;
        }
        if now > self.obeyed_at.min(self.moved.1) + PATIENCE + latency * 2 {
            self.fail(now);
        }
        now >= self.rests_until
    }

    fn fail(&mut self, now: Time) {
        self.rests_until = now + REST * (1 << self.failures.min(5));
        (self.obeyed_at, self.moved.1, self.failures) = (now, now, self.failures + 1);
    }
}
