//! What OpenStreetMap's tags mean for a map.

use crate::maps::town::{FIRE_STATION, HOSPITAL, POLICE_STATION};
use crate::name::Name;

/// The keys that this file reads. Other tags are not kept.
const KEYS: [&str; 24] = [
    "addr:housenumber",
    "addr:place",
    "addr:street",
    "amenity",
    "area",
    "bridge",
    "building",
    "building:levels",
    "building:min_level",
    "highway",
    "indoor",
    "landuse",
    "layer",
    "level",
    "location",
    "man_made",
    "name",
    "natural",
    "tunnel",
    "type",
    "waterway",
    "width",
    "intermittent",
    "covered",
];
/// A longer value is cut, so that an address fits on a line.
const MAX_VALUE_CHARS: usize = 80;

/// The width in metres of each kind of highway that has no `width`.
const HIGHWAY_METRES: [(&str, f64); 9] = [
    ("motorway", 14.0),
    ("trunk", 14.0),
    ("primary", 12.0),
    ("secondary", 10.0),
    ("tertiary", 9.0),
    ("residential", 7.0),
    ("unclassified", 7.0),
    ("pedestrian", 6.0),
    ("living_street", 6.0),
];
/// Any other highway is this wide, and none is narrower, so that two bodies can pass whatever its direction.
pub(super) const PATH_METRES: f64 = 3.5;
/// Highways that are not there, or are not out of doors.
const NOT_WALKED: [&str; 6] = ["proposed", "abandoned", "razed", "no", "corridor", "elevator"];
/// The same for each kind of waterway.
const WATERWAY_METRES: [(&str, f64); 5] = [
    ("river", 12.0),
    ("canal", 8.0),
    ("stream", 2.0),
    ("ditch", NARROWEST_WATER_METRES),
    ("drain", NARROWEST_WATER_METRES),
];
/// A narrower line of cells would have gaps.
const NARROWEST_WATER_METRES: f64 = 1.5;
/// A greater `width` is taken for a mistake.
const WIDEST_HIGHWAY_METRES: f64 = 50.0;
const WIDEST_WATERWAY_METRES: f64 = 500.0;
const METRES_PER_FOOT: f64 = 0.3048;

/// What a way or a multipolygon is on the map. A number is a width in metres.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Feature {
    /// The sea is on its right.
    Coastline,
    Lake,
    Waterway(f64),
    /// An area that carries over water: a square, a pier or the deck of a bridge.
    Deck,
    Street(f64),
    Building,
}

#[derive(Debug, Default)]
pub(super) struct Tags(Vec<(&'static str, String)>);

impl Tags {
    /// Keeps a tag if its key matters. Line breaks and other control characters become spaces.
    pub(super) fn add(&mut self, key: &str, value: &str) {
        if let Some(&key) = KEYS.iter().find(|&&known| known == key)
            && self.get(key).is_none()
        {
            let letters = value.chars().take(MAX_VALUE_CHARS);
            let value: String =
                letters.map(|letter| if letter.is_control() { ' ' } else { letter }).collect();
            if !value.trim().is_empty() {
                self.0.push((key, value.trim().to_owned()));
            }
        }
    }

    /// About how much memory they take.
    pub(super) fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(&str, String)>()
            + self.0.iter().map(|(_, value)| value.len()).sum::<usize>()
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| *known == key).map(|(_, value)| value.as_str())
    }

    fn is(&self, key: &str, values: &[&str]) -> bool {
        self.get(key).is_some_and(|value| values.contains(&value))
    }

    fn has(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value != "no")
    }

    /// The number that a value begins with, as in `-1;0` or `7,5 m`, or else 0.
    fn number(&self, key: &str) -> f64 {
        let value = self.get(key).unwrap_or_default().replace(',', ".");
        let digits = value.split(|letter: char| !letter.is_ascii_digit() && !"-.".contains(letter)).next();
        digits.and_then(|digits| digits.parse().ok()).unwrap_or(0.0)
    }

    pub(super) fn is_multipolygon(&self) -> bool {
        self.is("type", &["multipolygon"])
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.get("name")
    }

    /// The street and the house's number.
    pub(super) fn address(&self) -> Option<(&str, &str)> {
        self.get("addr:street").or(self.get("addr:place")).zip(self.get("addr:housenumber"))
    }

    /// The kind of mark that it becomes.
    pub(super) fn service(&self) -> Option<Name> {
        match self.get("amenity")? {
            "hospital" | "clinic" => Some(HOSPITAL),
            "fire_station" => Some(FIRE_STATION),
            "police" => Some(POLICE_STATION),
            _ => None,
        }
    }

    /// `is_closed` says whether the way ends where it starts.
    pub(super) fn feature(&self, is_closed: bool) -> Option<Feature> {
        if self.is("location", &["underground", "underwater", "roof", "rooftop"]) {
            return None;
        }
        if self.is("natural", &["coastline"]) {
            return Some(Feature::Coastline);
        }
        if self.is_solid_building() {
            return Some(Feature::Building);
        }
        if self.has("highway") || self.is("man_made", &["pier", "bridge"]) {
            return self.walkway(is_closed);
        }
        if self.has("tunnel") || self.has("covered") || self.has("indoor") || self.has("intermittent") {
            return None;
        }
        if self.is("natural", &["water"])
            || self.is("waterway", &["riverbank", "dock"])
            || self.is("landuse", &["reservoir"])
        {
            return Some(Feature::Lake);
        }
        let &(_, usual) = WATERWAY_METRES.iter().find(|(kind, _)| self.is("waterway", &[kind]))?;
        Some(Feature::Waterway(
            self.width(WIDEST_WATERWAY_METRES).unwrap_or(usual).max(NARROWEST_WATER_METRES),
        ))
    }

    /// Whether it is a building that stands on the ground: not a canopy, a skyway or a cellar.
    fn is_solid_building(&self) -> bool {
        let is_cellar = self.number("layer") < 0.0 && self.number("building:levels") == 0.0;
        let is_overhead =
            self.is("building", &["roof", "carport", "bridge"]) || self.number("building:min_level") > 0.0;
        self.has("building") && !is_cellar && !is_overhead
    }

    fn walkway(&self, is_closed: bool) -> Option<Feature> {
        let is_passage = self.is("tunnel", &["building_passage"]);
        let is_below = self.has("tunnel") || self.number("layer") < 0.0;
        let is_upstairs = self.number("level") > 0.0 && !self.has("bridge");
        let is_off_the_ground = self.number("level") < 0.0 || ((is_below || is_upstairs) && !is_passage);
        if is_off_the_ground || self.has("indoor") || self.is("highway", &NOT_WALKED) {
            return None;
        }
        if self.has("area") || self.is_multipolygon() || (is_closed && !self.has("highway")) {
            return Some(Feature::Deck);
        }
        let usual =
            HIGHWAY_METRES.iter().find(|(kind, _)| self.is("highway", &[kind])).map(|&(_, metres)| metres);
        Some(Feature::Street(self.width(WIDEST_HIGHWAY_METRES).or(usual).unwrap_or(0.0).max(PATH_METRES)))
    }

    fn width(&self, most_metres: f64) -> Option<f64> {
        let value = self.get("width")?;
        let unit = if value.contains('\'') || value.ends_with("ft") { METRES_PER_FOOT } else { 1.0 };
        Some(self.number("width") * unit).filter(|&metres| metres > 0.0 && metres <= most_metres)
    }
}
