//! Messages, and the envelopes that carry them from one tick to the next.

use std::any::Any;
use std::sync::Arc;

use greenroom_world::{AgentId, Name, Time};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Profile;

/// A typed value that one agent sends another. It becomes JSON only at the edges, as in a trace.
pub trait Message: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name of this type of message. No two types in a society may share one.
    const KIND: &'static str;
}

trait Contents: Any + Send + Sync {
    fn to_json(&self) -> serde_json::Result<Value>;
}

impl<M: Message> Contents for M {
    fn to_json(&self) -> serde_json::Result<Value> {
        serde_json::to_value(self)
    }
}

/// A message on its way. The runtime fills in the sender and the time, so neither can be forged.
#[derive(Clone)]
#[non_exhaustive]
pub struct Envelope {
    /// When it was sent.
    pub time: Time,
    /// Who sent it.
    pub from: Arc<Profile>,
    /// Who gets it. With nobody here, only observers see it.
    pub to: Vec<AgentId>,
    /// The message's [`Message::KIND`].
    pub kind: Name,
    contents: Arc<dyn Contents>,
}

impl Envelope {
    pub(crate) fn new<M: Message>(time: Time, from: Arc<Profile>, to: Vec<AgentId>, message: M) -> Self {
        Self { time, from, to, kind: Name::fixed(M::KIND), contents: Arc::new(message) }
    }

    /// The message, if it is an `M`.
    pub fn open<M: Message>(&self) -> Option<&M> {
        (self.contents.as_ref() as &dyn Any).downcast_ref()
    }

    /// The message as JSON.
    pub fn to_json(&self) -> serde_json::Result<Value> {
        self.contents.to_json()
    }

    pub(super) fn share<M: Message>(&self) -> Option<Arc<M>> {
        (self.contents.clone() as Arc<dyn Any + Send + Sync>).downcast().ok()
    }
}
