//! Sentences for the stories of a replay, made without running a presenter.

use std::sync::Arc;

use greenroom_world::{Rng, Stage};

use super::audience::importance;
use super::templates::Templates;
use super::wording::Wording;
use crate::messages::{Bulletin, Claim};

/// Puts stories into words for the viewer, which is not an agent.
pub struct Narrator {
    wording: Wording,
}

impl Narrator {
    /// A narrator with the standard templates.
    pub fn new(stage: Arc<Stage>) -> Self {
        Self { wording: Wording::new(Arc::new(Templates::standard()), stage, Rng::stream(0, "narrator", "")) }
    }

    /// A sentence for the claim, and its importance. The same claim always gets the same sentence.
    pub fn tell(&mut self, claim: &Claim) -> (String, f32) {
        let seed = claim.at.unwrap_or_default().tick();
        self.wording.reset(Rng::stream(seed, "narrator", ""));
        let bulletin = Bulletin::new(&self.wording.sentence(claim));
        (bulletin.text, importance(claim, &self.wording.stage))
    }
}
