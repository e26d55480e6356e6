//! The agents who are in the society now: delivering their mail, stepping them, and taking their answers.

mod adverts;
mod settling;

use std::collections::BTreeSet;
use std::sync::Arc;

use actix::ArbiterHandle;
use greenroom_world::{Advance, AgentId, Name, Rng, Time};

use super::agent::{Commons, Mailbox, Mind, Occasion, Step};
use super::answers::Turn;
use super::network::Wires;
use super::population::{Population, Resident};
use super::{
    Blueprint, Cast, Directory, Envelope, Incident, Message, Network, Offer, Outbox, Profile, Setting, Tick,
    Wake,
};
use crate::messages::{Advertise, Spawned};

pub(super) struct Company {
    /// In order of name.
    seats: Vec<Seat>,
    population: Population,
    setting: Arc<Setting>,
    directory: Arc<Directory>,
    turns: Vec<Turn>,
    /// `None` where no agent's network has faults.
    wires: Option<Wires>,
    /// The first is the clock's own.
    threads: Vec<(ArbiterHandle, Arc<Commons>)>,
    started: usize,
    /// How many ticks pass between two rounds of asking agents for their thoughts, if anybody asks.
    pub(super) ask_every: Option<u64>,
    seed: u64,
}

struct Seat {
    profile: Arc<Profile>,
    resident: Resident,
    mailbox: Arc<dyn Mailbox>,
    thread: usize,
    wake: Wake,
    leaves_at: Option<Time>,
    leaves_for_good: bool,
    has_advertised: bool,
    /// The last advert that it sent itself, which takes the place of its group's.
    own_advert: Option<Advertise>,
    answer: Option<Box<Outbox>>,
}

impl Seat {
    fn is_leaving(&self, now: Time) -> bool {
        self.leaves_at.is_some_and(|time| time <= now)
    }
}

/// Those of the agents yet to finish who wait for none of the others.
fn next_to_finish(waiting: Vec<&Profile>) -> BTreeSet<AgentId> {
    let editors: BTreeSet<_> = waiting
        .iter()
        .filter(|agent| agent.offers.contains(&Offer::EDITOR))
        .map(|agent| agent.group)
        .collect();
    let rank = |agent: &Profile| match () {
        () if agent.offers.contains(&Offer::EDITOR) => {
            1 + u8::from(agent.sources.iter().any(|source| editors.contains(source)))
        }
        () if [Offer::PRESENTER, Offer::READER].iter().any(|offer| agent.offers.contains(offer)) => 3,
        () => 0,
    };
    let first = waiting.iter().map(|agent| rank(agent)).min();
    waiting.iter().filter(|agent| Some(rank(agent)) == first).map(|agent| agent.id).collect()
}

impl Company {
    pub(super) fn new(setting: Arc<Setting>, cast: &Cast, seed: u64, arbiters: Vec<ArbiterHandle>) -> Self {
        let directory = Arc::<Directory>::default();
        let commons = || Commons {
            setting: setting.clone(),
            directory: directory.clone(),
            answers: Default::default(),
        };
        let threads = arbiters.into_iter().map(|arbiter| (arbiter, Arc::new(commons()))).collect();
        let wires =
            cast.everybody().any(|agent| agent.network != Network::default()).then(|| Wires::new(seed));
        Self {
            seats: Vec::new(),
            population: Population::new(cast, seed),
            setting,
            directory,
            turns: Vec::new(),
            wires,
            threads,
            started: 0,
            ask_every: None,
            seed,
        }
    }

    fn seat(&self, agent: AgentId) -> Result<usize, usize> {
        self.seats.binary_search_by_key(&agent, |seat| seat.profile.id)
    }

    /// Has an agent from outside the cast join after the tick that starts `now`. False if its name is in use.
    pub(super) fn invite(&mut self, agent: Blueprint, now: Time) -> bool {
        self.seat(agent.profile.id).is_err() && self.population.invite(agent, now)
    }

