//! The game `incidents` from the command line: the town, a user's own kinds, and unreliable reporters.

use std::path::Path;

use serde_json::{Value, json};

use crate::desk::Desk;
use crate::manual::blocks;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/data");
const LIARS: &str = "--set agents.reporters.lies=[3,3,0,0,0,0,0,0]";

/// Ten minutes of the town.
fn town(desk: &Desk, settings: &str, out: &str) -> impl Fn(&str) -> f64 + use<> {
    let summary = desk.json(&format!("run town --no-replay --set world.duration=10m {settings} --out {out}"));
    assert_eq!(summary["failures"], json!([]));
    move |metric| summary["metrics"][metric].as_f64().unwrap_or_else(|| panic!("no {metric}"))
}

#[test]
fn the_towns_records_agree_and_every_condition_faces_the_same_incidents() {
    let desk = Desk::new();
    let outbreaks = |out: &str| -> Vec<Value> {
        let events = desk.lines(&format!("{out}/events.jsonl"));
        events.into_iter().filter(|event| event["data"]["spread"] == false).collect()
    };
    let mediated = town(&desk, "", "mediated");
    let incidents = desk.lines("mediated/incidents.jsonl");
    let resolved = incidents.iter().filter(|incident| incident["outcome"] == "resolved").count() as f64;
    assert_eq!(
        (incidents.len() as f64, resolved),
        (mediated("incidents.total"), mediated("incidents.resolved"))
    );
    assert_eq!(mediated("teams.succeeded"), resolved);
    assert!(
        resolved >= 10.0 && mediated("incidents.seconds_to_story") < mediated("incidents.seconds_to_team")
    );
    for metric in
        ["teams.misjudged", "false.stories", "bodies.stuck", "messages.undeliverable", "agents.restarts"]
    {
        assert_eq!(mediated(metric), 0.0, "{metric}");
    }
    let report = desk.read("mediated/report.html");
    assert!(report.contains("incidents resolved") && !report.contains("is blue<"));

    let alone = town(&desk, "--set agents.mediator.count=0", "alone");
    assert!(alone("incidents.resolved") >= 10.0 && alone("teams.formed") == 0.0);
    let blind = town(&desk, "--set agents.reporters.count=0", "blind");
    assert!(2.0 * blind("incidents.resolved") < resolved);
    assert_eq!(outbreaks("mediated"), outbreaks("alone"));
    assert_eq!(outbreaks("mediated"), outbreaks("blind"));
}

#[test]
fn a_doctor_stands_in_for_a_medic_who_does_not_come_and_a_repeated_request_gets_one_team() {
    let desk = Desk::new();
    // With few doctors, a medic is often the nearest, and is asked first.
    let doctors = "--set agents.medics.reliability=0 --set agents.doctors.role=participant \
                   --set agents.doctors.side=red --set agents.doctors.count=2 --set agents.doctors.offers=['doctor']";
    let metric = town(&desk, &format!("{doctors} --set agents.dispatcher.network.loss=0.4"), "doctors");
    let teams = desk.lines("doctors/teams.jsonl");
    let has_role = |members: &Value, role: &str| {
        members.as_array().into_iter().flatten().any(|member| member["role"] == role)
    };
    let let_down: Vec<_> =
        teams.iter().filter(|team| has_role(&team["terms"]["replaced"], "medic")).collect();
    assert!(let_down.iter().any(|team| has_role(&team["terms"]["members"], "doctor")));
    assert!(metric("messages.lost") > 0.0 && metric("teams.requested") <= metric("incidents.reported"));
}

#[test]
fn no_role_fails_in_a_town_with_churn_a_bad_network_and_erring_reporters() {
    let desk = Desk::new();
    let churn = "churn = { stay = '40s', away = '10s' }";
    let groups = ["pumps", "ladders", "medics", "police", "reporters", "editor", "dispatcher", "mediator"];
    let agents: String = groups.iter().map(|group| format!("{group}.{churn}\n")).collect();
    desk.write(
        "rough.toml",
        format!(
            "extends = 'town'\nnetwork = {{ loss = 0.1, jitter = '1s' }}\n\
             world = {{ duration = '5m', size = 250, bodies = {{ solid = true, field_of_view = 100 }} }}\n\
             [agents]\n{agents}reporters.misses = 0.2\nreporters.mistakes = 0.3\nreporters.lies = 2"
        ),
    );
    let mut resolved = 0;
    for (seed, verification) in ["at-once", "confirmation", "logic", "weighed"].into_iter().enumerate() {
        let command = format!(
            "run rough.toml --no-replay --seed {seed} --set agents.editor.verification={verification}"
        );
        let summary = desk.json(&command);
        assert_eq!(summary["metrics"]["agents.restarts"], 0, "{verification}");
        resolved += summary["metrics"]["incidents.resolved"].as_u64().unwrap();
        assert_eq!(
            summary["digest"],
            desk.json(&format!("{command} --threads 3"))["digest"],
            "{verification}"
        );
    }
    assert!(resolved >= 4, "{resolved}");
}

#[test]
fn a_mediator_keeps_its_teams_when_a_fifth_of_all_messages_are_lost() {
    let desk = Desk::new();
    let replaced = |retries: u8| {
        let network = format!("--set network.loss=0.2 --set network.retries={retries}");
        let metric = town(&desk, &network, &format!("retries-{retries}"));
        metric("teams.replaced") / metric("teams.formed")
    };
    assert!(replaced(3) < 0.6 * replaced(0));
}

