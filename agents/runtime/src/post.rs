//! The envelopes that carry messages from one tick to the next, and the table that turns JSON into typed messages.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_world::{AgentId, Name, Problem, Time};
use serde_json::Value;

use crate::directory::Profile;
use crate::message::{AnyMessage, Message};

/// The Rust type of each kind of message that has one.
#[derive(Clone, Default)]
pub struct Lexicon {
    kinds: BTreeMap<Name, MessageType>,
    /// The problem to report if two types have claimed one kind.
    clash: Option<Problem>,
}

/// A Rust type of message, and how to make one from JSON.
#[derive(Clone, Copy)]
struct MessageType {
    id: TypeId,
    name: &'static str,
    decode: fn(Value) -> serde_json::Result<Arc<dyn Contents>>,
}

impl Lexicon {
    pub(crate) fn add<M: Message>(&mut self) {
        let decode = |body| Ok(Arc::new(serde_json::from_value::<M>(body)?) as Arc<dyn Contents>);
        self.insert(
            Name::fixed(M::KIND),
            MessageType { id: TypeId::of::<M>(), name: type_name::<M>(), decode },
        );
    }

    /// Adds the kinds of another lexicon.
    pub fn extend(&mut self, other: &Self) {
        if self.clash.is_none() {
            self.clash.clone_from(&other.clash);
        }
        for (&kind, &message_type) in &other.kinds {
            self.insert(kind, message_type);
        }
    }

    /// Refuses two types of one kind, since neither's receivers would get the other.
    pub fn check(&self) -> Result<(), Problem> {
        match &self.clash {
            Some(problem) => Err(problem.clone()),
            None => Ok(()),
        }
    }

    /// Whether a kind has a Rust type.
    pub fn has(&self, kind: Name) -> bool {
        self.kinds.contains_key(&kind)
    }

    /// Whether a body fits its kind. Any body fits a kind with no Rust type.
    pub fn admits(&self, message: &AnyMessage) -> Result<(), String> {
        self.decode(message.clone()).map(drop)
    }

    fn insert(&mut self, kind: Name, new: MessageType) {
        let known = *self.kinds.entry(kind).or_insert(new);
        if known.id != new.id {
            let problem = Problem::new(format!(
                "`{}` and `{}` are both messages of the kind `{kind}`",
                known.name, new.name
            ));
            self.clash = Some(problem.help("give one of them another KIND"));
        }
    }

    fn decode(&self, message: AnyMessage) -> Result<Arc<dyn Contents>, String> {
        let kind = message.kind;
        match self.kinds.get(&kind) {
            Some(known) => (known.decode)(message.body)
                .map_err(|error| format!("this body does not fit the kind `{kind}`: {error}")),
            None => Ok(Arc::new(message)),
        }
    }
}

/// A message with its type erased.
trait Contents: Any + Send + Sync {
    fn to_json(&self) -> serde_json::Result<Value>;
    fn to_text(&self) -> serde_json::Result<String>;
    fn is_resent(&self) -> bool;
}

impl<M: Message> Contents for M {
    fn to_json(&self) -> serde_json::Result<Value> {
        serde_json::to_value(self)
    }

    fn to_text(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }

    fn is_resent(&self) -> bool {
        M::IS_RESENT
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
    /// When it reaches each receiver, or `None` for one that the network lost it to. Empty where all get it
    /// in the next tick.
    pub arrivals: Vec<Option<Time>>,
    /// Whether its sender meant it for the record.
    #[doc(hidden)]
    pub is_record: bool,
    contents: Arc<dyn Contents>,
}

impl Envelope {
    pub(crate) fn new<M: Message>(time: Time, from: Arc<Profile>, to: Vec<AgentId>, message: M) -> Self {
        Self {
            time,
            from,
            to,
            kind: Name::fixed(M::KIND),
            arrivals: Vec::new(),
            is_record: false,
            contents: Arc::new(message),
        }
    }

    /// Gives the message its Rust type if it has one, so that nobody can tell that it began as JSON.
    pub(crate) fn from_json(
        time: Time,
        from: Arc<Profile>,
        to: Vec<AgentId>,
        message: AnyMessage,
        lexicon: &Lexicon,
    ) -> Result<Self, String> {
        Ok(Self {
            time,
            from,
            to,
            kind: message.kind,
            arrivals: Vec::new(),
            is_record: false,
            contents: lexicon.decode(message)?,
        })
    }

    /// A copy for one of its receivers.
    pub(crate) fn copy_for(&self, receiver: AgentId) -> Self {
        let Self { time, from, kind, contents, .. } = self;
        Self {
            time: *time,
            from: from.clone(),
            to: vec![receiver],
            kind: *kind,
            arrivals: Vec::new(),
            is_record: false,
            contents: contents.clone(),
        }
    }

    /// The message's [`Message::IS_RESENT`].
    pub(crate) fn is_resent(&self) -> bool {
        self.contents.is_resent()
    }

    /// The message, if it is an `M`.
    pub fn open<M: Message>(&self) -> Option<&M> {
        (self.contents.as_ref() as &dyn Any).downcast_ref()
    }

    /// The message as JSON.
    pub fn to_json(&self) -> serde_json::Result<Value> {
        match self.open::<AnyMessage>() {
            Some(message) => Ok(message.body.clone()),
            None => self.contents.to_json(),
        }
    }

    /// The message as JSON text, which is much quicker to make than a [`Value`].
    #[doc(hidden)]
    pub fn to_json_text(&self) -> serde_json::Result<String> {
        match self.open::<AnyMessage>() {
            Some(message) => Ok(message.body.to_string()),
            None => self.contents.to_text(),
        }
    }

    /// A shared pointer to the message, if it is an `M`.
    pub(crate) fn share<M: Message>(&self) -> Option<Arc<M>> {
        (self.contents.clone() as Arc<dyn Any + Send + Sync>).downcast().ok()
    }
}
