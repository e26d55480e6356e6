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

    /// Pushes an item that is an object with some keys, and gives it one more, whose value is `numbers`.
    ///
    /// Most of a frame's numbers have one digit, and the serialiser would call `memcpy` for each.
    pub(super) fn push_with_numbers(
        &mut self,
        item: &impl Serialize,
        key: &str,
        numbers: impl Iterator<Item = i32>,
    ) {
        self.push(item);
        let bytes = &mut self.bytes;
        bytes.pop_if(|last| *last == b'}');
        bytes.extend(b",\"".iter().chain(key.as_bytes()).chain(b"\":["));
        for number in numbers {
            match number {
                0..=9 => bytes.extend_from_slice(&[b'0' + number as u8, b',']),
                -9..0 => bytes.extend_from_slice(&[b'-', b'0' + number.unsigned_abs() as u8, b',']),
                _ => {
                    bytes.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
                    bytes.push(b',');
                }
            }
        }
        bytes.pop_if(|last| *last == b',');
        bytes.extend_from_slice(b"]}");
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn numbers_are_written_as_the_serialiser_would() {
        for numbers in [vec![], vec![0], vec![9, 10, -1, -9, -10, i32::MIN, i32::MAX]] {
            let mut list = JsonList::default();
            list.push_with_numbers(&json!({ "tick": 1 }), "bodies", numbers.iter().copied());
            assert_eq!(list.since(0), json!({ "tick": 1, "bodies": numbers }).to_string());
        }
    }
}
