//! Records each request for a team, and judges by the real events how the team did.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use greenroom_agents::messages::{Learned, Occurrence, TeamLog, TeamOutcome};
use greenroom_agents::runtime::{Envelope, Offer};
use greenroom_world::{AgentId, Event, Name, Scene, Span, Stage, Time};
use serde::{Deserialize, Serialize};

use crate::records::{Observer, Records, Revision};
use crate::replay::log::{TEAM_OUTCOME, TeamEnding};
use crate::society::Society;

const REQUESTED: &str = "teams.requested";
const NEEDLESS: &str = "teams.needless";
const FORMED: &str = "teams.formed";
const SUCCEEDED: &str = "teams.succeeded";
const MISJUDGED: &str = "teams.misjudged";
const UNKNOWN: &str = "teams.unknown";
const REPLACED: &str = "teams.replaced";
/// With fewer teams than this, misjudging most of them may be chance.
const MIN_TEAMS_FOR_WARNING: u64 = 4;
/// The learning curve is the rate of success in each of this many equal periods of a run.
const PERIODS: usize = 10;

/// A line of `teams.jsonl`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TeamLine {
    #[serde(flatten)]
    pub(crate) log: TeamLog,
    /// What really came of the request, which may not be what the mediator believes.
    pub(crate) outcome: TeamOutcome,
    pub(crate) ended: Time,
    /// The mediator.
    pub(crate) source: AgentId,
}

/// A request that its mediator has not ended yet.
struct OpenRequest {
    log: TeamLog,
    /// The mediator's group.
    group: Name,
    /// The outcome that a real event has settled.
    settled: Option<TeamOutcome>,
    /// The kinds of event that happened to its subject before its team had formed.
    early_events: BTreeSet<Name>,
}

/// The requests that were made in one period and have ended.
#[derive(Clone, Copy, Default)]
struct PeriodTotals {
    ended: u64,
    succeeded: u64,
}

type LearningCurve = [PeriodTotals; PERIODS];

/// The observer that writes `teams.jsonl`, `experience.jsonl` and the `teams.*` metrics.
pub struct Teams {
    /// By mediator and team number.
    open: BTreeMap<(AgentId, u64), OpenRequest>,
    /// One curve for each group of mediators.
    curves: BTreeMap<Name, LearningCurve>,
    duration: Span,
    /// The latest experience that each mediator recorded.
    experience: BTreeMap<AgentId, Revision>,
    /// The events of this tick, which are judged once the scene says which side each player is of.
    new_events: Vec<Event>,
    judgements: BTreeMap<AgentId, Judgements>,
    stage: Arc<Stage>,
    /// The kind of the open incident at each site that has one.
    open_incidents: BTreeMap<Name, Name>,
}

/// How well one mediator has judged the teams that really succeeded or failed.
#[derive(Default)]
struct Judgements {
    teams: u64,
    wrong: u64,
}

impl Teams {
    /// The observer for one run of `society`.
    pub fn new(society: &Society) -> Self {
        let mediators = society.agents().filter(|agent| agent.offers.contains(&Offer::MEDIATOR));
        Self {
            open: BTreeMap::new(),
            curves: mediators.map(|agent| (agent.group, LearningCurve::default())).collect(),
            duration: society.setting().duration,
            experience: BTreeMap::new(),
            new_events: Vec::new(),
            judgements: BTreeMap::new(),
            stage: society.setting().stage.clone(),
            open_incidents: BTreeMap::new(),
        }
    }

    /// Whether a team was rightly called off because its site had no incident of its kind.
    fn was_for_nothing(&self, OpenRequest { log, settled, .. }: &OpenRequest) -> bool {
        let Some(terms) = &log.terms else { return false };
        let Some((kind, _)) = terms.success.and_then(|success| self.stage.rulebook.incident_event(success))
        else {
            return false;
        };
        log.believed == Some(TeamOutcome::Needless)
            && settled.is_none()
            && terms.subject.is_some_and(|site| self.open_incidents.get(&site) != Some(&kind))
    }

