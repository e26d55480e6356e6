//! Tests of Tiled's formats, and helpers that compare a map with a picture of it in text.

mod limits;
mod marks;
mod shapes;
mod solids;

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;

use crate::maps;
use crate::maps::{Map, parse, parse_with, to_text, to_tiled};
use crate::problem::Problem;

const TILESET: &str = r#"<tileset firstgid="1" name="art"><tile id="1" type="water"/><tile id="2" class="Red Base"/>
    <tile id="3"><properties><property name="height" value="1"/></properties></tile></tileset>"#;

fn tmx(attributes: &str, inside: &str) -> String {
    format!(
        "<map width=\"4\" height=\"2\" tilewidth=\"10\" tileheight=\"20\" {attributes}>\n{TILESET}\n{inside}\n</map>"
    )
}

fn layer(attributes: &str, csv: &str) -> String {
    format!(r#"<layer {attributes} width="4" height="2"><data encoding="csv">{csv}</data></layer>"#)
}

fn grid(map: &Map) -> String {
    to_text(map).lines().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("|")
}

fn drawn(inside: &str) -> String {
    grid(&parse("my.tmx", &tmx("", inside)).unwrap())
}

/// A map with cells of 10 by 10 pixels.
fn sized(columns: usize, rows: usize, inside: &str) -> String {
    format!(r#"<map width="{columns}" height="{rows}" tilewidth="10" tileheight="10">{inside}</map>"#)
}

/// Compares a map with a picture of it, whose rows are set apart by `|` and give its size.
#[track_caller]
fn check(inside: &str, expected: &str) {
    let rows: Vec<&str> = expected.split('|').collect();
    let map = parse("my.tmx", &sized(rows[0].len(), rows.len(), inside)).unwrap();
    assert_eq!(grid(&map), expected, "{inside}");
}

fn tileset(attributes: &str, inside: &str) -> String {
    format!(r#"<tileset firstgid="1" {attributes}>{inside}</tileset>"#)
}

/// A tile layer with one row of tiles, which starts at a column and row.
fn tiles_at(column: i32, row: i32, gids: &[u32]) -> String {
    let csv = gids.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
    let chunk = format!(r#"<chunk x="{column}" y="{row}" width="{}" height="1">{csv}</chunk>"#, gids.len());
    format!(r#"<layer><data encoding="csv">{chunk}</data></layer>"#)
}

fn walls(objects: &str) -> String {
    format!(r#"<objectgroup name="walls">{objects}</objectgroup>"#)
}

fn error(text: &str) -> String {
    parse("my.tmx", text).unwrap_err().to_string()
}

#[test]
fn every_encoding_and_every_flip_gives_the_same_map() {
    let numbers = [1, 0, 0x8000_0002, 0, 0, 0x4000_0001, 0, 0xf000_0001_u32];
    let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Compression::default());
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(&bytes).and(zlib.write_all(&bytes)).unwrap();
    let zstd = ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    let packed =
        [("", bytes), ("gzip", gzip.finish().unwrap()), ("zlib", zlib.finish().unwrap()), ("zstd", zstd)];
    let csv = numbers.map(|number| number.to_string()).join(",");
    let elements = numbers.map(|number| format!("<tile gid=\"{number}\"/>")).concat();
    let mut forms =
        vec![format!("<data encoding=\"csv\">\n{csv}\n</data>"), format!("<data>{elements}</data>")];
    for (compression, bytes) in packed {
        let text = BASE64_STANDARD.encode(bytes);
        forms.push(format!("<data encoding=\"base64\" compression=\"{compression}\">\n {text}\n</data>"));
    }
    for data in forms {
        assert_eq!(
            drawn(&format!(r#"<layer name="Walls" width="4" height="2">{data}</layer>"#)),
            "#.~.|.#.#",
            "{data}"
        );
    }
}

#[test]
fn a_tile_overrides_its_layer_and_a_layer_its_group() {
    let inner =
        layer(r#"name="rocks""#, "1,0,0,0,0,0,0,0") + &layer(r#"name="x" class="cover""#, "0,1,2,0,0,0,0,0");
    let art = layer(r#"name="Base""#, "0,0,0,0,1,3,4,0");
    assert_eq!(
        drawn(&format!(r#"<group name="walls"><group visible="0">{inner}</group></group>{art}"#)),
        "#o~.|.R2."
    );
}

#[test]
fn where_floor_is_drawn_the_rest_is_wall() {
    assert_eq!(drawn(&layer(r#"name="floor""#, "0,1,1,0,0,4,0,0")), "#..#|#2##");
}

#[test]
fn objects_are_marks_or_terrain_by_type_class_name_or_tile() {
    let objects = r#"<objectgroup offsetx="10">
        <object gid="3" x="-10" y="20" width="10" height="20"/>
        <object class="base" x="25" y="30"><point/><properties><property name="side" value="Blue"/></properties></object>
        <object type="wall" x="0" y="0" width="20" height="20"/>
        <object name="site 2" x="0" y="20" width="10" height="20"/>
        <object name="my favourite spot" x="10" y="20"/></objectgroup>"#;
    assert_eq!(drawn(objects), "S = site|R##.|.S.B");
}

#[test]
fn a_turned_rectangle_a_line_and_a_thin_wall_cover_their_cells() {
    let walls = |object: &str| drawn(&walls(object));
    assert_eq!(walls(r#"<object x="20" y="0" width="40" height="10" rotation="90"/>"#), ".#..|.#..");
    assert_eq!(walls(r#"<object x="5" y="30"><polyline points="0,0 20,0"/></object>"#), "....|###.");
    assert_eq!(walls(r#"<object x="10" y="1" width="30" height="2"/>"#), ".###|....");
    assert_eq!(walls(r#"<object x="0" y="0"><polygon points="0,0 40,0 0,40"/></object>"#), "####|#...");
}

#[test]
fn an_infinite_map_is_as_large_as_what_is_drawn() {
    let chunks = r#"<layer name="walls"><data encoding="csv"><chunk x="-2" y="-1" width="2" height="1">0,1</chunk>
        <chunk x="0" y="0" width="2" height="1">0,1</chunk></data></layer>
        <objectgroup><object type="base red" x="5" y="-10"/></objectgroup>"#;
    assert_eq!(grid(&parse("my.tmx", &tmx(r#"infinite="1""#, chunks)).unwrap()), "#R.|..#");
}

#[test]
fn tilesets_and_templates_are_found_from_the_file_that_names_them() {
    let open = |path: &str| match path {
        "parts/hill.tx" => Ok((
            path.into(),
            r#"<template><tileset firstgid="1" source="t.tsx"/><object gid="1"/></template>"#.into(),
        )),
        "parts/t.tsx" => Ok((path.into(), r#"<tileset><tile id="0" type="hill"/></tileset>"#.into())),
        _ => Err(Problem::new(format!("cannot read `{path}`"))),
    };
    let read = |inside| {
        parse_with("my.tmx", &tmx("", inside), &open)
            .map(|map| grid(&map))
            .map_err(|problem| problem.to_string())
    };
    assert_eq!(
        read(r#"<objectgroup><object template="parts/hill.tx" x="10" y="20"/></objectgroup>"#).unwrap(),
        "H = hill|.H..|...."
    );
    let missing = read(r#"<tileset firstgid="9" source="gone.tsx"/>"#).unwrap_err();
    assert!(missing.starts_with("my.tmx:4: the map needs a tileset: cannot read `gone.tsx`"), "{missing}");
}

#[test]
fn mistakes_name_their_line() {
    let object = |attributes| tmx("", &format!("<objectgroup><object {attributes}/></objectgroup>"));
    let cases = [
        (tmx(r#"orientation="hexagonal""#, ""), "my.tmx:1: this map is hexagonal"),
        (
            tmx("", &layer("", "1,1")),
            "my.tmx:4: the tiles of this layer are damaged: 4 by 2 makes 8, and there are 2",
        ),
        (tmx("", "<layer>"), "my.tmx:5: this is not valid XML"),
        (object(r#"type="base""#), "my.tmx:4: the base at tile 0, 0 has no side"),
        (object(r#"type="site" x="1e30""#), "is outside the map"),
        (object(r#"x="NaN""#), "my.tmx:4: `NaN` will not do as `x`"),
        (tmx("", "").replace("\"4\"", "\"4000000\""), "too large"),
        (
            tmx("", &layer("", "1,1,1,1,1,1,1,1")).replace(TILESET, ""),
            "uses tile 1, whose tileset is missing",
        ),
        (tmx("", &"<group>".repeat(100_000)), "nest more than"),
        (r#"{ "tiledversion": "1.10" }"#.into(), "my.tmx: this map is in Tiled's JSON format"),
        (TILESET.into(), "this is a <tileset>, and not a Tiled map"),
    ];
    for (text, expected) in cases {
        assert!(error(&text).contains(expected), "{}", error(&text));
    }
}

#[test]
fn a_map_survives_being_written_for_tiled_and_as_text() {
    for seed in 1..=10 {
        let map = parse("my", &maps::generate(60, seed).unwrap()).unwrap();
        for text in [to_tiled(&map), to_text(&map)] {
            let again = parse("my", &text).unwrap();
            assert_eq!((&again.cells, &again.marks), (&map.cells, &map.marks));
        }
    }
}
