//! How a participant plays a game of incidents: it goes where its team is wanted, works there, and carries away any
//! load. Without a mediator it chooses its own incidents, by `self_dispatch`.
//!
//! Most participants are idle most of the time, so they sleep when they can.

mod self_dispatch;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::games::Incident;
use greenroom_world::{AgentId, Name, OwnBody, Senses, Span, Time};
use serde_json::json;

use self::self_dispatch::SelfDispatch;
use super::direction::{Course, Opening};
use super::squad;
use crate::messages::{Intent, SetOut, Story, Sweep};
use crate::reporter::IncidentInference;
use crate::runtime::{Context, Thoughts};
use crate::{Membership, Navigator};

/// An idle participant looks round this often.
const WAKE_EVERY: Span = Span::seconds(2);
/// It goes well within reach of its work, so that others who arrive do not push it out.
const APPROACH_METRES: f32 = Incident::REACH / 2.0;
/// It is at its station once it is this near.
const STATION_METRES: f32 = 6.0;

/// The keys of a participant that only a game of incidents uses, and those that it uses in its own way.
#[derive(Debug, Clone, Copy)]
pub(super) struct ResponseKeys {
    pub(super) reliability: f64,
    pub(super) notices: f32,
    pub(super) station: Option<Name>,
    pub(super) chats: bool,
}

pub(super) struct Responder {
    keys: ResponseKeys,
    call: Option<Call>,
    /// By site. Reliability is one chance for each incident, however often the participant is sent there.
    decisions: BTreeMap<Name, Decision>,
    /// Where the mediator last asked it to go ahead of its team.
    set_out: Option<SetOut>,
    self_dispatch: SelfDispatch,
    direction: Direction,
    inference: IncidentInference,
    navigator: Navigator,
    doing: Activity,
}

/// Who decides where the participant goes.
#[derive(Clone, Copy)]
enum Direction {
    /// Its team does, or else the participant itself.
    Own,
    /// Another does, and has chosen this site, or none.
    Given(Option<Name>),
}

/// An incident that the participant has said that it will go to.
#[derive(Debug, Clone, Copy)]
struct Call {
    order: Order,
    since: Time,
    /// Whether it really goes, as its reliability has decided.
    is_heeded: bool,
    /// Whether it has seen that there is nothing to do there.
    is_over: bool,
}

/// Whether the participant goes to the incident at a site, and when that incident is sure to be over.
struct Decision {
    is_heeded: bool,
    until: Time,
}

/// Where a participant is wanted, and for which team if a mediator wants it.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Order {
    site: Name,
    place: Vec3,
    team: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Activity {
    Idle,
    StayingAway(Name),
    Travelling(Name),
    Working(Name),
    Carrying(Name),
    Returning(Name),
}

impl Responder {
    /// It looks for incidents, and heeds other bodies only to keep out of their way.
    pub(super) const SENSES: Senses =
        Senses::ALL.bodies_within(Navigator::HEEDS_BODIES_WITHIN_METRES).without_items().without_sounds();

    pub(super) fn new(keys: ResponseKeys) -> Self {
        Self {
            keys,
            call: None,
            decisions: BTreeMap::new(),
            set_out: None,
            self_dispatch: SelfDispatch::default(),
            direction: Direction::Own,
            inference: IncidentInference::default(),
            navigator: Navigator::default(),
            doing: Activity::Idle,
        }
    }

