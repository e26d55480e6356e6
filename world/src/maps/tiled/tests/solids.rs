//! What makes a tile solid, and where it then lies.

use super::{check, error, grid, sized, tiles_at, tileset};
use crate::maps::{parse, parse_with};
use crate::problem::Problem;

const YES: &str = r#"<properties><property name="collides" type="bool" value="true"/></properties>"#;
const NO: &str = r#"<properties><property name="collides" type="bool" value="false"/></properties>"#;
const FULL: &str = r#"<objectgroup><object width="10" height="10"/></objectgroup>"#;
const ACROSS: u32 = 1 << 31;
const DOWN: u32 = 1 << 30;
const DIAGONAL: u32 = 1 << 29;

fn group(attributes: &str, properties: &str, inside: &str) -> String {
    format!("<group {attributes}>{properties}{inside}</group>")
}

fn objects(inside: &str) -> String {
    format!("<objectgroup>{inside}</objectgroup>")
}

/// A tileset whose tile is three cells wide and two high, and is solid in the left two cells of its top row.
fn large_tileset(attributes: &str, inside: &str) -> String {
    let tile = r#"<tile id="0"><objectgroup><object width="20" height="10"/></objectgroup></tile>"#;
    tileset(&format!(r#"tilewidth="30" tileheight="20" {attributes}"#), &format!("{inside}{tile}"))
}

#[test]
fn the_innermost_element_decides_whether_a_tile_collides() {
    let tiles = format!(
        r#"<tile id="1">{YES}</tile><tile id="2">{NO}</tile><tile id="3">{FULL}</tile>
        <tile id="4">{NO}{FULL}</tile><tile id="5" type="floor"/><tile id="6" type="water">{YES}</tile>"#
    );
    let layer = tiles_at(0, 0, &[1, 2, 3, 4, 5, 6, 7]);
    let art = tileset("", &tiles);
    check(&format!("{art}{layer}"), ".#.#..~");
    check(&format!("{art}{}", group("", YES, &layer)), "##.#..~");
    check(&format!("{art}{}", group("", YES, &group("", NO, &layer))), ".#....~");
    check(&format!("{art}{}", group(r#"name="floor""#, "", &layer)), ".#.#..~");
    check(&format!("{art}{}", group(r#"name="water""#, "", &layer)), "~~.~..~");
    check(&(tileset("", &format!("{YES}{tiles}")) + &layer), "##.#..~");
    check(&(tileset("", &format!("{NO}{tiles}")) + &layer), ".#.#..~");
    check(&(tileset(r#"class="cover""#, &tiles) + &layer), "oo.o..~");
    check(&(tileset(r#"name="walls""#, &tiles) + &layer), ".#.#..~");
}

#[test]
fn collides_is_read_as_people_write_it() {
    let art = |property: &str| {
        tileset("", &format!(r#"<tile id="0"><properties>{property}</properties></tile>"#))
            + &tiles_at(0, 0, &[1])
    };
    check(&art(r#"<property name="Collides" value="True"/>"#), "#.");
    check(&art(r#"<property name="collides" type="int" value="1"/>"#), "#.");
    check(&art(r#"<property name="collides" type="bool"/>"#), "..");
    check(&art(r#"<property name="solid" type="bool" value="true"/>"#), "#.");
    check(&art(r#"<property name="collision" value="footsteps.ogg"/>"#), "..");
    check(&art(&format!(r#"<property name="physics" type="class">{YES}</property>"#)), "#.");
    let unclear = error(&sized(2, 1, &art(r#"<property name="collides" value="top"/>"#)));
    assert!(unclear.starts_with("my.tmx:1: `top` will not do as `collides`"), "{unclear}");
}

#[test]
fn an_object_collides_by_its_own_property_or_that_of_its_tile_or_layer() {
    let art = tileset("", &format!(r#"<tile id="0">{FULL}</tile><tile id="1">{YES}</tile>"#));
    let row = format!(
        r#"<object type="crate" x="0" width="10" height="10">{YES}</object><object x="10" width="10" height="10"/>
        <object x="20" width="10" height="10">{NO}</object><object gid="1" x="30" y="10"/>
        <object gid="1" x="40" y="10">{NO}</object><object gid="2" x="50" y="10"/>"#
    );
    check(&format!("{art}{}", objects(&row)), "#..#.#");
    check(&format!("{art}{}", objects(&format!("{YES}{row}"))), "##.#.#");
}

#[test]
fn a_collision_shape_may_have_a_class_and_a_bare_point_is_nothing() {
    let art = |shape: &str| {
        tileset("", &format!(r#"<tile id="0">{}</tile>"#, objects(shape))) + &tiles_at(0, 0, &[1])
    };
    check(&art(r#"<object type="cover" width="10" height="10"/>"#), "o.");
    check(&art(r#"<object type="fence" x="8" width="2" height="10"/>"#), "#.");
    check(&art(r#"<object x="1" y="1" width="2" height="2"><ellipse/></object>"#), "#.");
    check(&art(r#"<object x="5" y="5"><point/></object>"#), "..");
    check(&art(&format!(r#"<object width="10" height="10">{NO}</object>"#)), "..");
    check(&art(""), "..");
}

#[test]
fn a_large_tile_reaches_up_and_right_and_is_solid_only_in_its_shapes_if_it_has_any() {
    let size = r#"tilewidth="30" tileheight="20""#;
    let layer = tiles_at(1, 2, &[1]);
    check(&(tileset(size, r#"<tile id="0" type="wall"/>"#) + &layer), ".....|.###.|.###.");
    check(&(large_tileset("", "") + &layer), ".....|.##..|.....");
    check(&(large_tileset("", YES) + &group(r#"name="walls""#, "", &layer)), ".....|.##..|.....");
}

#[test]
fn a_tile_of_a_collection_has_the_size_of_its_image_or_of_its_part() {
    let tiles = r#"<tile id="0" type="wall"><image width="10" height="30"/></tile>
        <tile id="7" type="water" x="5" y="5" width="20" height="10"><image width="40" height="40"/></tile>"#;
    let art = tileset(r#"tilewidth="40" tileheight="40""#, tiles);
    check(&(art + &tiles_at(0, 2, &[1, 0, 8])), "#....|#....|#.~~.");
}

#[test]
fn shapes_are_flipped_and_turned_with_their_tile() {
    let cases = [
        (0, "...|##.|..."),
        (ACROSS, "...|.##|..."),
        (DOWN, "...|...|##."),
        (ACROSS | DOWN, "...|...|.##"),
        (DIAGONAL, "#..|#..|..."),
        (DIAGONAL | ACROSS, ".#.|.#.|..."),
        (DIAGONAL | DOWN, "...|#..|#.."),
        (DIAGONAL | ACROSS | DOWN, "...|.#.|.#."),
    ];
    for (flips, expected) in cases {
        check(&(large_tileset("", "") + &tiles_at(0, 2, &[1 | flips])), expected);
        check(
            &(large_tileset("", "") + &objects(&format!(r#"<object gid="{}" y="30"/>"#, 1 | flips))),
            expected,
        );
    }
}

#[test]
fn a_tile_can_be_drawn_at_the_size_of_the_grid_or_keep_its_proportions() {
    let wall = r#"<tile id="0" type="wall"/>"#;
    let art = |attributes: &str| tileset(&format!(r#"tilewidth="20" tileheight="20" {attributes}"#), wall);
    check(&(art(r#"tilerendersize="grid""#) + &tiles_at(0, 1, &[1])), "..|#.");
    let stretched = objects(r#"<object gid="1" y="20" width="40" height="20"/>"#);
    check(&(art("") + &stretched), "####|####");
    check(&(art(r#"fillmode="preserve-aspect-fit""#) + &stretched), ".##.|.##.");
}

#[test]
fn offsets_add_up_before_cells_are_chosen() {
    let art = large_tileset("", r#"<tileoffset x="14" y="-10"/>"#);
    let moved =
        |gid| group(r#"offsetx="3""#, "", &group(r#"offsetx="3" offsety="20""#, "", &tiles_at(0, 1, &[gid])));
    check(&format!("{art}{}", moved(1)), ".....|..##.|.....");
    check(&format!("{art}{}", moved(1 | ACROSS)), ".....|...##|.....");
}

#[test]
fn a_tile_object_is_aligned_scaled_and_turned_with_its_shapes() {
    let placed = |attributes: &str| objects(&format!(r#"<object gid="1" {attributes}/>"#));
    check(&(large_tileset(r#"objectalignment="topleft""#, "") + &placed(r#"x="10""#)), ".##.|....");
    check(&(large_tileset(r#"objectalignment="right""#, "") + &placed(r#"x="40" y="20""#)), "....|.##.");
    check(&(large_tileset("", "") + &placed(r#"y="20" width="60" height="20""#)), "####..|......");
    check(&(large_tileset("", "") + &placed(r#"rotation="90""#)), ".#|.#|..");
    let offset = large_tileset("", r#"<tileoffset x="10"/>"#);
    check(&(offset + &placed(r#"y="20" width="60" height="20""#)), "..####.|.......");
}

#[test]
fn a_floor_tile_does_not_wipe_out_the_shape_of_its_neighbour() {
    let art =
        tileset("", r#"<tile id="0"><objectgroup><object width="20" height="10"/></objectgroup></tile>"#);
    check(&(art + &group(r#"name="floor""#, "", &tiles_at(0, 0, &[1, 2, 2]))), "##.");
}

#[test]
fn an_infinite_map_has_room_for_its_large_tiles_and_solid_objects() {
    let infinite = |inside: String| {
        let text = format!(r#"<map infinite="1" tilewidth="10" tileheight="10">{inside}</map>"#);
        grid(&parse("my.tmx", &text).unwrap())
    };
    assert_eq!(infinite(large_tileset("", "") + &tiles_at(-16, -16, &[1])), "##.|...");
    let crate_ = objects(&format!(r#"<object x="-21" y="-1" width="12" height="12">{YES}</object>"#));
    assert_eq!(infinite(tileset("", "") + &tiles_at(0, 0, &[1]) + &crate_), "#..");
    let unchunked = r#"<layer name="walls" width="3" height="1"><data encoding="csv">1,0,1</data></layer>"#;
    assert_eq!(infinite(tileset("", "") + unchunked), "#.#");
}

#[test]
fn templates_give_collision_shapes_and_an_object_overrules_its_template() {
    let open = |path: &str| {
        let text = match path {
            "art/set.tsx" => {
                tileset("", r#"<tile id="0"><objectgroup><object template="box.tx"/></objectgroup></tile>"#)
            }
            "art/box.tx" => format!(r#"<template><object width="10" height="10">{YES}</object></template>"#),
            "wall.tx" => r#"<template><object type="wall" width="10" height="10"/></template>"#.to_owned(),
            _ => return Err(Problem::new(format!("cannot read `{path}`"))),
        };
        Ok((path.to_owned(), text))
    };
    let row = objects(&format!(
        r#"<object template="art/box.tx" x="10"/><object template="art/box.tx" x="20">{NO}</object>
        <object template="wall.tx" x="30" name="water"/><object template="wall.tx" x="40" type="door"/>"#
    ));
    let inside = format!(r#"<tileset firstgid="1" source="art/set.tsx"/>{}{row}"#, tiles_at(0, 0, &[1]));
    assert_eq!(grid(&parse_with("my.tmx", &sized(5, 1, &inside), &open).unwrap()), "A = door|##.#A");
}

#[test]
fn what_cannot_be_placed_is_refused_unless_it_is_decoration() {
    let unsized_art = |class: &str| {
        tileset(
            r#"tilewidth="40" tileheight="40""#,
            &format!(r#"<tile id="0" type="{class}"><image/></tile>"#),
        )
    };
    let layer = tiles_at(0, 0, &[1]);
    check(&(unsized_art("bush") + &layer), "..");
    check(&(unsized_art("wall") + &objects(r#"<object gid="1" y="10" width="10" height="10"/>"#)), "#.");
    check(r#"<imagelayer name="walls"/>"#, "..");
    let cases = [
        (unsized_art("wall") + &layer, "does not give the size of its image"),
        (large_tileset("", r#"<grid orientation="isometric"/>"#) + &layer, "isometric grid"),
        (large_tileset(r#"fillmode="crop""#, ""), "no fillmode named `crop`"),
        (format!("<imagelayer>{YES}</imagelayer>"), "this image layer is solid"),
        (
            tileset("", &format!("<tile>{}</tile>", objects(r#"<object gid="1"/>"#))),
            "collision shape of another",
        ),
        (objects(r#"<object gid="1"/>"#), "uses tile 1, whose tileset is missing"),
    ];
    for (inside, expected) in cases {
        let message = error(&sized(2, 1, &inside));
        assert!(message.starts_with("my.tmx:1: ") && message.contains(expected), "{message}");
    }
}

#[test]
fn a_line_on_the_border_of_its_tile_takes_the_tile_and_no_neighbour() {
    let line = |points: &str| format!(r#"<object><polyline points="{points}"/></object>"#);
    let shapes = [
        line("10,0 10,10"),
        line("0,10 10,10"),
        line("0,0 10,0"),
        line("0,10 0,0"),
        line("0,0 10,0 10,10 0,10 0,0"),
        r#"<object y="10" width="10"/>"#.to_owned(),
        format!(r#"<object x="10" y="10">{YES}<point/></object>"#),
    ];
    for shape in shapes {
        let art = tileset("", &format!(r#"<tile id="0">{}</tile>"#, objects(&shape)));
        for flips in [0, ACROSS, DOWN, DIAGONAL] {
            check(&format!("{art}{}", tiles_at(1, 1, &[1 | flips])), "...|.#.|...");
        }
        check(&(art + &objects(r#"<object gid="1" x="10" y="20"/>"#)), "...|.#.|...");
    }
}

#[test]
fn what_is_said_to_collide_is_solid_although_it_is_called_like_a_mark() {
    for words in [r#"name="Hill 2""#, r#"type="hill""#, r#"name="base""#] {
        check(&objects(&format!(r#"<object {words} width="10" height="10">{YES}</object>"#)), "#.");
        check(&group(words, YES, &objects(r#"<object width="10" height="10"/>"#)), "#.");
    }
    check(&(tileset("", &format!(r#"<tile id="0" type="hill">{YES}</tile>"#)) + &tiles_at(0, 0, &[1])), "#.");
    check(&objects(&format!(r#"{YES}<object type="spawn red" width="10" height="10"/>"#)), "r.");
}

#[test]
fn a_solid_template_gives_way_to_the_class_of_a_mark_but_not_to_a_name() {
    let rock = format!(r#"<template><object width="10" height="10">{YES}</object></template>"#);
    let open = |path: &str| Ok((path.to_owned(), rock.clone()));
    let row = objects(
        r#"<object template="rock.tx" name="hill"/><object template="rock.tx" x="10" type="spawn red"/>"#,
    );
    assert_eq!(grid(&parse_with("my.tmx", &sized(2, 1, &row), &open).unwrap()), "#r");
}
