//! How an adventure stands, and what a deed does to that. Playing and checking share it.

use std::collections::BTreeMap;

use super::{Adventure, Rule};
use crate::advice::{Act, Conditions};
use crate::name::Name;
use crate::object::ObjectState;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State {
    pub(super) place: Name,
    /// Each one's state, and its place or [`Conditions::HELD`].
    pub(super) things: BTreeMap<Name, (Name, Name)>,
}

/// What came of a deed.
pub(super) struct Outcome<'a> {
    pub(super) worked: bool,
    pub(super) text: &'a str,
    pub(super) rule: Option<&'a Rule>,
}

impl State {
    pub(super) fn start(adventure: &Adventure) -> Self {
        let things = adventure.things.iter().map(|(&id, thing)| (id, (thing.state, thing.place))).collect();
        Self { place: adventure.start, things }
    }

    pub(super) fn meets(&self, conditions: &Conditions) -> bool {
        conditions
            .each(|id| self.things.get(&id).map(|&(state, place)| (state, place == Conditions::HELD)))
            .all(|holds| holds)
    }

    pub(super) fn is_at_hand(&self, thing: Name) -> bool {
        let is_here = |&(state, place): &(Name, Name)| {
            state != ObjectState::STOWED && [self.place, Conditions::HELD].contains(&place)
        };
        self.things.get(&thing).is_some_and(is_here)
    }

    pub(super) fn go<'a>(&mut self, direction: Name, adventure: &'a Adventure) -> Outcome<'a> {
        let place = &adventure.places[&self.place];
        match (
            place.locks.get(&direction).filter(|lock| !self.meets(&lock.opens)),
            place.exits.get(&direction),
        ) {
            (Some(lock), _) => Outcome::failure(&lock.text),
            (None, None) => Outcome::failure("There is no way there."),
            (None, Some(&to)) => {
                self.place = to;
                Outcome::success("")
            }
        }
    }

    pub(super) fn attempt<'a>(&mut self, act: Act, adventure: &'a Adventure) -> Outcome<'a> {
        let Some(thing) = adventure.things.get(&act.target).filter(|_| self.is_at_hand(act.target)) else {
            return Outcome::failure("Nothing happens.");
        };
        if let Some(rule) = adventure.rules.iter().find(|rule| rule.r#do == act && self.meets(&rule.when)) {
            rule.set.iter().for_each(|(&id, &state)| self.set(id, state));
            return Outcome { worked: true, text: &rule.text, rule: Some(rule) };
        }
        let (state, place) = self.things[&act.target];
        let moved_to = match act.verb {
            Adventure::EXAMINE => return Outcome::success(thing.texts.get(&state).unwrap_or(&thing.text)),
            Adventure::TAKE if thing.portable || place == Conditions::HELD => Conditions::HELD,
            Adventure::TAKE => return Outcome::failure("That cannot be carried."),
            Adventure::GIVE if place == Conditions::HELD => Conditions::HELD,
            Adventure::DROP if place == Conditions::HELD && thing.portable => self.place,
            Adventure::DROP if place == Conditions::HELD => return Outcome::failure("That is better kept."),
            Adventure::GIVE | Adventure::DROP => return Outcome::failure("Nobody is carrying that."),
            _ if adventure.rules.iter().any(|rule| rule.r#do == act) => {
                return Outcome::failure("That will not work as things stand.");
            }
            _ => return Outcome::failure("Nothing happens."),
        };
        self.things.insert(act.target, (state, moved_to));
        Outcome::success("")
    }

    fn set(&mut self, thing: Name, to: Name) {
        let Some((state, place)) = self.things.get_mut(&thing) else { return };
        match to {
            Conditions::HELD if *state == ObjectState::STOWED => (*state, *place) = (ObjectState::HOME, to),
            Conditions::HELD => *place = to,
            ObjectState::STOWED if *place == Conditions::HELD => (*state, *place) = (to, self.place),
            _ => *state = to,
        }
    }
}

impl<'a> Outcome<'a> {
    fn success(text: &'a str) -> Self {
        Self { worked: true, text, rule: None }
    }

    fn failure(text: &'a str) -> Self {
        Self { worked: false, text, rule: None }
    }
}
