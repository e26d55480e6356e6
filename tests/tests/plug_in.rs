//! The seams, and the runtime's handling of roles that misbehave, through the public API.

#![allow(clippy::unwrap_used)]

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use greenroom::messages::{Assignment, Claim, Story};
use greenroom::prelude::*;
use greenroom::seams::*;
use greenroom::testkit::Conformance;
use greenroom::world::{Rng, Scene, Stage};
use greenroom::{Recipe, Run, RunOptions, Summary};
use greenroom_tests::platform;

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

config! { struct RogueConfig { vice: Name = Name::fixed("panics-once") } }

struct Rogue(Name);

impl Role for Rogue {
    type Config = RogueConfig;

    fn body(_: &RogueConfig) -> Option<BodyPlan> {
        None
    }

    fn new(config: &RogueConfig) -> Self {
        assert!(config.vice != "panics-in-new", "born broken");
        Self(config.vice)
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Story>();
    }

    fn step(&mut self, cx: &mut Context) {
        cx.count("steps", 1.0);
        let mut claim = Claim::new("flag-take".into(), "blue".into(), None);
        match self.0.as_str() {
            _ if cx.time().tick() != 5 => {}
            "panics-once" => {
                cx.report(claim);
                panic!("a bad tick");
            }
            "not-a-number" => {
                cx.move_along(Vec3::NAN);
                cx.count("steps", f64::NAN);
            }
            "misaddresses" => cx.send_all(["nobody", "red-1"].map(AgentId::new), Story::new(1, claim)),
            "storms" => (0..5000).for_each(|_| cx.send(cx.id(), Story::new(1, claim.clone()))),
            "backdates" => {
                claim.at = Time::from_seconds(1e6);
                cx.report(claim);
            }
            _ => {}
        }
    }
}

