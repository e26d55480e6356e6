//! Choosing incidents without a mediator. It is a distributed auction in which the bid is a time of arrival.
//!
//! Each participant reads the editor's stories, and tells its side where it is and what it has pledged. It takes the
//! incident with the most expected value for its time:
//!
//! ```text
//! worth = value * P(not yet lost when the work would be done) / (time until the work would be done)
//! ```
//!
//! The work can start once the last of a crew is there, so near incidents and those where others wait are worth most.
//! A participant gives a need up to those who will be there sooner, and ignores the pledge of one who is not moving.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::Vec3;
use greenroom_world::games::{Incident, IncidentKind};
use greenroom_world::{AgentId, Name, OwnBody, Span, Time};
use serde_json::{Value, json};

use super::{Call, Order, load_destination};
use crate::messages::{Intent, Pledge, Story};
use crate::runtime::{Context, Offer, travel_time};

const RETHINK_EVERY: Span = Span::seconds(2);
/// News is acted on after this long, so that one choice deals with all the intents of a moment.
const RETHINK_AFTER_NEWS: Span = Span::millis(200);
/// An intent is sent this often with a pledge, and three times less often without.
const HEARTBEAT: Span = Span::seconds(4);
/// An ally that has been silent for this long is not counted on.
const FORGOTTEN_AFTER: Span = Span::seconds(30);
/// An ally has stalled if it is not at its incident, and has moved less than this from one heartbeat to the next.
const STALLED_METRES: f32 = 2.0;
/// A participant takes a need over from an ally only if it will be there this much sooner.
const TAKE_OVER_MARGIN: Span = Span::seconds(8);
/// It leaves its incident for another only if that is worth this many times as much.
const SWITCH_RATIO: f64 = 1.5;
/// One that has not set out withdraws its pledge after this long, and does not take that incident again.
const UNHEEDED_FOR: Span = Span::seconds(10);
/// A need for which nobody is free is supposed to be met this much later than the busy supplier could get there.
const WAIT_FOR_BUSY: Span = Span::seconds(45);
/// Expired jobs are forgotten this often by one who is making no choices, as where there is a mediator.
const TIDY_EVERY: Span = Span::seconds(20);
/// One who chooses for the participant is told of this many incidents at most.
const MAX_OPEN_INCIDENTS: usize = 8;

#[derive(Default)]
pub(super) struct SelfDispatch {
    /// The incidents that are believed to be open, by site.
    jobs: BTreeMap<Name, Job>,
    /// The site of each story that a job rests on or was ended by. It spares a search of all the jobs for each story.
    sites_by_story: BTreeMap<u64, Name>,
    /// When the jobs that have expired are next to be forgotten.
    tidy_at: Time,
    /// The latest story of each site's incident that it will not go to, so that a new version does not revive it.
    dropped: BTreeMap<Name, u64>,
    allies: BTreeMap<AgentId, Ally>,
    capabilities: Option<Vec<Name>>,
    pledge: Option<Pledge>,
    /// When to choose again. It is `None` until the participant has had to do without a mediator.
    rethink_at: Option<Time>,
    last_sent: Option<(Intent, Time)>,
}

#[derive(Clone, Copy)]
struct Job {
    story: u64,
    kind: Name,
    place: Vec3,
    /// The latest that it can be lost.
    deadline: Time,
    confidence: f64,
    /// The story that says that it is over. The editor may yet withdraw that.
    ended_by: Option<u64>,
}

struct Ally {
    intent: Intent,
    heard_at: Time,
    is_stalled: bool,
    capabilities: Vec<Name>,
}

impl SelfDispatch {
    pub(super) fn due(&self) -> Option<Time> {
        self.rethink_at
    }

