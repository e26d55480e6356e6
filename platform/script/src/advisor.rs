//! A game-playing annotation that is written in Rhai.

use std::sync::Arc;

use greenroom_agents::runtime::{Document, Maker};
use greenroom_world::annotations::{Act, Advisor, Counsel, Standing};
use greenroom_world::{Percept, Problem, Stage};
use rhai::{Dynamic, Map};
use serde::Deserialize;

use crate::allowance::{Parcel, for_each_text};
use crate::api::given;
use crate::budget::{Budget, Overrun};
use crate::program::Program;
use crate::sandbox::{Sandbox, on_deep_stack, to_json};
use crate::source::Hooks;

/// Each move is looked up in the game, and shown to the asker.
const MAX_ANSWER_BYTES: usize = 1 << 20;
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
    on_deep_stack(|| open(&source)?.check_handlers(&[]))?;
    Ok(Arc::new(move || {
        let sandbox = on_deep_stack(|| open(&source));
        Box::new(ScriptedAdvisor { sandbox, memory: Map::new().into() })
    }))
}

fn open(source: &Arc<Document>) -> Result<Sandbox, Problem> {
    Program::shared(source, Budget::RULES, &HOOKS).map(Sandbox::alone)
}

impl Advisor for ScriptedAdvisor {
    fn advise(&mut self, percept: &Percept, _: &Stage, luck: f64) -> Result<Counsel, String> {
        let sandbox = self.sandbox.as_ref().map_err(Problem::to_string)?;
        sandbox.begin_tick(percept.time.tick(), 1, 1);
        let answer =
            on_deep_stack(|| sandbox.call("advise", &mut self.memory, vec![given(percept), luck.into()]))?;
        sandbox.check_memory(&self.memory)?;
        let Some(answer) = answer.filter(|answer| !answer.is_unit()) else { return Ok(Counsel::default()) };
        let wrong = |why: String| format!("{}: what `advise` gave will not do: {why}", sandbox.source_name());
        let answer = to_json(&answer).map_err(wrong)?;
        if Parcel::of(&answer).bytes_in_memory() > MAX_ANSWER_BYTES {
            return Err(wrong("it takes more than 1 MB; suggest fewer moves".into()));
        }
        for_each_text(&answer, &|text| sandbox.allowance().coin(text))
            .map_err(|_| wrong(Budget::RULES.explain(Overrun::Records)))?;
        let Answer { standing, moves } =
            serde_json::from_value(answer).map_err(|error| wrong(error.to_string()))?;
        let mut counsel = Counsel::new(standing, Vec::new());
        for Proposal { r#do: act, appeal, risk } in moves {
            counsel.suggest(act, appeal.unwrap_or(0.7), risk.unwrap_or(0.0));
        }
        Ok(counsel)
    }
}
