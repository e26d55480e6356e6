//! Whatever its task: whom a participant shoots and with what, how it dodges, and where it looks.

use glam::Vec3;
use greenroom_world::bodies::{Body, Weapon};
use greenroom_world::{ObjectState, Sighting, Sound, Warning};

use super::choice::Situation;
use crate::runtime::Context;

const SAFE_MARGIN_METRES: f32 = 0.6;
/// Beyond this much flight, a target has time to be elsewhere.
const LONGEST_FLIGHT_SECONDS: f32 = 0.9;
/// A blast hurts on a near miss, so it is worth more than its damage says.
const WORTH_OF_A_BLAST: f32 = 1.5;
const KNEES: Vec3 = Vec3::new(0.0, 0.0, 0.4);
const JUMP_AT_SECONDS: f32 = 0.4;

/// Shoots while walking: at an enemy carrier first, then at the nearest enemy. Never at green.
pub(super) fn engage(cx: &mut Context, situation: &Situation) {
    let Situation { percept, body, .. } = situation;
    let carries = |place| {
        percept.objects.iter().any(|object| object.state == ObjectState::CARRIED && object.position == place)
    };
    if let Some(enemy) = situation.foes().min_by_key(|enemy| !carries(enemy.position)) {
        match best_weapon(situation, enemy).filter(|_| !has_friend_in_line(situation, enemy)) {
            Some(weapon) => {
                cx.wield(weapon.name);
                cx.fire_at(aim(situation, weapon, enemy));
            }
            None => cx.look_at(enemy.position),
        }
    } else if let Some(direction) = body.hit_from {
        cx.look_along(direction);
    } else if let Some(threat) = situation.beliefs.threat(cx.time()) {
        cx.look_at(threat);
    } else if let Some(sound) =
        percept.sounds.iter().find(|sound| [Sound::SHOT, Sound::STEP].contains(&sound.kind))
    {
        cx.look_at(sound.position);
    }
    dodge(cx, situation);
}

fn best_weapon<'a>(situation: &Situation<'a>, enemy: &Sighting) -> Option<&'a Weapon> {
    let is_safe = |weapon: &&Weapon| {
        let is_clear_of = |metres: f32| weapon.blast == 0.0 || metres > weapon.blast + 1.0;
        is_clear_of(enemy.distance)
            && friends(situation).all(|friend| is_clear_of(friend.position.distance(enemy.position)))
    };
    let worth = |weapon: &&Weapon| {
        let factor = match weapon.speed > 0.0 {
            true if enemy.distance > weapon.speed * LONGEST_FLIGHT_SECONDS => 0.2,
            true if weapon.blast > 0.0 => WORTH_OF_A_BLAST,
            _ => 1.0,
        };
        factor * weapon.damage / weapon.reload.as_seconds() as f32
    };
    let is_held = |weapon: &&Weapon| situation.percept.weapons.iter().any(|held| held.name == weapon.name);
    let held = situation.stage.rulebook.weapons.iter().filter(is_held).filter(is_safe);
    held.max_by(|a, b| worth(a).total_cmp(&worth(b)))
}

/// A projectile is aimed where the enemy will be, and a blast low, so that a miss bursts on the ground nearby.
fn aim(situation: &Situation, weapon: &Weapon, enemy: &Sighting) -> Vec3 {
    if weapon.speed == 0.0 {
        return enemy.position + Body::CHEST;
    }
    let ahead = enemy.position + enemy.velocity.with_z(0.0) * (0.1 + enemy.distance / weapon.speed);
    let choices = [(weapon.blast > 0.0).then_some(ahead + KNEES), Some(ahead + Body::CHEST)];
    let is_open = |point: &Vec3| situation.space.is_clear(situation.body.position + Body::EYE, *point);
    choices.into_iter().flatten().find(is_open).unwrap_or(enemy.position + Body::EYE)
}

fn dodge(cx: &mut Context, situation: &Situation) {
    let Situation { percept, body, space, .. } = situation;
    for warning in &percept.warnings {
        let Warning::Incoming { from, seconds } = *warning else { continue };
        let across = from.cross(Vec3::Z).normalize_or(Vec3::X);
        // The shot was aimed at where it was going.
        let back = if across.dot(body.velocity) > 0.0 && seconds > JUMP_AT_SECONDS + 0.2 {
            -across
        } else {
            across * across.dot(body.velocity).signum()
        };
        if let Some(way) =
            [back, -back].into_iter().find(|&way| space.can_walk(body.position, body.position + way))
        {
            cx.move_along(way);
        }
        if seconds <= JUMP_AT_SECONDS {
            cx.jump();
        }
    }
}

/// Those of its own side in sight whom its shots could hurt.
fn friends<'a>(situation: &Situation<'a>) -> impl Iterator<Item = &'a Sighting> {
    let (stage, side, can_hurt) = (situation.stage, situation.body.side, situation.percept.friendly_fire);
    let sightings = situation.percept.sightings.iter();
    sightings.filter(move |other| can_hurt && stage.rulebook.are_allies(side, other.side))
}

/// Players take care for their own side only: as in Fielding et al., reporters get hit by accident.
fn has_friend_in_line(situation: &Situation, enemy: &Sighting) -> bool {
    let line = enemy.offset.truncate().normalize_or_zero();
    let mut nearer = friends(situation).take_while(|friend| friend.distance < enemy.distance);
    nearer.any(|friend| {
        let offset = friend.offset.truncate();
        offset.dot(line) > 0.0 && offset.perp_dot(line).abs() < SAFE_MARGIN_METRES
    })
}
