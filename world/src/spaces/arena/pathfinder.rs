//! The lengths of shortest routes between cells, as the Moving AI benchmarks measure them.

use std::sync::OnceLock;

use super::graph::Graph;
use super::routes::Router;
use crate::maps::Map;

/// Each landmark takes four bytes for every cell, and more of them hardly speed a search up.
const MOST_LANDMARKS: usize = 16;
/// A landmark costs about as much as this many searches.
const QUESTIONS_PER_LANDMARK: usize = 10;

/// Answers for any map, even one that no game could be played on.
pub struct Pathfinder {
    map: Map,
    graph: Graph,
    landmarks: usize,
    /// Made for the first question that takes a search.
    router: OnceLock<Router<MOST_LANDMARKS>>,
}

impl Pathfinder {
    /// Prepares a map for about so many questions.
    pub fn new(map: Map, questions: usize) -> Self {
        Self {
            graph: Graph::new(&map),
            map,
            landmarks: questions / QUESTIONS_PER_LANDMARK,
            router: OnceLock::new(),
        }
    }

    /// The length of the shortest route from one column and row to another, or `None` if there is none.
    /// A diagonal step costs the square root of 2, and cuts no corner.
    pub fn length(&self, from: (i32, i32), to: (i32, i32)) -> Option<f64> {
        let Self { map, graph, landmarks, router } = self;
        let floor = |(column, row)| map.index(column, row).filter(|&cell| map.cells[cell].walkable);
        let start = floor(from)?;
        let goal = floor(to)?;
        if !graph.are_joined(start, goal) {
            return None;
        }
        let router =
            router.get_or_init(|| Router::spread(map, graph, graph.cell_in_largest_component(), *landmarks));
        let corners = router.corners(map, graph, start, goal, None, 0)?;
        let leg = |ends: &[usize]| (map.centre(ends[0]) - map.centre(ends[1])).truncate().as_dvec2().length();
        // `sum` would give -0.0 for a route with no legs.
        Some(corners.windows(2).map(leg).fold(0.0, |sum, leg| sum + leg))
    }
}
