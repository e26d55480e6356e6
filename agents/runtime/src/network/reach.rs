//! Who can reach whom in one tick, by range, links and outages.

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::Vec3;
use greenroom_world::AgentId;
use greenroom_world::spaces::Space;

use super::Links;

/// One agent as the network sees it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    pub(super) id: AgentId,
    /// `None` for an agent that has no place, to which no range applies.
    pub(super) position: Option<Vec3>,
    /// Where it was when it first joined.
    pub(super) home: Option<Vec3>,
    /// It is infinite if the agent has none.
    pub(super) range: f32,
    pub(super) is_down: bool,
}

/// The network in one tick. Nothing is worked out until it is asked for.
pub(crate) struct Reach {
    /// In order of name.
    nodes: Vec<Node>,
    links: Arc<Links>,
    space: Arc<dyn Space>,
    has_ranges: bool,
    /// The indices of each node's neighbours.
    neighbours: Vec<OnceLock<Vec<usize>>>,
}

/// For each node, how many relays a message from one sender needs, or `None` if it cannot get there.
pub(super) type RelayCounts = Vec<Option<u64>>;

impl Reach {
    pub(super) fn new(mut nodes: Vec<Node>, links: Arc<Links>, space: Arc<dyn Space>) -> Self {
        nodes.sort_by_key(|node| node.id);
        nodes.dedup_by_key(|node| node.id);
        let has_ranges = nodes.iter().any(|node| node.position.is_some() && node.range.is_finite());
        let neighbours = vec![OnceLock::new(); nodes.len()];
        Self { nodes, links, space, has_ranges, neighbours }
    }

    pub(super) fn agents(&self) -> impl Iterator<Item = AgentId> {
        self.nodes.iter().map(|node| node.id)
    }

    pub(super) fn index_of(&self, agent: AgentId) -> Option<usize> {
        self.nodes.binary_search_by_key(&agent, |node| node.id).ok()
    }

    /// Whether a message passes from one node to another with no relay.
    pub(super) fn is_direct(&self, one: usize, other: usize) -> bool {
        if one == other {
            return true;
        }
        let [one, other] = [&self.nodes[one], &self.nodes[other]];
        !one.is_down && !other.is_down && self.is_in_range(one, other) && self.is_linked(one, other)
    }

    fn is_in_range(&self, one: &Node, other: &Node) -> bool {
        let Some((from, to)) = one.position.zip(other.position) else { return true };
        let range = one.range.min(other.range);
        range.is_infinite() || self.space.offset(from, to).truncate().length() <= range
    }

    fn is_linked(&self, one: &Node, other: &Node) -> bool {
        match self.links.neighbours_of(one.id) {
            Some(linked) => linked.contains(&other.id) || !self.is_member(other),
            None => true,
        }
    }

    fn is_member(&self, node: &Node) -> bool {
        self.links.neighbours_of(node.id).is_some()
    }

    fn is_placed(&self, node: &Node) -> bool {
        self.has_ranges && node.position.is_some()
    }

    /// The nodes that a link or their nearness joins to this one. An agent to which neither applies can reach
    /// everybody, and so is nobody's neighbour: as a relay, it would undo every limit.
    fn neighbours_of(&self, index: usize) -> &[usize] {
        self.neighbours[index].get_or_init(|| {
            let own = &self.nodes[index];
            let mut found: Vec<usize> = if self.is_placed(own) {
                let shares_limit =
                    |other: &Node| self.is_placed(other) || (self.is_member(own) && self.is_member(other));
                (0..self.nodes.len()).filter(|&other| shares_limit(&self.nodes[other])).collect()
            } else {
                let linked = self.links.neighbours_of(own.id).into_iter().flatten();
                linked.filter_map(|&agent| self.index_of(agent)).collect()
            };
            found.retain(|&other| other != index && self.is_direct(index, other));
            found
        })
    }

    /// An agent's neighbours, in order of name. For one to which no limit applies, they are all whom it can reach.
    pub(crate) fn neighbours(&self, agent: AgentId) -> Vec<AgentId> {
        let Some(index) = self.index_of(agent) else { return Vec::new() };
        let own = &self.nodes[index];
        let id_of = |other: usize| self.nodes[other].id;
        if self.is_placed(own) || self.is_member(own) {
            return self.neighbours_of(index).iter().copied().map(id_of).collect();
        }
        (0..self.nodes.len())
            .filter(|&other| other != index && self.is_direct(index, other))
            .map(id_of)
            .collect()
    }

    /// The server whose place is nearest to where a client first joined, if they have places. Going by that, a client
    /// keeps its server as it moves about.
    pub(crate) fn nearest_to_home(
        &self,
        client: AgentId,
        servers: impl Iterator<Item = AgentId>,
    ) -> Option<AgentId> {
        let home_of = |agent| self.nodes[self.index_of(agent)?].home;
        let home = home_of(client)?;
        let distances =
            servers.filter_map(|server| Some((server, self.space.offset(home, home_of(server)?).length())));
        distances.min_by(|(_, one), (_, other)| one.total_cmp(other)).map(|(server, _)| server)
    }

    /// A breadth-first search from a sender, through at most so many relays.
    pub(super) fn relay_counts(&self, sender: usize, max_relays: u64) -> RelayCounts {
        let mut counts = vec![None; self.nodes.len()];
        counts[sender] = Some(0);
        let mut frontier = vec![sender];
        for relays in 0..=max_relays {
            let mut next = Vec::new();
            for &neighbour in frontier.iter().flat_map(|&node| self.neighbours_of(node)) {
                if counts[neighbour].is_none() {
                    counts[neighbour] = Some(relays);
                    next.push(neighbour);
                }
            }
            if next.is_empty() {
                break;
            }
            frontier = next;
        }
        counts
    }
}

impl fmt::Debug for Reach {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(&self.nodes).finish()
    }
}
