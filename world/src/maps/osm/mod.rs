//! OpenStreetMap extracts as maps.
//!
//! `xml` and `pbf` read a file into an [`Extract`], `window` chooses the part to show, and `draw` paints that part.

mod draw;
mod extract;
mod pbf;
mod rings;
mod sea;
mod tags;
mod window;
mod xml;

pub use window::Bounds;

use self::extract::Extract;
use self::window::Window;
use super::Map;
use crate::problem::{Location, Problem};

/// The credit that the Open Database Licence asks for.
pub(super) const CREDIT: &str = "© OpenStreetMap contributors";

/// Compressed files count as extracts, so that the error can say how to unpack them.
const ENDINGS: [&str; 6] = [".osm", ".pbf", ".osm.xml", ".osm.bz2", ".osm.gz", ".osm.zip"];
/// How each kind of compressed file begins, and the program that unpacks it.
const COMPRESSIONS: [(&[u8], &str); 3] =
    [(b"BZh", "bunzip2"), (b"\x1f\x8b", "gunzip"), (b"PK\x03\x04", "unzip")];
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const DOWNLOAD_AGAIN: &str = "download the extract again, as .osm or .osm.pbf";

/// Whether a file's name is that of an OpenStreetMap extract.
pub fn is_extract(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Reads an extract in XML or PBF, or the part of it within `bounds`. `source` names the file in errors.
///
/// A problem that other bounds would mend has the key `bounds`.
pub fn parse_extract(source: &str, bytes: &[u8], bounds: Option<Bounds>) -> Result<Map, Problem> {
    let in_file = |problem: Problem| problem.at(Location::whole(source));
    let extract = read(source, bytes).and_then(Extract::finish).map_err(in_file)?;
    let window = Window::choose(&extract, bounds).map_err(|problem| match bounds {
        Some(_) => problem.at_key("bounds"),
        None => in_file(problem),
    })?;
    let mut map = draw::sketch(&extract, &window).map_err(in_file)?.into_map(source);
    map.credit = Some(CREDIT);
    Ok(map)
}

/// Tells the formats apart by how they begin, since a download's name is often wrong.
fn read(source: &str, bytes: &[u8]) -> Result<Extract, Problem> {
    if let Some((_, program)) = COMPRESSIONS.iter().find(|(start, _)| bytes.starts_with(start)) {
        let help = format!("unpack it with `{program}`, and give the .osm file; or use an .osm.pbf");
        return Err(Problem::new("this extract is compressed").help(help));
    }
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    match text.trim_ascii_start().first() {
        None => Err(Problem::new("this file is empty").help(DOWNLOAD_AGAIN)),
        Some(b'<') => xml::read(source, text),
        Some(b'{') => Err(Problem::new("this is JSON, and an extract must be XML or PBF")
            .help("in an Overpass query, ask for `[out:xml]`")),
        // A PBF file begins with a small number in four bytes.
        Some(0) => pbf::read(bytes),
        Some(_) => Err(Problem::new("this is neither XML in UTF-8 nor PBF").help(DOWNLOAD_AGAIN)),
    }
}

#[cfg(test)]
mod tests;
