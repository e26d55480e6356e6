//! Instrumenting chains such as `a.b[c].d()`, in which Rhai copies nothing but the result, unless `a` is a constant.

use std::rc::Rc;

use rhai::{ASTFlags, BinaryExpr, Expr, FnCallExpr};

use super::syntax::{Refusal, outer_variable_name, rename_root, root_of, variable_name, wrap, wrap_value};
use super::{Instrumenter, ValueCharge};
use crate::constants::{alias_for_indexing, alias_for_methods};
use crate::library::only_reads;
use crate::probe::{IndexProbe, MAX_FREE_INDEX, Path, Probe, Root, Step, ValueUse};

/// Called as methods, these would get round the probes that their plain calls have.
const FORBIDDEN_METHODS: [&str; 5] = ["curry", "eval", "print", "debug", "Fn"];

impl Instrumenter {
    /// Instruments a chain whose value is used.
    pub(super) fn read_chain(&mut self, expr: &mut Expr) -> Result<ValueCharge, Refusal> {
        let chain = Chain::split(expr)?;
        let has_method = chain.methods().next().is_some();
        let is_read_only = chain.methods().all(|method| self.is_reading_method(method));
        // A method's result is charged where it is made.
        let ends_in_method = chain.links.last().is_some_and(|link| link.method().is_some());
        self.links(chain, false)?;

        if let Some(name) = outer_variable_name(root_of(expr)) {
            if !self.is_constant(root_of(expr)) || !is_read_only {
                wrap(expr, Probe::InPlace(name));
            } else if has_method {
                let alias = alias_for_methods(&name);
                rename_root(expr, &alias);
                wrap(expr, Probe::InPlace(alias.into()));
            } else {
                rename_root(expr, &alias_for_indexing(&name));
            }
        }
        Ok(if ends_in_method { ValueCharge::NotNeeded } else { ValueCharge::Needed })
    }

    /// Instruments a chain at whose end `value` is stored.
    pub(super) fn target_chain(&mut self, target: &mut Expr, value: &mut Expr) -> Result<(), Refusal> {
        let position = target.position();
        let chain = Chain::split(target)?;
        if chain.methods().next().is_some() {
            return Err(Refusal::not_allowed(position));
        }
        let ends_in_index = chain.links.last().is_some_and(|link| link.is_index);
        if ends_in_index {
            let is_last_probe = chain.probe_count() == 0;
            wrap_value(value, ValueUse::Store(is_last_probe.then(|| Rc::new(chain.path()))));
        }
        self.links(chain, ends_in_index)
    }

    /// Instruments a chain's root and links. `follows_store` says that a stored value's probe runs before theirs.
    fn links(&mut self, chain: Chain, follows_store: bool) -> Result<(), Refusal> {
        let path = Rc::new(chain.path());
        let probe_count = chain.probe_count();
        // A method's arguments are evaluated among the indexes, and could change what the path leads to.
        let can_follow_path = chain.methods().all(|method| method.args.is_empty());
        match chain.root {
            Expr::ThisPtr(_) | Expr::Variable(..) => self.check_variable(chain.root)?,
            _ => self.value(chain.root)?,
        }
        let mut probes_added = 0;
        for link in chain.links {
            if link.needs_probe() {
                probes_added += 1;
                let probe = if can_follow_path {
                    let is_last = probes_added == probe_count;
                    IndexProbe {
                        is_first: probes_added == 1 && !follows_store,
                        path: is_last.then(|| path.clone()),
                    }
                } else {
                    IndexProbe::alone()
                };
                self.value_used_as(link.expr, ValueUse::Index(probe))?;
            } else if !link.is_index {
                self.member(link.expr)?;
            }
        }
        Ok(())
    }

    /// Instruments what follows a dot.
    fn member(&mut self, member: &mut Expr) -> Result<(), Refusal> {
        match member {
            Expr::Property(..) => Ok(()),
            Expr::MethodCall(call, position) => {
                if FORBIDDEN_METHODS.contains(&call.name.as_str()) {
                    return Err(Refusal::not_allowed(*position));
                }
                let arguments_with_subject = call.args.len() + 1;
                self.send_to_guard(call, arguments_with_subject);
                self.values(&mut call.args)
            }
            other => Err(Refusal::not_allowed(other.position())),
        }
    }

    /// Whether a method is a built-in one that only reads. A function of the script's own would be found first.
    fn is_reading_method(&self, method: &FnCallExpr) -> bool {
        only_reads(&method.name) && !self.has_own_function(&method.name, method.args.len())
    }
}

/// A chain as a list. Rhai has it as a tree that nests to the right.
struct Chain<'a> {
    root: &'a mut Expr,
    links: Vec<Link<'a>>,
}

/// A property, a call of a method, or an index.
struct Link<'a> {
    expr: &'a mut Expr,
    /// Whether the link is in brackets.
    is_index: bool,
}

impl<'a> Chain<'a> {
    fn split(expr: &'a mut Expr) -> Result<Self, Refusal> {
        let mut node = Node::of(expr)?;
        let root = node.left;
        let mut links = Vec::new();
        while node.may_continue && matches!(node.right, Expr::Dot(..) | Expr::Index(..)) {
            let is_index = node.is_index;
            node = Node::of(node.right)?;
            links.push(Link { expr: node.left, is_index });
        }
        links.push(Link { expr: node.right, is_index: node.is_index });
        Ok(Self { root, links })
    }

    fn methods(&self) -> impl Iterator<Item = &FnCallExpr> {
        self.links.iter().filter_map(Link::method)
    }

    fn probe_count(&self) -> usize {
        self.links.iter().filter(|link| link.needs_probe()).count()
    }

    fn path(&self) -> Path {
        let root = match &*self.root {
            Expr::ThisPtr(_) => Root::This,
            other => variable_name(other).map_or(Root::Unknown, Root::Variable),
        };
        Path { root, steps: self.links.iter().map(Link::known_step).collect() }
    }
}

impl Link<'_> {
    fn method(&self) -> Option<&FnCallExpr> {
        match &*self.expr {
            Expr::MethodCall(call, _) => Some(call),
            _ => None,
        }
    }

    fn needs_probe(&self) -> bool {
        self.known_step().is_none()
    }

    /// The link as a step of a path, unless it is an index that needs a probe.
    fn known_step(&self) -> Option<Step> {
        match &*self.expr {
            Expr::IntegerConstant(index, _) if index.unsigned_abs() <= MAX_FREE_INDEX => {
                Some(Step::Number(*index))
            }
            _ if self.is_index => None,
            Expr::Property(property, _) => {
                let (_getter, _setter, name) = &**property;
                Some(Step::Key(name.clone()))
            }
            _ => Some(Step::Other),
        }
    }
}

/// One dot, or one pair of brackets, in Rhai's tree.
struct Node<'a> {
    left: &'a mut Expr,
    right: &'a mut Expr,
    is_index: bool,
    /// Whether a chain in `right` is the rest of this one, as in `a[b][c]`, and not an index, as in `a[b[c]]`.
    may_continue: bool,
}

impl<'a> Node<'a> {
    fn of(expr: &'a mut Expr) -> Result<Self, Refusal> {
        let position = expr.position();
        let is_index = matches!(expr, Expr::Index(..));
        let (Expr::Dot(pair, flags, _) | Expr::Index(pair, flags, _)) = expr else {
            return Err(Refusal::not_allowed(position));
        };
        let BinaryExpr { lhs: left, rhs: right } = &mut **pair;
        Ok(Self { left, right, is_index, may_continue: !flags.contains(ASTFlags::BREAK) })
    }
}
