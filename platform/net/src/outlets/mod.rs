//! The outlets that reach beyond the console: a web page, webhooks and IRC.

mod irc;
mod network;
mod page;
mod parts;
mod proxy;
mod secrets;
mod webhook;

pub use irc::Irc;
pub use page::Page;
pub use webhook::Webhook;