    /// Has such an agent leave, or never join.
    pub(super) fn dismiss(&mut self, agent: AgentId, now: Time) {
        self.population.uninvite(agent);
        if let Ok(place) = self.seat(agent) {
            (self.seats[place].leaves_at, self.seats[place].leaves_for_good) = (Some(now), true);
        }
    }

    /// Starts those who take their first step at `time`.
    pub(super) fn admit(&mut self, time: Time, tick: &mut Tick, advance: &mut Advance) {
        while let Some(mut resident) = self.population.arrival(time) {
            let profile = Arc::new(resident.blueprint.profile.clone());
            self.directory.add(&profile);
            self.wires.iter_mut().for_each(|wires| wires.connect(profile.id, resident.blueprint.network));
            advance.joining.extend(resident.blueprint.body().map(|plan| (profile.id, profile.side, plan)));
            tick.incidents.push((profile.clone(), Incident::Joined));
            let greeting = |parent| {
                Envelope::new(
                    tick.scene.time,
                    profile.clone(),
                    vec![parent],
                    Spawned { group: profile.group },
                )
            };
            tick.mail.extend(resident.parent.map(greeting));

            let rng = Rng::stream_from(time, self.seed, "agent", profile.id.as_str());
            let thread = self.started % self.threads.len();
            let (arbiter, commons) = &self.threads[thread];
            let mailbox = (resident.blueprint.start)(
                arbiter,
                Mind::new(profile.clone(), commons.clone(), rng, resident.numbers),
            );
            self.started += 1;
            let (Ok(place) | Err(place)) = self.seat(profile.id);
            let (leaves_at, wake) = (resident.departure(time), Wake::NextTick);
            let seat = Seat {
                profile,
                resident,
                mailbox,
                thread,
                wake,
                leaves_at,
                leaves_for_good: false,
                has_advertised: false,
                own_advert: None,
                answer: None,
            };
            self.seats.insert(place, seat);
        }
    }

    /// Delivers the mail, steps whoever is awake, and gathers the answers in order of name.
    pub(super) async fn hear(&mut self, last: &mut Tick) -> (Tick, Advance) {
        let (mut tick, now) = (self.deliver_all(last), last.scene.time);
        let turn = |seat: &Seat| {
            let is_awake = seat.wake == Wake::NextTick || matches!(seat.wake, Wake::At(time) if time <= now);
            (is_awake || seat.is_leaving(now)).then_some(seat.is_leaving(now))
        };
        let advance = self.step(&mut tick, false, turn).await;
        (tick, advance)
    }

    /// Lets every role finish: editors after their reporters and sources, and their readers last, so that the last
    /// of the news still reaches its audience.
    pub(super) async fn close(&mut self, last: &mut Tick) -> Tick {
        let (mut tick, mut finished) = (self.deliver_all(last), BTreeSet::new());
        loop {
            let waiting =
                self.seats.iter().map(|seat| &*seat.profile).filter(|agent| !finished.contains(&agent.id));
            let (wave, sent) = (next_to_finish(waiting.collect()), tick.mail.len());
            if wave.is_empty() {
                return tick;
            }
            self.step(&mut tick, true, |seat| wave.contains(&seat.profile.id).then_some(true)).await;
            finished.extend(wave);
            for place in sent..tick.mail.len() {
                let mut envelope = tick.mail[place].clone();
                // The clock has stopped, so only a line that is cut altogether holds anything up.
                let is_open = |to: AgentId| {
                    self.wires.as_ref().is_none_or(|wires| wires.between(envelope.from.id, to).loss < 1.0)
                };
                envelope.to = envelope
                    .to
                    .iter()
                    .copied()
                    .filter(|&to| !finished.contains(&to) && is_open(to))
                    .collect();
                self.deliver(&envelope, &mut tick);
            }
        }
    }

    fn deliver_all(&mut self, last: &mut Tick) -> Tick {
        let now = last.scene.time;
        let mut tick = Tick { scene: last.scene.clone(), ..Tick::default() };
        let mail = std::mem::take(&mut last.mail);
        let mail = self.wires.as_mut().map_or(mail, |wires| wires.due(now));
        mail.iter().for_each(|envelope| self.deliver(envelope, &mut tick));
        for event in &last.events {
            for witness in self.directory.offering(Offer::TRUTH).iter() {
                self.deliver(
                    &Envelope::new(now, witness.clone(), vec![witness.id], event.clone()),
                    &mut tick,
                );
            }
        }

        tick
    }

