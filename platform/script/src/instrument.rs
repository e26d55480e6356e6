//! Puts a probe around each expression of a script whose work Rhai would count as one operation, whatever its size.
//!
//! Syntax that is not known here is refused, so a new version of Rhai cannot bring in work that is not charged.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use rhai::{
    AST, ASTFlags, ASTNode, BinaryExpr, CustomExpr, Dynamic, Engine, Expr, FlowControl, FnCallExpr,
    FnCallHashes, ImmutableString, Module, OptimizationLevel, Position, ScriptFuncDef, Stmt, StmtBlock,
    Token,
};

use crate::library::{GUARDS, MAX_ARGUMENTS, guard_index, needs_guard};
use crate::probe::{KEYWORD, Probe, ambiguous_pointer};

/// A literal text or index up to this size costs no more than its operation.
const SMALL: usize = 64;
/// Raising and catching an error takes as long as copying this much.
const CATCH_BYTES: usize = 2048;

/// Why a script cannot be run, and where.
pub(super) type Refusal = (String, Position);
type Done<T = ()> = Result<T, Refusal>;

/// The name under which a constant is read in place. No script can spell it.
pub(super) fn shared_name(constant: &str) -> String {
    format!("${constant}")
}

/// `given` names the constants that the platform adds to those of the script's top level.
pub(super) fn instrument(ast: &AST, given: &[&str]) -> Done<AST> {
    let mut constants: HashSet<ImmutableString> = given.iter().map(|&name| name.into()).collect();
    for statement in ast.statements() {
        if let Stmt::Var(variable, ..) = statement {
            constants.insert(variable.0.name.clone());
        }
    }
    let mut pass = Pass {
        functions: ast
            .iter_functions()
            .map(|function| (function.name.into(), function.params.len()))
            .collect(),
        constants,
        can_share_constants: false,
        lends_scope: false,
        guard_hashes: guard_hashes()?,
    };
    let instrumented = pass.script(ast)?;
    if !pass.lends_scope {
        return Ok(instrumented);
    }
    // After `f!()`, a constant's name may stand for a variable of the caller.
    pass.constants.clear();
    pass.script(ast)
}

struct Pass {
    /// The name of each of the script's functions, and how many parameters it has.
    functions: HashSet<(ImmutableString, usize)>,
    constants: HashSet<ImmutableString>,
    /// Whether a name that is not a local variable's is a constant's. In a closure it is a captured variable's.
    can_share_constants: bool,
    lends_scope: bool,
    /// By guard, and then by the number of arguments.
    guard_hashes: Vec<Vec<u64>>,
}

impl Pass {
    fn script(&mut self, ast: &AST) -> Done<AST> {
        let mut functions = Module::new();
        for function in ast.iter_fn_def() {
            self.can_share_constants = !function.name.contains('$');
            let mut body = StmtBlock::new(statements_of(function), Position::NONE, Position::NONE);
            self.block(&mut body)?;
            functions.set_script_fn(with_body(function, body)?);
        }
        self.can_share_constants = false;
        let mut statements = ast.statements().to_vec();
        for statement in &mut statements {
            self.statement(statement)?;
        }
        Ok(AST::new(statements, functions))
    }

    fn block(&mut self, block: &mut StmtBlock) -> Done {
        block.statements_mut().iter_mut().try_for_each(|statement| self.statement(statement))
    }

    fn flow(&mut self, flow: &mut FlowControl) -> Done {
        self.value(&mut flow.expr)?;
        self.block(&mut flow.body)?;
        self.block(&mut flow.branch)
    }

