//! What the class and the properties of a layer, a tile or an object mean in Greenroom.
//! `docs/maps.md` has the convention for map authors.

use roxmltree::Node;

use super::xml::{File, children};
use crate::bodies::Item;
use crate::mark::Mark;
use crate::name::Name;
use crate::problem::Problem;
use crate::side::Side;

const MAX_HEIGHT_METRES: f32 = 100.0;
const MAX_CLASS_BYTES: usize = 64;
/// What other engines call `collides`. They also use these names for values that are neither true nor false.
const OTHER_NAMES_FOR_COLLIDES: [&str; 4] = ["collide", "collidable", "collision", "solid"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Terrain {
    Floor,
    Wall,
    Water,
    Cover,
}

impl Terrain {
    /// Whether it stops a body.
    pub(super) fn is_solid(self) -> bool {
        self != Self::Floor
    }
}

/// What the class or the name of an element stands for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Class {
    Terrain(Terrain),
    /// A kind of mark that the built-in games or bodies use.
    BuiltInMark(Name),
    /// Perhaps a mark for a user's game, and perhaps only decoration.
    Custom(Name),
}

/// What an element is. Each field is `None` where the element does not say.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Meaning {
    pub(super) class: Option<Class>,
    pub(super) collides: Option<bool>,
    pub(super) side: Option<Side>,
    pub(super) height: Option<f32>,
}

/// One element's class, name and properties. The parts are kept apart because an object replaces its template's one by one.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Description {
    class: Option<Meaning>,
    name: Option<Meaning>,
    properties: Meaning,
}

impl Description {
    pub(super) fn read(file: File, node: Node) -> Result<Self, Problem> {
        let mut properties = Meaning { collides: read_collides(file, node)?, ..Meaning::default() };
        for property in children(node, "properties").flat_map(|list| children(list, "property")) {
            match name_of(property).as_str() {
                "side" => properties.side = read_side(file, property)?,
                "height" => properties.height = Some(read_height(file, property)?),
                _ => {}
            }
        }
        Ok(Self { class: read_class(node), name: read_words(node, "name"), properties })
    }

    /// Fills in from a template what the object does not say itself.
    pub(super) fn with_template(self, mut template: Self) -> Self {
        // An object comes before its template, so one whose own class is a mark is not made solid by the template.
        if self.class.is_some_and(|class| class.is_built_in_mark())
            && template.properties.collides == Some(true)
        {
            template.properties.collides = None;
        }
        Self {
            class: self.class.or(template.class),
            name: self.name.or(template.name),
            properties: self.properties.inheriting(template.properties),
        }
    }

    /// The meaning by the class, or failing that by the name. A name counts only if it is a built-in word or a side.
    pub(super) fn meaning(self) -> Meaning {
        let by_name = match self.name {
            Some(name) if name.has_built_in_class() || name.class.is_none() => name,
            _ => Meaning::default(),
        };
        let by_words = self.class.unwrap_or(by_name);
        let side = self.properties.side.or(by_words.side).or(by_name.side);
        // A mark cannot be solid. If a thing called `hill` is said to collide, it is an obstacle and no mark.
        let is_obstacle = by_words.is_built_in_mark() && self.properties.collides == Some(true);
        let class = if is_obstacle { None } else { by_words.class };
        Meaning { class, side, ..self.properties }
    }
}

impl Meaning {
    pub(super) fn of(file: File, node: Node) -> Result<Self, Problem> {
        Description::read(file, node).map(Description::meaning)
    }

    /// The meaning of a tileset or an image layer. The name only says what the picture shows, and a
    /// tileset called Water has shores too.
    pub(super) fn of_picture(file: File, node: Node) -> Result<Self, Problem> {
        let by_class = read_class(node).and_then(|meaning| meaning.class);
        let class = by_class.filter(|class| matches!(class, Class::Terrain(_)));
        Ok(Self { class, collides: read_collides(file, node)?, ..Self::default() })
    }

