//! Redacts secrets from a server's error messages before they are shown to the user.

use greenroom_agents::messages::Bulletin;
use serde_json::Value;

const HIDDEN: &str = "[secret]";
/// A shorter secret is hidden only as a whole word, since it may be a part of ordinary words too.
const DISTINCTIVE_BYTES: usize = 8;
const MAX_QUOTE_CHARS: usize = 300;

/// The texts that must never be printed. A server may repeat any of them in an error.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn add(&mut self, secret: &str) {
        if !secret.is_empty() {
            self.0.push(secret.to_owned());
            // One secret may contain another, and must be hidden while it is still whole.
            self.0.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        }
    }

    /// Removes from every string the secrets that are too long to be in it by chance. A shorter one, such as the `none`
    /// that a local server takes for a key, may be a word that the text needs.
    ///
    /// This takes decoded JSON, since an encoder may write any character of a secret as an escape.
    pub(crate) fn hide_in(&self, json: &mut Value) {
        match json {
            Value::String(text) => {
                for secret in self.0.iter().filter(|secret| secret.len() >= DISTINCTIVE_BYTES) {
                    *text = hide(text, secret);
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.hide_in(field)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// Gives `text` as one short line, with no secret and no control character.
    pub(crate) fn quote(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.0 {
            text = hide(&text, secret);
        }
        let mut line = Bulletin::new(&text).text;
        if let Some((end, _)) = line.char_indices().nth(MAX_QUOTE_CHARS) {
            line.truncate(end);
            line.push_str("...");
        }
        line
    }
}

fn hide(text: &str, secret: &str) -> String {
    let mut shown = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(secret) {
        let end = start + secret.len();
        let is_within_word =
            text[..start].ends_with(char::is_alphanumeric) || text[end..].starts_with(char::is_alphanumeric);
        if secret.len() >= DISTINCTIVE_BYTES || !is_within_word {
            shown.push_str(&text[copied..start]);
            shown.push_str(HIDDEN);
            copied = end;
        }
    }
    shown + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_has_no_secret_even_where_it_is_cut() {
        let mut secrets = Secrets::default();
        secrets.add("an");
        secrets.add("an-open-door");
        assert_eq!(secrets.quote("banned:\n%2Fan-open-door, an\x1b"), "banned: %2F[secret], [secret]");
        let padding = "é".repeat(MAX_QUOTE_CHARS - 4);
        assert_eq!(secrets.quote(&format!("{padding}an-open-door")), format!("{padding}[sec..."));
    }
}