    pub(super) fn step(&mut self, membership: &Membership, cx: &mut Context) {
        let Some(body) = cx.percept().body else { return };
        let destination = load_destination(cx);
        let order = if let Direction::Given(site) = self.direction {
            self.given_order(site, &body, membership, cx)
        } else if let Some((_, muster)) = membership.duty(cx.time()) {
            let site = muster.recruit.subject;
            let place = muster.recruit.place.or(site.and_then(|site| cx.setting().stage.place_of(site)));
            self.set_out = None;
            site.zip(place).map(|(site, place)| Order { site, place, team: Some(muster.team) })
        } else if cx.mediator().is_none() {
            self.self_dispatch.step(&body, self.call, destination.is_some(), cx)
        } else {
            self.set_out.take_if(|set_out| cx.time() >= set_out.until);
            self.set_out.map(|set_out| Order { site: set_out.subject, place: set_out.place, team: None })
        };
        if order != self.call.map(|call| call.order) {
            self.call = order.map(|order| self.take_call(order, cx));
        }
        self.report_incidents(&body, cx);

        self.doing = if let Some(mark) = destination {
            self.go_to_nearest(
                cx.setting().stage.sites.destinations(mark).iter().copied(),
                APPROACH_METRES,
                &body,
                cx,
            );
            Activity::Carrying(mark)
        } else if let Some(call) = self.call.filter(|call| !call.is_over) {
            self.answer(call, &body, cx)
        } else if let Some(station) = self.keys.station
            && !self.go_to_station(station, &body, cx)
        {
            Activity::Returning(station)
        } else {
            Activity::Idle
        };
        if matches!(self.doing, Activity::Idle | Activity::StayingAway(_)) {
            cx.sleep_until(self.self_dispatch.due().unwrap_or(cx.time() + WAKE_EVERY));
        }
    }

    /// From now on it goes only where it is directed.
    pub(super) fn direct_to(&mut self, site: Option<Name>) {
        self.direction = Direction::Given(site);
    }

    /// The order to go to the site that it was given, until it sees that there is nothing to do there.
    fn given_order(
        &mut self,
        mut site: Option<Name>,
        body: &OwnBody,
        membership: &Membership,
        cx: &mut Context,
    ) -> Option<Order> {
        let over =
            site.take_if(|site| self.call.is_some_and(|call| call.is_over && call.order.site == *site));
        self.direction = Direction::Given(site);
        self.self_dispatch.follow(site, over, body, cx);
        let site = site?;
        let duty = membership.duty(cx.time()).filter(|(_, muster)| muster.recruit.subject == Some(site));
        Some(Order {
            site,
            place: cx.setting().stage.place_of(site)?,
            team: duty.map(|(_, muster)| muster.team),
        })
    }

    /// The incidents that it could go to, and waiting. It has no choice while it carries a load.
    pub(super) fn openings(&self, body: &OwnBody, membership: &Membership, cx: &Context) -> Vec<Opening> {
        if load_destination(cx).is_some() {
            return Vec::new();
        }
        let mut sites = self.self_dispatch.open_incidents(body, cx);
        if let Some((_, muster)) = membership.duty(cx.time())
            && let Some(site) = muster.recruit.subject
        {
            let facts = sites.entry(site).or_insert_with(|| json!({ "kind": muster.recruit.request }));
            facts["for_team"] = true.into();
        }
        if let Direction::Given(Some(site)) = self.direction {
            sites.entry(site).or_insert_with(|| json!({}))["is_current"] = true.into();
        }
        let opening = |name, facts, site| Opening { name, facts, course: Course::Site(site) };
        let trips =
            sites.into_iter().map(|(site, facts)| opening(format!("go to {site}"), facts, Some(site)));
        trips.chain([opening("wait".into(), json!({}), None)]).collect()
    }

    fn take_call(&mut self, order: Order, cx: &mut Context) -> Call {
        let now = cx.time();
        let rulebook = &cx.setting().stage.rulebook;
        self.decisions.retain(|_, decision| now < decision.until);
        let decision = self.decisions.entry(order.site).or_insert_with(|| {
            if self.keys.chats && !squad::is_large_match(cx) {
                cx.say_to_side(&format!("I am going to {}.", rulebook.call(order.site)));
            }
            let longest =
                rulebook.incidents.values().map(|kind| kind.lasts.longest).max().unwrap_or_default();
            Decision { is_heeded: cx.rng().chance(self.keys.reliability), until: now + longest }
        });
        let is_heeded = decision.is_heeded;
        tracing::debug!(site = %order.site, team = order.team, is_heeded, "takes on an incident");
        Call { order, since: now, is_heeded, is_over: false }
    }

