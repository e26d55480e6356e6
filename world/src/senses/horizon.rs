//! The directions in which the bodies around a viewer close its view, as in occlusion culling.
//!
//! It holds only for bodies that stand at the viewer's own height, since one can see over or under the others. It errs
//! only towards keeping a body, so leaving out what it hides never changes what is seen.

use glam::Vec2;

use crate::bodies::Body;

/// Sight is closed by the bodies within this distance. Further ones are too narrow to close much.
const NEAR_METRES: f32 = 5.0;
/// A body hides nothing that is within two radii of it, and the body behind reaches one more towards it.
const FAR_METRES: f32 = NEAR_METRES + 3.1 * Body::RADIUS;
/// A body closes the sectors that this much of its radius fills, which leaves a margin for rounding.
const CLOSING_RADIUS: f32 = 0.95 * Body::RADIUS;

const SECTORS: usize = 512;
/// The angle of the narrowest sectors, which are those along the axes.
const LEAST_SECTOR_RADIANS: f32 = 4.0 / SECTORS as f32;
/// A far body reaches at most so many sectors to each side of the one that has its centre.
const FAR_BODY_SECTORS: usize = (1.1 * Body::RADIUS / FAR_METRES / LEAST_SECTOR_RADIANS) as usize + 1;

/// For each sector, whether all of a far body is hidden if its centre is there.
pub(super) struct Horizon([bool; SECTORS]);

impl Horizon {
    /// Whether a body at `offset` is near enough to count.
    #[inline(always)]
    pub(super) fn is_near(offset: Vec2) -> bool {
        offset.length_squared() <= NEAR_METRES * NEAR_METRES
    }

    /// Takes the offsets of the near, living bodies at the viewer's height that are not touching it.
    pub(super) fn of(offsets: impl Iterator<Item = Vec2>) -> Self {
        // It goes round twice, so that no range of sectors has to wrap.
        let mut is_closed = [false; 2 * SECTORS];
        for offset in offsets {
            let across = offset.perp() * (CLOSING_RADIUS / offset.length());
            let first = sector(offset - across);
            let width = (sector(offset + across) + SECTORS - first) % SECTORS;
            // The sectors of its two edges are only partly filled.
            is_closed[first + 1..first + width.max(1)].fill(true);
        }
        let (first_turn, second_turn) = is_closed.split_at_mut(SECTORS);
        for (one, other) in first_turn.iter_mut().zip(second_turn) {
            *one |= *other;
            *other = *one;
        }

        let mut hides = [true; SECTORS];
        for step in (0..=FAR_BODY_SECTORS).chain(SECTORS - FAR_BODY_SECTORS..SECTORS) {
            for (hides, is_closed) in hides.iter_mut().zip(&is_closed[step..]) {
                *hides &= is_closed;
            }
        }
        Self(hides)
    }

    /// Whether all of a body at `offset` is hidden.
    #[inline(always)]
    pub(super) fn hides(&self, offset: Vec2) -> bool {
        (offset.length_squared() > FAR_METRES * FAR_METRES) & self.0[sector(offset)]
    }
}

/// The index of a direction's sector. It rises with the angle, though not evenly, and needs no arctangent.
#[inline(always)]
fn sector(direction: Vec2) -> usize {
    let rise = direction.y / direction.abs().element_sum();
    let quarter_turns = 2.0 - (1.0 - rise).copysign(direction.x);
    (quarter_turns * (SECTORS / 4) as f32) as i32 as usize % SECTORS
}
