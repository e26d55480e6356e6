//! The member's half of the team protocol, for any role to embed.

use greenroom_world::{AgentId, Name, Span, Time};

use crate::messages::{Accept, Claim, Dismiss, Invite, Muster, Recruit, Sorry, Tell};
use crate::{Context, On, Role, Routes};

/// How long a promise or a team outlasts the mediator's word, in case the mediator has failed.
const PATIENCE: Span = Span::seconds(5);

/// A role that can be in teams and ask for them. It lends out its [`Membership`], calls
/// [`Routes::teams`], and the messages of the protocol are answered for it.
pub trait Teammate: Role {
    /// Where its place in a team is kept.
    fn membership(&mut self) -> &mut Membership;

    /// Whether it accepts an invitation when it is free. By default it does unless its body is dead.
    fn is_willing(&self, _invite: &Invite, cx: &Context) -> bool {
        cx.percept().body.is_some() || !cx.me().has_body
    }

    /// The share of invitations that it answers at all. A mediator can only learn it.
    fn reliability(&self) -> f64 {
        1.0
    }

    /// A team that it is in, or asked for, has formed or changed.
    fn mustered(&mut self, _muster: &Muster, _cx: &mut Context) {}

    /// No team could be formed for its request.
    fn refused(&mut self, _cx: &mut Context) {}
}

impl<R: Teammate> Routes<R> {
    /// The role takes and sends the messages of a team's member.
    pub fn teams(&mut self) -> &mut Self {
        self.on::<Invite>().on::<Muster>().on::<Dismiss>().on::<Sorry>();
        self.sends::<Recruit>().sends::<Accept>().sends::<Sorry>().sends::<Tell>()
    }
}

impl<R: Teammate> On<Invite> for R {
    fn on(&mut self, invite: &Invite, from: AgentId, cx: &mut Context) {
        if self.reliability() < 1.0 && !cx.rng().chance(self.reliability()) {
            return;
        }
        let is_willing = self.is_willing(invite, cx);
        self.membership().invited(invite, from, is_willing, cx);
    }
}

impl<R: Teammate> On<Muster> for R {
    fn on(&mut self, muster: &Muster, from: AgentId, cx: &mut Context) {
        self.membership().mustered(muster, from);
        self.mustered(muster, cx);
    }
}

impl<R: Teammate> On<Dismiss> for R {
    fn on(&mut self, dismiss: &Dismiss, from: AgentId, _: &mut Context) {
        self.membership().dismissed(dismiss, from);
    }
}

impl<R: Teammate> On<Sorry> for R {
    fn on(&mut self, _: &Sorry, _: AgentId, cx: &mut Context) {
        self.refused(cx);
    }
}

/// An agent's place in at most one team.
#[derive(Debug, Default)]
pub struct Membership(Option<Promise>);

#[derive(Debug)]
struct Promise {
    mediator: AgentId,
    team: u64,
    role: Name,
    muster: Option<Muster>,
    lapses_at: Time,
    is_down: bool,
}

impl Membership {
    fn invited(&mut self, invite: &Invite, mediator: AgentId, willing: bool, cx: &mut Context) {
        let Invite { team, role, request } = *invite;
        let is_roll_call = self
            .promise(cx.time())
            .is_some_and(|promise| (promise.mediator, promise.team) == (mediator, team));
        if willing && is_roll_call {
            cx.send(mediator, Accept { team });
        } else if willing && self.is_free(cx.time()) {
            // The other slots may each take a few invitations, there and back, to fill.
            let wait =
                cx.setting().requests.get(&request).map(|request| request.answer_within).unwrap_or_default();
            let lapses_at = cx.time() + PATIENCE + wait * 3 + cx.latency(mediator) * 6;
            self.0 = Some(Promise { mediator, team, role, muster: None, lapses_at, is_down: false });
            cx.send(mediator, Accept { team });
        } else {
            cx.send(mediator, Sorry { team });
        }
    }

    fn mustered(&mut self, muster: &Muster, mediator: AgentId) {
        if let Some(promise) =
            self.0.as_mut().filter(|promise| (promise.mediator, promise.team) == (mediator, muster.team))
        {
            (promise.muster, promise.lapses_at) = (Some(muster.clone()), muster.terms.until + PATIENCE);
        }
    }

    fn dismissed(&mut self, dismiss: &Dismiss, mediator: AgentId) {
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

    /// Call it in each step. When the agent's body dies it asks to be replaced, and stays on if nobody steps in.
    pub fn report_death(&mut self, cx: &mut Context) {
        let is_dead = cx.me().has_body && cx.percept().body.is_none();
        if let Some(promise) = self.0.as_mut().filter(|promise| promise.muster.is_some())
            && !std::mem::replace(&mut promise.is_down, is_dead)
            && is_dead
        {
            cx.send(promise.mediator, Sorry { team: promise.team });
        }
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
