//! Shots that take time to arrive. They fly straight, and burst on whatever they meet.

use glam::Vec3;

use super::shooting::first_in_line;
use crate::bodies::{Body, Projectile, Weapon};
use crate::field::{Field, Wound};
use crate::scene::Scene;
use crate::sound::Sound;
use crate::spaces::Space;
use crate::time::Span;

/// Halving a tick's flight this often finds a wall to within a few centimetres.
const HALVINGS: usize = 8;

pub(crate) fn fly(field: &mut Field, wounds: &mut Vec<Wound>) {
    let (space, mut flying) = (field.stage.space.clone(), std::mem::take(&mut field.scene.projectiles));
    flying.retain_mut(|shot| {
        let (start, space) = (shot.position, space.as_ref());
        let ray = (shot.velocity * Span::TICK.as_seconds() as f32).clamp_length_max(shot.metres_left);
        let open = open_share(space, start, ray);
        let met =
            first_in_line(&field.scene, space, shot.shooter, start, ray).filter(|(share, _)| *share <= open);
        shot.position += ray * met.map_or(open, |(share, _)| share);
        shot.metres_left -= ray.length();
        let bursts = met.is_some() || open < 1.0;
        if bursts {
            shot.burst(&field.scene, space, met.map(|(_, victim)| victim), wounds);
            field.sound(Sound::BLAST, shot.position);
        }
        !bursts && shot.metres_left > 0.001
    });
    field.scene.projectiles = flying;
}

/// How much of `ray` lies before a wall or the ground.
fn open_share(space: &dyn Space, start: Vec3, ray: Vec3) -> f32 {
    let is_open = |share: f32| (start + ray * share).z >= 0.0 && space.is_clear(start, start + ray * share);
    if is_open(1.0) {
        return 1.0;
    }
    let halve = |(open, blocked): (f32, f32), _| match (open + blocked) / 2.0 {
        middle if is_open(middle) => (middle, blocked),
        middle => (open, middle),
    };
    (0..HALVINGS).fold((0.0, 1.0), halve).0
}

impl Projectile {
    /// A direct hit does full damage. The blast does less with distance, to the shooter too.
    fn burst(&self, scene: &Scene, space: &dyn Space, direct: Option<usize>, wounds: &mut Vec<Wound>) {
        let Weapon { name, damage, blast, .. } = self.weapon;
        let wound = |victim, share: f32, from: Vec3| Wound {
            victim,
            by: Some((self.shooter, self.side)),
            cause: name,
            damage: damage * share,
            from: from.normalize_or(Vec3::Z),
        };
        wounds.extend(direct.map(|victim| wound(victim, 1.0, -self.velocity)));
        for (victim, feet) in scene.near(space, self.position, blast + Body::HEIGHT) {
            let nearest = feet.with_z(0.0_f32.clamp(feet.z, feet.z + Body::HEIGHT));
            let metres = (nearest.length() - Body::RADIUS).max(0.0);
            let is_exposed = || space.is_clear(self.position, self.position + feet + Body::CHEST);
            if Some(victim) != direct && metres < blast && is_exposed() {
                wounds.push(wound(victim, 1.0 - metres / blast, -nearest));
            }
        }
    }
}
