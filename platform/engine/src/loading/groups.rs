//! The `[agents]` table: from groups to a blueprint for each agent.
//!
//! A group's table mixes the keys that every group has ([`GroupKeys`]) with those of its role. Nearly any value may
//! vary between the group's agents, as a list to deal out or a distribution to draw from. Where none does, the role
//! is prepared once, and all the agents share its config.

use std::collections::BTreeSet;
use std::sync::Arc;

use greenroom_agents::runtime::{Blueprint, Cast, Profile, Setting, Setup, SpawnGroup};
use greenroom_config::names::check_name;
use greenroom_config::ontologies;
use greenroom_config::tree::{GroupMember, Node, Reader, Value, merge};
use greenroom_world::{AgentId, Name, Problem, Side};

use super::capacity::{self, MAX_AGENTS};
use super::files::Files;
use super::group_keys::{GroupKeys, SharedKeys};
use super::offers::OfferCheck;
use super::references::{self, PlayerMention};
use super::routes::{GroupOutlet, add_route};
use super::{network, sides};
use crate::outlets::Route;
use crate::registry::{Registry, RoleEntry};

/// All that `[agents]` gives.
pub(super) struct PreparedGroups {
    pub(super) cast: Cast,
    /// Where the groups' bulletins go.
    pub(super) routes: Vec<Route>,
    /// The table with its defaults filled in.
    pub(super) resolved: serde_json::Value,
}

/// One group's table, split by who reads each key.
struct Group<'a> {
    name: Name,
    role: &'a RoleEntry,
    shared: SharedKeys,
    /// The keys that every group has, on top of the society's `[network]`.
    common_keys: Node,
    role_keys: Node,
}

/// Builds the cast, one group at a time.
struct CastBuilder<'a> {
    registry: &'a Registry,
    setting: &'a Arc<Setting>,
    files: &'a Files<'a>,
    seed: u64,
    cast: Cast,
    /// The players that the roles' keys name. They are checked once all groups are known.
    player_mentions: BTreeSet<(Name, PlayerMention)>,
    /// The memory taken by agents that each have their own copy of their group's keys.
    varied_bytes: usize,
    /// The defaults that the role of the last group has declared for its `params`.
    default_params: serde_json::Map<String, serde_json::Value>,
}

/// Reads and checks `[agents]`. `tree` is the whole society.
pub(super) fn prepare(
    registry: &Registry,
    tree: &Node,
    setting: &Arc<Setting>,
    files: &Files,
    seed: u64,
) -> Result<PreparedGroups, Problem> {
    let table = tree.table("agents");
    let groups = read_groups(registry, &table, &tree.table("network").filtered(|key| key != network::LINKS))?;
    check_agent_count(&groups)?;

    let mut builder = CastBuilder {
        registry,
        setting,
        files,
        seed,
        cast: Cast::default(),
        player_mentions: BTreeSet::new(),
        varied_bytes: 0,
        default_params: serde_json::Map::new(),
    };
    let mut routes = Vec::new();
    let mut resolved = table.to_json();
    for group in &groups {
        let name = group.name.as_str();
        let at_group = |problem: Problem| problem.at_key(name);
        builder.add_group(group).map_err(at_group)?;

        let mut outlet = GroupOutlet::read(registry, group.role, &group.common_keys).map_err(at_group)?;
        if files.is_replay {
            // The audience has had these bulletins, and such a run opens no connection.
            outlet = GroupOutlet::read(registry, group.role, &group.common_keys.filtered(|_| false))?;
        }
        if files.has_audience && group.shared.max_agents() > 0 {
            add_route(&mut routes, group.name, outlet, &files.within(&group.common_keys))
                .map_err(at_group)?;
        }

        if resolved[name].get("network").is_some() {
            // What the group leaves out is the society's, and not the default.
            resolved[name]["network"] = group.common_keys.table("network").to_json();
        }
        for (key, default) in std::mem::take(&mut builder.default_params) {
            if resolved[name]["params"].get(&key).is_none() {
                resolved[name]["params"][key] = default;
            }
        }
        GroupKeys::described().fill(&mut resolved[name]);
        group.role.keys.fill(&mut resolved[name]);
    }
    Ok(PreparedGroups { cast: builder.finish()?, routes, resolved })
}

fn read_groups<'a>(registry: &'a Registry, table: &Node, network: &Node) -> Result<Vec<Group<'a>>, Problem> {
    table.check_table()?;
    let mut groups = Vec::new();
    for (name, keys) in table.entries() {
        check_name(name).map_err(|problem| problem.at(keys.location()))?;
        let at_group = |problem: Problem| problem.at_key(name);
        keys.check_table().map_err(at_group)?;
        if keys.get("role").is_none() {
            return Err(at_group(missing_role(registry, name, table)));
        }
        groups.push(Group::read(registry, Name::new(name), keys, network).map_err(at_group)?);
    }
    Ok(groups)
}

