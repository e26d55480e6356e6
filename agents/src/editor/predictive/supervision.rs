//! Which reporters can be relied on: those that are alive, in touch, doing as told and getting somewhere.
//! A reporter that fails is suspended, with exponential backoff.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::{AgentId, Span, Time};

use crate::editor::strategy::Correspondent;
use crate::messages::Assignment;

/// A reporter fails if for this long it ignores its order, or is stuck short of its place.
const TIMEOUT: Span = Span::seconds(6);
/// A reporter that fails gets no job for this long, and for twice as long at each failure in a row.
const FIRST_SUSPENSION: Span = Span::seconds(15);
/// This caps a suspension at eight minutes.
const MAX_DOUBLINGS: u32 = 5;
/// Failures are forgotten this long after the end of the last suspension.
const FORGIVEN_AFTER: Span = Span::seconds(60);
/// A reporter that has moved this far is not stuck.
const PROGRESS_METRES: f32 = 1.5;
/// A reporter this near to where it was sent has no need to move.
const ARRIVED_METRES: f32 = 3.0;
/// The same distance for a pursuer that has its object in sight, and keeps behind it.
const FOLLOWING_METRES: f32 = 8.0;

#[derive(Default)]
pub(super) struct Supervisor {
    by_reporter: BTreeMap<AgentId, Performance>,
}

#[derive(Default)]
struct Performance {
    /// When the reporter's status last showed the order in force.
    obeyed_at: Time,
    /// When and where it last made progress, or had no need to.
    progressed_at: Time,
    progress_position: Vec3,
    suspended_until: Time,
    failures_in_a_row: u32,
    was_silent: bool,
}

impl Supervisor {
    /// Returns the indices of the reporters that can be given a job. `reporters` must be in order of name.
    pub(super) fn review(&mut self, reporters: &[Correspondent], now: Time) -> Vec<usize> {
        self.by_reporter.retain(|id, _| reporters.binary_search_by_key(id, |reporter| reporter.id).is_ok());
        let mut reliable = Vec::with_capacity(reporters.len());
        for (index, reporter) in reporters.iter().enumerate() {
            let performance = self.by_reporter.entry(reporter.id).or_insert_with(|| Performance::new(now));
            if performance.review(reporter, now) {
                reliable.push(index);
            }
        }
        reliable
    }
}

impl Performance {
    fn new(now: Time) -> Self {
        Self { obeyed_at: now, progressed_at: now, ..Self::default() }
    }

    /// Takes in the reporter's latest status, and returns whether it can be given a job.
    fn review(&mut self, reporter: &Correspondent, now: Time) -> bool {
        // Falling silent is a failure. A reporter with a bad connection is heard now and then, and would otherwise
        // be given jobs that it never hears of.
        if reporter.is_silent && !self.was_silent {
            self.fail(now);
        }
        self.was_silent = reporter.is_silent;

        let status = reporter.status;
        let position = match status.position {
            Some(position) if !reporter.is_silent && !status.is_recovering => position,
            // Nothing is expected of a reporter while it is dead, silent or healing.
            _ => {
                self.restart_timeouts(now);
                return false;
            }
        };
        if status.assigned == reporter.assignment {
            self.obeyed_at = now;
        }
        let has_moved = position.distance(self.progress_position) >= PROGRESS_METRES;
        if has_moved || is_in_place(reporter, position) || reporter.assignment == Assignment::Roam {
            self.progressed_at = now;
            self.progress_position = position;
        }

        if now > self.suspended_until + FORGIVEN_AFTER {
            self.failures_in_a_row = 0;
        }
        let round_trip = reporter.latency * 2;
        if now > self.obeyed_at.min(self.progressed_at) + TIMEOUT + round_trip {
            self.fail(now);
        }
        now >= self.suspended_until
    }

    fn fail(&mut self, now: Time) {
        let doublings = self.failures_in_a_row.min(MAX_DOUBLINGS);
        self.suspended_until = now + FIRST_SUSPENSION * 2u64.pow(doublings);
        self.failures_in_a_row += 1;
        self.restart_timeouts(now);
    }

    fn restart_timeouts(&mut self, now: Time) {
        self.obeyed_at = now;
        self.progressed_at = now;
    }
}

/// Whether a reporter is as near as it need be to where its directions send it.
fn is_in_place(reporter: &Correspondent, position: Vec3) -> bool {
    let Some(directions) = reporter.directions else { return true };
    let is_following =
        matches!(reporter.assignment, Assignment::Pursue(_)) && reporter.status.doing == reporter.assignment;
    let near_enough = if is_following { FOLLOWING_METRES } else { ARRIVED_METRES };
    position.distance(directions.go) <= near_enough
}
