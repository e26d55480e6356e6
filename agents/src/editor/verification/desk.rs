//! Deciding which reports tell of the same event, and what the story of that event says.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::games::Rulebook;
use greenroom_world::{AgentId, Name, Span, Stage, Time};

use super::Checks;
use super::scoreboard::NOTICED_WITHIN;
use crate::messages::{Basis, Claim, Story, StoryStatus};

/// A report may come this long after a story and still be about its event.
const OPEN_FOR: Span = Span::seconds(30);
/// Another editor's stories may come at any time, held up by its embargo. So many are kept for each subject.
const RELAYED_KEPT: usize = 2000;
const SAME_GATHERING_METRES: f32 = 10.0;

/// The reports of one event.
#[derive(Debug)]
struct File {
    /// When the event was first noticed by anybody.
    at: Time,
    /// The kinds that can follow the subject's last story, by the game's legal order.
    expected: Vec<Name>,
    reports: Vec<(AgentId, Claim)>,
    /// The id of each other editor's story that is among the reports.
    relayed: Vec<(AgentId, u64)>,
    has_news: bool,
    /// The last version that was given out, and whether that was published.
    latest: Option<(Story, bool)>,
    /// How many files were opened before it, which orders the stories of one moment.
    number: u64,
}

#[derive(Debug, Default)]
pub(super) struct Desk {
    /// Each subject's recent files, in order of `at`.
    files: BTreeMap<Name, Vec<File>>,
    opened: u64,
    /// The subjects of the files that have news.
    changed: BTreeSet<Name>,
    tidied_at: Time,
}

impl Desk {
    pub(super) fn file(&mut self, claim: &Claim, reporter: AgentId, now: Time, rulebook: &Rulebook) {
        let at = claim.noticed(now);
        let files = self.files_on(claim.subject, now);
        let next = files.partition_point(|file| file.at <= at);
        let fits =
            |place: &usize| files.get(*place).is_some_and(|file| file.takes(claim, at, reporter, rulebook));
        // A reporter tells how things stand, so it can only mean the last event before it looked, or
        // else one that a quicker colleague noticed later but reported first.
        let place = match claim.kind {
            Claim::QUOTE | Claim::GATHERING => (0..files.len()).rfind(fits),
            _ => next.checked_sub(1).into_iter().chain([next]).find(fits),
        };
        self.add(place, claim, reporter, at, rulebook);
    }

    /// Files a report of a death. It is of the same death as any other report of its kind from before the victim
    /// could be back.
    pub(super) fn file_death(
        &mut self,
        claim: &Claim,
        reporter: AgentId,
        now: Time,
        knows_truth: bool,
        checks: Checks,
    ) {
        let Stage { physics, rulebook, .. } = checks.stage;
        let at = claim.noticed(now);
        // No body lies for longer than `NOTICED_WITHIN`.
        let stays_dead = physics.respawn.min(NOTICED_WITHIN + Span::TICK);
        let is_same = |file: &File| {
            // The rules may bring a player back sooner. An embodied reporter's second sight of a death is more often
            // a mistaken name, though, so it is believed only if a phase such as a round has begun in between.
            let between = file.at.min(at)..file.at.max(at);
            let is_credible = knows_truth || checks.scoreboard.phases().any(|since| between.contains(&since));
            let was_back = is_credible && file.is_witnessed_apart(claim, at);
            !was_back
                && file.apart_from(at) < stays_dead
                && file.reports.iter().any(|(_, other)| other.kind == claim.kind)
        };
        let files = self.files_on(claim.subject, now);
        let place = files.iter().position(is_same);
        if place.is_none_or(|place| files[place].reports.iter().all(|(source, _)| *source != reporter)) {
            self.add(place, claim, reporter, at, rulebook);
        }
    }

