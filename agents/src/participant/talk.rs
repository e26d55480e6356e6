//! What a participant says aloud. Its side acts on callouts, so this is for people and reporters to hear.

use greenroom_world::{Span, Time};

use super::choice::{Plan, Situation};
use super::{Task, squad};
use crate::runtime::Context;

const QUIET_FOR: Span = Span::seconds(20);

#[derive(Debug, Default)]
pub(super) struct Talk {
    quiet_until: Time,
}

impl Talk {
    /// Crows over a kill, and tells its side of a new plan.
    pub(super) fn remark(&mut self, cx: &mut Context, plan: Plan, is_new: bool, situation: &Situation) {
        if cx.time() < self.quiet_until {
            return;
        }
        let rulebook = &situation.stage.rulebook;
        match situation.body.struck.filter(|strike| strike.killed) {
            Some(strike) if rulebook.are_foes(situation.body.side, strike.side) => {
                cx.say(&format!("Got you, {}!", strike.id))
            }
            Some(strike) => cx.say(&format!("Sorry, {}.", strike.id)),
            None if is_new && !rulebook.free_for_all && !squad::is_in_army(cx) => {
                match announcement(plan, situation) {
                    Some(line) => cx.say_to_side(&line),
                    None => return,
                }
            }
            None => return,
        }
        self.quiet_until = cx.time() + QUIET_FOR;
    }
}

fn announcement(plan: Plan, situation: &Situation) -> Option<String> {
    let errand = situation.playbook.errand(plan)?;
    let call = |id| situation.stage.rulebook.call_the(id);
    if situation.carries_for(errand) {
        return Some(format!("I have {}. Cover me!", call(errand.objective.goal.load()?)));
    }
    let object = call(errand.target?.id);
    match plan.task {
        Task::Attack | Task::Use | Task::Return => Some(format!("I am going for {object}.")),
        Task::Defend => Some(format!("I will guard {object}.")),
        Task::Chase => Some(format!("They have {object}!")),
        _ => None,
    }
}