    /// Goes to the incident, and works on it once there.
    fn answer(&mut self, call: Call, body: &OwnBody, cx: &mut Context) -> Activity {
        let Order { site, place, .. } = call.order;
        // One who is there already has no trip to shirk.
        let is_in_reach = cx.space().offset(body.position, place).length() <= Incident::REACH
            && cx.space().is_clear(body.position + Body::EYE, place + Body::EYE);
        if !call.is_heeded && !is_in_reach {
            return Activity::StayingAway(site);
        }
        self.navigator.go_to(cx, place, APPROACH_METRES);
        if !is_in_reach {
            return Activity::Travelling(site);
        }
        cx.look_at(place);
        cx.use_verb(Incident::WORK, site);
        Activity::Working(site)
    }

    fn go_to_station(&mut self, station: Name, body: &OwnBody, cx: &mut Context) -> bool {
        let marks = cx.space().marks().iter().filter(|mark| mark.kind == station);
        self.go_to_nearest(marks.map(|mark| mark.position), STATION_METRES, body, cx)
    }

    /// Walks to the nearest of some places. True once it is there.
    fn go_to_nearest(
        &mut self,
        places: impl Iterator<Item = Vec3>,
        within: f32,
        body: &OwnBody,
        cx: &mut Context,
    ) -> bool {
        let space = cx.space();
        let metres = |place: &Vec3| space.distance(body.position, *place);
        match places.min_by(|one, other| metres(one).total_cmp(&metres(other))) {
            Some(place) => self.navigator.go_to(cx, place, within),
            None => true,
        }
    }

    /// Tells the editor what it finds at its own incident's site, and of any incident that it passes close by. How an
    /// incident ended is for the press to find out.
    fn report_incidents(&mut self, body: &OwnBody, cx: &mut Context) {
        let percept = cx.percept();
        let stage = &cx.setting().stage;
        let own_site = self.call.map(|call| call.order.site);
        for object in percept.objects.iter().filter(|object| object.state == object.kind) {
            let is_close = stage.space.offset(body.position, object.position).length() <= self.keys.notices;
            let is_own = own_site == Some(object.id) && body.could_see_incident(object.position, stage);
            if (is_close || is_own)
                && let Some(claim) = self.inference.claim(object, percept, stage)
            {
                cx.report(claim);
            }
        }
        let Some(call) = self.call.as_mut().filter(|call| !call.is_over) else { return };
        let Order { site, place, .. } = call.order;
        match percept.object(site) {
            Some(object) => call.is_over = object.state != object.kind,
            None if body.could_see_incident(place, stage) => {
                call.is_over = true;
                cx.send_all(Sweep::editor(cx), Sweep::new(percept.time, vec![site]));
            }
            None => {}
        }
    }

    pub(super) fn hear_story(&mut self, story: &Story, cx: &Context) {
        self.self_dispatch.hear_story(story, cx);
    }

    pub(super) fn hear_set_out(&mut self, set_out: SetOut) {
        self.set_out = Some(set_out);
    }

    pub(super) fn hear_intent(&mut self, intent: &Intent, from: AgentId, cx: &Context) {
        self.self_dispatch.hear_intent(intent, from, cx);
    }

    pub(super) fn explain(&self, cx: &Context) -> Thoughts {
        let rulebook = &cx.setting().stage.rulebook;
        Thoughts::doing(match self.doing {
            Activity::Idle => "waiting for a call".to_owned(),
            Activity::StayingAway(site) => {
                format!("not going to {}, though it said it would", rulebook.call(site))
            }
            Activity::Travelling(site) => format!("on its way to {}", rulebook.call(site)),
            Activity::Working(site) => {
                format!("at work at {}, or waiting for the others", rulebook.call(site))
            }
            Activity::Carrying(mark) => format!("carrying a load to {}", rulebook.call_the(mark)),
            Activity::Returning(mark) => format!("going back to {}", rulebook.call_the(mark)),
        })
    }
}

/// The kind of mark that the body must bring its load to, if it carries one.
pub(crate) fn load_destination(cx: &Context) -> Option<Name> {
    let load = cx.percept().objects.iter().find(|object| object.carrier == Some(cx.id()))?;
    let mut kinds = cx.setting().stage.rulebook.incidents.iter();
    let (_, kind) = kinds.find(|(name, _)| Incident::load(**name) == load.kind)?;
    Some(kind.carry?.to)
}
