//! The editor of Fielding et al., section 5.3: verifies reports, publishes stories, and deploys reporters.
//!
//! A report goes to the `Verifier`, which turns it into a story. If the editor wants that kind of story, it waits
//! out the `Embargo` and is then published. Reports also update the [`Picture`], by which a [`Strategy`] gives
//! assignments to the reporters on the `Roster`.

mod checks;
mod chief;
mod crews;
mod embargo;
#[cfg(test)]
mod incident_tests;
mod picture;
mod predictive;
mod roster;
mod strategy;
#[cfg(test)]
mod tests;
mod tips;
mod verification;
pub mod weighing;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use chief::{Chief, MatchFile, Placing};
use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Name, Problem, Span, Stage};
pub use picture::{Belief, Picture};
pub use predictive::Predictive;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use strategy::{Correspondent, Dynamic, Mediated, Newsroom, Roam, Static, Strategy};
pub use verification::Verification;

use self::checks::Checks;
use self::crews::Crews;
use self::embargo::Embargo;
use self::roster::Roster;
use self::tips::Tips;
use self::verification::Verifier;
use crate::messages::{
    Assign, Brief, Muster, Notes, Recruit, Report, Sorry, SourceTrust, Status, Story, Sweep, Tip, Verdict,
    Watched,
};
use crate::runtime::{
    Context, FinishOrder, MAX_CLAIMS_PER_TICK, Maker, Message, Notion, Offer, OfferRule, On, Parts, Prepared,
    Role, Routes, Setup, Thoughts,
};

/// The viewer is shown at most this many orders, and this many beliefs.
const MAX_EXPLAINED: usize = 16;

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
    /// Whether it keeps a reporter with each team of a mediator that learns from its stories, ahead of its strategy.
    pub follows_tips: bool,
    /// The groups of editors whose stories it takes, as it takes reports.
    pub sources: Vec<Name>,
    #[serde(skip)]
    make_strategy: Prepared<Maker<dyn Strategy>>,
    #[serde(skip)]
    stage: Prepared<Arc<Stage>>,
}

impl Default for EditorConfig {
    fn default() -> Self {
        Self {
            strategy: "dynamic".into(),
            verification: Verification::default(),
            wants: None,
            players_of_interest: Vec::new(),
            embargo: Span::default(),
            follows_tips: true,
            sources: Vec::new(),
            make_strategy: Prepared::default(),
            stage: Prepared::default(),
        }
    }
}

/// The `editor` role.
pub struct Editor {
    verifier: Verifier,
    embargo: Embargo,
    /// The ids of the stories that have gone to the embargo.
    accepted_ids: BTreeSet<u64>,
    /// The kinds that it publishes, or `None` for all.
    wants: Option<Vec<Name>>,
    players_of_interest: Vec<Name>,
    picture: Picture,
    strategy: Box<dyn Strategy>,
    roster: Roster,
    crews: Crews,
    tips: Tips,
    checks: Checks,
}

