//! The recent evidence about one object, and the stories that it supports.
//!
//! The stories are worked out afresh whenever evidence comes in, so the order of its arrival does not matter,
//! and corrections and withdrawals are just differences from what was published.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::games::EventKind;
use greenroom_world::{AgentId, Name, ObjectState, Side, Span, Time};

use super::Checks;
use super::disputes::refutations;
use super::gaps::{Gap, NEWS_FOR};
use super::record::Records;
use super::timeline::{Look, Stint, stints};
use crate::messages::{Claim, Spell, Story};
use crate::subjects::Subject;

/// A story waits this long, for what others saw of the same moment.
pub(super) const SETTLES_IN: Span = Span::millis(500);
/// It waits this long for a name, while its carrier is still in sight.
const WAITS_FOR_NAME: Span = Span::seconds(3);
const JUDGED_AFTER: Span = Span::seconds(2);
/// After this a story is final.
const OPEN_FOR: Span = Span::seconds(45);
/// Enough to work out every story that is open.
const KEPT_FOR: Span = Span::seconds(90);
/// When play is fast, the two times above are cut short so that the work stays bounded. A story is then final once
/// one reporter has sent this many pieces of later evidence, and twice as many pieces are kept.
const OPEN_LOOKS_EACH: usize = 200;
const KEPT_LOOKS_EACH: usize = 2 * OPEN_LOOKS_EACH;
/// Only a reporter that floods the editor between two revisions gets this far.
const MAX_LOOKS_EACH: usize = 3 * OPEN_LOOKS_EACH;
/// Notes are sent every two seconds, so a spell that is much longer was not seen.
const LONGEST_SPELL: Span = Span::seconds(15);

pub(super) struct Chronicle {
    subject: Subject,
    looks: Vec<Look>,
    /// Evidence from before this time has been thrown away.
    begins: Time,
    /// Stories from before this time are final, however recent.
    final_before: Time,
    published: Vec<Story>,
    due: Option<Time>,
}

impl Chronicle {
    pub(super) fn new(subject: Subject) -> Self {
        Self {
            subject,
            looks: Vec::new(),
            begins: Time::START,
            final_before: Time::START,
            published: Vec::new(),
            due: None,
        }
    }

    pub(super) fn is_about(&self, object: Name) -> bool {
        self.subject.object.id == object
    }

    pub(super) fn due(&self) -> Option<Time> {
        self.due
    }

    /// False if the claim is not about a change in this object's state.
    pub(super) fn report(&mut self, claim: &Claim, kind: &EventKind, reporter: AgentId, now: Time) -> bool {
        let object = self.subject.object;
        let Some(state) = state_after(claim, kind).filter(|_| claim.subject == object.subject()) else {
            return false;
        };
        let place = if state == ObjectState::HOME { Some(object.home) } else { claim.place };
        let noticed = claim.noticed(now);
        let is_of_same_moment =
            |look: &&Look| look.reporter == reporter && look.since == noticed && look.report.is_some();
        let look = Look {
            reporter,
            since: noticed,
            until: noticed,
            sequence: self.looks.iter().filter(is_of_same_moment).count(),
            state: Some(state),
            places: place.map(|place| [place; 2]),
            holder: claim.player.filter(|_| state == ObjectState::CARRIED),
            report: Some(claim.clone()),
            // The scoreboard has done that.
            judged_until: kind.scores.then_some(now),
            is_refuted: false,
        };
        self.add(look, now);
        true
    }

    pub(super) fn note(&mut self, spell: &Spell, reporter: AgentId, now: Time, records: &mut Records) {
        let (seen, until) = (spell.whereabouts, spell.through.min(now));
        let look = Look {
            reporter,
            since: if until - spell.since > LONGEST_SPELL { until } else { spell.since.min(until) },
            until,
            state: seen.map(|seen| seen.state),
            places: seen.map(|seen| [seen.position; 2]),
            holder: seen.and_then(|seen| seen.carrier),
            report: None,
            sequence: 0,
            judged_until: None,
            is_refuted: false,
        };
        if look.holder.is_some() {
            records.named(reporter, until + Span::TICK - look.since);
        }
        let last = self.looks.iter_mut().rfind(|last| last.reporter == reporter && last.report.is_none());
        let Some(last) =
            last.filter(|last| last.state == look.state && look.since == last.until + Span::TICK)
        else {
            return self.add(look, now);
        };
        if last.holder.zip(look.holder).is_some_and(|(before, now)| before != now) {
            records.slipped(reporter);
        }
        let has_moved = look.state != Some(ObjectState::CARRIED) && last.places != look.places;
        if last.holder != look.holder || has_moved {
            return self.add(look, now);
        }
        last.until = until;
        last.places = last.places.zip(look.places).map(|([first, _], [_, latest])| [first, latest]);
        // A longer look at a carrier may settle its name.
        if look.holder.is_some() {
            self.due.get_or_insert(now + JUDGED_AFTER);
        }
    }

