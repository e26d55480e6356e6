//! Questions about Rhai's syntax tree, and ways to build the parts of it for which Rhai has no constructor.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use rhai::{
    AST, ASTNode, CustomExpr, Dynamic, Expr, ImmutableString, Module, Position, ScriptFuncDef, Stmt,
    StmtBlock,
};

use crate::library::{Guard, MAX_ARGUMENTS};
use crate::parser::bare_parser;
use crate::probe::{KEYWORD, Probe, ValueUse};

/// Why a script cannot be run, and where.
pub(crate) struct Refusal {
    pub(crate) cause: String,
    pub(crate) position: Position,
}

impl Refusal {
    pub(super) fn not_allowed(position: Position) -> Self {
        Self { cause: "this is not allowed in a script".into(), position }
    }
}

/// Puts a probe around an expression.
pub(super) fn wrap(expr: &mut Expr, probe: Probe) {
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

/// Puts a probe around an expression, to charge for this use of its value.
pub(super) fn wrap_value(expr: &mut Expr, value_use: ValueUse) {
    wrap(expr, Probe::Value(value_use));
}

/// Whether an expression can give nothing but a number.
pub(super) fn is_number(expr: &Expr) -> bool {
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

/// Whether an expression is a value that is written out in full.
pub(super) fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Array(elements, _) => elements.iter().all(is_literal),
        Expr::Map(map, _) => {
            let (entries, _) = &**map;
            entries.iter().all(|(_, entry)| is_literal(entry))
        }
        Expr::StringConstant(..)
        | Expr::BoolConstant(..)
        | Expr::CharConstant(..)
        | Expr::IntegerConstant(..)
        | Expr::FloatConstant(..)
        | Expr::Unit(_) => true,
        _ => false,
    }
}

/// The start of a chain such as `a.b[c]`. Any other expression is its own root.
pub(super) fn root_of(expr: &Expr) -> &Expr {
    match expr {
        Expr::Dot(pair, ..) | Expr::Index(pair, ..) => &pair.lhs,
        other => other,
    }
}

/// The name of the variable, if that is what an expression is.
pub(super) fn variable_name(expr: &Expr) -> Option<ImmutableString> {
    let Expr::Variable(variable, ..) = expr else { return None };
    let (_, name) = &**variable;
    Some(name.clone())
}

/// As [`variable_name`], for a variable that the function around it does not declare.
pub(super) fn outer_variable_name(expr: &Expr) -> Option<ImmutableString> {
    let Expr::Variable(variable, ..) = expr else { return None };
    let (index_in_scope, name) = &**variable;
    index_in_scope.is_none().then(|| name.clone())
}

/// Renames the variable at the start of a chain.
pub(super) fn rename_root(chain: &mut Expr, new_name: &str) {
    if let Expr::Dot(pair, ..) | Expr::Index(pair, ..) = chain
        && let Expr::Variable(variable, ..) = &mut pair.lhs
    {
        let (_, name) = &mut **variable;
        *name = new_name.into();
    }
}

/// The hash by which Rhai finds each guard, for each number of arguments.
pub(super) type GuardHashes = HashMap<(Guard, usize), u64>;

/// Only Rhai's parser works out a function's hash, so a call of each guard is parsed.
pub(super) fn guard_hashes() -> Result<GuardHashes, Refusal> {
    let parser = bare_parser();
    let mut hashes = GuardHashes::new();
    for guard in Guard::ALL {
        for arguments in 0..=MAX_ARGUMENTS {
            let ast = parser.compile(format!("{}({})", guard.name(), vec!["0"; arguments].join(",")));
            let call = match ast.as_ref().map(AST::statements) {
                Ok([Stmt::FnCall(call, _)]) => call,
                Ok([Stmt::Expr(expr)]) if let Expr::FnCall(call, _) = &**expr => call,
                _ => return Err(Refusal::not_allowed(Position::NONE)),
            };
            hashes.insert((guard, arguments), call.hashes.native());
        }
    }
    Ok(hashes)
}

/// A copy of a function's body, which Rhai shows only to a walk over a whole script.
pub(super) fn body_of(function: &Rc<ScriptFuncDef>) -> StmtBlock {
    let mut module = Module::new();
    module.set_script_fn(function.clone());
    let mut statements = Vec::new();
    AST::new([], module).walk(&mut |path| {
        if let [ASTNode::Stmt(statement)] = path {
            statements.push((*statement).clone());
        }
        true
    });
    StmtBlock::new(statements, Position::NONE, Position::NONE)
}

/// A function with a new body. Only Rhai's parser can make a body, so a stub is parsed whose body is a single
/// probe, which runs `body`.
pub(super) fn with_body(function: &ScriptFuncDef, body: StmtBlock) -> Result<ScriptFuncDef, Refusal> {
    let probe = RefCell::new(Some(Probe::Body(Rc::new(Expr::Stmt(body.into())))));
    let parse_probe = move |_: &[ImmutableString], _: &str, state: &mut Dynamic| {
        if let Some(probe) = probe.take() {
            *state = Dynamic::from(probe);
        }
        Ok(None)
    };
    let mut parser = bare_parser();
    parser.register_custom_syntax_with_state_raw(KEYWORD, parse_probe, false, |_, _, _| Ok(Dynamic::UNIT));
    let refusal = || Refusal::not_allowed(Position::NONE);
    let ast = parser.compile(format!("fn stub() {{ {KEYWORD} }}")).map_err(|_| refusal())?;
    let stub = ast.iter_fn_def().next().ok_or_else(refusal)?;
    Ok(ScriptFuncDef { body: stub.body.clone(), ..function.clone() })
}
