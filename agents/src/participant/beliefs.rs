//! What a participant believes of the game's objects, its allies and its enemies.
//!
//! Beliefs come only from percepts and allies' callouts, so any of them may be out of date. Most expire.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, ObjectState, Percept, Phase, Scores, Sound, Span, Time};
use rustc_hash::FxHashMap;

use super::Task;
use super::plan::Plan;
use super::playbook::Playbook;
use super::tracking::TrackedObject;
use crate::messages::{Callout, Trace, Whereabouts};
use crate::runtime::{Context, Notion};

/// When no object has left its home for this long, the match counts as deadlocked.
const DEADLOCK_AFTER: Span = Span::seconds(50);
/// Allies call out every second, so one that is silent for this long is dead or cut off.
const ALLY_LOST_AFTER: Span = Span::seconds(3);
/// An enemy's position is worth hiding from only briefly, but is worth searching for longer.
const THREAT_LASTS: Span = Span::seconds(4);
const CLUE_LASTS: Span = Span::seconds(10);
/// An item that takes longer to reach is across water or up a ledge, and is given up for a while.
const COLLECT_TIMEOUT: Span = Span::seconds(7);
const GIVE_UP_FOR: Span = Span::seconds(20);
/// A body that is hit from out of sight supposes the shooter to be this far off.
const UNSEEN_SHOOTER_METRES: f32 = 10.0;
/// The tie-breaker is drawn from far more values than there are errands, so that its remainder is fair.
const TIE_BREAKER_VALUES: usize = 1 << 16;
/// The viewer is shown beliefs about at most this many objects.
const MAX_OBJECTS_SHOWN: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Beliefs {
    objects: Vec<TrackedObject>,
    /// Each object's index in `objects`, by its id.
    indices: FxHashMap<Name, usize>,
    allies: BTreeMap<AgentId, Ally>,
    /// Where this participant last saw an enemy, or was last shot from.
    threat: Option<EnemyPosition>,
    /// Where anybody of the side last saw or heard an enemy.
    enemy_clue: Option<EnemyPosition>,
    /// The item that the participant is going to collect, and since when.
    sought_item: Option<TimedItem>,
    /// The items that it has given up, and when.
    given_up_items: Vec<TimedItem>,
    /// A random number that chooses among equal errands. It is drawn again for each phase.
    tie_breaker: usize,
    /// When the participant took up the object that it carries.
    carrying_since: Option<Time>,
    last_scores: Option<Scores>,
    last_phase: Option<Phase>,
    was_alive: bool,
    /// Whether any object is believed to be away from home, and when one last was.
    is_object_away: bool,
    object_away_at: Time,
}

/// A living player of the same side, as it last called out.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ally {
    pub(super) id: AgentId,
    pub(super) position: Vec3,
    pub(super) task: Task,
    pub(super) target: Option<Name>,
    heard_at: Time,
}

#[derive(Debug, Clone, Copy)]
struct EnemyPosition {
    position: Vec3,
    time: Time,
}

#[derive(Debug, Clone, Copy)]
struct TimedItem {
    id: Name,
    since: Time,
}

impl Beliefs {
    pub(super) fn new(playbook: &Playbook) -> Self {
        let objects = playbook.targets.iter().copied().map(TrackedObject::new).collect();
        Self { objects, indices: playbook.target_indices.clone(), ..Self::default() }
    }

    /// An object's believed state and position. `None` means that it is away, and nobody knows where.
    pub(super) fn whereabouts(&self, object: Name) -> Option<Whereabouts> {
        self.dated_whereabouts(object).map(|(whereabouts, _)| whereabouts)
    }

    /// The same as [`Self::whereabouts`], with the time at which that was so.
    pub(super) fn dated_whereabouts(&self, object: Name) -> Option<(Whereabouts, Time)> {
        let trace = &self.objects[*self.indices.get(&object)?].trace;
        Some((trace.whereabouts?, trace.time))
    }

