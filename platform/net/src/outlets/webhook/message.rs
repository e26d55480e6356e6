//! The body of a request to a webhook.

use greenroom_engine::outlets::Dispatch;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::outlets::parts::{Bookmark, split};

/// Discord's limit for a message, in UTF-16 units. Slack takes more.
const MAX_UTF16_UNITS: usize = 2000;
const DISCORD_SUPPRESS_EMBEDS: u32 = 1 << 2;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Shape {
    Json,
    Slack,
    Discord,
}

pub(super) struct Message<'a> {
    pub(super) body: Value,
    /// How many bulletins it draws on.
    pub(super) bulletins: usize,
    /// What is left of a bulletin that is too long for one message.
    pub(super) rest: &'a str,
}

impl<'a> Message<'a> {
    /// The next message, which starts where `bookmark` is in the first waiting bulletin.
    pub(super) fn new(shape: Shape, waiting: &'a [Dispatch], bookmark: &Bookmark) -> Self {
        let first = &waiting[0];
        if shape == Shape::Json {
            // A free-for-all's leader is left out, since it may be anonymous.
            let mut scores = first.scores;
            scores.best = None;
            let body = json!({
                "number": first.number,
                "time": first.time,
                "source": first.source,
                "text": first.text,
                "scores": scores,
                "story": first.story,
            });
            return Self { body, bulletins: 1, rest: "" };
        }
        // Each line starts with the time, so none can be a heading, a quote or a list.
        let mut text = format!("{} ", first.time);
        let escaped_size = |letter: char| utf16_len(&shape.escape(letter.encode_utf8(&mut [0; 4])));
        let (part, rest) = split(bookmark.rest(first), MAX_UTF16_UNITS - utf16_len(&text), escaped_size);
        text += &shape.escape(part);
        let mut bulletins = 1;
        if rest.is_empty() {
            for next in &waiting[1..] {
                let line = format!("\n{} {}", next.time, shape.escape(&next.text));
                if utf16_len(&text) + utf16_len(&line) > MAX_UTF16_UNITS {
                    break;
                }
                text += &line;
                bulletins += 1;
            }
        }
        let body = if shape == Shape::Discord {
            json!({ "content": text, "allowed_mentions": { "parse": [] }, "flags": DISCORD_SUPPRESS_EMBEDS })
        } else {
            json!({ "text": text, "mrkdwn": false, "link_names": false, "unfurl_links": false, "unfurl_media": false })
        };
        Self { body, bulletins, rest }
    }
}

impl Shape {
    fn escape(self, text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        for letter in text.chars() {
            match (self, letter) {
                (Self::Slack, '&') => escaped.push_str("&amp;"),
                (Self::Slack, '<') => escaped.push_str("&lt;"),
                (Self::Slack, '>') => escaped.push_str("&gt;"),
                (Self::Discord, '\\' | '*' | '_' | '~' | '`' | '|' | '[' | ']' | '<' | '>' | '@') => {
                    escaped.push('\\');
                    escaped.push(letter);
                }
                _ => escaped.push(letter),
            }
        }
        escaped
    }
}

fn utf16_len(text: &str) -> usize {
    text.encode_utf16().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_lines_share_a_message_up_to_discords_limit() {
        let waiting = vec![Dispatch::example(1, &"é".repeat(600)); 5];
        let message = Message::new(Shape::Discord, &waiting, &Bookmark::default());
        assert_eq!(message.body["content"].as_str().unwrap().lines().count(), 3);
        assert_eq!(message.bulletins, 3);
    }

    #[test]
    fn a_long_line_is_split_with_nothing_lost_and_no_escape_cut_in_two() {
        for (shape, key, escaped) in [(Shape::Discord, "content", "\\<😀"), (Shape::Slack, "text", "&lt;😀")]
        {
            let waiting = [Dispatch::example(1, &"<😀".repeat(1500)), Dispatch::example(2, "next")];
            let mut bookmark = Bookmark::default();
            let mut heard = String::new();
            loop {
                let message = Message::new(shape, &waiting, &bookmark);
                let text = message.body[key].as_str().unwrap();
                assert!(utf16_len(text) <= MAX_UTF16_UNITS && !text.ends_with(['\\', '&', 'l']));
                heard += text.strip_prefix("00:00 ").unwrap();
                if message.rest.is_empty() {
                    break;
                }
                bookmark.advance(&waiting[0], message.rest);
            }
            assert_eq!(heard, escaped.repeat(1500) + "\n00:00 next");
        }
    }
}
