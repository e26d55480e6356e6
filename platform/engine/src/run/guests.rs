//! Agents who join a run from outside its society, under names of their own choosing.

use std::collections::BTreeSet;

use greenroom_agents::runtime::{Blueprint, Offer, Profile, Role};
use greenroom_config::names::check_name;
use greenroom_world::{AgentId, Name, Problem, Side};

use crate::loading::prepare_role;
use crate::registry::Registry;
use crate::run::Run;
use crate::society::Society;

/// Names are kept for the life of the process.
const MAX_NAMES: usize = 2000;

/// One group of them.
pub struct Guests<'a> {
    registry: &'a Registry,
    society: &'a Society,
    group: Name,
    role: Name,
    own_groups: BTreeSet<Name>,
    names: BTreeSet<&'static str>,
}

impl<'a> Guests<'a> {
    pub fn new(registry: &'a Registry, society: &'a Society, group: Name, role: Name) -> Self {
        let nurseries = society.cast.nurseries.iter().map(|nursery| nursery.group);
        let own_groups = society.agents().map(|agent| agent.group).chain(nurseries).collect();
        Self { registry, society, group, role, own_groups, names: BTreeSet::new() }
    }

    /// A guest with no name yet. On the green side it is a reporter.
    pub fn pattern<R: Role>(
        &self,
        side: Side,
        fill: impl FnOnce(&mut R::Config),
    ) -> Result<Blueprint, Problem> {
        let mut config = prepare_role::<R>(self.registry, self.society, side, "")?;
        fill(&mut config);
        let mut profile = Profile::new(self.society.seed, self.group.into(), self.group, self.role, side);
        profile.offers.extend((side == Side::Green).then_some(Offer::REPORTER));
        Ok(Blueprint::new::<R>(profile, config))
    }

    pub fn admit(&mut self, run: &mut Run, name: &str, pattern: &Blueprint) -> Result<AgentId, Problem> {
        check_name(name)?;
        if self.names.len() >= MAX_NAMES && !self.names.contains(name) {
            return Err(
                Problem::new("the match has seen too many names").help("use one that has been here before")
            );
        }
        // A group that can grow numbers its newcomers after itself.
        let is_a_groups = |group: Name| {
            name.strip_prefix(group.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        let objects = run.scene().objects.iter().map(|object| object.id);
        let is_reserved = Side::named(name).is_some()
            || [self.group.as_str(), "world"].contains(&name)
            || self.own_groups.iter().copied().chain(objects).any(is_a_groups);
        let agent = (!is_reserved)
            .then(|| AgentId::new(name))
            .filter(|&agent| run.admit(pattern.renamed(self.society.seed, agent)));
        self.names.extend(agent.map(AgentId::as_str));
        agent.ok_or_else(|| Problem::new(format!("the name `{name}` is taken")).help("choose another"))
    }

    /// For one who cannot be asked to choose again: under its name, or that with a number, or any that is free.
    pub fn admit_as_any(
        &mut self,
        run: &mut Run,
        name: &str,
        pattern: &Blueprint,
    ) -> Result<AgentId, Problem> {
        let numbered = (2..MAX_NAMES).map(|number| format!("{}_{number}", name.replace('-', "_")));
        let used = if self.names.len() >= MAX_NAMES { self.names.clone() } else { BTreeSet::new() };
        let mut names =
            [name.to_owned()].into_iter().chain(used.into_iter().map(str::to_owned)).chain(numbered);
        names
            .find_map(|name| self.admit(run, &name, pattern).ok())
            .ok_or_else(|| Problem::new("no name is free"))
    }
}
