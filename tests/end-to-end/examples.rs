//! The Rust examples, built into this binary from the files that users run.

#![allow(dead_code, reason = "each example has a `main` of its own")]

#[path = "../../platform/examples/flocking/main.rs"]
mod flocking;
#[path = "../../platform/examples/gossip/gossip.rs"]
mod gossip;
#[path = "../../platform/examples/medic/main.rs"]
mod medic;
#[path = "../../platform/examples/rescue/main.rs"]
mod rescue;

use greenroom::prelude::*;
use greenroom::testkit::{Conformance, rehearse};
use greenroom::world::Sighting;
use greenroom::{Recipe, Run, RunOptions, Summary};

use crate::desk::Desk;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");

fn play(platform: &Platform, recipe: Recipe) -> (Summary, Desk) {
    let (society, desk) =
        (platform.prepare(&recipe).unwrap_or_else(|problem| panic!("{problem}")), Desk::new());
    assert_eq!(society.warnings(), [""; 0]);
    let summary = Run::start(&society, RunOptions::new().out(desk.path("run"))).unwrap().play().unwrap();
    assert!(summary.is_whole() && summary.metrics.get("messages.undeliverable") == Some(0.0), "{summary:?}");
    (summary, desk)
}

#[track_caller]
fn assert_at_least(summary: &Summary, floors: &[(&str, f64)]) {
    for &(metric, floor) in floors {
        assert!(summary.metrics.get(metric) >= Some(floor), "{metric} is {:?}", summary.metrics.get(metric));
    }
}

#[test]
fn the_tutorials_role_does_in_rhai_what_it_does_in_rust() {
    let platform = Platform::new().role::<gossip::Gossip>("gossip");
    let [rust, script] = ["rust", "script"]
        .map(|name| play(&platform, Recipe::new(format!("{EXAMPLES}/gossip/{name}.toml"))).0);
    assert_at_least(&rust, &[("told", 4.0)]);
    assert_eq!((&rust.digest, rust.metrics.get("told")), (&script.digest, script.metrics.get("told")));
}

#[test]
fn medics_are_recruited_into_raids_and_their_heals_are_reported_and_scored() {
    let (summary, desk) = play(&medic::platform(), Recipe::new("medic"));
    assert_at_least(
        &summary,
        &[("events.heal", 10.0), ("coverage.heal.stories", 0.1), ("events.flag-capture", 3.0)],
    );
    let teams = desk.lines("run/teams.jsonl");
    let raids: Vec<_> =
        teams.iter().filter(|team| team["request"] == "raid" && team["terms"].is_object()).collect();
    assert!(
        raids.len() > 5 && raids.iter().all(|raid| raid["terms"]["members"].to_string().contains("medics-"))
    );
}

#[test]
fn rescuers_form_teams_and_the_built_in_newsroom_covers_them() {
    let (summary, desk) = play(&rescue::platform(), Recipe::new("rescue"));
    assert_at_least(&summary, &[("score.red", 10.0), ("teams.succeeded", 8.0), ("net.stories", 0.4)]);
    let teams = desk.lines("run/teams.jsonl");
    let team = teams.iter().find(|team| team["believed"] == "succeeded").unwrap();
    assert_eq!([0, 1, 2].map(|slot| &team["terms"]["members"][slot]["role"]), ["scout", "digger", "carrier"]);
}

#[test]
fn birds_align_only_if_they_steer() {
    let alignment = |recipe| play(&flocking::platform(), recipe).0.metrics.get("alignment").unwrap();
    let straight = ["cohere", "separate", "match"]
        .iter()
        .fold(Recipe::new("flocking"), |recipe, key| recipe.set(&format!("agents.birds.{key}"), 0));
    let (steering, straight) = (alignment(Recipe::new("flocking")), alignment(straight));
    assert!(steering > 0.4 && straight.abs() < 0.2, "{steering} {straight}");
}

#[test]
fn a_bird_steers_by_the_models_formula() {
    let mut bird =
        rehearse::<flocking::Bird>(&flocking::platform(), &Recipe::new("flocking"), Side::Green, "").unwrap();
    let own = bird.step().action().movement;
    let (near, far) = (Vec3::new(0.5, 0.0, 0.0), Vec3::new(0.0, 4.0, 0.0));
    bird.percept.sightings =
        [near, far].map(|place| Sighting::new(None, Side::Green, place, Vec3::ZERO)).to_vec();
    bird.percept.sightings[1].velocity = Vec3::Y * 10.0;
    let expected = (own + (0.03 * (near + far) - 0.015 * near + 0.05 * Vec3::Y) / 2.0).normalize();
    assert!(bird.step().action().movement.distance(expected) < 1e-6);
}

#[test]
fn the_examples_roles_conform() {
    let newsroom = || Recipe::new("newsroom");
    let platform = medic::platform().role::<gossip::Gossip>("gossip").role::<flocking::Bird>("bird");
    let script = newsroom().set("agents.subject.file", format!("{EXAMPLES}/newsdesk/reporter.rhai"));
    Conformance::new(&platform).with("script", script).assert();
    Conformance::new(&rescue::platform()).assert();
}
