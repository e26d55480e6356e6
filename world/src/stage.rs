//! A game laid out in a space.

use std::sync::{Arc, OnceLock};

use glam::Vec3;

use crate::bodies::{Item, Physics};
use crate::mark::Mark;
use crate::name::Name;
use crate::neighbours::Grid;
use crate::object::Object;
use crate::problem::Problem;
use crate::rng::Rng;
use crate::rulebook::{Fixture, Objective, Rulebook};
use crate::side::Side;
use crate::spaces::Space;
use crate::time::Time;

/// Spawn points are this far from a base, by route, where a map names none.
const SPAWN_METRES: std::ops::Range<f32> = 3.0..12.0;
/// A side of more bodies than this spreads out from its base, over so many navigation points for each.
const CROWD: usize = 16;
const POINTS_A_BODY: usize = 24;

const MAX_OBJECTIVES: usize = 2000;

/// What stays the same through a run, and what every agent may know: the map and the rules.
pub struct Stage {
    /// Where bodies are.
    pub space: Arc<dyn Space>,
    /// What bodies can do when the run starts.
    pub physics: Physics,
    /// The game, as data. Its objectives and its places to watch name single objects.
    pub rulebook: Rulebook,
    /// The objects that stand on the map's marks or are stowed, as they start. Scattered ones must be found.
    pub objects: Vec<Object>,
    /// The pick-ups, as they start.
    pub items: Vec<Item>,
    pub(crate) item_grid: Option<Arc<Grid>>,
    /// For red and for blue.
    spawns: [Vec<Vec3>; 2],
    territories: [OnceLock<Vec<Vec3>>; 2],
}

impl Stage {
    /// Lays a game out in a space, or says what the space lacks.
    #[doc(hidden)]
    pub fn new(space: Arc<dyn Space>, physics: Physics, mut rulebook: Rulebook) -> Result<Self, Problem> {
        let mut objects = Vec::new();
        for fixture in rulebook.fixtures.clone() {
            let own = fixture.lay_out(space.marks(), &rulebook.title)?;
            objects.extend(own);
        }
        spell_out(&mut rulebook, &objects)?;
        let items = items_on_marks(space.marks(), &rulebook);
        let item_grid = Grid::of(items.iter().map(|item| item.position), space.extent());
        let spawns = Side::PLAYING.map(|side| spawn_points(space.as_ref(), side));
        Ok(Self {
            space,
            physics,
            rulebook,
            objects,
            items,
            item_grid,
            spawns,
            territories: Default::default(),
        })
    }

    /// The object with this id, as it starts.
    pub fn object(&self, id: Name) -> Option<&Object> {
        self.objects.iter().find(|object| object.id == id)
    }

    /// Whether this is the id of an object whose place the seed decides.
    pub fn is_scattered(&self, id: Name) -> bool {
        self.rulebook.fixtures.iter().flat_map(Fixture::scattered_ids).any(|own| own == id)
    }

    /// Green appears near either base, as the reporters of Fielding et al. do. In a free-for-all, all appear anywhere.
    pub(crate) fn spawn_point(&self, side: Side, headcount: [usize; 3], rng: &mut Rng) -> Vec3 {
        let red = side == Side::Red || side == Side::Green && rng.chance(0.5);
        let (end, side) = if red { (0, Side::Red) } else { (1, Side::Blue) };
        let (mut points, bodies) = (&self.spawns[end][..], headcount[side as usize]);
        if bodies > CROWD {
            let territory = self.territories[end].get_or_init(|| territory(self.space.as_ref(), side));
            points = if territory.is_empty() {
                points
            } else {
                &territory[..territory.len().min(bodies * POINTS_A_BODY)]
            };
        }
        let own = rng.pick(points).filter(|_| !self.rulebook.free_for_all);
        own.copied().unwrap_or_else(|| self.space.anywhere(rng))
    }
}

