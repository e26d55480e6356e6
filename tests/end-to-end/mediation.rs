//! The mediator in whole societies: learning, open markets, and its work with the press.

use crate::desk::Desk;

fn metric(desk: &Desk, arguments: &str, name: &str) -> f64 {
    desk.json(&format!("run --quiet {arguments}"))["metrics"][name].as_f64().unwrap()
}

const CHAIN: &str = r#"
world = { game = "free", space = "plane", duration = "40s" }
concepts = { draft = [], book = [] }
roles = { translator.outputs = ["draft"], printer = { inputs = ["draft"], outputs = ["book"] } }
requests.publish = { outputs = ["book"], judge = "deliveries" }

[agents]
mediator.role = "mediator"
client.role = "requester"
translators = { role = "provider", offers = ["translator"] }
printers = { role = "provider", offers = ["printer"] }
"#;

#[test]
fn the_sports_question_is_worked_out_from_what_the_requester_gives() {
    let desk = Desk::new();
    let printed = desk.run("run sports");
    assert!(printed.contains("atlas-2 as atlas") && printed.contains("best-city: Melbourne"), "{printed}");
    assert!(
        desk.run("run sports --set agents.interface.given.seasons=[2019,2019]").contains("best-city: Sydney")
    );
    assert!(desk.run("run sports --set agents.afl.quality=0").contains("No answer"));
}

#[test]
fn a_learner_beats_chance_and_what_it_learned_helps_another_run_from_the_start() {
    let desk = Desk::new();
    let late = |settings: &str| metric(&desk, &format!("bazaar {settings}"), "teams.late_success");
    assert!(late("") > late("--set agents.mediator.scorer=random --out watched") + 0.1);
    let brief = "bazaar --set world.duration=200s --set agents.mediator.exploration=0";
    let taught = metric(
        &desk,
        &format!("{brief} --set agents.mediator.experience=watched/experience.jsonl"),
        "teams.success",
    );
    assert!(taught > metric(&desk, brief, "teams.success"));
    desk.write("later.jsonl", desk.read("watched/experience.jsonl").replace("\"format\":1", "\"format\":2"));
    assert!(
        desk.attempt("check bazaar --set agents.mediator.experience=later.jsonl")
            .stderr
            .contains("later version")
    );
}

