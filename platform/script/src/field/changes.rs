//! How a script can change the game and its bodies through `field`.

use glam::Vec3;
use greenroom_world::bodies::{Body, BodyPlan, Physics, Skill};
use greenroom_world::{AgentId, Name, Problem, Time};
use rhai::{Array, Dynamic, FLOAT, INT, Module};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{FieldHandle, script_error, to_finite_point, unknown_name};
use crate::allowance::JsonSize;
use crate::convert::{for_each_text, from_json, to_json_charged, to_number};
use crate::meter::{ScriptResult, charge};
use crate::register::add_functions;

const MAX_EVENTS_PER_TICK: usize = 10_000;
/// The length of an event's or an object's `data`, as JSON.
pub(super) const MAX_DATA_BYTES: usize = 4096;
const MAX_DAMAGE: f32 = 10_000.0;
const FULL_HEALTH: f32 = 1.0;
/// A body's points stay well short of overflow, whatever kills add later.
const MIN_POINTS: INT = INT::MIN / 2;
const MAX_POINTS: INT = INT::MAX / 2;
/// The work that is charged for changing the physics, which goes by way of JSON.
const PHYSICS_BYTES: usize = 4096;
/// What a respawn takes from the allowance for records: the body can be killed again, which is an event.
const RESPAWN_BYTES: usize = 128;
const MAX_PLAYERS_OF_EVENT: usize = 100;

/// An event, as a script gives it to `happened`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Happening {
    kind: String,
    subject: String,
    player: Option<String>,
    #[serde(default)]
    players: Vec<String>,
    place: Option<Vec<f32>>,
    #[serde(default)]
    data: Value,
}

pub(super) fn add_to(module: &mut Module) {
    add_functions! { module:
        "score" => FieldHandle::score,
        "happened" => FieldHandle::happened,
        "begin_phase" => FieldHandle::begin_phase,
        "begin_phase" => FieldHandle::begin_timed_phase,
        "annotate" => FieldHandle::annotate,
        "end" => |handle: &mut FieldHandle| handle.field.borrow_mut().end(),
        "set_physics" => FieldHandle::set_physics,

        "add_points" => FieldHandle::add_points,
        "set_skill" => FieldHandle::set_skill,
        "set_pace" => FieldHandle::set_pace,
        "hurt" => |handle: &mut FieldHandle, agent: &str, damage: Dynamic| handle.hurt(agent, &damage, None),
        "hurt" => |handle: &mut FieldHandle, agent: &str, damage: Dynamic, by: &str| {
            handle.hurt(agent, &damage, Some(by))
        },
        "heal" => FieldHandle::heal,
        "give" => FieldHandle::give_item,
        "respawn" => FieldHandle::respawn,
        "move_body" => FieldHandle::move_body,
    }
}

// The game.
impl FieldHandle {
    fn score(&mut self, side_name: &str, amount: Dynamic) -> ScriptResult<()> {
        let amount = amount.as_int().map_err(|_| "a score goes by whole numbers")?;
        let side = self.find_side(side_name)?;
        self.field.borrow_mut().score(side, amount);
        Ok(())
    }

    fn happened(&mut self, event: Dynamic) -> ScriptResult<()> {
        let json = to_json_charged(&event)?;
        self.allowance.charge_record(JsonSize::of(&json).bytes_on_record())?;
        let Happening { kind, subject, player, players, place, data } = from_json(json)?;
        let mut doers = Vec::new();
        for name in player.iter().chain(&players) {
            let doer = AgentId::from(Name::checked(name)?);
            if !doers.contains(&doer) {
                doers.push(doer);
            }
            if doers.len() > MAX_PLAYERS_OF_EVENT {
                return Err(format!("an event may have {MAX_PLAYERS_OF_EVENT} players").into());
            }
        }
        let place = match place {
            Some(parts) => {
                Some(to_finite_point(&parts.into_iter().map(|part| FLOAT::from(part).into()).collect())?)
            }
            None => None,
        };
        let kind = self.find_event_kind(&kind)?;
        self.event_count.set(self.event_count.get() + 1);
        if self.event_count.get() > MAX_EVENTS_PER_TICK || data.to_string().len() > MAX_DATA_BYTES {
            let cause = format!(
                "a tick may have {MAX_EVENTS_PER_TICK} events, each with {MAX_DATA_BYTES} bytes of data"
            );
            return Err(cause.into());
        }
        let mut field = self.field.borrow_mut();
        let event = field.happened(kind, Name::checked(&subject)?, None, Vec3::ZERO);
        event.set_players(doers);
        event.place = place;
        event.data = data;
        Ok(())
    }

    fn find_event_kind(&self, kind: &str) -> ScriptResult<Name> {
        let field = self.field.borrow();
        let kinds = field.stage().rulebook.events.iter().map(|event| event.name);
        if let Some(known) = kinds.clone().find(|known| *known == kind) {
            return Ok(known);
        }
        let problem = unknown_name("kind of event", kind, kinds)?;
        Err(script_error(problem.also("or declare it in `rulebook()`")))
    }

