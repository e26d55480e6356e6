//! The `[agents]` table: from groups to agents.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;

use greenroom_agents::messages::{Invite, Recruit, Report, Story};
use greenroom_agents::runtime::{
    AnyMessage, Blueprint, Cast, Message, Nursery, Offer, Profile, Setting, Setup,
};
use greenroom_config::names::check_name;
use greenroom_config::ontologies;
use greenroom_config::tree::{Individual, Node, Reader, merge};
use greenroom_world::{AgentId, Event, Name, Problem};
use serde_json::Value;

use super::capacity::MAX_AGENTS;
use super::group_keys::Size;
use super::loader::Files;
use super::references::Mention;
use super::{GroupKeys, capacity, references, routes};
use crate::outlets::Route;
use crate::registry::{Registry, RoleEntry};

/// The built-in roles that ask for the truth only where the society plainly says so: by `role = "omniscient"`, and
/// by a mediator's `evidence = "truth"`. Any other role needs `truth` in its group's `offers`.
const ROLES_OPEN_ABOUT_TRUTH: [&str; 2] = ["omniscient", "mediator"];

/// What it takes to turn groups into agents.
struct Casting<'a> {
    registry: &'a Registry,
    setting: &'a Arc<Setting>,
    files: &'a Files<'a>,
    seed: u64,
    all_groups: &'a Node,
    mentions: RefCell<BTreeSet<Mention>>,
    /// The memory that agents' own copies of their keys take.
    varied_bytes: Cell<usize>,
}

struct Group<'a> {
    name: Name,
    role: &'a RoleEntry,
    size: Size,
    /// The keys that every group has, and those of the role.
    common: Node,
    own: Node,
}

/// Gives the cast, its outlets, and the groups with their defaults filled in. `network` is the society's table.
pub(super) fn prepare(
    registry: &Registry,
    table: &Node,
    network: &Node,
    setting: &Arc<Setting>,
    files: &Files,
    seed: u64,
) -> Result<(Cast, Vec<Route>, Value), Problem> {
    table.check_table()?;
    let casting = Casting {
        registry,
        setting,
        files,
        seed,
        all_groups: table,
        mentions: RefCell::default(),
        varied_bytes: Cell::new(0),
    };
    let mut groups = Vec::new();
    for (name, keys) in table.entries() {
        check_name(name).map_err(|problem| problem.at(keys.location()))?;
        groups.push(casting.read(Name::new(name), keys, network).map_err(|problem| problem.at_key(name))?);
    }
    check_size(&groups)?;

    let (mut cast, mut routes, mut resolved) = (Cast::default(), Vec::new(), table.to_json());
    for group in &groups {
        casting.cast(group, &mut cast).map_err(|problem| problem.at_key(group.name.as_str()))?;
        let is_on = files.has_audience && group.size.count() + group.size.spawn_limit > 0;
        routes::add(&mut routes, (group.name, group.role, &group.common), is_on, registry, files)
            .map_err(|problem| problem.at_key(group.name.as_str()))?;
        GroupKeys::described().fill(&mut resolved[group.name.as_str()]);
        group.role.keys.fill(&mut resolved[group.name.as_str()]);
    }
    if cast.agents.is_empty() {
        let help = "add an [agents.NAME] table, or `extends = \"newsroom\"`";
        return Err(Problem::new("the society has no agents").help(help));
    }
    cast.agents.sort_by_key(|agent| agent.profile.id);
    capacity::check(&cast, &setting.stage)?;
    references::check(&cast, &casting.mentions.borrow())?;
    Ok((cast, routes, resolved))
}

