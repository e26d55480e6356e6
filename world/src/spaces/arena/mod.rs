//! A space built on a [`Map`]: bodies move freely over its cells.

mod bases;
mod game_marks;
mod graph;
mod pathfinder;
mod points;
mod routes;
mod sides;
mod sight;
mod survey;
mod walking;

use std::sync::Arc;

use glam::{Vec2, Vec3};
pub use pathfinder::Pathfinder;
pub use survey::Survey;

use self::graph::Graph;
use self::routes::Router;
use super::Space;
use crate::extent::Extent;
use crate::maps::Map;
use crate::mark::Mark;
use crate::neighbours::Grid;
use crate::problem::{Location, Problem};
use crate::rng::Rng;
use crate::side::Side;

/// Beyond this, a whole route takes long to find and is seldom walked to its end.
const PLANNED_METRES: f32 = 200.0;

/// A map with everything derived from it. Clones share that work.
#[derive(Debug, Clone)]
pub struct Arena {
    ground: Arc<Ground>,
    marks: Vec<Mark>,
    bases_were_placed: bool,
}

#[derive(Debug)]
struct Ground {
    map: Map,
    graph: Graph,
    router: Router,
    points: Vec<Vec3>,
    point_grid: Option<Arc<Grid>>,
    /// For each cell, whether it can be walked to and back from.
    playable: Vec<bool>,
    /// With ledges, routes are always planned whole: estimates take a ledge for a way up,
    /// so a leg could end at its foot.
    has_ledges: bool,
}

impl Arena {
    /// Derives routes and navigation points, and places bases and the rest if the map names none.
    pub fn new(map: Map) -> Result<Self, Problem> {
        let (arena, faults) = Self::lay_out(map)?;
        match faults.into_iter().next() {
            Some(fault) => Err(fault),
            None => Ok(arena),
        }
    }

    /// Builds the arena, and gives a problem for each mark that is cut off from the first base or mark.
    fn lay_out(mut map: Map) -> Result<(Self, Vec<Problem>), Problem> {
        let graph = Graph::new(&map);
        let in_file = |problem: Problem| problem.at(Location::whole(&map.source));
        let mut marks = map.marks.clone();
        let base = marks.iter().find(|mark| mark.kind == Mark::BASE).copied();
        let anchor = base.or(marks.first().copied());
        let playable = match anchor.and_then(|mark| map.index_at(mark.position)) {
            Some(cell) => graph.region(cell),
            None => graph.largest_region(&map),
        };
        let is_playable = |mark: &&Mark| map.index_at(mark.position).is_some_and(|cell| playable[cell]);
        let mut faults = Vec::new();
        if let Some(anchor) = &anchor {
            for mark in marks.iter().filter(|mark| !is_playable(mark)) {
                faults.push(in_file(cut_off(anchor, mark)));
            }
        }
        marks.extend(map.loose_marks.iter().filter(is_playable));

        let points = points::derive(&map, &graph, &playable);
        let bases_were_placed = base.is_none() && map.may_gain_marks;
        if bases_were_placed {
            let cells = if map.is_town {
                bases::place_in_town(&map, &points)
            } else {
                bases::place(&map, &graph, &playable)
            };
            let cells = cells.map_err(in_file)?;
            let cells = match_bases_to_spawns(cells, &map, &marks);
            for (side, cell) in Side::PLAYING.into_iter().zip(cells) {
                marks.push(Mark::new(Mark::BASE, Some(side), map.centre(cell)));
            }
            let is_lacking = |placed: &Mark| map.marks.iter().all(|mark| mark.kind != placed.kind);
            marks.extend(game_marks::place(&map, &graph, &points, cells).into_iter().filter(is_lacking));
        } else if points.is_empty() {
            return Err(in_file(
                Problem::new("the map has no floor").help("leave some cells free of walls and water"),
            ));
        }
        let router = Router::new(&map, &graph, &marks, &playable);
        let point_grid = Grid::of(points.iter().copied(), Some(extent(&map)));
        let mut addresses = std::mem::take(&mut map.addresses);
        addresses.retain(|address| map.index_at(address.position).is_some_and(|cell| playable[cell]));
        map.addresses = addresses;
        let ground = Arc::new(Ground {
            has_ledges: graph.has_ledges(),
            map,
            graph,
            router,
            points,
            point_grid,
            playable,
        });
        Ok((Self { ground, marks, bases_were_placed }, faults))
    }

    /// Whether the map names no bases, so that they and whatever else it lacks were placed for it.
    pub fn was_completed(&self) -> bool {
        self.bases_were_placed
    }

    /// Whether a body can walk to the cell in this column and row, and back.
    pub fn is_playable(&self, column: i32, row: i32) -> bool {
        self.ground.map.index(column, row).is_some_and(|cell| self.ground.playable[cell])
    }

    /// A route from one point to another, or with `is_leg` perhaps only its start.
    fn plan_route(&self, from: Vec3, to: Vec3, is_leg: bool, rng: &mut Rng) -> Option<Vec<Vec3>> {
        if self.can_walk(from, to) {
            return Some(vec![to]);
        }
        let Ground { map, graph, router, playable, .. } = &*self.ground;
        let start = walking::cell_under(map, from)?;
        let goal = walking::cell_under(map, to)?;
        // A leg may end at any playable cell, since from there a route leads to every other.
        let stops = if is_leg && playable[goal] { Some(&playable[..]) } else { None };
        let corners = router.corners(map, graph, start, goal, stops, rng.bits())?;
        let end = match corners.last() {
            Some(&last) if last != goal => map.centre(last),
            _ => to,
        };
        let corners: Vec<Vec3> = corners.into_iter().map(|cell| map.centre(cell)).chain([end]).collect();

        let mut route = if map.is_town {
            self.pull_string_by_bisection(from, &corners)
        } else {
            self.pull_string(from, &corners)
        };
        route.push(end);
        Some(route)
    }

