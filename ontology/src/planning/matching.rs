//! The cheapest way to fill a task's needs when one provider could supply several: minimum-cost bipartite matching, by
//! successive shortest augmenting paths.
//!
//! A path runs from need to need. Each need on it takes a member from the next, and the last takes a free provider.

use super::problem::Need;

/// A provider who could supply a need, at a cost. Costs are whole numbers, so that rounding cannot make a circle of
/// swaps look like a gain.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) need: usize,
    pub(super) provider: usize,
    pub(super) cost: i128,
    /// The caller's own index for this edge.
    pub(super) label: usize,
}

/// The cheapest known path to a need.
#[derive(Clone, Copy)]
struct Path {
    cost: i128,
    /// The edge by which the previous need takes a member from this one. The path's first need has none.
    last_edge: Option<usize>,
}

/// Its lists are reused between tasks, to avoid allocations.
pub(super) struct Matcher {
    /// The graph to match in, sorted by need.
    pub(super) edges: Vec<Edge>,
    /// The edges of the last matching that was found, sorted by need.
    pub(super) matched: Vec<Edge>,
    /// For each provider, the index of the edge by which it is matched.
    edge_of: Vec<Option<usize>>,
    matched_providers: Vec<usize>,
    paths: Vec<Option<Path>>,
    needs_to_scan: Vec<usize>,
}

impl Matcher {
    pub(super) fn new(providers: usize) -> Self {
        Self {
            edges: Vec::new(),
            matched: Vec::new(),
            edge_of: vec![None; providers],
            matched_providers: Vec::new(),
            paths: Vec::new(),
            needs_to_scan: Vec::new(),
        }
    }

    /// Gives every need its count of providers at the least total cost, if that can be done. Adds its work to `steps`.
    pub(super) fn solve(&mut self, needs: &[Need], steps: &mut u64) -> bool {
        let is_filled = self.fill(needs, steps);
        self.matched.clear();
        for provider in self.matched_providers.drain(..) {
            if let Some(edge) = self.edge_of[provider].take() {
                self.matched.push(self.edges[edge]);
            }
        }
        self.matched.sort_by_key(|edge| edge.need);
        is_filled
    }

    fn fill(&mut self, needs: &[Need], steps: &mut u64) -> bool {
        for (index, need) in needs.iter().enumerate() {
            for _ in 0..need.count {
                let Some(last_edge) = self.shortest_path(index, needs.len(), steps) else { return false };
                self.augment(last_edge);
            }
        }
        true
    }

    /// The cheapest way to give a need one more member, by Bellman-Ford. Returns the edge to the free provider.
    fn shortest_path(&mut self, first_need: usize, need_count: usize, steps: &mut u64) -> Option<usize> {
        self.paths.clear();
        self.paths.resize(need_count, None);
        self.paths[first_need] = Some(Path { cost: 0, last_edge: None });
        self.needs_to_scan.push(first_need);
        let mut best = Path { cost: i128::MAX, last_edge: None };
        while let Some(need) = self.needs_to_scan.pop() {
            let Some(path) = self.paths[need] else { continue };
            let first = self.edges.partition_point(|edge| edge.need < need);
            let end = self.edges.partition_point(|edge| edge.need <= need);
            *steps += (end - first + need_count) as u64;
            for index in first..end {
                let edge = &self.edges[index];
                let cost = path.cost + edge.cost;
                let Some(taken) = self.edge_of[edge.provider] else {
                    if cost < best.cost {
                        best = Path { cost, last_edge: Some(index) };
                    }
                    continue;
                };
                let taken = &self.edges[taken];
                let cost = cost - taken.cost;
                if taken.need != need && self.paths[taken.need].is_none_or(|known| cost < known.cost) {
                    self.paths[taken.need] = Some(Path { cost, last_edge: Some(index) });
                    // First in, first out, which keeps the number of scans polynomial.
                    if !self.needs_to_scan.contains(&taken.need) {
                        self.needs_to_scan.insert(0, taken.need);
                    }
                }
            }
        }
        best.last_edge
    }

    /// Matches each edge of the path that ends in `last_edge`.
    fn augment(&mut self, last_edge: usize) {
        self.matched_providers.push(self.edges[last_edge].provider);
        let mut next = Some(last_edge);
        while let Some(index) = next {
            let edge = &self.edges[index];
            self.edge_of[edge.provider] = Some(index);
            next = self.paths[edge.need].and_then(|path| path.last_edge);
        }
    }
}
