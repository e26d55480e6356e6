//! Advertising on agents' behalf. No role has to advertise for itself, so any group can offer any role.
//!
//! An advert goes to a broker, such as a mediator: the agent's contact for an offer that
//! [takes adverts](crate::OfferRule::taking_adverts).

use greenroom_world::{AgentId, Name, Time};

use super::{RunningAgent, Scheduler};
use crate::messages::Advertise;
use crate::post::Envelope;
use crate::tick::Tick;

/// Where the network can lose adverts, they are sent again this often.
const REPEAT_EVERY_TICKS: u64 = 100;

impl Scheduler {
    /// Adds an advert to the tick's mail for each agent that its broker may not know of: a newcomer, an agent with a
    /// lossy connection, or anybody after a broker has joined, left or restarted.
    pub(super) fn add_adverts(&mut self, now: Time, tick: &mut Tick) {
        let rules = &self.setting.offer_rules;
        let mut has_any_agent_changed = false;
        let mut has_broker_changed = false;
        for (agent, notice) in &tick.notices {
            if notice.starts_or_stops_role() {
                has_any_agent_changed = true;
                has_broker_changed |= rules.any(&agent.offers, |rule| rule.takes_adverts);
            }
        }
        let is_time_to_repeat = self.network.is_some() && now.tick().is_multiple_of(REPEAT_EVERY_TICKS);
        if now != Time::START && !has_any_agent_changed && !is_time_to_repeat {
            return;
        }

        for agent in &self.agents {
            for offer in rules.offers_taking_adverts() {
                let Some(broker) = self.directory.contact(&agent.profile, offer) else { continue };
                let is_due = !agent.has_advertised
                    || has_broker_changed
                    || (is_time_to_repeat && self.is_lossy(agent.profile.id, broker));
                if is_due && let Some(advert) = self.advert_of(agent) {
                    tick.mail.push(Envelope::new(now, agent.profile.clone(), vec![broker], advert));
                }
            }
        }
        for agent in &mut self.agents {
            agent.has_advertised = true;
        }
        // The sort is stable, so each sender's messages stay in sequence.
        tick.mail.sort_by_key(|envelope| envelope.from.id);
    }

    fn is_lossy(&self, sender: AgentId, receiver: AgentId) -> bool {
        self.network.as_ref().is_some_and(|network| network.may_lose(sender, receiver))
    }

    /// The last advert that the agent sent itself, or else one for those of its offers that the ontology describes.
    fn advert_of(&self, agent: &RunningAgent) -> Option<Advertise> {
        if agent.own_advert.is_some() {
            return agent.own_advert.clone();
        }
        let is_described = |role: &Name| self.setting.is_team_role(*role);
        let roles: Vec<Name> = agent.profile.offers.iter().copied().filter(is_described).collect();
        if roles.is_empty() {
            return None;
        }
        Some(Advertise::new(roles).saying(agent.record.blueprint.advert.clone()))
    }
}