    /// Files another editor's story, in place of its last version. An editor tells each event once, and perhaps
    /// late, so its story goes with the likeliest that lacks one of its own.
    pub(super) fn relay(&mut self, story: &Story, editor: AgentId, now: Time, rulebook: &Rulebook) {
        let (at, key) = (story.claim.noticed(now), (editor, story.id));
        let (claim, files) =
            (Claim { at: Some(at), ..story.claim.clone() }, self.files_on(story.claim.subject, now));
        if let Some(file) = files.iter_mut().rfind(|file| file.relayed.contains(&key)) {
            file.reports.retain(|(source, _)| *source != editor);
            file.reports.extend((!story.withdrawn).then_some((editor, claim)));
            file.at = file.reports.iter().filter_map(|(_, claim)| claim.at).min().unwrap_or(file.at);
            file.has_news = true;
            files.sort_by_key(|file| file.at);
        } else if !story.withdrawn {
            let has_other_name = |file: &File| {
                file.reports
                    .iter()
                    .any(|(_, other)| other.player.zip(claim.player).is_some_and(|(one, other)| one != other))
            };
            let fitting =
                files.iter().enumerate().filter(|(_, file)| file.takes(&claim, at, editor, rulebook));
            let place = fitting
                .min_by_key(|(_, file)| (file.at != at, has_other_name(file), file.apart_from(at)))
                .map(|(place, _)| place);
            self.add(place, &claim, editor, at, rulebook).relayed.push(key);
        }
    }

    /// A subject's files that are still open, about to be changed.
    fn files_on(&mut self, subject: Name, now: Time) -> &mut Vec<File> {
        let close = |files: &mut Vec<File>| {
            let mut surplus = files.len().saturating_sub(RELAYED_KEPT);
            files.retain(|file| {
                let is_kept = !file.relayed.is_empty() && surplus == 0;
                surplus = surplus.saturating_sub(1);
                now - file.at <= OPEN_FOR || is_kept || file.has_news
            });
        };
        if now - self.tidied_at > OPEN_FOR {
            self.tidied_at = now;
            self.files.values_mut().for_each(close);
            self.files.retain(|_, files| !files.is_empty());
        }
        self.changed.insert(subject);
        let files = self.files.entry(subject).or_default();
        close(files);
        files
    }

    /// Adds a claim to the file at `place`, or else to a new one.
    fn add(
        &mut self,
        place: Option<usize>,
        claim: &Claim,
        source: AgentId,
        at: Time,
        rulebook: &Rulebook,
    ) -> &mut File {
        let files = self.files.entry(claim.subject).or_default();
        let place = place.unwrap_or_else(|| {
            let next = files.partition_point(|file| file.at <= at);
            let last_kind = next.checked_sub(1).and_then(|last| Some(files[last].story(0)?.claim.kind));
            let state = last_kind.and_then(|kind| rulebook.event(kind)?.change).map(|(_, after)| after);
            let can_follow = rulebook
                .events
                .iter()
                .filter(|event| event.change.is_some_and(|(before, _)| Some(before) == state));
            let (expected, (reports, relayed, latest)) =
                (can_follow.map(|event| event.name).collect(), Default::default());
            files.insert(
                next,
                File { at, expected, reports, relayed, has_news: true, latest, number: self.opened },
            );
            self.opened += 1;
            next
        });
        let file = &mut files[place];
        (file.at, file.has_news) = (file.at.min(at), true);
        file.reports.push((source, claim.clone()));
        file
    }

