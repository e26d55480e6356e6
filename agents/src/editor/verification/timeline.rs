//! Joining all that was seen of one object into stints: times in which nothing is known to have happened to it.

use std::collections::BTreeSet;

use glam::Vec3;
use greenroom_world::{AgentId, Name, ObjectState, Span, Time};

use super::Checks;
use super::record::{GLIMPSE, Records};
use super::scoreboard::NOTICED_WITHIN;
use crate::messages::{Basis, Claim};

/// The weight by which two names must each lead the other before they are taken for two carriers: 200 to 1.
const SURE_OF_A_NAME: f32 = 5.3;
/// Things seldom change hands in so short a time out of sight, so that takes twice the weight.
const BRIEFLY: Span = Span::seconds(3);

/// One piece of evidence: a spell from a reporter's notes, or a report, which shows the state that follows it.
#[derive(Debug, Clone)]
pub(super) struct Look {
    pub(super) reporter: AgentId,
    pub(super) since: Time,
    pub(super) until: Time,
    /// `None` where the object's home was seen without it.
    pub(super) state: Option<Name>,
    /// Where it was first and last.
    pub(super) places: Option<[Vec3; 2]>,
    pub(super) holder: Option<AgentId>,
    pub(super) report: Option<Claim>,
    /// How many reports of the same moment its reporter had made before, since an object can change twice in a tick.
    pub(super) sequence: usize,
    /// How much of it has gone on its reporter's record.
    pub(super) judged_until: Option<Time>,
    pub(super) is_refuted: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Stint<'a> {
    /// `None` where it is unknown.
    pub(super) state: Option<Name>,
    pub(super) first: Time,
    pub(super) last: Time,
    pub(super) places: [Option<Vec3>; 2],
    pub(super) looks: Vec<&'a Look>,
    /// For how long it was out of sight before its holder was first named, and after it last was.
    pub(super) unnamed: [Span; 2],
}

impl<'a> Stint<'a> {
    pub(super) fn new(state: Option<Name>, time: Time, place: Option<Vec3>) -> Self {
        Self {
            state,
            first: time,
            last: time,
            places: [place; 2],
            looks: Vec::new(),
            unnamed: Default::default(),
        }
    }

    pub(super) fn reports(&self) -> impl Iterator<Item = (&'a Look, &'a Claim)> {
        self.looks.iter().filter_map(|&look| Some((look, look.report.as_ref()?)))
    }

