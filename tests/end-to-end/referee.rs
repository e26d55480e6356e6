//! Plays matches under an observer that checks, in every tick, what must always hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom::prelude::*;
use greenroom::seams::{Observer, Records};
use greenroom::world::{Body, Event, Gait, Object, ObjectState, Scene, Scores, Setting};
use greenroom::{Metrics, Recipe, Run, RunOptions};

#[derive(Default)]
struct Referee {
    setting: Option<Arc<Setting>>,
    last: Option<Scene>,
    /// Those of this tick.
    events: Vec<Event>,
    /// How many ticks red and blue have owned a control point for, between all the points.
    owned: [i64; 2],
    anchors: BTreeMap<AgentId, (Vec3, Time)>,
    longest_stay: Span,
}

impl Observer for Referee {
    fn event(&mut self, event: &Event, _: &mut Records) {
        self.events.push(event.clone());
    }

    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        let setting = self.setting.clone().unwrap();
        scene.bodies.iter().for_each(|body| check_body(body, &setting));
        for object in &scene.objects {
            assert_eq!(object.carrier.is_some(), object.state == ObjectState::CARRIED, "{object:?}");
            let carrier = object.carrier.map(|carrier| scene.body(carrier).unwrap());
            assert!(carrier.is_none_or(|body| body.is_alive()
                && body.side != Side::Green
                && body.position == object.position));
        }
        if let Some(last) = self.last.replace(scene.clone()) {
            self.check_order_of_events(&last, scene, &setting);
            self.check_game(&last, scene, setting.game.as_str());
        }
        self.time_stays(scene, &setting);
        self.events.clear();
    }

    fn finish(&mut self, _: &Scene, records: &mut Records) {
        records.set("longest-stay", self.longest_stay.as_seconds());
    }
}

fn check_body(body: &Body, setting: &Setting) {
    let map = setting.stage.space.map().unwrap();
    let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)]
        .map(|(x, y)| body.position + Vec3::new(x, y, 0.0) * Body::RADIUS);
    let cells = corners.map(|corner| map.cell(corner.x.floor() as i32, corner.y.floor() as i32));
    assert!(
        cells.iter().all(|cell| cell.walkable && cell.height <= body.position.z),
        "{body:?} is in a wall"
    );
    assert!(
        body.gait == Gait::Air || cells.iter().any(|cell| cell.height == body.position.z),
        "{body:?} floats"
    );
    assert!((0.0..=1.0).contains(&body.health) && (0.0..=1.0).contains(&body.armour), "{body:?}");
}

impl Referee {
    /// An event that changes a state finds its object in the one before, and leaves it in the one after.
    fn check_order_of_events(&self, last: &Scene, scene: &Scene, setting: &Setting) {
        for event in &self.events {
            let kind = setting.stage.rulebook.event(event.kind).unwrap();
            let is_it = |(before, after): (&Object, &Object)| {
                after.subject() == event.subject && kind.is_change(before.state, after.state)
            };
            assert!(kind.change.is_none() || last.objects.iter().zip(&scene.objects).any(is_it), "{event:?}");
        }
    }

    fn check_game(&mut self, last: &Scene, scene: &Scene, game: &str) {
        let side_of = |agent: Option<AgentId>| agent.map(|agent| scene.body(agent).unwrap().side);
        let count = |kind: &str, is_theirs: &dyn Fn(&Event) -> bool| {
            self.events.iter().filter(|event| event.kind == kind && is_theirs(event)).count() as i64
        };
        for (place, side) in Side::PLAYING.into_iter().enumerate() {
            let gain = |scores: Scores| scores.of(side) - last.scores.of(side);
            let owned = scene.objects.iter().filter(|object| object.state == side.name());
            let earned = match game {
                "ctf" => count("flag-capture", &|event| side_of(event.player) == Some(side)),
                "deathmatch" => count("frag", &|event| side_of(event.player) == Some(side)),
                "bomb" => count("round-win", &|event| event.subject == side.name()),
                "domination" => {
                    self.owned[place] += owned.count() as i64;
                    self.owned[place] / 50 - last.scores.of(side)
                }
                _ => gain(scene.scores).clamp(0, owned.count() as i64),
            };
            assert_eq!(gain(scene.scores), earned, "{side} at {}", scene.time);
        }
        let is_same_round = last.phase.is_some_and(|phase| phase.name != "interval");
        for (before, body) in last.bodies.iter().zip(&scene.bodies).filter(|_| is_same_round) {
            assert!(
                before.is_alive() || !body.is_alive() || body.side == Side::Green,
                "{body:?} is back too soon"
            );
        }
    }

    /// A carrier and its escort rightly wait at home for their own flag, and a reporter may watch all day.
    fn time_stays(&mut self, scene: &Scene, setting: &Setting) {
        let is_at_a_base =
            |place: Vec3| setting.stage.objects.iter().any(|base| base.home.distance(place) < 2.0);
        let waiting =
            || scene.objects.iter().filter(|flag| flag.carrier.is_some() && is_at_a_base(flag.position));
        for body in &scene.bodies {
            let anchor = self.anchors.entry(body.id).or_insert((body.position, scene.time));
            let may_wait =
                body.side == Side::Green || waiting().any(|flag| flag.position.distance(body.position) < 4.0);
            if may_wait || anchor.0.distance(body.position) > 1.5 {
                *anchor = (body.position, scene.time);
            }
            self.longest_stay = self.longest_stay.max(scene.time - anchor.1);
        }
    }
}

/// The metrics of `newsroom` with these keys set, for each of the first so many seeds.
pub fn play(seeds: u64, settings: &[(&str, &str)]) -> Vec<Metrics> {
    let platform = Platform::new()
        .observer(|society| Referee { setting: Some(society.setting().clone()), ..Referee::default() });
    let recipe = settings.iter().fold(Recipe::new("newsroom"), |recipe, (key, value)| recipe.set(key, value));
    let play = |seed| {
        let society = platform.prepare(&recipe.clone().seed(seed)).unwrap();
        let summary = Run::start(&society, RunOptions::new()).unwrap().play().unwrap();
        assert!(
            summary.is_whole() && summary.metrics.get("agents.restarts") == Some(0.0),
            "{settings:?} {seed}"
        );
        summary.metrics
    };
    (1..=seeds).map(play).collect()
}

pub fn mean(runs: &[Metrics], name: &str) -> f64 {
    runs.iter().map(|run| run.get(name).unwrap()).sum::<f64>() / runs.len() as f64
}
