//! An advisor written in Rhai, which answers a game-playing annotation.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_agents::runtime::{Document, Maker};
use greenroom_world::annotations::{Act, Advisor, Counsel, Standing};
use greenroom_world::{AgentId, Percept, Problem, Stage};
use rhai::Dynamic;
use serde::Deserialize;

use crate::allowance::JsonSize;
use crate::budget::{Budget, GroupShare, MEGABYTE, Overrun};
use crate::convert::{for_each_text, to_dynamic, to_json};
use crate::program::Program;
use crate::sandbox::{Memory, Sandbox, on_deep_stack};
use crate::source::{Hook, Hooks};

const HOOKS: Hooks = Hooks {
    named: &[Hook { name: "advise", parameters: &["percept", "luck"] }],
    handler_parameters: &[],
    help: "give it `fn advise(percept, luck)`",
};
/// Each move in an answer is looked up in the game, and shown to the asker.
const MAX_ANSWER_BYTES: usize = MEGABYTE;
/// How a move is rated if the script does not say, from 0 to 1.
const DEFAULT_APPEAL: f32 = 0.7;
const DEFAULT_RISK: f32 = 0.0;

/// What the script's `advise` returns.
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
    #[serde(rename = "do")]
    act: Act,
    appeal: Option<f32>,
    risk: Option<f32>,
}

struct ScriptedAdvisor {
    /// The same source has loaded before, so an error here is not expected.
    sandbox: Result<Sandbox, Problem>,
    /// Each asker has a `this` of its own, so that what one has sensed cannot reach another.
    memories: BTreeMap<Option<AgentId>, Memory>,
    /// What the memories take together. They share one budget.
    kept_bytes: usize,
}

/// Checks an advisor's script, and returns what makes an advisor of it for each run.
pub(crate) fn load(source: Document) -> Result<Maker<dyn Advisor>, Problem> {
    let source = Arc::new(source);
    on_deep_stack(|| new_sandbox(&source)?.check_handlers(&[]))?;
    Ok(Arc::new(move || Box::new(ScriptedAdvisor::new(on_deep_stack(|| new_sandbox(&source))))))
}

fn new_sandbox(source: &Arc<Document>) -> Result<Sandbox, Problem> {
    Program::cached(source, Budget::RULES, &HOOKS).map(Sandbox::alone)
}

impl Advisor for ScriptedAdvisor {
    fn advise(&mut self, percept: &Percept, _: &Stage, luck: f64) -> Result<Counsel, String> {
        let asker = percept.body.as_ref().map(|body| body.id);
        let answer = on_deep_stack(|| self.ask(asker, percept, luck))?;
        if answer.is_unit() {
            return Ok(Counsel::default());
        }
        let sandbox = self.sandbox.as_ref().map_err(Problem::to_string)?;
        read_answer(&answer, sandbox)
            .map_err(|cause| format!("{}: what `advise` gave will not do: {cause}", sandbox.source_name()))
    }
}

impl ScriptedAdvisor {
    fn new(sandbox: Result<Sandbox, Problem>) -> Self {
        Self { sandbox, memories: BTreeMap::new(), kept_bytes: 0 }
    }

    /// Calls the script's `advise`, with the asker's memory as `this`.
    fn ask(&mut self, asker: Option<AgentId>, percept: &Percept, luck: f64) -> Result<Dynamic, String> {
        let sandbox = self.sandbox.as_ref().map_err(Problem::to_string)?;
        let mut memory = self.memories.remove(&asker).unwrap_or_default();
        self.kept_bytes -= memory.bytes();
        sandbox.begin_tick(percept.time.tick(), GroupShare::whole(sandbox.budget(), 1), &memory);
        let answer = sandbox.call("advise", &mut memory, vec![to_dynamic(percept), luck.into()])?;
        sandbox.check_memory(&mut memory)?;
        sandbox.check_kept_bytes(self.kept_bytes + memory.bytes())?;
        if !memory.is_empty() {
            self.kept_bytes += memory.bytes();
            self.memories.insert(asker, memory);
        }
        Ok(answer.unwrap_or_default())
    }
}

fn read_answer(answer: &Dynamic, sandbox: &Sandbox) -> Result<Counsel, String> {
    let json = to_json(answer)?;
    if JsonSize::of(&json).bytes_in_memory() > MAX_ANSWER_BYTES {
        return Err("it takes more than 1 MB; suggest fewer moves".into());
    }
    for_each_text(&json, &|text| sandbox.allowance().charge_name(text))
        .map_err(|_| sandbox.budget().explain(Overrun::Records))?;
    let Answer { standing, moves } = serde_json::from_value(json).map_err(|error| error.to_string())?;
    let mut counsel = Counsel::new(standing, Vec::new());
    for Proposal { act, appeal, risk } in moves {
        counsel.suggest(act, appeal.unwrap_or(DEFAULT_APPEAL), risk.unwrap_or(DEFAULT_RISK));
    }
    Ok(counsel)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn advisor(body: &str, budget: Budget) -> ScriptedAdvisor {
        let text = format!("fn advise(percept, luck) {{ {body} }}");
        let source = Arc::new(Document::new("advisor.rhai".into(), text));
        ScriptedAdvisor::new(on_deep_stack(|| Program::cached(&source, budget, &HOOKS)).map(Sandbox::alone))
    }

    fn ask(advisor: &mut ScriptedAdvisor, asker: &str, luck: f64) -> Result<String, String> {
        let answer = on_deep_stack(|| advisor.ask(Some(AgentId::new(asker)), &Percept::default(), luck));
        answer.map(|answer| answer.to_string())
    }

    #[test]
    fn what_is_remembered_for_one_asker_does_not_reach_another() {
        let mut advisor = advisor("this.seen = (this.seen ?? []) + [luck]; this.seen", Budget::RULES);
        assert_eq!(ask(&mut advisor, "red-1", 0.25).unwrap(), "[0.25]");
        assert_eq!(ask(&mut advisor, "blue-1", 0.5).unwrap(), "[0.5]");
        assert_eq!(ask(&mut advisor, "red-1", 0.75).unwrap(), "[0.25, 0.75]");
    }

    #[test]
    fn the_askers_memories_share_one_budget() {
        // The memories together may take twice `megabytes`. Each takes 90 kB, so 23 of them fit.
        let budget = Budget { megabytes: 1, ..Budget::RULES };
        let mut advisor = advisor("this.bytes = blob(90000);", budget);
        for _ in 0..50 {
            ask(&mut advisor, "asker-0", 0.0).unwrap();
        }
        for index in 1..23 {
            ask(&mut advisor, &format!("asker-{index}"), 0.0).unwrap();
        }
        let cause = ask(&mut advisor, "asker-23", 0.0).unwrap_err();
        assert_eq!(cause, "advisor.rhai: `this` takes more than its share of memory, 2048 kB; keep less");
    }
}