    /// Counts a request that has ended, and writes its line.
    fn close(&mut self, request: OpenRequest, mediator: AgentId, now: Time, records: &mut Records) {
        let outcome =
            if self.was_for_nothing(&request) { TeamOutcome::Needless } else { request.outcome(now) };
        let OpenRequest { log, group, .. } = request;
        let has_succeeded = outcome == TeamOutcome::Succeeded;

        let period = (PERIODS as f64 * log.time.as_seconds() / self.duration.as_seconds()) as usize;
        let totals = &mut self.curves.entry(group).or_default()[period.min(PERIODS - 1)];
        totals.ended += u64::from(!matches!(
            outcome,
            TeamOutcome::Unfinished | TeamOutcome::Needless | TeamOutcome::Cancelled
        ));
        totals.succeeded += u64::from(has_succeeded);

        let is_misjudged = matches!(
            (outcome, log.believed),
            (TeamOutcome::Succeeded, Some(TeamOutcome::Failed))
                | (TeamOutcome::Failed, Some(TeamOutcome::Succeeded))
        );
        if log.believed.is_some() && matches!(outcome, TeamOutcome::Succeeded | TeamOutcome::Failed) {
            let judgements = self.judgements.entry(mediator).or_default();
            judgements.teams += 1;
            judgements.wrong += u64::from(is_misjudged);
        }
        let replaced = log.terms.as_ref().map_or(0, |terms| terms.replaced.len());
        records.count(REQUESTED, group, 1.0);
        records.count(NEEDLESS, group, f64::from(outcome == TeamOutcome::Needless));
        records.count(FORMED, group, f64::from(log.terms.is_some()));
        records.count(SUCCEEDED, group, f64::from(has_succeeded));
        records.count(MISJUDGED, group, f64::from(is_misjudged));
        records.count(UNKNOWN, group, f64::from(log.believed == Some(TeamOutcome::Unknown)));
        records.count(REPLACED, group, replaced as f64);
        let ending = TeamEnding { team: log.team, outcome, formed: log.terms.is_some() };
        records.tell_viewers(now, TEAM_OUTCOME, mediator, &ending);
        records.write("teams", &TeamLine { log, outcome, ended: now, source: mediator });
    }

    /// What a mediator learns from teams that it misjudges is wrong, so the user is told.
    fn warn_of_misjudging(&self) {
        for (mediator, &Judgements { teams, wrong }) in &self.judgements {
            if teams >= MIN_TEAMS_FOR_WARNING && 2 * wrong > teams {
                tracing::warn!(
                    "{mediator} misjudged {wrong} of its {teams} finished teams, so what it learned is wrong: compare \
                     `believed` and `because` with `outcome` in teams.jsonl, and check its `evidence` and `silence`"
                );
            }
        }
    }

    /// Sets the share of requests that succeeded: in the whole run, in its second half, and in each period.
    fn set_success_rates(&self, records: &mut Records) {
        let second_half = PERIODS / 2..PERIODS;
        if self.curves.len() > 1 {
            for (group, curve) in &self.curves {
                records.set(&format!("teams.success.{group}"), success_rate([curve], 0..PERIODS));
                records
                    .set(&format!("teams.late_success.{group}"), success_rate([curve], second_half.clone()));
            }
        }
        records.set("teams.success", success_rate(self.curves.values(), 0..PERIODS));
        records.set("teams.late_success", success_rate(self.curves.values(), second_half));
        for period in 0..PERIODS {
            let rate = success_rate(self.curves.values(), period..period + 1);
            records.set(&format!("teams.curve.{}", period + 1), rate);
        }
    }
}

/// The share of these periods' ended requests that succeeded. `None` if no request ended.
fn success_rate<'a>(
    curves: impl IntoIterator<Item = &'a LearningCurve>,
    periods: Range<usize>,
) -> Option<f64> {
    let mut ended = 0;
    let mut succeeded = 0;
    for curve in curves {
        for totals in &curve[periods.clone()] {
            ended += totals.ended;
            succeeded += totals.succeeded;
        }
    }
    if ended == 0 { None } else { Some(succeeded as f64 / ended as f64) }
}

