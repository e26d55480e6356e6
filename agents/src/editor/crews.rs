//! Crews: teams of reporters that a mediator forms, one for each place worth watching. The editor requests them,
//! and tells the mediator afterwards how each member did.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::games::Crew;
use greenroom_world::{AgentId, Name, Span, Time};

use super::strategy::Correspondent;
use crate::messages::{Member, Muster, Recruit, Verdict};
use crate::runtime::Context;

/// The time before a request is retried. It is longer than a crew takes to form, so no place gets two.
const RETRY_AFTER: Span = Span::seconds(10);
/// On a slow network the retry also waits for this many messages, each of which may be held up, to form a team.
const MESSAGES_TO_FORM_A_TEAM: u64 = 8;
/// A crew needs at least a watcher and a pursuer.
const MIN_CREW_SIZE: usize = 2;

#[derive(Default)]
pub(super) struct Crews {
    by_place: BTreeMap<Name, ActiveCrew>,
    next_request_at: Time,
    has_warned_of_no_mediator: bool,
}

struct ActiveCrew {
    mediator: AgentId,
    team: u64,
    members: Vec<Member>,
    ends_at: Time,
    /// The members that have been dead or silent at some time.
    failed: BTreeSet<AgentId>,
}

impl Crews {
    /// Takes in a mediator's word that a crew has formed, or that its members have changed.
    pub(super) fn update_crew(&mut self, muster: &Muster, mediator: AgentId) {
        if muster.recruit.request != Crew::REQUEST {
            return;
        }
        let Some(place) = muster.recruit.subject else { return };
        tracing::debug!(request = %Crew::REQUEST, team = muster.team, %mediator, subject = %place, "has a crew");
        let failed = match self.by_place.remove(&place) {
            Some(earlier) if earlier.team == muster.team => earlier.failed,
            _ => BTreeSet::new(),
        };
        let crew = ActiveCrew {
            mediator,
            team: muster.team,
            members: muster.terms.members.clone(),
            ends_at: muster.terms.until,
            failed,
        };
        self.by_place.insert(place, crew);
    }

    /// Ends the crews whose time is up, gives each reporter its post, and requests the crews that are lacking.
    pub(super) fn step(&mut self, reporters: &mut [Correspondent], cx: &mut Context) {
        for crew in self.by_place.values_mut() {
            crew.record_failures(reporters);
        }
        self.end_expired_crews(cx);
        for reporter in reporters.iter_mut() {
            reporter.post = self.post_of(reporter.id);
        }
        if cx.time() >= self.next_request_at {
            let free_reporters = reporters.iter().filter(|reporter| reporter.post.is_none()).count();
            self.request_crews(free_reporters, cx);
        }
    }

    /// When the next crew ends.
    pub(super) fn due(&self) -> Option<Time> {
        self.by_place.values().map(|crew| crew.ends_at).min()
    }

    fn end_expired_crews(&mut self, cx: &mut Context) {
        let now = cx.time();
        for (place, crew) in self.by_place.extract_if(.., |_, crew| now >= crew.ends_at) {
            tracing::debug!(team = crew.team, mediator = %crew.mediator, subject = %place, "sends its verdict on a crew");
            cx.send(crew.mediator, crew.verdict());
            self.next_request_at = now;
        }
    }

    /// The place that a reporter's crew covers, and its role there.
    fn post_of(&self, reporter: AgentId) -> Option<(Name, Name)> {
        for (&place, crew) in &self.by_place {
            if let Some(member) = crew.members.iter().find(|member| member.agent == reporter) {
                return Some((place, member.role));
            }
        }
        None
    }

    /// Requests a crew for each place that has none, as far as the free reporters can fill them.
    fn request_crews(&mut self, free_reporters: usize, cx: &mut Context) {
        let Some(mediator) = cx.mediator() else {
            if !self.has_warned_of_no_mediator {
                self.has_warned_of_no_mediator = true;
                tracing::warn!("{} has no mediator to ask for crews: add one on the green side", cx.id());
            }
            return;
        };
        let stage = &cx.setting().stage;
        let uncovered = stage.rulebook.watch.iter().filter(|place| !self.by_place.contains_key(place));
        for &place in uncovered.take(free_reporters / MIN_CREW_SIZE) {
            tracing::debug!(request = %Crew::REQUEST, %mediator, subject = %place, "requests a crew");
            let home = stage.object(place).map(|object| object.home);
            cx.send(mediator, Recruit::new(Crew::REQUEST).about(Some(place), home));
            self.next_request_at = cx.time() + RETRY_AFTER + cx.latency(mediator) * MESSAGES_TO_FORM_A_TEAM;
        }
    }
}

impl ActiveCrew {
    fn record_failures(&mut self, reporters: &[Correspondent]) {
        for member in &self.members {
            let is_on_duty = reporters.iter().any(|reporter| {
                reporter.id == member.agent && reporter.status.position.is_some() && !reporter.is_silent
            });
            if !is_on_duty {
                self.failed.insert(member.agent);
            }
        }
    }

    /// A member did well if it stayed alive and in touch throughout.
    fn verdict(&self) -> Verdict {
        let did_well = self.members.iter().map(|member| (member.agent, !self.failed.contains(&member.agent)));
        Verdict { team: self.team, members: did_well.collect() }
    }
}
