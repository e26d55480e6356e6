//! A simulated network. It limits who can reach whom, queues what exceeds a bandwidth, and loses and delays messages
//! by seeded chance.
//!
//! Range and links are judged in the tick in which a message is sent.

mod config;
mod links;
mod reach;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use config::{Network, Outage};
use glam::{Vec2, Vec3};
use greenroom_world::spaces::Space;
use greenroom_world::{AgentId, Rng, Scene, Span, Time};
pub use links::Links;
pub(crate) use reach::Reach;

use self::config::MAX_DELAY;
use self::reach::{Node, RelayCounts};
use crate::blueprint::Cast;
use crate::message::Message;
use crate::messages::Spawned;
use crate::post::Envelope;
use crate::tick::{Notice, Tick};

/// The time from one try at sending a message to the next: a tick there, and a tick for the acknowledgement.
const RETRY_AFTER: Span = Span::millis(200);
/// Keeps a sum of fractions that should be a whole number of ticks from falling just short of it.
const ROUNDING_TICKS: f64 = 1e-6;

/// The connections between agents, and the messages that are in flight on them.
pub(crate) struct SimulatedNetwork {
    seed: u64,
    /// By sender and receiver.
    wires: BTreeMap<(AgentId, AgentId), Wire>,
    /// They are kept after their agents leave, since the last messages are still to be sent.
    stations: BTreeMap<AgentId, Station>,
    /// Messages by their time of arrival, with a copy for each receiver.
    in_flight: BTreeMap<Time, Vec<Envelope>>,
    links: Arc<Links>,
    space: Arc<dyn Space>,
    /// Whether any agent has a range, a place, links or outages.
    limits_reach: bool,
    /// Who can reach whom in this tick, if that is limited.
    reach: Option<Arc<Reach>>,
    /// The last search for relays, with its sender. Mail is in order of sender, so one is enough to keep.
    last_search: Option<(usize, RelayCounts)>,
}

/// One agent's end of the network.
struct Station {
    keys: Network,
    has_body: bool,
    home: Option<Vec3>,
    /// When its queue will be empty, in ticks.
    free_at: f64,
}

/// The state of one direction of a connection.
struct Wire {
    /// Each wire has its own random stream, so that one pair's traffic does not affect another's.
    rng: Rng,
    /// When the last message of a kind that is resent got through, before any delay. Later ones queue behind it, so
    /// that a retry never puts an old story or order after a new one.
    clear_at: Time,
}

/// The faults of a connection, each the worse of its two ends'. The retries are the sender's.
#[derive(Default)]
struct Faults {
    loss: f64,
    delay: Span,
    jitter: Span,
    retries: u64,
}

impl SimulatedNetwork {
    /// The network of a society, or `None` if it has no limit and no fault.
    pub(crate) fn of(cast: &Cast, space: &Arc<dyn Space>, seed: u64) -> Option<Self> {
        let is_cut = |keys: &Network| keys.range.is_some() || keys.at.is_some() || !keys.outages.is_empty();
        let limits_reach = cast.links.is_some() || cast.everybody().any(|agent| is_cut(&agent.network));
        if !limits_reach && cast.everybody().all(|agent| agent.network == Network::default()) {
            return None;
        }
        Some(Self::new(cast.links.clone().unwrap_or_default(), space.clone(), limits_reach, seed))
    }

    fn new(links: Arc<Links>, space: Arc<dyn Space>, limits_reach: bool, seed: u64) -> Self {
        Self {
            seed,
            wires: BTreeMap::new(),
            stations: BTreeMap::new(),
            in_flight: BTreeMap::new(),
            links,
            space,
            limits_reach,
            reach: None,
            last_search: None,
        }
    }

    pub(crate) fn connect(&mut self, agent: AgentId, keys: Network, has_body: bool) {
        self.stations.entry(agent).or_insert(Station { keys, has_body, home: None, free_at: 0.0 });
    }

