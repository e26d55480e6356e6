use std::fmt::Write;
use std::time::Instant;

use glam::Vec3;

use super::*;
use crate::maps::town::tests::check_town;
use crate::maps::{Cell, MAX_CELLS, TOWN_SEED, TOWN_SIZE, generate_town, parse, to_text, to_tiled};
use crate::rng::Rng;
use crate::spaces::{Arena, Space};

const FLOOR: Cell = Cell::floor(0.0);
/// Stands for a node that the extract lacks.
const MISSING: (i32, i32) = (i32::MIN, 0);

/// An extract at the equator, drawn in metres from its top left corner. A node's id comes from its position.
struct Fixture {
    side: i32,
    elements: String,
    ways: usize,
}

fn degrees((x, y): (i32, i32)) -> (f64, f64) {
    (f64::from(x) / 111_319.5, f64::from(-y) / 110_574.3)
}

fn tag_elements(tags: &str) -> String {
    let pairs = tags.split(',').filter_map(|tag| tag.split_once('='));
    pairs.map(|(key, value)| format!("<tag k='{key}' v='{value}'/>")).collect()
}

fn rectangle(left: i32, top: i32, right: i32, bottom: i32) -> [(i32, i32); 5] {
    [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
}

impl Fixture {
    fn new(side: i32) -> Self {
        Self { side, elements: String::new(), ways: 0 }
    }

    fn node(mut self, point: (i32, i32), tags: &str) -> Self {
        let (lon, lat) = degrees(point);
        let (id, tags) = (Self::id(point), tag_elements(tags));
        writeln!(self.elements, "<node id='{id}' lon='{lon}' lat='{lat}'>{tags}</node>").unwrap();
        self
    }

    fn id((x, y): (i32, i32)) -> i64 {
        i64::from(x) * 100_000 + i64::from(y)
    }

    /// Ways are numbered from 1.
    fn way(mut self, points: &[(i32, i32)], tags: &str) -> Self {
        for &point in points.iter().filter(|&&point| point != MISSING) {
            self = self.node(point, "");
        }
        self.ways += 1;
        let nodes: String = points.iter().map(|&point| format!("<nd ref='{}'/>", Self::id(point))).collect();
        writeln!(self.elements, "<way id='{}'>{nodes}{}</way>", self.ways, tag_elements(tags)).unwrap();
        self
    }

    fn multipolygon(mut self, members: &[(usize, &str)], tags: &str) -> Self {
        let members: String = members
            .iter()
            .map(|(id, role)| format!("<member type='way' ref='{id}' role='{role}'/>"))
            .collect();
        let tags = tag_elements(&format!("type=multipolygon,{tags}"));
        writeln!(self.elements, "<relation id='1'>{members}{tags}</relation>").unwrap();
        self
    }

    fn text(&self) -> String {
        let (east, south) = degrees((self.side, self.side));
        format!(
            "<osm>\n<bounds minlon='0' maxlat='0' maxlon='{east}' minlat='{south}'/>\n{}</osm>",
            self.elements
        )
    }

    fn map(&self) -> Map {
        let map = parse_extract("my.osm", self.text().as_bytes(), None).unwrap();
        check_town(map.clone());
        map
    }
}

fn house() -> Fixture {
    Fixture::new(100).way(&rectangle(20, 10, 60, 40), "building=yes")
}

fn error(bytes: impl AsRef<[u8]>, bounds: Option<[f64; 4]>) -> String {
    parse_extract("my.osm", bytes.as_ref(), bounds.map(|edges| Bounds::new(&edges).unwrap()))
        .unwrap_err()
        .to_string()
}

fn suggested(error: &str) -> Bounds {
    Bounds::new(&serde_json::from_str::<Vec<f64>>(error.split_once("bounds = ").unwrap().1).unwrap()).unwrap()
}

#[test]
fn a_cell_is_a_metre_and_north_is_up() {
    let map = house().map();
    assert_eq!((map.columns(), map.rows()), (100, 100));
    assert_eq!(map.cells.iter().filter(|&&cell| cell == Cell::WALL).count(), 40 * 30);
    assert_eq!([map.cell(20, 10), map.cell(59, 39), map.cell(60, 39)], [Cell::WALL, Cell::WALL, FLOOR]);
}

#[test]
fn only_a_way_on_the_ground_carves_a_building() {
    let carves = |tags: &str| {
        house().way(&[(40, 0), (40, 50)], &format!("highway=footway,{tags}")).map().cell(40, 25).walkable
    };
    assert!(
        ["", "tunnel=building_passage", "tunnel=building_passage,layer=-1", "bridge=yes"]
            .into_iter()
            .all(carves)
    );
    assert!(
        !["tunnel=yes", "indoor=yes", "layer=-1", "level=-1;0", "level=2", "location=underground"]
            .into_iter()
            .any(carves)
    );
}

#[test]
fn a_river_blocks_by_its_width_and_a_bridge_joins_its_banks() {
    let river = || house().way(&[(-10, 70), (110, 70)], "waterway=river,width=20 m");
    let cut_off = Arena::new(river().map()).unwrap();
    assert_eq!(
        [59, 60, 79, 80].map(|row| river().map().cell(5, row)),
        [FLOOR, Cell::WATER, Cell::WATER, FLOOR]
    );
    assert!(cut_off.is_playable(5, 50) && !cut_off.is_playable(5, 90));
    let bridged = river().way(&[(50, 55), (70, 85)], "highway=path,bridge=yes,width=1").map();
    assert!(Arena::new(bridged).unwrap().is_playable(5, 90));
    assert_eq!(house().way(&[(0, 70), (99, 70)], "waterway=stream,tunnel=culvert").map().cell(5, 70), FLOOR);
}

#[test]
fn a_multipolygon_is_joined_from_its_ways_and_has_holes() {
    let map = Fixture::new(100)
        .way(&[(10, 10), (60, 10), (60, 60)], "")
        .way(&[(10, 10), (10, 60), (60, 60)], "")
        .way(&rectangle(20, 20, 50, 50), "")
        .multipolygon(&[(1, "outer"), (3, "inner"), (2, "outer")], "building=yes")
        .map();
    assert_eq!([15, 35, 55, 65].map(|column| map.cell(column, 35)), [Cell::WALL, FLOOR, Cell::WALL, FLOOR]);
    assert!(!Arena::new(map).unwrap().is_playable(35, 35));
}

#[test]
fn what_the_edge_has_cut_is_still_drawn() {
    let map = Fixture::new(100)
        .way(&[MISSING, (99, 10), (80, 10), (80, 30), (99, 30), MISSING], "building=yes")
        .way(&[(-5, 50), (105, 50)], "")
        .way(&[(-5, 60), (105, 60)], "")
        .multipolygon(&[(2, "outer"), (3, "outer"), (99, "outer")], "natural=water")
        .way(&[(-100, 80), (20, 80), (20, 105)], "")
        .multipolygon(&[(4, "outer"), (98, "outer")], "natural=water")
        .way(&[(50, 30), (50, 40), MISSING, (50, 70), (50, 75)], "highway=primary")
        .map();
    assert_eq!([map.cell(90, 20), map.cell(50, 55), map.cell(1, 98)], [Cell::WALL, Cell::WATER, Cell::WATER]);
    assert_eq!(map.cell(50, 80), FLOOR);
}

#[test]
fn the_sea_is_on_the_right_of_a_coastline_and_an_island_is_land() {
    let island = [(40, 80), (40, 90), (50, 90), (50, 80), (40, 80)];
    let map = house()
        .way(&[(4, 70), (50, 65)], "natural=coastline")
        .way(&[(50, 65), (120, 70)], "natural=coastline")
        .way(&island, "natural=coastline")
        .map();
    assert_eq!([map.cell(10, 60), map.cell(10, 90), map.cell(45, 85)], [FLOOR, Cell::WATER, FLOOR]);
}

#[test]
fn slivers_and_pinches_are_closed() {
    let map = house()
        .way(&rectangle(61, 10, 80, 40), "building=yes")
        .way(&rectangle(5, 40, 20, 60), "building=yes")
        .map();
    assert_eq!(map.cell(60, 25), Cell::WALL);
    assert!(!map.cell(19, 39).walkable || !map.cell(20, 40).walkable);
}

#[test]
fn services_become_marks_outside_their_buildings() {
    let map = house()
        .node((25, 25), "amenity=clinic")
        .node((30, 25), "amenity=hospital")
        .node((500, 25), "amenity=police")
        .way(&rectangle(70, 70, 80, 90), "building=yes,amenity=fire_station")
        .map();
    let kinds: Vec<_> = map.loose_marks.iter().map(|mark| mark.kind.as_str()).collect();
    assert_eq!(kinds, ["hospital", "fire-station"]);
    assert!(map.loose_marks[0].position.distance(Vec3::new(18.5, 25.0, 0.0)) < 1.0);
}

#[test]
fn an_address_is_its_own_or_the_nearest_streets_or_a_buildings() {
    let names = |map: Map| map.addresses().iter().map(|address| address.name.clone()).collect::<Vec<_>>();
    assert_eq!(names(house().map())[0], "Building 1");
    let map = house()
        .way(&[(0, 46), (99, 46)], "highway=residential,name=Mill&#10;&lt;Street>")
        .node((22, 15), "addr:street=Mill &lt;Street>,addr:housenumber=1")
        .map();
    assert_eq!(map.addresses()[0].position.y.floor(), 37.0);
    assert_eq!(names(map)[..2], ["Mill <Street> 1", "Mill <Street> 2"]);
}

#[test]
fn the_credit_survives_conversion() {
    let map = house().map();
    for text in [to_text(&map), to_tiled(&map)] {
        let copy = parse("copy", &text).unwrap();
        assert_eq!(copy.credit(), Some("© OpenStreetMap contributors"));
        assert!(copy.cells == map.cells);
    }
    assert_eq!(parse("plain", "R...B").unwrap().credit(), None);
}

#[test]
fn bounds_cut_a_part_and_wrong_ones_get_a_remedy() {
    let text = house().text();
    let ((west, north), (east, south)) = (degrees((10, 5)), degrees((70, 200)));
    let part =
        parse_extract("my.osm", text.as_bytes(), Some(Bounds::new(&[west, south, east, north]).unwrap()))
            .unwrap();
    assert_eq!((part.columns(), part.rows(), part.cell(10, 5)), (60, 95, Cell::WALL));
    let outside = error(&text, Some([1.0, 1.0, 1.001, 1.001]));
    assert!(outside.starts_with("bounds: these bounds are outside the extract"), "{outside}");
    assert!(parse_extract("my.osm", text.as_bytes(), Some(suggested(&outside))).is_ok());
    assert!(error(&text, Some([south, west, north, east])).contains("longitudes come first"));
    assert!(error(&text, Some([west, south, west + 1e-9, north])).contains("too small"));
    for (edges, expected) in [
        (&[1.0, 2.0, 3.0][..], "four numbers"),
        (&[3.0, 2.0, 1.0, 4.0], "WEST must be less than EAST"),
        (&[1.0, 4.0, 3.0, 2.0], "SOUTH must be less than NORTH"),
        (&[1.0, 2.0, 3.0, f64::NAN], "from -90 to 90"),
    ] {
        assert!(Bounds::new(edges).unwrap_err().to_string().contains(expected));
    }
}

#[test]
fn an_extract_that_is_too_large_is_refused_with_bounds_that_work() {
    let text = Fixture::new(9000)
        .way(&[(0, 0), (9000, 9000)], "highway=path")
        .way(&rectangle(7000, 500, 7020, 520), "building=yes")
        .text();
    let error = error(&text, None);
    assert!(error.starts_with("my.osm: a map of 9000 by 9000 metres is too large"), "{error}");
    let map = parse_extract("my.osm", text.as_bytes(), Some(suggested(&error))).unwrap();
    assert!(map.cells.len() > MAX_CELLS / 2 && !map.addresses().is_empty());
}

#[test]
fn a_broken_file_gets_its_place_and_a_remedy() {
    let whole = house().text();
    let nested = "<osm>".repeat(100_000);
    let cases: [(&[u8], &str); 14] = [
        (b"", "is empty"),
        (b"BZh91AY", "bunzip2"),
        (b"\x1f\x8b\x08", "gunzip"),
        (b"{\"elements\": []}", "[out:xml]"),
        (b"You requested too many nodes", "neither XML"),
        (b"<?xml version='1.0'?>\n<!DOCTYPE html><html><p>504", "a web page"),
        (b"<map/>", "this is a <map>"),
        (b"<osm><way id='1'><nd ref='1'/></way></osm>", "has no nodes"),
        (b"<osm><node id='7' lon='0' lat='0'/><way id='1'><nd ref='1'/></way></osm>", "lacks the nodes"),
        (b"<osm>\n<node id='1' lon='east' lat='0'/></osm>", "my.osm:2: a <node> needs a number as its `lon`"),
        (b"<osm>\n<node id='1' lon='NaN' lat='0'/></osm>", "my.osm:2: node 1 is not on Earth"),
        (b"<osm>\n<remark>runtime error: Query timed out</remark></osm>", "my.osm:2: the server reported"),
        (&whole.as_bytes()[..whole.len() - 7], "my.osm:8: this extract is cut short"),
        (nested.as_bytes(), "deep"),
    ];
    for (bytes, expected) in cases {
        let error = error(bytes, None);
        assert!(
            error.starts_with("my.osm") && error.contains(expected) && error.contains("help: "),
            "{error}"
        );
    }
}

/// Walks between random addresses at 15 metres a second, and prints what loading and routes cost.
fn walk_about(name: &str, load: impl Fn() -> Map) {
    const JOURNEYS: usize = 500;
    const STEP_METRES: f32 = 1.5;
    let start = Instant::now();
    let arena = Arena::new(load()).unwrap();
    let loading = start.elapsed();
    let map = arena.map().unwrap();
    let mut rng = Rng::stream(1, "journeys", "");
    let (mut routing, mut walked, mut estimated) = (std::time::Duration::ZERO, 0.0, 0.0);
    for _ in 0..JOURNEYS {
        let [from, to] = [(); 2].map(|()| rng.pick(map.addresses()).unwrap().position);
        let start = Instant::now();
        let route = arena.route(from, to, &mut rng).unwrap();
        routing += start.elapsed();
        estimated += arena.distance(from, to);
        let mut position = from;
        for corner in route {
            walked += position.distance(corner);
            for _ in 0..10 + position.distance(corner) as usize {
                position = arena.travel(position, (corner - position).clamp_length_max(STEP_METRES));
            }
            assert!(position.distance(corner) < 0.01, "{name}: stuck at {position} on the way to {corner}");
        }
    }
    println!(
        "{name}: {} by {}, {} addresses, loads in {loading:.2?}; a route takes {:.2?} and is {:.0} m; `distance` gives {:.3} of that",
        map.columns(),
        map.rows(),
        map.addresses().len(),
        routing / JOURNEYS as u32,
        walked / JOURNEYS as f32,
        estimated / walked,
    );
    check_town(load());
}

#[test]
fn no_body_is_stuck_in_the_built_in_town() {
    walk_about("town", || generate_town(TOWN_SIZE, TOWN_SEED).unwrap());
}

#[test]
#[ignore = "reads ../shared/data"]
fn no_body_is_stuck_in_a_real_town() {
    for name in ["village.osm", "Helsinki.osm.pbf"] {
        let path = format!("{}/../../shared/data/osm/{name}", env!("CARGO_MANIFEST_DIR"));
        walk_about(name, || parse_extract(name, &std::fs::read(&path).unwrap(), None).unwrap());
    }
}
