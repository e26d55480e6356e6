//! A presenter's output, which the platform passes to an outlet such as a file or a chat channel.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Story;

super::kinds!(Bulletin => "bulletin");

/// A presenter's words. Once [recorded](crate::runtime::Context::record), they go to its group's outlet.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Bulletin {
    /// One line of plain text.
    pub text: String,
    /// The story that it tells, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub story: Option<Story>,
}

impl Bulletin {
    /// A bulletin of `text`, with a space for whatever could break a line, act on a terminal or reorder the text.
    pub fn new(text: &str) -> Self {
        Self { text: text.replace(disrupts_layout, " ").trim().to_owned(), story: None }
    }
}

/// Whether a character is a control code, a line or paragraph separator, or one of Unicode's bidirectional controls.
fn disrupts_layout(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
