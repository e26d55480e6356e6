//! Checks delivery against brute force on random networks, and the queue against its arithmetic.

use greenroom_world::Side;
use greenroom_world::spaces::Plane;
use serde_json::Value;

use super::*;
use crate::directory::Profile;
use crate::message::AnyMessage;

const SIDE_METRES: f32 = 100.0;
const CASES: u64 = 600;

/// A random network, as plain data.
struct Case {
    ids: Vec<AgentId>,
    keys: Vec<Network>,
    bodies: Vec<Option<Vec3>>,
    is_member: Vec<bool>,
    is_edge: Vec<Vec<bool>>,
}

impl Case {
    fn draw(seed: u64) -> Self {
        let mut rng = Rng::stream(seed, "case", "");
        let count = 2 + rng.below(11);
        let [with_range, with_links] = [rng.chance(0.7), rng.chance(0.6)];
        let mut case = Self {
            ids: (0..count).map(|number| AgentId::new(&format!("n{number:02}"))).collect(),
            keys: Vec::new(),
            bodies: Vec::new(),
            is_member: (0..count).map(|_| with_links && rng.chance(0.8)).collect(),
            is_edge: vec![vec![false; count]; count],
        };
        for one in 0..count {
            let place = Vec2::new(rng.between(0.0, SIDE_METRES), rng.between(0.0, SIDE_METRES));
            let has_body = rng.chance(0.7);
            let outage = Outage { from: Span::default(), to: Span::seconds(1) };
            case.bodies.push(has_body.then_some(place.extend(0.0)));
            case.keys.push(Network {
                range: (with_range && rng.chance(0.9)).then_some(rng.between(10.0, 50.0)),
                at: (!has_body && rng.chance(0.5)).then_some(place.into()),
                relays: rng.below(5) as u64,
                outages: if rng.chance(0.1) { vec![outage] } else { Vec::new() },
                ..Network::default()
            });
            for other in 0..one {
                let is_edge = case.is_member[one] && case.is_member[other] && rng.chance(0.4);
                case.is_edge[one][other] = is_edge;
                case.is_edge[other][one] = is_edge;
            }
        }
        case
    }

    fn network(&self) -> SimulatedNetwork {
        let indices = || 0..self.ids.len();
        let members: Vec<AgentId> =
            indices().filter(|&one| self.is_member[one]).map(|one| self.ids[one]).collect();
        let mut links = Links::among(&members);
        for one in indices() {
            for other in indices().filter(|&other| self.is_edge[one][other]) {
                links.add(self.ids[one], self.ids[other]);
            }
        }
        let mut network = SimulatedNetwork::new(Arc::new(links), Arc::new(Plane::new(SIDE_METRES)), true, 1);
        for one in indices() {
            network.connect(self.ids[one], self.keys[one].clone(), self.bodies[one].is_some());
        }
        let position_of = |agent| self.bodies[self.ids.binary_search(&agent).unwrap()];
        network.survey_with(self.ids.iter().copied(), Time::START, position_of);
        network
    }

    fn place(&self, one: usize) -> Option<Vec2> {
        self.bodies[one].map(Vec3::truncate).or(self.keys[one].at.map(Vec2::from))
    }

    /// The manual's rule for two agents, on a plane that wraps.
    fn is_direct(&self, one: usize, other: usize) -> bool {
        let is_near = self.place(one).zip(self.place(other)).is_none_or(|(from, to)| {
            let apart = (to - from).abs();
            let metres = apart.min(SIDE_METRES - apart).length();
            [one, other].iter().all(|&end| self.keys[end].range.is_none_or(|range| metres <= range))
        });
        let is_linked = !self.is_member[one] || !self.is_member[other] || self.is_edge[one][other];
        is_near && is_linked && self.keys[one].outages.is_empty() && self.keys[other].outages.is_empty()
    }

    fn are_neighbours(&self, one: usize, other: usize) -> bool {
        let has_ranges =
            (0..self.ids.len()).any(|any| self.place(any).is_some() && self.keys[any].range.is_some());
        let are_placed = has_ranges && self.place(one).is_some() && self.place(other).is_some();
        one != other && self.is_direct(one, other) && (are_placed || self.is_edge[one][other])
    }