    /// `turn` says whether a seat takes a step, and if so whether it is its last.
    async fn step(
        &mut self,
        tick: &mut Tick,
        is_closing: bool,
        turn: impl Fn(&Seat) -> Option<bool>,
    ) -> Advance {
        let (now, mut advance) = (tick.scene.time, Advance::default());
        let round = self.ask_every.map(|every| now.tick() / every);
        let asked = self.ask(Occasion { scene: tick.scene.clone(), is_run_over: is_closing, round }, turn);
        advance.actions.reserve(asked.iter().sum());
        // Answers come in any order, so each waits in its seat until all are there.
        for ((_, commons), count) in self.threads.iter().zip(asked) {
            commons.answers.gather(count, &mut self.turns).await;
            for Turn { seat, outbox, numbers } in self.turns.drain(..) {
                (self.seats[seat].answer, self.seats[seat].resident.numbers) = (Some(outbox), numbers);
            }
        }
        let mut departures = Vec::new();
        for place in 0..self.seats.len() {
            let Some(outbox) = self.seats[place].answer.take() else { continue };
            let was_last = !is_closing && self.seats[place].is_leaving(now);
            if (is_closing || was_last) && outbox.failure.is_some() {
                // There is no later step in which to try again.
                self.seats[place].resident.restarts_left = 0;
            }
            match self.settle(place, outbox, tick, &mut advance) {
                Some(cause) => departures.push((place, Incident::Retired(cause))),
                None => departures.extend(was_last.then_some((place, Incident::Left))),
            }
        }
        for (gone, (place, incident)) in departures.into_iter().enumerate() {
            let Seat { profile, resident, leaves_for_good, .. } = self.seats.remove(place - gone);
            self.directory.remove(&profile);
            self.population.departed(
                resident,
                now,
                leaves_for_good || matches!(incident, Incident::Retired(_)),
            );
            advance.leaving.push(profile.id);
            tick.incidents.push((profile, incident));
        }
        advance
    }

    /// Gives how many were asked on each thread. Waking an actor from another thread is slow, so each thread sends
    /// its own steps.
    fn ask(&self, occasion: Occasion, turn: impl Fn(&Seat) -> Option<bool>) -> Vec<usize> {
        let mut asked = vec![0; self.threads.len()];
        for (thread, (arbiter, _)) in self.threads.iter().enumerate().rev() {
            let (occasion, own) = (
                Arc::new(occasion.clone()),
                self.seats.iter().enumerate().filter(|(_, seat)| seat.thread == thread),
            );
            let steps = own.filter_map(|(place, seat)| {
                Some((&seat.mailbox, Step { seat: place, is_last: turn(seat)?, occasion: occasion.clone() }))
            });
            if thread == 0 {
                asked[thread] = steps.map(|(mailbox, step)| mailbox.step(step)).count();
            } else {
                let steps: Vec<_> = steps.map(|(mailbox, step)| (mailbox.clone(), step)).collect();
                asked[thread] = steps.len();
                arbiter.spawn_fn(|| steps.into_iter().for_each(|(mailbox, step)| mailbox.step(step)));
            }
        }
        asked
    }

    fn deliver(&mut self, envelope: &Envelope, tick: &mut Tick) {
        for &receiver in &envelope.to {
            match self.seat(receiver) {
                Ok(place) if self.seats[place].mailbox.deliver(envelope, &tick.scene) => {
                    self.seats[place].wake = Wake::NextTick
                }
                _ => undeliverable(envelope.from.clone(), envelope.kind, receiver, tick),
            }
        }
    }
}

/// A spawner need not care to hear from its newcomers.
fn undeliverable(sender: Arc<Profile>, kind: Name, receiver: AgentId, tick: &mut Tick) {
    tick.incidents
        .extend((kind != Spawned::KIND).then_some((sender, Incident::Undeliverable(kind, receiver))));
}
