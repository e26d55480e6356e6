//! Decides how a team did: from word of an event, from the states in which its subject was seen, from the requester's
//! verdict, or from what silence and the scoreboard imply.

use greenroom_world::games::Judge;
use greenroom_world::{AgentId, Name, Span, Time};

use super::{Decision, Formation};
use crate::mediator::config::{Evidence, Silence};
use crate::mediator::matchmaker::Matchmaker;
use crate::mediator::scoreboard::{ScoreChange, Scoreboard};
use crate::messages::{Occurrence, SubjectSighting, TeamOutcome, Terms, Verdict};
use crate::runtime::Context;

/// Whoever vouches that nothing happened must have had the subject in view this soon before the deadline.
const VOUCHED_WITHIN: Span = Span::seconds(3);
const CANCELLED: &str = "the requester called it off";

impl Formation {
    /// Takes word of an event. The first that settles the team's terms decides the outcome.
    pub(in crate::mediator) fn on_occurrence(&mut self, occurrence: &Occurrence, cx: &Context) {
        if self.decision.is_some() {
            return;
        }
        // The press may come upon an outcome long after the members saw that the work was over.
        let mut occurrence = *occurrence;
        occurrence.time = occurrence.time.min(self.stood_down_at.unwrap_or(occurrence.time));
        let Occurrence { time, kind, subject, .. } = occurrence;
        let Some(terms) = self.log.terms.as_ref().filter(|terms| time > terms.from) else {
            let is_own_subject = self.log.recruit.subject == Some(subject) && time >= self.log.time;
            if is_own_subject && self.scope.endings(cx.setting()).contains(&kind) {
                self.call_off(TeamOutcome::Needless, format!("`{kind}` came before the team had formed"));
            }
            return;
        };
        if let Some(outcome) = terms.settled_by(&occurrence) {
            tracing::debug!(team = self.log.team, %kind, %subject, ?outcome, "evidence settles a team's outcome");
            let because = format!("`{kind}` happened to {subject} at {time}");
            let players = occurrence.players.to_vec();
            self.decision = Some(Decision { outcome, because, players, happened_at: Some(time) });
        }
    }

    /// Takes somebody's word of an event, which may not say who did it. Where rivals can do the team's own work, as
    /// firms in one town can, the scoreboard and the members' arrivals may show that it was a rival.
    pub(in crate::mediator) fn on_word_of_event(
        &mut self,
        mut occurrence: Occurrence,
        scoreboard: &Scoreboard,
        cx: &Context,
    ) {
        let rulebook = &cx.setting().stage.rulebook;
        let side = self.log.side;
        let shares_work = rulebook.sides.len() > 2 || !rulebook.incidents.is_empty();
        if shares_work
            && self.request.success == Some(occurrence.kind)
            && always_scores(self.request.success, cx)
            && let Some(rival) = rulebook.rivals(side).next()
            && let Some(terms) = &self.log.terms
        {
            let time = occurrence.time.min(self.stood_down_at.unwrap_or(occurrence.time));
            let has_scored = scoreboard.between(terms.from, time).any(|change| change.is_gain_for(side));
            if !has_scored || (self.is_set_work() && !self.had_time_to_work(time)) {
                occurrence.players = &[];
                occurrence.done_by = Some(rival);
            }
        }
        self.on_occurrence(&occurrence, cx);
    }

    /// Takes a member's word of the subject's state. The rulebook says which event a change of state is.
    pub(in crate::mediator) fn on_sighting(
        &mut self,
        sighting: &SubjectSighting,
        scoreboard: &mut Scoreboard,
        cx: &Context,
    ) {
        let SubjectSighting { state, changed_after, .. } = *sighting;
        let seen_at = sighting.at.min(cx.time());
        let is_old = seen_at < self.log.time || self.last_sighting.is_some_and(|(_, last)| seen_at <= last);
        if is_old || self.decision.is_some() {
            return;
        }
        let as_requested = self.scope.required_state().map(|state| (state, self.log.time));
        if let Some((earlier_state, earlier_at)) = self.last_sighting.or(as_requested)
            && earlier_state != state
        {
            let after = changed_after.map_or(earlier_at, |after| after.max(earlier_at));
            self.infer_event([earlier_state, state], [after, seen_at], scoreboard, cx);
        }
        self.last_sighting = Some((state, seen_at));
        if !self.scope.rules_out(state) {
            return;
        }
        if self.has_formed() {
            self.give_up("its subject was no longer in the state for it", cx.time());
        } else {
            self.call_off(
                TeamOutcome::Needless,
                format!("its subject was `{state}` before the team had formed"),
            );
        }
    }

