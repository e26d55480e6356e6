//! The role of a Gamebots client's agent: it sends the client what its body senses, and carries out the commands.
//!
//! A bot is not a `Link`, as a process is. Its commands last over many ticks, its queries must be answered within
//! its turn, and a missed deadline is no reason to restart it. Its messages are made from its own percept, in its
//! own actor, so a client cannot be told more than any other agent.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use greenroom_agents::messages::{
    Advertise, Assign, Assignment, Callout, Claim, Dismiss, Invite, Muster, Report, Status,
};
use greenroom_agents::outsider::{Delivery, Liaison, Reply, Volunteer};
use greenroom_agents::reporter::Inference;
use greenroom_agents::runtime::{Context, Maker, On, Prepared, Role, Routes, Setup, Thoughts, Waiting};
use greenroom_agents::{Membership, Teammate};
use greenroom_ontology::Advert;
use greenroom_world::{AgentId, Channel, Problem, Side, Span, Utterance};
use schemars::JsonSchema;
use serde::Deserialize;

use super::async_messages::{self, AsyncMessages};
use super::command::{Command, Init, Outcome};
use super::connection::Connection;
use super::controller::Controller;
use super::ids::IdTable;
use super::view::BotView;
use super::wire::Lines;
use super::{batch, queries, teams};

/// Each `GETPATH` takes a search, so commands after this many stay queued until they are next read.
const MAX_PATHS_AT_ONCE: usize = 4;
const MAX_QUEUED_CHAT_LINES: usize = 16;
/// Reports are kept for the whole run, so they are rate-limited by a token bucket. A bot gains one token a tick.
const TOKENS_PER_REPORT: u32 = 5;
const MAX_REPORT_TOKENS: u32 = 20 * TOKENS_PER_REPORT;
/// In lock-step, a client that misses this many deadlines in a row is disconnected.
const MAX_MISSED_DEADLINES: u32 = 3;
/// How long a mediator is asked to wait for `ACCEPT` or `DECLINE`. It is enough for a client to find a path first.
const ANSWERS_WITHIN: Span = Span::seconds(2);
/// Half a tick. A `DONE` whose time is further behind than this is for an earlier batch.
const DONE_TOLERANCE_SECONDS: f64 = 0.05;

/// A client of the Gamebots port.
#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct BotConfig {
    #[serde(skip)]
    pub(super) link: Prepared<BotLink>,
    #[serde(skip)]
    inference: Prepared<Maker<dyn Inference>>,
}

/// The client that a bot stands for, and how long the run waits for it.
#[derive(Clone)]
pub(super) struct BotLink {
    pub(super) connection: Arc<Connection>,
    pub(super) ids: Arc<IdTable>,
    pub(super) init: Init,
    pub(super) side: Side,
    /// In lock-step, how long the world waits for the client's `DONE`. `None` in real time.
    pub(super) deadline: Option<Span>,
    /// In real time, the moment until which an answer to this tick's batch still counts for this tick.
    pub(super) listens_until: Arc<Mutex<Option<Instant>>>,
}

impl BotLink {
    /// The end of this tick's wait for a quick answer, unless that has passed.
    fn answer_window_end(&self) -> Option<Instant> {
        let end = *self.listens_until.lock().unwrap_or_else(PoisonError::into_inner);
        end.filter(|end| *end > Instant::now())
    }
}

pub(super) struct Bot {
    /// Shared with the future that waits for the client.
    state: Rc<RefCell<BotState>>,
    async_messages: AsyncMessages,
    liaison: Liaison,
    assignment: Assignment,
    /// Whether the body had a load to deliver in the last tick.
    had_load: bool,
    /// Whether this tick's action is put off until the client has had time to answer.
    must_wait: bool,
}

/// Everything that a command can read or change.
struct BotState {
    client: BotLink,
    view: BotView,
    controller: Controller,
    queued_chat: VecDeque<Utterance>,
    queued_reports: Vec<Claim>,
    /// The latest `ACCEPT` or `DECLINE` of this tick.
    reply: Option<Reply>,
    report_tokens: u32,
    missed_deadlines: u32,
}

impl Role for Bot {
    type Config = BotConfig;

    fn prepare(config: &mut BotConfig, setup: &mut Setup) -> Result<(), Problem> {
        config.inference.set(setup.inference());
        Ok(())
    }

