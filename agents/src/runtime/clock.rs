//! One run's actor system, advanced a tick at a time from synchronous code.

use std::fmt;
use std::sync::Arc;

use actix::{Actor, Addr, Arbiter, System, SystemRunner};
use greenroom_world::{Advance, AgentId, Scene, Span, Time, World, WorldActor};

use tokio::runtime::{Builder, Runtime};

use super::company::Company;
use super::{Blueprint, Cast, Setting, Tick};

/// The game's rules or the space failed, which ends the run.
#[derive(Debug, Clone)]
pub struct WorldFailed {
    time: Time,
    cause: String,
}

impl fmt::Display for WorldFailed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the world failed at tick {}: {}", self.time.tick(), self.cause)
    }
}

impl std::error::Error for WorldFailed {}

/// Drives the agents and the world.
pub struct Clock {
    company: Company,
    world: Addr<WorldActor>,
    last: Tick,
    /// Threads beyond the caller's.
    arbiters: Vec<Arbiter>,
    system: SystemRunner,
}

impl Clock {
    /// Starts the world actor on this thread, and an actor for each agent on one of `threads`.
    pub fn start(setting: Arc<Setting>, mut world: World, cast: &Cast, seed: u64, threads: usize) -> Self {
        let needs_io = cast.everybody().any(|agent| agent.needs_io);
        let system = System::with_tokio_rt(move || runtime(needs_io));
        let arbiters: Vec<Arbiter> =
            (1..threads).map(|_| Arbiter::with_tokio_rt(move || runtime(needs_io))).collect();
        let handles = [Arbiter::current()].into_iter().chain(arbiters.iter().map(Arbiter::handle)).collect();
        let mut company = Company::new(setting, cast, seed, handles);
        let mut founding = Advance::default();
        company.admit(Time::START, &mut Tick::default(), &mut founding);
        world.join_all(&founding.joining);

        let last = Tick { scene: world.publish(), ..Tick::default() };
        let world = system.block_on(async { WorldActor(world).start() });
        Self { company, world, last, arbiters, system }
    }

    /// The world as it is now.
    pub fn scene(&self) -> &Scene {
        &self.last.scene
    }

    /// Has each agent that is awake [explain](super::Role::explain) itself so often.
    pub fn ask_thoughts_every(&mut self, span: Span) {
        self.company.ask_every = Some(span.ticks().max(1));
    }

    /// Has an agent from outside the cast join after the next tick. False if its name is in use.
    pub fn admit(&mut self, agent: Blueprint) -> bool {
        self.company.invite(agent, self.last.scene.time)
    }

    /// Has such an agent leave in the next tick.
    pub fn dismiss(&mut self, agent: AgentId) {
        self.company.dismiss(agent, self.last.scene.time);
    }

    /// Plays one tick.
    pub fn tick(&mut self) -> Result<&Tick, WorldFailed> {
        let Self { company, world, last, system, .. } = self;
        *last = system.block_on(async {
            let now = last.scene.time;
            let (mut tick, mut advance) = company.hear(last).await;
            company.admit(now + Span::TICK, &mut tick, &mut advance);
            company.dispatch(now, &mut tick);
            let failed = |cause| WorldFailed { time: now, cause };
            let outcome = world
                .send(advance)
                .await
                .map_err(|_| failed("the game's rules or its space panicked".into()))?;
            outcome.failure.map_or(Ok(()), |cause| Err(failed(cause)))?;
            (tick.scene, tick.events) = (outcome.scene, outcome.events);
            Ok(tick)
        })?;
        Ok(&self.last)
    }

    /// Delivers the last mail and lets every role finish. The world stands still.
    pub fn close(&mut self) -> &Tick {
        self.last = self.system.block_on(self.company.close(&mut self.last));
        &self.last
    }
}

/// With I/O it makes system calls in every tick, so it has that only if an agent needs it.
fn runtime(needs_io: bool) -> Runtime {
    let mut builder = Builder::new_current_thread();
    if needs_io { builder.enable_all() } else { builder.enable_time() }
        .build()
        .expect("the system has room for a runtime")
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
