//! The convention: what the class and the properties of a layer, a tile or an object stand for.

use std::collections::BTreeMap;

use roxmltree::Node;

use super::xml::{File, children};
use crate::bodies::Item;
use crate::spaces::Mark;
use crate::{Name, Problem, Side};

const MAX_HEIGHT_METRES: f32 = 100.0;
const MAX_CLASS_BYTES: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Class {
    Floor,
    Wall,
    Water,
    Cover,
    /// A kind of mark that the built-in games or bodies use.
    Known(Name),
    /// Perhaps a mark for a user's game, and perhaps nothing of ours.
    Other(Name),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Meaning {
    pub(super) class: Option<Class>,
    pub(super) side: Option<Side>,
    pub(super) height: Option<f32>,
}

impl Meaning {
    /// By its class, which Tiled writes as `type` or `class`; failing that, by a name that is one of ours.
    pub(super) fn of(file: File, node: Node) -> Result<Self, Problem> {
        let by_words = |attribute| {
            node.attribute(attribute).map(Self::from_words).filter(|found| *found != Self::default())
        };
        let by_name = by_words("name").filter(|found| found.is_ours() || found.class.is_none());
        let mut meaning = match by_words("class").or_else(|| by_words("type")) {
            Some(own) => Self { side: own.side.or(by_name.and_then(|named| named.side)), ..own },
            None => by_name.unwrap_or_default(),
        };
        for property in children(node, "properties").flat_map(|list| children(list, "property")) {
            let value =
                property.attribute("value").or(property.text()).unwrap_or_default().trim().to_lowercase();
            match property.attribute("name").unwrap_or_default().trim().to_lowercase().as_str() {
                "side" if value.is_empty() => {}
                "side" => {
                    let unknown =
                        || Problem::unknown("side", &value, ["red", "blue"]).at(file.location(property));
                    meaning.side = Some(Side::named(&value).ok_or_else(unknown)?);
                }
                "height" => {
                    let height =
                        value.parse().ok().filter(|height| (0.0..=MAX_HEIGHT_METRES).contains(height));
                    meaning.height = Some(height.ok_or_else(|| {
                        let problem = file.problem(property, format!("`{value:.20}` is not a height"));
                        problem.help(format!("give metres from 0 to {MAX_HEIGHT_METRES}, such as 1.5"))
                    })?);
                }
                _ => {}
            }
        }
        Ok(meaning)
    }

    /// `Red Base`, `base red` and `base_red` are all the same.
    fn from_words(text: &str) -> Self {
        let lower = text.to_lowercase();
        let words = lower.split([' ', '-', '_']).filter(|word| !word.is_empty());
        let side = words.clone().find_map(Side::named);
        let rest = words.filter(|word| Side::named(word).is_none()).collect::<Vec<_>>().join("-");
        let mut known = Mark::built_in_kinds();
        let word = rest.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '-');
        let class = match word.strip_suffix('s').unwrap_or(word) {
            "floor" => Some(Class::Floor),
            "wall" | "collision" => Some(Class::Wall),
            "water" => Some(Class::Water),
            "cover" => Some(Class::Cover),
            "armor" => Some(Class::Known(Item::ARMOUR)),
            word => (known.find(|kind| *kind == word).map(Class::Known)).or_else(|| {
                (1..=MAX_CLASS_BYTES).contains(&rest.len()).then(|| Class::Other(Name::new(&rest)))
            }),
        };
        Self { class, side, height: None }
    }

    pub(super) fn is_ours(&self) -> bool {
        !matches!(self.class, None | Some(Class::Other(_)))
    }

    /// What it leaves unsaid comes from `outer`: a template, a tile, a layer or a group.
    pub(super) fn within(self, outer: Self) -> Self {
        let class = if self.is_ours() || !outer.is_ours() { self.class.or(outer.class) } else { outer.class };
        Self { class, side: self.side.or(outer.side), height: self.height.or(outer.height) }
    }
}

/// The tiles that mean something, by their number in a map or a template.
#[derive(Default)]
pub(super) struct Tilesets {
    meanings: BTreeMap<u32, Meaning>,
    /// The first number of each tileset, and the point of a tile object that its place gives.
    anchors: BTreeMap<u32, (f64, f64)>,
}

impl Tilesets {
    /// Takes in a `<tileset>` that has its tiles inside it.
    pub(super) fn add(&mut self, file: File, tileset: Node, first: u32) -> Result<(), Problem> {
        for tile in children(tileset, "tile") {
            self.meanings.insert(first.saturating_add(file.or(tile, "id", 0)?), Meaning::of(file, tile)?);
        }
        let alignment = tileset
            .attribute("objectalignment")
            .filter(|&word| word != "unspecified")
            .unwrap_or("bottomleft");
        let share = |near, far| {
            if alignment.contains(near) {
                0.0
            } else if alignment.contains(far) {
                1.0
            } else {
                0.5
            }
        };
        self.anchors.insert(first, (share("left", "right"), share("top", "bottom")));
        Ok(())
    }

    pub(super) fn meaning(&self, number: u32) -> Meaning {
        self.meanings.get(&number).copied().unwrap_or_default()
    }

    /// `None` if no tileset has the number.
    pub(super) fn anchor(&self, number: u32) -> Option<(f64, f64)> {
        self.anchors.range(..=number).next_back().map(|(_, anchor)| *anchor)
    }
}
