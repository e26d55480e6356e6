//! What a participant believes of the objects, its side and its enemies. Any of it may be out of date.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, ObjectState, Percept, Phase, Scores, SeenObject, Sound, Span, Time};

use super::Task;
use super::choice::Plan;
use super::playbook::{Playbook, Target};
use crate::messages::{Callout, Trace, Whereabouts};
use crate::runtime::{Context, Notion};

/// With no word of an object for this long, it has most likely gone home.
const STALE_AFTER: Span = Span::seconds(30);
const DEADLOCK_AFTER: Span = Span::seconds(50);
const MATE_LOST_AFTER: Span = Span::seconds(3);
const THREAT_LASTS: Span = Span::seconds(4);
const LEAD_LASTS: Span = Span::seconds(10);
/// An item that takes longer to reach is across water or up a ledge, and is given up for a while.
const FETCH_WITHIN: Span = Span::seconds(7);
const GIVE_UP_FOR: Span = Span::seconds(20);
/// A body that is hit from out of sight supposes the shooter to be this far off.
const UNSEEN_SHOOTER_METRES: f32 = 10.0;

#[derive(Debug)]
struct Tracked {
    trace: Trace,
    target: Target,
    /// Seen first hand since the last callout.
    is_news: bool,
}

/// A living player of the same side, as it last called out.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mate {
    pub(super) position: Vec3,
    pub(super) task: Task,
    pub(super) target: Option<Name>,
    heard_at: Time,
}

#[derive(Debug, Default)]
pub(super) struct Beliefs {
    objects: Vec<Tracked>,
    mates: BTreeMap<AgentId, Mate>,
    threat: Option<(Vec3, Time)>,
    /// Where an enemy was lately seen or heard, by anybody of the side.
    lead: Option<(Vec3, Time)>,
    /// The item that it is after, and since when.
    sought: Option<(Name, Time)>,
    given_up: Vec<(Name, Time)>,
    /// Chooses among equal errands. It is drawn again for each phase.
    whim: usize,
    scores: Option<Scores>,
    phase: Option<Phase>,
    was_alive: bool,
    /// When any object was last believed to be away from home.
    last_stir: Time,
}

