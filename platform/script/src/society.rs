//! One ceiling on the memory and output of all the script agents in a society.
//!
//! Together they may have what the largest single group may have without `--trust`. The ceiling is divided before
//! anything is spent, from head counts that change only between ticks, so the order of threads makes no difference.
//! Half is divided equally among the groups and half by their sizes, so a crowd cannot starve a lone editor.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use greenroom_agents::runtime::{Directory, Profile};
use greenroom_world::Name;

use crate::allowance::Ledger;
use crate::budget::{Budget, GroupShare, scale};

/// The runs in this process, by the address of their directory.
static RUNS: LazyLock<Mutex<HashMap<usize, Run>>> = LazyLock::new(Mutex::default);

struct Run {
    /// Tells when the run has ended, and keeps another directory from getting the same address until then.
    directory: Weak<Directory>,
    groups: Arc<ScriptGroups>,
}

/// The groups of script agents in one run.
#[derive(Default)]
pub(crate) struct ScriptGroups(Mutex<Census>);

#[derive(Default)]
struct Census {
    /// The edition of the directory in which the agents were counted.
    edition: Option<usize>,
    groups: HashMap<Name, Group>,
    /// How many groups have ever had a member.
    group_count: usize,
    /// The sum of the groups' `peak_members`.
    head_count: usize,
}

#[derive(Default)]
struct Group {
    members: usize,
    /// A group keeps its part of the ceiling when its members leave, since their records stay.
    peak_members: usize,
    ledger: Arc<Ledger>,
}

impl ScriptGroups {
    /// The groups of the run that has this directory.
    pub(crate) fn of_run(directory: &Arc<Directory>) -> Arc<Self> {
        let mut runs = RUNS.lock().unwrap_or_else(PoisonError::into_inner);
        let address = Arc::as_ptr(directory).addr();
        if let Some(run) = runs.get(&address) {
            return run.groups.clone();
        }
        runs.retain(|_, run| run.directory.strong_count() > 0);
        let groups = Arc::new(Self::default());
        runs.insert(address, Run { directory: Arc::downgrade(directory), groups: groups.clone() });
        groups
    }

    pub(crate) fn ledger(&self, group: Name) -> Arc<Ledger> {
        self.census().groups.entry(group).or_default().ledger.clone()
    }

    /// What an agent's group may have in this tick.
    pub(crate) fn share(&self, directory: &Directory, agent: &Profile, budget: Budget) -> GroupShare {
        let mut census = self.census();
        if census.edition != Some(directory.edition()) {
            census.count(directory, agent.role);
        }
        // A budget that needed `--trust` raises the ceiling for its own group.
        let ceiling = budget.bytes().max(Budget::MAX_UNTRUSTED.bytes());
        let group = census.groups.get(&agent.group);
        let members = group.map_or(0, |group| group.members).max(1);
        let peak_members = group.map_or(0, |group| group.peak_members);
        let equal_part = ceiling / 2 / census.group_count.max(1);
        let part_by_size = scale(ceiling / 2, peak_members, census.head_count.max(1));
        GroupShare { bytes: budget.bytes().min(equal_part + part_by_size), agents: members, scripts: members }
    }

    fn census(&self) -> MutexGuard<'_, Census> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Census {
    /// Counts the agents whose role is `script_role`, group by group.
    fn count(&mut self, directory: &Directory, script_role: Name) {
        for group in self.groups.values_mut() {
            group.members = 0;
        }
        for agent in directory.offering(script_role).iter().filter(|agent| agent.role == script_role) {
            let group = self.groups.entry(agent.group).or_default();
            group.members += 1;
            group.peak_members = group.peak_members.max(group.members);
        }
        self.group_count = self.groups.values().filter(|group| group.peak_members > 0).count();
        self.head_count = self.groups.values().map(|group| group.peak_members).sum();
        self.edition = Some(directory.edition());
    }
}

#[cfg(test)]
mod tests {
    use greenroom_agents::runtime::OfferRules;
    use greenroom_world::{AgentId, Side};

    use super::*;
    use crate::allowance::{Allowance, JsonSize};
    use crate::budget::{KILOBYTE, MEGABYTE};

    /// A directory with groups of script agents of these sizes.
    fn directory(sizes: &[usize]) -> Arc<Directory> {
        let mut profiles = Vec::new();
        for (index, &size) in sizes.iter().enumerate() {
            let group = Name::new(&format!("group{index}"));
            for member in 0..size {
                let id = AgentId::new(&format!("{group}-{member}"));
                profiles.push(Profile::new(1, id, group, Name::fixed("script"), Side::Green));
            }
        }
        Arc::new(Directory::listing(profiles, &OfferRules::default()))
    }

    fn share_of_first_group(sizes: &[usize], budget: Budget) -> GroupShare {
        let directory = directory(sizes);
        let agent = directory.profile(AgentId::new("group0-0")).unwrap();
        ScriptGroups::of_run(&directory).share(&directory, &agent, budget)
    }

    /// What each agent can record and send in one tick, in kilobytes, when they spend in this order.
    fn spend_everything(directory: &Arc<Directory>, agents: &[Arc<Profile>]) -> Vec<(usize, usize)> {
        let groups = ScriptGroups::of_run(directory);
        // The first 256 bytes of a message are free, so 1 kB of this one counts.
        let message = JsonSize::of(&"x".repeat(KILOBYTE + 254).into());
        let mut spent = Vec::new();
        for agent in agents {
            let allowance = Allowance::new(groups.ledger(agent.group));
            allowance.begin_tick(0, Budget::ROLE, groups.share(directory, agent, Budget::ROLE));
            let recorded = (0..).take_while(|_| allowance.charge_record(KILOBYTE).is_ok()).count();
            let sent = (0..).take_while(|_| allowance.charge_message(message, 1).is_ok()).count();
            spent.push((recorded, sent));
        }
        spent
    }

    #[test]
    fn a_few_groups_have_their_whole_budgets() {
        assert_eq!(share_of_first_group(&[32; 4], Budget::ROLE).bytes, 64 * MEGABYTE);
        assert_eq!(share_of_first_group(&[1, 5000], Budget::ROLE).bytes, 64 * MEGABYTE);
        assert_eq!(share_of_first_group(&[7], Budget::MAX_UNTRUSTED).bytes, 256 * MEGABYTE);
        assert_eq!(share_of_first_group(&[7], Budget::MAX_TRUSTED).bytes, 1_000_000 * MEGABYTE);
    }

    #[test]
    fn many_groups_keep_no_more_than_the_ceiling_whatever_their_budgets() {
        for budget in [Budget::ROLE, Budget::MAX_UNTRUSTED] {
            let share = share_of_first_group(&[32; 20], budget);
            assert_eq!(share.memory_bytes(), 512 * MEGABYTE / 640);
            assert_eq!(share.post_bytes(), 512 * MEGABYTE / 640);
            assert_eq!(share.constant_bytes(), 64 * MEGABYTE / 20);
        }
    }

    #[test]
    fn many_groups_record_and_send_no_more_than_the_ceiling_in_any_order() {
        let forwards = directory(&[32; 20]);
        let spent = spend_everything(&forwards, &forwards.everybody());
        // Each agent has a 640th of 64 MB and of 128 MB, besides 16 ticks of its own top-ups.
        assert_eq!(spent, [(102 + 4, 204 + 16); 640]);

        let backwards = directory(&[32; 20]);
        let mut agents = backwards.everybody();
        agents.reverse();
        assert_eq!(spend_everything(&backwards, &agents), spent);
    }
}
