//! The actor around a role.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;

use actix::{Actor, ActorFutureExt, Addr, ArbiterHandle, AsyncContext, Handler, WrapFuture};
use greenroom_world::{AgentId, Percept, Rng, Scene, Time};

use super::answers::{Answers, Turn};
use super::guard::guarded;
use super::{AnyMessage, Context, Directory, Envelope, Message, On, Outbox, Profile, Role, Routes, Setting};

/// What the agents of one thread share.
pub(super) struct Commons {
    pub(super) setting: Arc<Setting>,
    pub(super) directory: Arc<Directory>,
    pub(super) answers: Answers,
}

/// The part of an agent that outlives a restart.
pub(super) struct Mind {
    profile: Arc<Profile>,
    commons: Arc<Commons>,
    rng: Rng,
    numbers: u64,
    percept: Percept,
    perceived_at: Option<Time>,
    explained_in: Option<u64>,
    /// Where its body was among the scene's.
    place: usize,
    outbox: Box<Outbox>,
}

impl Mind {
    pub(super) fn new(profile: Arc<Profile>, commons: Arc<Commons>, rng: Rng, numbers: u64) -> Self {
        let (percept, outbox) = Default::default();
        Self {
            profile,
            commons,
            rng,
            numbers,
            percept,
            perceived_at: None,
            explained_in: None,
            place: 0,
            outbox,
        }
    }

    fn context(&mut self, scene: &Scene) -> Context<'_> {
        let Self { profile, commons, rng, numbers, percept, perceived_at, place, outbox, .. } = self;
        if perceived_at.replace(scene.time) != Some(scene.time) {
            scene.perceive_again(profile.id, place, &commons.setting.stage, percept);
        }
        let Commons { setting, directory, .. } = &**commons;
        Context { me: profile, percept, setting, directory, rng, numbers, outbox }
    }
}

/// Tells an agent that its mail for this tick is complete, and that it must answer.
pub(super) struct Step {
    pub(super) seat: usize,
    pub(super) is_last: bool,
    pub(super) occasion: Arc<Occasion>,
}

/// Each thread gets its own, so that no two contend for a count of references.
#[derive(Clone)]
pub(super) struct Occasion {
    pub(super) scene: Arc<Scene>,
    pub(super) is_run_over: bool,
    /// An agent explains itself in its first step of each round of questions.
    pub(super) round: Option<u64>,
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
}

impl<R: Role> Actor for Agent<R> {
    type Context = actix::Context<Self>;
}

impl<R: Role> Agent<R> {
    /// A role that has failed in this tick gets nothing more until the next.
    fn play<T>(&mut self, scene: &Scene, part: impl FnOnce(&mut R, &mut Context) -> T) -> Option<T> {
        let Self { role, config, mind } = self;
        if mind.outbox.failure.is_some() {
            return None;
        }
        let _span =
            tracing::debug_span!("agent", name = %mind.profile.id, tick = scene.time.tick()).entered();
        let played =
            guarded(|| part(role.get_or_insert_with(|| Box::new(R::new(config))), &mut mind.context(scene)));
        played.map_err(|cause| mind.outbox.failure = Some(cause)).ok()
    }

    fn answer(&mut self, step: &Step) {
        let mut outbox = std::mem::take(&mut self.mind.outbox);
        let is_asked = step.occasion.round.is_some()
            && std::mem::replace(&mut self.mind.explained_in, step.occasion.round) != step.occasion.round;
        if let Some(role) = self.role.as_ref().filter(|_| is_asked && outbox.failure.is_none()) {
            // Being watched must not change a run, so a panic here is no failure of the agent's.
            let cx = self.mind.context(&step.occasion.scene);
            outbox.thoughts = guarded(|| Box::new(role.explain(&cx).seeing(cx.percept()))).ok();
        }
        if outbox.failure.is_some() || step.is_last {
            // A broken role may panic again as it is dropped; the first cause is the one to tell.
            let _ = guarded(|| drop(self.role.take()));
        }
        self.mind.commons.answers.give(Turn { seat: step.seat, outbox, numbers: self.mind.numbers });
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

    fn handle(&mut self, step: Step, actor: &mut Self::Context) {
        (self.mind.outbox.is_last, self.mind.outbox.is_run_over) = (step.is_last, step.occasion.is_run_over);
        let waiting = self.play(&step.occasion.scene, |role, cx| {
            if step.is_last {
                role.finish(cx)
            } else {
                role.step(cx)
            }
            role.wait()
        });
        let Some(mut waiting) = waiting.flatten() else { return self.answer(&step) };
        // Only this actor waits, so every other that has a far end asks it meanwhile.
        let outcome = poll_fn(move |task| match guarded(|| waiting.as_mut().poll(task)) {
            Ok(progress) => progress.map(Ok),
            Err(cause) => Poll::Ready(Err(cause)),
        });
        actor.wait(outcome.into_actor(self).map(move |outcome, agent, _| {
            match outcome {
                Ok(rest) => drop(agent.play(&step.occasion.scene, rest)),
                Err(cause) => agent.mind.outbox.failure = Some(cause),
            }
            agent.answer(&step);
        }));
    }
}

/// An agent's address, with its role's type hidden.
pub(super) trait Mailbox: Send + Sync {
    /// False if the role does not take this message.
    fn deliver(&self, envelope: &Envelope, scene: &Arc<Scene>) -> bool;
    fn step(&self, step: Step);
}

struct Address<R: Role> {
    address: Addr<Agent<R>>,
    routes: Arc<Routes<R>>,
}

pub(super) fn start<R: Role>(
    arbiter: &ArbiterHandle,
    mind: Mind,
    config: Arc<R::Config>,
    routes: Arc<Routes<R>>,
) -> Arc<dyn Mailbox> {
    Arc::new(Address {
        address: Agent::start_in_arbiter(arbiter, |_| Agent { role: None, config, mind }),
        routes,
    })
}

impl<R: Role> Mailbox for Address<R> {
    fn deliver(&self, envelope: &Envelope, scene: &Arc<Scene>) -> bool {
        let own =
            self.routes.couriers.iter().find(|(kind, _)| *kind == envelope.kind).map(|(_, courier)| *courier);
        own.or(self.routes.fallback).is_some_and(|courier| courier(&self.address, envelope, scene))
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
    hand_over(address, envelope.share::<M>(), envelope, scene)
}

pub(super) fn json_courier<R: On<AnyMessage>>(
    address: &Addr<Agent<R>>,
    envelope: &Envelope,
    scene: &Arc<Scene>,
) -> bool {
    let converted = || envelope.to_json().ok().map(|body| Arc::new(AnyMessage { kind: envelope.kind, body }));
    hand_over(address, envelope.share().or_else(converted), envelope, scene)
}

fn hand_over<R: On<M>, M: Message>(
    address: &Addr<Agent<R>>,
    message: Option<Arc<M>>,
    envelope: &Envelope,
    scene: &Arc<Scene>,
) -> bool {
    message
        .map(|message| address.do_send(Mail { message, from: envelope.from.id, scene: scene.clone() }))
        .is_some()
}