    fn statement(&mut self, statement: &mut Stmt) -> Done {
        match statement {
            Stmt::Noop(_) | Stmt::Share(_) | Stmt::BreakLoop(None, ..) | Stmt::Return(None, ..) => Ok(()),
            Stmt::Expr(value) | Stmt::BreakLoop(Some(value), ..) | Stmt::Return(Some(value), ..) => {
                self.value(value)
            }
            Stmt::Var(variable, ..) => self.value(&mut variable.1),
            Stmt::Block(block) => self.block(block),
            Stmt::If(flow, _) | Stmt::While(flow, _) | Stmt::Do(flow, ..) => self.flow(flow),
            Stmt::For(parts, _) => {
                self.probed(&mut parts.2.expr, Probe::Iterate)?;
                self.block(&mut parts.2.body)
            }
            Stmt::Switch(parts, _) => {
                let (subject, cases) = &mut **parts;
                self.probed(subject, Probe::Work(cases.ranges.len()))?;
                for case in &mut cases.expressions {
                    self.value(&mut case.lhs)?;
                    self.value(&mut case.rhs)?;
                }
                Ok(())
            }
            Stmt::TryCatch(flow, _) => {
                self.block(&mut flow.body)?;
                self.block(&mut flow.branch)?;
                let mut caught = flow.expr.clone();
                wrap(&mut caught, Probe::Work(CATCH_BYTES));
                flow.branch.statements_mut().insert(0, Stmt::Expr(caught.into()));
                Ok(())
            }
            Stmt::Assignment(parts) => {
                let (operator, BinaryExpr { lhs, rhs }) = &mut **parts;
                let token = operator.get_op_assignment_info().map(|(_, _, token, ..)| token.clone());
                self.assignment(token, lhs, rhs)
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
            other => Err(unknown(other.position())),
        }
    }

    fn assignment(&mut self, operator: Option<Token>, target: &mut Expr, value: &mut Expr) -> Done {
        match operator {
            Some(Token::PlusAssign) if !is_number(value) => self.probed(value, Probe::Append)?,
            Some(Token::MinusAssign) if !is_number(value) => self.probed(value, Probe::Remove)?,
            Some(Token::PowerOfAssign) => self.probed(value, Probe::Exponent)?,
            _ => self.value(value)?,
        }
        let mut root = &*target;
        if matches!(target, Expr::Dot(..) | Expr::Index(..)) {
            let chain = self.chain(target, &Probe::TargetIndex)?;
            if chain.ends_in_index {
                wrap(value, Probe::Store);
            }
            root = root_of(target);
        }
        if let Some(name) = outer_variable(root) {
            wrap(value, Probe::InPlace(name));
        }
        Ok(())
    }

    /// Instruments an expression whose value is used.
    fn value(&mut self, expr: &mut Expr) -> Done {
        if self.inside(expr)? {
            wrap(expr, Probe::Copy);
        }
        Ok(())
    }

    /// As [`Self::value`], with a probe that charges for something more.
    fn probed(&mut self, expr: &mut Expr, probe: Probe) -> Done {
        self.inside(expr)?;
        wrap(expr, probe);
        Ok(())
    }

    /// Instruments an expression's parts, and says whether its own value is still to be charged.
    fn inside(&mut self, expr: &mut Expr) -> Done<bool> {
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
            | Expr::Unit(_) => Ok(false),
            Expr::StringConstant(text, _) => Ok(text.len() > SMALL),
            Expr::DynamicConstant(..) | Expr::ThisPtr(_) => Ok(true),
            Expr::Variable(..) => self.check_variable(expr).map(|()| true),
            Expr::InterpolatedString(parts, _) | Expr::Array(parts, _) => self.values(parts).map(|()| true),
            Expr::Map(map, _) => map.0.iter_mut().try_for_each(|(_, entry)| self.value(entry)).map(|()| true),
            Expr::And(parts, _) | Expr::Or(parts, _) | Expr::Coalesce(parts, _) => {
                self.values(parts).map(|()| false)
            }
            Expr::Stmt(block) => self.block(block).map(|()| false),
            Expr::FnCall(..) => self.call(expr),
            Expr::Dot(..) | Expr::Index(..) => self.read_chain(expr),
            other => Err(unknown(other.position())),
        }
    }

    fn values(&mut self, exprs: &mut [Expr]) -> Done {
        exprs.iter_mut().try_for_each(|expr| self.value(expr))
    }

    /// A function's bare name is a pointer, which also reaches any built-in function of that name.
    fn check_variable(&self, expr: &Expr) -> Done {
        match outer_variable(expr) {
            Some(name) if needs_guard(&name) && self.functions.iter().any(|(own, _)| *own == name) => {
                Err((ambiguous_pointer(&name), expr.position()))
            }
            _ => Ok(()),
        }
    }

    fn call(&mut self, expr: &mut Expr) -> Done<bool> {
        let Expr::FnCall(call, position) = expr else { return Ok(false) };
        self.lends_scope |= call.capture_parent_scope;
        let is_own = self.functions.contains(&(call.name.clone(), call.args.len()));
        if call.name == "contains"
            && !is_own
            && let Some(chain) = as_method_call(call, *position)
        {
            *expr = chain;
            return self.read_chain(expr);
        }
        let name = call.name.clone();
        match (name.as_str(), &mut call.args[..]) {
            ("curry", [Expr::DynamicConstant(..), ..]) => wrap(expr, Probe::Closure),
            ("curry" | "eval", _) => return Err(unknown(*position)),
            ("Fn", arguments) => {
                self.values(arguments)?;
                wrap(expr, Probe::Pointer);
            }
            ("**", [base, exponent]) => {
                self.value(base)?;
                self.probed(exponent, Probe::Exponent)?;
            }
            ("+" | "-", operands) => {
                self.values(operands)?;
                return Ok(!operands.iter().all(is_number));
            }
            // Rhai itself deals with these, and their argument pays for them.
            ("print" | "debug" | "call" | "is_def_var" | "is_def_fn", arguments) => self.values(arguments)?,
            _ => {
                self.guard(call, call.args.len());
                let is_by_reference = !is_own && !call.is_operator_call() && !call.capture_parent_scope;
                match &mut call.args[..] {
                    [Expr::ThisPtr(_), others @ ..] if is_by_reference => self.values(others)?,
                    [first @ Expr::Variable(..), others @ ..] if is_by_reference => {
                        self.check_variable(first)?;
                        self.values(others)?;
                        if let Expr::Variable(variable, ..) = first {
                            let probe = Probe::ByReference(variable.1.clone());
                            wrap(expr, probe);
                        }
                    }
                    arguments => self.values(arguments)?,
                }
            }
        }
        Ok(false)
    }