    /// The stories that are new or have changed, oldest first: those to publish, and those that do not pass.
    pub(super) fn take_changed(
        &mut self,
        passes: impl Fn(&Story) -> bool,
        next_id: &mut dyn FnMut() -> u64,
    ) -> (Vec<Story>, Vec<Story>) {
        let (mut changed, mut held) = (Vec::new(), Vec::new());
        for subject in std::mem::take(&mut self.changed) {
            for file in self.files.get_mut(&subject).into_iter().flatten().filter(|file| file.has_news) {
                file.has_news = false;
                let (last, is_out) =
                    file.latest.as_ref().map_or((None, false), |(story, is_out)| (Some(story), *is_out));
                let withdrawn = || last.map(|last| Story { withdrawn: true, ..last.clone() });
                let story = file.story(last.map_or(0, |last| last.id)).or_else(withdrawn);
                let Some(mut story) = story.filter(|story| Some(story) != last) else { continue };
                let goes_out = is_out || !story.withdrawn && passes(&story);
                if goes_out {
                    story.id = if is_out { story.id } else { next_id() };
                    changed.push((file.number, story.clone()));
                } else {
                    held.push(story.clone());
                }
                file.latest = Some((story, goes_out));
            }
        }
        changed.sort_by_key(|(number, story)| (story.claim.at, *number));
        (changed.into_iter().map(|(_, story)| story).collect(), held)
    }
}

impl File {
    fn apart_from(&self, time: Time) -> Span {
        (time - self.at).max(self.at - time)
    }

    /// Whether the later of this file and a claim is a witness's. What somebody saw happen cannot have been noticed
    /// before, so they are then about two events.
    fn is_witnessed_apart(&self, claim: &Claim, at: Time) -> bool {
        let witnessed = |claim: &Claim| claim.basis == Basis::Witnessed;
        if at > self.at {
            witnessed(claim)
        } else {
            at < self.at && self.reports.iter().any(|(_, claim)| witnessed(claim))
        }
    }

    fn takes(&self, claim: &Claim, at: Time, reporter: AgentId, rulebook: &Rulebook) -> bool {
        let leads_to = |kind| rulebook.event(kind).and_then(|event| event.change).map(|(_, state)| state);
        let agrees = |(source, earlier): &(AgentId, Claim)| {
            // Kinds that leave the same state, as a take and a pickup do, are mistaken for each other.
            let guessed = claim.basis == Basis::Guessed || earlier.basis == Basis::Guessed;
            let mistaken =
                guessed && leads_to(claim.kind).is_some() && leads_to(claim.kind) == leads_to(earlier.kind);
            let is_another = match claim.kind {
                Claim::QUOTE => (claim.player, &claim.data) != (earlier.player, &earlier.data),
                Claim::GATHERING => claim
                    .place
                    .zip(earlier.place)
                    .is_some_and(|(one, other)| one.distance(other) > SAME_GATHERING_METRES),
                _ => false,
            };
            *source != reporter && !is_another && (earlier.kind == claim.kind || mistaken)
        };
        !self.is_witnessed_apart(claim, at)
            && self.apart_from(at) <= OPEN_FOR
            && !self.reports.is_empty()
            && self.reports.iter().all(agrees)
    }

