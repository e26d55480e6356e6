//! When and where incidents break out: a Poisson process for each kind, with a random stream of its own.
//!
//! Nothing that the agents do changes a draw, so every condition of a study faces the same incidents. For that, a site
//! is reserved for an incident's whole lifetime even if it is resolved early, and an incident that may spread has its
//! successor drawn and reserved whether or not that comes to pass.

use std::collections::BTreeMap;

use crate::name::Name;
use crate::rng::Rng;
use crate::rulebook::{Incident, IncidentKind};
use crate::stage::Stage;
use crate::time::{Span, Time};

/// One incident, with all that chance decides about it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outbreak {
    /// It tells incidents apart, and counts from 0.
    pub(super) number: u64,
    pub(super) kind: Name,
    /// The index of its site.
    pub(super) site: usize,
    pub(super) lost_at: Time,
    /// From 0 to 1. A crew's work succeeds if the product of their qualities is greater.
    pub(super) difficulty: f64,
    /// The incident that it spreads from. It breaks out only if that one has just run out of time.
    pub(super) parent: Option<u64>,
}

pub(super) struct Schedule {
    sources: Vec<Source>,
    /// For each site, when it can next have an incident.
    reserved_until: Vec<Time>,
    /// The incidents that will spread unless they are resolved, each with the random stream of its successor.
    spreading: Vec<(Outbreak, Rng)>,
    outbreaks_drawn: u64,
}

/// The Poisson process of one kind.
struct Source {
    kind: Name,
    every: Span,
    next_at: Time,
    rng: Rng,
    /// The indices of the sites that the kind can have, and of those among them that are in a hot spot.
    sites: Vec<usize>,
    hot_sites: Vec<usize>,
}

impl Schedule {
    pub(super) fn new(stage: &Stage, seed: u64) -> Self {
        let mut sources = Vec::new();
        for (&name, kind) in &stage.rulebook.incidents {
            let Some(every) = kind.every else { continue };
            let mut rng = Rng::stream(seed, "incidents", name.as_str());
            let sites: Vec<usize> = sites_for(kind, stage).collect();
            let hot_sites = draw_hot_sites(kind, &sites, stage, &mut rng);
            let next_at = Time::START + every.scaled(rng.exponential());
            sources.push(Source { kind: name, every, next_at, rng, sites, hot_sites });
        }
        let reserved_until = vec![Time::START; stage.sites.all().len()];
        Self { sources, reserved_until, spreading: Vec::new(), outbreaks_drawn: 0 }
    }

    /// The incidents that are due now. One for which no site is free does not happen.
    pub(super) fn take_due(&mut self, now: Time, stage: &Stage) -> Vec<Outbreak> {
        let kinds = &stage.rulebook.incidents;
        let mut due = Vec::new();
        let ripe: Vec<_> = self.spreading.extract_if(.., |(parent, _)| parent.lost_at <= now).collect();
        for (parent, rng) in ripe {
            let kind = kinds[&parent.kind].spreads.and_then(|spread| spread.kind).unwrap_or(parent.kind);
            let origin = stage.sites.all()[parent.site].position;
            let metres =
                |site: &usize| stage.space.offset(origin, stage.sites.all()[*site].position).length();
            let free = sites_for(&kinds[&kind], stage).filter(|&site| self.reserved_until[site] <= now);
            if let Some(site) = free.min_by(|one, other| metres(one).total_cmp(&metres(other))) {
                let outbreak = self.reserve(kind, site, rng, now, kinds);
                due.push(Outbreak { parent: Some(parent.number), ..outbreak });
            }
        }
        for index in 0..self.sources.len() {
            while self.sources[index].next_at <= now {
                let source = &mut self.sources[index];
                source.next_at = source.next_at + source.every.scaled(source.rng.exponential());
                // Each incident has its own stream, so that one which draws more numbers does not shift the next.
                let mut rng = Rng::stream(source.rng.bits(), "incident", "");
                let kind = source.kind;
                if let Some(site) = source.draw_site(&kinds[&kind], &self.reserved_until, now, &mut rng) {
                    due.push(self.reserve(kind, site, rng, now, kinds));
                }
            }
        }
        due
    }

    /// Draws the rest of an incident, and keeps its site for it.
    fn reserve(
        &mut self,
        kind: Name,
        site: usize,
        mut rng: Rng,
        now: Time,
        kinds: &BTreeMap<Name, IncidentKind>,
    ) -> Outbreak {
        let lost_at = now + kinds[&kind].lasts.draw(&mut rng);
        let outbreak = Outbreak {
            number: self.outbreaks_drawn,
            kind,
            site,
            lost_at,
            difficulty: rng.unit(),
            parent: None,
        };
        self.outbreaks_drawn += 1;
        // The ticks are for the one in which it ends and the one in which its aftermath is cleared.
        self.reserved_until[site] = lost_at + Incident::AFTERMATH + Span::TICK * 2;
        if kinds[&kind].spreads.is_some_and(|spread| rng.chance(spread.chance)) {
            self.spreading.push((outbreak, rng));
        }
        outbreak
    }
}

impl Source {
    /// Draws a free site. If the hot spots are full, an incident that was due there breaks out elsewhere.
    fn draw_site(
        &self,
        kind: &IncidentKind,
        reserved_until: &[Time],
        now: Time,
        rng: &mut Rng,
    ) -> Option<usize> {
        let free = |sites: &[usize]| -> Vec<usize> {
            sites.iter().copied().filter(|&site| reserved_until[site] <= now).collect()
        };
        let is_in_hot_spot = kind.hot_spots.is_some_and(|hot_spots| rng.chance(hot_spots.share));
        if is_in_hot_spot && let Some(&site) = rng.pick(&free(&self.hot_sites)) {
            return Some(site);
        }
        rng.pick(&free(&self.sites)).copied()
    }
}

fn sites_for(kind: &IncidentKind, stage: &Stage) -> impl Iterator<Item = usize> {
    let sites = stage.sites.all().iter().enumerate();
    sites.filter(|(_, site)| site.mark == kind.at).map(|(index, _)| index)
}

/// Draws the centres of a kind's hot spots from its `sites`, and returns those that are near one.
fn draw_hot_sites(kind: &IncidentKind, sites: &[usize], stage: &Stage, rng: &mut Rng) -> Vec<usize> {
    let Some(hot_spots) = kind.hot_spots else { return Vec::new() };
    let position = |site: usize| stage.sites.all()[site].position;
    let centres: Vec<usize> = (0..hot_spots.count).filter_map(|_| rng.pick(sites).copied()).collect();
    let is_hot = |site: &usize| {
        let is_near = |&centre: &usize| {
            stage.space.offset(position(centre), position(*site)).length() <= hot_spots.radius
        };
        centres.iter().any(is_near)
    };
    sites.iter().copied().filter(is_hot).collect()
}
