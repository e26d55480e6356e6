//! The keys that every group has, whatever its role.

use std::sync::LazyLock;

use greenroom_agents::runtime::{Blueprint, Churn, Network, Offer, Presence, Profile};
use greenroom_config::keys::Keys;
use greenroom_ontology::Advert;
use greenroom_world::games::Rulebook;
use greenroom_world::{Name, Problem, Side, Span, Time};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

/// The keys that describe the group as a whole, and so cannot vary between its agents.
#[derive(Deserialize)]
pub(super) struct SharedKeys {
    pub(super) role: String,
    pub(super) count: Option<usize>,
    #[serde(default)]
    pub(super) spawn_limit: usize,
}

impl SharedKeys {
    pub(super) fn has(key: &str) -> bool {
        ["role", "count", "spawn_limit"].contains(&key)
    }

    /// How many agents the society file names.
    pub(super) fn count(&self) -> usize {
        self.count.unwrap_or(1)
    }

    /// How many agents the group can have at once, with those that are spawned.
    pub(super) fn max_agents(&self) -> usize {
        self.count().saturating_add(self.spawn_limit)
    }
}

/// The keys that every group has. Any other key belongs to the role.
#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "the keys that `is_shared` are read elsewhere, and are here to be described")]
pub struct GroupKeys {
    /// What its agents do.
    role: String,
    /// How many, named GROUP-1, GROUP-2 and so on; 0 removes the group. Without it, one named GROUP.
    count: Option<usize>,
    /// How many more, spawned by other agents, may be in the society at once.
    #[serde(default)]
    spawn_limit: usize,
    /// Their side: red, blue, green or one of `world.sides`. A mediator that is not green serves only that side.
    #[serde(default = "green")]
    pub(super) side: Side,
    /// The roles that they advertise, in place of those that their role would.
    pub(super) offers: Option<Vec<Name>>,
    pub(super) advert: Option<Advert>,
    /// The group whose editor they work with, where there are several.
    editor: Option<Name>,
    /// The group whose mediator serves them, where there are several.
    mediator: Option<Name>,
    /// Where their bulletins go, if not to the console. See `greenroom list outlets`.
    #[schemars(with = "Option<String>")]
    outlet: Option<IgnoredAny>,
    /// The keys of that outlet.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    delivery: Option<IgnoredAny>,
    /// Whether they opt out of being named in any story.
    #[serde(default)]
    anonymous: bool,
    /// When they join, if not at the start.
    join: Option<Span>,
    /// When they leave for good.
    leave: Option<Span>,
    churn: Option<Churn>,
    /// Changes the society's `[network]` for this group.
    network: Option<Network>,
    /// How many times an agent that fails is restarted, before it is retired.
    #[serde(default = "default_max_restarts")]
    max_restarts: u32,
}

fn green() -> Side {
    Side::Green
}

fn default_max_restarts() -> u32 {
    Blueprint::DEFAULT_MAX_RESTARTS
}

impl GroupKeys {
    /// The keys' names, defaults and descriptions.
    pub fn described() -> &'static Keys {
        static KEYS: LazyLock<Keys> = LazyLock::new(Keys::of::<GroupKeys>);
        &KEYS
    }

    /// Whether every group has the key.
    pub(super) fn has(key: &str) -> bool {
        Self::described().names().any(|name| name == key)
    }

    /// Whether the key has one value for the whole group.
    pub(crate) fn is_shared(key: &str) -> bool {
        SharedKeys::has(key) || Self::is_about_outlet(key)
    }

    pub(super) fn is_about_outlet(key: &str) -> bool {
        ["outlet", "delivery"].contains(&key)
    }

    /// Gives the agent its contacts, its anonymity, its network and its times.
    pub(super) fn apply(self, agent: &mut Blueprint, rulebook: &Rulebook) -> Result<(), Problem> {
        if let Some(group) = self.editor {
            agent.profile.contacts.insert(Offer::EDITOR, group);
        }
        if let Some(group) = self.mediator {
            agent.profile.contacts.insert(Offer::MEDIATOR, group);
        }
        if self.anonymous {
            check_can_be_anonymous(&agent.profile, rulebook)
                .map_err(|problem| problem.at_key("anonymous"))?;
        }
        agent.profile.is_anonymous = self.anonymous;
        agent.max_restarts = self.max_restarts;
        agent.network = self.network.unwrap_or_default();
        agent.profile.latency = agent.network.latency();
        agent.network.check().map_err(|problem| problem.at_key("network"))?;
        agent.presence = presence(self.join.unwrap_or_default(), self.leave, self.churn)?;
        Ok(())
    }
}

fn check_can_be_anonymous(agent: &Profile, rulebook: &Rulebook) -> Result<(), Problem> {
    if !agent.has_body {
        let problem = Problem::new("an agent with no body is in no story");
        return Err(problem.help("give the key to a group of players"));
    }
    if rulebook.side_named(agent.id.as_str()).is_some() {
        let problem =
            Problem::new(format!("`{}` is also the name of a side, which stories must use", agent.id));
        return Err(problem.help("give the group a `count`, or another name"));
    }
    Ok(())
}

/// Checks the keys that say when an agent is in the society.
fn presence(join: Span, leave: Option<Span>, churn: Option<Churn>) -> Result<Presence, Problem> {
    if let Some(leave) = leave
        && leave <= join
    {
        let problem = Problem::new(format!("`{leave}` is not after the group joins, at {join}"));
        return Err(problem.help("give a later time").at_key("leave"));
    }
    if churn.is_some_and(|churn| churn.stay < Span::TICK) {
        let problem = Problem::new("the stay is shorter than a tick");
        return Err(problem.help("give 100ms or more").at_key("churn.stay"));
    }
    Ok(Presence { join: Time::START + join, leave: leave.map(|leave| Time::START + leave), churn })
}