    pub(super) fn hear_story(&mut self, story: &Story, cx: &Context) {
        let claim = &story.claim;
        let stage = &cx.setting().stage;
        let Some((kind, state)) = stage.rulebook.incident_event(claim.kind) else { return };
        let Some(place) = stage.place_of(claim.subject) else { return };
        if cx.time() >= self.tidy_at {
            self.tidy_at = cx.time() + TIDY_EVERY;
            self.jobs.retain(|_, job| cx.time() < job.deadline);
            self.sites_by_story.retain(|&id, site| {
                self.jobs.get(site).is_some_and(|job| job.story == id || job.ended_by == Some(id))
            });
        }
        // A new version of a story takes back whatever the last one did.
        let mut ended_by = None;
        if let Some(site) = self.sites_by_story.insert(story.id, claim.subject)
            && let Entry::Occupied(mut job) = self.jobs.entry(site)
        {
            job.get_mut().ended_by.take_if(|ending| *ending == story.id);
            if job.get().story == story.id {
                let earlier = job.remove();
                if site == claim.subject {
                    ended_by = earlier.ended_by;
                }
            }
        }
        if state != kind && !story.withdrawn {
            self.jobs.entry(claim.subject).and_modify(|job| job.ended_by = Some(story.id));
        } else if !story.withdrawn && self.dropped.get(&claim.subject) != Some(&story.id) {
            let deadline = claim.noticed(cx.time()) + stage.rulebook.incidents[&kind].lasts.longest;
            let confidence = story.confidence.unwrap_or(1.0);
            self.jobs
                .insert(claim.subject, Job { story: story.id, kind, place, deadline, confidence, ended_by });
        }
        self.rethink_soon(cx.time());
    }

    pub(super) fn hear_intent(&mut self, intent: &Intent, from: AgentId, cx: &Context) {
        let now = cx.time();
        let Some(profile) = cx.directory().profile(from).filter(|profile| profile.side == cx.me().side)
        else {
            return;
        };
        let ally = self.allies.entry(from).or_insert_with(|| Ally {
            intent: Intent::new(intent.position, intent.speed),
            heard_at: now,
            is_stalled: false,
            capabilities: cx.setting().capabilities(&profile.offers),
        });
        let site_of = |intent: &Intent| intent.pledge.map(|pledge| pledge.site);
        let has_same_site = site_of(intent) == site_of(&ally.intent);
        let place = site_of(intent).and_then(|site| cx.setting().stage.place_of(site));
        ally.is_stalled = has_same_site
            && now - ally.heard_at >= HEARTBEAT.scaled(0.5)
            && ally.intent.position.distance(intent.position) < STALLED_METRES
            && place.is_some_and(|place| place.distance(intent.position) > Incident::REACH);
        ally.intent = *intent;
        ally.heard_at = now;
        if !has_same_site || ally.is_stalled || intent.over.is_some() {
            self.rethink_soon(now);
        }
        if let Some(site) = intent.over {
            self.drop_job(site);
        }
    }

    fn drop_job(&mut self, site: Name) {
        if let Some(job) = self.jobs.remove(&site) {
            self.dropped.insert(site, job.story);
        }
    }

    fn rethink_soon(&mut self, now: Time) {
        self.rethink_at = self.rethink_at.map(|time| time.min(now + RETHINK_AFTER_NEWS));
    }

    /// Chooses an incident if that is due, tells the side, and returns where to go.
    pub(super) fn step(
        &mut self,
        body: &OwnBody,
        call: Option<Call>,
        is_loaded: bool,
        cx: &mut Context,
    ) -> Option<Order> {
        let now = cx.time();
        let mut over = None;
        if let Some(call) = call
            && (call.is_over || (!call.is_heeded && now - call.since >= UNHEEDED_FOR))
        {
            self.drop_job(call.order.site);
            over = call.is_over.then_some(call.order.site);
            self.rethink_at = None;
        }
        if self.rethink_at.is_none_or(|time| now >= time) {
            self.rethink_at = Some(now + RETHINK_EVERY);
            self.jobs.retain(|_, job| now < job.deadline);
            self.allies.retain(|_, ally| now - ally.heard_at < FORGOTTEN_AFTER);
            self.capabilities.get_or_insert_with(|| cx.setting().capabilities(&cx.me().offers));
            self.pledge = if is_loaded { None } else { self.choose(body, cx) };
            let intent =
                Intent { pledge: self.pledge, is_loaded, over, ..Intent::new(body.position, body.top_speed) };
            self.announce(intent, cx);
        }
        let site = self.pledge?.site;
        Some(Order { site, place: self.jobs.get(&site)?.place, team: None })
    }

