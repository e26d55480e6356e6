//! What each body did: its kills, deaths, aim, speed and actions.

use std::collections::BTreeMap;

use greenroom_agents::runtime::MAX_LISTED_AGENTS;
use greenroom_world::bodies::{Body, Gait};
use greenroom_world::{AgentId, Event, Scene, Side};

use crate::metrics::Owner;
use crate::records::{Observer, Records};
use crate::society::Society;

/// A tick counts for one gait, and for any of the rest.
const ACTIONS: [&str; 9] = ["stand", "walk", "run", "strafe", "air", "jump", "fire", "use", "say"];

#[derive(Default)]
struct Sheet {
    is_player: bool,
    kills: u32,
    deaths: u32,
    hits: u32,
    ticks_alive: u32,
    /// The sum of its speed over those ticks.
    speeds: f64,
    actions: [u32; ACTIONS.len()],
}

pub struct Statistics {
    /// `None` in a society that is too large to list.
    sheets: Option<BTreeMap<AgentId, Sheet>>,
    is_armed: bool,
    free_for_all: bool,
    /// The killer and the victim of each kill of this tick.
    kills: Vec<(Option<AgentId>, AgentId)>,
}

impl Statistics {
    pub fn new(society: &Society) -> Self {
        let (rulebook, sheets) = (
            &society.setting.stage.rulebook,
            (society.agents().count() <= MAX_LISTED_AGENTS).then(BTreeMap::new),
        );
        Self { sheets, is_armed: rulebook.armed, free_for_all: rulebook.free_for_all, kills: Vec::new() }
    }
}

impl Sheet {
    fn add(&mut self, body: &Body, has_spoken: bool) {
        self.is_player = body.side != Side::Green;
        self.hits += u32::from(body.hit_a_foe);
        let gaits = [Gait::Stand, Gait::Walk, Gait::Run, Gait::Strafe, Gait::Air]
            .map(|gait| body.is_alive() && body.gait == gait);
        let done =
            gaits.into_iter().chain([body.has_jumped, body.is_firing, body.deed.is_some(), has_spoken]);
        self.actions.iter_mut().zip(done).for_each(|(count, is_done)| *count += u32::from(is_done));
        if body.is_alive() {
            self.ticks_alive += 1;
            self.speeds += f64::from(body.velocity.truncate().length());
        }
    }
}

impl Observer for Statistics {
    fn event(&mut self, event: &Event, _: &mut Records) {
        self.kills.extend((event.kind == Event::KILL).then(|| (event.player, event.subject.into())));
    }

    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        let kills = self.kills.drain(..);
        self.sheets.take_if(|sheets| sheets.len() > MAX_LISTED_AGENTS);
        let Some(sheets) = self.sheets.as_mut().filter(|_| scene.time.tick() > 0) else { return };
        if !sheets.keys().cmp(scene.bodies.iter().map(|body| &body.id)).is_eq() {
            scene.bodies.iter().for_each(|body| _ = sheets.entry(body.id).or_default());
        }
        // Both are in order of name, and there is a sheet for every body.
        let mut in_order = sheets.iter_mut();
        for body in &scene.bodies {
            let sheet = in_order.find(|(agent, _)| **agent >= body.id).map(|(_, sheet)| sheet);
            sheet
                .into_iter()
                .for_each(|sheet| sheet.add(body, scene.chat.iter().any(|remark| remark.speaker == body.id)));
        }
        for (killer, victim) in kills {
            sheets.entry(victim).and_modify(|sheet| sheet.deaths += 1);
            let Some((killer, victim)) = killer.and_then(|killer| scene.body(killer)).zip(scene.body(victim))
            else {
                continue;
            };
            let is_foe = victim.side != Side::Green
                && killer.id != victim.id
                && (self.free_for_all || killer.side != victim.side);
            sheets.entry(killer.id).and_modify(|sheet| sheet.kills += u32::from(is_foe));
        }
    }

    fn finish(&mut self, _: &Scene, records: &mut Records) {
        for (agent, sheet) in self.sheets.iter().flatten() {
            let mut set =
                |metric: &str, value: f64| records.set_for(Owner::Agent, metric, agent.as_str(), value);
            set("speed", sheet.speeds / f64::from(sheet.ticks_alive));
            for (action, count) in ACTIONS.into_iter().zip(sheet.actions) {
                set(&format!("actions.{action}"), count.into());
                if action == "fire" && self.is_armed && sheet.is_player {
                    set("accuracy", f64::from(sheet.hits) / f64::from(count));
                    set("kills", sheet.kills.into());
                }
            }
            if self.is_armed {
                set("deaths", sheet.deaths.into());
            }
        }
    }
}
