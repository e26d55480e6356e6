//! The `field` that a game's script is given: the whole world, to read and to change.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use greenroom_world::bodies::{Body, BodyPlan, Physics, Skill};
use greenroom_world::games::Field;
use greenroom_world::{AgentId, Deed, Name, Object, Problem, Side, Span, Time};
use rhai::{Array, Dynamic, FLOAT, FuncRegistration, INT, Module};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::allowance::{Allowance, Parcel, for_each_text};
use crate::api::{Outcome, charged, given, methods, number, passed_on, to_dynamic, vector};
use crate::meter::charge;

const MAX_EVENTS_PER_TICK: usize = 10_000;
const MAX_DATA_BYTES: usize = 4096;
/// The work that is charged for looking at one body or object, for a line of sight, and for comparing two names for a slip.
const LOOK_BYTES: usize = 8;
const SIGHT_BYTES: usize = 64;
const SLIP_BYTES: usize = 4096;
/// A body that is brought back can be killed again, which is an event.
const RESPAWN_BYTES: usize = 128;

/// The field, how many events the script has made in this tick, and what it may still record.
#[derive(Clone)]
pub(super) struct FieldHandle(Rc<RefCell<Field>>, Rc<Cell<usize>>, Rc<Allowance>);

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
    pub(super) fn new(field: &Field, allowance: Rc<Allowance>) -> Self {
        Self(Rc::new(RefCell::new(field.stand_in())), Rc::default(), allowance)
    }

    /// A script's values cannot borrow, so the field is moved in for the call and out again.
    pub(super) fn borrowing<T>(&self, field: &mut Field, work: impl FnOnce() -> T) -> T {
        std::mem::swap(field, &mut self.0.borrow_mut());
        self.1.set(0);
        let result = work();
        std::mem::swap(field, &mut self.0.borrow_mut());
        result
    }

    fn name(&self, text: &str) -> Outcome<Name> {
        self.2.coin(text)?;
        Ok(Name::checked(text)?)
    }

    fn agent(&self, agent: &str) -> Outcome<AgentId> {
        let field = self.0.borrow();
        match Name::existing(agent).and_then(|name| field.scene().body(name.into())) {
            Some(body) => Ok(body.id),
            None => {
                Err(wrong(unknown("body", agent, field.scene().bodies.iter().map(|body| body.id.name()))?))
            }
        }
    }

    fn annotate(&self, id: &str, annotation: &Dynamic) -> Outcome<()> {
        let id = self.name(id)?;
        let json = passed_on(annotation)?;
        for_each_text(&json, &|text| self.2.coin(text))?;
        // An annotation replaces the one of its name, so it is paid for again only when it has doubled.
        let bytes = Parcel::of(&json).bytes_in_memory().next_power_of_two();
        self.2.record_once(&format!("{id} {bytes}"), bytes)?;
        self.0.borrow_mut().annotate(id, typed(json)?);
        Ok(())
    }

    fn change_body(&self, agent: &str, change: impl FnMut(&mut Body)) -> Outcome<()> {
        let agent = self.agent(agent)?;
        self.0.borrow_mut().any_body(agent).into_iter().for_each(change);
        Ok(())
    }

    fn with_object<T>(&self, id: &str, work: impl FnOnce(&mut Object) -> T) -> Outcome<T> {
        let mut field = self.0.borrow_mut();
        let index = field.objects().iter().position(|object| object.id == id);
        let Some(index) = index else {
            return Err(wrong(unknown("object", id, field.objects().iter().map(|object| object.id))?));
        };
        charge(index * LOOK_BYTES)?;
        Ok(work(&mut field.objects()[index]))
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
        let event = passed_on(event)?;
        self.2.record(Parcel::of(&event).bytes_on_record())?;
        let Happening { kind, subject, player, place, data } = typed(event)?;
        let player = player.map(|player| Name::checked(&player)).transpose()?.map(AgentId::from);
        let place = place
            .map(|parts| finite(&parts.into_iter().map(|part| FLOAT::from(part).into()).collect()))
            .transpose()?;
        let mut field = self.0.borrow_mut();
        let kinds = || field.stage().rulebook.events.iter().map(|event| event.name);
        let Some(kind) = kinds().find(|known| *known == kind.as_str()) else {
            return Err(wrong(
                unknown("kind of event", &kind, kinds())?.also("or declare it in `rulebook()`"),
            ));
        };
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
        charge(SLIP_BYTES)?;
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

/// Says that no `what` has this name. A script can catch that and try again, so the search for a slip is charged.
fn unknown(what: &str, name: &str, known: impl Iterator<Item = Name>) -> Outcome<Problem> {
    let known: Vec<Name> = known.collect();
    charge(known.len() * SLIP_BYTES)?;
    Ok(Problem::unknown(what, &name[..name.floor_char_boundary(Name::MAX_BYTES)], known))
}

fn incoming<T: DeserializeOwned>(value: &Dynamic) -> Outcome<T> {
    typed(passed_on(value)?)
}

fn typed<T: DeserializeOwned>(json: Value) -> Outcome<T> {
    serde_json::from_value(json).map_err(|error| error.to_string().into())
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
        ("id", given(&id)),
        ("side", given(&side)),
        ("is_alive", body.is_alive().into()),
        ("position", given(&position)),
        ("velocity", given(&velocity)),
        ("facing", given(&facing)),
        ("health", given(&health)),
        ("armour", given(&armour)),
        ("weapon", given(&weapon)),
        ("points", points.into()),
        ("skill", given(&skill)),
        ("pace", given(&pace)),
    ];
    entries.into_iter().map(|(key, value)| (key.into(), value)).collect::<rhai::Map>().into()
}

