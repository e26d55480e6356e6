//! One run's actor system, advanced a tick at a time from synchronous code.
//!
//! The scheduler is a future and not an actor, so that a caller can stop after any tick and look at the run. Each run
//! has a `System` of its own, so that runs with different seeds can go side by side and share nothing.

use std::fmt;
use std::sync::Arc;

use actix::{Actor, Addr, Arbiter, System, SystemRunner};
use greenroom_world::{Advance, AgentId, Scene, Span, Time, World, WorldActor};
use tokio::runtime::{Builder, Runtime};

use crate::blueprint::{Blueprint, Cast};
use crate::outside::Outside;
use crate::scheduler::Scheduler;
use crate::setting::Setting;
use crate::tick::Tick;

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
    scheduler: Scheduler,
    world: Addr<WorldActor>,
    /// The account of the latest tick. Its mail is delivered in the next.
    last: Tick,
    /// The threads besides the caller's.
    arbiters: Vec<Arbiter>,
    system: SystemRunner,
}

impl Clock {
    /// Starts the world actor on this thread, and an actor for each agent on one of `threads`.
    ///
    /// The tracing span that is current becomes the parent of each agent's span, on every thread.
    pub fn start(
        setting: Arc<Setting>,
        mut world: World,
        cast: &Cast,
        seed: u64,
        outside: &Arc<Outside>,
        threads: usize,
    ) -> Self {
        let needs_io = cast.everybody().any(|agent| agent.needs_io);
        let system = System::with_tokio_rt(move || tokio_runtime(needs_io));
        let arbiters: Vec<Arbiter> =
            (1..threads).map(|_| Arbiter::with_tokio_rt(move || tokio_runtime(needs_io))).collect();
        let handles = [Arbiter::current()].into_iter().chain(arbiters.iter().map(Arbiter::handle)).collect();
        let mut scheduler = Scheduler::new(setting, cast, seed, outside, handles);
        let mut first_advance = Advance::default();
        scheduler.start_arrivals(Time::START, &mut Tick::default(), &mut first_advance);
        world.join_all(&first_advance.joining);
        world.introduce(first_advance.credentials);

        let last = Tick { scene: world.publish(), ..Tick::default() };
        let world = system.block_on(async { WorldActor(world).start() });
        Self { scheduler, world, last, arbiters, system }
    }

    /// The world as it is now.
    pub fn scene(&self) -> &Scene {
        &self.last.scene
    }

    /// Has each agent that is awake [explain](crate::Role::explain) itself so often.
    pub fn ask_thoughts_every(&mut self, span: Span) {
        self.scheduler.thoughts_every_ticks = Some(span.ticks().max(1));
    }

    /// Has an agent from outside the cast join after the next tick. False if its name is in use.
    pub fn admit(&mut self, agent: Blueprint) -> bool {
        self.scheduler.add_guest(agent, self.last.scene.time)
    }

    /// Has an agent from outside the cast leave in the next tick.
    pub fn dismiss(&mut self, agent: AgentId) {
        self.scheduler.dismiss_guest(agent, self.last.scene.time);
    }

    /// Plays one tick.
    pub fn tick(&mut self) -> Result<&Tick, WorldFailed> {
        let Self { scheduler, world, last, system, .. } = self;
        *last = system.block_on(async {
            let now = last.scene.time;
            let (mut tick, advance) = scheduler.play_tick(last).await;
            let Ok(outcome) = world.send(advance).await else {
                return Err(WorldFailed {
                    time: now,
                    cause: "the game's rules or its space panicked".into(),
                });
            };
            if let Some(cause) = outcome.failure {
                return Err(WorldFailed { time: now, cause });
            }
            tick.scene = outcome.scene;
            tick.events = outcome.events;
            Ok(tick)
        })?;
        Ok(&self.last)
    }

    /// Delivers the last mail and lets every role finish. The world stands still.
    pub fn close(&mut self) -> &Tick {
        self.last = self.system.block_on(self.scheduler.finish_all(&mut self.last));
        &self.last
    }
}

/// A tokio runtime for one thread. One with I/O makes system calls in every tick, so I/O is on only if it is needed.
fn tokio_runtime(needs_io: bool) -> Runtime {
    let mut builder = Builder::new_current_thread();
    if needs_io {
        builder.enable_all();
    } else {
        builder.enable_time();
    }
    builder.build().expect("the system has room for a runtime")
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
