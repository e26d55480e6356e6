//! The limits on a society's size, within which a run fits in 4 GB of memory.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use greenroom_agents::runtime::{Cast, Profile, Setting};
use greenroom_world::bodies::Body;
use greenroom_world::{Name, Problem, Stage};

/// An agent takes 5 to 20 kB.
pub(super) const MAX_AGENTS: usize = 150_000;
/// Each client looks through all the agents that make a searched offer, as it does to find its editor.
const MAX_AGENTS_OF_SEARCHED_OFFER: usize = 2000;
/// A body keeps up to 150 bytes for each other body that it can see or hear.
const MAX_PAIRS_IN_RANGE: f64 = 16e6;
/// Where a group's keys vary, each of its agents has its own copy of them all.
const MAX_VARIED_BYTES: usize = 512 << 20;
/// Where a group's keys vary, each of its agents also reads its own copy of any file that the keys name.
const MAX_BYTES_READ: usize = 1 << 30;
/// Each mutator or advisor that is a script has a budget of its own for work and for constants.
const MAX_SCRIPTS_OF_A_KIND: usize = 16;

/// Checks a society whose agents are all prepared. A problem names the group that has most of the agents in
/// question.
pub(super) fn check(cast: &Cast, setting: &Setting) -> Result<(), Problem> {
    for offer in setting.offer_rules.searched_offers() {
        let Headcount { total, largest_group } = Headcount::of(cast, |agent| agent.offers.contains(&offer));
        if total > MAX_AGENTS_OF_SEARCHED_OFFER {
            let problem = Problem::new(format!("this makes {total} {offer}s in all"));
            let limit = format!("a society may have at most {MAX_AGENTS_OF_SEARCHED_OFFER}");
            return Err(problem.help(limit).at_key(&format!("{largest_group}.count")));
        }
    }
    let Headcount { total: bodies, largest_group } = Headcount::of(cast, |agent| agent.has_body);
    if let Some(room) = room_for_solid_bodies(&setting.stage)
        && bodies > room
    {
        let problem = Problem::new(format!("{bodies} solid bodies are more than this space holds"));
        let remedy = format!(
            "it has room for {room}: use fewer, a larger space, or `solid = false` in [world.bodies]"
        );
        return Err(problem.help(remedy).at_key(&format!("{largest_group}.count")));
    }
    let max_bodies = max_bodies(&setting.stage);
    if bodies > max_bodies {
        let problem =
            Problem::new(format!("{bodies} bodies are too many to sense one another in this space"));
        let remedy = format!(
            "it has room for {max_bodies}: use fewer, a larger space, or less `sight`, `hearing` and `earshot` in [world.bodies]"
        );
        return Err(problem.help(remedy).at_key(&format!("{largest_group}.count")));
    }
    Ok(())
}

/// Checks the memory that the copies of varied keys take in all.
pub(super) fn check_varied_bytes(bytes: usize) -> Result<(), Problem> {
    if bytes <= MAX_VARIED_BYTES {
        return Ok(());
    }
    let problem = Problem::new(format!(
        "a key varies, so each agent needs its own copy of the group's keys, which would take over {} MB",
        MAX_VARIED_BYTES >> 20
    ));
    Err(problem.help("use fewer agents or smaller keys, or give all the agents the same values"))
}

/// Checks the size of all that a society has read so far.
pub(super) fn check_bytes_read(bytes: usize) -> Result<(), Problem> {
    if bytes <= MAX_BYTES_READ {
        return Ok(());
    }
    let problem = Problem::new(format!("the society reads over {} MB of files", MAX_BYTES_READ >> 20));
    Err(problem.help("use smaller files; where a group's keys vary, its files count once for each agent"))
}

/// How many bodies can stand on the floor side by side, or `None` if they may overlap or the space has no floor.
fn room_for_solid_bodies(stage: &Stage) -> Option<usize> {
    if !stage.physics.solid {
        return None;
    }
    let square_metres = match stage.space.map() {
        Some(map) => map.floor_area(),
        None => stage.space.extent()?.size.element_product(),
    };
    let width = 2.0 * Body::RADIUS;
    Some((square_metres / (width * width)) as usize)
}

/// The number of bodies that, spread evenly, make `MAX_PAIRS_IN_RANGE`. Of n bodies, each has in range a share s of
/// the others, which is the share of the space that its senses cover. That makes about s * n * n pairs.
fn max_bodies(stage: &Stage) -> usize {
    let physics = &stage.physics;
    let range = f64::from(physics.sight.max(physics.hearing).max(physics.earshot));
    let share_in_range = match stage.space.extent() {
        Some(extent) => {
            let area = f64::from(extent.size.x) * f64::from(extent.size.y);
            (PI * range * range / area).min(1.0)
        }
        None => 1.0,
    };
    (MAX_PAIRS_IN_RANGE / share_in_range).sqrt() as usize
}

/// How many agents of some sort there can be at once.
struct Headcount {
    total: usize,
    /// The group that has most of them.
    largest_group: Name,
}

impl Headcount {
    fn of(cast: &Cast, is_counted: impl Fn(&Profile) -> bool) -> Self {
        let mut by_group = BTreeMap::new();
        for agent in &cast.agents {
            if is_counted(&agent.profile) {
                *by_group.entry(agent.profile.group).or_insert(0) += 1;
            }
        }
        for spawn_group in &cast.spawn_groups {
            if spawn_group.patterns.iter().any(|pattern| is_counted(&pattern.profile)) {
                *by_group.entry(spawn_group.group).or_insert(0) += spawn_group.limit;
            }
        }
        let largest = by_group.iter().max_by_key(|(_, count)| **count);
        Self {
            total: by_group.values().sum(),
            largest_group: largest.map_or(Name::fixed(""), |(group, _)| *group),
        }
    }
}

/// Checks how many mutators, or how many advisors, are scripts.
pub(super) fn check_scripts(what: &str, count: usize) -> Result<(), Problem> {
    if count <= MAX_SCRIPTS_OF_A_KIND {
        return Ok(());
    }
    let problem = Problem::new(format!("{count} {what} in Rhai are too many"));
    Err(problem.help(format!("a society may have {MAX_SCRIPTS_OF_A_KIND}; join some into one script")))
}
