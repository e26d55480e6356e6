//! Which part of the Earth a map shows, and where each longitude and latitude falls on it.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use glam::DVec2;

use super::extract::Extract;
use crate::maps::MAX_CELLS;
use crate::problem::Problem;

// The WGS 84 ellipsoid.
const EQUATORIAL_RADIUS_METRES: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_99;
/// A narrower map has no room to play in.
const MIN_SIDE_METRES: f64 = 10.0;
/// The side of the part that an error suggests. It is a little under the limit, which leaves room for rounding.
const SUGGESTED_METRES: f64 = 2000.0;
/// Suggested bounds have five decimal places, which is about a metre.
const STEPS_PER_DEGREE: f64 = 1e5;
const FORM: &str = "give degrees as [WEST, SOUTH, EAST, NORTH], such as [24.94, 60.165, 24.95, 60.172]";

/// A rectangle of longitudes and latitudes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    south_west: DVec2,
    north_east: DVec2,
}

impl Bounds {
    pub(super) const EARTH: Self =
        Self { south_west: DVec2::new(-180.0, -90.0), north_east: DVec2::new(180.0, 90.0) };

    /// From the degrees of the west, south, east and north edges.
    pub fn new(degrees: &[f64]) -> Result<Self, Problem> {
        let &[west, south, east, north] = degrees else {
            return Err(
                Problem::new(format!("bounds are four numbers, and not {}", degrees.len())).help(FORM)
            );
        };
        let bounds = Self { south_west: DVec2::new(west, south), north_east: DVec2::new(east, north) };
        if !Self::EARTH.contains(bounds.south_west) || !Self::EARTH.contains(bounds.north_east) {
            let problem = Problem::new("a longitude is from -180 to 180, and a latitude from -90 to 90");
            return Err(problem.help(FORM));
        }
        for (low, high, edges) in
            [(west, east, "WEST must be less than EAST"), (south, north, "SOUTH must be less than NORTH")]
        {
            if low >= high {
                return Err(Problem::new(format!("{edges}, and they are {low} and {high}")).help(FORM));
            }
        }
        Ok(bounds)
    }

    fn around(points: impl Iterator<Item = DVec2>) -> Self {
        let nothing = Self { south_west: DVec2::INFINITY, north_east: DVec2::NEG_INFINITY };
        points.fold(nothing, |bounds, point| Self {
            south_west: bounds.south_west.min(point),
            north_east: bounds.north_east.max(point),
        })
    }

    pub(super) fn contains(self, point: DVec2) -> bool {
        point.cmpge(self.south_west).all() && point.cmple(self.north_east).all()
    }

    /// The least bounds that hold both.
    pub(super) fn with(self, other: Self) -> Self {
        Self::around([self.south_west, self.north_east, other.south_west, other.north_east].into_iter())
    }

    fn overlap(self, other: Self) -> Option<Self> {
        let south_west = self.south_west.max(other.south_west);
        let north_east = self.north_east.min(other.north_east);
        south_west.cmplt(north_east).all().then_some(Self { south_west, north_east })
    }

    /// The same with longitudes and latitudes exchanged.
    fn transposed(self) -> Self {
        let [south_west, north_east] =
            [self.south_west, self.north_east].map(|corner| DVec2::new(corner.y, corner.x));
        Self { south_west, north_east }
    }
}

/// As a society's file has them.
impl Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { south_west, north_east } = self;
        write!(
            formatter,
            "[{:.5}, {:.5}, {:.5}, {:.5}]",
            south_west.x, south_west.y, north_east.x, north_east.y
        )
    }
}

/// An equirectangular projection, true to scale at the middle of the map.
pub(super) struct Window {
    bounds: Bounds,
    metres_per_degree: DVec2,
}

impl Window {
    fn new(bounds: Bounds) -> Self {
        Self {
            bounds,
            metres_per_degree: metres_per_degree(bounds.south_west.y.midpoint(bounds.north_east.y)),
        }
    }

