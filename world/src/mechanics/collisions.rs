//! Collisions between bodies, as swept circles. A body slides along another, and never pushes it.

use glam::Vec2;

use crate::bodies::{Body, Warning, first_contact};
use crate::scene::Scene;
use crate::spaces::Space;

/// The distance between the centres of two bodies that touch.
const TOUCHING_METRES: f32 = 2.0 * Body::RADIUS;
/// Bodies that overlap, as after a respawn, ease apart by at most this much a tick.
const EASE_METRES: f32 = 0.1;
/// An overlap of up to this much is only rounding.
const NEGLIGIBLE_METRES: f32 = 0.001;

/// One body's side of a collision. Bodies are given by their index in the scene.
struct Bump {
    body: usize,
    other: usize,
    towards_other: Vec2,
}

/// Takes from each wanted step the part that would carry it into another body, and warns both bodies.
///
/// Every pair is judged on the wanted steps, so the order of bodies gives nobody right of way.
pub(super) fn deflect(scene: &mut Scene, wanted: &[Vec2], space: &dyn Space) -> Vec<Vec2> {
    let longest_step = wanted.iter().map(|step| step.length_squared()).fold(0.0, f32::max).sqrt();
    let reach = Vec2::new(TOUCHING_METRES + 2.0 * longest_step, Body::HEIGHT).length();
    let mut steps = wanted.to_vec();
    let mut bumps = Vec::new();
    for (first, body) in scene.living() {
        scene.visit_within(space, body.position, reach, |second, offset| {
            // Each pair is handled once, from the body that comes first.
            if second <= first || offset.z.abs() >= Body::HEIGHT || !scene.bodies[second].is_alive() {
                return;
            }
            if let Some(normal) = stop_at_contact(first, second, offset.truncate(), wanted, &mut steps) {
                bumps.push(Bump { body: first, other: second, towards_other: normal });
                bumps.push(Bump { body: second, other: first, towards_other: -normal });
            }
            ease_apart(first, second, offset.truncate(), &mut steps);
        });
    }
    for Bump { body, other, towards_other } in bumps {
        let side = scene.bodies[other].side;
        scene.bodies[body].knock = Some(Warning::Bump { side, direction: towards_other.extend(0.0) });
    }
    steps
}

/// If two bodies would meet in this tick, shortens each one's step in proportion to how hard it pushes.
/// `gap` is the offset from the first to the second. Gives the normal of the contact, in that direction.
#[inline]
fn stop_at_contact(
    first: usize,
    second: usize,
    gap: Vec2,
    wanted: &[Vec2],
    steps: &mut [Vec2],
) -> Option<Vec2> {
    let closing = wanted[first] - wanted[second];
    let share_before_contact = first_contact(gap, closing, TOUCHING_METRES)?;
    let normal = (gap - closing * share_before_contact).normalize_or(Vec2::X);
    let first_push = wanted[first].dot(normal).max(0.0);
    let second_push = (-wanted[second].dot(normal)).max(0.0);
    let excess =
        closing.dot(normal) * (1.0 - share_before_contact) / (first_push + second_push).max(f32::EPSILON);
    steps[first] -= normal * excess * first_push;
    steps[second] += normal * excess * second_push;
    Some(normal)
}

/// Moves two bodies that already overlap away from each other.
#[inline]
fn ease_apart(first: usize, second: usize, gap: Vec2, steps: &mut [Vec2]) {
    let overlap = TOUCHING_METRES - gap.length();
    if overlap > NEGLIGIBLE_METRES {
        let ease = gap.normalize_or(Vec2::Y) * (overlap / 2.0).min(EASE_METRES);
        steps[first] -= ease;
        steps[second] += ease;
    }
}
