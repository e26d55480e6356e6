//! Rhai's maths functions, taken from `libm` so that their last digit is the same on every machine.
//!
//! Those that are left to Rhai, such as `sqrt`, `floor` and `%`, are exact by IEEE 754.

use rhai::{Dynamic, EvalAltResult, FLOAT, FuncRegistration, INT, Module, Position};

use crate::api::{Outcome, methods};

/// The right side of `**`. Rhai works out an operator on two plain numbers itself, with the system's maths library,
/// and looks for a registered function only for other types.
#[derive(Clone, Copy)]
enum Exponent {
    Whole(INT),
    Fraction(FLOAT),
}

pub(super) fn exponent(value: Dynamic) -> Dynamic {
    let number = value.as_int().map(Exponent::Whole).or_else(|_| value.as_float().map(Exponent::Fraction));
    number.map_or(value, Dynamic::from)
}

pub(super) fn add_to(module: &mut Module) {
    module.set_custom_type::<Exponent>("number");
    methods! { module:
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

fn power_of_whole(base: INT, exponent: Exponent) -> Outcome<Dynamic> {
    let Exponent::Whole(whole) = exponent else {
        return Ok(power_of_fraction(base as FLOAT, exponent).into());
    };
    let power = u32::try_from(whole).ok().and_then(|whole| base.checked_pow(whole));
    power.map(Dynamic::from).ok_or_else(|| {
        let cause = format!("{base} ** {whole} is not a whole number that fits in 64 bits; write {base}.0");
        EvalAltResult::ErrorArithmetic(cause, Position::NONE).into()
    })
}