#[test]
fn under_churn_and_a_bad_network_nobody_is_booked_twice_and_threads_change_nothing() {
    let desk = Desk::new();
    desk.write("busy.toml", r#"
        extends = "bazaar"
        world.duration = "200s"
        network = { loss = 0.05, jitter = "300ms" }
        agents.customer = { count = 4, every = "1s", choose = ["mediator", "mediator", "likeliest", "cheapest"] }
        agents.mediator.alternates = 2
        agents.cutters = { churn = { stay = "10s", away = "3s" }, advert.cost = { uniform = [1, 3] } }"#);
    let digest = |threads: u32| {
        desk.json(&format!("run busy.toml --threads {threads} --trace --out {threads}"))["digest"].take()
    };
    assert_eq!(digest(1), digest(3));
    let (mut booked, mut replaced) = (std::collections::BTreeMap::new(), 0);
    for team in desk.lines("1/teams.jsonl").iter().filter(|team| team["terms"].is_object()) {
        replaced += usize::from(team["terms"]["replaced"].is_array());
        for member in team["terms"]["members"].as_array().unwrap() {
            let from = member["from"].as_f64().or(team["terms"]["from"].as_f64()).unwrap();
            assert!(
                booked
                    .insert(member["agent"].to_string(), team["ended"].as_f64().unwrap())
                    .is_none_or(|until| until <= from),
                "{team}"
            );
        }
    }
    assert!(replaced > 0 && booked.len() > 10);
    let kinds: Vec<_> =
        desk.lines("1/messages.jsonl").into_iter().map(|mut message| message["kind"].take()).collect();
    assert!(
        ["advertise", "recommend", "recruit", "sorry"].iter().all(|kind| kinds.contains(&(*kind).into()))
    );
}

#[test]
fn requesters_who_all_choose_the_same_team_each_get_one_like_it() {
    let settings =
        "bazaar --set world.duration=1s --set agents.customer.count=3 --set agents.customer.choose=likeliest";
    let sure = ["cutters", "joiners", "painters"]
        .map(|group| format!("--set agents.{group}.reliability=1"))
        .join(" ");
    assert_eq!(metric(&Desk::new(), &format!("{settings} {sure}"), "teams.formed"), 3.0);
}

#[test]
fn the_press_is_all_that_a_mediator_with_press_evidence_knows() {
    let desk = Desk::new();
    let raids = |evidence: &str, reporters: u32| {
        let out = format!("{evidence}{reporters}");
        desk.run(&format!("run -q --set world.duration=10m --set agents.mediator.evidence={evidence} --set agents.reporters.count={reporters} --out {out}"));
        let teams = desk.lines(&format!("{out}/teams.jsonl"));
        ["believed", "outcome"].map(|key| {
            teams.iter().filter(|team| team["request"] == "raid" && team[key] == "succeeded").count()
        })
    };
    assert!(matches!(raids("press", 0), [0, (1..)]));
    assert!(matches!(raids("press", 4), [(1..), (1..)]));
    assert!(matches!(raids("truth", 0), [believed, real] if believed == real && real > 0));
}

#[test]
fn a_mediated_editor_gets_crews_and_the_mediator_learns_to_pass_over_a_reporter_that_never_answers() {
    let desk = Desk::new();
    let settings = "--set agents.editor.strategy=mediated --set agents.reporters.count=5 --set agents.reporters.reliability=[0,1,1,1,1]";
    let leads = |crew: &serde_json::Value| {
        crew["candidates"][0]["slots"]
            .as_array()
            .is_some_and(|slots| slots.iter().any(|slot| slot[0] == "reporters-1"))
    };
    // One match has too few crews to tell learning from luck.
    let mut crews = Vec::new();
    for seed in 1..=5 {
        let arguments = format!("{settings} --no-replay --seed {seed} --out {seed}");
        assert!(metric(&desk, &arguments, "coverage.reports") > 0.75);
        let mut own = desk.lines(&format!("{seed}/teams.jsonl"));
        own.retain(|team| team["request"] == "crew");
        let first = own.iter().min_by_key(|crew| crew["team"].as_u64()).unwrap();
        assert_eq!(first["candidates"][0]["roles"][1], serde_json::json!(["pursuer", "pursuer"]));
        assert!(leads(first));
        crews.extend(own);
    }
    assert!(crews.iter().filter(|crew| crew["outcome"] == "succeeded").count() > 30);
    // Of three who are free, two lead, so by chance it would lead two crews in three. It leads about one.
    assert!(2 * crews.iter().filter(|crew| leads(crew)).count() < crews.len());
}

#[test]
fn a_chaser_asks_for_a_societys_own_request_to_get_the_flag_back() {
    let desk = Desk::new();
    let request = "[requests.recover]\noutputs = ['base-held']\nsuccess = 'flag-return'\ndeadline = '30s'";
    desk.write("my.toml", format!("extends = 'newsroom'\nagents.reporters.count = 0\n{request}"));
    desk.run("run my.toml --no-replay --out out");
    assert!(desk.lines("out/teams.jsonl").iter().any(|team| team["request"] == "recover"));
}

#[test]
fn a_slip_that_would_look_like_bad_luck_is_named_once() {
    let desk = Desk::new();
    desk.write("chain.toml", CHAIN);
    for (settings, warning) in [
        ("agents.mediator.count=0", "had no mediator to ask"),
        ("agents.mediator.scorer=oracle", "nobody stated anything"),
        ("agents.translators.count=0", "for lack of book, draft on the green side: add a group"),
        ("agents.translators.side=red", "not from red"),
        ("agents.client.side=red", "on the red side"),
    ] {
        let warnings = desk.attempt(&format!("run chain.toml --set {settings}")).stderr;
        assert_eq!(warnings.matches(warning).count(), 1, "{settings}: {warnings}");
    }
}

#[test]
fn nothing_is_amiss_where_the_mediator_or_a_provider_is_only_late() {
    let desk = Desk::new();
    desk.write("chain.toml", CHAIN);
    let oracle = "agents.mediator.scorer=oracle --set agents.translators.disclose=true";
    for settings in ["agents.mediator.join=15s", &format!("{oracle} --set agents.translators.join=15s")] {
        let finished = desk.attempt(&format!("run chain.toml --set {settings}"));
        assert!(finished.status == Some(0) && !finished.stderr.contains("WARN"), "{}", finished.stderr);
    }
}

#[test]
fn an_embargo_that_outlasts_a_mediators_wait_for_the_press_is_warned_of() {
    let desk = Desk::new();
    let warns = |evidence: &str, embargo: &str| {
        let settings =
            format!("--set agents.mediator.evidence={evidence} --set agents.editor.embargo={embargo}");
        desk.attempt(&format!("run --set world.duration=1s {settings}"))
            .stderr
            .contains("shorten the `embargo`")
    };
    assert_eq!([warns("press", "5s"), warns("press", "4s"), warns("members", "5s")], [true, false, false]);
}

#[test]
fn requests_and_adverts_that_make_no_sense_are_refused() {
    let desk = Desk::new();
    for (settings, part) in [
        ("bazaar --set agents.cutters.quality=1.2", "from 0 to 1"),
        ("bazaar --set agents.cutters.advert.reliability=2", "agents.cutters.advert.reliability"),
        ("bazaar --set agents.cutters.answers.joined=1", "choose from: cut"),
        ("bazaar --set agents.customer.request=jbo", "did you mean `job`"),
        ("bazaar --set requests.job.inputs=[cut,joined,painted]", "no team is needed"),
        ("bazaar --set requests.job.judge=requester", "`job` needs verdicts"),
        ("bazaar --set agents.mediator.smoothing=0", "out of range"),
        ("newsroom --set requests.raid.judge=deliveries", "would not be used"),
    ] {
        desk.refuses(&format!("run {settings}"), &[part]);
    }
}

#[test]
fn a_team_that_names_no_site_leaves_the_choice_to_the_bombs_carrier() {
    let desk = Desk::new();
    desk.write(
        "my.toml",
        "extends = 'newsroom'\nworld = { game = 'bomb', rules = { attackers = 'red', fuse = '1s' } }\n\
         requests.push.outputs = ['bomb-planted']\n\
         [agents]\nred.count = 1\nblue.count = 0\nreporters.count = 0\n\
         general = { role = 'requester', side = 'red', request = 'push', every = '1s' }",
    );
    desk.run("run my.toml -q --no-replay --out out");
    let teams = desk.lines("out/teams.jsonl");
    assert!(
        teams.iter().filter(|team| team["subject"].is_null() && team["outcome"] == "succeeded").count() > 10
    );
    let events = desk.lines("out/events.jsonl");
    for site in ["site-1", "site-2"] {
        assert!(
            events.iter().filter(|event| event["kind"] == "bomb-plant" && event["subject"] == site).count()
                > 5
        );
    }
}

#[test]
fn a_distance_is_warned_of_if_its_request_never_has_a_place() {
    let warnings = |keys: &str| {
        Desk::new().attempt(&format!("run -q --no-replay --set world.duration=2m {keys}")).stderr
    };
    let placeless = warnings("--set world.game=deathmatch --set requests.hunt.within=5");
    assert!(placeless.contains("`requests.hunt.within` had no effect"), "{placeless}");
    assert!(!warnings("--set requests.raid.within=5").contains("had no effect"));
}