impl Role for Editor {
    type Config = EditorConfig;
    const OFFER_RULES: &'static [OfferRule] = &[
        OfferRule::new(Offer::EDITOR)
            .requiring::<Report>()
            .searched_by_clients()
            .without_body()
            .finishing(FinishOrder::AfterSources)
            .without_event_annotations(),
        OfferRule::new(Offer::TIPS).requiring::<Tip>(),
        OfferRule::new(Offer::SWEEPS).requiring::<Sweep>(),
    ];

    fn part_names(key: &str, parts: &Parts) -> Option<Vec<Name>> {
        (key == "strategy").then(|| parts.catalogue::<dyn Strategy>().names())
    }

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
        if let Some(kinds) = &config.wants {
            let spelled_out =
                setup.setting.spell_out_kinds(kinds).map_err(|problem| problem.at_key("wants"))?;
            config.wants = Some(spelled_out);
        }
        setup.mention_players("players_of_interest", &config.players_of_interest);
        if config.follows_tips {
            setup.offers.push(Offer::TIPS);
        }
        if !setup.setting.stage.rulebook.incidents.is_empty() {
            setup.offers.push(Offer::SWEEPS);
        }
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
            accepted_ids: BTreeSet::new(),
            wants: config.wants.clone(),
            players_of_interest: config.players_of_interest.clone(),
            picture: Picture::new(config.stage.get()),
            strategy: config.make_strategy.get()(),
            roster: Roster::default(),
            crews: Crews::default(),
            tips: Tips::default(),
            checks: Checks::default(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Report>().on::<Notes>().on::<Status>().on::<Story>().on::<Sweep>();
        routes.sends::<Story>().sends::<Assign>().sends::<Brief>();
        routes.on::<Muster>().on::<Sorry>().sends::<Recruit>().sends::<Verdict>();
        routes.on::<Tip>().sends::<Tip>().sends::<Watched>().sends::<SourceTrust>();
    }

    fn step(&mut self, cx: &mut Context) {
        self.verify_stories(cx, false);
        self.publish_stories(cx, MAX_CLAIMS_PER_TICK);

        self.roster.refresh(cx);
        self.picture.refresh(cx.percept(), &cx.setting().stage);
        let mut crews_due = None;
        if self.strategy.wants_crews() {
            self.crews.step(&mut self.roster.reporters, cx);
            crews_due = self.crews.due();
        }
        self.deploy_reporters(cx);

        match [crews_due, self.tips.due(), self.verifier.due(), self.embargo.due()]
            .into_iter()
            .flatten()
            .min()
        {
            Some(time) => cx.sleep_until(time),
            None => cx.sleep(),
        }
    }

    fn explain(&self, _: &Context) -> Thoughts {
        let mut orders = Vec::new();
        for reporter in self.roster.reporters.iter().take(MAX_EXPLAINED) {
            orders.push(format!("{} to {}", reporter.id, reporter.assignment));
        }
        let mut beliefs = Vec::new();
        for belief in self.picture.objects().iter().take(MAX_EXPLAINED) {
            beliefs.push(Notion::new(belief.object, belief.state, Some(belief.position)).as_of(belief.time));
        }
        Thoughts { beliefs, ..Thoughts::doing(orders.join("; ")) }
    }

    fn finish(&mut self, cx: &mut Context) {
        self.verify_stories(cx, true);
        self.publish_stories(cx, usize::MAX);
        for (source, accuracy) in self.verifier.accuracies() {
            cx.record(SourceTrust { editor: cx.id(), source, accuracy });
        }
    }
}

impl Editor {
    /// Moves the wanted stories that are new or changed from the verifier to the embargo.
    fn verify_stories(&mut self, cx: &mut Context, is_last_step: bool) {
        let now = cx.time();
        let stage = &cx.setting().stage;
        self.verifier.read_scoreboard(cx.percept());
        if !cx.me().sources.is_empty() {
            self.verifier.merge_own_stories_as(cx.id());
        }
        for mut story in self.verifier.take_changed(now, is_last_step, stage, &mut || cx.next_number()) {
            let is_wanted = self.is_wanted(&story, cx);
            tracing::debug!(
                story = story.id, kind = %story.claim.kind, subject = %story.claim.subject, is_wanted,
                "has verified a story"
            );
            if !is_wanted {
                if !self.accepted_ids.contains(&story.id) {
                    continue;
                }
                // The story was accepted earlier, and has turned out to be of another kind, so it must not stand.
                story.withdrawn = true;
            }
            let is_new = self.accepted_ids.insert(story.id);
            self.embargo.hold(story, is_new, now);
        }
    }

    fn is_wanted(&self, story: &Story, cx: &Context) -> bool {
        let claim = &story.claim;
        if self.wants.as_ref().is_none_or(|kinds| kinds.contains(&claim.kind)) {
            return true;
        }
        let is_death = cx.setting().stage.rulebook.event(claim.kind).is_some_and(|kind| kind.is_death);
        is_death && cx.directory().is_among(claim.subject.into(), &self.players_of_interest)
    }

    /// Publishes up to `limit` stories whose embargo is over.
    fn publish_stories(&mut self, cx: &mut Context, limit: usize) {
        for story in self.embargo.release(cx.time(), cx.is_run_over(), limit) {
            tracing::debug!(
                story = story.id, kind = %story.claim.kind, subject = %story.claim.subject,
                status = ?story.status, withdrawn = story.withdrawn,
                "publishes a story"
            );
            cx.publish(story);
        }
    }

    fn deploy_reporters(&mut self, cx: &mut Context) {
        self.strategy.deploy(&mut Newsroom {
            time: cx.time(),
            stage: &cx.setting().stage,
            picture: &self.picture,
            reporters: &mut self.roster.reporters,
        });
        for place in self.verifier.take_places_to_check() {
            if self.roster.send_to_check(place, cx) {
                cx.count("editor.checks", 1.0);
            }
        }
        let mut urgent_jobs = self.tips.deploy(&self.roster.reporters, cx);
        let doubts = self.verifier.doubts(cx.time(), &cx.setting().stage);
        self.checks.deploy(doubts, &self.roster.reporters, &mut urgent_jobs, cx);
        self.roster.send_orders(&urgent_jobs, cx);
    }

