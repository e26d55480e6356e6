//! What the registry keeps of a role: all that the role declares, with its Rust type hidden.

use std::any::TypeId;

use greenroom_agents::runtime::{
    AnyMessage, Blueprint, Lexicon, Message, OfferRule, Parts, Profile, Role, Routes, Setup,
};
use greenroom_config::keys::Keys;
use greenroom_config::tree::Reader;
use greenroom_world::{Name, Problem, Side};

/// The choices about a role that belong to whoever registers it, and that the role cannot make for itself.
#[derive(Debug, Clone, Copy, Default)]
pub struct RoleOptions {
    pub(crate) is_open_about_truth: bool,
    needs_program: bool,
}

impl RoleOptions {
    /// The options of an ordinary role.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets the role ask for the truth even if its group's `offers` does not have `truth`.
    ///
    /// This is for a role that asks only where the society file plainly says so in another way, as
    /// `role = "omniscient"` and a mediator's `evidence = "truth"` do.
    pub fn open_about_truth(self) -> Self {
        Self { is_open_about_truth: true, ..self }
    }

    /// Says that the role has no behaviour of its own, and runs a program that its keys name. The conformance check
    /// skips such a role unless it is given those keys.
    pub fn needing_program(self) -> Self {
        Self { needs_program: true, ..self }
    }
}

/// A registered role.
pub struct RoleEntry {
    /// The keys of its groups.
    pub keys: Keys,
    /// The kinds of message that it takes.
    pub takes: Vec<Name>,
    /// The kinds of message that it says it sends.
    pub sends: Vec<Name>,
    pub(crate) options: RoleOptions,
    pub(crate) lexicon: Lexicon,
    pub(super) offer_rules: &'static [OfferRule],
    /// Returns the values of a key that names a registered part.
    pub(crate) part_names: fn(&str, &Parts) -> Option<Vec<Name>>,
    /// Reads the role's keys without preparing it.
    pub(crate) check: fn(Reader) -> Result<(), Problem>,
    /// Reads the role's keys, and prepares one agent.
    pub(crate) prepare: fn(Reader, &mut Setup, Profile) -> Result<Blueprint, Problem>,
}

impl RoleEntry {
    /// The entry for `R`.
    pub fn of<R: Role>(options: RoleOptions) -> Self {
        let routes = Routes::<R>::declared();
        Self {
            keys: Keys::of::<R::Config>(),
            takes: routes.taken(),
            sends: routes.sent().to_vec(),
            options,
            lexicon: routes.lexicon().clone(),
            offer_rules: R::OFFER_RULES,
            part_names: R::part_names,
            check: |reader| reader.read::<R::Config>().map(drop),
            prepare: |reader, setup, profile| {
                let mut config = reader.read()?;
                R::prepare(&mut config, setup)?;
                Ok(Blueprint::new::<R>(profile, config))
            },
        }
    }

    /// Whether the role was registered as [needing a program](RoleOptions::needing_program).
    pub fn needs_program(&self) -> bool {
        self.options.needs_program
    }

    /// Whether the role may send messages of this kind. A role that takes any message, as a script does, cannot
    /// list what it sends, and so may send anything.
    pub fn may_send(&self, kind: Name) -> bool {
        self.sends.contains(&kind) || self.takes_any_message()
    }

    /// Whether the role takes messages of this kind.
    pub(crate) fn can_take(&self, kind: Name) -> bool {
        self.takes.contains(&kind) || self.takes_any_message()
    }

    fn takes_any_message(&self) -> bool {
        self.takes.contains(&Name::fixed(AnyMessage::KIND))
    }
}

/// A role whose agents join from outside the society file, as a person at a browser does. No group can have it.
pub struct GuestRole {
    /// What the role declares.
    pub role: RoleEntry,
    pub(super) type_id: TypeId,
    /// What its agents offer besides the role's name, each with the side on which they do.
    offers: Vec<(Side, Name)>,
}

impl GuestRole {
    /// The entry for `R`, whose agents offer only the role's name.
    pub fn of<R: Role>() -> Self {
        Self { role: RoleEntry::of::<R>(RoleOptions::new()), type_id: TypeId::of::<R>(), offers: Vec::new() }
    }

    /// Has the role's agents on `side` make `offer` too.
    pub fn offering(mut self, side: Side, offer: Name) -> Self {
        self.offers.push((side, offer));
        self
    }

    /// What the role's agents on `side` offer besides the role's name.
    pub(crate) fn offers_on(&self, side: Side) -> impl Iterator<Item = Name> {
        self.offers.iter().filter(move |(offering_side, _)| *offering_side == side).map(|(_, offer)| *offer)
    }
}

/// Whether a script or a process has a body where its group does not say. It has none if it stands in for a role
/// that has none.
pub fn has_body_by_default(setup: &Setup) -> bool {
    !setup.setting.offer_rules.any_is_bodiless(&setup.group_offers)
}
