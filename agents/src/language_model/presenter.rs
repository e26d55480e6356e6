//! A model as a presenter. It is shown the latest stories, and puts them into words for its group's outlet.

use std::collections::{BTreeMap, VecDeque};

use greenroom_world::AgentId;
use serde_json::{Value, json};

use super::conversation::Briefing;
use super::shape::{Field, Shape};
use super::{describe_claim, read_list};
use crate::messages::{Bulletin, Story};
use crate::runtime::Context;

pub(super) const PROMPT: &str = include_str!("prompts/presenter.txt");
/// Further stories wait for the next question.
const MAX_STORIES: usize = 30;
const MAX_BULLETINS: usize = 3;
const MAX_BULLETIN_CHARS: usize = 280;
/// It is shown this many of its last bulletins, so that it need not repeat itself.
const REMEMBERED_BULLETINS: usize = 5;

#[derive(Default)]
pub(super) struct PresenterJob {
    /// The last wording of each story that the model has not been shown, by editor and id.
    waiting: BTreeMap<(AgentId, u64), Story>,
    said: VecDeque<String>,
}

impl PresenterJob {
    pub(super) fn hear_story(&mut self, story: &Story, editor: AgentId) {
        self.waiting.insert((editor, story.id), story.clone());
    }

    pub(super) fn has_news(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub(super) fn brief(&mut self, cx: &Context) -> Briefing {
        let rulebook = &cx.setting().stage.rulebook;
        let mut stories = Vec::new();
        for (_, story) in std::iter::from_fn(|| self.waiting.pop_first()).take(MAX_STORIES) {
            let mut described = describe_claim(&story.claim);
            described["subject"] = json!(rulebook.call(story.claim.subject).to_string());
            described["id"] = story.id.into();
            if let Some(confidence) = story.confidence {
                described["confidence"] = confidence.into();
            }
            if story.withdrawn {
                described["withdrawn"] = true.into();
            }
            stories.push(described);
        }
        let bulletin = Shape::of_message::<Bulletin>([("text", Shape::Text(MAX_BULLETIN_CHARS))]);
        Briefing {
            data: json!({ "is_over": cx.is_run_over(), "you_said": self.said, "stories": stories }),
            fields: vec![Field::new("bulletins", Shape::list(bulletin, MAX_BULLETINS))],
        }
    }

    pub(super) fn obey(&mut self, answer: &Value, cx: &mut Context) -> Result<(), String> {
        for Bulletin { text, .. } in read_list(answer, "bulletins")? {
            let bulletin = Bulletin::new(&text);
            if !bulletin.text.is_empty() {
                self.said.push_back(bulletin.text.clone());
                cx.record(bulletin);
            }
        }
        self.said.drain(..self.said.len().saturating_sub(REMEMBERED_BULLETINS));
        Ok(())
    }
}
