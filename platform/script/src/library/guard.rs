//! The guard: a function that stands in for a built-in one whose cost is not fixed, and charges before calling it.
//!
//! `instrument::calls` sends each such call here, by giving it the guard's hash in the syntax tree. A call's *subject*
//! is its first argument.

use std::any::TypeId;
use std::rc::Rc;

use rhai::{
    Dynamic, EvalAltResult, FLOAT, FnPtr, FuncRegistration, INT, ImmutableString, Module, NativeCallContext,
    RhaiFunc,
};

use super::costs::{Cost, changes_text, charge_call, check_length, cost};
use crate::meter::{self, ScriptResult, charge_value};

/// No built-in function takes more arguments.
pub(crate) const MAX_ARGUMENTS: usize = 5;

/// The guard is registered under two names, since Rhai writes back any subject that it passes by reference. That
/// would rebuild the text in `text[0].to_upper()`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Guard {
    /// Takes a text, a character or a number by value, and any other subject by reference.
    ScalarsByValue,
    /// Takes every subject by reference.
    AllByReference,
}

impl Guard {
    pub(crate) const ALL: [Self; 2] = [Self::ScalarsByValue, Self::AllByReference];

    /// The guard that stands in for a function.
    pub(crate) fn of(function: &str) -> Self {
        if changes_text(function) { Self::AllByReference } else { Self::ScalarsByValue }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::ScalarsByValue => "guard_scalars_by_value",
            Self::AllByReference => "guard_all_by_reference",
        }
    }
}

/// Registers the guards, for every number of arguments.
pub(super) fn add_to(module: &mut Module) {
    let func = Rc::new(|context: Option<NativeCallContext>, arguments: &mut [&mut Dynamic]| {
        let context = context.ok_or("a guard was called without its context")?;
        // The call in the syntax tree has the guard's hash, but still the name of the built-in function.
        call_guarded(&context, context.fn_name(), arguments)
    });
    let by_reference =
        RhaiFunc::Method { func: func.clone(), has_context: true, is_pure: true, is_volatile: true };
    let by_value = RhaiFunc::Pure { func, has_context: true, is_pure: true, is_volatile: true };
    let types_by_value =
        [TypeId::of::<ImmutableString>(), TypeId::of::<char>(), TypeId::of::<INT>(), TypeId::of::<FLOAT>()];

    FuncRegistration::new(Guard::ScalarsByValue.name()).set_into_module_raw(module, [], by_value.clone());
    for count in 1..=MAX_ARGUMENTS {
        let mut types = vec![TypeId::of::<Dynamic>(); count];
        for guard in Guard::ALL {
            FuncRegistration::new(guard.name()).set_into_module_raw(module, &types, by_reference.clone());
        }
        for subject_type in types_by_value {
            types[0] = subject_type;
            FuncRegistration::new(Guard::ScalarsByValue.name()).set_into_module_raw(
                module,
                &types,
                by_value.clone(),
            );
        }
    }
}

/// A pointer to a built-in function, by way of its guard.
#[expect(deprecated, reason = "Rhai marks what may change between versions as deprecated")]
pub(crate) fn guarded_pointer(function: &str) -> ScriptResult<FnPtr> {
    let name = function.to_owned();
    FnPtr::from_dyn_fn(function, Box::new(move |context, arguments| call_guarded(&context, &name, arguments)))
}

/// The error message for a pointer to a script's function that would also reach a built-in one, past its guard.
pub(crate) fn ambiguous_pointer(function: &str) -> String {
    format!("`{function}` is a built-in function too, so it cannot be used as a value; rename yours")
}

fn call_guarded(
    context: &NativeCallContext,
    function: &str,
    arguments: &mut [&mut Dynamic],
) -> ScriptResult<Dynamic> {
    let Some(cost) = cost(function) else {
        return Err(EvalAltResult::ErrorFunctionNotFound(function.into(), context.call_position()).into());
    };
    charge_and_call(context, cost, function, arguments)
        .inspect_err(|_| meter::note_position(context.call_position()))
}

fn charge_and_call(
    context: &NativeCallContext,
    cost: Cost,
    function: &str,
    arguments: &mut [&mut Dynamic],
) -> ScriptResult<Dynamic> {
    charge_call(cost, function, arguments)?;
    // Rhai counts both the guard and the real call, and the script should pay for one.
    meter::refund_operations(1);
    let result = match (function, &*arguments) {
        // A text can be looped over as it is, and Rhai's stream of characters cannot be measured.
        ("chars", [text]) if text.is_string() => (**text).clone(),
        ("chars", _) => context.call_native_fn_raw("sub_string", true, arguments)?,
        _ => context.call_native_fn_raw(function, true, arguments)?,
    };
    if let Some(subject) = arguments.first() {
        check_length(subject)?;
    }
    charge_value(&result)?;
    Ok(result)
}
