//! Offers, which are the services by which agents find one another, and how the runtime treats those who make them.
//!
//! The treatment goes with the offer and not with the role, so that a script which offers `editor` is treated as the
//! built-in editor is.

use std::collections::BTreeSet;

use greenroom_world::Name;

use crate::message::Message;

/// The offers by which built-in roles find one another. Any role may make them.
#[derive(Debug)]
pub struct Offer;

impl Offer {
    /// Plays the game, and takes its side's callouts.
    pub const PARTICIPANT: Name = Name::fixed("participant");
    /// Takes assignments, and sends reports.
    pub const REPORTER: Name = Name::fixed("reporter");
    /// Takes reports, and publishes stories.
    pub const EDITOR: Name = Name::fixed("editor");
    /// Takes stories.
    pub const PRESENTER: Name = Name::fixed("presenter");
    /// Takes adverts and requests, and forms teams.
    pub const MEDIATOR: Name = Name::fixed("mediator");
    /// Turns stories into requests for teams.
    pub const DISPATCHER: Name = Name::fixed("dispatcher");
    /// Takes stories, and presents none.
    pub const READER: Name = Name::fixed("reader");
    /// A mediator that takes word of where its providers are, and how they stand.
    pub const SITUATIONS: Name = Name::fixed("situations");
    /// An editor that takes a mediator's tips on where a team is at work.
    pub const TIPS: Name = Name::fixed("tips");
    /// An editor or a reporter that takes word of the sites at which somebody has looked for incidents.
    pub const SWEEPS: Name = Name::fixed("sweeps");
    /// A participant that takes its allies' word of which incidents they are going to.
    pub const INTENTS: Name = Name::fixed("intents");
    /// A provider that sets out for a place when a mediator asks it to, before its team has formed.
    pub const SETS_OUT: Name = Name::fixed("sets-out");
    /// Is told each event, and its annotations go by the true scene. The group's `offers` must name it.
    pub const TRUTH: Name = Name::fixed("truth");
}

/// When an agent takes its last step at the end of a run. Its messages reach only the agents that finish later.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FinishOrder {
    /// Before all others. This is the default.
    First,
    /// After those that finish first, and after the groups that are its [sources](crate::Profile::sources). This
    /// suits an agent that passes on what it is told, and it holds even if another of the agent's offers says `Last`.
    AfterSources,
    /// After all others. This suits an agent that only listens.
    Last,
}

/// How the runtime treats every agent that makes an offer, whatever its role.
///
/// A role declares these in [`Role::OFFER_RULES`](crate::Role::OFFER_RULES).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OfferRule {
    pub(crate) offer: Name,
    pub(crate) finish_order: FinishOrder,
    pub(crate) shares_clients: bool,
    pub(crate) takes_adverts: bool,
    pub(crate) hides_event_annotations: bool,
    required_message: Option<Name>,
    is_searched: bool,
    is_bodiless: bool,
}

impl OfferRule {
    /// A rule that asks for nothing special yet.
    pub const fn new(offer: Name) -> Self {
        Self {
            offer,
            finish_order: FinishOrder::First,
            shares_clients: false,
            takes_adverts: false,
            hides_event_annotations: false,
            required_message: None,
            is_searched: false,
            is_bodiless: false,
        }
    }

    /// Sets when the agents finish at the end of a run.
    pub const fn finishing(self, finish_order: FinishOrder) -> Self {
        Self { finish_order, ..self }
    }

    /// Spreads clients over the agents of a group, where they would otherwise all turn to the first by name.
    /// See [`Directory::contact`](crate::Directory::contact).
    pub const fn sharing_clients(self) -> Self {
        Self { shares_clients: true, ..self }
    }

    /// Has the runtime send the agents an [`Advertise`](crate::messages::Advertise) on behalf of each client.
    pub const fn taking_adverts(self) -> Self {
        Self { takes_adverts: true, ..self }
    }

    /// Keeps annotations about events from the agents, because it is their job to work out what has happened.
    pub const fn without_event_annotations(self) -> Self {
        Self { hides_event_annotations: true, ..self }
    }

    /// Lets a group's `offers` name the offer only if the group's role takes messages of type `M`.
    pub const fn requiring<M: Message>(self) -> Self {
        Self { required_message: Some(Name::fixed(M::KIND)), ..self }
    }

    /// Says that each client looks through all the agents that make the offer, so a society may have only a
    /// limited number of them.
    pub const fn searched_by_clients(self) -> Self {
        Self { is_searched: true, ..self }
    }

    /// Gives a script or a process that makes the offer no body, unless its group asks for one.
    pub const fn without_body(self) -> Self {
        Self { is_bodiless: true, ..self }
    }
}

/// The rules that the registered roles have declared, at most one for each offer.
#[derive(Debug, Clone, Default)]
pub struct OfferRules(Vec<OfferRule>);

impl OfferRules {
    /// Adds rules, each in place of any earlier rule for the same offer.
    pub fn add(&mut self, rules: &[OfferRule]) {
        for &rule in rules {
            self.0.retain(|earlier| earlier.offer != rule.offer);
            self.0.push(rule);
        }
    }

    /// The offers that have a rule.
    pub fn offers(&self) -> BTreeSet<Name> {
        self.0.iter().map(|rule| rule.offer).collect()
    }

    /// The offers that are [searched by clients](OfferRule::searched_by_clients).
    pub fn searched_offers(&self) -> BTreeSet<Name> {
        self.0.iter().filter(|rule| rule.is_searched).map(|rule| rule.offer).collect()
    }

    /// The kind of message that `offer` [requires](OfferRule::requiring) a role to take.
    pub fn required_message(&self, offer: Name) -> Option<Name> {
        self.0.iter().find(|rule| rule.offer == offer)?.required_message
    }

    /// Whether any of `offers` is usually made [without a body](OfferRule::without_body).
    pub fn any_is_bodiless(&self, offers: &[Name]) -> bool {
        self.any(offers, |rule| rule.is_bodiless)
    }

    /// Whether any of `offers` has a rule that passes `test`.
    pub(crate) fn any(&self, offers: &[Name], test: impl Fn(&OfferRule) -> bool) -> bool {
        self.0.iter().any(|rule| test(rule) && offers.contains(&rule.offer))
    }

    /// The offers whose makers are sent adverts.
    pub(crate) fn offers_taking_adverts(&self) -> impl Iterator<Item = Name> {
        self.0.iter().filter(|rule| rule.takes_adverts).map(|rule| rule.offer)
    }

    /// When an agent that makes these offers finishes.
    pub(crate) fn finish_order(&self, offers: &[Name]) -> FinishOrder {
        for order in [FinishOrder::AfterSources, FinishOrder::Last] {
            if self.any(offers, |rule| rule.finish_order == order) {
                return order;
            }
        }
        FinishOrder::First
    }
}
