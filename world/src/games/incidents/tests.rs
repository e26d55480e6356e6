//! Plays incidents in a hall with two `bed` marks and a `door`.

use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::action::Action;
use crate::bodies::{BodyPlan, Physics};
use crate::field::Credentials;
use crate::percept::Percept;
use crate::stage::Stage;
use crate::testing::{arena, at};
use crate::world::World;

const ONE_BED: &str =
    "E = bed\nD = door\nD.........#..........\n..........#....E.....\n.....................";

fn fire(changes: Value) -> Value {
    let mut kind = json!({ "needs": { "water": 1, "height": 1 }, "every": "5s", "work": "2s", "lasts": "20s", "at": "bed" });
    for (key, value) in changes.as_object().unwrap() {
        kind[key] = value.clone();
    }
    json!({ "kinds": { "fire": kind } })
}

struct Hall {
    world: World,
    stage: Arc<Stage>,
}

impl Hall {
    fn new(map: &str, rules: Value, seed: u64) -> Self {
        let config: IncidentsConfig = serde_json::from_value(rules).unwrap();
        Incidents::check(&config).unwrap();
        let physics = Physics { solid: false, field_of_view: 360.0, ..Physics::default() };
        let stage =
            Arc::new(Stage::new(Arc::new(arena(map)), physics, Incidents::rulebook(&config)).unwrap());
        Self { world: World::new(stage.clone(), vec![Box::new(Incidents::new(&config))], seed), stage }
    }

    /// A hall in which a fire has just broken out at the bed.
    fn burning(changes: Value) -> Self {
        let mut hall = Self::new(ONE_BED, fire(changes), 1);
        while hall.world.advance(&[]).is_empty() {}
        hall
    }

    fn add(&mut self, name: &str, can: &[&str], quality: f32) {
        let agent = AgentId::new(name);
        self.world.join(agent, Side::Red, BodyPlan { quality, ..BodyPlan::default() });
        let capabilities = can.iter().map(|concept| Name::new(concept)).collect();
        self.world
            .introduce(vec![(agent, Arc::new(Credentials::new(name.into(), Vec::new(), capabilities)))]);
        self.world.body_mut(name).position = at(14, 1);
    }

    /// Has these agents work on every incident for so many ticks, and returns the events.
    fn work(&mut self, names: &[&str], ticks: usize) -> Vec<Event> {
        let mut events = Vec::new();
        for _ in 0..ticks {
            let open = self.world.scene().objects.iter().find(|object| object.state == object.kind);
            let deed = open.map(|object| Deed { verb: Incident::WORK, target: object.id });
            let actions: Vec<_> =
                names.iter().map(|name| (AgentId::new(name), Action { deed, ..Action::default() })).collect();
            events.extend(self.world.advance(&actions));
        }
        events
    }

    fn seen_by(&self, name: &str) -> Vec<Name> {
        let mut percept = Percept::default();
        self.world.scene().perceive(AgentId::new(name), &self.stage, &mut percept);
        percept.objects.iter().map(|object| object.state).collect()
    }
}

fn kinds(events: &[Event]) -> Vec<&str> {
    events.iter().map(|event| event.kind.as_str()).collect()
}

#[test]
fn only_a_whole_crew_works_and_a_member_supplies_one_need() {
    let mut hall = Hall::burning(json!({ "value": 3 }));
    hall.add("both", &["water", "height"], 1.0);
    hall.add("pump", &["water"], 1.0);
    assert!(hall.work(&["both"], 40).is_empty());
    assert!(hall.work(&["both", "pump"], 10).is_empty());
    assert!(hall.work(&[], 10).is_empty());
    let events = hall.work(&["both", "pump"], 10);
    assert_eq!(kinds(&events), ["fire-resolved"]);
    assert_eq!(events[0].players, [AgentId::new("both"), AgentId::new("pump")]);
    assert_eq!(hall.world.scene().scores.red, 3);
}

#[test]
fn an_incident_expires_and_its_aftermath_is_cleared() {
    let mut hall = Hall::burning(json!({}));
    assert!(hall.work(&[], 199).is_empty());
    assert_eq!(hall.work(&[], 1)[0].data["cause"], "time");
    hall.work(&[], 899);
    assert_eq!(hall.world.scene().objects[0].state, Incident::LOST);
    hall.work(&[], 1);
    assert!(hall.world.scene().objects.is_empty());
}

#[test]
fn work_succeeds_as_often_as_the_product_of_the_qualities() {
    let mut hall = Hall::new(ONE_BED, fire(json!({ "lasts": "3s", "every": "1s" })), 1);
    hall.add("ladder", &["height"], 0.8);
    hall.add("pump", &["water"], 0.5);
    let events = hall.work(&["ladder", "pump"], 200_000);
    let count = |kind: &str| events.iter().filter(|event| event.kind == kind).count() as f64;
    assert!(count("fire") > 200.0);
    assert!((count("fire-resolved") / count("fire") - 0.4).abs() < 0.08);
}

