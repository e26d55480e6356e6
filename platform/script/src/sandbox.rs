//! One agent's, game's or advisor's use of a program, within its limits.

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::rc::Rc;

use corosensei::stack::DefaultStack;
use greenroom_config::files::printable;
use greenroom_world::{AgentId, Problem};
use rhai::Dynamic;
use serde_json::Value;

use crate::allowance::Allowance;
use crate::budget::{MAX_NESTING, Overrun};
use crate::meter::Usage;
use crate::program::{Failure, MAX_PRINTS_PER_TICK, Program, cannot_be_kept, take_printed};
use crate::size::Size;
use crate::source::{heading, line_at, line_of, line_of_runaway};

const DEEP_STACK_BYTES: usize = 64 << 20;

thread_local! {
    /// Rhai recurses for each call and for each level of an expression within it, which a thread's own stack has no
    /// room for. Pages of this stack cost nothing until they are touched.
    static DEEP_STACK: RefCell<Option<DefaultStack>> = RefCell::new(DefaultStack::new(DEEP_STACK_BYTES).ok());
}

pub(super) struct Sandbox {
    program: Rc<Program>,
    allowance: Rc<Allowance>,
    usage: Cell<Usage>,
    /// How many agents share the budget in this tick.
    sharers: Cell<usize>,
    /// The length of the longest text in `this`.
    longest_kept: Cell<usize>,
    /// Whose script it is, for what it prints.
    agent: Option<AgentId>,
    prints: Cell<usize>,
    has_run: Cell<bool>,
    is_silenced: Cell<bool>,
}

impl Sandbox {
    pub(super) fn new(program: Rc<Program>, allowance: Allowance, agent: Option<AgentId>) -> Self {
        let budget = program.budget;
        Self {
            usage: Cell::new(Usage::new(budget, budget.bytes(), program.longest_text)),
            program,
            allowance: Rc::new(allowance),
            sharers: Cell::new(1),
            longest_kept: Cell::new(0),
            agent,
            prints: Cell::new(0),
            has_run: Cell::new(false),
            is_silenced: Cell::new(false),
        }
    }

    /// A sandbox that shares its allowance with nobody.
    pub(super) fn alone(program: Rc<Program>) -> Self {
        let sandbox = Self::new(program, Allowance::default(), None);
        sandbox.begin_tick(0, 1, 1);
        sandbox
    }

    pub(super) fn allowance(&self) -> &Rc<Allowance> {
        &self.allowance
    }

    /// Calls a function that takes nothing, before a run.
    pub(super) fn call_alone(&self, function: &str) -> Result<Option<Dynamic>, Problem> {
        self.try_call(function, None, Vec::new()).map_err(|failure| {
            Problem::new(failure.message).at(line_at(&self.program.source, failure.position))
        })
    }

    /// Refuses an `on_KIND` for any kind but these, since it would never be called.
    pub(super) fn check_handlers(&self, kinds: &[String]) -> Result<(), Problem> {
        for function in &self.program.functions {
            if let Some(kind) = function.strip_prefix("on_")
                && !kinds.iter().any(|known| known == kind)
            {
                return Err(Problem::unknown("kind of event", kind, kinds)
                    .at(heading(&self.program.source, function)));
            }
        }
        Ok(())
    }

    pub(super) fn source_name(&self) -> &str {
        &self.program.source.source
    }

    pub(super) fn has(&self, function: &str) -> bool {
        self.program.functions.iter().any(|name| name == function)
    }

    /// `members` and `sharers` are as for [`Allowance::begin_tick`].
    pub(super) fn begin_tick(&self, tick: u64, members: usize, sharers: usize) {
        let budget = self.program.budget;
        let longest_text = self.program.longest_text.max(self.longest_kept.get());
        self.usage.set(Usage::new(budget, budget.work_share(sharers), longest_text));
        self.allowance.begin_tick(tick, budget, members, sharers);
        self.sharers.set(sharers);
        self.prints.set(0);
    }

    /// Calls a function with `memory` as `this`. `None` if the script has no such function.
    pub(super) fn call(
        &self,
        function: &str,
        memory: &mut Dynamic,
        arguments: Vec<Dynamic>,
    ) -> Result<Option<Dynamic>, String> {
        self.try_call(function, Some(memory), arguments).map_err(
            |Failure { position, message, is_runaway }| {
                let source = &self.program.source;
                let file = &source.source;
                // Rhai gives no place for some operations, such as going round an empty loop.
                let mut line = position.line();
                if line.is_none() && is_runaway {
                    line = line_of_runaway(source);
                }
                match line {
                    Some(line) => format!("{file}:{line}: {message}"),
                    None => format!(
                        "{file}:{}: somewhere in `{function}`, {message}",
                        line_of(source, function).unwrap_or(1)
                    ),
                }
            },
        )
    }

    fn try_call(
        &self,
        function: &str,
        memory: Option<&mut Dynamic>,
        arguments: Vec<Dynamic>,
    ) -> Result<Option<Dynamic>, Failure> {
        if !self.has(function) {
            return Ok(None);
        }
        if !self.has_run.replace(true) {
            self.print(&self.program.printed);
        }
        let answer = self.program.call(function, memory, arguments, &self.usage);
        self.print(&take_printed());
        answer.map(Some)
    }

    /// Checks what the script keeps for the next tick.
    pub(super) fn check_memory(&self, memory: &Dynamic) -> Result<(), String> {
        let budget = self.program.budget;
        let size = Size::of(memory);
        let share = budget.memory_share(self.sharers.get());
        self.longest_kept.set(size.longest_text);
        let cause = if size.depth > MAX_NESTING {
            cannot_be_kept()
        } else if !budget.admits(&size) {
            format!("in `this`, {}", budget.explain(Overrun::Items))
        } else if size.bytes > share {
            let cause = format!("`this` takes more than its share of memory, {} kB; keep less", share >> 10);
            budget.with_remedy(&cause, "max_megabytes")
        } else {
            return Ok(());
        };
        Err(format!("{}: {cause}", self.source_name()))
    }

    fn print(&self, lines: &[String]) {
        let name = self.agent.map_or(self.source_name(), |agent| agent.as_str());
        for line in lines {
            if self.prints.replace(self.prints.get() + 1) >= MAX_PRINTS_PER_TICK {
                return;
            }
            let line = printable(&format!("{name}: {line}")).to_string();
            if self.allowance.print(line.len()) {
                let _ = writeln!(std::io::stderr(), "{line}");
            } else if !self.is_silenced.replace(true) {
                tracing::warn!(
                    "{} prints more than its allowance, so some lines are left out",
                    printable(name)
                );
            }
        }
    }
}

/// Runs whatever compiles or calls a script.
pub(super) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    DEEP_STACK.with_borrow_mut(|stack| match stack {
        Some(stack) => corosensei::on_stack(stack, work),
        None => work(),
    })
}

/// By way of JSON a whole number will do where a fraction is expected.
pub(super) fn to_json(value: &Dynamic) -> Result<Value, String> {
    let size = Size::of(value);
    if size.depth > MAX_NESTING || size.has_captures {
        return Err(format!(
            "a value that is passed on may nest at most {MAX_NESTING} deep, and hold no closure"
        ));
    }
    rhai::serde::from_dynamic(value).map_err(|error| error.to_string())
}