impl<'a> Casting<'a> {
    fn read(&self, name: Name, table: &Node, network: &Node) -> Result<Group<'a>, Problem> {
        table.check_table()?;
        if table.get("role").is_none() {
            return Err(self.no_role(name));
        }
        let size: Size = Reader::new(&table.filtered(Size::has)).read()?;
        let role = self.registry.roles.get(&size.role).map_err(|problem| problem.at_key("role"))?;
        if !role.keys.are_open() {
            table.check_keys(role.keys.names().chain(GroupKeys::described().names()))?;
        }
        let inherited =
            table.with(greenroom_config::tree::Value::Table(vec![("network".into(), network.clone())]));
        let common = merge(inherited, table.filtered(GroupKeys::has));
        Ok(Group { name, role, size, common, own: table.filtered(|key| !GroupKeys::has(key)) })
    }

    fn cast(&self, group: &Group, cast: &mut Cast) -> Result<(), Problem> {
        let (count, limit) = (group.size.count(), group.size.spawn_limit);
        if count + limit == 0 {
            let nobody = Individual::new(self.seed, group.name.into(), 0, 0);
            Reader::for_agent(&group.common, &nobody).read::<GroupKeys>()?;
            return (group.role.check)(Reader::for_agent(&group.own, &nobody));
        }
        let mut patterns = Vec::new();
        let mut alike: Option<Blueprint> = None;
        for index in 0..count + limit {
            let id = match group.size.count {
                None if index == 0 => group.name.into(),
                _ => AgentId::new(&format!("{}-{}", group.name, index + 1)),
            };
            let agent = match &alike {
                Some(_) if !patterns.is_empty() => break,
                Some(first) => first.renamed(self.seed, id),
                None => {
                    let individual = Individual::new(self.seed, id, index, count);
                    let agent = self
                        .prepare_one(group, id, &individual)
                        .map_err(|problem| individual.explain(problem))?;
                    if !individual.has_varied() {
                        alike = Some(agent.clone());
                    } else if index == 0 {
                        let bytes_each = group.own.bytes().saturating_sub(individual.dealt_bytes());
                        self.varied_bytes.set(self.varied_bytes.get() + bytes_each * (count + limit));
                        capacity::check_varied_bytes(self.varied_bytes.get())?;
                    }
                    agent
                }
            };
            if index < count { cast.agents.push(agent) } else { patterns.push(agent) }
        }
        cast.nurseries.extend((limit > 0).then_some(Nursery { group: group.name, patterns, limit }));
        Ok(())
    }

    fn prepare_one(&self, group: &Group, id: AgentId, individual: &Individual) -> Result<Blueprint, Problem> {
        let keys: GroupKeys = Reader::for_agent(&group.common, individual).read()?;
        let loader = self.files.within(&group.own);
        let mut setup = Setup::new(self.setting, keys.side, &self.registry.parts, &loader);
        setup.group_offers = keys.offers.clone().unwrap_or_default();
        setup.advert = keys.advert.clone().unwrap_or_default();
        setup.advert.check().map_err(|error| ontologies::problem_of(error).at_key("advert"))?;
        let profile = Profile::new(self.seed, id, group.name, Name::new(&group.size.role), keys.side);
        let mut agent = (group.role.prepare)(Reader::for_agent(&group.own, individual), &mut setup, profile)?;

        let Setup { mut offers, advert, sources, players, .. } = setup;
        // The role could have changed the setup's copy.
        let group_offers = keys.offers.clone().unwrap_or_default();
        (agent.advert, agent.profile.sources) = (advert, sources);
        self.mentions.borrow_mut().extend(players.into_iter().map(|(key, name)| (group.name, key, name)));
        if offers.contains(&Offer::TRUTH)
            && !group_offers.contains(&Offer::TRUTH)
            && !ROLES_OPEN_ABOUT_TRUTH.contains(&group.size.role.as_str())
        {
            let problem = Problem::new(format!("the role `{}` asks to be told the truth", group.size.role));
            return Err(problem.help("add \"truth\" to the group's `offers` if you allow it"));
        }
        if keys.offers.is_some() {
            self.check_offers(&group_offers)
                .and_then(|()| self.check_able(group, &group_offers))
                .map_err(|problem| problem.at_key("offers"))?;
            offers.retain(|offer| !self.is_team_role(*offer));
        }
        agent.profile.offers.extend(offers.into_iter().chain(group_offers));
        agent.profile.offers.sort();
        agent.profile.offers.dedup();
        keys.apply(&mut agent)?;
        Ok(agent)
    }

    fn is_team_role(&self, offer: Name) -> bool {
        self.setting.ontology.role_id(offer.as_str()).is_some()
    }

    /// An offer brings messages, which the role must take.
    fn check_able(&self, group: &Group, offers: &[Name]) -> Result<(), Problem> {
        let takes =
            |kind| [kind, AnyMessage::KIND].iter().any(|kind| group.role.takes.contains(&Name::fixed(kind)));
        for &offer in offers {
            let kind = match offer {
                Offer::EDITOR => Report::KIND,
                Offer::MEDIATOR => Recruit::KIND,
                Offer::PRESENTER | Offer::READER => Story::KIND,
                Offer::TRUTH => Event::KIND,
                _ if self.is_team_role(offer) => Invite::KIND,
                _ => continue,
            };
            if !takes(kind) {
                let message = format!(
                    "the role `{}` takes no `{kind}` messages, so it cannot offer `{offer}`",
                    group.size.role
                );
                return Err(
                    Problem::new(message).help("remove the offer, or give the group a role that takes them")
                );
            }
        }
        Ok(())
    }

    fn check_offers(&self, offers: &[Name]) -> Result<(), Problem> {
        let described = self.setting.ontology.roles().map(|role| role.name.as_str());
        let described = described.chain([Offer::READER, Offer::TRUTH].map(Name::as_str));
        let known: Vec<&str> =
            described.chain(self.registry.roles.iter().map(|(name, ..)| name.as_str())).collect();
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
        let roles: Vec<&str> = self.registry.roles.iter().map(|(name, ..)| name.as_str()).collect();
        let problem = Problem::new(format!("the group `{group}` has no `role`"))
            .help(format!("give it one of: {}", roles.join(", ")));
        if others.is_empty() {
            problem
        } else {
            problem.also(format!("or change one of the groups {}", others.join(", ")))
        }
    }
}

/// Blames the largest group, which is not always the one that tips the sum over.
fn check_size(groups: &[Group]) -> Result<(), Problem> {
    let most = |group: &Group| group.size.count().saturating_add(group.size.spawn_limit);
    let total = groups.iter().map(most).fold(0, usize::saturating_add);
    match groups.iter().max_by_key(|group| most(group)).filter(|_| total > MAX_AGENTS) {
        Some(Group { name, size, .. }) => {
            let (key, value) = if size.spawn_limit > size.count() {
                ("spawn_limit", size.spawn_limit)
            } else {
                ("count", size.count())
            };
            let problem = Problem::new(format!("`{value}` makes {total} agents in all"));
            Err(problem
                .help(format!("a society may have at most {MAX_AGENTS}"))
                .at_key(&format!("{name}.{key}")))
        }
        None => Ok(()),
    }
}