    fn begin_phase(&mut self, phase: &str) -> ScriptResult<()> {
        let phase = self.to_name(phase)?;
        self.field.borrow_mut().begin_phase(phase, None);
        Ok(())
    }

    fn begin_timed_phase(&mut self, phase: &str, seconds: Dynamic) -> ScriptResult<()> {
        let end = Time::from_seconds(to_number(&seconds)?).ok_or("expected seconds, 0 or more")?;
        let phase = self.to_name(phase)?;
        self.field.borrow_mut().begin_phase(phase, Some(end - Time::START));
        Ok(())
    }

    fn annotate(&mut self, id: &str, annotation: Dynamic) -> ScriptResult<()> {
        let id = self.to_name(id)?;
        let json = to_json_charged(&annotation)?;
        for_each_text(&json, &|text| self.allowance.charge_name(text))?;
        // An annotation replaces the one of its name, so it is paid for again only when it has doubled.
        let bytes = JsonSize::of(&json).bytes_in_memory().next_power_of_two();
        self.allowance.charge_record_once(&format!("{id} {bytes}"), bytes)?;
        self.field.borrow_mut().annotate(id, from_json(json)?);
        Ok(())
    }

    fn set_physics(&mut self, key: &str, value: Dynamic) -> ScriptResult<()> {
        let mut field = self.field.borrow_mut();
        charge(PHYSICS_BYTES)?;
        let mut table = json!(field.physics());
        table[key] = to_json_charged(&value)?;
        let physics: Physics = from_json(table)?;
        physics.check().map_err(script_error)?;
        *field.physics() = physics;
        Ok(())
    }

    pub(super) fn to_name(&self, text: &str) -> ScriptResult<Name> {
        self.allowance.charge_name(text)?;
        Ok(Name::checked(text)?)
    }
}

// Bodies.
impl FieldHandle {
    fn add_points(&mut self, agent: &str, points: INT) -> ScriptResult<()> {
        self.change_body(agent, |body| {
            body.points = body.points.saturating_add(points).clamp(MIN_POINTS, MAX_POINTS);
        })
    }

    fn set_skill(&mut self, agent: &str, skill: Dynamic) -> ScriptResult<()> {
        let skill: Skill = from_json(to_json_charged(&skill)?)?;
        self.change_body(agent, |body| body.skill = skill)
    }

    fn set_pace(&mut self, agent: &str, pace: Dynamic) -> ScriptResult<()> {
        let pace = to_number(&pace)? as f32;
        BodyPlan::check_pace(pace).map_err(script_error)?;
        self.change_body(agent, |body| body.pace = pace)
    }

    fn hurt(&self, agent: &str, damage: &Dynamic, attacker: Option<&str>) -> ScriptResult<()> {
        let agent = self.find_body(agent)?;
        let attacker = attacker.map(|attacker| self.find_body(attacker)).transpose()?;
        let damage = to_number_up_to("damage", damage, MAX_DAMAGE)?;
        self.field.borrow_mut().hurt(agent, damage, Name::fixed("rules"), attacker);
        Ok(())
    }

    fn heal(&mut self, agent: &str, health: Dynamic) -> ScriptResult<()> {
        let health = to_number_up_to("health", &health, FULL_HEALTH)?;
        self.change_body(agent, |body| {
            if body.is_alive() {
                body.health = (body.health + health).min(FULL_HEALTH);
            }
        })
    }

    fn give_item(&mut self, agent: &str, kind: &str) -> ScriptResult<()> {
        let agent = self.find_body(agent)?;
        let mut field = self.field.borrow_mut();
        let kinds: Vec<Name> = field.stage().rulebook.item_kinds().collect();
        let Some(&known) = kinds.iter().find(|known| **known == kind) else {
            return Err(script_error(unknown_name("kind of item", kind, kinds.into_iter())?));
        };
        field.give(agent, known);
        Ok(())
    }

    fn respawn(&mut self, agent: &str) -> ScriptResult<()> {
        let agent = self.find_body(agent)?;
        self.allowance.charge_record(RESPAWN_BYTES)?;
        self.field.borrow_mut().respawn(agent);
        Ok(())
    }

    fn move_body(&mut self, agent: &str, point: Array) -> ScriptResult<()> {
        let floor = self.floor_at(&point)?;
        self.change_body(agent, |body| body.position = floor)
    }

    fn change_body(&self, agent: &str, change: impl FnOnce(&mut Body)) -> ScriptResult<()> {
        let agent = self.find_body(agent)?;
        if let Some(body) = self.field.borrow_mut().any_body(agent) {
            change(body);
        }
        Ok(())
    }
}

/// Reads a number from 0 to `max`. `what` names it in the error.
fn to_number_up_to(what: &str, value: &Dynamic, max: f32) -> ScriptResult<f32> {
    let number = to_number(value)? as f32;
    Problem::check_range(what, number, 0.0..=max).map_err(script_error)?;
    Ok(number)
}
