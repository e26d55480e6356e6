//! Instrumenting calls of functions and operators.

use rhai::{ASTFlags, BinaryExpr, Expr, FnCallExpr, FnCallHashes, Position};

use super::syntax::{Refusal, is_number, root_of, variable_name, wrap, wrap_value};
use super::{Instrumenter, ValueCharge};
use crate::library::{Guard, needs_guard};
use crate::probe::{Probe, ValueUse};

impl Instrumenter {
    pub(super) fn call(&mut self, expr: &mut Expr) -> Result<ValueCharge, Refusal> {
        let Expr::FnCall(call, position) = expr else { return Ok(ValueCharge::NotNeeded) };
        self.has_call_in_callers_scope |= call.capture_parent_scope;
        if self.is_cheaper_as_method(call)
            && let Some(chain) = as_method_call(call, *position)
        {
            *expr = chain;
            return self.read_chain(expr);
        }
        let name = call.name.clone();
        match (name.as_str(), &mut call.args[..]) {
            // The parser writes a closure that captures variables as a call of `curry`.
            ("curry", [Expr::DynamicConstant(..), ..]) => wrap_value(expr, ValueUse::Closure),
            ("curry" | "eval", _) => return Err(Refusal::not_allowed(*position)),
            ("Fn", arguments) => {
                self.values(arguments)?;
                wrap_value(expr, ValueUse::Pointer);
            }
            ("**", [base, exponent]) => {
                self.value(base)?;
                self.value_used_as(exponent, ValueUse::Exponent)?;
            }
            ("+" | "-", operands) => {
                self.values(operands)?;
                if !operands.iter().all(is_number) {
                    return Ok(ValueCharge::Needed);
                }
            }
            // Rhai itself deals with these, and the copy of their argument pays for them.
            ("print" | "debug" | "call" | "is_def_var" | "is_def_fn", arguments) => self.values(arguments)?,
            _ => {
                if let Some(probe) = self.ordinary_call(call)? {
                    wrap(expr, probe);
                }
            }
        }
        Ok(ValueCharge::NotNeeded)
    }

    /// Instruments a call's arguments, and returns the probe that the whole call needs, if any. Rhai passes the
    /// first argument of a built-in function by reference, if that argument is `this` or a variable.
    fn ordinary_call(&mut self, call: &mut FnCallExpr) -> Result<Option<Probe>, Refusal> {
        self.send_to_guard(call, call.args.len());
        let is_own = self.has_own_function(&call.name, call.args.len());
        let is_by_reference = !is_own && !call.is_operator_call() && !call.capture_parent_scope;
        match &mut call.args[..] {
            [first @ (Expr::ThisPtr(_) | Expr::Variable(..)), others @ ..] if is_by_reference => {
                self.check_variable(first)?;
                self.values(others)?;
                Ok(variable_name(first).map(Probe::ByReference))
            }
            arguments => {
                self.values(arguments)?;
                Ok(None)
            }
        }
    }

    /// Sends a call of a built-in function to its guard. A function of the script's own is still found first.
    pub(super) fn send_to_guard(&self, call: &mut FnCallExpr, arguments: usize) {
        if !needs_guard(&call.name) {
            return;
        }
        // No built-in function takes more arguments than a guard does.
        let Some(&guard_hash) = self.guard_hashes.get(&(Guard::of(&call.name), arguments)) else { return };
        call.hashes = if call.hashes.is_native_only() {
            FnCallHashes::from_native_only(guard_hash)
        } else {
            FnCallHashes::from_script_and_native(call.hashes.script(), guard_hash)
        };
    }

    /// Whether Rhai would copy a large subject only to look at it, as in `x in this.seen` or `len(TABLE)`.
    fn is_cheaper_as_method(&self, call: &FnCallExpr) -> bool {
        if self.has_own_function(&call.name, call.args.len()) {
            return false;
        }
        match (call.name.as_str(), &call.args[..]) {
            ("contains", [subject, _]) => matches!(subject, Expr::Dot(..)) || self.is_constant(subject),
            ("len" | "is_empty", [subject]) => self.is_constant(root_of(subject)),
            _ => false,
        }
    }
}

/// Turns `f(subject, x)` into `subject.f(x)`, if the subject is a variable, or one property of a variable or `this`.
fn as_method_call(call: &FnCallExpr, position: Position) -> Option<Expr> {
    let (subject, arguments) = call.args.split_first()?;
    let method = FnCallExpr {
        name: call.name.clone(),
        hashes: FnCallHashes::from_native_only(call.hashes.native()),
        args: arguments.iter().cloned().collect(),
        capture_parent_scope: false,
        op_token: None,
    };
    let method = Expr::MethodCall(method.into(), position);
    let dot = |lhs: &Expr, rhs, position| {
        Expr::Dot(BinaryExpr { lhs: lhs.clone(), rhs }.into(), ASTFlags::empty(), position)
    };
    match subject {
        Expr::Variable(..) => Some(dot(subject, method, position)),
        Expr::Dot(pair, flags, dot_position)
            if flags.is_empty()
                && matches!(pair.lhs, Expr::ThisPtr(_) | Expr::Variable(..))
                && matches!(pair.rhs, Expr::Property(..)) =>
        {
            Some(dot(&pair.lhs, dot(&pair.rhs, method, *dot_position), *dot_position))
        }
        _ => None,
    }
}
