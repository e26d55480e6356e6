//! Keeping a mediator told of where a body is, how it stands, and what it knows of its team's subject.

use greenroom_ontology::{Constraint, Constraints};
use greenroom_world::{OwnBody, Percept, Span, Time};

use crate::messages::{Situation, SubjectSighting};
use crate::{Context, Offer};

/// Movement and health are told at most this often. A change of what is held, or of the subject, goes at once.
const MIN_INTERVAL: Span = Span::seconds(1);
/// The situation is told again this often even if nothing has changed, for a mediator that has missed it.
const MAX_INTERVAL: Span = Span::seconds(10);
/// A shorter move is not worth a message.
const NOTABLE_METRES: f32 = 2.0;
/// Health is told in tenths, so that healing does not change it in every tick.
const HEALTH_STEPS: f64 = 10.0;

#[derive(Debug, Default)]
pub(super) struct SituationSender {
    last_sent: Option<(Situation, Time)>,
    /// How many objects the body held then.
    held_count: usize,
}

impl SituationSender {
    /// Sends the situation if it has changed enough, or if it is due.
    pub(super) fn update(&mut self, subject: Option<SubjectSighting>, cx: &mut Context) {
        let percept = cx.percept();
        let Some(body) = percept.body else {
            // A body that has died is nowhere, and holds nothing.
            if self.last_sent.take().is_some() {
                send(Situation::default(), cx);
            }
            return;
        };
        let held_count = percept.objects.iter().filter(|object| object.carrier == Some(body.id)).count();
        if !self.is_due(&body, held_count, subject, cx.time()) {
            return;
        }
        let situation = Situation {
            position: Some(body.position),
            speed: Some(body.top_speed),
            facts: facts(&body, percept),
            subject,
        };
        self.last_sent = Some((situation.clone(), cx.time()));
        self.held_count = held_count;
        send(situation, cx);
    }

    /// The next time after `now` at which the situation may be due, if the percept stays as it is.
    pub(super) fn next_due(&self, now: Time) -> Option<Time> {
        let &(_, sent_at) = self.last_sent.as_ref()?;
        Some(sent_at + if now - sent_at < MIN_INTERVAL { MIN_INTERVAL } else { MAX_INTERVAL })
    }

    fn is_due(&self, body: &OwnBody, held_count: usize, subject: Option<SubjectSighting>, now: Time) -> bool {
        let Some((last, sent_at)) = &self.last_sent else { return true };
        let has_subject_changed = subject.is_some_and(|seen| {
            last.subject.is_none_or(|told| told.team != seen.team || told.state != seen.state)
        });
        if has_subject_changed || held_count != self.held_count || now - *sent_at >= MAX_INTERVAL {
            return true;
        }
        if now - *sent_at < MIN_INTERVAL {
            return false;
        }
        let has_moved = last.position.is_none_or(|told| told.distance(body.position) >= NOTABLE_METRES);
        let has_seen_subject_since = subject.is_some() && subject != last.subject;
        has_moved || has_seen_subject_since || last.facts.get("health") != Some(&health(body))
    }
}

fn send(situation: Situation, cx: &mut Context) {
    if let Some(mediator) = cx.mediator()
        && cx.directory().profile(mediator).is_some_and(|profile| profile.offers.contains(&Offer::SITUATIONS))
    {
        cx.send(mediator, situation);
    }
}

/// `health`, from 0 to 1, and `holding`: the id and the kind of each object that the body carries.
fn facts(body: &OwnBody, percept: &Percept) -> Constraints {
    let mut facts = Constraints::from([("health".to_owned(), health(body))]);
    let mut held = Vec::new();
    for object in percept.objects.iter().filter(|object| object.carrier == Some(body.id)) {
        held.extend([object.id.to_string(), object.kind.to_string()]);
    }
    held.dedup();
    if !held.is_empty() {
        facts.insert(Situation::HOLDING.to_owned(), Constraint::Words(held));
    }
    facts
}

fn health(body: &OwnBody) -> Constraint {
    Constraint::Number((f64::from(body.health) * HEALTH_STEPS).round() / HEALTH_STEPS)
}
