//! Tests of sight, walking and routes, mostly against slower and simpler methods.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::graph::{UNITS_PER_METRE, UNREACHABLE, Way};
use super::*;
use crate::bodies::Body;
use crate::maps;
use crate::rng::Rng;
use crate::testing::{arena, at};

const SIZE: usize = 12;

fn rng() -> Rng {
    Rng::stream(1, "test", "")
}

/// Rough country below a clear first row, which holds the bases.
fn rough_arena() -> impl Strategy<Value = Arena> {
    let symbols = proptest::sample::select(".........#o1123".chars().collect::<Vec<_>>());
    proptest::collection::vec(symbols, SIZE * (SIZE - 1)).prop_map(|symbols| {
        let rows: Vec<String> = symbols.chunks(SIZE).map(String::from_iter).collect();
        arena(&format!("R..........B\n{}", rows.join("\n")))
    })
}

/// The same, with an odd number of columns and its right half the mirror image of its left.
fn mirrored_arena() -> impl Strategy<Value = Arena> {
    const HALF: usize = 8;
    let symbols = proptest::sample::select(".......##o1".chars().collect::<Vec<_>>());
    proptest::collection::vec(symbols, HALF * SIZE).prop_map(|symbols| {
        let row = |half: &[char]| half.iter().chain(half.iter().rev().skip(1)).collect::<String>();
        let rows: Vec<String> = symbols.chunks(HALF).map(row).collect();
        arena(&format!("R.............B\n{}", rows.join("\n")))
    })
}

/// Points on a quarter-metre lattice, so that lines often pass exactly through corners.
fn point() -> impl Strategy<Value = Vec3> {
    (0..4 * SIZE, 0..4 * SIZE, 1..12).prop_map(|(x, y, z)| Vec3::new(x as f32, y as f32, z as f32) / 4.0)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_line_of_sight_is_symmetric(arena in rough_arena(), points in proptest::collection::vec(point(), 30)) {
        for pair in points.windows(2) {
            prop_assert_eq!(arena.is_clear(pair[0], pair[1]), arena.is_clear(pair[1], pair[0]));
        }
    }

    #[test]
    fn a_mirrored_map_has_mirrored_points_sight_and_distances(arena in mirrored_arena()) {
        let image = |point: Vec3| Vec3::new(arena.ground.map.columns() as f32 - point.x, point.y, point.z);
        for &from in arena.points() {
            prop_assert!(arena.points().contains(&image(from)), "{from}");
            for &to in arena.points() {
                let eye = from + Body::EYE;
                prop_assert_eq!(arena.is_clear(eye, to + Body::EYE), arena.is_clear(image(eye), image(to) + Body::EYE));
                prop_assert_eq!(arena.distance(from, to), arena.distance(image(from), image(to)));
            }
        }
    }

    #[test]
    fn sight_agrees_with_sampling_the_line(arena in rough_arena(), a in point(), b in point()) {
        // Off the lattice, no line grazes a corner, where sampling would be unreliable.
        let a = a + Vec3::new(0.031, 0.117, 0.013);
        let b = b + Vec3::new(0.163, 0.047, 0.027);
        let map = &arena.ground.map;
        let mut samples = (0..=20_000).map(|step| a.lerp(b, step as f32 / 20_000.0));
        let clear = samples.all(|point| point.z >= map.cells[map.index_at(point).unwrap()].height);
        prop_assert_eq!(arena.is_clear(a, b), clear);
    }

    #[test]
    fn a_wanderer_never_enters_a_wall_or_climbs_a_ledge(arena in rough_arena(), seed in 0..1000u64) {
        let mut rng = Rng::stream(seed, "test", "");
        let mut position = at(5, 0);
        let map = &arena.ground.map;
        for _ in 0..200 {
            let next = arena.travel(position, Vec3::new(rng.between(-0.7, 0.7), rng.between(-0.7, 0.7), 0.0));
            let cell = map.cells[map.index_at(next).unwrap()];
            prop_assert!(cell.walkable && cell.height <= next.z && next.z <= position.z + 2.0 * Body::STEP);
            position = next;
        }
    }

    #[test]
    fn routes_are_as_short_as_dijkstra_finds(arena in rough_arena(), salt in any::<u64>()) {
        let Ground { map, graph, router, .. } = &*arena.ground;
        let lengths = graph.lengths_from(5, Way::Forward);
        for goal in (0..SIZE * SIZE).filter(|&cell| map.cells[cell].walkable) {
            let corners = router.corners(map, graph, 5, goal, None, salt);
            prop_assert_eq!(corners.is_some(), lengths[goal] != UNREACHABLE);
            if let Some(corners) = corners {
                let legs = corners.windows(2).map(|leg| (map.centre(leg[0]) - map.centre(leg[1])).truncate().length());
                prop_assert!((legs.sum::<f32>() - lengths[goal] as f32 / UNITS_PER_METRE as f32).abs() < 0.01);
            }
        }
    }

    #[test]
    fn the_pathfinder_agrees_with_dijkstra_whatever_its_landmarks(arena in rough_arena(), start in 0..SIZE * SIZE, questions in 0..200_usize) {
        let Ground { map, graph, .. } = &*arena.ground;
        let pathfinder = Pathfinder::new(map.clone(), questions);
        let lengths = graph.lengths_from(start, Way::Forward);
        for (goal, length) in lengths.into_iter().enumerate() {
            let found = pathfinder.length(map.column_and_row(start), map.column_and_row(goal));
            prop_assert_eq!(found.is_some(), length != UNREACHABLE && map.cells[start].walkable);
            prop_assert!(found.is_none_or(|found| (found - f64::from(length) / f64::from(UNITS_PER_METRE)).abs() < 0.001));
        }
    }

    #[test]
    fn following_a_route_reaches_every_navigation_point(arena in rough_arena()) {
        let mut position = at(0, 0);
        for &goal in arena.points() {
            for waypoint in arena.route(position, goal, &mut rng()).unwrap() {
                for _ in 0..100 {
                    position = arena.travel(position, (waypoint - position).with_z(0.0).clamp_length_max(0.45));
                }
            }
            prop_assert!(position.distance(goal) < 0.01, "{position} is not {goal}");
        }
    }
}

