//! Joining the ways of an area into rings, even where the extract's edge has cut some of them away.

use glam::DVec2;

/// The last node of a way that was cut is usually within this distance of the extract's edge.
const NEAR_EDGE_METRES: f64 = 30.0;
/// A narrower gap, such as one in a building, is closed with a straight line.
const WIDE_GAP_METRES: f64 = 100.0;

/// The outline of an area, with each run of missing nodes replaced by a straight line or a detour.
pub(super) fn bridge_gaps(points: &[Option<DVec2>], canvas_size: DVec2) -> Vec<DVec2> {
    let mut line: Vec<DVec2> = Vec::new();
    for part in points.split(Option::is_none) {
        if let (Some(&from), Some(&Some(to))) = (line.last(), part.first()) {
            line.extend(detour(from, to, canvas_size));
        }
        line.extend(part.iter().flatten());
    }
    line
}

/// Joins lines that share an end. Then it closes each gap that is left, by going to the nearest loose end.
pub(super) fn assemble(lines: Vec<Vec<DVec2>>, canvas_size: DVec2) -> Vec<Vec<DVec2>> {
    let (mut rings, mut lines): (Vec<_>, Vec<_>) = lines.into_iter().partition(|line| is_closed(line));
    let mut chains = Vec::new();
    while let Some(mut chain) = lines.pop() {
        // Once from each end.
        for _ in 0..2 {
            while let Some(next) = take_nearest(&mut lines, &chain, 0.0) {
                chain.extend(next);
            }
            chain.reverse();
        }
        if is_closed(&chain) { rings.push(chain) } else { chains.push(chain) }
    }
    while let Some(mut ring) = chains.pop() {
        while let Some(next) = take_nearest(&mut chains, &ring, f64::INFINITY) {
            ring.extend(detour(ring[ring.len() - 1], next[0], canvas_size));
            ring.extend(next);
        }
        ring.extend(detour(ring[ring.len() - 1], ring[0], canvas_size));
        rings.push(ring);
    }
    rings
}

fn is_closed(line: &[DVec2]) -> bool {
    line.first() == line.last()
}

/// Takes the line with an end nearest to the end of `chain`, turned to start there. There is none if that is farther
/// than `max_gap`, or no nearer than the chain's own start.
fn take_nearest(lines: &mut Vec<Vec<DVec2>>, chain: &[DVec2], max_gap: f64) -> Option<Vec<DVec2>> {
    let end = *chain.last()?;
    let gaps = |line: &[DVec2]| [line[0], line[line.len() - 1]].map(|point| point.distance(end));
    let gap = |line: &[DVec2]| gaps(line).into_iter().fold(f64::INFINITY, f64::min);
    let index = (0..lines.len()).min_by(|&one, &other| gap(&lines[one]).total_cmp(&gap(&lines[other])))?;
    if gap(&lines[index]) > max_gap || gap(&lines[index]) >= end.distance(chain[0]) {
        return None;
    }
    let mut line = lines.swap_remove(index);
    let [to_start, to_end] = gaps(&line);
    if to_end < to_start {
        line.reverse();
    }
    Some(line)
}

/// The points that take a ring the shorter way round the canvas, across a wide gap whose ends are both outside or
/// near the edge. A straight line might cut a corner off a lake.
fn detour(from: DVec2, to: DVec2, canvas_size: DVec2) -> Vec<DVec2> {
    let is_well_inside = |point: DVec2| point.min(canvas_size - point).min_element() > NEAR_EDGE_METRES;
    if is_well_inside(from) || is_well_inside(to) || from.distance(to) < WIDE_GAP_METRES {
        return Vec::new();
    }
    let middle = canvas_size / 2.0;
    let [first, last] = [from, to].map(|point| (point - middle).normalize_or_zero());
    let between = (first + last).normalize_or(first.perp());
    // At this distance, even a quarter turn passes clear of the corners.
    [first, between, last].map(|direction| middle + direction * canvas_size.length()).to_vec()
}