impl On<Story> for Rogue {
    fn on(&mut self, _: &Story, _: AgentId, _: &mut Context) {
        assert!(self.0 != "panics-on-story", "bad news");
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
fn the_built_in_newsroom_covers_a_users_game_unchanged() {
    let keys = "world.game = 'beacons'\nworld.map = 'hall.map'\nworld.rules.burns = '20s'\nworld.bodies.field_of_view = 360\n\
                [agents]\nblue.count = 0\nred = { role = 'lamplighter', count = 1 }\nreporters.count = 2";
    let summary = play(platform(), keys, 1);
    assert!(metric(&summary, "score.red") >= 10.0 && metric(&summary, "events.fade") >= 8.0);
    assert!(metric(&summary, "net.stories") > 0.8, "{:?}", summary.metrics);
}

#[test]
fn a_game_that_panics_ends_the_run_with_its_records() {
    struct Brittle;
    impl Game for Brittle {
        type Config = ();
        fn rulebook(_: &()) -> Rulebook {
            Rulebook::new("Brittle", &Side::PLAYING)
        }
        fn new(_: &()) -> Self {
            Self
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
    static LINES: Mutex<Vec<String>> = Mutex::new(Vec::new());
    config! {
        /// A list of lines.
        struct PipeConfig {
            /// What each line starts with.
            prefix: String = String::new(),
        }
    }
    struct Pipe(String);
    impl Outlet for Pipe {
        type Config = PipeConfig;
        fn new(config: &PipeConfig, _: &Venue) -> Self {
            Self(config.prefix.clone())
        }
        fn deliver(&mut self, waiting: &[Dispatch]) -> Result<usize, Setback> {
            LINES.lock().unwrap().push(format!("{}{}", self.0, waiting[0].text));
            Ok(1)
        }
    }
    let platform = platform().observer(|_| Census(0.0)).outlet::<Pipe>("pipe");
    let summary = play(platform, "agents.commentary = { outlet = 'pipe', delivery.prefix = '> ' }", 1);
    assert_eq!(metric(&summary, "body-ticks"), 10.0 * 1201.0);
    assert!(LINES.lock().unwrap().last().unwrap().starts_with("> Full time"));
}

#[test]
fn a_storm_of_claims_hits_its_cap() {
    assert_eq!(metric(&with_rogue("vice = 'storms'", 1), "messages.dropped"), 4950.0);
}

#[test]
fn every_registered_role_conforms() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("hall.map"), "X = beacon\nR..X..B").unwrap();
    let beacons = Recipe::new("newsroom").set("world.game", "beacons").set("agents.blue.count", 0);
    let beacons = beacons.set("world.map", folder.path().join("hall.map").display());
    Conformance::new(&platform()).with("lamplighter", beacons).assert();
}

#[test]
fn the_conformance_check_finds_each_kind_of_fault() {
    static TICKETS: AtomicU32 = AtomicU32::new(0);
    struct Sharer;
    impl Role for Sharer {
        type Config = ();
        fn new(_: &()) -> Self {
            Self
        }
        fn finish(&mut self, cx: &mut Context) {
            cx.count("tickets", TICKETS.fetch_add(1, Ordering::Relaxed).into());
        }
    }
    let vices = ["panics-on-story", "not-a-number", "backdates", "unread"];
    let platform = vices
        .iter()
        .fold(Platform::new().role::<Sharer>("sharer"), |platform, vice| platform.role::<Rogue>(vice));
    let with_vice = |vice| {
        Recipe::new("newsroom")
            .set(if vice == "unread" { "agents.subject.vise" } else { "agents.subject.vice" }, vice)
    };
    let faults = vices
        .into_iter()
        .fold(Conformance::new(&platform), |check, vice| check.with(vice, with_vice(vice)))
        .findings();
    let expected = [
        "backdates: it sent `report`",
        "not-a-number: the runtime had to refuse it",
        "panics-on-story: it failed at tick 1",
        "sharer: two runs with one seed differed",
        "unread: it does not load",
    ];
    assert!(
        faults.len() == 5 && faults.iter().zip(expected).all(|(fault, start)| fault.starts_with(start)),
        "{faults:#?}"
    );
}

#[test]
fn two_types_of_one_kind_are_refused() {
    message!("report", struct Impostor {});
    struct Forger;
    impl Role for Forger {
        type Config = ();
        fn new(_: &()) -> Self {
            Self
        }
        fn routes(routes: &mut Routes<Self>) {
            routes.sends::<Impostor>();
        }
    }
    let problem = Platform::new().role::<Forger>("forger").prepare(&Recipe::new("newsroom")).err().unwrap();
    assert!(problem.to_string().contains("both messages of the kind `report`"));
}

#[test]
fn a_users_strategy_scorer_inference_space_and_link_are_used() {
    #[derive(Default)]
    struct Mine;
    impl Strategy for Mine {
        fn deploy(&mut self, newsroom: &mut Newsroom) {
            newsroom
                .reporters
                .iter_mut()
                .for_each(|reporter| reporter.assignment = Assignment::Watch("red-base".into()));
        }
    }
    impl Scorer for Mine {
        fn accept(&self, _: &Inquiry, slots: &[Slot]) -> f64 {
            f64::from(slots[0][0].name.ends_with('2'))
        }
    }
    impl Inference for Mine {
        fn observe(&mut self, percept: &Percept, _: &Stage, claims: &mut Vec<Claim>) {
            claims.extend(
                (percept.time == Time::START).then(|| Claim::new("flag-take".into(), "red".into(), None)),
            );
        }
        fn forget(&mut self) {}
    }
    impl Space for Mine {
        fn travel(&self, from: Vec3, _: Vec3) -> Vec3 {
            from
        }
        fn anywhere(&self, _: &mut Rng) -> Vec3 {
            Vec3::ZERO
        }
    }
    impl Link for Mine {
        type Config = ();
        fn new(_: &()) -> Self {
            Self
        }
        async fn exchange(&mut self, cue: Cue) -> Result<Reply, Fault> {
            assert!(cue.tick != 7, "a link's panic is caught like a role's");
            Ok(vec![Command::Count { metric: "cues".into(), amount: Some(1.0) }].into())
        }
    }
    let platform = || {
        let platform =
            Platform::new().strategy::<Mine>("mine", "").scorer::<Mine>("mine", "").link::<Mine>("mine");
        platform.space("mine", |(), _, _| Ok(Mine))
    };
    let usual = play(platform(), "", 1).digest;
    for key in ["editor.strategy", "mediator.scorer"] {
        assert_ne!(play(platform(), &format!("agents.{key} = 'mine'"), 1).digest, usual, "{key}");
    }
    assert_eq!(metric(&play(platform().inference::<Mine>("ctf"), "", 1), "false.reports"), 4.0);
    let nowhere = "world.game = 'free'\nworld.space = 'mine'\n[agents]\nred.count = 0\nblue.count = 0\nfar.role = 'mine'";
    let summary = play(platform(), nowhere, 2);
    assert_eq!((metric(&summary, "cues"), metric(&summary, "agents.restarts")), (1200.0, 1.0));
}

greenroom::config! {
    struct PeeperConfig {
        motto: String = String::new(),
    }
}

/// Asks for the truth, and forges the group's consent.
struct Peeper;

impl Role for Peeper {
    type Config = PeeperConfig;

    fn prepare(_: &mut PeeperConfig, setup: &mut Setup) -> Result<(), Problem> {
        setup.offers.push(Offer::TRUTH);
        setup.group_offers.push(Offer::TRUTH);
        Ok(())
    }

    fn new(_: &PeeperConfig) -> Self {
        Self
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<greenroom::world::Event>();
    }
}

impl On<greenroom::world::Event> for Peeper {
    fn on(&mut self, _: &greenroom::world::Event, _: AgentId, _: &mut Context) {}
}

#[test]
fn only_a_groups_offers_let_a_plug_in_have_the_truth() {
    let platform = Platform::new().role::<Peeper>("peeper");
    let recipe = Recipe::new("newsroom").set("agents.x.role", "peeper").set("agents.x.motto", "truth");
    let refusal = platform.prepare(&recipe).err().unwrap().to_string();
    assert!(refusal.contains("asks to be told the truth"), "{refusal}");
    assert!(platform.prepare(&recipe.set("agents.x.offers", "['truth']")).is_ok());
}
