//! The check that a society's agents could resolve each of its kinds of incident.

use std::collections::BTreeSet;

use greenroom_agents::runtime::{Cast, Setting};
use greenroom_world::games::{IncidentKind, fill_slots};
use greenroom_world::{Name, Problem, Side};

/// Refuses a kind of incident for which no side could make a crew.
pub(super) fn check_needs_are_offered(cast: &Cast, setting: &Setting) -> Result<(), Problem> {
    let kinds = &setting.stage.rulebook.incidents;
    let Some(largest_crew) = kinds.values().map(|kind| kind.slots().count()).max() else { return Ok(()) };
    let sides = &setting.stage.rulebook.sides;
    let by_side: Vec<_> =
        sides.iter().map(|&side| capabilities_of(side, cast, setting, largest_crew)).collect();
    for (name, kind) in kinds {
        // A crew is of one side, and a side may leave some kinds to the others.
        let checks: Vec<_> =
            sides.iter().zip(&by_side).map(|(&side, own)| check_kind(kind, own, side)).collect();
        if !checks.iter().any(Result::is_ok)
            && let Some(Err(problem)) = checks.into_iter().next()
        {
            let problem =
                if sides.len() > 1 { problem.also("a crew must all be of one side") } else { problem };
            return Err(problem.at_key(&format!("world.rules.kinds.{name}.needs")));
        }
    }
    Ok(())
}

/// The concepts that each of a side's bodies can supply.
fn capabilities_of(side: Side, cast: &Cast, setting: &Setting, largest_crew: usize) -> Vec<Vec<Name>> {
    let spawned = cast.spawn_groups.iter().flat_map(|group| group.patterns.iter().cycle().take(group.limit));
    let workers = cast.agents.iter().chain(spawned).map(|agent| &agent.profile);
    // A crew has no use for more agents with the same offers than it has members.
    let mut offers: Vec<&[Name]> = Vec::new();
    for worker in workers.filter(|agent| agent.has_body && agent.side == side) {
        if offers.iter().filter(|earlier| **earlier == worker.offers).count() < largest_crew {
            offers.push(&worker.offers);
        }
    }
    offers.iter().map(|offers| setting.capabilities(offers)).collect()
}

/// `capabilities` has the concepts that each agent can supply.
fn check_kind(kind: &IncidentKind, capabilities: &[Vec<Name>], side: Side) -> Result<(), Problem> {
    for (need, &count) in &kind.needs {
        let suppliers = capabilities.iter().filter(|own| own.contains(need)).count();
        let problem = if suppliers == 0 {
            let offered: BTreeSet<&Name> = capabilities.iter().flatten().collect();
            let offered: Vec<String> = offered.into_iter().map(Name::to_string).collect();
            let guess =
                Problem::nearest(need.as_str(), &offered).map(|meant| format!("did you mean `{meant}`? "));
            Problem::new(format!("no participant offers a role that supplies `{need}`")).help(format!(
                "{}add a group with side = \"{side}\" whose `offers` has `{need}`, or a role with that among its `outputs`",
                guess.unwrap_or_default()
            ))
        } else if suppliers < count {
            Problem::new(format!(
                "this takes {count} who supply `{need}` at once, and the society has {suppliers}"
            ))
            .help("raise the `count` of their group")
        } else {
            continue;
        };
        return Err(problem.at_key(need.as_str()));
    }
    let slots: Vec<Name> = kind.slots().collect();
    if fill_slots(slots.len(), capabilities.len(), &|slot, agent| capabilities[agent].contains(&slots[slot]))
        .is_none()
    {
        let problem = Problem::new(format!("the society cannot make a crew of {} for this", slots.len()));
        return Err(problem.help("a member supplies only one need at a time, so add participants"));
    }
    Ok(())
}