    /// The allies that have called out lately.
    pub(super) fn allies(&self, now: Time) -> impl Iterator<Item = Ally> {
        self.allies.values().copied().filter(move |ally| now - ally.heard_at < ALLY_LOST_AFTER)
    }

    /// Whether neither side has got through for so long that it is time to try something else.
    pub(super) fn is_deadlocked(&self, now: Time) -> bool {
        now - self.object_away_at > DEADLOCK_AFTER
    }

    /// Where an enemy was just now.
    pub(super) fn threat(&self, now: Time) -> Option<Vec3> {
        self.threat.filter(|threat| now - threat.time < THREAT_LASTS).map(|threat| threat.position)
    }

    /// Where to search for an enemy.
    pub(super) fn enemy_clue(&self, now: Time) -> Option<Vec3> {
        self.enemy_clue.filter(|clue| now - clue.time < CLUE_LASTS).map(|clue| clue.position)
    }

    pub(super) fn tie_breaker(&self) -> usize {
        self.tie_breaker
    }

    pub(super) fn carrying_since(&self) -> Option<Time> {
        self.carrying_since
    }

    pub(super) fn has_given_up(&self, item: Name, now: Time) -> bool {
        self.given_up_items.iter().any(|given_up| given_up.id == item && now - given_up.since < GIVE_UP_FOR)
    }

    /// When the clock alone may next change a belief, if the percept stays as it is.
    pub(super) fn next_due(&self, plan: Plan, now: Time) -> Option<Time> {
        let item_due = match (plan.item, self.sought_item) {
            (Some(_), Some(sought)) => Some(sought.since + COLLECT_TIMEOUT + Span::TICK),
            (Some(_), None) => Some(now + Span::TICK),
            (None, _) => None,
        };
        self.objects.iter().filter_map(TrackedObject::stale_at).chain(item_due).min()
    }

    /// The beliefs in the form that the viewer shows.
    pub(super) fn notions(&self, now: Time) -> Vec<Notion> {
        let mut notions = Vec::new();
        for tracked in self.objects.iter().take(MAX_OBJECTS_SHOWN) {
            let trace = tracked.trace;
            let state = tracked.state().unwrap_or(Name::fixed("missing"));
            let position = trace.whereabouts.map(|whereabouts| whereabouts.position);
            notions.push(Notion::new(trace.object, state, position).as_of(trace.time));
        }
        if let Some(position) = self.threat(now) {
            notions.push(Notion::new(Name::fixed("an enemy"), Name::fixed("near"), Some(position)));
        }
        notions
    }

    /// Updates the beliefs from this tick's percept. Returns true if the participant should choose again and
    /// tell its side.
    pub(super) fn observe(&mut self, cx: &mut Context, plan: Plan) -> bool {
        let percept = cx.percept();
        let is_new_phase = self.last_phase != percept.phase;
        self.last_phase = percept.phase;
        if is_new_phase {
            self.tie_breaker = cx.rng().below(TIE_BREAKER_VALUES);
            self.threat = None;
            self.enemy_clue = None;
        }
        let has_object_changed = self.observe_objects(percept, cx.id(), is_new_phase);
        let has_given_up_item = self.observe_sought_item(percept, plan);
        self.observe_enemies(cx);
        if percept.objects.iter().any(|object| object.carrier == Some(cx.id())) {
            self.carrying_since.get_or_insert(percept.time);
        } else {
            self.carrying_since = None;
        }

        let is_alive = percept.body.is_some();
        let has_died_or_respawned = self.was_alive != is_alive;
        self.was_alive = is_alive;
        has_died_or_respawned || is_new_phase || has_object_changed || has_given_up_item
    }

