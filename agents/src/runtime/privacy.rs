//! Keeping players who have opted out from being named. It is done as a story is sent, so that it holds
//! for any editor.

use greenroom_world::AgentId;
use serde_json::Value;

use crate::messages::Story;

const STAND_IN: &str = "somebody";

/// The story without these players' names, or `None` if it is about one of them.
pub(super) fn redact(mut story: Story, anonymous: &[AgentId]) -> Option<Story> {
    story.claim.player.take_if(|player| anonymous.contains(player));
    story.reporters.retain(|reporter| !anonymous.contains(reporter));
    redact_value(&mut story.claim.data, anonymous);
    (!anonymous.contains(&story.claim.subject.into())).then_some(story)
}

fn redact_value(value: &mut Value, anonymous: &[AgentId]) {
    match value {
        Value::String(text) => *text = redact_text(text, anonymous),
        Value::Array(items) => items.iter_mut().for_each(|item| redact_value(item, anonymous)),
        Value::Object(entries) => {
            entries.values_mut().for_each(|item| redact_value(item, anonymous));
            *entries = std::mem::take(entries)
                .into_iter()
                .map(|(key, item)| (redact_text(&key, anonymous), item))
                .collect();
        }
        _ => {}
    }
}

/// Only whole names go, in any case: `red-1` is not in `red-12`.
fn redact_text(text: &str, anonymous: &[AgentId]) -> String {
    let mut text = text.to_owned();
    for name in anonymous.iter().map(|player| player.as_str().to_ascii_lowercase()) {
        let lower = text.to_ascii_lowercase();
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
        assert_eq!(
            (told.player, told.data),
            (None, json!({ "text": "somebody! Not red-12, anti-somebody's." }))
        );
        assert_eq!(redact(Story::new(2, Claim::new("kill".into(), "red-1".into(), None)), &hidden), None);
    }
}
