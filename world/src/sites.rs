//! Sites: the named places at which incidents can break out. Every agent knows them, as it knows the map.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::maps::Address;
use crate::name::Name;
use crate::neighbours::Grid;
use crate::object::Object;
use crate::problem::Problem;
use crate::rng::Rng;
use crate::rulebook::{Fixture, Rulebook};
use crate::spaces::Space;

// A space without addresses gets up to `MAX_PLACES` sites, by dart throwing: each random point is kept unless it is
// too near to an earlier one.
const MAX_PLACES: usize = 250;
const DARTS: usize = 2000;
const PLACES_APART_METRES: f32 = 10.0;
/// The start of an address is enough for its id, which must stay short enough for a script to give.
const MAX_ID_BYTES: usize = 60;

/// A place at which an incident can break out.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Site {
    /// Its name, which is the subject of events there, such as `mill-street-12` or `bed-3`.
    pub id: Name,
    /// Where it is.
    pub position: Vec3,
    /// The kind of mark that it stands on, unless it is an address.
    pub mark: Option<Name>,
}

/// All the sites of a stage. A game without incidents has none.
#[derive(Debug, Default)]
pub struct Sites {
    all: Vec<Site>,
    indices: FxHashMap<Name, usize>,
    grid: Option<Arc<Grid>>,
    /// Where loads can be brought, by the kind of mark that they are for.
    destinations: BTreeMap<Name, Vec<Vec3>>,
}

impl Sites {
    /// Lays out the sites that the rulebook's incidents need, and gives the rulebook the names of the addresses.
    pub(crate) fn lay_out(space: &dyn Space, rulebook: &mut Rulebook) -> Result<Self, Problem> {
        let mut sites = Self::default();
        let mut marks = BTreeSet::new();
        for (&name, kind) in &rulebook.incidents {
            if marks.insert(kind.at)
                && let Some(mark) = kind.at
            {
                for object in objects_on(mark, space).map_err(|problem| at_key_of(name, "at", problem))? {
                    sites.add(object.id.as_str(), object.home, Some(mark));
                }
            }
        }
        if marks.contains(&None) {
            let addresses = space.map().map(|map| map.addresses()).unwrap_or_default();
            for address in addresses {
                let id = sites.add(&id_of(&address.name), address.position, None);
                rulebook.names.insert(id.to_string(), address.name.clone());
            }
            if addresses.is_empty() {
                for (index, position) in scatter(space).into_iter().enumerate() {
                    sites.add(&format!("place-{}", index + 1), position, None);
                }
            }
        }
        for (&name, kind) in &rulebook.incidents {
            let Some(carry) = kind.carry else { continue };
            let places =
                match objects_on(carry.to, space).map_err(|problem| at_key_of(name, "carry.to", problem)) {
                    Ok(objects) => objects.iter().map(|object| object.home).collect(),
                    // Nobody can add a mark to a real town, and a part of one may well have no hospital.
                    Err(problem) => vec![central_address(space).ok_or(problem)?.position],
                };
            sites.destinations.insert(carry.to, places);
        }
        sites.grid = Grid::of(sites.all.iter().map(|site| site.position), space.extent());
        Ok(sites)
    }

    /// Adds a site and returns its id, which is numbered if another site has the wanted one.
    fn add(&mut self, wanted_id: &str, position: Vec3, mark: Option<Name>) -> Name {
        let mut id = Name::new(wanted_id);
        let mut number = 1;
        while self.indices.contains_key(&id) {
            number += 1;
            id = Name::new(&format!("{wanted_id}-{number}"));
        }
        self.indices.insert(id, self.all.len());
        self.all.push(Site { id, position, mark });
        id
    }

    /// Every site.
    pub fn all(&self) -> &[Site] {
        &self.all
    }

    /// The indices in [`all`](Self::all), in order, of the sites within `radius` of `centre` and of some beyond it.
    pub fn indices_near(&self, centre: Vec3, radius: f32) -> Vec<usize> {
        let Some(grid) = &self.grid else { return (0..self.all.len()).collect() };
        let mut indices = Vec::new();
        grid.visit_candidates(centre, radius, |index, _| indices.push(index));
        indices.sort_unstable();
        indices
    }

    /// The places to which a load for this kind of mark can be brought. In a town that has no such mark, the
    /// [most central address](central_address) stands in.
    pub fn destinations(&self, mark: Name) -> &[Vec3] {
        self.destinations.get(&mark).map_or(&[], Vec::as_slice)
    }

    /// The site with this id.
    pub fn get(&self, id: Name) -> Option<&Site> {
        self.index_of(id).map(|index| &self.all[index])
    }

    /// Where the site with this id is in [`all`](Self::all).
    pub fn index_of(&self, id: Name) -> Option<usize> {
        self.indices.get(&id).copied()
    }
}

/// A numbered object on each of the space's marks of a kind. It is an error if there is none.
fn objects_on(mark: Name, space: &dyn Space) -> Result<Vec<Object>, Problem> {
    Fixture::new(mark, None, mark).lay_out(space.marks(), "this")
}

fn at_key_of(kind: Name, key: &str, problem: Problem) -> Problem {
    problem.at_key(&format!("rules.kinds.{kind}.{key}"))
}

/// The address that is nearest to the middle of a town.
pub fn central_address(space: &dyn Space) -> Option<&Address> {
    let middle = space.extent()?.size / 2.0;
    let metres = |address: &&Address| address.position.truncate().distance(middle);
    space.map()?.addresses().iter().min_by(|one, other| metres(one).total_cmp(&metres(other)))
}

/// An address as an id: `Mill Street 12` is `mill-street-12`.
fn id_of(address: &str) -> String {
    let lower_case = address.to_lowercase();
    let words: Vec<&str> =
        lower_case.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        return "place".to_owned();
    }
    let mut id = words.join("-");
    id.truncate(id.floor_char_boundary(MAX_ID_BYTES));
    id
}

/// Points that are spread over a space. They are the same in every run.
fn scatter(space: &dyn Space) -> Vec<Vec3> {
    let mut rng = Rng::stream(0, "sites", "");
    let mut points: Vec<Vec3> = Vec::new();
    for _ in 0..DARTS {
        let dart = space.anywhere(&mut rng);
        let is_apart = points.iter().all(|&point| space.offset(point, dart).length() >= PLACES_APART_METRES);
        if is_apart && points.len() < MAX_PLACES {
            points.push(dart);
        }
    }
    points
}
