//! A few seeds of what `docs/results.md` measures over many.

use std::collections::BTreeMap;

use greenroom::prelude::*;
use greenroom::seams::{Observer, Records};
use greenroom::world::Scene;
use greenroom::{Metrics, Recipe, Run, RunOptions};

/// Checks from outside that no body is in a wall, and measures the longest that a player stays put.
struct Referee {
    setting: std::sync::Arc<greenroom::world::Setting>,
    anchors: BTreeMap<AgentId, (Vec3, Time)>,
    longest_stay: Span,
}

impl Observer for Referee {
    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        let map = self.setting.stage.space.map().unwrap();
        let bases = || self.setting.stage.objects.iter().map(|object| object.home);
        let is_by_a_waiting_carrier = |place: Vec3| {
            let mut waiting = scene.objects.iter().filter(|flag| {
                flag.carrier.is_some() && bases().any(|base| base.distance(flag.position) < 2.0)
            });
            waiting.any(|flag| flag.position.distance(place) < 4.0)
        };
        for body in &scene.bodies {
            assert!(
                map.cell(body.position.x as i32, body.position.y as i32).walkable,
                "{body:?} is in a wall"
            );
            let anchor = self.anchors.entry(body.id).or_insert((body.position, scene.time));
            // A carrier and its escort rightly wait at home for their own flag, and a reporter may watch all day.
            let may_wait = body.side == Side::Green || is_by_a_waiting_carrier(body.position);
            if may_wait || anchor.0.distance(body.position) > 1.5 {
                *anchor = (body.position, scene.time);
            }
            self.longest_stay = self.longest_stay.max(scene.time - anchor.1);
        }
    }

    fn finish(&mut self, _: &Scene, records: &mut Records) {
        records.set("longest-stay", self.longest_stay.as_seconds());
    }
}

fn play(seeds: u64, settings: &[(&str, &str)]) -> Vec<Metrics> {
    let platform = Platform::new().observer(|society| Referee {
        setting: society.setting().clone(),
        anchors: BTreeMap::new(),
        longest_stay: Span::default(),
    });
    let recipe = settings.iter().fold(Recipe::new("newsroom"), |recipe, (key, value)| recipe.set(key, value));
    let play = |seed| {
        Run::start(&platform.prepare(&recipe.clone().seed(seed)).unwrap(), RunOptions::new()).unwrap().play()
    };
    (1..=seeds).map(|seed| play(seed).unwrap().metrics).collect()
}

fn mean(runs: &[Metrics], name: &str) -> f64 {
    runs.iter().map(|run| run.get(name).unwrap()).sum::<f64>() / runs.len() as f64
}

fn assert_playable(runs: &[Metrics]) {
    for run in runs {
        assert!(run.get("events.flag-capture") > Some(0.0), "{run:?}");
        assert!(run.get("bodies.stuck") == Some(0.0) && run.get("longest-stay") < Some(60.0), "{run:?}");
    }
}

#[test]
fn bastion_plays_at_the_scale_of_the_paper() {
    let runs = play(10, &[("agents.editor.strategy", "roam")]);
    assert_playable(&runs);
    assert!((60.0..=120.0).contains(&mean(&runs, "events.key")));
    assert!((0.5..=0.7).contains(&mean(&runs, "coverage.reports")));
    for name in ["take", "drop", "pickup", "return", "capture"] {
        assert!(mean(&runs, &format!("events.flag-{name}")) >= 1.0, "{name}");
    }
    for task in ["attack", "defend", "escort", "chase", "return", "cover"] {
        assert!(mean(&runs, &format!("ticks.{task}")) >= 100.0, "{task}");
    }
}

#[test]
fn bastion_is_mirrored() {
    let rows =
        include_str!("../../platform/assets/maps/bastion.map").lines().filter(|row| !row.starts_with("//"));
    for row in rows {
        assert_eq!(
            row.replace('R', "B").replace('r', "b"),
            row.chars().rev().collect::<String>().replace('R', "B").replace('r', "b")
        );
    }
}

#[test]
fn experts_beat_novices_from_either_side() {
    for (strong, weak) in [("red", "blue"), ("blue", "red")] {
        let runs = play(
            2,
            &[(&format!("agents.{strong}.skill"), "expert"), (&format!("agents.{weak}.skill"), "novice")],
        );
        assert!(mean(&runs, &format!("score.{strong}")) > mean(&runs, &format!("score.{weak}")));
    }
}

#[test]
fn posting_watchers_covers_more_than_roaming() {
    let net = |strategy| mean(&play(2, &[("agents.editor.strategy", strategy)]), "net.stories");
    let roaming = net("roam");
    assert!(net("static") > roaming && net("dynamic") > roaming);
}

#[test]
#[ignore = "needs the Moving AI maps in ../shared/data/movingai"]
fn moving_ai_maps_have_captures_and_no_stuck_bodies() {
    for map in ["den312d", "arena"] {
        let path = format!("{}/../../shared/data/movingai/{map}.map", env!("CARGO_MANIFEST_DIR"));
        assert_playable(&play(5, &[("world.map", &path)]));
    }
}
