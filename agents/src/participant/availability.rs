//! Keeping a participant's advert up to date with the mediator.
//!
//! A participant that is dead or has a load to carry withdraws its roles, so that no team is planned around it.

use greenroom_ontology::Advert;
use greenroom_world::{Name, Time};

use crate::messages::Advertise;
use crate::runtime::Context;

#[derive(Debug)]
pub(super) struct Availability {
    advert: Advert,
    /// Whether the mediator was last told that the participant is available. After a restart that is unknown.
    advertised_as_available: Option<bool>,
}

impl Availability {
    pub(super) fn new(advert: Advert) -> Self {
        Self { advert, advertised_as_available: None }
    }

    /// Advertises again if the participant's availability has changed.
    pub(super) fn update(&mut self, is_available: bool, cx: &mut Context) {
        if self.advertised_as_available == Some(is_available) {
            return;
        }
        self.advertised_as_available = Some(is_available);
        // The runtime sends the first advert.
        if cx.time() == Time::START {
            return;
        }
        let roles = if is_available { offered_roles(cx) } else { Vec::new() };
        cx.send_all(cx.mediator(), Advertise::new(roles).saying(self.advert.clone()));
    }
}

/// Those of the agent's offers that are roles in the ontology.
fn offered_roles(cx: &Context) -> Vec<Name> {
    let ontology = &cx.setting().ontology;
    cx.me().offers.iter().copied().filter(|offer| ontology.role_id(offer.as_str()).is_some()).collect()
}
