//! Counting, recording and logging what the runtime reports about agents: joins and departures, failures of roles,
//! messages that did not arrive, and whatever an agent tried and was refused.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_agents::runtime::{MAX_CLAIMS_PER_TICK, MAX_MESSAGES_PER_TICK, Notice, Profile, Refusal, Tick};
use greenroom_config::files::printable_lines;
use greenroom_world::{AgentId, Name, Span, Time};
use serde_json::{Value, json};

use crate::metrics::is_platforms_metric;
use crate::records::Records;
use crate::replay::describe_agent;
use crate::replay::log::JOINED;
use crate::summary::Failure;

const RESTARTS: &str = "agents.restarts";
const RETIRED: &str = "agents.retired";
const REJECTED: &str = "agents.rejected";
const UNDELIVERABLE: &str = "messages.undeliverable";
const DROPPED: &str = "messages.dropped";
/// How many different metrics roles may make between them.
const MAX_METRICS: usize = 100_000;
/// Without a limit, a role that makes up new kinds of message would be warned about without end.
const MAX_WARNINGS: usize = 100;

/// Keeps the `agents.*` and `messages.*` metrics, `agents.jsonl`, and the run's failures.
#[derive(Default)]
pub(super) struct AgentMonitor {
    /// The agents that were retired, and last of all the world if it failed.
    pub(super) failures: Vec<Failure>,
    pub(super) first_restart: Option<Failure>,
    /// Each group is warned about once for each topic, since the same may happen in every tick.
    warned: BTreeSet<(Name, &'static str)>,
    /// The metrics that roles have made.
    role_metrics: BTreeSet<Name>,
    /// The agents that have just left, each with its last tick.
    recent_leavers: Vec<(AgentId, u64)>,
    /// For each group whose programs say so: its first agent, and the `params` that none of its agents has read.
    unread_params: BTreeMap<Name, (AgentId, Vec<String>)>,
}

impl AgentMonitor {
    /// Declares the counts, so that they show as 0 when nothing goes wrong.
    pub(super) fn new(records: &mut Records) -> Self {
        for metric in [RESTARTS, RETIRED, REJECTED, UNDELIVERABLE, DROPPED] {
            records.declare(metric);
        }
        Self::default()
    }

    /// Whether the world has failed, or the run has departed from its recorded answers.
    pub(super) fn has_run_failed(&self) -> bool {
        self.failures.last().is_some_and(|failure| failure.ends_run)
    }

    /// Records what the runtime reports of a tick, and what roles counted in it.
    pub(super) fn record_tick(&mut self, tick: &Tick, tick_number: u64, records: &mut Records) {
        for (agent, notice) in &tick.notices {
            self.record_notice(agent, notice, tick_number, records);
        }
        for (agent, metric, amount) in &tick.counts {
            if self.allows_metric(agent, *metric, tick_number) {
                records.count(metric.as_str(), agent.group, *amount);
            } else {
                records.count(REJECTED, agent.group, 1.0);
            }
            records.tally.note_attempt(agent, *metric, *amount);
        }
    }

    /// Fails the run for each of a group's `params` that none of its agents read. Such a key is most likely misspelt,
    /// and the run then measures something else than it was meant to.
    pub(super) fn fail_unread_params(&mut self, tick: u64) {
        for (group, (agent, keys)) in &self.unread_params {
            for key in keys {
                let key = format!("agents.{group}.params.{key}");
                let cause = format!(
                    "no agent read `{key}` in the whole run: correct or remove it, or declare the role's `KEYS`"
                );
                tracing::error!("{}", printable_lines(&cause));
                self.failures.push(Failure { key: Some(key), ..Failure::new(Some(*agent), tick, cause) });
            }
        }
    }

    /// Whether a role may add to a metric. If the name is reserved or is one too many, this also warns.
    fn allows_metric(&mut self, agent: &Profile, metric: Name, tick: u64) -> bool {
        if is_platforms_metric(metric.as_str()) {
            self.warn_once(agent, tick, "reserved", || {
                format!("counted `{metric}`, whose first word is the platform's own; choose another name")
            });
            return false;
        }
        if self.role_metrics.len() >= MAX_METRICS && !self.role_metrics.contains(&metric) {
            self.warn_once(agent, tick, "metrics", || {
                format!("made a metric beyond the {MAX_METRICS} that a run may have")
            });
            return false;
        }
        self.role_metrics.insert(metric);
        true
    }

