//! An actor's address with its role's type erased, so that the scheduler can keep all agents in one list.

use std::sync::Arc;

use actix::{Actor, Addr, ArbiterHandle};
use greenroom_world::Scene;

use super::actor::{Agent, AgentState, Mail, Step};
use super::{On, Role, Routes};
use crate::message::{AnyMessage, Message};
use crate::post::Envelope;

/// The scheduler's way to an agent.
pub(crate) trait Mailbox: Send + Sync {
    /// Sends the agent a message. Returns false if its role does not take that kind.
    fn deliver(&self, envelope: &Envelope, scene: &Arc<Scene>) -> bool;

    /// Tells the agent to take a step.
    fn step(&self, step: Step);
}

/// Starts an agent's actor on the arbiter's thread.
pub(crate) fn start_actor<R: Role>(
    arbiter: &ArbiterHandle,
    state: AgentState,
    config: Arc<R::Config>,
    routes: Arc<Routes<R>>,
) -> Arc<dyn Mailbox> {
    let address = Agent::start_in_arbiter(arbiter, |_| Agent::new(config, state));
    Arc::new(TypedMailbox { address, routes })
}

struct TypedMailbox<R: Role> {
    address: Addr<Agent<R>>,
    routes: Arc<Routes<R>>,
}

impl<R: Role> Mailbox for TypedMailbox<R> {
    fn deliver(&self, envelope: &Envelope, scene: &Arc<Scene>) -> bool {
        let Some(forward) = self.routes.forwarder(envelope.kind) else { return false };
        forward(&self.address, envelope, scene)
    }

    fn step(&self, step: Step) {
        self.address.do_send(step);
    }
}

/// A function that restores a message's type, and sends it to the actor's handler for that type. It returns false
/// if the message cannot be given that type.
pub(super) type Forwarder<R> = fn(&Addr<Agent<R>>, &Envelope, &Arc<Scene>) -> bool;

/// The [`Forwarder`] for messages of type `M`.
pub(super) fn forward_typed<R: On<M>, M: Message>(
    address: &Addr<Agent<R>>,
    envelope: &Envelope,
    scene: &Arc<Scene>,
) -> bool {
    let Some(message) = envelope.share::<M>() else { return false };
    address.do_send(Mail { message, from: envelope.from.id, scene: scene.clone() });
    true
}

/// The [`Forwarder`] for a role that takes any message, as JSON.
pub(super) fn forward_as_json<R: On<AnyMessage>>(
    address: &Addr<Agent<R>>,
    envelope: &Envelope,
    scene: &Arc<Scene>,
) -> bool {
    let message = match envelope.share::<AnyMessage>() {
        Some(message) => message,
        None => {
            let Ok(body) = envelope.to_json() else { return false };
            Arc::new(AnyMessage { kind: envelope.kind, body })
        }
    };
    address.do_send(Mail { message, from: envelope.from.id, scene: scene.clone() });
    true
}