    /// Takes the kind and the player from the best-founded report, then by the legal order, then by numbers.
    fn story(&self, id: u64) -> Option<Story> {
        let claims = || self.reports.iter().map(|(_, claim)| claim);
        let count = |agrees: &dyn Fn(&Claim) -> bool| claims().filter(|claim| agrees(claim)).count();
        let lead = claims().rev().max_by_key(|claim| {
            (claim.basis, self.expected.contains(&claim.kind), count(&|other| other.kind == claim.kind))
        })?;
        let named = claims().rev().filter(|claim| claim.player.is_some());
        let naming = named.max_by_key(|claim| (claim.basis, count(&|other| other.player == claim.player)));
        let player = naming.and_then(|claim| claim.player);

        let status = if claims()
            .any(|claim| claim.kind != lead.kind || claim.player.is_some() && claim.player != player)
        {
            StoryStatus::Conflicting
        } else if self.reports.len() > 1 {
            StoryStatus::Confirmed
        } else {
            StoryStatus::Unconfirmed
        };
        let basis = naming.map_or(lead.basis, |naming| naming.basis.min(lead.basis));
        let claim = Claim { at: Some(self.at), player, basis, ..lead.clone() };
        let reporters = self.reports.iter().map(|(reporter, _)| *reporter).collect();
        Some(Story { status, reporters, ..Story::new(id, claim) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::messages::Basis::{Guessed, Inferred, Witnessed};
    use crate::testkit;

    /// Files reports about the blue flag, each as second, reporter, kind, player and basis.
    fn stories(reports: &[(u64, &str, &str, &str, Basis)]) -> Vec<String> {
        let (mut desk, mut latest, setting) = (Desk::default(), BTreeMap::new(), testkit::hall());
        let mut ids = 1..;
        for &(second, reporter, kind, player, basis) in reports {
            let player = (player != "?").then(|| AgentId::new(player));
            let claim = Claim {
                basis,
                ..Claim::new(Name::new(&format!("flag-{kind}")), Name::fixed("blue"), player)
            };
            desk.file(
                &claim,
                AgentId::new(reporter),
                Time::START + Span::seconds(second),
                &setting.stage.rulebook,
            );
            latest.extend(
                desk.take_changed(|_| true, &mut || ids.next().unwrap())
                    .0
                    .into_iter()
                    .map(|story| (story.id, story)),
            );
        }
        let line = |Story { claim, status, .. }: Story| {
            format!(
                "{} {} {} {status:?}",
                claim.at.unwrap(),
                claim.kind,
                claim.player.map_or("?", AgentId::as_str)
            )
        };
        latest.into_values().map(line).collect()
    }

    #[test]
    fn one_report_is_unconfirmed_and_a_second_confirms_it() {
        let first = (10, "a", "take", "red-1", Witnessed);
        assert_eq!(stories(&[first]), ["00:10 flag-take red-1 Unconfirmed"]);
        assert_eq!(
            stories(&[first, (18, "b", "take", "red-1", Guessed)]),
            ["00:10 flag-take red-1 Confirmed"]
        );
    }

    #[test]
    fn a_later_report_can_supply_the_name() {
        let reports = [(10, "a", "take", "?", Witnessed), (14, "b", "take", "red-2", Guessed)];
        assert_eq!(stories(&reports), ["00:10 flag-take red-2 Confirmed"]);
    }

    #[test]
    fn different_players_conflict_and_the_witness_outweighs_the_guessers() {
        let guess = |reporter| (10, reporter, "capture", "red-1", Guessed);
        let reports = [guess("a"), guess("b"), (10, "c", "capture", "red-2", Witnessed)];
        assert_eq!(stories(&reports), ["00:10 flag-capture red-2 Conflicting"]);
    }

    #[test]
    fn a_take_mistaken_for_a_pickup_conflicts() {
        let reports = [(10, "a", "pickup", "red-1", Witnessed), (15, "b", "take", "red-1", Guessed)];
        assert_eq!(stories(&reports), ["00:10 flag-pickup red-1 Conflicting"]);
    }

    #[test]
    fn a_guess_that_fits_the_last_story_outweighs_several_that_do_not() {
        let guess = |reporter, kind| (15, reporter, kind, "red-2", Guessed);
        let reports = [
            (10, "a", "drop", "red-1", Witnessed),
            guess("a", "pickup"),
            guess("b", "take"),
            guess("c", "take"),
        ];
        assert_eq!(stories(&reports)[1], "00:15 flag-pickup red-2 Conflicting");
    }

    #[test]
    fn separate_events_stay_separate() {
        let take = (10, "a", "take", "red-1", Witnessed);
        assert_eq!(stories(&[take, (20, "b", "take", "red-1", Witnessed)]).len(), 2, "seen to happen later");
        assert_eq!(
            stories(&[take, (20, "a", "take", "red-1", Guessed)]).len(),
            2,
            "told twice by one reporter"
        );
        assert_eq!(stories(&[take, (41, "b", "take", "red-1", Guessed)]).len(), 2, "too long after");
        let between = (15, "a", "return", "?", Inferred);
        assert_eq!(
            stories(&[take, between, (20, "b", "take", "red-1", Guessed)]).len(),
            3,
            "after another event"
        );
    }
}
