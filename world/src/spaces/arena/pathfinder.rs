//! The lengths of shortest routes between cells, as the Moving AI benchmarks measure them.

use super::graph::Graph;
use super::routes::Router;
use crate::maps::Map;

/// Answers for any map, even one that no game could be played on.
pub struct Pathfinder {
    map: Map,
    graph: Graph,
    router: Router,
}

impl Pathfinder {
    /// Prepares a map for many questions.
    pub fn new(map: Map) -> Self {
        let graph = Graph::new(&map);
        let router = Router::new(&map, &graph, &[], &graph.largest_region(&map));
        Self { map, graph, router }
    }

    /// The length of the shortest route from one column and row to another, or `None` if there is none.
    /// A diagonal step costs the square root of 2, and cuts no corner.
    pub fn length(&self, from: (i32, i32), to: (i32, i32)) -> Option<f64> {
        let Self { map, graph, router } = self;
        let floor = |(column, row)| map.index(column, row).filter(|&cell| map.cells[cell].walkable);
        let corners = router.corners(map, graph, floor(from)?, floor(to)?, 0)?;
        let leg = |ends: &[usize]| (map.centre(ends[0]) - map.centre(ends[1])).truncate().as_dvec2().length();
        Some(corners.windows(2).map(leg).fold(0.0, |sum, leg| sum + leg))
    }
}
