//! The tick: deliver the mail, step the agents, advance the world.

use std::fmt;
use std::sync::Arc;

use actix::{Actor, Addr, Arbiter, System, SystemRunner};
use greenroom_world::{Action, Advance, AgentId, Event, Name, Scene, Time, World, WorldActor};
use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::agent::{Commons, Mailbox, Mind, Step, Turn};
use super::{Blueprint, Directory, Envelope, Offer, Outbox, Profile, Setting, Wake};
use crate::messages::Advertise;

/// Everything that happened in one tick, in an order that depends only on agents' names.
#[derive(Default)]
#[non_exhaustive]
pub struct Tick {
    /// The messages sent, by sender's name and then in sequence. The next tick delivers them.
    pub mail: Vec<Envelope>,
    /// What agents added to metrics.
    pub counts: Vec<(Arc<Profile>, Name, f64)>,
    /// What went wrong.
    pub incidents: Vec<Incident>,
    /// What happened in the world.
    pub events: Vec<Event>,
    /// The world afterwards.
    pub scene: Arc<Scene>,
}

/// Something that went wrong with an agent. The run goes on.
#[derive(Debug, Clone)]
pub enum Incident {
    /// Its role failed, and is made anew.
    Restarted(Arc<Profile>, String),
    /// Its role failed once too often, and it has left.
    Retired(Arc<Profile>, String),
    /// It sent a message of this kind to an agent that is not there or does not take it.
    Undeliverable(Arc<Profile>, Name, AgentId),
    /// Its action or its metric was not a finite number, and was dropped.
    Rejected(Arc<Profile>, &'static str),
}

/// The game's rules or the space panicked, which ends the run.
#[derive(Debug, Clone, Copy)]
pub struct WorldFailed(pub Time);

impl fmt::Display for WorldFailed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "the world failed at tick {}: the game's rules or its space panicked",
            self.0.tick()
        )
    }
}

impl std::error::Error for WorldFailed {}

/// One run's actor system.
pub struct Clock {
    company: Company,
    /// Threads beyond the caller's.
    arbiters: Vec<Arbiter>,
    system: SystemRunner,
}

struct Company {
    /// In order of name.
    seats: Vec<Seat>,
    commons: Arc<Commons>,
    turns: UnboundedReceiver<Turn>,
    world: Addr<WorldActor>,
    last: Tick,
}

struct Seat {
    profile: Arc<Profile>,
    mailbox: Box<dyn Mailbox>,
    wake: Wake,
    restarts_left: u32,
    answer: Option<Result<Outbox, String>>,
}

impl Clock {
    /// Starts the world actor on this thread, and an actor for each agent on one of `threads`.
    pub fn start(
        setting: Arc<Setting>,
        mut world: World,
        blueprints: &[Blueprint],
        seed: u64,
        threads: usize,
    ) -> Self {
        let system = System::new();
        let arbiters: Vec<Arbiter> = (1..threads.min(blueprints.len())).map(|_| Arbiter::new()).collect();
        let handles: Vec<_> =
            [Arbiter::current()].into_iter().chain(arbiters.iter().map(Arbiter::handle)).collect();
        let (sender, turns) = mpsc::unbounded_channel();
        let commons = Arc::new(Commons { setting, directory: Directory::default(), turns: sender });

        let mut blueprints: Vec<&Blueprint> = blueprints.iter().collect();
        blueprints.sort_by_key(|blueprint| blueprint.profile.id);
        let mut seats = Vec::new();
        for (blueprint, arbiter) in blueprints.into_iter().zip(handles.iter().cycle()) {
            let profile = Arc::new(blueprint.profile.clone());
            commons.directory.add(&profile);
            if let Some(plan) = blueprint.body {
                world.join(profile.id, profile.side, plan);
            }
            let mailbox = (blueprint.start)(arbiter, Mind::new(profile.clone(), commons.clone(), seed));
            let restarts_left = blueprint.max_restarts;
            seats.push(Seat { profile, mailbox, wake: Wake::NextTick, restarts_left, answer: None });
        }
        let last = Tick { scene: Arc::new(world.scene().clone()), ..Tick::default() };
        let world = system.block_on(async { WorldActor(world).start() });
        Self { company: Company { seats, commons, turns, world, last }, arbiters, system }
    }

    /// The world as it is now.
    pub fn scene(&self) -> &Scene {
        &self.company.last.scene
    }

    /// Plays one tick.
    pub fn tick(&mut self) -> Result<&Tick, WorldFailed> {
        self.system.block_on(self.company.tick())?;
        Ok(&self.company.last)
    }

    /// Delivers the last mail and lets every role finish. The world stands still.
    pub fn close(&mut self) -> &Tick {
        (self.company.last, _) = self.system.block_on(self.company.hear_agents(true));
        &self.company.last
    }
}