    fn new(config: &BotConfig) -> Self {
        let client = config.link.get().clone();
        let state = BotState {
            view: BotView::new(client.ids.clone()),
            client,
            controller: Controller::default(),
            queued_chat: VecDeque::new(),
            queued_reports: Vec::new(),
            reply: None,
            report_tokens: MAX_REPORT_TOKENS,
            missed_deadlines: 0,
        };
        Self {
            state: Rc::new(RefCell::new(state)),
            async_messages: AsyncMessages::default(),
            liaison: Liaison::new(
                config.inference.get()(),
                Volunteer::new(Advert::default(), ANSWERS_WITHIN),
            ),
            assignment: Assignment::default(),
            had_load: false,
            must_wait: false,
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Assign>().sends::<Report>().sends::<Status>().sends::<Callout>();
        routes.sends::<Advertise>().teams();
    }

    fn step(&mut self, cx: &mut Context) {
        let delivery = Delivery::of(cx);
        if !self.had_load
            && let Some(delivery) = delivery
        {
            self.send(|ids, lines| teams::write_delivery(ids, delivery, lines));
        }
        self.had_load = delivery.is_some();

        let state = &mut *self.state.borrow_mut();
        let is_lock_step = state.client.deadline.is_some();
        // Commands name what was in the last batch, so they are read before the view moves on. If there was no
        // batch, they are read after, when the bot may have a body to carry them out.
        let had_batch = state.view.percept.body.is_some();
        if !is_lock_step && had_batch {
            state.execute_queued_commands();
        }
        state.send_percept(&mut self.async_messages, cx);
        if !is_lock_step && !had_batch {
            state.execute_queued_commands();
        }

        let is_reporter = cx.me().side == Side::Green;
        if is_reporter && state.client.init.auto_report {
            for claim in self.liaison.notice(cx) {
                cx.report(claim);
            }
        }
        // An editor would otherwise deploy a client that has never heard of assignments.
        if !is_reporter || state.client.init.takes_assignments {
            self.liaison.announce_position(cx, self.assignment);
        }
        self.liaison.inform_mediator(cx);
        let is_alive = cx.percept().body.is_some();
        self.must_wait = is_alive && (is_lock_step || state.client.answer_window_end().is_some());
        if !self.must_wait {
            state.act(&mut self.liaison.volunteer, cx);
        }
    }

    fn wait(&mut self) -> Option<Waiting<Self>> {
        type Resumption = Box<dyn FnOnce(&mut Bot, &mut Context)>;
        if !std::mem::take(&mut self.must_wait) {
            return None;
        }
        let state = self.state.clone();
        let client = state.borrow().client.clone();
        Some(Box::pin(async move {
            match client.deadline {
                Some(deadline) => wait_for_done(&state, &client.connection, deadline).await,
                None => {
                    let end = client.answer_window_end().unwrap_or_else(Instant::now);
                    tokio::time::sleep_until(end.into()).await;
                    state.borrow_mut().execute_queued_commands();
                }
            }
            let act: Resumption =
                Box::new(|bot, cx| bot.state.borrow_mut().act(&mut bot.liaison.volunteer, cx));
            act
        }))
    }

    fn explain(&self, _: &Context) -> Thoughts {
        Thoughts::doing("whatever its client commands")
    }
}

/// A turn in lock-step: executes commands as they come, until `DONE` or the deadline.
async fn wait_for_done(state: &RefCell<BotState>, connection: &Connection, deadline: Span) {
    let turn = async {
        while let Some(command) = connection.next_command().await {
            if state.borrow().ends_turn(&command) {
                break;
            }
            state.borrow_mut().execute(command);
            // Yields now and then, so that the timeout fires even in a flood of commands.
            tokio::task::coop::consume_budget().await;
        }
    };
    match tokio::time::timeout(Duration::from_secs_f64(deadline.as_seconds()), turn).await {
        Ok(()) => state.borrow_mut().missed_deadlines = 0,
        Err(_) => state.borrow_mut().miss_deadline(deadline),
    }
}

impl On<Assign> for Bot {
    fn on(&mut self, order: &Assign, _: AgentId, _: &mut Context) {
        self.assignment = order.assignment;
        self.send(|ids, lines| async_messages::write_assignment(ids, order, lines));
    }
}

impl Teammate for Bot {
    fn membership(&mut self) -> &mut Membership {
        &mut self.liaison.volunteer.membership
    }

    fn invited(&mut self, invite: &Invite, mediator: AgentId, cx: &mut Context) {
        if let Some(open) = self.liaison.volunteer.invited(invite, mediator, cx) {
            self.send(|ids, lines| teams::write_invitation(ids, &open, lines));
        }
    }

    fn mustered(&mut self, _: &Muster, cx: &mut Context) {
        if let Some(duty) = self.liaison.volunteer.view(cx).duty {
            self.send(|ids, lines| teams::write_muster(ids, &duty, lines));
        }
    }