    /// The nearest incidents that are believed to be open and that it could work on, with what it knows of each.
    pub(super) fn open_incidents(&self, body: &OwnBody, cx: &Context) -> BTreeMap<Name, Value> {
        let capabilities = cx.setting().capabilities(&cx.me().offers);
        let mut found = Vec::new();
        for (&site, job) in
            self.jobs.iter().filter(|(_, job)| job.ended_by.is_none() && cx.time() < job.deadline)
        {
            let kind = &cx.setting().stage.rulebook.incidents[&job.kind];
            let can_supply: Vec<Name> =
                kind.needs.keys().copied().filter(|need| capabilities.contains(need)).collect();
            if can_supply.is_empty() {
                continue;
            }
            let metres = cx.space().distance(body.position, job.place).round() as u32;
            let pledged = kind.needs.keys().flat_map(|&need| self.pledged(site, need).map(move |_| need));
            let facts = json!({
                "kind": job.kind,
                "metres": metres,
                "value": kind.value,
                "confidence": job.confidence,
                "most_seconds_left": (job.deadline - cx.time()).as_seconds().round(),
                "needs": kind.needs,
                "you_supply": can_supply,
                "allies_bring": Vec::from_iter(pledged),
            });
            found.push((metres, site, facts));
        }
        found.sort_by_key(|&(metres, site, _)| (metres, site));
        found.into_iter().take(MAX_OPEN_INCIDENTS).map(|(_, site, facts)| (site, facts)).collect()
    }

    /// Takes a choice of site that another has made, and tells the side of it if there is no mediator. `over` is a site
    /// at which it has just seen that there is nothing to do.
    pub(super) fn follow(
        &mut self,
        site: Option<Name>,
        over: Option<Name>,
        body: &OwnBody,
        cx: &mut Context,
    ) {
        if let Some(site) = over {
            self.drop_job(site);
        }
        if cx.mediator().is_some() {
            return;
        }
        let now = cx.time();
        self.allies.retain(|_, ally| now - ally.heard_at < FORGOTTEN_AFTER);
        self.capabilities.get_or_insert_with(|| cx.setting().capabilities(&cx.me().offers));
        if self.pledge.map(|pledge| pledge.site) != site {
            self.pledge = site.and_then(|site| self.pledge_for(site, body, cx));
        }
        let is_loaded = load_destination(cx).is_some();
        self.announce(
            Intent { pledge: self.pledge, is_loaded, over, ..Intent::new(body.position, body.top_speed) },
            cx,
        );
    }

    /// A pledge of the need at a site that it can supply, and that the fewest allies have pledged.
    fn pledge_for(&self, site: Name, body: &OwnBody, cx: &Context) -> Option<Pledge> {
        let job = self.jobs.get(&site)?;
        let needs = cx.setting().stage.rulebook.incidents[&job.kind].needs.keys().copied();
        let own_needs = needs.filter(|need| self.capabilities.iter().flatten().any(|own| own == need));
        let need = own_needs.min_by_key(|&need| self.pledged(site, need).count())?;
        let trip = travel_time(cx.space().distance(body.position, job.place), body.top_speed);
        Some(Pledge::new(site, need, cx.time() + trip))
    }

    /// Sends the intent if it is news, or if a heartbeat is due.
    fn announce(&mut self, intent: Intent, cx: &mut Context) {
        let promise =
            |intent: &Intent| (intent.pledge.map(|pledge| (pledge.site, pledge.need)), intent.is_loaded);
        let interval = if intent.pledge.is_some() || intent.is_loaded { HEARTBEAT } else { HEARTBEAT * 3 };
        if let Some((last, sent_at)) = &self.last_sent
            && promise(last) == promise(&intent)
            && intent.over.is_none()
            && cx.time() - *sent_at < interval
        {
            return;
        }
        self.last_sent = Some((intent, cx.time()));
        let listeners = cx.directory().offering(Offer::INTENTS);
        let allies = listeners.iter().filter(|other| other.side == cx.me().side && other.id != cx.id());
        cx.send_all(allies.map(|ally| ally.id).collect::<Vec<_>>(), intent);
    }

