//! What a script can read from `field`.

use greenroom_world::bodies::Body;
use greenroom_world::games::Field;
use greenroom_world::{Name, Object, Scene, Side, WithData};
use rhai::{Array, Dynamic, FLOAT, FuncRegistration, INT, Map, Module};
use serde_json::json;

use super::{FieldHandle, SCAN_BYTES, to_finite_point};
use crate::convert::{charged, to_dynamic, to_dynamic_charged, to_number, to_vector};
use crate::meter::{ScriptResult, charge};
use crate::register::add_functions;

/// The work that is charged for finding whether one body is near a point, which may take a line of sight.
const SIGHT_BYTES: usize = 64;

pub(super) fn add_to(module: &mut Module) {
    let mut property = |name: &str, read: fn(&mut Field) -> ScriptResult<Dynamic>| {
        FuncRegistration::new_getter(name)
            .with_volatility(true)
            .set_into_module(module, move |handle: &mut FieldHandle| read(&mut handle.field.borrow_mut()));
    };
    property("time", |field| Ok(field.time().as_seconds().into()));
    property("tick", |field| Ok((field.time().tick() as INT).into()));
    property("sides", |field| to_dynamic_charged(&field.stage().rulebook.sides));
    property("scores", |field| to_dynamic_charged(&field.scene().scores));
    property("phase", |field| to_dynamic_charged(&field.scene().phase));
    property("physics", |field| to_dynamic_charged(&field.scene().physics));
    property("objects", |field| {
        let scene = field.scene();
        to_dynamic_charged(&Vec::from_iter(scene.objects.iter().map(|object| with_data(object, scene))))
    });
    property("players", players);
    property("deeds", deeds);
    add_functions! { module:
        "body" => body,
        "object" => object,
        "has_object" => |handle: &mut FieldHandle, id: &str| handle.has_object(id),
        "players_near" => players_near,
        "random" => |handle: &mut FieldHandle| handle.field.borrow_mut().rng().unit(),
        "anywhere" => anywhere,
        "distance" => distance,
    }
}

fn with_data<'a>(object: &'a Object, scene: &'a Scene) -> WithData<'a, Object> {
    WithData { object, data: scene.object_data.get(&object.id).map(AsRef::as_ref) }
}

fn object(handle: &mut FieldHandle, id: &str) -> ScriptResult<Dynamic> {
    let object = handle.with_object(id, |object| *object)?;
    to_dynamic_charged(&with_data(&object, handle.field.borrow().scene()))
}

fn players(field: &mut Field) -> ScriptResult<Dynamic> {
    let bodies = &field.scene().bodies;
    charge(bodies.len() * SCAN_BYTES)?;
    describe_bodies(bodies.iter().filter(|body| body.side != Side::Green), field)
}

fn deeds(field: &mut Field) -> ScriptResult<Dynamic> {
    charge(field.scene().bodies.len() * SCAN_BYTES)?;
    let mut deeds = Array::new();
    for (player, deed) in field.deeds() {
        deeds.push(to_dynamic_charged(
            &json!({ "player": player, "verb": deed.verb, "target": deed.target }),
        )?);
    }
    Ok(deeds.into())
}

/// An agent's body, or `()` if it has none.
fn body(handle: &mut FieldHandle, agent: &str) -> ScriptResult<Dynamic> {
    let field = handle.field.borrow();
    let body = Name::existing(agent).and_then(|name| field.scene().body(name.into()));
    charged(body.map(|body| describe_body(body, &field)).unwrap_or_default())
}

/// The players within so many metres of a point, nearest first.
fn players_near(handle: &mut FieldHandle, point: Array, metres: Dynamic) -> ScriptResult<Dynamic> {
    let mut field = handle.field.borrow_mut();
    charge(field.scene().bodies.len() * SIGHT_BYTES)?;
    // Ties are broken at random, so that names give no side an edge.
    let seed = field.rng().bits();
    let tie_break = |body: &Body| xxhash_rust::xxh3::xxh3_64_with_seed(body.id.as_str().as_bytes(), seed);
    let mut near: Vec<_> = field.players_near(to_finite_point(&point)?, to_number(&metres)? as f32).collect();
    near.sort_by(|(one, one_distance), (other, other_distance)| {
        one_distance.total_cmp(other_distance).then_with(|| tie_break(one).cmp(&tie_break(other)))
    });
    describe_bodies(near.into_iter().map(|(body, _)| body), &field)
}

fn anywhere(handle: &mut FieldHandle) -> ScriptResult<Dynamic> {
    let mut field = handle.field.borrow_mut();
    let space = field.stage().space.clone();
    to_dynamic_charged(&space.anywhere(field.rng()))
}

fn distance(handle: &mut FieldHandle, from: Array, to: Array) -> ScriptResult<FLOAT> {
    let offset = handle.field.borrow().stage().space.offset(to_vector(&from)?, to_vector(&to)?);
    Ok(offset.length().into())
}

fn describe_bodies<'a>(bodies: impl Iterator<Item = &'a Body>, field: &Field) -> ScriptResult<Dynamic> {
    let mut described = Array::new();
    for body in bodies {
        described.push(charged(describe_body(body, field))?);
    }
    Ok(described.into())
}

fn describe_body(body: &Body, field: &Field) -> Dynamic {
    let credentials = field.credentials(body.id);
    let entries = [
        ("id", to_dynamic(&body.id)),
        ("side", to_dynamic(&body.side)),
        ("group", to_dynamic(&credentials.map(|own| own.group))),
        ("offers", to_dynamic(&credentials.map(|own| &own.offers))),
        ("capabilities", to_dynamic(&credentials.map(|own| &own.capabilities))),
        ("is_alive", body.is_alive().into()),
        ("position", to_dynamic(&body.position)),
        ("velocity", to_dynamic(&body.velocity)),
        ("facing", to_dynamic(&body.facing)),
        ("health", to_dynamic(&body.health)),
        ("armour", to_dynamic(&body.armour)),
        ("weapon", to_dynamic(&body.weapon)),
        ("points", body.points.into()),
        ("skill", to_dynamic(&body.skill)),
        ("pace", to_dynamic(&body.pace)),
        ("class", to_dynamic(&body.class)),
        ("work_rate", to_dynamic(&body.work_rate)),
    ];
    let map: Map = entries.into_iter().map(|(key, value)| (key.into(), value)).collect();
    map.into()
}
