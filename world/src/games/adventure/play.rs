//! An adventure's rules: deeds change its state, and the scene is made to show that.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::json;

use super::state::State;
use super::{Adventure, Passage, Positions};
use crate::action::Deed;
use crate::advice::Act;
use crate::field::{Field, Rules};
use crate::name::{AgentId, Name};
use crate::object::ObjectState;
use crate::side::Side;
use crate::spaces::Exit;

pub(super) struct Play {
    adventure: Arc<Adventure>,
    state: State,
    /// The exits, by the ids of their objects.
    passages: FxHashMap<Name, Passage>,
    positions: Positions,
}

impl Play {
    pub(super) fn new(adventure: Arc<Adventure>) -> Self {
        let passages = adventure.passages().map(|passage| (passage.id, passage)).collect();
        let positions = Positions::new(&adventure);
        Self { state: State::start(&adventure), adventure, passages, positions }
    }

    fn take_turn(&mut self, field: &mut Field, doer: AgentId, Deed { verb, target }: Deed) {
        let adventure = self.adventure.clone();
        let here = self.positions.of(self.state.place);
        let outcome = match self.passages.get(&target) {
            Some(passage) if verb == Act::GO && passage.from == self.state.place => {
                self.state.go(passage.direction, &adventure)
            }
            _ => self.state.attempt(Act { verb, target }, &adventure),
        };
        field.happened(Adventure::DEED, target, Some(doer), here).data =
            json!({ "verb": verb, "worked": outcome.worked, "text": outcome.text });
        if let Some(kind) = outcome.rule.and_then(|rule| rule.event) {
            field.happened(kind, target, Some(doer), here);
        }
        // The state says only that a thing is held, so the scene keeps track of who holds it.
        let companion = field.players().map(|body| body.id).find(|id| *id != doer).unwrap_or(doer);
        if outcome.worked
            && outcome.rule.is_none()
            && let Some(object) = field.object(target)
        {
            match verb {
                Adventure::TAKE => object.carrier = Some(doer),
                Adventure::GIVE => object.carrier = Some(companion),
                _ => {}
            }
        }
        self.update_scene(field, Some(doer));
        if self.state.meets(&adventure.goal) && !field.scene.is_over {
            field.happened(Adventure::SOLVED, target, Some(doer), here);
            field.score(Side::Red, 1);
            field.end();
        }
    }

    /// Makes the scene show the state. A held thing whose carrier is unknown or has left goes to `default_carrier`.
    fn update_scene(&self, field: &mut Field, default_carrier: Option<AgentId>) {
        let here = self.positions.of(self.state.place);
        let scene = &mut field.scene;
        for body in &mut scene.bodies {
            body.position = here;
        }
        for object in &mut scene.objects {
            if let Some(thing) = self.state.things.get(&object.id) {
                let carrier =
                    object.carrier.filter(|carrier| scene.bodies.iter().any(|body| body.id == *carrier));
                let is_carried = thing.is_held() && thing.state != ObjectState::STOWED;
                object.state = thing.state;
                object.carrier = if is_carried { carrier.or(default_carrier) } else { None };
                object.position = if thing.is_held() { here } else { self.positions.of(thing.place) };
            } else if let Some(passage) = self.passages.get(&object.id) {
                let lock = self.adventure.places[&passage.from].locks.get(&passage.direction);
                let is_shut = lock.is_some_and(|lock| !self.state.meets(&lock.opens));
                object.state = if is_shut { Exit::SHUT } else { ObjectState::HOME };
            }
        }
    }
}

impl Rules for Play {
    fn tick(&mut self, field: &mut Field) {
        let first = field.players().next().map(|body| body.id);
        self.update_scene(field, first);
        for (doer, deed) in field.deeds() {
            self.take_turn(field, doer, deed);
        }
    }
}
