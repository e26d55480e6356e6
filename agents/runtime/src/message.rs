//! What a message is: a Rust type with the name of its kind.

use greenroom_world::Name;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A typed value that one agent sends another. It becomes JSON only at the edges, as in a trace.
pub trait Message: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name of this type of message. No two types in a society may share one.
    const KIND: &'static str;

    /// Whether the message is sent again if the network loses it, up to [`Network::retries`](crate::Network::retries)
    /// times. It suits a message that is said only once and that others wait for. A receiver never gets it twice.
    const IS_RESENT: bool = false;
}

/// A message of any kind, as scripts and processes send and take it. See [`Routes::on_any`](crate::Routes::on_any).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AnyMessage {
    /// The message's kind.
    pub kind: Name,
    /// What it says.
    pub body: Value,
}

impl Message for AnyMessage {
    const KIND: &'static str = "*";
}
