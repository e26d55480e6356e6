//! The `[agents]` table: from groups to agents.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use greenroom_agents::messages::Invite;
use greenroom_agents::runtime::{Blueprint, Message, Offer, Profile, Setting, Setup};
use greenroom_world::{AgentId, Name, Problem, Side};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::loader::Files;
use super::tree::Node;
use super::variation::Individual;
use super::{Reader, check_name};
use crate::Platform;
use crate::registry::{Keys, RoleEntry};

const MAX_AGENTS: u64 = 1_000_000;

/// The keys that every group has. Any other key belongs to the role.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct GroupKeys {
    /// What its agents do.
    role: String,
    /// How many, named GROUP-1, GROUP-2 and so on; 0 removes the group. Without it, one named GROUP.
    count: Option<u64>,
    /// Their side. For an editor or mediator, the only side that it serves, unless it is green.
    #[serde(default = "green")]
    side: Side,
    /// The roles that they advertise, in place of those that their role would.
    offers: Option<Vec<Name>>,
    /// The group whose editor they work with, where there are several.
    editor: Option<Name>,
    /// The group whose mediator serves them, where there are several.
    mediator: Option<Name>,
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
    pub(crate) fn described() -> &'static Keys {
        static KEYS: LazyLock<Keys> = LazyLock::new(Keys::of::<GroupKeys>);
        &KEYS
    }

    pub(super) fn has(key: &str) -> bool {
        Self::described().names().any(|name| name == key)
    }
}

/// What it takes to turn a group into agents.
struct Casting<'a> {
    platform: &'a Platform,
    setting: &'a Arc<Setting>,
    files: &'a Files<'a>,
    seed: u64,
    all_groups: &'a Node,
}

/// Gives the agents in order of name, and the groups with their defaults filled in.
pub(super) fn prepare(
    platform: &Platform,
    table: &Node,
    setting: &Arc<Setting>,
    files: &Files,
    seed: u64,
) -> Result<(Vec<Blueprint>, Value), Problem> {
    table.check_table()?;
    let casting = Casting { platform, setting, files, seed, all_groups: table };
    let (mut agents, mut resolved) = (Vec::new(), table.to_json());
    for (name, group) in table.entries() {
        check_name(name).map_err(|problem| problem.at(group.location()))?;
        let role =
            casting.cast(Name::new(name), group, &mut agents).map_err(|problem| problem.at_key(name))?;
        GroupKeys::described().fill(&mut resolved[name]);
        role.keys.fill(&mut resolved[name]);
    }
    if agents.is_empty() {
        return Err(Problem::new("the society has no agents")
            .help("add an [agents.NAME] table, or `extends = \"newsroom\"`"));
    }
    agents.sort_by_key(|agent| agent.profile.id);
    check_collisions(&agents)?;
    check_contacts(&agents)?;
    Ok((agents, resolved))
}

impl<'a> Casting<'a> {
    fn cast(&self, group: Name, table: &Node, agents: &mut Vec<Blueprint>) -> Result<&'a RoleEntry, Problem> {
        table.check_table()?;
        let Some(role_name) = table.get("role") else { return Err(self.no_role(group)) };
        let role_name: String = Reader::new(role_name).read().map_err(|problem| problem.at_key("role"))?;
        let role = self.platform.roles.get(&role_name).map_err(|problem| problem.at_key("role"))?;
        if !role.keys.are_open() {
            table.check_keys(role.keys.names().chain(GroupKeys::described().names()))?;
        }
        let size: GroupKeys = Reader::new(&table.filtered(|key| ["role", "count"].contains(&key))).read()?;
        let count = size.count.unwrap_or(1);
        Problem::unless_within("count", count, 0..=MAX_AGENTS.saturating_sub(agents.len() as u64))?;

