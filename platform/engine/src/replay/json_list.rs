//! A JSON array that is serialised one item at a time, into a buffer that is reused.

use serde::Serialize;

/// The items of a JSON array, without its brackets.
#[derive(Default)]
pub(super) struct JsonList {
    bytes: Vec<u8>,
}

impl JsonList {
    pub(super) fn push(&mut self, item: &impl Serialize) {
        if !self.bytes.is_empty() {
            self.bytes.push(b',');
        }
        // Writing plain data to memory cannot fail.
        let _ = serde_json::to_writer(&mut self.bytes, item);
    }

    pub(super) fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    /// The items that were pushed since the list had `offset` bytes.
    pub(super) fn since(&self, offset: usize) -> &str {
        str::from_utf8(&self.bytes[offset..]).unwrap_or_default().trim_start_matches(',')
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
    }
}
