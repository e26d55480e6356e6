//! Each reporter's record: how often its claims were refuted, and how often it mistakes one player for another.

use std::collections::BTreeMap;

use greenroom_world::{AgentId, Span};

/// A mistaken name lasts a moment, so a name counts as evidence once in this time.
pub(super) const GLIMPSE: Span = Span::seconds(2);

#[derive(Debug, Default)]
pub(super) struct Records(BTreeMap<AgentId, Record>);

#[derive(Debug, Default, Clone, Copy)]
struct Record {
    borne_out: u32,
    refuted: u32,
    glimpses: f32,
    slips: f32,
}

impl Records {
    pub(super) fn judge(&mut self, reporter: AgentId, is_borne_out: bool) {
        let record = self.0.entry(reporter).or_default();
        *if is_borne_out { &mut record.borne_out } else { &mut record.refuted } += 1;
    }

    /// Until at least three of its claims, and more than one in three of those that could be checked, were refuted.
    pub(super) fn trusts(&self, reporter: AgentId) -> bool {
        self.0
            .get(&reporter)
            .is_none_or(|record| record.refuted < 3 || 2 * record.refuted <= record.borne_out)
    }

    /// The chance that its next claim is borne out.
    pub(super) fn credit(&self, reporter: AgentId) -> f32 {
        let Record { borne_out, refuted, .. } = self.0.get(&reporter).copied().unwrap_or_default();
        (borne_out as f32 + 1.0) / (borne_out as f32 + refuted as f32 + 2.0)
    }

    /// It has had a name on a carrier for so long.
    pub(super) fn named(&mut self, reporter: AgentId, time: Span) {
        self.0.entry(reporter).or_default().glimpses += (time.as_seconds() / GLIMPSE.as_seconds()) as f32;
    }

    /// It changed the name of a carrier that it never lost sight of, so one of the two was wrong.
    pub(super) fn slipped(&mut self, reporter: AgentId) {
        self.0.entry(reporter).or_default().slips += 1.0;
    }

    /// How much one glimpse by this reporter says for a name: minus the log of its rate of error.
    pub(super) fn weight(&self, reporter: AgentId) -> f32 {
        let Record { glimpses, slips, .. } = self.0.get(&reporter).copied().unwrap_or_default();
        // A wrong glimpse makes two slips, one into it and one out.
        -libm::logf(((slips / 2.0 + 0.1) / (glimpses + 5.0)).min(0.6))
    }
}
