//! The `field` that a game's script is given: the whole world, to read and to change.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use greenroom_world::bodies::{Body, BodyPlan, Physics, Skill};
use greenroom_world::games::Field;
use greenroom_world::{AgentId, Name, Object, Problem, Side, Span, Time};
use rhai::{Array, Dynamic, FLOAT, FuncRegistration, INT, Module};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::script::api::{Outcome, methods, number, to_dynamic, vector};
use crate::script::sandbox::to_json;

const MAX_EVENTS_PER_TICK: usize = 10_000;
const MAX_DATA_BYTES: usize = 4096;

/// The field, and how many events the script has made in this tick.
#[derive(Clone)]
pub(super) struct FieldHandle(Rc<RefCell<Field>>, Rc<Cell<usize>>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Happening {
    kind: String,
    subject: String,
    player: Option<String>,
    place: Option<Vec<f32>>,
    #[serde(default)]
    data: Value,
}

impl FieldHandle {
    pub(super) fn new(field: &Field) -> Self {
        Self(Rc::new(RefCell::new(field.stand_in())), Rc::default())
    }

    /// A script's values cannot borrow, so the field is moved in for the call and out again.
    pub(super) fn borrowing<T>(&self, field: &mut Field, work: impl FnOnce() -> T) -> T {
        std::mem::swap(field, &mut self.0.borrow_mut());
        self.1.set(0);
        let result = work();
        std::mem::swap(field, &mut self.0.borrow_mut());
        result
    }

    fn agent(&self, agent: &str) -> Outcome<AgentId> {
        let field = self.0.borrow();
        let bodies = || field.scene().bodies.iter().map(|body| body.id);
        let found = field.scene().body(Name::checked(agent)?.into()).map(|body| body.id);
        found.ok_or_else(|| wrong(Problem::unknown("body", agent, bodies().map(AgentId::as_str))))
    }

    fn change_body(&self, agent: &str, change: impl FnMut(&mut Body)) -> Outcome<()> {
        let agent = self.agent(agent)?;
        self.0.borrow_mut().any_body(agent).into_iter().for_each(change);
        Ok(())
    }

    fn with_object<T>(&self, id: &str, work: impl FnOnce(&mut Object) -> T) -> Outcome<T> {
        let mut field = self.0.borrow_mut();
        let done = field.objects().iter_mut().find(|object| object.id == id).map(work);
        done.ok_or_else(|| {
            wrong(Problem::unknown("object", id, field.objects().iter().map(|object| object.id)))
        })
    }

    /// The floor at a point, which must be one where a body can stand.
    fn floor(&self, point: &Array) -> Outcome<glam::Vec3> {
        let (point, field) = (finite(point)?, self.0.borrow());
        let space = &field.stage().space;
        let floor = space.travel(point.with_z(f32::MAX), glam::Vec3::ZERO);
        (floor.z < f32::MAX)
            .then_some(floor)
            .ok_or_else(|| format!("there is no floor to stand on at {}, {}", point.x, point.y).into())
    }

    fn happened(&self, event: &Dynamic) -> Outcome<()> {
        let Happening { kind, subject, player, place, data } = incoming(event)?;
        let player = player.map(|player| Name::checked(&player)).transpose()?.map(AgentId::from);
        let place = place
            .map(|parts| finite(&parts.into_iter().map(|part| FLOAT::from(part).into()).collect()))
            .transpose()?;
        let mut field = self.0.borrow_mut();
        let kinds = || field.stage().rulebook.events.iter().map(|event| event.name);
        let unknown =
            || wrong(Problem::unknown("kind of event", &kind, kinds()).also("or declare it in `rulebook()`"));
        let kind = kinds().find(|known| *known == kind.as_str()).ok_or_else(unknown)?;
        if self.1.replace(self.1.get() + 1) >= MAX_EVENTS_PER_TICK || data.to_string().len() > MAX_DATA_BYTES
        {
            return Err(format!(
                "a tick may have {MAX_EVENTS_PER_TICK} events, each with {MAX_DATA_BYTES} bytes of data"
            )
            .into());
        }
        let event = field.happened(kind, Name::checked(&subject)?, player, glam::Vec3::ZERO);
        (event.place, event.data) = (place, data);
        Ok(())
    }

    fn set_physics(&self, key: &str, value: &Dynamic) -> Outcome<()> {
        let mut field = self.0.borrow_mut();
        let mut table = json!(field.physics());
        table[key] = incoming(value)?;
        let physics: Physics = serde_json::from_value(table).map_err(|error| error.to_string())?;
        physics.check().map(|()| *field.physics() = physics).map_err(wrong)
    }

    fn hurt(&self, agent: &str, damage: &Dynamic, by: Option<&str>) -> Outcome<()> {
        let (agent, by, damage) = (
            self.agent(agent)?,
            by.map(|by| self.agent(by)).transpose()?,
            share("damage", damage, 10_000.0)?,
        );
        self.0.borrow_mut().hurt(agent, damage, Name::fixed("rules"), by);
        Ok(())
    }
}

fn wrong(problem: Problem) -> Box<rhai::EvalAltResult> {
    problem.to_string().replace("\n  help:", ";").into()
}

fn incoming<T: DeserializeOwned>(value: &Dynamic) -> Outcome<T> {
    serde_json::from_value(to_json(value)?).map_err(|error| error.to_string().into())
}

fn finite(point: &Array) -> Outcome<glam::Vec3> {
    Some(vector(point)?)
        .filter(|point| point.is_finite())
        .ok_or_else(|| "a point must be of finite numbers".into())
}

fn share(what: &str, value: &Dynamic, most: f32) -> Outcome<f32> {
    let value = number(value)? as f32;
    Problem::check_range(what, value, 0.0..=most).map(|()| value).map_err(wrong)
}

fn describe(body: &Body) -> Dynamic {
    let Body { id, side, position, velocity, facing, health, armour, weapon, points, skill, pace, .. } =
        *body;
    let entries = [
        ("id", to_dynamic(&id)),
        ("side", to_dynamic(&side)),
        ("is_alive", body.is_alive().into()),
        ("position", to_dynamic(&position)),
        ("velocity", to_dynamic(&velocity)),
        ("facing", to_dynamic(&facing)),
        ("health", to_dynamic(&health)),
        ("armour", to_dynamic(&armour)),
        ("weapon", to_dynamic(&weapon)),
        ("points", points.into()),
        ("skill", to_dynamic(&skill)),
        ("pace", to_dynamic(&pace)),
    ];
    entries.into_iter().map(|(key, value)| (key.into(), value)).collect::<rhai::Map>().into()
}

pub(in crate::script) fn module() -> Module {
    let mut module = Module::new();
    module.set_custom_type::<FieldHandle>("Field");
    add_knowledge(&mut module);
    add_changes(&mut module);
    module
}

fn add_knowledge(module: &mut Module) {
    let mut property = |name: &str, read: fn(&mut Field) -> Dynamic| {
        FuncRegistration::new_getter(name)
            .with_volatility(true)
            .set_into_module(module, move |field: &mut FieldHandle| read(&mut field.0.borrow_mut()));
    };
    property("time", |field| field.time().as_seconds().into());
    property("tick", |field| (field.time().tick() as INT).into());
    property("scores", |field| to_dynamic(&field.scene().scores));
    property("phase", |field| to_dynamic(&field.scene().phase));
    property("physics", |field| to_dynamic(&field.scene().physics));
    property("objects", |field| to_dynamic(&field.scene().objects));
    property("players", |field| {
        field.scene().bodies.iter().filter(|body| body.side != Side::Green).map(describe).collect()
    });
    property("deeds", |field| {
        let deeds = field.deeds().into_iter();
        deeds
            .map(|(player, deed)| {
                to_dynamic(&json!({ "player": player, "verb": deed.verb, "target": deed.target }))
            })
            .collect()
    });
    methods! { module:
        "body" => |field: &mut FieldHandle, agent: &str| -> Outcome<Dynamic> {
            Ok(field.0.borrow().scene().body(Name::checked(agent)?.into()).map(describe).unwrap_or_default())
        },
        "object" => |field: &mut FieldHandle, id: &str| field.with_object(id, |object| to_dynamic(object)),
        "players_near" => |field: &mut FieldHandle, point: Array, metres: Dynamic| -> Outcome<Array> {
            let mut field = field.0.borrow_mut();
            // Ties are drawn by lot, so that names give no side an edge.
            let lot = field.rng().bits();
            let mut near: Vec<_> = field.players_near(finite(&point)?, number(&metres)? as f32).collect();
            let draw = |body: &Body| xxhash_rust::xxh3::xxh3_64_with_seed(body.id.as_str().as_bytes(), lot);
            near.sort_by(|a, b| a.1.total_cmp(&b.1).then_with(|| draw(a.0).cmp(&draw(b.0))));
            Ok(near.into_iter().map(|(body, _)| describe(body)).collect())
        },
        "random" => |field: &mut FieldHandle| field.0.borrow_mut().rng().unit(),
        "anywhere" => |field: &mut FieldHandle| {
            let mut field = field.0.borrow_mut();
            let space = field.stage().space.clone();
            to_dynamic(&space.anywhere(field.rng()))
        },
        "distance" => |field: &mut FieldHandle, from: Array, to: Array| -> Outcome<FLOAT> {
            Ok(field.0.borrow().stage().space.offset(vector(&from)?, vector(&to)?).length().into())
        },
    }
}

fn add_changes(module: &mut Module) {
    methods! { module:
        "score" => |field: &mut FieldHandle, side: &str, amount: Dynamic| -> Outcome<()> {
            let amount = amount.as_int().map_err(|_| "a score goes by whole numbers")?;
            let sides = field.0.borrow().stage().rulebook.sides.clone();
            let unknown = || wrong(Problem::unknown("side", side, sides.iter().map(|side| side.name())));
            let side = Side::named(side).filter(|side| sides.contains(side)).ok_or_else(unknown)?;
            field.0.borrow_mut().score(side, amount);
            Ok(())
        },
        "happened" => |field: &mut FieldHandle, event: Dynamic| field.happened(&event),
        "begin_phase" => |field: &mut FieldHandle, phase: &str| Name::checked(phase).map(|phase| field.0.borrow_mut().begin_phase(phase, None)),
        "begin_phase" => |field: &mut FieldHandle, phase: &str, seconds: Dynamic| -> Outcome<()> {
            let lasts: Span = Time::from_seconds(number(&seconds)?).ok_or("expected seconds, 0 or more")? - Time::START;
            let phase = Name::checked(phase)?;
            field.0.borrow_mut().begin_phase(phase, Some(lasts));
            Ok(())
        },
        "annotate" => |field: &mut FieldHandle, id: &str, annotation: Dynamic| -> Outcome<()> {
            let annotation = (!annotation.is_unit()).then(|| incoming(&annotation)).transpose()?;
            let id = Name::checked(id)?;
            field.0.borrow_mut().annotate(id, annotation);
            Ok(())
        },
        "end" => |field: &mut FieldHandle| field.0.borrow_mut().end(),
        "set_physics" => |field: &mut FieldHandle, key: &str, value: Dynamic| field.set_physics(key, &value),

        "set_state" => |field: &mut FieldHandle, id: &str, state: &str| -> Outcome<()> {
            let state = Name::checked(state)?;
            field.with_object(id, |object| (object.state, object.carrier) = (state, None))
        },
        "give_to" => |field: &mut FieldHandle, id: &str, agent: &str| -> Outcome<()> {
            let agent = field.agent(agent)?;
            field.with_object(id, |object| object.give_to(agent))
        },
        "send_home" => |field: &mut FieldHandle, id: &str| field.with_object(id, Object::send_home),
        "move_object" => |field: &mut FieldHandle, id: &str, point: Array| -> Outcome<()> {
            let floor = field.floor(&point)?;
            field.with_object(id, |object| object.position = floor)
        },

        "add_points" => |field: &mut FieldHandle, agent: &str, points: INT| {
            // Well short of overflow, whatever kills add later.
            field.change_body(agent, |body| body.points = body.points.saturating_add(points).clamp(INT::MIN / 2, INT::MAX / 2))
        },
        "set_skill" => |field: &mut FieldHandle, agent: &str, skill: Dynamic| -> Outcome<()> {
            let skill: Skill = incoming(&skill)?;
            field.change_body(agent, |body| body.skill = skill)
        },
        "set_pace" => |field: &mut FieldHandle, agent: &str, pace: Dynamic| -> Outcome<()> {
            let pace = number(&pace)? as f32;
            BodyPlan::check_pace(pace).map_err(wrong).and_then(|()| field.change_body(agent, |body| body.pace = pace))
        },
        "hurt" => |field: &mut FieldHandle, agent: &str, damage: Dynamic| field.hurt(agent, &damage, None),
        "hurt" => |field: &mut FieldHandle, agent: &str, damage: Dynamic, by: &str| field.hurt(agent, &damage, Some(by)),
        "heal" => |field: &mut FieldHandle, agent: &str, health: Dynamic| -> Outcome<()> {
            let health = share("health", &health, 1.0)?;
            field.change_body(agent, |body| if body.is_alive() { body.health = (body.health + health).min(1.0) })
        },
        "give" => |field: &mut FieldHandle, agent: &str, kind: &str| -> Outcome<()> {
            let (agent, mut field) = (field.agent(agent)?, field.0.borrow_mut());
            let kinds: Vec<Name> = field.stage().rulebook.item_kinds().collect();
            let known = kinds.iter().find(|known| **known == kind).ok_or_else(|| wrong(Problem::unknown("kind of item", kind, &kinds)))?;
            field.give(agent, *known);
            Ok(())
        },
        "respawn" => |field: &mut FieldHandle, agent: &str| field.agent(agent).map(|agent| field.0.borrow_mut().respawn(agent)),
        "move_body" => |field: &mut FieldHandle, agent: &str, point: Array| -> Outcome<()> {
            let floor = field.floor(&point)?;
            field.change_body(agent, |body| body.position = floor)
        },
    }
}
