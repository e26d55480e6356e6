//! The actor around a role.

use std::sync::Arc;

use actix::{Actor, Addr, ArbiterHandle, Handler};
use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Percept, Rng, Scene, Time};
use tokio::sync::mpsc::UnboundedSender;

use super::guard::guarded;
use super::{Context, Directory, Envelope, Message, On, Outbox, Profile, Role, Routes, Setting};

/// An agent that is ready to start: a prepared role, with its type hidden.
#[derive(Clone)]
pub struct Blueprint {
    /// Who the agent is.
    pub profile: Profile,
    /// How many times it may be restarted before it is retired.
    pub max_restarts: u32,
    pub(super) body: Option<BodyPlan>,
    pub(super) start: Arc<Start>,
}

type Start = dyn Fn(&ArbiterHandle, Mind) -> Box<dyn Mailbox> + Send + Sync;

impl Blueprint {
    /// The default of `max_restarts`.
    pub const USUAL_MAX_RESTARTS: u32 = 5;

    /// An agent that plays `R`, from a config that has been through [`Role::prepare`].
    pub fn new<R: Role>(profile: Profile, config: R::Config) -> Self {
        let (body, config, routes) = (R::body(&config), Arc::new(config), Arc::new(Routes::<R>::declared()));
        let start = move |arbiter: &ArbiterHandle, mind: Mind| {
            let config = config.clone();
            let address =
                Agent::start_in_arbiter(arbiter, |_| Agent { role: None, config, mind, failure: None });
            Box::new(Address { address, routes: routes.clone() }) as Box<dyn Mailbox>
        };
        Self { profile, max_restarts: Self::USUAL_MAX_RESTARTS, body, start: Arc::new(start) }
    }

    /// Another agent like this one, sharing its prepared config.
    pub fn renamed(&self, seed: u64, id: AgentId) -> Self {
        Self {
            profile: Profile { id, uuid: Profile::uuid(seed, id), ..self.profile.clone() },
            ..self.clone()
        }
    }
}

/// What all the agents of a run share.
pub(super) struct Commons {
    pub(super) setting: Arc<Setting>,
    pub(super) directory: Directory,
    pub(super) turns: UnboundedSender<Turn>,
}

/// The part of an agent that outlives a restart.
pub(super) struct Mind {
    profile: Arc<Profile>,
    commons: Arc<Commons>,
    rng: Rng,
    numbers: u64,
    percept: Percept,
    perceived_at: Option<Time>,
    outbox: Outbox,
}

impl Mind {
    pub(super) fn new(profile: Arc<Profile>, commons: Arc<Commons>, seed: u64) -> Self {
        let rng = Rng::stream(seed, "agent", profile.id.as_str());
        Self {
            profile,
            commons,
            rng,
            numbers: 0,
            percept: Percept::default(),
            perceived_at: None,
            outbox: Outbox::default(),
        }
    }

    fn context(&mut self, scene: &Scene) -> Context<'_> {
        let Self { profile, commons, rng, numbers, percept, perceived_at, outbox } = self;
        if perceived_at.replace(scene.time) != Some(scene.time) {
            scene.perceive(profile.id, &commons.setting.stage, percept);
        }
        Context {
            me: profile,
            percept,
            setting: &commons.setting,
            directory: &commons.directory,
            rng,
            numbers,
            outbox,
        }
    }
}

/// An agent's answer to a [`Step`]: what it did, or why it failed.
pub(super) struct Turn {
    pub(super) seat: usize,
    pub(super) result: Result<Outbox, String>,
}

/// Tells an agent that its mail for this tick is complete, and that it must answer.
pub(super) struct Step {
    pub(super) seat: usize,
    pub(super) scene: Arc<Scene>,
    pub(super) is_last: bool,
}

impl actix::Message for Step {
    type Result = ();
}

struct Mail<M> {
    message: Arc<M>,
    from: AgentId,
    scene: Arc<Scene>,
}

impl<M> actix::Message for Mail<M> {
    type Result = ();
}

pub(super) struct Agent<R: Role> {
    /// Made on the agent's own thread when first needed, so that a role need not be `Send`.
    role: Option<Box<R>>,
    config: Arc<R::Config>,
    mind: Mind,
    /// Why the role failed in this tick. It then gets nothing more until the next.
    failure: Option<String>,
}

impl<R: Role> Actor for Agent<R> {
    type Context = actix::Context<Self>;
}

impl<R: Role> Agent<R> {
    fn play(&mut self, scene: &Scene, part: impl FnOnce(&mut R, &mut Context)) {
        if self.failure.is_some() {
            return;
        }
        let _span =
            tracing::debug_span!("agent", name = %self.mind.profile.id, tick = scene.time.tick()).entered();
        let Self { role, config, mind, .. } = self;
        let played =
            guarded(|| part(role.get_or_insert_with(|| Box::new(R::new(config))), &mut mind.context(scene)));
        if let Err(cause) = played {
            // A broken role may panic again as it is dropped; the first cause is the one to tell.
            let _ = guarded(|| drop(role.take()));
            self.failure = Some(cause);
        }
    }
}

impl<R: On<M>, M: Message> Handler<Mail<M>> for Agent<R> {
    type Result = ();

    fn handle(&mut self, mail: Mail<M>, _: &mut Self::Context) {
        self.play(&mail.scene, |role, cx| role.on(&mail.message, mail.from, cx));
    }
}

impl<R: Role> Handler<Step> for Agent<R> {
    type Result = ();

    fn handle(&mut self, step: Step, _: &mut Self::Context) {
        self.play(&step.scene, if step.is_last { R::finish } else { R::step });
        let outbox = std::mem::take(&mut self.mind.outbox);
        let result = self.failure.take().map_or(Ok(outbox), Err);
        // The clock stops listening only when the run is over.
        let _ = self.mind.commons.turns.send(Turn { seat: step.seat, result });
    }
}

/// An agent's address, with its role's type hidden.
pub(super) trait Mailbox {
    /// False if the role does not take this message.
    fn deliver(&self, envelope: &Envelope, scene: &Arc<Scene>) -> bool;
    fn step(&self, step: Step);
}

struct Address<R: Role> {
    address: Addr<Agent<R>>,
    routes: Arc<Routes<R>>,
}

impl<R: Role> Mailbox for Address<R> {
    fn deliver(&self, envelope: &Envelope, scene: &Arc<Scene>) -> bool {
        let route = self.routes.couriers.iter().find(|(kind, _)| *kind == envelope.kind);
        route.is_some_and(|(_, courier)| courier(&self.address, envelope, scene))
    }

    fn step(&self, step: Step) {
        self.address.do_send(step);
    }
}

/// Restores a message's type, and sends it to the handler for that type.
pub(super) type Courier<R> = fn(&Addr<Agent<R>>, &Envelope, &Arc<Scene>) -> bool;

pub(super) fn courier<R: On<M>, M: Message>(
    address: &Addr<Agent<R>>,
    envelope: &Envelope,
    scene: &Arc<Scene>,
) -> bool {
    let mail =
        envelope.share::<M>().map(|message| Mail { message, from: envelope.from.id, scene: scene.clone() });
    mail.map(|mail| address.do_send(mail)).is_some()
}
