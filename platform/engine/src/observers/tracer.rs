//! The observer behind `--trace`, which writes every message to `messages.jsonl`.

use greenroom_agents::runtime::Envelope;
use greenroom_world::AgentId;
use serde_json::json;

use crate::records::{Observer, Records};

pub(crate) struct Tracer;

impl Observer for Tracer {
    /// Writes one line for each receiver, or one with no receiver for a message that is only for the record.
    fn message(&mut self, envelope: &Envelope, records: &mut Records) {
        let Envelope { time, from, to, kind, arrivals, .. } = envelope;
        let body = envelope.to_json().unwrap_or_else(|error| json!({ "unprintable": error.to_string() }));
        let line_to = |receiver: Option<&AgentId>| json!({ "tick": time.tick(), "sender": from.id, "receiver": receiver, "kind": kind, "body": body });
        if to.is_empty() {
            records.write("messages", &line_to(None));
        }
        for (index, receiver) in to.iter().enumerate() {
            let mut line = line_to(Some(receiver));
            match arrivals.get(index) {
                Some(None) => line["lost"] = true.into(),
                Some(Some(arrival)) if arrival.tick() > time.tick() + 1 => {
                    line["arrives"] = arrival.tick().into()
                }
                _ => {}
            }
            records.write("messages", &line);
        }
    }
}
