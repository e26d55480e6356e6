//! Damage, armour, deaths, and who gets the credit.

use glam::Vec3;
use serde_json::json;

use super::{Field, Inner};
use crate::bodies::{Body, Hurt, Physics, Strike};
use crate::event::Event;
use crate::name::{AgentId, Name};
use crate::side::Side;
use crate::time::{Span, Time};

const RECOVERY_DELAY: Span = Span::seconds(4);
/// Armour takes this share of a weapon's damage, for as long as it lasts.
const ARMOUR_SHARE: f32 = 0.5;
const POINTS_FOR_OPPONENT: i64 = 1;
const POINTS_FOR_FRIEND: i64 = -1;
const POINTS_FOR_NEUTRAL: i64 = -3;

/// Harm that is about to be done.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wound {
    pub(crate) victim: usize,
    pub(crate) by: Option<(AgentId, Side)>,
    /// A weapon's name, or what else did it.
    pub(crate) cause: Name,
    pub(crate) damage: f32,
    /// The direction from the victim to where it came from.
    pub(crate) from: Vec3,
}

/// A weapon's wounds, less those that the rules forbid.
pub(crate) fn by_weapons(field: &mut Field, mut wounds: Vec<Wound>) {
    let Field { scene, stage, .. } = &*field;
    wounds.retain_mut(|wound| {
        let victim = &scene.bodies[wound.victim];
        let is_friendly = |(id, side)| id != victim.id && stage.rulebook.are_allies(side, victim.side);
        wound.damage *= scene.physics.damage;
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

/// Where several wounds kill together, the credit is drawn by lot.
pub(crate) fn inflict(field: &mut Field, mut wounds: Vec<Wound>) {
    wounds.sort_by_key(|wound| wound.victim);
    for volley in wounds.chunk_by(|a, b| a.victim == b.victim) {
        let lot = field.referee.below(volley.len());
        let credited = volley[lot];
        let victim = &mut field.scene.bodies[credited.victim];
        // Without the margin, rounding would let ten hits of a tenth leave a body alive.
        let damage = volley.iter().map(|wound| wound.damage).sum::<f32>();
        let (left, killer) = (victim.health - damage, credited.by.map(|(killer, _)| killer));
        victim.health = if left > 1e-4 { left } else { 0.0 };
        victim.hit_from = Some(credited.from);
        victim.hurt = Some(Hurt { damage, cause: credited.cause, by: killer });
        field.inner[credited.victim].last_hit_at = field.scene.time;
        let Body { id, side, position, .. } = *victim;
        let is_dead = !victim.is_alive();
        for (place, wound) in volley.iter().enumerate() {
            let Wound { damage, cause, .. } = *wound;
            credit(field, wound, Strike { id, side, killed: is_dead && place == lot, damage, cause });
        }
        if is_dead {
            field.happened(Event::KILL, id.name(), killer, position).data =
                json!({ "side": side, "cause": credited.cause });
        }
    }
}

fn credit(field: &mut Field, wound: &Wound, strike: Strike) {
    let Some(place) = wound.by.and_then(|(shooter, _)| field.scene.place_of(shooter).ok()) else { return };
    let shooter = &mut field.scene.bodies[place];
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

pub(crate) fn recover(body: &mut Body, inner: &Inner, now: Time, physics: &Physics) {
    if now - inner.last_hit_at >= RECOVERY_DELAY && body.health < 1.0 {
        body.health = (body.health + physics.recovery * Span::TICK.as_seconds() as f32).min(1.0);
    }
}