#[test]
fn a_ledge_is_dropped_from_directly_but_climbed_by_its_ramp() {
    let arena = arena("R.3333\n..3###\n..21.B\n......");
    let top = at(2, 0).with_z(1.5);
    assert!(arena.route(top, at(1, 0), &mut rng()).unwrap().iter().all(|point| point.y < 1.0));
    assert!(arena.route(at(1, 0), top, &mut rng()).unwrap().iter().any(|point| point.y > 2.0));
}

#[test]
fn there_is_no_route_into_a_wall_or_off_the_map() {
    let arena = arena("R....B\n######\n..#...");
    for goal in [at(2, 1), at(0, 2), at(40, 40), Vec3::splat(-3.0), Vec3::NAN, Vec3::INFINITY] {
        assert_eq!(arena.route(at(0, 0), goal, &mut rng()), None, "{goal}");
    }
}

#[test]
fn placed_bases_are_far_apart_in_the_largest_region_and_change_ends_with_the_seed() {
    let row = format!("{}#...", ".".repeat(30));
    let arena = arena(&[row.as_str(); 7].join("\n"));
    let red_x = |seed| {
        arena
            .for_run(seed, &Side::PLAYING)
            .unwrap()
            .marks()
            .iter()
            .find(|mark| mark.side == Some(Side::Red))
            .unwrap()
            .position
            .x
    };
    let mut ends: Vec<f32> = (0..20).map(red_x).collect();
    ends.sort_by(f32::total_cmp);
    ends.dedup();
    assert_eq!(ends, [2.5, 27.5]);
}

#[test]
fn a_map_that_cannot_be_played_is_refused() {
    let error = |text| Arena::new(maps::parse("my.map", text).unwrap()).unwrap_err().to_string();
    let one_way = "my.map: no route runs both ways between the red base (row 1, column 1) and the blue base (row 1, column 5)";
    assert!(error("R.44B").starts_with(one_way));
    assert!(error("###\n###").starts_with("my.map: the map has no room for two bases"));
}
