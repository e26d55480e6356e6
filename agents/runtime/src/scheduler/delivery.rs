//! Delivering messages to agents' mailboxes.

use std::sync::Arc;

use greenroom_world::{AgentId, Name};

use super::Scheduler;
use crate::directory::Profile;
use crate::message::Message;
use crate::messages::Spawned;
use crate::offers::Offer;
use crate::outbox::Wake;
use crate::post::Envelope;
use crate::tick::{Notice, Tick};

impl Scheduler {
    /// Starts the account of the tick after `last`. It delivers the mail that is due, and then tells the last tick's
    /// events to the agents that offer `truth`.
    pub(super) fn begin_tick(&mut self, last: &mut Tick) -> Tick {
        let now = last.scene.time;
        let mut tick = Tick { scene: last.scene.clone(), ..Tick::default() };
        let sent = std::mem::take(&mut last.mail);
        // A faulty network holds its own copies of what was sent.
        let due = match &mut self.network {
            Some(network) => {
                let agents = self.agents.iter().map(|agent| agent.profile.id);
                self.directory.set_reach(network.survey(agents, &tick.scene));
                network.take_due(now)
            }
            None => sent,
        };
        for envelope in &due {
            self.deliver(envelope, &mut tick);
        }
        for event in &last.events {
            for witness in self.directory.offering(Offer::TRUTH).iter() {
                let envelope = Envelope::new(now, witness.clone(), vec![witness.id], event.clone());
                self.deliver(&envelope, &mut tick);
            }
        }
        tick
    }

    /// Hands a message to each of its receivers, and wakes them.
    pub(super) fn deliver(&mut self, envelope: &Envelope, tick: &mut Tick) {
        // The receivers of a broadcast are in order of name, as the agents are, so the next is usually the next agent.
        let mut hint = 0;
        for &receiver in &envelope.to {
            let is_at_hint =
                self.agents.get(hint).is_some_and(|agent| agent.profile.id.cmp(&receiver).is_eq());
            let index = if is_at_hint { Some(hint) } else { self.index_of(receiver) };
            hint = index.map_or(0, |index| index + 1);
            if let Some(index) = index
                && self.agents[index].mailbox.deliver(envelope, &tick.scene)
            {
                self.agents[index].wake = Wake::NextTick;
            } else {
                note_undeliverable(envelope.from.clone(), envelope.kind, receiver, tick);
            }
        }
    }
}

/// Records that a message was not taken. A [`Spawned`] is exempt, since a spawner need not listen for its newcomers.
pub(super) fn note_undeliverable(sender: Arc<Profile>, kind: Name, receiver: AgentId, tick: &mut Tick) {
    if kind != Spawned::KIND {
        tick.notices.push((sender, Notice::Undeliverable(kind, receiver)));
    }
}
