//! Tests that what is registered, and not what is built in, decides how a society loads.

use std::sync::Arc;

use greenroom_agents::person::Person;
use greenroom_agents::runtime::{Context, Offer, OfferRule, Role, Setup};
use greenroom_engine::run::Guests;
use greenroom_world::bodies::Physics;
use greenroom_world::games::{Field, Rulebook, Rules};
use greenroom_world::spaces::Plane;
use greenroom_world::{Name, Problem, Side, Stage};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::messages::Story;
use crate::seams::Scenario;
use crate::{Platform, Recipe, RoleOptions, Run, RunOptions};

fn refusal(platform: &Platform, recipe: &Recipe) -> String {
    platform.prepare(recipe).err().expect("the society should be refused").to_string()
}

/// A scenario in which red scores in every tick.
#[derive(Clone, Deserialize, JsonSchema)]
struct Orchard {
    apples: i64,
}

impl Scenario for Orchard {
    type Config = Self;

    fn stage(config: &Self, physics: Physics) -> Result<Stage, Problem> {
        Problem::check_range("apples", config.apples, 1..=10)?;
        Stage::new(Arc::new(Plane::new(10.0)), physics, Rulebook::new("Orchard", &[Side::Red]))
    }

    fn rules(config: &Arc<Self>) -> Box<dyn Rules> {
        Box::new(Self::clone(config))
    }
}

impl Rules for Orchard {
    fn tick(&mut self, field: &mut Field) {
        field.score(Side::Red, self.apples);
    }
}

/// Offers `archive`, and asks for the truth.
struct Spy;

impl Role for Spy {
    type Config = ();
    const OFFER_RULES: &'static [OfferRule] = &[OfferRule::new(Name::fixed("archive")).requiring::<Story>()];

    fn prepare(_: &mut (), setup: &mut Setup) -> Result<(), Problem> {
        setup.offers.push(Offer::TRUTH);
        Ok(())
    }

    fn new(_: &()) -> Self {
        Self
    }

    fn step(&mut self, _: &mut Context) {}
}

fn with_orchard() -> Platform {
    let society = "world.duration = '1s'\norchard.apples = 3\nagents.editor.role = 'editor'";
    Platform::new().scenario::<Orchard>("orchard").society("harvest", society)
}

#[test]
fn a_registered_scenario_supplies_the_stage_and_the_rules() {
    let platform = with_orchard();
    let society = platform.prepare(&Recipe::new("harvest")).unwrap();
    assert_eq!(society.setting().game, "orchard");
    assert_eq!(society.scenario::<Orchard>().unwrap().apples, 3);
    assert_eq!(society.resolved["orchard"], json!({ "apples": 3 }));
    assert!(platform.schema()["properties"]["orchard"]["properties"]["apples"].is_object());

    let mut run = Run::start(&society, RunOptions::new()).unwrap();
    while run.tick().unwrap() {}
    assert_eq!(run.scene().scores.of(Side::Red), 30);
}

#[test]
fn a_registered_society_replaces_the_built_in_of_its_name() {
    for name in ["town", "empty"] {
        let platform = Platform::new().society(name, "agents.desk.role = 'editor'");
        let society = platform.prepare(&Recipe::new(name)).unwrap();
        let agents: Vec<String> = society.agents().map(|profile| profile.id.to_string()).collect();
        assert_eq!(agents, ["desk"], "{name}");
    }
}

