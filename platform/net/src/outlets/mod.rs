//! The outlets that reach beyond the console: a web page, webhooks and IRC.

mod irc;
mod page;
mod parts;
mod webhook;

pub use irc::Irc;
pub use page::Page;
pub use webhook::Webhook;