/// One on each mark of an item's kind. A game without weapons has none.
fn items_on_marks(marks: &[Mark], rulebook: &Rulebook) -> Vec<Item> {
    let of_kind = |kind: Name| {
        let name = Name::new(&rulebook.call(kind));
        marks.iter().filter(move |mark| mark.kind == kind).zip(1..).map(move |(mark, number)| Item {
            id: Name::new(&format!("{kind}-{number}")),
            kind,
            name,
            position: mark.position,
            is_there: true,
            back_at: Time::START,
        })
    };
    rulebook.item_kinds().filter(|_| rulebook.armed).flat_map(of_kind).collect()
}

/// A rulebook is written before the map is known, so it may name a kind, or a side's objects of a kind,
/// where it means each of them.
fn spell_out(rulebook: &mut Rulebook, laid_out: &[Object]) -> Result<(), Problem> {
    let scattered = rulebook.fixtures.iter().flat_map(|fixture| {
        fixture.scattered_ids().map(|id| Object::new(id, fixture.id(), None, Vec3::ZERO))
    });
    let all: Vec<Object> = laid_out.iter().copied().chain(scattered).collect();
    let meant = |name: Name, among: &[Object]| -> Result<Vec<Name>, Problem> {
        let of_side = |object: &Object| {
            object.side.is_some_and(|side| name == format!("{side}-{}", object.kind).as_str())
        };
        let ids: Vec<Name> = among
            .iter()
            .filter(|object| [object.id, object.kind].contains(&name) || of_side(object))
            .map(|object| object.id)
            .collect();
        let unknown = || {
            Problem::unknown("object", name.as_str(), among.iter().map(|object| object.id))
                .context(&rulebook.title)
        };
        if ids.is_empty() { Err(unknown()) } else { Ok(ids) }
    };
    let watch = rulebook.watch.iter().map(|&name| meant(name, laid_out)).collect::<Result<Vec<_>, _>>()?;
    let mut objectives = Vec::new();
    for objective in &rulebook.objectives {
        for goal in objective.goal.for_each_object(|name| meant(name, &all))? {
            objectives.push(Objective { goal, ..objective.clone() });
        }
        if objectives.len() > MAX_OBJECTIVES {
            let problem =
                Problem::new(format!("{} has more than {MAX_OBJECTIVES} objectives here", rulebook.title));
            return Err(problem
                .help("there is one for each side and each object that they name, so use fewer objects"));
        }
    }
    (rulebook.watch, rulebook.objectives) = (watch.concat(), objectives);
    Ok(())
}

fn spawn_points(space: &dyn Space, side: Side) -> Vec<Vec3> {
    let marked = |kind| {
        space.marks().iter().filter(move |mark| mark.kind == kind && mark.side.is_none_or(|own| own == side))
    };
    let mut points: Vec<Vec3> = marked(Mark::SPAWN).map(|mark| mark.position).collect();
    if let (true, Some(base)) = (points.is_empty(), marked(Mark::BASE).next()) {
        let near = |point: &&Vec3| SPAWN_METRES.contains(&space.distance(base.position, **point));
        points.extend(space.points().iter().filter(near));
        if points.is_empty() {
            points.push(base.position);
        }
    }
    points
}

/// The points that are nearer to a side's base than to any other, nearest first. None if the map names spawn points.
fn territory(space: &dyn Space, side: Side) -> Vec<Vec3> {
    let bases = || space.marks().iter().filter(|mark| mark.kind == Mark::BASE);
    let base = bases().find(|base| base.side == Some(side));
    let Some(base) = base.filter(|_| space.marks().iter().all(|mark| mark.kind != Mark::SPAWN)) else {
        return Vec::new();
    };
    let (others, way): (Vec<_>, _) =
        (bases().filter(|other| *other != base).collect(), |mark: &Mark, point| {
            space.distance(mark.position, point)
        });
    let mut points: Vec<(f32, Vec3)> =
        space.points().iter().map(|&point| (way(base, point), point)).collect();
    points.retain(|&(metres, point)| {
        metres >= SPAWN_METRES.start && others.iter().all(|other| metres < way(other, point))
    });
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points.into_iter().map(|(_, point)| point).collect()
}
