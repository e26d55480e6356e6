//! One agent's, game's or advisor's use of a program, within its limits.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use corosensei::stack::DefaultStack;
use greenroom_world::{AgentId, Problem};
use rhai::{Dynamic, Map};

use crate::allowance::Allowance;
use crate::budget::{Budget, GroupShare, KILOBYTE, MAX_KEPT_DEPTH, MEGABYTE, Overrun};
use crate::meter::Usage;
use crate::printing::{self, Printer};
use crate::program::{Failure, Program, cannot_be_kept};
use crate::size::Size;
use crate::source::{HANDLER_PREFIX, line_of_endless_loop, line_of_function, location_of_function};

const DEEP_STACK_BYTES: usize = 64 * MEGABYTE;
const MAX_KEPT_BY_RULES: usize = 512 * MEGABYTE;

thread_local! {
    /// Rhai recurses for each call and for each level of an expression within it, which a thread's own stack has no
    /// room for. Pages of this stack cost nothing until they are touched.
    static DEEP_STACK: RefCell<Option<DefaultStack>> = RefCell::new(DefaultStack::new(DEEP_STACK_BYTES).ok());
    /// What the scripts that are no agent's keep together. A run's game, mutators and advisors take turns on one
    /// thread, so the same script passes the ceiling each time that the run is repeated.
    static KEPT_BY_RULES: Cell<usize> = const { Cell::new(0) };
}

/// Runs work that compiles or calls a script, on a stack that is deep enough. Calls of this must not nest.
pub(crate) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    DEEP_STACK.with_borrow_mut(|stack| match stack {
        Some(stack) => corosensei::on_stack(stack, work),
        None => work(),
    })
}

/// What a script knows as `this`. It starts as an empty map.
pub(crate) struct Memory {
    value: Dynamic,
    /// The value's size when [`Sandbox::check_memory`] last measured it.
    size: Size,
}

impl Default for Memory {
    fn default() -> Self {
        Self { value: Map::new().into(), size: Size::default() }
    }
}

impl Memory {
    /// The bytes that the memory took when it was last checked.
    pub(crate) fn bytes(&self) -> usize {
        self.size.bytes
    }

    /// Whether the memory is as it was at the start.
    pub(crate) fn is_empty(&self) -> bool {
        self.value.as_map_ref().is_ok_and(|map| map.is_empty())
    }
}

pub(crate) struct Sandbox {
    program: Rc<Program>,
    allowance: Rc<Allowance>,
    usage: Cell<Usage>,
    share: Cell<GroupShare>,
    /// Whose script it is, if it is a role's.
    agent: Option<AgentId>,
    printer: Printer,
    has_run: Cell<bool>,
    /// This script's part of [`KEPT_BY_RULES`].
    counted_bytes: Cell<usize>,
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.count_towards_ceiling(0);
    }
}

impl Sandbox {
    pub(crate) fn new(program: Rc<Program>, allowance: Allowance, agent: Option<AgentId>) -> Self {
        let budget = program.budget;
        Self {
            usage: Cell::new(Usage::new(budget, budget.bytes(), program.longest_text())),
            program,
            allowance: Rc::new(allowance),
            share: Cell::new(GroupShare::whole(budget, 1)),
            agent,
            printer: Printer::default(),
            has_run: Cell::new(false),
            counted_bytes: Cell::new(0),
        }
    }

    /// A sandbox that shares its allowance with nobody.
    pub(crate) fn alone(program: Rc<Program>) -> Self {
        let sandbox = Self::new(program, Allowance::default(), None);
        sandbox.begin_tick(0, sandbox.share.get(), &Memory::default());
        sandbox
    }

    pub(crate) fn allowance(&self) -> &Rc<Allowance> {
        &self.allowance
    }

    pub(crate) fn budget(&self) -> Budget {
        self.program.budget
    }

    /// What to call the script in errors.
    pub(crate) fn source_name(&self) -> &str {
        &self.program.source.source
    }

    pub(crate) fn has_function(&self, function: &str) -> bool {
        self.program.functions.iter().any(|name| name == function)
    }

    /// Refuses an `on_KIND` for any kind but these, since it would never be called.
    pub(crate) fn check_handlers(&self, kinds: &[String]) -> Result<(), Problem> {
        for function in &self.program.functions {
            if let Some(kind) = function.strip_prefix(HANDLER_PREFIX)
                && !kinds.iter().any(|known| known == kind)
            {
                let location = location_of_function(&self.program.source, function);
                return Err(Problem::unknown("kind of event", kind, kinds).at(location));
            }
        }
        Ok(())
    }

    /// Renews the budget, for calls that will have this `memory`.
    pub(crate) fn begin_tick(&self, tick: u64, share: GroupShare, memory: &Memory) {
        let budget = self.budget();
        let longest_text = self.program.longest_text().max(memory.size.longest_text);
        self.usage.set(Usage::new(budget, budget.work_bytes(share.scripts), longest_text));
        self.allowance.begin_tick(tick, budget, share);
        self.share.set(share);
        self.printer.begin_tick();
    }

