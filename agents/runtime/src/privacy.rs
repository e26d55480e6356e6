//! Keeping players who have opted out from being named. It is done as a story is sent, so that it holds
//! for any editor.

use greenroom_world::AgentId;
use serde_json::Value;

use crate::messages::Story;

/// The word that replaces a name.
const STAND_IN: &str = "somebody";

/// The story without these players' names, or `None` if it is about one of them.
pub(crate) fn redact(mut story: Story, anonymous: &[AgentId]) -> Option<Story> {
    if anonymous.contains(&story.claim.subject.into()) {
        return None;
    }
    if story.claim.player.is_some_and(|player| anonymous.contains(&player)) {
        story.claim.player = None;
    }
    story.reporters.retain(|reporter| !anonymous.contains(reporter));
    redact_value(&mut story.claim.data, anonymous);
    Some(story)
}

fn redact_value(value: &mut Value, anonymous: &[AgentId]) {
    match value {
        Value::String(text) => *text = redact_text(text, anonymous),
        Value::Array(items) => {
            for item in items {
                redact_value(item, anonymous);
            }
        }
        Value::Object(entries) => {
            for (key, mut item) in std::mem::take(entries) {
                redact_value(&mut item, anonymous);
                entries.insert(redact_text(&key, anonymous), item);
            }
        }
        _ => {}
    }
}

/// Replaces whole names only, in upper or lower case: `red-1` is not in `red-12`.
fn redact_text(text: &str, anonymous: &[AgentId]) -> String {
    let mut text = text.to_owned();
    for name in anonymous.iter().map(|player| player.as_str().to_ascii_lowercase()) {
        let lower = text.to_ascii_lowercase();
        // Going from the end keeps the earlier offsets valid.
        for (start, _) in lower.rmatch_indices(&name) {
            let end = start + name.len();
            if !lower[..start].ends_with(char::is_alphanumeric)
                && !lower[end..].starts_with(char::is_alphanumeric)
            {
                text.replace_range(start..end, STAND_IN);
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::messages::Claim;

    #[test]
    fn a_name_goes_from_the_player_and_the_data_and_a_story_about_it_goes_altogether() {
        let hidden = [AgentId::new("red-1")];
        let claim = Claim {
            data: json!({ "text": "Red-1! Not red-12, anti-red-1's." }),
            ..Claim::new(Claim::QUOTE, "red".into(), Some(hidden[0]))
        };
        let told = redact(Story::new(1, claim), &hidden).unwrap().claim;
        assert_eq!(told.player, None);
        assert_eq!(told.data, json!({ "text": "somebody! Not red-12, anti-somebody's." }));
        assert_eq!(redact(Story::new(2, Claim::new("kill".into(), "red-1".into(), None)), &hidden), None);
    }
}
