//! Kinds of incident: what each needs, how often and where it breaks out, and what follows from it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::name::Name;
use crate::problem::Problem;
use crate::rng::Rng;
use crate::time::Span;

// These bounds only guard against absurd values.
const MAX_CREW: usize = 100;
const MAX_VALUE: u32 = 1_000_000;
const MAX_METRES: f32 = 10_000.0;
const MAX_HOT_SPOTS: usize = 1000;

/// Names and numbers that hold for every incident.
///
/// An incident is an object with the id of its site. Its kind and its state are the name of its
/// [`IncidentKind`] until it ends, and then its state says how it ended.
#[derive(Debug)]
pub struct Incident;

impl Incident {
    /// The verb with which a body works on an incident.
    pub const WORK: Name = Name::fixed("work");
    /// How near a body must be to work, or to hand over a load, in metres.
    pub const REACH: f32 = 5.0;
    /// The state of an incident that a crew has dealt with.
    pub const RESOLVED: Name = Name::fixed("resolved");
    /// The state of an incident whose time ran out, or whose crew's work failed.
    pub const LOST: Name = Name::fixed("lost");
    /// How long an incident can still be seen after it has ended, so that a reporter can find out how it did.
    pub const AFTERMATH: Span = Span::seconds(90);

    /// The kind of the object that is carried away from an incident of `kind`, such as `casualty-load`.
    pub fn load(kind: Name) -> Name {
        Name::new(&format!("{kind}-load"))
    }

    /// The kind of event that ends an incident of `kind` in `state`, such as `fire-resolved`.
    pub fn ending(kind: Name, state: Name) -> Name {
        Name::new(&format!("{kind}-{state}"))
    }
}

/// Something that happens at a place, and needs a team there before it is too late.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct IncidentKind {
    /// Required. Concepts, each with how many members must supply it at once. A member supplies only one.
    pub needs: BTreeMap<Name, usize>,
    /// The mean time between two, anywhere. Leave it out only for a kind that another spreads to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub every: Option<Span>,
    /// Required. How long a whole crew must work on it.
    pub work: Span,
    /// Required. How long until it is lost: a time, or { uniform = [SHORTEST, LONGEST] }.
    pub lasts: Lifetime,
    /// What resolving one adds to the score, as a whole number. The mediator prefers greater values.
    #[serde(default = "one")]
    pub value: u32,
    /// How far off it can be seen, in metres. By default as far as a body sees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen_from: Option<f32>,
    /// Whether it can be seen over walls, as smoke can.
    #[serde(default)]
    pub seen_over_walls: bool,
    /// The kind of mark at which it breaks out, such as "bed". By default it may break out at any address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Name>,
    /// Where it is most frequent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hot_spots: Option<HotSpots>,
    /// What a member must carry away once the work is done. It can do no other work until it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub carry: Option<Carry>,
    /// What breaks out at the nearest free place if it is not resolved in time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spreads: Option<Spread>,
}

fn one() -> u32 {
    1
}

/// Parts of the map in which a kind of incident is more frequent. The seed places them, and no agent is told where.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HotSpots {
    /// How many hot spots there are, at places that the seed chooses. Without a `hot_spots` table there are none.
    pub count: usize,
    /// The share of the incidents that break out in a hot spot.
    pub share: f64,
    /// The radius of a hot spot, in metres.
    pub radius: f32,
}

impl Default for HotSpots {
    fn default() -> Self {
        Self { count: 1, share: 0.5, radius: 80.0 }
    }
}

/// A trip that follows the work, such as a casualty's to a hospital.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Carry {
    /// A resolved incident leaves a load, which must be carried to the nearest mark of this kind.
    pub to: Name,
    /// The need whose supplier carries the load.
    pub by: Name,
}

/// An incident that may follow from one that runs out of time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Spread {
    /// The probability that, if its time runs out, another incident breaks out at the nearest free place.
    pub chance: f64,
    /// The kind of that other incident. By default it is the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<Name>,
}

impl IncidentKind {
    /// The concept that each member of a whole crew supplies.
    pub fn slots(&self) -> impl Iterator<Item = Name> {
        self.needs.iter().flat_map(|(&concept, &count)| std::iter::repeat_n(concept, count))
    }

    /// Its needs in words, such as "first aid (2) and traffic control".
    pub fn needs_in_words(&self) -> String {
        let mut parts = Vec::new();
        for (concept, &count) in &self.needs {
            let words = concept.as_str().replace('-', " ");
            parts.push(if count == 1 { words } else { format!("{words} ({count})") });
        }
        let last = parts.pop().unwrap_or_default();
        if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
    }

