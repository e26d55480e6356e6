//! What is done for the Gamebots ports between ticks: letting bots in and out, and feeding the viewers.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use greenroom_config::Error;
use greenroom_engine::registry::Registry;
use greenroom_engine::run::{Guests, Run};
use greenroom_engine::society::Society;
use greenroom_world::{AgentId, Name, Problem, Side, Span, Time};

use super::atlas::Atlas;
use super::bot::{Berth, Bot};
use super::command::Init;
use super::connection::Connection;
use super::ports::{Listeners, Ports};
use super::viewers::Viewers;
use super::wire;

pub const MAX_BOTS: usize = 512;
const MAX_NAME_BYTES: usize = 48;
/// In real time a tick waits this share of its length, at most so long, for quick answers to its batches. Otherwise a
/// bot would see what it did only in the batch after next.
const LISTENING_SHARE: f64 = 0.3;
const LONGEST_LISTEN: Duration = Duration::from_millis(30);
/// A timer cannot keep to less.
const SHORTEST_LISTEN: Duration = Duration::from_millis(2);
const GROUP: Name = Name::fixed("bots");
const ROLE: Name = Name::fixed("bot");

/// How bots are served.
pub struct Terms {
    /// How many must have joined before the run starts.
    pub wait_for: usize,
    /// In lock-step, how long the world waits for each turn.
    pub deadline: Option<Span>,
    /// The folder for wire logs, if any are wanted.
    pub logs: Option<PathBuf>,
    /// Ends the connections, and so any wait for them.
    pub is_interrupted: fn() -> bool,
}

pub struct Host<'a> {
    society: &'a Society,
    terms: Terms,
    ports: Ports,
    atlas: Arc<Atlas>,
    guests: Guests<'a>,
    present: Vec<(AgentId, Side, Arc<Connection>)>,
    viewers: Viewers,
    listens_until: Arc<Mutex<Option<Instant>>>,
}

impl<'a> Host<'a> {
    pub(crate) fn start(
        registry: &'a Registry,
        society: &'a Society,
        run: &Run,
        listeners: Listeners,
        terms: Terms,
    ) -> Result<Self, Error> {
        let atlas = Arc::new(Atlas::new(society, run.scene()));
        let ports =
            listeners.serve(atlas.greeting(society, MAX_BOTS), terms.logs.clone(), terms.is_interrupted)?;
        let guests = Guests::new(registry, society, GROUP, ROLE);
        Ok(Self {
            society,
            terms,
            ports,
            atlas,
            guests,
            present: Vec::new(),
            viewers: Viewers::default(),
            listens_until: Arc::default(),
        })
    }

    /// To be called before each tick. False while the run is to wait for more bots.
    pub(crate) fn attend(&mut self, run: &mut Run) -> bool {
        let has_begun = run.scene().time > Time::START;
        for (agent, ..) in self.present.extract_if(.., |(.., connection)| connection.is_closing()) {
            run.dismiss(agent);
            run.mark_live_if(has_begun);
        }
        for connection in self.ports.bots.open() {
            let Some(init) = connection.application() else { continue };
            match self.admit(run, &connection, init) {
                Ok(()) => run.mark_live_if(has_begun),
                Err(problem) => connection.turn_away(&problem.to_string()),
            }
        }
        let viewers = self.ports.viewers.open();
        if !self.present.is_empty() || !viewers.is_empty() {
            self.atlas.enrol(run.scene());
        }
        self.viewers.show(viewers, run.scene(), &self.atlas, false);
        run.mark_live_if(has_begun && self.terms.deadline.is_none() && !self.present.is_empty());
        has_begun || self.present.len() >= self.terms.wait_for
    }

    /// To be called as a tick begins, with its length by the wall clock.
    pub(crate) fn begin_tick(&self, period: Duration) {
        let span =
            Some(period.mul_f64(LISTENING_SHARE).min(LONGEST_LISTEN)).filter(|span| *span >= SHORTEST_LISTEN);
        *self.listens_until.lock().unwrap_or_else(PoisonError::into_inner) =
            span.map(|span| Instant::now() + span);
    }

    fn admit(&mut self, run: &mut Run, connection: &Arc<Connection>, init: Init) -> Result<(), Problem> {
        if self.present.len() >= MAX_BOTS {
            return Err(Problem::new(format!("the match takes {MAX_BOTS} bots at once")));
        }
        let side = self.side_for(init.side);
        let mut name = wire::word(&init.name).trim_start_matches(['-', '_']).to_owned();
        name.truncate(MAX_NAME_BYTES);
        let (atlas, deadline) = (self.atlas.clone(), self.terms.deadline);
        let berth = Berth {
            connection: connection.clone(),
            atlas,
            init: Init { side: Some(side), ..init },
            deadline,
            listens_until: self.listens_until.clone(),
        };
        let pattern = self.guests.pattern::<Bot>(side, |config| config.berth.set(berth))?;
        let agent = self.guests.admit_as_any(
            run,
            if ["", wire::NONE, "Unknown"].contains(&name.as_str()) { ROLE.as_str() } else { &name },
            &pattern,
        )?;
        connection.join_as(agent);
        self.present.push((agent, side, connection.clone()));
        Ok(())
    }

    /// The side that it asks for if the game has that, or else the one with fewer players.
    fn side_for(&self, wanted: Option<Side>) -> Side {
        let sides = &self.atlas.stage.rulebook.sides;
        let built_in = self.society.agents().filter(|agent| agent.has_body).map(|agent| agent.side);
        let everybody: Vec<Side> = built_in.chain(self.present.iter().map(|(_, side, _)| *side)).collect();
        let smaller =
            || sides.iter().copied().min_by_key(|side| everybody.iter().filter(|own| *own == side).count());
        wanted
            .filter(|side| *side == Side::Green || sides.contains(side))
            .or_else(smaller)
            .unwrap_or(Side::Green)
    }

    /// To be called when the last tick has been played. Gives the ports, which are still open.
    pub(crate) fn close(mut self, run: &mut Run) -> Ports {
        run.mark_live_if(
            self.present.iter().any(|(.., connection)| connection.is_live() || connection.is_closing()),
        );
        self.atlas.enrol(run.scene());
        self.viewers.show(self.ports.viewers.open(), run.scene(), &self.atlas, true);
        self.ports
    }
}
