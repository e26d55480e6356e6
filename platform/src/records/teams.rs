//! Records each request for a team, and judges by the real events how the team did.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_agents::messages::{TeamLog, TeamOutcome};
use greenroom_agents::runtime::{Envelope, Offer};
use greenroom_world::{AgentId, Event, Name, Scene, Time};
use serde::{Deserialize, Serialize};

use super::{Observer, Records};
use crate::Society;

const REQUESTED: &str = "teams.requested";
const FORMED: &str = "teams.formed";
const SUCCEEDED: &str = "teams.succeeded";

/// A line of `teams.jsonl`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TeamLine {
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

pub(crate) struct Teams {
    open: BTreeMap<(AgentId, u64), Open>,
    mediators: BTreeSet<Name>,
}

impl Teams {
    pub(crate) fn new(society: &Society) -> Self {
        let mediators = society.agents().filter(|agent| agent.offers.contains(&Offer::MEDIATOR));
        Self { open: BTreeMap::new(), mediators: mediators.map(|agent| agent.group).collect() }
    }
}

impl Open {
    fn close(self, source: AgentId, now: Time, records: &mut Records) {
        let Self { log, group, settled } = self;
        let outcome = match &log.terms {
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
        };
        records.count(REQUESTED, group, 1.0);
        records.count(FORMED, group, f64::from(log.terms.is_some()));
        records.count(SUCCEEDED, group, f64::from(outcome == TeamOutcome::Succeeded));
        records.write("teams", &TeamLine { log, outcome, ended: now, source });
    }
}

impl Observer for Teams {
    fn message(&mut self, envelope: &Envelope, records: &mut Records) {
        let Some(log) = envelope.open::<TeamLog>() else { return };
        let key = (envelope.from.id, log.team);
        let settled = self.open.remove(&key).and_then(|open| open.settled);
        let open = Open { log: log.clone(), group: envelope.from.group, settled };
        match log.believed {
            Some(_) => open.close(envelope.from.id, envelope.time, records),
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
            open.close(source, scene.time, records);
        }
        for metric in [REQUESTED, FORMED, SUCCEEDED] {
            records.declare(metric);
            self.mediators.iter().for_each(|&group| records.count(metric, group, 0.0));
        }
    }
}
