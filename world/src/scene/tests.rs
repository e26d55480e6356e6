//! The grid, and sight on top of it, against a look at everything.

use std::sync::Arc;

use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::bodies::Body;
use crate::games::{Free, FreeConfig};
use crate::name::AgentId;
use crate::percept::Percept;
use crate::rng::Rng;
use crate::senses::Senses;
use crate::spaces::{Plane, Space};
use crate::testing::{Pitch, arena};

const SIZE: f32 = 24.0;

/// Often right on an edge, on the border of a square, or a hair to either side.
fn coordinate() -> impl Strategy<Value = f32> {
    let special = proptest::sample::select(vec![0.0, 1e-6, 4.0, 4.8, 6.0, 12.0, 11.999_999, SIZE - 2e-6]);
    prop_oneof![special, 0.0..SIZE]
}

fn point() -> impl Strategy<Value = Vec3> {
    (coordinate(), coordinate()).prop_map(|(x, y)| Vec3::new(x, y, 0.0))
}

fn radius() -> impl Strategy<Value = f32> {
    let extremes = vec![0.0, f32::MIN_POSITIVE, 4.0, 6.0, SIZE / 2.0, SIZE, 1e4, f32::MAX, f32::INFINITY];
    prop_oneof![proptest::sample::select(extremes), 0.0..SIZE]
}

fn pitch(wraps: bool, places: &[Vec3]) -> Pitch {
    let walled = ["......#.................", "...............o...#...."].map(|row| [row; 12].join("\n"));
    let space: Arc<dyn Space> =
        if wraps { Arc::new(Plane::new(SIZE)) } else { Arc::new(arena(&walled.join("\n"))) };
    let names: Vec<String> = (0..places.len()).map(|number| format!("red-{number:03}")).collect();
    let bodies: Vec<(&str, Vec3)> = names.iter().map(String::as_str).zip(places.iter().copied()).collect();
    let mut pitch = Pitch::playing::<Free>(&FreeConfig::default(), space.clone(), &bodies);
    pitch.field().scene.build_grid();
    assert!(pitch.world.scene().grid.is_some());
    pitch
}

/// The shortest of the ways to each of the nine nearest copies of a point.
fn way(wraps: bool, from: Vec3, to: Vec3) -> Vec3 {
    let shifts = if wraps { &[0.0, -SIZE, SIZE][..] } else { &[0.0] };
    let copies = shifts.iter().flat_map(|&x| shifts.iter().map(move |&y| to - from + Vec3::new(x, y, 0.0)));
    copies.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap()
}

