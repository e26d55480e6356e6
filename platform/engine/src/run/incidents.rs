//! Counting and telling what befalls agents.

use std::collections::BTreeSet;

use greenroom_agents::runtime::{Incident, MAX_CLAIMS_PER_TICK, MAX_MESSAGES_PER_TICK, Profile, Refusal};
use greenroom_config::files::printable_lines;
use greenroom_world::{AgentId, Name, Span, Time};
use serde_json::json;

use crate::metrics::PLATFORM_METRICS;
use crate::records::Records;
use crate::summary::Failure;

const RESTARTS: &str = "agents.restarts";
const RETIRED: &str = "agents.retired";
const REJECTED: &str = "agents.rejected";
const UNDELIVERABLE: &str = "messages.undeliverable";
const DROPPED: &str = "messages.dropped";
/// How many different metrics roles may make between them.
const MAX_METRICS: usize = 100_000;

#[derive(Default)]
pub(super) struct Incidents {
    pub(super) failures: Vec<Failure>,
    pub(super) first_restart: Option<Failure>,
    /// Each group is warned about once for each thing, since the same may happen in every tick.
    warned: BTreeSet<(Name, &'static str)>,
    metrics: BTreeSet<Name>,
    /// Those who have just left, and when. Nobody could have known not to write to them.
    leavers: Vec<(AgentId, u64)>,
}

impl Incidents {
    /// Makes the counts show as 0 when nothing goes wrong.
    pub(super) fn new(records: &mut Records) -> Self {
        [RESTARTS, RETIRED, REJECTED, UNDELIVERABLE, DROPPED]
            .into_iter()
            .for_each(|metric| records.declare(metric));
        Self::default()
    }

    /// Adds what a role counted, unless the name is taken or it has made up too many.
    pub(super) fn count(
        &mut self,
        agent: &Profile,
        metric: Name,
        amount: f64,
        tick: u64,
        records: &mut Records,
    ) {
        if PLATFORM_METRICS.contains(&metric.as_str().split('.').next().unwrap_or_default()) {
            self.warn(agent, tick, "reserved", || {
                format!("counted `{metric}`, whose first word is the platform's own; choose another name")
            });
            records.count(REJECTED, agent.group, 1.0);
        } else if self.metrics.len() < MAX_METRICS || self.metrics.contains(&metric) {
            self.metrics.insert(metric);
            records.count(metric.as_str(), agent.group, amount);
        } else {
            self.warn(agent, tick, "metrics", || {
                format!("made a metric beyond the {MAX_METRICS} that a run may have")
            });
            records.count(REJECTED, agent.group, 1.0);
        }
    }

    pub(super) fn note(&mut self, agent: &Profile, incident: &Incident, tick: u64, records: &mut Records) {
        // Whoever joins or leaves in this tick does so as it ends.
        let mut change = |change: &str| {
            records.write(
                "agents",
                &json!({ "time": Time::START + Span::TICK * (tick + 1), "change": change, "agent": agent }),
            );
        };
        let (metric, amount) = match incident {
            Incident::Joined => {
                change("joined");
                ("agents.joined", 1)
            }
            Incident::Left => {
                change("left");
                self.leavers.retain(|(_, left)| left + 1 >= tick);
                self.leavers.push((agent.id, tick));
                ("agents.left", 1)
            }
            Incident::Restarted(cause) => {
                tracing::warn!("{} is restarted at tick {tick}: {}", agent.id, printable_lines(cause));
                self.first_restart.get_or_insert_with(|| Failure {
                    agent: Some(agent.id),
                    tick,
                    cause: cause.clone(),
                });
                (RESTARTS, 1)
            }
            Incident::Retired(cause) => {
                tracing::error!("{} is retired at tick {tick}: {}", agent.id, printable_lines(cause));
                self.failures.push(Failure { agent: Some(agent.id), tick, cause: cause.clone() });
                change("retired");
                (RETIRED, 1)
            }
            Incident::Undeliverable(_, receiver)
                if self.leavers.contains(&(*receiver, tick.wrapping_sub(1))) =>
            {
                (UNDELIVERABLE, 1)
            }
            Incident::Undeliverable(kind, receiver) => {
                self.warn(agent, tick, kind.as_str(), || {
                    format!("sent `{kind}` to {receiver}, which is not there or does not take it")
                });
                (UNDELIVERABLE, 1)
            }
            Incident::Lost => ("messages.lost", 1),
            Incident::Delayed => ("messages.delayed", 1),
            Incident::Refused(refusal) => self.refuse(agent, *refusal, tick),
        };
        records.count(metric, agent.group, amount as f64);
    }

    fn refuse(&mut self, agent: &Profile, refusal: Refusal, tick: u64) -> (&'static str, usize) {
        let mut warn = |topic, what: &dyn Fn() -> String| self.warn(agent, tick, topic, what);
        match refusal {
            Refusal::Action => warn("action", &|| {
                "acted with a number that is not finite, and the action was dropped".into()
            }),
            Refusal::Bodiless => warn("bodiless", &|| "tried to act, but has no body".into()),
            Refusal::Verb(verb) => warn("verb", &|| {
                format!("used the verb `{verb}`, which the game does not have; the action was dropped")
            }),
            Refusal::Weapon(weapon) => warn("weapon", &|| {
                format!("tried to wield `{weapon}`, which is no weapon of this world; the action was dropped")
            }),
            Refusal::Metric => {
                warn("metric", &|| "counted a number that is not finite, which was dropped".into())
            }
            Refusal::Spawn(group) => warn("spawn", &|| {
                format!(
                    "could not spawn into `{group}`: it needs a group with room under its `spawn_limit`, between its `join` and `leave`"
                )
            }),
            Refusal::Retirement(other) => {
                warn("retire", &|| {
                    format!(
                        "could not retire {other}: that is not there, or not in a group with a `spawn_limit`"
                    )
                });
            }
            Refusal::Messages(count) => {
                let caps = || {
                    format!(
                        "{MAX_MESSAGES_PER_TICK} messages and one for each agent, or {MAX_CLAIMS_PER_TICK} claims"
                    )
                };
                warn("storm", &|| {
                    format!("went over the cap of {}, in one tick; the rest were dropped", caps())
                });
                return (DROPPED, count);
            }
        }
        (REJECTED, 1)
    }

    fn warn(&mut self, agent: &Profile, tick: u64, topic: &'static str, what: impl FnOnce() -> String) {
        // A role that makes up kinds without end would otherwise be warned about without end.
        if self.warned.len() < 100 && self.warned.insert((agent.group, topic)) {
            tracing::warn!("at tick {tick}, {} {}", agent.id, printable_lines(&what()));
        }
    }
}
