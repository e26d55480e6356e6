//! What an agent offers: its role's name, what the role asks for as it is prepared, and its group's `offers` key.

use greenroom_agents::messages::Invite;
use greenroom_agents::runtime::{Message, Offer, Setting};
use greenroom_world::{Name, Problem};

use crate::registry::{Registry, RoleEntry};

/// Checks the offers of an agent with one role.
pub(super) struct OfferCheck<'a> {
    pub(super) registry: &'a Registry,
    pub(super) setting: &'a Setting,
    pub(super) role: &'a RoleEntry,
    pub(super) role_name: Name,
}

impl OfferCheck<'_> {
    /// All that the agent offers, in order of name. `prepared_offers` are those that `Role::prepare` asked for. The
    /// group's `offers` key and the agent's class decide the team roles, which are the ones that the ontology describes.
    pub(super) fn combine(
        &self,
        prepared_offers: Vec<Name>,
        group_offers: Option<&[Name]>,
        class: Option<Name>,
    ) -> Result<Vec<Name>, Problem> {
        let listed = group_offers.unwrap_or_default();
        self.check_consent_to_truth(&prepared_offers, listed)?;
        self.check_known(listed).map_err(|problem| problem.at_key("offers"))?;
        self.check_messages_taken(listed).map_err(|problem| problem.at_key("offers"))?;
        let mut offers = self.setting.team_roles(&prepared_offers, group_offers, class);
        offers
            .extend(prepared_offers.iter().chain(listed).filter(|&&offer| !self.setting.is_team_role(offer)));
        offers.push(self.role_name);
        offers.sort();
        offers.dedup();
        Ok(offers)
    }

    /// A role gets the truth only if the society file says so: in the group's `offers`, or by choosing a role that was
    /// registered as [open about it](crate::registry::RoleOptions::open_about_truth).
    fn check_consent_to_truth(&self, prepared_offers: &[Name], group_offers: &[Name]) -> Result<(), Problem> {
        let has_consent = group_offers.contains(&Offer::TRUTH) || self.role.options.is_open_about_truth;
        if prepared_offers.contains(&Offer::TRUTH) && !has_consent {
            let problem = Problem::new(format!("the role `{}` asks to be told the truth", self.role_name));
            return Err(problem.help("add \"truth\" to the group's `offers` if you allow it"));
        }
        Ok(())
    }

    /// Each offer must be a team role of the ontology, an offer that some role has a rule for, or a registered role.
    fn check_known(&self, offers: &[Name]) -> Result<(), Problem> {
        let role_names = self.registry.roles.names();
        let mut known: Vec<&str> = self.setting.ontology.roles().map(|role| role.name.as_str()).collect();
        for offer in self.setting.offer_rules.offers() {
            if !role_names.contains(&offer) {
                known.push(offer.as_str());
            }
        }
        known.extend(role_names.iter().map(|name| name.as_str()));
        match offers.iter().find(|offer| !known.contains(&offer.as_str())) {
            Some(offer) => {
                Err(Problem::unknown("role", offer.as_str(), known).also("or declare it under [roles]"))
            }
            None => Ok(()),
        }
    }

    /// An offer brings messages, which the role must take.
    fn check_messages_taken(&self, offers: &[Name]) -> Result<(), Problem> {
        for &offer in offers {
            if let Some(kind) = self.required_message(offer)
                && !self.role.can_take(kind)
            {
                let role = self.role_name;
                let message =
                    format!("the role `{role}` takes no `{kind}` messages, so it cannot offer `{offer}`");
                let help = "remove the offer, or give the group a role that takes them";
                return Err(Problem::new(message).help(help));
            }
        }
        Ok(())
    }

    fn required_message(&self, offer: Name) -> Option<Name> {
        match self.setting.offer_rules.required_message(offer) {
            Some(kind) => Some(kind),
            None if self.setting.is_team_role(offer) => Some(Name::fixed(Invite::KIND)),
            None => None,
        }
    }
}