    /// String pulling: cuts each corner that a straight walk makes needless. The last corner is left out too.
    fn pull_string(&self, from: Vec3, corners: &[Vec3]) -> Vec<Vec3> {
        let mut route = Vec::new();
        for pair in corners.windows(2) {
            if !self.can_walk(route.last().copied().unwrap_or(from), pair[1]) {
                route.push(pair[0]);
            }
        }
        route
    }

    /// The same with far fewer walks tried, for a town, where a slanting street has a corner every few cells.
    fn pull_string_by_bisection(&self, from: Vec3, corners: &[Vec3]) -> Vec<Vec3> {
        let mut route = Vec::new();
        // The index of a corner that can be walked to from the route's end, as the next corner always can.
        let mut reached = 0;
        loop {
            let start = route.last().copied().unwrap_or(from);
            let mut blocked = corners.len();
            while reached + 1 < blocked {
                let halfway = reached.midpoint(blocked);
                if self.can_walk(start, corners[halfway]) { reached = halfway } else { blocked = halfway }
            }
            if reached + 1 == corners.len() {
                return route;
            }
            route.push(corners[reached]);
            reached += 1;
        }
    }
}

/// Orders two cells as red's base and blue's, so that the sides' spawn points are nearest to their own.
fn match_bases_to_spawns([first, second]: [usize; 2], map: &Map, marks: &[Mark]) -> [usize; 2] {
    let metres_from_spawns = |red: usize, blue: usize| -> f32 {
        let own_base = |side| map.centre(if side == Side::Red { red } else { blue });
        let spawns = marks.iter().filter(|mark| mark.kind == Mark::SPAWN);
        spawns.filter_map(|spawn| Some(spawn.position.distance(own_base(spawn.side?)))).sum()
    };
    if metres_from_spawns(second, first) < metres_from_spawns(first, second) {
        [second, first]
    } else {
        [first, second]
    }
}

fn extent(map: &Map) -> Extent {
    Extent { size: Vec2::new(map.columns() as f32, map.rows() as f32), wraps: false }
}

fn cut_off(anchor: &Mark, mark: &Mark) -> Problem {
    let [anchor, mark] = [anchor, mark].map(|mark| {
        let side = mark.side.map(|side| format!("{side} ")).unwrap_or_default();
        format!("the {side}{} ({})", mark.kind, row_and_column(mark.position))
    });
    Problem::new(format!("no route runs both ways between {anchor} and {mark}"))
        .help("open a gap in the wall, or add a ramp: a body climbs one level at a time")
}

/// Describes a position as a text editor counts, from 1.
fn row_and_column(place: Vec3) -> String {
    format!("row {}, column {}", place.y.ceil(), place.x.ceil())
}

impl Space for Arena {
    fn extent(&self) -> Option<Extent> {
        Some(extent(&self.ground.map))
    }

    fn travel(&self, from: Vec3, step: Vec3) -> Vec3 {
        let map = &self.ground.map;
        if map.is_town { walking::travel_in_parts(map, from, step) } else { walking::travel(map, from, step) }
    }

    fn is_clear(&self, a: Vec3, b: Vec3) -> bool {
        sight::is_clear(&self.ground.map, a, b)
    }

    fn can_walk(&self, from: Vec3, to: Vec3) -> bool {
        walking::can_walk(&self.ground.map, &self.ground.graph, from, to)
    }

    fn route(&self, from: Vec3, to: Vec3, rng: &mut Rng) -> Option<Vec<Vec3>> {
        self.plan_route(from, to, false, rng)
    }

    fn leg(&self, from: Vec3, to: Vec3, rng: &mut Rng) -> Option<Vec<Vec3>> {
        let is_leg = !self.ground.has_ledges && self.distance(from, to) > PLANNED_METRES;
        self.plan_route(from, to, is_leg, rng)
    }

    /// Never more than the grid route, and equal to it from a base if no ledge is in the way.
    fn distance(&self, from: Vec3, to: Vec3) -> f32 {
        let Ground { map, router, .. } = &*self.ground;
        let by_landmarks = match (map.index_at(from), map.index_at(to)) {
            (Some(from), Some(to)) => router.metres_at_least(from, to),
            _ => 0.0,
        };
        by_landmarks.max(from.distance(to))
    }

    /// In a town the estimates are within 2% on average, and routes are long and slow to find.
    fn is_distance_close(&self) -> bool {
        self.ground.map.is_town
    }

    fn anywhere(&self, rng: &mut Rng) -> Vec3 {
        rng.pick(&self.ground.points).copied().unwrap_or_default()
    }

    fn points(&self) -> &[Vec3] {
        &self.ground.points
    }

    fn points_near(&self, place: Vec3, metres: f32) -> Vec<Vec3> {
        let mut near = Vec::new();
        Grid::visit_in_order(&self.ground.point_grid, &self.ground.points, place, metres, |&point| {
            if point.distance(place) <= metres {
                near.push(point);
            }
        });
        near
    }

    fn marks(&self) -> &[Mark] {
        &self.marks
    }

    #[doc(hidden)]
    fn map(&self) -> Option<&Map> {
        Some(&self.ground.map)
    }
}

#[cfg(test)]
mod tests;
