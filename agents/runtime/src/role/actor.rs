//! The actix actor around a role. It hands the role its messages and steps, catches its panics, and passes its
//! outbox to the scheduler.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;

use actix::{Actor, ActorFutureExt, AsyncContext, Handler, WrapFuture};
use greenroom_world::{AgentId, Percept, Rng, Scene, Senses, Time, guarded};
use tracing::level_filters::LevelFilter;

use super::answers::{Answer, AnswerQueue};
use super::{On, Role, Waiting};
use crate::context::Context;
use crate::directory::{Directory, Profile};
use crate::lookout::Lookout;
use crate::message::Message;
use crate::offers::Offer;
use crate::outbox::{Outbox, Wake};
use crate::outside::{Asker, Outside};
use crate::setting::Setting;
use crate::thoughts::Thoughts;

const TOLD_OF_EVENTS: &str = "annotations have told it of events, so it may not report or publish; add `reporter` \
                              to its group's `offers` to keep those from it, or `truth` to allow them";

/// What the agents of one thread share.
pub(crate) struct ThreadShared {
    pub(crate) setting: Arc<Setting>,
    pub(crate) directory: Arc<Directory>,
    pub(crate) answers: AnswerQueue,
    pub(crate) outside: Arc<Outside>,
    /// The run's tracing span. A span is current only on the thread that entered it, so agents name it as a parent.
    pub(crate) run_span: tracing::Span,
}

/// The part of an agent that outlives a restart of its role.
pub(crate) struct AgentState {
    profile: Arc<Profile>,
    shared: Arc<ThreadShared>,
    rng: Rng,
    /// The last number that the agent gave a story or a team.
    last_number: u64,
    /// The percept is worked out once a tick, when it is first needed.
    percept: Percept,
    perceived_at: Option<Time>,
    /// The senses that the percept was worked out for.
    senses: Senses,
    /// The last [round](StepInput::thoughts_round) in which the role explained itself.
    explained_in_round: Option<u64>,
    /// The index that the agent's body last had in the scene, which saves a search.
    body_index: usize,
    /// Whether an annotation has ever told the agent of an event.
    was_told_of_event: bool,
    outbox: Box<Outbox>,
    asker: Option<Asker>,
}

impl AgentState {
    pub(crate) fn new(profile: Arc<Profile>, shared: Arc<ThreadShared>, rng: Rng, last_number: u64) -> Self {
        Self {
            profile,
            shared,
            rng,
            last_number,
            percept: Percept::default(),
            perceived_at: None,
            senses: Senses::ALL,
            explained_in_round: None,
            body_index: 0,
            was_told_of_event: false,
            outbox: Box::default(),
            asker: None,
        }
    }

    fn context(&mut self, role: &impl Role, scene: &Scene) -> Context<'_> {
        if self.perceived_at != Some(scene.time) {
            self.perceived_at = Some(scene.time);
            let stage = &self.shared.setting.stage;
            self.senses = role.senses();
            scene.perceive_only(self.senses, self.profile.id, &mut self.body_index, stage, &mut self.percept);
            self.was_told_of_event |= self.percept.annotations.iter().any(|reading| reading.is_passing);
        }
        Context {
            me: &self.profile,
            percept: &self.percept,
            setting: &self.shared.setting,
            directory: &self.shared.directory,
            rng: &mut self.rng,
            last_number: &mut self.last_number,
            outbox: &mut self.outbox,
            outside: &self.shared.outside,
            asker: &mut self.asker,
        }
    }

    /// The role's account of itself, with all that its body has in sight, whether the role reads that or not.
    fn explain(&mut self, role: &impl Role, scene: &Scene) -> Thoughts {
        let thoughts = role.explain(&self.context(role, scene));
        if self.senses == Senses::ALL {
            return thoughts.with_sights(&self.percept);
        }
        let mut whole = Percept::default();
        scene.perceive(self.profile.id, &self.shared.setting.stage, &mut whole);
        thoughts.with_sights(&whole)
    }

    /// The span for all that the role logs, if debug logging is on. Even a disabled span would take a twentieth of a
    /// simple role's step.
    fn span(&self, time: Time) -> Option<tracing::Span> {
        if LevelFilter::current() < LevelFilter::DEBUG {
            return None;
        }
        Some(tracing::debug_span!(
            parent: &self.shared.run_span,
            "agent",
            tick = time.tick(),
            agent = %self.profile.id,
            uuid = %self.profile.uuid,
        ))
    }
}

/// Tells an agent that its mail for this tick is complete, and that it must answer.
pub(crate) struct Step {
    /// The agent's index in the scheduler's list, which comes back with the answer.
    pub(crate) agent_index: usize,
    pub(crate) is_last: bool,
    pub(crate) input: Arc<StepInput>,
}

impl actix::Message for Step {
    type Result = ();
}

/// The part of a step that is the same for all agents. Each thread gets its own copy, so that no two threads
/// contend for one reference count.
#[derive(Clone)]
pub(crate) struct StepInput {
    pub(crate) scene: Arc<Scene>,
    pub(crate) is_run_over: bool,
    /// The number of the current round of asking for thoughts, if anybody asks. An agent explains itself in its
    /// first step of each round.
    pub(crate) thoughts_round: Option<u64>,
}

