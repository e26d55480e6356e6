//! An agent's explanation of what it is doing and believes, for the viewer. Only observers ask for it.

use std::sync::Arc;

use glam::Vec3;
use greenroom_world::{Name, Percept, Time};

use crate::messages::ProviderRating;

/// At most so many bodies, and so many objects, are listed as in sight. This keeps replays of crowds small.
const MAX_SIGHTS: usize = 32;

/// An agent's account of itself, for the viewer.
///
/// It may gain fields, so build it from [`Thoughts::doing`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Thoughts {
    /// What it is doing, in a few words. The option that this names, before any comma, is marked as chosen.
    pub doing: String,
    /// What it chose among, each with how good it looked.
    pub options: Vec<(String, f32)>,
    /// What it believes.
    pub beliefs: Vec<Notion>,
    /// What it has in sight. The runtime fills this in.
    pub sights: Vec<Notion>,
    /// What a mediator believes of its providers. It is shared, so that one that has not changed costs nothing.
    pub ratings: Option<Arc<[ProviderRating]>>,
}

/// An agent's belief about one object or agent.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Notion {
    /// The object or the agent.
    pub about: Name,
    /// A word for how it is.
    pub state: Name,
    /// Where, if it has an idea.
    pub place: Option<Vec3>,
    /// When that was so, if it knows.
    pub time: Option<Time>,
}

impl Notion {
    /// A notion of unknown age.
    pub fn new(about: Name, state: Name, place: Option<Vec3>) -> Self {
        Self { about, state, place, time: None }
    }

    /// The same notion, dated to `time`.
    pub fn as_of(self, time: Time) -> Self {
        Self { time: Some(time), ..self }
    }
}

impl Thoughts {
    /// Thoughts of nothing but what it is doing.
    pub fn doing(doing: impl ToString) -> Self {
        Self { doing: doing.to_string(), ..Self::default() }
    }

    /// Fills in [`sights`](Self::sights) from a percept.
    pub(crate) fn with_sights(mut self, percept: &Percept) -> Self {
        self.sights.clear();
        for object in percept.objects.iter().take(MAX_SIGHTS) {
            self.sights.push(Notion::new(object.id, object.state, Some(object.position)));
        }
        for body in percept.sightings.iter().take(MAX_SIGHTS) {
            let name = body.id.map_or(Name::fixed("?"), |id| id.name());
            self.sights.push(Notion::new(name, body.side.name(), Some(body.position)));
        }
        self
    }
}
