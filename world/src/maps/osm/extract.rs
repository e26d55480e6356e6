//! What an extract holds, whichever format it came in.

use glam::DVec2;

use super::DOWNLOAD_AGAIN;
use super::tags::Tags;
use super::window::Bounds;
use crate::problem::Problem;

/// The most memory that what is kept of a file may take. A PBF file unpacks to many times its size.
const MAX_BYTES: usize = 512 << 20;
/// An extract that is cut at its edge lacks some nodes. If not even one way in this many has two, they were left out.
const WAYS_PER_WHOLE_WAY: usize = 10;

pub(super) const CUT_IT_FIRST: &str =
    "cut a part out first: osmium extract --bbox WEST,SOUTH,EAST,NORTH whole.osm.pbf -o part.osm.pbf";
const ASK_FOR_NODES: &str = "an Overpass query must ask for the ways and their nodes, as in \
                             `(nwr(SOUTH,WEST,NORTH,EAST); >;); out;`";

/// Positions are degrees: `x` is the longitude and `y` the latitude.
#[derive(Default)]
pub(super) struct Extract {
    /// The area that the file says it covers.
    pub(super) stated_bounds: Option<Bounds>,
    /// Each node's id and position.
    pub(super) nodes: Vec<(i64, DVec2)>,
    /// The nodes that are addresses or services.
    pub(super) places: Vec<(DVec2, Tags)>,
    pub(super) ways: Vec<Way>,
    pub(super) multipolygons: Vec<Multipolygon>,
    bytes: usize,
}

pub(super) struct Way {
    pub(super) id: i64,
    pub(super) nodes: Vec<i64>,
    pub(super) tags: Tags,
}

/// An area whose outlines and holes are made of ways.
#[derive(Default)]
pub(super) struct Multipolygon {
    pub(super) outer: Vec<i64>,
    pub(super) inner: Vec<i64>,
    pub(super) tags: Tags,
}

impl Multipolygon {
    pub(super) fn add_member(&mut self, way: i64, role: &str) {
        if role == "inner" { self.inner.push(way) } else { self.outer.push(way) }
    }
}

impl Extract {
    pub(super) fn add_node(&mut self, id: i64, position: DVec2, tags: Tags) -> Result<(), Problem> {
        if !Bounds::EARTH.contains(position) {
            let message = format!(
                "node {id} is not on Earth: its longitude is {} and its latitude {}",
                position.x, position.y
            );
            return Err(Problem::new(message).help(DOWNLOAD_AGAIN));
        }
        self.nodes.push((id, position));
        if tags.address().is_some() || tags.service().is_some() {
            self.spend(size_of::<(DVec2, Tags)>() + tags.bytes())?;
            self.places.push((position, tags));
        }
        self.spend(size_of::<(i64, DVec2)>())
    }

    pub(super) fn add_way(&mut self, way: Way) -> Result<(), Problem> {
        self.spend(size_of::<Way>() + size_of_val(&way.nodes[..]) + way.tags.bytes())?;
        self.ways.push(way);
        Ok(())
    }

    /// Keeps a relation if it is a multipolygon.
    pub(super) fn add_relation(&mut self, mut area: Multipolygon) -> Result<(), Problem> {
        if !area.tags.is_multipolygon() {
            return Ok(());
        }
        // A way that is listed twice would cancel itself out.
        for members in [&mut area.outer, &mut area.inner] {
            members.sort_unstable();
            members.dedup();
        }
        let members = size_of::<i64>() * (area.outer.capacity() + area.inner.capacity());
        self.spend(size_of::<Multipolygon>() + members + area.tags.bytes())?;
        self.multipolygons.push(area);
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Problem> {
        self.bytes += bytes;
        if self.bytes > MAX_BYTES {
            return Err(Problem::new("this extract is too large to read").help(CUT_IT_FIRST));
        }
        Ok(())
    }

    /// Sorts what was read by id, and checks that there is something to draw.
    pub(super) fn finish(mut self) -> Result<Self, Problem> {
        self.nodes.sort_by_key(|&(id, _)| id);
        self.ways.sort_by_key(|way| way.id);
        if self.nodes.is_empty() {
            return Err(Problem::new("this extract has no nodes").help(ASK_FOR_NODES));
        }
        if self.ways.is_empty() {
            let problem = Problem::new("this extract has no ways, and so no streets or buildings");
            return Err(problem.help("if it was cut short, download it again").also(ASK_FOR_NODES));
        }
        let has_nodes = |way: &&Way| way.nodes.iter().filter_map(|&id| self.node(id)).nth(1).is_some();
        if self.ways.iter().filter(has_nodes).count() * WAYS_PER_WHOLE_WAY < self.ways.len() {
            return Err(Problem::new("this extract lacks the nodes of its ways").help(ASK_FOR_NODES));
        }
        Ok(self)
    }

    pub(super) fn node(&self, id: i64) -> Option<DVec2> {
        self.nodes.binary_search_by_key(&id, |&(id, _)| id).ok().map(|index| self.nodes[index].1)
    }

    pub(super) fn way(&self, id: i64) -> Option<&Way> {
        self.ways.binary_search_by_key(&id, |way| way.id).ok().map(|index| &self.ways[index])
    }
}
