//! The Rhai engine that runs instrumented scripts.

use std::rc::Rc;

use rhai::packages::{Package, StandardPackage};
use rhai::{Dynamic, Engine, Module};

use crate::constants::SharedConstants;
use crate::{captures, context, field, library, meter, printing, probe};

pub(crate) const MAX_CALL_LEVELS: usize = 32;
const MAX_VARIABLES: usize = 128;

thread_local! {
    /// Building these modules takes far longer than compiling a script. A later one's functions replace an earlier
    /// one's.
    static MODULES: [Rc<Module>; 4] = [
        StandardPackage::new().as_shared_module(),
        library::module().into(),
        context::module().into(),
        field::module().into(),
    ];
}

/// Makes an engine. Rhai's own limits on sizes are off: they miss keys, act only after a function has run, and walk
/// a whole array at each call on it.
pub(crate) fn new_engine(constants: SharedConstants) -> Engine {
    let mut engine = Engine::new_raw();
    for module in MODULES.with(Clone::clone) {
        engine.register_global_module(module);
    }
    probe::register(&mut engine, constants);
    engine.set_max_call_levels(MAX_CALL_LEVELS);
    engine.set_max_variables(MAX_VARIABLES);
    engine.on_progress(|_| {
        if meter::count_operation() {
            return None;
        }
        // If Rhai is stopped while it turns a value into text, it finishes the job in a way that follows captured
        // variables, and counts no operations.
        captures::release();
        Some(Dynamic::UNIT)
    });
    engine.on_print(printing::gather);
    engine.on_debug(|text, _, _| printing::gather(text));
    engine
}
