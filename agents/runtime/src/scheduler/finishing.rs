//! The end of a run. Agents take their last steps in waves, by their [`FinishOrder`], and each wave's messages are
//! delivered before the next. A last report can thus still become a story and reach its audience.

use std::collections::BTreeSet;

use greenroom_world::{AgentId, Name};

use super::{RunningAgent, Scheduler, Turn};
use crate::directory::Profile;
use crate::offers::{FinishOrder, OfferRules};
use crate::tick::Tick;

impl Scheduler {
    /// Delivers the last mail, and lets every role finish.
    pub(crate) async fn finish_all(&mut self, last: &mut Tick) -> Tick {
        let mut tick = self.begin_tick(last);
        let mut finished = BTreeSet::new();
        loop {
            let profiles = self.agents.iter().map(|agent| &*agent.profile);
            let unfinished: Vec<&Profile> = profiles.filter(|agent| !finished.contains(&agent.id)).collect();
            let wave = next_wave(&unfinished, &self.setting.offer_rules);
            if wave.is_empty() {
                return tick;
            }
            let sent_before = tick.mail.len();
            let turn_of = |agent: &RunningAgent| {
                if wave.contains(&agent.profile.id) { Turn::Finish } else { Turn::Skip }
            };
            self.step_agents(&mut tick, true, turn_of).await;
            finished.extend(wave);

            for index in sent_before..tick.mail.len() {
                let mut envelope = tick.mail[index].clone();
                let sender = envelope.from.id;
                envelope
                    .to
                    .retain(|&receiver| !finished.contains(&receiver) && self.is_connected(sender, receiver));
                self.deliver(&envelope, &mut tick);
            }
        }
    }

    /// Whether any message can get through. Time has stopped, so lesser faults of the network no longer apply.
    fn is_connected(&mut self, sender: AgentId, receiver: AgentId) -> bool {
        self.network.as_mut().is_none_or(|network| network.is_connected(sender, receiver))
    }
}

/// The unfinished agents that need not wait for any of the others.
fn next_wave(unfinished: &[&Profile], rules: &OfferRules) -> BTreeSet<AgentId> {
    let order = |agent: &Profile| rules.finish_order(&agent.offers);
    let unfinished_sources: BTreeSet<Name> = unfinished
        .iter()
        .filter(|agent| order(agent) == FinishOrder::AfterSources)
        .map(|agent| agent.group)
        .collect();
    let waits_for_source =
        |agent: &Profile| agent.sources.iter().any(|group| unfinished_sources.contains(group));
    let rank = |agent: &Profile| match order(agent) {
        FinishOrder::First => 0,
        FinishOrder::AfterSources if !waits_for_source(agent) => 1,
        FinishOrder::AfterSources => 2,
        FinishOrder::Last => 3,
    };
    let lowest_rank = unfinished.iter().map(|agent| rank(agent)).min();
    unfinished.iter().filter(|agent| Some(rank(agent)) == lowest_rank).map(|agent| agent.id).collect()
}

#[cfg(test)]
mod tests {
    use greenroom_world::Side;

    use super::*;
    use crate::offers::OfferRule;

    #[test]
    fn agents_finish_in_the_order_that_their_offers_declare() {
        let mut rules = OfferRules::default();
        rules.add(&[
            OfferRule::new("relay".into()).finishing(FinishOrder::AfterSources),
            OfferRule::new("archive".into()).finishing(FinishOrder::Last),
        ]);
        let agent = |name: &str, role: &str| {
            Profile::new(1, AgentId::new(name), Name::new(name), Name::new(role), Side::Green)
        };
        let mut hub = agent("hub", "relay");
        hub.sources.push("outpost".into());
        let in_order = [agent("scout", "scout"), agent("outpost", "relay"), hub, agent("library", "archive")];

        for index in 0..in_order.len() {
            let unfinished: Vec<&Profile> = in_order[index..].iter().collect();
            assert_eq!(next_wave(&unfinished, &rules), BTreeSet::from([in_order[index].id]));
        }
    }
}
