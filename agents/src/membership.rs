//! The member's half of the team protocol, for any role to embed.

use greenroom_world::{AgentId, Name, Span, Time};

use crate::messages::{Accept, Claim, Dismiss, Invite, Muster, Sorry, Tell};
use crate::runtime::Context;

/// How long a promise or a team outlasts the mediator's word, in case the mediator has failed.
const PATIENCE: Span = Span::seconds(5);

/// An agent's place in at most one team. Pass it each [`Invite`], [`Muster`] and [`Dismiss`].
#[derive(Debug, Default)]
pub struct Membership(Option<Promise>);

#[derive(Debug)]
struct Promise {
    mediator: AgentId,
    team: u64,
    role: Name,
    muster: Option<Muster>,
    lapses_at: Time,
}

impl Membership {
    /// Accepts if `willing` and free, and declines otherwise.
    pub fn invited(&mut self, invite: &Invite, mediator: AgentId, willing: bool, cx: &mut Context) {
        let Invite { team, role, .. } = *invite;
        if willing && self.is_free(cx.time()) {
            self.0 = Some(Promise { mediator, team, role, muster: None, lapses_at: cx.time() + PATIENCE });
            cx.send(mediator, Accept { team });
        } else {
            cx.send(mediator, Sorry { team });
        }
    }

    /// The team has formed.
    pub fn mustered(&mut self, muster: &Muster, mediator: AgentId) {
        if let Some(promise) =
            self.0.as_mut().filter(|promise| (promise.mediator, promise.team) == (mediator, muster.team))
        {
            (promise.muster, promise.lapses_at) = (Some(muster.clone()), muster.terms.until + PATIENCE);
        }
    }

    /// The team is over.
    pub fn dismissed(&mut self, dismiss: &Dismiss, mediator: AgentId) {
        self.0.take_if(|promise| (promise.mediator, promise.team) == (mediator, dismiss.team));
    }

    /// Whether the agent is neither in a team nor promised to one.
    pub fn is_free(&self, now: Time) -> bool {
        self.promise(now).is_none()
    }

    /// The role that the agent plays, and its team, once that has formed.
    pub fn duty(&self, now: Time) -> Option<(Name, &Muster)> {
        self.promise(now).and_then(|promise| Some((promise.role, promise.muster.as_ref()?)))
    }

    /// Tells the mediator of something that the agent believes, if it settles how the team has done.
    pub fn witnessed(&self, claim: &Claim, cx: &mut Context) {
        if let Some(Promise { mediator, team, muster: Some(muster), .. }) = self.promise(cx.time())
            && muster.terms.judge_claim(claim, cx.time()).is_some()
        {
            cx.send(*mediator, Tell { team: *team, claim: claim.clone() });
        }
    }

    fn promise(&self, now: Time) -> Option<&Promise> {
        self.0.as_ref().filter(|promise| now < promise.lapses_at)
    }
}
