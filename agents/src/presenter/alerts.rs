//! Short alerts, and the limit on how often they go out.

use greenroom_world::{Span, Time};

use super::Item;

pub(super) const MAX_CHARS: usize = 160;

/// Lets one item through in so much time: the most important, and of those the latest.
pub(super) struct Limiter {
    every: Span,
    next_at: Time,
    waiting: Option<Item>,
}

impl Limiter {
    pub(super) fn new(every: Span) -> Self {
        Self { every, next_at: Time::START, waiting: None }
    }

    pub(super) fn offer(&mut self, mut item: Item) {
        match self.waiting.take() {
            // The audience has yet to hear the version that this one corrects.
            Some(waiting) if waiting.key == item.key => {
                item.earlier = waiting.earlier;
                self.waiting = Some(item).filter(Item::is_news);
            }
            Some(waiting) if waiting.importance > item.importance || !item.is_news() => {
                self.waiting = Some(waiting)
            }
            _ => self.waiting = Some(item).filter(Item::is_news),
        }
    }

    pub(super) fn take(&mut self, now: Time) -> Option<Item> {
        self.waiting.take_if(|item| item.stale_at.is_some_and(|time| now > time));
        let item = self.waiting.take_if(|_| now >= self.next_at)?;
        self.next_at = now + self.every;
        Some(item)
    }
}

/// Cuts a text to so many characters, at a space if it can.
pub(super) fn shorten(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.to_owned();
    }
    let kept: String = text.chars().take(most.saturating_sub(3)).collect();
    let whole_words =
        kept.rsplit_once(' ').map(|(words, _)| words).filter(|words| words.len() > kept.len() / 2);
    format!("{}...", whole_words.unwrap_or(&kept))
}
