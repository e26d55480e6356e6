//! Watching a sleeping agent's percept for it, which costs far less than a step.

use greenroom_world::{AgentId, Percept, Scene, Senses, Stage};

/// What an agent sensed as it went to sleep.
pub(crate) struct Lookout {
    pub(crate) percept: Percept,
    pub(crate) senses: Senses,
    /// The index that the agent's body last had in the scene, which saves a search.
    pub(crate) body_index: usize,
}

impl Lookout {
    /// Whether the agent would now sense anything different, apart from the time. `scratch` is overwritten.
    pub(crate) fn sees_change(
        &mut self,
        agent: AgentId,
        scene: &Scene,
        stage: &Stage,
        scratch: &mut Percept,
    ) -> bool {
        scene.perceive_only(self.senses, agent, &mut self.body_index, stage, scratch);
        scratch.time = self.percept.time;
        *scratch != self.percept
    }
}
