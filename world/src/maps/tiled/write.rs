//! Writing a map as a Tiled file, with a tileset that has a tile for everything in the convention.

use crate::maps::{Cell, METRES_PER_LEVEL, Map};
use crate::mark::Mark;

/// The picture of the tileset, which Tiled expects beside the map. Greenroom does not need it.
pub const TILESET_IMAGE: &str = "greenroom-tiles.png";

/// The side of a tile in that picture.
const PIXELS: usize = 32;
/// How many tiles a row of the picture has.
const TILES_PER_ROW: usize = 8;
/// The tileset starts with a floor tile for each level.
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

/// The text of a `.tmx` file for a map. Heights go to the nearest half metre, up to 4.5.
pub fn to_tiled(map: &Map) -> String {
    let columns = map.columns();
    let rows = map.rows();
    // A property, since Tiled drops comments when it saves.
    let credit = map.credit.map_or(String::new(), |credit| {
        format!(" <properties>\n  <property name=\"credit\" value=\"{credit}\"/>\n </properties>\n")
    });
    let tileset = tileset();
    let ground = layer(map, 1, "ground", ground_tile);
    let cover = layer(map, 2, "cover", cover_tile);
    let mut objects = String::new();
    for (index, mark) in map.marks.iter().chain(&map.loose_marks).enumerate() {
        objects.push_str(&object(mark, index + 1));
    }
    let next_object_id = map.marks.len() + map.loose_marks.len() + 1;
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" renderorder="right-down" width="{columns}" height="{rows}" tilewidth="{PIXELS}" tileheight="{PIXELS}" infinite="0" nextlayerid="4" nextobjectid="{next_object_id}">
{credit}{tileset}{ground}{cover} <objectgroup id="3" name="marks">
{objects} </objectgroup>
</map>
"#
    )
}

/// The `<tileset>` element: a floor tile for each level, and then a tile for each of the [`CLASSES`].
fn tileset() -> String {
    let mut tiles = String::new();
    for level in 0..LEVELS {
        let height = level as f32 * METRES_PER_LEVEL;
        tiles.push_str(&format!(
            r#"  <tile id="{level}" type="floor">
   <properties>
    <property name="height" type="float" value="{height}"/>
   </properties>
  </tile>
"#
        ));
    }
    for (index, class) in CLASSES.iter().enumerate() {
        let id = LEVELS + index;
        tiles.push_str(&format!("  <tile id=\"{id}\" type=\"{class}\"/>\n"));
    }
    let count = LEVELS + CLASSES.len();
    let image_width = TILES_PER_ROW * PIXELS;
    let image_height = count.div_ceil(TILES_PER_ROW) * PIXELS;
    format!(
        r#" <tileset firstgid="1" name="greenroom" tilewidth="{PIXELS}" tileheight="{PIXELS}" tilecount="{count}" columns="{TILES_PER_ROW}">
  <image source="{TILESET_IMAGE}" width="{image_width}" height="{image_height}"/>
{tiles} </tileset>
"#
    )
}

fn ground_tile(cell: Cell) -> Option<usize> {
    match cell {
        Cell::WALL => tile("wall"),
        Cell::WATER => tile("water"),
        _ => Some(cell.level() + 1),
    }
}

fn cover_tile(cell: Cell) -> Option<usize> {
    if cell.is_cover() { tile("cover") } else { None }
}

/// The global id of the tile of this class. Tiled counts those from 1.
fn tile(class: &str) -> Option<usize> {
    CLASSES.iter().position(|known| *known == class).map(|index| LEVELS + index + 1)
}

/// A `<layer>` element. `tile` gives the global id of the tile in each cell.
fn layer(map: &Map, id: usize, name: &str, tile: impl Fn(Cell) -> Option<usize>) -> String {
    let row = |cells: &[Cell]| {
        cells.iter().map(|&cell| tile(cell).unwrap_or(0).to_string()).collect::<Vec<_>>().join(",")
    };
    let columns = map.columns();
    let rows: Vec<String> = map.cells.chunks(columns).map(row).collect();
    let head = format!(r#"<layer id="{id}" name="{name}" width="{columns}" height="{}">"#, rows.len());
    format!(" {head}\n  <data encoding=\"csv\">\n{}\n</data>\n </layer>\n", rows.join(",\n"))
}

/// A tile where there is one for the mark, and otherwise a square of that class.
fn object(mark: &Mark, id: usize) -> String {
    // A class can name only red, blue or green, so any other side goes in a property.
    let (class, end) = match mark.side {
        Some(side) if side.is_custom() => {
            let property = format!(r#"<property name="side" value="{}"/>"#, escape(side.name().as_str()));
            (mark.kind.to_string(), format!("><properties>{property}</properties></object>"))
        }
        _ => (mark.label(), "/>".to_owned()),
    };
    let x = mark.position.x as usize * PIXELS;
    let y = mark.position.y as usize * PIXELS;
    // Tiled places a tile by its bottom left corner, and a rectangle by its top left.
    let (tile_or_class, y) = match tile(&class) {
        Some(tile) => (format!("gid=\"{tile}\""), y + PIXELS),
        None => (format!("type=\"{}\"", escape(&class)), y),
    };
    format!(
        "  <object id=\"{id}\" {tile_or_class} x=\"{x}\" y=\"{y}\" width=\"{PIXELS}\" height=\"{PIXELS}\"{end}\n"
    )
}

/// Makes a text safe in an XML attribute, with a character reference for anything unusual.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if letter.is_alphanumeric() || " -_".contains(letter) {
            escaped.push(letter);
        } else {
            escaped.push_str(&format!("&#{};", letter as u32));
        }
    }
    escaped
}