    fn dismissed(&mut self, dismiss: &Dismiss, mediator: AgentId, cx: &mut Context) {
        self.liaison.volunteer.dismissed(dismiss, mediator);
        if Volunteer::is_listed(cx) {
            self.send(|_, lines| teams::write_dismissal(dismiss, lines));
        }
    }
}

impl Bot {
    /// Sends the client the lines that `write` adds.
    fn send(&self, write: impl FnOnce(&IdTable, &mut Lines)) {
        let client = &self.state.borrow().client;
        let mut lines = Lines::default();
        write(&client.ids, &mut lines);
        client.connection.send(&lines);
    }
}

impl BotState {
    /// Sends this tick's asynchronous messages, and its batch unless the bot is dead or the client is behind.
    fn send_percept(&mut self, async_messages: &mut AsyncMessages, cx: &Context) {
        let mut lines = Lines::default();
        async_messages.update_view_and_write(&mut self.view, cx, &mut lines);
        if let Some(body) = &cx.percept().body
            && self.client.connection.is_keeping_up()
        {
            batch::write(&self.view, body, self.controller.pitch, &mut lines);
        }
        self.client.connection.send_batch(&lines);
    }

    fn execute_queued_commands(&mut self) {
        let mut paths = 0;
        for _ in 0..Connection::MAX_COMMANDS {
            let Some(command) = self.client.connection.take_command() else { return };
            if matches!(command, Command::GetPath { .. }) {
                paths += 1;
            }
            self.execute(command);
            if paths == MAX_PATHS_AT_ONCE {
                return;
            }
        }
    }

    /// Whether a command is a `DONE` for the latest batch.
    fn ends_turn(&self, command: &Command) -> bool {
        let Command::Done(time) = command else { return false };
        time.is_none_or(|time| time > self.view.percept.time.as_seconds() - DONE_TOLERANCE_SECONDS)
    }

    /// Carries out a command and sends any answer. If it has no effect, the wire log says why.
    fn execute(&mut self, command: Command) {
        let name = command.name();
        let mut answer = Lines::default();
        let outcome = match command {
            Command::Done(_) => return,
            Command::GetPath { id, aim } => queries::get_path(&id, &aim, &mut self.view, &mut answer),
            Command::CheckReach { id, aim } => queries::check_reach(&id, &aim, &self.view, &mut answer),
            Command::Message(line) => self.queue_chat(line),
            Command::Report { kind, subject, player } => {
                self.queue_report(&kind, &subject, player.as_deref())
            }
            Command::Reply(reply) => {
                self.reply = Some(reply);
                Ok(())
            }
            control => self.controller.execute(control, &self.view),
        };
        let connection = &self.client.connection;
        connection.send(&answer);
        if let Err(reason) = outcome {
            connection.log_note(format_args!("{name} came to nothing: {reason}"));
        }
    }

    fn queue_chat(&mut self, line: Utterance) -> Outcome {
        if line.text.is_empty() {
            return Err("it has no Text");
        }
        if self.queued_chat.len() == MAX_QUEUED_CHAT_LINES {
            return Err("too many lines are waiting to be said");
        }
        self.queued_chat.push_back(line);
        Ok(())
    }

    fn queue_report(&mut self, kind: &str, subject: &str, player: Option<&str>) -> Outcome {
        if self.client.side != Side::Green {
            return Err("only team 2 reports");
        }
        if self.report_tokens < TOKENS_PER_REPORT {
            return Err("it has reported too often");
        }
        self.queued_reports.push(queries::resolve_claim(kind, subject, player, &self.client.ids)?);
        self.report_tokens -= TOKENS_PER_REPORT;
        Ok(())
    }

    fn miss_deadline(&mut self, deadline: Span) {
        self.missed_deadlines += 1;
        self.client.connection.mark_live();
        if self.missed_deadlines == MAX_MISSED_DEADLINES {
            self.client.connection.disconnect(&format!(
                "it sent no DONE within {deadline} of {MAX_MISSED_DEADLINES} batches in a row; \
                 send one after each, or raise --deadline"
            ));
        }
    }

    /// Gives this tick's action, answers the mediator, files the queued reports, and says one queued line.
    fn act(&mut self, volunteer: &mut Volunteer, cx: &mut Context) {
        self.controller.act(&self.view, cx);
        if let Some(reply) = self.reply.take()
            && let Err(reason) = volunteer.reply(reply, cx)
        {
            let name = Command::Reply(reply).name();
            self.client.connection.log_note(format_args!("{name} came to nothing: {reason}"));
        }
        self.report_tokens = (self.report_tokens + 1).min(MAX_REPORT_TOKENS);
        for claim in self.queued_reports.drain(..) {
            cx.report(claim);
        }
        if cx.percept().body.is_some()
            && let Some(line) = self.queued_chat.pop_front()
        {
            self.say(&line, cx);
        }
    }

    fn say(&self, line: &Utterance, cx: &mut Context) {
        let is_for_side = line.channel == Channel::Side;
        if is_for_side {
            cx.say_to_side(&line.text);
        } else {
            cx.say(&line.text);
        }
        // The original server sent a line to its speaker too.
        let mut echo = Lines::default();
        async_messages::write_chat(&self.client.ids, cx.id(), is_for_side, &line.text, &mut echo);
        self.client.connection.send(&echo);
    }
}