    /// Calls a function that takes nothing and has no `this`. Returns `None` if the script has no such function.
    pub(crate) fn call_before_run(
        &self,
        function: &str,
        arguments: Vec<Dynamic>,
    ) -> Result<Option<Dynamic>, Problem> {
        self.try_call(function, None, arguments).map_err(|failure| failure.into_problem(&self.program.source))
    }

    /// Calls a function with `memory` as `this`. Returns `None` if the script has no such function.
    pub(crate) fn call(
        &self,
        function: &str,
        memory: &mut Memory,
        arguments: Vec<Dynamic>,
    ) -> Result<Option<Dynamic>, String> {
        self.try_call(function, Some(&mut memory.value), arguments)
            .map_err(|failure| self.describe_failure(failure, function))
    }

    fn try_call(
        &self,
        function: &str,
        memory: Option<&mut Dynamic>,
        arguments: Vec<Dynamic>,
    ) -> Result<Option<Dynamic>, Failure> {
        if !self.has_function(function) {
            return Ok(None);
        }
        if !self.has_run.replace(true) {
            self.print(&self.program.printed);
        }
        let answer = self.program.call(function, memory, arguments, &self.usage);
        self.print(&printing::take_lines());
        answer.map(Some)
    }

    /// The error message for a call of `function`, as `FILE:LINE: CAUSE`.
    fn describe_failure(&self, failure: Failure, function: &str) -> String {
        let source = &self.program.source;
        let file = self.source_name();
        let message = failure.message;
        // Rhai gives no position for some operations, such as going round an empty loop.
        let mut line = failure.position.line();
        if line.is_none() && failure.is_out_of_operations {
            line = line_of_endless_loop(source);
        }
        if let Some(line) = line {
            return format!("{file}:{line}: {message}");
        }
        let line = line_of_function(source, function).unwrap_or(1);
        format!("{file}:{line}: somewhere in `{function}`, {message}")
    }

    /// Measures what the script keeps for the next tick, and checks it against the limits.
    pub(crate) fn check_memory(&self, memory: &mut Memory) -> Result<(), String> {
        memory.size = Size::of(&memory.value);
        let file = self.source_name();
        if memory.size.depth > MAX_KEPT_DEPTH {
            return Err(format!("{file}: {}", cannot_be_kept()));
        }
        if !self.budget().admits(&memory.size) {
            return Err(format!("{file}: in `this`, {}", self.budget().explain(Overrun::Items)));
        }
        self.check_kept_bytes(memory.bytes())
    }

    /// Checks that the script may keep so many bytes in all.
    pub(crate) fn check_kept_bytes(&self, bytes: usize) -> Result<(), String> {
        if self.agent.is_none() && self.count_towards_ceiling(bytes) > MAX_KEPT_BY_RULES {
            let ceiling = MAX_KEPT_BY_RULES / MEGABYTE;
            let cause = format!(
                "the game, mutators, advisors and scorers keep more than {ceiling} MB in all; keep less"
            );
            return Err(format!("{}: {cause}", self.source_name()));
        }
        let max_bytes = self.share.get().memory_bytes();
        if bytes <= max_bytes {
            return Ok(());
        }
        let cause =
            format!("`this` takes more than its share of memory, {} kB; keep less", max_bytes / KILOBYTE);
        Err(format!("{}: {}", self.source_name(), self.budget().with_remedy(&cause, "max_megabytes")))
    }

    /// Counts `bytes` in place of what this script kept before, and returns the total of all such scripts.
    fn count_towards_ceiling(&self, bytes: usize) -> usize {
        let total = KEPT_BY_RULES.get() - self.counted_bytes.replace(bytes) + bytes;
        KEPT_BY_RULES.set(total);
        total
    }

    fn print(&self, lines: &[String]) {
        let name = self.agent.map_or(self.source_name(), |agent| agent.as_str());
        self.printer.write(name, lines, &self.allowance);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use greenroom_agents::runtime::Document;

    use super::*;
    use crate::source::{Hook, Hooks};

    #[test]
    fn rules_share_a_ceiling_on_memory_for_as_long_as_they_live() {
        const HOOKS: Hooks =
            Hooks { named: &[Hook { name: "tick", parameters: &[] }], handler_parameters: &[], help: "" };
        let source = Arc::new(Document::new("rules.rhai".into(), "fn tick() {}".into()));
        let new =
            || Sandbox::alone(on_deep_stack(|| Program::cached(&source, Budget::RULES, &HOOKS)).unwrap());
        let [first, second, third] = [new(), new(), new()];
        assert_eq!(
            first.check_kept_bytes(200 * MEGABYTE).and(second.check_kept_bytes(200 * MEGABYTE)),
            Ok(())
        );
        assert!(third.check_kept_bytes(200 * MEGABYTE).unwrap_err().contains("512 MB in all"));
        drop(first);
        assert_eq!(third.check_kept_bytes(200 * MEGABYTE), Ok(()));
    }
}
