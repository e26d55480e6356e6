//! Sending reporters to look at the sites of stories that are in doubt.

use std::collections::BTreeMap;

use greenroom_world::{AgentId, Name, Span, Time};

use super::strategy::Correspondent;
use super::verification::Doubt;
use crate::messages::Assignment;
use crate::runtime::{Context, travel_time};

/// A check is given up after twice the expected trip and this long, since its reporter may have overlooked the site.
const EXTRA_TIME: Span = Span::seconds(10);

#[derive(Default)]
pub(super) struct Checks {
    /// The latest check of each site that is still in doubt.
    by_site: BTreeMap<Name, Check>,
}

struct Check {
    reporter: AgentId,
    until: Time,
}

impl Checks {
    /// Adds to `jobs` one for each doubt that is worth the nearest free reporter's trip.
    pub(super) fn deploy(
        &mut self,
        mut doubts: Vec<Doubt>,
        reporters: &[Correspondent],
        jobs: &mut BTreeMap<AgentId, Assignment>,
        cx: &mut Context,
    ) {
        let now = cx.time();
        let stage = &cx.setting().stage;
        self.by_site.retain(|site, check| {
            doubts.iter().any(|doubt| doubt.site == *site && !doubt.sources.contains(&check.reporter))
        });
        for (&site, check) in self.by_site.iter().filter(|(_, check)| now < check.until) {
            jobs.entry(check.reporter).or_insert(Assignment::Watch(site));
        }
        doubts.sort_by_key(|doubt| std::cmp::Reverse(doubt.worth));
        for doubt in doubts {
            let watch = Assignment::Watch(doubt.site);
            let Some(place) = stage.place_of(doubt.site) else { continue };
            if jobs.values().any(|job| *job == watch) {
                continue;
            }
            let last_sent = self.by_site.get(&doubt.site).map(|check| check.reporter);
            let is_free = |reporter: &Correspondent| {
                reporter.is_available()
                    && !reporter.is_silent
                    && !jobs.contains_key(&reporter.id)
                    && !doubt.sources.contains(&reporter.id)
                    && last_sent != Some(reporter.id)
            };
            let mut nearest: Option<(Span, AgentId)> = None;
            for reporter in reporters {
                let Some(position) = reporter.status.position else { continue };
                // No route is shorter than the straight line, which rules most reporters out cheaply.
                let at_least = travel_time(stage.space.offset(position, place).length(), stage.physics.speed);
                if at_least > nearest.map_or(doubt.worth, |(trip, _)| trip) || !is_free(reporter) {
                    continue;
                }
                let trip = travel_time(stage.space.distance(position, place), stage.physics.speed);
                if nearest.is_none_or(|best| (trip, reporter.id) < best) {
                    nearest = Some((trip, reporter.id));
                }
            }
            if let Some((trip, reporter)) = nearest
                && trip < doubt.worth
            {
                tracing::debug!(%reporter, site = %doubt.site, "sends a reporter to check a story");
                cx.count("editor.checks", 1.0);
                self.by_site.insert(doubt.site, Check { reporter, until: now + trip * 2 + EXTRA_TIME });
                jobs.insert(reporter, watch);
            }
        }
    }
}