    fn add(&mut self, look: Look, now: Time) {
        if self.looks.iter().filter(|other| other.reporter == look.reporter).count() < MAX_LOOKS_EACH {
            self.looks.push(look);
        }
        self.look_again_at(now + SETTLES_IN);
    }

    fn look_again_at(&mut self, time: Time) {
        self.due = Some(self.due.map_or(time, |due| due.min(time)));
    }

    fn forget(&mut self, is_old: impl Fn(&Look) -> bool) {
        let forgotten = self.looks.extract_if(.., |look| is_old(look));
        self.begins = forgotten.map(|look| look.until).fold(self.begins, Time::max);
    }

    /// Makes room for new evidence by closing the oldest stories early. The looks must be in order of time.
    fn make_room(&mut self, now: Time, records: &Records) {
        let mut later_looks = BTreeMap::new();
        let mut forget_before = Time::START;
        for look in self.looks.iter().rev().filter(|look| records.trusts(look.reporter)) {
            let count = later_looks.entry(look.reporter).or_insert(0);
            *count += 1;
            // A story that may still be waiting to go out stays open.
            if now - look.since <= WAITS_FOR_NAME {
                continue;
            }
            if *count > OPEN_LOOKS_EACH {
                self.final_before = self.final_before.max(look.since);
            }
            if *count > KEPT_LOOKS_EACH {
                forget_before = look.since;
                break;
            }
        }
        self.forget(|look| look.until < forget_before);
        self.published.retain(|story| story.claim.noticed(now) >= forget_before);
    }

    /// Puts the evidence in order and marks what is refuted. Gives the reporter of each piece that has just been
    /// borne out or refuted, and with a refuted one the place where the object was.
    pub(super) fn judge(&mut self, now: Time, checks: Checks) -> Vec<(AgentId, Option<Vec3>)> {
        self.due = None;
        self.forget(|look| now - look.until > KEPT_FOR);
        self.looks.sort_by_key(|look| {
            (look.since, look.state.is_none(), look.report.is_none(), look.sequence, look.reporter)
        });
        let home = self.subject.object.home;
        let place_of = |spell: Option<&Look>| Some(spell?.places.map_or(home, |[_, last]| last));
        let refuted_at: Vec<Option<Vec3>> =
            refutations(&self.looks, home, checks).into_iter().map(place_of).collect();
        let mut verdicts = Vec::new();
        for (place, refuted_at) in refuted_at.into_iter().enumerate() {
            self.looks[place].is_refuted = refuted_at.is_some();
            let look = &self.looks[place];
            // A spell counts only against its reporter, since most say that nothing is happening.
            if look.judged_until >= Some(look.until) || look.report.is_none() && refuted_at.is_none() {
                continue;
            } else if now - look.since < JUDGED_AFTER {
                self.look_again_at(look.since + JUDGED_AFTER);
                continue;
            }
            let bears_out = |other: &Look| {
                other.reporter != look.reporter && other.state == look.state && other.since == look.since
            };
            verdicts.extend(
                (refuted_at.is_some() || self.looks.iter().any(bears_out))
                    .then_some((look.reporter, refuted_at)),
            );
            self.looks[place].judged_until = Some(self.looks[place].until);
        }
        verdicts
    }

