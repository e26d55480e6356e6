//! The baseline that embodied reporters are compared with: a reporter that is sent the world's true events.

use std::collections::VecDeque;

use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Event, Problem};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::messages::{Basis, Claim, Report};
use crate::runtime::{Context, MAX_CLAIMS_PER_TICK, Offer, OfferRule, On, Role, Routes, Setup};

/// A reporter with no body that is told the truth, and reports every key event. A baseline.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OmniscientConfig {}

/// The `omniscient` role.
pub struct Omniscient {
    /// A tick can have more key events than an agent may report in one, so the rest wait here.
    backlog: VecDeque<Claim>,
}

impl Role for Omniscient {
    type Config = OmniscientConfig;
    const OFFER_RULES: &'static [OfferRule] = &[OfferRule::new(Offer::TRUTH).requiring::<Event>()];

    fn prepare(_: &mut OmniscientConfig, setup: &mut Setup) -> Result<(), Problem> {
        setup.offers.extend([Offer::REPORTER, Offer::TRUTH]);
        Ok(())
    }

    fn body(_: &OmniscientConfig) -> Option<BodyPlan> {
        None
    }

    fn new(_: &OmniscientConfig) -> Self {
        Self { backlog: VecDeque::new() }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Event>().sends::<Report>();
    }

    fn step(&mut self, cx: &mut Context) {
        let count = self.backlog.len().min(MAX_CLAIMS_PER_TICK);
        for claim in self.backlog.drain(..count) {
            cx.report(claim);
        }
        if self.backlog.is_empty() {
            cx.sleep();
        }
    }

    fn finish(&mut self, cx: &mut Context) {
        for claim in self.backlog.drain(..) {
            cx.report(claim);
        }
    }
}

impl On<Event> for Omniscient {
    fn on(&mut self, event: &Event, _: AgentId, cx: &mut Context) {
        if cx.setting().stage.rulebook.event(event.kind).is_some_and(|kind| kind.key) {
            self.backlog.push_back(Claim {
                at: Some(event.time),
                basis: Basis::Witnessed,
                place: event.place,
                data: event.data.clone(),
                ..Claim::new(event.kind, event.subject, event.player)
            });
        }
    }
}