#[test]
fn a_mistake_beside_a_scenario_names_its_key() {
    let platform = with_orchard();
    let cases = [
        (Recipe::new("harvest").set("orchard.apples", 0), "orchard.apples"),
        (Recipe::new("harvest").set("world.game", "ctf"), "an orchard's world has no other key"),
        (Recipe::new("tomb").set("orchard.apples", 1), "[adventure] already describes the world"),
    ];
    for (recipe, expected) in cases {
        let refusal = refusal(&platform, &recipe);
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
fn the_truth_goes_with_a_roles_registration_and_not_with_its_name() {
    let recipe = Recipe::new("newsroom").set("agents.spy.role", "omniscient");
    assert!(Platform::new().prepare(&recipe).is_ok());
    let impostor = Platform::new().role::<Spy>("omniscient");
    assert!(refusal(&impostor, &recipe).contains("asks to be told the truth"));
    let allowed = Platform::new().role_with::<Spy>("omniscient", RoleOptions::new().open_about_truth());
    assert!(allowed.prepare(&recipe).is_ok());
}

#[test]
fn a_declared_offer_is_open_to_any_role_that_takes_its_message() {
    let platform = Platform::new().role::<Spy>("spy");
    let offering =
        |group: &str| Recipe::new("newsroom").set(&format!("agents.{group}.offers"), "['archive']");
    assert!(platform.prepare(&offering("commentary")).is_ok());
    let refusal = refusal(&platform, &offering("reporters"));
    assert!(refusal.contains("takes no `story` messages, so it cannot offer `archive`"), "{refusal}");
}

#[test]
fn the_schema_lists_the_parts_that_a_roles_key_can_name() {
    let schema = Platform::new().schema();
    let roles = schema["properties"]["agents"]["additionalProperties"]["anyOf"].as_array().unwrap();
    let editor = roles.iter().find(|role| role["properties"]["role"]["const"] == "editor").unwrap();
    assert_eq!(
        editor["properties"]["strategy"]["anyOf"][0]["enum"],
        json!(["dynamic", "mediated", "predictive", "roam", "static"])
    );
}

#[test]
fn no_group_can_have_a_guest_role() {
    for role in ["person", "bot", "learner"] {
        let refusal = refusal(&Platform::new(), &Recipe::new("newsroom").set("agents.visitor.role", role));
        assert!(refusal.contains(&format!("a `{role}` joins a run from outside")), "{refusal}");
    }
}

#[test]
fn a_guest_gets_its_role_and_offers_from_the_registry() {
    // A user's role of the same name does not displace the guest role.
    let platform = Platform::new().role::<Spy>("person");
    let society = platform.prepare(&Recipe::new("newsroom")).unwrap();
    let guests = Guests::new(&platform.registry, &society, Name::fixed("people"));
    let profile = |side| guests.pattern::<Person>(side, &[], |_| {}).unwrap().profile;
    assert_eq!(profile(Side::Red).role, "person");
    assert_eq!(profile(Side::Red).offers, ["person"]);
    assert_eq!(profile(Side::Green).offers, ["person", "reporter"]);
}

#[test]
fn a_guest_offers_the_team_roles_that_it_asks_for_and_nothing_else() {
    let platform = Platform::new();
    let recipe =
        Recipe::new("newsroom").set("world.mutators.classes", "{}").set("roles.truth.outputs", "['speed']");
    let society = platform.prepare(&recipe).unwrap();
    let guests = Guests::new(&platform.registry, &society, Name::fixed("people"));
    let offers = |side, words: &str| {
        let words: Vec<String> = words.split(' ').map(str::to_owned).collect();
        match guests.pattern::<Person>(side, &words, |_| {}) {
            Ok(guest) => {
                guest.profile.offers.iter().map(|offer| offer.as_str()).collect::<Vec<_>>().join(" ")
            }
            Err(problem) => problem.to_string(),
        }
    };
    assert_eq!(offers(Side::Red, "any"), "escort guard person runner");
    assert_eq!(offers(Side::Red, "guard"), "guard person");
    assert_eq!(offers(Side::Red, "medic"), "escort medic person");
    assert_eq!(offers(Side::Red, "medic runner"), "medic person runner");
    assert!(offers(Side::Red, "medic heavy").contains("both classes"));
    assert!(offers(Side::Red, "runer").contains("did you mean `runner`"));
    assert!(offers(Side::Red, "truth").contains("no team role named `truth`"));
    assert!(offers(Side::Green, "any").contains("only players"));
}
