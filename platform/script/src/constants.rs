//! A script's constants: the variables of its top level, as its functions see them.
//!
//! Agents on one thread share the constants, so none of them may be able to change one. Rhai copies a constant each
//! time that it is named, which is safe but slow. Each constant therefore also has aliases, which no script can
//! spell, for a version that is not copied. `instrument` uses those where an expression can only read.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use rhai::{Dynamic, Module};

use crate::budget::{Budget, GroupShare, MAX_KEPT_DEPTH, MEGABYTE};
use crate::size::Size;

/// The alias for reading a part of a constant, as in `TABLE[i]`.
pub(crate) fn alias_for_indexing(constant: &str) -> String {
    format!("${constant}")
}

/// The alias for calling a built-in method that only reads, as in `TABLE.len()`.
pub(crate) fn alias_for_methods(constant: &str) -> String {
    format!("$${constant}")
}

/// The constants of a program. They are missing while its top level runs.
pub(crate) type SharedConstants = Rc<OnceCell<Constants>>;

#[derive(Default)]
pub(crate) struct Constants {
    /// The version of each constant that is not copied.
    in_place: HashMap<String, Dynamic>,
    /// The size of the copy that Rhai makes, for each name or alias for which it makes one.
    copy_sizes: HashMap<String, Size>,
    /// The memory that the constants take.
    pub(crate) bytes: usize,
    /// The length of the longest text among the constants.
    pub(crate) longest_text: usize,
}

impl Constants {
    /// Checks a constant against the budget, and adds it with its aliases to the `module` that the script will see.
    pub(crate) fn define(
        &mut self,
        name: String,
        value: Dynamic,
        budget: Budget,
        module: &mut Module,
    ) -> Result<(), String> {
        let size = Size::of(&value);
        if size.depth > MAX_KEPT_DEPTH || size.has_captures {
            return Err(format!("`{name}` nests more than {MAX_KEPT_DEPTH} deep, or holds a closure"));
        }
        self.bytes += size.bytes;
        let max_bytes = GroupShare::whole(budget, 1).constant_bytes();
        if self.bytes > max_bytes {
            let cause =
                format!("the script's constants take more than {} MB; keep less", max_bytes / MEGABYTE);
            return Err(budget.with_remedy(&cause, "max_megabytes"));
        }
        self.longest_text = self.longest_text.max(size.longest_text);

        let is_slow_to_copy = value.is_array() || value.is_map() || value.is_blob();
        let in_place = if is_slow_to_copy { value.clone().into_shared() } else { value.clone() };
        module.set_var(alias_for_indexing(&name), in_place.clone());
        if size.has_functions {
            // A function in a map takes the place of the built-in method of its name, and may change the map.
            module.set_var(alias_for_methods(&name), value.clone());
            self.copy_sizes.insert(alias_for_methods(&name), size);
        } else {
            module.set_var(alias_for_methods(&name), in_place.clone());
        }
        module.set_var(name.as_str(), value.into_read_only());
        self.copy_sizes.insert(name.clone(), size);
        self.in_place.insert(name, in_place);
        Ok(())
    }

    /// A constant's value, which must not be changed.
    pub(crate) fn get(&self, name: &str) -> Option<&Dynamic> {
        self.in_place.get(name)
    }

    /// The size of the copy that Rhai makes when this name or alias is used, if it makes one.
    pub(crate) fn copy_size(&self, name: &str) -> Option<&Size> {
        self.copy_sizes.get(name)
    }
}
