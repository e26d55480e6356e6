//! Things in the world that are not bodies: flags, bases, whatever a game puts there.

use glam::Vec3;
use serde::Serialize;

use crate::name::{AgentId, Name};
use crate::side::Side;

/// The states that built-in roles understand. A game may use others too.
#[derive(Debug)]
pub struct ObjectState;

impl ObjectState {
    /// Where it started.
    pub const HOME: Name = Name::fixed("home");
    /// In somebody's hands.
    pub const CARRIED: Name = Name::fixed("carried");
    /// Out of play, where nobody can see it.
    pub const STOWED: Name = Name::fixed("stowed");
    /// Lying away from home.
    pub const DROPPED: Name = Name::fixed("dropped");
}

/// An object as it really is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Object {
    /// Its own name, such as `red-flag`.
    pub id: Name,
    /// What it is, such as `flag`.
    pub kind: Name,
    /// Whose it is.
    pub side: Option<Side>,
    /// Where it started.
    pub home: Vec3,
    /// Where it is. The world keeps a carried object with its carrier.
    pub position: Vec3,
    /// Its state, which anybody who sees it can tell.
    pub state: Name,
    /// Who holds it.
    pub carrier: Option<AgentId>,
}

impl Object {
    /// An object at home.
    pub fn new(id: Name, kind: Name, side: Option<Side>, home: Vec3) -> Self {
        Self { id, kind, side, home, position: home, state: ObjectState::HOME, carrier: None }
    }

    /// What events about this object give as their subject: its side, or else its id.
    pub fn subject(&self) -> Name {
        self.side.map_or(self.id, Side::name)
    }

    /// Puts it in somebody's hands.
    pub fn give_to(&mut self, carrier: AgentId) {
        self.state = ObjectState::CARRIED;
        self.carrier = Some(carrier);
    }

    /// Leaves it where it is.
    pub fn drop_here(&mut self) {
        self.state = ObjectState::DROPPED;
        self.carrier = None;
    }

    /// Takes it out of play.
    pub fn stow(&mut self) {
        self.state = ObjectState::STOWED;
        self.carrier = None;
    }

    /// Sends it home at once.
    pub fn send_home(&mut self) {
        self.state = ObjectState::HOME;
        self.carrier = None;
        self.position = self.home;
    }
}
