//! The cells that each shape of object takes.

use glam::DVec2;

use super::{check, sized, walls};
use crate::maps::{Map, parse};
use crate::rng::Rng;
use crate::spaces::Pathfinder;

fn boxed(shape: &str) -> String {
    walls(&format!(r#"<object width="60" height="40">{shape}</object>"#))
}

#[test]
fn each_shape_takes_the_cells_whose_centres_it_covers() {
    check(&boxed(""), "######.|######.|######.|######.");
    check(&boxed("<text>Keep out</text>"), "######.|######.|######.|######.");
    check(&boxed("<ellipse/>"), ".####..|######.|######.|.####..");
    check(&boxed("<point/>"), "#..|...");
    let long = |shape: &str| walls(&format!(r#"<object width="120" height="40">{shape}</object>"#));
    check(&long("<capsule/>"), ".##########.|############|############|.##########.");
    check(&long("<ellipse/>"), "..########..|############|############|..########..");
    let turned = r#"<object x="40" width="50" height="40" rotation="90"><capsule/></object>"#;
    check(&walls(turned), ".##.|####|####|####|.##.");
}

#[test]
fn a_large_circle_is_round() {
    let circle = walls(r#"<object width="4000" height="4000"><ellipse/></object>"#);
    let map = parse("my.tmx", &sized(400, 400, &circle)).unwrap();
    for (index, cell) in map.cells.iter().enumerate() {
        let beyond = map.centre(index).truncate().distance(glam::Vec2::splat(200.0)) - 200.0;
        assert!(beyond.abs() < 0.01 || cell.walkable == (beyond > 0.0), "{index}");
    }
}

#[test]
fn a_thin_part_of_a_shape_is_solid_and_a_slight_overlap_is_not() {
    let hook = r#"<object x="1" y="1"><polygon points="0,0 38,0 38,28 36,28 36,2 0,2"/></object>"#;
    check(&walls(hook), "####.|...#.|...#.|.....");
    check(&walls(r#"<object x="9" y="9" width="22" height="12"/>"#), "....|.##.|....");
    check(&walls(r#"<object y="10" width="30"/>"#), "....|###.");
}

#[test]
fn lines_that_end_on_the_grid_leave_their_doorway_open() {
    let left = r#"<object y="5"><polyline points="0,0 20,0"/></object>"#;
    let right = r#"<object x="50" y="5"><polyline points="0,0 -20,0"/></object>"#;
    check(&walls(&format!("{left}{right}")), "##.##|.....");
}

const SIDE: usize = 12;

/// Whether a body can get from the top row to the bottom row.
fn leaks(map: Map) -> bool {
    Pathfinder::new(map, 1).length((0, 0), (0, SIDE as i32 - 1)).is_some()
}

#[test]
fn no_wall_across_the_map_leaks_however_thin() {
    assert!(leaks(parse("my.tmx", &sized(SIDE, SIDE, "")).unwrap()));
    let mut rng = Rng::stream(1, "walls", "");
    for round in 0..600 {
        // Every other wall has its corners on the centres and borders of cells, where ties arise.
        let step = if round % 2 == 0 { 5.0 } else { 0.01 };
        let mut between = |low: f64, high: f64| {
            let share = (rng.bits() % 10_000) as f64 / 10_000.0;
            ((low + share * (high - low)) / step).round() * step
        };
        let bends = [-10.0, between(10.0, 110.0), between(10.0, 110.0), 130.0];
        let line = bends.map(|x| DVec2::new(x, between(30.0, 80.0)));
        let thickness = DVec2::new(0.0, between(0.0, 8.0));
        let written = |point: DVec2| format!("{},{} ", point.x, point.y);
        let there: String = line.iter().copied().map(written).collect();
        let back: String = line.iter().rev().map(|&point| written(point + thickness)).collect();
        let beam = format!(
            r#"<object x="-10" y="{}" width="200" height="{}" rotation="{}">"#,
            between(50.0, 60.0),
            thickness.y,
            between(-10.0, 10.0)
        );
        let objects = [
            format!(r#"<object><polyline points="{there}"/></object>"#),
            format!(r#"<object><polygon points="{there}{back}"/></object>"#),
            format!("{beam}</object>"),
            format!("{beam}<ellipse/></object>"),
            format!("{beam}<capsule/></object>"),
        ];
        for object in objects {
            let map = parse("my.tmx", &sized(SIDE, SIDE, &walls(&object))).unwrap();
            assert!(map.cell(0, 0).walkable && map.cell(0, SIDE as i32 - 1).walkable, "{object}");
            assert!(!leaks(map), "{object}");
        }
    }
}
