//! Making a painted town safe to walk in: no slivers, no pinches, and one region to play in.

use super::canvas::{Canvas, Land, STRAIGHT};

const DIAGONAL: [(i32, i32); 4] = [(1, 1), (-1, 1), (1, -1), (-1, -1)];

/// Closes each open cell that is not in an open square of two by two, or that touches another only at a corner.
pub(super) fn close_narrow_gaps(canvas: &mut Canvas) {
    let mut to_check = Vec::new();
    for start in 0..canvas.cells().len() {
        to_check.push(start);
        while let Some(cell) = to_check.pop() {
            if canvas.cells()[cell] != Land::Open || !is_narrow(canvas, cell) {
                continue;
            }
            let is_by_water =
                STRAIGHT.iter().any(|&step| canvas.land_beside(cell, step) == Some(Land::Water));
            canvas.set(cell, if is_by_water { Land::Water } else { Land::Building });
            // Closing a cell may leave its neighbours narrow.
            to_check.extend(STRAIGHT.iter().chain(&DIAGONAL).filter_map(|&step| canvas.beside(cell, step)));
        }
    }
}

fn is_narrow(canvas: &Canvas, cell: usize) -> bool {
    let mut is_in_square = false;
    for (right, down) in DIAGONAL {
        match [(right, down), (right, 0), (0, down)].map(|step| canvas.is_open_beside(cell, step)) {
            [true, true, true] => is_in_square = true,
            [true, false, false] => return true,
            _ => {}
        }
    }
    !is_in_square
}

/// For each cell, whether it is in the largest connected region of open land.
pub(super) fn largest_region(canvas: &Canvas) -> Vec<bool> {
    let mut unseen: Vec<bool> = canvas.cells().iter().map(|&land| land == Land::Open).collect();
    let mut largest = Vec::new();
    for start in 0..unseen.len() {
        let region = canvas.take_region(start, &mut unseen);
        if region.len() >= largest.len() {
            largest = region;
        }
    }
    let mut is_inside = vec![false; unseen.len()];
    for cell in largest {
        is_inside[cell] = true;
    }
    is_inside
}
