//! An adventure's rules: deeds change its state, and the scene is made to show that.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use super::Adventure;
use super::state::State;
use crate::action::Deed;
use crate::advice::{Act, Conditions};
use crate::field::{Field, Rules};
use crate::name::{AgentId, Name};
use crate::object::ObjectState;
use crate::side::Side;
use crate::spaces::{Exit, Places};

pub(super) struct Play {
    adventure: Arc<Adventure>,
    state: State,
    /// Each exit's place and direction, by its object's id.
    exits: BTreeMap<Name, (Name, Name)>,
}

impl Play {
    pub(super) fn new(adventure: Arc<Adventure>) -> Self {
        let exits = adventure.exits().map(|(id, from, direction, _)| (id, (from, direction))).collect();
        Self { state: State::start(&adventure), adventure, exits }
    }

    fn position(&self, place: Name) -> glam::Vec3 {
        Places::position(self.adventure.number(place).unwrap_or_default())
    }

    fn take_turn(&mut self, field: &mut Field, doer: AgentId, Deed { verb, target }: Deed) {
        let (adventure, here) = (self.adventure.clone(), self.position(self.state.place));
        let outcome =
            match self.exits.get(&target).filter(|(from, _)| verb == Act::GO && *from == self.state.place) {
                Some(&(_, direction)) => self.state.go(direction, &adventure),
                None => self.state.attempt(Act { verb, target }, &adventure),
            };
        field.happened(Adventure::DEED, target, Some(doer), here).data =
            json!({ "verb": verb, "worked": outcome.worked, "text": outcome.text });
        if let Some(kind) = outcome.rule.and_then(|rule| rule.event) {
            field.happened(kind, target, Some(doer), here);
        }
        let companion = field.players().map(|body| body.id).find(|id| *id != doer).unwrap_or(doer);
        if let Some(object) = field.object(target).filter(|_| outcome.worked && outcome.rule.is_none()) {
            object.carrier = match verb {
                Adventure::TAKE => Some(doer),
                Adventure::GIVE => Some(companion),
                _ => object.carrier,
            };
        }
        self.show(field, Some(doer));
        if self.state.meets(&adventure.goal) && !field.scene.is_over {
            field.happened(Adventure::SOLVED, target, Some(doer), here);
            field.score(Side::Red, 1);
            field.end();
        }
    }

    /// Whatever is held by nobody who is there goes to `bearer`.
    fn show(&self, field: &mut Field, bearer: Option<AgentId>) {
        let (here, scene) = (self.position(self.state.place), &mut field.scene);
        scene.bodies.iter_mut().for_each(|body| body.position = here);
        for object in &mut scene.objects {
            if let Some(&(state, place)) = self.state.things.get(&object.id) {
                let is_held = place == Conditions::HELD;
                let carrier =
                    object.carrier.filter(|carrier| scene.bodies.iter().any(|body| body.id == *carrier));
                (object.state, object.carrier) =
                    (state, carrier.or(bearer).filter(|_| is_held && state != ObjectState::STOWED));
                object.position = if is_held { here } else { self.position(place) };
            } else if let Some((from, direction)) = self.exits.get(&object.id) {
                let is_shut = self.adventure.places[from]
                    .locks
                    .get(direction)
                    .is_some_and(|lock| !self.state.meets(&lock.opens));
                object.state = if is_shut { Exit::SHUT } else { ObjectState::HOME };
            }
        }
    }
}

impl Rules for Play {
    fn tick(&mut self, field: &mut Field) {
        let first = field.players().next().map(|body| body.id);
        self.show(field, first);
        for (doer, deed) in field.deeds() {
            self.take_turn(field, doer, deed);
        }
    }
}