    /// Notes where these agents are, for this tick. Returns who can reach whom, if that is limited.
    pub(crate) fn survey(
        &mut self,
        agents: impl Iterator<Item = AgentId>,
        scene: &Scene,
    ) -> Option<Arc<Reach>> {
        let position_of = |agent| scene.body(agent).map(|body| body.position);
        self.survey_with(agents, scene.time, position_of)
    }

    fn survey_with(
        &mut self,
        agents: impl Iterator<Item = AgentId>,
        now: Time,
        position_of: impl Fn(AgentId) -> Option<Vec3>,
    ) -> Option<Arc<Reach>> {
        if !self.limits_reach {
            return None;
        }
        let mut nodes = Vec::new();
        for id in agents {
            let Some(Station { keys, has_body, home, .. }) = self.stations.get_mut(&id) else { continue };
            let position = if *has_body {
                // A newcomer's body is nowhere until the next tick, and so within no range.
                Some(position_of(id).unwrap_or(Vec3::NAN))
            } else {
                keys.at.map(|at| Vec2::from(at).extend(0.0))
            };
            *home = home.or(position.filter(|position| position.is_finite()));
            let range = keys.range.unwrap_or(f32::INFINITY);
            nodes.push(Node { id, position, home: *home, range, is_down: keys.is_down(now) });
        }
        self.last_search = None;
        self.reach = Some(Arc::new(Reach::new(nodes, self.links.clone(), self.space.clone())));
        self.reach.clone()
    }

    /// Adds to this tick's survey those who have joined since.
    pub(crate) fn add_newcomers(&mut self, newcomers: &[AgentId], scene: &Scene) {
        if !newcomers.is_empty()
            && let Some(reach) = self.reach.take()
        {
            self.survey(reach.agents().chain(newcomers.iter().copied()), scene);
        }
    }

    /// Whether a message between two agents can fail to arrive.
    pub(crate) fn may_lose(&self, sender: AgentId, receiver: AgentId) -> bool {
        let has_queue = self.stations.get(&sender).is_some_and(|station| station.keys.bandwidth.is_some());
        self.limits_reach || has_queue || self.faults_between(sender, receiver).loss > 0.0
    }

    /// Whether any message can get through now.
    pub(crate) fn is_connected(&mut self, sender: AgentId, receiver: AgentId) -> bool {
        self.faults_between(sender, receiver).loss < 1.0 && self.relays_between(sender, receiver).is_some()
    }

    fn faults_between(&self, sender: AgentId, receiver: AgentId) -> Faults {
        let mut faults = Faults::default();
        for Station { keys, .. } in [receiver, sender].iter().filter_map(|agent| self.stations.get(agent)) {
            faults.loss = faults.loss.max(keys.loss);
            faults.delay = faults.delay.max(keys.delay);
            faults.jitter = faults.jitter.max(keys.jitter);
            faults.retries = keys.retries;
        }
        faults
    }

    /// The fewest relays through which a message gets from one agent to another, or `None` if it cannot.
    fn relays_between(&mut self, sender: AgentId, receiver: AgentId) -> Option<u64> {
        let Some(reach) = &self.reach else { return Some(0) };
        // A message to somebody who is not there goes through, and is counted as undeliverable.
        let Some((from, to)) = reach.index_of(sender).zip(reach.index_of(receiver)) else { return Some(0) };
        if reach.is_direct(from, to) {
            return Some(0);
        }
        let max_relays = self.stations.get(&sender)?.keys.relays;
        if max_relays == 0 {
            return None;
        }
        self.last_search.take_if(|(searched, _)| *searched != from);
        let (_, counts) =
            self.last_search.get_or_insert_with(|| (from, reach.relay_counts(from, max_relays)));
        counts[to]
    }

