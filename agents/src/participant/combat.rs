//! Fighting, during every task: choosing an enemy and a weapon, aiming, dodging and looking about.

use glam::Vec3;
use greenroom_world::bodies::{Body, Weapon};
use greenroom_world::{ObjectState, Sighting, Warning};

use super::beliefs::heard_player;
use super::situation::Situation;
use crate::runtime::Context;

/// A participant holds its fire while an ally is this near to the line of the shot.
const LINE_OF_FIRE_MARGIN_METRES: f32 = 0.6;
/// An explosive is used only if the shooter and its allies are this far outside the blast.
const BLAST_MARGIN_METRES: f32 = 1.0;
/// A projectile that flies for longer than this gives the enemy time to move, and counts for much less.
const LONGEST_FLIGHT_SECONDS: f32 = 0.9;
const LONG_FLIGHT_FACTOR: f32 = 0.2;
/// A blast hurts on a near miss, so it is worth more than its damage says.
const BLAST_FACTOR: f32 = 1.5;
/// The enemy also moves during the tick between the percept and the shot.
const FIRING_DELAY_SECONDS: f32 = 0.1;
/// The offset from a body's feet to its knees.
const KNEES: Vec3 = Vec3::new(0.0, 0.0, 0.4);
/// A body jumps when a projectile is this close to arriving.
const JUMP_AT_SECONDS: f32 = 0.4;
/// With more time than this before a projectile arrives, a body can still reverse its direction.
const TIME_TO_REVERSE_SECONDS: f32 = JUMP_AT_SECONDS + 0.2;

/// Shoots or looks about, and dodges. This runs after the task has chosen a movement, and may overrule it.
pub(super) fn engage(cx: &mut Context, situation: &Situation) {
    if let Some(enemy) = choose_enemy(situation) {
        shoot(cx, situation, enemy);
    } else if let Some(direction) = situation.body.hit_from {
        cx.look_along(direction);
    } else if let Some(threat) = situation.beliefs.threat(cx.time()) {
        cx.look_at(threat);
    } else if let Some(position) = heard_player(situation.percept) {
        cx.look_at(position);
    }
    dodge(cx, situation);
}

/// The nearest enemy carrier in sight, or else the nearest enemy. Green is never an enemy.
fn choose_enemy<'a>(situation: &Situation<'a>) -> Option<&'a Sighting> {
    let is_carrier = |enemy: &&Sighting| {
        let mut objects = situation.percept.objects.iter();
        objects.any(|object| object.state == ObjectState::CARRIED && object.position == enemy.position)
    };
    let nearest = situation.enemies().next()?;
    Some(situation.enemies().find(is_carrier).unwrap_or(nearest))
}

/// Fires if that is safe, and otherwise keeps the enemy in view.
fn shoot(cx: &mut Context, situation: &Situation, enemy: &Sighting) {
    if let Some(weapon) = best_weapon(situation, enemy)
        && !has_ally_in_line(situation, enemy)
    {
        cx.wield(weapon.name);
        cx.fire_at(aim(situation, weapon, enemy));
    } else {
        cx.look_at(enemy.position);
    }
}

/// Of the weapons that the body holds and can safely fire, the one that should do most damage.
fn best_weapon<'a>(situation: &Situation<'a>, enemy: &Sighting) -> Option<&'a Weapon> {
    let is_held = |weapon: &&Weapon| situation.percept.weapons.iter().any(|held| held.name == weapon.name);
    let held = situation.stage.rulebook.weapons.iter().filter(is_held);
    held.filter(|weapon| is_safe_to_fire(situation, weapon, enemy))
        .max_by(|a, b| expected_damage_rate(a, enemy).total_cmp(&expected_damage_rate(b, enemy)))
}

