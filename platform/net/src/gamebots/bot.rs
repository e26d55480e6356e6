//! The role of a client's agent: it sends what its body senses, and does as it is told.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use greenroom_agents::messages::{Assign, Assignment, Callout, Claim, Report, Status};
use greenroom_agents::outsider::Liaison;
use greenroom_agents::reporter::Inference;
use greenroom_agents::runtime::{Context, Maker, On, Prepared, Role, Routes, Setup, Thoughts, Waiting};
use greenroom_world::{AgentId, Channel, Problem, Side, Span, Utterance};
use schemars::JsonSchema;
use serde::Deserialize;

use super::atlas::Atlas;
use super::command::{Command, Init};
use super::connection::Connection;
use super::notices::Notices;
use super::outlook::Outlook;
use super::pilot::Pilot;
use super::wire::Lines;
use super::{batch, notices, questions};

/// More must wait, since a route takes a search.
const MAX_PATHS_AT_ONCE: usize = 4;
const MAX_UNSAID_LINES: usize = 16;
/// Reports are kept for the whole run, so a bot earns the right to one with each half second, and can save up.
const REPORT_COSTS_TICKS: u32 = 5;
const MAX_SAVED_TICKS: u32 = 20 * REPORT_COSTS_TICKS;
const MAX_MISSED_IN_A_ROW: u32 = 3;

/// A client of the Gamebots port.
#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct BotConfig {
    #[serde(skip)]
    pub(super) berth: Prepared<Berth>,
    #[serde(skip)]
    inference: Prepared<Maker<dyn Inference>>,
}

#[derive(Clone)]
pub(super) struct Berth {
    pub(super) connection: Arc<Connection>,
    pub(super) atlas: Arc<Atlas>,
    pub(super) init: Init,
    /// In lock-step, how long the world waits for it.
    pub(super) deadline: Option<Span>,
    /// In real time, until when an answer to this tick's batch still counts for this tick.
    pub(super) listens_until: Arc<Mutex<Option<Instant>>>,
}

impl Berth {
    fn listens_until(&self) -> Option<Instant> {
        self.listens_until
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .filter(|time| *time > Instant::now())
    }
}

pub(super) struct Bot {
    /// Shared with the future that awaits its turn.
    helm: Rc<RefCell<Helm>>,
    notices: Notices,
    liaison: Liaison,
    assignment: Assignment,
    is_awaited: bool,
}

/// All that a command can touch.
struct Helm {
    berth: Berth,
    outlook: Outlook,
    pilot: Pilot,
    unsaid: VecDeque<Utterance>,
    unfiled: Vec<Claim>,
    saved_ticks: u32,
    missed_in_a_row: u32,
}

impl Role for Bot {
    type Config = BotConfig;

    fn prepare(config: &mut BotConfig, setup: &mut Setup) -> Result<(), Problem> {
        config.inference.set(setup.inference());
        Ok(())
    }

    fn new(config: &BotConfig) -> Self {
        let (berth, (pilot, unsaid, unfiled)) = (config.berth.get().clone(), Default::default());
        let outlook = Outlook::new(berth.atlas.clone());
        let helm =
            Helm { berth, outlook, pilot, unsaid, unfiled, saved_ticks: MAX_SAVED_TICKS, missed_in_a_row: 0 };
        Self {
            helm: Rc::new(RefCell::new(helm)),
            notices: Notices::default(),
            liaison: Liaison::new(config.inference.get()()),
            assignment: Assignment::default(),
            is_awaited: false,
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Assign>().sends::<Report>().sends::<Status>().sends::<Callout>();
    }

    fn step(&mut self, cx: &mut Context) {
        let helm = &mut *self.helm.borrow_mut();
        let Berth { init: Init { auto_report, takes_assignments, .. }, deadline, .. } = helm.berth;
        // Commands name what was in the last batch, so they are taken before the next.
        let had_batch = helm.outlook.percept.body.is_some();
        if deadline.is_none() && had_batch {
            helm.take_commands();
        }
        helm.show(&mut self.notices, cx);
        if deadline.is_none() && !had_batch {
            helm.take_commands();
        }

        let is_reporter = cx.me().side == Side::Green;
        if is_reporter && auto_report {
            self.liaison.notice(cx).into_iter().for_each(|claim| cx.report(claim));
        }
        // An editor would count on a client that has never heard of assignments.
        if !is_reporter || takes_assignments {
            self.liaison.call_in(cx, self.assignment);
        }
        self.is_awaited =
            (deadline.is_some() || helm.berth.listens_until().is_some()) && cx.percept().body.is_some();
        if !self.is_awaited {
            helm.act(cx);
        }
    }

    fn wait(&mut self) -> Option<Waiting<Self>> {
        type Resumption = Box<dyn FnOnce(&mut Bot, &mut Context)>;
        let helm = std::mem::take(&mut self.is_awaited).then(|| self.helm.clone())?;
        let berth = helm.borrow().berth.clone();
        let act: Resumption = Box::new(|bot, cx| bot.helm.borrow_mut().act(cx));
        Some(Box::pin(async move {
            let Berth { connection, deadline: Some(deadline), .. } = berth else {
                tokio::time::sleep_until(berth.listens_until().unwrap_or_else(Instant::now).into()).await;
                helm.borrow_mut().take_commands();
                return act;
            };
            let turn = async {
                while let Some(command) = connection.next_command().await
                    && !helm.borrow_mut().obey(command)
                {
                    // A flood of commands must let the deadline strike.
                    tokio::task::coop::consume_budget().await;
                }
            };
            let is_in_time =
                tokio::time::timeout(Duration::from_secs_f64(deadline.as_seconds()), turn).await.is_ok();
            helm.borrow_mut().note_turn(is_in_time, deadline);
            act
        }))
    }

    fn explain(&self, _: &Context) -> Thoughts {
        Thoughts::doing("whatever its client commands")
    }
}

impl On<Assign> for Bot {
    fn on(&mut self, order: &Assign, _: AgentId, _: &mut Context) {
        let (Berth { connection, atlas, .. }, mut lines) = (&self.helm.borrow().berth, Lines::default());
        self.assignment = order.assignment;
        notices::assignment(atlas, order, &mut lines);
        connection.send(&lines);
    }
}

impl Helm {
    fn show(&mut self, notices: &mut Notices, cx: &Context) {
        let mut lines = Lines::default();
        notices.tell(&mut self.outlook, cx, &mut lines);
        if let Some(body) = cx.percept().body.filter(|_| self.berth.connection.is_keeping_up()) {
            batch::write(&self.outlook, &body, self.pilot.pitch, &mut lines);
        }
        self.berth.connection.send_batch(&lines);
    }

