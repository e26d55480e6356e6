//! Writes what roles put on the record, each kind to its own file.

use greenroom_agents::messages::{Bulletin, Gesture, Learned, Report, SourceTrust, Story, TeamLog};
use greenroom_agents::runtime::{Envelope, Message};
use serde_json::json;

use crate::records::{Observer, Records};

/// The kinds that other observers and the outlets take.
const HANDLED_KINDS: [&str; 7] = [
    Bulletin::KIND,
    Gesture::KIND,
    Learned::KIND,
    Report::KIND,
    SourceTrust::KIND,
    Story::KIND,
    TeamLog::KIND,
];

pub(crate) struct Recorded;

impl Observer for Recorded {
    fn message(&mut self, envelope: &Envelope, records: &mut Records) {
        let Envelope { time, from, kind, is_record, .. } = envelope;
        if !is_record || !records.has_folder() || HANDLED_KINDS.contains(&kind.as_str()) {
            return;
        }
        let body = envelope.to_json().unwrap_or_else(|error| json!({ "unprintable": error.to_string() }));
        let line = json!({ "time": time, "agent": from.id, "kind": kind, "body": body });
        records.append_recorded(*kind, format!("{line}\n").as_bytes());
    }
}
