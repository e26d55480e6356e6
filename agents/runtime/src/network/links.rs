//! Topologies: the fixed graph of who is linked to whom.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::{AgentId, Rng};

/// An undirected graph over some of a society's agents. Any other agent can reach everybody.
#[derive(Debug, Clone, Default)]
pub struct Links {
    neighbours: BTreeMap<AgentId, BTreeSet<AgentId>>,
}

impl Links {
    /// These agents, with no links yet.
    pub fn among(members: &[AgentId]) -> Self {
        Self { neighbours: members.iter().map(|&member| (member, BTreeSet::new())).collect() }
    }

    /// Each member is linked to the `degree / 2` before it and after it.
    pub fn ring(members: &[AgentId], degree: usize) -> Self {
        let mut links = Self::among(members);
        for (one, other) in ring_edges(members, degree) {
            links.add(one, other);
        }
        links
    }

    /// Each member is linked to the hub alone.
    pub fn star(members: &[AgentId], hub: AgentId) -> Self {
        let mut links = Self::among(members);
        for &member in members {
            links.add(hub, member);
        }
        links
    }

    /// The members fill rows of so many columns, and each is linked to the four beside it.
    pub fn grid(members: &[AgentId], columns: usize) -> Self {
        let mut links = Self::among(members);
        for (index, &member) in members.iter().enumerate() {
            if index % columns > 0 {
                links.add(member, members[index - 1]);
            }
            if index >= columns {
                links.add(member, members[index - columns]);
            }
        }
        links
    }

    /// The small world of Watts and Strogatz: a ring in which each link's far end moves to a random member with the
    /// probability `rewire`.
    pub fn small_world(members: &[AgentId], degree: usize, rewire: f64, rng: &mut Rng) -> Self {
        let mut links = Self::ring(members, degree);
        for (one, other) in ring_edges(members, degree) {
            let has_stranger = links.neighbours[&one].len() + 1 < members.len();
            if !rng.chance(rewire) || !has_stranger || !links.are_linked(one, other) {
                continue;
            }
            let mut stranger = one;
            while stranger == one || links.are_linked(one, stranger) {
                stranger = members[rng.below(members.len())];
            }
            links.remove(one, other);
            links.add(one, stranger);
        }
        links
    }

    /// The preferential attachment of Barabási and Albert. It starts from a star, and each later member links to
    /// `attach` earlier ones, with probabilities in proportion to their degrees.
    pub fn scale_free(members: &[AgentId], attach: usize, rng: &mut Rng) -> Self {
        let mut links = Self::among(members);
        // Each member is here once for each of its links, so a uniform draw is a draw by degree.
        let mut ends = Vec::new();
        for (index, &member) in members.iter().enumerate().skip(1) {
            let mut chosen = BTreeSet::new();
            if index <= attach {
                chosen.insert(members[0]);
            } else {
                while chosen.len() < attach {
                    chosen.insert(ends[rng.below(ends.len())]);
                }
            }
            for other in chosen {
                links.add(member, other);
                ends.extend([member, other]);
            }
        }
        links
    }

    /// Links two agents, which thereby become members. An agent is never linked to itself.
    pub fn add(&mut self, one: AgentId, other: AgentId) {
        if one != other {
            self.neighbours.entry(one).or_default().insert(other);
            self.neighbours.entry(other).or_default().insert(one);
        }
    }

    fn remove(&mut self, one: AgentId, other: AgentId) {
        self.neighbours.entry(one).or_default().remove(&other);
        self.neighbours.entry(other).or_default().remove(&one);
    }

    fn are_linked(&self, one: AgentId, other: AgentId) -> bool {
        self.neighbours_of(one).is_some_and(|neighbours| neighbours.contains(&other))
    }

    /// Those whom an agent is linked to, or `None` if it is not a member.
    pub fn neighbours_of(&self, agent: AgentId) -> Option<&BTreeSet<AgentId>> {
        self.neighbours.get(&agent)
    }

    /// Each link once, in order of name.
    pub fn edges(&self) -> impl Iterator<Item = (AgentId, AgentId)> {
        let both_ways =
            self.neighbours.iter().flat_map(|(&one, others)| others.iter().map(move |&other| (one, other)));
        both_ways.filter(|(one, other)| one < other)
    }
}

fn ring_edges(members: &[AgentId], degree: usize) -> impl Iterator<Item = (AgentId, AgentId)> {
    let count = members.len();
    (1..=degree / 2)
        .flat_map(move |step| (0..count).map(move |index| (members[index], members[(index + step) % count])))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(count: usize) -> Vec<AgentId> {
        (0..count).map(|number| AgentId::new(&format!("n{number:03}"))).collect()
    }

    fn degrees(links: &Links) -> Vec<usize> {
        links.neighbours.values().map(BTreeSet::len).collect()
    }

    #[test]
    fn regular_shapes_have_their_degrees() {
        let six = members(6);
        assert_eq!(degrees(&Links::ring(&six, 2)), [2; 6]);
        assert_eq!(degrees(&Links::ring(&six, 4)), [4; 6]);
        assert_eq!(degrees(&Links::star(&six, six[2])), [1, 1, 5, 1, 1, 1]);
        assert_eq!(degrees(&Links::grid(&six, 3)), [2, 3, 2, 2, 3, 2]);
        assert_eq!(degrees(&Links::ring(&six[..2], 2)), [1, 1]);
    }

    #[test]
    fn a_small_world_keeps_its_number_of_links_and_moves_the_given_share() {
        let all = members(500);
        let ring = Links::ring(&all, 4);
        let links = Links::small_world(&all, 4, 0.2, &mut Rng::stream(1, "links", ""));
        assert_eq!(links.edges().count(), 1000);
        let moved = links.edges().filter(|&(one, other)| !ring.are_linked(one, other)).count();
        assert!((160..240).contains(&moved), "{moved}");
    }

    #[test]
    fn a_scale_free_graph_has_hubs_and_half_its_members_have_the_least_degree() {
        let links = Links::scale_free(&members(900), 2, &mut Rng::stream(1, "links", ""));
        assert_eq!(links.edges().count(), 2 * (900 - 2));
        // The share with degree k tends to 2m(m + 1) / (k(k + 1)(k + 2)), which is a half for k = m = 2.
        let least = degrees(&links).into_iter().filter(|&degree| degree == 2).count();
        assert!((405..495).contains(&least), "{least}");
        assert!(degrees(&links).into_iter().any(|degree| degree > 35));
    }
}