fn describe_all<'a>(bodies: impl Iterator<Item = &'a Body>) -> Outcome<Dynamic> {
    let mut described = Array::new();
    for body in bodies {
        described.push(charged(describe(body))?);
    }
    Ok(described.into())
}

pub(crate) fn module() -> Module {
    let mut module = Module::new();
    module.set_custom_type::<FieldHandle>("Field");
    add_knowledge(&mut module);
    add_changes(&mut module);
    module
}

fn add_knowledge(module: &mut Module) {
    let mut property = |name: &str, read: fn(&mut Field) -> Outcome<Dynamic>| {
        FuncRegistration::new_getter(name)
            .with_volatility(true)
            .set_into_module(module, move |field: &mut FieldHandle| read(&mut field.0.borrow_mut()));
    };
    property("time", |field| Ok(field.time().as_seconds().into()));
    property("tick", |field| Ok((field.time().tick() as INT).into()));
    property("scores", |field| to_dynamic(&field.scene().scores));
    property("phase", |field| to_dynamic(&field.scene().phase));
    property("physics", |field| to_dynamic(&field.scene().physics));
    property("objects", |field| to_dynamic(&field.scene().objects));
    property("players", |field| {
        let bodies = &field.scene().bodies;
        charge(bodies.len() * LOOK_BYTES)?;
        describe_all(bodies.iter().filter(|body| body.side != Side::Green))
    });
    property("deeds", |field| {
        charge(field.scene().bodies.len() * LOOK_BYTES)?;
        let describe = |(player, deed): (AgentId, Deed)| {
            to_dynamic(&json!({ "player": player, "verb": deed.verb, "target": deed.target }))
        };
        field.deeds().into_iter().map(describe).collect::<Outcome<Array>>().map(Dynamic::from)
    });
    methods! { module:
        "body" => |field: &mut FieldHandle, agent: &str| -> Outcome<Dynamic> {
            let field = field.0.borrow();
            let body = Name::existing(agent).and_then(|name| field.scene().body(name.into()));
            charged(body.map(describe).unwrap_or_default())
        },
        "object" => |field: &mut FieldHandle, id: &str| field.with_object(id, |object| to_dynamic(object))?,
        "players_near" => |field: &mut FieldHandle, point: Array, metres: Dynamic| -> Outcome<Dynamic> {
            let mut field = field.0.borrow_mut();
            charge(field.scene().bodies.len() * SIGHT_BYTES)?;
            // Ties are drawn by lot, so that names give no side an edge.
            let lot = field.rng().bits();
            let mut near: Vec<_> = field.players_near(finite(&point)?, number(&metres)? as f32).collect();
            let draw = |body: &Body| xxhash_rust::xxh3::xxh3_64_with_seed(body.id.as_str().as_bytes(), lot);
            near.sort_by(|a, b| a.1.total_cmp(&b.1).then_with(|| draw(a.0).cmp(&draw(b.0))));
            describe_all(near.into_iter().map(|(body, _)| body))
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
            let Some(side) = Side::named(side).filter(|side| sides.contains(side)) else {
                return Err(wrong(unknown("side", side, sides.iter().map(|side| side.name()))?));
            };
            field.0.borrow_mut().score(side, amount);
            Ok(())
        },
        "happened" => |field: &mut FieldHandle, event: Dynamic| field.happened(&event),
        "begin_phase" => |field: &mut FieldHandle, phase: &str| field.name(phase).map(|phase| field.0.borrow_mut().begin_phase(phase, None)),
        "begin_phase" => |field: &mut FieldHandle, phase: &str, seconds: Dynamic| -> Outcome<()> {
            let lasts: Span = Time::from_seconds(number(&seconds)?).ok_or("expected seconds, 0 or more")? - Time::START;
            let phase = field.name(phase)?;
            field.0.borrow_mut().begin_phase(phase, Some(lasts));
            Ok(())
        },
        "annotate" => |field: &mut FieldHandle, id: &str, annotation: Dynamic| field.annotate(id, &annotation),
        "end" => |field: &mut FieldHandle| field.0.borrow_mut().end(),
        "set_physics" => |field: &mut FieldHandle, key: &str, value: Dynamic| field.set_physics(key, &value),

        "set_state" => |field: &mut FieldHandle, id: &str, state: &str| -> Outcome<()> {
            let state = field.name(state)?;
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
            let Some(&known) = kinds.iter().find(|known| **known == kind) else {
                return Err(wrong(unknown("kind of item", kind, kinds.into_iter())?));
            };
            field.give(agent, known);
            Ok(())
        },
        "respawn" => |field: &mut FieldHandle, agent: &str| -> Outcome<()> {
            let agent = field.agent(agent)?;
            field.2.record(RESPAWN_BYTES)?;
            field.0.borrow_mut().respawn(agent);
            Ok(())
        },
        "move_body" => |field: &mut FieldHandle, agent: &str, point: Array| -> Outcome<()> {
            let floor = field.floor(&point)?;
            field.change_body(agent, |body| body.position = floor)
        },
    }
}
