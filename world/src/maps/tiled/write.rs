//! A map as a Tiled file, with a tileset that has a tile for everything in the convention.

use std::fmt::Write;

use crate::maps::{Cell, METRES_PER_LEVEL, Map};
use crate::mark::Mark;

/// The picture of the tileset, which Tiled expects beside the map. Greenroom does not need it.
pub const TILESET_IMAGE: &str = "greenroom-tiles.png";

const PIXELS: usize = 32;
const LEVELS: usize = 10;
/// The tiles after the floors, in the picture's order.
const CLASSES: [&str; 14] = [
    "wall",
    "water",
    "cover",
    "base red",
    "base blue",
    "spawn red",
    "spawn blue",
    "point",
    "site",
    "hill",
    "health",
    "armour",
    "rifle",
    "launcher",
];

/// Heights go to the nearest half metre, up to 4.5.
pub fn to_tiled(map: &Map) -> String {
    let (columns, rows, count) = (map.columns(), map.rows(), LEVELS + CLASSES.len());
    let floors = (0..LEVELS).map(|level| {
        let height = format!(r#"<property name="height" type="float" value="{}"/>"#, level as f32 * METRES_PER_LEVEL);
        format!("  <tile id=\"{level}\" type=\"floor\">\n   <properties>\n    {height}\n   </properties>\n  </tile>\n")
    });
    let others =
        CLASSES.iter().zip(LEVELS..).map(|(class, id)| format!("  <tile id=\"{id}\" type=\"{class}\"/>\n"));
    let ground = |cell: Cell| match cell {
        Cell::WALL => tile("wall"),
        Cell::WATER => tile("water"),
        _ => Some(cell.level() + 1),
    };
    let marks = map.marks.iter().chain(&map.loose_marks);
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" renderorder="right-down" width="{columns}" height="{rows}" tilewidth="{PIXELS}" tileheight="{PIXELS}" infinite="0" nextlayerid="4" nextobjectid="{}">
 <tileset firstgid="1" name="greenroom" tilewidth="{PIXELS}" tileheight="{PIXELS}" tilecount="{count}" columns="8">
  <image source="{TILESET_IMAGE}" width="{}" height="{}"/>
{} </tileset>
{}{} <objectgroup id="3" name="marks">
{} </objectgroup>
</map>
"#,
        marks.clone().count() + 1,
        8 * PIXELS,
        count.div_ceil(8) * PIXELS,
        floors.chain(others).collect::<String>(),
        layer(map, 1, "ground", ground),
        layer(map, 2, "cover", |cell| tile("cover").filter(|_| cell.is_cover())),
        marks.zip(1..).map(|(mark, id)| object(mark, id)).collect::<String>(),
    )
}

fn tile(class: &str) -> Option<usize> {
    CLASSES.iter().position(|known| *known == class).map(|place| LEVELS + place + 1)
}

fn layer(map: &Map, id: usize, name: &str, tile: impl Fn(Cell) -> Option<usize>) -> String {
    let row = |cells: &[Cell]| {
        cells.iter().map(|&cell| tile(cell).unwrap_or(0).to_string()).collect::<Vec<_>>().join(",")
    };
    let (columns, rows) = (map.columns(), map.cells.chunks(map.columns()).map(row).collect::<Vec<_>>());
    let head = format!(r#"<layer id="{id}" name="{name}" width="{columns}" height="{}">"#, rows.len());
    format!(" {head}\n  <data encoding=\"csv\">\n{}\n</data>\n </layer>\n", rows.join(",\n"))
}

/// A tile where there is one for the mark, and otherwise a square of that class.
fn object(mark: &Mark, id: usize) -> String {
    let (class, (x, y)) =
        (mark.label(), (mark.position.x as usize * PIXELS, mark.position.y as usize * PIXELS));
    let escape = |mut text: String, letter: char| {
        let _ = if letter.is_alphanumeric() || " -_".contains(letter) {
            write!(text, "{letter}")
        } else {
            write!(text, "&#{};", letter as u32)
        };
        text
    };
    let (what, y) = match tile(&class) {
        Some(tile) => (format!("gid=\"{tile}\""), y + PIXELS),
        None => (format!("type=\"{}\"", class.chars().fold(String::new(), escape)), y),
    };
    format!("  <object id=\"{id}\" {what} x=\"{x}\" y=\"{y}\" width=\"{PIXELS}\" height=\"{PIXELS}\"/>\n")
}