    /// Reads a class or a name. `Red Base`, `base red` and `base_red` are all the same.
    fn from_words(text: &str) -> Self {
        let lower = text.to_lowercase();
        let words = lower.split([' ', '-', '_']).filter(|word| !word.is_empty());
        let side = words.clone().find_map(Side::named);
        let rest = words.filter(|word| Side::named(word).is_none()).collect::<Vec<_>>().join("-");
        // A final number or a plural makes no difference: `Walls 2` is `wall`.
        let word = rest.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '-');
        let class = match word.strip_suffix('s').unwrap_or(word) {
            "floor" => Some(Class::Terrain(Terrain::Floor)),
            "wall" | "collision" => Some(Class::Terrain(Terrain::Wall)),
            "water" => Some(Class::Terrain(Terrain::Water)),
            "cover" => Some(Class::Terrain(Terrain::Cover)),
            "armor" => Some(Class::BuiltInMark(Item::ARMOUR)),
            word => match Mark::built_in_kinds().find(|kind| *kind == word) {
                Some(kind) => Some(Class::BuiltInMark(kind)),
                None if (1..=MAX_CLASS_BYTES).contains(&rest.len()) => Some(Class::Custom(Name::new(&rest))),
                None => None,
            },
        };
        Self { class, side, ..Self::default() }
    }

    pub(super) fn is_built_in_mark(&self) -> bool {
        matches!(self.class, Some(Class::BuiltInMark(_)))
    }

    /// Whether the class is a kind of terrain or a built-in mark.
    pub(super) fn has_built_in_class(&self) -> bool {
        !matches!(self.class, None | Some(Class::Custom(_)))
    }

    pub(super) fn is_floor(&self) -> bool {
        self.class == Some(Class::Terrain(Terrain::Floor))
    }

    /// The wall, water or cover that its class names.
    pub(super) fn solid_class(&self) -> Option<Terrain> {
        match self.class {
            Some(Class::Terrain(terrain)) if terrain.is_solid() => Some(terrain),
            _ => None,
        }
    }

    /// What the element's cells become, if anything.
    pub(super) fn terrain(&self) -> Option<Terrain> {
        if self.is_built_in_mark() {
            return None;
        }
        let solid = match self.collides {
            Some(true) => self.solid_class().or(Some(Terrain::Wall)),
            Some(false) => None,
            None => self.solid_class(),
        };
        if solid.is_none() && (self.is_floor() || self.height.is_some()) {
            return Some(Terrain::Floor);
        }
        solid
    }

    pub(super) fn is_solid(&self) -> bool {
        self.terrain().is_some_and(Terrain::is_solid)
    }

    /// Fills in what this meaning leaves open from `outer`, which is that of a tile, a tileset, a layer or a group.
    pub(super) fn inheriting(self, outer: Self) -> Self {
        let is_solid_among_marks = self.collides == Some(true) && outer.is_built_in_mark();
        let class = if self.has_built_in_class() || is_solid_among_marks {
            self.class
        } else if outer.has_built_in_class() {
            outer.class
        } else {
            self.class.or(outer.class)
        };
        // A built-in class already says whether the thing is solid, so only an outer `collides` that agrees counts.
        let agrees =
            |collides: &bool| !self.has_built_in_class() || *collides == self.solid_class().is_some();
        Self {
            class,
            collides: self.collides.or(outer.collides.filter(agrees)),
            side: self.side.or(outer.side),
            height: self.height.or(outer.height),
        }
    }
}

/// Tiled writes a class as `type` or as `class`, depending on its version and the element.
fn read_class(node: Node) -> Option<Meaning> {
    read_words(node, "class").or_else(|| read_words(node, "type"))
}

fn read_words(node: Node, attribute: &str) -> Option<Meaning> {
    let meaning = Meaning::from_words(node.attribute(attribute)?);
    if meaning == Meaning::default() { None } else { Some(meaning) }
}

fn name_of(property: Node) -> String {
    property.attribute("name").unwrap_or_default().trim().to_lowercase()
}

fn value_of(property: Node) -> String {
    property.attribute("value").or(property.text()).unwrap_or_default().trim().to_lowercase()
}

/// `collides` may also be a member of a property whose type is a class.
fn read_collides(file: File, node: Node) -> Result<Option<bool>, Problem> {
    let mut by_other_name = None;
    for property in children(node, "properties").flat_map(|list| list.descendants()) {
        if !property.has_tag_name("property") || property.attribute("type") == Some("class") {
            continue;
        }
        let name = name_of(property);
        let value = value_of(property);
        let truth = match value.as_str() {
            "true" | "yes" | "1" => Some(true),
            "false" | "no" | "0" => Some(false),
            "" if property.attribute("type") == Some("bool") => Some(false),
            _ => None,
        };
        if name == "collides" {
            let unclear = || {
                let problem = file.problem(property, format!("`{value:.20}` will not do as `collides`"));
                problem.help("make it a bool property, or give true or false")
            };
            return truth.map(Some).ok_or_else(unclear);
        }
        if OTHER_NAMES_FOR_COLLIDES.contains(&name.as_str()) {
            // If several such properties disagree, true wins.
            by_other_name = by_other_name.max(truth);
        }
    }
    Ok(by_other_name)
}

fn read_side(file: File, property: Node) -> Result<Option<Side>, Problem> {
    let value = value_of(property);
    if value.is_empty() {
        return Ok(None);
    }
    Side::new(&value).map(Some).map_err(|problem| problem.at(file.location(property)))
}

fn read_height(file: File, property: Node) -> Result<f32, Problem> {
    let value = value_of(property);
    if let Ok(height) = value.parse()
        && (0.0..=MAX_HEIGHT_METRES).contains(&height)
    {
        return Ok(height);
    }
    let problem = file.problem(property, format!("`{value:.20}` is not a height"));
    Err(problem.help(format!("give metres from 0 to {MAX_HEIGHT_METRES}, such as 1.5")))
}
