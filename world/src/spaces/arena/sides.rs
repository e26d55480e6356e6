//! Fitting an arena's bases to the sides that play one run.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::Arena;
use crate::mark::Mark;
use crate::problem::Problem;
use crate::rng::Rng;
use crate::side::Side;
use crate::spaces::Space;

/// Placed bases lie on an ellipse that spans this share of the map, but no more than so many metres.
const RING_SHARE: f32 = 0.75;
const MAX_RING_METRES: f32 = 200.0;
/// Bases that were any nearer would leave no game to play.
const LEAST_METRES_APART: f32 = 4.0;

impl Arena {
    /// The arena for one run between these sides.
    ///
    /// If the map names no bases, each side is given one. No placing on an uneven map is perfectly fair, so the seed
    /// decides which side gets which. Where red or blue does not play, its marks go to a side that has none.
    pub fn for_run(&self, seed: u64, sides: &[Side]) -> Result<Self, Problem> {
        let mut arena = self.clone();
        let has_spawns = self.marks.iter().any(|mark| mark.kind == Mark::SPAWN);
        let mut rng = Rng::stream(seed, "ends", "");
        if self.bases_were_placed && !has_spawns {
            if sides.len() > 2 {
                arena.place_in_ring(sides, &mut rng)?;
            } else if rng.chance(0.5) {
                for base in arena.marks.iter_mut().filter(|mark| mark.kind == Mark::BASE) {
                    base.side = base.side.and_then(Side::opponent);
                }
            }
        }
        arena.hand_over_marks(sides);
        Ok(arena)
    }

    fn hand_over_marks(&mut self, sides: &[Side]) {
        let has_marks = |side: &Side| self.marks.iter().any(|mark| mark.side == Some(*side));
        let absent = Side::PLAYING.into_iter().filter(|side| !sides.contains(side) && has_marks(side));
        let homeless = sides.iter().copied().filter(|side| side.is_custom() && !has_marks(side));
        let handovers: Vec<(Side, Side)> = absent.zip(homeless).collect();
        for (from, to) in handovers {
            for mark in self.marks.iter_mut().filter(|mark| mark.side == Some(from)) {
                mark.side = Some(to);
            }
        }
    }

    /// Replaces the two placed bases with a ring of them. Unless the map has its own, a control point goes between
    /// each two neighbours, and the hill in the middle.
    fn place_in_ring(&mut self, sides: &[Side], rng: &mut Rng) -> Result<(), Problem> {
        let points = &self.ground.points;
        let low = points.iter().copied().fold(Vec3::INFINITY, Vec3::min);
        let high = points.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max);
        let middle = low.midpoint(high);
        let radii = ((high - low).truncate() * RING_SHARE).min(Vec2::splat(MAX_RING_METRES)) / 2.0;
        let nearest = |spot: Vec3| {
            let point = points.iter().min_by(|a, b| a.distance(spot).total_cmp(&b.distance(spot)));
            point.copied().unwrap_or_default()
        };
        let on_ring = |step: f32, share: f32| {
            let angle = TAU * step / sides.len() as f32;
            nearest(middle + (Vec2::new(libm::cosf(angle), libm::sinf(angle)) * radii * share).extend(0.0))
        };

        let mut dealt = sides.to_vec();
        rng.shuffle(&mut dealt);
        let mut placed: Vec<Mark> = Vec::new();
        for (index, side) in dealt.into_iter().enumerate() {
            let position = on_ring(index as f32, 1.0);
            if placed.iter().any(|base| self.distance(base.position, position) < LEAST_METRES_APART) {
                let problem =
                    Problem::new(format!("the side `{side}` has no place to appear on so small a map"));
                return Err(problem.help("choose a larger map, or fewer sides").at_key("map"));
            }
            placed.push(Mark::new(Mark::BASE, Some(side), position));
        }
        for index in 0..sides.len() {
            placed.push(Mark::new(Mark::POINT, None, on_ring(index as f32 + 0.5, 0.5)));
        }
        placed.push(Mark::new(Mark::HILL, None, nearest(middle)));
        placed.dedup();
        placed.retain(|mark| self.ground.map.marks.iter().all(|own| own.kind != mark.kind));
        self.marks.retain(|old| placed.iter().all(|new| new.kind != old.kind));
        self.marks.extend(placed);
        Ok(())
    }
}
