//! What the network outlets and the language models share as clients: connections, proxies, pauses and secrets.

pub(crate) mod network;
pub(crate) mod pause;
pub(crate) mod proxy;
pub(crate) mod secrets;