impl OpenRequest {
    /// The true outcome of the request, if it ends now.
    fn outcome(&self, now: Time) -> TeamOutcome {
        let believed = self.log.believed;
        let Some(terms) = &self.log.terms else {
            // No team was formed, so the request cannot have succeeded.
            return match believed {
                None | Some(TeamOutcome::Succeeded) => TeamOutcome::Unfinished,
                Some(outcome) => outcome,
            };
        };
        if !terms.is_judged_by_events() {
            // What was delivered, or what the requester said, is all the truth that there is.
            return match believed {
                None | Some(TeamOutcome::Unknown) => TeamOutcome::Unfinished,
                Some(outcome) => outcome,
            };
        }
        if let Some(settled) = self.settled {
            settled
        } else if believed == Some(TeamOutcome::Needless)
            && terms.spoilers.iter().any(|kind| self.early_events.contains(kind))
        {
            TeamOutcome::Needless
        } else if now >= terms.until {
            terms.by_default()
        } else if believed == Some(TeamOutcome::Cancelled) {
            TeamOutcome::Cancelled
        } else if believed.is_some() {
            // A team that is dismissed early on a mistaken belief has not lasted, nor done what it was for.
            TeamOutcome::Failed
        } else {
            TeamOutcome::Unfinished
        }
    }
}

impl Observer for Teams {
    fn message(&mut self, envelope: &Envelope, records: &mut Records) {
        if let Some(learned) = envelope.open::<Learned>() {
            self.experience.insert(envelope.from.id, records.write_revision("experience", learned));
        }
        let Some(log) = envelope.open::<TeamLog>() else { return };
        let key = (envelope.from.id, log.team);
        let (settled, early_events) =
            self.open.remove(&key).map(|earlier| (earlier.settled, earlier.early_events)).unwrap_or_default();
        let mut request = OpenRequest { log: log.clone(), group: envelope.from.group, settled, early_events };
        // JSON cannot hold a number that is not finite.
        request.log.recruit.place.take_if(|place| !place.is_finite());
        if log.believed.is_some() {
            self.close(request, envelope.from.id, envelope.time, records);
        } else {
            self.open.insert(key, request);
        }
    }

    fn event(&mut self, event: &Event, _: &mut Records) {
        match self.stage.rulebook.incident_event(event.kind) {
            Some((kind, state)) if state == kind => self.open_incidents.insert(event.subject, kind),
            Some(_) => self.open_incidents.remove(&event.subject),
            None => None,
        };
        if !self.open.is_empty() {
            self.new_events.push(event.clone());
        }
    }

    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        for event in self.new_events.drain(..) {
            let occurrence =
                Occurrence::of_event(&event).with_sides(|player| scene.body(player).map(|body| body.side));
            for request in self.open.values_mut() {
                let is_early = request.log.terms.as_ref().is_none_or(|terms| event.time <= terms.from);
                if is_early && request.log.recruit.subject == Some(event.subject) {
                    request.early_events.insert(event.kind);
                }
                if request.settled.is_none()
                    && let Some(terms) = &request.log.terms
                {
                    request.settled = terms.settled_by(&occurrence);
                }
            }
        }
    }

    fn finish(&mut self, scene: &Scene, records: &mut Records) {
        for ((mediator, _), request) in std::mem::take(&mut self.open) {
            self.close(request, mediator, scene.time, records);
        }
        self.warn_of_misjudging();
        records.keep_revisions("experience", self.experience.values());
    }

    /// A request counts once it has ended.
    fn measure(&self, _: &Scene, records: &mut Records) {
        for metric in [REQUESTED, NEEDLESS, FORMED, SUCCEEDED, MISJUDGED, UNKNOWN, REPLACED] {
            records.declare(metric);
            for &group in self.curves.keys() {
                records.count(metric, group, 0.0);
            }
        }
        if !self.curves.is_empty() {
            self.set_success_rates(records);
        }
    }
}
