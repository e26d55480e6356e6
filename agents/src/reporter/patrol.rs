//! Patrolling for incidents, by weighted idleness: a reporter makes for the site where an unseen incident is likeliest
//! for the time that it takes to get there.
//!
//! ```text
//! appeal = activity * min(time unseen, mean lifetime) / (trip + a fixed cost)
//! ```
//!
//! Activity is higher where incidents have been found before.
//! Reporters send one another their [`Sweep`]s, so each knows what the others have seen and where they are going.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::{AgentId, OwnBody, Span, Stage, Time};

use crate::messages::Sweep;
use crate::runtime::{Context, Offer};

/// A look round tests the line of sight to every site in range, so it is not taken in every tick.
const LOOK_EVERY: Span = Span::seconds(1);
const SWEEP_EVERY: Span = Span::seconds(3);
/// A sweep goes to at most this many colleagues, so that a large newsroom's mail does not grow as its square.
const MAX_COLLEAGUES: usize = 15;
/// The fixed cost above, in seconds. Without it, a reporter would never leave the sites next to it.
const FIXED_COST_SECONDS: f32 = 8.0;
/// Every site starts with an activity of 1, and each incident adds this much to the sites within so many metres.
const ACTIVITY_PER_INCIDENT: f32 = 0.15;
const NEIGHBOURHOOD_METRES: f32 = 80.0;
/// A site this near to where a colleague is going, in multiples of the range of sight, is left to it.
const LEFT_TO_COLLEAGUE: f32 = 1.5;
/// What such a site's appeal is multiplied by.
const TAKEN_FACTOR: f32 = 0.1;

pub(super) struct Patrol {
    /// One entry for each of the stage's sites.
    sites: Vec<SiteRecord>,
    /// The index of the site that the reporter is making for.
    target: Option<usize>,
    colleagues_targets: BTreeMap<AgentId, Vec3>,
    /// What has been seen since the last sweep was sent.
    unsent: Sweep,
    look_at: Time,
    /// An incident that has gone unseen for this long is as good as lost.
    lifetime: Span,
}

#[derive(Clone, Copy)]
struct SiteRecord {
    seen_at: Time,
    activity: f32,
    /// When an incident there last added to the activity.
    found_at: Option<Time>,
}

impl Patrol {
    pub(super) fn new(stage: &Stage) -> Self {
        let unseen = SiteRecord { seen_at: Time::START, activity: 1.0, found_at: None };
        Self {
            sites: vec![unseen; stage.sites.all().len()],
            target: None,
            colleagues_targets: BTreeMap::new(),
            unsent: Sweep::default(),
            look_at: Time::START,
            lifetime: stage
                .rulebook
                .incidents
                .values()
                .map(|kind| kind.lasts.mean())
                .max()
                .unwrap_or_default(),
        }
    }

    /// Notes the sites in view, and sends a sweep, when each is due.
    pub(super) fn look_round(&mut self, cx: &mut Context) {
        let now = cx.time();
        if now < self.look_at {
            return;
        }
        self.look_at = now + LOOK_EVERY;
        if let Some(body) = cx.percept().body {
            self.note_sites_in_view(&body, cx);
        }
        if now - self.unsent.since >= SWEEP_EVERY {
            let mut sweep = std::mem::replace(&mut self.unsent, Sweep::new(now, Vec::new()));
            sweep.next = self.target.map(|index| cx.setting().stage.sites.all()[index].id);
            cx.send_all(listeners(cx), sweep);
        }
    }

    fn note_sites_in_view(&mut self, body: &OwnBody, cx: &Context) {
        let stage = &cx.setting().stage;
        let percept = cx.percept();
        for index in stage.sites.indices_near(body.position, stage.physics.sight) {
            let site = &stage.sites.all()[index];
            if body.could_see_incident(site.position, stage) {
                self.sites[index].seen_at = percept.time;
                if percept.object(site.id).is_none() && !self.unsent.clear.contains(&site.id) {
                    self.unsent.clear.push(site.id);
                }
            }
        }
        for object in &percept.objects {
            let Some(index) = stage.sites.index_of(object.id) else { continue };
            self.unsent.clear.retain(|&site| site != object.id);
            self.sites[index].seen_at = percept.time;
            if self.note_incident(index, percept.time, stage) {
                self.unsent.found.push(object.id);
            }
        }
    }