    /// Decides when, if ever, each message of the tick reaches each receiver, and holds it until then.
    pub(crate) fn transmit(&mut self, tick: &mut Tick) {
        for envelope in &mut tick.mail {
            let mut note = |notice| tick.notices.push((envelope.from.clone(), notice));
            let mut arrivals = Vec::new();
            for &receiver in &envelope.to {
                // A newcomer's greeting comes from the platform, and is sent before its body has a place.
                let is_greeting = envelope.kind == Spawned::KIND;
                let relays =
                    if is_greeting { Some(0) } else { self.relays_between(envelope.from.id, receiver) };
                let arrival = match relays {
                    Some(relays) => self.draw_arrival(envelope, receiver, relays),
                    None => Err(Notice::Unreachable),
                };
                arrivals.push(arrival.as_ref().ok().copied());
                let time = match arrival {
                    Ok(time) => time,
                    Err(notice) => {
                        note(notice);
                        continue;
                    }
                };
                if relays > Some(0) {
                    note(Notice::Relayed);
                }
                if time > envelope.time + Span::TICK {
                    note(Notice::Delayed);
                }
                self.in_flight.entry(time).or_default().push(envelope.copy_for(receiver));
            }
            envelope.arrivals = arrivals;
        }
    }

    /// When a message arrives. It is lost if the sender's queue is full or every try fails, and out of reach if an outage
    /// has begun by the time that it leaves the queue or arrives.
    fn draw_arrival(&mut self, envelope: &Envelope, receiver: AgentId, relays: u64) -> Result<Time, Notice> {
        let sender = envelope.from.id;
        let queued_for = match self.stations.get_mut(&sender) {
            Some(station) => station.queue(envelope.time).ok_or(Notice::Lost)?,
            None => Span::default(),
        };
        let Faults { loss, delay, jitter, retries } = self.faults_between(sender, receiver);
        let Wire { rng, clear_at } = self.wires.entry((sender, receiver)).or_insert_with(|| Wire {
            rng: Rng::stream(self.seed, &format!("wire to {receiver}"), sender.as_str()),
            clear_at: Time::START,
        });
        let retries = if envelope.is_resent() { retries } else { 0 };
        let tries_lost = (0..=retries).find(|_| !rng.chance(loss)).ok_or(Notice::Lost)?;
        let mut through_at =
            envelope.time + queued_for + Span::TICK * (1 + relays) + RETRY_AFTER * tries_lost;
        if envelope.is_resent() {
            through_at = through_at.max(*clear_at);
            *clear_at = through_at;
        }
        // Scaling rounds a span up to whole ticks.
        let arrival = through_at + delay.scaled(1.0) + jitter.scaled(rng.unit());
        let is_down =
            |agent, time| self.stations.get(&agent).is_some_and(|station| station.keys.is_down(time));
        let is_cut_off = is_down(sender, envelope.time + queued_for) || is_down(receiver, arrival);
        let is_carried = sender != receiver && envelope.kind != Spawned::KIND;
        if is_carried && is_cut_off { Err(Notice::Unreachable) } else { Ok(arrival) }
    }

    /// Takes the messages that arrive now, by sender's name and then in the order sent.
    pub(crate) fn take_due(&mut self, now: Time) -> Vec<Envelope> {
        let mut due = self.in_flight.remove(&now).unwrap_or_default();
        due.sort_by_key(|envelope| envelope.from.id);
        due
    }
}

impl Station {
    /// Puts a message in the queue, and returns how long it waits there. `None` if that would be too long.
    fn queue(&mut self, now: Time) -> Option<Span> {
        let Some(per_second) = self.keys.bandwidth else { return Some(Span::default()) };
        let start = self.free_at.max(now.tick() as f64);
        let wait = Span::TICK * (start - now.tick() as f64 + ROUNDING_TICKS) as u64;
        if wait > MAX_DELAY {
            return None;
        }
        self.free_at = start + Span::seconds(1).ticks() as f64 / per_second;
        Some(wait)
    }
}
