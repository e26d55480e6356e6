//! Instrumenting a script: a pass over its syntax tree puts a probe around each expression whose work Rhai would
//! count as one operation, whatever its size.
//!
//! Syntax that is not known here is refused, so a new version of Rhai cannot bring in work that is not charged.

mod calls;
mod chains;
mod syntax;

use std::collections::HashSet;

use rhai::{AST, BinaryExpr, Expr, FlowControl, ImmutableString, Module, Stmt, StmtBlock, Token};

pub(crate) use self::syntax::Refusal;
use self::syntax::{
    GuardHashes, body_of, guard_hashes, is_literal, is_number, outer_variable_name, root_of, with_body, wrap,
    wrap_value,
};
use crate::library::{ambiguous_pointer, needs_guard};
use crate::probe::{Probe, ValueUse};

/// A literal text up to this length costs no more than its operation.
const MAX_FREE_TEXT_BYTES: usize = 64;

/// Returns a script with its probes. `added_constants` are those that the platform adds to the script's own.
pub(crate) fn instrument(ast: &AST, added_constants: &[&str]) -> Result<AST, Refusal> {
    let mut constants: HashSet<ImmutableString> = added_constants.iter().map(|&name| name.into()).collect();
    for statement in ast.statements() {
        if let Stmt::Var(declaration, ..) = statement {
            let (variable, ..) = &**declaration;
            constants.insert(variable.name.clone());
        }
    }
    let own_functions = ast.iter_functions().map(|function| (function.name.into(), function.params.len()));
    let mut instrumenter = Instrumenter {
        own_functions: own_functions.collect(),
        constants,
        is_in_named_function: false,
        has_call_in_callers_scope: false,
        guard_hashes: guard_hashes()?,
    };
    let instrumented = instrumenter.script(ast)?;
    if !instrumenter.has_call_in_callers_scope {
        return Ok(instrumented);
    }
    // In a function that is called as `f!()`, a constant's name may stand for a variable of the caller.
    instrumenter.constants.clear();
    instrumenter.script(ast)
}

/// Whether an expression's own value needs a probe, once its parts have theirs.
#[derive(Clone, Copy, PartialEq)]
enum ValueCharge {
    /// The value is a copy, or is newly made.
    Needed,
    /// The value is small, or was charged where it was made.
    NotNeeded,
}

struct Instrumenter {
    /// The name of each of the script's functions, and how many parameters it has.
    own_functions: HashSet<(ImmutableString, usize)>,
    constants: HashSet<ImmutableString>,
    /// Only in a named function is an outer variable a constant. In a closure it is a captured variable.
    is_in_named_function: bool,
    /// Whether a call of the form `f!()` has been seen.
    has_call_in_callers_scope: bool,
    guard_hashes: GuardHashes,
}

impl Instrumenter {
    fn script(&mut self, ast: &AST) -> Result<AST, Refusal> {
        let mut functions = Module::new();
        for function in ast.iter_fn_def() {
            // Rhai makes a function of each closure, and calls it `anon$HASH`.
            self.is_in_named_function = !function.name.contains('$');
            let mut body = body_of(function);
            self.block(&mut body)?;
            functions.set_script_fn(with_body(function, body)?);
        }
        self.is_in_named_function = false;
        let mut statements = ast.statements().to_vec();
        for statement in &mut statements {
            self.statement(statement)?;
        }
        Ok(AST::new(statements, functions))
    }

