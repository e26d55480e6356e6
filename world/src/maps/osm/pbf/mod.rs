//! Reading an extract in OpenStreetMap's PBF format: a series of compressed blocks of Protocol Buffers.

mod messages;

use std::fmt::Display;
use std::io::Read;

use flate2::read::ZlibDecoder;
use glam::DVec2;
use prost::Message;
use prost::bytes::Bytes;

use self::messages::{Blob, BlobHeader, DenseNodes, HeaderBlock, PrimitiveBlock, PrimitiveGroup, WAY_MEMBER};
use super::DOWNLOAD_AGAIN;
use super::extract::{Extract, Multipolygon, Way};
use super::tags::Tags;
use super::window::Bounds;
use crate::problem::Problem;

/// The format's own limit on a block, unpacked.
const MAX_BLOCK_BYTES: u64 = 32 << 20;
const NANODEGREES_PER_DEGREE: f64 = 1e9;
const KNOWN_FEATURES: [&str; 2] = ["OsmSchema-V0.6", "DenseNodes"];
const WRITE_IT_PLAINLY: &str = "write a plain copy with: osmium cat this.osm.pbf -o plain.osm.pbf";

pub(super) fn read(bytes: &[u8]) -> Result<Extract, Problem> {
    let mut extract = Extract::default();
    let mut rest = bytes;
    while !rest.is_empty() {
        let offset = bytes.len() - rest.len();
        read_block(&mut rest, &mut extract)
            .map_err(|problem| problem.context(format!("the block at byte {offset}")))?;
    }
    Ok(extract)
}

/// Reads the block at the start of `rest`, and moves past it.
fn read_block(rest: &mut &[u8], extract: &mut Extract) -> Result<(), Problem> {
    let header_size =
        take(rest, size_of::<u32>())?.iter().fold(0, |size, &byte| size << 8 | usize::from(byte));
    let header = BlobHeader::decode(take(rest, header_size)?).map_err(corrupt)?;
    let blob = Blob::decode(take(rest, header.datasize as usize)?).map_err(corrupt)?;
    match header.kind.as_str() {
        "OSMHeader" => read_header(decode(unpack(blob)?)?, extract),
        "OSMData" => read_data(&decode(unpack(blob)?)?, extract),
        _ => Err(corrupt("its kind is unknown")),
    }
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8], Problem> {
    rest.split_off(..count).ok_or_else(|| Problem::new("this extract is cut short").help(DOWNLOAD_AGAIN))
}

fn decode<M: Message + Default>(bytes: Bytes) -> Result<M, Problem> {
    M::decode(bytes).map_err(corrupt)
}

fn corrupt(why: impl Display) -> Problem {
    Problem::new(format!("this extract is corrupt ({why})")).help(DOWNLOAD_AGAIN)
}

fn unpack(blob: Blob) -> Result<Bytes, Problem> {
    let bytes = match (blob.raw, blob.zlib_data) {
        (Some(raw), _) => raw,
        (None, Some(packed)) => {
            let mut bytes = Vec::new();
            ZlibDecoder::new(&packed[..]).take(MAX_BLOCK_BYTES).read_to_end(&mut bytes).map_err(corrupt)?;
            bytes.into()
        }
        (None, None) => {
            return Err(Problem::new("it is corrupt, or compressed with something other than zlib")
                .help(WRITE_IT_PLAINLY));
        }
    };
    if bytes.len() as u64 >= MAX_BLOCK_BYTES {
        return Err(corrupt("a block is larger than the format allows"));
    }
    Ok(bytes)
}

fn read_header(header: HeaderBlock, extract: &mut Extract) -> Result<(), Problem> {
    if let Some(feature) =
        header.required_features.iter().find(|name| !KNOWN_FEATURES.contains(&name.as_str()))
    {
        let problem = Problem::new(format!("this extract needs `{feature:.40}`, which is not supported"));
        return Err(problem.help("use an extract of the present map, with no history"));
    }
    if let Some(edges) = header.bbox {
        let edges = [edges.left, edges.bottom, edges.right, edges.top];
        extract.stated_bounds = Bounds::new(&edges.map(|edge| edge as f64 / NANODEGREES_PER_DEGREE)).ok();
    }
    Ok(())
}

fn read_data(block: &PrimitiveBlock, extract: &mut Extract) -> Result<(), Problem> {
    for group in &block.groups {
        let group: PrimitiveGroup = decode(group.clone())?;
        for node in group.nodes {
            let node: messages::Node = decode(node)?;
            let tags = block.tags(node.keys.iter().zip(&node.vals))?;
            extract.add_node(node.id, block.degrees(node.lon, node.lat), tags)?;
        }
        if let Some(nodes) = &group.dense {
            read_dense_nodes(block, nodes, extract)?;
        }
        for way in group.ways {
            let way: messages::Way = decode(way)?;
            let tags = block.tags(way.keys.iter().zip(&way.vals))?;
            extract.add_way(Way { id: way.id, nodes: running_sums(&way.refs).collect(), tags })?;
        }
        for relation in group.relations {
            let relation: messages::Relation = decode(relation)?;
            let tags = block.tags(relation.keys.iter().zip(&relation.vals))?;
            let mut area = Multipolygon { tags, ..Multipolygon::default() };
            for ((id, &role), &kind) in
                running_sums(&relation.memids).zip(&relation.roles_sid).zip(&relation.types)
            {
                if kind == WAY_MEMBER {
                    area.add_member(id, block.string(role)?);
                }
            }
            extract.add_relation(area)?;
        }
    }
    Ok(())
}

