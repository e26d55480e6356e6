//! What a role can do, as data. Scripts and processes answer with [`Command`]s, which a [`Puppet`] carries out.

use glam::Vec3;
use greenroom_world::{AgentId, Name, Time};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::context::Context;
use crate::message::AnyMessage;
use crate::messages::{Claim, Story};
use crate::navigator::Navigator;

/// One call of a [`Context`] method. JSON has no NaN, so a number that is `null` stands for one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Command {
    /// [`Context::move_along`].
    MoveAlong(#[serde(deserialize_with = "read_vector")] Vec3),
    /// [`Navigator::go_to`].
    GoTo {
        /// The goal.
        #[serde(deserialize_with = "read_vector")]
        to: Vec3,
        /// How near is near enough, in metres. By default 1.
        #[serde(default = "default_one")]
        within: Option<f32>,
    },
    /// [`Context::walk`].
    Walk,
    /// [`Context::jump`].
    Jump,
    /// [`Context::ask_world`].
    AskWorld,
    /// [`Context::wield`].
    Wield(String),
    /// [`Context::say`].
    Say(String),
    /// [`Context::say_to_side`].
    SayToSide(String),
    /// [`Context::look_along`].
    LookAlong(#[serde(deserialize_with = "read_vector")] Vec3),
    /// [`Context::look_at`].
    LookAt(#[serde(deserialize_with = "read_vector")] Vec3),
    /// [`Context::fire_at`].
    FireAt(#[serde(deserialize_with = "read_vector")] Vec3),
    /// [`Context::use_verb`].
    UseVerb {
        /// The verb.
        verb: String,
        /// An agent's name or an object's id.
        target: String,
    },
    /// [`Context::send_json`].
    Send {
        /// The receivers. With none, the message is only for the record.
        to: Vec<String>,
        /// The kind of message.
        kind: String,
        /// What it says.
        body: Value,
    },
    /// [`Context::report`].
    Report(#[serde(deserialize_with = "read_claim")] Claim),
    /// [`Context::publish`].
    Publish(#[serde(deserialize_with = "read_claim")] Story),
    /// [`Context::count`].
    Count {
        /// The metric.
        metric: String,
        /// What to add to it. By default 1.
        #[serde(default = "default_one")]
        amount: Option<f64>,
    },
    /// [`Context::sleep_until`], or with no time [`Context::sleep`].
    Sleep(Option<Time>),
    /// [`Context::sleep_until_change`].
    SleepUntilChange(Option<Time>),
    /// [`Context::spawn_agent`].
    SpawnAgent(String),
    /// [`Context::retire`].
    Retire(String),
    /// [`Context::ignore`].
    Ignore {
        /// The message's kind.
        kind: String,
        /// Its sender.
        from: String,
    },
}

fn default_one<T: From<u8>>() -> Option<T> {
    Some(1.into())
}

/// Reads `[x, y]` or `[x, y, z]`, with NaN for a `null`.
fn read_vector<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec3, D::Error> {
    let parts: Vec<f32> = Vec::<Option<f32>>::deserialize(deserializer)?
        .into_iter()
        .map(|part| part.unwrap_or(f32::NAN))
        .collect();
    match parts[..] {
        [x, y] => Ok(Vec3::new(x, y, 0.0)),
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        _ => Err(de::Error::invalid_length(parts.len(), &"[x, y] or [x, y, z]")),
    }
}

/// Reads a claim or a story, and refuses unknown keys. Most keys are optional, so a misspelt one would otherwise pass unseen.
fn read_claim<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    const KEYS: &[&str] = &[
        "kind",
        "subject",
        "player",
        "at",
        "basis",
        "place",
        "data",
        "id",
        "status",
        "reporters",
        "confidence",
        "withdrawn",
    ];
    let mut keys = serde_json::Map::deserialize(deserializer)?;
    if let Some(unknown) = keys.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(de::Error::unknown_field(unknown, KEYS));
    }
    for key in ["kind", "subject", "player"] {
        if let Some(Value::String(name)) = keys.get(key) {
            Name::checked(name).map_err(de::Error::custom)?;
        }
    }
    if let Some(place) = keys.get_mut("place")
        && !place.is_null()
    {
        let point = read_vector(place.take()).map_err(de::Error::custom)?;
        *place = if point.is_finite() { serde_json::json!(point) } else { Value::Null };
    }
    serde_json::from_value(keys.into()).map_err(de::Error::custom)
}

/// Carries out commands on behalf of a role that is not written in Rust.
#[derive(Debug, Default)]
pub struct Puppet {
    navigator: Navigator,
    has_arrived: bool,
}

impl Puppet {
    /// Whether the last [`Command::GoTo`] had nothing left to do, and has not been asked about since.
    pub fn has_arrived(&mut self) -> bool {
        std::mem::take(&mut self.has_arrived)
    }

    /// Carries out the commands in order, and stops at the first that makes no sense.
    pub fn obey(
        &mut self,
        commands: impl IntoIterator<Item = Command>,
        cx: &mut Context,
    ) -> Result<(), String> {
        for command in commands {
            match command {
                Command::MoveAlong(direction) => cx.move_along(direction),
                Command::GoTo { to, within: Some(within) } if within.is_finite() && to.is_finite() => {
                    self.has_arrived = self.navigator.go_to(cx, to, within);
                }
                // Passing on a NaN lets the runtime refuse the action and count it.
                Command::GoTo { .. } => cx.move_along(Vec3::NAN),
                Command::Walk => cx.walk(),
                Command::Jump => cx.jump(),
                Command::AskWorld => cx.ask_world(),
                Command::Wield(weapon) => cx.wield(Name::checked(&weapon)?),
                Command::Say(text) => cx.say(&text),
                Command::SayToSide(text) => cx.say_to_side(&text),
                Command::LookAlong(direction) => cx.look_along(direction),
                Command::LookAt(point) => cx.look_at(point),
                Command::FireAt(point) => cx.fire_at(point),
                Command::UseVerb { verb, target } => {
                    cx.use_verb(Name::checked(&verb)?, Name::checked(&target)?)
                }
                Command::Send { to, kind, body } => {
                    let to = to
                        .iter()
                        .map(|agent| Name::checked(agent).map(AgentId::from))
                        .collect::<Result<_, _>>()?;
                    cx.send_json(to, AnyMessage { kind: Name::checked(&kind)?, body })?;
                }
                Command::Report(claim) => cx.report(claim),
                Command::Publish(story) => cx.publish(story),
                Command::Count { metric, amount } => {
                    cx.count(Name::checked(&metric)?.as_str(), amount.unwrap_or(f64::NAN))
                }
                Command::Sleep(Some(time)) => cx.sleep_until(time),
                Command::Sleep(None) => cx.sleep(),
                Command::SleepUntilChange(latest) => cx.sleep_until_change(latest),
                Command::SpawnAgent(group) => cx.spawn_agent(Name::checked(&group)?.as_str()),
                Command::Retire(agent) => cx.retire(Name::checked(&agent)?.into()),
                Command::Ignore { kind, from } => {
                    cx.ignore(Name::checked(&kind)?, Name::checked(&from)?.into())
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_number_that_is_left_out_is_one_and_a_null_is_none() {
        let read = |keys| from_value::<Command>(json!({ "go_to": keys })).unwrap();
        let go_to = |within| Command::GoTo { to: Vec3::new(3.0, 4.0, 0.0), within };
        assert_eq!(read(json!({ "to": [3, 4] })), go_to(Some(1.0)));
        assert_eq!(read(json!({ "to": [3, 4], "within": null })), go_to(None));
    }
}
