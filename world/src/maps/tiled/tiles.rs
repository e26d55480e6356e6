//! The tile numbers of a layer, in each of Tiled's encodings.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::I64Vec2;
use roxmltree::Node;

use super::limits::Limits;
use super::xml::{File, children};
use crate::maps::check_size;
use crate::problem::Problem;

const BYTES_PER_TILE: u64 = 4;
const SAVE_AGAIN: &str = "open the map in Tiled and save it again";

/// A rectangle of tiles: a whole layer, or one chunk of an infinite map. 0 is no tile.
pub(super) struct Patch {
    pub(super) corner: I64Vec2,
    pub(super) columns: usize,
    pub(super) numbers: Vec<u32>,
}

impl Patch {
    /// The cell and the number of each tile that is there.
    pub(super) fn tiles(&self) -> impl Iterator<Item = (I64Vec2, u32)> {
        self.numbers.chunks(self.columns).zip(0..).flat_map(move |(numbers, row)| {
            let present = numbers.iter().zip(0..).filter(|(number, _)| **number != 0);
            present.map(move |(&number, column)| (self.corner + I64Vec2::new(column, row), number))
        })
    }
}

pub(super) fn is_infinite(map: Node) -> bool {
    map.attribute("infinite") == Some("1")
}

/// Counts the tiles of every layer against the limit, before any is unpacked.
pub(super) fn count(file: File, map: Node, limits: &Limits) -> Result<(), Problem> {
    for layer in map.descendants().filter(|node| node.has_tag_name("layer")) {
        let Some(data) = children(layer, "data").next() else { continue };
        for element in patch_elements(layer, data) {
            let [columns, rows] = size(file, element)?;
            limits.tiles.spend(columns * rows).map_err(|problem| problem.at(file.location(layer)))?;
        }
    }
    Ok(())
}

pub(super) fn read(file: File, layer: Node) -> Result<Vec<Patch>, Problem> {
    let Some(data) = children(layer, "data").next() else { return Ok(Vec::new()) };
    let mut patches = Vec::new();
    for element in patch_elements(layer, data) {
        patches.push(read_patch(file, data, element)?);
    }
    Ok(patches)
}

/// The elements that give the place and size of a layer's patches: its chunks, or else the layer itself.
fn patch_elements<'a, 'input>(layer: Node<'a, 'input>, data: Node<'a, 'input>) -> Vec<Node<'a, 'input>> {
    let chunks: Vec<Node> = children(data, "chunk").collect();
    let is_blank = data.first_element_child().is_none() && data.text().unwrap_or_default().trim().is_empty();
    let needs_no_chunks = is_blank && is_infinite(layer.document().root_element());
    if chunks.is_empty() && !needs_no_chunks { vec![layer] } else { chunks }
}

fn size(file: File, element: Node) -> Result<[usize; 2], Problem> {
    let columns = file.positive_integer(element, "width")?;
    let rows = file.positive_integer(element, "height")?;
    check_size(columns, rows).map_err(|problem| problem.at(file.location(element)))?;
    Ok([columns, rows])
}

/// Reads the tiles of one chunk or layer. `data` is the layer's `<data>`, which gives the encoding.
fn read_patch(file: File, data: Node, element: Node) -> Result<Patch, Problem> {
    let tiles_node = if element.has_tag_name("chunk") { element } else { data };
    let [columns, rows] = size(file, element)?;
    let count = columns * rows;
    let text = tiles_node.text().unwrap_or_default();
    let damaged = |why: String| {
        file.problem(tiles_node, format!("the tiles of this layer are damaged: {why}")).help(SAVE_AGAIN)
    };
    let numbers: Vec<u32> = match data.attribute("encoding") {
        None => children(tiles_node, "tile")
            .map(|tile| file.number_or(tile, "gid", 0))
            .collect::<Result<_, _>>()?,
        Some("csv") => parse_csv(text, count).map_err(damaged)?,
        Some("base64") => {
            let bytes =
                unpack(text, data.attribute("compression").unwrap_or_default(), count).map_err(damaged)?;
            bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
        }
        Some(other) => {
            return Err(Problem::unknown("encoding", other, ["csv", "base64"]).at(file.location(data)));
        }
    };
    if numbers.len() != count {
        let found = if numbers.len() > count { "more".to_owned() } else { numbers.len().to_string() };
        return Err(damaged(format!("{columns} by {rows} makes {count}, and there are {found}")));
    }
    let column: i32 = file.number_or(element, "x", 0)?;
    let row: i32 = file.number_or(element, "y", 0)?;
    Ok(Patch { corner: I64Vec2::new(column.into(), row.into()), columns, numbers })
}

/// Parses tile numbers that are separated by commas. It stops one tile beyond `count`, to show that there are more.
fn parse_csv(text: &str, count: usize) -> Result<Vec<u32>, String> {
    let fields = text.split(',').map(str::trim).filter(|field| !field.is_empty());
    let mut numbers = Vec::new();
    for field in fields.take(count + 1) {
        numbers.push(field.parse().map_err(|_| format!("`{field:.20}` is not a tile's number"))?);
    }
    Ok(numbers)
}

/// Decodes and decompresses Base64. It stops one tile beyond `count`, since a few packed bytes
/// can stand for gigabytes.
fn unpack(text: &str, compression: &str, count: usize) -> Result<Vec<u8>, String> {
    let packed = BASE64_STANDARD
        .decode(text.split_whitespace().collect::<String>())
        .map_err(|error| error.to_string())?;
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
        "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
        "zstd" => {
            Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..]).map_err(|error| error.to_string())?)
        }
        other => return Err(format!("`{other:.20}` is not gzip, zlib or zstd")),
    };
    let mut bytes = Vec::new();
    reader
        .take(BYTES_PER_TILE * (count as u64 + 1))
        .read_to_end(&mut bytes)
        .map_err(|error| error.to_string())?;
    Ok(bytes)
}
