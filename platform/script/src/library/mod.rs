//! Rhai's built-in functions, made safe to call: each is either of fixed cost, guarded, or replaced.

mod costs;
mod guard;
mod maths;
mod replacements;

use rhai::Module;

#[cfg(test)]
pub(crate) use self::costs::cost;
pub(crate) use self::costs::{needs_guard, only_reads};
pub(crate) use self::guard::{Guard, MAX_ARGUMENTS, ambiguous_pointer, guarded_pointer};
pub(crate) use self::maths::as_exponent;

/// The guards, and the functions that take the place of Rhai's own.
pub(crate) fn module() -> Module {
    let mut module = Module::new();
    guard::add_to(&mut module);
    replacements::add_to(&mut module);
    maths::add_to(&mut module);
    module
}
