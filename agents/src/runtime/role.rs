//! What a role's author implements.

use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Name, Problem};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::agent::{Courier, courier};
use super::{Context, Message, Setup};

/// An agent's behaviour.
///
/// In each tick the role first gets the last tick's messages through [`On`], and then takes a
/// [`step`](Role::step). If it panics, what it did in that tick is dropped and it is made anew.
pub trait Role: Sized + 'static {
    /// The role's keys in a society file. Its doc comments appear in `greenroom list roles`.
    type Config: DeserializeOwned + JsonSchema + Send + Sync + 'static;

    /// Checks and completes the config before the run, and in `greenroom check`. It runs once for a
    /// group, or once for each agent where the group's keys vary between them.
    fn prepare(_config: &mut Self::Config, _setup: &mut Setup) -> Result<(), Problem> {
        Ok(())
    }

    /// The agent's body, or `None` for an agent that is not in the world.
    fn body(_config: &Self::Config) -> Option<BodyPlan> {
        Some(BodyPlan::default())
    }

    /// Makes the role, for each agent and again at each restart. Keep it cheap.
    fn new(config: &Self::Config) -> Self;

    /// Declares the messages that the role takes and sends.
    fn routes(_routes: &mut Routes<Self>) {}

    /// Acts for one tick. By default the agent sleeps until a message comes.
    fn step(&mut self, cx: &mut Context) {
        cx.sleep();
    }

    /// Runs once at the end, in place of a step. Observers see what it sends, but no agent does.
    fn finish(&mut self, _cx: &mut Context) {}
}

/// How a role takes one type of message. List it in [`Role::routes`] too.
pub trait On<M: Message>: Role {
    /// Takes a message that `from` sent in the last tick.
    fn on(&mut self, message: &M, from: AgentId, cx: &mut Context);
}

/// The messages that a role takes and sends.
pub struct Routes<R: Role> {
    pub(super) couriers: Vec<(Name, Courier<R>)>,
    sent: Vec<Name>,
}

impl<R: Role> Routes<R> {
    /// What `R` declares.
    pub fn declared() -> Self {
        let mut routes = Self { couriers: Vec::new(), sent: Vec::new() };
        R::routes(&mut routes);
        routes
    }

    /// The role takes messages of type `M`.
    pub fn on<M: Message>(&mut self) -> &mut Self
    where
        R: On<M>,
    {
        self.couriers.push((Name::fixed(M::KIND), courier::<R, M>));
        self
    }

    /// The role sends messages of type `M`. This only informs `greenroom list roles`.
    pub fn sends<M: Message>(&mut self) -> &mut Self {
        self.sent.push(Name::fixed(M::KIND));
        self
    }

    /// The kinds that the role takes.
    pub fn taken(&self) -> Vec<Name> {
        self.couriers.iter().map(|(kind, _)| *kind).collect()
    }

    /// The kinds that the role says it sends.
    pub fn sent(&self) -> &[Name] {
        &self.sent
    }
}
