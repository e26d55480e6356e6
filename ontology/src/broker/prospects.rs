//! What a planner and a reader need to know of single providers: each one's chance in each slot of a team, what its
//! partners do to that, and the features behind the estimates.

use super::{Broker, exploration};
use crate::roles::RoleId;
use crate::scoring::{Estimate, Example, Luck, Slot};
use crate::team::{Provider, Team};

/// A provider who could fill a slot.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Prospect {
    /// Its index among the providers that were given.
    pub provider: usize,
    /// The scorer's probability that it does its part.
    pub chance: f64,
    /// The same after exploration has moved the estimates at random.
    pub sampled_chance: f64,
}

impl<'a> Broker<'a> {
    /// Every provider who could fill each slot.
    pub fn prospects(
        &self,
        slot_roles: &[Vec<RoleId>],
        providers: &[Provider<'a>],
        luck: &mut Luck,
    ) -> Vec<Vec<Prospect>> {
        let (inquiry, candidates) = self.size_up(providers);
        let explores = self.exploration > 0.0 && inquiry.is_informed;
        let members = slot_roles.len();
        let mut slots = vec![Vec::new(); members];
        for (index, (provider, candidate)) in providers.iter().zip(&candidates).enumerate() {
            let fits = |roles: &Vec<RoleId>| roles.contains(&provider.role);
            if !slot_roles.iter().any(fits) || !self.ontology.may_play(provider.role, &provider.advert.facts)
            {
                continue;
            }
            let chance = self.scorer.chance(&inquiry, candidate, members);
            let mut sampled_chance = chance;
            if explores {
                let sampled = exploration::sample(candidate, self.exploration, luck);
                sampled_chance = self.scorer.chance(&inquiry, &sampled, members);
            }
            let prospect = Prospect {
                provider: index,
                chance: as_probability(chance),
                sampled_chance: as_probability(sampled_chance),
            };
            for (slot, roles) in slots.iter_mut().zip(slot_roles) {
                if fits(roles) {
                    slot.push(prospect);
                }
            }
        }
        slots
    }

    /// What the record of these members together does to their team's chance, as a factor. It is 1 without a record.
    pub fn partnership_factor(&self, members: &[Provider<'a>]) -> f64 {
        let (inquiry, candidates) = self.size_up(members);
        let mut slots: Vec<Slot> = candidates.iter().map(|&candidate| vec![candidate]).collect();
        let team_chance = |slots: &[Slot]| -> f64 {
            slots.iter().map(|slot| self.scorer.chance(&inquiry, &slot[0], members.len())).product()
        };
        let apart = team_chance(&slots);
        self.allow_for_partners(&mut slots);
        if apart > 0.0 { team_chance(&slots) / apart } else { 1.0 }
    }

    /// Multiplies the odds of each lead's quality by the likelihood ratio of the leads' record together.
    pub(super) fn allow_for_partners(&self, slots: &mut [Slot]) {
        if !self.shares_outcome {
            return;
        }
        let Some(partners) = Example::partnership(slots.iter().map(|slot| slot[0].name)) else { return };
        for slot in slots {
            let lead = &mut slot[0];
            if let Some(ratio) = self.experience.partnership_ratio(lead.role, &partners, self.learning) {
                let yes = lead.quality.estimate * ratio;
                lead.quality.estimate = yes / (yes + 1.0 - lead.quality.estimate);
            }
        }
    }

    /// Scores a team whose slots somebody else has filled, each with its first choice first.
    pub fn appraise_providers(&self, slots: &[Vec<Provider<'a>>]) -> Team {
        let (inquiry, candidates) = self.size_up(&slots.concat());
        let mut candidates = candidates.into_iter();
        let mut slots: Vec<Slot> =
            slots.iter().map(|slot| candidates.by_ref().take(slot.len()).collect()).collect();
        self.allow_for_partners(&mut slots);
        self.appraise(&inquiry, &slots)
    }

    /// Each member's reliability and then its quality, feature by feature.
    pub fn explain(&self, members: &[Provider<'a>]) -> Vec<[Estimate; 2]> {
        let partners = Example::partnership(members.iter().map(|member| member.name));
        let explain = |member: &Provider| {
            let mut example = Example::of(member, self.request, &self.circumstances);
            if self.shares_outcome {
                example.partners = partners.as_deref();
            }
            self.experience.explain(&self.ontology.role(member.role).name, example, self.learning)
        };
        members.iter().map(explain).collect()
    }
}

/// A user's scorer may give any number, and the planner takes only probabilities.
fn as_probability(chance: f64) -> f64 {
    if chance.is_nan() { 0.0 } else { chance.clamp(0.0, 1.0) }
}
