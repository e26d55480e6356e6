//! Rhai's maths functions, taken from `libm` so that their last digit is the same on every machine.
//!
//! Those that are left to Rhai, such as `sqrt`, `floor` and `%`, are exact by IEEE 754.

use rhai::{Dynamic, EvalAltResult, FLOAT, INT, Module, Position};

use crate::meter::ScriptResult;
use crate::register::add_functions;

/// The right side of `**`. Rhai works out an operator on two plain numbers itself, with the system's maths library,
/// and looks for a registered function only for other types.
#[derive(Clone, Copy)]
enum Exponent {
    Whole(INT),
    Fraction(FLOAT),
}

/// Marks a number as the right side of `**`. Any other value is returned as it is.
pub(crate) fn as_exponent(value: Dynamic) -> Dynamic {
    if let Ok(whole) = value.as_int() {
        Dynamic::from(Exponent::Whole(whole))
    } else if let Ok(fraction) = value.as_float() {
        Dynamic::from(Exponent::Fraction(fraction))
    } else {
        value
    }
}

pub(super) fn add_to(module: &mut Module) {
    module.set_custom_type::<Exponent>("number");
    add_functions! { module:
        "sin" => libm::sin,
        "cos" => libm::cos,
        "tan" => libm::tan,
        "asin" => libm::asin,
        "acos" => libm::acos,
        "atan" => libm::atan,
        "atan" => libm::atan2,
        "sinh" => libm::sinh,
        "cosh" => libm::cosh,
        "tanh" => libm::tanh,
        "asinh" => libm::asinh,
        "acosh" => libm::acosh,
        "atanh" => libm::atanh,
        "hypot" => libm::hypot,
        "exp" => libm::exp,
        "ln" => libm::log,
        "log" => libm::log10,
        "log" => |number: FLOAT, base: FLOAT| libm::log(number) / libm::log(base),
        "**" => power_of_fraction,
        "**" => power_of_whole,
    }
}

fn power_of_fraction(base: FLOAT, exponent: Exponent) -> FLOAT {
    match exponent {
        Exponent::Whole(whole) => libm::pow(base, whole as FLOAT),
        Exponent::Fraction(fraction) => libm::pow(base, fraction),
    }
}

fn power_of_whole(base: INT, exponent: Exponent) -> ScriptResult<Dynamic> {
    let Exponent::Whole(whole) = exponent else {
        return Ok(power_of_fraction(base as FLOAT, exponent).into());
    };
    let power = u32::try_from(whole).ok().and_then(|whole| base.checked_pow(whole));
    let Some(power) = power else {
        let cause = format!("{base} ** {whole} is not a whole number that fits in 64 bits; write {base}.0");
        return Err(EvalAltResult::ErrorArithmetic(cause, Position::NONE).into());
    };
    Ok(power.into())
}
