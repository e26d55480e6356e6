//! A story that is waiting to be told.

use greenroom_world::{AgentId, Name, Time};

use crate::messages::Story;

/// Identifies a story across all its versions. Each editor numbers its own stories.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StoryKey {
    pub(super) editor: AgentId,
    pub(super) id: u64,
}

pub(super) struct PendingStory {
    pub(super) key: StoryKey,
    pub(super) story: Story,
    /// The version that the audience has already heard, if this is a correction.
    pub(super) earlier: Option<Story>,
    pub(super) importance: f32,
    /// When the story is no longer worth an alert. A correction or a story of full importance always is.
    pub(super) stale_at: Option<Time>,
}

impl PendingStory {
    /// Whether the story says anything that the audience does not know.
    pub(super) fn is_news(&self) -> bool {
        Facts::of(&self.story) != self.earlier.as_ref().and_then(Facts::of)
    }
}

/// The parts of a story that are worth a correction if they change.
#[derive(PartialEq)]
struct Facts {
    kind: Name,
    subject: Name,
    player: Option<AgentId>,
}

impl Facts {
    /// A withdrawn story states no facts.
    fn of(story: &Story) -> Option<Self> {
        if story.withdrawn {
            return None;
        }
        Some(Self { kind: story.claim.kind, subject: story.claim.subject, player: story.claim.player })
    }
}
