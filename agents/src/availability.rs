//! Keeping a player's advert up to date with the mediator.
//!
//! A player that is dead or has a load to carry withdraws its roles, so that no team is planned around it.

use greenroom_world::{Name, Time};

use crate::messages::Advertise;
use crate::runtime::Context;

#[derive(Debug)]
pub(crate) struct Availability {
    /// What the player says besides its roles.
    message: Advertise,
    /// Whether the mediator was last told that the player is available. After a restart that is unknown.
    advertised_as_available: Option<bool>,
}

impl Availability {
    pub(crate) fn new(message: Advertise) -> Self {
        Self { message, advertised_as_available: None }
    }

    /// Advertises again if the player's availability has changed.
    pub(crate) fn update(&mut self, is_available: bool, cx: &mut Context) {
        if self.advertised_as_available == Some(is_available) {
            return;
        }
        self.advertised_as_available = Some(is_available);
        // The runtime sends the first advert, but that asks for no time to answer.
        if cx.time() == Time::START && self.message.answers_within.is_none() {
            return;
        }
        let mut message = self.message.clone();
        if is_available {
            message.roles = offered_roles(cx).collect();
        }
        cx.send_all(cx.mediator(), message);
    }
}

/// Those of the agent's offers that are roles in the ontology.
pub(crate) fn offered_roles(cx: &Context) -> impl Iterator<Item = Name> {
    cx.me().offers.iter().copied().filter(|&offer| cx.setting().is_team_role(offer))
}
