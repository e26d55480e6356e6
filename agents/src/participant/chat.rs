//! What a participant says aloud. Its side acts on callouts, so chat is only for people and reporters to hear.

use greenroom_world::{Span, Time};

use super::plan::Plan;
use super::situation::Situation;
use super::{Task, squad};
use crate::runtime::Context;

/// The pause after each remark, which keeps the chat readable.
const QUIET_FOR: Span = Span::seconds(20);

#[derive(Debug, Default)]
pub(super) struct Chat {
    quiet_until: Time,
}

impl Chat {
    /// Remarks on a kill, or else tells the side of a new plan.
    pub(super) fn remark(&mut self, cx: &mut Context, plan: Plan, is_new_plan: bool, situation: &Situation) {
        if cx.time() < self.quiet_until {
            return;
        }
        let rulebook = &situation.stage.rulebook;
        if let Some(victim) = situation.body.struck.filter(|strike| strike.killed) {
            if rulebook.are_foes(situation.body.side, victim.side) {
                cx.say(&format!("Got you, {}!", victim.id));
            } else {
                cx.say(&format!("Sorry, {}.", victim.id));
            }
            self.quiet_until = cx.time() + QUIET_FOR;
        } else if is_new_plan
            && !rulebook.free_for_all
            && !squad::is_large_match(cx)
            && let Some(line) = announcement(plan, situation)
        {
            cx.say_to_side(&line);
            self.quiet_until = cx.time() + QUIET_FOR;
        }
    }
}

/// The line that announces a plan, if the plan is worth announcing.
fn announcement(plan: Plan, situation: &Situation) -> Option<String> {
    let errand = situation.playbook.errand(plan)?;
    let rulebook = &situation.stage.rulebook;
    if situation.carries_for(errand) {
        let load = rulebook.call_the(errand.objective.goal.load()?);
        return Some(format!("I have {load}. Cover me!"));
    }
    let object = rulebook.call_the(errand.target?.id);
    match plan.task {
        Task::Attack | Task::Use | Task::Return => Some(format!("I am going for {object}.")),
        Task::Defend => Some(format!("I will guard {object}.")),
        Task::Chase => Some(format!("They have {object}!")),
        _ => None,
    }
}
