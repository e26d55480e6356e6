//! The keys that every group has, whatever its role.

use std::sync::LazyLock;

use greenroom_agents::runtime::{Blueprint, Churn, Network, Offer, Presence};
use greenroom_config::keys::Keys;
use greenroom_ontology::Advert;
use greenroom_world::{Name, Problem, Side, Span, Time};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

/// The keys that describe the group as a whole, and so cannot vary between its agents.
#[derive(Deserialize)]
pub(super) struct Size {
    pub(super) role: String,
    pub(super) count: Option<usize>,
    #[serde(default)]
    pub(super) spawn_limit: usize,
}

impl Size {
    pub(super) fn has(key: &str) -> bool {
        ["role", "count", "spawn_limit"].contains(&key)
    }

    pub(super) fn count(&self) -> usize {
        self.count.unwrap_or(1)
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
    /// Their side. A mediator that is not green serves only that side.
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
    #[serde(default = "usual_restarts")]
    max_restarts: u32,
}

fn green() -> Side {
    Side::Green
}

fn usual_restarts() -> u32 {
    Blueprint::USUAL_MAX_RESTARTS
}

impl GroupKeys {
    pub fn described() -> &'static Keys {
        static KEYS: LazyLock<Keys> = LazyLock::new(Keys::of::<GroupKeys>);
        &KEYS
    }

    pub(super) fn has(key: &str) -> bool {
        Self::described().names().any(|name| name == key)
    }

    /// Whether the key has one value for the whole group.
    pub(crate) fn is_shared(key: &str) -> bool {
        Size::has(key) || Self::is_about_outlet(key)
    }

    pub(super) fn is_about_outlet(key: &str) -> bool {
        ["outlet", "delivery"].contains(&key)
    }

    /// Gives the agent its contacts, its times and its network.
    pub(super) fn apply(self, agent: &mut Blueprint) -> Result<(), Problem> {
        let contacts = [(Offer::EDITOR, self.editor), (Offer::MEDIATOR, self.mediator)];
        agent
            .profile
            .contacts
            .extend(contacts.into_iter().filter_map(|(offer, group)| Some((offer, group?))));
        if self.anonymous && !agent.profile.has_body {
            let problem = Problem::new("an agent with no body is in no story");
            return Err(problem.help("give the key to a group of players").at_key("anonymous"));
        }
        if self.anonymous && Side::named(agent.profile.id.as_str()).is_some() {
            let problem = Problem::new(format!(
                "`{}` is also the name of a side, which stories must use",
                agent.profile.id
            ));
            return Err(problem.help("give the group a `count`, or another name").at_key("anonymous"));
        }
        agent.profile.is_anonymous = self.anonymous;
        agent.max_restarts = self.max_restarts;
        agent.network = self.network.unwrap_or_default();
        agent.profile.latency = agent.network.latency();
        agent.network.check().map_err(|problem| problem.at_key("network"))?;

        let join = self.join.unwrap_or_default();
        if let Some(leave) = self.leave.filter(|&leave| leave <= join) {
            let problem = Problem::new(format!("`{leave}` is not after the group joins, at {join}"));
            return Err(problem.help("give a later time").at_key("leave"));
        }
        if self.churn.is_some_and(|churn| churn.stay < Span::TICK) {
            return Err(Problem::new("the stay is shorter than a tick")
                .help("give 100ms or more")
                .at_key("churn.stay"));
        }
        agent.presence = Presence {
            join: Time::START + join,
            leave: self.leave.map(|leave| Time::START + leave),
            churn: self.churn,
        };
        Ok(())
    }
}
