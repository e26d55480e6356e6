//! The editor of Fielding et al., section 5.3: verifies reports, publishes stories, and deploys reporters.

mod chief;
mod crews;
mod embargo;
mod picture;
mod predictive;
mod staff;
mod strategy;
#[cfg(test)]
mod tests;
mod verification;

use std::collections::BTreeSet;
use std::sync::Arc;

use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Name, Problem, Span, Stage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use chief::{Chief, MatchFile, Placing};
pub use picture::{Belief, Picture};
pub use predictive::Predictive;
pub use strategy::{Correspondent, Dynamic, Mediated, Newsroom, Roam, Static, Strategy};
pub use verification::Verification;

use self::crews::Crews;
use self::embargo::Embargo;
use self::staff::Staff;
use self::verification::Verifier;
use crate::messages::{Assign, Brief, Muster, Notes, Recruit, Report, Sorry, Status, Story, Verdict};
use crate::runtime::{
    Context, FinishOrder, MAX_CLAIMS_PER_TICK, Maker, Message, Notion, Offer, OfferRule, On, Prepared, Role,
    Routes, Setup, Thoughts,
};

/// Verifies reports, publishes them as stories, and tells reporters where to go.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EditorConfig {
    /// How it deploys reporters. See `greenroom list strategies`.
    pub strategy: String,
    /// When it publishes.
    pub verification: Verification,
    /// The kinds that it asks for and publishes, if not the game's own. `key` stands for the key events, and
    /// reporters can add `kill`, `quote` and `gathering`.
    pub wants: Option<Vec<Name>>,
    /// The players, or groups of them, whose every death it wants.
    pub players_of_interest: Vec<Name>,
    /// For how long it holds each story back.
    pub embargo: Span,
    /// The groups of editors whose stories it takes, as it takes reports.
    pub sources: Vec<Name>,
    #[serde(skip)]
    make_strategy: Prepared<Maker<dyn Strategy>>,
    #[serde(skip)]
    stage: Prepared<Arc<Stage>>,
}

impl Default for EditorConfig {
    fn default() -> Self {
        let (verification, wants, players_of_interest, embargo, sources, make_strategy, stage) =
            Default::default();
        Self {
            strategy: "dynamic".into(),
            verification,
            wants,
            players_of_interest,
            embargo,
            sources,
            make_strategy,
            stage,
        }
    }
}

/// The `editor` role.
pub struct Editor {
    verifier: Verifier,
    embargo: Embargo,
    /// The ids of the stories that have gone to the embargo.
    passed: BTreeSet<u64>,
    wants: Option<Vec<Name>>,
    players_of_interest: Vec<Name>,
    picture: Picture,
    strategy: Box<dyn Strategy>,
    staff: Staff,
    crews: Crews,
}

impl Role for Editor {
    type Config = EditorConfig;
    const OFFER_RULES: &'static [OfferRule] =
        &[OfferRule::new(Offer::EDITOR).finishing(FinishOrder::AfterSources).without_event_annotations()];

    fn prepare(config: &mut EditorConfig, setup: &mut Setup) -> Result<(), Problem> {
        let strategies = setup.parts.catalogue::<dyn Strategy>();
        let maker = strategies.get(&config.strategy).map_err(|problem| problem.at_key("strategy"))?;
        config.make_strategy.set(maker.clone());
        config.stage.set(setup.setting.stage.clone());
        if config.wants.as_ref().is_some_and(Vec::is_empty) && config.players_of_interest.is_empty() {
            let problem = Problem::new("an editor that wants nothing would publish nothing");
            return Err(problem
                .help("list some kinds, such as [\"key\"], or leave the key out")
                .at_key("wants"));
        }
        let spelled_out = config.wants.as_ref().map(|kinds| setup.setting.spell_out_kinds(kinds));
        config.wants = spelled_out.transpose().map_err(|problem| problem.at_key("wants"))?;
        setup.mention_players("players_of_interest", &config.players_of_interest);
        setup.sources.clone_from(&config.sources);
        Ok(())
    }

    fn body(_: &EditorConfig) -> Option<BodyPlan> {
        None
    }