        let (common, own) = (table.filtered(GroupKeys::has), table.filtered(|key| !GroupKeys::has(key)));
        if count == 0 {
            let nobody = Individual::new(self.seed, AgentId::new(group.as_str()), 0, 0);
            Reader::for_agent(&common, &nobody).read::<GroupKeys>()?;
            (role.check)(Reader::for_agent(&own, &nobody))?;
        }
        let mut alike: Option<Blueprint> = None;
        for index in 0..count as usize {
            let id =
                AgentId::new(&size.count.map_or(group.to_string(), |_| format!("{group}-{}", index + 1)));
            if let Some(first) = &alike {
                agents.push(first.renamed(self.seed, id));
                continue;
            }
            let individual = Individual::new(self.seed, id, index, count as usize);
            let keys: GroupKeys = Reader::for_agent(&common, &individual).read()?;
            let loader = self.files.within(&own);
            let mut setup = Setup::new(self.setting, keys.side, &self.platform.parts, &loader);
            let profile = Profile::new(self.seed, id, group, Name::new(&keys.role), keys.side);
            let mut agent = (role.prepare)(Reader::for_agent(&own, &individual), &mut setup, profile)?;
            self.complete(&mut agent, keys, setup.offers, role)?;
            alike = (!individual.has_varied()).then(|| agent.clone());
            agents.push(agent);
        }
        Ok(role)
    }

    fn complete(
        &self,
        agent: &mut Blueprint,
        keys: GroupKeys,
        mut offers: Vec<Name>,
        role: &RoleEntry,
    ) -> Result<(), Problem> {
        let is_team_role = |offer: &Name| self.setting.ontology.role_id(offer.as_str()).is_some();
        if let Some(written) = keys.offers {
            self.check_offers(&written).map_err(|problem| problem.at_key("offers"))?;
            if let Some(offer) = written
                .iter()
                .find(|offer| is_team_role(offer) && !role.takes.contains(&Name::fixed(Invite::KIND)))
            {
                let problem = Problem::new(format!(
                    "a {} takes no invitations, so it cannot offer `{offer}`",
                    keys.role
                ));
                return Err(problem
                    .help("give the group a role that takes `invite` messages")
                    .at_key("offers"));
            }
            offers.retain(|offer| !is_team_role(offer));
            offers.extend(written);
        }
        let profile = &mut agent.profile;
        profile.offers.extend(offers);
        profile.offers.sort();
        profile.offers.dedup();
        let contacts = [(Offer::EDITOR, keys.editor), (Offer::MEDIATOR, keys.mediator)];
        profile.contacts.extend(contacts.into_iter().filter_map(|(offer, group)| Some((offer, group?))));
        agent.max_restarts = keys.max_restarts;
        Ok(())
    }

    fn check_offers(&self, offers: &[Name]) -> Result<(), Problem> {
        let described = self.setting.ontology.roles().map(|role| role.name.as_str());
        let known: Vec<&str> =
            described.chain(self.platform.roles.iter().map(|(name, ..)| name.as_str())).collect();
        match offers.iter().find(|offer| !known.contains(&offer.as_str())) {
            Some(offer) => {
                Err(Problem::unknown("role", offer.as_str(), known).also("or declare it under [roles]"))
            }
            None => Ok(()),
        }
    }

    /// Most often a slip in the name of a group that was meant to be changed.
    fn no_role(&self, group: Name) -> Problem {
        let others = self.all_groups.entries().iter().filter(|(_, table)| table.get("role").is_some());
        let others: Vec<&str> = others.map(|(name, _)| name.as_str()).collect();
        let roles: Vec<&str> = self.platform.roles.iter().map(|(name, ..)| name.as_str()).collect();
        let problem = Problem::new(format!("the group `{group}` has no `role`"))
            .help(format!("give it one of: {}", roles.join(", ")));
        if others.is_empty() {
            problem
        } else {
            problem.also(format!("or change one of the groups {}", others.join(", ")))
        }
    }
}

/// No agent may have the name of another, nor of another group.
fn check_collisions(agents: &[Blueprint]) -> Result<(), Problem> {
    let groups: std::collections::BTreeSet<Name> = agents.iter().map(|agent| agent.profile.group).collect();
    let collides =
        |profile: &&Profile| profile.id.name() != profile.group && groups.contains(&profile.id.name());
    match agents.iter().map(|agent| &agent.profile).find(collides) {
        Some(Profile { id, group, .. }) => {
            let problem =
                Problem::new(format!("the name `{id}` collides with an agent of the group `{group}`"));
            Err(problem.help("rename one of the two groups").at_key(id.as_str()))
        }
        None => Ok(()),
    }
}

fn check_contacts(agents: &[Blueprint]) -> Result<(), Problem> {
    let profiles = || agents.iter().map(|agent| &agent.profile);
    for offer in [Offer::EDITOR, Offer::MEDIATOR] {
        let offering: Vec<&Profile> = profiles().filter(|profile| profile.offers.contains(&offer)).collect();
        for client in profiles() {
            let Some(chosen) = client.contacts.get(&offer) else { continue };
            if offering.iter().any(|profile| profile.can_serve(client, offer)) {
                continue;
            }
            let sides: BTreeMap<Name, Side> =
                offering.iter().map(|profile| (profile.group, profile.side)).collect();
            let problem = match sides.get(chosen) {
                Some(side) => Problem::new(format!(
                    "`{chosen}` serves only {side}, and {} is {}",
                    client.id, client.side
                ))
                .help(format!("choose another group, or remove the `side` of `{chosen}`")),
                None => Problem::unknown(&format!("group of {offer}s"), chosen.as_str(), sides.keys()),
            };
            return Err(problem.at_key(&format!("{}.{offer}", client.group)));
        }
    }
    Ok(())
}
