//! The `ticker` format: one terse line for each story, and for each change to one.

use greenroom_world::{AgentId, Time};

use super::wording::Wording;
use crate::messages::Story;

impl Wording {
    /// The ticker's line for a story about an event at `time`.
    pub(super) fn ticker_line(&mut self, story: &Story, is_correction: bool, time: Time) -> String {
        let claim = &story.claim;
        // A label is enough for what happens to an object. It would not say who killed whom, or what was said.
        let is_label_enough = claim.data.is_null() && self.is_about_an_object(claim);
        let label = self.label(claim);
        let sentence = if is_label_enough { String::new() } else { self.sentence(claim) };
        let key = if !is_label_enough {
            "ticker-sentence"
        } else if claim.player.is_some() {
            "ticker"
        } else {
            "ticker-unnamed"
        };
        let player = claim.player.map_or("", AgentId::as_str);
        let line = self
            .line(key, &[("time", &time), ("what", &label), ("player", &player), ("sentence", &sentence)]);
        if story.withdrawn {
            self.line("ticker-withdrawal", &[("sentence", &line)])
        } else if is_correction {
            self.line("ticker-correction", &[("sentence", &line)])
        } else {
            line
        }
    }
}