    fn new(config: &EditorConfig) -> Self {
        Self {
            verifier: Verifier::new(config.verification, config.stage.get()),
            embargo: Embargo::new(config.embargo),
            passed: BTreeSet::new(),
            wants: config.wants.clone(),
            players_of_interest: config.players_of_interest.clone(),
            picture: Picture::new(config.stage.get()),
            strategy: config.make_strategy.get()(),
            staff: Staff::default(),
            crews: Crews::default(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Report>().on::<Notes>().on::<Status>().on::<Story>();
        routes.sends::<Story>().sends::<Assign>().sends::<Brief>();
        routes.on::<Muster>().on::<Sorry>().sends::<Recruit>().sends::<Verdict>();
    }

    fn step(&mut self, cx: &mut Context) {
        self.publish(cx, false);
        let (time, stage) = (cx.time(), cx.setting().stage.as_ref());
        self.staff.call_the_roll(cx);
        self.picture.refresh(cx.percept(), stage);
        let reporters = &mut self.staff.reporters;
        let shift_ends = self.strategy.wants_crews().then(|| self.crews.keep(reporters, cx)).flatten();
        self.strategy.deploy(&mut Newsroom { time, stage, picture: &self.picture, reporters });
        for place in self.verifier.take_doubts() {
            if self.staff.send_to_look(place, cx) {
                cx.count("editor.checks", 1.0);
            }
        }
        self.staff.send_orders(cx);
        match [shift_ends, self.verifier.due(), self.embargo.due()].into_iter().flatten().min() {
            Some(time) => cx.sleep_until(time),
            None => cx.sleep(),
        }
    }

    fn explain(&self, _: &Context) -> Thoughts {
        let orders = self
            .staff
            .reporters
            .iter()
            .take(16)
            .map(|reporter| format!("{} to {}", reporter.id, reporter.assignment));
        let notion = |belief: &Belief| {
            Notion::new(belief.object, belief.state, Some(belief.position)).as_of(belief.time)
        };
        Thoughts {
            beliefs: self.picture.objects().iter().take(16).map(notion).collect(),
            ..Thoughts::doing(orders.collect::<Vec<_>>().join("; "))
        }
    }

    fn finish(&mut self, cx: &mut Context) {
        self.publish(cx, true);
    }
}

impl Editor {
    fn publish(&mut self, cx: &mut Context, is_last: bool) {
        let (now, stage) = (cx.time(), &cx.setting().stage);
        self.verifier.read_scoreboard(cx.percept());
        if !cx.me().sources.is_empty() {
            self.verifier.count_among_sources(cx.id());
        }
        for mut story in self.verifier.take_changed(now, is_last, stage, &mut || cx.next_number()) {
            let is_death = stage.rulebook.event(story.claim.kind).is_some_and(|kind| kind.is_death);
            let is_wanted = self.wants.as_ref().is_none_or(|kinds| kinds.contains(&story.claim.kind))
                || is_death && cx.directory().is_among(story.claim.subject.into(), &self.players_of_interest);
            // One that was passed, and has turned out to be of another kind, must not stand.
            story.withdrawn |= !is_wanted;
            if is_wanted || self.passed.contains(&story.id) {
                let is_new = self.passed.insert(story.id);
                self.embargo.hold(story, is_new, now);
            }
        }
        let most = if is_last { usize::MAX } else { MAX_CLAIMS_PER_TICK };
        self.embargo.release(now, cx.is_run_over(), most).into_iter().for_each(|story| cx.publish(story));
    }

    fn brief(&self, cx: &Context) -> Brief {
        let everybody = cx.directory().offering(Offer::PARTICIPANT);
        let of_groups = everybody.iter().filter(|player| self.players_of_interest.contains(&player.group));
        let mut players: Vec<AgentId> = self.players_of_interest.iter().map(|&name| name.into()).collect();
        players.extend(of_groups.map(|player| player.id));
        Brief {
            kinds: self.wants.clone(),
            players,
            notes: self.verifier.wants_notes() || self.strategy.wants_notes(),
        }
    }
}

impl On<Muster> for Editor {
    fn on(&mut self, muster: &Muster, from: AgentId, _: &mut Context) {
        self.crews.mustered(muster, from);
    }
}

/// It asks again in a while.
impl On<Sorry> for Editor {
    fn on(&mut self, _: &Sorry, _: AgentId, _: &mut Context) {}
}

impl On<Report> for Editor {
    fn on(&mut self, Report(claim): &Report, from: AgentId, cx: &mut Context) {
        let (now, stage) = (cx.time(), &cx.setting().stage);
        self.verifier.read_scoreboard(cx.percept());
        if cx.directory().profile(from).is_some_and(|sender| sender.offers.contains(&Offer::TRUTH)) {
            self.verifier.note_truth_teller(from);
        }
        self.verifier.report(claim, from, now, stage);
        if self.verifier.trusts(from) {
            self.picture.take_report(claim, now, stage);
        }
    }
}

impl On<Notes> for Editor {
    fn on(&mut self, notes: &Notes, from: AgentId, cx: &mut Context) {
        notes.spells.iter().for_each(|spell| self.verifier.note(spell, from, cx.time()));
        if self.verifier.trusts(from) {
            self.picture.take_notes(notes, from, cx.time());
        }
    }
}

impl On<Story> for Editor {
    fn on(&mut self, story: &Story, from: AgentId, cx: &mut Context) {
        // One that has just left can no longer be looked up.
        if cx.directory().profile(from).is_some_and(|sender| !cx.me().sources.contains(&sender.group)) {
            return cx.ignore(Name::fixed(Story::KIND), from);
        }
        self.verifier.read_scoreboard(cx.percept());
        self.verifier.relay(story, from, cx.time(), &cx.setting().stage);
    }
}

impl On<Status> for Editor {
    fn on(&mut self, status: &Status, from: AgentId, cx: &mut Context) {
        self.staff.hear(*status, from, cx);
        if status.needs_brief {
            cx.send(from, self.brief(cx));
        }
    }
}