/// A message from another agent, with the scene of the tick in which it arrives.
pub(super) struct Mail<M> {
    pub(super) message: Arc<M>,
    pub(super) from: AgentId,
    pub(super) scene: Arc<Scene>,
}

impl<M> actix::Message for Mail<M> {
    type Result = ();
}

/// The actor of an agent that plays `R`.
pub(super) struct Agent<R: Role> {
    /// The role is made on the agent's own thread when it is first needed, so that it need not be `Send`.
    role: Option<Box<R>>,
    config: Arc<R::Config>,
    state: AgentState,
}

impl<R: Role> Actor for Agent<R> {
    type Context = actix::Context<Self>;
}

impl<R: Role> Agent<R> {
    pub(super) fn new(config: Arc<R::Config>, state: AgentState) -> Self {
        Self { role: None, config, state }
    }

    /// Runs some of the role's code, and records a panic as a failure. A role that has failed in this tick is not
    /// called again until the next.
    fn call_role<T>(&mut self, scene: &Scene, call: impl FnOnce(&mut R, &mut Context) -> T) -> Option<T> {
        if self.state.outbox.failure.is_some() {
            return None;
        }
        let _span = self.state.span(scene.time).map(tracing::Span::entered);
        let result = guarded(|| {
            let role = self.role.get_or_insert_with(|| Box::new(R::new(&self.config)));
            let mut cx = self.state.context(role.as_ref(), scene);
            call(role, &mut cx)
        });
        match result {
            Ok(value) => Some(value),
            Err(cause) => {
                self.state.outbox.failure = Some(cause);
                None
            }
        }
    }

    /// Answers once the role's work outside the run is done. Only this actor waits, so all agents with such work
    /// do it at the same time.
    fn answer_after(&mut self, mut waiting: Waiting<R>, step: Step, actor: &mut actix::Context<Self>) {
        let span = self.state.span(step.input.scene.time);
        let outcome = poll_fn(move |task| {
            let _span = span.as_ref().map(tracing::Span::enter);
            match guarded(|| waiting.as_mut().poll(task)) {
                Ok(progress) => progress.map(Ok),
                Err(cause) => Poll::Ready(Err(cause)),
            }
        });
        actor.wait(outcome.into_actor(self).map(move |outcome, agent, _| {
            match outcome {
                Ok(rest_of_step) => {
                    agent.call_role(&step.input.scene, rest_of_step);
                }
                Err(cause) => agent.state.outbox.failure = Some(cause),
            }
            agent.answer(&step);
        }));
    }

    /// Passes the outbox to the scheduler. A role that has failed or finished is dropped.
    fn answer(&mut self, step: &Step) {
        let mut outbox = std::mem::take(&mut self.state.outbox);
        outbox.answers = self.state.asker.as_ref().map(|asker| Box::new(asker.take_step()));
        // Claims are scored as what the agent worked out, so one that was told of events may make none.
        if self.state.was_told_of_event
            && outbox.has_claims()
            && !self.state.profile.offers.contains(&Offer::TRUTH)
        {
            outbox.failure.get_or_insert_with(|| TOLD_OF_EVENTS.to_owned());
        }
        if let Wake::OnChange(_) = outbox.wake {
            let AgentState { senses, body_index, .. } = self.state;
            outbox.lookout =
                Some(Box::new(Lookout { percept: self.state.percept.clone(), senses, body_index }));
        }
        let round = step.input.thoughts_round;
        // An agent that only answers messages, or is dead, may not step again for long, so this may be its last word.
        let is_last_word = match outbox.wake {
            Wake::OnMessage => !self.state.profile.has_body,
            Wake::OnChange(latest) => latest.is_none() || self.state.percept.body.is_none(),
            Wake::NextTick | Wake::At(_) => false,
        };
        if round.is_some() && (round != self.state.explained_in_round || is_last_word) {
            self.state.explained_in_round = round;
            if outbox.failure.is_none()
                && let Some(role) = &self.role
            {
                // Being watched must not change a run, so a panic here is no failure of the agent's.
                let scene = &step.input.scene;
                outbox.thoughts = guarded(|| Box::new(self.state.explain(role.as_ref(), scene))).ok();
            }
        }
        if outbox.failure.is_some() || step.is_last {
            // A broken role may panic again as it is dropped; the first cause is the one to tell.
            let _ = guarded(|| drop(self.role.take()));
        }
        let answer = Answer { agent_index: step.agent_index, outbox, last_number: self.state.last_number };
        self.state.shared.answers.push(answer);
    }
}

impl<R: On<M>, M: Message> Handler<Mail<M>> for Agent<R> {
    type Result = ();

    fn handle(&mut self, mail: Mail<M>, _: &mut Self::Context) {
        self.call_role(&mail.scene, |role, cx| role.on(&mail.message, mail.from, cx));
    }
}

impl<R: Role> Handler<Step> for Agent<R> {
    type Result = ();

    fn handle(&mut self, step: Step, actor: &mut Self::Context) {
        self.state.outbox.is_last_step = step.is_last;
        self.state.outbox.is_run_over = step.input.is_run_over;
        let waiting = self.call_role(&step.input.scene, |role, cx| {
            if step.is_last {
                role.finish(cx);
            } else {
                role.step(cx);
            }
            role.wait()
        });
        match waiting.flatten() {
            Some(waiting) => self.answer_after(waiting, step, actor),
            None => self.answer(&step),
        }
    }
}