impl Beliefs {
    pub(super) fn new(playbook: &Playbook) -> Self {
        let track = |&target: &Target| {
            let trace = Trace { object: target.id, time: Time::START, whereabouts: as_at_first(target) };
            Tracked { trace, target, is_news: false }
        };
        Self { objects: playbook.targets.iter().map(track).collect(), ..Self::default() }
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

    /// Where to look for an enemy.
    pub(super) fn lead(&self, now: Time) -> Option<Vec3> {
        self.lead.filter(|(_, time)| now - *time < LEAD_LASTS).map(|(position, _)| position)
    }

    pub(super) fn notions(&self, now: Time) -> Vec<Notion> {
        let object = |Tracked { trace, .. }: &Tracked| {
            let state = trace.whereabouts.map_or(Name::fixed("missing"), |seen| seen.state);
            Notion::new(trace.object, state, trace.whereabouts.map(|seen| seen.position)).as_of(trace.time)
        };
        let threat = self
            .threat(now)
            .map(|place| Notion::new(Name::fixed("an enemy"), Name::fixed("near"), Some(place)));
        self.objects.iter().take(16).map(object).chain(threat).collect()
    }

    pub(super) fn whim(&self) -> usize {
        self.whim
    }

    pub(super) fn has_given_up(&self, item: Name, now: Time) -> bool {
        self.given_up.iter().any(|&(id, time)| id == item && now - time < GIVE_UP_FOR)
    }

    /// Takes in a percept. True if that calls for thinking again and telling the side.
    pub(super) fn observe(&mut self, cx: &mut Context, plan: Plan) -> bool {
        let percept = cx.percept();
        let is_alive = percept.body.is_some();
        let is_new_phase = std::mem::replace(&mut self.phase, percept.phase) != percept.phase;
        if is_new_phase {
            (self.whim, self.threat, self.lead) = (cx.rng().below(1 << 16), None, None);
        }
        let has_moved_on = self.watch_objects(percept, cx.id(), is_new_phase);
        let is_done = self.watch_item(percept, plan);
        self.watch_foes(cx);
        std::mem::replace(&mut self.was_alive, is_alive) != is_alive
            || is_new_phase
            || has_moved_on
            || is_done
    }

    /// True if an object's state is not what was believed.
    fn watch_objects(&mut self, percept: &Percept, me: AgentId, is_new_phase: bool) -> bool {
        let (now, mut changed) = (percept.time, false);
        let before = self.scores.replace(percept.scores).unwrap_or(percept.scores);
        for tracked in &mut self.objects {
            let (state, target) = (tracked.state(), tracked.target);
            let is_back = match target.destination {
                _ if !target.is_known => false,
                Some((_, side)) if target.is_sole_prize && percept.scores.of(side) > before.of(side) => true,
                Some(_) => state != Some(ObjectState::HOME) && now - tracked.trace.time > STALE_AFTER,
                None => target.is_portable && is_new_phase,
            };
            if is_back {
                (tracked.trace.whereabouts, tracked.trace.time) = (as_at_first(target), now);
            }
            if let Some(whereabouts) = tracked.look(percept, me) {
                (tracked.trace.whereabouts, tracked.trace.time, tracked.is_news) = (whereabouts, now, true);
            }
            changed |= tracked.state() != state;
            if target.is_portable && tracked.state() != Some(ObjectState::HOME) {
                self.last_stir = now;
            }
        }
        changed
    }

    /// True if the item that it is after has gone, or is taking too long.
    fn watch_item(&mut self, percept: &Percept, plan: Plan) -> bool {
        let now = percept.time;
        self.sought =
            plan.item.map(|item| self.sought.filter(|(id, _)| *id == item.id).unwrap_or((item.id, now)));
        let is_gone = |id| percept.items.iter().any(|item| item.id == id && !item.is_there);
        let Some((id, _)) = self.sought.take_if(|(id, since)| is_gone(*id) || now - *since > FETCH_WITHIN)
        else {
            return false;
        };
        self.given_up.retain(|(_, time)| now - *time < GIVE_UP_FOR);
        self.given_up.push((id, now));
        true
    }

    fn watch_foes(&mut self, cx: &Context) {
        let (percept, rulebook) = (cx.percept(), &cx.setting().stage.rulebook);
        let Some(body) = percept.body else { return self.threat = None };
        let seen = percept.sightings.iter().find(|sighting| rulebook.are_foes(body.side, sighting.side));
        let felt =
            || body.hit_from.map(|direction| body.position + direction.with_z(0.0) * UNSEEN_SHOOTER_METRES);
        if let Some(position) = seen.map(|enemy| enemy.position).or_else(felt) {
            self.threat = Some((position, percept.time));
        }
        let heard = || percept.sounds.iter().find(|sound| [Sound::SHOT, Sound::STEP].contains(&sound.kind));
        self.lead.take_if(|(place, _)| place.distance(body.position) < Body::AWARENESS);
        let sign = seen.map(|enemy| enemy.position).or_else(|| heard().map(|sound| sound.position));
        self.lead = sign.map(|place| (place, percept.time)).or(self.lead);
    }

    /// Takes in a teammate's callout. True if an object's state is not what was believed.
    pub(super) fn hear(&mut self, callout: &Callout, from: AgentId, now: Time) -> bool {
        match callout.position {
            Some(position) => self
                .mates
                .insert(from, Mate { position, task: callout.task, target: callout.target, heard_at: now }),
            None => self.mates.remove(&from),
        };
        if let Some(foe) = callout.foe.filter(|_| self.threat(now).is_none()) {
            self.lead = Some((foe, now));
        }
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

    /// Whether an object that is not in sight should be: its place is right here, or it was in hand.
    fn miss(&self, percept: &Percept, me: AgentId) -> bool {
        let is_here = |place: Vec3| {
            percept.body.is_some_and(|body| body.position.distance(place) < Body::AWARENESS / 2.0)
        };
        (self.trace.whereabouts.filter(|believed| believed.state != ObjectState::STOWED))
            .is_some_and(|believed| believed.carrier == Some(me) || is_here(believed.position))
    }

    /// What this percept shows of the object, if anything.
    fn look(&self, percept: &Percept, me: AgentId) -> Option<Option<Whereabouts>> {
        if let Some(&SeenObject { state, position, carrier, .. }) = percept.object(self.trace.object) {
            return Some(Some(Whereabouts { state, position, carrier }));
        }
        let (believed, home) = (self.trace.whereabouts, self.target.home);
        if !self.target.is_known || !self.target.is_portable || self.state() == Some(ObjectState::STOWED) {
            return self.miss(percept, me).then_some(None);
        }
        let Some(body) = percept.body else {
            let held = believed.filter(|believed| believed.carrier == Some(me))?;
            return Some(Some(Whereabouts { state: ObjectState::DROPPED, carrier: None, ..held }));
        };
        let is_at = |place: Vec3| body.position.distance(place) < Body::AWARENESS / 2.0;
        match believed {
            Some(lying) if lying.state == ObjectState::DROPPED => {
                is_at(lying.position).then(|| as_at_first(self.target))
            }
            // It has been delivered, or taken from its hands.
            Some(held) if held.carrier == Some(me) => Some(as_at_first(self.target)),
            Some(held) if held.state == ObjectState::CARRIED => None,
            // Whatever else stands at its home shows that its home is in view.
            _ => (is_at(home) || percept.objects.iter().any(|other| other.position == home)).then_some(None),
        }
    }
}

fn as_at_first(target: Target) -> Option<Whereabouts> {
    target.is_known.then_some(Whereabouts { state: target.first_state, position: target.home, carrier: None })
}