    /// The report that settles how it began: one that the scoreboard bears out, or else a witness's.
    pub(super) fn lead(&self, checks: Checks) -> Option<&'a Claim> {
        let is_witness =
            |(look, claim): &(&Look, &Claim)| claim.basis == Basis::Witnessed && look.since == self.first;
        let scoring =
            self.reports().filter(|(_, claim)| scores(claim, checks)).max_by_key(|(_, claim)| claim.basis);
        scoring.or_else(|| self.reports().find(is_witness)).map(|(_, claim)| claim)
    }

    pub(super) fn named_until(&self) -> Option<Time> {
        self.looks.iter().filter(|look| look.holder.is_some()).map(|look| look.until).max()
    }

    pub(super) fn holder(&self, records: &Records) -> Option<AgentId> {
        let names: BTreeSet<AgentId> = self.looks.iter().filter_map(|look| look.holder).collect();
        if names.len() < 2 {
            return names.first().copied();
        }
        let mut ranked: Vec<_> = names.into_iter().map(|name| (self.support(name, records), name)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        (ranked[0].0 - ranked[1].0 > 1.0).then_some(ranked[0].1)
    }

    fn support(&self, name: AgentId, records: &Records) -> f32 {
        let glimpse = |time: Time| time.tick() / GLIMPSE.ticks();
        let looks = self.looks.iter().filter(|look| look.holder == Some(name));
        let glimpses: BTreeSet<(AgentId, u64)> = looks
            .flat_map(|look| {
                (glimpse(look.since)..=glimpse(look.until))
                    .rev()
                    .take(30)
                    .map(|number| (look.reporter, number))
            })
            .collect();
        glimpses.into_iter().map(|(reporter, _)| records.weight(reporter)).sum()
    }

    fn takes(&self, look: &Look, checks: Checks) -> bool {
        let gap = look.since - self.last;
        let has_moved = self.places[1].zip(look.places).is_some_and(|(before, [now, _])| before != now);
        self.state == look.state
            && match &look.report {
                // What a witness saw happen cannot have been noticed before.
                Some(claim) if scores(claim, checks) && claim.basis == Basis::Witnessed => {
                    look.since <= self.first
                }
                Some(claim) if scores(claim, checks) => look.since - self.first <= NOTICED_WITHIN,
                _ if self.state == Some(ObjectState::DROPPED) && has_moved => false,
                _ if gap <= Span::TICK => true,
                Some(claim) if claim.basis == Basis::Witnessed => false,
                _ => self.state != Some(ObjectState::CARRIED),
            }
    }

    fn add(&mut self, look: &'a Look) {
        if look.until >= self.last {
            (self.last, self.places[1]) = (look.until, look.places.map(|[_, last]| last).or(self.places[1]));
        }
        self.looks.push(look);
    }

    /// Whether a later sight of a carried object shows the same run.
    fn is_carried_on_by(&self, next: &Self, checks: Checks) -> bool {
        let lead = |stint: &Self, own, other| {
            stint.support(own, checks.records) - stint.support(other, checks.records)
        };
        let needed = SURE_OF_A_NAME * if next.first - self.last < BRIEFLY { 2.0 } else { 1.0 };
        let differ =
            |(one, other)| one != other && lead(self, one, other).min(lead(next, other, one)) >= needed;
        [self.state, next.state] == [Some(ObjectState::CARRIED); 2]
            && next.lead(checks).is_none()
            && !self.holder(checks.records).zip(next.holder(checks.records)).is_some_and(differ)
    }

    fn absorb(&mut self, next: Self) {
        let longer = |span: Span| span + (next.first - self.last.max(self.first));
        if self.named_until().is_none() {
            self.unnamed[0] = longer(self.unnamed[0]);
        }
        self.unnamed[1] =
            if next.named_until().is_some() { Span::default() } else { longer(self.unnamed[1]) };
        (self.last, self.places[1]) = (next.last, next.places[1]);
        self.looks.extend(next.looks);
    }
}

fn scores(claim: &Claim, checks: Checks) -> bool {
    checks.stage.rulebook.event(claim.kind).is_some_and(|kind| kind.scores)
}

/// The stints that follow `origin`, with it. `looks` are in order of time.
pub(super) fn stints<'a>(origin: Stint<'a>, looks: &[&'a Look], checks: Checks) -> Vec<Stint<'a>> {
    let mut phases: Vec<Time> = checks.scoreboard.phases().filter(|&since| since > origin.first).collect();
    let (mut pieces, mut current) = (Vec::new(), origin);
    for &look in looks {
        while let Some(since) = phases.pop_if(|since| *since <= look.since) {
            pieces.push(std::mem::replace(&mut current, Stint::new(None, since, None)));
        }
        if look.state.is_none() {
            if current.state == Some(ObjectState::HOME) && look.since > current.last {
                // Somebody has had it, but at what time since it was last at home is anybody's guess.
                let taken = Stint {
                    last: current.last,
                    looks: vec![look],
                    ..Stint::new(Some(ObjectState::CARRIED), look.since, None)
                };
                pieces.push(std::mem::replace(&mut current, taken));
            }
            continue;
        }
        if !current.takes(look, checks) {
            let next = Stint::new(look.state, look.since, look.places.map(|[first, _]| first));
            pieces.push(std::mem::replace(&mut current, next));
        }
        current.add(look);
    }
    let mut stints: Vec<Stint> = Vec::new();
    for piece in pieces.into_iter().chain([current]) {
        match stints.last_mut().filter(|last| last.is_carried_on_by(&piece, checks)) {
            Some(last) => last.absorb(piece),
            None => stints.push(piece),
        }
    }
    stints
}
