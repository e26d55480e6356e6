//! The people who play in a live run. A seat outlasts its connection for a while, so that a reload loses nothing.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use greenroom_agents::person::{Person, Seat};
use greenroom_engine::registry::Registry;
use greenroom_engine::run::{Guests, Run};
use greenroom_engine::society::Society;
use greenroom_world::{AgentId, Name, Problem, Scene, Side};
use serde::Deserialize;
use tokio::sync::oneshot;

use super::access::{constant_time_eq, random_token};

const MAX_PEOPLE: usize = 32;
const GUEST_GROUP: Name = Name::fixed("people");
/// How long a seat is kept for a person whose connection has ended.
const KEPT_FOR: Duration = Duration::from_secs(30);

/// A player's first message.
#[derive(Deserialize)]
pub(super) struct JoinRequest {
    name: String,
    side: Side,
    /// The team roles in which the player may be invited.
    #[serde(default)]
    offers: Vec<String>,
    /// The key of the seat that the player last had under this name.
    #[serde(default)]
    key: String,
}

/// A request to join, on its way from a connection to the run.
pub(super) struct Application {
    pub(super) request: JoinRequest,
    pub(super) answer: oneshot::Sender<Result<Admission, String>>,
}

/// What a connection is given with a seat. Dropping it gives the seat up, but for the time that it is kept.
pub(super) struct Admission {
    pub(super) agent: AgentId,
    pub(super) side: Side,
    pub(super) seat: Arc<Seat>,
    /// The secret with which the player can have the seat back.
    pub(super) key: String,
    /// This ends when another connection takes the seat over.
    pub(super) tenure: oneshot::Receiver<()>,
}

struct Occupant {
    side: Side,
    seat: Arc<Seat>,
    key: String,
    /// The other end of the present connection's `tenure`.
    connection: oneshot::Sender<()>,
    absent_since: Option<Instant>,
}

pub(super) struct Seats<'a> {
    society: &'a Society,
    guests: Guests<'a>,
    occupants: BTreeMap<AgentId, Occupant>,
}

impl<'a> Seats<'a> {
    pub(super) fn new(registry: &'a Registry, society: &'a Society) -> Self {
        Self { society, guests: Guests::new(registry, society, GUEST_GROUP), occupants: BTreeMap::new() }
    }

    /// Gives a person their old seat if they have its key, and otherwise a new one.
    pub(super) fn admit(&mut self, request: &JoinRequest, run: &mut Run) -> Result<Admission, Problem> {
        let (connection, tenure) = oneshot::channel();
        let is_own = |(agent, occupant): &(&AgentId, &Occupant)| {
            agent.as_str() == request.name && constant_time_eq(&request.key, &occupant.key)
        };
        let (agent, side, seat, key) = match self.occupants.iter().find(is_own) {
            Some((&agent, old)) => (agent, old.side, old.seat.clone(), old.key.clone()),
            None => {
                let key = random_token()?;
                let seat = Arc::new(Seat::default());
                (self.add_person(request, seat.clone(), run)?, request.side, seat, key)
            }
        };
        let occupant =
            Occupant { side, seat: seat.clone(), key: key.clone(), connection, absent_since: None };
        self.occupants.insert(agent, occupant);
        Ok(Admission { agent, side, seat, key, tenure })
    }

    fn add_person(
        &mut self,
        request: &JoinRequest,
        seat: Arc<Seat>,
        run: &mut Run,
    ) -> Result<AgentId, Problem> {
        let side = request.side;
        // Green is the neutral side, which has a body in any game.
        if side != Side::Green && !self.society.setting.stage.rulebook.sides.contains(&side) {
            return Err(Problem::new(format!("{side} does not play this game")).help("choose another side"));
        }
        if self.occupants.len() >= MAX_PEOPLE {
            let problem = Problem::new("the match is full");
            return Err(problem.help(format!("it takes {MAX_PEOPLE} people at once")));
        }
        let pattern = self.guests.pattern::<Person>(side, &request.offers, |config| config.seat = seat)?;
        let agent = self.guests.admit(run, &request.name, &pattern)?;
        // A run in which a person has played cannot be repeated from its seed.
        run.mark_live_if(true);
        Ok(agent)
    }

    /// Tells each person of their own shots in the tick that led to `scene`.
    pub(super) fn note_shots(&self, scene: &Scene) {
        for (&person, occupant) in &self.occupants {
            occupant.seat.note_shots(person, scene);
        }
    }

    pub(super) fn dismiss(&mut self, person: AgentId, run: &mut Run) {
        self.occupants.remove(&person);
        run.dismiss(person);
    }

    /// Dismisses those whose connection ended too long ago.
    pub(super) fn dismiss_absent(&mut self, now: Instant, run: &mut Run) {
        self.occupants.retain(|&person, occupant| {
            let has_gone = occupant.connection.is_closed()
                && now - *occupant.absent_since.get_or_insert(now) >= KEPT_FOR;
            if has_gone {
                run.dismiss(person);
            }
            !has_gone
        });
    }
}
