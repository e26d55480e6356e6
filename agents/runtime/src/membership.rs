//! The member's half of the team protocol, for any role to embed: it answers invitations and roll calls, remembers
//! which team the agent is in, and tells the mediator of evidence. [`crate::mediator`] describes the protocol.

use greenroom_world::{AgentId, Name, Span, Time};

use crate::messages::{Accept, Claim, Dismiss, Invite, Muster, Recruit, Sorry, Tell};
use crate::{Context, On, Role, Routes};

/// How long past the expected time a member waits for a `Muster` or a `Dismiss`. Then it counts itself free, in case
/// the mediator has failed.
const MEDIATOR_TIMEOUT: Span = Span::seconds(5);

/// A role that can be in teams and ask for them. It keeps a [`Membership`] and calls
/// [`Routes::teams`], and the messages of the protocol are then answered for it.
pub trait Teammate: Role {
    /// The role's own [`Membership`].
    fn membership(&mut self) -> &mut Membership;

    /// Whether it accepts an invitation when it is free. By default it does unless its body is dead.
    fn is_willing(&self, _invite: &Invite, cx: &Context) -> bool {
        cx.percept().body.is_some() || !cx.me().has_body
    }

    /// The share of invitations that it answers at all. A mediator can only learn it.
    fn reliability(&self) -> f64 {
        1.0
    }

    /// Called when a team that it is in, or asked for, has formed or changed.
    fn mustered(&mut self, _muster: &Muster, _cx: &mut Context) {}

    /// Called when no team could be formed for its request.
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
        // A fully reliable agent draws no random number.
        if self.reliability() < 1.0 && !cx.rng().chance(self.reliability()) {
            tracing::debug!(team = invite.team, mediator = %from, "ignores an invitation");
            return;
        }
        let is_willing = self.is_willing(invite, cx);
        self.membership().on_invite(invite, from, is_willing, cx);
    }
}

impl<R: Teammate> On<Muster> for R {
    fn on(&mut self, muster: &Muster, from: AgentId, cx: &mut Context) {
        self.membership().on_muster(muster, from);
        self.mustered(muster, cx);
    }
}

impl<R: Teammate> On<Dismiss> for R {
    fn on(&mut self, dismiss: &Dismiss, from: AgentId, _: &mut Context) {
        self.membership().on_dismiss(dismiss, from);
    }
}

impl<R: Teammate> On<Sorry> for R {
    fn on(&mut self, sorry: &Sorry, from: AgentId, cx: &mut Context) {
        tracing::debug!(team = sorry.team, mediator = %from, "hears that its request failed");
        self.refused(cx);
    }
}

/// Which team an agent is in, or has promised to join. It is in at most one.
#[derive(Debug, Default)]
pub struct Membership(Option<Promise>);

/// An invitation that the agent has accepted.
#[derive(Debug)]
struct Promise {
    mediator: AgentId,
    team: u64,
    role: Name,
    /// The latest muster, once the team has formed.
    muster: Option<Muster>,
    /// When the agent counts itself free, even without a `Dismiss`.
    expires_at: Time,
    /// Whether the body was dead in the last step, so that each death is reported once.
    was_dead: bool,
}

impl Promise {
    /// A team's number is unique only among its own mediator's teams.
    fn is_for(&self, mediator: AgentId, team: u64) -> bool {
        self.mediator == mediator && self.team == team
    }
}

impl Membership {
    fn on_invite(&mut self, invite: &Invite, mediator: AgentId, is_willing: bool, cx: &mut Context) {
        let Invite { team, role, request } = *invite;
        let is_roll_call = self.promise(cx.time()).is_some_and(|promise| promise.is_for(mediator, team));
        if is_willing && is_roll_call {
            tracing::debug!(team, %mediator, %request, "answers a roll call");
            cx.send(mediator, Accept { team });
        } else if is_willing && self.is_free(cx.time()) {
            tracing::debug!(team, %mediator, %request, %role, "accepts an invitation");
            let expires_at = muster_deadline(request, mediator, cx);
            self.0 = Some(Promise { mediator, team, role, muster: None, expires_at, was_dead: false });
            cx.send(mediator, Accept { team });
        } else {
            tracing::debug!(team, %mediator, %request, is_willing, "declines an invitation");
            cx.send(mediator, Sorry { team });
        }
    }

    fn on_muster(&mut self, muster: &Muster, mediator: AgentId) {
        if let Some(promise) = &mut self.0
            && promise.is_for(mediator, muster.team)
        {
            tracing::debug!(team = muster.team, %mediator, role = %promise.role, "is mustered");
            promise.muster = Some(muster.clone());
            promise.expires_at = muster.terms.until + MEDIATOR_TIMEOUT;
        }
    }

    fn on_dismiss(&mut self, dismiss: &Dismiss, mediator: AgentId) {
        if self.0.as_ref().is_some_and(|promise| promise.is_for(mediator, dismiss.team)) {
            tracing::debug!(team = dismiss.team, %mediator, outcome = ?dismiss.outcome, "is dismissed");
            self.0 = None;
        }
    }

    /// Whether the agent is neither in a team nor promised to one.
    pub fn is_free(&self, now: Time) -> bool {
        self.promise(now).is_none()
    }

    /// The role that the agent plays, and its team, once that has formed.
    pub fn duty(&self, now: Time) -> Option<(Name, &Muster)> {
        let promise = self.promise(now)?;
        let muster = promise.muster.as_ref()?;
        Some((promise.role, muster))
    }

    /// Call it in each step. When the agent's body dies it asks to be replaced, and stays on if nobody steps in.
    pub fn report_death(&mut self, cx: &mut Context) {
        let Some(promise) = &mut self.0 else { return };
        if promise.muster.is_none() {
            return;
        }
        let is_dead = cx.me().has_body && cx.percept().body.is_none();
        let has_just_died = is_dead && !promise.was_dead;
        promise.was_dead = is_dead;
        if has_just_died {
            tracing::debug!(
                team = promise.team,
                mediator = %promise.mediator,
                "has died and asks to be replaced"
            );
            cx.send(promise.mediator, Sorry { team: promise.team });
        }
    }

    /// Tells the mediator of something that the agent believes, if it settles how the team has done.
    pub fn witnessed(&self, claim: &Claim, cx: &mut Context) {
        if let Some(Promise { mediator, team, muster: Some(muster), .. }) = self.promise(cx.time())
            && muster.terms.judge_claim(claim, cx.time()).is_some()
        {
            tracing::debug!(
                team,
                %mediator,
                kind = %claim.kind,
                subject = %claim.subject,
                "tells the mediator of evidence"
            );
            cx.send(*mediator, Tell { team: *team, claim: claim.clone() });
        }
    }

    /// The agent's promise, unless it has expired.
    fn promise(&self, now: Time) -> Option<&Promise> {
        self.0.as_ref().filter(|promise| now < promise.expires_at)
    }
}

/// When an agent who accepts an invitation now stops waiting for the team to form.
fn muster_deadline(request: Name, mediator: AgentId, cx: &Context) -> Time {
    // Another slot may take this many invitations to fill, each with a timeout and a round trip.
    let invitations = 3;
    let answer_within =
        cx.setting().requests.get(&request).map(|spec| spec.answer_within).unwrap_or_default();
    cx.time() + MEDIATOR_TIMEOUT + answer_within * invitations + cx.latency(mediator) * (2 * invitations)
}
