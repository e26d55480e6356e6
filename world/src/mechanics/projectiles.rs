//! Shots that take time to arrive. They fly straight, and burst on whatever they meet.

use glam::Vec3;

use super::hits::first_hit;
use crate::bodies::{Body, Projectile, Weapon};
use crate::field::{Field, Wound};
use crate::scene::Scene;
use crate::sound::Sound;
use crate::spaces::Space;
use crate::time::Span;

/// Halving a tick's flight this often finds a wall to within a few centimetres.
const HALVINGS: usize = 8;
/// A projectile with no more range left than this has reached its end, but for rounding.
const NEGLIGIBLE_METRES: f32 = 0.001;

/// Moves every projectile by one tick, and adds the harm that they do to `wounds`.
pub(super) fn fly(field: &mut Field, wounds: &mut Vec<Wound>) {
    let space = field.stage.space.clone();
    let mut projectiles = std::mem::take(&mut field.scene.projectiles);
    projectiles.retain_mut(|shot| fly_one(shot, field, space.as_ref(), wounds));
    field.scene.projectiles = projectiles;
}

/// Moves one projectile, and says whether it is still in flight.
fn fly_one(shot: &mut Projectile, field: &mut Field, space: &dyn Space, wounds: &mut Vec<Wound>) -> bool {
    let start = shot.position;
    let ray = (shot.velocity * Span::TICK.as_seconds() as f32).clamp_length_max(shot.metres_left);
    let open = open_share(space, start, ray);
    let hit = first_hit(&field.scene, space, shot.shooter, start, ray).filter(|hit| hit.share <= open);
    shot.position += ray * hit.map_or(open, |hit| hit.share);
    shot.metres_left -= ray.length();
    if hit.is_some() || open < 1.0 {
        burst(shot, &field.scene, space, hit.map(|hit| hit.victim), wounds);
        field.sound(Sound::BLAST, shot.position);
        return false;
    }
    shot.metres_left > NEGLIGIBLE_METRES
}

/// How much of `ray` lies before a wall or the ground, found by bisection.
fn open_share(space: &dyn Space, start: Vec3, ray: Vec3) -> f32 {
    let is_open = |share: f32| {
        let end = start + ray * share;
        end.z >= 0.0 && space.is_clear(start, end)
    };
    if is_open(1.0) {
        return 1.0;
    }
    let mut open = 0.0;
    let mut blocked = 1.0;
    for _ in 0..HALVINGS {
        let middle = (open + blocked) / 2.0;
        if is_open(middle) {
            open = middle;
        } else {
            blocked = middle;
        }
    }
    open
}

/// A direct hit does full damage. The blast does less with distance, and hurts the shooter too.
fn burst(
    shot: &Projectile,
    scene: &Scene,
    space: &dyn Space,
    direct_victim: Option<usize>,
    wounds: &mut Vec<Wound>,
) {
    let Weapon { name, damage, blast, .. } = shot.weapon;
    let wound = |victim, share: f32, from: Vec3| Wound {
        victim,
        by: Some((shot.shooter, shot.side)),
        cause: name,
        damage: damage * share,
        from: from.normalize_or(Vec3::Z),
    };
    if let Some(victim) = direct_victim {
        wounds.push(wound(victim, 1.0, -shot.velocity));
    }
    for (victim, to_feet) in scene.living_within(space, shot.position, blast + Body::HEIGHT) {
        // This is the offset to the nearest point of the body's axis.
        let nearest = to_feet.with_z(0.0_f32.clamp(to_feet.z, to_feet.z + Body::HEIGHT));
        let metres = (nearest.length() - Body::RADIUS).max(0.0);
        let is_exposed = || space.is_clear(shot.position, shot.position + to_feet + Body::CHEST);
        if Some(victim) != direct_victim && metres < blast && is_exposed() {
            wounds.push(wound(victim, 1.0 - metres / blast, -nearest));
        }
    }
}
