//! The whole truth at one tick.

mod nearby;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

pub(crate) use self::nearby::{Offsets, aligned};
use crate::advice::Reading;
use crate::bodies::{Body, Item, Physics, Projectile};
use crate::chat::Remark;
use crate::extent::Extent;
use crate::name::{AgentId, Name};
use crate::neighbours::Grid;
use crate::object::Object;
use crate::phase::Phase;
use crate::scores::Scores;
use crate::sound::Sound;
use crate::time::Time;

/// The state of the world at one tick. Observers see it; a role sees only its percept of it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Scene {
    /// Now.
    pub time: Time,
    /// The scoreboard.
    pub scores: Scores,
    /// The part of the game that is being played.
    pub phase: Option<Phase>,
    /// Whether the game has been decided before its time is up.
    pub is_over: bool,
    /// What bodies can do now.
    pub physics: Physics,
    /// Every body, alive or waiting to respawn, in order of name.
    pub bodies: Vec<Body>,
    /// Every object.
    pub objects: Vec<Object>,
    /// What can be seen of some objects besides their states, by their ids.
    pub object_data: BTreeMap<Name, Arc<Value>>,
    /// The noises of the last tick.
    pub sounds: Vec<Sound>,
    /// Every pick-up.
    pub items: Vec<Item>,
    /// The shots in flight.
    pub projectiles: Vec<Projectile>,
    /// What was said in the last tick.
    pub chat: Vec<Remark>,
    /// The annotations of where each agent is, for those who have asked.
    pub(crate) readings: BTreeMap<AgentId, Arc<[Reading]>>,
    /// The source of the noise on senses.
    pub(crate) seed: u64,
    /// The extent of the space, copied here to spare a dynamic call for each offset.
    pub(crate) extent: Option<Extent>,
    /// Where the bodies are, while none has moved, joined or left since it was made.
    pub(crate) grid: Option<Arc<Grid>>,
    /// Where the sounds are. Only a published scene has it, and the next two.
    pub(crate) sound_grid: Option<Arc<Grid>>,
    /// Where the objects are.
    pub(crate) object_grid: Option<Arc<Grid>>,
    /// The objects that somebody carries, where there are so many objects that a search of them all would be slow.
    pub(crate) carried: Option<Arc<[Object]>>,
}

impl Scene {
    /// An agent's body.
    pub fn body(&self, agent: AgentId) -> Option<&Body> {
        self.index_of(agent).ok().map(|index| &self.bodies[index])
    }

    /// Where the agent's body is in `bodies`, or else where it would go.
    pub(crate) fn index_of(&self, agent: AgentId) -> Result<usize, usize> {
        self.bodies.binary_search_by(|body| body.id.cmp(&agent))
    }

    /// Like `index_of`, but without a search if the body is at the index `hint`.
    pub(crate) fn index_with_hint(&self, agent: AgentId, hint: usize) -> Result<usize, usize> {
        let is_there = self.bodies.get(hint).is_some_and(|body| body.id.cmp(&agent).is_eq());
        if is_there { Ok(hint) } else { self.index_of(agent) }
    }

    /// The living bodies, each with its index in `bodies`.
    pub(crate) fn living(&self) -> impl Iterator<Item = (usize, &Body)> {
        self.bodies.iter().enumerate().filter(|(_, body)| body.is_alive())
    }
}
