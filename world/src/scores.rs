//! The scoreboard.

use std::fmt;

use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Map, Value};

use crate::name::AgentId;
use crate::side::Side;

/// The scoreboard, which every agent can read. As JSON it has a key for each of its [sides](Self::sides).
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Scores {
    /// Red's score.
    pub red: i64,
    /// Blue's score.
    pub blue: i64,
    /// In a free-for-all, the one player who has most points.
    pub best: Option<Leader>,
    sides: &'static [Side],
    /// The scores of the custom sides, each at its index in `sides`.
    custom: [i64; Side::MAX_PLAYING],
}

/// A player who is ahead of all others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leader {
    /// Who.
    pub player: AgentId,
    /// Its points.
    pub points: i64,
}

impl Scores {
    /// A scoreboard of red and blue.
    pub const fn new(red: i64, blue: i64) -> Self {
        Self { red, blue, best: None, sides: &Side::PLAYING, custom: [0; Side::MAX_PLAYING] }
    }

    /// The scoreboard at the start of a game between these sides. If none is custom, it lists red and blue.
    pub fn of_sides(sides: &[Side]) -> Self {
        if !sides.iter().any(|side| side.is_custom()) {
            return Self::default();
        }
        Self { sides: Side::intern(&sides[..sides.len().min(Side::MAX_PLAYING)]), ..Self::default() }
    }

    /// The sides that it lists.
    pub const fn sides(&self) -> &'static [Side] {
        self.sides
    }

    /// One side's score. That of green, or of a side that does not play, is 0.
    #[inline]
    pub fn of(&self, side: Side) -> i64 {
        match side {
            Side::Red => self.red,
            Side::Blue => self.blue,
            Side::Green => 0,
            Side::Custom(_) => self.index_of(side).map_or(0, |index| self.custom[index]),
        }
    }

    /// Adds to a playing side's score.
    pub fn add(&mut self, side: Side, amount: i64) {
        let score = match (side, self.index_of(side)) {
            (Side::Red, _) => &mut self.red,
            (Side::Blue, _) => &mut self.blue,
            (Side::Custom(_), Some(index)) => &mut self.custom[index],
            _ => return,
        };
        *score = score.saturating_add(amount);
    }

    /// The highest score of any side.
    pub fn top(&self) -> i64 {
        self.sides.iter().map(|&side| self.of(side)).max().unwrap_or(0)
    }

    /// The highest score among the other sides, or 0 if there is no other.
    pub fn best_rival(&self, side: Side) -> i64 {
        self.sides.iter().filter(|&&other| other != side).map(|&other| self.of(other)).max().unwrap_or(0)
    }

    /// How far a side is ahead of the best of the others. It is negative if the side is behind.
    pub fn lead_of(&self, side: Side) -> i64 {
        self.of(side).saturating_sub(self.best_rival(side))
    }

    /// The side that is ahead of all others.
    pub fn side_ahead(self) -> Option<Side> {
        self.sides.iter().copied().find(|&side| self.lead_of(side) > 0)
    }

    /// What each side has gained since an earlier scoreboard.
    pub fn since(mut self, earlier: Self) -> Self {
        for &side in self.sides {
            self.add(side, earlier.of(side).saturating_neg());
        }
        self
    }

    fn index_of(&self, side: Side) -> Option<usize> {
        self.sides.iter().position(|&listed| listed == side)
    }
}

impl Default for Scores {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

/// A side that is not listed has 0, so the start of any game is equal to the default.
impl PartialEq for Scores {
    fn eq(&self, other: &Self) -> bool {
        // Agents compare scoreboards in every tick, and those of one run have the same sides.
        if self.sides == other.sides {
            let mut custom = self.custom.iter().zip(&other.custom).take(self.sides.len());
            return (self.red, self.blue, self.best) == (other.red, other.blue, other.best)
                && custom.all(|(own, others)| own == others);
        }
        self.best == other.best
            && self.sides.iter().chain(other.sides).all(|&side| self.of(side) == other.of(side))
    }
}

impl Eq for Scores {}

impl fmt::Debug for Scores {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Scores");
        for &side in self.sides {
            fields.field(side.name().as_str(), &self.of(side));
        }
        fields.field("best", &self.best).finish()
    }
}

impl Serialize for Scores {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for &side in self.sides {
            map.serialize_entry(&side, &self.of(side))?;
        }
        if let Some(best) = &self.best {
            map.serialize_entry("best", best)?;
        }
        map.end()
    }
}

impl<'de> Deserialize<'de> for Scores {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut entries = Map::<String, Value>::deserialize(deserializer)?;
        let best = entries.shift_remove("best").unwrap_or_default();
        let sides: Vec<Side> = entries
            .keys()
            .map(|name| Side::new(name))
            .collect::<Result<_, _>>()
            .map_err(de::Error::custom)?;
        let mut scores = Self::of_sides(&sides);
        scores.best = serde_json::from_value(best).map_err(de::Error::custom)?;
        for (side, score) in sides.into_iter().zip(entries.into_values()) {
            scores.add(side, serde_json::from_value(score).map_err(de::Error::custom)?);
        }
        Ok(scores)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn scores(json: Value) -> Scores {
        serde_json::from_value(json).unwrap()
    }

    #[test]
    fn json_lists_the_sides_that_play_and_reads_back_the_same() {
        for text in [r#"{"red":2,"blue":1}"#, r#"{"south":4,"red":-1,"north":0}"#] {
            assert_eq!(serde_json::to_string(&serde_json::from_str::<Scores>(text).unwrap()).unwrap(), text);
        }
        assert_eq!(json!(Scores::of_sides(&[Side::Red])), json!({ "red": 0, "blue": 0 }));
    }

    #[test]
    fn a_side_is_ahead_only_of_all_the_others() {
        let north = Side::new("north").unwrap();
        assert_eq!(scores(json!({ "north": 3, "south": 1, "red": 2 })).side_ahead(), Some(north));
        assert_eq!(scores(json!({ "north": 3, "south": 1, "red": 3 })).side_ahead(), None);
        assert_eq!(scores(json!({ "north": 1, "south": 0, "red": 5 })).lead_of(north), -4);
    }

    #[test]
    fn any_start_is_equal_to_the_default_and_no_later_score_is() {
        assert_eq!(scores(json!({ "north": 0, "south": 0 })), Scores::default());
        assert_ne!(Scores::default(), scores(json!({ "north": 0, "south": 1 })));
    }
}