    /// Returns true if an object's state is not what was believed.
    fn observe_objects(&mut self, percept: &Percept, me: AgentId, is_new_phase: bool) -> bool {
        let last_scores = self.last_scores.unwrap_or(percept.scores);
        self.last_scores = Some(percept.scores);
        for seen in &percept.objects {
            if let Some(&index) = self.indices.get(&seen.id) {
                self.objects[index].in_sight = Some(Whereabouts::from(seen));
            }
        }
        // The participant may have slept since its last step, and the belief held for all that time.
        if std::mem::take(&mut self.is_object_away) {
            self.object_away_at = percept.time.tick_before();
        }
        let mut has_changed = false;
        for tracked in &mut self.objects {
            let old_state = tracked.state();
            tracked.observe(percept, me, &last_scores, is_new_phase);
            has_changed |= tracked.state() != old_state;
            if tracked.target.is_portable && tracked.state() != Some(ObjectState::HOME) {
                self.is_object_away = true;
                self.object_away_at = percept.time;
            }
        }
        has_changed
    }

    /// Gives up the plan's item, and returns true, if the item has gone or is taking too long to reach.
    fn observe_sought_item(&mut self, percept: &Percept, plan: Plan) -> bool {
        let now = percept.time;
        let Some(item) = plan.item else {
            self.sought_item = None;
            return false;
        };
        let since = match self.sought_item {
            Some(sought) if sought.id == item.id => sought.since,
            _ => now,
        };
        let is_gone = percept.items.iter().any(|seen| seen.id == item.id && !seen.is_there);
        if is_gone || now - since > COLLECT_TIMEOUT {
            self.sought_item = None;
            self.given_up_items.retain(|given_up| now - given_up.since < GIVE_UP_FOR);
            self.given_up_items.push(TimedItem { id: item.id, since: now });
            return true;
        }
        self.sought_item = Some(TimedItem { id: item.id, since });
        false
    }

    fn observe_enemies(&mut self, cx: &Context) {
        let percept = cx.percept();
        let Some(body) = percept.body else {
            self.threat = None;
            return;
        };
        let time = percept.time;
        let rulebook = &cx.setting().stage.rulebook;
        if let Some(enemy) = percept.sightings.iter().find(|other| rulebook.are_foes(body.side, other.side)) {
            self.threat = Some(EnemyPosition { position: enemy.position, time });
            self.enemy_clue = self.threat;
            return;
        }
        if let Some(direction) = body.hit_from {
            let position = body.position + direction.with_z(0.0) * UNSEEN_SHOOTER_METRES;
            self.threat = Some(EnemyPosition { position, time });
        }
        // A clue is used up once the participant has reached it and found nobody.
        self.enemy_clue.take_if(|clue| clue.position.distance(body.position) < Body::AWARENESS);
        if let Some(position) = heard_player(percept) {
            self.enemy_clue = Some(EnemyPosition { position, time });
        }
    }

    /// Updates the beliefs from an ally's callout. Returns true if an object's state is not what was believed.
    pub(super) fn hear(&mut self, callout: &Callout, from: AgentId, now: Time) -> bool {
        if let Some(position) = callout.position {
            let ally = Ally { id: from, position, task: callout.task, target: callout.target, heard_at: now };
            self.allies.insert(from, ally);
        } else {
            self.allies.remove(&from);
        }
        if let Some(position) = callout.foe
            && self.threat(now).is_none()
        {
            self.enemy_clue = Some(EnemyPosition { position, time: now });
        }
        let mut has_changed = false;
        for trace in &callout.traces {
            if let Some(&index) = self.indices.get(&trace.object)
                && self.objects[index].trace.time < trace.time
            {
                has_changed |= self.objects[index].adopt(trace);
            }
        }
        has_changed
    }

    /// The traces that were seen first hand since the last call.
    pub(super) fn take_unreported(&mut self) -> Vec<Trace> {
        let mut traces = Vec::new();
        for tracked in &mut self.objects {
            if tracked.is_unreported {
                tracked.is_unreported = false;
                traces.push(tracked.trace);
            }
        }
        traces
    }
}

/// Where the percept's first shot or footstep came from.
pub(super) fn heard_player(percept: &Percept) -> Option<Vec3> {
    let sound = percept.sounds.iter().find(|sound| [Sound::SHOT, Sound::STEP].contains(&sound.kind))?;
    Some(sound.position)
}
