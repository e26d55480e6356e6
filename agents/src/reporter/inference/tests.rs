//! Tests of the inferences for Deathmatch, Domination and Bomb, on real percepts from a small world.

use std::sync::Arc;

use glam::Vec3;
use greenroom_world::bodies::{Body, BodyPlan, Physics};
use greenroom_world::games::{Attackers, Bomb, BombConfig, Deathmatch, Domination, Field, Game, Rules};
use greenroom_world::spaces::Arena;
use greenroom_world::{Action, AgentId, Deed, Percept, Side, Span, Stage, Time, World, maps};

use super::*;
use crate::messages::Claim;

const MAP: &str = "S = site\nP = point\n\
    R...S...P.....#..........S...P.B\n\
    ..............#.................\n\
    ................................";

const REPORTER: &str = "green-1";
const NO_CLAIMS: [&str; 0] = [];

/// Entries of `(second, name, x)`: from that second on, the body of that name stands at `x`.
type Places = Vec<(u64, &'static str, f32)>;

/// Rules that hold each body in its place, facing right. Players are in the top row, and the reporter in the next.
struct ScriptedPlaces(Places);

impl Rules for ScriptedPlaces {
    fn tick(&mut self, field: &mut Field) {
        let now = field.time();
        for &(second, name, x) in &self.0 {
            if Time::START + Span::seconds(second) <= now
                && let Some(body) = field.body(AgentId::new(name))
            {
                let y = if name == REPORTER { 1.5 } else { 0.5 };
                body.position = Vec3::new(x, y, 0.0);
                body.facing = Vec3::X;
            }
        }
    }
}

/// Plays for so long, with `act` saying who does what in each second. Returns the reporter's claims, as
/// `kind subject player basis`.
fn watch<G: Game>(
    config: &G::Config,
    mut inference: impl Inference,
    places: Places,
    seconds: u64,
    act: impl Fn(u64) -> Option<(&'static str, Action)>,
) -> Vec<String> {
    let arena = Arc::new(Arena::new(maps::parse("map", MAP).unwrap()).unwrap());
    let mut physics = Physics::default();
    physics.aim_noise = 0.0;
    physics.recognition = 8.0;
    physics.damage = 3.0;
    let stage = Arc::new(Stage::new(arena, physics, G::rulebook(config)).unwrap());
    let rules: Vec<Box<dyn Rules>> = vec![Box::new(ScriptedPlaces(places.clone())), Box::new(G::new(config))];
    let mut world = World::new(stage.clone(), rules, 1);
    for (_, name, _) in places {
        let side = Side::named(name.split('-').next().unwrap()).unwrap();
        world.join(AgentId::new(name), side, BodyPlan::default());
    }
    let mut percept = Percept::default();
    let mut claims = Vec::new();
    inference.observe(&percept, &stage, &mut claims);
    for tick in 0..10 * seconds {
        let mut actions = Vec::new();
        if let Some((name, action)) = act(tick / 10) {
            actions.push((AgentId::new(name), action));
        }
        world.advance(&actions);
        world.scene().perceive(AgentId::new(REPORTER), &stage, &mut percept);
        inference.observe(&percept, &stage, &mut claims);
    }
    let line = |Claim { kind, subject, player, basis, .. }: Claim| {
        format!("{kind} {subject} {} {basis:?}", player.map_or("?", AgentId::as_str))
    };
    claims.into_iter().map(line).collect()
}

/// `red-1` shoots along the top row in the second second.
fn frags(inference: DeathInference, places: Places) -> Vec<String> {
    let mut fire = Action::default();
    fire.fire = Some(Vec3::new(13.0, 0.5, 0.0) + Body::CHEST);
    watch::<Deathmatch>(&Default::default(), inference, places, 5, |second| {
        (second == 1).then(|| ("red-1", fire.clone()))
    })
}

#[test]
fn a_frag_is_put_down_to_whoever_was_seen_to_fire() {
    let scene = |reporter_x| vec![(0, REPORTER, reporter_x), (0, "red-1", 4.0), (0, "blue-1", 8.0)];
    assert_eq!(frags(DeathInference::default(), scene(1.0)), ["frag blue-1 red-1 Witnessed"]);
    assert_eq!(
        frags(DeathInference::default(), scene(6.5)),
        ["frag blue-1 ? Witnessed"],
        "the shooter is behind it"
    );
}

#[test]
fn a_distant_victim_is_named_once_reached_or_if_it_was_followed_by_eye() {
    let far = vec![(0, REPORTER, 1.0), (0, "red-1", 4.0), (0, "blue-1", 12.0)];
    assert_eq!(frags(DeathInference::default(), far.clone()), NO_CLAIMS);
    let reached = [far, vec![(3, REPORTER, 8.0)]].concat();
    assert_eq!(frags(DeathInference::default(), reached), ["frag blue-1 red-1 Witnessed"]);
    let followed = vec![(0, REPORTER, 1.0), (0, "red-1", 4.0), (0, "blue-1", 8.5), (1, "blue-1", 9.5)];
    assert_eq!(frags(DeathInference::default(), followed), ["frag blue-1 red-1 Witnessed"]);
}

#[test]
fn a_death_that_does_not_score_is_a_kill_and_no_frag() {
    let friends = vec![(0, REPORTER, 1.0), (0, "red-1", 4.0), (0, "red-2", 8.0)];
    assert_eq!(frags(DeathInference::default(), friends.clone()), NO_CLAIMS);
    assert_eq!(frags(DeathInference::of_kills(), friends), ["kill red-2 red-1 Witnessed"]);
}

#[test]
fn a_death_by_friendly_fire_just_after_a_frag_is_no_frag() {
    let mut places = vec![(0, REPORTER, 1.0), (0, "red-1", 4.0), (0, "blue-1", 7.0)];
    places.extend([(0, "blue-2", 22.0), (0, "blue-3", 24.0), (2, "blue-2", 8.0), (2, "blue-3", 5.0)]);
    let mut fire = Action::default();
    fire.fire = Some(Vec3::new(13.0, 0.5, 0.0) + Body::CHEST);
    let claims = |inference| {
        watch::<Deathmatch>(&Default::default(), inference, places.clone(), 5, |second| match second {
            1 => Some(("red-1", fire.clone())),
            3 => Some(("blue-3", fire.clone())),
            _ => None,
        })
    };
    assert_eq!(
        claims(DeathInference::of_kills()),
        ["kill blue-1 red-1 Witnessed", "kill blue-2 blue-3 Witnessed"]
    );
    assert_eq!(claims(DeathInference::default()), ["frag blue-1 red-1 Witnessed"]);
}

#[test]
fn a_dead_body_does_not_take_the_name_of_an_ally_who_stands_beside_it() {
    // `blue-1` dies too far off to be recognised. `blue-2`, whose name is known, then walks up to it.
    let mut places = vec![(0, REPORTER, 1.0), (0, "red-1", 4.0), (0, "blue-1", 10.5), (0, "blue-2", 2.5)];
    places.extend([(2, "blue-2", 8.5), (3, "blue-2", 9.6), (4, "blue-2", 10.4)]);
    assert_eq!(frags(DeathInference::default(), places), NO_CLAIMS);
}

#[test]
fn a_point_is_put_down_to_who_stands_on_it_and_old_news_is_not_told() {
    // `red-1` takes the point at 2 seconds, while the reporter may still be behind the wall.
    let claims = |reporter_arrives, red_leaves| {
        let places = vec![
            (0, REPORTER, 18.0),
            (0, "red-1", 4.0),
            (2, "red-1", 8.5),
            (red_leaves, "red-1", 20.0),
            (reporter_arrives, REPORTER, 3.0),
        ];
        watch::<Domination>(&Default::default(), DominationInference::default(), places, 45, |_| None)
    };
    assert_eq!(claims(1, 99), ["point-capture point-1 red-1 Witnessed"]);
    assert_eq!(claims(9, 99), ["point-capture point-1 red-1 Guessed"]);
    assert_eq!(claims(9, 5), ["point-capture point-1 ? Inferred"]);
    assert_eq!(claims(40, 5), NO_CLAIMS);
}

/// `red-1` plants at the first site, and `blue-1` may defuse.
fn round(reporter_x: f32, defuses: bool) -> Vec<String> {
    let mut config = BombConfig::default();
    config.attackers = Attackers::Red;
    config.fuse = Span::seconds(12);
    let act = |second| {
        let (player, verb) = if second < 5 { ("red-1", Bomb::PLANT) } else { ("blue-1", Bomb::DEFUSE) };
        let mut action = Action::default();
        action.deed = Some(Deed { verb: verb.name, target: "site-1".into() });
        (second < 5 || defuses).then_some((player, action))
    };
    let places = vec![(0, REPORTER, reporter_x), (0, "red-1", 3.5), (0, "blue-1", 5.5)];
    watch::<Bomb>(&config, BombInference::default(), places, 16, act)
}

#[test]
fn a_watcher_of_the_site_names_the_planter_and_the_defuser() {
    let planted = "bomb-plant site-1 red-1 Witnessed";
    assert_eq!(
        round(1.0, true),
        [planted, "bomb-defuse site-1 blue-1 Witnessed", "round-win blue ? Witnessed"]
    );
    assert_eq!(
        round(1.0, false),
        [planted, "bomb-explode site-1 red-1 Witnessed", "round-win red ? Witnessed"]
    );
}

#[test]
fn a_watcher_of_the_other_site_knows_where_but_not_who_and_one_of_neither_only_who_won() {
    assert_eq!(round(20.0, true)[..2], ["bomb-plant site-1 ? Inferred", "bomb-defuse site-1 ? Inferred"]);
    assert_eq!(round(10.0, true), ["round-win blue ? Witnessed"]);
}
