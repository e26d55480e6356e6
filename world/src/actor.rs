//! The thin actor around [`World`].

use std::sync::Arc;

use actix::{Actor, Context, Handler, Message, MessageResult};

use crate::action::Action;
use crate::bodies::BodyPlan;
use crate::field::Credentials;
use crate::name::AgentId;
use crate::side::Side;
use crate::world::{Outcome, World};

/// The actor that all agents share.
pub struct WorldActor(pub World);

impl Actor for WorldActor {
    type Context = Context<Self>;
}

/// Asks the world to resolve one tick.
#[derive(Debug, Default)]
pub struct Advance {
    /// What each body tries to do. A body that is left out stands still.
    pub actions: Vec<(AgentId, Action)>,
    /// Agents whose bodies leave the world.
    pub leaving: Vec<AgentId>,
    /// Agents that get a body once the tick is resolved.
    pub joining: Vec<(AgentId, Side, BodyPlan)>,
    /// The group and offers of each of those.
    pub credentials: Vec<(AgentId, Arc<Credentials>)>,
}

impl Message for Advance {
    type Result = Outcome;
}

impl Handler<Advance> for WorldActor {
    type Result = MessageResult<Advance>;

    fn handle(&mut self, advance: Advance, _: &mut Context<Self>) -> Self::Result {
        let world = &mut self.0;
        for agent in advance.leaving {
            world.leave(agent);
        }
        let events = world.advance(&advance.actions);
        world.join_all(&advance.joining);
        world.introduce(advance.credentials);
        MessageResult(Outcome { scene: world.publish(), events, failure: world.take_failure() })
    }
}
