//! The sea, which OpenStreetMap gives only as coastlines: ways with the land on their left and the sea on their right.

use std::collections::BTreeMap;

use glam::DVec2;

use crate::maps::town::{Canvas, Land};

/// How far to each side of a coastline the land and the sea are sampled.
const SAMPLE_METRES: f64 = 1.5;
/// A region is sea if it has this many times more samples of sea than of land. A broken coastline gives a region
/// that has both, and that stays land.
const SEA_MAJORITY: usize = 3;

/// Floods the sea on a canvas that is all open.
pub(super) fn flood(canvas: &mut Canvas, coastlines: &[Vec<DVec2>]) {
    if coastlines.is_empty() {
        return;
    }
    let mut unseen = vec![true; canvas.cells().len()];
    let mut sea_samples = vec![0_u8; unseen.len()];
    let mut land_samples = vec![0_u8; unseen.len()];
    for line in coastlines {
        for (point, direction) in canvas.trace(line) {
            // Rows count downwards, so `perp` turns to the right.
            let right = direction.perp() * SAMPLE_METRES;
            for (samples, sample) in [(&mut sea_samples, point + right), (&mut land_samples, point - right)] {
                if let Some(cell) = canvas.cell_at(sample) {
                    samples[cell] = 1;
                }
            }
        }
    }
    for line in coastlines.iter().chain(&lines_to_edge(coastlines, canvas)) {
        for cell in canvas.trace(line).into_iter().filter_map(|(point, _)| canvas.cell_at(point)) {
            unseen[cell] = false;
        }
    }
    for start in 0..unseen.len() {
        let region = canvas.take_region(start, &mut unseen);
        let count = |samples: &[u8]| region.iter().map(|&cell| usize::from(samples[cell])).sum::<usize>();
        if count(&sea_samples) > SEA_MAJORITY * count(&land_samples) {
            for &cell in &region {
                canvas.set(cell, Land::Water);
            }
        }
    }
}

/// A line to the nearest edge from each place where a coastline stops, as it does where the extract was cut.
fn lines_to_edge(coastlines: &[Vec<DVec2>], canvas: &Canvas) -> Vec<Vec<DVec2>> {
    let mut ends: BTreeMap<[u64; 2], (DVec2, usize)> = BTreeMap::new();
    for &end in coastlines.iter().flat_map(|line| line.first().into_iter().chain(line.last())) {
        ends.entry(end.to_array().map(f64::to_bits)).or_insert((end, 0)).1 += 1;
    }
    let size = canvas.size();
    let mut lines = Vec::new();
    for (end, count) in ends.into_values() {
        if count == 1 && canvas.cell_at(end).is_some() {
            let beyond =
                [end.with_x(-1.0), end.with_x(size.x + 1.0), end.with_y(-1.0), end.with_y(size.y + 1.0)];
            let nearest =
                beyond.into_iter().min_by(|one, other| one.distance(end).total_cmp(&other.distance(end)));
            lines.push(vec![end, nearest.unwrap_or(end)]);
        }
    }
    lines
}