    /// What the editor asks its reporters to send.
    fn brief(&self, cx: &Context) -> Brief {
        // A name of interest may be a player's or a group's. It is passed on as it is, along with any members.
        let mut players: Vec<AgentId> = self.players_of_interest.iter().map(|&name| name.into()).collect();
        for player in cx.directory().offering(Offer::PARTICIPANT).iter() {
            if self.players_of_interest.contains(&player.group) {
                players.push(player.id);
            }
        }
        Brief {
            kinds: self.wants.clone(),
            players,
            notes: self.verifier.wants_notes() || self.strategy.wants_notes(),
        }
    }
}

impl On<Muster> for Editor {
    fn on(&mut self, muster: &Muster, from: AgentId, _: &mut Context) {
        self.crews.update_crew(muster, from);
    }
}

/// A refused request for a crew needs no handling, since the editor retries it after a while.
impl On<Sorry> for Editor {
    fn on(&mut self, sorry: &Sorry, from: AgentId, _: &mut Context) {
        tracing::debug!(team = sorry.team, mediator = %from, "is refused a crew");
    }
}

impl On<Tip> for Editor {
    fn on(&mut self, tip: &Tip, from: AgentId, cx: &mut Context) {
        if cx.me().offers.contains(&Offer::TIPS) {
            self.tips.add(tip, from, cx);
            // An editor over editors may have no reporters of its own to send to a site.
            if self.roster.reporters.is_empty() && cx.setting().stage.sites.get(tip.subject).is_some() {
                let takers = cx.directory().offering(Offer::TIPS);
                let sources = takers.iter().filter(|editor| cx.me().sources.contains(&editor.group));
                cx.send_all(sources.map(|editor| editor.id).collect::<Vec<_>>(), *tip);
            }
        }
    }
}

impl On<Report> for Editor {
    fn on(&mut self, Report(claim): &Report, from: AgentId, cx: &mut Context) {
        tracing::debug!(%from, kind = %claim.kind, subject = %claim.subject, "receives a report");
        let now = cx.time();
        let stage = &cx.setting().stage;
        self.verifier.read_scoreboard(cx.percept());
        if cx.directory().profile(from).is_some_and(|sender| sender.offers.contains(&Offer::TRUTH)) {
            self.verifier.note_truth_teller(from);
        }
        let is_near = self.roster.may_have_seen(from, claim, cx);
        if self.verifier.add_incident_report(claim, from, is_near, now, stage) {
            return;
        }
        self.verifier.add_report(claim, from, now, stage);
        if self.verifier.trusts(from) {
            self.picture.add_report(claim, now, stage);
        }
    }
}

impl On<Notes> for Editor {
    fn on(&mut self, notes: &Notes, from: AgentId, cx: &mut Context) {
        for spell in &notes.spells {
            self.verifier.add_spell(spell, from, cx.time());
        }
        if self.verifier.trusts(from) {
            self.picture.add_notes(notes, from, cx.time());
        }
    }
}

impl On<Sweep> for Editor {
    fn on(&mut self, sweep: &Sweep, from: AgentId, cx: &mut Context) {
        self.verifier.add_sweep(sweep, from, cx.time());
    }
}

impl On<Story> for Editor {
    fn on(&mut self, story: &Story, from: AgentId, cx: &mut Context) {
        // A sender that has just left can no longer be looked up, and is taken to be a source.
        let is_source =
            cx.directory().profile(from).is_none_or(|sender| cx.me().sources.contains(&sender.group));
        if !is_source {
            cx.ignore(Name::fixed(Story::KIND), from);
            return;
        }
        tracing::debug!(
            %from, story = story.id, kind = %story.claim.kind, subject = %story.claim.subject,
            "receives another editor's story"
        );
        self.verifier.read_scoreboard(cx.percept());
        self.verifier.add_relayed_story(story, from, cx.time(), &cx.setting().stage);
    }
}

impl On<Status> for Editor {
    fn on(&mut self, status: &Status, from: AgentId, cx: &mut Context) {
        self.roster.record_status(*status, from, cx);
        if status.needs_brief {
            cx.send(from, self.brief(cx));
        }
    }
}