    fn take_commands(&mut self) {
        let mut paths = 0;
        for _ in 0..Connection::MAX_COMMANDS {
            let Some(command) = self.berth.connection.take_command() else { return };
            paths += usize::from(matches!(command, Command::GetPath { .. }));
            self.obey(command);
            if paths == MAX_PATHS_AT_ONCE {
                return;
            }
        }
    }

    /// True if it ends the bot's turn.
    fn obey(&mut self, command: Command) -> bool {
        let (mut answer, name) = (Lines::default(), command.name());
        let outcome = match command {
            Command::Done(time) => {
                return time.is_none_or(|time| time > self.outlook.percept.time.as_seconds() - 0.05);
            }
            Command::GetPath { id, aim } => questions::path(&id, &aim, &mut self.outlook, &mut answer),
            Command::CheckReach { id, aim } => questions::reach(&id, &aim, &self.outlook, &mut answer),
            Command::Message(line) if line.text.is_empty() => Err("it has no Text"),
            Command::Message(_) if self.unsaid.len() == MAX_UNSAID_LINES => {
                Err("too many lines are waiting to be said")
            }
            Command::Message(line) => {
                self.unsaid.push_back(line);
                Ok(())
            }
            Command::Report { .. } if self.berth.init.side != Some(Side::Green) => Err("only team 2 reports"),
            Command::Report { .. } if self.saved_ticks < REPORT_COSTS_TICKS => {
                Err("it has reported too often")
            }
            Command::Report { kind, subject, player } => {
                questions::claim(&kind, &subject, player.as_deref(), &self.berth.atlas).map(|claim| {
                    self.saved_ticks -= REPORT_COSTS_TICKS;
                    self.unfiled.push(claim);
                })
            }
            order => self.pilot.obey(order, &self.outlook),
        };
        self.berth.connection.send(&answer);
        outcome.unwrap_or_else(|why| {
            self.berth.connection.remark(format_args!("{name} came to nothing: {why}"))
        });
        false
    }

    fn note_turn(&mut self, is_in_time: bool, deadline: Span) {
        self.missed_in_a_row = if is_in_time { 0 } else { self.missed_in_a_row + 1 };
        if !is_in_time {
            self.berth.connection.mark_live();
        }
        if self.missed_in_a_row == MAX_MISSED_IN_A_ROW {
            self.berth.connection.turn_away(&format!(
                "it sent no DONE within {deadline} of {MAX_MISSED_IN_A_ROW} batches in a row; send one after each, or raise --deadline"
            ));
        }
    }

    fn act(&mut self, cx: &mut Context) {
        self.pilot.steer(&self.outlook, cx);
        self.saved_ticks = (self.saved_ticks + 1).min(MAX_SAVED_TICKS);
        self.unfiled.drain(..).for_each(|claim| cx.report(claim));
        if let Some(Utterance { channel, text, .. }) = cx.percept().body.and_then(|_| self.unsaid.pop_front())
        {
            if channel == Channel::Side {
                cx.say_to_side(&text)
            } else {
                cx.say(&text)
            }
            // The original sent a line to its speaker too.
            let mut echo = Lines::default();
            notices::chat(&self.berth.atlas, cx.id(), channel == Channel::Side, &text, &mut echo);
            self.berth.connection.send(&echo);
        }
    }
}