impl<'a> Group<'a> {
    fn read(registry: &'a Registry, name: Name, table: &Node, network: &Node) -> Result<Self, Problem> {
        let shared: SharedKeys = Reader::new(&table.filtered(SharedKeys::has)).read()?;
        let role = find_role(registry, &shared.role).map_err(|problem| problem.at_key("role"))?;
        if !role.keys.accepts_other_keys() {
            table.check_keys(role.keys.names().chain(GroupKeys::described().names()))?;
        }
        network::check_of_group(&table.table("network")).map_err(|problem| problem.at_key("network"))?;
        let inherited = table.with(Value::Table(vec![("network".into(), network.clone())]));
        let common_keys = merge(inherited, table.filtered(GroupKeys::has));
        let role_keys = table.filtered(|key| !GroupKeys::has(key));
        Ok(Self { name, role, shared, common_keys, role_keys })
    }

    /// The name of the agent at `index`. A group with no `count` has one agent, named as the group is.
    fn agent_id(&self, index: usize) -> AgentId {
        if self.shared.count.is_none() && index == 0 {
            return self.name.into();
        }
        AgentId::new(&format!("{}-{}", self.name, index + 1))
    }
}

impl CastBuilder<'_> {
    /// Adds a group's agents, and the patterns of any that may be spawned into it.
    fn add_group(&mut self, group: &Group) -> Result<(), Problem> {
        if group.shared.max_agents() == 0 {
            return self.check_empty_group(group);
        }
        let mut patterns = Vec::new();
        // An agent whose keys did not vary, and of which the rest can therefore be copies.
        let mut template: Option<Blueprint> = None;
        for index in 0..group.shared.max_agents() {
            let id = group.agent_id(index);
            if template.is_some() && !patterns.is_empty() {
                // Newcomers that are all alike need only one pattern.
                break;
            }
            let agent = match &template {
                Some(template) => template.renamed(self.seed, id),
                None => {
                    let member = GroupMember::new(self.seed, id, index, group.shared.count())
                        .with_spawn_limit(group.shared.spawn_limit);
                    let agent = self
                        .prepare_agent(group, id, index, &member)
                        .map_err(|problem| member.explain(problem))?;
                    let has_class = self.setting.class_among(&agent.profile.offers)?.is_some();
                    if !member.has_varied() && !has_class {
                        template = Some(agent.clone());
                    } else if index == 0 {
                        self.reserve_varied_keys(group, &member)?;
                    }
                    agent
                }
            };
            if index < group.shared.count() {
                self.cast.agents.push(agent);
            } else {
                patterns.push(agent);
            }
        }
        let limit = group.shared.spawn_limit;
        if limit > 0 {
            self.cast.spawn_groups.push(SpawnGroup { group: group.name, patterns, limit });
        }
        Ok(())
    }

    /// Reads the keys of a group with `count = 0`, so that a mistake in them is still reported.
    fn check_empty_group(&self, group: &Group) -> Result<(), Problem> {
        let nobody = GroupMember::new(self.seed, group.name.into(), 0, 0);
        Reader::for_agent(&group.common_keys, &nobody).read::<GroupKeys>()?;
        (group.role.check)(Reader::for_agent(&group.role_keys, &nobody))
    }

    /// Checks that there is memory for each of the group's agents to have keys as large as those of the `first`.
    fn reserve_varied_keys(&mut self, group: &Group, first: &GroupMember) -> Result<(), Problem> {
        let bytes_each = group.role_keys.bytes().saturating_sub(first.dealt_bytes());
        self.varied_bytes += bytes_each * group.shared.max_agents();
        capacity::check_varied_bytes(self.varied_bytes)
    }

    /// Reads the group's keys as they are dealt or drawn for one agent, and has the role prepare its config.
    fn prepare_agent(
        &mut self,
        group: &Group,
        id: AgentId,
        index: usize,
        member: &GroupMember,
    ) -> Result<Blueprint, Problem> {
        let keys: GroupKeys = Reader::for_agent(&group.common_keys, member).read()?;
        sides::check_of_group(keys.side, &self.setting.stage.rulebook)
            .map_err(|problem| problem.at_key("side"))?;
        let loader = self.files.within(&group.role_keys);
        let mut setup = Setup::new(self.setting, keys.side, &self.registry.parts, &loader);
        setup.group_offers = keys.offers.clone().unwrap_or_default();
        let chosen_class =
            self.setting.class_among(&setup.group_offers).map_err(|problem| problem.at_key("offers"))?;
        let class = chosen_class.or(self.dealt_class(keys.side, index));
        setup.class = class;
        setup.advert = keys.advert.clone().unwrap_or_default();
        setup.advert.check().map_err(|error| ontologies::problem_of(error).at_key("advert"))?;

        let role_name = Name::new(&group.shared.role);
        let profile = Profile::new(self.seed, id, group.name, role_name, keys.side);
        let role_keys = Reader::for_agent(&group.role_keys, member);
        let mut agent = (group.role.prepare)(role_keys, &mut setup, profile)?;

        self.default_params = setup.default_params;
        agent.advert = setup.advert;
        agent.profile.sources = setup.sources;
        for (key, player) in setup.players {
            self.player_mentions.insert((group.name, PlayerMention { key: key.to_owned(), player }));
        }
        // The group's offers come from its keys, since the role could have changed the copy in `setup`.
        let check =
            OfferCheck { registry: self.registry, setting: self.setting, role: group.role, role_name };
        let is_player = agent.profile.has_body && keys.side != Side::Green;
        if !is_player && let Some(class) = chosen_class {
            let problem = Problem::new(format!("`{class}` is a class, which only a player can have"));
            return Err(problem
                .help("remove it, or give it to a group with bodies on a side")
                .at_key("offers"));
        }
        let class = if is_player { class } else { None };
        agent.profile.offers = check.combine(setup.offers, keys.offers.as_deref(), class)?;
        keys.apply(&mut agent, &self.setting.stage.rulebook)?;
        network::check_place(&agent, self.setting).map_err(|problem| problem.at_key("network.at"))?;
        if member.has_varied() {
            agent.own_keys = Some(Arc::new(member.own_values()));
        }
        Ok(agent)
    }

    /// The class whose turn it is for the player at `index` in its group, where the rules deal classes.
    fn dealt_class(&self, side: Side, index: usize) -> Option<Name> {
        let classes = &self.setting.stage.rulebook.dealt_classes;
        if side == Side::Green || classes.is_empty() { None } else { Some(classes[index % classes.len()]) }
    }

    /// Makes the checks that need the whole cast.
    fn finish(mut self) -> Result<Cast, Problem> {
        if self.cast.agents.is_empty() {
            let help = "add an [agents.NAME] table, or `extends = \"newsroom\"`";
            return Err(Problem::new("the society has no agents").help(help));
        }
        self.cast.agents.sort_by_key(|agent| agent.profile.id);
        capacity::check(&self.cast, self.setting)?;
        references::check(&self.cast, &self.player_mentions)?;
        Ok(self.cast)
    }
}

