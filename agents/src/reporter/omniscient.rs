//! The baseline that embodied reporters are compared with: a feed from the server itself.

use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Event, Problem};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::messages::{Basis, Claim, Report};
use crate::runtime::{Context, Offer, On, Role, Routes, Setup};

/// A reporter with no body that is told the truth, and reports every key event. A baseline.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OmniscientConfig {}

/// The `omniscient` role.
pub struct Omniscient;

impl Role for Omniscient {
    type Config = OmniscientConfig;

    fn prepare(_: &mut OmniscientConfig, setup: &mut Setup) -> Result<(), Problem> {
        setup.offers.extend([Offer::REPORTER, Offer::TRUTH]);
        Ok(())
    }

    fn body(_: &OmniscientConfig) -> Option<BodyPlan> {
        None
    }

    fn new(_: &OmniscientConfig) -> Self {
        Self
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Event>().sends::<Report>();
    }
}

impl On<Event> for Omniscient {
    fn on(&mut self, event: &Event, _: AgentId, cx: &mut Context) {
        if cx.setting().stage.rulebook.event(event.kind).is_some_and(|kind| kind.key) {
            cx.report(Claim {
                at: Some(event.time),
                basis: Basis::Witnessed,
                place: event.place,
                data: event.data.clone(),
                ..Claim::new(event.kind, event.subject, event.player)
            });
        }
    }
}
