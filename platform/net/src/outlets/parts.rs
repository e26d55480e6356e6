//! Splitting a long bulletin into parts, and remembering which have been delivered.

use greenroom_engine::outlets::{Dispatch, Setback};

/// How far delivery has got within a bulletin, so that a retry does not repeat its earlier parts.
#[derive(Default)]
pub(super) struct Bookmark {
    number: u64,
    delivered_bytes: usize,
}

impl Bookmark {
    /// The text of a bulletin that has not been delivered yet.
    pub(super) fn rest<'a>(&self, dispatch: &'a Dispatch) -> &'a str {
        if dispatch.number == self.number { &dispatch.text[self.delivered_bytes..] } else { &dispatch.text }
    }

    /// Notes that all of a bulletin but `rest` has been delivered, and gives the outlet's answer for that.
    pub(super) fn advance(&mut self, dispatch: &Dispatch, rest: &str) -> Setback {
        self.number = dispatch.number;
        self.delivered_bytes = dispatch.text.len() - rest.len();
        Setback::Unfinished
    }
}

/// Gives the start of `text` that fits in `room`, and the rest. It splits at a space, if there is one in the second
/// half, and never within a character. `size` is the room that a character takes.
pub(super) fn split(text: &str, room: usize, size: impl Fn(char) -> usize) -> (&str, &str) {
    let mut used = 0;
    for (index, letter) in text.char_indices() {
        used += size(letter);
        if used > room {
            let end = match text[..index].rfind(' ') {
                Some(space) if space > index / 2 => space,
                _ => index,
            };
            return (&text[..end], text[end..].trim_start_matches(' '));
        }
    }
    (text, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_split_at_a_late_space_or_else_between_characters() {
        assert_eq!(split("one two three", 9, char::len_utf8), ("one two", "three"));
        assert_eq!(split("a 語語語語", 9, char::len_utf8), ("a 語語", "語語"));
        assert_eq!(split("just fits", 9, char::len_utf8), ("just fits", ""));
    }
}
