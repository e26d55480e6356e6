//! Writing a tree as TOML on one line, for messages and for `--set` flags.

use std::fmt;

use super::{Node, Value};

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Value::Bool(flag) => write!(formatter, "{flag}"),
            Value::Integer(number) => write!(formatter, "{number}"),
            // The debug form keeps the `.0` that tells a float from an integer.
            Value::Float(number) => write!(formatter, "{number:?}"),
            Value::Text(text) => formatter.write_str(&quoted(text)),
            Value::List(items) => {
                let items: Vec<String> = items.iter().map(Self::to_string).collect();
                write!(formatter, "[{}]", items.join(", "))
            }
            Value::Table(entries) => {
                let entries: Vec<String> =
                    entries.iter().map(|(key, node)| format!("{} = {node}", bare_or_quoted(key))).collect();
                write!(formatter, "{{ {} }}", entries.join(", "))
            }
        }
    }
}

/// A TOML string. TOML has the same escapes as JSON, except that it also needs one for the delete character.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

fn bare_or_quoted(key: &str) -> String {
    let needs_no_quotes = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    if !key.is_empty() && key.chars().all(needs_no_quotes) { key.to_owned() } else { quoted(key) }
}
