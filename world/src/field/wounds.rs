//! Damage, armour, deaths, and who gets the credit.

use glam::Vec3;
use serde_json::json;

use super::{BodyState, Field};
use crate::bodies::{Body, Hurt, Physics, Strike};
use crate::event::Event;
use crate::name::{AgentId, Name};
use crate::side::Side;
use crate::time::{Span, Time};

/// A body starts to heal once it has been unhurt for this long, so that it does not heal during a fight.
const RECOVERY_DELAY: Span = Span::seconds(4);
/// Armour takes this share of a weapon's damage, for as long as it lasts.
const ARMOUR_SHARE: f32 = 0.5;
/// Health up to this counts as none. Otherwise rounding would let ten hits of a tenth leave a body alive.
const NEGLIGIBLE_HEALTH: f32 = 1e-4;

// What a kill adds to the killer's points. Killing a neutral body, such as a reporter, costs most.
const POINTS_FOR_OPPONENT: i64 = 1;
const POINTS_FOR_FRIEND: i64 = -1;
const POINTS_FOR_NEUTRAL: i64 = -3;

/// Harm that is about to be done.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wound {
    /// The index of the body that is hurt.
    pub(crate) victim: usize,
    /// The attacker and its side.
    pub(crate) by: Option<(AgentId, Side)>,
    /// A weapon's name, or what else did it.
    pub(crate) cause: Name,
    pub(crate) damage: f32,
    /// The direction from the victim to where it came from.
    pub(crate) from: Vec3,
}

/// Inflicts the wounds from weapons, after the damage multiplier, toughness, the rule on friendly fire, and armour.
pub(crate) fn inflict_by_weapons(field: &mut Field, mut wounds: Vec<Wound>) {
    let Field { scene, stage, .. } = &*field;
    wounds.retain_mut(|wound| {
        let victim = &scene.bodies[wound.victim];
        let is_friendly = |(id, side)| id != victim.id && stage.rulebook.are_allies(side, victim.side);
        wound.damage *= scene.physics.damage / victim.toughness;
        scene.physics.friendly_fire || !wound.by.is_some_and(is_friendly)
    });
    for wound in &mut wounds {
        let armour = &mut field.scene.bodies[wound.victim].armour;
        let absorbed = (wound.damage * ARMOUR_SHARE).min(*armour).max(0.0);
        *armour -= absorbed;
        wound.damage -= absorbed;
    }
    inflict(field, wounds);
}

/// Takes the wounds from their victims' health, and records any deaths.
pub(crate) fn inflict(field: &mut Field, mut wounds: Vec<Wound>) {
    wounds.sort_by_key(|wound| wound.victim);
    for wounds_of_victim in wounds.chunk_by(|a, b| a.victim == b.victim) {
        inflict_on_one(field, wounds_of_victim);
    }
}

/// Inflicts wounds that all have the same victim. Where several kill together, the credit is drawn by lot.
fn inflict_on_one(field: &mut Field, wounds: &[Wound]) {
    let credited_index = field.referee.below(wounds.len());
    let credited = wounds[credited_index];
    let attacker = credited.by.map(|(attacker, _)| attacker);
    let damage = wounds.iter().map(|wound| wound.damage).sum::<f32>();

    let victim = &mut field.scene.bodies[credited.victim];
    let health_left = victim.health - damage;
    victim.health = if health_left > NEGLIGIBLE_HEALTH { health_left } else { 0.0 };
    victim.hit_from = Some(credited.from);
    victim.hurt = Some(Hurt { damage, cause: credited.cause, by: attacker });
    field.body_states[credited.victim].last_hit_at = field.scene.time;

    let Body { id, side, position, .. } = *victim;
    let is_dead = !victim.is_alive();
    for (index, wound) in wounds.iter().enumerate() {
        let killed = is_dead && index == credited_index;
        credit(field, wound, Strike { id, side, killed, damage: wound.damage, cause: wound.cause });
    }
    if is_dead {
        let kill = field.happened(Event::KILL, id.name(), attacker, position);
        kill.data = json!({ "side": side, "cause": credited.cause });
    }
}

/// Tells the attacker, if it is still in the world, whom it hit, and gives it the points for a kill.
fn credit(field: &mut Field, wound: &Wound, strike: Strike) {
    let Some((attacker, _)) = wound.by else { return };
    let Ok(index) = field.scene.index_of(attacker) else { return };
    let shooter = &mut field.scene.bodies[index];
    let is_foe = shooter.id != strike.id && field.stage.rulebook.are_foes(shooter.side, strike.side);
    if strike.killed {
        shooter.points += match strike.side {
            Side::Green => POINTS_FOR_NEUTRAL,
            _ if is_foe => POINTS_FOR_OPPONENT,
            _ => POINTS_FOR_FRIEND,
        };
    }
    shooter.hit_a_foe |= is_foe;
    if shooter.id != strike.id && shooter.struck.is_none_or(|earlier| !earlier.killed) {
        shooter.struck = Some(strike);
    }
}

/// Heals a living body by one tick's worth.
pub(crate) fn recover(body: &mut Body, state: &BodyState, now: Time, physics: &Physics) {
    if now - state.last_hit_at >= RECOVERY_DELAY && body.health < 1.0 {
        body.health = (body.health + physics.recovery * Span::TICK.as_seconds() as f32).min(1.0);
    }
}
