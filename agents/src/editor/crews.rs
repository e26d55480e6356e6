//! An editor's crews: asking the mediator for them, and telling it how each reporter did.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::games::Crew;
use greenroom_world::{AgentId, Name, Span, Time};

use super::Correspondent;
use crate::messages::{Member, Muster, Recruit, Verdict};
use crate::runtime::Context;

/// Longer than a crew takes to form, so that no place is asked for twice.
const ASK_EVERY: Span = Span::seconds(10);

#[derive(Default)]
pub(super) struct Crews {
    by_place: BTreeMap<Name, Shift>,
    ask_at: Time,
    has_warned: bool,
}

struct Shift {
    mediator: AgentId,
    team: u64,
    members: Vec<Member>,
    until: Time,
    /// Those who have died or been out of touch.
    lapsed: BTreeSet<AgentId>,
}

impl Crews {
    pub(super) fn mustered(&mut self, muster: &Muster, mediator: AgentId) {
        let Some(place) = muster.recruit.subject.filter(|_| muster.recruit.request == Crew::REQUEST) else {
            return;
        };
        let lapsed =
            self.by_place.remove(&place).filter(|shift| shift.team == muster.team).map(|shift| shift.lapsed);
        let (team, members, until) = (muster.team, muster.terms.members.clone(), muster.terms.until);
        self.by_place
            .insert(place, Shift { mediator, team, members, until, lapsed: lapsed.unwrap_or_default() });
    }

    /// Ends the shifts that are over, asks for those that are lacking, and gives each reporter its post.
    /// Gives the time at which the next shift ends.
    pub(super) fn keep(&mut self, reporters: &mut [Correspondent], cx: &mut Context) -> Option<Time> {
        let now = cx.time();
        for shift in self.by_place.values_mut() {
            let is_on_duty = |agent: &AgentId| {
                reporters.iter().any(|reporter| {
                    reporter.id == *agent && reporter.status.position.is_some() && !reporter.is_silent
                })
            };
            shift
                .lapsed
                .extend(shift.members.iter().map(|member| member.agent).filter(|agent| !is_on_duty(agent)));
        }
        self.by_place.retain(|_, shift| {
            if now >= shift.until {
                let members =
                    shift.members.iter().map(|member| (member.agent, !shift.lapsed.contains(&member.agent)));
                cx.send(shift.mediator, Verdict { team: shift.team, members: members.collect() });
                self.ask_at = now;
            }
            now < shift.until
        });
        for reporter in reporters.iter_mut() {
            let post = |(&place, shift): (&Name, &Shift)| {
                Some((place, shift.members.iter().find(|member| member.agent == reporter.id)?.role))
            };
            reporter.post = self.by_place.iter().find_map(post);
        }
        if now >= self.ask_at {
            self.ask(reporters.iter().filter(|reporter| reporter.post.is_none()).count(), cx);
        }
        self.by_place.values().map(|shift| shift.until).min()
    }

    fn ask(&mut self, free_reporters: usize, cx: &mut Context) {
        let Some(mediator) = cx.mediator() else {
            if !std::mem::replace(&mut self.has_warned, true) {
                tracing::warn!("{} has no mediator to ask for crews: add one on the green side", cx.id());
            }
            return;
        };
        let stage = &cx.setting().stage;
        for &place in stage
            .rulebook
            .watch
            .iter()
            .filter(|place| !self.by_place.contains_key(place))
            .take(free_reporters / 2)
        {
            let home = stage.object(place).map(|object| object.home);
            cx.send(mediator, Recruit { subject: Some(place), place: home, ..Recruit::new(Crew::REQUEST) });
            self.ask_at = cx.time() + ASK_EVERY + cx.latency(mediator) * 8;
        }
    }
}
