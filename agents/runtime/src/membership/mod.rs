//! The member's half of the team protocol, for any role to embed. It answers invitations and roll calls, remembers
//! which team the agent is in, and tells the mediator where the agent is and what it has seen of the team's subject.
//! [`Recruit`] and the messages beside it make up the protocol.

mod situation;

use greenroom_world::{AgentId, Name, ObjectState, Span, Time};

use self::situation::SituationSender;
use crate::messages::{
    Accept, Claim, Dismiss, Invite, Muster, Occurrence, Recruit, Situation, Sorry, SubjectSighting, Tell,
};
use crate::travel::{route_metres, travel_time};
use crate::{Context, On, Role, Routes};

/// The state in which a subject that is a player is said to be, while it is in sight.
const ALIVE: Name = Name::fixed("alive");
/// How long past the expected time a member waits for a `Muster` or a `Dismiss`. Then it counts itself free, in case
/// the mediator has failed.
const MEDIATOR_TIMEOUT: Span = Span::seconds(5);

/// A role that can be in teams and ask for them. It keeps a [`Membership`] and calls
/// [`Routes::teams`], and the messages of the protocol are then answered for it.
pub trait Teammate: Role {
    /// The role's own [`Membership`].
    fn membership(&mut self) -> &mut Membership;

    /// Whether it accepts an invitation when it is free and can get there in time. By default it does unless its body
    /// is dead.
    fn is_willing(&self, _invite: &Invite, cx: &Context) -> bool {
        cx.percept().body.is_some() || !cx.me().has_body
    }

    /// The share of invitations that it answers at all. A mediator can only learn it.
    fn reliability(&self) -> f64 {
        1.0
    }

    /// Called for each invitation and roll call that it does not ignore. By default it answers at once, as
    /// [`is_willing`](Self::is_willing) says. A role that needs time keeps the invitation for [`Membership::answer`].
    fn invited(&mut self, invite: &Invite, mediator: AgentId, cx: &mut Context) {
        let is_willing = self.is_willing(invite, cx);
        self.membership().answer(invite, mediator, is_willing, cx);
    }

    /// Called when a team that it is in has ended or goes on without it, or an invitation is withdrawn.
    fn dismissed(&mut self, _dismiss: &Dismiss, _mediator: AgentId, _cx: &mut Context) {}

    /// Called when a team that it is in, or asked for, has formed or changed.
    fn mustered(&mut self, _muster: &Muster, _cx: &mut Context) {}

    /// Called when no team could be formed for its request.
    fn refused(&mut self, _cx: &mut Context) {}
}

impl<R: Teammate> Routes<R> {
    /// The role takes and sends the messages of a team's member.
    pub fn teams(&mut self) -> &mut Self {
        self.on::<Invite>().on::<Muster>().on::<Dismiss>().on::<Sorry>();
        self.sends::<Recruit>().sends::<Accept>().sends::<Sorry>().sends::<Tell>().sends::<Situation>()
    }
}

impl<R: Teammate> On<Invite> for R {
    fn on(&mut self, invite: &Invite, from: AgentId, cx: &mut Context) {
        // A fully reliable agent draws no random number.
        if self.reliability() < 1.0 && !cx.rng().chance(self.reliability()) {
            tracing::debug!(team = invite.team, mediator = %from, "ignores an invitation");
            return;
        }
        self.invited(invite, from, cx);
    }
}

impl<R: Teammate> On<Muster> for R {
    fn on(&mut self, muster: &Muster, from: AgentId, cx: &mut Context) {
        self.membership().on_muster(muster, from, cx.id());
        self.mustered(muster, cx);
    }
}