    /// The fewest hops between each two, by Floyd and Warshall's algorithm.
    fn hops(&self) -> Vec<Vec<u64>> {
        const FAR: u64 = 1000;
        let count = self.ids.len();
        let row =
            |one| (0..count).map(|other| if self.are_neighbours(one, other) { 1 } else { FAR }).collect();
        let mut hops: Vec<Vec<u64>> = (0..count).map(row).collect();
        for via in 0..count {
            for one in 0..count {
                for other in 0..count {
                    hops[one][other] = hops[one][other].min(hops[one][via] + hops[via][other]);
                }
            }
        }
        hops
    }
}

fn message(from: AgentId, to: Vec<AgentId>, time: Time) -> Envelope {
    let sender = Arc::new(Profile::new(1, from, from.name(), from.name(), Side::Green));
    Envelope::new(time, sender, to, AnyMessage { kind: "news".into(), body: Value::Null })
}

#[test]
fn every_message_arrives_when_brute_force_says_or_not_at_all() {
    // How many were direct, relayed and out of reach, to show that each happens.
    let mut seen = [0; 3];
    for seed in 0..CASES {
        let case = Case::draw(seed);
        let mut network = case.network();
        let mail = case.ids.iter().map(|&from| message(from, case.ids.clone(), Time::START)).collect();
        network.transmit(&mut Tick { mail, ..Tick::default() });
        let mut arrivals = BTreeMap::new();
        for tick in 0..20 {
            for envelope in network.take_due(Time::START + Span::TICK * tick) {
                assert_eq!(arrivals.insert((envelope.from.id, envelope.to[0]), tick), None);
            }
        }
        for (one, hops) in case.hops().into_iter().enumerate() {
            for (other, hops) in hops.into_iter().enumerate() {
                let (class, expected) = if one == other || case.is_direct(one, other) {
                    (0, Some(1))
                } else if hops <= case.keys[one].relays + 1 {
                    (1, Some(hops))
                } else {
                    (2, None)
                };
                seen[class] += 1;
                let arrival = arrivals.get(&(case.ids[one], case.ids[other])).copied();
                assert_eq!(arrival, expected, "seed {seed}, from {one} to {other}");
            }
        }
    }
    assert!(seen.iter().all(|&count| count > 1000), "{seen:?}");
}

#[test]
fn an_agents_neighbours_are_those_that_brute_force_finds() {
    let mut with_neighbours = 0;
    for seed in 0..CASES {
        let case = Case::draw(seed);
        let reach = case.network().reach.unwrap();
        let count = case.ids.len();
        let has_ranges = (0..count).any(|any| case.place(any).is_some() && case.keys[any].range.is_some());
        for one in 0..count {
            let is_limited = case.is_member[one] || (has_ranges && case.place(one).is_some());
            let is_neighbour = |&other: &usize| {
                if is_limited {
                    case.are_neighbours(one, other)
                } else {
                    one != other && case.is_direct(one, other)
                }
            };
            let expected: Vec<AgentId> =
                (0..count).filter(is_neighbour).map(|other| case.ids[other]).collect();
            with_neighbours += usize::from(is_limited && !expected.is_empty());
            assert_eq!(reach.neighbours(case.ids[one]), expected, "seed {seed}, agent {one}");
        }
    }
    assert!(with_neighbours > 1000);
}

#[test]
fn a_bandwidth_spaces_messages_out_and_drops_those_that_would_wait_too_long() {
    let arrivals = |bandwidth, count| {
        let [sender, receiver] = ["a", "b"].map(AgentId::new);
        let mut network = SimulatedNetwork::new(Arc::default(), Arc::new(Plane::new(1.0)), false, 1);
        network.connect(sender, Network { bandwidth: Some(bandwidth), ..Network::default() }, false);
        let mut tick =
            Tick { mail: vec![message(sender, vec![receiver; count], Time::START)], ..Tick::default() };
        network.transmit(&mut tick);
        Vec::from_iter(tick.mail[0].arrivals.iter().map(|arrival| arrival.map(Time::tick)))
    };
    assert_eq!(arrivals(30.0, 7), [1, 1, 1, 2, 2, 2, 3].map(Some));
    assert_eq!(arrivals(1.0 / 25.0, 4), [Some(1), Some(251), Some(501), None]);
}