    /// The stories that are new, changed or withdrawn, by the evidence as it was last judged.
    pub(super) fn revise(
        &mut self,
        now: Time,
        is_end: bool,
        checks: Checks,
        next_id: &mut dyn FnMut() -> u64,
    ) -> Vec<Story> {
        let final_before = self.final_before;
        let is_open = |story: &Story| {
            let noticed = story.claim.noticed(now);
            noticed >= final_before && now - noticed <= OPEN_FOR
        };
        let (drafts, mut unmatched) = (self.drafts(now, checks), std::mem::take(&mut self.published));
        unmatched.retain(|story| now - story.claim.noticed(now) <= KEPT_FOR);
        // The surest matches go first, so that a story is not taken by its neighbour's draft.
        let mut pairs: Vec<(Draft, Option<Story>)> = drafts.into_iter().map(|draft| (draft, None)).collect();
        for fits in [Draft::is_same, Draft::is_redated, Draft::is_relabelled] {
            for (draft, earlier) in pairs.iter_mut().filter(|(_, earlier)| earlier.is_none()) {
                *earlier = unmatched
                    .iter()
                    .position(|story| fits(draft, story, checks))
                    .map(|place| unmatched.remove(place));
            }
        }
        let mut changed = Vec::new();
        for (draft, earlier) in pairs {
            let story = match earlier {
                Some(earlier) if !is_open(&earlier) => earlier,
                Some(earlier) => {
                    let story = Story { id: earlier.id, ..draft.story };
                    changed.extend((story != earlier).then(|| story.clone()));
                    story
                }
                None if !is_open(&draft.story) => continue,
                None if now < draft.ready_at && !is_end => {
                    self.look_again_at(draft.ready_at);
                    continue;
                }
                None => {
                    changed.push(Story { id: next_id(), ..draft.story });
                    changed[changed.len() - 1].clone()
                }
            };
            self.published.push(story);
        }
        for mut story in unmatched {
            if is_open(&story) && !std::mem::replace(&mut story.withdrawn, true) {
                changed.push(story.clone());
            }
            self.published.push(story);
        }
        self.make_room(now, checks.records);
        changed
    }

    fn drafts(&self, now: Time, checks: Checks) -> Vec<Draft> {
        let looks: Vec<&Look> = self
            .looks
            .iter()
            .filter(|look| !look.is_refuted && checks.records.trusts(look.reporter))
            .collect();
        let object = self.subject.object;
        let origin = match self.begins {
            Time::START => Stint::new(Some(object.state), Time::START, Some(object.home)),
            begins => Stint::new(None, begins, None),
        };
        let (stints, mut drafts) = (stints(origin, &looks, checks), Vec::new());
        for pair in stints.windows(2).filter(|pair| now - pair[1].first <= OPEN_FOR + NEWS_FOR) {
            let (before, after) = (&pair[0], &pair[1]);
            for story in (Gap { subject: &self.subject, before, after, looks: &looks, checks }).stories() {
                let may_get_name = story.claim.player.is_none()
                    && after.state == Some(ObjectState::CARRIED)
                    && now - after.last <= Span::seconds(1);
                let ready_at = after.first + if may_get_name { WAITS_FOR_NAME } else { SETTLES_IN };
                drafts.push(Draft {
                    story,
                    after: before.last,
                    until: after.last.max(after.first),
                    ready_at,
                });
            }
        }
        drafts
    }
}

/// A story as the evidence has it now.
struct Draft {
    story: Story,
    /// Its event came after this, and what followed lasted at least until that.
    after: Time,
    until: Time,
    ready_at: Time,
}

impl Draft {
    fn is_same(&self, story: &Story, _: Checks) -> bool {
        (self.story.claim.kind, self.story.claim.at) == (story.claim.kind, story.claim.at)
    }

    /// Late evidence has shown that it was noticed at another time.
    fn is_redated(&self, story: &Story, _: Checks) -> bool {
        self.story.claim.kind == story.claim.kind
            && story.claim.at.is_some_and(|at| at > self.after && at - self.until <= NEWS_FOR)
    }

    /// It was another kind of event that leaves the same state.
    fn is_relabelled(&self, story: &Story, checks: Checks) -> bool {
        let leaves =
            |claim: &Claim| checks.stage.rulebook.event(claim.kind).and_then(|kind| state_after(claim, kind));
        leaves(&self.story.claim) == leaves(&story.claim)
            && story.claim.at.is_some_and(|at| at > self.after && at <= self.until)
    }
}

/// The state in which a claim leaves its subject, if that can be told.
pub(in crate::editor) fn state_after(claim: &Claim, kind: &EventKind) -> Option<Name> {
    match kind.change?.1 {
        state if state == "side" => Side::named(claim.data.get("side")?.as_str()?).map(Side::name),
        state => (state != "any").then_some(state),
    }
}