    /// Sends a call of a built-in function to its guard. A function of the script's own is still found first.
    fn guard(&self, call: &mut FnCallExpr, arguments: usize) {
        if !needs_guard(&call.name) || arguments > MAX_ARGUMENTS {
            return;
        }
        let native = self.guard_hashes[guard_index(&call.name)][arguments];
        call.hashes = if call.hashes.is_native_only() {
            FnCallHashes::from_native_only(native)
        } else {
            FnCallHashes::from_script_and_native(call.hashes.script(), native)
        };
    }

    fn read_chain(&mut self, expr: &mut Expr) -> Done<bool> {
        let chain = self.chain(expr, &Probe::Index)?;
        if let Some(name) = outer_variable(root_of(expr)) {
            if self.can_share_constants && !chain.has_method && self.constants.contains(&name) {
                if let Expr::Dot(link, ..) | Expr::Index(link, ..) = expr
                    && let Expr::Variable(variable, ..) = &mut link.lhs
                {
                    variable.1 = shared_name(&name).into();
                }
            } else {
                wrap(expr, Probe::InPlace(name));
            }
        }
        Ok(!chain.ends_in_method)
    }

    /// Instruments a chain such as `a.b[c].d()`, in which Rhai copies nothing but the result.
    fn chain(&mut self, expr: &mut Expr, index: &Probe) -> Done<Chain> {
        let mut chain = Chain::default();
        let mut is_index = matches!(expr, Expr::Index(..));
        let (Expr::Dot(link, flags, _) | Expr::Index(link, flags, _)) = expr else { return Ok(chain) };
        match &mut link.lhs {
            Expr::ThisPtr(_) => {}
            root @ Expr::Variable(..) => self.check_variable(root)?,
            root => self.value(root)?,
        }
        // The flag tells `a[b[c]]` from `a[b][c]`.
        let mut is_last = flags.contains(ASTFlags::BREAK);
        let mut rest = &mut link.rhs;
        while !is_last && matches!(rest, Expr::Dot(..) | Expr::Index(..)) {
            let is_next_index = matches!(rest, Expr::Index(..));
            let (Expr::Dot(link, flags, _) | Expr::Index(link, flags, _)) = rest else { return Ok(chain) };
            self.step(&mut link.lhs, is_index.then_some(index), &mut chain)?;
            is_index = is_next_index;
            is_last = flags.contains(ASTFlags::BREAK);
            rest = &mut link.rhs;
        }
        self.step(rest, is_index.then_some(index), &mut chain)?;
        Ok(chain)
    }

    /// `index` is the probe for a step in brackets.
    fn step(&mut self, step: &mut Expr, index: Option<&Probe>, chain: &mut Chain) -> Done {
        chain.ends_in_index = index.is_some();
        chain.ends_in_method = matches!(step, Expr::MethodCall(..));
        chain.has_method |= chain.ends_in_method;
        if let Some(probe) = index {
            let is_small =
                matches!(step, Expr::IntegerConstant(index, _) if index.unsigned_abs() <= SMALL as u64);
            return if is_small { Ok(()) } else { self.probed(step, probe.clone()) };
        }
        match step {
            Expr::Property(..) => Ok(()),
            Expr::MethodCall(call, position) => {
                if ["curry", "eval", "print", "debug", "Fn"].contains(&call.name.as_str()) {
                    return Err(unknown(*position));
                }
                self.guard(call, call.args.len() + 1);
                self.values(&mut call.args)
            }
            other => Err(unknown(other.position())),
        }
    }
}

#[derive(Default)]
struct Chain {
    has_method: bool,
    ends_in_method: bool,
    ends_in_index: bool,
}

fn wrap(expr: &mut Expr, probe: Probe) {
    let position = expr.start_position();
    let custom = CustomExpr {
        inputs: [std::mem::take(expr)].into_iter().collect(),
        tokens: [ImmutableString::from(KEYWORD)].into_iter().collect(),
        state: Dynamic::from(probe),
        scope_may_be_changed: false,
        self_terminated: false,
    };
    *expr = Expr::Custom(custom.into(), position);
}

fn unknown(position: Position) -> Refusal {
    ("this is not allowed in a script".into(), position)
}