    fn record_notice(&mut self, agent: &Profile, notice: &Notice, tick: u64, records: &mut Records) {
        match notice {
            Notice::Joined(own_keys) => {
                write_change(agent, "joined", own_keys.as_deref(), tick, records);
                let time = Time::START + Span::TICK * tick;
                records.tell_viewers(time, JOINED, agent.id, &describe_agent(agent));
                records.tally.roster.add_agent(agent.group.as_str(), agent.id.as_str());
                records.count("agents.joined", agent.group, 1.0);
            }
            Notice::Left => {
                write_change(agent, "left", None, tick, records);
                self.recent_leavers.retain(|(_, left_at)| left_at + 1 >= tick);
                self.recent_leavers.push((agent.id, tick));
                records.count("agents.left", agent.group, 1.0);
            }
            Notice::Restarted(cause) => {
                tracing::warn!("{} is restarted at tick {tick}: {}", agent.id, printable_lines(cause));
                if self.first_restart.is_none() {
                    self.first_restart = Some(Failure::new(Some(agent.id), tick, cause.clone()));
                }
                records.count(RESTARTS, agent.group, 1.0);
            }
            Notice::Retired(cause) => {
                tracing::error!("{} is retired at tick {tick}: {}", agent.id, printable_lines(cause));
                self.failures.push(Failure::new(Some(agent.id), tick, cause.clone()));
                write_change(agent, "retired", None, tick, records);
                records.count(RETIRED, agent.group, 1.0);
            }
            Notice::Undeliverable(kind, receiver) => {
                // The sender could not have known of a receiver that left in the tick before.
                let has_just_left = self.recent_leavers.contains(&(*receiver, tick.wrapping_sub(1)));
                if !has_just_left {
                    self.warn_once(agent, tick, kind.as_str(), || {
                        format!("sent `{kind}` to {receiver}, which is not there or does not take it")
                    });
                }
                records.count(UNDELIVERABLE, agent.group, 1.0);
            }
            Notice::Lost => records.count("messages.lost", agent.group, 1.0),
            Notice::Unreachable => records.count("messages.unreachable", agent.group, 1.0),
            Notice::Relayed => records.count("messages.relayed", agent.group, 1.0),
            Notice::UnreadParams(keys) => {
                let (_, unread) =
                    self.unread_params.entry(agent.group).or_insert_with(|| (agent.id, keys.clone()));
                unread.retain(|key| keys.contains(key));
            }
            Notice::Delayed => records.count("messages.delayed", agent.group, 1.0),
            Notice::Refused(refusal) => self.record_refusal(agent, *refusal, tick, records),
        }
    }

    fn record_refusal(&mut self, agent: &Profile, refusal: Refusal, tick: u64, records: &mut Records) {
        self.warn_once(agent, tick, topic_of(refusal), || describe(refusal));
        if let Refusal::Metric = refusal {
            records.tally.roster.note_refused_count(agent.group.as_str());
        }
        match refusal {
            Refusal::Messages(count) => records.count(DROPPED, agent.group, count as f64),
            _ => records.count(REJECTED, agent.group, 1.0),
        }
    }

    /// Warns of what an agent did, unless its group has been warned about on this topic.
    fn warn_once(&mut self, agent: &Profile, tick: u64, topic: &'static str, what: impl FnOnce() -> String) {
        if self.warned.len() < MAX_WARNINGS && self.warned.insert((agent.group, topic)) {
            tracing::warn!("at tick {tick}, {} {}", agent.id, printable_lines(&what()));
        }
    }
}

/// Adds a line to `agents.jsonl`. An agent that joins or leaves in a tick does so as that tick ends.
fn write_change(agent: &Profile, change: &str, own_keys: Option<&Value>, tick: u64, records: &mut Records) {
    let time = Time::START + Span::TICK * (tick + 1);
    let mut line = json!({ "time": time, "change": change, "agent": agent });
    if let Some(keys) = own_keys {
        line["agent"]["keys"] = keys.clone();
    }
    records.write("agents", &line);
}

fn topic_of(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::Action => "action",
        Refusal::Bodiless => "bodiless",
        Refusal::Verb(_) => "verb",
        Refusal::Weapon(_) => "weapon",
        Refusal::Metric => "metric",
        Refusal::Spawn(_) => "spawn",
        Refusal::Retirement(_) => "retire",
        Refusal::Messages(_) => "storm",
    }
}

/// What the agent did, as the rest of a sentence that starts with its name.
fn describe(refusal: Refusal) -> String {
    match refusal {
        Refusal::Action => "acted with a number that is not finite, and the action was dropped".into(),
        Refusal::Bodiless => "tried to act, but has no body".into(),
        Refusal::Verb(verb) => {
            format!("used the verb `{verb}`, which the game does not have; the action was dropped")
        }
        Refusal::Weapon(weapon) => {
            format!("tried to wield `{weapon}`, which is no weapon of this world; the action was dropped")
        }
        Refusal::Metric => "counted a number that is not finite, which was dropped".into(),
        Refusal::Spawn(group) => format!(
            "could not spawn into `{group}`: it needs a group with room under its `spawn_limit`, \
             between its `join` and `leave`"
        ),
        Refusal::Retirement(other) => {
            format!("could not retire {other}: that is not there, or not in a group with a `spawn_limit`")
        }
        Refusal::Messages(_) => format!(
            "went over the cap of {MAX_MESSAGES_PER_TICK} messages and one for each agent, \
             or {MAX_CLAIMS_PER_TICK} claims, in one tick; the rest were dropped"
        ),
    }
}
