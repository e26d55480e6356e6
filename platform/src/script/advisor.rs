//! A game-playing annotation that is written in Rhai.

use std::sync::Arc;

use greenroom_agents::runtime::{Document, Maker};
use greenroom_world::annotations::{Act, Advisor, Counsel, Standing};
use greenroom_world::{Percept, Problem, Stage};
use rhai::{Dynamic, Map};
use serde::Deserialize;

use super::api::to_dynamic;
use super::sandbox::{Budget, Sandbox, on_deep_stack, to_json};
use super::source::Hooks;

const BUDGET: Budget = Budget { operations: 1_000_000, items: 100_000, is_fixed: true };
const HOOKS: Hooks = Hooks {
    named: &[("advise", &["percept", "luck"])],
    handler: &[],
    help: "give it `fn advise(percept, luck)`",
};

struct ScriptedAdvisor {
    /// The same source has been loaded before, so an error here is a surprise.
    sandbox: Result<Sandbox, Problem>,
    /// What the script knows as `this`.
    memory: Dynamic,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    standing: Option<Standing>,
    #[serde(default)]
    moves: Vec<Proposal>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Proposal {
    r#do: Act,
    appeal: Option<f32>,
    risk: Option<f32>,
}

pub(crate) fn load(source: Document) -> Result<Maker<dyn Advisor>, Problem> {
    let source = Arc::new(source);
    on_deep_stack(|| Sandbox::load(&source, BUDGET, &HOOKS)?.check_handlers(&[]))?;
    Ok(Arc::new(move || {
        let sandbox = on_deep_stack(|| Sandbox::load(&source, BUDGET, &HOOKS));
        Box::new(ScriptedAdvisor { sandbox, memory: Map::new().into() })
    }))
}

impl Advisor for ScriptedAdvisor {
    fn advise(&mut self, percept: &Percept, _: &Stage, luck: f64) -> Result<Counsel, String> {
        let sandbox = self.sandbox.as_ref().map_err(Problem::to_string)?;
        sandbox.begin_tick(None);
        let given = on_deep_stack(|| {
            let answer = sandbox.call("advise", &mut self.memory, vec![to_dynamic(percept), luck.into()]);
            let answer = answer.inspect_err(|_| self.memory = Dynamic::UNIT)?;
            answer.filter(|answer| !answer.is_unit()).map(|answer| to_json(&answer)).transpose()
        })?;
        let wrong = |why: String| format!("{}: what `advise` gave will not do: {why}", sandbox.source_name());
        let Some(given) = given else { return Ok(Counsel::default()) };
        let Answer { standing, moves } =
            serde_json::from_value(given).map_err(|error| wrong(error.to_string()))?;
        let mut counsel = Counsel::new(standing, Vec::new());
        for Proposal { r#do: act, appeal, risk } in moves {
            counsel.suggest(act, appeal.unwrap_or(0.7), risk.unwrap_or(0.0));
        }
        Ok(counsel)
    }
}
