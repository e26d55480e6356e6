//! What one tile layer or one object draws: its footprints, and the cells at which each is used.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::I64Vec2;
use roxmltree::Node;

use super::footprints::{Footprint, Rasteriser};
use super::tiles::Patch;
use super::tilesets::{Tilesets, is_empty};
use crate::problem::Problem;

/// A whole tile layer, or one object.
pub(super) struct Drawing<'a> {
    /// The XML element, for errors.
    pub(super) node: Node<'a, 'a>,
    pub(super) footprints: Vec<Footprint>,
    /// Where the footprints are used. The numbers count the footprints from 1, not the tiles, and 0 is none.
    patches: Vec<Patch>,
}

impl<'a> Drawing<'a> {
    pub(super) fn of_object(
        node: Node<'a, 'a>,
        footprint: Footprint,
        rasteriser: &Rasteriser,
    ) -> Result<Self, Problem> {
        rasteriser.limits.coverage.spend(footprint.cost)?;
        rasteriser.limits.marks.spend(footprint.marks.len())?;
        let origin = Patch { corner: I64Vec2::ZERO, columns: 1, numbers: vec![1] };
        Ok(Self { node, footprints: vec![footprint], patches: vec![origin] })
    }

    /// Each kind of tile gets one footprint, however often the layer uses it.
    pub(super) fn of_tiles(
        node: Node<'a, 'a>,
        mut patches: Vec<Patch>,
        tilesets: &Tilesets,
        rasteriser: &Rasteriser,
    ) -> Result<Self, Problem> {
        let mut footprints: Vec<Footprint> = Vec::new();
        let mut numbers = BTreeMap::new();
        for patch in &mut patches {
            for equal_tiles in patch.numbers.chunk_by_mut(|one, next| one == next) {
                if is_empty(equal_tiles[0]) {
                    equal_tiles.fill(0);
                    continue;
                }
                let tile = tilesets.tile(equal_tiles[0])?;
                let number = match numbers.entry(tile.identity()) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        *new.insert(add_unless_blank(&mut footprints, rasteriser.of_tile(&tile)?))
                    }
                };
                if number > 0 {
                    let footprint = &footprints[number - 1];
                    rasteriser.limits.coverage.spend(footprint.cost.saturating_mul(equal_tiles.len()))?;
                    rasteriser.limits.marks.spend(footprint.marks.len() * equal_tiles.len())?;
                }
                equal_tiles.fill(number as u32);
            }
        }
        Ok(Self { node, footprints, patches })
    }

    pub(super) fn is_blank(&self) -> bool {
        self.footprints.iter().all(Footprint::is_blank)
    }

    /// Each use of a footprint, with the columns and rows by which it is moved.
    pub(super) fn uses(&self) -> impl Iterator<Item = (I64Vec2, &Footprint)> {
        let numbered = self.patches.iter().flat_map(Patch::tiles);
        numbered.map(|(shift, number)| (shift, &self.footprints[number as usize - 1]))
    }
}

/// Returns the footprint's number, counted from 1, or 0 if the footprint is blank and was not added.
fn add_unless_blank(footprints: &mut Vec<Footprint>, footprint: Footprint) -> usize {
    if footprint.is_blank() {
        return 0;
    }
    footprints.push(footprint);
    footprints.len()
}
