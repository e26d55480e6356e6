//! The editor of Fielding et al., section 5.3: merges reports into stories, and deploys reporters.

mod crews;
mod desk;
mod strategy;

use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Problem};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use strategy::{Correspondent, Dynamic, Mediated, Newsroom, Roam, Static, Strategy};

use self::crews::Crews;
use self::desk::Desk;
use crate::messages::{Assign, Muster, Recruit, Report, Sorry, Status, Story, Verdict};
use crate::runtime::{Context, Maker, Offer, On, Prepared, Role, Routes, Setup};

/// Merges reports into stories, and tells reporters where to go.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EditorConfig {
    /// How it deploys reporters. See `greenroom list strategies`.
    pub strategy: String,
    #[serde(skip)]
    make_strategy: Prepared<Maker<dyn Strategy>>,
}

impl Default for EditorConfig {
    fn default() -> Self {
        Self { strategy: "dynamic".into(), make_strategy: Prepared::default() }
    }
}

/// The `editor` role.
pub struct Editor {
    desk: Desk,
    crews: Crews,
    strategy: Box<dyn Strategy>,
    /// Those who have sent a status, in order of name.
    reporters: Vec<Correspondent>,
    /// Those whose latest status shows an order that is not the one in force.
    to_remind: Vec<AgentId>,
}

impl Role for Editor {
    type Config = EditorConfig;

    fn prepare(config: &mut EditorConfig, setup: &mut Setup) -> Result<(), Problem> {
        let maker =
            setup.parts.strategies.get(&config.strategy).map_err(|problem| problem.at_key("strategy"))?;
        config.make_strategy.set(maker.clone());
        Ok(())
    }

    fn body(_: &EditorConfig) -> Option<BodyPlan> {
        None
    }

    fn new(config: &EditorConfig) -> Self {
        let strategy = config.make_strategy.get()();
        Self {
            desk: Desk::default(),
            crews: Crews::default(),
            strategy,
            reporters: Vec::new(),
            to_remind: Vec::new(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Report>().on::<Status>().sends::<Story>().sends::<Assign>();
        routes.on::<Muster>().on::<Sorry>().sends::<Recruit>().sends::<Verdict>();
    }

    fn step(&mut self, cx: &mut Context) {
        self.finish(cx);
        let present = cx.directory().offering(Offer::REPORTER);
        self.reporters
            .retain(|reporter| present.binary_search_by_key(&reporter.id, |profile| profile.id).is_ok());
        let shift_ends =
            self.strategy.wants_crews().then(|| self.crews.keep(&mut self.reporters, cx)).flatten();
        let before: Vec<_> = self.reporters.iter().map(|reporter| reporter.order).collect();
        let (time, stage) = (cx.time(), cx.setting().stage.as_ref());
        self.strategy.deploy(&mut Newsroom { time, stage, reporters: &mut self.reporters });
        for (reporter, order) in self.reporters.iter().zip(before) {
            if reporter.order != order || self.to_remind.contains(&reporter.id) {
                cx.send(reporter.id, Assign { assignment: reporter.order });
            }
        }
        self.to_remind.clear();
        match shift_ends {
            Some(time) => cx.sleep_until(time),
            None => cx.sleep(),
        }
    }

    fn finish(&mut self, cx: &mut Context) {
        self.desk.take_changed(|| cx.next_number()).into_iter().for_each(|story| cx.publish(story));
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
    fn on(&mut self, report: &Report, from: AgentId, cx: &mut Context) {
        self.desk.file(&report.0, from, cx.time(), &cx.setting().stage.rulebook);
    }
}

impl On<Status> for Editor {
    fn on(&mut self, status: &Status, from: AgentId, cx: &mut Context) {
        self.crews.heard_from(from, cx.time());
        let place =
            self.reporters.binary_search_by_key(&from, |reporter| reporter.id).unwrap_or_else(|place| {
                self.reporters.insert(
                    place,
                    Correspondent { id: from, status: *status, order: status.assigned, post: None },
                );
                place
            });
        self.reporters[place].status = *status;
        if status.assigned != self.reporters[place].order {
            self.to_remind.push(from);
        }
    }
}
