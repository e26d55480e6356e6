//! Chat, as Fielding et al. changed it for reporters (section 5.1): whoever wants to hear must stand near.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::name::AgentId;
use crate::side::Side;

/// Whom a line is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Channel {
    /// Everybody within earshot.
    #[default]
    Global,
    /// The speaker's side, anywhere. Anybody else within earshot overhears it.
    Side,
}

/// A line that a body means to say.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Utterance {
    /// Whom it is for.
    pub channel: Channel,
    /// The words. No more than the first [`MAX_CHARS`](Self::MAX_CHARS) are heard.
    pub text: Arc<str>,
}

impl Utterance {
    /// A line on this channel.
    pub fn new(channel: Channel, text: Arc<str>) -> Self {
        Self { channel, text }
    }

    /// The length of the longest line.
    pub const MAX_CHARS: usize = 280;

    /// The text, cut to the length of the longest line.
    pub(crate) fn as_heard(&self) -> Arc<str> {
        match self.text.char_indices().nth(Self::MAX_CHARS) {
            Some((end, _)) => self.text[..end].into(),
            None => self.text.clone(),
        }
    }
}

/// A line that was said in the last tick.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Remark {
    /// Who said it.
    pub speaker: AgentId,
    /// The speaker's side.
    pub side: Side,
    /// Whom it was for.
    pub channel: Channel,
    /// The words, which may hold anything.
    pub text: Arc<str>,
    /// Where it was said. A listener out of earshot is not told.
    pub place: Option<Vec3>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::action::Action;
    use crate::testing::{Pitch, at};

    const HALL: &str = "R............................B\n.....#........................";

    /// Has `red-1` say a line, and gives each body that hears it with the number of characters heard.
    fn hearers(channel: Channel, text: &str) -> Vec<(&'static str, usize)> {
        let bodies =
            [("red-1", 3), ("red-2", 28), ("blue-1", 7), ("blue-2", 20), ("green-1", 1), ("green-2", 25)];
        let mut pitch = Pitch::new(HALL, &bodies.map(|(name, column)| (name, at(column, 1))));
        let say = Some(Utterance { channel, text: text.into() });
        pitch.act(&[("red-1", Action { say, ..Action::default() })]);
        let mut heard = Vec::new();
        for (name, _) in bodies {
            if let Some(remark) = pitch.percept(name).chat.first() {
                heard.push((name, remark.text.chars().count()));
            }
        }
        pitch.act(&[]);
        assert_eq!(pitch.percept("blue-1").chat, [], "a line is heard once");
        heard
    }

    #[test]
    fn global_chat_carries_only_so_far_and_through_walls() {
        assert_eq!(hearers(Channel::Global, "hi"), [("blue-1", 2), ("green-1", 2)]);
    }

    #[test]
    fn a_sides_chat_reaches_it_anywhere_and_is_overheard_nearby() {
        assert_eq!(hearers(Channel::Side, "go"), [("red-2", 2), ("blue-1", 2), ("green-1", 2)]);
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        assert_eq!(hearers(Channel::Global, &"é".repeat(500))[0].1, Utterance::MAX_CHARS);
    }
}
