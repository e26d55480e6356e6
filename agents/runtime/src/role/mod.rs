//! The traits that a role's author implements, and in the submodules, the actor that runs a role.

mod actor;
mod answers;
mod mailbox;

use std::pin::Pin;

use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Name, Problem, Senses};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub(crate) use self::actor::{AgentState, Step, StepInput, ThreadShared};
pub(crate) use self::answers::{Answer, AnswerQueue};
use self::mailbox::{Forwarder, forward_as_json, forward_typed};
pub(crate) use self::mailbox::{Mailbox, start_actor};
use crate::context::Context;
use crate::message::{AnyMessage, Message};
use crate::offers::OfferRule;
use crate::parts::Parts;
use crate::post::Lexicon;
use crate::setup::Setup;
use crate::thoughts::Thoughts;

/// An agent's behaviour.
///
/// In each tick the role first gets the last tick's messages through [`On`], and then takes a
/// [`step`](Role::step). If it panics, what it did in that tick is dropped and it is made anew.
pub trait Role: Sized + 'static {
    /// The role's keys in a society file. Its doc comments appear in `greenroom list roles`.
    type Config: DeserializeOwned + JsonSchema + Send + Sync + 'static;

    /// How the runtime is to treat the offers that this role introduces, such as its own name. Once the role is
    /// registered, each rule holds for every agent that makes the offer, whatever that agent's role.
    const OFFER_RULES: &'static [OfferRule] = &[];

    /// Whether what it [waits](Role::wait) for uses tokio's sockets or processes.
    #[doc(hidden)]
    const NEEDS_IO: bool = false;

    /// The values that `key` can have, if it names a registered part such as a scorer. They go into the JSON Schema.
    #[doc(hidden)]
    fn part_names(_key: &str, _parts: &Parts) -> Option<Vec<Name>> {
        None
    }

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

    /// The parts of its percept that the role reads. It is asked in each tick, before the role's messages and its step.
    /// A role that needs less than all, such as one that only keeps out of others' way, runs faster for saying so.
    fn senses(&self) -> Senses {
        Senses::ALL
    }

    /// Acts for one tick. By default the agent sleeps until a message comes.
    fn step(&mut self, cx: &mut Context) {
        cx.sleep();
    }

    /// Runs in place of the agent's last step, when it leaves or the run ends.
    fn finish(&mut self, _cx: &mut Context) {}

    /// What it would say if asked what it is doing and why, for the viewer. It is asked after some of its steps.
    fn explain(&self, _cx: &Context) -> Thoughts {
        Thoughts::default()
    }

    /// What the rest of this tick waits for. Implement [`Link`](crate::Link) rather than this.
    #[doc(hidden)]
    fn wait(&mut self) -> Option<Waiting<Self>> {
        None
    }
}

/// A future for work outside the run. Its output is a closure that completes the role's step.
#[doc(hidden)]
pub type Waiting<R> = Pin<Box<dyn Future<Output = Box<dyn FnOnce(&mut R, &mut Context)>>>>;

/// How a role takes one type of message. List it in [`Role::routes`] too.
pub trait On<M: Message>: Role {
    /// Takes a message that `from` sent in the last tick.
    fn on(&mut self, message: &M, from: AgentId, cx: &mut Context);
}

/// The messages that a role takes and sends.
pub struct Routes<R: Role> {
    /// The forwarder for each kind that the role takes.
    forwarders: Vec<(Name, Forwarder<R>)>,
    /// The forwarder for every other kind, if the role takes those.
    fallback: Option<Forwarder<R>>,
    sent: Vec<Name>,
    lexicon: Lexicon,
}

impl<R: Role> Routes<R> {
    /// What `R` declares.
    #[doc(hidden)]
    pub fn declared() -> Self {
        let mut routes =
            Self { forwarders: Vec::new(), fallback: None, sent: Vec::new(), lexicon: Lexicon::default() };
        R::routes(&mut routes);
        routes
    }

    /// The role takes messages of type `M`.
    pub fn on<M: Message>(&mut self) -> &mut Self
    where
        R: On<M>,
    {
        self.forwarders.push((Name::fixed(M::KIND), forward_typed::<R, M>));
        self.lexicon.add::<M>();
        self
    }

    /// The role takes messages of every other kind too, as JSON.
    pub fn on_any(&mut self) -> &mut Self
    where
        R: On<AnyMessage>,
    {
        self.fallback = Some(forward_as_json::<R>);
        self
    }

    /// The role sends messages of type `M`. This informs `greenroom list roles` and the conformance check.
    pub fn sends<M: Message>(&mut self) -> &mut Self {
        self.sent.push(Name::fixed(M::KIND));
        self.lexicon.add::<M>();
        self
    }

    /// The kinds that the role takes.
    #[doc(hidden)]
    pub fn taken(&self) -> Vec<Name> {
        let mut kinds: Vec<Name> = self.forwarders.iter().map(|(kind, _)| *kind).collect();
        if self.fallback.is_some() {
            kinds.push(Name::fixed(AnyMessage::KIND));
        }
        kinds
    }

    fn forwarder(&self, kind: Name) -> Option<Forwarder<R>> {
        match self.forwarders.iter().find(|(taken, _)| *taken == kind) {
            Some((_, forwarder)) => Some(*forwarder),
            None => self.fallback,
        }
    }

    /// The types of the messages that it takes and sends.
    #[doc(hidden)]
    pub fn lexicon(&self) -> &Lexicon {
        &self.lexicon
    }

    /// The kinds that the role says it sends.
    #[doc(hidden)]
    pub fn sent(&self) -> &[Name] {
        &self.sent
    }
}
