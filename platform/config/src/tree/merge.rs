//! Laying one TOML tree over another.

use std::collections::BTreeMap;

use super::{Node, Value, is_distribution};

/// Tables merge key by key. Anything else, a distribution included, replaces what was there.
pub fn merge(base: Node, mut over: Node) -> Node {
    if is_distribution(&base) || is_distribution(&over) {
        return over;
    }
    over.replaces_table |= base.replaces_table || matches!(base.value, Value::Table(_));
    let (Value::Table(mut entries), Value::Table(changes)) = (base.value, &mut over.value) else {
        return over;
    };
    let indices: BTreeMap<String, usize> = entries.iter().map(|(key, _)| key.clone()).zip(0..).collect();
    for (key, change) in std::mem::take(changes) {
        if let Some(&index) = indices.get(&key) {
            let earlier = std::mem::replace(&mut entries[index].1, change.with(Value::Bool(false)));
            entries[index].1 = merge(earlier, change);
        } else {
            entries.push((key, change));
        }
    }
    *changes = entries;
    over
}
