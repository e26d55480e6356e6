//! Who is doing what: an editor's orders to reporters, and participants' calls to their side.

use glam::Vec3;
use greenroom_world::{AgentId, Name, ObjectState, SeenObject, Time};
use serde::{Deserialize, Serialize};

use super::Task;

super::kinds!(Assign => "assign", Status => "status", Callout => "callout");

/// A reporter's job. Objects are given by id.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Assignment {
    /// Walk between the places worth watching.
    #[default]
    Roam,
    /// Keep an object's home in view.
    Watch(Name),
    /// Follow an object while it is away from home.
    Pursue(Name),
}

impl std::fmt::Display for Assignment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Roam => write!(formatter, "roam"),
            Self::Watch(place) => write!(formatter, "watch {place}"),
            Self::Pursue(object) => write!(formatter, "pursue {object}"),
        }
    }
}

/// From an editor: this is your job from now on.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Assign {
    /// The job.
    pub assignment: Assignment,
    /// How to go about it, unless that is left to the reporter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub directions: Option<Directions>,
}

impl Assign {
    /// A job with no directions.
    pub fn new(assignment: Assignment) -> Self {
        Self { assignment, directions: None }
    }
}

/// Where a reporter is to be while it has nothing in sight to follow.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Directions {
    /// Where to stand.
    pub go: Vec3,
    /// What to face.
    pub look: Vec3,
}

impl Directions {
    /// Stand at `go`, facing `look`.
    pub fn new(go: Vec3, look: Vec3) -> Self {
        Self { go, look }
    }
}

/// From a reporter to its editor, on every change and every two seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Status {
    /// Where it is, or `None` while it is dead.
    pub position: Option<Vec3>,
    /// The job that it was given.
    pub assigned: Assignment,
    /// What it is doing, which may be a pursuit of its own.
    pub doing: Assignment,
    /// Whether it has fallen back to heal.
    pub is_recovering: bool,
    /// Whether it asks for a [`Brief`](super::Brief).
    pub needs_brief: bool,
}

/// From a participant to its side, on every change and every second.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Callout {
    /// Where it is, or `None` as it dies.
    pub position: Option<Vec3>,
    /// What it is doing.
    pub task: Task,
    /// The object that its task is about.
    #[serde(default)]
    pub target: Option<Name>,
    /// Where it sees an opponent.
    #[serde(default)]
    pub foe: Option<Vec3>,
    /// What it has seen of the game's objects since its last callout.
    pub traces: Vec<Trace>,
}

impl Callout {
    /// A call with no news of opponents or objects.
    pub fn new(position: Option<Vec3>, task: Task) -> Self {
        Self { position, task, target: None, foe: None, traces: Vec::new() }
    }
}

/// What somebody knew of an object at some time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trace {
    /// The object's id.
    pub object: Name,
    /// When this was so.
    pub time: Time,
    /// Its state and place, or `None` if it was gone from where it had been.
    pub whereabouts: Option<Whereabouts>,
}

impl Trace {
    /// What was known at `time`.
    pub fn new(object: Name, time: Time, whereabouts: Option<Whereabouts>) -> Self {
        Self { object, time, whereabouts }
    }
}

/// An object's state and place.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Whereabouts {
    /// Its state.
    pub state: Name,
    /// Its place.
    pub position: Vec3,
    /// Who holds it, if that is known.
    pub carrier: Option<AgentId>,
}

impl Whereabouts {
    /// With no known carrier.
    pub fn new(state: Name, position: Vec3) -> Self {
        Self { state, position, carrier: None }
    }

    /// Whether nothing need have happened between the two. Only what is carried moves without an event.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.state == other.state
            && self.carrier == other.carrier
            && (self.state == ObjectState::CARRIED || self.position == other.position)
    }
}

impl From<&SeenObject> for Whereabouts {
    fn from(&SeenObject { state, position, carrier, .. }: &SeenObject) -> Self {
        Self { state, position, carrier }
    }
}
