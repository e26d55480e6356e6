//! An outsider's part in teams. An invitation is kept until whoever steers the body answers it. The rest of the
//! protocol, such as roll calls and word of the outcome, is seen to on their behalf.

use glam::Vec3;
use greenroom_ontology::Advert;
use greenroom_world::{AgentId, Name, Span, Time};
use serde::{Deserialize, Serialize};

use crate::Membership;
use crate::availability::{Availability, offered_roles};
use crate::messages::{Advertise, Claim, Dismiss, Invite, Member, TeamOutcome};
use crate::participant::{is_available, load_destination};
use crate::runtime::Context;

/// An invitation takes a tick to come, and its answer a tick to go back.
const TICKS_IN_THE_POST: u64 = 2;

/// What an outsider says to its mediator.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reply {
    /// Yes to the open invitation.
    Accept,
    /// No to the open invitation. With none, the outsider asks to be replaced in its team.
    Decline,
}

/// An invitation that is waiting for a [`Reply`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct OpenInvitation {
    /// What the mediator asked.
    #[serde(flatten)]
    pub invite: Invite,
    /// The last tick in which a reply is in time.
    pub answer_by: Time,
    #[serde(skip)]
    mediator: AgentId,
}

/// An outsider's place in a team that has formed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Duty {
    /// The mediator's number for the team.
    pub team: u64,
    /// The request's name.
    pub request: Name,
    /// The outsider's role.
    pub role: Name,
    /// What the team is about.
    pub subject: Option<Name>,
    /// Where the team is wanted.
    pub place: Option<Vec3>,
    /// When the work must be done.
    pub deadline: Time,
    /// The other members.
    pub partners: Vec<Member>,
    /// While the team gathers: how far short of its place to wait, in metres.
    pub gather: Option<f32>,
    /// Whether the body is that near, and should wait for the others.
    pub should_wait: bool,
}

/// Where to bring the load that an incident has left with an outsider. Until then it can do no other work.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Delivery {
    /// The kind of mark, such as `hospital`.
    pub to: Name,
    /// The nearest of that kind.
    pub place: Vec3,
}

impl Delivery {
    /// The delivery that the agent has to make, if it has one.
    pub fn of(cx: &Context) -> Option<Self> {
        let to = load_destination(cx)?;
        let here = cx.percept().body?.position;
        let places = cx.setting().stage.sites.destinations(to).iter().copied();
        let place = places.min_by(|one, other| one.distance(here).total_cmp(&other.distance(here)))?;
        Some(Self { to, place })
    }
}

/// All that an outsider is shown of its teams.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct TeamView {
    /// The invitation that it has yet to answer.
    pub invitation: Option<OpenInvitation>,
    /// The team that it is in.
    pub duty: Option<Duty>,
    /// The load that it has to deliver.
    pub delivery: Option<Delivery>,
    /// How its last team or invitation ended, as the mediator believes.
    pub last_outcome: Option<TeamOutcome>,
}

/// The state of an outsider's membership.
#[derive(Debug)]
pub struct Volunteer {
    /// The member's half of the protocol.
    pub membership: Membership,
    availability: Availability,
    answers_within: Span,
    invitation: Option<OpenInvitation>,
    last_outcome: Option<TeamOutcome>,
}

impl Volunteer {
    /// A volunteer that asks the mediator to wait so long for its answers.
    pub fn new(advert: Advert, answers_within: Span) -> Self {
        let answers_within = answers_within.min(Advertise::MAX_ANSWER_TIME);
        let message = Advertise::new(Vec::new()).saying(advert).answering_within(answers_within);
        Self {
            membership: Membership::default(),
            availability: Availability::new(message),
            answers_within,
            invitation: None,
            last_outcome: None,
        }
    }

    /// Whether the agent offers any team role. One that does not is never invited.
    pub fn is_listed(cx: &Context) -> bool {
        offered_roles(cx).next().is_some()
    }

    /// Takes an invitation, and returns it if the outsider is to answer. A roll call is answered at once, and so is
    /// an invitation to a body that is dead or has a load, or to an agent that offers nothing.
    pub fn invited(
        &mut self,
        invite: &Invite,
        mediator: AgentId,
        cx: &mut Context,
    ) -> Option<OpenInvitation> {
        let is_able = is_available(cx) && Self::is_listed(cx);
        if !is_able || self.membership.is_roll_call(invite, mediator, cx.time()) {
            self.membership.answer(invite, mediator, is_able, cx);
            return None;
        }
        let of_request = cx.setting().requests.get(&invite.request).map(|spec| spec.answer_within);
        let allowed = self.answers_within.max(of_request.unwrap_or_default());
        let answer_by = cx.time() + Span::TICK * allowed.ticks().saturating_sub(TICKS_IN_THE_POST);
        self.last_outcome = None;
        self.invitation = Some(OpenInvitation { invite: *invite, answer_by, mediator });
        self.invitation
    }

    /// Notes that a team has ended, or that its invitation is withdrawn.
    pub fn dismissed(&mut self, dismiss: &Dismiss, mediator: AgentId) {
        self.invitation.take_if(|open| open.mediator == mediator && open.invite.team == dismiss.team);
        self.last_outcome = Some(dismiss.outcome);
    }

    /// Passes a reply on. The error says why there was nothing to reply to.
    pub fn reply(&mut self, reply: Reply, cx: &mut Context) -> Result<(), &'static str> {
        if let Some(open) = self.invitation.take().filter(|open| cx.time() <= open.answer_by) {
            self.membership.answer(&open.invite, open.mediator, reply == Reply::Accept, cx);
            return Ok(());
        }
        if reply == Reply::Decline && self.membership.resign(cx) {
            return Ok(());
        }
        Err("no invitation is open")
    }

    /// Tells the mediator how the body stands, and those of its `claims` that settle how its team has done.
    pub(super) fn step(&mut self, claims: &[Claim], cx: &mut Context) {
        self.invitation.take_if(|open| cx.time() > open.answer_by);
        let is_available = is_available(cx);
        if !is_available && let Some(open) = self.invitation.take() {
            self.membership.answer(&open.invite, open.mediator, false, cx);
        }
        for claim in claims {
            self.membership.witnessed(claim, cx);
        }
        self.membership.step(cx);
        self.availability.update(is_available, cx);
    }

    /// How the outsider stands now.
    pub fn view(&self, cx: &Context) -> TeamView {
        let duty = self.membership.duty(cx.time()).map(|(role, muster)| Duty {
            team: muster.team,
            request: muster.recruit.request,
            role,
            subject: muster.recruit.subject,
            place: muster.recruit.place,
            deadline: muster.terms.until,
            partners: muster.terms.members.iter().copied().filter(|member| member.agent != cx.id()).collect(),
            gather: muster.terms.gather,
            should_wait: self.membership.should_wait(cx),
        });
        TeamView {
            invitation: self.invitation,
            duty,
            delivery: Delivery::of(cx),
            last_outcome: self.last_outcome,
        }
    }
}
