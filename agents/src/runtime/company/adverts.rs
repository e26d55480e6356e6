//! Advertising on agents' behalf.

use greenroom_world::{Name, Time};

use super::{Company, Seat};
use crate::messages::Advertise;
use crate::runtime::{Envelope, Incident, Offer, Tick};

/// Where adverts can be lost, they are sent again this often.
const ADVERTISE_EVERY_TICKS: u64 = 100;

impl Company {
    /// Adds the adverts to the tick's mail, and puts it all on the network.
    pub(in crate::runtime) fn dispatch(&mut self, now: Time, tick: &mut Tick) {
        let is_repeating = self.wires.is_some() && now.tick().is_multiple_of(ADVERTISE_EVERY_TICKS);
        let changes_cast = |(_, incident): &(_, Incident)| {
            matches!(
                incident,
                Incident::Joined | Incident::Left | Incident::Restarted(_) | Incident::Retired(_)
            )
        };
        if is_repeating || now == Time::START || tick.incidents.iter().any(changes_cast) {
            let mut changes = tick.incidents.iter().filter(|incident| changes_cast(incident));
            let is_news_to_mediator = changes.any(|(agent, _)| agent.offers.contains(&Offer::MEDIATOR));
            self.advertise(now, is_news_to_mediator, is_repeating, tick);
            tick.mail.sort_by_key(|envelope| envelope.from.id);
        }
        self.wires.iter_mut().for_each(|wires| wires.carry(tick));
    }

    /// Advertises for each newcomer, and for everybody when a mediator may not know of them. No role has
    /// to do so itself, so any group can offer any role.
    fn advertise(&mut self, now: Time, for_all: bool, over_lossy_wires: bool, tick: &mut Tick) {
        let Self { setting, directory, .. } = self;
        for place in 0..self.seats.len() {
            let is_new = !std::mem::replace(&mut self.seats[place].has_advertised, true);
            let Seat { profile, resident, own_advert, .. } = &self.seats[place];
            let Some(mediator) = directory.contact(profile, Offer::MEDIATOR) else { continue };
            let is_lossy =
                || self.wires.as_ref().is_some_and(|wires| wires.between(profile.id, mediator).loss > 0.0);
            if is_new || for_all || over_lossy_wires && is_lossy() {
                let described = |role: &Name| setting.ontology.role_id(role.as_str()).is_some();
                let roles: Vec<Name> = profile.offers.iter().copied().filter(described).collect();
                let usual = || {
                    (!roles.is_empty())
                        .then(|| Advertise { roles, advert: resident.blueprint.advert.clone() })
                };
                let advert = own_advert.clone().or_else(usual);
                tick.mail
                    .extend(advert.map(|advert| Envelope::new(now, profile.clone(), vec![mediator], advert)));
            }
        }
    }
}
