//! A participant's advert, which it withdraws while it is dead so that no team is planned around it.

use greenroom_ontology::Advert;
use greenroom_world::{Name, Time};

use crate::messages::Advertise;
use crate::runtime::Context;

#[derive(Debug)]
pub(super) struct Listing {
    advert: Advert,
    /// Whether the mediator has it down as available. After a restart there is no knowing.
    is_up: Option<bool>,
}

impl Listing {
    pub(super) fn new(advert: Advert) -> Self {
        Self { advert, is_up: None }
    }

    pub(super) fn keep_current(&mut self, cx: &mut Context) {
        let is_alive = cx.percept().body.is_some();
        // The runtime sends the first advert.
        if self.is_up.replace(is_alive) == Some(is_alive) || cx.time() == Time::START {
            return;
        }
        let is_offered = |offer: &Name| is_alive && cx.setting().ontology.role_id(offer.as_str()).is_some();
        let mut advertise = Advertise::new(cx.me().offers.iter().copied().filter(is_offered).collect());
        advertise.advert = self.advert.clone();
        cx.send_all(cx.mediator(), advertise);
    }
}