    /// Checks the keys that concern this kind alone.
    pub(crate) fn check(&self) -> Result<(), Problem> {
        if self.needs.is_empty() {
            let problem = Problem::new("an incident must need something");
            return Err(problem.help("give a concept and a count, as in { water = 1 }").at_key("needs"));
        }
        for (concept, &count) in &self.needs {
            Problem::check_range(concept.as_str(), count, 1..=MAX_CREW)
                .map_err(|problem| problem.at_key("needs"))?;
        }
        Problem::check_range("every", self.every.unwrap_or(Span::TICK), Span::TICK..=Span::LONGEST_RUN)?;
        Problem::check_range("work", self.work, Span::TICK..=Span::LONGEST_RUN)?;
        self.lasts.check(self.work).map_err(|problem| problem.at_key("lasts"))?;
        Problem::check_range("value", self.value, 1..=MAX_VALUE)?;
        Problem::check_range(
            "seen_from",
            self.seen_from.unwrap_or(MAX_METRES),
            Incident::REACH..=MAX_METRES,
        )?;
        if let Some(hot_spots) = self.hot_spots {
            hot_spots.check().map_err(|problem| problem.at_key("hot_spots"))?;
            if self.every.is_none() {
                let problem = Problem::new("a kind without `every` never breaks out in a hot spot");
                return Err(problem.help("give `every`, or remove this").at_key("hot_spots"));
            }
        }
        if let Some(carry) = self.carry
            && !self.needs.contains_key(&carry.by)
        {
            return Err(Problem::unknown("need", carry.by.as_str(), self.needs.keys()).at_key("carry.by"));
        }
        if let Some(spread) = self.spreads {
            Problem::check_range("chance", spread.chance, 0.0..=1.0)
                .map_err(|problem| problem.at_key("spreads"))?;
        }
        Ok(())
    }
}

impl HotSpots {
    fn check(&self) -> Result<(), Problem> {
        Problem::check_range("count", self.count, 1..=MAX_HOT_SPOTS)?;
        Problem::check_range("share", self.share, 0.0..=1.0)?;
        Problem::check_range("radius", self.radius, 0.0..=MAX_METRES)
    }
}

/// How long an incident lasts if nobody resolves it. Each draws its own time, uniformly between the two.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Lifetime {
    /// The least.
    pub shortest: Span,
    /// The most.
    pub longest: Span,
}

/// A [`Lifetime`] as a file gives a range.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Uniform {
    uniform: Vec<Span>,
}

const LIFETIME_FORMS: &str = r#"a time such as "200s", or { uniform = ["150s", "300s"] }"#;

impl Lifetime {
    /// The mean.
    pub fn mean(self) -> Span {
        (self.shortest + self.longest).scaled(0.5)
    }

    pub(crate) fn draw(self, rng: &mut Rng) -> Span {
        let extra_ticks = self.longest.ticks() - self.shortest.ticks();
        self.shortest + Span::TICK * rng.below(extra_ticks as usize + 1) as u64
    }

    fn check(self, work: Span) -> Result<(), Problem> {
        if self.shortest > self.longest {
            return Err(Problem::new("the first time is the longer").help("swap the two"));
        }
        if self.longest <= work {
            let problem = Problem::new(format!("the work takes {work}, so none could be resolved in time"));
            return Err(problem.help("give a longer time, or less `work`"));
        }
        if self.longest > Span::LONGEST_RUN {
            return Err(Problem::new("no run is as long as this").help("give 30 days or less"));
        }
        Ok(())
    }
}

impl Serialize for Lifetime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.shortest == self.longest {
            return self.longest.serialize(serializer);
        }
        Uniform { uniform: vec![self.shortest, self.longest] }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Lifetime {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LifetimeVisitor)
    }
}

struct LifetimeVisitor;

impl<'de> Visitor<'de> for LifetimeVisitor {
    type Value = Lifetime;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(LIFETIME_FORMS)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Lifetime, E> {
        let span = text.parse().map_err(E::custom)?;
        Ok(Lifetime { shortest: span, longest: span })
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Lifetime, A::Error> {
        match Uniform::deserialize(MapAccessDeserializer::new(table))?.uniform[..] {
            [shortest, longest] => Ok(Lifetime { shortest, longest }),
            _ => Err(de::Error::custom(format!("`uniform` takes two times: give {LIFETIME_FORMS}"))),
        }
    }
}

impl JsonSchema for Lifetime {
    fn schema_name() -> Cow<'static, str> {
        "Lifetime".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let two_times = serde_json::json!({ "type": "array", "items": { "type": "string" }, "minItems": 2, "maxItems": 2 });
        json_schema!({
            "anyOf": [
                { "type": "string" },
                { "type": "object", "properties": { "uniform": two_times }, "required": ["uniform"], "additionalProperties": false },
            ]
        })
    }
}