    fn choose(&self, body: &OwnBody, cx: &Context) -> Option<Pledge> {
        let mut best = None;
        let mut best_worth = 0.0;
        for (&site, job) in self.jobs.iter().filter(|(_, job)| job.ended_by.is_none()) {
            let kind = &cx.setting().stage.rulebook.incidents[&job.kind];
            let metres = cx.space().distance(body.position, job.place);
            let mut arrives = cx.time() + travel_time(metres, body.top_speed);
            let held = self.pledge.filter(|pledge| pledge.site == site);
            if let Some(held) = held
                && metres <= Incident::REACH
            {
                arrives = arrives.min(held.arrives);
            }
            for &need in
                kind.needs.keys().filter(|need| self.capabilities.iter().flatten().any(|own| own == *need))
            {
                let pledge = Pledge::new(site, need, arrives);
                let is_held = held.is_some_and(|held| held.need == need);
                if !self.has_room(pledge, is_held, kind, cx) {
                    continue;
                }
                let worth = self.worth(pledge, job, kind, cx) * if is_held { SWITCH_RATIO } else { 1.0 };
                if worth > best_worth {
                    best = Some(pledge);
                    best_worth = worth;
                }
            }
        }
        best
    }

    /// The allies who are coming to supply a need of an incident, each with its time of arrival.
    fn pledged(&self, site: Name, need: Name) -> impl Iterator<Item = (Time, AgentId)> {
        self.allies.iter().filter(|(_, ally)| !ally.is_stalled).filter_map(move |(&id, ally)| {
            let pledge = ally.intent.pledge.filter(|pledge| pledge.site == site && pledge.need == need)?;
            Some((pledge.arrives, id))
        })
    }

    /// Whether a need is not met by allies who come sooner. Both sides of a contest go by the times that were sent.
    fn has_room(&self, pledge: Pledge, is_held: bool, kind: &IncidentKind, cx: &Context) -> bool {
        let announced = self.last_sent.and_then(|(intent, _)| intent.pledge).unwrap_or(pledge);
        let bid = if is_held { announced.arrives } else { pledge.arrives + TAKE_OVER_MARGIN };
        let sooner = self.pledged(pledge.site, pledge.need).filter(|&rival| rival < (bid, cx.id()));
        sooner.count() < kind.needs[&pledge.need]
    }

    fn worth(&self, pledge: Pledge, job: &Job, kind: &IncidentKind, cx: &Context) -> f64 {
        let now = cx.time();
        let mut starts = pledge.arrives.max(now);
        for (&need, &count) in &kind.needs {
            let others_needed = count - usize::from(need == pledge.need);
            if others_needed > 0 {
                let arrivals = self.possible_arrivals(pledge.site, need, job.place, cx);
                let Some(&last) = arrivals.get(others_needed - 1) else { return 0.0 };
                starts = starts.max(last);
            }
        }
        let done_at = starts + kind.work;
        let in_time = (job.deadline - done_at).as_seconds() / kind.lasts.longest.as_seconds();
        // A crew that is at work may have nearly finished, so it stays for as long as there is time.
        let in_time = if starts <= now { 1.0 } else { in_time };
        f64::from(kind.value) * job.confidence * in_time / (done_at - now).as_seconds()
    }

    /// When each ally that can supply a need could be at an incident, soonest first.
    fn possible_arrivals(&self, site: Name, need: Name, place: Vec3, cx: &Context) -> Vec<Time> {
        let mut arrivals = Vec::new();
        for Ally { intent, is_stalled, .. } in
            self.allies.values().filter(|ally| ally.capabilities.contains(&need))
        {
            let trip = || travel_time(cx.space().distance(intent.position, place), intent.speed);
            arrivals.push(match intent.pledge {
                Some(pledge) if pledge.site == site && (pledge.need != need || *is_stalled) => continue,
                Some(pledge) if pledge.site == site => pledge.arrives,
                None if !intent.is_loaded => cx.time() + trip(),
                _ => cx.time() + WAIT_FOR_BUSY + trip(),
            });
        }
        arrivals.sort();
        arrivals
    }
}
