//! The whole truth at one tick.

use crate::bodies::Body;
use crate::{AgentId, Object, Scores, Sound, Time};

/// The state of the world at one tick. Observers see it; a role sees only its percept of it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Scene {
    /// Now.
    pub time: Time,
    /// The scoreboard.
    pub scores: Scores,
    /// Every body, alive or waiting to respawn, in order of name.
    pub bodies: Vec<Body>,
    /// Every object.
    pub objects: Vec<Object>,
    /// The noises of the last tick.
    pub sounds: Vec<Sound>,
}

impl Scene {
    /// An agent's body.
    pub fn body(&self, agent: AgentId) -> Option<&Body> {
        self.place_of(agent).ok().map(|place| &self.bodies[place])
    }

    /// Where the agent's body is in `bodies`, or else where it would go.
    pub(crate) fn place_of(&self, agent: AgentId) -> Result<usize, usize> {
        self.bodies.binary_search_by(|body| body.id.cmp(&agent))
    }

    /// The living bodies, each with its place in `bodies`.
    pub(crate) fn living(&self) -> impl Iterator<Item = (usize, &Body)> {
        self.bodies.iter().enumerate().filter(|(_, body)| body.is_alive())
    }
}
