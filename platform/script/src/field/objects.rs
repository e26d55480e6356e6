//! How a script can add, change and remove the game's objects through `field`.

use glam::Vec3;
use greenroom_world::{Name, Object, Side};
use rhai::{Array, Dynamic, FLOAT, Module};
use serde::Deserialize;
use serde_json::Value;

use super::changes::MAX_DATA_BYTES;
use super::{FieldHandle, SCAN_BYTES, script_error, to_finite_point, unknown_name};
use crate::allowance::JsonSize;
use crate::convert::{from_json, to_json_charged};
use crate::meter::{ScriptResult, charge};
use crate::register::add_functions;

/// Every body looks at every object in each tick.
const MAX_OBJECTS: usize = 20_000;

/// An object, as a script gives it to `add_object`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewObject {
    id: String,
    kind: String,
    place: Vec<FLOAT>,
    side: Option<String>,
    state: Option<String>,
    #[serde(default)]
    data: Value,
}

pub(super) fn add_to(module: &mut Module) {
    add_functions! { module:
        "add_object" => FieldHandle::add_object,
        "remove_object" => FieldHandle::remove_object,
        "set_data" => FieldHandle::set_data,
        "set_state" => FieldHandle::set_state,
        "give_to" => FieldHandle::give_object,
        "send_home" => |handle: &mut FieldHandle, id: &str| handle.with_object(id, Object::send_home),
        "move_object" => FieldHandle::move_object,
    }
}

impl FieldHandle {
    pub(super) fn has_object(&self, id: &str) -> ScriptResult<bool> {
        let field = self.field.borrow();
        let objects = &field.scene().objects;
        charge(objects.len() * SCAN_BYTES)?;
        Ok(objects.iter().any(|object| object.id == id))
    }

    fn add_object(&mut self, object: Dynamic) -> ScriptResult<()> {
        let NewObject { id, kind, place, side, state, data } = from_json(to_json_charged(&object)?)?;
        let name = self.to_name(&id)?;
        if self.has_object(&id)? || self.field.borrow().scene().body(name.into()).is_some() {
            return Err(
                format!("there is an object or a body named `{id}` already; give each its own `id`").into()
            );
        }
        if self.field.borrow().scene().objects.len() >= MAX_OBJECTS {
            return Err(format!("a game may have {MAX_OBJECTS} objects at once; remove some").into());
        }
        let floor = self.floor_at(&place.into_iter().map(Dynamic::from).collect())?;
        let side = side.map(|side| self.find_side(&side)).transpose()?;
        let mut object = Object::new(name, self.to_name(&kind)?, side, floor);
        if let Some(state) = state {
            object.state = self.to_name(&state)?;
        }
        self.keep_data(name, data)?;
        self.field.borrow_mut().add_object(object);
        Ok(())
    }

    /// Objects on the map's marks stay, since every agent is told of them and the rules may count on them.
    fn remove_object(&mut self, id: &str) -> ScriptResult<()> {
        let id = self.with_object(id, |object| object.id)?;
        let mut field = self.field.borrow_mut();
        if field.stage().object(id).is_some() {
            let remedy = format!("take it out of play with set_state(\"{id}\", \"stowed\")");
            return Err(format!(
                "`{id}` is one of the rulebook's own objects, and cannot be removed; {remedy}"
            )
            .into());
        }
        field.remove_object(id);
        Ok(())
    }

    fn set_data(&mut self, id: &str, data: Dynamic) -> ScriptResult<()> {
        let id = self.with_object(id, |object| object.id)?;
        self.keep_data(id, to_json_charged(&data)?)
    }

    fn keep_data(&self, id: Name, data: Value) -> ScriptResult<()> {
        if !data.is_null() {
            if data.to_string().len() > MAX_DATA_BYTES {
                return Err(format!("an object may have {MAX_DATA_BYTES} bytes of data").into());
            }
            // New data replaces the old, so it is paid for again only when it has doubled.
            let bytes = JsonSize::of(&data).bytes_in_memory().next_power_of_two();
            self.allowance.charge_record_once(&format!("data of {id} {bytes}"), bytes)?;
        }
        self.field.borrow_mut().set_object_data(id, data);
        Ok(())
    }

    pub(super) fn find_side(&self, name: &str) -> ScriptResult<Side> {
        let field = self.field.borrow();
        let sides = &field.stage().rulebook.sides;
        match sides.iter().find(|side| side.name() == name) {
            Some(&side) => Ok(side),
            None => Err(script_error(unknown_name("side", name, sides.iter().map(|side| side.name()))?)),
        }
    }

    fn set_state(&mut self, id: &str, state: &str) -> ScriptResult<()> {
        let state = self.to_name(state)?;
        self.with_object(id, |object| {
            object.state = state;
            object.carrier = None;
        })
    }

    fn give_object(&mut self, id: &str, agent: &str) -> ScriptResult<()> {
        let agent = self.find_body(agent)?;
        self.with_object(id, |object| object.give_to(agent))
    }

    fn move_object(&mut self, id: &str, point: Array) -> ScriptResult<()> {
        let floor = self.floor_at(&point)?;
        self.with_object(id, |object| object.position = floor)
    }

    /// The floor at a point, which must be one where a body can stand.
    pub(super) fn floor_at(&self, point: &Array) -> ScriptResult<Vec3> {
        let point = to_finite_point(point)?;
        // A step of no length from far above lands on the floor, and stays up where there is none.
        let floor = self.field.borrow().stage().space.travel(point.with_z(f32::MAX), Vec3::ZERO);
        if floor.z < f32::MAX {
            Ok(floor)
        } else {
            Err(format!("there is no floor to stand on at {}, {}", point.x, point.y).into())
        }
    }
}