#[test]
fn a_carrier_cannot_work_until_it_has_delivered() {
    let mut hall = Hall::burning(json!({ "carry": { "by": "water", "to": "door" } }));
    hall.add("ladder", &["height"], 1.0);
    hall.add("pump", &["water"], 1.0);
    assert_eq!(kinds(&hall.work(&["ladder", "pump"], 1600))[..3], ["fire-resolved", "fire", "fire-lost"]);
    assert!(hall.seen_by("pump").contains(&ObjectState::CARRIED));
    hall.world.body_mut("pump").position = at(1, 1);
    assert_eq!(kinds(&hall.work(&[], 1)), ["delivery"]);
    assert!(!hall.seen_by("pump").contains(&ObjectState::CARRIED));
}

#[test]
fn the_kind_says_how_far_off_and_over_what_it_is_seen() {
    let is_seen = |changes: Value, column| {
        let mut hall = Hall::burning(changes);
        hall.add("viewer", &[], 1.0);
        hall.world.body_mut("viewer").position = at(column, 1);
        !hall.seen_by("viewer").is_empty()
    };
    assert!(!is_seen(json!({}), 5));
    assert!(is_seen(json!({ "seen_over_walls": true }), 5));
    assert!(!is_seen(json!({ "seen_over_walls": true, "seen_from": 8 }), 5));
    assert!(is_seen(json!({ "seen_from": 8 }), 12));
}

#[test]
fn what_the_agents_do_changes_no_outbreak_but_those_that_spread() {
    let beds = format!("E = bed\n{}", ["E.E.E.E.E.E.E.E.E.E.E.E.E.E.E"; 4].join("\n"));
    let outbreaks = |crew: &[&str]| {
        let lasts = json!({ "uniform": ["10s", "30s"] });
        let mut hall = Hall::new(&beds, fire(json!({ "lasts": lasts, "spreads": { "chance": 0.5 } })), 7);
        hall.add("ladder", &["height"], 1.0);
        hall.add("pump", &["water"], 1.0);
        let mut events = hall.work(crew, 10_000);
        let has_resolved = kinds(&events).contains(&"fire-resolved");
        events.retain(|event| event.kind == "fire");
        let (spread, fresh): (Vec<Event>, Vec<Event>) =
            events.into_iter().partition(|event| event.data["spread"] == true);
        (fresh, spread.len(), has_resolved)
    };
    let (unfought, spread_unfought, _) = outbreaks(&[]);
    let (fought, spread_fought, has_resolved) = outbreaks(&["ladder", "pump"]);
    assert!(has_resolved && unfought.len() > 100);
    assert_eq!(fought, unfought);
    assert!(spread_fought < spread_unfought);
}

#[test]
fn a_hot_spot_has_its_share() {
    let beds = format!("E = bed\n{}", vec!["E.".repeat(100); 2].join("\n"));
    let hot_spots = json!({ "share": 0.8, "radius": 10 });
    let mut hall = Hall::new(&beds, fire(json!({ "every": "30s", "hot_spots": hot_spots })), 3);
    let events = hall.work(&[], 60_000);
    let mut xs: Vec<f32> =
        events.iter().filter(|event| event.kind == "fire").map(|event| event.place.unwrap().x).collect();
    xs.sort_by(f32::total_cmp);
    let median = xs[xs.len() / 2];
    let near = xs.iter().filter(|x| (*x - median).abs() <= 20.0).count() as f64;
    assert!((0.7..0.95).contains(&(near / xs.len() as f64)));
}

#[test]
fn kinds_that_make_no_sense_are_refused_at_their_key() {
    let key = |rules: Value| {
        let problem = Incidents::check(&serde_json::from_value(rules).unwrap()).unwrap_err();
        problem.key().unwrap().to_owned()
    };
    assert_eq!(key(json!({})), "kinds");
    assert_eq!(key(fire(json!({ "needs": {} }))), "kinds.fire.needs");
    assert_eq!(key(fire(json!({ "lasts": "2s" }))), "kinds.fire.lasts");
    assert_eq!(key(fire(json!({ "lasts": { "uniform": ["9s", "5s"] } }))), "kinds.fire.lasts");
    assert_eq!(key(fire(json!({ "every": null }))), "kinds.fire");
    assert_eq!(key(fire(json!({ "carry": { "by": "foam", "to": "door" } }))), "kinds.fire.carry.by");
    assert_eq!(key(fire(json!({ "spreads": { "chance": 1, "kind": "blaze" } }))), "kinds.fire.spreads.kind");
    assert_eq!(key(json!({ "kinds": { "lost": fire(json!({}))["kinds"]["fire"] } })), "kinds.lost");
}
