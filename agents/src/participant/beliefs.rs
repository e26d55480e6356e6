//! What a participant believes of the objects, its side and its enemies. Any of it may be out of date.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, ObjectState, Percept, Scores, SeenObject, Span, Time};

use super::Task;
use super::playbook::Playbook;
use crate::messages::{Callout, Trace, Whereabouts};
use crate::runtime::Context;

/// With no word of an object for this long, it has most likely gone home.
const STALE_AFTER: Span = Span::seconds(30);
const DEADLOCK_AFTER: Span = Span::seconds(50);
const MATE_LOST_AFTER: Span = Span::seconds(3);
const THREAT_LASTS: Span = Span::seconds(4);
/// A body that is hit from out of sight supposes the shooter to be this far off.
const UNSEEN_SHOOTER_METRES: f32 = 10.0;

#[derive(Debug)]
struct Tracked {
    trace: Trace,
    home: Vec3,
    /// Seen first hand since the last callout.
    is_news: bool,
}

/// A living player of the same side, as it last called out.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mate {
    pub(super) position: Vec3,
    pub(super) task: Task,
    heard_at: Time,
}

#[derive(Debug)]
pub(super) struct Beliefs {
    objects: Vec<Tracked>,
    mates: BTreeMap<AgentId, Mate>,
    threat: Option<(Vec3, Time)>,
    scores: Option<Scores>,
    was_alive: bool,
    /// When any object was last believed to be away from home.
    last_stir: Time,
}

impl Beliefs {
    pub(super) fn new(playbook: &Playbook) -> Self {
        let mut objects: Vec<Tracked> = Vec::new();
        for errand in &playbook.errands {
            if objects.iter().all(|tracked| tracked.trace.object != errand.object) {
                let trace =
                    Trace { object: errand.object, time: Time::START, whereabouts: at_home(errand.home) };
                objects.push(Tracked { trace, home: errand.home, is_news: false });
            }
        }
        Self {
            objects,
            mates: BTreeMap::new(),
            threat: None,
            scores: None,
            was_alive: false,
            last_stir: Time::START,
        }
    }

    /// The latest word of an object. `None` means that it is away, nobody knows where.
    pub(super) fn whereabouts(&self, object: Name) -> Option<(Whereabouts, Time)> {
        let trace = self.objects.iter().map(|tracked| tracked.trace).find(|trace| trace.object == object)?;
        Some((trace.whereabouts?, trace.time))
    }

    pub(super) fn mates(&self, now: Time) -> impl Iterator<Item = (AgentId, Mate)> {
        self.mates
            .iter()
            .filter(move |(_, mate)| now - mate.heard_at < MATE_LOST_AFTER)
            .map(|(id, mate)| (*id, *mate))
    }

    /// Whether neither side has got through for so long that it is time to try something else.
    pub(super) fn is_deadlocked(&self, now: Time) -> bool {
        now - self.last_stir > DEADLOCK_AFTER
    }

    /// Where an enemy was just now.
    pub(super) fn threat(&self, now: Time) -> Option<Vec3> {
        self.threat.filter(|(_, time)| now - *time < THREAT_LASTS).map(|(position, _)| position)
    }

    /// Takes in a percept. True if that calls for thinking again and telling the side.
    pub(super) fn observe(&mut self, cx: &Context, playbook: &Playbook) -> bool {
        let percept = cx.percept();
        let is_alive = percept.body.is_some();
        let mut changed = std::mem::replace(&mut self.was_alive, is_alive) != is_alive;
        let before = self.scores.replace(percept.scores).unwrap_or(percept.scores);
        for tracked in &mut self.objects {
            let state = tracked.state();
            let errand = playbook.errands.iter().find(|errand| errand.object == tracked.trace.object);
            let scorer = errand.and_then(|errand| errand.destination).map(|(_, side)| side);
            let delivered = scorer.is_some_and(|side| percept.scores.of(side) > before.of(side));
            if delivered
                || state != Some(ObjectState::HOME) && percept.time - tracked.trace.time > STALE_AFTER
            {
                (tracked.trace.whereabouts, tracked.trace.time) = (at_home(tracked.home), percept.time);
            }
            if let Some(whereabouts) = tracked.look(percept, cx.id()) {
                (tracked.trace.whereabouts, tracked.trace.time, tracked.is_news) =
                    (whereabouts, percept.time, true);
            }
            changed |= tracked.state() != state;
            if tracked.state() != Some(ObjectState::HOME) {
                self.last_stir = percept.time;
            }
        }
        let Some(body) = percept.body else {
            self.threat = None;
            return changed;
        };
        let seen = percept.sightings.iter().find(|sighting| Some(sighting.side) == body.side.opponent());
        let felt = || body.hit_from.map(|direction| body.position + direction * UNSEEN_SHOOTER_METRES);
        if let Some(position) = seen.map(|enemy| enemy.position).or_else(felt) {
            self.threat = Some((position, percept.time));
        }
        changed
    }

    /// Takes in a teammate's callout. True if an object's state is not what was believed.
    pub(super) fn hear(&mut self, callout: &Callout, from: AgentId, now: Time) -> bool {
        match callout.position {
            Some(position) => self.mates.insert(from, Mate { position, task: callout.task, heard_at: now }),
            None => self.mates.remove(&from),
        };
        let mut changed = false;
        for trace in &callout.traces {
            let is_older = |tracked: &&mut Tracked| {
                tracked.trace.object == trace.object && tracked.trace.time < trace.time
            };
            if let Some(tracked) =
                self.objects.iter_mut().find(is_older).filter(|tracked| tracked.learns_from(trace))
            {
                let state = tracked.state();
                (tracked.trace, tracked.is_news) = (*trace, false);
                changed |= tracked.state() != state;
            }
        }
        changed
    }

    /// What was seen first hand since this was last asked.
    pub(super) fn take_news(&mut self) -> Vec<Trace> {
        self.objects
            .iter_mut()
            .filter_map(|tracked| std::mem::take(&mut tracked.is_news).then_some(tracked.trace))
            .collect()
    }
}

impl Tracked {
    fn state(&self) -> Option<Name> {
        self.trace.whereabouts.map(|whereabouts| whereabouts.state)
    }

    /// An empty home says nothing new to one who knows where the object is instead.
    fn learns_from(&self, trace: &Trace) -> bool {
        trace.whereabouts.is_some() || self.state().is_none_or(|state| state == ObjectState::HOME)
    }

    /// What this percept shows of the object, if anything.
    fn look(&self, percept: &Percept, me: AgentId) -> Option<Option<Whereabouts>> {
        if let Some(&SeenObject { state, position, carrier, .. }) = percept.object(self.trace.object) {
            return Some(Some(Whereabouts { state, position, carrier }));
        }
        let believed = self.trace.whereabouts;
        let Some(body) = percept.body else {
            let held = believed.filter(|believed| believed.carrier == Some(me))?;
            return Some(Some(Whereabouts { state: ObjectState::DROPPED, carrier: None, ..held }));
        };
        let is_at = |place: Vec3| body.position.distance(place) < Body::AWARENESS / 2.0;
        match believed {
            Some(lying) if lying.state == ObjectState::DROPPED => {
                is_at(lying.position).then(|| at_home(self.home))
            }
            Some(held) if held.state == ObjectState::CARRIED => None,
            // Whatever else stands at its home shows that its home is in view.
            _ => (is_at(self.home) || percept.objects.iter().any(|other| other.position == self.home))
                .then_some(None),
        }
    }
}

fn at_home(position: Vec3) -> Option<Whereabouts> {
    Some(Whereabouts { state: ObjectState::HOME, position, carrier: None })
}
