//! The scheduler keeps the agents that are in the society now, and takes them through each tick in lock-step.
//!
//! It delivers their mail, sends each a step, and waits for all the answers. It then applies the answers in order of
//! name, so that the result does not depend on threads.

mod adverts;
mod delivery;
mod finishing;
mod joining;
mod outboxes;

use greenroom_world::Name;
use greenroom_world::games::Credentials;
use std::collections::BTreeMap;
use std::sync::Arc;

use actix::ArbiterHandle;
use greenroom_world::{Advance, AgentId, Percept, Scene, Span, Time};

use crate::blueprint::Cast;
use crate::directory::{Directory, Profile};
use crate::lookout::Lookout;
use crate::messages::Advertise;
use crate::network::SimulatedNetwork;
use crate::outbox::{Outbox, Wake};
use crate::outside::{Outside, StepAnswers};
use crate::population::{AgentRecord, Population};
use crate::role::{Answer, AnswerQueue, Mailbox, Step, StepInput, ThreadShared};
use crate::setting::Setting;
use crate::tick::{Notice, Tick};

/// The index of the thread on which the scheduler itself runs.
const OWN_THREAD: usize = 0;

pub(crate) struct Scheduler {
    /// The agents that are in the society now, in order of name.
    agents: Vec<RunningAgent>,
    population: Population,
    setting: Arc<Setting>,
    directory: Arc<Directory>,
    /// The credentials of each group and set of offers that has had a body.
    credentials: BTreeMap<(Name, Vec<Name>), Arc<Credentials>>,
    /// These two are reused between ticks, to avoid allocations.
    answer_buffer: Vec<Answer>,
    percept_buffer: Percept,
    /// This is `None` if the network has no limit and no fault.
    network: Option<SimulatedNetwork>,
    threads: Vec<Thread>,
    /// How many actors have been started. They are dealt to the threads round-robin.
    actors_started: usize,
    /// How many ticks pass between two rounds of asking agents for their thoughts, if anybody asks.
    pub(crate) thoughts_every_ticks: Option<u64>,
    seed: u64,
}

struct Thread {
    arbiter: ArbiterHandle,
    shared: Arc<ThreadShared>,
}

/// An agent whose actor is running.
struct RunningAgent {
    profile: Arc<Profile>,
    record: AgentRecord,
    mailbox: Arc<dyn Mailbox>,
    thread_index: usize,
    wake: Wake,
    lookout: Option<Box<Lookout>>,
    leaves_at: Option<Time>,
    /// Whether the agent will stay away even if it churns.
    leaves_for_good: bool,
    has_advertised: bool,
    /// The last advert that the agent sent itself, which takes the place of its group's.
    own_advert: Option<Advertise>,
    /// The agent's answer to this step, kept here until all the others have come.
    outbox: Option<Box<Outbox>>,
}

/// What an agent is asked to do in a tick.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Skip,
    Step,
    Finish,
}

impl RunningAgent {
    fn is_leaving(&self, now: Time) -> bool {
        self.leaves_at.is_some_and(|time| time <= now)
    }

    fn turn_at(&self, now: Time) -> Turn {
        if self.is_leaving(now) {
            Turn::Finish
        } else if self.wake.is_due(now) {
            Turn::Step
        } else {
            Turn::Skip
        }
    }
}

impl Scheduler {
    /// A scheduler with no agents running yet. The first arbiter must be that of the calling thread. The tracing
    /// span that is current becomes the parent of every agent's.
    pub(crate) fn new(
        setting: Arc<Setting>,
        cast: &Cast,
        seed: u64,
        outside: &Arc<Outside>,
        arbiters: Vec<ArbiterHandle>,
    ) -> Self {
        let directory = Arc::new(Directory::new(&setting.offer_rules));
        let mut threads = Vec::new();
        for arbiter in arbiters {
            let shared = ThreadShared {
                setting: setting.clone(),
                directory: directory.clone(),
                answers: AnswerQueue::default(),
                outside: outside.clone(),
                run_span: tracing::Span::current(),
            };
            threads.push(Thread { arbiter, shared: Arc::new(shared) });
        }
        let network = SimulatedNetwork::of(cast, &setting.stage.space, seed);
        Self {
            agents: Vec::new(),
            population: Population::new(cast, seed),
            setting,
            directory,
            credentials: BTreeMap::new(),
            answer_buffer: Vec::new(),
            percept_buffer: Percept::default(),
            network,
            threads,
            actors_started: 0,
            thoughts_every_ticks: None,
            seed,
        }
    }

    /// Plays the agents' half of the tick after `last`. Returns the account so far, and what the world is to do.
    pub(crate) async fn play_tick(&mut self, last: &mut Tick) -> (Tick, Advance) {
        let now = last.scene.time;
        let mut tick = self.begin_tick(last);
        self.wake_on_changes(&tick.scene);
        let mut advance = self.step_agents(&mut tick, false, |agent| agent.turn_at(now)).await;
        self.start_arrivals(now + Span::TICK, &mut tick, &mut advance);
        self.add_adverts(now, &mut tick);
        if let Some(network) = &mut self.network {
            let joins = tick.notices.iter().filter(|(_, notice)| matches!(notice, Notice::Joined(_)));
            network.add_newcomers(&Vec::from_iter(joins.map(|(agent, _)| agent.id)), &tick.scene);
            network.transmit(&mut tick);
        }
        (tick, advance)
    }

