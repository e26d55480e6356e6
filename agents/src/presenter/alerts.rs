//! The `alerts` format: short texts, with a rate limit.

use greenroom_world::{Span, Time};

use super::pending::PendingStory;
use super::wording::Wording;

/// The length of a text message.
pub(super) const MAX_CHARS: usize = 160;
const ELLIPSIS: &str = "...";

/// Lets one story through in each interval: the most important, and of those the latest.
pub(super) struct RateLimiter {
    interval: Span,
    next_at: Time,
    waiting: Option<PendingStory>,
}

impl RateLimiter {
    pub(super) fn new(interval: Span) -> Self {
        Self { interval, next_at: Time::START, waiting: None }
    }

    /// Offers a story, which may take the place of the one that is waiting.
    pub(super) fn offer(&mut self, mut offered: PendingStory) {
        if let Some(waiting) = &mut self.waiting {
            if waiting.key == offered.key {
                // The audience has yet to hear the waiting version, so that is not the one to correct.
                offered.earlier = waiting.earlier.take();
            } else if waiting.importance > offered.importance || !offered.is_news() {
                return;
            }
        }
        self.waiting = if offered.is_news() { Some(offered) } else { None };
    }

    /// Takes the waiting story, if the interval has passed and the story is not stale.
    pub(super) fn take(&mut self, now: Time) -> Option<PendingStory> {
        self.waiting.take_if(|waiting| waiting.stale_at.is_some_and(|stale_at| now > stale_at));
        if now < self.next_at {
            return None;
        }
        let pending = self.waiting.take()?;
        self.next_at = now + self.interval;
        Some(pending)
    }
}

impl Wording {
    /// Puts a sentence into the alert's template, shortened so that the rest of the template still fits.
    pub(super) fn alert(&mut self, sentence: &str) -> String {
        let template_chars = self.line("alert", &[("sentence", &"")]).chars().count();
        let shortened = shorten(sentence, MAX_CHARS.saturating_sub(template_chars));
        self.line("alert", &[("sentence", &shortened)])
    }
}

/// Cuts a text to `max_chars`. It cuts at a space, unless that would lose half of what fits.
pub(super) fn shorten(text: &str, max_chars: usize) -> String {
    if text.chars().count() <= max_chars {
        return text.to_owned();
    }
    let kept: String = text.chars().take(max_chars.saturating_sub(ELLIPSIS.len())).collect();
    match kept.rsplit_once(' ') {
        Some((whole_words, _)) if whole_words.len() > kept.len() / 2 => format!("{whole_words}{ELLIPSIS}"),
        _ => format!("{kept}{ELLIPSIS}"),
    }
}