/// How near the line from the origin to `end` passes `point`.
fn gap(end: Vec3, point: Vec3) -> f32 {
    point.distance(end * (point.dot(end) / end.length_squared().max(1e-12)).clamp(0.0, 1.0))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn neighbours_agree_with_brute_force(
        wraps in any::<bool>(),
        places in proptest::collection::vec(point(), 32..120),
        queries in proptest::collection::vec((point(), -1..=1, radius()), 20),
    ) {
        let pitch = pitch(wraps, &places);
        let scene = pitch.world.scene();
        let space = pitch.stage.space.as_ref();
        for (centre, laps, radius) in queries {
            // A projectile may be beyond an edge.
            let centre = centre + Vec3::X * SIZE * laps as f32;
            let is_near = |&index: &usize| space.offset(centre, places[index]).length_squared() <= radius * radius;
            let mut found: Vec<usize> = scene.living_within(space, centre, radius).into_iter().map(|(index, _)| index).collect();
            found.sort_unstable();
            prop_assert_eq!(found, (0..places.len()).filter(is_near).collect::<Vec<_>>());
        }
    }

    #[test]
    fn leaving_senses_out_changes_nothing_of_the_rest(
        wraps in any::<bool>(),
        is_solid in any::<bool>(),
        places in proptest::collection::vec(point(), 32..60),
        metres in radius(),
    ) {
        let mut pitch = pitch(wraps, &places);
        pitch.physics().solid = is_solid;
        let mut expected = pitch.percept("red-000").sightings;
        expected.retain(|sighting| sighting.offset.length_squared() <= metres * metres);
        let mut percept = Percept::default();
        let senses = Senses::BODIES.bodies_within(metres).in_any_order();
        pitch.world.scene().perceive_only(senses, AgentId::new("red-000"), &mut 0, &pitch.stage, &mut percept);
        percept.sightings.sort_by_key(|sighting| sighting.id);
        expected.sort_by_key(|sighting| sighting.id);
        prop_assert_eq!(percept.sightings, expected);
    }

    #[test]
    fn sight_agrees_with_brute_force(
        wraps in any::<bool>(),
        places in proptest::collection::vec(point(), 32..60),
        sight in radius(),
        view in prop_oneof![Just(0.0), Just(360.0), 0.0..360.0_f32],
    ) {
        let mut pitch = pitch(wraps, &places);
        pitch.physics().sight = sight.min(10_000.0);
        pitch.physics().field_of_view = view;
        let seen: Vec<_> = pitch.percept("red-000").sightings.iter().map(|sighting| sighting.id.unwrap()).collect();
        let ways: Vec<Vec3> = places.iter().map(|&place| way(wraps, places[0], place)).collect();
        for (target, &to) in ways.iter().enumerate().skip(1) {
            // Within `slack` of a threshold, rounding may go either way.
            let is_visible = |slack: f32| {
                let hides = |(other, &between): (usize, &Vec3)| {
                    other != target
                        && gap(to, between) < Body::RADIUS - slack
                        && between.length().min(between.distance(to)) > 2.0 * Body::RADIUS + slack
                };
                let off_centre = to.y.atan2(to.x).abs().to_degrees();
                to.length() <= sight + slack
                    && (to.length() <= Body::AWARENESS + slack || off_centre <= view / 2.0 + 100.0 * slack)
                    && pitch.stage.space.is_clear(places[0] + Body::EYE, places[0] + to + Body::EYE)
                    && !ways.iter().enumerate().any(hides)
            };
            let has_two_ways = |way: &Vec3| wraps && (way.abs().max_element() - SIZE / 2.0).abs() < 1e-3;
            let is_ambiguous = is_visible(1e-3) != is_visible(-1e-3)
                || has_two_ways(&to)
                || ways.iter().any(|other| has_two_ways(other) && other.length() < to.length() + 1.0);
            if !is_ambiguous {
                prop_assert_eq!(seen.contains(&pitch.world.scene().bodies[target].id), is_visible(0.0), "{}", to);
            }
        }
    }
}

#[test]
fn a_crowd_plays_the_same_with_the_grid_as_without() {
    /// A plane that gives no extent, and so gets no grid.
    struct Unmeasured(Plane);
    impl Space for Unmeasured {
        fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
            self.0.offset(from, to)
        }
        fn travel(&self, from: Vec3, step: Vec3) -> Vec3 {
            self.0.travel(from, step)
        }
        fn anywhere(&self, rng: &mut Rng) -> Vec3 {
            self.0.anywhere(rng)
        }
    }
    let names: Vec<String> = (0..40).map(|number| format!("red-{number:02}")).collect();
    let bodies: Vec<_> = names
        .iter()
        .zip(0..)
        .map(|(name, at)| (name.as_str(), Vec3::new(0.6, 0.4, 0.0) * at as f32))
        .collect();
    let play = |space: Arc<dyn Space>| {
        let mut pitch = Pitch::playing::<Free>(&FreeConfig::default(), space, &bodies);
        let heading = |name: &str| Vec3::X.rotate_z(name.bytes().map(f32::from).sum());
        let actions: Vec<_> =
            bodies.iter().map(|&(name, _)| (name, crate::testing::walk(heading(name)))).collect();
        pitch.repeat(&actions, 5);
        pitch.world.leave(AgentId::new("red-00"));
        pitch.repeat(&actions, 5);
        names[1..]
            .iter()
            .map(|name| (pitch.body(name).position, pitch.percept(name).sightings.len()))
            .collect::<Vec<_>>()
    };
    let with_grid = play(Arc::new(Plane::new(SIZE)));
    let without_grid = play(Arc::new(Unmeasured(Plane::new(SIZE))));
    for ((position, seen), (other_position, other_seen)) in with_grid.into_iter().zip(without_grid) {
        assert!(position.distance(other_position) < 1e-3);
        assert_eq!(seen, other_seen);
    }
}
