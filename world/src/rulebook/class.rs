//! Classes of player, which differ in what their bodies can do and in the team roles that they offer.

use serde::Serialize;

use crate::name::Name;

/// A class. It is also a role of the same name in the ontology, and a player belongs to the class that it offers.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Class {
    /// Its name.
    pub name: Name,
    /// The concepts that its role supplies.
    pub supplies: Vec<String>,
    /// The kinds of goal for which it offers the game's team roles, such as `carry`.
    pub plays: Vec<String>,
    /// What its speed is multiplied by.
    pub pace: f32,
    /// What the damage that weapons do to it is divided by.
    pub toughness: f32,
    /// What the time that it takes to plant or defuse is divided by.
    pub work_rate: f32,
    /// The share of full health that it gives an ally in each second.
    pub heals: f32,
}

impl Class {
    /// A class with an ordinary body.
    pub(crate) fn ordinary(name: Name, supplies: &[&str], plays: &[&str]) -> Self {
        let owned = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
        Self {
            name,
            supplies: owned(supplies),
            plays: owned(plays),
            pace: 1.0,
            toughness: 1.0,
            work_rate: 1.0,
            heals: 0.0,
        }
    }
}
