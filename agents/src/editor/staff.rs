//! An editor's reporters: what each last said, and getting orders through to it.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::{AgentId, Span, Time};

use super::Correspondent;
use crate::messages::{Assign, Assignment, Directions, Status};
use crate::runtime::{Context, Offer};

/// A reporter that misses two statuses running is out of touch.
const SILENCE: Span = Span::seconds(5);
/// A status does not show directions, so those that may have been lost are sent again.
const REPEAT_EVERY: Span = Span::seconds(5);
/// A look that takes longer would come too late to settle anything.
const ERRAND_FOR: Span = Span::seconds(10);

#[derive(Default)]
pub(super) struct Staff {
    /// Those who have sent a status, in order of name.
    pub(super) reporters: Vec<Correspondent>,
    lines: BTreeMap<AgentId, Line>,
}

struct Line {
    heard_at: Time,
    sent: (Assign, Time),
    /// Whether its latest status shows an order that is not the one in force.
    needs_reminding: bool,
    /// Where it is to have a look, and until when.
    errand: Option<(Vec3, Time)>,
}

impl Staff {
    pub(super) fn hear(&mut self, status: Status, id: AgentId, cx: &Context) {
        let place =
            self.reporters.binary_search_by_key(&id, |reporter| reporter.id).unwrap_or_else(|place| {
                self.reporters.insert(
                    place,
                    Correspondent { latency: cx.latency(id), ..Correspondent::new(id, status) },
                );
                place
            });
        self.reporters[place].status = status;
        let sent = (Assign::new(status.assigned), cx.time());
        let line = self.lines.entry(id).or_insert(Line {
            heard_at: cx.time(),
            sent,
            needs_reminding: false,
            errand: None,
        });
        line.heard_at = cx.time();
        line.needs_reminding |= status.assigned != self.reporters[place].assignment;
    }

    /// Drops those who have left, and marks those who are out of touch.
    pub(super) fn call_the_roll(&mut self, cx: &Context) {
        let present = cx.directory().offering(Offer::REPORTER);
        self.lines.retain(|id, _| present.binary_search_by_key(id, |profile| profile.id).is_ok());
        self.reporters.retain_mut(|reporter| {
            let Some(line) = self.lines.get(&reporter.id) else { return false };
            reporter.is_silent = cx.time() > line.heard_at + SILENCE + reporter.latency;
            true
        });
    }

    /// Sends the nearest reporter that has nothing else to do, if it can be there in time. True if it did.
    pub(super) fn send_to_look(&mut self, place: Vec3, cx: &Context) -> bool {
        let (space, physics) = (cx.space(), &cx.setting().stage.physics);
        let errands = || self.lines.values().filter_map(|line| line.errand);
        if errands().any(|(other, _)| other.distance(place) < physics.recognition) {
            return false;
        }
        let is_idle = |(reporter, line): &(&Correspondent, &mut Line)| {
            reporter.assignment == Assignment::Roam
                && reporter.is_available()
                && !reporter.is_silent
                && line.errand.is_none()
        };
        let idle = self.reporters.iter().zip(self.lines.values_mut()).filter(is_idle);
        let by_distance = idle
            .filter_map(|(reporter, line)| Some((space.distance(reporter.status.position?, place), line)));
        let in_time = physics.sight + physics.speed * ERRAND_FOR.as_seconds() as f32;
        let nearest = by_distance.filter(|(metres, _)| *metres < in_time).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.map(|(_, line)| line.errand = Some((place, cx.time() + ERRAND_FOR))).is_some()
    }

    pub(super) fn send_orders(&mut self, cx: &mut Context) {
        let now = cx.time();
        for (reporter, line) in self.reporters.iter().zip(self.lines.values_mut()) {
            line.errand.take_if(|(place, until)| {
                let has_arrived = reporter.status.position.is_none_or(|here| here.distance(*place) < 2.0);
                now >= *until || has_arrived || reporter.assignment != Assignment::Roam
            });
            let errand = line.errand.map(|(place, _)| Directions::new(place, place));
            let order =
                Assign { assignment: reporter.assignment, directions: errand.or(reporter.directions) };
            let (sent, sent_at) = line.sent;
            let is_stale = order.directions.is_some() && now - sent_at >= REPEAT_EVERY;
            if std::mem::take(&mut line.needs_reminding) || order != sent || is_stale {
                line.sent = (order, now);
                cx.send(reporter.id, order);
            }
        }
    }
}