fn read_dense_nodes(
    block: &PrimitiveBlock,
    nodes: &DenseNodes,
    extract: &mut Extract,
) -> Result<(), Problem> {
    if nodes.lon.len() != nodes.id.len() || nodes.lat.len() != nodes.id.len() {
        return Err(corrupt("some nodes have no position"));
    }
    let mut keys_and_values = nodes.keys_vals.iter();
    for (id, (lon, lat)) in
        running_sums(&nodes.id).zip(running_sums(&nodes.lon).zip(running_sums(&nodes.lat)))
    {
        let pairs = std::iter::from_fn(|| {
            let key = keys_and_values.next().filter(|&&key| key != 0)?;
            Some((key, keys_and_values.next()?))
        });
        extract.add_node(id, block.degrees(lon, lat), block.tags(pairs)?)?;
    }
    Ok(())
}

/// Undoes delta coding. It wraps, since a corrupt file may overflow.
fn running_sums(differences: &[i64]) -> impl Iterator<Item = i64> {
    differences.iter().scan(0_i64, |sum, &difference| {
        *sum = sum.wrapping_add(difference);
        Some(*sum)
    })
}

impl PrimitiveBlock {
    fn degrees(&self, lon: i64, lat: i64) -> DVec2 {
        let offset = DVec2::new(self.lon_offset as f64, self.lat_offset as f64);
        (offset + DVec2::new(lon as f64, lat as f64) * f64::from(self.granularity())) / NANODEGREES_PER_DEGREE
    }

    /// A string that is not UTF-8 counts as empty.
    fn string(&self, index: u32) -> Result<&str, Problem> {
        let bytes =
            self.stringtable.strings.get(index as usize).ok_or_else(|| corrupt("a string is missing"))?;
        Ok(str::from_utf8(bytes).unwrap_or_default())
    }

    fn tags<'a>(&self, pairs: impl Iterator<Item = (&'a u32, &'a u32)>) -> Result<Tags, Problem> {
        let mut tags = Tags::default();
        for (&key, &value) in pairs {
            tags.add(self.string(key)?, self.string(value)?);
        }
        Ok(tags)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::Compression;
    use flate2::write::ZlibEncoder;

    use super::messages::{HeaderBox, StringTable};
    use super::*;
    use crate::maps::{Cell, parse_extract};

    fn block(kind: &str, message: &impl Message, is_packed: bool) -> Vec<u8> {
        let mut packer = ZlibEncoder::new(Vec::new(), Compression::default());
        packer.write_all(&message.encode_to_vec()).unwrap();
        let blob = match is_packed {
            true => Blob { raw: None, zlib_data: Some(packer.finish().unwrap().into()) },
            false => Blob { raw: Some(message.encode_to_vec().into()), zlib_data: None },
        };
        let header = BlobHeader { kind: kind.into(), datasize: blob.encoded_len() as u32 }.encode_to_vec();
        [&(header.len() as u32).to_be_bytes()[..], &header, &blob.encode_to_vec()].concat()
    }

    /// A square of about 55 metres, with a building in the middle that has a police station at a corner.
    fn file(is_packed: bool) -> Vec<u8> {
        let bbox = Some(HeaderBox { left: 0, right: 500_000, top: 500_000, bottom: 0 });
        let dense = DenseNodes {
            id: vec![1; 4],
            lon: vec![2000, 1000, 0, -1000],
            lat: vec![2000, 0, 1000, 0],
            keys_vals: vec![0, 3, 4, 0, 0, 0],
        };
        let way = messages::Way { id: 1, keys: vec![1], vals: vec![2], refs: vec![1, 1, 1, 1, -3] };
        let group = PrimitiveGroup {
            dense: Some(dense),
            ways: vec![way.encode_to_vec().into()],
            ..Default::default()
        };
        let strings = ["", "building", "yes", "amenity", "police"].map(Bytes::from).to_vec();
        let data = PrimitiveBlock {
            stringtable: StringTable { strings },
            groups: vec![group.encode_to_vec().into()],
            ..Default::default()
        };
        let header = HeaderBlock { bbox, required_features: KNOWN_FEATURES.map(String::from).to_vec() };
        [block("OSMHeader", &header, is_packed), block("OSMData", &data, is_packed)].concat()
    }

    #[test]
    fn packed_and_raw_blocks_are_read() {
        for is_packed in [true, false] {
            let map = parse_extract("my.osm.pbf", &file(is_packed), None).unwrap();
            assert_eq!((map.columns(), map.rows()), (56, 55));
            assert_eq!(map.cell(27, 27), Cell::WALL);
            assert_eq!(map.loose_marks[0].kind, "police-station");
        }
    }

    #[test]
    fn a_file_that_is_cut_anywhere_is_refused() {
        let file = file(true);
        for length in 0..file.len() {
            let error = parse_extract("my.osm.pbf", &file[..length], None).unwrap_err().to_string();
            assert!(error.starts_with("my.osm.pbf: ") && error.contains("help: "), "{error}");
        }
    }

    #[test]
    fn no_changed_byte_causes_a_panic() {
        for file in [file(true), file(false)] {
            for index in 0..file.len() {
                for flipped in [0x01, 0x80, 0xff] {
                    let mut changed = file.clone();
                    changed[index] ^= flipped;
                    let _ = parse_extract("my.osm.pbf", &changed, None);
                }
            }
        }
    }
}