/// The role that a group names.
fn find_role<'a>(registry: &'a Registry, name: &str) -> Result<&'a RoleEntry, Problem> {
    registry.roles.get(name).map_err(|unknown| {
        if registry.guest_roles().all(|(guest_name, _)| guest_name != name) {
            return unknown;
        }
        Problem::new(format!("a `{name}` joins a run from outside, so no group can have that role"))
            .help(format!("see `greenroom list guests`, and give the group one of: {}", role_names(registry)))
    })
}

/// The problem of a group with no `role`. The cause is most often a slip in the name of a group that the user meant
/// to change, so the help lists the other groups too.
fn missing_role(registry: &Registry, group: &str, all_groups: &Node) -> Problem {
    let problem = Problem::new(format!("the group `{group}` has no `role`"))
        .help(format!("give it one of: {}", role_names(registry)));
    let others: Vec<&str> = all_groups
        .entries()
        .iter()
        .filter(|(_, table)| table.get("role").is_some())
        .map(|(name, _)| name.as_str())
        .collect();
    if others.is_empty() {
        return problem;
    }
    problem.also(format!("or change one of the groups {}", others.join(", ")))
}

fn role_names(registry: &Registry) -> String {
    let names: Vec<&str> = registry.roles.iter().map(|(name, ..)| name.as_str()).collect();
    names.join(", ")
}

/// Checks the number of agents before any is prepared. The problem names the largest group, which need not be the
/// one that takes the sum over the limit.
fn check_agent_count(groups: &[Group]) -> Result<(), Problem> {
    let total = groups.iter().map(|group| group.shared.max_agents()).fold(0, usize::saturating_add);
    if total <= MAX_AGENTS {
        return Ok(());
    }
    let Some(largest) = groups.iter().max_by_key(|group| group.shared.max_agents()) else { return Ok(()) };
    let shared = &largest.shared;
    let (key, value) = if shared.spawn_limit > shared.count() {
        ("spawn_limit", shared.spawn_limit)
    } else {
        ("count", shared.count())
    };
    Err(Problem::new(format!("`{value}` makes {total} agents in all"))
        .help(format!("a society may have at most {MAX_AGENTS}"))
        .at_key(&format!("{}.{key}", largest.name)))
}
