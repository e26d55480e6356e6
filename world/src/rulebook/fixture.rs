//! Fixtures: the objects that a rulebook asks for, and where on the map they start.

use glam::Vec3;

use crate::mark::Mark;
use crate::name::Name;
use crate::object::{Object, ObjectState};
use crate::problem::Problem;
use crate::rng::Rng;
use crate::side::Side;
use crate::spaces::Space;

/// Some objects of one kind.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fixture {
    kind: Name,
    side: Option<Side>,
    placing: Placing,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Placing {
    OnMarks(Name),
    Scattered(usize),
    Stowed,
}

impl Fixture {
    /// An object on each of the map's marks of the kind `mark`, and of the side if one is given.
    /// Every agent knows where.
    pub fn new(kind: Name, side: Option<Side>, mark: Name) -> Self {
        Self { kind, side, placing: Placing::OnMarks(mark) }
    }

    /// So many objects, at places that the seed decides. Agents have to find them.
    pub fn scattered(kind: Name, count: usize) -> Self {
        Self { kind, side: None, placing: Placing::Scattered(count) }
    }

    /// One object that is out of play until the rules bring it in.
    pub fn stowed(kind: Name) -> Self {
        Self { kind, side: None, placing: Placing::Stowed }
    }

    /// The ids of its objects, if they are scattered.
    #[doc(hidden)]
    pub fn scattered_ids(&self) -> impl Iterator<Item = Name> {
        let count = if let Placing::Scattered(count) = self.placing { count } else { 0 };
        (1..=count).map(move |number| self.numbered(number, count))
    }

    /// What its objects are.
    pub fn kind(&self) -> Name {
        self.kind
    }

    fn numbered(&self, number: usize, count: usize) -> Name {
        if count == 1 { self.id() } else { Name::new(&format!("{}-{number}", self.id())) }
    }

    /// The object's id, such as `red-flag`. Several of them are numbered from 1, and a rulebook
    /// that gives this id means each.
    pub fn id(&self) -> Name {
        self.side.map_or(self.kind, |side| Name::new(&format!("{side}-{}", self.kind)))
    }

    /// The objects whose start every agent knows. `game` names the game if the map lacks a mark.
    pub(crate) fn lay_out(&self, marks: &[Mark], game: &str) -> Result<Vec<Object>, Problem> {
        let mark_kind = match self.placing {
            Placing::OnMarks(mark_kind) => mark_kind,
            Placing::Scattered(_) => return Ok(Vec::new()),
            Placing::Stowed => {
                let object = Object::new(self.id(), self.kind, None, Vec3::ZERO);
                return Ok(vec![Object { state: ObjectState::STOWED, ..object }]);
            }
        };
        let is_wanted =
            |mark: &&Mark| mark.kind == mark_kind && self.side.is_none_or(|side| mark.side == Some(side));
        let positions: Vec<Vec3> = marks.iter().filter(is_wanted).map(|mark| mark.position).collect();
        if positions.is_empty() {
            return Err(self.missing_mark(mark_kind, marks, game));
        }
        Ok(self.objects_at(&positions))
    }

    fn missing_mark(&self, kind: Name, marks: &[Mark], game: &str) -> Problem {
        let wanted = self.side.map_or(kind.to_string(), |side| format!("{kind} {side}"));
        let in_text = match (kind, self.side) {
            (Mark::BASE, Some(Side::Red)) => "put an R on the grid".to_owned(),
            (Mark::BASE, Some(Side::Blue)) => "put a B on the grid".to_owned(),
            _ => format!("add the line `X = {wanted}` and put an X on the grid"),
        };
        let help = format!(
            "in a text map, {in_text}; in Tiled, add an object of the class `{wanted}`; or choose another map"
        );
        let labels: Vec<String> = marks.iter().filter(|other| other.kind != kind).map(Mark::label).collect();
        let guess = match Problem::nearest(&wanted, &labels) {
            Some(label) => format!("is `{label}` a slip for it? "),
            None => String::new(),
        };
        Problem::new(format!("{game} needs a map with a `{wanted}` mark")).help(format!("{guess}{help}"))
    }

    /// Its objects, if they are scattered, at the positions that the seed gives.
    pub(crate) fn scatter(&self, space: &dyn Space, seed: u64) -> Vec<Object> {
        let Placing::Scattered(count) = self.placing else { return Vec::new() };
        let mut rng = Rng::stream(seed, "scatter", self.kind.as_str());
        let positions: Vec<Vec3> = (0..count).map(|_| space.anywhere(&mut rng)).collect();
        self.objects_at(&positions)
    }

    fn objects_at(&self, positions: &[Vec3]) -> Vec<Object> {
        let mut objects = Vec::new();
        for (index, &position) in positions.iter().enumerate() {
            let id = self.numbered(index + 1, positions.len());
            objects.push(Object::new(id, self.kind, self.side, position));
        }
        objects
    }
}
