//! What an agent would say if it were asked what it is up to. Only observers ask.

use glam::Vec3;
use greenroom_world::{Name, Percept, Time};

/// An agent's account of itself, for the viewer.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Thoughts {
    /// What it is doing, in a few words. The option that this names, before any comma, is marked as chosen.
    pub doing: String,
    /// What it chose among, each with how good it looked.
    pub options: Vec<(String, f32)>,
    /// What it takes to be so.
    pub beliefs: Vec<Notion>,
    /// What it has in sight. The runtime fills this in.
    pub sights: Vec<Notion>,
}

/// How an agent takes one thing to be.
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

    /// The same as of some time.
    pub fn as_of(self, time: Time) -> Self {
        Self { time: Some(time), ..self }
    }
}

impl Thoughts {
    /// Thoughts of nothing but what it is doing.
    pub fn doing(doing: impl ToString) -> Self {
        Self { doing: doing.to_string(), ..Self::default() }
    }

    pub(super) fn seeing(mut self, percept: &Percept) -> Self {
        let bodies = percept.sightings.iter().take(32).map(|body| {
            Notion::new(
                body.id.map_or(Name::fixed("?"), |id| id.name()),
                body.side.name(),
                Some(body.position),
            )
        });
        let objects = percept
            .objects
            .iter()
            .take(32)
            .map(|object| Notion::new(object.id, object.state, Some(object.position)));
        self.sights = objects.chain(bodies).collect();
        self
    }
}
