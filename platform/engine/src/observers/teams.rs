//! Records each request for a team, and judges by the real events how the team did.

use std::collections::BTreeMap;
use std::ops::Range;

use greenroom_agents::messages::{Learned, TeamLog, TeamOutcome};
use greenroom_agents::runtime::{Envelope, Offer};
use greenroom_world::{AgentId, Event, Name, Scene, Span, Time};
use serde::{Deserialize, Serialize};

use crate::records::{Observer, Records, Revision};
use crate::society::Society;

const REQUESTED: &str = "teams.requested";
const FORMED: &str = "teams.formed";
const SUCCEEDED: &str = "teams.succeeded";
const MISJUDGED: &str = "teams.misjudged";
const REPLACED: &str = "teams.replaced";
/// How many parts of a run the learning curve has.
const PERIODS: usize = 10;

/// A line of `teams.jsonl`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TeamLine {
    #[serde(flatten)]
    pub(crate) log: TeamLog,
    /// What really came of it, which may not be what the mediator believes.
    pub(crate) outcome: TeamOutcome,
    pub(crate) ended: Time,
    pub(crate) source: AgentId,
}

struct Open {
    log: TeamLog,
    group: Name,
    /// The outcome that an event has settled.
    settled: Option<TeamOutcome>,
}

pub struct Teams {
    open: BTreeMap<(AgentId, u64), Open>,
    /// For each group of mediators and each period, the requests made in it that ended and those that succeeded.
    curves: BTreeMap<Name, Curve>,
    duration: Span,
    /// The last that each mediator recorded.
    learned: BTreeMap<AgentId, Revision>,
}

type Curve = [[f64; 2]; PERIODS];

impl Teams {
    pub fn new(society: &Society) -> Self {
        let mediators = society.agents().filter(|agent| agent.offers.contains(&Offer::MEDIATOR));
        let curves = mediators.map(|agent| (agent.group, Curve::default())).collect();
        Self { open: BTreeMap::new(), curves, duration: society.setting().duration, learned: BTreeMap::new() }
    }

    fn close(&mut self, open: Open, source: AgentId, now: Time, records: &mut Records) {
        let (outcome, Open { log, group, .. }) = (open.outcome(now), open);
        let period = (PERIODS as f64 * log.time.as_seconds() / self.duration.as_seconds()) as usize;
        let [ended, succeeded] = &mut self.curves.entry(group).or_default()[period.min(PERIODS - 1)];
        *ended += f64::from(outcome != TeamOutcome::Unfinished);
        *succeeded += f64::from(outcome == TeamOutcome::Succeeded);
        let is_settled = |outcome| [TeamOutcome::Succeeded, TeamOutcome::Failed].contains(&outcome);
        let is_misjudged = is_settled(outcome)
            && log.believed.is_some_and(|believed| is_settled(believed) && believed != outcome);
        records.count(REQUESTED, group, 1.0);
        records.count(FORMED, group, f64::from(log.terms.is_some()));
        records.count(SUCCEEDED, group, f64::from(outcome == TeamOutcome::Succeeded));
        records.count(MISJUDGED, group, f64::from(is_misjudged));
        records.count(REPLACED, group, log.terms.as_ref().map_or(0, |terms| terms.replaced.len()) as f64);
        records.write("teams", &TeamLine { log, outcome, ended: now, source });
    }

    /// The share of requests that succeeded: in all, in the last half, and in each period.
    fn set_rates(&self, records: &mut Records) {
        let rate = |group: Option<&Name>, periods: Range<usize>| {
            let curves = self.curves.iter().filter(|(own, _)| group.is_none_or(|group| group == *own));
            let sums = curves.flat_map(|(_, curve)| &curve[periods.clone()]);
            let [ended, succeeded] =
                sums.fold([0.0; 2], |sum, period| [sum[0] + period[0], sum[1] + period[1]]);
            (ended > 0.0).then(|| succeeded / ended)
        };
        for group in self.curves.keys().filter(|_| self.curves.len() > 1).map(Some).chain([None]) {
            let suffix = group.map(|group| format!(".{group}")).unwrap_or_default();
            records.set(&format!("teams.success{suffix}"), rate(group, 0..PERIODS));
            records.set(&format!("teams.late_success{suffix}"), rate(group, PERIODS / 2..PERIODS));
        }
        (0..PERIODS).for_each(|period| {
            records.set(&format!("teams.curve.{}", period + 1), rate(None, period..period + 1))
        });
    }
}

impl Open {
    fn outcome(&self, now: Time) -> TeamOutcome {
        let Self { log, settled, .. } = self;
        match &log.terms {
            // What was delivered, or what the requester said, is all the truth that there is.
            Some(terms) if !terms.is_judged_by_events() => log
                .believed
                .filter(|outcome| *outcome != TeamOutcome::Unknown)
                .unwrap_or(TeamOutcome::Unfinished),
            // A team that is sent home early on a mistaken belief has not lasted, nor done what it was for.
            Some(terms) if now < terms.until && log.believed.is_some() => {
                settled.unwrap_or(TeamOutcome::Failed)
            }
            Some(terms) => settled
                .or((now >= terms.until).then(|| terms.by_default()))
                .unwrap_or(TeamOutcome::Unfinished),
            None => log
                .believed
                .filter(|outcome| *outcome != TeamOutcome::Succeeded)
                .unwrap_or(TeamOutcome::Unfinished),
        }
    }
}

impl Observer for Teams {
    fn message(&mut self, envelope: &Envelope, records: &mut Records) {
        if let Some(learned) = envelope.open::<Learned>() {
            self.learned.insert(envelope.from.id, records.write_revision("experience", learned));
        }
        let Some(log) = envelope.open::<TeamLog>() else { return };
        let key = (envelope.from.id, log.team);
        let settled = self.open.remove(&key).and_then(|open| open.settled);
        let mut open = Open { log: log.clone(), group: envelope.from.group, settled };
        // JSON cannot hold any other.
        open.log.recruit.place.take_if(|place| !place.is_finite());
        match log.believed {
            Some(_) => self.close(open, envelope.from.id, envelope.time, records),
            None => drop(self.open.insert(key, open)),
        }
    }

    fn event(&mut self, event: &Event, _: &mut Records) {
        for Open { log, settled, .. } in self.open.values_mut() {
            *settled = settled
                .or_else(|| log.terms.as_ref()?.judge(event.time, event.kind, event.subject, event.player));
        }
    }

    fn finish(&mut self, scene: &Scene, records: &mut Records) {
        for ((source, _), open) in std::mem::take(&mut self.open) {
            self.close(open, source, scene.time, records);
        }
        for metric in [REQUESTED, FORMED, SUCCEEDED, MISJUDGED, REPLACED] {
            records.declare(metric);
            self.curves.keys().for_each(|&group| records.count(metric, group, 0.0));
        }
        if !self.curves.is_empty() {
            self.set_rates(records);
        }
        records.keep_revisions("experience", self.learned.values());
    }
}
