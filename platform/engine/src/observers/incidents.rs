//! Follows each incident from its outbreak through the first story and the first team to its end.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use greenroom_agents::messages::{Intent, SourceTrust, Story, TeamLog};
use greenroom_agents::runtime::Envelope;
use greenroom_world::games::Incident;
use greenroom_world::{AgentId, Event, Name, Scene, Span, Stage, Time};
use serde::{Deserialize, Serialize};

use crate::records::{Observer, Records};
use crate::society::Society;

const WASTED: &str = "teams.wasted";
/// The learning curve is the share resolved in each of this many equal periods of a run.
const PERIODS: usize = 10;

/// A line of `incidents.jsonl`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct IncidentLine {
    pub(crate) time: Time,
    pub(crate) kind: Name,
    pub(crate) site: Name,
    pub(crate) place: Option<Vec3>,
    /// When an editor first published it, with the right kind.
    pub(crate) story: Option<Time>,
    /// When a team first formed for it, or without a mediator, when somebody first pledged to go.
    pub(crate) team: Option<Time>,
    pub(crate) ended: Option<Time>,
    pub(crate) outcome: IncidentOutcome,
    /// Who finished the work, whether that went well or not.
    pub(crate) crew: Vec<AgentId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum IncidentOutcome {
    Resolved,
    /// The crew's work failed.
    Botched,
    /// Its time ran out.
    Expired,
    /// The run ended first.
    Open,
}

/// The observer that writes `incidents.jsonl`, `trust.jsonl`, the `incidents.*` metrics and `teams.wasted`.
pub struct Incidents {
    stage: Arc<Stage>,
    duration: Span,
    /// By site.
    open: BTreeMap<Name, IncidentLine>,
    closed: Vec<IncidentLine>,
    /// The teams that have formed and not yet ended, by mediator and number.
    formed: BTreeSet<(AgentId, u64)>,
}

impl Incidents {
    /// The observer for one run of `society`. It does nothing in a game without incidents.
    pub fn new(society: &Society) -> Self {
        Self {
            stage: society.setting.stage.clone(),
            duration: society.setting.duration,
            open: BTreeMap::new(),
            closed: Vec::new(),
            formed: BTreeSet::new(),
        }
    }

    /// A team is wasted if, as it forms, its site has no open incident of the kind that it is for.
    fn note_team(&mut self, log: &TeamLog, envelope: &Envelope, records: &mut Records) {
        let key = (envelope.from.id, log.team);
        let Some(terms) = &log.terms else { return };
        let is_new = self.formed.insert(key);
        if log.believed.is_some() {
            self.formed.remove(&key);
        }
        let wanted = terms.success.and_then(|success| self.stage.rulebook.incident_event(success));
        let (true, Some((kind, _)), Some(site)) = (is_new, wanted, terms.subject) else { return };
        let incident = self.open.get_mut(&site).filter(|incident| incident.kind == kind);
        records.count(WASTED, envelope.from.group, f64::from(incident.is_none()));
        if let Some(incident) = incident {
            incident.team.get_or_insert(terms.from);
        }
    }

    fn set_counts(&self, suffix: &str, incidents: &[&IncidentLine], records: &mut Records) {
        let count = |outcome| incidents.iter().filter(|incident| incident.outcome == outcome).count() as f64;
        records.set(&format!("incidents.total{suffix}"), incidents.len() as f64);
        records.set(&format!("incidents.resolved{suffix}"), count(IncidentOutcome::Resolved));
        records.set(
            &format!("incidents.lost{suffix}"),
            count(IncidentOutcome::Botched) + count(IncidentOutcome::Expired),
        );
        records.set(&format!("incidents.botched{suffix}"), count(IncidentOutcome::Botched));
    }

    /// The share resolved of the incidents that broke out in each period and have ended.
    fn set_curve(&self, records: &mut Records) {
        let period_of = |incident: &IncidentLine| {
            let share_of_run = incident.time.as_seconds() / self.duration.as_seconds();
            ((share_of_run * PERIODS as f64) as usize).min(PERIODS - 1)
        };
        for period in 0..PERIODS {
            let ended = self.closed.iter().filter(|line| line.ended.is_some() && period_of(line) == period);
            let share = mean(ended.map(|incident| f64::from(incident.outcome == IncidentOutcome::Resolved)));
            records.set(&format!("incidents.curve.{}", period + 1), share);
        }
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let values: Vec<f64> = values.collect();
    if values.is_empty() { None } else { Some(values.iter().sum::<f64>() / values.len() as f64) }
}

impl Observer for Incidents {
    fn message(&mut self, envelope: &Envelope, records: &mut Records) {
        if self.stage.rulebook.incidents.is_empty() {
            return;
        }
        if let Some(log) = envelope.open::<TeamLog>() {
            self.note_team(log, envelope, records);
        } else if let Some(trust) = envelope.open::<SourceTrust>() {
            records.write("trust", trust);
        } else if let Some(story) = envelope.open::<Story>()
            && let Some(incident) = self.open.get_mut(&story.claim.subject)
            && incident.kind == story.claim.kind
            && !story.withdrawn
        {
            incident.story.get_or_insert(envelope.time);
        } else if let Some(pledge) = envelope.open::<Intent>().and_then(|intent| intent.pledge)
            && let Some(incident) = self.open.get_mut(&pledge.site)
        {
            incident.team.get_or_insert(envelope.time);
        }
    }

    fn event(&mut self, event: &Event, records: &mut Records) {
        let Some((kind, state)) = self.stage.rulebook.incident_event(event.kind) else { return };
        if state == kind {
            let incident = IncidentLine {
                time: event.time,
                kind,
                site: event.subject,
                place: event.place,
                story: None,
                team: None,
                ended: None,
                outcome: IncidentOutcome::Open,
                crew: Vec::new(),
            };
            self.open.insert(event.subject, incident);
            return;
        }
        let Some(mut incident) = self.open.remove(&event.subject) else { return };
        incident.ended = Some(event.time);
        if state == Incident::RESOLVED {
            incident.outcome = IncidentOutcome::Resolved;
            incident.crew = event.doers().to_vec();
        } else if let Ok(crew) = serde_json::from_value(event.data["crew"].clone()) {
            incident.outcome = IncidentOutcome::Botched;
            incident.crew = crew;
        } else {
            incident.outcome = IncidentOutcome::Expired;
        }
        records.write("incidents", &incident);
        self.closed.push(incident);
    }

    fn finish(&mut self, _: &Scene, records: &mut Records) {
        for incident in self.open.values() {
            records.write("incidents", incident);
        }
    }

    fn measure(&self, _: &Scene, records: &mut Records) {
        if self.stage.rulebook.incidents.is_empty() {
            return;
        }
        let all: Vec<&IncidentLine> = self.closed.iter().chain(self.open.values()).collect();
        self.set_counts("", &all, records);
        for &kind in self.stage.rulebook.incidents.keys() {
            let of_kind: Vec<&IncidentLine> = all.iter().copied().filter(|line| line.kind == kind).collect();
            self.set_counts(&format!(".{kind}"), &of_kind, records);
        }
        let delay = |time_of: fn(&IncidentLine) -> Option<Time>| {
            mean(all.iter().filter_map(|incident| Some((time_of(incident)? - incident.time).as_seconds())))
        };
        records
            .set("incidents.reported", all.iter().filter(|incident| incident.story.is_some()).count() as f64);
        records.set("incidents.seconds_to_story", delay(|incident| incident.story));
        records.set("incidents.seconds_to_team", delay(|incident| incident.team));
        self.set_curve(records);
        records.declare(WASTED);
    }
}
