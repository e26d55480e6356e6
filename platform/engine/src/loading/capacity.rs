//! The limits on a society's size, within which a run fits in 4 GB of memory.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use greenroom_agents::runtime::{Cast, Offer, Profile};
use greenroom_world::{Name, Problem, Stage};

/// An agent takes 5 to 20 kB.
pub(super) const MAX_AGENTS: usize = 150_000;
/// Each agent looks through all who make one of these offers, to find its editor, its mediator or its audience.
const SEARCHED_OFFERS: [Name; 3] = [Offer::EDITOR, Offer::MEDIATOR, Offer::PRESENTER];
const MAX_AGENTS_OF_SEARCHED_OFFER: usize = 2000;
/// A body keeps up to 150 bytes for each other body that it can see or hear.
const MAX_PAIRS_IN_RANGE: f64 = 16e6;
/// Where a group's keys vary, each of its agents has its own copy of them all.
const MAX_VARIED_BYTES: usize = 512 << 20;
/// Such agents also each read their own copy of any file that the group names.
const MAX_BYTES_READ: usize = 1 << 30;

/// Checks a society whose agents are all prepared. The group with most of the agents in question is blamed.
pub(super) fn check(cast: &Cast, stage: &Stage) -> Result<(), Problem> {
    for offer in SEARCHED_OFFERS {
        let (count, largest) = headcount(cast, |agent| agent.offers.contains(&offer));
        if count > MAX_AGENTS_OF_SEARCHED_OFFER {
            let problem = Problem::new(format!("this makes {count} {offer}s in all"));
            let limit = format!("a society may have at most {MAX_AGENTS_OF_SEARCHED_OFFER}");
            return Err(problem.help(limit).at_key(&format!("{largest}.count")));
        }
    }
    let (bodies, largest) = headcount(cast, |agent| agent.has_body);
    let most = most_bodies(stage);
    if bodies > most {
        let problem =
            Problem::new(format!("{bodies} bodies are too many to sense one another in this space"));
        let remedy = format!(
            "it has room for {most}: use fewer, a larger space, or less `sight`, `hearing` and `earshot` in [world.bodies]"
        );
        return Err(problem.help(remedy).at_key(&format!("{largest}.count")));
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

/// How many bodies, spread evenly, make the most pairs that may be within range of each other.
fn most_bodies(stage: &Stage) -> usize {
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

/// How many such agents there can be at once, and the group that has most of them.
fn headcount(cast: &Cast, is_counted: impl Fn(&Profile) -> bool) -> (usize, Name) {
    let mut by_group = BTreeMap::new();
    for agent in cast.agents.iter().filter(|agent| is_counted(&agent.profile)) {
        *by_group.entry(agent.profile.group).or_insert(0) += 1;
    }
    for nursery in &cast.nurseries {
        if nursery.patterns.iter().any(|pattern| is_counted(&pattern.profile)) {
            *by_group.entry(nursery.group).or_insert(0) += nursery.limit;
        }
    }
    let largest = by_group.iter().max_by_key(|(_, count)| **count);
    (by_group.values().sum(), largest.map_or(Name::fixed(""), |(group, _)| *group))
}