impl<R: Teammate> On<Dismiss> for R {
    fn on(&mut self, dismiss: &Dismiss, from: AgentId, cx: &mut Context) {
        self.membership().on_dismiss(dismiss, from);
        self.dismissed(dismiss, from, cx);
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
pub struct Membership {
    promise: Option<Promise>,
    situation_sender: SituationSender,
}

/// An invitation that the agent has accepted.
#[derive(Debug)]
struct Promise {
    mediator: AgentId,
    team: u64,
    role: Name,
    subject: Option<Name>,
    /// The latest that the agent knows of the subject.
    sighting: Option<SubjectSighting>,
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
    /// Whether an invitation is to the team that the agent has already joined.
    pub fn is_roll_call(&self, invite: &Invite, mediator: AgentId, now: Time) -> bool {
        self.promise(now).is_some_and(|promise| promise.is_for(mediator, invite.team))
    }

    /// Answers an invitation or a roll call. A willing agent still declines if it is busy, or would be too late.
    pub fn answer(&mut self, invite: &Invite, mediator: AgentId, is_willing: bool, cx: &mut Context) {
        let Invite { team, role, request, subject, .. } = *invite;
        if is_willing && self.is_roll_call(invite, mediator, cx.time()) {
            tracing::debug!(team, %mediator, %request, "answers a roll call");
            cx.send(mediator, Accept::new(team));
            return;
        }
        // A mediator invites nobody whom it has booked, so the `Dismiss` of that promise was lost. Set work has a long
        // deadline, for all of which the agent would otherwise be out of use.
        let is_set_work = cx.setting().requests.get(&request).is_some_and(|spec| spec.is_set_work());
        self.promise.take_if(|promise| is_set_work && promise.mediator == mediator && promise.team != team);
        let acceptance =
            if is_willing && self.is_free(cx.time()) { accept_if_in_time(invite, cx) } else { None };
        let Some(acceptance) = acceptance else {
            tracing::debug!(team, %mediator, %request, is_willing, "declines an invitation");
            cx.send(mediator, Sorry::new(team));
            return;
        };
        tracing::debug!(team, %mediator, %request, %role, arrives = ?acceptance.arrives, "accepts an invitation");
        let expires_at = muster_deadline(request, mediator, cx);
        self.promise = Some(Promise {
            mediator,
            team,
            role,
            subject,
            sighting: None,
            muster: None,
            expires_at,
            was_dead: false,
        });
        cx.send(mediator, acceptance);
    }

    fn on_muster(&mut self, muster: &Muster, mediator: AgentId, me: AgentId) {
        if let Some(promise) = &mut self.promise
            && promise.is_for(mediator, muster.team)
        {
            // Members may have swapped roles.
            promise.role = muster.terms.role_of(me).unwrap_or(promise.role);
            tracing::debug!(team = muster.team, %mediator, role = %promise.role, "is mustered");
            promise.muster = Some(muster.clone());
            promise.expires_at = muster.terms.until + MEDIATOR_TIMEOUT;
        }
    }

    fn on_dismiss(&mut self, dismiss: &Dismiss, mediator: AgentId) {
        if self.promise.as_ref().is_some_and(|promise| promise.is_for(mediator, dismiss.team)) {
            tracing::debug!(team = dismiss.team, %mediator, outcome = ?dismiss.outcome, "is dismissed");
            self.promise = None;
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

    /// The subject of the team that the agent is in, or has promised to join.
    pub fn subject(&self, now: Time) -> Option<Name> {
        self.promise(now)?.subject
    }

    /// Whether the body is to stand and wait, because its team is gathering and it is near enough to the place.
    pub fn should_wait(&self, cx: &Context) -> bool {
        let Some((_, muster)) = self.duty(cx.time()) else { return false };
        match (muster.terms.gather, muster.recruit.place, cx.percept().body) {
            (Some(metres), Some(place), Some(body)) => {
                cx.space().offset(body.position, place).length() <= metres
            }
            _ => false,
        }
    }

    /// Call it in each step of a role with a body. It tells the mediator where the body is, how it stands and what it
    /// sees of its team's subject, and does what [`report_death`](Self::report_death) does.
    pub fn step(&mut self, cx: &mut Context) {
        let now = cx.time();
        if let Some(state) = self.subject(now).and_then(|subject| state_in_sight(subject, cx)) {
            self.learn_of_subject(state, now);
        }
        self.report_death(cx);
        let sighting = self.promise(now).and_then(|promise| promise.sighting);
        self.situation_sender.update(sighting, cx);
    }

    /// When [`step`](Self::step) next has something to do, if the percept stays as it is. A role may sleep until then.
    pub fn next_due(&self, now: Time) -> Option<Time> {
        if self.subject(now).is_some() { Some(now + Span::TICK) } else { self.situation_sender.next_due(now) }
    }

    /// Takes word that the team's subject was in some state at some time, as from an ally. The next
    /// [`step`](Self::step) passes it on, unless the agent has later news.
    pub fn learn_of_subject(&mut self, state: Name, at: Time) {
        let Some(promise) = &mut self.promise else { return };
        let changed_after = match promise.sighting {
            Some(known) if at <= known.at => return,
            Some(known) if known.state != state => Some(known.at),
            Some(known) => known.changed_after,
            None => None,
        };
        promise.sighting = Some(SubjectSighting { team: promise.team, state, at, changed_after });
    }

    /// When the agent's body has just died, asks to be replaced. It stays on if nobody steps in.
    pub fn report_death(&mut self, cx: &mut Context) {
        let Some(promise) = &mut self.promise else { return };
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

    /// Asks to be replaced, and returns whether the agent is in a team. It stays on if nobody steps in.
    pub fn resign(&self, cx: &mut Context) -> bool {
        let Some(promise) = self.promise(cx.time()) else { return false };
        cx.send(promise.mediator, Sorry::new(promise.team));
        true
    }

    /// Tells the mediator of something that the agent believes, if it settles how the team has done.
    pub fn witnessed(&self, claim: &Claim, cx: &mut Context) {
        let side_of = |player| cx.directory().profile(player).map(|profile| profile.side);
        if let Some(Promise { mediator, team, muster: Some(muster), .. }) = self.promise(cx.time())
            && muster.terms.settled_by(&Occurrence::of_claim(claim, cx.time()).with_sides(side_of)).is_some()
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
        self.promise.as_ref().filter(|promise| now < promise.expires_at)
    }
}

/// A yes with the time of arrival, or `None` if the body has no way to the place or would be too late for the work.
fn accept_if_in_time(invite: &Invite, cx: &Context) -> Option<Accept> {
    let (Some(place), Some(body)) = (invite.place, cx.percept().body) else {
        return Some(Accept::new(invite.team));
    };
    let arrives = cx.time() + travel_time(route_metres(cx.space(), body.position, place)?, body.top_speed);
    let work = cx.setting().requests.get(&invite.request).map(|spec| spec.work).unwrap_or_default();
    let is_in_time = invite.deadline.is_none_or(|deadline| arrives + work <= deadline);
    is_in_time.then_some(Accept::new(invite.team).arriving(Some(arrives)))
}

/// The state of a subject that the agent can see. Where several objects are one subject, as a side's flag and base
/// are, it is the state of the first that the rulebook lists. A site without an incident is `home`.
fn state_in_sight(subject: Name, cx: &Context) -> Option<Name> {
    let percept = cx.percept();
    if percept.sightings.iter().any(|sighting| sighting.id == Some(subject.into())) {
        return Some(ALIVE);
    }
    let stage = &cx.setting().stage;
    if let Some(site) = stage.sites.get(subject)
        && percept.object(subject).is_none()
    {
        return percept.body?.could_see_incident(site.position, stage).then_some(ObjectState::HOME);
    }
    let on_stage = stage.object_of(subject);
    percept.object(on_stage.map_or(subject, |object| object.id)).map(|object| object.state)
}

/// When an agent who accepts an invitation now stops waiting for the team to form.
fn muster_deadline(request: Name, mediator: AgentId, cx: &Context) -> Time {
    // Another slot may take this many invitations to fill, each with a timeout and a round trip.
    let invitations = 3;
    let answer_within =
        cx.setting().requests.get(&request).map(|spec| spec.answer_within).unwrap_or_default();
    cx.time() + MEDIATOR_TIMEOUT + answer_within * invitations + cx.latency(mediator) * (2 * invitations)
}
