//! `--trace`: every message, in `messages.jsonl`.

use greenroom_agents::runtime::Envelope;
use serde_json::json;

use crate::records::{Observer, Records};

pub(crate) struct Tracer;

impl Observer for Tracer {
    /// One line for each receiver, or one with no receiver for a message that is only for the record.
    fn message(&mut self, envelope: &Envelope, records: &mut Records) {
        let Envelope { time, from, to, kind, arrivals, .. } = envelope;
        let body = envelope.to_json().unwrap_or_else(|error| json!({ "unprintable": error.to_string() }));
        for (place, receiver) in to.iter().map(Some).chain(to.is_empty().then_some(None)).enumerate() {
            let mut line = json!({ "tick": time.tick(), "sender": from.id, "receiver": receiver, "kind": kind, "body": body });
            match arrivals.get(place) {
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