/// Whether a blast at the enemy would spare the shooter and its allies.
fn is_safe_to_fire(situation: &Situation, weapon: &Weapon, enemy: &Sighting) -> bool {
    if weapon.blast == 0.0 {
        return true;
    }
    let safe_metres = weapon.blast + BLAST_MARGIN_METRES;
    enemy.distance > safe_metres
        && allies_at_risk(situation).all(|ally| ally.position.distance(enemy.position) > safe_metres)
}

/// A weapon's damage in a second, adjusted for how likely it is to hit this enemy.
fn expected_damage_rate(weapon: &Weapon, enemy: &Sighting) -> f32 {
    let is_projectile = weapon.speed > 0.0;
    let factor = if is_projectile && enemy.distance > weapon.speed * LONGEST_FLIGHT_SECONDS {
        LONG_FLIGHT_FACTOR
    } else if is_projectile && weapon.blast > 0.0 {
        BLAST_FACTOR
    } else {
        1.0
    };
    factor * weapon.damage / weapon.reload.as_seconds() as f32
}

/// The point to fire at. A projectile leads its target, by linear extrapolation of the enemy's movement.
fn aim(situation: &Situation, weapon: &Weapon, enemy: &Sighting) -> Vec3 {
    let hits_instantly = weapon.speed == 0.0;
    if hits_instantly {
        return enemy.position + Body::CHEST;
    }
    let seconds_to_impact = FIRING_DELAY_SECONDS + enemy.distance / weapon.speed;
    let predicted = enemy.position + enemy.velocity.with_z(0.0) * seconds_to_impact;
    let eye = situation.body.position + Body::EYE;
    // An explosive is aimed low, so that a miss bursts on the ground nearby.
    if weapon.blast > 0.0 && situation.space.is_clear(eye, predicted + KNEES) {
        predicted + KNEES
    } else if situation.space.is_clear(eye, predicted + Body::CHEST) {
        predicted + Body::CHEST
    } else {
        enemy.position + Body::EYE
    }
}

/// Sidesteps each incoming projectile, and jumps at the last moment.
fn dodge(cx: &mut Context, situation: &Situation) {
    let Situation { percept, body, space, .. } = situation;
    for warning in &percept.warnings {
        let Warning::Incoming { from, seconds } = *warning else { continue };
        let sideways = from.cross(Vec3::Z).normalize_or(Vec3::X);
        let sideways_speed = sideways.dot(body.velocity);
        // The shot was aimed at where the body was going, so reversing is best if there is time for it.
        let preferred = if sideways_speed > 0.0 && seconds > TIME_TO_REVERSE_SECONDS {
            -sideways
        } else {
            sideways * sideways_speed.signum()
        };
        let is_walkable = |step: &Vec3| space.can_walk(body.position, body.position + *step);
        if let Some(step) = [preferred, -preferred].into_iter().find(is_walkable) {
            cx.move_along(step);
        }
        if seconds <= JUMP_AT_SECONDS {
            cx.jump();
        }
    }
}

/// The allies in sight, nearest first, if friendly fire can hurt them.
fn allies_at_risk<'a>(situation: &Situation<'a>) -> impl Iterator<Item = &'a Sighting> {
    let rulebook = &situation.stage.rulebook;
    let side = situation.body.side;
    let percept = situation.percept;
    percept
        .sightings
        .iter()
        .filter(move |other| percept.friendly_fire && rulebook.are_allies(side, other.side))
}

/// Players take care for their own side only: as in Fielding et al., reporters get hit by accident.
fn has_ally_in_line(situation: &Situation, enemy: &Sighting) -> bool {
    let line_of_fire = enemy.offset.truncate().normalize_or_zero();
    let mut nearer_allies = allies_at_risk(situation).take_while(|ally| ally.distance < enemy.distance);
    nearer_allies.any(|ally| {
        let offset = ally.offset.truncate();
        let is_in_front = offset.dot(line_of_fire) > 0.0;
        is_in_front && offset.perp_dot(line_of_fire).abs() < LINE_OF_FIRE_MARGIN_METRES
    })
}
