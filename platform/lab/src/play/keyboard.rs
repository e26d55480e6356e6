//! The role of the person at the prompt, whose agent does whatever they last typed.

use std::sync::{Arc, Mutex, PoisonError};

use greenroom_agents::runtime::{Context, Role};
use greenroom_engine::registry::GuestRole;
use greenroom_world::Deed;
use schemars::JsonSchema;
use serde::Deserialize;

/// The guest role of the person who plays an adventure, for the platform to register.
pub fn person_at_prompt_role() -> GuestRole {
    GuestRole::of::<Keyboard>()
}

/// What the person's agent is to do in its next step.
pub(super) enum Intent {
    Do(Deed),
    Say(String),
}

/// A person at the prompt of `greenroom play`.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub(super) struct Keyboard {
    /// Shared by all clones, so that the session can write what the agent reads.
    #[serde(skip)]
    intent: Arc<Mutex<Option<Intent>>>,
}

impl Keyboard {
    /// Sets the intent for the agent's next step, and returns the one that was waiting.
    pub(super) fn replace_intent(&self, intent: Option<Intent>) -> Option<Intent> {
        let mut waiting = self.intent.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut *waiting, intent)
    }
}

impl Role for Keyboard {
    type Config = Self;

    fn new(config: &Self) -> Self {
        config.clone()
    }

    fn step(&mut self, cx: &mut Context) {
        match self.replace_intent(None) {
            Some(Intent::Do(Deed { verb, target })) => cx.use_verb(verb, target),
            Some(Intent::Say(text)) => cx.say(&text),
            None => {}
        }
    }
}
