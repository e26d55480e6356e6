//! Starting the agents that join, and removing those that leave.

use std::sync::Arc;

use greenroom_world::games::Credentials;
use greenroom_world::{Advance, AgentId, Rng, Time};

use super::{RunningAgent, Scheduler};
use crate::blueprint::Blueprint;
use crate::directory::Profile;
use crate::messages::Spawned;
use crate::outbox::Wake;
use crate::population::AgentRecord;
use crate::post::Envelope;
use crate::role::AgentState;
use crate::tick::{Notice, Tick};

impl Scheduler {
    /// Has an agent from outside the cast join after the tick that starts `now`. Returns false if its name is in use.
    pub(crate) fn add_guest(&mut self, agent: Blueprint, now: Time) -> bool {
        self.index_of(agent.profile.id).is_none() && self.population.add_guest(agent, now)
    }

    /// Has an agent from outside the cast leave, or never join.
    pub(crate) fn dismiss_guest(&mut self, agent: AgentId, now: Time) {
        self.population.cancel_arrival(agent);
        if let Some(index) = self.index_of(agent) {
            self.agents[index].leaves_at = Some(now);
            self.agents[index].leaves_for_good = true;
        }
    }

    /// Starts the agents that take their first step at `time`.
    pub(crate) fn start_arrivals(&mut self, time: Time, tick: &mut Tick, advance: &mut Advance) {
        while let Some(record) = self.population.next_arrival(time) {
            let profile = Arc::new(record.blueprint.profile.clone());
            self.directory.add(&profile);
            if let Some(network) = &mut self.network {
                network.connect(profile.id, record.blueprint.network.clone(), profile.has_body);
            }
            if let Some(body) = record.blueprint.body(&self.setting.offer_rules) {
                advance.joining.push((profile.id, profile.side, body));
                advance.credentials.push((profile.id, self.credentials_of(&profile)));
            }
            tick.notices.push((profile.clone(), Notice::Joined(record.blueprint.own_keys.clone())));
            if let Some(parent) = record.parent {
                let greeting = Spawned { group: profile.group };
                tick.mail.push(Envelope::new(tick.scene.time, profile.clone(), vec![parent], greeting));
            }
            self.start_agent(profile, record, time);
        }
    }

    /// What the rules may know of an agent. It is worked out once for all who are alike.
    fn credentials_of(&mut self, profile: &Profile) -> Arc<Credentials> {
        let make = || {
            let capabilities = self.setting.capabilities(&profile.offers);
            Arc::new(Credentials::new(profile.group, profile.offers.clone(), capabilities))
        };
        self.credentials.entry((profile.group, profile.offers.clone())).or_insert_with(make).clone()
    }

    fn start_agent(&mut self, profile: Arc<Profile>, mut record: AgentRecord, time: Time) {
        let thread_index = self.actors_started % self.threads.len();
        self.actors_started += 1;
        let thread = &self.threads[thread_index];
        let rng = Rng::stream_from(time, self.seed, "agent", profile.id.as_str());
        let state = AgentState::new(profile.clone(), thread.shared.clone(), rng, record.last_number);
        let mailbox = (record.blueprint.start)(&thread.arbiter, state);

        let (Ok(index) | Err(index)) =
            self.agents.binary_search_by_key(&profile.id, |other| other.profile.id);
        let leaves_at = record.draw_departure(time);
        let agent = RunningAgent {
            profile,
            record,
            mailbox,
            thread_index,
            wake: Wake::NextTick,
            lookout: None,
            leaves_at,
            leaves_for_good: false,
            has_advertised: false,
            own_advert: None,
            outbox: None,
        };
        self.agents.insert(index, agent);
    }

    /// Takes an agent out of the society. `notice` says whether it left or was retired.
    pub(super) fn remove_agent(
        &mut self,
        index: usize,
        notice: Notice,
        tick: &mut Tick,
        advance: &mut Advance,
    ) {
        let RunningAgent { profile, record, leaves_for_good, .. } = self.agents.remove(index);
        self.directory.remove(&profile);
        let for_good = leaves_for_good || matches!(notice, Notice::Retired(_));
        self.population.take_back(record, tick.scene.time, for_good);
        advance.leaving.push(profile.id);
        tick.notices.push((profile, notice));
    }
}
