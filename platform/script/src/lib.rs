//! Roles, games, mutators, advisors and scorers written in Rhai. `docs/scripts.md` describes what a script can call.
//!
//! A script needs no `--trust`, so it runs in a sandbox with budgets for its work, memory and output. No budget
//! depends on the clock or on the order of threads, so a script fails in the same tick on every machine.
//!
//! - `role`, `rules`, `advisor` and `scorer` are the kinds of script. `context` and `field` are the values that they are given.
//! - `program` compiles a script, and `sandbox` runs it for one agent, game or advisor.
//! - Rhai counts operations, but not their size. So `instrument` rewrites the syntax tree, adding a `probe` around
//!   each copy and sending each costly built-in function to a guard in `library`. Both charge the `meter`.
//! - `budget` has the limits, `allowance` accounts for output, and `society` divides one ceiling among the groups.

mod advisor;
mod allowance;
mod budget;
mod captures;
mod constants;
mod context;
mod convert;
mod engine;
mod field;
mod instrument;
mod keys;
mod library;
mod meter;
mod parser;
mod printing;
mod probe;
mod program;
mod register;
mod role;
mod rules;
mod sandbox;
mod scorer;
mod size;
mod society;
mod source;
#[cfg(test)]
mod tests;

use greenroom_agents::runtime::{Document, Maker};
use greenroom_engine::scripting::{Language, RulesScript};
use greenroom_world::Problem;
use greenroom_world::annotations::Advisor;

pub use self::role::{Script, ScriptConfig};
use self::rules::RhaiRules;
pub use self::scorer::RhaiScorers;

/// Rhai, as the language of games, mutators and advisors.
pub struct Rhai;

impl Language for Rhai {
    fn rules(&self, source: Document) -> Result<Box<dyn RulesScript>, Problem> {
        Ok(Box::new(RhaiRules::load(source)?))
    }

    fn advisor(&self, source: Document) -> Result<Maker<dyn Advisor>, Problem> {
        advisor::load(source)
    }
}