    fn block(&mut self, block: &mut StmtBlock) -> Result<(), Refusal> {
        for statement in block.statements_mut() {
            self.statement(statement)?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &mut Stmt) -> Result<(), Refusal> {
        match statement {
            Stmt::Noop(_) | Stmt::Share(_) | Stmt::BreakLoop(None, ..) | Stmt::Return(None, ..) => Ok(()),
            Stmt::Expr(value) | Stmt::BreakLoop(Some(value), ..) | Stmt::Return(Some(value), ..) => {
                self.value(value)
            }
            Stmt::Var(declaration, ..) => {
                let (_, value, _) = &mut **declaration;
                self.value(value)
            }
            Stmt::Block(block) => self.block(block),
            Stmt::If(flow, _) | Stmt::While(flow, _) | Stmt::Do(flow, ..) => {
                self.value(&mut flow.expr)?;
                self.block(&mut flow.body)?;
                self.block(&mut flow.branch)
            }
            Stmt::For(parts, _) => {
                let (_, _, flow) = &mut **parts;
                self.value_used_as(&mut flow.expr, ValueUse::Iterate)?;
                self.block(&mut flow.body)
            }
            Stmt::Switch(parts, _) => {
                let (subject, cases) = &mut **parts;
                self.value_used_as(subject, ValueUse::Switch { ranges: cases.ranges.len() })?;
                for BinaryExpr { lhs: condition, rhs: result } in &mut cases.expressions {
                    self.value(condition)?;
                    self.value(result)?;
                }
                Ok(())
            }
            Stmt::TryCatch(flow, _) => self.try_catch(flow),
            Stmt::Assignment(parts) => {
                let (assignment, BinaryExpr { lhs: target, rhs: value }) = &mut **parts;
                let operator = assignment.get_op_assignment_info().map(|(_, _, token, ..)| token.clone());
                self.assignment(operator, target, value)
            }
            Stmt::FnCall(call, position) => {
                let mut value = Expr::FnCall(call.clone(), *position);
                self.value(&mut value)?;
                *statement = match value {
                    Expr::FnCall(call, position) => Stmt::FnCall(call, position),
                    other => Stmt::Expr(other.into()),
                };
                Ok(())
            }
            other => Err(Refusal::not_allowed(other.position())),
        }
    }

    fn try_catch(&mut self, flow: &mut FlowControl) -> Result<(), Refusal> {
        let FlowControl { expr: error_variable, body: try_block, branch: catch_block } = flow;
        self.block(try_block)?;
        self.block(catch_block)?;
        let mut caught = error_variable.clone();
        wrap_value(&mut caught, ValueUse::Caught);
        catch_block.statements_mut().insert(0, Stmt::Expr(caught.into()));
        Ok(())
    }

    /// `operator` is that of `+=` and the like, and `None` for a plain `=`.
    fn assignment(
        &mut self,
        operator: Option<Token>,
        target: &mut Expr,
        value: &mut Expr,
    ) -> Result<(), Refusal> {
        match operator {
            Some(Token::PlusAssign) if !is_number(value) => self.value_used_as(value, ValueUse::Append)?,
            Some(Token::MinusAssign) if !is_number(value) => self.value_used_as(value, ValueUse::Remove)?,
            Some(Token::PowerOfAssign) => self.value_used_as(value, ValueUse::Exponent)?,
            _ => self.value(value)?,
        }
        if matches!(target, Expr::Dot(..) | Expr::Index(..)) {
            self.target_chain(target, value)?;
        }
        if let Some(name) = outer_variable_name(root_of(target)) {
            wrap(value, Probe::InPlace(name));
        }
        Ok(())
    }

    /// Instruments an expression whose value is used.
    fn value(&mut self, expr: &mut Expr) -> Result<(), Refusal> {
        if self.parts(expr)? == ValueCharge::Needed {
            wrap_value(expr, ValueUse::Copy);
        }
        Ok(())
    }

    fn values(&mut self, exprs: &mut [Expr]) -> Result<(), Refusal> {
        for expr in exprs {
            self.value(expr)?;
        }
        Ok(())
    }

    /// As [`Self::value`], for a use that costs more than a copy.
    fn value_used_as(&mut self, expr: &mut Expr, value_use: ValueUse) -> Result<(), Refusal> {
        self.parts(expr)?;
        wrap_value(expr, value_use);
        Ok(())
    }

    /// Instruments the parts of an expression.
    fn parts(&mut self, expr: &mut Expr) -> Result<ValueCharge, Refusal> {
        // A literal array or map is built once, here, and then costs one copy.
        if matches!(expr, Expr::Array(..) | Expr::Map(..))
            && is_literal(expr)
            && let Some(value) = expr.get_literal_value(None)
        {
            *expr = Expr::DynamicConstant(value.into(), expr.position());
        }
        match expr {
            Expr::BoolConstant(..)
            | Expr::IntegerConstant(..)
            | Expr::FloatConstant(..)
            | Expr::CharConstant(..)
            | Expr::Unit(_) => Ok(ValueCharge::NotNeeded),
            Expr::StringConstant(text, _) if text.len() <= MAX_FREE_TEXT_BYTES => Ok(ValueCharge::NotNeeded),
            Expr::StringConstant(..) | Expr::DynamicConstant(..) | Expr::ThisPtr(_) => {
                Ok(ValueCharge::Needed)
            }
            Expr::Variable(..) => {
                self.check_variable(expr)?;
                Ok(ValueCharge::Needed)
            }
            Expr::InterpolatedString(parts, _) | Expr::Array(parts, _) => {
                self.values(parts)?;
                Ok(ValueCharge::Needed)
            }
            Expr::Map(map, _) => {
                let (entries, _) = &mut **map;
                for (_, entry) in entries {
                    self.value(entry)?;
                }
                Ok(ValueCharge::Needed)
            }
            Expr::And(operands, _) | Expr::Or(operands, _) | Expr::Coalesce(operands, _) => {
                self.values(operands)?;
                Ok(ValueCharge::NotNeeded)
            }
            Expr::Stmt(block) => {
                self.block(block)?;
                Ok(ValueCharge::NotNeeded)
            }
            Expr::FnCall(..) => self.call(expr),
            Expr::Dot(..) | Expr::Index(..) => self.read_chain(expr),
            other => Err(Refusal::not_allowed(other.position())),
        }
    }

    /// A function's bare name is a pointer, which would also reach a built-in function of that name past its guard.
    fn check_variable(&self, expr: &Expr) -> Result<(), Refusal> {
        if let Some(name) = outer_variable_name(expr)
            && needs_guard(&name)
            && self.own_functions.iter().any(|(own_name, _)| *own_name == name)
        {
            return Err(Refusal { cause: ambiguous_pointer(&name), position: expr.position() });
        }
        Ok(())
    }

    /// Whether an expression is sure to be the name of one of the script's constants.
    fn is_constant(&self, expr: &Expr) -> bool {
        self.is_in_named_function
            && outer_variable_name(expr).is_some_and(|name| self.constants.contains(&name))
    }

    fn has_own_function(&self, name: &ImmutableString, parameters: usize) -> bool {
        self.own_functions.contains(&(name.clone(), parameters))
    }
}