/// Whether an expression can give nothing but a number.
fn is_number(expr: &Expr) -> bool {
    match expr {
        Expr::IntegerConstant(..) | Expr::FloatConstant(..) => true,
        Expr::FnCall(call, _) => match call.name.as_str() {
            "*" | "/" | "%" | "**" => true,
            "+" | "-" => call.args.iter().all(is_number),
            _ => false,
        },
        _ => false,
    }
}

fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Array(elements, _) => elements.iter().all(is_literal),
        Expr::Map(map, _) => map.0.iter().all(|(_, entry)| is_literal(entry)),
        Expr::StringConstant(..) | Expr::BoolConstant(..) | Expr::CharConstant(..) | Expr::Unit(_) => true,
        other => matches!(other, Expr::IntegerConstant(..) | Expr::FloatConstant(..)),
    }
}

fn root_of(chain: &Expr) -> &Expr {
    match chain {
        Expr::Dot(link, ..) | Expr::Index(link, ..) => &link.lhs,
        other => other,
    }
}

/// The name of a variable that the function around it does not declare.
fn outer_variable(expr: &Expr) -> Option<ImmutableString> {
    match expr {
        Expr::Variable(variable, ..) if variable.0.is_none() => Some(variable.1.clone()),
        _ => None,
    }
}

/// Turns `x in this.seen`, for which Rhai would copy all of `this.seen`, into `this.seen.contains(x)`.
fn as_method_call(call: &FnCallExpr, position: Position) -> Option<Expr> {
    let [Expr::Dot(link, flags, dot), sought] = &call.args[..] else { return None };
    if !matches!((&link.lhs, &link.rhs), (Expr::ThisPtr(_) | Expr::Variable(..), Expr::Property(..)))
        || !flags.is_empty()
    {
        return None;
    }
    let method = FnCallExpr {
        name: call.name.clone(),
        hashes: FnCallHashes::from_native_only(call.hashes.native()),
        args: [sought.clone()].into_iter().collect(),
        capture_parent_scope: false,
        op_token: None,
    };
    let dotted = |lhs, rhs| Expr::Dot(BinaryExpr { lhs, rhs }.into(), *flags, *dot);
    Some(dotted(link.lhs.clone(), dotted(link.rhs.clone(), Expr::MethodCall(method.into(), position))))
}

/// Rhai finds a function by a hash of its name and number of arguments, which only its parser works out.
fn guard_hashes() -> Done<Vec<Vec<u64>>> {
    let parser = bare_parser();
    let hash = |guard: &str, arguments: usize| {
        let call = parser.compile(format!("{guard}({})", vec!["0"; arguments].join(",")));
        match call.as_ref().map(AST::statements) {
            Ok([Stmt::FnCall(call, _)]) => Ok(call.hashes.native()),
            Ok([Stmt::Expr(expr)]) if let Expr::FnCall(call, _) = &**expr => Ok(call.hashes.native()),
            _ => Err(unknown(Position::NONE)),
        }
    };
    GUARDS.iter().map(|guard| (0..=MAX_ARGUMENTS).map(|arguments| hash(guard, arguments)).collect()).collect()
}

pub(super) fn bare_parser() -> Engine {
    let mut parser = Engine::new_raw();
    // The optimiser would call functions outside the budget.
    parser.set_optimization_level(OptimizationLevel::None);
    parser
}

/// Rhai shows a function's body only to a walk.
fn statements_of(function: &Rc<ScriptFuncDef>) -> Vec<Stmt> {
    let mut alone = Module::new();
    alone.set_script_fn(function.clone());
    let mut statements = Vec::new();
    AST::new([], alone).walk(&mut |path| {
        if let [ASTNode::Stmt(statement)] = path {
            statements.push((*statement).clone());
        }
        true
    });
    statements
}

/// Only Rhai's parser can make a function's body. So it is given one that is a single probe, which runs `body`.
fn with_body(function: &ScriptFuncDef, body: StmtBlock) -> Done<ScriptFuncDef> {
    let probe = RefCell::new(Some(Probe::Body(Rc::new(Expr::Stmt(body.into())))));
    let parse = move |_: &[ImmutableString], _: &str, state: &mut Dynamic| {
        if let Some(probe) = probe.take() {
            *state = Dynamic::from(probe);
        }
        Ok(None)
    };
    let mut parser = bare_parser();
    parser.register_custom_syntax_with_state_raw(KEYWORD, parse, false, |_, _, _| Ok(Dynamic::UNIT));
    let stub = parser.compile(format!("fn stub() {{ {KEYWORD} }}")).map_err(|_| unknown(Position::NONE))?;
    let stub = stub.iter_fn_def().next().ok_or_else(|| unknown(Position::NONE))?;
    Ok(ScriptFuncDef { body: stub.body.clone(), ..function.clone() })
}
