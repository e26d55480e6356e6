//! Counting and telling what goes wrong with agents.

use std::collections::BTreeSet;

use greenroom_agents::runtime::Incident;
use greenroom_world::Name;

use super::Failure;
use crate::files::printable;
use crate::records::Records;

const RESTARTS: &str = "agents.restarts";
const RETIRED: &str = "agents.retired";
const UNDELIVERABLE: &str = "messages.undeliverable";
const REJECTED: &str = "agents.rejected";

#[derive(Default)]
pub(super) struct Incidents {
    pub(super) failures: Vec<Failure>,
    /// Each group is warned about once for each thing, since the same may happen in every tick.
    warned: BTreeSet<(Name, Name)>,
}

impl Incidents {
    /// Makes the counts show as 0 when nothing goes wrong.
    pub(super) fn new(records: &mut Records) -> Self {
        [RESTARTS, RETIRED, UNDELIVERABLE, REJECTED].into_iter().for_each(|metric| records.declare(metric));
        Self::default()
    }

    pub(super) fn note(&mut self, incident: &Incident, tick: u64, records: &mut Records) {
        let (metric, agent) = match incident {
            Incident::Restarted(agent, cause) => {
                tracing::warn!("{} is restarted at tick {tick}: {}", agent.id, printable(cause));
                (RESTARTS, agent)
            }
            Incident::Retired(agent, cause) => {
                tracing::error!(
                    "{} is retired at tick {tick}, having failed too often: {}",
                    agent.id,
                    printable(cause)
                );
                self.failures.push(Failure { agent: Some(agent.id), tick, cause: cause.clone() });
                (RETIRED, agent)
            }
            Incident::Undeliverable(agent, kind, receiver) => {
                if self.warned.insert((agent.group, *kind)) {
                    let (kind, receiver) = (printable(kind.as_str()), printable(receiver.as_str()));
                    tracing::warn!(
                        "at tick {tick}, {} sent `{kind}` to {receiver}, which is not there or does not take it",
                        agent.id
                    );
                }
                (UNDELIVERABLE, agent)
            }
            Incident::Rejected(agent, what) => {
                if self.warned.insert((agent.group, Name::fixed(what))) {
                    tracing::warn!(
                        "at tick {tick}, {}'s {what} was not a finite number, and was dropped",
                        agent.id
                    );
                }
                (REJECTED, agent)
            }
        };
        records.count(metric, agent.group, 1.0);
    }
}
