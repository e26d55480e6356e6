//! Where each side's bodies appear.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::Vec3;

use crate::mark::Mark;
use crate::problem::Problem;
use crate::rng::Rng;
use crate::rulebook::Rulebook;
use crate::scores::Scores;
use crate::side::Side;
use crate::spaces::Space;

/// Spawn points are this far from a base, by route, where a map names none.
const SPAWN_METRES: std::ops::Range<f32> = 3.0..12.0;
/// A side with more bodies than this is too large for its spawn points, and spreads over its territory.
const MAX_BODIES_AT_SPAWNS: usize = 16;
/// Such a side uses this many navigation points for each body, so that few appear on top of another.
const POINTS_PER_BODY: usize = 24;

/// How many bodies each side has.
pub(crate) type Headcount = BTreeMap<Side, usize>;

/// The places at which bodies appear.
pub(crate) struct Spawns {
    /// One for each side on the scoreboard. There is none if all appear anywhere, as they do among incidents unless
    /// the map has spawn marks.
    homes: Vec<Home>,
    free_for_all: bool,
}

struct Home {
    side: Side,
    points: Vec<Vec3>,
    /// It is worked out when a large side first needs it.
    territory: OnceLock<Vec<Vec3>>,
}

impl Spawns {
    /// Finds each side's spawn points, or names a side that has none on a map where others have.
    pub(crate) fn new(space: &dyn Space, rulebook: &Rulebook) -> Result<Self, Problem> {
        let has_mark = |kind| space.marks().iter().any(|mark| mark.kind == kind);
        let mut homes = Vec::new();
        if rulebook.incidents.is_empty() || has_mark(Mark::SPAWN) {
            for &side in Scores::of_sides(&rulebook.sides).sides() {
                homes.push(Home { side, points: spawn_points(space, side), territory: OnceLock::new() });
            }
        }
        let needs_homes = rulebook.has_custom_sides()
            && !rulebook.free_for_all
            && (has_mark(Mark::BASE) || has_mark(Mark::SPAWN));
        if needs_homes && let Some(home) = homes.iter().find(|home| home.points.is_empty()) {
            return Err(no_place_to_appear(home.side, space));
        }
        Ok(Self { homes, free_for_all: rulebook.free_for_all })
    }

    /// Draws the position at which a body appears.
    ///
    /// Green appears near any side's base, as the reporters of Fielding et al. do. In a free-for-all, all appear
    /// anywhere.
    pub(crate) fn draw(&self, side: Side, headcount: &Headcount, space: &dyn Space, rng: &mut Rng) -> Vec3 {
        let home = if side == Side::Green && !self.homes.is_empty() {
            self.homes.get((rng.unit() * self.homes.len() as f64) as usize)
        } else {
            self.homes.iter().find(|home| home.side == side)
        };
        let Some(home) = home else { return space.anywhere(rng) };
        let bodies = headcount.get(&home.side).copied().unwrap_or(0);
        let mut points = &home.points[..];
        if bodies > MAX_BODIES_AT_SPAWNS {
            let territory = home.territory.get_or_init(|| territory(space, home.side));
            if !territory.is_empty() {
                points = &territory[..territory.len().min(bodies * POINTS_PER_BODY)];
            }
        }
        match rng.pick(points) {
            Some(&point) if !self.free_for_all => point,
            _ => space.anywhere(rng),
        }
    }
}

fn no_place_to_appear(side: Side, space: &dyn Space) -> Problem {
    let on_map: Vec<String> = space.marks().iter().filter_map(|mark| Some(mark.side?.to_string())).collect();
    let guess = match Problem::nearest(side.name().as_str(), &on_map) {
        Some(other) => format!("is the map's `{other}` a slip for it? "),
        None => String::new(),
    };
    Problem::new(format!("the side `{side}` has no place to appear on this map")).help(format!(
        "{guess}set map = \"generated\", or give the map a base for it: in a text map, add the line \
         `X = base {side}` and put an X on the grid; in Tiled, add a `base` whose property `side` is `{side}`"
    ))
}

/// The map's spawn marks for a side, or else the navigation points around its base, or else the base itself.
fn spawn_points(space: &dyn Space, side: Side) -> Vec<Vec3> {
    let own_marks = |kind| {
        space
            .marks()
            .iter()
            .filter(move |mark| mark.kind == kind && mark.side.is_none_or(|owner| owner == side))
    };
    let mut points: Vec<Vec3> = own_marks(Mark::SPAWN).map(|mark| mark.position).collect();
    if points.is_empty()
        && let Some(base) = own_marks(Mark::BASE).next()
    {
        let is_near = |point: &&Vec3| SPAWN_METRES.contains(&space.distance(base.position, **point));
        points.extend(space.points().iter().filter(is_near));
        if points.is_empty() {
            points.push(base.position);
        }
    }
    points
}

/// The navigation points that are nearer to a side's base than to any other, nearest first.
/// It is empty if the map names spawn points.
fn territory(space: &dyn Space, side: Side) -> Vec<Vec3> {
    if space.marks().iter().any(|mark| mark.kind == Mark::SPAWN) {
        return Vec::new();
    }
    let bases = || space.marks().iter().filter(|mark| mark.kind == Mark::BASE);
    let Some(base) = bases().find(|base| base.side == Some(side)) else { return Vec::new() };
    let other_bases: Vec<&Mark> = bases().filter(|other| *other != base).collect();
    let mut points = Vec::new();
    for &point in space.points() {
        let metres = space.distance(base.position, point);
        let is_farther = |other: &&Mark| metres < space.distance(other.position, point);
        if metres >= SPAWN_METRES.start && other_bases.iter().all(is_farther) {
            points.push((metres, point));
        }
    }
    points.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    points.into_iter().map(|(_, point)| point).collect()
}
