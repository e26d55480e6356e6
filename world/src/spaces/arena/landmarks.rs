//! Placing control points, sites and a hill on a map that names nothing.

use glam::Vec3;

use super::graph::{Graph, UNITS_PER_METRE, Way};
use crate::maps::Map;
use crate::mark::Mark;

/// A navigation point, with its distance by route from each base.
#[derive(Clone, Copy)]
struct Place {
    position: Vec3,
    from: [f32; 2],
}

/// The hill and one point lie half way. The other points lie alike for each side, and the sites equally
/// far from both bases and well apart.
pub(super) fn place(map: &Map, graph: &Graph, points: &[Vec3], bases: [usize; 2]) -> Vec<Mark> {
    let lengths = bases.map(|base| graph.lengths_from(base, Way::Forward));
    let metres = |cell: usize| [0, 1].map(|base| lengths[base][cell] as f32 / UNITS_PER_METRE as f32);
    let places: Vec<Place> = points
        .iter()
        .filter_map(|&position| Some(Place { position, from: metres(map.index_at(position)?) }))
        .collect();
    let apart = metres(bases[1])[0];
    let best =
        |fault: &dyn Fn(&Place) -> f32| places.iter().copied().min_by(|a, b| fault(a).total_cmp(&fault(b)));
    let off = |place: &Place, wanted: [f32; 2]| {
        (place.from[0] - wanted[0]).abs() + (place.from[1] - wanted[1]).abs()
    };
    let uneven = |place: &Place| 2.0 * (place.from[0] - place.from[1]).abs();

    let choose = || {
        let middle = best(&|place| off(place, [apart / 2.0; 2]) + uneven(place))?;
        let near = best(&|place| off(place, [0.35 * apart, 0.8 * apart]))?;
        let far = best(&|place| off(place, [near.from[1], near.from[0]]))?;
        let first = best(&|place| off(place, [0.65 * apart; 2]) + uneven(place))?;
        let crowding = |place: &Place| 3.0 * (0.3 * apart - place.position.distance(first.position)).max(0.0);
        let second = best(&|place| 0.5 * off(place, first.from) + uneven(place) + crowding(place))?;
        let (point, site) = (Mark::POINT, Mark::SITE);
        Some([
            (Mark::HILL, middle),
            (point, near),
            (point, middle),
            (point, far),
            (site, first),
            (site, second),
        ])
    };
    let mut marks: Vec<Mark> =
        choose().into_iter().flatten().map(|(kind, place)| Mark::new(kind, None, place.position)).collect();
    marks.dedup();
    marks
}
