//! Reading an extract in OpenStreetMap's PBF format, which is a series of compressed blocks.

use std::fmt::Display;

use glam::DVec2;
use osmpbf::{BlobDecode, BlobError, BlobReader, Element, ErrorKind, HeaderBlock, RelMemberType};

use super::DOWNLOAD_AGAIN;
use super::extract::{Extract, Multipolygon, Way};
use super::tags::Tags;
use super::window::Bounds;
use crate::guard::guarded;
use crate::problem::Problem;

const KNOWN_FEATURES: [&str; 2] = ["OsmSchema-V0.6", "DenseNodes"];

pub(super) fn read(bytes: &[u8]) -> Result<Extract, Problem> {
    let mut extract = Extract::default();
    let mut rest = bytes;
    while !rest.is_empty() {
        let offset = bytes.len() - rest.len();
        // `osmpbf` panics on some corrupt values, such as a relation's member of no known type.
        let result = guarded(|| read_block(&mut rest, &mut extract))
            .unwrap_or_else(|_| Err(corrupt("a value is out of range")));
        result.map_err(|problem| problem.context(format!("the block at byte {offset}")))?;
    }
    Ok(extract)
}

/// Reads the block at the start of `rest`, and moves past it.
fn read_block(rest: &mut &[u8], extract: &mut Extract) -> Result<(), Problem> {
    let blob = match BlobReader::new(&mut *rest).next() {
        Some(Ok(blob)) => blob,
        Some(Err(error)) if !rest.is_empty() => return Err(corrupt(error)),
        _ => return Err(Problem::new("this extract is cut short").help(DOWNLOAD_AGAIN)),
    };
    match blob.decode().map_err(undecodable)? {
        BlobDecode::OsmHeader(header) => read_header(&header, extract),
        BlobDecode::OsmData(block) => {
            block.elements().try_for_each(|element| add(element, block.raw_stringtable(), extract))
        }
        BlobDecode::Unknown(_) => Err(corrupt("its kind is unknown")),
    }
}

fn corrupt(why: impl Display) -> Problem {
    Problem::new(format!("this extract is corrupt ({why})")).help(DOWNLOAD_AGAIN)
}

fn undecodable(error: osmpbf::Error) -> Problem {
    match error.kind() {
        ErrorKind::Blob(BlobError::Empty) => {
            Problem::new("it is cut short, or compressed with something other than zlib")
                .help("write a plain copy with: osmium cat this.osm.pbf -o plain.osm.pbf")
        }
        _ => corrupt(error),
    }
}

fn read_header(header: &HeaderBlock, extract: &mut Extract) -> Result<(), Problem> {
    if let Some(feature) =
        header.required_features().iter().find(|name| !KNOWN_FEATURES.contains(&name.as_str()))
    {
        let problem = Problem::new(format!("this extract needs `{feature:.40}`, which is not supported"));
        return Err(problem.help("use an extract of the present map, with no history"));
    }
    if let Some(edges) = header.bbox() {
        extract.stated_bounds = Bounds::new(&[edges.left, edges.bottom, edges.right, edges.top]).ok();
    }
    Ok(())
}

/// `strings` is the block's table, which tags refer to by index.
fn add(element: Element, strings: &[Vec<u8>], extract: &mut Extract) -> Result<(), Problem> {
    match element {
        Element::Node(node) => {
            extract.add_node(node.id(), DVec2::new(node.lon(), node.lat()), tags(node.raw_tags(), strings)?)
        }
        Element::DenseNode(node) => {
            let indices = node.raw_tags().map(|(key, value)| (key as u32, value as u32));
            extract.add_node(node.id(), DVec2::new(node.lon(), node.lat()), tags(indices, strings)?)
        }
        Element::Way(way) => extract.add_way(Way {
            id: way.id(),
            nodes: way.refs().collect(),
            tags: tags(way.raw_tags(), strings)?,
        }),
        Element::Relation(relation) => {
            let mut area =
                Multipolygon { tags: tags(relation.raw_tags(), strings)?, ..Multipolygon::default() };
            for member in relation.members().filter(|member| member.member_type == RelMemberType::Way) {
                area.add_member(member.member_id, member.role().map_err(corrupt)?);
            }
            extract.add_relation(area)
        }
    }
}

/// Looks tags up. `osmpbf`'s own iterator would stop at a bad string without a word, and buildings would be lost.
fn tags(indices: impl Iterator<Item = (u32, u32)>, strings: &[Vec<u8>]) -> Result<Tags, Problem> {
    let string = |index: u32| {
        let bytes = strings.get(index as usize).ok_or_else(|| corrupt("a string is missing"))?;
        str::from_utf8(bytes).map_err(corrupt)
    };
    let mut tags = Tags::default();
    for (key, value) in indices {
        tags.add(string(key)?, string(value)?);
    }
    Ok(tags)
}

#[cfg(test)]
mod tests {
    use crate::maps::{Cell, parse_extract, to_text};

    /// A square of about 55 metres. It has a building with a police station at one corner, and a pond that is a relation.
    const XML: &[u8] = include_bytes!("samples/square.osm");
    /// The same as libosmium writes it: by default, and with `pbf_compression=none,pbf_dense_nodes=false`.
    const PACKED: &[u8] = include_bytes!("samples/square.osm.pbf");
    const RAW: &[u8] = include_bytes!("samples/square-raw.osm.pbf");

    #[test]
    fn packed_and_raw_blocks_give_the_map_that_the_xml_does() {
        let expected = to_text(&parse_extract("my.osm", XML, None).unwrap());
        for file in [PACKED, RAW] {
            let map = parse_extract("my.osm", file, None).unwrap();
            assert_eq!(to_text(&map), expected);
            assert_eq!(map.cell(27, 27), Cell::WALL);
            assert_ne!(map.cell(7, 47), map.cell(47, 7));
            assert_eq!(map.loose_marks[0].kind, "police-station");
        }
    }

    #[test]
    fn a_file_that_is_cut_within_a_block_is_refused() {
        let mut accepted = 0;
        for length in 0..PACKED.len() {
            match parse_extract("my.osm.pbf", &PACKED[..length], None) {
                Ok(_) => accepted += 1,
                Err(error) => assert!(error.to_string().starts_with("my.osm.pbf: "), "{error}"),
            }
        }
        // The format has no end mark, so a file that stops between its ways and its relations is a whole one.
        assert_eq!(accepted, 1);
    }

    #[test]
    fn a_tag_that_is_not_text_is_refused() {
        let mut file = RAW.to_vec();
        let start = file.windows(8).position(|bytes| bytes == b"building").unwrap();
        file[start] = 0xff;
        assert!(parse_extract("my.osm.pbf", &file, None).unwrap_err().to_string().contains("corrupt"));
    }

    #[test]
    fn no_changed_byte_causes_a_panic() {
        for file in [PACKED, RAW] {
            for index in 0..file.len() {
                for flipped in [0x04, 0x80] {
                    let mut changed = file.to_vec();
                    changed[index] ^= flipped;
                    let _ = parse_extract("my.osm.pbf", &changed, None);
                }
            }
        }
    }
}
