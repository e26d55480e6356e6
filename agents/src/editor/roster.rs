//! An editor's roster of reporters: what each last said of itself, and delivering its orders over a network that
//! may lose them.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::{AgentId, Span, Time};

use super::strategy::Correspondent;
use crate::messages::{Assign, Assignment, Claim, Directions, Status};
use crate::runtime::{Context, Offer};

/// A reporter that sends no status for this long has missed two running, and counts as silent.
const STATUS_TIMEOUT: Span = Span::seconds(5);
/// A status does not show directions, so they are sent again this often in case they were lost.
const RESEND_DIRECTIONS_EVERY: Span = Span::seconds(5);
/// A check that takes longer than this would come too late to settle a story.
const CHECK_TIMEOUT: Span = Span::seconds(10);
/// A reporter that is this near to the place that it is checking has arrived.
const CHECK_ARRIVED_METRES: f32 = 2.0;
/// No body is faster than this multiple of the world's speed.
const MAX_PACE: f32 = 2.5;

#[derive(Default)]
pub(super) struct Roster {
    /// The reporters that have sent a status, in order of name. Strategies read and change these.
    pub(super) reporters: Vec<Correspondent>,
    /// One entry for each of `reporters`, and so in the same order.
    contacts: BTreeMap<AgentId, Contact>,
}

/// The state of the editor's exchange of messages with one reporter.
struct Contact {
    heard_at: Time,
    last_order: Assign,
    last_order_sent_at: Time,
    /// Whether its latest status shows an assignment that is not the one in force.
    needs_reminding: bool,
    check: Option<Check>,
}

/// A trip to look at the place of a story that is in doubt.
#[derive(Clone, Copy)]
struct Check {
    place: Vec3,
    deadline: Time,
}

impl Roster {
    /// Records a reporter's status, and adds the reporter if it is new.
    pub(super) fn record_status(&mut self, status: Status, id: AgentId, cx: &Context) {
        let index = match self.reporters.binary_search_by_key(&id, |reporter| reporter.id) {
            Ok(index) => index,
            Err(index) => {
                let reporter = Correspondent { latency: cx.latency(id), ..Correspondent::new(id, status) };
                self.reporters.insert(index, reporter);
                index
            }
        };
        let reporter = &mut self.reporters[index];
        reporter.status = status;

        let contact = self.contacts.entry(id).or_insert(Contact {
            heard_at: cx.time(),
            last_order: Assign::new(status.assigned),
            last_order_sent_at: cx.time(),
            needs_reminding: false,
            check: None,
        });
        contact.heard_at = cx.time();
        if status.assigned != contact.last_order.assignment {
            contact.needs_reminding = true;
        }
    }

    /// Drops the reporters that have left the society, and marks those that are silent.
    pub(super) fn refresh(&mut self, cx: &Context) {
        let present = cx.directory().offering(Offer::REPORTER);
        self.contacts.retain(|id, _| present.binary_search_by_key(id, |profile| profile.id).is_ok());
        self.reporters.retain_mut(|reporter| {
            let Some(contact) = self.contacts.get(&reporter.id) else { return false };
            reporter.is_silent = cx.time() > contact.heard_at + STATUS_TIMEOUT + reporter.latency;
            true
        });
    }

    /// Whether a source may have been near enough to see the incident that it reports. That is so of any source that
    /// has not said where it is.
    pub(super) fn may_have_seen(&self, source: AgentId, claim: &Claim, cx: &Context) -> bool {
        let stage = &cx.setting().stage;
        let Some((kind, _)) = stage.rulebook.incident_event(claim.kind) else { return true };
        let Some(reporter) = self.reporters.iter().find(|reporter| reporter.id == source) else {
            return true;
        };
        let (Some(position), Some(place)) = (reporter.status.position, stage.place_of(claim.subject)) else {
            return true;
        };
        let heard_at = self.contacts.get(&source).map_or(Time::START, |contact| contact.heard_at);
        let noticed_at = claim.noticed(cx.time());
        let time_apart = (noticed_at - heard_at).max(heard_at - noticed_at) + reporter.latency + Span::TICK;
        let may_have_moved = MAX_PACE * stage.physics.speed * time_apart.as_seconds() as f32;
        let range = stage.rulebook.incidents[&kind].seen_from.unwrap_or(0.0).max(stage.physics.sight);
        stage.space.offset(position, place).length() <= range + may_have_moved
    }

    /// Sends the nearest idle reporter to look at a place. Returns false if somebody is already going near there,
    /// or if nobody could have it in sight in time.
    pub(super) fn send_to_check(&mut self, place: Vec3, cx: &Context) -> bool {
        let physics = &cx.setting().stage.physics;
        let mut checks = self.contacts.values().filter_map(|contact| contact.check);
        if checks.any(|check| check.place.distance(place) < physics.recognition) {
            return false;
        }
        let mut nearest = None;
        let mut metres_to_beat = physics.sight + physics.speed * CHECK_TIMEOUT.as_seconds() as f32;
        for (reporter, contact) in self.reporters.iter().zip(self.contacts.values_mut()) {
            let is_idle = reporter.assignment == Assignment::Roam
                && reporter.is_available()
                && !reporter.is_silent
                && contact.check.is_none();
            if is_idle && let Some(position) = reporter.status.position {
                let metres = cx.space().distance(position, place);
                if metres < metres_to_beat {
                    metres_to_beat = metres;
                    nearest = Some((reporter.id, contact));
                }
            }
        }
        let Some((reporter, contact)) = nearest else { return false };
        tracing::debug!(%reporter, %place, "sends a reporter to check a story");
        contact.check = Some(Check { place, deadline: cx.time() + CHECK_TIMEOUT });
        true
    }

    /// Sends each reporter its order, if that has changed or may have been lost. `urgent_jobs` come before what the
    /// strategy has assigned.
    pub(super) fn send_orders(&mut self, urgent_jobs: &BTreeMap<AgentId, Assignment>, cx: &mut Context) {
        let now = cx.time();
        for (reporter, contact) in self.reporters.iter().zip(self.contacts.values_mut()) {
            if contact.check.is_some_and(|check| check.is_over(reporter, now)) {
                contact.check = None;
            }
            let directions = match contact.check {
                Some(check) => Some(Directions::new(check.place, check.place)),
                None => reporter.directions,
            };
            let order = match urgent_jobs.get(&reporter.id) {
                Some(&job) if job != reporter.assignment => Assign::new(job),
                _ => Assign { assignment: reporter.assignment, directions },
            };
            let is_time_to_resend =
                order.directions.is_some() && now - contact.last_order_sent_at >= RESEND_DIRECTIONS_EVERY;
            if contact.needs_reminding || order != contact.last_order || is_time_to_resend {
                contact.needs_reminding = false;
                contact.last_order = order;
                contact.last_order_sent_at = now;
                cx.send(reporter.id, order);
            }
        }
    }
}

impl Check {
    /// A check ends when its time is up, or its reporter arrives, dies or is given a job.
    fn is_over(&self, reporter: &Correspondent, now: Time) -> bool {
        let Some(position) = reporter.status.position else { return true };
        now >= self.deadline
            || position.distance(self.place) < CHECK_ARRIVED_METRES
            || reporter.assignment != Assignment::Roam
    }
}
