//! What is drawn on a map: stamps, and the cells at which each is used.

use std::collections::BTreeMap;

use glam::I64Vec2;
use roxmltree::Node;

use super::stamps::{Stamp, Stamper};
use super::tiles::Patch;
use super::tilesets::{Tilesets, is_empty};
use crate::problem::Problem;

/// A whole tile layer, or one object.
pub(super) struct Stroke<'a> {
    /// The element to blame for it.
    pub(super) node: Node<'a, 'a>,
    pub(super) stamps: Vec<Stamp>,
    /// Here the numbers are not tiles, but count the stamps from 1.
    patches: Vec<Patch>,
}

impl<'a> Stroke<'a> {
    pub(super) fn of_object(node: Node<'a, 'a>, stamp: Stamp, stamper: &Stamper) -> Result<Self, Problem> {
        stamper.limits.coverage.spend(stamp.cost)?;
        stamper.limits.marks.spend(stamp.marks.len())?;
        let origin = Patch { corner: I64Vec2::ZERO, columns: 1, numbers: vec![1] };
        Ok(Self { node, stamps: vec![stamp], patches: vec![origin] })
    }

    /// Each kind of tile gets one stamp, however often the layer uses it.
    pub(super) fn of_tiles(
        node: Node<'a, 'a>,
        mut patches: Vec<Patch>,
        tilesets: &Tilesets,
        stamper: &Stamper,
    ) -> Result<Self, Problem> {
        let mut stamps: Vec<Stamp> = Vec::new();
        let mut numbers = BTreeMap::new();
        for patch in &mut patches {
            for alike in patch.numbers.chunk_by_mut(|one, next| one == next) {
                if is_empty(alike[0]) {
                    alike.fill(0);
                    continue;
                }
                let tile = tilesets.tile(alike[0])?;
                let number = match numbers.get(&tile.identity()) {
                    Some(&number) => number,
                    None => {
                        let stamp = stamper.of_tile(&tile)?;
                        let number = if stamp.is_blank() { 0 } else { stamps.len() + 1 };
                        if number > 0 {
                            stamps.push(stamp);
                        }
                        numbers.insert(tile.identity(), number);
                        number
                    }
                };
                if number > 0 {
                    let stamp = &stamps[number - 1];
                    stamper.limits.coverage.spend(stamp.cost.saturating_mul(alike.len()))?;
                    stamper.limits.marks.spend(stamp.marks.len() * alike.len())?;
                }
                alike.fill(number as u32);
            }
        }
        Ok(Self { node, stamps, patches })
    }

    pub(super) fn is_blank(&self) -> bool {
        self.stamps.iter().all(Stamp::is_blank)
    }

    /// Each use of a stamp, with the columns and rows by which it is moved.
    pub(super) fn uses(&self) -> impl Iterator<Item = (I64Vec2, &Stamp)> {
        let numbered = self.patches.iter().flat_map(Patch::tiles);
        numbered.map(|(shift, number)| (shift, &self.stamps[number as usize - 1]))
    }
}
