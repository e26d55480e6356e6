//! How much a Tiled map may hold, with its tilesets and templates. A small file can stand for a great
//! deal of work, so each amount is counted before the work is done.

use std::cell::Cell;

use crate::maps::{MAX_CELLS, MAX_MARKS};
use crate::problem::Problem;

pub(super) struct Limit {
    used: Cell<usize>,
    most: usize,
    /// Completes "the map has more than 100".
    what: &'static str,
    help: &'static str,
}

impl Limit {
    fn new(most: usize, what: &'static str, help: &'static str) -> Self {
        Self { used: Cell::new(0), most, what, help }
    }

    pub(super) fn spend(&self, amount: usize) -> Result<(), Problem> {
        self.used.set(self.used.get().saturating_add(amount));
        if self.used.get() > self.most {
            let message = format!("the map has more than {} {}", self.most, self.what);
            return Err(Problem::new(message).help(self.help));
        }
        Ok(())
    }
}

pub(super) struct Limits {
    pub(super) files: Limit,
    pub(super) bytes: Limit,
    pub(super) tags: Limit,
    pub(super) attributes: Limit,
    /// The elements that are kept while the map is read: objects, layers and the like.
    pub(super) parts: Limit,
    pub(super) tiles: Limit,
    /// Each corner of a shape counts one, and so does each row and column that one of its edges crosses.
    pub(super) outlines: Limit,
    /// A cell counts once for each tile or shape that covers it.
    pub(super) coverage: Limit,
    pub(super) marks: Limit,
}

impl Default for Limits {
    fn default() -> Self {
        let less_xml = "set its Tile Layer Format to CSV or Base64, or use fewer objects";
        Self {
            files: Limit::new(10_000, "tileset and template files", "embed or detach some in Tiled"),
            bytes: Limit::new(256 << 20, "bytes, with its tilesets and templates", "compress its layers"),
            tags: Limit::new(5_000_000, "XML tags", less_xml),
            attributes: Limit::new(10_000_000, "XML attributes", less_xml),
            parts: Limit::new(
                1_000_000,
                "objects, layers, chunks, tilesets and tile definitions",
                "draw with tile layers in place of objects",
            ),
            tiles: Limit::new(16 * MAX_CELLS, "tiles in its layers", "merge some, or make the map smaller"),
            outlines: Limit::new(
                20_000_000,
                "corners and metres of outline in its shapes",
                "use fewer, smaller or simpler shapes",
            ),
            coverage: Limit::new(
                64 * MAX_CELLS,
                "square metres of tiles and shapes, counting their overlaps",
                "remove some of those that lie on top of one another",
            ),
            marks: Limit::new(
                MAX_MARKS,
                "marks",
                "remove some, or take the class off those that are decoration",
            ),
        }
    }
}
