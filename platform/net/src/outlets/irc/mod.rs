//! An IRC channel as an outlet.
//!
//! The protocol is implemented here because a bot that only talks needs about a dozen replies, and the IRC crates
//! bring an async runtime or an unmaintained encoding library.

mod config;
mod reply;
mod sasl;
mod session;

use std::rc::Rc;
use std::time::{Duration, Instant};

use greenroom_agents::runtime::Loader;
use greenroom_engine::outlets::{Dispatch, Outlet, Setback, Venue, real_time};
use greenroom_world::Problem;

use self::config::IrcConfig;
use self::session::Session;
use super::parts::{Bookmark, split};

/// A line may have 512 bytes, and the server adds the sender's name and host as it passes one on.
const MAX_TEXT_BYTES: usize = 340;
/// RFC 1459, section 8.10, lets a client get this many lines ahead of its pace.
const BURST: u32 = 4;

/// The outlet `irc`, which says each bulletin in a channel.
pub struct Irc {
    config: Rc<IrcConfig>,
    /// `None` before the first line, and after a failure. The next delivery then connects.
    session: Option<Session>,
    bookmark: Bookmark,
    /// When the server's flood timer will have run down, if nothing more is sent.
    quiet_at: Instant,
}

impl Outlet for Irc {
    type Config = IrcConfig;

    /// A server may take half of this to let a client in.
    const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));

    fn prepare(config: &mut IrcConfig, loader: &dyn Loader) -> Result<(), Problem> {
        config.prepare(loader)
    }

    fn longest_attempt(config: &IrcConfig) -> Duration {
        real_time(config.every)
    }

    fn new(config: &IrcConfig, _: &Venue) -> Self {
        Self {
            config: Rc::new(config.clone()),
            session: None,
            bookmark: Bookmark::default(),
            quiet_at: Instant::now(),
        }
    }

    /// Sends one line at a time, so that a lost connection leaves no more than that line in doubt.
    fn deliver(&mut self, waiting: &[Dispatch]) -> Result<usize, Setback> {
        let mut session = match self.session.take() {
            Some(session) => session,
            None => Session::open(self.config.clone())?,
        };
        let dispatch = &waiting[0];
        let (part, rest) = split(self.bookmark.rest(dispatch), MAX_TEXT_BYTES, char::len_utf8);
        self.wait_for_flood_limit();
        // With the time in front, no line can pass for a command to one of the channel's bots.
        session.say(&format!("{} {part}", dispatch.time))?;
        self.session = Some(session);
        if !rest.is_empty() {
            return Err(self.bookmark.advance(dispatch, rest));
        }
        Ok(1)
    }

    fn idle(&mut self) -> Result<(), Setback> {
        if let Some(mut session) = self.session.take() {
            session.catch_up()?;
            self.session = Some(session);
        }
        Ok(())
    }

    fn close(&mut self) {
        if let Some(session) = self.session.take() {
            session.quit();
        }
    }
}

impl Irc {
    /// Sleeps until another line would not be a flood.
    fn wait_for_flood_limit(&mut self) {
        let every = real_time(self.config.every);
        let ahead = self.quiet_at.saturating_duration_since(Instant::now());
        std::thread::sleep(ahead.saturating_sub(every * (BURST - 1)));
        self.quiet_at = self.quiet_at.max(Instant::now()) + every;
    }
}
