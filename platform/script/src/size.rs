//! Measuring a script's values. Rhai's own measure leaves out keys and spare capacity.

use rhai::{Dynamic, FnPtr, Identifier, ImmutableString};

/// Copying a value recurses, so no value may nest deeper than this, even for a moment.
pub(crate) const MAX_DEPTH: usize = 64;

// Roughly what the parts of a value take in memory. The figures are fixed, so that every machine stops a script at
// the same point.
pub(crate) const ELEMENT_BYTES: usize = 16;
const ENTRY_BYTES: usize = 64;
const HEADER_BYTES: usize = 48;
/// A map's tree has a node for eleven entries from the first entry on.
const MAP_BYTES: usize = 400;

/// The size of a value with all that it holds.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Size {
    /// The elements of the value's arrays and blobs.
    pub(crate) elements: usize,
    /// The entries of the value's maps.
    pub(crate) entries: usize,
    pub(crate) text_bytes: usize,
    pub(crate) key_bytes: usize,
    pub(crate) longest_text: usize,
    /// The memory that the value takes.
    pub(crate) bytes: usize,
    pub(crate) depth: usize,
    /// Whether the value holds a closure or another pointer to a function.
    pub(crate) has_functions: bool,
    /// Whether the value holds a closure that has captured variables. What those hold is not counted.
    pub(crate) has_captures: bool,
}

impl Size {
    pub(crate) fn of(value: &Dynamic) -> Self {
        let mut size = Self::default();
        size.add(value, 0);
        size
    }

    pub(crate) fn items(&self) -> usize {
        self.elements + self.entries
    }

    fn add(&mut self, value: &Dynamic, depth: usize) {
        self.depth = self.depth.max(depth);
        if is_scalar(value) || depth > MAX_DEPTH {
            return;
        }
        self.bytes += HEADER_BYTES;
        if let Some(text) = value.read_lock::<ImmutableString>() {
            let buffer: &Identifier = text.as_ref();
            self.bytes += buffer.capacity();
            self.text_bytes += text.len();
            self.longest_text = self.longest_text.max(text.len());
        } else if let Ok(array) = value.as_array_ref() {
            self.bytes += array.capacity() * ELEMENT_BYTES;
            self.elements += array.len();
            for element in array.iter() {
                self.add(element, depth + 1);
            }
        } else if let Ok(map) = value.as_map_ref() {
            self.bytes += MAP_BYTES + map.len() * ENTRY_BYTES;
            self.entries += map.len();
            for (key, entry) in map.iter() {
                if !key.is_inline() {
                    self.bytes += key.capacity();
                }
                self.key_bytes += key.len();
                self.add(entry, depth + 1);
            }
        } else if let Ok(blob) = value.as_blob_ref() {
            self.bytes += blob.capacity();
            self.elements += blob.len();
        } else if let Some(function) = value.read_lock::<FnPtr>() {
            let name = function.fn_name();
            self.bytes += name.len() + function.curry().len() * ELEMENT_BYTES;
            self.text_bytes += name.len();
            self.has_functions = true;
            self.has_captures |= function.is_curried();
        }
    }
}

/// Whether a value takes no memory beyond its place in a variable or an array.
pub(crate) fn is_scalar(value: &Dynamic) -> bool {
    value.is_int() || value.is_float() || value.is_bool() || value.is_unit() || value.is_char()
}

/// The bytes of a text, or 0 for any other value.
pub(crate) fn text_length(value: &Dynamic) -> usize {
    value.read_lock::<ImmutableString>().map_or(0, |text| text.len())
}

/// The elements of an array or a blob, or 0 for any other value.
pub(crate) fn array_length(value: &Dynamic) -> usize {
    if let Ok(array) = value.as_array_ref() {
        return array.len();
    }
    value.as_blob_ref().map_or(0, |blob| blob.len())
}
