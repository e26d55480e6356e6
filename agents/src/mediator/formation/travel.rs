//! Follows a team's members to its place, by what they say of where they are: who has arrived, who is not coming,
//! and when the team has gathered.

use greenroom_world::bodies::Body;
use greenroom_world::games::Judge;
use greenroom_world::{AgentId, Span, Time};

use super::Formation;
use crate::mediator::matchmaker::Matchmaker;
use crate::mediator::pool::Release;
use crate::mediator::slot::Journey;
use crate::messages::{Answer, Invitation};
use crate::runtime::{Context, travel_time};

/// A member is late once it has taken this multiple of the time that it promised, and this much more.
const ALLOWED_SLOWNESS: f64 = 1.25;
const ALLOWED_DELAY: Span = Span::seconds(3);
/// A late member is not coming if it has got no nearer for this long. One that is on its way is waited for.
const STALLED_AFTER: Span = Span::seconds(4);
/// A member that stands still for this long is not coming to set work.
const STANDING_AFTER: Span = Span::seconds(3);
/// A member that is this much nearer than ever before has made progress.
const PROGRESS_METRES: f32 = 1.0;
/// A member tells of a move only once it is this long, so it may be this much nearer than it has said.
const UNTOLD_METRES: f32 = 2.0;

impl Formation {
    /// The journey of a member who has just accepted. Only a team that events judge has to turn up anywhere.
    pub(super) fn journey(&self, arrives: Option<Time>, cx: &Context) -> Option<Journey> {
        if self.request.judge != Judge::Events || self.log.recruit.place.is_none() {
            return None;
        }
        let now = cx.time();
        let arrives = arrives?.min(now + Span::LONGEST_RUN);
        let overdue_at = now + (arrives - now).scaled(ALLOWED_SLOWNESS) + ALLOWED_DELAY;
        Some(Journey {
            arrives,
            overdue_at,
            arrived_at: None,
            nearest_metres: f32::INFINITY,
            progressed_at: now,
            last_move: None,
            is_absent: false,
        })
    }

    /// Notes who has arrived, marks for replacement whoever is not coming, and ends the gathering when it is time.
    pub(super) fn follow_members(&mut self, matchmaker: &Matchmaker, cx: &Context) {
        let Some(place) = self.log.recruit.place else { return };
        let is_set_work = self.is_set_work();
        let Some(terms) = &mut self.log.terms else { return };
        let now = cx.time();
        let mut is_anybody_awaited = false;
        for slot in &mut self.slots {
            let (Some(holder), Some(journey)) = (slot.holder, &mut slot.journey) else { continue };
            let Some(listing) = matchmaker.listings.get(holder.agent) else { continue };
            let Some(position) = listing.position else { continue };
            let metres_apart = cx.space().offset(position, place).length();
            // Set work cannot be done through a wall.
            let is_there = metres_apart <= self.request.radius
                && (!is_set_work || cx.space().is_clear(position + Body::EYE, place + Body::EYE));
            if is_there && journey.arrived_at.is_none() {
                journey.arrived_at = Some(now);
                note_arrival(&mut self.log.invitations, holder.agent, now);
            }
            let is_at_rally = terms.gather.is_some_and(|metres| metres_apart <= metres + UNTOLD_METRES);
            let metres_to_go = cx.space().distance(position, place);
            if is_at_rally || metres_to_go <= journey.nearest_metres - PROGRESS_METRES {
                journey.nearest_metres = metres_to_go;
                journey.progressed_at = now;
            }
            if journey.arrived_at.is_some() || is_at_rally {
                continue;
            }
            let is_stalled = now - journey.progressed_at > STALLED_AFTER + cx.latency(holder.agent);
            let moved_at =
                journey.last_move.filter(|(last, _)| *last == position).map_or(now, |(_, time)| time);
            journey.last_move = Some((position, moved_at));
            let is_standing = now - moved_at
                > STANDING_AFTER + travel_time(UNTOLD_METRES, listing.speed) + cx.latency(holder.agent) * 2;
            // In a fight a member may be held up and yet come, but nothing keeps one from set work.
            let is_not_coming = (now > journey.overdue_at && is_stalled) || (is_set_work && is_standing);
            if is_not_coming && !journey.is_absent {
                tracing::debug!(team = self.log.team, member = %holder.agent, "gives up waiting for a member");
                journey.is_absent = true;
                slot.needs_replacement = true;
                self.log.invitations.push(Invitation::new(holder.agent, holder.role, Answer::Absent));
                self.needs_recording = true;
            }
            is_anybody_awaited |= !journey.is_absent || slot.needs_replacement;
        }

        if let Some(metres) = terms.gather {
            let last_stretch = travel_time(metres, cx.setting().stage.physics.speed).scaled(ALLOWED_SLOWNESS);
            let is_time_short = now + last_stretch + self.request.work + ALLOWED_DELAY >= terms.until;
            if is_time_short || !is_anybody_awaited {
                tracing::debug!(team = self.log.team, is_time_short, "sends a gathered team in");
                terms.gather = None;
                self.needs_muster = true;
            }
        }
    }

    /// When and where each member is expected to be free. That is known only of work that takes a set time.
    pub(in crate::mediator) fn releases(&self, cx: &Context) -> Vec<(AgentId, Release)> {
        let now = cx.time();
        let (Some(place), Some(terms)) = (self.log.recruit.place, &self.log.terms) else { return Vec::new() };
        let arrivals = self.slots.iter().map(|slot| slot.journey.map(|journey| journey.arrives));
        let Some(Some(last_arrival)) =
            arrivals.collect::<Option<Vec<_>>>().map(|times| times.into_iter().max())
        else {
            return Vec::new();
        };
        let done_at = last_arrival + self.request.work + ALLOWED_DELAY;
        let lacks_member =
            self.slots.iter().any(|slot| slot.journey.is_some_and(|journey| journey.is_absent));
        // A team that should have finished is no guide to when it will.
        let is_on_time = self.stood_down_at.is_none() && !lacks_member && now < done_at;
        if !self.is_set_work() || terms.success.is_none() || !is_on_time {
            return Vec::new();
        }
        let staying = terms.members.iter().filter(|member| !self.may_have_to_carry(member, cx));
        staying.map(|member| (member.agent, Release { time: done_at, place })).collect()
    }
}

fn note_arrival(invitations: &mut [Invitation], agent: AgentId, now: Time) {
    let is_own =
        |invitation: &&mut Invitation| invitation.agent == agent && invitation.answer == Answer::Accepted;
    if let Some(invitation) = invitations.iter_mut().rfind(is_own) {
        invitation.arrived = Some(now);
    }
}
