//! The seams, and the runtime's handling of roles that misbehave, through the public API.

#![allow(clippy::unwrap_used)]

use std::sync::mpsc;

use greenroom::messages::{Claim, Story};
use greenroom::prelude::*;
use greenroom::seams::{Dispatch, Field, Game, Observer, Outlet, Records, Rulebook, Rules};
use greenroom::world::Scene;
use greenroom::{Recipe, Run, RunOptions, Summary};
use greenroom_tests::platform;
use schemars::JsonSchema;
use serde::Deserialize;

/// Plays two minutes of the newsroom, with more keys and with `hall.map` beside it.
fn play(platform: Platform, keys: &str, threads: usize) -> Summary {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("society.toml");
    std::fs::write(&file, format!("extends = 'newsroom'\nworld.duration = '2m'\n{keys}")).unwrap();
    std::fs::write(folder.path().join("hall.map"), "X = beacon\nR.....\n.X..X.\n.....B").unwrap();
    let society = platform.prepare(&Recipe::new(file)).unwrap_or_else(|problem| panic!("{problem}"));
    Run::start(&society, RunOptions::new().threads(threads).out(folder.path().join("run")))
        .unwrap()
        .play()
        .unwrap()
}

fn metric(summary: &Summary, name: &str) -> f64 {
    summary.metrics.get(name).unwrap_or_else(|| panic!("no metric {name}"))
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Vice {
    #[default]
    PanicsOnce,
    PanicsInNew,
    PanicsOnStory,
    NotANumber,
    Misaddresses,
    Backdates,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct RogueConfig {
    vice: Vice,
}

struct Rogue(Vice);

impl Role for Rogue {
    type Config = RogueConfig;

    fn body(_: &RogueConfig) -> Option<BodyPlan> {
        None
    }

    fn new(config: &RogueConfig) -> Self {
        assert!(config.vice != Vice::PanicsInNew, "born broken");
        Self(config.vice)
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Story>();
    }

    fn step(&mut self, cx: &mut Context) {
        cx.count("steps", 1.0);
        let mut claim = Claim::new("flag-take".into(), "blue".into(), None);
        match self.0 {
            _ if cx.time().tick() != 5 => {}
            Vice::PanicsOnce => {
                cx.report(claim);
                panic!("a bad tick");
            }
            Vice::NotANumber => {
                cx.move_along(Vec3::NAN);
                cx.count("steps", f64::NAN);
            }
            Vice::Misaddresses => cx.send_all(["nobody", "red-1"].map(AgentId::new), Story::new(1, claim)),
            Vice::Backdates => {
                claim.at = Time::from_seconds(1e6);
                cx.report(claim);
            }
            _ => {}
        }
    }
}

impl On<Story> for Rogue {
    fn on(&mut self, _: &Story, _: AgentId, _: &mut Context) {
        assert!(self.0 != Vice::PanicsOnStory, "bad news");
    }
}

fn with_rogue(keys: &str, threads: usize) -> Summary {
    play(platform().role::<Rogue>("rogue"), &format!("[agents.rogue]\nrole = 'rogue'\n{keys}"), threads)
}

#[test]
fn a_role_that_panics_is_restarted_and_counted_and_its_tick_is_dropped() {
    let undisturbed = play(platform(), "", 1);
    for threads in [1, 3] {
        let summary = with_rogue("", threads);
        assert!(summary.is_whole());
        assert_eq!((metric(&summary, "agents.restarts"), metric(&summary, "steps")), (1.0, 1199.0));
        assert_eq!(summary.digest, undisturbed.digest, "the report made before the panic must not count");
    }
}

#[test]
fn a_panic_in_a_handler_is_caught_too() {
    let summary = with_rogue("vice = 'panics-on-story'\noffers = ['presenter']\nmax_restarts = 1000", 2);
    assert!(summary.is_whole() && metric(&summary, "agents.restarts") >= 2.0);
}

#[test]
fn a_role_that_keeps_failing_is_retired_and_the_run_still_finishes() {
    let summary = with_rogue("vice = 'panics-in-new'\nmax_restarts = 2", 1);
    assert_eq!(
        (summary.ticks, metric(&summary, "agents.restarts"), metric(&summary, "agents.retired")),
        (1200, 2.0, 1.0)
    );
    assert!(!summary.is_whole());
    assert!(
        summary.failures[0].cause.contains("plug_in.rs")
            && summary.failures[0].cause.ends_with("born broken")
    );
}

#[test]
fn numbers_that_are_not_finite_and_letters_that_nobody_takes_are_counted() {
    let summary = with_rogue("vice = 'not-a-number'", 1);
    assert_eq!((metric(&summary, "agents.rejected"), metric(&summary, "steps")), (2.0, 1200.0));
    assert_eq!(metric(&with_rogue("vice = 'misaddresses'", 1), "messages.undeliverable"), 2.0);
}

#[test]
fn a_claim_cannot_be_dated_after_it_is_made() {
    let summary = with_rogue("vice = 'backdates'", 1);
    assert_eq!(
        (metric(&summary, "false.reports.rogue"), metric(&summary, "coverage.reports.rogue")),
        (1.0, 0.0)
    );
}

#[test]
fn a_users_role_exchanges_its_own_messages() {
    let keys = "world.map = 'hall.map'\nworld.bodies.field_of_view = 360\n\
                [agents]\nred.count = 0\nblue.count = 0\nreporters.count = 0\n\
                crowd = { role = 'gossip', count = 2, heat = [9, 1] }";
    let summary = play(platform(), keys, 2);
    assert_eq!((metric(&summary, "heat"), metric(&summary, "messages.undeliverable")), (18.0, 0.0));
}

#[test]
fn the_built_in_newsroom_covers_a_users_game_unchanged() {
    let keys = "world.game = 'beacons'\nworld.map = 'hall.map'\nworld.rules.burns = '20s'\nworld.bodies.field_of_view = 360\n\
                [agents]\nblue.count = 0\nred = { role = 'lamplighter', count = 1 }\nreporters.count = 2";
    let summary = play(platform(), keys, 1);
    assert!(metric(&summary, "score.red") >= 10.0 && metric(&summary, "events.fade") >= 8.0);
    assert!(metric(&summary, "net.stories") > 0.8, "{:?}", summary.metrics);
}

#[test]
fn a_game_that_panics_ends_the_run_with_its_records() {
    #[derive(Default, Deserialize, JsonSchema)]
    struct Brittle {}
    impl Game for Brittle {
        type Config = Self;
        fn rulebook(_: &Self) -> Rulebook {
            Rulebook::new("Brittle", &Side::PLAYING)
        }
        fn new(_: &Self) -> Self {
            Self {}
        }
    }
    impl Rules for Brittle {
        fn tick(&mut self, field: &mut Field) {
            assert!(field.time().tick() < 10);
        }
    }
    let summary = play(platform().game::<Brittle>("brittle"), "world.game = 'brittle'", 1);
    assert_eq!((summary.ticks, summary.cut_short, summary.failures[0].agent), (9, true, None));
}

#[test]
fn a_users_observer_sees_the_truth_and_a_users_outlet_gets_the_commentary() {
    struct Census(f64);
    impl Observer for Census {
        fn scene(&mut self, scene: &Scene, records: &mut Records) {
            self.0 += scene.bodies.len() as f64;
            records.set("body-ticks", self.0);
        }
    }
    struct Pipe(mpsc::Sender<String>);
    impl Outlet for Pipe {
        fn deliver(&mut self, dispatch: &Dispatch) -> std::io::Result<()> {
            self.0.send(dispatch.text.clone()).map_err(std::io::Error::other)
        }
    }
    let (sender, lines) = mpsc::channel();
    let platform = platform().observer(|_| Census(0.0)).outlet("pipe", "", move |_| Pipe(sender.clone()));
    let summary = play(platform, "agents.commentary.outlet = 'pipe'", 1);
    assert_eq!(metric(&summary, "body-ticks"), 10.0 * 1201.0);
    assert!(lines.try_iter().last().unwrap().starts_with("Full time"));
}
