//! A role with the faults that no process survives, for a study to cope with.

use std::hint::black_box;

use greenroom::prelude::*;

config! {
    /// Brings down the process that it runs in.
    pub struct WreckerConfig {
        /// `hang`, `overflow`, `exit` or `chatter`. Anything else does no harm.
        fault: String = String::new(),
    }
}

/// Does its harm in the third second.
pub struct Wrecker(String);

impl Role for Wrecker {
    type Config = WreckerConfig;

    fn new(config: &WreckerConfig) -> Self {
        Self(config.fault.clone())
    }

    fn step(&mut self, cx: &mut Context) {
        match self.0.as_str() {
            _ if cx.time().tick() != 20 => {}
            "hang" => loop {
                std::thread::park();
            },
            "overflow" => cx.count("depth", descend(0) as f64),
            "exit" => std::process::exit(0),
            "chatter" => print!("no end of line"),
            _ => {}
        }
    }
}

fn descend(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(descend(depth + 1)) + 1 }
}
