//! The cell that a mark gets.

use super::{check, error, sized, tiles_at, tileset, walls};

fn spawn(attributes: &str, shape: &str) -> String {
    format!(r#"<objectgroup><object type="spawn red" {attributes}>{shape}</object></objectgroup>"#)
}

#[test]
fn an_area_whose_middle_is_a_wall_uses_its_nearest_floor() {
    let wall = walls(r#"<object x="10" width="20" height="10"/>"#);
    check(&(spawn(r#"width="50" height="10""#, "") + &wall), ".##r..");
    check(&(spawn(r#"x="-40" width="50" height="10""#, "") + &wall), "r##...");
    let buried = error(&sized(6, 1, &(spawn(r#"x="10" width="20" height="10""#, "") + &wall)));
    assert!(buried.contains("the spawn at tile 2, 0 is in a wall"), "{buried}");
}

#[test]
fn an_area_uses_the_floor_on_the_side_where_the_game_is() {
    let area = spawn(r#"x="10" width="30" height="10""#, "") + &walls(r#"<object x="25" y="5"/>"#);
    check(&area, "..#r...");
    let base = r#"<objectgroup><object type="base blue" x="5" y="5"/></objectgroup>"#;
    check(&(area + base), "Br#....");
}

#[test]
fn an_area_that_bends_around_its_middle_stays_within_itself() {
    let cup = r#"<polygon points="0,0 10,0 10,30 40,30 40,0 50,0 50,40 0,40"/>"#;
    check(&spawn("", cup), ".....|.....|.....|..r..");
}

#[test]
fn a_marks_tile_is_not_walled_in_by_its_shapes_and_opens_no_wall() {
    let tile =
        r#"<tile id="0" type="base red"><objectgroup><object width="30" height="30"/></objectgroup></tile>"#;
    let art = tileset(r#"tilewidth="30" tileheight="30""#, tile);
    let wall = walls(r#"<object width="30" height="10"/>"#);
    check(&(art + &wall + &tiles_at(0, 2, &[1])), "###|.R.|...");
}