    /// Takes as evidence the event that leads from one state to another, which came between two times.
    fn infer_event(
        &mut self,
        [before, after]: [Name; 2],
        [start, end]: [Time; 2],
        scoreboard: &mut Scoreboard,
        cx: &Context,
    ) {
        let Some(subject) = self.log.recruit.subject else { return };
        let events = &cx.setting().stage.rulebook.events;
        // Each kind that makes this change, with its time. The middle of the gap is the best guess at that, unless
        // the score gives it away.
        let mut scoring = Vec::new();
        let mut others = Vec::new();
        for kind in events.iter().filter(|kind| kind.is_change(before, after)) {
            if !kind.scores {
                others.push((kind, start + (end - start).scaled(0.5)));
                continue;
            }
            let side = self.log.side;
            let is_wanted = self.request.success == Some(kind.name);
            let fits = |change: &&ScoreChange| {
                if is_wanted { change.is_gain_for(side) } else { change.is_loss_for(side) }
            };
            if let Some(change) = scoreboard.between(start, end).find(fits) {
                scoring.push((kind, change.no_later_than.min(end)));
            }
        }
        // Where several kinds could have made the change, it says nothing of which did.
        let possible = if scoring.is_empty() { others } else { scoring };
        let [(kind, time)] = possible[..] else { return };
        if kind.scores {
            scoreboard.explain(subject, end);
        }
        let mut occurrence = Occurrence::new(time, kind.name, subject, &[]);
        occurrence.gained_by = kind.side_named(after.as_str());
        self.on_word_of_event(occurrence, scoreboard, cx);
    }

    /// Takes the editor's word that a reporter has a subject in view.
    pub(in crate::mediator) fn on_watched(&mut self, subject: Name, now: Time) {
        if self.log.recruit.subject == Some(subject) {
            self.watched_at = Some(now);
        }
    }

    /// Takes the requester's verdict on each member. The team succeeded unless some member did badly.
    pub(in crate::mediator) fn on_verdict(&mut self, verdict: &Verdict, from: AgentId) {
        let may_judge = from == self.log.requester && self.request.judge == Judge::Requester;
        if !may_judge || !self.has_formed() {
            return;
        }
        for slot in &mut self.slots {
            slot.went_well = slot.holder.and_then(|holder| verdict.members.get(&holder.agent).copied());
        }
        let has_failed = self.slots.iter().any(|slot| slot.went_well == Some(false));
        let outcome = if has_failed { TeamOutcome::Failed } else { TeamOutcome::Succeeded };
        tracing::debug!(team = self.log.team, %from, ?outcome, "takes the requester's verdict");
        self.decision = Some(Decision::new(outcome, "the requester gave its verdict"));
    }

    /// Ends a team that can no longer succeed, once word that it did has had time to arrive.
    pub(in crate::mediator) fn give_up(&mut self, because: &'static str, now: Time) {
        if let Some(deadline) = self.evidence_deadline
            && now + self.grace < deadline
        {
            tracing::debug!(team = self.log.team, because, "gives a team up");
            self.evidence_deadline = Some(now + self.grace);
            self.gave_up_because = Some(because);
        }
    }

