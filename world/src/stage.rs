//! The stage: a rulebook laid out in a space, with the objects, pick-ups and spawn points that follow.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashSet;

use crate::bodies::{Item, Physics};
use crate::mark::Mark;
use crate::name::Name;
use crate::neighbours::Grid;
use crate::object::Object;
use crate::problem::Problem;
use crate::rulebook::{Fixture, Objective, Rulebook};
use crate::scores::Scores;
use crate::sites::Sites;
use crate::spaces::Space;
use crate::spawning::Spawns;
use crate::time::Time;

/// Every participant weighs every objective, so their number is bounded.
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
    /// The places at which incidents can break out.
    pub sites: Sites,
    /// The pick-ups, as they start.
    pub items: Vec<Item>,
    pub(crate) item_grid: Option<Arc<Grid>>,
    pub(crate) spawns: Spawns,
    scattered_ids: FxHashSet<Name>,
}

impl Stage {
    /// Lays a game out in a space, or says what the space lacks.
    pub fn new(space: Arc<dyn Space>, physics: Physics, mut rulebook: Rulebook) -> Result<Self, Problem> {
        let spawns = Spawns::new(space.as_ref(), &rulebook)?;
        let sides = Scores::of_sides(&rulebook.sides).sides();
        for event in &mut rulebook.events {
            event.sides = sides;
        }
        let mut objects = Vec::new();
        for fixture in &rulebook.fixtures {
            objects.extend(fixture.lay_out(space.marks(), &rulebook.title)?);
        }
        expand_object_names(&mut rulebook, &objects)?;
        let sites = Sites::lay_out(space.as_ref(), &mut rulebook)?;
        let items = items_on_marks(space.marks(), &rulebook);
        let item_grid = Grid::of(items.iter().map(|item| item.position), space.extent());
        let scattered_ids = rulebook.fixtures.iter().flat_map(Fixture::scattered_ids).collect();
        Ok(Self { space, physics, rulebook, objects, sites, items, item_grid, spawns, scattered_ids })
    }

    /// The object with this id, as it starts.
    pub fn object(&self, id: Name) -> Option<&Object> {
        self.objects.iter().find(|object| object.id == id)
    }

    /// The first object that events call by this subject, as it starts.
    pub fn object_of(&self, subject: Name) -> Option<&Object> {
        self.objects.iter().find(|object| object.subject() == subject)
    }

    /// Where a site is, or the home of the object with this id.
    pub fn place_of(&self, id: Name) -> Option<Vec3> {
        match self.sites.get(id) {
            Some(site) => Some(site.position),
            None => self.object(id).map(|object| object.home),
        }
    }

    /// Whether this is the id of an object whose place the seed decides.
    pub fn is_scattered(&self, id: Name) -> bool {
        self.scattered_ids.contains(&id)
    }
}

/// A pick-up on each mark of a pick-up's kind. A game without weapons has none.
fn items_on_marks(marks: &[Mark], rulebook: &Rulebook) -> Vec<Item> {
    let mut items = Vec::new();
    if !rulebook.armed {
        return items;
    }
    for kind in rulebook.item_kinds() {
        let name = Name::new(&rulebook.call(kind));
        for (index, mark) in marks.iter().filter(|mark| mark.kind == kind).enumerate() {
            let id = Name::new(&format!("{kind}-{}", index + 1));
            items.push(Item {
                id,
                kind,
                name,
                position: mark.position,
                is_there: true,
                back_at: Time::START,
            });
        }
    }
    items
}

/// Rewrites the objectives and the objects to watch so that each names single objects.
///
/// A rulebook is written before the map is known, so it may name a kind, or a side's objects of a kind,
/// where it means each of them.
fn expand_object_names(rulebook: &mut Rulebook, laid_out: &[Object]) -> Result<(), Problem> {
    let mut all = laid_out.to_vec();
    for fixture in &rulebook.fixtures {
        all.extend(fixture.scattered_ids().map(|id| Object::new(id, fixture.id(), None, Vec3::ZERO)));
    }
    let mut watch = Vec::new();
    for &name in &rulebook.watch {
        watch.extend(ids_meant_by(name, laid_out, &rulebook.title)?);
    }
    let mut objectives = Vec::new();
    for objective in &rulebook.objectives {
        for goal in objective.goal.expand(|name| ids_meant_by(name, &all, &rulebook.title))? {
            objectives.push(Objective { goal, ..objective.clone() });
        }
        if objectives.len() > MAX_OBJECTIVES {
            let message = format!("{} has more than {MAX_OBJECTIVES} objectives here", rulebook.title);
            let help = "there is one for each side and each object that they name, so use fewer objects";
            return Err(Problem::new(message).help(help));
        }
    }
    rulebook.watch = watch;
    rulebook.objectives = objectives;
    Ok(())
}

/// The ids of the objects that `name` stands for. It is an id, a kind, or a side and a kind such as `red-flag`.
fn ids_meant_by(name: Name, objects: &[Object], game: &str) -> Result<Vec<Name>, Problem> {
    let is_meant = |object: &&Object| {
        object.id == name
            || object.kind == name
            || object.side.is_some_and(|side| name == format!("{side}-{}", object.kind).as_str())
    };
    let ids: Vec<Name> = objects.iter().filter(is_meant).map(|object| object.id).collect();
    if ids.is_empty() {
        let known = objects.iter().map(|object| object.id);
        return Err(Problem::unknown("object", name.as_str(), known).context(game));
    }
    Ok(ids)
}
