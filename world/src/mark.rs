//! Marks: the named positions of a map, such as bases and spawn points, on which games put their objects.

use glam::Vec3;

use crate::bodies::{Item, Weapon};
use crate::name::Name;
use crate::side::Side;

/// A place that a map names.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Mark {
    /// What the place is for.
    pub kind: Name,
    /// Whose it is.
    pub side: Option<Side>,
    /// Where it is.
    pub position: Vec3,
}

impl Mark {
    /// A side's base.
    pub const BASE: Name = Name::fixed("base");
    /// A place where a side's bodies appear.
    pub const SPAWN: Name = Name::fixed("spawn");

    /// A control point.
    pub const POINT: Name = Name::fixed("point");
    /// A place where a bomb can be planted.
    pub const SITE: Name = Name::fixed("site");
    /// The one place that all want to hold.
    pub const HILL: Name = Name::fixed("hill");

    /// The kinds of mark that the built-in games and pick-ups use.
    pub(crate) fn built_in_kinds() -> impl Iterator<Item = Name> {
        let own = [Self::BASE, Self::SPAWN, Self::POINT, Self::SITE, Self::HILL, Item::HEALTH, Item::ARMOUR];
        own.into_iter().chain(Weapon::STANDARD.map(|weapon| weapon.name))
    }

    /// A mark at `position`.
    pub fn new(kind: Name, side: Option<Side>, position: Vec3) -> Self {
        Self { kind, side, position }
    }

    /// Whether it goes by this name, as `base` or `red-base`.
    pub(crate) fn is_called(&self, name: Name) -> bool {
        let without_side = |side: Side| name.as_str().strip_prefix(side.name().as_str())?.strip_prefix('-');
        self.kind == name || self.side.and_then(without_side) == Some(self.kind.as_str())
    }

    /// Its kind and any side, as a map's file gives them: `base red`.
    pub fn label(&self) -> String {
        self.side.map_or(self.kind.to_string(), |side| format!("{} {side}", self.kind))
    }
}