    /// Adds an incident to the activity around its site. Returns false if it has most likely been counted already.
    fn note_incident(&mut self, index: usize, now: Time, stage: &Stage) -> bool {
        if self.sites[index].found_at.is_some_and(|time| now - time < self.lifetime * 2) {
            return false;
        }
        self.sites[index].found_at = Some(now);
        let centre = stage.sites.all()[index].position;
        for (site, record) in stage.sites.all().iter().zip(&mut self.sites) {
            if stage.space.offset(centre, site.position).length() <= NEIGHBOURHOOD_METRES {
                record.activity += ACTIVITY_PER_INCIDENT;
            }
        }
        true
    }

    /// Takes in a colleague's sweep.
    pub(super) fn hear(&mut self, sweep: &Sweep, from: AgentId, cx: &Context) {
        let stage = &cx.setting().stage;
        let seen_at = sweep.since.min(cx.time());
        for index in sweep.clear.iter().chain(&sweep.found).filter_map(|&site| stage.sites.index_of(site)) {
            self.sites[index].seen_at = self.sites[index].seen_at.max(seen_at);
        }
        for index in sweep.found.iter().filter_map(|&site| stage.sites.index_of(site)) {
            self.note_incident(index, cx.time(), stage);
        }
        match sweep.next.and_then(|site| stage.place_of(site)) {
            Some(place) => self.colleagues_targets.insert(from, place),
            None => self.colleagues_targets.remove(&from),
        };
    }

    /// Where to go. A new site is chosen once somebody has seen the last.
    pub(super) fn destination(&mut self, body: &OwnBody, cx: &Context) -> Option<Vec3> {
        let is_seen = |index: usize| cx.time() - self.sites[index].seen_at < SWEEP_EVERY * 2;
        let has_just_looked = self.look_at == cx.time() + LOOK_EVERY;
        if self.target.is_none_or(|index| has_just_looked && is_seen(index)) {
            self.target = self.most_appealing(body, cx);
        }
        self.target.map(|index| cx.setting().stage.sites.all()[index].position)
    }

    /// Gives up the site that the reporter was making for, because it is there or cannot get there.
    pub(super) fn arrive(&mut self, now: Time) {
        if let Some(index) = self.target.take() {
            self.sites[index].seen_at = now;
        }
    }

    /// The reporter has been given another job, so its colleagues must not count on it.
    pub(super) fn break_off(&mut self) {
        self.target = None;
    }

    fn most_appealing(&self, body: &OwnBody, cx: &Context) -> Option<usize> {
        let stage = &cx.setting().stage;
        let taken_within = LEFT_TO_COLLEAGUE * stage.physics.sight;
        let mut best = None;
        let mut best_appeal = 0.0;
        for (index, (site, record)) in stage.sites.all().iter().zip(&self.sites).enumerate() {
            let unseen = (cx.time() - record.seen_at).min(self.lifetime).as_seconds() as f32;
            let trip = stage.space.distance(body.position, site.position) / body.top_speed;
            let mut appeal = record.activity * unseen / (trip + FIXED_COST_SECONDS);
            let is_taken = |place: &Vec3| place.distance(site.position) < taken_within;
            if appeal > best_appeal && self.colleagues_targets.values().any(is_taken) {
                appeal *= TAKEN_FACTOR;
            }
            if appeal > best_appeal {
                best = Some(index);
                best_appeal = appeal;
            }
        }
        best
    }
}

/// The editor, and the next few reporters by name who work for it too. An agent that takes no sweeps is left out.
fn listeners(cx: &Context) -> Vec<AgentId> {
    let directory = cx.directory();
    let editor = cx.editor();
    let sweepers = directory.offering(Offer::SWEEPS);
    let own_index = sweepers.partition_point(|profile| profile.id <= cx.id());
    let others =
        sweepers[own_index..].iter().chain(&sweepers[..own_index]).filter(|other| other.id != cx.id());
    let colleagues = others.filter(|other| {
        other.offers.contains(&Offer::REPORTER) && directory.contact(other, Offer::EDITOR) == editor
    });
    let mut listeners: Vec<AgentId> = colleagues.take(MAX_COLLEAGUES).map(|other| other.id).collect();
    listeners.extend(Sweep::editor(cx));
    listeners
}
