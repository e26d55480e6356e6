//! The run's side of the Gamebots ports. Between ticks it lets bots in and out, and sends the scene to viewers.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use greenroom_config::Error;
use greenroom_engine::registry::{GuestRole, Registry};
use greenroom_engine::run::{Guests, Run};
use greenroom_engine::society::Society;
use greenroom_world::{AgentId, Name, Problem, Side, Span, Time};

use super::bot::{Bot, BotLink};
use super::command::Init;
use super::connection::Connection;
use super::ids::IdTable;
use super::ports::{Listeners, Ports};
use super::viewers::Viewers;
use super::wire;

/// The most bots that can be in a run at once.
pub const MAX_BOTS: usize = 512;
const MAX_NAME_BYTES: usize = 48;
/// What clients send when they have no name.
const PLACEHOLDER_NAMES: [&str; 3] = ["", wire::NONE, "Unknown"];
/// In real time, a tick waits this share of its length for quick answers to its batches. Otherwise a bot would see
/// the effect of a command only in the batch after next.
const ANSWER_WAIT_SHARE: f64 = 0.3;
const MAX_ANSWER_WAIT: Duration = Duration::from_millis(30);
/// A timer cannot keep to a shorter wait than this, so then there is none.
const MIN_ANSWER_WAIT: Duration = Duration::from_millis(2);
const GUEST_GROUP: Name = Name::fixed("bots");

/// The guest role of a Gamebots client, for the platform to register.
pub fn bot_role() -> GuestRole {
    GuestRole::of::<Bot>()
}

/// How bots are served.
pub struct BotOptions {
    /// How many must have joined before the run starts.
    pub wait_for: usize,
    /// In lock-step, how long the world waits for each turn.
    pub deadline: Option<Span>,
    /// The folder for wire logs, if any are wanted.
    pub logs: Option<PathBuf>,
    /// Whether the user has interrupted the run. That ends the connections, and so any wait for them.
    pub is_interrupted: fn() -> bool,
}

/// Serves one run to Gamebots clients.
pub struct Host<'a> {
    society: &'a Society,
    options: BotOptions,
    ports: Ports,
    ids: Arc<IdTable>,
    guests: Guests<'a>,
    bots: Vec<JoinedBot>,
    viewers: Viewers,
    /// Until when the bots' agents wait for answers in this tick. They all share it.
    listens_until: Arc<Mutex<Option<Instant>>>,
}

/// A bot that is in the run.
struct JoinedBot {
    agent: AgentId,
    side: Side,
    connection: Arc<Connection>,
}

impl<'a> Host<'a> {
    /// Starts to accept connections.
    pub(crate) fn start(
        registry: &'a Registry,
        society: &'a Society,
        run: &Run,
        listeners: Listeners,
        options: BotOptions,
    ) -> Result<Self, Error> {
        let ids = Arc::new(IdTable::new(society, run.scene()));
        let greeting = ids.greeting(society, MAX_BOTS);
        let ports = listeners.serve(greeting, options.logs.clone(), options.is_interrupted)?;
        let guests = Guests::new(registry, society, GUEST_GROUP);
        Ok(Self {
            society,
            options,
            ports,
            ids,
            guests,
            bots: Vec::new(),
            viewers: Viewers::default(),
            listens_until: Arc::default(),
        })
    }

    /// Lets bots out and in, and updates the viewers. Call it before each tick. It returns false while the run must
    /// wait for more bots.
    pub(crate) fn prepare_tick(&mut self, run: &mut Run) -> bool {
        // Once the run has begun, the tick at which a bot comes or goes depends on the wall clock.
        let has_begun = run.scene().time > Time::START;
        for bot in self.bots.extract_if(.., |bot| bot.connection.is_closing()) {
            run.dismiss(bot.agent);
            run.mark_live_if(has_begun);
        }
        for connection in self.ports.bots.open() {
            let Some(init) = connection.pending_init() else { continue };
            match self.admit(run, &connection, init) {
                Ok(()) => run.mark_live_if(has_begun),
                Err(problem) => connection.disconnect(&problem.to_string()),
            }
        }
        let viewers = self.ports.viewers.open();
        if !self.bots.is_empty() || !viewers.is_empty() {
            self.ids.add_new_players(run.scene());
        }
        self.viewers.show(viewers, run.scene(), &self.ids, false);

        let is_lock_step = self.options.deadline.is_some();
        run.mark_live_if(has_begun && !is_lock_step && !self.bots.is_empty());
        has_begun || self.bots.len() >= self.options.wait_for
    }

    /// Sets how long the tick that begins now will wait for answers. `period` is its length by the wall clock.
    pub(crate) fn begin_tick(&self, period: Duration) {
        let wait = period.mul_f64(ANSWER_WAIT_SHARE).min(MAX_ANSWER_WAIT);
        let until = if wait >= MIN_ANSWER_WAIT { Some(Instant::now() + wait) } else { None };
        *self.listens_until.lock().unwrap_or_else(PoisonError::into_inner) = until;
    }

    /// Shows the viewers the last scene, and returns the ports, which are still open.
    pub(crate) fn close(mut self, run: &mut Run) -> Ports {
        run.mark_live_if(self.bots.iter().any(|bot| bot.connection.is_live() || bot.connection.is_closing()));
        self.ids.add_new_players(run.scene());
        self.viewers.show(self.ports.viewers.open(), run.scene(), &self.ids, true);
        self.ports
    }

    fn admit(&mut self, run: &mut Run, connection: &Arc<Connection>, init: Init) -> Result<(), Problem> {
        if self.bots.len() >= MAX_BOTS {
            return Err(Problem::new(format!("the match takes {MAX_BOTS} bots at once")));
        }
        let side = self.choose_side(init.team.as_deref());
        let own_name = usable_name(&init.name);
        let offers = init.offers.clone();
        let link = BotLink {
            connection: connection.clone(),
            ids: self.ids.clone(),
            init,
            side,
            deadline: self.options.deadline,
            listens_until: self.listens_until.clone(),
        };
        let pattern = self.guests.pattern::<Bot>(side, &offers, |config| config.link.set(link))?;
        let name = own_name.as_deref().unwrap_or(pattern.profile.role.as_str());
        let agent = self.guests.admit_as_any(run, name, &pattern)?;
        connection.join_as(agent);
        self.bots.push(JoinedBot { agent, side, connection: connection.clone() });
        Ok(())
    }

    /// The side that a bot asks for if the game has that side, and else the one with fewest players.
    fn choose_side(&self, team: Option<&str>) -> Side {
        let rulebook = &self.ids.stage.rulebook;
        let sides = &rulebook.sides;
        if let Some(side) = team.and_then(|team| wire::parse_side(team, rulebook))
            && (side == Side::Green || sides.contains(&side))
        {
            return side;
        }
        sides.iter().copied().min_by_key(|&side| self.player_count(side)).unwrap_or(Side::Green)
    }

    fn player_count(&self, side: Side) -> usize {
        let of_society = self.society.agents().filter(|agent| agent.has_body && agent.side == side).count();
        of_society + self.bots.iter().filter(|bot| bot.side == side).count()
    }
}

/// The name that a client gave, in a form that an agent can have. It is `None` if the client gave no real name.
fn usable_name(given: &str) -> Option<String> {
    let mut name = wire::word(given).trim_start_matches(['-', '_']).to_owned();
    name.truncate(MAX_NAME_BYTES);
    if PLACEHOLDER_NAMES.contains(&name.as_str()) { None } else { Some(name) }
}