    /// Takes the requester's word that it no longer wants the team. That may be because the team has just succeeded,
    /// so one that is at work is kept until word of that has had time to arrive.
    pub(in crate::mediator) fn on_cancel(&mut self, now: Time) {
        if self.has_formed() && self.request.judge == Judge::Events {
            self.is_cancelled = true;
            self.give_up(CANCELLED, now);
        } else {
            self.call_off(TeamOutcome::Cancelled, CANCELLED);
        }
    }

    /// The decision on a team whose time is up with nothing to settle it.
    pub(super) fn decision_without_evidence(&self, matchmaker: &Matchmaker, cx: &Context) -> Decision {
        const NO_WORD: &str = "no word came by the deadline";
        let terms = match (self.request.judge, &self.log.terms) {
            (Judge::Events, Some(terms)) => terms,
            (Judge::Deliveries, _) => {
                return Decision::new(TeamOutcome::Failed, "it had not delivered by the deadline");
            }
            _ => return Decision::new(TeamOutcome::Unknown, NO_WORD),
        };
        if self.is_cancelled && self.gave_up_because.is_some() {
            return Decision::new(TeamOutcome::Cancelled, CANCELLED);
        }
        let because = self.gave_up_because.unwrap_or(NO_WORD);
        let outcome = match matchmaker.config.silence {
            // The truth leaves nothing out.
            Silence::Inferred if matchmaker.config.evidence == Evidence::Truth => terms.by_default(),
            Silence::Inferred if terms.success.is_some() => {
                return self.infer_failure(terms, because, matchmaker, cx);
            }
            Silence::Inferred => return self.infer_prevention(terms, &matchmaker.scoreboard, cx),
            Silence::Uneventful => terms.by_default(),
            Silence::Success => TeamOutcome::Succeeded,
            Silence::Failure => TeamOutcome::Failed,
            Silence::Unknown => TeamOutcome::Unknown,
        };
        Decision::new(outcome, because)
    }

    /// A team that had to bring something about has failed, unless the press may have missed its success. Its own
    /// members would not have.
    fn infer_failure(&self, terms: &Terms, because: &str, matchmaker: &Matchmaker, cx: &Context) -> Decision {
        let is_unexplained_gain =
            |change: &ScoreChange| change.subject.is_none() && change.is_gain_for(self.log.side);
        let may_have_been_missed = matchmaker.config.evidence == Evidence::Press
            && always_scores(terms.success, cx)
            && matchmaker.scoreboard.between(terms.from, terms.until).any(is_unexplained_gain);
        if may_have_been_missed {
            return Decision::new(TeamOutcome::Unknown, "its side scored, and no story says how");
        }
        Decision::new(TeamOutcome::Failed, because)
    }

    /// A team that had to prevent something has succeeded only if there is reason to think that it did not happen.
    fn infer_prevention(&self, terms: &Terms, scoreboard: &Scoreboard, cx: &Context) -> Decision {
        if always_scores(terms.failure, cx) {
            let may_be_failure = |change: &ScoreChange| {
                let is_about_other =
                    change.subject.is_some() && terms.subject.is_some() && change.subject != terms.subject;
                change.is_loss_for(self.log.side) && !is_about_other
            };
            if !scoreboard.between(terms.from, terms.until).any(may_be_failure) {
                return Decision::new(TeamOutcome::Succeeded, "the scoreboard shows that nothing happened");
            }
        }
        if self.was_watched(terms) {
            return Decision::new(
                TeamOutcome::Succeeded,
                "its subject was in view, and nothing was seen to happen",
            );
        }
        Decision::new(TeamOutcome::Unknown, "nobody had its subject in view at the end")
    }

    /// Whether a member or a reporter had the subject in view at the deadline.
    fn was_watched(&self, terms: &Terms) -> bool {
        let seen_at = self.last_sighting.map(|(_, time)| time).max(self.watched_at);
        seen_at.is_some_and(|time| time + VOUCHED_WITHIN >= terms.until)
    }
}

fn always_scores(kind: Option<Name>, cx: &Context) -> bool {
    kind.and_then(|kind| cx.setting().stage.rulebook.event(kind)).is_some_and(|kind| kind.scores)
}
