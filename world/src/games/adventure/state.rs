//! How an adventure stands, and what a deed does to that. Playing and checking share it.

use std::collections::BTreeMap;

use super::{Adventure, Rule};
use crate::advice::{Act, Conditions};
use crate::name::Name;
use crate::object::ObjectState;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State {
    /// Where everybody is.
    pub(super) place: Name,
    pub(super) things: BTreeMap<Name, ThingState>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ThingState {
    pub(super) state: Name,
    /// The id of a place, or [`Conditions::HELD`].
    pub(super) place: Name,
}

impl ThingState {
    pub(super) fn is_held(self) -> bool {
        self.place == Conditions::HELD
    }
}

/// What came of a deed.
pub(super) struct Outcome<'a> {
    pub(super) worked: bool,
    pub(super) text: &'a str,
    /// The rule that applied, if it was not a built-in verb that did the work.
    pub(super) rule: Option<&'a Rule>,
}

impl State {
    pub(super) fn start(adventure: &Adventure) -> Self {
        let things = adventure
            .things
            .iter()
            .map(|(&id, thing)| (id, ThingState { state: thing.state, place: thing.place }))
            .collect();
        Self { place: adventure.start, things }
    }

    pub(super) fn meets(&self, conditions: &Conditions) -> bool {
        conditions
            .each_holds(|id| self.things.get(&id).map(|thing| (thing.state, thing.is_held())))
            .all(|holds| holds)
    }

    /// Whether a thing is in play, and either in this place or held.
    pub(super) fn is_at_hand(&self, id: Name) -> bool {
        let Some(thing) = self.things.get(&id) else { return false };
        thing.state != ObjectState::STOWED && (thing.place == self.place || thing.is_held())
    }

    pub(super) fn go<'a>(&mut self, direction: Name, adventure: &'a Adventure) -> Outcome<'a> {
        let place = &adventure.places[&self.place];
        if let Some(lock) = place.locks.get(&direction)
            && !self.meets(&lock.opens)
        {
            return Outcome::failure(&lock.text);
        }
        let Some(&destination) = place.exits.get(&direction) else {
            return Outcome::failure("There is no way there.");
        };
        self.place = destination;
        Outcome::success("")
    }

    /// Applies the first rule that fits the act, or else the built-in meaning of its verb.
    pub(super) fn attempt<'a>(&mut self, act: Act, adventure: &'a Adventure) -> Outcome<'a> {
        let thing = match adventure.things.get(&act.target) {
            Some(thing) if self.is_at_hand(act.target) => thing,
            _ => return Outcome::failure("Nothing happens."),
        };
        if let Some(rule) = adventure.rules.iter().find(|rule| rule.r#do == act && self.meets(&rule.when)) {
            for (&id, &state) in &rule.set {
                self.set(id, state);
            }
            return Outcome { worked: true, text: &rule.text, rule: Some(rule) };
        }
        let ThingState { state, place } = self.things[&act.target];
        let is_held = place == Conditions::HELD;
        let moved_to = match act.verb {
            Adventure::EXAMINE => return Outcome::success(thing.texts.get(&state).unwrap_or(&thing.text)),
            Adventure::TAKE if thing.portable || is_held => Conditions::HELD,
            Adventure::TAKE => return Outcome::failure("That cannot be carried."),
            Adventure::GIVE if is_held => Conditions::HELD,
            Adventure::DROP if is_held && thing.portable => self.place,
            Adventure::DROP if is_held => return Outcome::failure("That is better kept."),
            Adventure::GIVE | Adventure::DROP => return Outcome::failure("Nobody is carrying that."),
            _ if adventure.rules.iter().any(|rule| rule.r#do == act) => {
                return Outcome::failure("That will not work as things stand.");
            }
            _ => return Outcome::failure("Nothing happens."),
        };
        self.things.insert(act.target, ThingState { state, place: moved_to });
        Outcome::success("")
    }

    /// Puts a thing in the state that a rule sets, where `held` moves it into somebody's hands.
    fn set(&mut self, id: Name, new_state: Name) {
        let Some(thing) = self.things.get_mut(&id) else { return };
        if new_state == Conditions::HELD {
            if thing.state == ObjectState::STOWED {
                thing.state = ObjectState::HOME;
            }
            thing.place = Conditions::HELD;
            return;
        }
        if new_state == ObjectState::STOWED && thing.is_held() {
            thing.place = self.place;
        }
        thing.state = new_state;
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
