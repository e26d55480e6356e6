//! From reports to stories, by one of three policies (Fielding et al., sections 3.2 and 5.3).

mod chronicle;
mod desk;
mod disputes;
mod gaps;
mod record;
mod scoreboard;
#[cfg(test)]
mod tests;
mod timeline;

use std::collections::BTreeSet;

use glam::Vec3;
use greenroom_world::{AgentId, Percept, Span, Stage, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) use chronicle::state_after;

use self::chronicle::{Chronicle, SETTLES_IN};
use self::desk::Desk;
use self::record::Records;
use self::scoreboard::Scoreboard;
use crate::messages::{Claim, Spell, Story, StoryStatus};
use crate::subjects::subjects;

/// When an editor publishes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verification {
    /// As soon as one reporter says so.
    AtOnce,
    /// Once two reporters agree.
    Confirmation,
    /// What must have happened, by the game's rules, the scoreboard and all that trusted reporters saw.
    #[default]
    Logic,
}

pub(super) struct Verifier {
    policy: Verification,
    /// For every report that no chronicle takes.
    desk: Desk,
    /// Under `logic` the desk's stories wait as long as a chronicle's, so that those of one moment stay in order.
    desk_due: Option<Time>,
    chronicles: Vec<Chronicle>,
    /// Where other editors are sources, its own chronicles are merged with them under this name.
    among_sources: Option<AgentId>,
    scoreboard: Scoreboard,
    records: Records,
    /// The reporters that offer `truth`, and so never mistake a name.
    truth_tellers: BTreeSet<AgentId>,
    /// Where a look might settle something.
    doubts: Vec<Vec3>,
}

/// What a chronicle checks its evidence against.
#[derive(Clone, Copy)]
struct Checks<'a> {
    stage: &'a Stage,
    scoreboard: &'a Scoreboard,
    records: &'a Records,
}

impl Checks<'_> {
    /// The least time in which a player gets from one place to another, allowing for error and for fast players.
    fn travel(&self, from: Option<Vec3>, to: Option<Vec3>) -> Span {
        let (space, physics) = (&self.stage.space, &self.stage.physics);
        let slack = 2.0 + 4.0 * physics.position_noise;
        let metres = from.zip(to).map_or(0.0, |(from, to)| space.distance(from, to) - slack);
        Span::millis((1000.0 * metres / (1.1 * physics.speed)) as u64)
    }
}

impl Verifier {
    pub(super) fn new(policy: Verification, stage: &Stage) -> Self {
        let followed = subjects(stage).into_iter().filter(|_| policy == Verification::Logic);
        let (desk, scoreboard, records, doubts) = Default::default();
        Self {
            policy,
            desk,
            desk_due: None,
            among_sources: None,
            chronicles: followed.map(Chronicle::new).collect(),
            scoreboard,
            records,
            truth_tellers: BTreeSet::new(),
            doubts,
        }
    }

    /// Says that the editor of this name takes other editors' stories.
    pub(super) fn count_among_sources(&mut self, own_name: AgentId) {
        self.among_sources = Some(own_name);
    }

    /// Says that this reporter offers `truth`.
    pub(super) fn note_truth_teller(&mut self, reporter: AgentId) {
        self.truth_tellers.insert(reporter);
    }

    pub(super) fn wants_notes(&self) -> bool {
        !self.chronicles.is_empty()
    }

    pub(super) fn trusts(&self, reporter: AgentId) -> bool {
        self.records.trusts(reporter)
    }

    /// Call it before anything else in a tick.
    pub(super) fn read_scoreboard(&mut self, percept: &Percept) {
        self.scoreboard.read(percept);
    }

