//! Asking the mediator for a team, to help with what the participant is doing anyway.

use greenroom_world::{Name, ObjectState, Span, Time};

use super::Task;
use super::beliefs::Beliefs;
use super::plan::Plan;
use super::playbook::{Errand, Playbook, TeamRequest};
use crate::Membership;
use crate::messages::Recruit;
use crate::runtime::Context;

/// A participant without a team waits a random time in this range before it asks for one, so that a side's
/// requests do not all come at once.
const MIN_WAIT_SECONDS: f32 = 1.0;
const MAX_WAIT_SECONDS: f32 = 15.0;
/// Asking again straight after a refusal would get the same answer.
const RETRY_AFTER: Span = Span::seconds(15);

/// Decides when to ask for a team, and for which.
#[derive(Debug, Default)]
pub(super) struct Recruiter {
    ask_at: Option<Time>,
}

impl Recruiter {
    /// Sends a request that suits the plan, once the participant has been without a team for long enough.
    pub(super) fn step(
        &mut self,
        cx: &mut Context,
        plan: Plan,
        playbook: &Playbook,
        beliefs: &Beliefs,
        membership: &Membership,
    ) {
        let now = cx.time();
        if !membership.is_free(now) {
            self.ask_at = None;
            return;
        }
        let ask_at = *self.ask_at.get_or_insert_with(|| now + random_wait(cx));
        if now < ask_at {
            return;
        }
        self.ask_at = None;
        let Some(errand) = playbook.errand(plan) else { return };
        if is_guesswork(errand, beliefs) {
            return;
        }
        let Some(mediator) = cx.mediator() else { return };
        let Some(request) = pick_request(errand, plan.task, cx) else { return };

        let target = errand.target.filter(|target| playbook.can_be_subject(target.subject, request));
        let subject = target.map(|target| target.subject);
        // An object that starts out stowed has no home for a team to go to.
        let target_on_map = target.filter(|target| target.initial_state != ObjectState::STOWED);
        let place = target_on_map.map(|target| target.home);
        tracing::debug!(%request, %mediator, subject = subject.map(tracing::field::display), "asks for a team");
        cx.send(mediator, Recruit::new(request).about(subject, place));
    }

    /// Postpones the next request after a refusal.
    pub(super) fn back_off(&mut self, now: Time) {
        self.ask_at = Some(now + RETRY_AFTER);
    }
}

/// Whether the errand needs its object in a state that nobody has seen, as when a defender searches the sites for the
/// bomb. Members take the requester's word, so a guess would draw them all to what may be the wrong place.
fn is_guesswork(errand: &Errand, beliefs: &Beliefs) -> bool {
    let (Some(needed_state), Some(target)) = (errand.objective.state, errand.target) else { return false };
    beliefs.whereabouts(target.id).is_none_or(|object| object.state != needed_state)
}

fn random_wait(cx: &mut Context) -> Span {
    let seconds = cx.rng().between(MIN_WAIT_SECONDS, MAX_WAIT_SECONDS);
    Span::millis((1000.0 * seconds) as u64)
}

/// Picks one of the errand's requests at random. A defender prefers the preventive ones, and others the rest.
fn pick_request(errand: &Errand, task: Task, cx: &mut Context) -> Option<Name> {
    let is_defending = task == Task::Defend;
    let suitable: Vec<TeamRequest> =
        errand.requests.iter().copied().filter(|request| request.is_preventive == is_defending).collect();
    // A guard who is requested after the theft comes too late, and is then one too many at home.
    if suitable.is_empty() && task == Task::Chase {
        return None;
    }
    let candidates = if suitable.is_empty() { &errand.requests } else { &suitable };
    cx.rng().pick(candidates).map(|request| request.name)
}
