//! Guests: agents that take part in a run from outside its society file, such as people, bots and learners.
//!
//! A guest's role is registered as a [`GuestRole`](crate::registry::GuestRole), which gives the guest its role's name
//! and its offers. A guest either joins under a name of its own choosing, or takes over an agent of the society.

use std::collections::BTreeSet;

use greenroom_agents::runtime::{Blueprint, Profile, Role};
use greenroom_config::names::check_name;
use greenroom_world::{AgentId, Name, Problem, Side};

use crate::loading::prepare_role;
use crate::registry::Registry;
use crate::run::Run;
use crate::society::Society;

/// A name is interned for the life of the process, so a group of guests may use only this many.
const MAX_NAMES: usize = 2000;

/// One group of guests, which admits them to a run under names that are free.
pub struct Guests<'a> {
    registry: &'a Registry,
    society: &'a Society,
    group: Name,
    society_groups: BTreeSet<Name>,
    /// Every name under which a guest of this group has been admitted.
    used_names: BTreeSet<&'static str>,
}

impl<'a> Guests<'a> {
    /// A group with no guests yet.
    pub fn new(registry: &'a Registry, society: &'a Society, group: Name) -> Self {
        let society_groups = society.cast.everybody().map(|agent| agent.profile.group).collect();
        Self { registry, society, group, society_groups, used_names: BTreeSet::new() }
    }

    /// A guest with the role `R` and no name yet. `offers` are the team roles that it has asked to play, and `connect`
    /// gives the role's config its link to the outside.
    pub fn pattern<R: Role>(
        &self,
        side: Side,
        offers: &[String],
        connect: impl FnOnce(&mut R::Config),
    ) -> Result<Blueprint, Problem> {
        // The group's name is a placeholder for the role, which is set next, and for the name, which `admit` sets.
        let mut profile = Profile::new(self.society.seed, self.group.into(), self.group, self.group, side);
        let team_roles = self.society.setting.guest_team_roles(side, offers)?;
        let mut config = prepare_guest::<R>(self.registry, self.society, &mut profile, team_roles)?;
        connect(&mut config);
        Ok(Blueprint::new::<R>(profile, config))
    }

    /// Before a run, gives one of the society's own agents the guest role `R`. The agent keeps its name, its body,
    /// its class and its times, and its team roles if it `joins_teams`. It loses its other offers, which the guest could
    /// not make good.
    pub fn take_over<R: Role>(
        registry: &Registry,
        society: &mut Society,
        agent: AgentId,
        joins_teams: bool,
        connect: impl FnOnce(&mut R::Config),
    ) -> Result<(), Problem> {
        let Some(index) = society.agent_index(agent) else { return Ok(()) };
        let mut profile = society.cast.agents[index].profile.clone();
        let setting = &society.setting;
        let is_kept = |offer: &Name| {
            setting.stage.rulebook.class(*offer).is_some() || (joins_teams && setting.is_team_role(*offer))
        };
        let team_roles = profile.offers.iter().copied().filter(is_kept).collect();
        let mut config = prepare_guest::<R>(registry, society, &mut profile, team_roles)?;
        connect(&mut config);
        society.cast.agents[index] = society.cast.agents[index].recast::<R>(profile, config);
        society.has_guests = true;
        Ok(())
    }

    /// Admits a guest under `name`, if that is free.
    pub fn admit(&mut self, run: &mut Run, name: &str, pattern: &Blueprint) -> Result<AgentId, Problem> {
        check_name(name)?;
        if self.is_out_of_names() && !self.used_names.contains(name) {
            let problem = Problem::new("the match has seen too many names");
            return Err(problem.help("use one that has been here before"));
        }
        if !self.is_reserved(name, run) {
            let agent = AgentId::new(name);
            if run.admit(pattern.renamed(self.society.seed, agent)) {
                self.used_names.insert(agent.as_str());
                return Ok(agent);
            }
        }
        Err(Problem::new(format!("the name `{name}` is taken")).help("choose another"))
    }

    /// Admits a guest that cannot be asked to choose again. It gets `name` if that is free, and else `name` with a
    /// number. Once there can be no new names, it gets any earlier one that is free.
    pub fn admit_as_any(
        &mut self,
        run: &mut Run,
        name: &str,
        pattern: &Blueprint,
    ) -> Result<AgentId, Problem> {
        let mut candidates = vec![name.to_owned()];
        if self.is_out_of_names() {
            candidates.extend(self.used_names.iter().map(|&used| used.to_owned()));
        }
        let stem = name.replace('-', "_");
        let numbered = (2..MAX_NAMES).map(|number| format!("{stem}_{number}"));
        for candidate in candidates.into_iter().chain(numbered) {
            if let Ok(agent) = self.admit(run, &candidate, pattern) {
                return Ok(agent);
            }
        }
        Err(Problem::new("no name is free"))
    }

    fn is_out_of_names(&self) -> bool {
        self.used_names.len() >= MAX_NAMES
    }

    /// Whether a name could be mistaken for that of a side, a group, a member of a group or an object.
    fn is_reserved(&self, name: &str, run: &Run) -> bool {
        if self.society.setting.stage.rulebook.side_named(name).is_some()
            || self.group == name
            || name == "world"
        {
            return true;
        }
        let objects = run.scene().objects.iter().map(|object| object.id);
        self.society_groups.iter().copied().chain(objects).any(|stem| is_named_after(name, stem))
    }
}

/// Prepares the config of the guest role `R`, and gives `profile` that role's registered name, its offers and
/// the `team_roles`.
fn prepare_guest<R: Role>(
    registry: &Registry,
    society: &Society,
    profile: &mut Profile,
    team_roles: Vec<Name>,
) -> Result<R::Config, Problem> {
    let (name, guest_role) = registry.guest_role::<R>()?;
    profile.role = name;
    profile.offers = vec![name];
    profile.offers.extend(guest_role.offers_on(profile.side));
    profile.offers.extend(team_roles);
    profile.offers.sort();
    profile.offers.dedup();
    prepare_role::<R>(registry, society, profile.side, "")
}

/// Whether `name` is `stem` itself, or has the form `stem-...` that a group gives its members.
fn is_named_after(name: &str, stem: Name) -> bool {
    name.strip_prefix(stem.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
}
