//! Delivery. Each outlet drains a bounded queue on a thread of its own, and never answers into the run.

mod console;

use std::collections::BTreeMap;
use std::io;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use greenroom_agents::messages::Bulletin;
use greenroom_agents::runtime::Envelope;
use greenroom_world::{AgentId, Name, Scene, Time};

pub use console::Console;
pub(crate) use console::ConsoleOutlet;

use crate::records::{Observer, Records};
use crate::registry::OutletMaker;
use crate::{RunOptions, Society};

/// About a day's commentary. When an outlet is this far behind, bulletins are dropped and counted.
const QUEUE_LENGTH: usize = 16_384;

/// Where a presenter's words go.
pub trait Outlet: Send + 'static {
    /// Delivers one bulletin. It may block. An error is counted, and the next bulletin is still tried.
    fn deliver(&mut self, dispatch: &Dispatch) -> io::Result<()>;
}

/// A bulletin on its way out.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Dispatch {
    /// When it was said.
    pub time: Time,
    /// The presenter.
    pub source: AgentId,
    /// Plain text, which the outlet must keep plain.
    pub text: String,
}

/// The observer that hands bulletins to their outlets.
pub(crate) struct Delivery {
    makers: Vec<(Name, OutletMaker)>,
    options: RunOptions,
    /// Each open outlet's queue, and its thread, which returns how many it delivered.
    open: BTreeMap<Name, (SyncSender<Dispatch>, JoinHandle<usize>)>,
    bulletins: usize,
}

impl Delivery {
    pub(crate) fn new(society: &Society, options: RunOptions) -> Self {
        Self { makers: society.outlets.clone(), options, open: BTreeMap::new(), bulletins: 0 }
    }
}

impl Observer for Delivery {
    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        let Some(bulletin) = envelope.open::<Bulletin>() else { return };
        self.bulletins += 1;
        let Some((name, make)) = self.makers.iter().find(|(name, _)| *name == bulletin.outlet) else {
            return;
        };
        let (queue, _) = self.open.entry(*name).or_insert_with(|| {
            let ((queue, waiting), mut outlet) = (mpsc::sync_channel(QUEUE_LENGTH), make(&self.options));
            (
                queue,
                thread::spawn(move || {
                    waiting.iter().filter(|dispatch| outlet.deliver(dispatch).is_ok()).count()
                }),
            )
        });
        // What a full queue refuses shows in the count at the end.
        let _ = queue.try_send(Dispatch {
            time: envelope.time,
            source: envelope.from.id,
            text: bulletin.text.clone(),
        });
    }

    fn finish(&mut self, _: &Scene, records: &mut Records) {
        let mut delivered = 0;
        for (queue, thread) in std::mem::take(&mut self.open).into_values() {
            drop(queue);
            delivered += thread.join().unwrap_or(0);
        }
        records.set("bulletins.undelivered", (self.bulletins - delivered) as f64);
    }
}
