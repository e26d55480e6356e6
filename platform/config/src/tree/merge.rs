//! Merging two layers of config, such as a file and the file that it extends.

use std::collections::BTreeMap;

use super::{Node, Value, is_distribution};

/// Lays `overlay` over `base`. Two tables are merged key by key, in the base's order with new keys last. Any other
/// value, a distribution included, replaces what was there.
pub fn merge(base: Node, mut overlay: Node) -> Node {
    if is_distribution(&base) || is_distribution(&overlay) {
        return overlay;
    }
    if base.replaces_table || matches!(base.value, Value::Table(_)) {
        overlay.replaces_table = true;
    }
    if let Value::Table(base_entries) = base.value
        && let Value::Table(entries) = &mut overlay.value
    {
        *entries = merge_entries(base_entries, std::mem::take(entries));
    }
    overlay
}

fn merge_entries(mut entries: Vec<(String, Node)>, overlay: Vec<(String, Node)>) -> Vec<(String, Node)> {
    let indices: BTreeMap<String, usize> =
        entries.iter().enumerate().map(|(index, (key, _))| (key.clone(), index)).collect();
    for (key, new_value) in overlay {
        let Some(&index) = indices.get(&key) else {
            entries.push((key, new_value));
            continue;
        };
        // A placeholder lets the old value be moved out, where a copy would take the whole subtree.
        let (_, slot) = &mut entries[index];
        let old_value = std::mem::replace(slot, new_value.with(Value::Bool(false)));
        *slot = merge(old_value, new_value);
    }
    entries
}