/// A dropped `System` would leak the other arbiters' threads.
impl Drop for Clock {
    fn drop(&mut self) {
        for arbiter in self.arbiters.drain(..) {
            arbiter.stop();
            // A role that panics as it is dropped takes nothing from a finished run.
            let _ = arbiter.join();
        }
    }
}

impl Company {
    async fn tick(&mut self) -> Result<(), WorldFailed> {
        let (mut tick, advance) = self.hear_agents(false).await;
        let outcome = self.world.send(advance).await.map_err(|_| WorldFailed(tick.scene.time))?;
        (tick.scene, tick.events) = (outcome.scene, outcome.events);
        self.advertise(&mut tick);
        self.last = tick;
        Ok(())
    }

    async fn hear_agents(&mut self, is_last: bool) -> (Tick, Advance) {
        let mut tick = Tick { scene: self.last.scene.clone(), ..Tick::default() };
        self.deliver(&mut tick);
        let mut asked = 0;
        for (seat, Seat { mailbox, wake, .. }) in self.seats.iter().enumerate() {
            if is_last
                || *wake == Wake::NextTick
                || matches!(*wake, Wake::At(time) if time <= tick.scene.time)
            {
                mailbox.step(Step { seat, scene: tick.scene.clone(), is_last });
                asked += 1;
            }
        }
        // Answers come in any order, so each waits in its seat until all are there.
        for _ in 0..asked {
            let Some(turn) = self.turns.recv().await else { break };
            self.seats[turn.seat].answer = Some(turn.result);
        }
        let mut advance = Advance::default();
        self.seats.retain_mut(|seat| seat.settle(&mut tick, &mut advance, &self.commons.directory));
        (tick, advance)
    }

    fn deliver(&mut self, tick: &mut Tick) {
        for envelope in std::mem::take(&mut self.last.mail) {
            for &receiver in &envelope.to {
                match self.seats.binary_search_by_key(&receiver, |seat| seat.profile.id) {
                    Ok(seat) if self.seats[seat].mailbox.deliver(&envelope, &tick.scene) => {
                        self.seats[seat].wake = Wake::NextTick;
                    }
                    _ => tick.incidents.push(Incident::Undeliverable(
                        envelope.from.clone(),
                        envelope.kind,
                        receiver,
                    )),
                }
            }
        }
    }

    /// Advertises for every agent in the first tick, and again whenever a mediator has lost its memory or
    /// its place. No role has to do so itself, so any group can offer any role.
    fn advertise(&self, tick: &mut Tick) {
        let now = self.last.scene.time;
        let hit_a_mediator = |incident: &Incident| matches!(incident, Incident::Restarted(agent, _) | Incident::Retired(agent, _) if agent.offers.contains(&Offer::MEDIATOR));
        if now != Time::START && !tick.incidents.iter().any(hit_a_mediator) {
            return;
        }
        let Commons { setting, directory, .. } = &*self.commons;
        for Seat { profile, .. } in &self.seats {
            let described = |role: &Name| setting.ontology.role_id(role.as_str()).is_some();
            let roles: Vec<Name> = profile.offers.iter().copied().filter(described).collect();
            if let (false, Some(mediator)) = (roles.is_empty(), directory.contact(profile, Offer::MEDIATOR)) {
                tick.mail.push(Envelope::new(now, profile.clone(), vec![mediator], Advertise { roles }));
            }
        }
        tick.mail.sort_by_key(|envelope| envelope.from.id);
    }
}

impl Seat {
    /// Moves the agent's answer into the tick. False if the agent leaves.
    fn settle(&mut self, tick: &mut Tick, advance: &mut Advance, directory: &Directory) -> bool {
        let profile = &self.profile;
        match self.answer.take() {
            None => {}
            Some(Ok(outbox)) => {
                self.wake = outbox.wake;
                tick.mail.extend(outbox.mail);
                if !outbox.action.is_finite() {
                    tick.incidents.push(Incident::Rejected(profile.clone(), "action"));
                } else if outbox.action != Action::default() {
                    advance.actions.push((profile.id, outbox.action));
                }
                for (metric, amount) in outbox.counts {
                    match amount.is_finite() {
                        true => tick.counts.push((profile.clone(), metric, amount)),
                        false => tick.incidents.push(Incident::Rejected(profile.clone(), "metric")),
                    }
                }
            }
            Some(Err(cause)) if self.restarts_left > 0 => {
                (self.restarts_left, self.wake) = (self.restarts_left - 1, Wake::NextTick);
                tick.incidents.push(Incident::Restarted(profile.clone(), cause));
            }
            Some(Err(cause)) => {
                tick.incidents.push(Incident::Retired(profile.clone(), cause));
                directory.remove(profile);
                advance.leaving.push(profile.id);
                return false;
            }
        }
        true
    }
}
