//! Applying an agent's outbox to the tick, and refusing what the agent may not do.

use greenroom_world::{Action, Advance, AgentId, Span, Time};

use super::Scheduler;
use super::delivery::note_undeliverable;
use crate::directory::Profile;
use crate::messages::Advertise;
use crate::outbox::Outbox;
use crate::post::Envelope;
use crate::tick::{Notice, Refusal, Tick};

impl Scheduler {
    /// Applies the outbox of the agent at `index`, which has not failed.
    pub(super) fn apply_outbox(
        &mut self,
        index: usize,
        outbox: Box<Outbox>,
        tick: &mut Tick,
        advance: &mut Advance,
    ) {
        let agent = &mut self.agents[index];
        let profile = agent.profile.clone();
        agent.wake = outbox.wake;
        agent.lookout = outbox.lookout;
        if let Some(advert) = outbox.mail.iter().rev().find_map(Envelope::open::<Advertise>) {
            agent.own_advert = Some(advert.clone());
        }
        if let Some(thoughts) = outbox.thoughts {
            tick.thoughts.push((profile.id, thoughts));
        }
        if let Some(keys) = outbox.unread_params {
            tick.notices.push((profile.clone(), Notice::UnreadParams(keys)));
        }
        tick.mail.extend(outbox.mail);
        for (kind, sender) in outbox.ignored {
            if let Some(sender) = self.directory.profile(sender) {
                note_undeliverable(sender, kind, profile.id, tick);
            }
        }

        let mut refuse = |refusal| tick.notices.push((profile.clone(), Notice::Refused(refusal)));
        if outbox.dropped > 0 {
            refuse(Refusal::Messages(outbox.dropped));
        }
        match self.check_action(&profile, &outbox.action) {
            Ok(()) if profile.has_body => advance.actions.push((profile.id, outbox.action)),
            Ok(()) => {}
            Err(refusal) => refuse(refusal),
        }
        for (metric, amount) in outbox.counts {
            if amount.is_finite() {
                tick.counts.push((profile.clone(), metric, amount));
            } else {
                refuse(Refusal::Metric);
            }
        }
        let next_tick = tick.scene.time + Span::TICK;
        for group in outbox.spawns {
            if !self.population.spawn(group, profile.id, next_tick) {
                refuse(Refusal::Spawn(group));
            }
        }
        for target in outbox.retirements {
            if !self.retire(target, profile.id, next_tick) {
                refuse(Refusal::Retirement(target));
            }
        }
    }

    fn check_action(&self, agent: &Profile, action: &Action) -> Result<(), Refusal> {
        let rulebook = &self.setting.stage.rulebook;
        if !action.is_finite() {
            return Err(Refusal::Action);
        }
        if !agent.has_body && *action != Action::default() {
            return Err(Refusal::Bodiless);
        }
        if let Some(deed) = action.deed
            && rulebook.verb(deed.verb).is_none()
        {
            return Err(Refusal::Verb(deed.verb));
        }
        if let Some(name) = action.weapon
            && !rulebook.weapons.iter().any(|weapon| weapon.name == name)
        {
            return Err(Refusal::Weapon(name));
        }
        Ok(())
    }

    /// Has `target` leave for good by `time`. Returns false if it is not there, or if `asker` may not retire it.
    fn retire(&mut self, target: AgentId, asker: AgentId, time: Time) -> bool {
        let Some(index) = self.index_of(target) else { return false };
        let agent = &mut self.agents[index];
        if target != asker && !self.population.allows_spawning(agent.profile.group) {
            return false;
        }
        agent.leaves_at = Some(agent.leaves_at.map_or(time, |planned| planned.min(time)));
        agent.leaves_for_good = true;
        true
    }
}