    pub(super) fn report(&mut self, claim: &Claim, reporter: AgentId, now: Time, stage: &Stage) {
        let kind = stage.rulebook.event(claim.kind);
        if self.policy == Verification::Logic && kind.is_some_and(|kind| kind.scores) {
            let is_borne_out = self.scoreboard.put_down_to(claim.noticed(now));
            self.records.judge(reporter, is_borne_out);
            if !is_borne_out {
                return;
            }
        }
        if self.policy != Verification::Logic {
            return self.desk.file(claim, reporter, now, &stage.rulebook);
        }
        let mut chronicles = self.chronicles.iter_mut();
        let is_taken =
            kind.is_some_and(|kind| chronicles.any(|chronicle| chronicle.report(claim, kind, reporter, now)));
        if is_taken || !self.records.trusts(reporter) {
            return;
        }
        self.desk_due.get_or_insert(now + SETTLES_IN);
        if kind.is_some_and(|kind| kind.is_death) {
            let checks = Checks { stage, scoreboard: &self.scoreboard, records: &self.records };
            self.desk.file_death(claim, reporter, now, self.truth_tellers.contains(&reporter), checks);
        } else {
            self.desk.file(claim, reporter, now, &stage.rulebook);
        }
    }

    pub(super) fn note(&mut self, spell: &Spell, reporter: AgentId, now: Time) {
        if let Some(chronicle) = self.chronicles.iter_mut().find(|chronicle| chronicle.is_about(spell.object))
        {
            chronicle.note(spell, reporter, now, &mut self.records);
        }
    }

    /// Takes another editor's story as one more source.
    pub(super) fn relay(&mut self, story: &Story, editor: AgentId, now: Time, stage: &Stage) {
        let scores = stage.rulebook.event(story.claim.kind).is_some_and(|kind| kind.scores);
        if self.policy != Verification::Logic
            || !scores
            || self.scoreboard.put_down_to(story.claim.noticed(now))
        {
            self.desk.relay(story, editor, now, &stage.rulebook);
        }
    }

    /// The stories that are new, changed or withdrawn, oldest first. At the end nothing waits for more evidence.
    pub(super) fn take_changed(
        &mut self,
        now: Time,
        is_end: bool,
        stage: &Stage,
        next_id: &mut dyn FnMut() -> u64,
    ) -> Vec<Story> {
        let Self { policy, desk, desk_due, chronicles, scoreboard, records, doubts, among_sources, .. } =
            self;
        let mut changed = Vec::new();
        for chronicle in
            chronicles.iter_mut().filter(|chronicle| is_end || chronicle.due().is_some_and(|due| due <= now))
        {
            for (reporter, refuted_at) in chronicle.judge(now, Checks { stage, scoreboard, records }) {
                records.judge(reporter, refuted_at.is_none());
                doubts.extend(refuted_at);
            }
            changed.extend(chronicle.revise(now, is_end, Checks { stage, scoreboard, records }, next_id));
        }
        if let Some(own_name) = *among_sources {
            changed.drain(..).for_each(|story| desk.relay(&story, own_name, now, &stage.rulebook));
        }
        desk_due.take_if(|due| is_end || *due <= now);
        let passes =
            |story: &Story| *policy != Verification::Confirmation || story.status == StoryStatus::Confirmed;
        let (filed, held) =
            if desk_due.is_none() { desk.take_changed(passes, next_id) } else { Default::default() };
        changed.extend(filed);
        changed.sort_by_key(|story| story.claim.at);
        if *policy != Verification::AtOnce {
            let disputed = changed.iter().filter(|story| story.status == StoryStatus::Conflicting);
            doubts.extend(disputed.chain(&held).filter_map(|story| story.claim.place));
        }
        changed
    }

    /// When to call [`take_changed`](Self::take_changed) again, even if nothing more comes in.
    pub(super) fn due(&self) -> Option<Time> {
        self.chronicles.iter().filter_map(Chronicle::due).chain(self.desk_due).min()
    }

    pub(super) fn take_doubts(&mut self) -> Vec<Vec3> {
        std::mem::take(&mut self.doubts)
    }
}
