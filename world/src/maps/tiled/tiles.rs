//! The tile numbers of a layer, in each of Tiled's encodings.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use roxmltree::Node;

use super::xml::{File, children};
use crate::Problem;
use crate::maps::check_size;

/// The top four bits of a tile's number say how it is flipped or turned, which changes nothing here.
const NUMBER_BITS: u32 = u32::MAX >> 4;
const SAVE_AGAIN: &str = "open the map in Tiled and save it again";

/// A rectangle of tiles: a whole layer, or one chunk of an infinite map. 0 is no tile.
pub(super) struct Patch {
    corner: (i64, i64),
    columns: usize,
    numbers: Vec<u32>,
}

impl Patch {
    /// The column, row and number of each tile that is there.
    pub(super) fn tiles(&self) -> impl Iterator<Item = (i64, i64, u32)> {
        let placed = |(index, &number): (usize, &u32)| {
            (
                self.corner.0 + (index % self.columns) as i64,
                self.corner.1 + (index / self.columns) as i64,
                number,
            )
        };
        self.numbers.iter().enumerate().filter(|(_, number)| **number != 0).map(placed)
    }

    pub(super) fn len(&self) -> usize {
        self.numbers.len()
    }
}

pub(super) fn unflipped(number: u32) -> u32 {
    number & NUMBER_BITS
}

/// Gives `take` each patch of a layer in turn, so that it can refuse before the next is unpacked.
pub(super) fn read(
    file: File,
    layer: Node,
    mut take: impl FnMut(Patch) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let Some(data) = children(layer, "data").next() else { return Ok(()) };
    let mut chunks = children(data, "chunk").peekable();
    if chunks.peek().is_some() {
        return chunks.try_for_each(|chunk| take(patch(file, data, chunk, chunk)?));
    }
    let is_infinite = layer.document().root_element().attribute("infinite") == Some("1");
    if is_infinite { Ok(()) } else { take(patch(file, data, layer, data)?) }
}

/// `data` has the encoding, `frame` the place and size, and `holder` the tiles.
fn patch(file: File, data: Node, frame: Node, holder: Node) -> Result<Patch, Problem> {
    let (columns, rows) = (file.required(frame, "width")?, file.required(frame, "height")?);
    check_size(columns, rows).map_err(|problem| problem.at(file.location(frame)))?;
    let (count, text) = (columns * rows, holder.text().unwrap_or_default());
    let damaged = |why: String| {
        file.problem(holder, format!("the tiles of this layer are damaged: {why}")).help(SAVE_AGAIN)
    };
    let numbers: Vec<u32> = match data.attribute("encoding") {
        None => children(holder, "tile").map(|tile| file.or(tile, "gid", 0)).collect::<Result<_, _>>()?,
        Some("csv") => (text.split(',').map(str::trim).filter(|number| !number.is_empty()))
            .map(|number| {
                number.parse().map_err(|_| damaged(format!("`{number:.20}` is not a tile's number")))
            })
            .collect::<Result<_, _>>()?,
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
    let corner = (file.or::<i32>(frame, "x", 0)?.into(), file.or::<i32>(frame, "y", 0)?.into());
    Ok(Patch { corner, columns, numbers: numbers.into_iter().map(unflipped).collect() })
}

/// Stops one tile beyond `count`, since a few packed bytes can stand for gigabytes.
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
    reader.take(4 * (count as u64 + 1)).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes)
}