#[test]
fn a_least_confidence_that_no_story_can_meet_or_miss_is_warned_of() {
    let desk = Desk::new();
    let run = "run town --no-replay --set world.duration=2m --set agents.dispatcher.least_confidence=0.6";
    let warns = |verification: &str| {
        desk.attempt(&format!("{run} --set agents.editor.verification={verification}"))
            .stderr
            .contains("`least_confidence` did nothing")
    };
    assert!(warns("logic") && !warns("weighed"));
}

#[test]
fn an_editor_that_weighs_finds_the_liars() {
    let desk = Desk::new();
    let weighed = town(&desk, LIARS, "weighed");
    let at_once = town(&desk, &format!("{LIARS} --set agents.editor.verification=at-once"), "at-once");
    assert!(2.0 * weighed("teams.wasted") < at_once("teams.wasted"));
    assert!(desk.lines("weighed/stories.jsonl").iter().all(|story| story["confidence"].is_f64()));
    let mut trust = desk.lines("weighed/trust.jsonl");
    trust.sort_by(|one, other| one["accuracy"].as_f64().partial_cmp(&other["accuracy"].as_f64()).unwrap());
    let mut least_trusted = [&trust[0]["source"], &trust[1]["source"]].map(|name| name.as_str().unwrap());
    least_trusted.sort();
    assert_eq!(least_trusted, ["reporters-1", "reporters-2"]);
}

#[test]
fn the_hospital_and_the_manuals_society_repeat_on_any_number_of_threads() {
    let desk = Desk::new();
    desk.write("flood.toml", &blocks("incidents", "toml")[0]);
    for society in ["hospital", "hospital --set agents.coordinator.count=0", "flood.toml"] {
        let run = |threads| {
            desk.json(&format!("run {society} --no-replay --set world.duration=10m --threads {threads}"))
        };
        let summary = run(1);
        assert!(summary["metrics"]["incidents.resolved"].as_f64().unwrap() >= 2.0, "{society}");
        assert_eq!(summary["digest"], run(3)["digest"], "{society}");
    }
}

#[test]
fn reporters_miss_mistake_and_lie_in_any_game() {
    let desk = Desk::new();
    for game in ["ctf", "deathmatch", "domination"] {
        let metrics = |settings: &str| {
            let command =
                format!("run --no-replay --set world.game={game} --set world.duration=3m {settings}");
            let metrics = desk.json(&command)["metrics"].clone();
            move |metric: &str| metrics[metric].as_f64().unwrap()
        };
        let wrong = |run: &dyn Fn(&str) -> f64| run("false.reports") + run("misnamed.reports");
        let honest = metrics("");
        assert_eq!(metrics("--set agents.reporters.misses=1")("reports"), 0.0, "{game}");
        assert!(wrong(&metrics("--set agents.reporters.mistakes=1")) > wrong(&honest) + 3.0, "{game}");
        let lied_to = metrics("--set agents.reporters.lies=5 --set agents.editor.verification=weighed");
        assert!(wrong(&lied_to) > wrong(&honest) + 20.0, "{game}");
    }
}

#[test]
fn mistakes_in_a_society_of_incidents_are_named() {
    let desk = Desk::new();
    for (setting, parts) in [
        ("agents.ladders.count=0", &["world.rules.kinds.fire.needs", "supplies `height`"][..]),
        ("world.rules.kinds.fire.needs.watter=1", &["did you mean `water`"]),
        ("agents.police.count=1", &["takes 2", "has 1"]),
        ("world.rules.kinds.fire.lasts=5", &["lasts", "uniform"]),
        ("world.rules.kinds.fire.at=bed", &["`bed` mark"]),
        ("agents.pumps.station=fire-statoin", &["fire-station"]),
        ("agents.pumps.skill=expert", &["`skill` would not be used"]),
        ("agents.reporters.reliability=0.5", &["`reliability` would not be used", "`misses`"]),
        ("agents.reporters.watchers_pursue=false", &["`watchers_pursue` would not be used"]),
        ("agents.reporters.avoids_fire=true", &["`avoids_fire` would not be used"]),
    ] {
        desk.refuses(&format!("check town --set {setting}"), parts);
    }
    desk.refuses("check newsroom --set agents.red.quality=0.5", &["has no incidents"]);
    for (setting, warning) in [
        ("agents.dispatcher.count=0", "nobody will ask the mediator"),
        ("world.rules.kinds.fire.every=1s", "less often than `every` says"),
        ("world.rules.kinds.crash.carry.to=clinic", "no `clinic` mark"),
    ] {
        assert!(desk.attempt(&format!("check town --set {setting}")).stderr.contains(warning), "{setting}");
    }
}

#[test]
#[ignore = "reads outside data"]
fn the_town_plays_on_real_maps_and_nobody_is_stuck() {
    let desk = Desk::new();
    for (file, bounds) in
        [("Helsinki.osm.pbf", "--set world.bounds=[24.9395,60.1675,24.9505,60.1715]"), ("village.osm", "")]
    {
        desk.write(file, std::fs::read(Path::new(DATA).join("osm").join(file)).unwrap());
        let out = format!("on-{file}");
        let metric = town(&desk, &format!("--set world.map={file} {bounds}"), &out);
        assert!(metric("incidents.resolved") >= 10.0 && metric("bodies.stuck") == 0.0, "{file}");
        assert!(desk.read(&format!("{out}/report.html")).contains("OpenStreetMap"));
    }
}
