//! A mediator's scorer written in Rhai.

use std::sync::Arc;

use greenroom_agents::mediator::{ProgramScorer, Question, ScorerChoice, ScorerLoader, ScoringProgram};
use greenroom_agents::runtime::{Asker, Document, Loader, Maker};
use greenroom_ontology::scoring::Scorer;
use greenroom_world::Problem;

use crate::budget::{Budget, GroupShare};
use crate::convert::{to_dynamic, to_number};
use crate::program::Program;
use crate::sandbox::{Memory, Sandbox, on_deep_stack};
use crate::source::{Hook, Hooks};

const SCORE: &str = "score";
const LEARN: &str = "learn";
const HOOKS: Hooks = Hooks {
    named: &[
        Hook { name: SCORE, parameters: &["request", "candidate"] },
        Hook { name: LEARN, parameters: &["outcome"] },
    ],
    handler_parameters: &[],
    help: "give it `fn score(request, candidate)`",
};
/// A question's budget is a game's for each this many candidates, so that a large market does not exhaust it.
const CANDIDATES_PER_BUDGET: usize = 1000;

/// Loads a `scorer` that names a `.rhai` file.
#[derive(Default)]
pub struct RhaiScorers;

impl ScorerLoader for RhaiScorers {
    fn load(&self, choice: &ScorerChoice, loader: &dyn Loader) -> Result<Option<Maker<dyn Scorer>>, Problem> {
        let file = match choice {
            ScorerChoice::Name(name) if name.ends_with(".rhai") => name,
            _ => return Ok(None),
        };
        let source = Arc::new(loader.read(ScorerChoice::KEY, file)?);
        on_deep_stack(|| {
            let sandbox = new_sandbox(&source)?;
            if !sandbox.has_function(SCORE) {
                let problem = Problem::new(format!("`{file}` has no function `{SCORE}`")).help(HOOKS.help);
                return Err(problem.at_key(ScorerChoice::KEY));
            }
            sandbox.check_handlers(&[])
        })?;
        Ok(Some(Arc::new(move || {
            let sandbox = on_deep_stack(|| new_sandbox(&source));
            Box::new(ProgramScorer::new(ScoringScript {
                sandbox,
                memory: Memory::default(),
                budgets_used: 0,
            }))
        })))
    }
}

fn new_sandbox(source: &Arc<Document>) -> Result<Sandbox, Problem> {
    Program::cached(source, Budget::RULES, &HOOKS).map(Sandbox::alone)
}

struct ScoringScript {
    /// The same source has loaded before, so an error here is not expected.
    sandbox: Result<Sandbox, Problem>,
    memory: Memory,
    /// How often the budget has been renewed. The sandbox takes each time for a tick.
    budgets_used: u64,
}

impl ScoringProgram for ScoringScript {
    fn answer(&mut self, question: &Question, _: &Asker) -> Result<Vec<Option<f64>>, String> {
        on_deep_stack(|| self.learn_and_score(question))
    }
}

impl ScoringScript {
    fn learn_and_score(&mut self, question: &Question) -> Result<Vec<Option<f64>>, String> {
        let Self { sandbox, memory, budgets_used } = self;
        let sandbox = sandbox.as_ref().map_err(Problem::to_string)?;
        let mut renew_budget = |memory: &mut Memory| {
            sandbox.check_memory(memory)?;
            *budgets_used += 1;
            sandbox.begin_tick(*budgets_used, GroupShare::whole(sandbox.budget(), 1), memory);
            Ok::<(), String>(())
        };
        renew_budget(memory)?;
        for outcome in &question.outcomes {
            sandbox.call(LEARN, memory, vec![to_dynamic(outcome)])?;
        }
        let request = to_dynamic(&question.request);
        let mut scores = Vec::new();
        for candidates in question.candidates.chunks(CANDIDATES_PER_BUDGET) {
            renew_budget(memory)?;
            for candidate in candidates {
                let score = sandbox
                    .call(SCORE, memory, vec![request.clone(), to_dynamic(candidate)])?
                    .unwrap_or_default();
                let wrong = |_| {
                    format!(
                        "{}: `{SCORE}` gave {}; give a number, or () for nobody",
                        sandbox.source_name(),
                        score.type_name()
                    )
                };
                scores.push(if score.is_unit() { None } else { Some(to_number(&score).map_err(wrong)?) });
            }
        }
        sandbox.check_memory(memory)?;
        Ok(scores)
    }
}