    /// Wakes each agent that sleeps until its percept changes, if that has happened.
    fn wake_on_changes(&mut self, scene: &Scene) {
        for agent in &mut self.agents {
            if let Some(lookout) = &mut agent.lookout
                && !agent.wake.is_due(scene.time)
                && lookout.sees_change(agent.profile.id, scene, &self.setting.stage, &mut self.percept_buffer)
            {
                agent.wake = Wake::NextTick;
            }
        }
    }

    fn index_of(&self, agent: AgentId) -> Option<usize> {
        self.agents.binary_search_by_key(&agent, |running| running.profile.id).ok()
    }

    /// Has each agent take the turn that `turn_of` gives it, and applies the answers.
    async fn step_agents(
        &mut self,
        tick: &mut Tick,
        is_run_over: bool,
        turn_of: impl Fn(&RunningAgent) -> Turn,
    ) -> Advance {
        let now = tick.scene.time;
        let thoughts_round = self.thoughts_every_ticks.map(|every| now.tick() / every);
        let input = StepInput { scene: tick.scene.clone(), is_run_over, thoughts_round };
        let steps_by_thread = self.send_steps(&input, turn_of);

        let mut advance = Advance::default();
        advance.actions.reserve(steps_by_thread.iter().sum());
        self.gather_answers(steps_by_thread).await;
        self.apply_answers(is_run_over, tick, &mut advance);
        advance
    }

    /// Returns how many steps went to each thread. The scheduler's own thread comes last, so that the others can
    /// start sooner.
    fn send_steps(&self, input: &StepInput, turn_of: impl Fn(&RunningAgent) -> Turn) -> Vec<usize> {
        let mut steps_by_thread = vec![0; self.threads.len()];
        for (thread_index, thread) in self.threads.iter().enumerate().rev() {
            let input = Arc::new(input.clone());
            let mut batch = Vec::new();
            for (agent_index, agent) in self.agents.iter().enumerate() {
                if agent.thread_index != thread_index {
                    continue;
                }
                let turn = turn_of(agent);
                if turn == Turn::Skip {
                    continue;
                }
                steps_by_thread[thread_index] += 1;
                let step = Step { agent_index, is_last: turn == Turn::Finish, input: input.clone() };
                if thread_index == OWN_THREAD {
                    agent.mailbox.step(step);
                } else {
                    batch.push((agent.mailbox.clone(), step));
                }
            }
            if thread_index != OWN_THREAD {
                // Waking an actor from another thread is slow, so each thread sends its own agents their steps.
                thread.arbiter.spawn_fn(|| {
                    for (mailbox, step) in batch {
                        mailbox.step(step);
                    }
                });
            }
        }
        steps_by_thread
    }

    /// Waits for an answer to every step. Answers come in any order, so each is only stored for now.
    async fn gather_answers(&mut self, steps_by_thread: Vec<usize>) {
        for (thread, count) in self.threads.iter().zip(steps_by_thread) {
            thread.shared.answers.gather(count, &mut self.answer_buffer).await;
            for answer in self.answer_buffer.drain(..) {
                let agent = &mut self.agents[answer.agent_index];
                agent.outbox = Some(answer.outbox);
                agent.record.last_number = answer.last_number;
            }
        }
    }

    /// Applies the stored answers in order of name, and then removes the agents that have left or been retired.
    fn apply_answers(&mut self, is_run_over: bool, tick: &mut Tick, advance: &mut Advance) {
        let now = tick.scene.time;
        let mut departures = Vec::new();
        for index in 0..self.agents.len() {
            let agent = &mut self.agents[index];
            let Some(mut outbox) = agent.outbox.take() else { continue };
            let is_leaving = !is_run_over && agent.is_leaving(now);
            let mut is_fatal = false;
            if let Some(answers) = outbox.answers.take() {
                let StepAnswers { exchanges, departure, .. } = *answers;
                if let Some(how) = departure {
                    tick.departure.get_or_insert((agent.profile.id, how));
                    continue;
                }
                is_fatal = answers.is_fatal;
                tick.exchanges.extend(exchanges.into_iter().map(|exchange| (agent.profile.group, exchange)));
            }

            if let Some(cause) = outbox.failure.take() {
                let has_later_step = !is_run_over && !is_leaving;
                if has_later_step && !is_fatal && agent.record.restarts_left > 0 {
                    agent.record.restarts_left -= 1;
                    agent.wake = Wake::NextTick;
                    tick.notices.push((agent.profile.clone(), Notice::Restarted(cause)));
                } else {
                    departures.push((index, Notice::Retired(cause)));
                }
                continue;
            }
            self.apply_outbox(index, outbox, tick, advance);
            if is_leaving {
                departures.push((index, Notice::Left));
            }
        }
        // Each removal moves the later agents down by one.
        for (already_removed, (index, notice)) in departures.into_iter().enumerate() {
            self.remove_agent(index - already_removed, notice, tick, advance);
        }
    }
}
