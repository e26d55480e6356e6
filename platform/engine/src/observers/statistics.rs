//! Measures what each body did: its kills, deaths, accuracy, speed and actions.

use std::collections::BTreeMap;

use greenroom_agents::runtime::MAX_LISTED_AGENTS;
use greenroom_world::bodies::{Body, Gait};
use greenroom_world::{AgentId, Event, Scene, Side};

use crate::metrics::Owner;
use crate::records::{Observer, Records};
use crate::society::Society;

/// The `actions.*` metrics. A tick counts for one of the first five, which are gaits, and for any of the rest.
const ACTIONS: [&str; 9] = ["stand", "walk", "run", "strafe", "air", "jump", "fire", "use", "say"];

/// What one body has done so far.
#[derive(Default)]
struct BodyTotals {
    is_player: bool,
    kills: u32,
    deaths: u32,
    hits: u32,
    ticks_alive: u32,
    /// The sum of the body's speed over the ticks in which it was alive.
    speed_sum: f64,
    /// The ticks spent on each of `ACTIONS`.
    action_ticks: [u32; ACTIONS.len()],
}

struct Kill {
    killer: Option<AgentId>,
    victim: AgentId,
}

/// The observer that sets each body's `kills`, `deaths`, `accuracy`, `speed` and `actions.*`.
pub struct Statistics {
    /// `None` in a society that is too large to list.
    totals: Option<BTreeMap<AgentId, BodyTotals>>,
    is_armed: bool,
    free_for_all: bool,
    /// This tick's kills, which wait for its scene to tell the sides.
    kills: Vec<Kill>,
}

impl Statistics {
    /// The observer for one run of `society`.
    pub fn new(society: &Society) -> Self {
        let rulebook = &society.setting.stage.rulebook;
        let is_listed = society.agents().count() <= MAX_LISTED_AGENTS;
        Self {
            totals: is_listed.then(BTreeMap::new),
            is_armed: rulebook.armed,
            free_for_all: rulebook.free_for_all,
            kills: Vec::new(),
        }
    }
}

impl BodyTotals {
    fn add_tick(&mut self, body: &Body, has_spoken: bool) {
        self.is_player = body.side != Side::Green;
        self.hits += u32::from(body.hit_a_foe);
        let has_gait = |gait| body.is_alive() && body.gait == gait;
        let done: [bool; ACTIONS.len()] = [
            has_gait(Gait::Stand),
            has_gait(Gait::Walk),
            has_gait(Gait::Run),
            has_gait(Gait::Strafe),
            has_gait(Gait::Air),
            body.has_jumped,
            body.is_firing,
            body.deed.is_some(),
            has_spoken,
        ];
        for (ticks, is_done) in self.action_ticks.iter_mut().zip(done) {
            *ticks += u32::from(is_done);
        }
        if body.is_alive() {
            self.ticks_alive += 1;
            self.speed_sum += f64::from(body.velocity.truncate().length());
        }
    }
}

/// Adds one tick to the totals of every body in the scene.
fn add_scene(totals: &mut BTreeMap<AgentId, BodyTotals>, scene: &Scene) {
    let has_same_bodies = totals.keys().eq(scene.bodies.iter().map(|body| &body.id));
    if !has_same_bodies {
        for body in &scene.bodies {
            totals.entry(body.id).or_default();
        }
    }
    // The totals and the bodies are both in order of name, so one pass pairs them without a look-up for each.
    let mut remaining = totals.iter_mut();
    for body in &scene.bodies {
        if let Some((_, own)) = remaining.find(|(agent, _)| **agent >= body.id) {
            let has_spoken = scene.chat.iter().any(|remark| remark.speaker == body.id);
            own.add_tick(body, has_spoken);
        }
    }
}

/// Counts a death for the victim, and a kill for the killer if the victim was its foe.
fn add_kill(totals: &mut BTreeMap<AgentId, BodyTotals>, kill: &Kill, scene: &Scene, free_for_all: bool) {
    totals.entry(kill.victim).and_modify(|own| own.deaths += 1);
    let Some(killer) = kill.killer.and_then(|killer| scene.body(killer)) else { return };
    let Some(victim) = scene.body(kill.victim) else { return };
    let is_foe =
        victim.side != Side::Green && killer.id != victim.id && (free_for_all || killer.side != victim.side);
    if is_foe {
        totals.entry(killer.id).and_modify(|own| own.kills += 1);
    }
}

impl Observer for Statistics {
    fn event(&mut self, event: &Event, _: &mut Records) {
        if event.kind == Event::KILL {
            self.kills.push(Kill { killer: event.player, victim: event.subject.into() });
        }
    }

    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        // A society may grow too large to list while it plays.
        self.totals.take_if(|totals| totals.len() > MAX_LISTED_AGENTS);
        if let Some(totals) = &mut self.totals
            && scene.time.tick() > 0
        {
            add_scene(totals, scene);
            for kill in &self.kills {
                add_kill(totals, kill, scene, self.free_for_all);
            }
        }
        self.kills.clear();
    }

    fn measure(&self, _: &Scene, records: &mut Records) {
        for (agent, totals) in self.totals.iter().flatten() {
            let mut set =
                |metric: &str, value: f64| records.set_for(Owner::Agent, metric, agent.as_str(), value);
            set("speed", totals.speed_sum / f64::from(totals.ticks_alive));
            for (action, ticks) in ACTIONS.into_iter().zip(totals.action_ticks) {
                set(&format!("actions.{action}"), ticks.into());
                if action == "fire" && self.is_armed && totals.is_player {
                    set("accuracy", f64::from(totals.hits) / f64::from(ticks));
                    set("kills", totals.kills.into());
                }
            }
            if self.is_armed {
                set("deaths", totals.deaths.into());
            }
        }
    }
}