    /// The whole extract, or the part of it that is within `wanted`.
    pub(super) fn choose(extract: &Extract, wanted: Option<Bounds>) -> Result<Self, Problem> {
        let whole = covered(extract);
        let try_these = |area| format!("try bounds = {}", suggest(extract, area));
        let bounds = match wanted {
            None => whole,
            Some(wanted) => wanted.overlap(whole).ok_or_else(|| {
                let problem =
                    Problem::new(format!("these bounds are outside the extract, which covers {whole}"));
                match wanted.transposed().overlap(whole) {
                    Some(meant) => problem.help("longitudes come first").also(try_these(meant)),
                    None => problem.help(try_these(whole)),
                }
            })?,
        };
        let window = Self::new(bounds);
        let size = window.size();
        let described = format!("a map of {} by {} metres", size.x, size.y);
        if !window.fits() {
            let problem =
                Problem::new(format!("{described} is too large: it may have at most {MAX_CELLS} cells"));
            return Err(problem.help(format!("cut a part with bounds = {}", suggest(extract, bounds))));
        }
        if size.min_element() < MIN_SIDE_METRES {
            let remedy = if bounds == whole { "use a larger extract".to_owned() } else { try_these(whole) };
            return Err(Problem::new(format!("{described} is too small")).help(remedy));
        }
        Ok(window)
    }

    /// Its columns and rows, as whole numbers.
    pub(super) fn size(&self) -> DVec2 {
        ((self.bounds.north_east - self.bounds.south_west) * self.metres_per_degree).round()
    }

    fn fits(&self) -> bool {
        self.size().element_product() <= MAX_CELLS as f64
    }

    /// Metres east and south of the map's top left corner.
    pub(super) fn project(&self, degrees: DVec2) -> DVec2 {
        DVec2::new(degrees.x - self.bounds.south_west.x, self.bounds.north_east.y - degrees.y)
            * self.metres_per_degree
    }
}

/// The lengths of a degree of longitude and of latitude, from the ellipsoid's two radii of curvature.
fn metres_per_degree(latitude: f64) -> DVec2 {
    let sine = libm::sin(latitude.to_radians());
    let squash = 1.0 - ECCENTRICITY_SQUARED * sine * sine;
    let across = EQUATORIAL_RADIUS_METRES / squash.sqrt();
    let along = across * (1.0 - ECCENTRICITY_SQUARED) / squash;
    DVec2::new(across * libm::cos(latitude.to_radians()), along) * 1_f64.to_radians()
}

/// The area that an extract covers. Its stated bounds are best, since long ways take their nodes far outside.
fn covered(extract: &Extract) -> Bounds {
    let of_nodes = Bounds::around(extract.nodes.iter().map(|&(_, position)| position));
    let Some(stated) = extract.stated_bounds else { return of_nodes };
    match stated.overlap(of_nodes) {
        Some(_) if Window::new(stated).fits() => stated,
        // A part that was cut from a larger file may still state that file's bounds.
        Some(overlap) => overlap,
        None => of_nodes,
    }
}

/// A part of `area` that fits in a map, around the place where the nodes are densest.
fn suggest(extract: &Extract, area: Bounds) -> Bounds {
    let middle = area.south_west.midpoint(area.north_east);
    let centre =
        densest_place(extract, area, SUGGESTED_METRES / 2.0 / metres_per_degree(middle.y)).unwrap_or(middle);
    let span = (SUGGESTED_METRES / metres_per_degree(centre.y)).min(area.north_east - area.south_west);
    let south_west = (centre - span / 2.0).min(area.north_east - span).max(area.south_west);
    Bounds {
        south_west: (south_west * STEPS_PER_DEGREE).round() / STEPS_PER_DEGREE,
        north_east: ((south_west + span) * STEPS_PER_DEGREE).round() / STEPS_PER_DEGREE,
    }
}

/// The mean position of the nodes in whichever tile of `area` has the most.
fn densest_place(extract: &Extract, area: Bounds, tile_degrees: DVec2) -> Option<DVec2> {
    let mut tiles: BTreeMap<[i64; 2], (usize, DVec2)> = BTreeMap::new();
    for &(_, position) in extract.nodes.iter().filter(|&&(_, position)| area.contains(position)) {
        let tile = ((position - area.south_west) / tile_degrees).as_i64vec2();
        let (count, sum) = tiles.entry(tile.to_array()).or_default();
        *count += 1;
        *sum += position;
    }
    tiles.into_values().max_by_key(|&(count, _)| count).map(|(count, sum)| sum / count as f64)
}
