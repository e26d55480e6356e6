//! The `field` that a game's or mutator's script is given: the whole world, to read and to change.

mod changes;
mod objects;
mod queries;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::Vec3;
use greenroom_world::games::Field;
use greenroom_world::{AgentId, Name, Object, Problem};
use rhai::{Array, EvalAltResult, Module};

use crate::allowance::Allowance;
use crate::convert::to_vector;
use crate::meter::{ScriptResult, charge};

/// The work that is charged for looking at one body or object in a list.
const SCAN_BYTES: usize = 8;
/// The work that is charged for comparing a wrong name with a known one, to suggest a spelling.
const SUGGESTION_BYTES: usize = 4096;

/// The properties and methods of `field`.
pub(crate) fn module() -> Module {
    let mut module = Module::new();
    module.set_custom_type::<FieldHandle>("Field");
    queries::add_to(&mut module);
    changes::add_to(&mut module);
    objects::add_to(&mut module);
    module
}

#[derive(Clone)]
pub(crate) struct FieldHandle {
    field: Rc<RefCell<Field>>,
    /// How many events the script has made in this tick.
    event_count: Rc<Cell<usize>>,
    allowance: Rc<Allowance>,
}

impl FieldHandle {
    pub(crate) fn new(field: &Field, allowance: Rc<Allowance>) -> Self {
        Self { field: Rc::new(RefCell::new(field.stand_in())), event_count: Rc::default(), allowance }
    }

    /// Lends the field to the script for one tick's `work`. A script's values cannot borrow, so the field is moved
    /// into the handle and out again.
    pub(crate) fn lend<T>(&self, field: &mut Field, work: impl FnOnce() -> T) -> T {
        std::mem::swap(field, &mut self.field.borrow_mut());
        self.event_count.set(0);
        let result = work();
        std::mem::swap(field, &mut self.field.borrow_mut());
        result
    }

    /// The id of an agent that has a body.
    fn find_body(&self, agent: &str) -> ScriptResult<AgentId> {
        let field = self.field.borrow();
        let scene = field.scene();
        match Name::existing(agent).and_then(|name| scene.body(name.into())) {
            Some(body) => Ok(body.id),
            None => Err(script_error(unknown_name(
                "body",
                agent,
                scene.bodies.iter().map(|body| body.id.name()),
            )?)),
        }
    }

    fn with_object<T>(&self, id: &str, work: impl FnOnce(&mut Object) -> T) -> ScriptResult<T> {
        let mut field = self.field.borrow_mut();
        let objects = field.objects();
        let Some(index) = objects.iter().position(|object| object.id == id) else {
            return Err(script_error(unknown_name("object", id, objects.iter().map(|object| object.id))?));
        };
        charge(index * SCAN_BYTES)?;
        Ok(work(&mut objects[index]))
    }
}

/// A problem as an error of one line, which the script can catch.
fn script_error(problem: Problem) -> Box<EvalAltResult> {
    problem.to_string().replace("\n  help:", ";").into()
}

/// The problem that no `what` has this name. A script can catch that and try again, so the search for a suggestion
/// is charged.
fn unknown_name(what: &str, name: &str, known: impl Iterator<Item = Name>) -> ScriptResult<Problem> {
    let known: Vec<Name> = known.collect();
    charge(known.len() * SUGGESTION_BYTES)?;
    Ok(Problem::unknown(what, &name[..name.floor_char_boundary(Name::MAX_BYTES)], known))
}

fn to_finite_point(parts: &Array) -> ScriptResult<Vec3> {
    let point = to_vector(parts)?;
    if !point.is_finite() {
        return Err("a point must be of finite numbers".into());
    }
    Ok(point)
}
